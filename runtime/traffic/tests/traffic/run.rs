//! Keeps vehicles cruising, and checks them in every step by geometry that shares no code with the traffic.

use std::sync::Arc;

use crowdc_streets::{Kind, Measures, Streets};
use crowdc_traffic::{Goal, Manner, Origin, Outcome, Traffic, VehicleId};
use glam::{DVec2, DVec3};

pub const DT: f64 = 0.1;

pub struct Run {
    pub traffic: Traffic,
    random: fastrand::Rng,
    /// By owner.
    pub fleet: Vec<(Measures, Option<VehicleId>)>,
    pub arrivals: usize,
}

pub fn manner_of(kind: Kind) -> Manner {
    Manner { top_speed: kind.usual_speed(), limit_factor: 1.0, runs_amber: false, gives_up: false }
}

impl Run {
    /// Those that find no room are left out.
    pub fn new(streets: &Streets, fleet: impl IntoIterator<Item = Measures>, seed: u64) -> Run {
        let traffic = Traffic::new(streets.network.clone());
        let mut run = Run { traffic, random: fastrand::Rng::with_seed(seed), fleet: Vec::new(), arrivals: 0 };
        let mut origin = (None, Origin::default());
        for measures in fleet {
            if origin.0 != Some(measures) {
                origin = (Some(measures), Origin::anywhere(&streets.network, &measures));
            }
            run.fleet.push((measures, None));
            if !run.admit(run.fleet.len() - 1, &origin.1) {
                run.fleet.pop();
            }
        }
        run
    }

    fn admit(&mut self, owner: usize, origin: &Origin) -> bool {
        let measures = self.fleet[owner].0;
        let manner = Manner {
            limit_factor: 0.85 + 0.3 * self.random.f64(),
            runs_amber: self.random.bool(),
            gives_up: owner.is_multiple_of(2),
            ..manner_of(measures.kind)
        };
        let spot = self.traffic.find_spot(origin, measures, manner, false, &mut || self.random.f64());
        self.fleet[owner].1 = spot.map(|spot| self.traffic.add(owner as u32, measures, manner, spot));
        self.fleet[owner].1.inspect(|&id| self.send_on(id)).is_some()
    }

    /// To stop at a random point, or to pass one, or else off the map.
    fn send_on(&mut self, id: VehicleId) {
        let (network, kind) = (self.traffic.network().clone(), self.traffic.vehicle(id).measures.kind);
        let mut random = self.random.fork();
        let goals = (0..10).map(|_| {
            let lane = &network.tracks[random.usize(..network.lane_count)];
            let point = lane.line.at(random.f64() * lane.length());
            let square = [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|corner| point + 8.0 * corner);
            if random.u8(..4) == 0 {
                Goal::at_point(&network, kind, point)
            } else {
                Goal::in_region(&network, kind, &square, point)
            }
        });
        let mut goals = goals.chain(std::iter::once_with(|| Goal::off_the_map(&network, kind)));
        let (planner, vehicle) = (self.traffic.planner(), self.traffic.vehicle(id));
        let goal = goals.find(|goal| planner.can_reach(vehicle, goal) && !planner.is_at(vehicle, goal));
        self.traffic.set_goal(id, goal.map(Arc::new));
    }

    pub fn step(&mut self) {
        self.traffic.update_crossings(DT, |_| false);
        self.traffic.step(DT);
        let outcomes = self.traffic.outcomes().to_vec();
        for (owner, outcome) in outcomes {
            let id = self.fleet[owner as usize].1.expect("it is there");
            self.arrivals += usize::from(outcome == Outcome::Arrived);
            if outcome == Outcome::Left {
                self.traffic.remove(id);
                self.fleet[owner as usize].1 = None;
            }
        }
        for owner in 0..self.fleet.len() {
            match self.fleet[owner] {
                (_, Some(id)) if !self.traffic.vehicle(id).has_goal() => self.send_on(id),
                (measures, None) => {
                    _ = self.admit(owner, &Origin::entries(self.traffic.network(), &measures, |_| true))
                }
                _ => {}
            }
        }
    }

    /// Each section's owner, centre and corners.
    pub fn bodies(&self) -> Vec<(u32, DVec3, [DVec2; 4])> {
        let mut bodies = Vec::new();
        for (_, vehicle) in self.traffic.state().present() {
            for pose in vehicle.sections(self.traffic.network()) {
                let [along, across] = [
                    pose.heading * vehicle.section_length() / 2.0,
                    pose.heading.perp() * vehicle.measures.width / 2.0,
                ];
                let corners = [along + across, across - along, -along - across, along - across]
                    .map(|it| pose.centre + it);
                bodies.push((vehicle.owner, pose.centre.extend(pose.height.into()), corners));
            }
        }
        bodies
    }

    /// The first two vehicles that overlap.
    pub fn collision(&self) -> Option<String> {
        let mut bodies = self.bodies();
        bodies.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
        let separates = |a: &[DVec2; 4], b: &[DVec2; 4]| {
            (0..4).any(|at| b.iter().all(|&it| (a[(at + 1) % 4] - a[at]).perp_dot(it - a[at]) < 0.0))
        };
        for (at, a) in bodies.iter().enumerate() {
            for b in bodies[at + 1..].iter().take_while(|b| b.1.x - a.1.x < 13.0) {
                if a.0 != b.0
                    && (a.1.z - b.1.z).abs() < 1.5
                    && !separates(&a.2, &b.2)
                    && !separates(&b.2, &a.2)
                {
                    let [first, second] = [a, b].map(|it| self.fleet[it.0 as usize].0.kind.name());
                    return Some(format!(
                        "a {first} at {:.1} and a {second} at {:.1} overlap at {:.1} s",
                        a.1,
                        b.1,
                        self.traffic.now()
                    ));
                }
            }
        }
        None
    }

    pub fn stuck(&self) -> Vec<String> {
        let stuck = self.traffic.state().present().filter(|&(id, _)| self.traffic.is_stuck(id));
        stuck
            .map(|(_, it)| format!("{} at {:.1}: {:?}", it.measures.kind.name(), it.pose.centre, it.hold))
            .collect()
    }
}
