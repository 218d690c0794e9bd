//! Packs what bodies are doing, beyond walking, for the page's figures.

use rustc_hash::FxHashMap;

use super::numbers::{Numbers, hundredths, thousandths};
use crate::figures::cast::{Cast, grip_of};
use crate::{BodyState, Hand, HandTarget, World};

/// Finds the figures' actions by name, and remembers them.
pub struct Repertoire<'a> {
    cast: &'a Cast,
    known: FxHashMap<(usize, &'a str), Option<usize>>,
}

impl<'a> Repertoire<'a> {
    pub fn new(cast: &'a Cast) -> Repertoire<'a> {
        Repertoire { cast, known: FxHashMap::default() }
    }

    /// Adds the figure, the mood, the posture and the action to a look. Returns whether the figure has that action.
    #[inline]
    pub fn push_role(&mut self, look: &mut Numbers, figure: usize, state: &BodyState<'a>) -> bool {
        look.push(figure as u64);
        look.push_signed(hundredths(state.mood.into()));
        let [posture, action] = [state.posture, state.clip.map(|clip| clip.name)].map(|name| {
            let name = name?;
            *self.known.entry((figure, name)).or_insert_with(|| self.cast.figures[figure].action(name))
        });
        for index in [posture, action] {
            look.push(index.map_or(0, |index| index as u64 + 1));
        }
        action.is_some()
    }
}

/// Pushes nothing for a body that has no action to time, no gaze and idle hands. Returns whether it has pushed.
#[inline]
pub fn push_gesture(
    gestures: &mut Numbers,
    world: &World,
    position: [f64; 3],
    state: &BodyState,
    is_acting: bool,
) -> bool {
    if !is_acting && state.gaze.is_none() && state.hands == [Hand::default(); 2] {
        return false;
    }
    // Points count from the position as the frame has it, and times back from the frame's.
    let push_point = |gestures: &mut Numbers, point: [f64; 3]| {
        (0..3)
            .for_each(|axis| gestures.push_signed(thousandths(point[axis]) - 10 * hundredths(position[axis])))
    };
    let push_times = |gestures: &mut Numbers, start: f64, length: f64| {
        [world.time() - start, length]
            .into_iter()
            .for_each(|seconds| gestures.push_signed(hundredths(seconds)))
    };
    gestures.push(state.id);
    let (start, length) = state.clip.map_or((world.time(), None), |clip| (clip.start, clip.length));
    push_times(gestures, start, length.unwrap_or(0.0));
    gestures.push(state.gaze.is_some());
    if let Some(gaze) = state.gaze {
        push_point(gestures, gaze);
    }
    for Hand { reach, holds, .. } in state.hands {
        gestures.push(reach.map_or(0_u8, |reach| match reach.target {
            HandTarget::Point(_) => 1,
            HandTarget::Mouth => 2,
            HandTarget::Ahead => 3,
        }));
        if let Some(reach) = reach {
            gestures.push(grip_of(reach.shape) as u8);
            push_times(gestures, reach.start, reach.length);
            if let HandTarget::Point(point) = reach.target {
                push_point(gestures, point);
            }
        }
        let held = holds.and_then(|held| Some([held.object?, world.scene().part_index(held)?]));
        gestures.push(held.is_some());
        held.into_iter().flatten().for_each(|index| gestures.push(index as u64));
    }
    true
}
