//! Reads the triangles of a glTF's scene, each where its node puts it.

use std::borrow::Cow;

use glam::{DMat4, DVec3, Mat4};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Primitive, Semantic};
use gltf::{Accessor, Gltf, buffer};

use crate::error::LevelError;
use crate::mesh::{MAX_TRIANGLES, Mesh, Neighbours, too_many_triangles};

fn unsound(cause: impl std::fmt::Display) -> LevelError {
    let cause: String = cause.to_string().chars().take(200).collect();
    let help = "export it again, with no compression such as Draco or meshopt, and no quantisation";
    LevelError::new("bad-plan", format!("cannot be read as glTF: {cause}"), help)
}

pub fn read(bytes: &[u8], neighbours: Neighbours) -> Result<Mesh, LevelError> {
    // The crate takes both of these for granted.
    if bytes.starts_with(b"glTF") && bytes.get(8..12) != Some(&(bytes.len() as u32).to_le_bytes()) {
        return Err(unsound("it is not as long as it says, so it may be cut short"));
    }
    let root = Gltf::from_slice_without_validation(bytes).map_err(unsound)?.document.into_json();
    let mut attributes =
        root.meshes.iter().flat_map(|it| &it.primitives).flat_map(|it| it.attributes.values());
    if attributes.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(unsound("a mesh names an accessor that is not there"));
    }

    let file = Gltf::from_slice(bytes).map_err(unsound)?;
    let buffers = file.buffers().map(|buffer| match buffer.source() {
        buffer::Source::Bin => Ok(Cow::from(file.blob.as_deref().unwrap_or_default())),
        buffer::Source::Uri(uri) => fetch(uri, neighbours).map(Cow::from),
    });
    let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
    let scene = file.default_scene().or(file.scenes().next());
    let mut open: Vec<_> =
        scene.iter().flat_map(|it| it.nodes()).map(|node| (node, DMat4::IDENTITY)).collect();
    let mut is_seen = vec![false; file.nodes().len()];
    let mut placed = Vec::new();
    while let Some((node, parent)) = open.pop() {
        if std::mem::replace(&mut is_seen[node.index()], true) {
            return Err(unsound(format!("node {} is in the scene twice", node.index())));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        placed.extend(node.mesh().iter().flat_map(|it| it.primitives()).map(|it| (it, transform)));
        open.extend(node.children().map(|child| (child, transform)));
    }
    let counts = placed.iter().flat_map(|(it, _)| [it.indices(), it.get(&Semantic::Positions)]).flatten();
    if counts.map(|accessor| accessor.count() as f64).sum::<f64>() > 6.0 * MAX_TRIANGLES as f64 {
        return Err(too_many_triangles());
    }
    let mut mesh = Mesh::default();
    for (primitive, transform) in placed {
        add_primitive(&mut mesh, &primitive, transform, &buffers)?;
    }
    Ok(mesh)
}

fn fetch(uri: &str, neighbours: Neighbours) -> Result<Vec<u8>, LevelError> {
    if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        return data_encoding::BASE64.decode(encoded.as_bytes()).map_err(unsound);
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    neighbours(&name).map_err(|why| {
        let message = format!("has its vertices in `{name}`, which cannot be read: {why}");
        LevelError::new("bad-plan", message, "put that file beside it, or export the level as one GLB")
    })
}

fn add_primitive(
    mesh: &mut Mesh,
    primitive: &Primitive,
    transform: DMat4,
    buffers: &[Cow<[u8]>],
) -> Result<(), LevelError> {
    let is_sound = |accessor: Accessor, dimensions, types: &[DataType]| {
        let fits = accessor.view().is_some_and(|view| {
            let stride = view.stride().unwrap_or(accessor.size());
            let needed = accessor.offset() as f64 + stride as f64 * (accessor.count() as f64 - 1.0);
            stride >= accessor.size()
                && needed + accessor.size() as f64 <= view.length() as f64
                && view.offset() as f64 + view.length() as f64 <= buffers[view.buffer().index()].len() as f64
        });
        fits && accessor.count() > 0
            && accessor.sparse().is_none()
            && accessor.dimensions() == dimensions
            && types.contains(&accessor.data_type())
    };
    let whole_numbers = [DataType::U8, DataType::U16, DataType::U32];
    let damaged = || unsound("the vertices of a mesh are cut short, damaged or packed");
    if !primitive.get(&Semantic::Positions).is_some_and(|it| is_sound(it, Dimensions::Vec3, &[DataType::F32]))
        || !primitive.indices().is_none_or(|it| is_sound(it, Dimensions::Scalar, &whole_numbers))
    {
        return Err(damaged());
    }
    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let place =
        |at: [f32; 3]| Mesh::corner(transform.transform_point3(DVec3::from(at.map(f64::from))).into());
    let corners: Option<Vec<_>> = reader.read_positions().ok_or_else(damaged)?.map(place).collect();
    let mut corners = corners.ok_or_else(|| unsound("a vertex is no number, or lies beyond ±1e9"))?;
    if let Some(indices) = reader.read_indices() {
        let listed: Option<_> =
            indices.into_u32().map(|index| corners.get(index as usize).copied()).collect();
        corners = listed.ok_or_else(damaged)?;
    }
    match primitive.mode() {
        Mode::Triangles => corners.chunks_exact(3).try_for_each(|it| mesh.add([it[0], it[1], it[2]])),
        Mode::TriangleStrip => corners.windows(3).try_for_each(|it| mesh.add([it[0], it[1], it[2]])),
        Mode::TriangleFan => corners.windows(2).try_for_each(|it| mesh.add([corners[0], it[0], it[1]])),
        _ => Ok(()),
    }
}
