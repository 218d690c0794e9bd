//! Finds what a word means inside an object: a local, a template's argument, or something that it declares.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use super::access::Operand;
use super::{Code, ObjectContext};
use crate::Type;
use crate::ir::{Area, Ask, Checked, Expr, Slot};
use crate::lower::context::object_types::{ScopedMember, a_kind};
use crate::lower::context::unit::Unit;
use crate::lower::context::value::{Expected, Meaning, Storage, Value, Variable};
use crate::objects::{ThingKind, process};

/// Something that an object declares, a whole array of them, or one item.
#[derive(Clone)]
pub struct Selection {
    /// An index into its type's things.
    pub index: usize,
    pub variable: Variable,
    /// Its offset from the start of the object's state.
    pub offset: Expr,
}

impl Selection {
    pub fn count(&self) -> u32 {
        self.variable.length().unwrap_or(1)
    }
}

pub enum Found {
    Local(Variable),
    /// A parameter of the scope's template, by its position.
    Argument(usize),
    Thing(usize),
}

impl<'u, 'a> Code<'u, 'a> {
    /// Code that runs on a process's frame, and sees the names of one scope of an object type.
    pub fn for_object(unit: &'u mut Unit<'a>, ty: usize, scope: usize) -> Self {
        let script = unit.objects.types[ty].scopes[scope].script;
        let base = Slot::at(Area::Root, process::BASE).integer();
        let inside = ObjectContext { ty, scope, base, locals: Vec::new(), known: FxHashMap::default() };
        Code { object: Some(inside), ..Code::new(unit, script) }
    }

    pub fn inside(&mut self) -> &mut ObjectContext {
        self.object.as_mut().expect("only code of an object comes here")
    }

    /// Lowers text of another scope, which sees no locals.
    fn in_scope<T>(&mut self, scope: usize, lower: impl FnOnce(&mut Self) -> T) -> T {
        let inside = self.inside();
        let ty = inside.ty;
        let outer = std::mem::replace(&mut inside.scope, scope);
        let locals = std::mem::take(&mut inside.locals);
        let script = std::mem::replace(&mut self.script, self.unit.objects.types[ty].scopes[scope].script);
        let result = lower(self);
        let inside = self.inside();
        inside.scope = outer;
        inside.locals = locals;
        self.script = script;
        result
    }

    /// Lowers a part of a declaration, and blames a template's mistakes on its `USE`.
    pub fn in_declaration<T>(&mut self, written: ScopedMember, lower: impl FnOnce(&mut Self) -> T) -> T {
        let ty = self.inside().ty;
        let before = self.unit.reporter.diagnostics.len();
        let result = self.in_scope(written.scope, lower);
        self.unit.objects.blame(ty, written.scope, before, &mut self.unit.reporter);
        result
    }

    /// Looks a word up. A template sees its own names first, and then those of the text that uses it.
    pub fn find(&self, word: &str) -> Option<(Found, usize)> {
        let inside = self.object.as_ref()?;
        let key = word.to_lowercase();
        if let Some((_, local)) = inside.locals.iter().rfind(|(name, _)| *name == key) {
            return Some((Found::Local(local.clone()), inside.scope));
        }
        let scopes = &self.unit.objects.types[inside.ty].scopes;
        let parameter = scopes[inside.scope].usage.and_then(|usage| usage.parameter(&key));
        let mut outward =
            std::iter::successors(Some(inside.scope), |&scope| Some(scopes[scope].usage?.outer));
        let found = parameter
            .map(Found::Argument)
            .or_else(|| outward.find_map(|scope| scopes[scope].things.get(&key).copied()).map(Found::Thing));
        found.zip(Some(inside.scope))
    }

    pub fn is_in_object(&self, word: &str) -> bool {
        self.find(word).is_some()
    }

    pub fn object_words(&self) -> Vec<String> {
        let Some(inside) = &self.object else { return Vec::new() };
        let declared = &self.unit.objects.types[inside.ty];
        let parameters =
            declared.scopes[inside.scope].usage.into_iter().flat_map(|usage| &usage.template.parameters);
        let own = inside
            .locals
            .iter()
            .map(|(name, _)| name.clone())
            .chain(parameters.map(|it| it.name.text.clone()));
        own.chain(declared.thing_names()).collect()
    }

    /// Lowers the argument that a parameter of the present template stands for, where that is written.
    fn with_argument<T>(
        &mut self,
        index: usize,
        used: Span,
        lower: impl FnOnce(&mut Self, ExprId) -> T,
    ) -> T {
        let ty = self.inside().ty;
        let scope = self.inside().scope;
        let usage = self.unit.objects.types[ty].scopes[scope].usage.expect("only a template has parameters");
        let declared = usage.template.parameters[index].name.span;
        self.unit.reporter.refer(used, Some(declared));
        self.unit.objects.named_parameters.push((used, declared));
        self.in_scope(usage.outer, |code| lower(code, usage.arguments[index]))
    }

    /// Lowers a value, or if it is a template's parameter the argument that was given for it.
    pub fn as_written<T>(&mut self, id: ExprId, lower: impl FnOnce(&mut Self, ExprId) -> T) -> T {
        let syntax = self.syntax(id);
        match if let ExprKind::Name(word) = &syntax.kind { self.find(word) } else { None } {
            Some((Found::Argument(index), _)) => {
                self.with_argument(index, syntax.span, |code, id| code.as_written(id, lower))
            }
            _ => lower(self, id),
        }
    }

    /// What a word means, if the object has it.
    pub fn in_object(&mut self, word: &str, span: Span, expected: Expected) -> Option<Meaning> {
        Some(match self.find(word)?.0 {
            Found::Local(variable) => {
                self.unit.reporter.refer(span, Some(variable.span));
                Meaning::Variable(variable)
            }
            Found::Argument(index) => {
                self.with_argument(index, span, |code, id| match &code.syntax(id).kind {
                    ExprKind::Name(word) => code.meaning(word, code.syntax(id).span, expected),
                    ExprKind::Index { .. } if code.kind_of(id).is_some() => code
                        .pick(id, None)
                        .map_or(Meaning::Constant(Value::invalid()), |item| Meaning::Variable(item.variable)),
                    ExprKind::Field { .. } => match code.locate(id, expected) {
                        Operand::Access(access) if access.ty == access.variable.ty => {
                            Meaning::Variable(access.variable)
                        }
                        operand => Meaning::Constant(operand.load(code, code.syntax(id).span)),
                    },
                    _ => Meaning::Constant(code.expression(id, expected)),
                })
            }
            Found::Thing(index) => match (self.whole(index, span), self.inside().known.get(&index)) {
                (_, Some(value)) => Meaning::Constant(value.clone()),
                (Some(picked), _) => Meaning::Variable(picked.variable),
                (None, _) => Meaning::Constant(Value::invalid()),
            },
        })
    }

    /// The variable of one of a type's things, with 0 for a base. Gives `None` after reporting one that is not laid
    /// out yet.
    fn laid_out(&mut self, ty: usize, index: usize, used: Span) -> Option<Variable> {
        let thing = &self.unit.objects.types[ty].things[index];
        let name = thing.name.clone();
        let variable = thing.variable.clone();
        self.unit.reporter.refer(used, Some(name.span));
        if variable.is_none() {
            let error = Diagnostic::error("misplaced", used, format!("`{}` has no value yet", name.text));
            self.fail(
                error.related(name.span, "it gets its value here").help("declare it above those that use it"),
            );
        }
        variable
    }

    /// The variable of an object type that code outside the object names. Gives `None` after reporting an error.
    pub fn thing_variable(&mut self, ty: usize, name: &Name) -> Option<Variable> {
        self.laid_out(ty, self.unit.objects.types[ty].thing(&name.text)?, name.span)
    }

    pub fn whole(&mut self, index: usize, used: Span) -> Option<Selection> {
        let ty = self.inside().ty;
        let mut variable = self.laid_out(ty, index, used)?;
        let Storage::Object { base, offset, .. } = &mut variable.storage else { return None };
        *base = self.inside().base.clone();
        Some(Selection { index, offset: offset.clone(), variable })
    }

    /// What kind of the object's things a value names, if any.
    pub fn kind_of(&mut self, id: ExprId) -> Option<ThingKind> {
        self.as_written(id, |code, id| match &code.syntax(id).kind {
            ExprKind::Index { base, .. } => code.kind_of(*base),
            ExprKind::Name(word) => match code.find(word)? {
                (Found::Thing(index), _) => {
                    Some(code.unit.objects.types[code.object.as_ref()?.ty].things[index].kind)
                }
                _ => None,
            },
            _ => None,
        })
    }

    /// The thing that a value names, which must be of the `wanted` kind. Gives `None` after reporting an error.
    pub fn pick(&mut self, id: ExprId, wanted: Option<ThingKind>) -> Option<Selection> {
        let expected = wanted.map_or("something that the object declares", a_kind);
        let syntax = self.syntax(id);
        let found = self.kind_of(id);
        let error = |found: String| {
            Diagnostic::error("type-mismatch", syntax.span, format!("expected {expected}, found {found}"))
        };
        let word = match &syntax.kind {
            ExprKind::Invalid => return None,
            ExprKind::Index { base, index } => return self.pick_item(*base, *index, wanted, syntax.span),
            ExprKind::Name(word) => word,
            _ => {
                self.fail(error("a value".into()).help("write its name"));
                return None;
            }
        };
        match (self.find(word).map(|(found, _)| found), found) {
            (Some(Found::Argument(index)), _) => {
                return self.with_argument(index, syntax.span, |code, id| code.pick(id, wanted));
            }
            (Some(Found::Thing(index)), Some(kind)) if wanted.is_none_or(|wanted| wanted == kind) => {
                return self.whole(index, syntax.span);
            }
            (Some(Found::Thing(index)), Some(kind)) => {
                let ty = self.inside().ty;
                let declared = self.unit.objects.types[ty].things[index].name.span;
                self.fail(
                    error(format!("`{word}`, which is {}", a_kind(kind)))
                        .related(declared, "it is declared here"),
                );
            }
            (Some(_), _) => {
                self.fail(error(format!("the local `{word}`")));
            }
            (None, _) => {
                let what = expected.strip_prefix("a ").unwrap_or("declaration");
                let error =
                    Diagnostic::error("unknown-name", syntax.span, format!("there is no {what} `{word}`"));
                let known = self.object_words();
                self.unit.reporter.report_unknown(word, error.help("declare it in the object"), || known);
            }
        }
        None
    }

    fn pick_item(
        &mut self,
        base: ExprId,
        index: ExprId,
        wanted: Option<ThingKind>,
        span: Span,
    ) -> Option<Selection> {
        let array = self.pick(base, wanted);
        let index = self.word(index, Type::Integer);
        let array = array?;
        let Some(length) = array.variable.length() else {
            let error = Diagnostic::error("type-mismatch", self.syntax(base).span, "this is not an array");
            self.fail(error.help("an array is declared with its length, as in `PART lamps[3]`"));
            return None;
        };
        let index = index.checked(Checked::Index, i64::from(length), self.unit.program.site(span));
        if let Some(failure) = index.certain_failure() {
            self.fail(Diagnostic::error("bad-value", span, failure));
            return None;
        }
        Some(self.item_of(&array, index))
    }

    /// One item of an array. The index must be in range.
    pub fn item_of(&mut self, array: &Selection, index: Expr) -> Selection {
        let mut item = array.clone();
        item.offset =
            self.kept(Type::Integer, array.offset.clone().plus(index.times(array.variable.stride())));
        if let Storage::Object { offset, length, .. } = &mut item.variable.storage {
            *offset = item.offset.clone();
            *length = None;
        }
        item
    }

    /// Like `pick`, but reports a whole array.
    pub fn pick_one(&mut self, id: ExprId, wanted: ThingKind) -> Option<Selection> {
        let picked = self.pick(id, Some(wanted))?;
        if picked.variable.length().is_some() {
            let error =
                Diagnostic::error("type-mismatch", self.syntax(id).span, "expected one, found a whole array");
            self.fail(error.help("take an item with `[…]`"));
            return None;
        }
        Some(picked)
    }

    /// Runs `turn` for each item of an array with its index, or once for one thing.
    pub fn for_items(
        &mut self,
        picked: &Selection,
        span: Span,
        turn: impl FnOnce(&mut Self, Selection, Expr),
    ) {
        match picked.variable.length() {
            None => turn(self, picked.clone(), Expr::Integer(0)),
            Some(length) => self.count_up(i64::from(length).into(), span, |code, index| {
                let item = code.item_of(picked, index.clone());
                turn(code, item, index)
            }),
        }
    }

    /// How many places to go on from in a later step the behaviour has so far.
    pub fn resume_points(&self) -> usize {
        self.coroutine.as_ref().map_or(0, |coroutine| coroutine.points() as usize)
    }

    /// Tells the runtime that the object's state has been written to.
    pub fn note_change(&mut self) {
        self.store(Slot::at(Area::Root, process::CHANGED), 1);
    }

    /// The help for an assignment to something of an object that is no `VAR` of its own.
    pub fn how_to_change(&self, variable: &Variable) -> &'static str {
        let things = self.object.iter().flat_map(|inside| &self.unit.objects.types[inside.ty].things);
        match things.filter(|thing| thing.name.span == variable.span).map(|thing| thing.kind).next() {
            Some(ThingKind::Position) => "a POS changes by `ChangePos`",
            Some(ThingKind::Part) => "a PART changes by `ShowPart` and `HidePart`",
            Some(ThingKind::Command) => "a COMMAND runs by `DoCommand`",
            Some(ThingKind::Shape) => "a SHAPE changes by `ChangeShape`",
            Some(ThingKind::Sensor | ThingKind::Gesture) => "only a VAR or a `Local` can be set",
            _ => "only the object's own behaviours change it; start one with `operate` or `interact`",
        }
    }

    /// Writes to a `VAR`. The runtime is told of a value of one word, so that no `WaitVar` misses it.
    pub fn write_variable(&mut self, slots: Vec<Slot>, value: Value, span: Span) {
        if let [slot] = &slots[..] {
            let old = self.temporary(slot.integer());
            self.write(slots.clone(), value);
            self.ask(Ask::Wrote, [slot.position(0), old, slot.integer()], span);
        } else {
            self.write(slots, value);
        }
        self.note_change();
    }
}
