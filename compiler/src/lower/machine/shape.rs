//! Lays out a machine's frame: its header, parameters, events, variables, children and `DO`.

use std::rc::Rc;

use crowdc_grammar::hpts::tree::{self, Write};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Declared;
use crate::Type;
use crate::frame::{Content, Layout, header};
use crate::ir::{Area, FunctionId};
use crate::load::Script;
use crate::lower::Unit;
use crate::lower::code::{Code, Home, Variable};
use crate::program::{Child, MachineId};

/// What code needs to know of a machine, its own or a child.
pub struct Shape<'a> {
    pub(super) id: MachineId,
    pub(super) script: &'a Script,
    pub(super) tree: &'a tree::Machine,
    /// Its parameters too.
    pub variables: FxHashMap<&'a str, Variable>,
    /// One for each of `tree.variables`.
    pub(super) own_variables: Vec<Variable>,
    pub(super) states: FxHashMap<&'a str, usize>,
    pub(super) initial: usize,
    pub(super) finals: FxHashSet<usize>,
    /// In the order in which they step.
    pub(super) children: Vec<Instance<'a>>,
    /// Indices into `children`. Several machines may take turns under one name.
    pub(super) child_names: FxHashMap<&'a str, Vec<usize>>,
    /// The offset of the set of pending events.
    pub(super) pending: u32,
    /// The offset of the current state's `DO`.
    pub(super) work: u32,
    /// How deep machines nest, with this one.
    pub(super) depth: u32,
    pub(super) functions: Functions,
}

pub(super) struct Instance<'a> {
    pub shape: Rc<Shape<'a>>,
    pub offset: u32,
    /// Of its name, where the text first starts it.
    pub span: Span,
}

pub(super) struct Functions {
    pub step: FunctionId,
    pub deliver: FunctionId,
    /// `(state)`
    pub enter: FunctionId,
    pub exit: FunctionId,
    /// Terminates or kills it, if it is alive.
    pub stop: FunctionId,
    /// `(whether its own parent asks)`
    pub suspend: FunctionId,
    /// `(whether its own parent asks)`
    pub resume: FunctionId,
}

impl<'a> Shape<'a> {
    pub(super) fn children_named(&self, name: &str) -> impl Iterator<Item = &Instance<'a>> {
        self.child_names.get(name).into_iter().flatten().map(|&index| &self.children[index])
    }
}

pub(super) fn child_name(child: &tree::Child) -> &Name {
    child.alias.as_ref().unwrap_or(&child.call.machine)
}

fn header_layout(id: MachineId, name: &str) -> Layout {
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

impl<'a> Unit<'a> {
    pub(super) fn shape(&mut self, id: MachineId) -> (Shape<'a>, Layout) {
        let Declared { script, tree, .. } = self.machines[id.0 as usize];
        let table = self.program.machine(id);
        let (step, deliver) = (table.step, table.deliver);
        let [enter, exit, stop, suspend, resume] = [(); 5].map(|()| self.reserve_function());
        let mut shape = Shape {
            id,
            script,
            tree,
            variables: FxHashMap::default(),
            own_variables: Vec::new(),
            states: FxHashMap::default(),
            initial: 0,
            finals: FxHashSet::default(),
            children: Vec::new(),
            child_names: FxHashMap::default(),
            pending: 0,
            work: 0,
            depth: 1,
            functions: Functions { step, deliver, enter, exit, stop, suspend, resume },
        };
        let mut layout = header_layout(id, &tree.name.text);
        self.lay_out_variables(&mut shape, &mut layout);
        shape.pending =
            layout.push("#pending", Content::Events { words: self.event_words }, self.event_words);
        self.lay_out_children(&mut shape, &mut layout);
        shape.work = layout.size;
        self.name_states(&mut shape);
        (shape, layout)
    }

    fn lay_out_variables(&mut self, shape: &mut Shape<'a>, layout: &mut Layout) {
        let parameters =
            self.machines[shape.id.0 as usize].parameters.iter().map(|it| (it.name, it.ty, None));
        let mut declared: Vec<_> = parameters.collect();
        let first_own = declared.len();
        for variable in &shape.tree.variables {
            let (ty, length) = Code::new(self, shape.script).declared_type(variable);
            declared.push((&variable.name, ty, length));
        }
        for (index, (name, ty, length)) in declared.into_iter().enumerate() {
            let offset = layout.push_values(&name.text, ty, length.unwrap_or(1));
            let home = Home::Memory { area: Area::Frame, offset, length };
            let variable = Variable { ty, span: name.span, writable: true, home };
            shape.own_variables.extend((index >= first_own).then(|| variable.clone()));
            let first = shape.variables.entry(&name.text).or_insert(variable).span;
            if first != name.span {
                self.report_duplicate("a variable", name, first);
            }
        }
        for output in &shape.tree.outputs {
            self.refer(output.span, shape.variables.get(output.text.as_str()).map(|variable| variable.span));
        }
        for output in
            shape.tree.outputs.iter().filter(|name| !shape.variables.contains_key(name.text.as_str()))
        {
            let message = format!("`{}` has no variable `{}`", shape.tree.name.text, output.text);
            let error = Diagnostic::error("unknown-name", output.span, message)
                .help("OUT lists names from VARIABLES");
            self.report_unknown(&output.text, error, |_| {
                shape.variables.keys().map(|it| it.to_string()).collect()
            });
        }
    }

    fn lay_out_children(&mut self, shape: &mut Shape<'a>, layout: &mut Layout) {
        let started = shape.tree.transitions.iter().flat_map(|transition| &transition.writes);
        let started =
            started.filter_map(|write| if let Write::Start(child) = write { Some(child) } else { None });
        let mut starts: Vec<_> =
            shape.tree.states.iter().flat_map(|state| &state.runs).chain(started).collect();
        starts.sort_by_key(|child| child.call.span);
        for start in starts {
            let name = child_name(start).text.as_str();
            let id = self.resolve_machine(shape.script, &start.call.machine);
            id.iter().for_each(|id| self.machines[id.0 as usize].is_started = true);
            let Some(child) = id.and_then(|id| self.lowered_machine(id, start.call.span)) else {
                self.excuse(name);
                continue;
            };
            if shape.children_named(name).any(|known| known.shape.id == child.id) {
                continue;
            }
            let table = self.program.machine(child.id);
            let key = if shape.child_names.contains_key(name) {
                format!("{name}#{}", table.name)
            } else {
                name.into()
            };
            let offset =
                layout.push(key, Content::Frame(table.layout), self.program.frame_size(child.id) as u32);
            self.program.machines[shape.id.0 as usize].children.push(Child {
                name: name.into(),
                machine: child.id,
                offset,
            });
            shape.depth = shape.depth.max(child.depth + 1);
            shape.child_names.entry(name).or_default().push(shape.children.len());
            shape.children.push(Instance { shape: child, offset, span: child_name(start).span });
        }
    }

    fn name_states(&mut self, shape: &mut Shape<'a>) {
        let tree = shape.tree;
        for (index, state) in tree.states.iter().enumerate() {
            let first = *shape.states.entry(&state.name.text).or_insert(index);
            if first != index {
                self.report_duplicate("a state", &state.name, tree.states[first].name.span);
            }
        }
        let missing = match (tree.states.first(), &tree.initial) {
            (None, _) => Some(("states", "list them: `STATES { idle; }`".into())),
            (Some(first), None) => {
                Some(("INITIAL state", format!("name one: `INITIAL {};`", first.name.text)))
            }
            (Some(_), Some(initial)) => {
                shape.initial = self.resolve_state(shape, initial).unwrap_or(0);
                None
            }
        };
        if let Some((part, help)) = missing.filter(|_| !tree.broken) {
            let message = format!("`{}` has no {part}", tree.name.text);
            self.report(Diagnostic::error("missing-part", tree.name.span, message).help(help));
        }
        shape.finals = tree.finals.iter().filter_map(|name| self.resolve_state(shape, name)).collect();
    }

    /// `None` has been reported.
    pub(super) fn resolve_state(&mut self, shape: &Shape, name: &Name) -> Option<usize> {
        let found = shape.states.get(name.text.as_str()).copied();
        self.refer(name.span, found.map(|index| shape.tree.states[index].name.span));
        if found.is_none() && !shape.states.is_empty() {
            let message = format!("`{}` has no state `{}`", shape.tree.name.text, name.text);
            let error = Diagnostic::error("unknown-state", name.span, message).label("not among its states");
            let known = |_: &Unit| shape.states.keys().map(|state| state.to_string()).collect();
            self.report_unknown(&name.text, error.help("add it to STATES"), known);
        }
        found
    }
}
