//! What the scripts declare: the plan, the places, the groups and the machines.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Weak};

use crowdc_compiler::objects::ThingKind;
use crowdc_compiler::{self as compiler, scene};
use crowdc_grammar::diagnostic::nearest;
use crowdc_runtime::{BUILTINS, Held};
use glam::DVec2;

use super::{Error, ErrorKind, World};

/// What a world's scripts declare. Other types refer to these lists by index, and an index holds for as long as the
/// [`revision`](Scene::revision) stays the same.
///
/// ```
/// let hall = "WALKABLE (0 0) (20 10)  exit REGION (18 4) (20 6)";
/// # let program = crowdc::Scripts::new().text("a.vic", hall).compile()?;
/// # let world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let ground = world.scene().floors().next().unwrap();
/// assert!(ground.walkable[0].outline.contains(&[20.0, 10.0]));
/// assert_eq!(world.scene().place("exit")?.distance_to([15.0, 5.0]), 3.0);
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Copy, Clone, Debug)]
pub struct Scene<'w>(&'w World);

/// Identifies one state of a [`Scene`]. Keep it with whatever you derive from the scene, such as a mesh to draw, and
/// derive that again when the world's revision differs.
#[derive(Clone, Debug)]
pub struct Revision(Weak<compiler::Program>);

impl PartialEq for Revision {
    fn eq(&self, other: &Revision) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for Revision {}

/// One floor of the plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Floor<'w> {
    /// The number that scripts use: 0 is the ground, and floors below it are negative.
    pub number: i64,
    /// The height of its surface. For a floor of a mesh it is the mean: see [`Scene::height_at`].
    pub height: f64,
    /// Whether it is apart from the main piece of a mesh's ground, as roofs are.
    pub is_apart: bool,
    /// The `WALKABLE` areas. With none, the floor is an open plane.
    pub walkable: Vec<Polygon<'w>>,
    /// The `OBSTACLE`s that are cut out of those areas.
    pub obstacles: Vec<Polygon<'w>>,
}

/// An area of a floor.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Polygon<'w> {
    /// The corners of its outer edge.
    pub outline: &'w [[f64; 2]],
    /// The corners of each hole.
    pub holes: &'w [Vec<[f64; 2]>],
}

/// Walkable ground that is cut off from the rest of the plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Island {
    /// Its floor, as an index into [`Scene::floors`].
    pub floor: usize,
    /// The rings around it, as [`Scene::ground`] gives them.
    pub rings: Vec<Vec<[f64; 2]>>,
    /// Its square metres.
    pub area: f64,
}

/// A flight of stairs or an escalator.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stairs<'w> {
    /// The name in its `STAIRS`.
    pub name: &'w str,
    /// The middle of each end.
    pub ends: [[f64; 2]; 2],
    /// The floor at each end, as an index into [`Scene::floors`].
    pub floors: [usize; 2],
    /// The width of the flight.
    pub width: f64,
    /// Whether the steps move.
    pub is_escalator: bool,
}

/// A machine or an agent type, as it is declared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Machine<'w> {
    /// The name in its declaration.
    pub name: &'w str,
    /// The names of its states. An agent type has a state for each action, after state 0, in which it is idle.
    pub states: &'w [String],
    /// The name of each child, and the child's machine as an index into [`Scene::machines`].
    pub children: Vec<(&'w str, usize)>,
    /// Whether it is an agent type.
    pub is_agent_type: bool,
}

/// A named position or region.
#[derive(Copy, Clone)]
pub struct Place<'w> {
    world: &'w World,
    pub(super) index: u32,
}

impl World {
    /// The plan, the places and all else that the scripts declare.
    pub fn scene(&self) -> Scene<'_> {
        Scene(self)
    }
}

impl<'w> Scene<'w> {
    pub(crate) fn program(self) -> &'w Arc<compiler::Program> {
        self.0.runtime.program()
    }

    /// A value that changes with each edit. Other calls, such as a rewind, may change it too.
    pub fn revision(self) -> Revision {
        Revision(Arc::downgrade(self.program()))
    }

    /// The seconds for which `crowdc run` would run the scene: its `DURATION`, or 600.
    pub fn duration(self) -> f64 {
        self.program().scene.duration
    }

    /// How many steps it takes for that many seconds to pass.
    pub fn steps_in(self, seconds: f64) -> u64 {
        self.program().scene.steps(seconds)
    }

    /// How many seconds pass in that many steps. It is rounded to the nanosecond, so three steps of 0.1 s are 0.3 s.
    pub fn seconds_in(self, steps: u64) -> f64 {
        (steps as f64 * self.0.dt() * 1e9).round() / 1e9
    }

    /// The floors. There is at least one, and the first is the ground.
    pub fn floors(self) -> impl ExactSizeIterator<Item = Floor<'w>> {
        let polygon = |area: &'w scene::Polygon| Polygon { outline: &area.outline, holes: &area.holes };
        self.program().scene.floors.iter().map(move |floor| Floor {
            number: floor.number,
            height: floor.height,
            is_apart: floor.is_apart,
            walkable: floor.walkable.iter().map(polygon).collect(),
            obstacles: floor.obstacles.iter().map(polygon).collect(),
        })
    }

    /// The rings around the ground of a floor, which is given as an index into [`floors`](Scene::floors). The walkable
    /// areas are merged, and the obstacles are cut out. The ground lies on the left of each ring, so holes run clockwise.
    pub fn ground(self, floor: usize) -> Vec<Vec<[f64; 2]>> {
        assert!(floor < self.floors().len(), "there is no floor with the index {floor}");
        as_arrays(self.0.runtime.outline_of(floor as u32))
    }

    /// The ground that has room for a person of the usual size, but no way to where people come and go. In a scene
    /// in which nobody can walk to a goal, it is all that is not joined to the largest piece.
    pub fn islands(self) -> Vec<Island> {
        let convert = |crowdc_runtime::Island { floor, rings, area }| Island {
            floor: floor as usize,
            rings: as_arrays(rings),
            area,
        };
        self.0.runtime.islands().into_iter().map(convert).collect()
    }

    /// The square metres of walkable ground in a counter-clockwise box, which may be turned.
    pub(crate) fn area_in(self, floor: usize, corners: [DVec2; 4]) -> f64 {
        self.0.runtime.area_in(floor as u32, corners)
    }

    /// The stairs and escalators.
    pub fn stairs(self) -> impl ExactSizeIterator<Item = Stairs<'w>> {
        self.program().scene.stairs.iter().map(|stairs| Stairs {
            name: &stairs.name,
            ends: stairs.ends.map(|end| end.point),
            floors: stairs.ends.map(|end| end.floor as usize),
            width: stairs.width,
            is_escalator: stairs.belt.is_some(),
        })
    }

    /// The places.
    pub fn places(self) -> impl ExactSizeIterator<Item = Place<'w>> {
        (0..self.program().scene.places.len() as u32).map(move |index| Place { world: self.0, index })
    }

    /// Finds a place by its name, in any case.
    pub fn place(self, name: &str) -> Result<Place<'w>, Error> {
        let wanted = compiler::normalised(name).to_lowercase();
        self.places().find(|place| place.name().to_lowercase() == wanted).ok_or_else(|| {
            let near = nearest(name, self.places().map(Place::name));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            Error::new(ErrorKind::NoName, format!("there is no place `{name}`{hint}"))
        })
    }

    /// The places that a script has closed, as indices into [`places`](Scene::places).
    pub fn closed_places(self) -> impl Iterator<Item = usize> {
        self.0.runtime.places_closed().map(|index| index as usize)
    }

    /// The names of the smart objects. [`World::objects`] tells how they stand.
    pub fn objects(self) -> impl ExactSizeIterator<Item = &'w str> {
        self.program().objects.placed.iter().map(|object| object.name.as_str())
    }

    /// Which of its object's [`parts`](crate::Object::parts) a held thing is, unless an edit has removed that.
    pub fn part_index(self, held: Held) -> Option<usize> {
        let objects = &self.program().objects;
        let things = &objects.types[objects.placed.get(held.object?)?.ty as usize].things;
        let parts = things.iter().filter(|thing| thing.kind == ThingKind::Part);
        let mut items = parts.flat_map(|part| (0..part.length.unwrap_or(1)).map(|item| (&part.name, item)));
        items.position(|(name, item)| item == held.item && name.eq_ignore_ascii_case(held.part))
    }

    /// The names of the declared groups. [`World::groups`] tells how the groups are doing.
    pub fn groups(self) -> impl ExactSizeIterator<Item = &'w str> {
        self.program().scene.groups.iter().map(|group| group.name.as_str())
    }

    /// The names of the `CHARACTER`s.
    pub fn characters(self) -> impl ExactSizeIterator<Item = &'w str> {
        self.program().scene.characters.iter().map(|character| character.name.as_str())
    }

    /// The names of the emotions that a group can have.
    pub fn emotions(self) -> impl ExactSizeIterator<Item = &'w str> {
        self.program().crowd.emotions.iter().map(String::as_str)
    }

    /// The names of the `GLOBAL`s.
    pub fn globals(self) -> impl ExactSizeIterator<Item = &'w str> {
        self.program().globals.iter().map(|(name, _)| name.as_str())
    }

    /// The machines and the agent types.
    pub fn machines(self) -> impl ExactSizeIterator<Item = Machine<'w>> {
        self.program().machines.iter().map(|machine| Machine {
            name: &machine.name,
            states: &machine.states,
            children: machine.children.iter().map(|child| (&*child.name, child.machine.0 as usize)).collect(),
            is_agent_type: machine.archetype.is_some(),
        })
    }

    /// Every name that typed code can use, sorted, for completion. A state is also listed as `Machine.state`.
    pub fn names(self) -> Vec<String> {
        let program = self.program();
        let mut declared: Vec<&str> = self.groups().chain(self.globals()).collect();
        declared.extend(self.places().map(Place::name));
        declared.extend(program.scene.tags.iter().map(|tag| &*tag.name));
        declared.extend(program.objects.placed.iter().map(|object| &*object.name));
        declared.extend(program.events.iter().map(String::as_str));
        declared.extend(program.functions.iter().map(|function| &*function.name));
        // The compiler makes up names of its own, which cannot be typed.
        declared.retain(|name| name.starts_with(char::is_alphabetic) && !name.contains(['.', '#']));

        let mut names: BTreeSet<String> = declared.into_iter().map(String::from).collect();
        names.extend(BUILTINS.iter().map(|builtin| builtin.name.to_string()));
        for machine in &program.machines {
            names.insert(machine.name.clone());
            names.extend(machine.live.variables.iter().cloned());
            for state in &machine.states {
                names.insert(state.clone());
                names.insert(format!("{}.{state}", machine.name));
            }
        }
        names.into_iter().collect()
    }
}

fn as_arrays(rings: Vec<Vec<DVec2>>) -> Vec<Vec<[f64; 2]>> {
    rings.into_iter().map(|ring| ring.into_iter().map(Into::into).collect()).collect()
}

impl<'w> Place<'w> {
    fn declared(self) -> &'w scene::Place {
        &self.world.runtime.program().scene.places[self.index as usize]
    }

    /// The name in its declaration.
    pub fn name(self) -> &'w str {
        &self.declared().name
    }

    /// Its tags.
    pub fn tags(self) -> impl Iterator<Item = &'w str> {
        let all = self.world.runtime.program().scene.tags.iter();
        all.filter(move |tag| tag.places.binary_search(&self.index).is_ok()).map(|tag| tag.name.as_str())
    }

    /// Its floor, as an index into [`Scene::floors`].
    pub fn floor(self) -> usize {
        self.declared().floor as usize
    }

    /// Its index into [`Scene::places`].
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// Whether it is an action point that serves one at a time, so that people stand in line for it.
    pub fn has_line(self) -> bool {
        self.declared().service.as_ref().is_some_and(|service| service.is_individual)
    }

    /// Its `POSITION`, if it has one.
    pub fn position(self) -> Option<[f64; 2]> {
        self.declared().position
    }

    /// The corners of its `REGION`, if it has one.
    pub fn region(self) -> Option<&'w [[f64; 2]]> {
        self.declared().region.as_deref()
    }

    /// The lowest and the highest corner of the box around its region, or around its position if it has no region.
    pub fn bounds(self) -> [[f64; 2]; 2] {
        self.declared().bounds()
    }

    /// The square metres of walkable ground in its region.
    pub fn area(self) -> f64 {
        self.world.runtime.area_of(self.index)
    }

    /// The straight distance from a point to the place, whatever their floors. It is 0 inside the region.
    pub fn distance_to(self, point: [f64; 2]) -> f64 {
        self.world.runtime.distance_to(point, self.index)
    }
}

impl fmt::Debug for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Place").field(&self.name()).finish()
    }
}
