//! The distances that one cell keeps, and how they follow from those of its halves.

use super::leaf::{Leaf, NodeId};

/// The work on a cell grows with the cube of its nodes, so a plan with no short cuts gets no hierarchy.
const MOST_NODES: usize = 3000;

/// A cell's *front* is its nodes: first those that separate its halves, and then those on its border.
pub struct Table {
    pub separating: usize,
    /// In rising order.
    border: Vec<NodeId>,
    /// For each node of the front, a row with the distances within the cell to all of the front.
    rows: Vec<f32>,
    pub leaf: Option<Leaf>,
    /// Whether any walk between its leaves' nodes has a penalty.
    pub has_penalties: bool,
}

impl Table {
    pub fn of_leaf(leaf: Leaf) -> Table {
        Table {
            separating: 0,
            border: leaf.nodes.iter().map(|node| node.id).collect(),
            rows: leaf.hops.iter().map(|hop| hop.cost).collect(),
            has_penalties: leaf.hops.iter().any(|hop| hop.penalty > 0.0),
            leaf: Some(leaf),
        }
    }

    /// Also returns where the nodes on each half's border lie in the new front.
    pub fn join(halves: [&Table; 2]) -> Option<(Table, [Vec<u32>; 2])> {
        let mut all = [&halves[0].border[..], &halves[1].border].concat();
        all.sort();
        let occurring = |times: usize| -> Vec<NodeId> {
            all.chunk_by(|a, b| a == b).filter(|same| same.len() == times).map(|same| same[0]).collect()
        };
        let (shared, border) = (occurring(2), occurring(1));
        let separating = shared.len();
        let front = separating + border.len();
        if front > MOST_NODES {
            return None;
        }
        let position = |id: &NodeId| {
            shared.binary_search(id).unwrap_or_else(|_| separating + border.partition_point(|it| it < id))
                as u32
        };
        let positions: [Vec<u32>; 2] = halves.map(|half| half.border.iter().map(position).collect());

        let mut rows = vec![f32::INFINITY; front * front];
        for (half, positions) in halves.into_iter().zip(&positions) {
            for (node, &from) in (half.separating..).zip(positions) {
                let row = &mut rows[from as usize * front..][..front];
                for (&to, &distance) in positions.iter().zip(half.to_border(node)) {
                    row[to as usize] = lesser(distance, row[to as usize]);
                }
            }
        }
        // Floyd and Warshall's algorithm. A path changes halves only at a separating node.
        for via in 0..separating {
            let onward = rows[via * front..][..front].to_vec();
            for row in rows.chunks_mut(front) {
                relax(row, row[via], &onward);
            }
        }
        let has_penalties = halves.iter().any(|half| half.has_penalties);
        Some((Table { separating, border, rows, leaf: None, has_penalties }, positions))
    }

    pub fn front(&self) -> usize {
        self.separating + self.border.len()
    }

    pub fn row(&self, node: usize) -> &[f32] {
        &self.rows[node * self.front()..][..self.front()]
    }

    pub fn to_border(&self, node: usize) -> &[f32] {
        &self.row(node)[self.separating..]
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

/// The least `a[i] + b[i]`. It keeps several minima at once, so that the loop is vectorised.
pub fn least_sum(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 8;
    let ((a, rest_of_a), (b, rest_of_b)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut least = [f32::INFINITY; LANES];
    for (a, b) in a.iter().zip(b) {
        least = std::array::from_fn(|lane| lesser(a[lane] + b[lane], least[lane]));
    }
    let of_rest = rest_of_a.iter().zip(rest_of_b).map(|(a, b)| a + b).fold(f32::INFINITY, lesser);
    least.into_iter().fold(of_rest, lesser)
}

/// Unlike `f32::min`, this is one vector instruction.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
