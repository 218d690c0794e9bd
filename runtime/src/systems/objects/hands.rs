//! What a process does with its agent's hands and posture.

use crowdc_compiler::ir::{Aim, HandShape, Hands};
use glam::DVec3;

use crate::inspect::objects::ObjectState;
use crate::state::body_language::{BodyLanguage, Hand, PartName, Reach, ReachTarget};
use crate::state::handle::Handle;
use crate::systems::objects::mechanics::Mechanics;

/// A hand takes the point of a part that is nearest to this height above the agent's feet.
const HANDY_HEIGHT: f64 = 1.1;

fn change_hands(body: &mut BodyLanguage, hands: u64, change: impl FnMut(&mut Hand)) {
    let meant = match Hands::from_code(hands) {
        Hands::Left => 0..1,
        Hands::Right => 1..2,
        Hands::Both => 0..2,
    };
    body.hands[meant].iter_mut().for_each(change);
}

impl Mechanics<'_> {
    fn change_body_language(&mut self, agent: Handle, change: impl FnOnce(&mut BodyLanguage)) {
        if self.shared.resident(agent).is_some() {
            self.tables.agent_mut(self.shared, agent).change_body_language(change);
        }
    }

    fn has_body_language(&self, agent: Handle) -> bool {
        self.shared.resident(agent).is_some() && self.tables.agent(self.shared, agent).body_language.is_some()
    }

    pub fn lower_hands(&mut self, agent: Handle) {
        if self.has_body_language(agent) {
            self.change_body_language(agent, BodyLanguage::lower_hands);
        }
    }

    pub fn end_gestures(&mut self, agent: Handle) {
        if self.has_body_language(agent) {
            self.change_body_language(agent, BodyLanguage::end_gestures);
        }
    }

    pub fn take_posture(&mut self, agent: Handle, name: u32) {
        self.change_body_language(agent, |body| body.gesture_posture = name);
    }

    /// `words` are those of an `Ask::Reach`.
    pub fn reach(&mut self, agent: Handle, object: u32, words: &[u64]) {
        let &[hands, steps, shape, aim, first, second, third] = words else { return };
        let target = match Aim::from_code(aim) {
            _ if self.shared.resident(agent).is_none() => return,
            Aim::Side => None,
            Aim::Ahead => Some(ReachTarget::Ahead),
            Aim::Mouth => Some(ReachTarget::Mouth),
            Aim::Point => Some(ReachTarget::Point([first, second, third].map(f64::from_bits).into())),
            Aim::Part => Some(self.handle_of(self.part_name(object, first, second), agent)),
        };
        let (shape, began) = (HandShape::from_code(shape), self.shared.state.step);
        let reach = target.map(|target| Reach { target, shape, began, steps });
        self.change_body_language(agent, |body| change_hands(body, hands, |hand| hand.reach = reach));
    }

    /// `words` are those of an `Ask::Hold`.
    pub fn hold(&mut self, agent: Handle, object: u32, words: &[u64]) {
        let &[hands, name, offset] = words else { return };
        let part = (offset != 0).then(|| self.part_name(object, name, offset));
        self.change_body_language(agent, |body| change_hands(body, hands, |hand| hand.holds = part));
    }

    fn part_name(&self, object: u32, name: u64, offset: u64) -> PartName {
        let first = self.shared.program.objects.type_of(object).thing_at(offset as u32).offset;
        PartName { object: Some(object), name: name as u32, item: offset as u32 - first }
    }

    /// Where an agent takes hold of a part. One with no outline is nowhere in particular.
    fn handle_of(&self, name: PartName, agent: Handle) -> ReachTarget {
        let motion = &self.shared.motion;
        let from: DVec3 = motion.position(agent.slot()).extend(motion.height(agent.slot()) + HANDY_HEIGHT);
        let point = ObjectState::find_part(self.shared, name).and_then(|part| part.grip_from(from));
        point.map_or(ReachTarget::Ahead, |point| ReachTarget::Part(name, point))
    }
}
