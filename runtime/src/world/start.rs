//! Makes a world from a program: its threads, its code, its plan and its first agents.

use std::sync::Arc;

use crowdc_compiler::scene::Scene;
use crowdc_compiler::{Diagnostic, Program};
use crowdc_motion::{Motion, PlaceId};
use rustc_hash::FxHashMap;

use crate::engine::background::BackgroundCompiler;
use crate::engine::scripts::Scripts;
use crate::engine::threads::{Threads, with_deep_stack};
use crate::engine::worker::Worker;
use crate::engine::{Backend, Engine};
use crate::error::StartError;
use crate::externs::{NO_HOST, bind};
use crate::inspect::lints::lint_plan;
use crate::layout::{layout_of, motion_of, plan_problem};
use crate::migrate::snapshot::Snapshot;
use crate::state::State;
use crate::state::census::Census;
use crate::state::crowd::Crowd;
use crate::state::errors::Errors;
use crate::state::log::Log;
use crate::state::objects::Objects;
use crate::state::objects::nearest::ObjectIndex;
use crate::state::random::{Drawer, Stream};
use crate::state::shared::{Shared, SharedState, Words};
use crate::state::table::{Table, Tables};
use crate::systems::commit::PendingEffects;
use crate::systems::deciding::scheduler::Scheduler;
use crate::world::World;
use crate::world::settings::Settings;

impl World {
    fn empty(program: Arc<Program>, settings: &Settings, threads: Arc<Threads>) -> Result<World, StartError> {
        let externs = bind(&program, settings.functions.as_deref()).map_err(StartError::Scene)?;
        let built_from = settings.precompiled_from.as_ref().unwrap_or(&program);
        let linked = settings.precompiled.map(|code| with_deep_stack(|| code.accept(built_from)));
        let linked = linked.transpose().map_err(StartError::Refused)?;
        let layout = layout_of(&program);
        let (engine, motion) = crowdc_jobs::join(
            || with_deep_stack(|| Engine::new(&program, settings.backend, linked)),
            || motion_of(&program, &layout),
        );
        let motion =
            motion.map_err(|error| StartError::Scene(vec![plan_problem(&program, &layout, &error)]))?;
        // Where native code is forbidden, the interpreter gives the same results.
        let backend = if engine.is_ok() { settings.backend } else { Backend::Interpreter };
        let engine = engine.unwrap_or_else(|_| Engine::Interpreter(program.clone()));
        let seed = settings.seed.unwrap_or(program.scene.seed);
        let shared_state = SharedState {
            seed,
            globals: Words::new(program.with_scene_arrays(vec![0; program.size_of(Program::GLOBALS)])),
            object_words: Words::new(program.objects.words.clone()),
            ..SharedState::default()
        };
        let state = State {
            tables: Tables(Table::all(&program, seed, 0)),
            crowd: Crowd::new(&program),
            objects: Objects::new(&program, &layout, seed),
            rule_random: Stream::new(seed, Drawer::Rules),
            ..State::default()
        };
        let shared = Shared {
            state: shared_state,
            program: program.clone(),
            motion,
            externs,
            tracing: settings.tracing,
            is_stepping: false,
            errors: Errors { stops_agents: settings.stops_agents, ..Errors::default() },
            place_bounds: Vec::new(),
            census: Census::default(),
            object_index: ObjectIndex::default(),
            sight: Default::default(),
            avoided_links: Vec::new(),
            vehicle_origins: FxHashMap::default(),
            slots: FxHashMap::default(),
            rosters: Vec::new(),
            population: 0,
            may_have_waiters: false,
        };
        let mut world = World {
            shared,
            state,
            log: Log::default(),
            fault: None,
            threads,
            scripts: Scripts { engine, worker: Worker::new(&program) },
            compiler: BackgroundCompiler::new(backend, linked, settings.host_threads.is_none()),
            workers: (0..crowdc_jobs::threads()).map(|_| Worker::new(&program)).collect(),
            pending: PendingEffects::default(),
            scheduler: Scheduler::new(settings.budget),
            sleep: settings.sleep,
            lookouts: Default::default(),
            functions: settings.functions.clone(),
            schema: None,
        };
        world.rebuild_caches();
        Ok(world)
    }
}

impl World {
    /// Adds the warnings about the plan, once the groups are placed, and drops the warnings that comments allow.
    fn lint_scene(&mut self) {
        let program = self.shared.program.clone();
        let sources: Vec<_> = self
            .state
            .population
            .sources
            .iter()
            .map(|source| source.group)
            .filter(|&it| program.scene.groups[it].vehicles.is_none())
            .collect();
        let radii = sources
            .into_iter()
            .filter_map(|group| Some((group, self.spawning().draw_physique(group, 0).ok()?.radius)));
        let sources: Vec<_> = radii.collect();
        let found = lint_plan(&self.shared, &sources);
        self.log.warnings.extend(found);
        self.log.warnings.retain(|warning| !program.brief.allowed.covers(warning));
        self.log.warnings.sort_by_key(|warning| warning.span);
    }

    pub fn new(program: Arc<Program>, settings: &Settings) -> Result<World, StartError> {
        World::start(program, settings, |world| {
            let program = world.shared.program.clone();
            let random = &mut Stream::new(world.shared.state.seed, Drawer::Globals);
            world
                .scripts
                .evaluate(&world.shared, &mut world.log, Program::INITIALISE, random, program.globals_span)
                .map_err(StartError::Fault)?;
            (0..program.objects.placed.len() as u32)
                .try_for_each(|it| world.processes().draw_object(it))
                .map_err(StartError::Fault)?;
            world.mechanics().start_objects(0..program.objects.placed.len() as u32);
            world.spawning().populate(0..program.scene.groups.len())?;
            world.mechanics().read_first_sensors();
            world.lint_scene();
            Ok(())
        })
    }

    /// What setting the scene up shows to be wrong. It needs no host, and stops quietly where one would be asked.
    pub fn inspect(program: Arc<Program>, threads: usize) -> Result<Vec<Diagnostic>, String> {
        let settings =
            Settings { backend: Backend::Interpreter, threads, functions: None, ..Settings::default() };
        match World::new(program, &settings) {
            Ok(world) => Ok(world.warnings().to_vec()),
            Err(StartError::Scene(problems)) => Ok(problems),
            Err(StartError::Fault(fault)) if fault.message == NO_HOST => Ok(Vec::new()),
            Err(StartError::Fault(fault)) => Ok(vec![fault.diagnostic()]),
            Err(StartError::System(why) | StartError::Refused(why)) => Err(why),
        }
    }

    /// Goes on from a snapshot. Returns what had to be reset, if the scripts are not those of the snapshot.
    pub fn restored(
        program: Program,
        settings: &Settings,
        snapshot: Snapshot,
    ) -> Result<(World, Vec<String>), StartError> {
        let mut notes = Vec::new();
        let plain = Settings { backend: Backend::Interpreter, ..settings.clone() };
        let mut world = World::start(Arc::new(program.clone()), &plain, |world| {
            world.open(program, snapshot).map(|it| notes = it)
        })?;
        world.set_backend(settings.backend);
        world.await_backend();
        Ok((world, notes))
    }

    pub(super) fn start(
        program: Arc<Program>,
        settings: &Settings,
        fill: impl FnOnce(&mut World) -> Result<(), StartError> + Send,
    ) -> Result<World, StartError> {
        let threads = Arc::new(match &settings.host_threads {
            Some(hosts) => Threads::Hosts(hosts.clone()),
            None => Threads::start(settings.threads)
                .map_err(|error| StartError::System(format!("cannot start threads: {error}")))?,
        });
        threads.clone().install(|| {
            let mut world = World::empty(program, settings, threads)?;
            fill(&mut world).map(|()| world)
        })
    }

    /// Builds the routes to the places that code names, also by a tag, and to stairs and passages. They would else be
    /// built on first use.
    pub fn prepare_routes(&mut self) {
        let Shared { program, motion, .. } = &self.shared;
        let radius = self
            .shared
            .present()
            .find(|it| !self.shared.is_vehicle(it.agent))
            .map(|first| motion.radius(first.agent.slot()));
        self.threads.install(|| prepare_named_routes(program, motion, radius));
    }
}

pub(super) fn prepare_named_routes(program: &Program, motion: &Motion, radius: Option<f64>) {
    let named = (0..).zip(&program.scene.places).filter(|(_, place)| place.named_in_code);
    let places: Vec<_> = named.map(|(index, _)| PlaceId(index)).collect();
    let tags = program.scene.tags.iter().filter(|tag| tag.named_in_code);
    let is_own = |place: &u32| !program.scene.streets.as_ref().is_some_and(|it| it.is_landmark(*place));
    let tagged: Vec<_> = tags.flat_map(|tag| &tag.places).copied().filter(is_own).map(PlaceId).collect();
    motion.prepare(&places, &tagged, radius.unwrap_or(Scene::DEFAULT_RADIUS));
}
