//! `ACTION`s. Each has a frame of its own, which lies inside that of the `DO` that calls it.

use crowdc_grammar::Name;
use crowdc_grammar::hpts::tree;

use super::code::Code;
use super::code::coroutine::DoBody;
use super::context::callables::{Action, DeclaredAction};
use super::context::symbols::Parameter;
use super::context::unit::Unit;
use super::context::value::{Storage, Variable};
use crate::frame::Layout;
use crate::input::scripts::Script;
use crate::ir::{Area, Binary, Expr, Register, Slot, Stmt};
use crate::{Type, limits};

pub fn lower_actions(unit: &mut Unit) {
    for index in 0..unit.callables.actions.len() {
        unit.action(index, unit.callables.actions[index].tree.name.span);
    }
}

pub fn lower_action(unit: &mut Unit, index: usize) -> Option<Action> {
    ActionLowering::run(unit, index)
}

struct ActionLowering<'a> {
    script: &'a Script,
    tree: &'a tree::Action,
    parameters: Vec<(&'a Name, Variable)>,
    /// The offset of the step at which `DURATION` ends the action.
    deadline: u32,
}

impl<'a> ActionLowering<'a> {
    pub fn run(unit: &mut Unit<'a>, index: usize) -> Option<Action> {
        let DeclaredAction { script, tree, ref parameters, .. } = unit.callables.actions[index];
        let mut layout = Layout { name: tree.name.text.clone(), ..Layout::default() };
        let lay_out = |&Parameter { name, ty }: &Parameter<'a>| {
            let offset = layout.push_variable(&name.text, ty, &unit.program.compounds);
            let storage = Storage::Memory { area: Area::Frame, offset };
            (name, Variable { ty, span: name.span, writable: true, storage })
        };
        let parameters = parameters.iter().map(lay_out).collect();
        let deadline = layout.push_values("DURATION", Type::Integer, 1);
        let lowering = ActionLowering { script, tree, parameters, deadline };

        let work = tree
            .work
            .as_ref()
            .map(|body| lowering.code(unit).do_body(body, &mut layout, lowering.name("DO")));
        let size = layout.size;
        let action = Action {
            layout: unit.program.add_layout(layout),
            begin: unit.program.reserve_function(),
            resume: unit.program.reserve_function(),
            cancel: unit.program.reserve_function(),
            depth: work.map_or(0, |work| work.depth) + 1,
        };
        lowering.begin(unit, action, size);
        lowering.resume(unit, action, work);
        lowering.cancel(unit, action, work);
        unit.reporter.check_frame_size(
            &tree.name,
            size,
            "each call of an action has room of its own; make fewer, or shorter arrays",
        );
        if action.depth > limits::NESTING {
            unit.reporter.report_nesting(&tree.name);
        }
        (size <= limits::FRAME_WORDS && action.depth <= limits::NESTING).then_some(action)
    }

    pub fn name(&self, part: &str) -> String {
        format!("{}.{part}", self.tree.name.text)
    }

    pub fn code<'u>(&self, unit: &'u mut Unit<'a>) -> Code<'u, 'a> {
        let owner = unit.owner(self.tree.owner.as_ref());
        let mut code = Code::new(unit, self.script);
        code.owner = owner;
        for (name, variable) in &self.parameters {
            code.bind(name, variable.clone());
        }
        code
    }

    pub fn begin(&self, unit: &mut Unit<'a>, action: Action, size: u32) {
        let mut code = self.code(unit);
        code.emit(Stmt::Clear { area: Area::Frame, offset: 0, length: size });
        let given: Vec<_> =
            self.parameters.iter().map(|(name, it)| code.parameter(it.ty, name.span)).collect();
        for ((_, variable), given) in self.parameters.iter().zip(given) {
            let value = code.loaded(given.ty, given.slots());
            code.write(variable.slots(), value);
        }
        if let Some(pre) = self.tree.pre {
            let holds = code.condition(pre);
            code.when(holds.equals_zero(), |code| code.return_integer(0));
        }
        let mut steps = Expr::Integer(0);
        if let Some(duration) = self.tree.duration {
            let end = code.deadline(duration);
            code.store(Slot::frame(self.deadline), end);
            steps = Slot::frame(self.deadline).integer().binary(Binary::Subtract, code.now());
        }
        self.trace(&mut code, true, steps);
        code.optional_body(&self.tree.entry);
        code.return_integer(1);
        code.finish(action.begin, self.name("begin"));
    }

    pub fn resume(&self, unit: &mut Unit<'a>, action: Action, work: Option<DoBody>) {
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
                code.when(work.is_done().equals_zero(), |code| code.return_integer(0));
            } else if self.tree.post.is_some() || self.tree.duration.is_some() {
                code.return_integer(0);
            }
        });
        // An action ends by cancelling what is left of it.
        code.call(action.cancel, 0);
        code.return_integer(1);
        code.finish(action.resume, self.name("resume"));
    }

    pub fn cancel(&self, unit: &mut Unit<'a>, action: Action, work: Option<DoBody>) {
        let mut code = self.code(unit);
        if let Some(work) = work {
            code.call(work.cancel, 0);
        }
        code.optional_body(&self.tree.exit);
        self.trace(&mut code, false, Expr::Integer(0));
        code.finish(action.cancel, self.name("cancel"));
    }

    fn trace(&self, code: &mut Code, begins: bool, steps: Expr) {
        let name = Expr::number(code.unit.pools.string(&self.tree.name.text));
        code.note_action(name, begins, steps, self.tree.name.span);
    }
}
