//! Orders from outside. They go before all else, and what they interrupt goes on afterwards.

use std::sync::Arc;

use crowdc_compiler::crowd::{Line, words};
use serde::{Deserialize, Serialize};

use super::{Conduct, Kind};
use crate::groups::Group;
use crate::stage::Handle;
use crate::world::World;

#[derive(Clone, Serialize, Deserialize)]
pub struct Guide {
    pub lines: Arc<Vec<Line>>,
    /// For one who is guided alone: the value of the group to go back to, and whether it led that.
    pub home: Option<(u64, bool)>,
}

impl World {
    /// It takes the place of any order that the group has.
    pub(in crate::world) fn guide_group(&mut self, group: u32, lines: Arc<Vec<Line>>) {
        let conduct = self.crowd.conduct(group);
        conduct.layers.retain(|layer| !matches!(layer.kind, Kind::Guided { .. }));
        conduct.guide = Some(Guide { lines, home: conduct.guide.take().and_then(|old| old.home) });
        self.guide_from(group, 0);
    }

    /// Meanwhile it is in a copy of its group. If the order changes that, as by an emotion, it stays there.
    pub(in crate::world) fn guide_agent(&mut self, agent: Handle, lines: Arc<Vec<Line>>) {
        let old = self.stage.resident_in(agent.slot()).group;
        let group = old.filter(|&old| self.stage.groups[old].members.len() == 1).unwrap_or_else(|| {
            let new = self.new_group(old.and_then(|old| self.stage.groups[old].name.family));
            let home = old.map_or((0, false), |old| self.copy_group(old, new, agent));
            self.crowd.conduct(new).guide = Some(Guide { lines: lines.clone(), home: Some(home) });
            self.move_with_errands(agent, Some(new));
            new
        });
        let stays = lines.iter().any(|line| matches!(line, Line::Change(_) | Line::Posture(_)));
        self.crowd.conduct(group).guide.iter_mut().filter(|_| stays).for_each(|guide| guide.home = None);
        self.guide_group(group, lines);
    }

    fn copy_group(&mut self, old: u32, new: u32, agent: Handle) -> (u64, bool) {
        let Group { value, leader, emotion, status, memory, .. } = self.stage.groups[old].clone();
        let (group, size) = (&mut self.stage.groups[new], self.crowd.frame_size);
        (group.emotion, group.status, group.memory) = (emotion, status, memory);
        self.crowd.frames.copy_within(old as usize * size..(old as usize + 1) * size, new as usize * size);
        self.crowd.frame(new)[words::GROUP as usize] = group.value;
        let Conduct { layers, manners, posture, .. } = self.crowd.conduct(old).clone();
        let conduct = self.crowd.conduct(new);
        (conduct.layers, conduct.manners, conduct.posture) = (layers, manners, posture);
        (value, leader == Some(agent))
    }

    fn move_with_errands(&mut self, agent: Handle, group: Option<u32>) {
        let cursors = self.crowd.member(agent).cursors.clone();
        self.set_group(agent, group);
        self.crowd.member(agent).cursors = cursors;
        self.update_groups();
    }

    pub(super) fn guide_from(&mut self, group: u32, line: u32) {
        let Some(Guide { lines, home }) = self.crowd.conduct(group).guide.clone() else { return };
        if !self.follow_lines(group, &lines, line, |next_line| Kind::Guided { next_line }) {
            return;
        }
        self.crowd.conduct(group).guide = None;
        let (Some((value, has_led)), &[agent]) = (home, &self.stage.groups[group].members[..]) else {
            return;
        };
        let home = self.stage.groups.slot_of(value);
        if home.is_some() || value == 0 {
            self.crowd.conduct(group).layers.clear();
            self.move_with_errands(agent, home);
            home.into_iter()
                .filter(|_| has_led)
                .for_each(|home| self.stage.groups[home].leader = Some(agent));
        }
    }
}
