//! Ground that is not level: its heights, and meshes from a host's memory.

use std::fmt::Write;

use glam::DVec2;

use super::{Error, ErrorKind, Scene};

/// A height map has about this many cells, unless they would be under `FINEST` metres wide.
const CELLS: f64 = 60_000.0;
const FINEST: f64 = 0.25;

/// The heights of a floor on a grid, for drawing it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct HeightMap {
    /// The south-west corner of the first cell.
    pub origin: [f64; 2],
    /// The metres along one side of a cell.
    pub side: f64,
    /// How many cells a row has.
    pub columns: usize,
    /// The height at the centre of each cell, row by row from the south. It is `None` away from the ground.
    pub heights: Vec<Option<f32>>,
}

impl Scene<'_> {
    /// The floor whose ground is nearest above or below a position, as an index into [`floors`](Scene::floors).
    pub fn floor_at(self, [x, y, height]: [f64; 3]) -> usize {
        self.program().scene.floor_at([x, y], height) as usize
    }

    /// The height of a floor's ground at a point.
    pub fn height_at(self, floor: usize, point: [f64; 2]) -> f64 {
        assert!(floor < self.floors().len(), "there is no floor with the index {floor}");
        self.program().scene.height_at(floor as u32, point)
    }

    /// Gives `None` for a floor that is level all over.
    pub fn height_map(self, floor: usize) -> Option<HeightMap> {
        let floor = self.program().scene.floors.get(floor)?;
        let relief = floor.relief.as_ref().filter(|relief| !relief.facets.is_empty())?;
        let corners = || floor.walkable.iter().flat_map(|it| &it.outline).map(|&corner| DVec2::from(corner));
        let origin = corners().reduce(DVec2::min)?;
        let size = corners().reduce(DVec2::max)? - origin;
        let side = (size.element_product() / CELLS).sqrt().max(size.max_element() / 1000.0).max(FINEST);
        let [columns, rows] = (size / side).to_array().map(|count| count as usize + 1);
        let height = |cell: usize| {
            let centre = origin + (DVec2::new((cell % columns) as f64, (cell / columns) as f64) + 0.5) * side;
            let height = match relief.has_level_ground {
                true => floor.height_at(centre.into()),
                false => relief.sample_near(centre, 1.5 * side)?.height,
            };
            Some(height as f32)
        };
        Some(HeightMap {
            origin: origin.into(),
            side,
            columns,
            heights: (0..columns * rows).map(height).collect(),
        })
    }
}

/// Makes the file of a `WALKABLE MESH` or `NAVMESH` from a host's triangles. A vertex is x, y and height, and a triangle
/// has the indices of three vertices, in either order.
///
/// ```
/// let vertices = [[0.0, 0.0, 0.0], [20.0, 0.0, 4.0], [20.0, 10.0, 4.0], [0.0, 10.0, 0.0]];
/// let program = crowdc::Scripts::new()
///     .text("hill.obj", crowdc::mesh_file(&vertices, &[[0, 1, 2], [0, 2, 3]])?)
///     .text("hill.vic", r#"WALKABLE NAVMESH "hill.obj"  GROUP g AT (5 5) DOES NOTHING"#)
///     .compile()?;
/// let world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// assert!((world.agent(1)?.position[2] - 1.0).abs() < 1e-9);
/// # Ok::<(), crowdc::Error>(())
/// ```
pub fn mesh_file(vertices: &[[f64; 3]], triangles: &[[u32; 3]]) -> Result<Vec<u8>, Error> {
    let refuse = |why: String| Err(Error::new(ErrorKind::Argument, why));
    if let Some(at) = vertices.iter().position(|vertex| !vertex.iter().all(|part| part.is_finite())) {
        return refuse(format!("vertex {at} is {:?}, which is not finite", vertices[at]));
    }
    if let Some(at) = triangles.iter().position(|it| it.iter().any(|&index| index as usize >= vertices.len()))
    {
        return refuse(format!(
            "triangle {at} is {:?}, but there are {} vertices",
            triangles[at],
            vertices.len()
        ));
    }
    let mut text = String::new();
    for [x, y, height] in vertices {
        _ = writeln!(text, "v {x} {height} {}", -y);
    }
    for [a, b, c] in triangles.iter().map(|it| it.map(|index| u64::from(index) + 1)) {
        _ = writeln!(text, "f {a} {b} {c}");
    }
    Ok(text.into_bytes())
}
