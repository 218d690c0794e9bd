//! Halves a set of triangles along a short cut.

use crowdc_geometry::Clearance;

use super::leaf::node_offsets;
use crate::navmesh::mesh::Navmesh;

const OUTSIDE: u32 = u32::MAX;

pub struct Dissector<'a> {
    navmesh: &'a Navmesh,
    /// By triangle and side, how many nodes a cut there would need.
    weights: Vec<[u8; 3]>,
    /// By triangle, its position in the order that is being tried.
    ranks: Vec<u32>,
}

impl<'a> Dissector<'a> {
    pub fn new(navmesh: &'a Navmesh, clearance: Clearance) -> Dissector<'a> {
        let weight =
            |width: f32| if width < clearance.width() { 0 } else { node_offsets(width).count() as u8 };
        let weights = navmesh.triangles.iter().map(|triangle| triangle.widths.map(weight)).collect();
        Dissector { navmesh, weights, ranks: vec![OUTSIDE; navmesh.triangles.len()] }
    }

    /// Cuts across x or across y, near the middle, wherever that needs the fewest nodes.
    pub fn halve(&mut self, triangles: &[u32]) -> [Vec<u32>; 2] {
        let [a, b] = [0, 1].map(|axis| self.best_cut(triangles, axis));
        let (_, count, mut first) = if a.0 <= b.0 { a } else { b };
        let second = first.split_off(count);
        [first, second]
    }

    /// The cut's weight, the number of triangles before it, and all triangles in order along the axis.
    fn best_cut(&mut self, triangles: &[u32], axis: usize) -> (i64, usize, Vec<u32>) {
        let along = |index: u32| self.navmesh.triangle(index).corners.iter().map(|it| it[axis]).sum::<f64>();
        let mut keyed: Vec<(f64, u32)> = triangles.iter().map(|&index| (along(index), index)).collect();
        keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let order: Vec<u32> = keyed.into_iter().map(|(_, index)| index).collect();
        for (rank, &index) in (0..).zip(&order) {
            self.ranks[index as usize] = rank;
        }

        let fewest = (order.len() * 3 / 8).max(1);
        let mut weight = 0;
        let mut best = (i64::MAX, 0, fewest);
        for (rank, &index) in order[..order.len() - fewest].iter().enumerate() {
            let sides = self.navmesh.triangle(index).across.into_iter().zip(self.weights[index as usize]);
            for (portal, nodes) in sides.filter(|&(_, nodes)| nodes > 0) {
                match self.ranks[portal.triangle() as usize] {
                    OUTSIDE => {}
                    other if other as usize > rank => weight += i64::from(nodes),
                    _ => weight -= i64::from(nodes),
                }
            }
            let count = rank + 1;
            if count >= fewest {
                best = best.min((weight, count.abs_diff(order.len() / 2), count));
            }
        }
        for &index in &order {
            self.ranks[index as usize] = OUTSIDE;
        }
        (best.0, best.2, order)
    }
}
