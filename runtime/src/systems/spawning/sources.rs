//! Groups whose members come over time.

use crowdc_compiler::scene::Origin;
use crowdc_motion::{Location, PlaceId};

use crate::error::Fault;
use crate::layout::location_of;
use crate::state::population::Source;
use crate::systems::spawning::Spawning;
use crate::systems::spawning::agents::Berth;
use crate::systems::spawning::vehicles::Coming;

/// How far from the first of its party the others may appear.
const PARTY_RANGE: f64 = 3.0;

impl Spawning<'_> {
    pub fn run_sources(&mut self) -> Result<(), Fault> {
        let mut sources = std::mem::take(&mut self.population.sources);
        let ran = sources.iter_mut().try_for_each(|source| self.run_source(source));
        self.population
            .spent_sources
            .extend(sources.extract_if(.., |source| {
                source.is_spent(&self.shared.program.scene, self.shared.state.step)
            }));
        self.population.sources = sources;
        ran
    }

    fn run_source(&mut self, source: &mut Source) -> Result<(), Fault> {
        loop {
            let scene = &self.shared.program.scene;
            let step = self.shared.state.step;
            source.shut_if_done(scene);
            if self.shared.errors.fatal.is_some() {
                return Ok(());
            }
            if source.is_spent(scene, step) || source.due().is_none_or(|due| scene.steps(due) > step) {
                return Ok(());
            }

            if scene.groups[source.group].vehicles.is_some() {
                let group = source.parties.front().map_or(source.group as u32, |party| party.0);
                if !self.add_vehicle(
                    source.group,
                    group,
                    source.made,
                    Coming::FromASource,
                    &mut source.random,
                )? {
                    return Ok(());
                }
                source.made += 1;
                source.next += source.gap();
                continue;
            }
            let physique = self.draw_physique(source.group, source.made)?;
            let Some(position) = self.room_for(source, physique.radius) else { return Ok(()) };
            let each = self.shared.program.scene.groups[source.group].parties;
            if source.parties.is_empty() {
                let left = source.members_left(&self.shared.program.scene).filter(|_| source.rate.reopens);
                let size = each.map(|each| each.min(left.unwrap_or(each)));
                source.parties.push_back((self.members().form_late_party(source.group as u32), size));
            }
            let (group, size) = source.parties[0];
            self.add_member(source.group, group, Berth::Ground(position), physique)?;
            source.made += 1;
            // A party comes at once, and the gap after it is as long as it is large.
            let (first, count) =
                source.coming.take().map_or((position, 1), |(first, count)| (first, count + 1));
            if each.is_some() && Some(count) != size {
                source.coming = Some((first, count));
                continue;
            }
            source.parties.drain(..usize::from(each.is_some()));
            source.next += count as f64 * source.gap();
        }
    }

    fn room_for(&self, source: &mut Source, radius: f64) -> Option<Location> {
        let motion = &self.shared.motion;
        let random = &mut || source.random.unit();
        if let Some((first, count)) = source.coming {
            return self.shared.room_within(first, radius, PARTY_RANGE.max((count as f64).sqrt()));
        }
        match &self.shared.program.scene.groups[source.group].origin {
            Origin::Anywhere => Some(Location::new(0, motion.scatter(None, &[radius], random).ok()?.pop()?)),
            Origin::Place(place) => {
                Some(self.shared.beside(*place, motion.free_spot_in(PlaceId(*place), radius, random)?))
            }
            Origin::Points(points) => self
                .shared
                .room_at(location_of(points[(source.made % points.len() as u64) as usize].0), radius),
        }
    }
}
