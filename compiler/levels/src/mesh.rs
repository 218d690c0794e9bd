//! A level's triangles, from a file.

use glam::DVec3;

use crate::error::LevelError;

pub const MAX_TRIANGLES: usize = 2_000_000;
const MAX_COORDINATE: f64 = 1e9;

/// Its corners are x, y and height.
pub type Triangle = [DVec3; 3];

/// Every triangle has an area, and either side of it may be up.
#[derive(Debug, Default)]
pub struct Mesh {
    pub triangles: Vec<Triangle>,
}

/// How a file begins, and what it then is.
const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (b"Kaydara FBX", "an FBX model"),
    (b"; FBX", "an FBX model"),
    (b"BLENDER", "a Blender file"),
    (b"\x28\xB5\x2F\xFD", "a compressed file, as Blender writes"),
    (b"\x1F\x8B", "a gzip archive"),
    (b"PK\x03\x04", "a zip archive"),
    (b"PXR-USDC", "a USD file"),
    (b"#usda", "a USD file"),
    (b"ply", "a PLY model"),
    (b"solid ", "an STL model"),
    (b"<", "XML, such as Collada"),
    (b"TESM", "a binary navmesh of Detour"),
    (b"version https://git-lfs", "a Git LFS pointer"),
];

/// Reads a file that a glTF names.
pub type Neighbours<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

impl Mesh {
    /// Reads OBJ, glTF or GLB.
    #[cfg_attr(not(feature = "meshes"), expect(unused_variables, reason = "only glTF names other files"))]
    pub fn read(bytes: &[u8], neighbours: Neighbours) -> Result<Mesh, LevelError> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if let Some((_, what)) = OTHER_FORMATS.iter().find(|(start, _)| bytes.starts_with(start)) {
            let message = format!("is {what}, and a mesh is OBJ, glTF or GLB");
            return Err(LevelError::new("bad-plan", message, "export it as one of those, with y up"));
        }
        let mesh = match bytes.starts_with(b"glTF") || bytes.trim_ascii_start().starts_with(b"{") {
            #[cfg(feature = "meshes")]
            true => crate::gltf::read(bytes, neighbours)?,
            #[cfg(not(feature = "meshes"))]
            true => return Err(LevelError::needs_feature("must be read as glTF")),
            false => crate::obj::read(bytes)?,
        };
        if mesh.triangles.is_empty() {
            let help = "export the level's faces, and not only its points or lines, as OBJ, glTF or GLB";
            return Err(LevelError::new("bad-plan", "has no face with an area", help));
        }
        Ok(mesh)
    }

    /// Takes a corner from a file, whose y is up and whose −z is the plan's y. Gives `None` if it is out of range.
    pub(crate) fn corner([x, y, z]: [f64; 3]) -> Option<DVec3> {
        [x, y, z].iter().all(|part| part.abs() <= MAX_COORDINATE).then(|| DVec3::new(x, -z, y))
    }

    pub(crate) fn add(&mut self, triangle @ [a, b, c]: Triangle) -> Result<(), LevelError> {
        if (b - a).cross(c - a) != DVec3::ZERO {
            self.triangles.push(triangle);
        }
        if self.triangles.len() > MAX_TRIANGLES { Err(too_many_triangles()) } else { Ok(()) }
    }
}

pub(crate) fn too_many_triangles() -> LevelError {
    let help = "export the level's collision mesh, and not what is drawn";
    LevelError::new("too-large", format!("has more than {MAX_TRIANGLES} triangles"), help)
}
