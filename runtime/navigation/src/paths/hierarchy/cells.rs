//! Builds the tree of cells, and repairs it after a change.

use std::collections::BTreeMap;
use std::sync::Arc;

use crowdc_geometry::Clearance;
use glam::DVec2;

use super::dissection::Dissector;
use super::leaf::Leaf;
use super::tables::Table;
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::triangle::Portal;

const LEAF_TRIANGLES: usize = 48;

#[derive(Clone)]
pub struct Hierarchy {
    pub(super) clearance: Clearance,
    /// Each comes after its halves.
    pub(super) cells: Vec<Cell>,
    /// By triangle, the index of its leaf among the cells.
    pub(super) leaves: Vec<Option<u32>>,
}

#[derive(Clone)]
pub struct Cell {
    pub parent: Option<u32>,
    halves: Option<[u32; 2]>,
    /// For each node on the border, its position in the parent's front.
    pub in_parent: Arc<[u32]>,
    pub table: Arc<Table>,
}

impl Hierarchy {
    /// `triangles` must be whole rooms. Returns `None` if they cannot be halved by short cuts.
    pub fn new(navmesh: &Navmesh, clearance: Clearance, triangles: Vec<u32>) -> Option<Hierarchy> {
        let mut hierarchy =
            Hierarchy { clearance, cells: Vec::new(), leaves: vec![None; navmesh.triangles.len()] };
        hierarchy.add_cell(navmesh, &mut Dissector::new(navmesh, clearance), triangles)?;
        Some(hierarchy)
    }

    fn add_cell(&mut self, navmesh: &Navmesh, dissector: &mut Dissector, triangles: Vec<u32>) -> Option<u32> {
        let (halves, table) = if triangles.len() <= LEAF_TRIANGLES {
            for &triangle in &triangles {
                self.leaves[triangle as usize] = Some(self.cells.len() as u32);
            }
            (None, Table::of_leaf(Leaf::new(navmesh, self.clearance, triangles)))
        } else {
            let [first, second] = dissector.halve(&triangles);
            let halves =
                [self.add_cell(navmesh, dissector, first)?, self.add_cell(navmesh, dissector, second)?];
            (Some(halves), self.join(self.cells.len() as u32, halves)?)
        };
        self.cells.push(Cell { parent: None, halves, in_parent: Arc::default(), table: Arc::new(table) });
        Some(self.cells.len() as u32 - 1)
    }

    fn join(&mut self, parent: u32, halves: [u32; 2]) -> Option<Table> {
        let (table, positions) = Table::join(halves.map(|half| &*self.cells[half as usize].table))?;
        for (half, in_parent) in halves.into_iter().zip(positions) {
            self.cells[half as usize].parent = Some(parent);
            self.cells[half as usize].in_parent = in_parent.into();
        }
        Some(table)
    }

    /// The hierarchy of a navmesh that is aligned with this one's. It keeps the cuts, and shares all tables but those of
    /// the leaves at the `changed` triangles and of the cells above them.
    pub fn repaired(&self, before: &Navmesh, now: &Navmesh, changed: &[u32]) -> Option<Hierarchy> {
        let mut repaired = self.clone();
        repaired.leaves.resize(now.triangles.len(), None);
        let old_leaf = |triangle: u32| self.leaves.get(triangle as usize).copied().flatten();
        // Each cell that must be worked out again, with the new triangles that it gets.
        let mut stale = BTreeMap::<u32, Vec<u32>>::new();
        for &index in changed {
            let triangle = now.triangle(index);
            let beside = triangle.across.into_iter().filter(|&it| it != Portal::NONE).map(Portal::triangle);
            for leaf in beside.chain([index]).filter_map(old_leaf) {
                stale.entry(leaf).or_default();
            }
            let middle = triangle.corners.iter().sum::<DVec2>() / 3.0;
            let leaf = before.locate(middle).filter(|_| !triangle.is_void()).and_then(old_leaf);
            repaired.leaves[index as usize] = leaf;
            if let Some(leaf) = leaf {
                stale.entry(leaf).or_default().push(index);
            }
        }
        while let Some((index, mut triangles)) = stale.pop_first() {
            let cell = &self.cells[index as usize];
            let table = match cell.halves {
                Some(halves) => repaired.join(index, halves)?,
                None => {
                    let old = &cell.table.leaf.as_ref()?.triangles;
                    triangles.extend(old.iter().filter(|triangle| changed.binary_search(triangle).is_err()));
                    Table::of_leaf(Leaf::new(now, self.clearance, triangles))
                }
            };
            repaired.cells[index as usize].table = Arc::new(table);
            stale.extend(cell.parent.map(|parent| (parent, Vec::new())));
        }
        Some(repaired)
    }
}
