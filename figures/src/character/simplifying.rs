//! Makes a coarser mesh by vertex clustering, after Rossignac and Borrel (1993).

use crowdc_models::Mesh;
use rustc_hash::{FxHashMap, FxHashSet};

/// The first vertex in each cell stands for the others that face its way, so a thin limb keeps its two sides.
pub fn simplified(mesh: &Mesh, cell: f32) -> Mesh {
    let mut coarse = Mesh { name: mesh.name.clone(), material: mesh.material, ..Mesh::default() };
    let mut cells = FxHashMap::default();
    let mut numbers = Vec::with_capacity(mesh.vertices.len());
    for vertex in &mesh.vertices {
        let axis = vertex.normal.abs().max_position();
        let key = ((vertex.position / cell).floor().as_ivec3(), axis, vertex.normal[axis] > 0.0);
        numbers.push(*cells.entry(key).or_insert_with(|| {
            coarse.vertices.push(*vertex);
            coarse.vertices.len() as u32 - 1
        }));
    }
    let mut seen = FxHashSet::default();
    for triangle in &mesh.triangles {
        let corners = triangle.map(|corner| numbers[corner as usize]);
        let mut sorted = corners;
        sorted.sort_unstable();
        if sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted) {
            coarse.triangles.push(corners);
        }
    }
    coarse
}
