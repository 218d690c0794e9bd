//! Players: agents that the host moves, and that use objects when it asks.

use super::{Error, World};
use crate::Value;

/// Who moves a player's body.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// No object has it.
    Host,
    /// An object walks it to a spot, or keeps it there or in a queue.
    Led,
    /// It rides on an object, such as a lift.
    Carried,
}

/// What [`World::player`] tells of a player.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// Who moves its body. Unless that is the host, its moves are ignored, and it should read the position instead.
    pub control: Control,
    /// Whether the host's latest interaction or passage was refused, has failed or was cancelled.
    pub has_failed: bool,
}

impl World {
    /// Adds a player that runs a machine with those arguments, or has an agent type, and gives its id. Otherwise it is
    /// like one from [`spawn_player`](World::spawn_player).
    pub fn spawn_player_as(
        &mut self,
        name: &str,
        arguments: &[Value],
        position: [f64; 3],
    ) -> Result<u64, Error> {
        self.runtime.spawn_player(Some((name, arguments)), position).map_err(|denial| self.error(denial))
    }

    /// Moves a player as [`move_agent`](World::move_agent) does, unless it would walk into an object with a passage, such
    /// as a door or a lift. That object then leads it through. If it has no passage from that side, the player stays.
    pub fn walk_player(&mut self, id: u64, position: [f64; 3]) -> Result<(), Error> {
        self.runtime.walk_player(id, position).map_err(|denial| self.error(denial))
    }

    /// Has an object lead a player through a behaviour, from the next step on. With no behaviour it is the first on
    /// offer. If the object has only passages, as a door has, it is the one that the player stands before.
    pub fn interact(
        &mut self,
        id: u64,
        object: &str,
        behavior: Option<&str>,
        arguments: &[Value],
    ) -> Result<(), Error> {
        self.runtime.interact(id, object, behavior, arguments).map_err(|denial| self.error(denial))
    }

    /// Ends a player's use of an object in the next step. A behaviour that is `Uninterrupted`, such as a ride, first goes
    /// on to its end.
    pub fn cancel_interaction(&mut self, id: u64) -> Result<(), Error> {
        self.runtime.cancel_interaction(id).map_err(|denial| self.error(denial))
    }

    /// Who moves a player, and how its latest use of an object has ended.
    pub fn player(&self, id: u64) -> Result<Player, Error> {
        let state = self.runtime.player(id).map_err(|denial| self.error(denial))?;
        let control = match (state.is_carried, state.is_led) {
            (true, _) => Control::Carried,
            (false, true) => Control::Led,
            (false, false) => Control::Host,
        };
        Ok(Player { control, has_failed: state.has_failed })
    }
}
