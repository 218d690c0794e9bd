//! Gives the members of a pattern their roles.

use crowdc_motion::Location;
use glam::DVec2;

use crate::state::handle::Handle;
use crate::systems::spawning::Spawning;

impl Spawning<'_> {
    /// Puts each new group's own agent among its members, and runs the bodies of the newcomers' lines. Faults
    /// are raised.
    pub fn finish_patterns(&mut self) {
        let program = self.shared.program.clone();
        let newcomers = std::mem::take(&mut self.population.patterns.newcomers);
        for together in newcomers.chunk_by(|a, b| a.1.head == b.1.head) {
            let head = together[0].1.head;
            if self
                .population
                .patterns
                .by_head
                .get_mut(&head)
                .is_some_and(|pattern_group| std::mem::take(&mut pattern_group.is_new))
            {
                self.centre_head(head, together.iter().map(|&(member, _)| member));
            }
        }
        for (agent, seat) in newcomers {
            // Outside a step, all of this is about to be undone.
            if !self.shared.is_stepping && self.shared.errors.fatal.is_some() {
                return;
            }
            let subgroup = &self.population.patterns.by_head[&seat.head].subgroups[seat.subgroup];
            let pattern = &program.agents.patterns[subgroup.pattern as usize];
            self.scripts.worker.scratch.roles.clear();
            self.scripts.worker.scratch.roles.extend(
                pattern.roles.iter().map(|&role| subgroup.members.get(role).copied().unwrap_or_default()),
            );
            for &body in &pattern.part(seat.number).bodies {
                self.commit().run_for(agent, body);
            }
        }
    }

    /// Puts a group's own agent at the centre of its members. It stays by the first member if the centre is in or
    /// behind a wall.
    fn centre_head(&mut self, head: Handle, members: impl ExactSizeIterator<Item = Handle> + Clone) {
        let motion = &mut self.shared.motion;
        let body = head.slot();
        let count = members.len() as f64;
        let from = motion.location(body);
        let centre = Location::new(
            from.floor,
            members.clone().map(|it| motion.position(it.slot())).sum::<DVec2>() / count,
        );
        let mut neighbours = members.map(|it| motion.location(it.slot())).filter(|it| it.floor == from.floor);
        if motion.fits(centre, motion.radius(body))
            && neighbours.any(|it| motion.is_clear(it, centre.position, 0.0))
        {
            self.shared.set_down(head, centre);
        }
    }
}
