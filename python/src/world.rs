//! A world, by itself or in a session.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use crowdc::{Error, Session};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use serde_json::json;

use crate::agents::{self, by_id};
use crate::errors::{exception, refused};
use crate::program::Program;
use crate::settings::Settings;
use crate::values::{self, Json};
use crate::{describe, recording};

/// Long work comes back to Python this often, to answer Ctrl-C.
pub const SLICE: Duration = Duration::from_millis(50);

pub enum Held {
    Alone(Box<crowdc::World>),
    InSession(Box<Session>),
}

impl Held {
    pub fn world(&mut self) -> &mut crowdc::World {
        match self {
            Held::Alone(world) => world,
            Held::InSession(session) => session.world_mut(),
        }
    }

    /// Takes steps for one slice of time, and counts them off.
    fn step(&mut self, count: &mut u64) -> Result<(), Error> {
        fn repeat(count: &mut u64, mut step: impl FnMut() -> Result<(), Error>) -> Result<(), Error> {
            let began = Instant::now();
            while *count > 0 && began.elapsed() < SLICE {
                step()?;
                *count -= 1;
            }
            Ok(())
        }
        match self {
            Held::Alone(world) => world.on_own_thread(|world| repeat(count, || world.step())),
            Held::InSession(session) => repeat(count, || session.step()),
        }
    }
}

#[pyclass(frozen, module = "crowdc._native")]
pub struct World {
    held: Mutex<Held>,
    settings: Py<Settings>,
}

impl World {
    pub fn holding(held: Held, settings: Py<Settings>) -> World {
        World { held: Mutex::new(held), settings }
    }

    /// It does not wait, since a host function that called its own world would wait for ever.
    pub fn lock(&self, py: Python) -> PyResult<MutexGuard<'_, Held>> {
        match self.held.try_lock() {
            Ok(held) => Ok(held),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => {
                let why = "the world is in the middle of a call, so neither a host function nor another thread can use it";
                Err(exception(py, &refused(why)))
            }
        }
    }

    pub fn settings(&self) -> &Settings {
        self.settings.get()
    }

    /// For quick work that runs no script, and so can keep the GIL.
    fn read<T>(&self, py: Python, read: impl FnOnce(&mut crowdc::World) -> Result<T, Error>) -> PyResult<T> {
        let outcome = read(self.lock(py)?.world());
        outcome.map_err(|error| exception(py, &error))
    }

    fn work<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut crowdc::World) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let mut held = self.lock(py)?;
        let world = held.world();
        self.settings().detached(py, || work(world))
    }
}

/// An agent's floor, group, machine, state and action.
type Doing = (i64, Option<String>, Option<String>, Option<String>, Option<String>);

#[pymethods]
impl World {
    #[new]
    fn new(py: Python, program: &Program, settings: Py<Settings>) -> PyResult<World> {
        let given = settings.get();
        let world = given.detached(py, || crowdc::World::new(&program.0, &given.settings))?;
        Ok(World::holding(Held::Alone(world.into()), settings))
    }

    #[staticmethod]
    fn restore(
        py: Python,
        program: &Program,
        settings: Py<Settings>,
        snapshot: &[u8],
    ) -> PyResult<(World, Vec<String>)> {
        let given = settings.get();
        let (world, notes) =
            given.detached(py, || crowdc::World::restore(&program.0, &given.settings, snapshot))?;
        Ok((World::holding(Held::Alone(world.into()), settings), notes))
    }

    #[staticmethod]
    fn without_people(py: Python, program: &Program, settings: Py<Settings>) -> PyResult<World> {
        let world = settings.get().detached(py, || crowdc::World::without_people(&program.0))?;
        Ok(World::holding(Held::Alone(world.into()), settings))
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.settings)
    }

    fn step(&self, py: Python, mut count: u64) -> PyResult<()> {
        while count > 0 {
            let mut lock = self.lock(py)?;
            let held = &mut *lock;
            self.settings().detached(py, || held.step(&mut count))?;
            drop(lock);
            py.check_signals()?;
        }
        Ok(())
    }

    /// Runs until the step `end`, and gives the outputs by their names.
    fn run<'py>(
        &self,
        py: Python<'py>,
        end: u64,
        wanted: recording::Wanted,
        watch: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let mut held = self.lock(py)?;
        let world = held.world();
        let was_tracing = world.is_tracing();
        world.set_tracing(was_tracing || wanted.needs_tracing());
        let outputs = recording::run(world, self.settings(), end, &wanted, watch);
        world.set_tracing(was_tracing);
        outputs
    }

    fn finish(&self, py: Python) -> PyResult<()> {
        self.work(py, |world| world.report())
    }

    fn edit(&self, py: Python, program: &Program) -> PyResult<Vec<String>> {
        self.work(py, |world| world.edit(&program.0))
    }

    fn save(&self, py: Python) -> PyResult<Vec<u8>> {
        self.work(py, |world| Ok(world.save()))
    }

    fn hash(&self, py: Python) -> PyResult<u64> {
        self.work(py, |world| Ok(world.hash()))
    }

    /// The steps, the time, the seconds of a step, and the seed.
    fn clock(&self, py: Python) -> PyResult<(u64, f64, f64, u64)> {
        self.read(py, |world| Ok((world.steps(), world.time(), world.dt(), world.seed())))
    }

    fn steps_in(&self, py: Python, seconds: Option<f64>) -> PyResult<u64> {
        self.read(py, |world| Ok(world.scene().steps_in(seconds.unwrap_or(world.scene().duration()))))
    }

    fn population(&self, py: Python) -> PyResult<usize> {
        self.read(py, |world| Ok(world.population()))
    }

    fn is_over(&self, py: Python) -> PyResult<bool> {
        self.read(py, |world| Ok(world.is_over()))
    }

    fn is_tracing(&self, py: Python) -> PyResult<bool> {
        self.read(py, |world| Ok(world.is_tracing()))
    }

    fn set_tracing(&self, py: Python, is_on: bool) -> PyResult<()> {
        self.lock(py).map(|mut held| held.world().set_tracing(is_on))
    }

    fn is_interpreted(&self, py: Python) -> PyResult<bool> {
        self.read(py, |world| Ok(world.is_interpreted()))
    }

    fn set_interpreted(&self, py: Python, is_on: bool) -> PyResult<()> {
        self.work(py, |world| {
            world.set_interpreted(is_on);
            Ok(())
        })
    }

    fn take_printed(&self, py: Python) -> PyResult<String> {
        self.read(py, |world| Ok(world.take_printed()))
    }

    fn take_events(&self, py: Python) -> PyResult<Json> {
        self.read(py, |world| Ok(Json(json!(world.take_events()))))
    }

    fn take_losses(&self, py: Python) -> PyResult<Json> {
        self.read(py, |world| Ok(Json(json!(world.take_losses()))))
    }

    fn take_stopped(&self, py: Python) -> PyResult<Vec<(u64, u64, Json)>> {
        let stopped = self.read(py, |world| Ok(world.take_stopped()))?;
        self.settings().forget_raised();
        let row = |it: crowdc::Stopped| (it.agent, it.step, Json(describe::diagnostics(&[it.diagnostic])));
        Ok(stopped.into_iter().map(row).collect())
    }

    fn bodies<'py>(&self, py: Python<'py>, field: &str) -> PyResult<Bound<'py, PyByteArray>> {
        agents::bodies(py, self.lock(py)?.world().agents(), field)
    }

    /// The different activities, each as its machine, state and action, and for each agent the index of its own.
    fn activities<'py>(&self, py: Python<'py>) -> PyResult<(Vec<agents::Names>, Bound<'py, PyByteArray>)> {
        agents::activities(py, self.lock(py)?.world())
    }

    fn doings(&self, py: Python) -> PyResult<Vec<Doing>> {
        self.read(py, |world| {
            let numbers = describe::floor_numbers(world.scene());
            Ok(by_id(world.agent_views().map(|agent| {
                let it = agent.activity();
                let [machine, state, action] =
                    [it.machine, it.state, it.action].map(|name| name.map(String::from));
                (it.id, (numbers[agent.floor()], agent.group_name(), machine, state, action))
            })))
        })
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.read(py, |world| {
            let rows = by_id(world.agents().map(|agent| agent.id).zip(world.column(name)?.map(Some)));
            Ok(rows.iter().flatten().map(|value| values::to_python(py, value)).collect())
        })?
    }

    fn agent(&self, py: Python, id: u64) -> PyResult<Json> {
        self.read(py, |world| Ok(Json(describe::agent(world.scene(), world.agent_view(id)?))))
    }

    fn is_at(&self, py: Python, id: u64, place: &str) -> PyResult<bool> {
        self.read(py, |world| Ok(world.agent_view(id)?.is_at(world.scene().place(place)?)))
    }

    fn distance_to(&self, py: Python, place: &str, point: [f64; 2]) -> PyResult<f64> {
        self.read(py, |world| Ok(world.scene().place(place)?.distance_to(point)))
    }

    fn shape(&self, py: Python, object: &str, name: &str) -> PyResult<Vec<[f64; 3]>> {
        self.read(py, |world| world.shape(object, name))
    }

    /// One of the answers that take no argument and are plain data.
    fn data(&self, py: Python, what: &str) -> PyResult<Json> {
        self.work(py, |world| {
            Ok(Json(match what {
                "scene" => describe::scene(world.scene()),
                "names" => json!(world.scene().names()),
                "objects" => world.objects().map(describe::object).collect(),
                "body_states" => describe::body_states(world),
                "vehicles" => describe::vehicles(world),
                "served" => describe::served(world),
                "plan" => describe::plan(world),
                "pieces" => json!(Vec::from_iter(world.pieces())),
                "groups" => json!(Vec::from_iter(world.groups())),
                "records" => json!(world.records()),
                "trapped" => json!(world.trapped()),
                "stuck" => json!(world.stuck()),
                "troubles" => describe::troubles(&world.troubles()),
                "summary" => describe::summary(&world.summary()),
                "warnings" => describe::diagnostics(&world.warnings()),
                _ => return Err(refused(format!("a world has no `{what}`"))),
            }))
        })
    }

    fn census(&self, py: Python) -> PyResult<BTreeMap<String, u64>> {
        self.work(py, |world| Ok(world.census()))
    }

    fn describe(&self, py: Python, who: &str) -> PyResult<String> {
        self.work(py, |world| world.describe(who))
    }

    fn why(&self, py: Python, who: &str) -> PyResult<String> {
        self.work(py, |world| world.why(who))
    }

    /// With no agent, it is a global.
    fn get<'py>(&self, py: Python<'py>, id: Option<u64>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        self.read(py, |world| {
            let value = id.map_or_else(|| world.global(name), |id| world.variable(id, name))?;
            Ok(values::to_python(py, &value))
        })?
    }

    fn set(&self, py: Python, id: Option<u64>, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let value = values::from_python(value)?;
        self.work(py, |world| match id {
            Some(id) => world.set_variable(id, name, value),
            None => world.set_global(name, value),
        })
    }

    fn spawn(&self, py: Python, name: &str, arguments: &Bound<PyTuple>, position: [f64; 3]) -> PyResult<u64> {
        let arguments = values::all_from_python(arguments)?;
        self.work(py, |world| world.spawn(name, &arguments, position))
    }

    fn spawn_player(&self, py: Python, position: [f64; 3]) -> PyResult<u64> {
        self.work(py, |world| world.spawn_player(position))
    }

    fn spawn_player_as(
        &self,
        py: Python,
        name: &str,
        arguments: &Bound<PyTuple>,
        position: [f64; 3],
    ) -> PyResult<u64> {
        let arguments = values::all_from_python(arguments)?;
        self.work(py, |world| world.spawn_player_as(name, &arguments, position))
    }

    fn walk_player(&self, py: Python, id: u64, position: [f64; 3]) -> PyResult<()> {
        self.work(py, |world| world.walk_player(id, position))
    }

    #[pyo3(signature = (id, object, behavior, arguments))]
    fn interact(
        &self,
        py: Python,
        id: u64,
        object: &str,
        behavior: Option<&str>,
        arguments: &Bound<PyTuple>,
    ) -> PyResult<()> {
        let arguments = values::all_from_python(arguments)?;
        self.work(py, |world| world.interact(id, object, behavior, &arguments))
    }

    fn cancel_interaction(&self, py: Python, id: u64) -> PyResult<()> {
        self.work(py, |world| world.cancel_interaction(id))
    }

    fn player(&self, py: Python, id: u64) -> PyResult<(&'static str, bool)> {
        let player = self.read(py, |world| world.player(id))?;
        let control = match player.control {
            crowdc::Control::Host => "host",
            crowdc::Control::Carried => "carried",
            _ => "led",
        };
        Ok((control, player.has_failed))
    }

    fn remove_agent(&self, py: Python, id: u64) -> PyResult<()> {
        self.work(py, |world| world.remove_agent(id))
    }

    fn move_agent(&self, py: Python, id: u64, position: [f64; 3]) -> PyResult<()> {
        self.work(py, |world| world.move_agent(id, position))
    }

    fn turn_agent(&self, py: Python, id: u64, heading: [f64; 2]) -> PyResult<()> {
        self.work(py, |world| world.turn_agent(id, heading))
    }

    fn release_agent(&self, py: Python, id: u64) -> PyResult<()> {
        self.work(py, |world| world.release_agent(id))
    }

    fn move_object(&self, py: Python, name: &str, position: [f64; 3]) -> PyResult<()> {
        self.work(py, |world| world.move_object(name, position))
    }

    fn send(&self, py: Python, id: Option<u64>, event: &str, values: &Bound<PyTuple>) -> PyResult<()> {
        let values = values::all_from_python(values)?;
        self.work(py, |world| world.send_with(id, event, &values))
    }

    fn guide(&self, py: Python, group: &str, lines: &str) -> PyResult<()> {
        self.work(py, |world| world.guide(group, lines))
    }

    fn guide_agent(&self, py: Python, id: u64, lines: &str) -> PyResult<()> {
        self.work(py, |world| world.guide_agent(id, lines))
    }

    fn set_focus(&self, py: Python, points: Vec<([f64; 2], f64)>) -> PyResult<()> {
        self.work(py, |world| world.set_focus(&points))
    }
}
