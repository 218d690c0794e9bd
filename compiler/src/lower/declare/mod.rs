//! The first stage: gathers the names of all scripts, before any expression is lowered.

mod hpts;
mod inheritance;
mod scene;
mod templates;

use super::context::agent_types::AgentTypes;
use super::context::callables::Callables;
use super::context::machines::DeclaredMachine;
use super::context::object_types::ObjectTypes;
use super::context::pools::Pools;
use super::context::reporter::Reporter;
use super::context::symbols::Symbols;
use super::context::top_values::TopValues;
use crate::Program;
use crate::input::scripts::Scripts;
use hpts::HptsDeclarer;
use inheritance::merge_machines;
use scene::SceneDeclarer;
use templates::declare_object_types;

pub struct Declarations<'a> {
    pub symbols: Symbols<'a>,
    pub top_values: TopValues<'a>,
    pub callables: Callables<'a>,
    pub machines: Vec<DeclaredMachine<'a>>,
    pub agents: AgentTypes<'a>,
    pub objects: ObjectTypes<'a>,
}

pub fn declare_all<'a>(
    scripts: &'a Scripts,
    test: Option<usize>,
    program: &mut Program,
    pools: &mut Pools,
    reporter: &mut Reporter,
) -> Declarations<'a> {
    for word in scripts.list.iter().flat_map(|script| script.tree.skipped_words()) {
        reporter.suppress(word);
    }
    let mut declarer = HptsDeclarer::new(scripts, program, pools, reporter);
    declarer.declare_items();
    if let Some(test) = test {
        declarer.declare_test(test);
    }
    let HptsDeclarer { mut symbols, mut top_values, callables, machine_trees, agents, .. } = declarer;
    let machines = merge_machines(&machine_trees, &symbols, scripts, program, reporter);
    let mut objects = declare_object_types(scripts, &mut symbols, program, reporter);
    SceneDeclarer {
        scripts,
        symbols: &mut symbols,
        top_values: &mut top_values,
        objects: &mut objects,
        program,
        pools,
        reporter,
    }
    .declare_scene();
    Declarations { symbols, top_values, callables, machines, agents, objects }
}
