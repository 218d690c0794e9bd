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
    /// x, y and height, in the object's own coordinates.
    pub translation: [f64; 3],
    /// How far it has been turned.
    pub degrees: f64,
    /// Its corners at rest, in the object's own coordinates. A part may have none.
    pub outline: &'w [[f64; 2]],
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
            let footprints = placed.footprints.iter().zip(state.footprints_block());
            let footprints = footprints.map(|(footprint, is_solid)| Footprint {
                outline: &footprint.outline.points,
                height: footprint.outline.height,
                is_fixed: footprint.outline.is_fixed,
                is_solid,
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
        translation: part.translation,
        degrees: part.degrees,
        outline: part.outline,
    });
    parts.collect()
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
