//! `ACTION`s. Each has a frame of its own, which lies inside that of the `DO` that calls it.

use crowdc_grammar::hpts::tree;
use crowdc_grammar::{Diagnostic, Name, Span};

use super::code::{Code, Home, Variable, Work};
use super::symbols::Parameter;
use super::{Lazy, Unit};
use crate::frame::{Layout, LayoutId};
use crate::ir::{Area, Binary, FunctionId, Register, Slot, Stmt};
use crate::scripts::Script;
use crate::{Type, limits};

pub(super) struct Declared<'a> {
    script: &'a Script,
    pub tree: &'a tree::Action,
    pub parameters: Vec<Parameter<'a>>,
    lowered: Lazy<Option<Action>>,
}

#[derive(Copy, Clone)]
pub(super) struct Action {
    pub layout: LayoutId,
    /// Takes its arguments, and gives whether `PRE` held.
    pub begin: FunctionId,
    /// Takes one step, and gives whether it has ended.
    pub resume: FunctionId,
    pub cancel: FunctionId,
    /// How deep the actions below it nest.
    pub depth: u32,
}

impl<'a> Unit<'a> {
    pub(super) fn declare_action(&mut self, script: &'a Script, tree: &'a tree::Action) -> usize {
        let parameters = self.resolve_parameters(&tree.parameters);
        self.actions.push(Declared { script, tree, parameters, lowered: Lazy::Waiting });
        self.actions.len() - 1
    }

    pub(super) fn lower_actions(&mut self) {
        for index in 0..self.actions.len() {
            self.action(index, self.actions[index].tree.name.span);
        }
    }

    /// The action that is called at `call`. `None` has been reported.
    pub(super) fn action(&mut self, index: usize, call: Span) -> Option<Action> {
        let name = &self.actions[index].tree.name;
        match self.actions[index].lowered {
            Lazy::Done(action) => return action,
            Lazy::Underway => {
                let message = format!("an action cannot call itself: {}", self.cycle_through(name));
                self.report(Diagnostic::error("cycle", call, message).help("repeat it with a loop"));
                return None;
            }
            Lazy::Waiting => self.actions[index].lowered = Lazy::Underway,
        }
        let action = self.on_demand(name, |unit| Lowering::run(unit, index)).flatten();
        self.actions[index].lowered = Lazy::Done(action);
        action
    }
}

struct Lowering<'a> {
    script: &'a Script,
    tree: &'a tree::Action,
    parameters: Vec<(&'a Name, Variable)>,
    /// The offset of the step at which `DURATION` ends it.
    deadline: u32,
}

impl<'a> Lowering<'a> {
    fn run(unit: &mut Unit<'a>, index: usize) -> Option<Action> {
        let Declared { script, tree, ref parameters, .. } = unit.actions[index];
        let mut layout = Layout { name: tree.name.text.clone(), ..Layout::default() };
        let lay_out = |&Parameter { name, ty }: &Parameter<'a>| {
            let home = Home::Memory {
                area: Area::Frame,
                offset: layout.push_values(&name.text, ty, 1),
                length: None,
            };
            (name, Variable { ty, span: name.span, writable: true, home })
        };
        let parameters = parameters.iter().map(lay_out).collect();
        let deadline = layout.push_values("DURATION", Type::Integer, 1);
        let lowering = Lowering { script, tree, parameters, deadline };

        let work =
            tree.work.as_ref().map(|body| lowering.code(unit).work(body, &mut layout, lowering.name("DO")));
        let size = layout.size;
        let action = Action {
            layout: unit.add_layout(layout),
            begin: unit.reserve_function(),
            resume: unit.reserve_function(),
            cancel: unit.reserve_function(),
            depth: work.map_or(0, |work| work.depth) + 1,
        };
        lowering.begin(unit, action, size);
        lowering.resume(unit, action, work);
        lowering.cancel(unit, action, work);
        unit.check_frame_size(
            &tree.name,
            size,
            "each call of an action has room of its own; make fewer, or shorter arrays",
        );
        if action.depth > limits::NESTING {
            unit.report_nesting(&tree.name);
        }
        (size <= limits::FRAME_WORDS && action.depth <= limits::NESTING).then_some(action)
    }

    fn name(&self, part: &str) -> String {
        format!("{}.{part}", self.tree.name.text)
    }

    fn code<'u>(&self, unit: &'u mut Unit<'a>) -> Code<'u, 'a> {
        let owner = unit.owner(self.tree.owner.as_ref());
        let mut code = Code::new(unit, self.script);
        code.owner = owner;
        self.parameters.iter().for_each(|(name, variable)| code.bind(name, variable.clone()));
        code
    }

    fn begin(&self, unit: &mut Unit<'a>, action: Action, size: u32) {
        let mut code = self.code(unit);
        code.emit(Stmt::Clear { area: Area::Frame, offset: 0, length: size });
        for (name, variable) in &self.parameters {
            let given = code.parameter(variable.ty, name.span);
            code.write(variable.slots(), given.value());
        }
        if let Some(pre) = self.tree.pre {
            let holds = code.condition(pre);
            code.when(holds.equals_zero(), |code| code.give(0));
        }
        self.trace(&mut code, true);
        if let Some(duration) = self.tree.duration {
            let end = code.deadline(duration);
            code.store(Slot::frame(self.deadline), end);
        }
        code.optional_body(&self.tree.entry);
        code.give(1);
        code.finish(action.begin, self.name("begin"));
    }

    fn resume(&self, unit: &mut Unit<'a>, action: Action, work: Option<Work>) {
        let mut code = self.code(unit);
        code.labelled(|code, ended| {
            if let Some(post) = self.tree.post {
                let holds = code.awaited(post);
                code.when(holds, |code| code.emit(Stmt::Leave(ended)));
            }
            if self.tree.duration.is_some() {
                let deadline = Slot::frame(self.deadline).integer();
                let over = code.now().binary(Binary::GreaterOrEqual, deadline.clone());
                code.when(over, |code| code.emit(Stmt::Leave(ended)));
                code.wake_at(deadline);
            }
            if let Some(work) = work {
                let owner = code.kept(Type::Integer, Register::Owner.integer());
                code.call(work.run, 0);
                code.store(Register::Owner, owner);
                code.when(work.is_done().equals_zero(), |code| code.give(0));
            } else if self.tree.post.is_some() || self.tree.duration.is_some() {
                code.give(0);
            }
        });
        // Ending is cancelling what is left of it.
        code.call(action.cancel, 0);
        code.give(1);
        code.finish(action.resume, self.name("resume"));
    }

    fn cancel(&self, unit: &mut Unit<'a>, action: Action, work: Option<Work>) {
        let mut code = self.code(unit);
        if let Some(work) = work {
            code.call(work.cancel, 0);
        }
        code.optional_body(&self.tree.exit);
        self.trace(&mut code, false);
        code.finish(action.cancel, self.name("cancel"));
    }

    fn trace(&self, code: &mut Code, begins: bool) {
        let name = crate::ir::Expr::number(code.unit.string(&self.tree.name.text));
        code.note_action(name, begins, self.tree.name.span);
    }
}
