//! Where the parts of an object are.

use crowdc_compiler::objects::{PartForm, ThingKind};
use glam::{DQuat, DVec2, DVec3};

use crate::inspect::objects::ObjectState;
use crate::state::body_language::PartName;
use crate::state::shared::Shared;

/// A part with no `TALL` is as tall as its object's footprints, or else this many metres.
const USUAL_HEIGHT: f64 = 2.0;
/// A hand takes hold of a part this far in from its edges.
const GRIP_DEPTH: f64 = 0.05;

/// One part, or one item of an array of them.
#[derive(Copy, Clone)]
pub struct PartState<'a> {
    object: ObjectState<'a>,
    pub name: &'a str,
    pub item: u32,
    pub is_shown: bool,
    pub form: &'a PartForm,
    /// In the object's own coordinates, the part is turned about their origin, and then moved.
    pub rotation: DQuat,
    pub translation: DVec3,
    /// The sum of its turns about upright lines.
    pub degrees: f64,
}

impl<'a> ObjectState<'a> {
    pub fn parts(self) -> Vec<PartState<'a>> {
        let object = self.shared.object(self.index);
        let mut offsets = Vec::new();
        let mut parts = Vec::new();
        for (part, form) in self.things(ThingKind::Part).zip(&object.forms) {
            for item in 0..part.length.unwrap_or(1) {
                offsets.push(part.offset + item);
                parts.push(PartState {
                    object: self,
                    name: &part.name,
                    item,
                    is_shown: self.shared.word(self.index, part.offset + item) != 0,
                    form,
                    rotation: DQuat::IDENTITY,
                    translation: form.spot(item).into(),
                    degrees: 0.0,
                });
            }
        }
        for movement in &object.movements {
            let part = &mut parts[offsets.partition_point(|&offset| offset < movement.part)];
            let value = self.shared.float(self.index, movement.command);
            part.translation += DVec3::from(movement.translation) * value;
            let (hinge, axis) = (DVec3::from(movement.hinge), DVec3::from(movement.axis));
            let degrees = movement.degrees * value;
            if degrees != 0.0 {
                let (sine, cosine) = libm::sincos(degrees.to_radians() / 2.0);
                let turn = DQuat::from_vec4((axis * sine).extend(cosine));
                part.translation += part.rotation * (hinge - turn * hinge);
                part.rotation *= turn;
                part.degrees += if axis.truncate() == DVec2::ZERO { degrees * axis.z } else { 0.0 };
            }
        }
        parts
    }

    pub(crate) fn find_part(shared: &'a Shared, part: PartName) -> Option<PartState<'a>> {
        let name = &shared.program.strings[part.name as usize];
        let mut parts = ObjectState { shared, index: part.object? }.parts().into_iter();
        parts.find(|it| it.item == part.item && it.name.eq_ignore_ascii_case(name))
    }
}

impl PartState<'_> {
    pub fn tall(&self) -> f64 {
        self.form.tall.unwrap_or_else(|| {
            let heights = &self.object.shared.object(self.object.index).footprint_heights;
            heights.iter().copied().filter(|it| it.is_finite()).reduce(f64::max).unwrap_or(USUAL_HEIGHT)
        })
    }

    /// Where the origin of its object's coordinates lies for this part.
    fn origin(&self) -> DVec3 {
        let left_behind = if self.form.is_fixed { self.object.travelled() } else { [0.0; 3] };
        DVec3::from(self.object.position()) - DVec3::from(left_behind)
    }

    /// Where a point of the part at rest is in the world now.
    pub(crate) fn in_world(&self, point: DVec3) -> DVec3 {
        let own = self.rotation * point + self.translation;
        self.origin() + DVec2::from(self.object.axis()).rotate(own.truncate()).extend(own.z)
    }

    /// The point of the part at rest by which a hand takes it, coming from that point of the world.
    pub(crate) fn grip_from(&self, from: DVec3) -> Option<DVec3> {
        let corners = || self.form.outline.iter().copied().map(DVec2::from);
        let least = corners().reduce(DVec2::min)?.extend(self.form.base);
        let most = corners().reduce(DVec2::max)?.extend(self.form.base + self.tall());
        let room = ((most - least) / 2.0 - GRIP_DEPTH).max(DVec3::ZERO);
        let ([cosine, sine], from) = (self.object.axis(), from - self.origin());
        let own = DVec2::new(cosine, -sine).rotate(from.truncate()).extend(from.z);
        let centre = least.midpoint(most);
        Some(centre + (self.rotation.inverse() * (own - self.translation) - centre).max(-room).min(room))
    }
}
