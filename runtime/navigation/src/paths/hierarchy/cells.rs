//! Builds the tree of cells, and the distances that each cell keeps.

use crowdc_geometry::Clearance;

use super::dissection::Dissector;
use super::leaf::{Leaf, NodeId};
use crate::navmesh::mesh::Navmesh;

const LEAF_TRIANGLES: usize = 48;
/// The work on a cell grows with the cube of its nodes, so a plan with no short cuts gets no hierarchy.
const MOST_NODES: usize = 3000;

pub struct Hierarchy {
    pub(super) clearance: Clearance,
    /// Each comes after its halves.
    pub(super) cells: Vec<Cell>,
    /// By triangle, the index of its leaf among the cells.
    pub(super) leaves: Vec<Option<u32>>,
}

/// A cell's *front* is its nodes: first those that separate its halves, and then those on its border.
#[derive(Default)]
pub struct Cell {
    pub parent: Option<u32>,
    pub separating: usize,
    /// For each node on the border, its position in the parent's front.
    pub in_parent: Vec<u32>,
    /// For each separating node, a row with the distances within the cell to all of the front.
    rows: Vec<f32>,
    pub leaf: Option<Leaf>,
}

/// What a cell hands up to its parent.
struct Border {
    cell: usize,
    /// In rising order.
    nodes: Vec<NodeId>,
    /// A row for each node.
    distances: Vec<f32>,
}

impl Cell {
    pub fn front(&self) -> usize {
        self.separating + self.in_parent.len()
    }

    pub fn row(&self, node: usize) -> &[f32] {
        &self.rows[node * self.front()..][..self.front()]
    }
}

impl Hierarchy {
    /// `triangles` must be whole rooms. Returns `None` if they cannot be halved by short cuts.
    pub fn new(navmesh: &Navmesh, clearance: Clearance, triangles: &[u32]) -> Option<Hierarchy> {
        let mut hierarchy =
            Hierarchy { clearance, cells: Vec::new(), leaves: vec![None; navmesh.triangles.len()] };
        hierarchy.add_cell(navmesh, &mut Dissector::new(navmesh, clearance), triangles)?;
        Some(hierarchy)
    }

    fn add_cell(
        &mut self,
        navmesh: &Navmesh,
        dissector: &mut Dissector,
        triangles: &[u32],
    ) -> Option<Border> {
        if triangles.len() <= LEAF_TRIANGLES {
            return Some(self.add_leaf(navmesh, triangles));
        }
        let [first, second] = dissector.halve(triangles);
        let halves =
            [self.add_cell(navmesh, dissector, &first)?, self.add_cell(navmesh, dissector, &second)?];
        self.join(halves)
    }

    fn add_leaf(&mut self, navmesh: &Navmesh, triangles: &[u32]) -> Border {
        let cell = self.cells.len();
        for &triangle in triangles {
            self.leaves[triangle as usize] = Some(cell as u32);
        }
        let leaf = Leaf::new(navmesh, self.clearance, triangles);
        let nodes = leaf.nodes.iter().map(|node| node.id).collect();
        let distances = leaf.hops.iter().map(|hop| hop.cost).collect();
        self.cells.push(Cell { leaf: Some(leaf), ..Cell::default() });
        Border { cell, nodes, distances }
    }

    fn join(&mut self, halves: [Border; 2]) -> Option<Border> {
        let mut all = [&halves[0].nodes[..], &halves[1].nodes].concat();
        all.sort();
        let occurring = |times: usize| -> Vec<NodeId> {
            all.chunk_by(|a, b| a == b).filter(|same| same.len() == times).map(|same| same[0]).collect()
        };
        let (shared, nodes) = (occurring(2), occurring(1));
        let separating = shared.len();
        let front = separating + nodes.len();
        if front > MOST_NODES {
            return None;
        }

        let cell = self.cells.len();
        let mut rows = vec![f32::INFINITY; front * front];
        for half in &halves {
            let position = |id: &NodeId| {
                shared.binary_search(id).unwrap_or_else(|_| separating + nodes.partition_point(|it| it < id))
            };
            let in_parent: Vec<u32> = half.nodes.iter().map(|id| position(id) as u32).collect();
            for (&from, distances) in in_parent.iter().zip(half.distances.chunks(in_parent.len().max(1))) {
                let row = &mut rows[from as usize * front..][..front];
                for (&to, &distance) in in_parent.iter().zip(distances) {
                    row[to as usize] = row[to as usize].min(distance);
                }
            }
            self.cells[half.cell].parent = Some(cell as u32);
            self.cells[half.cell].in_parent = in_parent;
        }

        // Floyd and Warshall's algorithm. A path changes halves only at a separating node.
        for via in 0..separating {
            let onward = rows[via * front..][..front].to_vec();
            for row in rows.chunks_mut(front) {
                relax(row, row[via], &onward);
            }
        }
        let of_border = rows.chunks(front.max(1)).skip(separating);
        let distances = of_border.flat_map(|row| &row[separating..]).copied().collect();
        rows.truncate(separating * front);
        rows.shrink_to_fit();
        self.cells.push(Cell { separating, rows, ..Cell::default() });
        Some(Border { cell, nodes, distances })
    }
}

/// Lowers each distance to that by way of one node, which is `so_far` away and has the distances `onward`.
pub fn relax(distances: &mut [f32], so_far: f32, onward: &[f32]) {
    if so_far.is_finite() {
        for (distance, &rest) in distances.iter_mut().zip(onward) {
            *distance = lesser(so_far + rest, *distance);
        }
    }
}

/// Unlike `f32::min`, this is one vector instruction.
#[inline(always)]
pub fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
