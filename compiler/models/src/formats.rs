//! Tells the formats of 3D files apart, so that a message can name one that crowdc does not read.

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

pub fn other_format(bytes: &[u8]) -> Option<&'static str> {
    OTHER_FORMATS.iter().find(|(start, _)| bytes.starts_with(start)).map(|(_, what)| *what)
}

pub fn is_gltf(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF") || bytes.trim_ascii_start().starts_with(b"{")
}
