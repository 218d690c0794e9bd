//! A smart object as a host or a viewer sees it.

use crowdc_compiler::Type;
use crowdc_compiler::frame::Content;
use crowdc_compiler::objects::{ObjectType, Shape, Thing, ThingKind};
use glam::DVec3;

use crate::state::shared::Shared;

/// A smart object as it stands, for those who draw it.
#[derive(Copy, Clone)]
pub struct ObjectState<'a> {
    pub shared: &'a Shared,
    pub index: u32,
}

/// The value of an object's variable.
#[derive(Copy, Clone)]
pub struct Reading<'a> {
    pub name: &'a str,
    pub is_boolean: bool,
    pub value: f64,
    /// 0 if the first value is drawn at random.
    pub first_value: f64,
}

impl<'a> ObjectState<'a> {
    pub fn name(self) -> &'a str {
        &self.shared.object(self.index).name
    }

    /// x, y and height.
    pub fn position(self) -> [f64; 3] {
        self.shared.object_spot(self.index).into()
    }

    /// Where its x axis points.
    pub fn axis(self) -> [f64; 2] {
        self.shared.axis(self.index).into()
    }

    pub fn ty(self) -> &'a ObjectType {
        self.shared.program.objects.type_of(self.index)
    }

    pub fn things(self, kind: ThingKind) -> impl Iterator<Item = &'a Thing> {
        self.ty().things.iter().filter(move |thing| thing.kind == kind)
    }

    pub fn type_name(self) -> &'a str {
        &self.ty().name
    }

    /// Its single `VAR`s and `SENSOR`s that are numbers or booleans.
    pub fn readings(self) -> impl Iterator<Item = Reading<'a>> {
        let program = &self.shared.program;
        let base = self.shared.object(self.index).base;
        let fields = &program.layouts[self.ty().layout.0 as usize].fields;
        let things = self.things(ThingKind::Variable).chain(self.things(ThingKind::Sensor));
        things.filter(|thing| thing.length.is_none()).filter_map(move |thing| {
            let field = fields.get(fields.partition_point(|field| field.offset < thing.offset))?;
            let Content::Values { ty: ty @ (Type::Float | Type::Integer | Type::Boolean), .. } =
                field.content
            else {
                return None;
            };
            let words = [
                self.shared.word(self.index, thing.offset),
                program.objects.words[(base + thing.offset) as usize],
            ];
            let [value, first_value] =
                words.map(|word| if ty == Type::Float { f64::from_bits(word) } else { word as i64 as f64 });
            Some(Reading { name: &thing.name, is_boolean: ty == Type::Boolean, value, first_value })
        })
    }

    /// Each `SHAPE` with its present value.
    pub fn shapes(self) -> impl Iterator<Item = (&'a str, &'a Shape, f64)> {
        self.things(ThingKind::Shape).filter_map(move |thing| {
            Some((&*thing.name, thing.shape.as_ref()?, self.shared.float(self.index, thing.offset)))
        })
    }

    /// The vertices of a `SHAPE` at its present value, between the two nearest frames.
    pub fn shape(self, name: &str) -> Option<Vec<[f64; 3]>> {
        let (_, Shape { frames, .. }, value) = self.shapes().find(|it| it.0.eq_ignore_ascii_case(name))?;
        let at = value * (frames.len() - 1) as f64;
        let pairs = frames[at.floor() as usize].iter().zip(&frames[at.ceil() as usize]);
        Some(pairs.map(|(&from, &to)| DVec3::from(from).lerp(to.into(), at.fract()).into()).collect())
    }
}

impl ObjectState<'_> {
    /// How far it has moved since it was placed: x, y and height.
    pub fn travelled(self) -> [f64; 3] {
        self.shared.shift(self.index).into()
    }

    /// For each footprint, whether its condition holds.
    pub fn footprints_block(self) -> impl Iterator<Item = bool> {
        let footprints = self.shared.object(self.index).footprints.iter();
        footprints.map(move |it| it.condition.is_none_or(|offset| self.shared.word(self.index, offset) != 0))
    }
}
