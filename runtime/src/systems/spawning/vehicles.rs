//! Puts the vehicles of a `TRAFFIC` on the streets, and replaces those that drive off the map.

use crowdc_compiler::scene::{Group, Origin};
use crowdc_compiler::{Diagnostic, limits};
use crowdc_motion::traffic::{self, Manner, Measures};
use crowdc_motion::{PlaceId, VehicleStart};

use crate::error::Fault;
use crate::state::handle::Handle;
use crate::state::random::{Drawer, Stream};
use crate::systems::spawning::Spawning;
use crate::systems::spawning::agents::{Berth, Physique};

/// Why a vehicle comes.
#[derive(Copy, Clone, PartialEq)]
pub enum Coming {
    AtTheStart,
    FromASource,
    AsAReplacement,
}

impl Spawning<'_> {
    fn draw_measures(&mut self, family: usize, ordinal: u64) -> Result<Measures, Fault> {
        let program = self.shared.program.clone();
        let Group { vehicles, span, .. } = &program.scene.groups[family];
        let vehicles = vehicles.as_ref().expect("it is a TRAFFIC");
        let kind = vehicles.measures.kind;
        let mut random = Stream::new(self.shared.state.seed, Drawer::Member(family, ordinal)).branch(0);
        let mut values = Vec::new();
        for function in vehicles.draws {
            values.extend(self.scripts.evaluate(self.shared, self.log, function, &mut random, *span)?);
        }
        if !values.iter().all(|value| value.is_finite()) {
            return Err(self.shared.scene_fault("one of a vehicle's measures is NaN or infinite", *span));
        }
        let ranges = [kind.lengths(), kind.widths(), limits::ACCELERATION, limits::BRAKING, limits::TIME_GAP];
        let [length, width, acceleration, braking, headway] =
            std::array::from_fn(|at| values[at].clamp(*ranges[at].start(), *ranges[at].end()));
        Ok(Measures { length, width, acceleration, braking, headway, ..vehicles.measures })
    }

    /// Where the vehicle with that ordinal appears, and a number that is the same for all that appear there.
    fn start_of(&self, family: usize, ordinal: u64, coming: Coming) -> (u64, VehicleStart) {
        let line = self.shared.program.scene.line_of(family);
        match (&self.shared.program.scene.groups[family].origin, line) {
            _ if coming == Coming::AsAReplacement => (u64::MAX, VehicleStart::Entries),
            (Origin::Place(place), _) => {
                let is_a_region = self.shared.program.scene.places[*place as usize].region.is_some();
                // The first stands at a point itself, and the others find room around it.
                let spreads = coming == Coming::AtTheStart && (is_a_region || ordinal > 0);
                (spreads.into(), VehicleStart::Place(PlaceId(*place), spreads))
            }
            (Origin::Points(points), _) => {
                let turn = ordinal % points.len() as u64;
                (turn, VehicleStart::Point(points[turn as usize].0.point.into()))
            }
            (Origin::Anywhere, Some(line)) if coming == Coming::AtTheStart => {
                (ordinal, VehicleStart::Line(line, ordinal))
            }
            (Origin::Anywhere, Some(line)) => (0, VehicleStart::Line(line, 0)),
            (Origin::Anywhere, None) if coming == Coming::AtTheStart => (0, VehicleStart::Anywhere),
            (Origin::Anywhere, None) => (0, VehicleStart::Entries),
        }
    }

    fn origin_of(&mut self, family: usize, ordinal: u64, coming: Coming) -> std::sync::Arc<traffic::Origin> {
        let (number, start) = self.start_of(family, ordinal, coming);
        let shared = &mut *self.shared;
        let vehicles = shared.program.scene.groups[family].vehicles.as_ref().expect("it is a TRAFFIC");
        let known = shared.vehicle_origins.entry((family, number));
        known.or_insert_with(|| shared.motion.origin(start, &vehicles.measures).into()).clone()
    }

    /// Returns whether there was room. `group` is the slot of the declared group `family`.
    pub fn add_vehicle(
        &mut self,
        family: usize,
        group: u32,
        ordinal: u64,
        coming: Coming,
        random: &mut Stream,
    ) -> Result<bool, Fault> {
        let (physique, measures) =
            (self.draw_physique(family, ordinal)?, self.draw_measures(family, ordinal)?);
        let manner =
            Manner { top_speed: physique.speed, limit_factor: 1.0, runs_amber: false, gives_up: false };
        let origin = self.origin_of(family, ordinal, coming);
        let find = |traffic: &traffic::Traffic| {
            traffic.find_spot(&origin, measures, manner, coming == Coming::AtTheStart, &mut || random.unit())
        };
        let Some(spot) = self.shared.motion.traffic().and_then(find) else { return Ok(false) };
        let line = self
            .shared
            .program
            .scene
            .line_of(family)
            .map(|line| (line, if coming == Coming::AtTheStart { ordinal } else { 0 }));
        self.add_member(
            family,
            group,
            Berth::Lane { spot, measures, manner, line },
            Physique { radius: measures.width / 2.0, ..physique },
        )?;
        Ok(true)
    }

    /// Returns why they do not all fit, if they do not.
    pub fn place_vehicles(
        &mut self,
        family: usize,
        group: u32,
        size: usize,
    ) -> Result<Option<Diagnostic>, Fault> {
        let mut random = Stream::new(self.shared.state.seed, Drawer::Group(family));
        for ordinal in 0..size {
            if !self.add_vehicle(family, group, ordinal as u64, Coming::AtTheStart, &mut random)? {
                if let Some(error) = self.check_origin(family, ordinal as u64, Coming::AtTheStart) {
                    return Ok(Some(error));
                }
                let declared = &self.shared.program.scene.groups[family];
                let count = if ordinal == 0 { "none".into() } else { format!("only {ordinal}") };
                let message = format!(
                    "{count} of the {size} in `{}` fit on the lanes where they are to appear",
                    declared.name
                );
                let help = "make the SIZE smaller, or let them come at a RATE; streets with no way out are filled only to three fifths";
                return Ok(Some(Diagnostic::error("no-room", declared.span, message).help(help)));
            }
            self.shared.errors.refuse()?;
        }
        Ok(None)
    }

    /// An error if no lane there could ever take one of them.
    pub fn check_origin(&mut self, family: usize, ordinal: u64, coming: Coming) -> Option<Diagnostic> {
        self.origin_of(family, ordinal, coming).is_empty().then_some(())?;
        let declared = &self.shared.program.scene.groups[family];
        let Measures { kind, length, .. } = declared.vehicles.as_ref()?.measures;
        let message = format!(
            "no lane where `{}` are to appear has room for a {} of {length} m",
            declared.name,
            kind.name()
        );
        let help = match kind {
            traffic::Kind::Tram => {
                "a tram needs RAILS, with a stretch as long as itself that is clear of junctions"
            }
            _ => {
                "they need a lane within 60 m that is open to their kind, with a stretch that is clear of junctions, crossings and other roads"
            }
        };
        Some(Diagnostic::error("no-room", declared.span, message).help(help))
    }

    /// Call this before a vehicle is removed.
    pub fn note_vehicle_leaving(&mut self, agent: Handle) {
        let Some(vehicle) = self.shared.motion.vehicle(agent.slot()) else { return };
        let Some(family) = self.crowd.member(agent).family else { return };
        let Some(declared) = self.shared.program.scene.groups.get(family as usize) else { return };
        self.population.fleets.of(&declared.name).add_gone(vehicle.log);
        if vehicle.has_left
            && declared.rate.is_none()
            && declared.vehicles.as_ref().is_some_and(|it| it.stops.is_empty())
        {
            self.population.fleets.replacements.push(family);
        }
    }

    /// One that finds no room tries again in the next step.
    pub fn replace_vehicles(&mut self) -> Result<(), Fault> {
        let mut full = Vec::new();
        let mut at = 0;
        while let Some(&family) = self.population.fleets.replacements.get(at) {
            let (id, step) = (self.shared.state.last_id + 1, self.shared.state.step);
            let random = &mut Stream::new(self.shared.state.seed ^ step, Drawer::Newcomer(id));
            // A declared group's slot is its index, and no ordinal of its first members is as high.
            if !full.contains(&family)
                && self.add_vehicle(
                    family as usize,
                    family,
                    limits::AGENTS + id,
                    Coming::AsAReplacement,
                    random,
                )?
            {
                self.population.fleets.replacements.remove(at);
            } else {
                full.extend((!full.contains(&family)).then_some(family));
                at += 1;
            }
        }
        Ok(())
    }
}
