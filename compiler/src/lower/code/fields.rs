//! `base.field` and `array[index]`.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::Code;
use super::access::{Access, Operand};
use super::attributes::{attribute_of, own_attribute};
use super::event_values::event_field;
use super::object_fields::{names_object_with, object_variable};
use super::operands::has_effects;
use super::outputs::child_output;
use super::scene_arrays::locate_in_scene;
use super::types::field_span;
use crate::Type;
use crate::compounds::Shape;
use crate::ir::{Checked, Expr, Host};
use crate::lower::context::value::{Expected, Meaning, Value};

/// The fields that are read from the world: the owner's type, the name, the field's type, and the call that reads it.
const WORLD_FIELDS: [(Type, &str, Type, Host); 19] = [
    (Type::Agent, "id", Type::Integer, Host::AgentId),
    (Type::Agent, "position", Type::Vec, Host::AgentPosition),
    (Type::Agent, "velocity", Type::Vec, Host::AgentVelocity),
    (Type::Agent, "speed", Type::Float, Host::AgentSpeed),
    (Type::Agent, "heading", Type::Vec, Host::AgentHeading),
    (Type::Agent, "radius", Type::Float, Host::AgentRadius),
    (Type::Agent, "floor", Type::Integer, Host::AgentFloor),
    (Type::Agent, "group", Type::Group, Host::AgentGroup),
    (Type::Agent, "parent", Type::Agent, Host::AgentParent),
    (Type::Place, "position", Type::Vec, Host::PlacePosition),
    (Type::Place, "floor", Type::Integer, Host::PlaceFloor),
    (Type::Object, "position", Type::Vec, Host::ObjectPosition),
    (Type::Object, "floor", Type::Integer, Host::ObjectFloor),
    (Type::Group, "position", Type::Vec, Host::GroupPosition),
    (Type::Group, "floor", Type::Integer, Host::GroupFloor),
    (Type::Group, "size", Type::Integer, Host::GroupSize),
    (Type::Group, "leader", Type::Agent, Host::GroupLeader),
    (Type::Group, "emotion", Type::Emotion, Host::GroupEmotion),
    (Type::Group, "status", Type::Status, Host::GroupStatus),
];

pub const VEC_FIELDS: [&str; 2] = ["x", "y"];

/// Each built-in field: the owner's type, the name and the field's type.
pub fn built_in_fields() -> impl Iterator<Item = (Type, &'static str, Type)> {
    let of_vec = VEC_FIELDS.iter().map(|&name| (Type::Vec, name, Type::Float));
    WORLD_FIELDS.iter().map(|&(of, name, ty, _)| (of, name, ty)).chain(of_vec)
}

pub fn has_fields(ty: Type) -> bool {
    ty == Type::Vec || ty.is_located() || ty.is_compound()
}

fn is_field_of(ty: Type, field: &Name) -> bool {
    WORLD_FIELDS.iter().any(|(of, name, ..)| *of == ty && *name == field.text)
}

impl Code<'_, '_> {
    /// What an expression stands for. A variable or a part of one is not read yet.
    pub fn locate(&mut self, id: ExprId, hint: Expected) -> Operand {
        if let Some(found) =
            self.value_in_turn(id, hint).map(Operand::Value).or_else(|| locate_in_scene(self, id, hint))
        {
            return found;
        }
        let syntax = self.syntax(id);
        match &syntax.kind {
            ExprKind::Name(word) => {
                // Arrays and lists of several types may fit.
                let wants_items =
                    matches!(hint, Expected::Type(ty) if self.unit.program.compounds.item(ty).is_some());
                let meaning = self.meaning(word, syntax.span, if wants_items { Expected::Any } else { hint });
                self.reach(meaning, syntax.span)
            }
            ExprKind::Field { base, field } => self.field(*base, field, syntax.span),
            ExprKind::Index { base, index } => self.indexed(*base, *index, syntax.span),
            _ => Operand::Value(self.expression(id, hint)),
        }
    }

    fn field(&mut self, base: ExprId, field: &Name, span: Span) -> Operand {
        if let Some(value) = event_field(self, base, field) {
            return value;
        }
        if let Some(meaning) = self.qualified(base, field) {
            return self.reach(meaning, span);
        }
        let hint = match &self.syntax(base).kind {
            ExprKind::Name(word) if self.is_variable_or_constant(word) => Expected::Any,
            _ if ["position", "floor"].contains(&field.text.as_str()) => Expected::Located,
            ExprKind::Name(word)
                if self.unit.symbols.groups.get(word).is_none()
                    && self.unit.symbols.objects.get(word).is_some() =>
            {
                Expected::Type(Type::Object)
            }
            _ => Expected::Type(Type::Group),
        };
        let owner = self.locate(base, hint);
        if owner.ty() == Type::Vec || owner.ty().is_compound() {
            return self.member(owner, field);
        }
        let value = owner.load(self, self.syntax(base).span);
        let meaning = match WORLD_FIELDS.iter().find(|(of, name, ..)| *of == value.ty && *name == field.text)
        {
            Some(&(of, _, ty, host)) => {
                self.must_poll |= of != Type::Place;
                self.host(host, value.words, span);
                return Operand::Value(self.result(ty));
            }
            None if value.ty == Type::Object => object_variable(self, value, field),
            None if value.ty == Type::Agent => attribute_of(self, value, field),
            None => return Operand::Value(self.unknown_field(value.ty, field)),
        };
        self.reach(meaning, span)
    }

    /// A field of a struct or a vec.
    pub fn member(&mut self, owner: Operand, field: &Name) -> Operand {
        let ty = owner.ty();
        if let (Type::Vec, Some(index)) = (ty, VEC_FIELDS.iter().position(|name| *name == field.text)) {
            return owner.part(Type::Float, index as u32);
        }
        if let Some(stray) = self.unit.top_values.scene.stray_cells.get(&(ty, field.text.clone())) {
            return Operand::Value(self.fail(stray.clone().related(field.span, "the column is read here")));
        }
        match self.unit.program.compounds.members(ty).iter().find(|it| it.name == field.text) {
            Some(member) => {
                let part = owner.part(member.ty, member.offset);
                self.unit.reporter.refer(field.span, field_span(self.unit, ty, &field.text));
                part
            }
            None => Operand::Value(self.unknown_field(ty, field)),
        }
    }

    /// Whether the expression is a field such as `.position`, or a part of one.
    pub fn names_world_field(&self, id: ExprId) -> bool {
        let ExprKind::Field { base, field } = &self.syntax(id).kind else { return false };
        WORLD_FIELDS.iter().any(|(_, name, ..)| *name == field.text) || self.names_world_field(*base)
    }

    pub fn unknown_field(&mut self, ty: Type, field: &Name) -> Value {
        if ty == Type::Invalid {
            return Value::invalid();
        }
        let of_world = WORLD_FIELDS.iter().filter(|(of, ..)| *of == ty).map(|(_, name, ..)| *name);
        let mut known: Vec<_> = if ty == Type::Vec { VEC_FIELDS.to_vec() } else { of_world.collect() };
        let members = self.unit.program.compounds.members(ty).to_vec();
        known.extend(members.iter().map(|member| member.name.as_str()));
        if (ty == Type::Agent || !members.is_empty()) && self.unit.reporter.is_suppressed(&field.text) {
            return Value::invalid();
        }
        let message = format!("{} has no field `{}`", self.unit.program.a_type(ty), field.text);
        let mut error = Diagnostic::error("unknown-field", field.span, message);
        if !known.is_empty() {
            error = error.help(format!("it has `.{}`", known.join("`, `.")));
        } else if self.unit.program.compounds.item(ty).is_some() {
            error = error.help("take an item with `[…]`, or count them with `size(…)`");
        }
        known.extend(self.unit.agents.attribute_names().filter(|_| ty == Type::Agent));
        self.fail(if field.text.len() > 1 { error.suggest(&field.text, known) } else { error })
    }

    /// Resolves `child.output`, `Enum.value` or a variable of an object that the scene names. Gives `None` for any
    /// other field.
    pub fn qualified(&mut self, base: ExprId, field: &Name) -> Option<Meaning> {
        let ExprKind::Name(word) = &self.syntax(base).kind else { return None };
        if word == "self"
            && !is_field_of(Type::Agent, field)
            && self.variable(word).is_none()
            && let Some(own) = own_attribute(self, &field.text)
        {
            self.unit.reporter.refer(field.span, Some(own.span));
            return Some(Meaning::Variable(own));
        }
        if self.variable(word).is_some_and(|variable| has_fields(variable.ty)) {
            return None;
        }
        if let Some(output) = child_output(self, word, self.syntax(base).span, field) {
            return Some(output);
        }
        if names_object_with(self, word, &field.text) {
            let object = self.expression(base, Expected::Type(Type::Object));
            return Some(object_variable(self, object, field));
        }
        let id = self.unit.symbols.enum_named(self.script, word)?;
        let variants = &self.unit.program.enums[id.0 as usize].variants;
        Some(Meaning::Constant(match variants.iter().position(|variant| *variant == field.text) {
            Some(index) => {
                self.unit
                    .reporter
                    .refer(self.syntax(base).span, self.unit.symbols.types.span(self.script, word));
                self.unit.reporter.refer(field.span, Some(self.unit.symbols.variants[id.0 as usize][index]));
                Value::new(Type::Enum(id), Expr::number(index))
            }
            None => {
                let error = Diagnostic::error(
                    "unknown-name",
                    field.span,
                    format!("`{word}` has no value `{}`", field.text),
                );
                let error = error.suggest(&field.text, variants.iter().map(String::as_str));
                self.fail(error)
            }
        }))
    }

    /// Checks that the operand of an expression has items. Gives `None` after reporting an error.
    pub fn sequence(&mut self, operand: Operand, id: ExprId) -> Option<Access> {
        let ty = operand.ty();
        let span = self.syntax(id).span;
        if self.unit.program.compounds.item(ty).is_some() {
            return Some(operand.indexable(self, span));
        }
        if ty != Type::Invalid {
            let message = format!("expected an array or a list, found {}", self.unit.program.a_type(ty));
            let error = Diagnostic::error("type-mismatch", span, message);
            self.fail(error.help("an array is declared with its length, as in `float gaps[3];`"));
        }
        None
    }

    fn indexed(&mut self, base: ExprId, index: ExprId, span: Span) -> Operand {
        if self.is_query(base) {
            return Operand::Value(self.with_lists(|code| code.item(base, index, span).load(code, span)));
        }
        self.item(base, index, span)
    }

    fn item(&mut self, base: ExprId, index: ExprId, span: Span) -> Operand {
        let operand = self.operand(base, Expected::Any);
        let Some(mut items) = self.sequence(operand, base) else {
            self.check_only(&[index]);
            return Operand::invalid();
        };
        let shape = self.unit.program.compounds.shape(items.ty).cloned();
        if !matches!(shape, Some(Shape::Array { .. })) || has_effects(self, index) {
            items = items.pinned(self);
        }
        let ty = if let Some(Shape::Array { keys: Some(id), .. }) = shape {
            Type::Enum(id)
        } else {
            Type::Integer
        };
        let index = self.keeping_index(items.bounds, |code| code.word(index, ty));
        let index = match shape {
            Some(Shape::Array { keys: Some(_), .. }) => index,
            _ => {
                let check =
                    if let Some(Shape::Array { .. }) = shape { Checked::Index } else { Checked::ListIndex };
                let size = items.size(self, span);
                index.checked(check, size, self.unit.program.site(span))
            }
        };
        Operand::Access(items.item(self, index))
    }
}
