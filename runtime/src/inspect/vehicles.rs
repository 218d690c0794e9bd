//! Vehicles and signals as a host or a viewer sees them, and what holds somebody up in traffic.

use std::collections::BTreeMap;

use crowdc_motion::Travel;
use crowdc_motion::traffic::{Hold, Light, Network, Pose, Vehicle};

use crate::inspect::Inspector;
use crate::inspect::agents::AgentSight;
use crate::state::fleets::Fleet;
use crate::state::handle::Handle;
use crate::state::population::Population;
use crate::text::rounded;

pub struct FleetSight {
    pub alive: u64,
    /// Those that are due, and have found no room.
    pub held_off: u64,
    /// With the logs of those that are there.
    pub totals: Fleet,
}

#[derive(Copy, Clone)]
pub struct VehicleSight<'a> {
    pub agent: AgentSight<'a>,
    pub vehicle: &'a Vehicle,
    network: &'a Network,
}

impl<'a> VehicleSight<'a> {
    /// From the front.
    pub fn sections(self) -> impl Iterator<Item = Pose> + 'a {
        self.vehicle.sections(self.network)
    }

    pub fn passengers(self) -> usize {
        let (motion, slot) = (&self.agent.shared.motion, self.agent.resident.agent.slot());
        if motion.service(slot).is_some() { motion.passengers(slot) } else { 0 }
    }

    pub fn id(self) -> u64 {
        self.agent.resident.agent.id()
    }
}

/// It goes on a sentence about standing.
pub fn hold_text(hold: Hold) -> Option<&'static str> {
    Some(match hold {
        Hold::Nothing => return None,
        Hold::Queue => "in a queue",
        Hold::Signal => "at a red light",
        Hold::Priority => "to give way",
        Hold::NoRoom => "for room beyond the junction",
        Hold::People => "for people at a crossing",
        Hold::ClosedRoad => "before a closed road",
        Hold::WrongLane => "for a gap in the lane that it needs",
    })
}

impl<'w> Inspector<'w> {
    /// In no particular order.
    pub fn vehicles(&self) -> impl Iterator<Item = VehicleSight<'w>> + use<'w> {
        let Inspector { shared, tables, .. } = *self;
        shared.vehicles().filter_map(move |resident| {
            let (vehicle, traffic) =
                shared.motion.vehicle(resident.agent.slot()).zip(shared.motion.traffic())?;
            Some(VehicleSight {
                agent: AgentSight { shared, tables, resident },
                vehicle,
                network: traffic.network(),
            })
        })
    }

    /// By the name of each `TRAFFIC`.
    pub fn fleets(&self, population: &Population) -> BTreeMap<String, FleetSight> {
        let (scene, step) = (&self.shared.program.scene, self.shared.state.step);
        let mut fleets = BTreeMap::new();
        for (family, group) in scene.groups.iter().enumerate().filter(|it| it.1.vehicles.is_some()) {
            let sources = population.sources.iter().filter(|source| source.group == family);
            let replacements = population.fleets.replacements.iter().filter(|&&it| it as usize == family);
            let held_off =
                sources.map(|it| it.backlog(scene, step)).sum::<u64>() + replacements.count() as u64;
            let totals = population.fleets.totals.get(&group.name).copied().unwrap_or_default();
            fleets.insert(group.name.clone(), FleetSight { alive: 0, held_off, totals });
        }
        for sight in self.vehicles() {
            let family = self.crowd.members[sight.agent.resident.agent.slot().0 as usize].family;
            if let Some(fleet) = family.and_then(|it| fleets.get_mut(&scene.groups[it as usize].name)) {
                fleet.alive += 1;
                fleet.totals.log += sight.vehicle.log;
            }
        }
        fleets
    }

    /// By stop line, the best light that any of its turns has.
    pub fn lights(&self) -> impl Iterator<Item = Light> + use<'w> {
        let streets = self.shared.program.scene.streets.as_ref().zip(self.shared.motion.traffic());
        streets.into_iter().flat_map(|(plan, traffic)| {
            plan.streets.scenery.stop_lines.iter().map(move |line| {
                let lights = line.phases.iter().map(|&(signal, phase)| traffic.light(signal, phase));
                lights.max_by_key(|&light| light as u8).unwrap_or(Light::Red)
            })
        })
    }

    /// Each line goes on "it".
    pub(super) fn describe_in_traffic(&self, agent: Handle) -> Vec<String> {
        let (motion, scene) = (&self.shared.motion, &self.shared.program.scene);
        let place = |place: crowdc_motion::PlaceId| &scene.places[place.0 as usize].name;
        let Some((vehicle, traffic)) = motion.vehicle(agent.slot()).zip(motion.traffic()) else {
            return Vec::from_iter(motion.travel_of(agent.slot()).map(|travel| match travel {
                Travel::AtKerb => "waits at the kerb, to cross".into(),
                Travel::AtStop { line } => format!(
                    "waits for {}",
                    scene.lines().nth(line as usize).map_or("its line", |it| &it.1.name)
                ),
                Travel::Riding { vehicle, to } => {
                    format!(
                        "rides in #{}{}",
                        self.shared.agent_in(vehicle).id(),
                        to.map_or(String::new(), |to| format!(" to {}", place(to)))
                    )
                }
            }));
        };
        let (kind, limit) = (vehicle.measures.kind.name(), rounded(vehicle.speed_limit(traffic.network())));
        let mut lines =
            vec![format!("is a {kind} at {} m/s, where the limit is {limit}", rounded(vehicle.speed))];
        let hold = hold_text(vehicle.hold)
            .map(|why| format!("{} {why}", if vehicle.speed < 0.1 { "waits" } else { "will have to wait" }));
        let ahead = || {
            traffic.in_the_way_of(vehicle).map(|other| {
                format!("waits for #{}", self.shared.agent_in(crowdc_motion::Slot(other.owner)).id())
            })
        };
        lines.extend(hold.or_else(|| ahead().filter(|_| vehicle.speed < 0.1 && vehicle.has_goal())));
        lines.extend(motion.next_stop(agent.slot()).map(|(stop, seconds)| {
            let when = if seconds < 0.0 {
                format!("{} s ago", rounded(-seconds))
            } else {
                format!("in {} s", rounded(seconds))
            };
            format!(
                "has {} on board, and is due to leave {} {when}",
                motion.passengers(agent.slot()),
                place(stop)
            )
        }));
        lines
    }
}
