//! What a host does with a player between two steps.

use std::sync::Arc;

use crowdc_compiler::objects::{Request, RoutineId};
use crowdc_compiler::{Type, normalised};
use crowdc_motion::Location;

use crate::engine::Engine;
use crate::error::Denial;
use crate::floats::with_standard_floats;
use crate::state::handle::Handle;
use crate::value::Value;
use crate::world::World;

#[derive(Copy, Clone)]
pub struct PlayerState {
    /// Whether an object has its body, on foot or as a rider.
    pub is_led: bool,
    pub is_carried: bool,
    pub has_failed: bool,
}

impl World {
    /// Adds a player, held at that very position, and returns its id. `runs` names its machine or its agent type.
    pub fn spawn_player(
        &mut self,
        runs: Option<(&str, &[Value])>,
        position: [f64; 3],
    ) -> Result<u64, Denial> {
        let at = with_standard_floats(|| self.footing_at(position, self.location_at(position)?.floor))?;
        let id = match runs {
            Some((name, arguments)) => self.spawn_where(name, arguments, |_| Ok(at))?,
            None => self.with_code(|world| world.spawning().add_from_outside(None, &[], at))?.id(),
        };
        self.state.objects.players.insert(self.handle_of(id)?, Default::default());
        self.hold(id, position).map(|()| id)
    }

    /// An agent that nothing else could move counts as one too.
    pub(super) fn is_player(&self, agent: Handle) -> bool {
        let resident = self.shared.resident_in(agent.slot());
        self.state.objects.players.contains_key(&agent)
            || self.state.tables[resident.table as usize].machine.is_none() && resident.group.is_none()
    }

    /// Whether an object has an agent's body, so that the host cannot move it.
    pub(super) fn is_lent(&self, agent: Handle) -> bool {
        let objects = &self.state.objects;
        objects.carries(agent)
            || objects.players.get(&agent).is_some_and(|it| it.is_lent || objects.leads(agent))
    }

    fn player_of(&self, id: u64) -> Result<Handle, Denial> {
        let agent = self.handle_of(id)?;
        let refusal =
            || Denial::Argument(format!("#{id} is no player; `guide_agent` gives orders to other agents"));
        self.is_player(agent).then_some(agent).ok_or_else(refusal)
    }

    pub fn player(&self, id: u64) -> Result<PlayerState, Denial> {
        let agent = self.player_of(id)?;
        let has_failed = self.state.objects.players.get(&agent).is_some_and(|player| player.has_failed);
        Ok(PlayerState {
            is_led: self.is_lent(agent),
            is_carried: self.state.objects.carries(agent),
            has_failed,
        })
    }

    /// Like `hold`, but a move into an object with passages takes one of those instead, or else is not made.
    pub fn walk_player(&mut self, id: u64, position: [f64; 3]) -> Result<(), Denial> {
        self.require_whole()?;
        let agent = self.player_of(id)?;
        let (position, gate) = with_standard_floats(|| {
            let motion = &self.shared.motion;
            let Location { position: to, .. } = self.location_at(position)?;
            let gate = motion.gate_ahead(agent.slot(), to).filter(|_| !self.is_lent(agent));
            let here = motion.position(agent.slot()).extend(motion.height(agent.slot()));
            Ok::<_, Denial>((if gate.is_some() { here.into() } else { position }, gate))
        })?;
        self.hold(id, position)?;
        if let Some(object) = gate {
            self.on_own_thread(|world| world.mechanics().send_player_through(agent, object));
        }
        Ok(())
    }

    /// Has an object lead a player through a behaviour. With none named, it is the first on offer, or else a passage.
    pub fn interact(
        &mut self,
        id: u64,
        name: &str,
        behavior: Option<&str>,
        arguments: &[Value],
    ) -> Result<(), Denial> {
        self.require_whole()?;
        let agent = self.player_of(id)?;
        let object = self.shared.words_of(Type::Object, &name.into())?[0] as u32;
        let object =
            object.checked_sub(1).ok_or_else(|| Denial::NoName(format!("there is no object `{name}`")))?;
        let (request, words) = match behavior {
            Some(behavior) => self.named_request(object, behavior, arguments)?,
            None if !arguments.is_empty() => {
                return Err(Denial::Argument("name the behaviour that takes these arguments".into()));
            }
            None => (
                Request { name: 0, routines: self.shared.program.objects.type_of(object).usual.clone() },
                Vec::new(),
            ),
        };
        if request.routines.is_empty() {
            return self.take_passage(agent, object);
        }
        let request = self.number_of(request);
        self.on_own_thread(|world| {
            let wish =
                world.state.tables.agent_mut(&world.shared, agent).wish_to_use(object, request, &words);
            world.mechanics().order_player(agent, wish);
        });
        Ok(())
    }

    fn take_passage(&mut self, agent: Handle, object: u32) -> Result<(), Denial> {
        let placed = self.shared.object(object);
        let (name, id) = (placed.name.clone(), agent.id());
        if placed.passages.is_empty() {
            let why =
                format!("`{name}` has no behaviour that moves an agent and takes no arguments; name one");
            return Err(Denial::Argument(why));
        }
        if self.is_lent(agent) {
            return Err(Denial::Refused(format!(
                "an object leads #{id}, so it cannot take a passage of `{name}`"
            )));
        }
        let is_taken = self.on_own_thread(|world| world.mechanics().send_player_through(agent, object));
        is_taken
            .then_some(())
            .ok_or_else(|| Denial::Refused(format!("#{id} stands before no open passage of `{name}`")))
    }

    pub fn cancel_interaction(&mut self, id: u64) -> Result<(), Denial> {
        self.require_whole()?;
        let agent = self.player_of(id)?;
        self.on_own_thread(|world| world.mechanics().call_player_off(agent));
        Ok(())
    }

    /// A behaviour has a routine for its declared types, and one for each list of types that a script calls it with.
    fn named_request(
        &mut self,
        object: u32,
        behavior: &str,
        arguments: &[Value],
    ) -> Result<(Request, Vec<u64>), Denial> {
        let program = self.shared.program.clone();
        let placed = &program.objects.placed[object as usize];
        let routines = (0..).map(RoutineId).zip(&program.objects.routines);
        let public = routines.filter(|(_, it)| it.ty == placed.ty && it.debug_info.offer.is_some());
        let wanted = normalised(behavior).to_lowercase();
        let mut denial = None;
        for (id, routine) in
            public.clone().filter(|(_, it)| program.strings[it.name as usize].to_lowercase() == wanted)
        {
            match self.argument_words(&routine.given, arguments) {
                Ok(words) => return Ok((Request { name: routine.name, routines: vec![id] }, words)),
                Err(why) => denial = Some(why.about(behavior)),
            }
        }
        Err(denial.unwrap_or_else(|| {
            let mut names = Vec::from_iter(public.map(|(_, it)| program.strings[it.name as usize].as_str()));
            names.sort_unstable();
            names.dedup();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            Denial::NoName(format!(
                "`{}` has no behaviour `{behavior}` for agents; it has {names}",
                placed.name
            ))
        }))
    }

    fn argument_words(&mut self, types: &[Type], arguments: &[Value]) -> Result<Vec<u64>, Denial> {
        if types.len() != arguments.len() {
            let why = format!("the number of arguments must be {}, not {}", types.len(), arguments.len());
            return Err(Denial::Argument(why));
        }
        if types.contains(&Type::Invalid) {
            return Err(Denial::Argument(
                "a parameter has no type; write one, as in `(integer count)`".into(),
            ));
        }
        let mut words = Vec::new();
        for (&ty, value) in types.iter().zip(arguments) {
            words.extend(self.words_for(ty, value)?.iter().take(ty.words() as usize));
        }
        Ok(words)
    }

    /// A request that no script makes is added to the program.
    fn number_of(&mut self, request: Request) -> u32 {
        let objects = &self.shared.program.objects;
        let known =
            objects.requests.iter().position(|it| it.name == request.name && it.routines == request.routines);
        let is_ready = request.routines.iter().all(|&routine| objects.routine(routine).is_root);
        let number = known.unwrap_or(objects.requests.len()) as u32;
        if known.is_none() || !is_ready {
            let objects = &mut Arc::make_mut(&mut self.shared.program).objects;
            for routine in &request.routines {
                objects.routines[routine.0 as usize].is_root = true;
            }
            objects.requests.extend(known.is_none().then_some(request));
        }
        if !is_ready {
            // The interpreter stands in until there is native code for these routines too.
            self.scripts.engine = Engine::Interpreter(self.shared.program.clone());
        }
        number
    }
}
