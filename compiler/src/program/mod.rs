//! A compiled program: the IR, the layouts of frames, and the tables of the scene. It holds no syntax tree.

pub mod agents;
pub(crate) mod allowed;
pub(crate) mod brief;
pub mod compounds;
pub mod conditions;
pub mod crowd;
pub(crate) mod decimal;
pub(crate) mod floors;
pub mod frame;
mod frame_walk;
mod listing;
pub mod objects;
pub mod scene;
pub mod streets;
pub(crate) mod types;

pub use frame::MachineId;

use crate::agents::{Agents, Archetype};
use crate::compounds::{Compounds, Shape};
use crate::crowd::Crowd;
use crate::diagram::Diagram;
use crate::frame::{Layout, LayoutId, header};
use crate::ir::{Function, FunctionId};
use crate::objects::{Objects, process};
use crate::scene::Scene;
use crate::{Span, Type};
use brief::Brief;
use conditions::Parts;

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub layouts: Vec<Layout>,
    pub machines: Vec<Machine>,
    /// Indexed by `ir::Site`.
    pub sites: Vec<Span>,
    /// All strings. The first is the empty one.
    pub strings: Vec<String>,
    /// Event `n` is at `n - 1`.
    pub events: Vec<String>,
    /// The events that carry values, each with the struct of those.
    pub event_values: Vec<(u32, Type)>,
    pub enums: Vec<Enum>,
    pub compounds: Compounds,
    pub externs: Vec<Extern>,
    /// The types of the values that each `print` or join is given.
    pub formats: Vec<Vec<Type>>,
    /// Enough `Area::Scratch` for any chain of calls.
    pub scratch_words: usize,
    /// Where to report a problem with the first values of the globals as a whole.
    pub globals_span: Span,
    pub scene: Scene,
    pub crowd: Crowd,
    pub objects: Objects,
    pub agents: Agents,
    /// The globals and the constant arrays, each with whether it is constant.
    pub globals: Vec<(String, bool)>,
    /// The tables and numbered names that code reads: the offset of each among the globals, and its words.
    pub scene_arrays: Vec<(u32, Vec<u64>)>,
    /// What the runtime needs for the lints on the navmesh.
    pub brief: Brief,
    /// The texts of the reactions that are orders from outside.
    pub orders: Vec<std::sync::Arc<str>>,
    /// The name of each `TEST`, in the order written.
    pub tests: Vec<(String, Span)>,
    /// The fingerprint of all the scripts and options.
    pub fingerprint: u64,
    /// The diagram, if `Options::draws_diagram` asked for it.
    pub diagram: Option<Diagram>,
}

impl Program {
    pub const GLOBALS: LayoutId = LayoutId(0);
    /// Gives the globals their first values.
    pub const INITIALISE: FunctionId = FunctionId(0);
    /// Takes an index into `globals`, and gives that one its first value.
    pub const RENEW: FunctionId = FunctionId(1);

    /// The globals, with the scene's arrays written over what they had.
    pub fn with_scene_arrays(&self, mut globals: Vec<u64>) -> Vec<u64> {
        for (offset, words) in &self.scene_arrays {
            globals[*offset as usize..][..words.len()].copy_from_slice(words);
        }
        globals
    }

    pub fn machine(&self, id: MachineId) -> &Machine {
        &self.machines[id.0 as usize]
    }

    pub fn frame_size(&self, id: MachineId) -> usize {
        self.size_of(self.machine(id).layout)
    }

    pub fn size_of(&self, layout: LayoutId) -> usize {
        self.layouts[layout.0 as usize].size as usize
    }

    pub fn type_name(&self, ty: Type) -> &str {
        match ty {
            Type::Enum(id) => &self.enums[id.0 as usize].name,
            Type::Compound(id) => &self.compounds.0[id.index as usize].name,
            _ => ty.built_in_name(),
        }
    }

    /// A number that changes if an edit changes what the words of that type mean.
    pub fn shape_fingerprint(&self, ty: Type) -> u64 {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(self.type_name(ty).as_bytes());
        let shape = self.compounds.shape(ty);
        let members = self.compounds.members(ty);
        let keys = if let Some(Shape::Array { keys, .. }) = shape { keys.map(Type::Enum) } else { None };
        for part in members.iter().map(|it| it.ty).chain(self.compounds.item(ty)).chain(keys) {
            hasher.update(&self.shape_fingerprint(part).to_le_bytes());
        }
        let variants = if let Type::Enum(id) = ty { &self.enums[id.0 as usize].variants[..] } else { &[] };
        for name in members.iter().map(|it| &it.name).chain(variants) {
            hasher.update(format!(" {name}").as_bytes());
        }
        hasher.digest()
    }

    /// The struct of an event's values, if it carries any.
    pub fn values_of(&self, event: u32) -> Option<Type> {
        self.event_values.iter().find(|(known, _)| *known == event).map(|&(_, ty)| ty)
    }

    /// The machine whose frame lies at `offset` in that of `root`.
    pub fn machine_at(&self, root: MachineId, offset: u32) -> MachineId {
        match self.machine(root).children.iter().rev().find(|child| child.offset <= offset) {
            Some(child) => self.machine_at(child.machine, offset - child.offset),
            None => root,
        }
    }

    /// The functions that the world calls, each with the size of the frame that it runs on.
    pub fn entries(&self) -> impl Iterator<Item = (FunctionId, usize)> {
        let scene = &self.scene;
        let crowd = &self.crowd;
        let roots = (0..).map(MachineId).zip(&self.machines).filter(|(_, machine)| machine.is_root);
        let launches = scene.groups.iter().flat_map(|group| &group.runs).chain(&scene.scenarios);
        let bodies = scene.groups.iter().flat_map(|group| {
            let measures = group.vehicles.iter().flat_map(|vehicles| vehicles.draws);
            group.draw_style.into_iter().chain([group.draw_body]).chain(measures)
        });
        let shared_tests = crowd.chapters.iter().map(|chapter| chapter.shared);
        // These functions belong to no machine, and run on a bare header.
        let loose = [Program::INITIALISE]
            .into_iter()
            .chain(bodies)
            .chain(shared_tests)
            .chain(crowd.draws.iter().map(|draw| draw.0));
        let group_size = self.size_of(crowd.layout);
        let objects = &self.objects;
        let routines = objects.routines.iter().filter(|routine| routine.is_root);
        let interactions = objects.interactions.iter().filter_map(|interaction| interaction.arguments);
        let first_values = objects.placed.iter().filter_map(|object| object.initialise);
        loose
            .map(|function| (function, header::SIZE as usize))
            .chain(roots.flat_map(move |(id, machine)| {
                let controls = [machine.stop, machine.suspend, machine.resume]
                    .into_iter()
                    .filter(|_| self.agents.directs);
                let functions =
                    controls.chain(machine.archetype.iter().map(|archetype| archetype.initialise));
                functions.chain([machine.step, machine.deliver]).map(move |it| (it, self.frame_size(id)))
            }))
            .chain(self.agents.bodies.iter().copied())
            .chain(launches.map(|launch| (launch.arguments, self.frame_size(launch.machine))))
            .chain(crowd.chapters.iter().map(move |chapter| (chapter.each, group_size)))
            .chain(routines.flat_map(|routine| {
                [routine.run, routine.cancel].map(|it| (it, self.size_of(routine.layout)))
            }))
            .chain(interactions.map(|(function, words)| (function, (header::SIZE + words) as usize)))
            .chain(first_values.map(|function| (function, process::SIZE as usize)))
    }
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub name: String,
    pub states: Vec<String>,
    pub transitions: Vec<String>,
    /// Its children, in the order of their offsets.
    pub children: Vec<Child>,
    pub layout: LayoutId,
    /// Whether an agent or scenario can run it.
    pub is_root: bool,
    /// The types of its parameters, if an agent could be spawned with it.
    pub spawned_with: Option<Vec<Type>>,
    /// Takes one step of a machine that is alive.
    pub step: FunctionId,
    /// Takes an event, and makes it pending for the machine and those below it.
    pub deliver: FunctionId,
    /// Terminates or kills it, if it is alive.
    pub stop: FunctionId,
    /// Suspends the machine. It takes whether the machine's own parent asks.
    pub suspend: FunctionId,
    /// Resumes the machine. It takes whether the machine's own parent asks.
    pub resume: FunctionId,
    pub archetype: Option<Archetype>,
    /// The name by which an edit finds the machine again.
    pub key: String,
    pub live: Live,
}

/// What edits and questions need of a running machine. Only the interpreter runs these functions.
#[derive(Clone, Debug, Default)]
pub struct Live {
    /// Its variables or attributes, in the order in which they get their first values.
    pub variables: Vec<String>,
    /// Takes an index into `variables`, and gives that one its first value.
    pub renew: Option<FunctionId>,
    /// Starts the children, holds the resources and sets the period that the state needs, where those are missing.
    pub adopt: Option<FunctionId>,
    /// Completes a move that a fault has cut short, before the failed turn is taken again.
    pub recover: Option<FunctionId>,
    /// Runs `ON FINISH`.
    pub finish: Option<FunctionId>,
    /// Works out the bounds of its state afresh.
    pub retime: Option<FunctionId>,
    /// Takes an index, and gives whether the guard of that transition holds, or the `WHEN` of that situation.
    pub test: Option<FunctionId>,
    /// For each state: the fingerprint of its bounds, and the names of the children that it `RUNS`.
    pub states: Vec<(u64, Vec<String>)>,
    /// The guard of each transition.
    pub guards: Vec<Guard>,
    /// An archetype's situations, each with its `WHEN`.
    pub situations: Vec<(String, Option<Span>)>,
    /// For each guard or situation, its parts if it has several.
    pub parts: Vec<Option<Parts>>,
    /// Its own text, and that of each transition after its braces.
    pub text: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Guard {
    pub origins: Vec<usize>,
    pub extremity: usize,
    /// The span of the guard, or `None` if the transition has none written.
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Child {
    pub name: String,
    pub machine: MachineId,
    pub offset: u32,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
    pub variants: Vec<String>,
}

/// A function that the host must provide.
#[derive(Clone, Debug)]
pub struct Extern {
    pub name: String,
    pub span: Span,
    pub parameters: Vec<Type>,
    pub result: Type,
}
