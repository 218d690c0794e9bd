//! What edits and changes of the level have taken away from agents and variables.

use crowdc_runtime::Lost;
use serde::Serialize;

use super::World;

/// One thing that an edit or a change of the level has taken away.
///
/// ```
/// use crowdc::{LevelChange, LossKind, Scripts, Settings, World};
///
/// let program = Scripts::new().text("a.vic", "WALKABLE (0 0) (20 10)  GROUP g AT (5 5)").compile()?;
/// let mut world = World::new(&program, &Settings::new())?;
/// world.schedule(LevelChange::new().obstacle("rock", &[[4.0, 4.0], [6.0, 6.0]], 0.0), 0)?;
/// world.step()?;
/// let loss = world.take_losses().remove(0);
/// assert_eq!((loss.kind, loss.agent), (LossKind::Ground, Some(1)));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Loss {
    /// The step before which it happened.
    pub step: u64,
    /// What was lost.
    pub kind: LossKind,
    /// Whose loss it is. It is `None` for a global, and for a variable of a scenario or an object.
    pub agent: Option<u64>,
    /// The place, tag or object that is gone. It is `None` for ground, and for a goal that was a point.
    pub name: Option<String>,
    /// The variable, as `variable` or `global` takes it: `home`, `Walker.goal` or `door.target`. A local of a
    /// `DO`, or an argument of a call that it waits for, goes by that `DO`: `Walker.going.DO`.
    pub variable: Option<String>,
}

/// What sort of [`Loss`] it is.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LossKind {
    /// The agent stood on ground, and now has none under it. It walks to the nearest that there is.
    Ground,
    /// The agent was on its way to a place, an object or a floor that is gone. That walk or use has failed.
    Goal,
    /// A variable held a place or an object that is gone, and now holds `none`.
    Variable,
}

impl World {
    /// Takes what edits and changes of the level have taken away, in order. It piles up until it is taken.
    pub fn take_losses(&mut self) -> Vec<Loss> {
        let losses = self.runtime.drain_losses().map(|loss| {
            let (kind, name, variable) = match loss.lost {
                Lost::Ground => (LossKind::Ground, None, None),
                Lost::Goal { name } => (LossKind::Goal, name, None),
                Lost::Variable { variable, name } => (LossKind::Variable, Some(name), Some(variable)),
            };
            Loss { step: loss.step, kind, agent: Some(loss.agent).filter(|&id| id != 0), name, variable }
        });
        losses.collect()
    }
}
