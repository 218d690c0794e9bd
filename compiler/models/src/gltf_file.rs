//! Opens a glTF or GLB, and checks what the `gltf` crate takes for granted.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::{DMat4, Mat4};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Primitive, Semantic};
use gltf::{Accessor, Document, Gltf, Node, buffer};

use crate::error::FileError;
use crate::formats::Neighbours;

pub struct GltfFile {
    pub document: Document,
    buffers: Vec<Vec<u8>>,
    /// The code of its errors.
    code: &'static str,
}

/// A node of the scene.
pub struct PlacedNode<'f> {
    pub node: Node<'f>,
    /// An index into the list of placed nodes, in which parents come first.
    pub parent: Option<usize>,
    pub transform: DMat4,
}

fn unsound(code: &'static str, cause: impl std::fmt::Display) -> FileError {
    let cause: String = cause.to_string().chars().take(200).collect();
    let help = "export it again, with no compression such as Draco or meshopt, and no quantisation";
    FileError::new(code, format!("cannot be read as glTF: {cause}"), help)
}

impl GltfFile {
    pub fn open(bytes: &[u8], neighbours: Neighbours, code: &'static str) -> Result<GltfFile, FileError> {
        if bytes.starts_with(b"glTF") && bytes.get(8..12) != Some(&(bytes.len() as u32).to_le_bytes()) {
            return Err(unsound(code, "it is not as long as it says, so it may be cut short"));
        }
        let Gltf { document, mut blob } =
            Gltf::from_slice_without_validation(bytes).map_err(|error| unsound(code, error))?;
        let root = document.into_json();
        let mut attributes =
            root.meshes.iter().flat_map(|it| &it.primitives).flat_map(|it| it.attributes.values());
        if attributes.any(|accessor| accessor.value() >= root.accessors.len()) {
            return Err(unsound(code, "a mesh names an accessor that is not there"));
        }
        let document = Document::from_json(root).map_err(|error| unsound(code, error))?;
        let mut file = GltfFile { document, buffers: Vec::new(), code };
        let buffers = file.document.buffers().map(|buffer| match buffer.source() {
            buffer::Source::Bin => Ok(blob.take().unwrap_or_default()),
            buffer::Source::Uri(uri) => file.fetch(uri, "its vertices", neighbours),
        });
        file.buffers = buffers.collect::<Result<_, _>>()?;
        Ok(file)
    }

    pub fn unsound(&self, cause: impl std::fmt::Display) -> FileError {
        unsound(self.code, cause)
    }

    pub fn damaged_vertices(&self) -> FileError {
        self.unsound("the vertices of a mesh are cut short, damaged or packed")
    }

    /// The bytes at a URI, which holds `what`.
    pub(crate) fn fetch(&self, uri: &str, what: &str, neighbours: Neighbours) -> Result<Vec<u8>, FileError> {
        if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            return STANDARD.decode(encoded).map_err(|error| self.unsound(error));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        neighbours(&name).map_err(|why| {
            let message = format!("has {what} in `{name}`, which cannot be read: {why}");
            FileError::new(self.code, message, "put that file beside it, or export it as one GLB")
        })
    }

    pub fn buffer(&self, buffer: buffer::Buffer) -> Option<&[u8]> {
        self.buffers.get(buffer.index()).map(Vec::as_slice)
    }

    pub(crate) fn bytes_of(&self, view: &buffer::View) -> Option<&[u8]> {
        self.buffer(view.buffer())?.get(view.offset()..)?.get(..view.length())
    }

    /// Whether the accessor has one of those types, and all that it counts is in the file.
    pub fn is_sound(&self, accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> bool {
        let fits = accessor.view().is_some_and(|view| {
            let stride = view.stride().unwrap_or(accessor.size());
            let needed = accessor.offset() as f64 + stride as f64 * (accessor.count() as f64 - 1.0);
            stride >= accessor.size()
                && needed + accessor.size() as f64 <= view.length() as f64
                && self.bytes_of(&view).is_some()
        });
        fits && accessor.count() > 0
            && accessor.sparse().is_none()
            && accessor.dimensions() == dimensions
            && types.contains(&accessor.data_type())
    }

    pub fn placed_nodes(&self) -> Result<Vec<PlacedNode<'_>>, FileError> {
        let scene = self.document.default_scene().or(self.document.scenes().next());
        let mut open: Vec<_> = scene.iter().flat_map(|it| it.nodes()).map(|node| (node, None)).collect();
        let mut is_seen = vec![false; self.document.nodes().len()];
        let mut placed: Vec<PlacedNode> = Vec::new();
        while let Some((node, parent)) = open.pop() {
            if std::mem::replace(&mut is_seen[node.index()], true) {
                return Err(self.unsound(format!("node {} is in the scene twice", node.index())));
            }
            let above = parent.map_or(DMat4::IDENTITY, |parent: usize| placed[parent].transform);
            let transform = above * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
            open.extend(node.children().map(|child| (child, Some(placed.len()))));
            placed.push(PlacedNode { node, parent, transform });
        }
        Ok(placed)
    }

    /// How many positions and indices the nodes' meshes have together.
    pub fn count_corners(nodes: &[PlacedNode]) -> f64 {
        let primitives = nodes.iter().filter_map(|it| it.node.mesh()).flat_map(|mesh| mesh.primitives());
        let accessors = primitives.flat_map(|it| [it.indices(), it.get(&Semantic::Positions)]).flatten();
        accessors.map(|accessor| accessor.count() as f64).sum()
    }

    pub fn positions(&self, primitive: &Primitive) -> Result<Vec<[f32; 3]>, FileError> {
        let accessor = primitive.get(&Semantic::Positions);
        let is_sound = accessor.is_some_and(|it| self.is_sound(&it, Dimensions::Vec3, &[DataType::F32]));
        let read = is_sound.then(|| primitive.reader(|buffer| self.buffer(buffer)).read_positions());
        read.flatten().map(Iterator::collect).ok_or_else(|| self.damaged_vertices())
    }

    /// The triangles of a primitive with that many vertices. Points and lines have none.
    pub fn triangles(&self, primitive: &Primitive, vertices: usize) -> Result<Vec<[u32; 3]>, FileError> {
        let whole_numbers = [DataType::U8, DataType::U16, DataType::U32];
        if !primitive.indices().is_none_or(|it| self.is_sound(&it, Dimensions::Scalar, &whole_numbers)) {
            return Err(self.damaged_vertices());
        }
        let corners: Vec<u32> = match primitive.reader(|buffer| self.buffer(buffer)).read_indices() {
            Some(indices) => indices.into_u32().collect(),
            None => (0..vertices as u32).collect(),
        };
        if corners.iter().any(|&corner| corner as usize >= vertices) {
            return Err(self.damaged_vertices());
        }
        Ok(match primitive.mode() {
            Mode::Triangles => corners.chunks_exact(3).map(|it| [it[0], it[1], it[2]]).collect(),
            Mode::TriangleStrip => corners.windows(3).map(|it| [it[0], it[1], it[2]]).collect(),
            Mode::TriangleFan => corners.windows(2).map(|it| [corners[0], it[0], it[1]]).collect(),
            _ => Vec::new(),
        })
    }
}
