//! A change of the level: an edit whose slow work is done beforehand, on any thread, while the world steps.

use std::sync::Arc;

use crowdc_compiler::Program;
use crowdc_motion::{Layout, Motion, PlaceId, RouteInUse, Sight};
use rustc_hash::FxHashSet;

use crate::engine::hosted::HostThreads;
use crate::engine::native::precompiled::Linked;
use crate::engine::{Backend, Engine};
use crate::error::StartError;
use crate::externs::{HostFunction, bind};
use crate::layout::{layout_of, motion_of, plan_problem};
use crate::migrate::id_map::{IdMap, pair};
use crate::migrate::schema::Schema;
use crate::state::sight::sight_in;
use crate::world::World;
use crate::world::loading::{Keeping, Origin, expected_people};
use crate::world::start::prepare_named_routes;

/// What preparing needs to know of a world. No result depends on it, so it may be out of date.
pub struct Preparer {
    running: Arc<Program>,
    /// Whether the world has yet to learn the schema of that program.
    lacks_schema: bool,
    backend: Backend,
    linked: Option<Linked>,
    functions: Option<Vec<HostFunction>>,
    closed: Vec<PlaceId>,
    routes: Vec<RouteInUse>,
    /// Whether anybody has looked along a line of sight.
    uses_sight: bool,
}

/// A program that is ready to take over.
pub struct Prepared {
    program: Program,
    schema: Schema,
    old_schema: Option<Schema>,
    plan: PreparedPlan,
    sight: Option<Sight>,
    /// Native code, with the program that it was made from.
    engine: Option<(Engine, Arc<Program>)>,
}

pub(super) struct PreparedPlan {
    pub layout: Layout,
    pub motion: Motion,
}

impl Preparer {
    /// Meshes the plan, builds the routes that are in use, and makes native code, all on the calling thread.
    pub fn prepare(&self, program: Program) -> Result<Prepared, StartError> {
        HostThreads::NONE.install(|| {
            bind(&program, self.functions.as_deref()).map_err(StartError::Scene)?;
            let plan = self.prepare_plan(&program)?;
            Ok(Prepared {
                sight: self.uses_sight.then(|| sight_in(&program, &plan.motion)),
                plan,
                engine: self.prepare_code(&program),
                schema: Schema::of(&program),
                old_schema: self.lacks_schema.then(|| Schema::of(&self.running)),
                program,
            })
        })
    }

    fn prepare_plan(&self, program: &Program) -> Result<PreparedPlan, StartError> {
        let layout = layout_of(program);
        let mut motion = motion_of(program, &layout)
            .map_err(|error| StartError::Scene(vec![plan_problem(program, &layout, &error)]))?;
        motion.expect_people(expected_people(program));
        let [old, new] =
            [&*self.running, program].map(|it| it.scene.places.iter().map(|it| it.name.to_lowercase()));
        let places = pair(old, new);
        let renumbered = |old: PlaceId| places[old.0 as usize].map(PlaceId);
        for place in self.closed.iter().copied().filter_map(renumbered) {
            motion.set_closed(place, true);
        }
        prepare_named_routes(program, &motion, self.routes.first().map(|route| route.radius));
        for route in &self.routes {
            if let Some(to) = renumbered(route.to) {
                motion.prepare_route(RouteInUse { to, ..*route });
            }
        }
        Ok(PreparedPlan { layout, motion })
    }

    /// The code also covers the machines that the host has spawned.
    fn prepare_code(&self, program: &Program) -> Option<(Engine, Arc<Program>)> {
        if self.backend == Backend::Interpreter {
            return None;
        }
        let roots: FxHashSet<_> =
            self.running.machines.iter().filter(|it| it.is_root).map(|it| &it.key).collect();
        let mut program = program.clone();
        for machine in &mut program.machines {
            machine.is_root |= roots.contains(&machine.key);
        }
        let program = Arc::new(program);
        let engine = Engine::new(&program, Backend::Jit, self.linked).ok()?;
        engine.interpreted().is_none().then_some((engine, program))
    }
}

/// Whether native code that was made from `compiled` has all the entries that `program` needs.
fn covers(compiled: &Program, program: &Program) -> bool {
    let machines = compiled.machines.iter().zip(&program.machines).map(|(a, b)| (a.is_root, b.is_root));
    let routines = compiled.objects.routines.iter().zip(&program.objects.routines);
    machines.chain(routines.map(|(a, b)| (a.is_root, b.is_root))).all(|(has, needs)| has || !needs)
}

impl World {
    pub fn preparer(&self) -> Preparer {
        Preparer {
            running: self.shared.program.clone(),
            lacks_schema: self.schema.is_none(),
            backend: self.compiler.wanted,
            linked: self.compiler.linked,
            functions: self.functions.clone(),
            closed: self.shared.closed_places().collect(),
            routes: self.shared.motion.routes_in_use(),
            uses_sight: self.shared.sight.get().is_some(),
        }
    }

    /// Goes on with a program that this world's `Preparer` has prepared, or else changes nothing. Unlike an edit, it
    /// may have other floors and stairs.
    pub fn change_level(&mut self, prepared: Prepared) -> Result<(), StartError> {
        let Prepared { program, schema, old_schema, plan, sight, engine } = prepared;
        self.on_own_thread(|world| {
            let running = world.shared.program.clone();
            let mut old = world.schema.take().or(old_schema).unwrap_or_else(|| Schema::of(&running));
            old.catch_up(&running);
            let mut id_map = IdMap::between(old, schema, program).map_err(StartError::Refused)?;
            // The bodies choose their links anew, also where only a place has come.
            id_map.is_same_ground = false;
            let keeps_tables = id_map.keeps_tables();
            // Only a script or a new group can fail once the state is taken apart. Without those, no copy is needed.
            let may_fail = !keeps_tables
                || id_map.program.globals.iter().any(|(_, is_constant)| *is_constant)
                || id_map.program.globals != running.globals
                || world.state.objects.migrate_by_scripts(&mut id_map);
            let before = may_fail.then(|| {
                let schema = id_map.old.clone();
                world.snapshot_with(|| schema)
            });
            let change = |world: &mut World| {
                world.processes().cancel_changed_processes(&mut id_map).map_err(StartError::Fault)?;
                let state = world.give_up_state(false);
                world.load(
                    id_map,
                    state,
                    Keeping::Nothing,
                    Origin::Level { plan: Box::new(plan), keeps_tables },
                )
            };
            match before {
                Some(before) => world.or_put_back(before, |world, _| change(world))?,
                None => change(world)?,
            };
            if let Some(sight) = sight {
                world.shared.sight = sight.into();
            }
            if let Some((engine, compiled)) = engine
                && world.compiler.wanted == Backend::Jit
                && covers(&compiled, &world.shared.program)
            {
                world.scripts.engine = engine;
            }
            Ok(())
        })
    }
}
