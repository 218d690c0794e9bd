//! Finds what a word means inside an object: a local, a template's argument, or something that it declares.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use super::routine::Draft;
use super::{Written, a_kind};
use crate::Type;
use crate::ir::{Area, Checked, Expr, Slot};
use crate::lower::Unit;
use crate::lower::code::{Code, Home, Meaning, Value, Variable, Want};
use crate::objects::{ThingKind, process};

/// Code that stands in an object.
pub struct Inside<'a> {
    pub(super) ty: usize,
    pub(super) scope: usize,
    /// Where the object's state begins.
    pub(super) base: Expr,
    /// A behaviour's parameters and locals, innermost last, by their names in lower case.
    pub(super) locals: Vec<(String, Variable)>,
    /// While an object is placed: the first values that are constant, by their things.
    pub(super) known: FxHashMap<usize, Value>,
    pub(super) draft: Draft<'a>,
}

/// Something that an object declares, a whole array of them, or one item.
#[derive(Clone)]
pub(super) struct Picked {
    /// An index into its type's things.
    pub index: usize,
    pub variable: Variable,
    /// From the start of the object's state.
    pub offset: Expr,
}

impl Picked {
    pub fn count(&self) -> u32 {
        self.variable.length().unwrap_or(1)
    }
}

enum Found {
    Local(Variable),
    /// Of the scope's template, by its position.
    Argument(usize),
    Thing(usize),
}

impl<'a> Unit<'a> {
    /// Code that runs on a process's frame, and sees the names of that scope.
    pub(super) fn code_in<'u>(&'u mut self, ty: usize, scope: usize) -> Code<'u, 'a> {
        let script = self.object_types[ty].scopes[scope].script;
        let mut code = Code::new(self, script);
        let (base, (locals, known, draft)) =
            (Slot::at(Area::Root, process::BASE).integer(), Default::default());
        code.object = Some(Inside { ty, scope, base, locals, known, draft });
        code
    }
}

impl<'a> Code<'_, 'a> {
    pub(super) fn inside(&mut self) -> &mut Inside<'a> {
        self.object.as_mut().expect("only code of an object comes here")
    }

    /// Lowers text of another scope, which sees no locals.
    pub(super) fn in_scope<T>(&mut self, scope: usize, lower: impl FnOnce(&mut Self) -> T) -> T {
        let inside = self.inside();
        let (ty, outer, locals) =
            (inside.ty, std::mem::replace(&mut inside.scope, scope), std::mem::take(&mut inside.locals));
        let script = std::mem::replace(&mut self.script, self.unit.object_types[ty].scopes[scope].script);
        let result = lower(self);
        let inside = self.inside();
        (inside.scope, inside.locals) = (outer, locals);
        self.script = script;
        result
    }

    /// Lowers a part of a declaration, and blames a template's mistakes on its `USE`.
    pub(super) fn in_declaration<T>(&mut self, written: Written, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (ty, before) = (self.inside().ty, self.unit.diagnostics.len());
        let result = self.in_scope(written.scope, lower);
        self.unit.blame(ty, written.scope, before);
        result
    }

    /// A template sees its own names first, and then those of the text that uses it.
    fn find(&self, word: &str) -> Option<(Found, usize)> {
        let (inside, key) = (self.object.as_ref()?, word.to_lowercase());
        if let Some((_, local)) = inside.locals.iter().rfind(|(name, _)| *name == key) {
            return Some((Found::Local(local.clone()), inside.scope));
        }
        let scopes = &self.unit.object_types[inside.ty].scopes;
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
        let declared = &self.unit.object_types[inside.ty];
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
        let (ty, scope) = (self.inside().ty, self.inside().scope);
        let usage = self.unit.object_types[ty].scopes[scope].usage.expect("only a template has parameters");
        let declared = usage.template.parameters[index].name.span;
        self.unit.refer(used, Some(declared));
        self.unit.named_parameters.push((used, declared));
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
    pub fn in_object(&mut self, word: &str, span: Span, want: Want) -> Option<Meaning> {
        Some(match self.find(word)?.0 {
            Found::Local(variable) => {
                self.unit.refer(span, Some(variable.span));
                Meaning::Variable(variable)
            }
            Found::Argument(index) => {
                self.with_argument(index, span, |code, id| match &code.syntax(id).kind {
                    ExprKind::Name(word) => code.meaning(word, code.syntax(id).span, want),
                    ExprKind::Index { .. } if code.kind_of(id).is_some() => code
                        .pick(id, None)
                        .map_or(Meaning::Constant(Value::invalid()), |item| Meaning::Variable(item.variable)),
                    _ => Meaning::Constant(code.expression(id, want)),
                })
            }
            Found::Thing(index) => match (self.whole(index, span), self.inside().known.get(&index)) {
                (_, Some(value)) => Meaning::Constant(value.clone()),
                (Some(picked), _) => Meaning::Variable(picked.variable),
                (None, _) => Meaning::Constant(Value::invalid()),
            },
        })
    }

    /// A thing of that type, with 0 for a base. `None` has been reported.
    fn laid_out(&mut self, ty: usize, index: usize, used: Span) -> Option<Variable> {
        let thing = &self.unit.object_types[ty].things[index];
        let (name, variable) = (thing.name.clone(), thing.variable.clone());
        self.unit.refer(used, Some(name.span));
        if variable.is_none() {
            let error = Diagnostic::error("misplaced", used, format!("`{}` has no value yet", name.text));
            self.fail(
                error.related(name.span, "it gets its value here").help("declare it above those that use it"),
            );
        }
        variable
    }

    /// For code outside the object. `None` has been reported.
    pub fn thing_variable(&mut self, ty: usize, name: &Name) -> Option<Variable> {
        self.laid_out(ty, self.unit.object_types[ty].thing(&name.text)?, name.span)
    }

    pub(super) fn whole(&mut self, index: usize, used: Span) -> Option<Picked> {
        let ty = self.inside().ty;
        let mut variable = self.laid_out(ty, index, used)?;
        let Home::Object { base, offset, .. } = &mut variable.home else { return None };
        *base = self.inside().base.clone();
        Some(Picked { index, offset: offset.clone(), variable })
    }

    /// What kind of the object's things a value names, if any.
    pub(super) fn kind_of(&mut self, id: ExprId) -> Option<ThingKind> {
        self.as_written(id, |code, id| match &code.syntax(id).kind {
            ExprKind::Index { base, .. } => code.kind_of(*base),
            ExprKind::Name(word) => match code.find(word)? {
                (Found::Thing(index), _) => {
                    Some(code.unit.object_types[code.object.as_ref()?.ty].things[index].kind)
                }
                _ => None,
            },
            _ => None,
        })
    }

    /// The thing that a value names, which must be of the `wanted` kind. `None` has been reported.
    pub(super) fn pick(&mut self, id: ExprId, wanted: Option<ThingKind>) -> Option<Picked> {
        let expected = wanted.map_or("something that the object declares", a_kind);
        let (syntax, found) = (self.syntax(id), self.kind_of(id));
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
                let declared = self.unit.object_types[ty].things[index].name.span;
                self.fail(
                    error(format!("`{word}`, which is {}", a_kind(kind)))
                        .related(declared, "it is declared here"),
                );
            }
            (Some(_), _) => _ = self.fail(error(format!("the local `{word}`"))),
            (None, _) => {
                let what = expected.strip_prefix("a ").unwrap_or("declaration");
                let error =
                    Diagnostic::error("unknown-name", syntax.span, format!("there is no {what} `{word}`"));
                let known = self.object_words();
                self.unit.report_unknown(word, error.help("declare it in the object"), |_| known);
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
    ) -> Option<Picked> {
        let array = self.pick(base, wanted);
        let index = self.word(index, Type::Integer);
        let array = array?;
        let Some(length) = array.variable.length() else {
            let error = Diagnostic::error("type-mismatch", self.syntax(base).span, "this is not an array");
            self.fail(error.help("an array is declared with its length, as in `PART lamps[3]`"));
            return None;
        };
        let index = index.checked(Checked::Index, i64::from(length), self.unit.site(span));
        if let Some(failure) = index.certain_failure() {
            self.fail(Diagnostic::error("bad-value", span, failure));
            return None;
        }
        Some(self.item_of(&array, index))
    }

    /// The index must be in range.
    pub(super) fn item_of(&mut self, array: &Picked, index: Expr) -> Picked {
        let mut item = array.clone();
        item.offset =
            self.kept(Type::Integer, array.offset.clone().plus(index.times(array.variable.stride())));
        if let Home::Object { offset, length, .. } = &mut item.variable.home {
            (*offset, *length) = (item.offset.clone(), None);
        }
        item
    }

    /// As `pick`, but it must not be a whole array.
    pub(super) fn pick_one(&mut self, id: ExprId, wanted: ThingKind) -> Option<Picked> {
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
    pub(super) fn for_items(
        &mut self,
        picked: &Picked,
        span: Span,
        turn: impl FnOnce(&mut Self, Picked, Expr),
    ) {
        match picked.variable.length() {
            None => turn(self, picked.clone(), Expr::Integer(0)),
            Some(length) => self.count_up(length, span, |code, index| {
                let item = code.item_of(picked, index.clone());
                turn(code, item, index)
            }),
        }
    }

    /// Tells the runtime that the object's state has been written to.
    pub fn note_change(&mut self) {
        self.store(Slot::at(Area::Root, process::CHANGED), 1);
    }

    /// The help for an assignment to something of an object that is no `VAR` of its own.
    pub fn how_to_change(&self, variable: &Variable) -> &'static str {
        let things = self.object.iter().flat_map(|inside| &self.unit.object_types[inside.ty].things);
        match things.filter(|thing| thing.name.span == variable.span).map(|thing| thing.kind).next() {
            Some(ThingKind::Position) => "a POS changes by `ChangePos`",
            Some(ThingKind::Part) => "a PART changes by `ShowPart` and `HidePart`",
            Some(ThingKind::Command) => "a COMMAND runs by `DoCommand`",
            Some(ThingKind::Shape) => "a SHAPE changes by `ChangeShape`",
            Some(ThingKind::Sensor | ThingKind::Gesture) => "only a VAR or a `Local` can be set",
            _ => "only the object's own behaviours change it; start one with `operate` or `interact`",
        }
    }
}
