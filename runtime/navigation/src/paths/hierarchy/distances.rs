//! The distances to one goal: carried up the tree once, and down to each leaf that is asked about.

use std::collections::BTreeMap;

use crowdc_geometry::Segment;
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::cells::Hierarchy;
use super::leaf::{Hop, Leaf, Node};
use super::tables::{least_sum, relax};
use crate::navmesh::mesh::Navmesh;
use crate::paths::window::Window;

/// For each cell that holds a piece of the goal, the distances within that cell from its separating nodes.
#[derive(Default)]
pub struct Labels(FxHashMap<u32, Vec<f32>>);

/// The working memory of one question.
pub struct Distances<'a> {
    hierarchy: &'a Hierarchy,
    navmesh: &'a Navmesh,
    labels: &'a Labels,
    /// By cell, the distances from its front to the goal.
    fronts: FxHashMap<u32, Vec<f32>>,
}

/// The best walk on through one leaf, to a node on its border.
#[derive(Copy, Clone)]
pub struct Stride {
    node: Node,
    hop: Hop,
    rest: f32,
}

impl Stride {
    /// A seed at the node where it ends.
    pub fn seed(&self) -> Window {
        Window::seed(self.node.triangle, Segment::point(self.node.point))
    }

    /// A stride of no length at that node.
    fn at_end(self) -> Stride {
        Stride { hop: Hop { cost: 0.0, penalty: 0.0, triangles: 0 }, ..self }
    }

    /// From its start to the goal.
    pub fn cost(&self) -> f64 {
        f64::from(self.hop.cost) + f64::from(self.rest)
    }
}

impl Hierarchy {
    fn leaf_at(&self, triangle: u32) -> Option<(u32, &Leaf)> {
        let cell = (*self.leaves.get(triangle as usize)?)?;
        Some((cell, self.cells[cell as usize].table.leaf.as_ref()?))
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
            for node in 0..cell.table.separating {
                let so_far = front[node];
                relax(&mut front, so_far, cell.table.row(node));
            }
            if let Some(parent) = cell.parent {
                let size = self.cells[parent as usize].table.front();
                let above = open.entry(parent).or_insert_with(|| vec![f32::INFINITY; size]);
                for (&position, &cost) in cell.in_parent.iter().zip(&front[cell.table.separating..]) {
                    above[position as usize] = above[position as usize].min(cost);
                }
            }
            labels.0.insert(index, front[..cell.table.separating].to_vec());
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
    /// `below`. Gives a stride of no length there, or `None` if it comes to a leaf of the goal first.
    pub fn advance(&mut self, mut stride: Stride, below: f64, triangles: u32) -> Option<Stride> {
        let mut crossed = 0;
        loop {
            crossed += if stride.cost() < below { u32::from(stride.hop.triangles) } else { 0 };
            if crossed >= triangles {
                return Some(stride.at_end());
            }
            stride = self.stride_after(stride)?;
        }
    }

    /// The cost from the start of a stride to the goal, less the penalties up to the goal's leaf.
    pub fn length(&mut self, stride: Stride) -> f64 {
        let has_penalties = self.hierarchy.cells.last().is_some_and(|root| root.table.has_penalties);
        let next = |&stride: &Stride| if has_penalties { self.stride_after(stride) } else { None };
        let penalties: f32 = std::iter::successors(Some(stride), next).map(|it| it.hop.penalty).sum();
        stride.cost() - f64::from(penalties)
    }

    /// Returns `None` at a leaf of the goal.
    fn stride_after(&mut self, Stride { node, rest, .. }: Stride) -> Option<Stride> {
        // A path may touch a node and stay on its side.
        let mut strides = [None; 2];
        for (stride, triangle) in strides.iter_mut().zip([node.beyond, node.triangle]) {
            let (cell, leaf) = self.hierarchy.leaf_at(triangle).filter(|it| !self.holds_goal(it.0))?;
            let index = leaf.nodes.binary_search_by_key(&node.id, |it| it.id).ok()?;
            *stride = self.best_stride(cell, leaf, leaf.hops_from(index), rest);
        }
        strides.into_iter().flatten().min_by(|a, b| a.cost().total_cmp(&b.cost()))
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
            let mut front = vec![f32::INFINITY; cell.table.front()];
            let (separating, border) = front.split_at_mut(cell.table.separating);
            if let Some(parent) = cell.parent {
                let above = self.front(parent);
                for (cost, &position) in border.iter_mut().zip(cell.in_parent.iter()) {
                    *cost = above[position as usize];
                }
            }
            if let Some(within) = self.labels.0.get(&index) {
                separating.copy_from_slice(within);
            }
            for (node, cost) in separating.iter_mut().enumerate() {
                *cost = cost.min(least_sum(cell.table.to_border(node), border));
            }
            self.fronts.insert(index, front);
        }
        &self.fronts[&index]
    }
}
