//! Smart objects as meshes: their parts and shapes, and the footprints of those that have no modelled part.

use crowdc_figures::Transform;
use glam::{DQuat, DVec2, DVec3, Quat, Vec3};

use super::solid::Solid;
use crate::figures::stage::{self, Stage};
use crate::{Footprint, Object, Part, Shape};

const PART_COLOUR: [u8; 3] = [214, 176, 104];
const FOOTPRINT_COLOUR: [u8; 3] = [150, 128, 96];
const SHAPE_COLOUR: [u8; 3] = [150, 70, 66];
/// A footprint with no `TALL` is drawn this many metres high.
const FOOTPRINT_HEIGHT: f64 = 2.0;
/// The radius of a vertex of a shape that has no triangles, and of a part with no outline while it is held.
const DOT: f32 = 0.025;
/// A shape is drawn from no more frames than this, and with no more dots.
const MOST_FRAMES: usize = 33;
const MOST_DOTS: usize = 200;

/// In an object's own coordinates, with y up.
const OWN: Stage = Stage { origin: DVec2::ZERO };

/// Each has the index of its footprint, part or shape.
#[derive(Copy, Clone, Debug, PartialEq)]
pub enum PropKind {
    Footprint(usize),
    Part(usize),
    Shape(usize),
}

/// Something of an object that moves as one.
pub struct Prop {
    pub name: String,
    pub kind: PropKind,
    pub solid: Solid,
    /// Whether it is drawn only in somebody's hand.
    pub is_only_held: bool,
    /// For a shape, its positions in each of some evenly spaced frames.
    pub frames: Vec<Vec<Vec3>>,
}

/// Where a prop is at one step.
#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Stance {
    pub transform: Transform,
    pub is_shown: bool,
    /// The value of a shape.
    pub value: f32,
}

pub fn props_of(object: &Object) -> Vec<Prop> {
    let mut props: Vec<_> = object.parts.iter().enumerate().map(|(index, it)| part(index, it)).collect();
    if !object.parts.iter().any(|part| part.is_modelled) {
        props.extend(object.footprints.iter().enumerate().map(|(index, it)| footprint(object, index, it)));
    }
    props.extend(object.shapes.iter().enumerate().map(|(index, it)| shape(index, it)));
    props
}

fn origin_of(object: &Object) -> DVec3 {
    DVec3::from(object.position) - DVec3::from(object.travelled)
}

fn footprint(object: &Object, index: usize, footprint: &Footprint) -> Prop {
    let (origin, unturn) = (origin_of(object), DVec2::new(object.axis[0], -object.axis[1]));
    let own = |&corner: &[f64; 2]| unturn.rotate(DVec2::from(corner) - origin.truncate()).into();
    let base = footprint.height - origin.z;
    let mut solid = Solid::of_colour(FOOTPRINT_COLOUR);
    let heights = [base, base + footprint.tall.unwrap_or(FOOTPRINT_HEIGHT).max(0.01)];
    solid.add_prism(OWN, &[footprint.outline.iter().map(own).collect()], |_| heights);
    Prop {
        name: "footprint".into(),
        kind: PropKind::Footprint(index),
        solid,
        is_only_held: false,
        frames: Vec::new(),
    }
}

fn part(index: usize, part: &Part) -> Prop {
    let mut solid = Solid::of_colour(part.colour.unwrap_or(PART_COLOUR));
    solid.add_prism(OWN, &[part.outline.to_vec()], |_| [part.base, part.base + part.tall.max(0.001)]);
    if part.is_round || part.outline.is_empty() {
        let [least, most] = solid.bounds();
        solid = Solid::of_colour(solid.colour);
        solid.add_ball(
            least.midpoint(most),
            if part.outline.is_empty() { Vec3::splat(DOT) } else { (most - least) / 2.0 },
        );
    }
    let name = if part.item == 0 { part.name.into() } else { format!("{} {}", part.name, part.item) };
    Prop {
        name,
        kind: PropKind::Part(index),
        solid,
        is_only_held: part.outline.is_empty(),
        frames: Vec::new(),
    }
}

fn shape(index: usize, shape: &Shape) -> Prop {
    let count = shape.frames.len().min(MOST_FRAMES);
    let solid_at = |frame: usize| {
        let vertices = &shape.frames[frame * (shape.frames.len() - 1) / (count - 1).max(1)];
        let positions = vertices.iter().map(|&vertex| stage::direction(vertex).clamp_length_max(1e9));
        let mut solid = Solid::of_colour(SHAPE_COLOUR);
        if shape.triangles.is_empty() {
            positions
                .step_by(vertices.len().div_ceil(MOST_DOTS))
                .for_each(|it| solid.add_ball(it, Vec3::splat(DOT)));
        } else {
            (solid.positions, solid.triangles) = (positions.collect(), shape.triangles.to_vec());
        }
        solid
    };
    let frames = (0..count).map(|frame| solid_at(frame).positions).collect();
    Prop {
        name: shape.name.into(),
        kind: PropKind::Shape(index),
        solid: solid_at(0),
        is_only_held: false,
        frames,
    }
}

/// Where each of an object's props is. One that an edit has taken away is hidden.
pub fn stances_of<'a>(
    object: &'a Object,
    props: &'a [Prop],
    stage: Stage,
) -> impl Iterator<Item = Stance> + 'a {
    let heading = libm::atan2(object.axis[1], object.axis[0]) / 2.0;
    let rotation = Quat::from_xyzw(0.0, libm::sin(heading) as f32, 0.0, libm::cos(heading) as f32);
    let stance = move |is_fixed: bool, is_shown: bool| {
        let translation = stage.point(if is_fixed { origin_of(object) } else { object.position.into() });
        Stance { transform: Transform { rotation, translation }, is_shown, value: 0.0 }
    };
    props.iter().map(move |prop| {
        let found = match prop.kind {
            PropKind::Footprint(index) => {
                object.footprints.get(index).map(|it| stance(it.is_fixed, it.is_solid))
            }
            PropKind::Shape(index) => {
                object.shapes.get(index).map(|it| Stance { value: it.value as f32, ..stance(false, true) })
            }
            PropKind::Part(index) => object.parts.get(index).map(|part| {
                let whole = stance(part.is_fixed, part.is_shown && !prop.is_only_held);
                let rotation = stage::rotation(DQuat::from_array(part.rotation));
                Stance {
                    transform: whole.transform
                        * Transform { rotation, translation: stage::direction(part.translation) },
                    ..whole
                }
            }),
        };
        found.unwrap_or(stance(false, false))
    })
}
