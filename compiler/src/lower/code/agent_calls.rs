//! The calls that name an agent type or a machine: `spawn`, `direct`, `IS`, and the queries for one type.

use crowdc_grammar::expression::{ExprId, ExprKind, MachineCall};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::expression::Operands;
use super::{Code, Value, Want, target_words};
use crate::Type;
use crate::builtins::{Builtin, Form};
use crate::ir::{Expr, Host};

impl Code<'_, '_> {
    /// Takes off the agent type that a query may have first. One that is not declared has been reported.
    pub(super) fn split_type<'g>(
        &mut self,
        builtin: &Builtin,
        given: &'g [ExprId],
    ) -> (Option<usize>, &'g [ExprId]) {
        if matches!(builtin.form, Form::Host(host) if host.takes_type())
            && given.len() == builtin.parameters.len() + 1
            && let ExprKind::Name(word) = &self.syntax(given[0]).kind
            && (self.unit.symbols.agent_types.get(self.script, word).is_some()
                || !self.is_variable_or_constant(word))
        {
            let name = Name { text: word.clone(), span: self.syntax(given[0]).span };
            return (self.unit.resolve_agent_type(&name), &given[1..]);
        }
        (None, given)
    }

    pub(super) fn host_among(&mut self, only: Option<usize>, host: Host, words: Vec<Expr>, span: Span) {
        only.into_iter().for_each(|ty| self.host(Host::Only, [Expr::number(ty)], span));
        self.host(host, words, span);
    }

    pub(super) fn is_of_type(&mut self, agent: ExprId, ty: &Name, span: Span) -> Value {
        let agent = self.word(agent, Type::Agent);
        let ty = self.unit.resolve_agent_type(ty).unwrap_or(0);
        self.restless = true;
        self.host(Host::Is, [agent, Expr::number(ty)], span);
        self.result(Type::Boolean)
    }

    /// `None` has been reported.
    fn machine_call(&mut self, id: ExprId, usage: &str) -> Option<MachineCall> {
        let syntax = self.syntax(id);
        let (machine, arguments) = match &syntax.kind {
            ExprKind::Call { callee, arguments } => (callee.clone(), arguments.clone()),
            ExprKind::Name(word) => (Name { text: word.clone(), span: syntax.span }, Vec::new()),
            ExprKind::Invalid => return None,
            _ => {
                let error = Diagnostic::error("type-mismatch", syntax.span, "expected a machine");
                self.fail(error.help(format!("write `{usage}`")));
                return None;
            }
        };
        Some(MachineCall { machine, arguments, span: syntax.span })
    }

    pub(super) fn spawn(&mut self, what: ExprId, at: ExprId, span: Span) {
        let Some(call) = self.machine_call(what, "spawn(Machine(arguments), where)") else { return };
        let (symbols, word) = (&self.unit.symbols, &call.machine.text);
        let is_own_machine = symbols.machines.in_tier(self.script.in_library, word).is_some();
        let launched = match symbols.agent_types.get(self.script, word) {
            Some(_) if !is_own_machine => self.unit.spawned_breed(&call).map(|breed| (breed, Vec::new())),
            _ => self.launch(&call),
        };
        let mut operands = Operands::default();
        let words = launched.iter().flat_map(|(_, words)| words);
        operands.values.extend(words.map(|word| Value::new(Type::of(word.kind()), word.clone())));
        self.push_operand(&mut operands, |code| code.value(at, Want::Target));
        let target = operands.values.pop().map(target_words).unwrap_or_default();
        if let Some((id, _)) = launched {
            let arguments = operands.values.into_iter().map(Value::word);
            let words: Vec<_> =
                std::iter::once(Expr::Integer(id.0.into())).chain(arguments).chain(target).collect();
            self.host(Host::Spawn, words, span);
        }
    }

    pub(super) fn direct(&mut self, actor: ExprId, what: ExprId, span: Span) {
        let actor = self.word(actor, Type::Agent);
        let actor = self.kept(Type::Agent, actor);
        self.unit.program.agents.directs = true;
        let call = self.machine_call(what, "direct(agent, Machine(arguments))");
        if let Some((id, words)) = call.and_then(|call| self.launch(&call)) {
            self.host(Host::Direct, [vec![actor, Expr::Integer(id.0.into())], words].concat(), span);
        }
    }
}
