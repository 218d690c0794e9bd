//! What a host does to a world between two steps.

use super::{Error, World};
use crate::Value;

impl World {
    /// Adds an agent at the nearest free spot, and gives its id. `name` is that of a machine, which gets the
    /// arguments, or of an agent type.
    pub fn spawn(&mut self, name: &str, arguments: &[Value], position: [f64; 3]) -> Result<u64, Error> {
        self.runtime.spawn(name, arguments, position).map_err(|denial| self.error(denial))
    }

    /// Adds an agent with no machine, held as by [`move_agent`](World::move_agent), and gives its id. The others
    /// sense it, walk round it, and make way for it.
    pub fn spawn_player(&mut self, position: [f64; 3]) -> Result<u64, Error> {
        self.runtime.spawn_player(None, position).map_err(|denial| self.error(denial))
    }

    /// Takes an agent out, as its own `leave()` would. It frees all that it held.
    pub fn remove_agent(&mut self, id: u64) -> Result<(), Error> {
        self.runtime.remove(id).map_err(|denial| self.error(denial))
    }

    /// Puts an agent at a position, as if it had walked there since the last step. It stays there until it is moved again
    /// or [released](World::release_agent). No wall stops the move, and one faster than 15 m/s is a jump. The agent
    /// is on the highest floor or stairs with ground under the position. While the agent rides on an object, or is a
    /// player that an object leads, this does nothing.
    ///
    /// Its machines go on, and it still finds its path. So a host with physics of its own moves every agent before
    /// each step, and takes only their [`wish`](crate::Agent::wish)es after it.
    pub fn move_agent(&mut self, id: u64, position: [f64; 3]) -> Result<(), Error> {
        self.runtime.hold(id, position).map_err(|denial| self.error(denial))
    }

    /// Turns an agent. One that the host moves keeps that heading, until it is given another or `[0.0, 0.0]`.
    pub fn turn_agent(&mut self, id: u64, heading: [f64; 2]) -> Result<(), Error> {
        self.runtime.turn(id, heading).map_err(|denial| self.error(denial))
    }

    /// Lets an agent that has been moved walk by itself again.
    pub fn release_agent(&mut self, id: u64) -> Result<(), Error> {
        self.runtime.release(id).map_err(|denial| self.error(denial))
    }

    /// Puts a smart object at a position, with its riders. Its passages stay where they were. An object that has a footprint or a
    /// passage can be moved only if its type has a `MoveTo`, and each move of a solid footprint meshes its floor anew.
    pub fn move_object(&mut self, name: &str, position: [f64; 3]) -> Result<(), Error> {
        self.runtime.move_object(name, position).map_err(|denial| self.error(denial))
    }

    /// Raises an event for all. Scripts declare those that only a host raises with `EXTERN EVENT`.
    pub fn send(&mut self, event: &str) -> Result<(), Error> {
        self.runtime.raise(event, &[], None).map_err(|denial| self.error(denial))
    }

    /// Raises an event for one agent.
    pub fn send_to(&mut self, id: u64, event: &str) -> Result<(), Error> {
        self.runtime.raise(event, &[], Some(id)).map_err(|denial| self.error(denial))
    }

    /// Raises an event that carries values, for one agent or else for all.
    pub fn send_with(&mut self, id: Option<u64>, event: &str, values: &[Value]) -> Result<(), Error> {
        self.runtime.raise(event, values, id).map_err(|denial| self.error(denial))
    }

    /// The value of a `GLOBAL`, or with `door.locked` of an object's `VAR` or `SENSOR`. A part of one is named as in a
    /// script: `orders[2].count`.
    pub fn global(&self, name: &str) -> Result<Value<'_>, Error> {
        self.runtime.get(None, name).map_err(|denial| self.error(denial))
    }

    /// Sets a `GLOBAL` or an object's `VAR`. Each different string is kept for as long as the scripts stay the same.
    pub fn set_global<'v>(&mut self, name: &str, value: impl Into<Value<'v>>) -> Result<(), Error> {
        self.runtime.set(None, name, &value.into()).map_err(|denial| self.error(denial))
    }

    /// The value of an agent's attribute, or of a variable of one of its machines. `Child.name` says whose is meant.
    /// A machine has its variables from its first step on.
    pub fn variable(&self, id: u64, name: &str) -> Result<Value<'_>, Error> {
        self.runtime.get(Some(id), name).map_err(|denial| self.error(denial))
    }

    /// One [`variable`](World::variable) of every agent, in the order of [`agents`](World::agents). It is
    /// [`Value::None`] for an agent that lacks the variable, and an error if no machine or agent type has it.
    ///
    /// ```
    /// # let cat = "AGENT Cat; { ATTRIBUTES { integer lives = 9; } }";
    /// # let program = crowdc::Scripts::new().text("a.vic", "GROUP g AT (0 0) OF Cat").text("a.hpts", cat).compile()?;
    /// # let world = crowdc::World::new(&program, &crowdc::Settings::new())?;
    /// for (agent, lives) in world.agents().zip(world.column("lives")?) {
    ///     assert_eq!((agent.id, lives), (1, crowdc::Value::Integer(9)));
    /// }
    /// # Ok::<(), crowdc::Error>(())
    /// ```
    pub fn column<'w>(&'w self, name: &str) -> Result<impl Iterator<Item = Value<'w>> + use<'w>, Error> {
        self.runtime.column(name).map_err(|denial| self.error(denial))
    }

    /// Sets what [`variable`](World::variable) reads.
    pub fn set_variable<'v>(
        &mut self,
        id: u64,
        name: &str,
        value: impl Into<Value<'v>>,
    ) -> Result<(), Error> {
        self.runtime.set(Some(id), name, &value.into()).map_err(|denial| self.error(denial))
    }

    /// Sets the host's points of level of detail, each with its range. Agents within a range of these or of the
    /// scripts' own decide in every step, within twice that in every second one, and so on up to once a second.
    pub fn set_focus(&mut self, points: &[([f64; 2], f64)]) -> Result<(), Error> {
        self.runtime.set_foci(points.iter().copied()).map_err(|denial| self.error(denial))
    }
}
