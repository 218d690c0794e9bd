//! Lays out the parts of a machine's frame that are its own: its header, its variables and its states.

use std::rc::Rc;

use crowdc_grammar::{Diagnostic, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::frame::{Content, Layout, header};
use crate::ir::Area;
use crate::lower::code::Code;
use crate::lower::code::types::declared_type;
use crate::lower::context::machines::{Functions, MachineShape, ResourceNeeds};
use crate::lower::context::reporter::Reporter;
use crate::lower::context::unit::Unit;
use crate::lower::context::value::{Storage, Variable};
use crate::lower::signatures::{Taker, parameters};
use crate::merged_machine::MergedMachine;
use crate::program::{Machine, MachineId};
use crate::{Program, Type};

/// A shape in which nothing is laid out yet.
pub fn bare_shape<'a>(id: MachineId, tree: Rc<MergedMachine<'a>>, program: &mut Program) -> MachineShape<'a> {
    let &Machine { step, deliver, stop, suspend, resume, .. } = program.machine(id);
    let [enter, exit, priority] = [(); 3].map(|()| program.reserve_function());
    MachineShape {
        id,
        tree,
        variables: FxHashMap::default(),
        own_variables: Vec::new(),
        inputs: 0..0,
        transient: 0..0,
        has_run: None,
        period: None,
        needs: ResourceNeeds::default(),
        states: FxHashMap::default(),
        initial: 0,
        finals: FxHashSet::default(),
        children: Vec::new(),
        child_names: FxHashMap::default(),
        pending: 0,
        taken: Vec::new(),
        work: 0,
        depth: 1,
        functions: Functions { step, deliver, enter, exit, stop, suspend, resume, priority },
    }
}

fn add_variable<'a>(
    shape: &mut MachineShape<'a>,
    layout: &mut Layout,
    name: &'a Name,
    ty: Type,
    writable: bool,
    unit: &mut Unit,
) -> Variable {
    let offset = layout.push_variable(&name.text, ty, &unit.program.compounds);
    let storage = Storage::Memory { area: Area::Frame, offset };
    let variable = Variable { ty, span: name.span, writable, storage };
    let first = shape.variables.entry(&name.text).or_insert(variable.clone()).span;
    if first != name.span {
        unit.reporter.report_duplicate("a variable", name, first);
    }
    variable
}

pub fn name_states<'a>(shape: &mut MachineShape<'a>, reporter: &mut Reporter) {
    let tree = shape.tree.clone();
    for (index, state) in tree.states.iter().enumerate() {
        let first = *shape.states.entry(&state.name.text).or_insert(index);
        if first != index {
            reporter.report_duplicate("a state", &state.name, tree.states[first].name.span);
        }
    }
    let missing = match (tree.states.first(), tree.initial) {
        (None, _) => Some(("states", "list them: `STATES { idle; }`".into())),
        (Some(first), None) => Some(("INITIAL state", format!("name one: `INITIAL {};`", first.name.text))),
        (Some(_), Some(initial)) => {
            shape.initial = resolve_state(shape, initial, reporter).unwrap_or(0);
            None
        }
    };
    if let Some((part, help)) = missing.filter(|_| !tree.broken) {
        let message = format!("`{}` has no {part}", tree.name.text);
        reporter.report(Diagnostic::error("missing-part", tree.name.span, message).help(help));
    }
    shape.finals = tree.finals.iter().filter_map(|name| resolve_state(shape, name, reporter)).collect();
}

/// Resolves a state of a machine. Gives `None` after reporting an error.
pub fn resolve_state(shape: &MachineShape, name: &Name, reporter: &mut Reporter) -> Option<usize> {
    let found = shape.states.get(name.text.as_str()).copied();
    reporter.refer(name.span, found.map(|index| shape.tree.states[index].name.span));
    if found.is_none() && !shape.states.is_empty() {
        let message = format!("`{}` has no state `{}`", shape.tree.name.text, name.text);
        let error = Diagnostic::error("unknown-state", name.span, message).label("not among its states");
        let known = || shape.states.keys().map(|state| state.to_string()).collect();
        reporter.report_unknown(&name.text, error.help("add it to STATES"), known);
    }
    found
}

pub fn header_layout(id: MachineId, name: &str) -> Layout {
    let mut layout = Layout { name: name.into(), ..Layout::default() };
    // In the order of `frame::header`. No script's name has a `#`.
    layout.push_values("#status", Type::Integer, 1);
    layout.push("#state", Content::State(id), 1);
    for key in ["#lag", "#entered_at", "#min_at", "#max_at"] {
        layout.push_values(key, Type::Integer, 1);
    }
    layout.push("#waiting", Content::Transition(id), 1);
    for key in ["#due_at", "#frozen", "#held"] {
        layout.push_values(key, Type::Integer, 1);
    }
    debug_assert_eq!(layout.size, header::SIZE);
    layout
}

pub fn lay_out_variables<'a>(unit: &mut Unit<'a>, shape: &mut MachineShape<'a>, layout: &mut Layout) {
    let text = shape.tree.clone();
    for parameter in unit.machines[shape.id.0 as usize].parameters.clone() {
        add_variable(shape, layout, parameter.name, parameter.ty, true, unit);
    }
    let first = layout.size;
    for input in parameters(unit, text.inputs.iter().copied(), Taker::Frame) {
        add_variable(shape, layout, input.name, input.ty, false, unit);
    }
    shape.inputs = first..layout.size;
    shape.has_run = text
        .variables
        .iter()
        .any(|it| it.is_persistent)
        .then(|| layout.push_values("#has_run", Type::Boolean, 1));
    let mut own = vec![None; text.variables.len()];
    for is_persistent in [true, false] {
        let first = layout.size;
        for (index, tree) in
            text.variables.iter().enumerate().filter(|(_, it)| it.is_persistent == is_persistent)
        {
            let ty = declared_type(&mut Code::new(unit, unit.scripts.script_of(tree.name.span)), tree, false);
            own[index] = Some(add_variable(shape, layout, &tree.name, ty, true, unit));
        }
        shape.transient = first..layout.size;
    }
    shape.own_variables = own.into_iter().flatten().collect();
    for output in &shape.tree.outputs {
        unit.reporter
            .refer(output.span, shape.variables.get(output.text.as_str()).map(|variable| variable.span));
    }
    for output in shape.tree.outputs.iter().filter(|name| !shape.variables.contains_key(name.text.as_str())) {
        let message = format!("`{}` has no variable `{}`", shape.tree.name.text, output.text);
        let error =
            Diagnostic::error("unknown-name", output.span, message).help("OUT lists names from VARIABLES");
        unit.reporter.report_unknown(&output.text, error, || {
            shape.variables.keys().map(|it| it.to_string()).collect()
        });
    }
}
