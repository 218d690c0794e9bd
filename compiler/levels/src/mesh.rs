//! A level's triangles, from a file.

use crowdc_models::{Neighbours, is_gltf, other_format};
use glam::DVec3;

use crowdc_models::FileError;

pub const MAX_TRIANGLES: usize = 2_000_000;
const MAX_COORDINATE: f64 = 1e9;

/// Its corners are x, y and height.
pub type Triangle = [DVec3; 3];

/// Every triangle has an area, and either side of it may be up.
#[derive(Debug, Default)]
pub struct Mesh {
    pub triangles: Vec<Triangle>,
}

impl Mesh {
    /// Reads OBJ, glTF or GLB.
    #[cfg_attr(not(feature = "meshes"), expect(unused_variables, reason = "only glTF names other files"))]
    pub fn read(bytes: &[u8], neighbours: Neighbours) -> Result<Mesh, FileError> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if let Some(what) = other_format(bytes) {
            let message = format!("is {what}, and a mesh is OBJ, glTF or GLB");
            return Err(FileError::new("bad-plan", message, "export it as one of those, with y up"));
        }
        let mesh = match is_gltf(bytes) {
            #[cfg(feature = "meshes")]
            true => crate::gltf::read(bytes, neighbours)?,
            #[cfg(not(feature = "meshes"))]
            true => return Err(FileError::needs_feature("bad-plan", "must be read as glTF")),
            false => crate::obj::read(bytes)?,
        };
        if mesh.triangles.is_empty() {
            let help = "export the level's faces, and not only its points or lines, as OBJ, glTF or GLB";
            return Err(FileError::new("bad-plan", "has no face with an area", help));
        }
        Ok(mesh)
    }

    /// Takes a corner from a file, whose y is up and whose −z is the plan's y. Gives `None` if it is out of range.
    pub(crate) fn corner([x, y, z]: [f64; 3]) -> Option<DVec3> {
        [x, y, z].iter().all(|part| part.abs() <= MAX_COORDINATE).then(|| DVec3::new(x, -z, y))
    }

    pub(crate) fn add(&mut self, triangle @ [a, b, c]: Triangle) -> Result<(), FileError> {
        if (b - a).cross(c - a) != DVec3::ZERO {
            self.triangles.push(triangle);
        }
        if self.triangles.len() > MAX_TRIANGLES { Err(too_many_triangles()) } else { Ok(()) }
    }
}

pub(crate) fn too_many_triangles() -> FileError {
    let help = "export the level's collision mesh, and not what is drawn";
    FileError::new("too-large", format!("has more than {MAX_TRIANGLES} triangles"), help)
}
