//! Migrates gaze, hands and posture to an edited program.

use crate::migrate::id_map::IdMap;
use crate::state::body_language::{BodyLanguage, Gaze, PartName, ReachTarget};

impl IdMap {
    pub(super) fn migrate_body_language(&mut self, own: &mut BodyLanguage) {
        if let Some(Gaze::Object(object, height)) = own.gaze {
            own.gaze = self.object(object).map(|object| Gaze::Object(object, height));
        }
        own.posture = self.string(own.posture);
        own.gesture_posture = self.string(own.gesture_posture);
        for hand in &mut own.hands {
            hand.holds = hand.holds.map(|part| self.part_name(part));
            if let Some(ReachTarget::Part(part, _)) = hand.reach.as_mut().map(|reach| &mut reach.target) {
                *part = self.part_name(*part);
            }
        }
    }

    fn part_name(&mut self, old: PartName) -> PartName {
        PartName { object: old.object.and_then(|it| self.object(it)), name: self.string(old.name), ..old }
    }
}
