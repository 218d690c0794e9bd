//! What a host does to the world between two steps. None of it needs the compiler.

use std::sync::Arc;

use crowdc_compiler::program::MachineId;
use crowdc_compiler::scene::Scene;
use crowdc_compiler::{Type, limits, normalised};
use crowdc_motion::Location;
use glam::DVec3;

use crate::builtins::Words;
use crate::engine::Engine;
use crate::error::Denial;
use crate::floats::with_standard_floats;
use crate::state::focus::Focus;
use crate::state::handle::Handle;
use crate::value::Value;
use crate::world::World;

fn checked(position: [f64; 3]) -> Result<DVec3, Denial> {
    if position.iter().all(|part| part.abs() <= limits::COORDINATE) {
        return Ok(position.into());
    }
    Err(Denial::Argument(format!(
        "{position:?} is no position: each part must lie within {:e} m of 0",
        limits::COORDINATE
    )))
}

impl World {
    pub(super) fn handle_of(&self, id: u64) -> Result<Handle, Denial> {
        self.shared.by_id(id).map(|resident| resident.agent).ok_or_else(|| Denial::no_agent(id))
    }

    pub(super) fn location_at(&self, position: [f64; 3]) -> Result<Location, Denial> {
        let spot = checked(position)?;
        let stairs = self.shared.motion.stairs_at(spot.truncate(), spot.z);
        Ok(stairs.map_or_else(|| self.shared.grounded(spot), |floor| Location::new(floor, spot.truncate())))
    }

    /// Where a body that the host moves belongs. With no ground there on any floor, it is on `otherwise`.
    pub(super) fn footing_at(&self, position: [f64; 3], otherwise: u32) -> Result<Location, Denial> {
        let spot = checked(position)?;
        Ok(Location::new(
            self.shared.floor_under(spot.truncate(), spot.z).unwrap_or(otherwise),
            spot.truncate(),
        ))
    }

    /// Does work that may run a script. A fault there stops the world or its agent, as one in a step does.
    pub(super) fn with_code<T: Send>(
        &mut self,
        work: impl FnOnce(&mut World) -> Result<T, Denial> + Send,
    ) -> Result<T, Denial> {
        self.require_whole()?;
        let outcome = self.on_own_thread(|world| {
            let outcome = work(world);
            world.settle_faults().map_err(Denial::from).and(outcome)
        });
        if let Err(Denial::Fault(fault)) = &outcome {
            self.fault = Some((**fault).clone());
        }
        outcome
    }

    /// Converts a host's value to words. A string that the program lacks is added to it.
    pub(super) fn words_for(&mut self, ty: Type, value: &Value) -> Result<Words, Denial> {
        let mut new = Vec::new();
        let words = self.shared.words_with_strings(ty, value, &mut new)?;
        if !new.is_empty() {
            Arc::make_mut(&mut self.shared.program).strings.append(&mut new);
        }
        Ok(words)
    }

    /// Adds an agent at the nearest free spot, and returns its id. `name` is that of a machine or an agent type.
    pub fn spawn(&mut self, name: &str, arguments: &[Value], position: [f64; 3]) -> Result<u64, Denial> {
        self.spawn_where(name, arguments, |world| {
            let wanted = world.location_at(position)?;
            let spot = world.shared.motion.free_spot_near(wanted, Scene::DEFAULT_RADIUS);
            let spot =
                spot.ok_or_else(|| Denial::Refused(format!("there is no free spot near {position:?}")))?;
            Ok(Location::new(wanted.floor, spot))
        })
    }

    pub(super) fn spawn_where(
        &mut self,
        name: &str,
        arguments: &[Value],
        locate: impl FnOnce(&mut World) -> Result<Location, Denial> + Send,
    ) -> Result<u64, Denial> {
        let name = &*normalised(name);
        let machines = (0..).map(MachineId).zip(&self.shared.program.machines);
        let mut namesakes =
            machines.filter(|(_, it)| it.key.strip_prefix("AGENT ").unwrap_or(&it.key) == name);
        let Some((id, types)) = namesakes.find_map(|(id, it)| Some((id, it.spawned_with.clone()?))) else {
            return Err(Denial::NoName(format!(
                "the scripts have no machine or agent type `{name}` that an agent can have"
            )));
        };
        if types.len() != arguments.len() {
            let names: Vec<_> = types.iter().map(|&ty| self.shared.program.type_name(ty)).collect();
            return Err(Denial::Argument(format!(
                "it is `{name}({})`, and the number of arguments is {}",
                names.join(", "),
                arguments.len()
            )));
        }
        let mut words = Vec::new();
        for (&ty, value) in types.iter().zip(arguments) {
            words.extend(self.words_for(ty, value).map_err(|why| why.about(name))?);
        }
        self.with_code(|world| {
            let at = locate(world)?;
            if !world.shared.program.machine(id).is_root {
                // The interpreter stands in until there is native code for this machine too.
                Arc::make_mut(&mut world.shared.program).machines[id.0 as usize].is_root = true;
                world.scripts.engine = Engine::Interpreter(world.shared.program.clone());
            }
            Ok(world.spawning().add_from_outside(Some(id), &words, at)?.id())
        })
    }

    /// Removes an agent as its own `leave()` would, but at once.
    pub fn remove(&mut self, id: u64) -> Result<(), Denial> {
        let agent = self.handle_of(id)?;
        self.with_code(|world| {
            world.state.crowd.leavers.push(agent);
            world.spawning().remove_leavers();
            world.members().update_groups();
            Ok(())
        })
    }

    /// Puts it there, and keeps it there until it is released. A rider, or a player who is led, is left to its object.
    pub fn hold(&mut self, id: u64, position: [f64; 3]) -> Result<(), Denial> {
        with_standard_floats(|| self.put_and_hold(id, position))
    }

    fn put_and_hold(&mut self, id: u64, position: [f64; 3]) -> Result<(), Denial> {
        let agent = self.handle_of(id)?;
        if self.shared.is_vehicle(agent) {
            return Err(Denial::Refused(format!("#{id} is a vehicle, which keeps to its lane")));
        }
        let at = self.footing_at(position, self.shared.motion.storey(agent.slot()))?;
        if let Some(player) = self.state.objects.players.get_mut(&agent) {
            player.is_released = false;
        }
        if self.is_lent(agent) {
            return Ok(());
        }
        let resident = self.shared.resident_in(agent.slot());
        let is_player = self.is_player(agent);
        self.shared.motion.hold(agent.slot(), at, is_player);
        if let Some(group) = resident.group {
            self.shared.state.groups[group].forget_centre();
        }
        Ok(())
    }

    pub fn turn(&mut self, id: u64, [x, y]: [f64; 2]) -> Result<(), Denial> {
        let agent = self.handle_of(id)?;
        let direction = checked([x, y, 0.0])?;
        with_standard_floats(|| self.shared.motion.turn(agent.slot(), direction.truncate()));
        Ok(())
    }

    /// Fails after a run-time error.
    pub fn require_whole(&self) -> Result<(), Denial> {
        Ok(self.fault.clone().map_or(Ok(()), Err)?)
    }

    pub fn release(&mut self, id: u64) -> Result<(), Denial> {
        let agent = self.handle_of(id)?;
        let player = self.state.objects.players.get_mut(&agent);
        if !player.as_ref().is_some_and(|player| player.is_lent) {
            self.shared.motion.release(agent.slot());
        }
        if let Some(player) = player {
            player.is_released = true;
        }
        Ok(())
    }

    /// The event arrives in the next step, for all or for one agent.
    pub fn raise(&mut self, name: &str, values: &[Value], agent: Option<u64>) -> Result<(), Denial> {
        let event = self.shared.words_of(Type::Event, &name.into()).map_err(|why| {
            let events = &self.shared.program.events;
            Denial::NoName(format!(
                "{why}; they have {}",
                if events.is_empty() { "none".into() } else { events.join(", ") }
            ))
        })?[0] as u32;
        let agent = agent.map(|id| self.handle_of(id)).transpose()?;
        let program = &self.shared.program;
        let ty = program.values_of(event).unwrap_or(Type::Void);
        let members = program.compounds.members(ty);
        if values.len() != members.len() {
            let names: Vec<_> = members.iter().map(|it| program.type_name(it.ty)).collect();
            let message =
                format!("give the values of `{name}({})`; this has {}", names.join(", "), values.len());
            return Err(Denial::Argument(message));
        }
        let words = self.words_for(ty, &Value::List(values.to_vec())).map_err(|why| why.about(name))?;
        let sent = self.shared.state.broadcasts.stamp(event, Handle::NONE, self.shared.next_step());
        let sending = self.commit().announce_event(sent, &words);
        match agent {
            Some(agent) => self.commit().deliver_to(agent, sent, sending.as_ref()),
            None => self.shared.state.broadcasts.send_to_all(sent, sending.as_ref()),
        }
        Ok(())
    }

    pub fn require_group(&self, name: &str) -> Result<(), Denial> {
        self.shared.words_of(Type::Group, &name.into()).map(drop)
    }

    /// Moves an object, with its riders, sensors and footprints.
    pub fn move_object(&mut self, name: &str, position: [f64; 3]) -> Result<(), Denial> {
        let spot = checked(position)?;
        let object = self.shared.words_of(Type::Object, &name.into())?[0] as u32 - 1;
        let placed = self.shared.object(object);
        let ty = self.shared.program.objects.type_of(object);
        let is_built_in =
            !placed.passages.is_empty() || placed.footprints.iter().any(|it| !it.outline.is_fixed);
        if is_built_in && !ty.moves {
            return Err(Denial::Refused(format!(
                "`{name}` is built into the plan; for it to be moved, give `{}` a behaviour with a `MoveTo`",
                ty.name
            )));
        }
        self.with_code(|world| {
            let shift = world.shared.shift(object) + (spot - world.shared.object_spot(object));
            world.mechanics().put_object(object, shift);
            Ok(())
        })
    }

    /// Each is a point and a range. They take the place of the last ones, and leave the scripts' own alone.
    pub fn set_foci(&mut self, foci: impl Iterator<Item = ([f64; 2], f64)>) -> Result<(), Denial> {
        let mut all = self.state.foci.all.clone();
        all.retain(|(focus, _)| !matches!(focus, Focus::Outside(_)));
        for ([x, y], range) in foci {
            if !(0.0..=f64::MAX).contains(&range) {
                return Err(Denial::Argument(format!("a range must be finite and 0 or more, not {range}")));
            }
            if all.len() == limits::FOCI {
                return Err(Denial::Refused(format!(
                    "there would be more than {} points of interest",
                    limits::FOCI
                )));
            }
            all.push((Focus::Outside(checked([x, y, 0.0])?.truncate()), range));
        }
        self.state.foci.all = all;
        Ok(())
    }
}
