//! `USES`: what each state of a machine holds and claims, and the calls by which it gets that.

use crowdc_grammar::hpts::tree::{self, Control, Origin, Write};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::shape::{Instance, Shape, child_name};
use super::{Lowering, word};
use crate::Type;
use crate::frame::header;
use crate::ir::{Expr, Host, Register};
use crate::lower::Unit;
use crate::lower::code::{Code, Value};

/// Sets of resources, one bit each.
#[derive(Default)]
pub(super) struct Needs {
    /// By state.
    uses: Vec<u64>,
    /// By state: all that it may come to need before it holds nothing, with the needs of what it `RUNS`.
    claims: Vec<u64>,
    /// Of all its states and all its children.
    all: u64,
}

impl Needs {
    pub fn holds_in(&self, state: usize) -> bool {
        self.uses.get(state).is_some_and(|&uses| uses != 0)
    }

    pub fn holds_ever(&self) -> bool {
        self.uses.iter().any(|&uses| uses != 0)
    }

    fn words(&self, state: usize) -> [Expr; 2] {
        [self.uses[state], self.claims[state]].map(|set| Expr::Integer(set as i64))
    }
}

impl<'a> Shape<'a> {
    fn run_by(&self, state: &'a tree::State) -> impl Iterator<Item = &Instance<'a>> {
        state.runs.iter().flat_map(|child| self.children_named(&child_name(child).text))
    }
}

impl<'a> Unit<'a> {
    /// It is empty if the name is not declared, which has been reported.
    fn resolve_resource(&mut self, name: &Name) -> u64 {
        let script = self.script_of(name.span);
        self.refer(name.span, self.symbols.resources.span(script, &name.text));
        let found = self.symbols.resources.get(script, &name.text).copied();
        if found.is_none() {
            let error = Diagnostic::error(
                "unknown-resource",
                name.span,
                format!("there is no resource `{}`", name.text),
            );
            let error = error.help(format!("declare it: `RESOURCES {};`", name.text));
            self.report_unknown(&name.text, error, |unit| unit.symbols.resources.words().collect());
        }
        found.map_or(0, |index| 1 << index)
    }

    pub(super) fn needs_of(&mut self, shape: &Shape<'a>) -> Needs {
        let (mut uses, mut claims) = (Vec::new(), Vec::new());
        for &state in &shape.tree.states {
            let own = state.uses.iter().fold(0, |set, name| set | self.resolve_resource(name));
            shape.run_by(state).for_each(|child| self.check_shared(state, own, child));
            uses.push(own);
            claims.push(if own == 0 {
                0
            } else {
                shape.run_by(state).fold(own, |set, child| set | child.shape.needs.all)
            });
        }
        let holders: Vec<_> = (0..uses.len()).filter(|&state| uses[state] != 0).collect();
        let mut before = vec![Vec::new(); uses.len()];
        for (_, transition) in shape.tree.transitions.iter().take_while(|_| !holders.is_empty()) {
            let index =
                |name: &Name| shape.states.get(name.text.as_str()).copied().filter(|&state| uses[state] != 0);
            let Some(to) = index(&transition.extremity) else { continue };
            match &transition.origin {
                Origin::Any => before[to].clone_from(&holders),
                Origin::States(names) => before[to].extend(names.iter().filter_map(index)),
            }
        }
        let mut grown = holders;
        while let Some(to) = grown.pop() {
            for &from in before[to].iter().filter(|from| !shape.finals.contains(from)) {
                if claims[to] & !claims[from] != 0 {
                    claims[from] |= claims[to];
                    grown.push(from);
                }
            }
        }
        let below = shape.children.iter().map(|child| child.shape.needs.all);
        Needs { all: uses.iter().copied().chain(below).fold(0, |all, set| all | set), uses, claims }
    }

    fn check_shared(&mut self, state: &tree::State, own: u64, child: &Instance) {
        if let Some(shared) = self.resources.get((own & child.shape.needs.all).trailing_zeros() as usize) {
            let (machine, holder) = (&child.shape.tree.name.text, &state.name.text);
            let message = format!(
                "`{machine}` can never get `{}` while it runs in `{holder}`, which holds that",
                shared.text
            );
            let warning = Diagnostic::warning("deadlock", state.name.span, message);
            self.report(warning.help("take it out of the USES of one of them"));
        }
    }
}

impl<'a> Code<'_, 'a> {
    fn priority(&mut self, shape: &Shape) -> Expr {
        if shape.tree.priority.is_none() {
            return Expr::Float(0.0);
        }
        self.call(shape.functions.priority, 0);
        self.result(Type::Float).word()
    }

    pub(super) fn is_wanted(&mut self, shape: &Shape, name: &Name, span: Span) -> Value {
        if self.is_priority {
            let error = Diagnostic::error(
                "cycle",
                span,
                "`WANTED` depends on the PRIORITY, so it cannot be part of it",
            );
            return self.fail(error.help("test it in a guard"));
        }
        let (resource, priority) = (self.unit.resolve_resource(name), self.priority(shape));
        self.restless = true;
        self.host(Host::Wanted, [Expr::Integer(resource as i64), priority], span);
        self.result(Type::Boolean)
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn priority(&self, unit: &mut Unit<'a>) {
        let Some((id, text)) = self.shape.tree.priority else { return };
        let mut code = self.code(unit);
        code.is_priority = true;
        let priority = code.at(text, |code| code.word(id, Type::Float));
        code.store(Register::First, priority);
        code.finish(self.shape.functions.priority, self.name("PRIORITY"));
    }

    /// Gives whether the machine may enter a state now. What the children that a transition kills hold counts as free.
    pub(super) fn request(
        &self,
        code: &mut Code<'_, 'a>,
        state: usize,
        by: Option<(&tree::Transition, &[usize])>,
    ) -> Expr {
        let shape = &self.shape;
        let priority = code.priority(shape);
        let mut killed: Vec<&Instance> = Vec::new();
        for write in by.iter().flat_map(|(transition, _)| &transition.writes) {
            match write {
                Write::Control(Control::Kill, None) => killed.extend(&shape.children),
                Write::Control(Control::Kill, Some(name)) => killed.extend(shape.children_named(&name.text)),
                Write::Start(child) => killed.extend(shape.children_named(&child_name(child).text)),
                _ => {}
            }
        }
        let mut words = [shape.needs.words(state).to_vec(), vec![priority]].concat();
        let origins = by.iter().flat_map(|(_, origins)| origins.iter());
        let run = origins.flat_map(|&origin| {
            shape.run_by(shape.tree.states[origin]).map(move |child| (Some(origin), child))
        });
        for (origin, child) in
            killed.into_iter().map(|child| (None, child)).chain(run).filter(|(_, it)| it.shape.needs.all != 0)
        {
            let end = i64::from(child.offset) + code.unit.program.frame_size(child.shape.id) as i64;
            let is_killed =
                origin.map_or(Expr::Integer(1), |origin| word(header::STATE).equals(Expr::number(origin)));
            words.extend([Expr::Integer(child.offset.into()), is_killed.select(end, 0)]);
        }
        code.host(Host::Request, words, shape.tree.name.span);
        code.result(Type::Boolean).word()
    }

    /// With no state, the machine lets go of all.
    pub(super) fn hold(&self, code: &mut Code, state: Option<usize>) {
        let words = state.map_or([0, 0].map(Expr::Integer), |state| self.shape.needs.words(state));
        code.host(Host::Hold, words, self.shape.tree.name.span);
    }

    pub(super) fn withdraw(&self, code: &mut Code) {
        if self.shape.needs.holds_ever() {
            code.host(Host::Withdraw, [], self.shape.tree.name.span);
        }
    }
}
