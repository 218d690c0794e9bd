//! What machines ask of smart objects: their variables, `interact`, `operate` and `offers`.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::expression::Operands;
use super::{Code, Home, Meaning, Value, Variable, Want};
use crate::Type;
use crate::ir::{Area, Block, Expr, Host, Register, Slot, Stmt};
use crate::lower::object::Purpose;
use crate::objects::{Request, RoutineId, state};

/// A checked call of a behaviour.
pub struct Called {
    pub request: u32,
    pub arguments: Vec<Expr>,
}

impl Code<'_, '_> {
    /// The types that an object can have: its own if it is known, else those of the scene, or all.
    fn possible_types(&self, object: &Expr, has: impl Fn(usize) -> bool) -> Vec<usize> {
        let placed = &self.unit.program.objects.placed;
        if let Some(value @ 1..) = object.constant() {
            return self.unit.type_of_object(value as usize - 1).filter(|&ty| has(ty)).into_iter().collect();
        }
        let all: Vec<_> = (0..self.unit.object_types.len()).filter(|&ty| has(ty)).collect();
        let in_scene = |ty: &usize| !placed.is_empty() && self.unit.object_types[*ty].is_placed;
        if all.iter().any(in_scene) { all.into_iter().filter(in_scene).collect() } else { all }
    }

    /// Whether a word is an object of the scene, and that has such a variable.
    pub(super) fn names_object_with(&self, word: &str, field: &str) -> bool {
        let object = self.unit.symbols.objects.get(word).filter(|_| !self.is_variable_or_constant(word));
        let ty = object.and_then(|object| self.unit.type_of_object(object));
        !self.script.in_library && ty.is_some_and(|ty| self.unit.object_types[ty].thing(field).is_some())
    }

    /// Where an object's state begins, and the index of its type. It fails for `none`.
    fn object_state(&mut self, object: &Expr, span: Span) -> [Expr; 2] {
        self.host(Host::ObjectState, [object.clone()], span);
        [Register::First, Register::Second].map(|register| self.kept(Type::Integer, register.integer()))
    }

    /// Reports that no object that it can be has something of that name.
    fn report_lacking(
        &mut self,
        object: &Expr,
        code: &'static str,
        what: &str,
        name: &Name,
        known: Vec<String>,
    ) {
        let objects = &self.unit.program.objects;
        let message = match object.constant() {
            Some(value @ 1..) if self.unit.type_of_object(value as usize - 1).is_none() => return,
            Some(value @ 1..) => {
                format!("`{}` has no {what} `{}`", objects.placed[value as usize - 1].name, name.text)
            }
            _ => format!("no object has a {what} `{}`", name.text),
        };
        let mut error = Diagnostic::error(code, name.span, message);
        if (1..=12).contains(&known.len()) && object.constant().is_some() {
            error = error.help(format!("it has `{}`", known.join("`, `")));
        }
        self.unit.report_unknown(&name.text, error, |_| known);
    }

    pub(super) fn object_variable(&mut self, object: Value, field: &Name) -> Meaning {
        let invalid = Meaning::Constant(Value::invalid());
        if object.ty == Type::Invalid {
            return invalid;
        }
        let object = self.kept(Type::Object, object.word());
        let types =
            self.possible_types(&object, |ty| self.unit.object_types[ty].thing(&field.text).is_some());
        let mut found = Vec::new();
        for ty in types {
            let Some(variable) = self.thing_variable(ty, field) else { return invalid };
            found.push((ty, variable));
        }
        let Some((_, first)) = found.first().cloned() else {
            let all = self.possible_types(&object, |_| true);
            let known = all.iter().flat_map(|&ty| self.unit.object_types[ty].thing_names()).collect();
            self.report_lacking(&object, "unknown-field", "variable", field, known);
            return invalid;
        };
        let form = |variable: &Variable| (variable.ty, variable.length(), variable.stride());
        if let Some((_, other)) = found.iter().find(|(_, other)| form(other) != form(&first)) {
            let message = format!("the objects that have a `{}` do not agree on what it is", field.text);
            let error = Diagnostic::error("type-mismatch", field.span, message);
            let error =
                error.related(first.span, "here it is one thing").related(other.span, "and here another");
            return Meaning::Constant(self.fail(error.help("rename one, or name the object itself")));
        }
        self.restless = true;
        let [base, ty] = self.object_state(&object, field.span);
        let offsets = found.into_iter().filter_map(|(index, variable)| match variable.home {
            Home::Object { offset, .. } => Some((index, offset)),
            _ => None,
        });
        let offset = self.local(Type::Integer);
        self.labelled(|code, known| {
            for (index, own) in offsets {
                code.store(offset.clone(), own);
                code.when(ty.clone().equals(Expr::number(index)), |code| code.emit(Stmt::Leave(known)));
            }
            let name = Expr::number(code.unit.string(&field.text));
            code.host(Host::FailVariable, [object, name], field.span);
        });
        let Home::Object { length, is_position, .. } = first.home else { return invalid };
        let home = Home::Object { base, offset: offset.integer(), length, is_position };
        Meaning::Variable(Variable { home, writable: false, ..first })
    }

    pub(super) fn line_length(&mut self, object: ExprId, span: Span) -> Value {
        let object = self.word(object, Type::Object);
        let [base, _] = self.object_state(&object, span);
        Value::load(Type::Integer, [Slot::indexed(Area::Objects, state::WAITING, base)])
    }

    /// The object, and the behaviour that the arguments after it name. `None` has been reported.
    fn named_behavior(&mut self, given: &[ExprId], purpose: Purpose, span: Span) -> Option<(Expr, Called)> {
        let object = self.value(given[0], Want::Type(Type::Object));
        let is_wrong = object.ty == Type::Invalid || object.words[0] == Expr::Integer(0);
        let object = self.kept(Type::Object, object.word());
        let (name, arguments) = match given.get(1).map(|&id| self.syntax(id)).map(|it| (&it.kind, it.span)) {
            None => (None, &[][..]),
            Some((ExprKind::Name(text), span)) => (Some(Name { text: text.clone(), span }), &given[2..]),
            Some((ExprKind::Call { callee, arguments }, _)) if given.len() == 2 => {
                (Some(callee.clone()), &arguments[..])
            }
            Some((ExprKind::Invalid, _)) => return None,
            Some((_, span)) => {
                let error = Diagnostic::error("type-mismatch", span, "expected the name of a behaviour");
                self.fail(error.help("write it as a bare word, with its arguments after it"));
                return None;
            }
        };
        if is_wrong && !self.unit.diagnostics.is_empty() {
            self.check_only(arguments);
            return None;
        }
        Some((object.clone(), self.behavior_call(&object, name.as_ref(), arguments, purpose, span)?))
    }

    /// `None` has been reported.
    pub fn behavior_call(
        &mut self,
        object: &Expr,
        name: Option<&Name>,
        given: &[ExprId],
        purpose: Purpose,
        span: Span,
    ) -> Option<Called> {
        let is_usual = name.is_none() && purpose == Purpose::Interact && object.constant().is_none();
        if let Some(request) = self.unit.usual_request.filter(|_| is_usual) {
            return Some(Called { request, arguments: Vec::new() });
        }
        let (routines, arguments) = match name {
            Some(name) => self.named_routines(object, name, given, purpose, span)?,
            None => (self.usual_routines(object, purpose, span)?, Vec::new()),
        };
        let name = name.map_or(0, |name| self.unit.string(&name.text) as u32);
        let objects = &mut self.unit.program.objects;
        for routine in routines.iter().filter(|_| purpose != Purpose::Offers) {
            objects.routines[routine.0 as usize].is_root = true;
        }
        objects.requests.push(Request { name, routines });
        let request = objects.requests.len() as u32 - 1;
        if is_usual {
            self.unit.usual_request = Some(request);
        }
        Some(Called { request, arguments })
    }

    fn usual_routines(&mut self, object: &Expr, purpose: Purpose, span: Span) -> Option<Vec<RoutineId>> {
        if purpose == Purpose::Operate {
            let error = Diagnostic::error("argument-count", span, "`operate` needs the name of a behaviour");
            self.fail(error.help("write `operate(object, behavior)`"));
            return None;
        }
        let types = self.possible_types(object, |_| true);
        let routines: Vec<_> = types.iter().flat_map(|&ty| self.unit.usual_routines(ty)).collect();
        if let (Some(value @ 1..), [_], []) = (object.constant(), &types[..], &routines[..])
            && self.unit.diagnostics.is_empty()
            && !self.unit.scripts.damaged
        {
            let name = &self.unit.program.objects.placed[value as usize - 1].name;
            let message = format!("`{name}` has no behaviour that moves an agent and takes no arguments");
            self.fail(Diagnostic::error("missing-part", span, message).help("name the one that you mean"));
        }
        Some(routines)
    }

    /// Of an object whose type is not known, any type that can take the call will do.
    fn named_routines(
        &mut self,
        object: &Expr,
        name: &Name,
        given: &[ExprId],
        purpose: Purpose,
        span: Span,
    ) -> Option<(Vec<RoutineId>, Vec<Expr>)> {
        let types =
            self.possible_types(object, |ty| self.unit.object_types[ty].behavior(&name.text).is_some());
        let behaviors: Vec<_> = types
            .iter()
            .filter_map(|&ty| Some((ty, self.unit.object_types[ty].behavior(&name.text)?)))
            .collect();
        let Some(&(ty, first)) = behaviors.first() else {
            let all = self.possible_types(object, |_| true);
            let known = all.iter().flat_map(|&ty| self.unit.object_types[ty].behavior_names()).collect();
            self.report_lacking(object, "unknown-behavior", "behaviour", name, known);
            self.check_only(given);
            return None;
        };
        let values = self.behavior_arguments(ty, first, given, purpose);
        let types: Vec<_> = values.iter().map(|value| value.ty).collect();
        let (mut routines, mut refusals) = (Vec::new(), Vec::new());
        for (ty, behavior) in behaviors {
            match self.unit.routine_for(ty, behavior, &types, purpose, name, span) {
                Ok(routine) => routines.push(routine),
                Err(refusal) => refusals.extend(refusal),
            }
        }
        if routines.is_empty() {
            refusals.into_iter().take(1).for_each(|refusal| self.unit.report(*refusal));
            return None;
        }
        Some((routines, values.into_iter().flat_map(|value| value.words).collect()))
    }

    /// They are safe from later effects.
    pub fn behavior_arguments(
        &mut self,
        ty: usize,
        behavior: usize,
        given: &[ExprId],
        purpose: Purpose,
    ) -> Vec<Value> {
        let declared = self.unit.parameter_types(ty, behavior);
        if given.is_empty() && purpose == Purpose::Offers {
            return declared.into_iter().map(|ty| Value::zero(ty.unwrap_or(Type::Integer))).collect();
        }
        let mut operands = Operands::default();
        for (index, &id) in given.iter().enumerate() {
            let hint = declared.get(index).copied().flatten().map_or(Want::Any, Want::Type);
            self.push_operand(&mut operands, |code| {
                let value = code.expression(id, hint);
                code.convert(value, Want::Any, code.syntax(id).span)
            });
        }
        operands.values.into_iter().map(|value| self.keep(value)).collect()
    }

    fn ask_object(&mut self, host: Host, purpose: Purpose, given: &[ExprId], span: Span) {
        if let Some((object, Called { request, arguments })) = self.named_behavior(given, purpose, span) {
            self.host(host, [vec![object, Expr::Integer(request.into())], arguments].concat(), span);
        }
    }

    pub(super) fn begin_interaction(&mut self, given: &[ExprId], span: Span) {
        self.ask_object(Host::Interact, Purpose::Interact, given, span);
    }

    pub(super) fn operate_object(&mut self, given: &[ExprId], span: Span) {
        self.ask_object(Host::Operate, Purpose::Operate, given, span);
    }

    pub(super) fn offers(&mut self, given: &[ExprId], span: Span) -> Value {
        let Some((object, called)) = self.named_behavior(given, Purpose::Offers, span) else {
            return Value::invalid();
        };
        let is_on_offer = self.local(Type::Boolean);
        self.store(is_on_offer.clone(), 0);
        let tests = self.block(|code| {
            let [base, ty] = code.object_state(&object, span);
            for routine in code.unit.program.objects.requests[called.request as usize].routines.clone() {
                let is_own = ty.clone().equals(i64::from(code.unit.program.objects.routine(routine).ty));
                code.when(is_own.and(is_on_offer.integer().equals_zero()), |code| {
                    let function = code.unit.routines[routine.0 as usize].offers;
                    code.counted_call(
                        function,
                        [vec![base.clone()], called.arguments.clone()].concat(),
                        span,
                    );
                    code.store(is_on_offer.clone(), Register::First.integer());
                });
            }
        });
        self.emit(Stmt::If(object.not_zero(), tests, Block::new()));
        Value::load(Type::Boolean, [is_on_offer])
    }
}
