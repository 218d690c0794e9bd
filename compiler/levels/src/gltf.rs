//! Reads the triangles of a glTF's scene, each where its node puts it.

use crowdc_models::{FileError, GltfFile, Neighbours};
use glam::DVec3;

use crate::mesh::{MAX_TRIANGLES, Mesh, too_many_triangles};

pub fn read(bytes: &[u8], neighbours: Neighbours) -> Result<Mesh, FileError> {
    let file = GltfFile::open(bytes, neighbours, "bad-plan")?;
    let nodes = file.placed_nodes()?;
    if GltfFile::count_corners(&nodes) > 6.0 * MAX_TRIANGLES as f64 {
        return Err(too_many_triangles());
    }
    let mut mesh = Mesh::default();
    for placed in &nodes {
        for primitive in placed.node.mesh().iter().flat_map(|it| it.primitives()) {
            let place = |at: [f32; 3]| {
                Mesh::corner(placed.transform.transform_point3(DVec3::from(at.map(f64::from))).into())
            };
            let corners: Option<Vec<_>> = file.positions(&primitive)?.into_iter().map(place).collect();
            let corners =
                corners.ok_or_else(|| file.unsound("a vertex is no number, or lies beyond ±1e9"))?;
            for triangle in file.triangles(&primitive, corners.len())? {
                mesh.add(triangle.map(|corner| corners[corner as usize]))?;
            }
        }
    }
    Ok(mesh)
}
