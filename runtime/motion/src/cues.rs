//! Exact control of a body for one step, by which a walk can end on a mark at a given time.

use crowdc_geometry::Location;
use crowdc_locomotion::{Flags, Slot};

use crate::motion::Motion;
use crate::order::Order;

#[derive(Copy, Clone)]
pub enum Cue {
    /// The body follows its order at this speed.
    Pace(f64),
    /// The body walks to exactly this point, and the others make way.
    StepTo(Location),
    /// The body stays firmly where it is, for as long as its order is to stand.
    Stay,
}

impl Motion {
    /// It takes effect in the next step. A body that the caller holds, or that is carried, ignores it.
    pub fn cue(&mut self, slot: Slot, cue: Cue) {
        self.cues.push((slot, cue));
    }

    /// Before a step. Returns the cues that it has taken, each with what undoes it.
    pub(crate) fn take_cues(&mut self) -> Vec<(Slot, Cue)> {
        let mut cues = std::mem::take(&mut self.cues);
        cues.sort_by_key(|&(slot, _)| slot.0);
        cues.dedup_by_key(|&mut (slot, _)| slot);
        cues.retain(|&(slot, _)| {
            let flags = self.crowd.walker(slot).flags;
            !flags.has(Flags::HELD) && !flags.has(Flags::CARRIED)
        });
        for (slot, cue) in &mut cues {
            match cue {
                Cue::Pace(speed) => {
                    let own = self.speed(*slot);
                    self.set_speed(*slot, std::mem::replace(speed, own));
                }
                Cue::StepTo(point) => self.hold(*slot, *point, true),
                Cue::Stay if self.routes.state(*slot).order == Order::Stand => {
                    self.routes.state_mut(*slot).keeps_mark = true;
                    self.set_firm(*slot, true);
                }
                Cue::Stay => {}
            }
        }
        cues
    }

    /// After that step.
    pub(crate) fn undo_cues(&mut self, cues: Vec<(Slot, Cue)>) {
        for (slot, cue) in cues {
            match cue {
                Cue::Pace(own) => self.set_speed(slot, own),
                Cue::StepTo(_) => self.release(slot),
                Cue::Stay => {}
            }
        }
    }
}
