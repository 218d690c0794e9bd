//! Calls of the scripts' own functions, and the arguments of machines and actions.

use crowdc_grammar::expression::{ExprId, ExprKind, MachineCall};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::Code;
use super::items::{construct, enum_value};
use super::types::named_type;
use crate::builtins::Builtin;
use crate::frame::header;
use crate::input::scripts::Tree;
use crate::ir::{Binary, Expr, FunctionId, Host, Register, Slot, Stmt};
use crate::lower::context::symbols::{Callable, NamedType, Parameter};
use crate::lower::context::value::{Expected, Value};
use crate::program::MachineId;
use crate::{Type, limits};

impl<'a> Code<'_, 'a> {
    pub fn named_call(&mut self, callee: &Name, arguments: &[ExprId], span: Span) -> Value {
        self.unit.reporter.refer(callee.span, self.unit.symbols.callables.span(self.script, &callee.text));
        match self.unit.symbols.callables.get(self.script, &callee.text) {
            Some(&Callable::Function(index)) => {
                self.with_lists(|code| code.call_function(index, callee, arguments, span))
            }
            Some(&Callable::Action(index)) => self.call_action(index, callee, arguments, span),
            Some(&Callable::Extern(index)) => self.call_extern(index, callee, arguments, span),
            None if let Some(builtin) = self.builtin(callee) => self.call_builtin(builtin, arguments, span),
            None if self.unit.symbols.types.get(self.script, &callee.text).is_some() => {
                match named_type(self.unit, callee) {
                    Type::Enum(id) => enum_value(self, id, callee, arguments, span),
                    ty => construct(self, ty, callee, arguments, span),
                }
            }
            None => self.unknown_function(callee, arguments),
        }
    }

    /// The built-in of that name, unless a script hides it.
    pub fn builtin(&self, callee: &Name) -> Option<&'static Builtin> {
        match self.script.tree {
            _ if self.unit.symbols.callables.get(self.script, &callee.text).is_some() => None,
            _ if matches!(
                self.unit.symbols.types.get(self.script, &callee.text),
                Some(NamedType::Struct(_))
            ) =>
            {
                None
            }
            Tree::Vic(_) | Tree::Sobj(_) => self.unit.options.builtins.named(&callee.text.to_lowercase()),
            Tree::Hpts(_) => self.unit.options.builtins.named(&callee.text),
        }
    }

    fn unknown_function(&mut self, callee: &Name, arguments: &[ExprId]) -> Value {
        let word = &callee.text;
        let error = Diagnostic::error(
            "unknown-function",
            callee.span,
            format!("there is no function or action `{word}`"),
        );
        if self.unit.symbols.machines.get(self.script, word).is_some() {
            self.fail(error.help(format!(
                "`{word}` is a machine: a state RUNS it, a transition STARTs it, or `spawn` takes it"
            )));
        } else if self.unit.event_with_values(word).is_some() {
            self.fail(error.help(format!("`{word}` is an event; send it with `SEND {word}(…) TO ALL;`")));
        } else {
            self.unit.reporter.report_unknown(
                word,
                error.help("declare it with FUNCTION or ACTION, or IMPORT its file"),
                || {
                    self.unit
                        .options
                        .builtins
                        .iter()
                        .map(|builtin| builtin.name.to_string())
                        .chain(self.unit.symbols.callables.words(self.script))
                        .chain(self.unit.symbols.types.words(self.script))
                        .collect()
                },
            );
        }
        self.check_only(arguments)
    }

    /// Finds the mistakes in the arguments of a call that is wrong itself.
    pub fn check_only(&mut self, arguments: &[ExprId]) -> Value {
        for &argument in arguments {
            // A bare word might have been an event, or a list for `size`.
            match &self.syntax(argument).kind {
                ExprKind::Name(_) => {}
                ExprKind::Items(items) => _ = self.check_only(items),
                _ => _ = self.with_lists(|code| Value::zero(code.operand(argument, Expected::Any).ty())),
            }
        }
        Value::invalid()
    }

    /// The words of the arguments, whose number and types are checked. Gives `None` after reporting an error.
    pub fn arguments(
        &mut self,
        callee: &Name,
        parameters: &[Parameter],
        given: &[ExprId],
        span: Span,
    ) -> Option<Vec<Expr>> {
        if given.len() != parameters.len() {
            let signature =
                self.signature(&callee.text, parameters.iter().map(|it| (it.ty, it.name.text.as_str())));
            self.wrong_count(&callee.text, &parameters.len().to_string(), &signature, given, span);
            return None;
        }
        let values = self
            .values(given.iter().zip(parameters).map(|(&id, parameter)| (id, Expected::Type(parameter.ty))));
        Some(values.into_iter().flat_map(|value| value.words).collect())
    }

    /// As messages show it: `total(Order orders[], float tax)`.
    pub fn signature<'n>(&self, name: &str, parameters: impl Iterator<Item = (Type, &'n str)>) -> String {
        let list = parameters.map(|(ty, name)| {
            let ty = self.unit.program.type_name(ty);
            let (base, brackets) = ty.split_at(ty.find('[').unwrap_or(ty.len()));
            format!("{base} {name}{brackets}")
        });
        format!("{name}({})", list.collect::<Vec<_>>().join(", "))
    }

    pub fn wrong_count(
        &mut self,
        name: &str,
        wanted: &str,
        signature: &str,
        given: &[ExprId],
        span: Span,
    ) -> Value {
        let noun = if wanted == "1" { "argument" } else { "arguments" };
        let message = format!("`{name}` takes {wanted} {noun}, not {}", given.len());
        let is_split = |pair: &[ExprId]| {
            let [whole, rest] = [pair[0], pair[1]].map(|id| self.syntax(id));
            matches!((&whole.kind, &rest.kind), (ExprKind::Integer(_), ExprKind::Integer(_)))
                && whole.span.end + 1 == rest.span.start
        };
        let has_too_many = wanted.parse().is_ok_and(|wanted: usize| given.len() > wanted);
        let comma = if has_too_many && given.windows(2).any(is_split) {
            "; if that is a decimal comma, write a point"
        } else {
            ""
        };
        self.fail(
            Diagnostic::error("argument-count", span, message).help(format!("it is `{signature}`{comma}")),
        );
        self.check_only(given)
    }

    fn call_function(&mut self, index: usize, callee: &Name, given: &[ExprId], span: Span) -> Value {
        let declared = self.unit.callables.functions[index].clone();
        self.check_owner(declared.tree.owner.as_ref(), callee);
        let Some(words) = self.arguments(callee, &declared.parameters, given, span) else {
            return Value::invalid();
        };
        // An argument that fails does so before the call is counted.
        let arguments = words.into_iter().map(|word| self.shared(Type::of(word.kind()), word)).collect();
        self.counted_call(declared.id, arguments, span);
        self.result(declared.result)
    }

    fn call_extern(&mut self, index: usize, callee: &Name, given: &[ExprId], span: Span) -> Value {
        let parameters = self.unit.callables.externs[index].1.clone();
        let Some(words) = self.arguments(callee, &parameters, given, span) else { return Value::invalid() };
        // The host's world may change between any two steps.
        self.must_poll = true;
        self.host(Host::Extern, [vec![Expr::number(index)], words].concat(), span);
        self.result(self.unit.program.externs[index].result)
    }

    /// Emits a call that may be recursive, and so counts against the limits. Its arguments must not be able to fail.
    pub fn counted_call(&mut self, function: FunctionId, arguments: Vec<Expr>, span: Span) {
        self.must_poll = true;
        self.burn_fuel(span);
        let depth = || Register::Depth.integer();
        let too_deep = depth().binary(Binary::GreaterOrEqual, limits::CALL_DEPTH);
        self.when(too_deep, |code| code.host(Host::FailDepth, [], span));
        self.store(Register::Depth, depth().binary(Binary::Add, 1));
        self.emit(Stmt::Call { function, frame: 0, arguments });
        self.store(Register::Depth, depth().binary(Binary::Subtract, 1));
    }

    /// Reports a call of something `FOR` a type that the code is not for. Gives whether the call is right.
    pub fn check_owner(&mut self, needed: Option<&Name>, callee: &Name) -> bool {
        let Some((needed, ty)) = needed.and_then(|name| {
            Some((
                name,
                self.unit.symbols.resolve_agent_type(name, self.unit.scripts, &mut self.unit.reporter)?,
            ))
        }) else {
            return true;
        };
        let is_right = self.owner.as_ref().is_some_and(|owner| owner.has(ty));
        if !is_right && !self.unit.reporter.is_suppressed(&needed.text) {
            let (problem, help) = match &self.owner {
                Some(owner) => (
                    format!("and `{}` is not one", owner.name.text),
                    format!("let it EXTEND `{}`", needed.text),
                ),
                None => (
                    "and here the agent may be any".into(),
                    format!(
                        "use it in an AGENT of that type, in a GROUP `OF` one, or in code `FOR {}`",
                        needed.text
                    ),
                ),
            };
            let message = format!("`{}` is for agents of the type `{}`, {problem}", callee.text, needed.text);
            self.fail(
                Diagnostic::error("type-mismatch", callee.span, message)
                    .related(needed.span, "it says so here")
                    .help(help),
            );
        }
        is_right
    }

    /// A machine that an agent or scenario is to run, and its arguments' words. Gives `None` after reporting an
    /// error.
    pub fn launch(&mut self, call: &MachineCall) -> Option<(MachineId, Vec<Expr>)> {
        let Some(id) =
            self.unit.symbols.resolve_machine(&call.machine, self.unit.scripts, &mut self.unit.reporter)
        else {
            self.check_only(&call.arguments);
            return None;
        };
        // The machine has a frame of its own, with no attributes in it.
        let owner = self.owner.take();
        self.check_owner(self.unit.owner_of(id), &call.machine);
        self.owner = owner;
        self.unit.program.machines[id.0 as usize].is_root = true;
        let is_own = self.machine.as_ref().is_some_and(|shape| shape.id == id);
        self.unit.machines[id.0 as usize].is_started |= !is_own;
        Some((id, self.machine_arguments(id, call)?))
    }

    pub fn machine_arguments(&mut self, id: MachineId, call: &MachineCall) -> Option<Vec<Expr>> {
        let parameters = self.unit.machines[id.0 as usize].parameters.clone();
        self.arguments(&call.machine, &parameters, &call.arguments, call.span)
    }

    /// Writes the parameters of the machine whose frame lies at `offset`.
    pub fn store_parameters(&mut self, offset: u32, words: Vec<Expr>) {
        // An argument may read a parameter that is an output too.
        let words: Vec<_> = words.into_iter().map(|word| self.kept(Type::of(word.kind()), word)).collect();
        for (at, word) in (offset + header::SIZE..).zip(words) {
            self.store(Slot::frame(at), word);
        }
    }
}
