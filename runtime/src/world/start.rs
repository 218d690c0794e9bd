//! Makes a world from a program: its plan, its globals, and those who are there at step 0.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use crowdc_compiler::program::MachineId;
use crowdc_compiler::scene::{self, Origin, Point, Scene};
use crowdc_compiler::{Diagnostic, Program, Span};
use crowdc_motion::{Floor, Layout, Motion, Place, PlaceId, Polygon};
use glam::DVec2;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::arrivals::Build;
use super::decide::Worker;
use super::herd::Herd;
use super::sources::Source;
use super::{Fault, Settings, StartError, World};
use crate::engine::Engine;
use crate::host::Decimal;
use crate::mail::Mail;
use crate::mind::Mind;
use crate::random::{Drawer, Stream};
use crate::stage::{Handle, Stage};

/// Enough for the deepest calls in the deepest statements, on either engine.
const STACK_BYTES: usize = 48 << 20;

fn layout_of(scene: &Scene) -> Layout {
    let ring = |points: &Vec<Point>| points.iter().copied().map(DVec2::from).collect();
    let polygon = |it: &scene::Polygon| Polygon {
        outline: ring(&it.outline),
        holes: it.holes.iter().map(ring).collect(),
    };
    let [walkable, obstacles] =
        [&scene.walkable, &scene.obstacles].map(|list| list.iter().map(polygon).collect());
    let place = |it: &scene::Place| Place {
        floor: 0,
        position: it.position.map(DVec2::from),
        region: it.region.as_ref().map(ring),
        orientation: it.orientation.map(DVec2::from),
    };
    Layout {
        floors: vec![Floor { height: 0.0, walkable, obstacles }],
        places: scene.places.iter().map(place).collect(),
    }
}

impl World {
    pub fn new(program: Arc<Program>, settings: &Settings) -> Result<World, StartError> {
        let threads = ThreadPoolBuilder::new().num_threads(settings.threads).stack_size(STACK_BYTES).build();
        let threads =
            Arc::new(threads.map_err(|error| StartError::System(format!("cannot start threads: {error}")))?);
        threads.clone().install(|| {
            let mut world = World::empty(program, settings, threads)?;
            let span = world.stage.program.globals_span;
            world
                .evaluate(Program::INITIALISE, Stream::new(world.seed, Drawer::Globals), span)
                .map_err(StartError::Fault)?;
            world.populate()?;
            Ok(world)
        })
    }

    fn empty(
        program: Arc<Program>,
        settings: &Settings,
        threads: Arc<ThreadPool>,
    ) -> Result<World, StartError> {
        let scene = &program.scene;
        let (engine, motion) = rayon::join(
            || Engine::new(&program, settings.backend),
            || Motion::new(&layout_of(scene), scene.dt),
        );
        let broken = |error| StartError::Scene(vec![Diagnostic::error("bad-plan", scene.plan_span, error)]);
        let motion = motion.map_err(|error| broken(error.to_string()))?;
        let engine = engine.map_err(|why| {
            StartError::System(format!("cannot compile to native code: {why}; try `--backend interp`"))
        })?;
        let seed = settings.seed.unwrap_or(scene.seed);
        let scenarios = scene.scenarios.iter().enumerate().map(|(ordinal, launch)| {
            let mut herd = Herd::new(&program, Some(launch.machine));
            let mind = Mind::new(Handle::NONE, Stream::new(seed, Drawer::Scenario(ordinal)));
            herd.push(Mind { arguments: Some(launch.arguments), ..mind }, &[]);
            herd
        });
        let machines = (0..program.machines.len() as u32).map(|index| Some(MachineId(index))).chain([None]);
        let stage = Stage {
            program: program.clone(),
            step: 0,
            motion,
            globals: (0..program.layouts[Program::GLOBALS.0 as usize].size)
                .map(|_| AtomicU64::new(0))
                .collect(),
            residents: Vec::new(),
            population: 0,
            mail: Mail::new(scene.groups.len()),
            tracing: settings.tracing,
        };
        Ok(World {
            herds: scenarios.chain(machines.map(|machine| Herd::new(&program, machine))).collect(),
            workers: (0..threads.current_num_threads()).map(|_| Worker::new(&program)).collect(),
            closed: vec![false; scene.places.len()],
            threads,
            stage,
            engine,
            seed,
            sleep: settings.sleep,
            landing: Default::default(),
            sources: Vec::new(),
            newcomers: Vec::new(),
            frame_bytes: 0,
            outcomes: Vec::new(),
            is_finished: false,
            fault: None,
            tally: Default::default(),
            warnings: Vec::new(),
            printed: String::new(),
            trace: Vec::new(),
        })
    }

    /// Builds the ways to the places that code names, which would else be built on first use.
    pub fn prepare_ways(&mut self) {
        let named = (0..).zip(&self.stage.program.scene.places).filter(|(_, place)| place.named_in_code);
        let places: Vec<_> = named.map(|(index, _)| PlaceId(index)).collect();
        let motion = &self.stage.motion;
        let radius = self
            .stage
            .present()
            .next()
            .map_or(Scene::DEFAULT_RADIUS, |first| motion.radius(first.agent.slot()));
        self.threads.install(|| motion.prepare(&places, radius));
    }

    fn populate(&mut self) -> Result<(), StartError> {
        let program = self.stage.program.clone();
        let mut problems = Vec::new();
        let mut present = Vec::new();
        let mut next_id = 1;
        for (index, group) in program.scene.groups.iter().enumerate() {
            match &group.rate {
                Some(rate) => {
                    self.sources.push(Source::new(index, rate, Stream::new(self.seed, Drawer::Group(index))))
                }
                None => present.push((index, next_id)),
            }
            next_id += if group.rate.is_some() { 0 } else { group.size.unwrap_or(0) };
        }
        self.sources.retain(|source| !source.is_spent(&program.scene, 0));
        for source in &self.sources {
            problems.extend(self.check_source(source.group));
        }
        // Those with points of their own go first, so that the others are spread around them.
        present.sort_by_key(|&(index, _)| !matches!(program.scene.groups[index].origin, Origin::Points(_)));
        for (index, first_id) in present {
            problems.extend(self.place_group(index, first_id).map_err(StartError::Fault)?);
        }
        self.trace.sort_by_key(|&(_, agent, _)| agent);
        problems.sort_by_key(|problem| problem.span);
        if problems.is_empty() { Ok(()) } else { Err(StartError::Scene(problems)) }
    }

    /// Gives why the group does not fit, if it does not.
    fn place_group(&mut self, index: usize, first_id: u64) -> Result<Option<Diagnostic>, Fault> {
        let program = self.stage.program.clone();
        let group = &program.scene.groups[index];
        let builds: Vec<_> = (0..group.size.unwrap_or(0))
            .map(|ordinal| self.draw_build(index, ordinal))
            .collect::<Result<_, _>>()?;
        let machine = group.runs.map(|launch| launch.machine);
        // The compiler has held the groups against the limits.
        builds.iter().for_each(|_| _ = self.reserve(machine));
        let place = match &group.origin {
            Origin::Points(points) => return Ok(self.place_at_points(index, first_id, points, &builds)),
            Origin::Place(place) => Some(PlaceId(*place)),
            Origin::Anywhere => None,
        };
        let radii: Vec<_> = builds.iter().map(|build| build.radius).collect();
        let mut random = Stream::new(self.seed, Drawer::Group(index));
        match self.stage.motion.scatter(place, &radii, &mut || random.unit()) {
            Ok(positions) => {
                (first_id..)
                    .zip(positions)
                    .zip(builds)
                    .for_each(|((id, position), build)| self.add_member(index, id, position, build));
                Ok(None)
            }
            Err(fitting) => {
                let room = place.map_or("the plan".into(), |place| {
                    format!("`{}`", program.scene.places[place.0 as usize].name)
                });
                let message =
                    format!("only {fitting} of the {} in `{}` fit in {room}", radii.len(), group.name);
                let help = match fitting {
                    0 => {
                        "see that it overlaps the walkable area by more than a body's width, and that the UNITS are right"
                    }
                    _ => "make the group smaller or the place larger, or let them come at a RATE",
                };
                Ok(Some(Diagnostic::error("no-room", group.span, message).help(help)))
            }
        }
    }

    fn place_at_points(
        &mut self,
        index: usize,
        first_id: u64,
        points: &[(Point, Span)],
        builds: &[Build],
    ) -> Option<Diagnostic> {
        let mut refused = Vec::new();
        for (id, (&(point, span), &build)) in (first_id..).zip(points.iter().zip(builds)) {
            let Some(spot) = self.spot_for(point.into(), build.radius) else {
                refused.push(span);
                continue;
            };
            if spot.distance(point.into()) > 1e-3 {
                let (x, y) =
                    (Decimal((spot.x * 100.0).round() / 100.0), Decimal((spot.y * 100.0).round() / 100.0));
                let warning = Diagnostic::warning(
                    "moved",
                    span,
                    format!("there is no room here, so #{id} stands at ({x} {y})"),
                );
                self.warnings.push(
                    warning
                        .help(format!("keep {} m from walls and from other bodies", Decimal(build.radius))),
                );
            }
            self.add_member(index, id, spot, build);
        }
        let name = &self.stage.program.scene.groups[index].name;
        let message = format!(
            "only {} of the {} in `{name}` fit at their points",
            points.len() - refused.len(),
            points.len()
        );
        let error = Diagnostic::error("no-room", *refused.first()?, message).label("no body fits here");
        Some(error.help("move the point into the walkable area, clear of walls"))
    }

    /// The nearest free spot, unless the point lies outside the walkable area.
    fn spot_for(&self, point: DVec2, radius: f64) -> Option<DVec2> {
        let motion = &self.stage.motion;
        motion
            .free_spot_near(point, radius)
            .filter(|spot| motion.fits(point, 0.0) || spot.distance(point) <= 1.5 * radius)
    }

    /// A source at which nobody could ever appear would wait for ever.
    fn check_source(&self, index: usize) -> Option<Diagnostic> {
        let group = &self.stage.program.scene.groups[index];
        let (radius, mut random) = (*crowdc_compiler::limits::RADIUS.start(), Stream::default());
        let mut has_room = |place| self.stage.motion.scatter(place, &[radius], &mut || random.unit()).is_ok();
        let span = match &group.origin {
            Origin::Points(points) => {
                points.iter().find(|(point, _)| self.spot_for((*point).into(), radius).is_none())?.1
            }
            Origin::Place(place) if !has_room(Some(PlaceId(*place))) => group.span,
            Origin::Anywhere if !has_room(None) => group.span,
            _ => return None,
        };
        let error = Diagnostic::error(
            "no-room",
            span,
            format!("none of `{}` fit where they are to appear", group.name),
        );
        Some(error.help("move the source into the walkable area, clear of walls"))
    }
}
