//! The distances to one goal: carried up the tree once, and down to each leaf that is asked about.

use std::collections::BTreeMap;

use crowdc_geometry::Segment;
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::cells::{Hierarchy, lesser, relax};
use super::leaf::{Hop, Leaf, Node};
use crate::navmesh::mesh::Navmesh;
use crate::paths::window::Window;

/// For each cell that holds a piece of the goal, the distances within that cell from its separating nodes.
#[derive(Default)]
pub struct Labels(FxHashMap<u32, Vec<f32>>);

/// A node on the path to the goal.
#[derive(Copy, Clone)]
pub struct Waypoint {
    pub point: DVec2,
    pub triangle: u32,
    /// The cost from there to the goal.
    pub rest: f64,
}

/// The working memory of one question.
pub struct Distances<'a> {
    hierarchy: &'a Hierarchy,
    navmesh: &'a Navmesh,
    labels: &'a Labels,
    /// By cell, the distances from its front to the goal.
    fronts: FxHashMap<u32, Vec<f32>>,
}

/// The best walk on through one leaf.
#[derive(Copy, Clone)]
pub struct Stride {
    node: Node,
    hop: Hop,
    rest: f32,
}

impl Stride {
    pub fn cost(&self) -> f64 {
        f64::from(self.hop.cost) + f64::from(self.rest)
    }
}

impl Hierarchy {
    fn leaf_at(&self, triangle: u32) -> Option<(u32, &Leaf)> {
        let cell = (*self.leaves.get(triangle as usize)?)?;
        Some((cell, self.cells[cell as usize].leaf.as_ref()?))
    }

    pub fn label(&self, navmesh: &Navmesh, seeds: &[Window]) -> Labels {
        let mut by_leaf = BTreeMap::<u32, (&Leaf, Vec<Window>)>::new();
        for &seed in seeds {
            if let Some((cell, leaf)) = self.leaf_at(seed.entry.triangle()) {
                by_leaf.entry(cell).or_insert((leaf, Vec::new())).1.push(seed);
            }
        }
        let costs = |(leaf, seeds): (&Leaf, Vec<Window>)| -> Vec<f32> {
            leaf.measure(navmesh, self.clearance, &seeds).into_iter().map(|hop| hop.cost).collect()
        };
        let mut open: BTreeMap<_, _> = by_leaf.into_iter().map(|(cell, own)| (cell, costs(own))).collect();
        let mut labels = Labels::default();
        while let Some((index, mut front)) = open.pop_first() {
            let cell = &self.cells[index as usize];
            for node in 0..cell.separating {
                let so_far = front[node];
                relax(&mut front, so_far, cell.row(node));
            }
            if let Some(parent) = cell.parent {
                let size = self.cells[parent as usize].front();
                let above = open.entry(parent).or_insert_with(|| vec![f32::INFINITY; size]);
                for (&position, &cost) in cell.in_parent.iter().zip(&front[cell.separating..]) {
                    above[position as usize] = above[position as usize].min(cost);
                }
            }
            labels.0.insert(index, front[..cell.separating].to_vec());
        }
        labels
    }

    pub fn distances<'a>(&'a self, navmesh: &'a Navmesh, labels: &'a Labels) -> Distances<'a> {
        Distances { hierarchy: self, navmesh, labels, fronts: FxHashMap::default() }
    }
}

impl Distances<'_> {
    /// The first stride from a point. Returns `None` if there is no path, or if the point shares a leaf with the goal.
    pub fn set_out(&mut self, triangle: u32, from: DVec2) -> Option<Stride> {
        let (cell, leaf) = self.hierarchy.leaf_at(triangle).filter(|(cell, _)| !self.holds_goal(*cell))?;
        let seed = Window::seed(triangle, Segment::point(from));
        let hops = leaf.measure(self.navmesh, self.hierarchy.clearance, &[seed]);
        self.best_stride(cell, leaf, &hops, f32::INFINITY)
    }

    /// Follows the path until it has crossed so many triangles, counting from where the cost to the goal falls under
    /// `below`. Returns `None` if it comes to a leaf of the goal first.
    pub fn waypoint(&mut self, mut stride: Stride, below: f64, triangles: u32) -> Option<Waypoint> {
        let mut crossed = 0;
        loop {
            let Stride { node, hop, rest } = stride;
            crossed += if stride.cost() < below { u32::from(hop.triangles) } else { 0 };
            if crossed >= triangles {
                return Some(Waypoint { point: node.point, triangle: node.triangle, rest: rest.into() });
            }
            // A path may touch a node and stay on its side.
            let mut strides = [None; 2];
            for (stride, triangle) in strides.iter_mut().zip([node.beyond, node.triangle]) {
                let (cell, leaf) = self.hierarchy.leaf_at(triangle).filter(|it| !self.holds_goal(it.0))?;
                let index = leaf.nodes.binary_search_by_key(&node.id, |it| it.id).ok()?;
                *stride = self.best_stride(cell, leaf, leaf.hops_from(index), rest);
            }
            stride = strides.into_iter().flatten().min_by(|a, b| a.cost().total_cmp(&b.cost()))?;
        }
    }

    fn holds_goal(&self, cell: u32) -> bool {
        self.labels.0.contains_key(&cell)
    }

    /// It must end nearer to the goal than `below`, so that no rounding can lead in a circle.
    fn best_stride(&mut self, cell: u32, leaf: &Leaf, hops: &[Hop], below: f32) -> Option<Stride> {
        let strides = leaf.nodes.iter().zip(hops).zip(self.front(cell));
        strides
            .map(|((&node, &hop), &rest)| Stride { node, hop, rest })
            .filter(|stride| stride.rest < below && stride.hop.cost.is_finite())
            .min_by(|a, b| a.cost().total_cmp(&b.cost()))
    }

    fn front(&mut self, index: u32) -> &[f32] {
        if !self.fronts.contains_key(&index) {
            let cell = &self.hierarchy.cells[index as usize];
            let mut front = vec![f32::INFINITY; cell.front()];
            let (separating, border) = front.split_at_mut(cell.separating);
            if let Some(parent) = cell.parent {
                let above = self.front(parent);
                for (cost, &position) in border.iter_mut().zip(&cell.in_parent) {
                    *cost = above[position as usize];
                }
            }
            if let Some(within) = self.labels.0.get(&index) {
                separating.copy_from_slice(within);
            }
            for (node, cost) in separating.iter_mut().enumerate() {
                *cost = cost.min(least_sum(&cell.row(node)[cell.separating..], border));
            }
            self.fronts.insert(index, front);
        }
        &self.fronts[&index]
    }
}

/// The least `a[i] + b[i]`. It keeps several minima at once, so that the loop is vectorised.
fn least_sum(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 8;
    let ((a, rest_of_a), (b, rest_of_b)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut least = [f32::INFINITY; LANES];
    for (a, b) in a.iter().zip(b) {
        least = std::array::from_fn(|lane| lesser(a[lane] + b[lane], least[lane]));
    }
    rest_of_a.iter().zip(rest_of_b).map(|(a, b)| a + b).chain(least).fold(f32::INFINITY, lesser)
}
