//! Reading smart objects.

use crowdc_runtime::ObjectState;

use super::{Error, ErrorKind, World};

/// A smart object as it stands.
///
/// ```
/// let scene = r#"IMPORT "std/door.sobj"  SOBJ front OF door POSITION (4 5)"#;
/// # let program = crowdc::Scripts::new().text("a.vic", scene).compile()?;
/// # let world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let door = world.objects().next().unwrap();
/// assert_eq!((door.name, door.position), ("front", [4.0, 5.0, 0.0]));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object<'w> {
    /// The name in its `SOBJ`.
    pub name: &'w str,
    /// x, y and height.
    pub position: [f64; 3],
    /// Where its own x axis points.
    pub axis: [f64; 2],
    /// Its parts, in the order of their declarations.
    pub parts: Vec<Part<'w>>,
    /// The name of its `OBJECT` type.
    pub type_name: &'w str,
    /// How far it has moved since it was placed: x, y and height.
    pub travelled: [f64; 3],
    /// The areas of the floor that it can block.
    pub footprints: Vec<Footprint<'w>>,
    /// Its `VAR`s and `SENSOR`s that hold one number or boolean.
    pub readings: Vec<Reading<'w>>,
    /// Its `SHAPE`s.
    pub shapes: Vec<Shape<'w>>,
}

/// One `PART` of an object, or one item of an array of them, and what the commands have done to it.
///
/// ```
/// let scene = r#"IMPORT "std/door.sobj"  SOBJ front OF door POSITION (4 5)"#;
/// # let program = crowdc::Scripts::new().text("a.vic", scene).compile()?;
/// # let world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let leaf = world.objects().next().unwrap().parts[0];
/// assert_eq!((leaf.name, leaf.degrees), ("leaf", 0.0));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part<'w> {
    /// The name in its declaration.
    pub name: &'w str,
    /// Its index in an array of parts, or else 0.
    pub item: u32,
    /// False while it is hidden.
    pub is_shown: bool,
    /// x, y and height, in the object's own coordinates. The part is turned about their origin, and then moved by this.
    pub translation: [f64; 3],
    /// How far it has been turned about upright lines.
    pub degrees: f64,
    /// Its corners at rest, in the object's own coordinates. A part may have none.
    pub outline: &'w [[f64; 2]],
    /// All its turns, as a quaternion: x, y, height, and then the real part.
    pub rotation: [f64; 4],
    /// Its `AT`, which is all of its `translation` while it is at rest.
    pub place: [f64; 3],
    /// The height of its underside at rest.
    pub base: f64,
    /// Its `TALL`, or else that of its object's footprints, or else 2 m.
    pub tall: f64,
    /// Whether it has a `TALL` of its own. An object with such parts needs no footprint drawn.
    pub is_modelled: bool,
    /// Whether it is the ball that fits its outline and its height.
    pub is_round: bool,
    /// Its `COLOUR`, in sRGB.
    pub colour: Option<[u8; 3]>,
    /// Whether it stays behind when the object moves.
    pub is_fixed: bool,
}

/// A `SHAPE` of an object.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape<'w> {
    /// The name in its declaration.
    pub name: &'w str,
    /// From 0 for its first frame to 1 for its last.
    pub value: f64,
    /// The vertices of each frame.
    pub frames: &'w [Vec<[f64; 3]>],
    /// The surface between them. A shape may have none.
    pub triangles: &'w [[u32; 3]],
}

/// An area of the floor that an object can block.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footprint<'w> {
    /// Its corners in the world, as the object was placed.
    pub outline: &'w [[f64; 2]],
    /// Its height in the world, as the object was placed.
    pub height: f64,
    /// Whether it stays behind when the object moves. Otherwise add the object's [`travelled`](Object::travelled).
    pub is_fixed: bool,
    /// Whether it blocks agents just now.
    pub is_solid: bool,
    /// Its `TALL`, if it has one.
    pub tall: Option<f64>,
}

/// The value of an object's `VAR` or `SENSOR`.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading<'w> {
    /// The name in its declaration.
    pub name: &'w str,
    /// Whether it is a boolean, so that its values are 0 and 1.
    pub is_boolean: bool,
    /// Its present value.
    pub value: f64,
    /// The value that it starts with, or 0 if that is random.
    pub initial_value: f64,
}

impl World {
    /// The smart objects, in the order of the scene.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_>> {
        self.runtime.objects().zip(&self.runtime.program().objects.placed).map(|(state, placed)| {
            let footprints =
                placed.footprints.iter().zip(state.footprints_block()).zip(&placed.footprint_heights);
            let footprints = footprints.map(|((footprint, is_solid), &tall)| Footprint {
                outline: &footprint.outline.points,
                height: footprint.outline.height,
                is_fixed: footprint.outline.is_fixed,
                is_solid,
                tall: tall.is_finite().then_some(tall),
            });
            Object {
                name: state.name(),
                position: state.position(),
                axis: state.axis(),
                parts: parts_of(state),
                type_name: state.type_name(),
                travelled: state.travelled(),
                footprints: footprints.collect(),
                readings: readings_of(state),
                shapes: shapes_of(state),
            }
        })
    }

    /// The agents whose use of an object came to its end in the last step, and neither failed nor was cancelled. Each
    /// id comes with the object, as an index into [`objects`](World::objects).
    pub fn served(&self) -> impl Iterator<Item = (u64, usize)> {
        self.runtime.served().iter().map(|&(id, object)| (id, object as usize))
    }

    /// The vertices of an object's `SHAPE` at its present value, in the coordinates of the shape's file.
    pub fn shape(&self, object: &str, name: &str) -> Result<Vec<[f64; 3]>, Error> {
        let found = self.runtime.objects().find(|state| state.name().eq_ignore_ascii_case(object));
        found.and_then(|state| state.shape(name)).ok_or_else(|| {
            Error::new(ErrorKind::NoName, format!("no object `{object}` has a SHAPE `{name}`"))
        })
    }
}

fn parts_of(state: ObjectState<'_>) -> Vec<Part<'_>> {
    let parts = state.parts().into_iter().map(|part| Part {
        name: part.name,
        item: part.item,
        is_shown: part.is_shown,
        translation: part.translation.into(),
        degrees: part.degrees,
        outline: &part.form.outline,
        rotation: part.rotation.into(),
        place: part.form.spot(part.item),
        base: part.form.base,
        tall: part.tall(),
        is_modelled: part.form.tall.is_some(),
        is_round: part.form.is_round,
        colour: part.form.colour,
        is_fixed: part.form.is_fixed,
    });
    parts.collect()
}

fn shapes_of(state: ObjectState<'_>) -> Vec<Shape<'_>> {
    let shapes = state.shapes();
    shapes
        .map(|(name, it, value)| Shape { name, value, frames: &it.frames, triangles: &it.triangles })
        .collect()
}

fn readings_of(state: ObjectState<'_>) -> Vec<Reading<'_>> {
    let readings = state.readings().map(|reading| Reading {
        name: reading.name,
        is_boolean: reading.is_boolean,
        value: reading.value,
        initial_value: reading.first_value,
    });
    readings.collect()
}
