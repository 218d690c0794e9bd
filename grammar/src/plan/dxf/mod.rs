//! The model space of a DXF drawing. The crate `cadkit-dxf` reads the file, as text or binary, of any release.
//!
//! The drawing is kept as entities and blocks. Only those on the layers that a scene picks are turned into figures,
//! since how finely a curve is cut depends on the unit, which the scene may give.

mod audit;
mod blocks;
mod curves;
mod entities;
mod hatches;
mod reading;

use std::collections::{BTreeSet, HashMap};

use cadkit_core::{EntityKind, Point3, Vec3};
use glam::DVec3;
pub use reading::read;

use super::selection::folded;

/// The number of layer `0`. In a block, what lies on it takes the layer of the `INSERT`.
const LAYER_ZERO: usize = 0;

#[derive(Default)]
pub struct Drawing {
    pub layers: Vec<Layer>,
    /// Indices into `layers`, by their folded names.
    layer_numbers: HashMap<String, usize>,
    /// The name of its unit, and how many make a metre.
    unit: Option<(&'static str, f64)>,
    model: Vec<Entity>,
    blocks: Vec<Block>,
}

#[derive(Default)]
pub struct Layer {
    name: String,
    /// Whether the model space has more than annotations on it.
    is_used: bool,
    /// A frozen layer hides all of a block that is inserted on it. One that is off hides only what lies on it.
    is_frozen: bool,
    is_off: bool,
}

struct Block {
    name: String,
    base: DVec3,
    entities: Vec<Entity>,
}

struct Entity {
    layer: usize,
    content: Content,
}

enum Content {
    Shape(Box<Shape>),
    Insert(Box<Insert>),
    /// The first line of a text or of an attribute.
    Text {
        text: String,
        point: DVec3,
        height: f64,
    },
    /// What may enclose something, but is not read, such as a `REGION`.
    Unread(String),
}

/// What has corners or curves. Its points are in the coordinates of its block.
enum Shape {
    /// A line, a polyline, a circle, an arc, an ellipse, a face or a point.
    Plain(EntityKind),
    Spline(curves::Spline),
    Hatch(hatches::Hatch),
    /// The two faces of an `MLINE` at each of its vertices.
    Wall(Vec<[DVec3; 2]>),
}

struct Insert {
    /// An index into the drawing's blocks.
    block: usize,
    /// From the corner of the array to the coordinates around it.
    frame: glam::DAffine3,
    scale: DVec3,
    /// The columns and rows of the array, and the steps between them.
    grid: [u32; 2],
    spacing: DVec3,
}

impl Drawing {
    pub fn used_layers(&self) -> BTreeSet<&str> {
        self.layers.iter().filter(|it| it.is_used).map(|it| it.name.as_str()).collect()
    }

    pub fn layer_named(&self, name: &str) -> Option<usize> {
        self.layer_numbers.get(&folded(name)).copied()
    }
}

fn point_of(point: Point3) -> DVec3 {
    DVec3::new(point.x, point.y, point.z)
}

fn vector_of(vector: Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

/// The axes of the plane with that normal. A mirrored entity often faces down.
fn axes_of(normal: Vec3) -> [DVec3; 3] {
    <[Vec3; 3]>::from(cadkit_core::geom_ops::arbitrary_axes(normal)).map(vector_of)
}
