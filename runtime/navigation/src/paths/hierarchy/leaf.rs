//! A leaf of the hierarchy: a few dozen triangles, the nodes on their border, and the walks between those.

use crowdc_geometry::{Clearance, Segment};
use glam::DVec2;

use crate::costs::squeeze_penalty;
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::triangle::Portal;
use crate::paths::search::Search;
use crate::paths::window::Window;

/// A node keeps this many metres from the end of its portal, so that no two nodes coincide.
const INSET: f64 = 0.04;
/// The metres from the first node of a portal to the second. Each further gap is longer, because a path that
/// crosses far from any corner loses little by a step aside.
const FIRST_GAP: f64 = 4.0;
const GROWTH: f64 = 1.3;
const MOST_FROM_EACH_END: usize = 18;

/// The lower of its portal's two numbers, and its position along that side. Both leaves name it alike.
pub type NodeId = (Portal, u8);

#[derive(Copy, Clone)]
pub struct Node {
    pub id: NodeId,
    pub point: DVec2,
    /// The triangle at the node that belongs to this leaf, and the one beyond.
    pub triangle: u32,
    pub beyond: u32,
    /// Half of the portal's penalty. The leaf beyond counts the other half.
    toll: f32,
}

/// The shortest walk to a node within its leaf.
#[derive(Copy, Clone)]
pub struct Hop {
    /// It is infinite if there is none.
    pub cost: f32,
    /// The part of the cost that is for squeezing through gaps.
    pub penalty: f32,
    pub triangles: u16,
}

pub struct Leaf {
    pub triangles: Vec<u32>,
    /// In the order of their ids.
    pub nodes: Vec<Node>,
    /// The portals that lead out of the leaf.
    fence: Vec<Portal>,
    /// A row for each node.
    pub hops: Vec<Hop>,
}

impl Leaf {
    pub fn new(navmesh: &Navmesh, clearance: Clearance, triangles: Vec<u32>) -> Leaf {
        let mut leaf = Leaf { triangles, nodes: Vec::new(), fence: Vec::new(), hops: Vec::new() };
        for &index in &leaf.triangles {
            let triangle = navmesh.triangle(index);
            for (side, (across, width)) in triangle.across.into_iter().zip(triangle.widths).enumerate() {
                if width < clearance.width() || leaf.triangles.contains(&across.triangle()) {
                    continue;
                }
                leaf.fence.push(across);
                let portal = across.min(Portal::new(index, side));
                let edge = navmesh.triangle(portal.triangle()).side(portal.side());
                leaf.nodes.extend((0..).zip(node_offsets(width)).map(|(rank, offset)| Node {
                    id: (portal, rank),
                    point: point_along(edge, offset),
                    triangle: index,
                    beyond: across.triangle(),
                    toll: squeeze_penalty(clearance, width) / 2.0,
                }));
            }
        }
        leaf.nodes.sort_unstable_by_key(|node| node.id);
        let row = |node: &Node| {
            let hops =
                leaf.measure(navmesh, clearance, &[Window::seed(node.triangle, Segment::point(node.point))]);
            let toll = node.toll;
            hops.into_iter().map(move |hop| Hop { cost: hop.cost + toll, penalty: hop.penalty + toll, ..hop })
        };
        leaf.hops = leaf.nodes.iter().flat_map(row).collect();
        leaf
    }

    pub fn hops_from(&self, node: usize) -> &[Hop] {
        &self.hops[node * self.nodes.len()..][..self.nodes.len()]
    }

    /// The walk to each node from the nearest of some seeds in the leaf.
    pub fn measure(&self, navmesh: &Navmesh, clearance: Clearance, seeds: &[Window]) -> Vec<Hop> {
        Search::with(|search| {
            search.start(navmesh, clearance, None, false);
            search.bypass(&self.fence);
            for &seed in seeds {
                search.seed(seed);
            }
            let mut best = vec![(f64::INFINITY, u32::MAX); self.nodes.len()];
            while let Some(index) = search.advance(navmesh) {
                let window = &search.windows[index as usize];
                for (node, best) in self.nodes.iter().zip(&mut best) {
                    if node.triangle == window.entry.triangle() {
                        let cost = window.cost_from(node.point);
                        *best = if cost < best.0 { (cost, index) } else { *best };
                    }
                }
            }
            let window = |index: u32| search.windows.get(index as usize);
            let hop = |(node, (cost, last)): (&Node, (f64, u32))| Hop {
                cost: cost as f32 + node.toll,
                penalty: window(last).map_or(0.0, |it| it.penalty) + node.toll,
                triangles: std::iter::successors(window(last), |it| window(it.parent)).count() as u16,
            };
            self.nodes.iter().zip(best).map(hop).collect()
        })
    }
}

/// Where the nodes of a portal lie: in metres from its start, or if negative from its end.
pub fn node_offsets(width: f32) -> impl Iterator<Item = f64> {
    let half = f64::from(width) / 2.0;
    let first = (INSET.min(half / 2.0), FIRST_GAP);
    let offsets = std::iter::successors(Some(first), |&(offset, gap)| Some((offset + gap, GROWTH * gap)));
    offsets
        .map(|(offset, _)| offset)
        .take_while(move |&it| it < half)
        .take(MOST_FROM_EACH_END)
        .flat_map(|it| [it, -it])
}

fn point_along(edge: Segment, offset: f64) -> DVec2 {
    let end = if offset < 0.0 { edge.to } else { edge.from };
    end + edge.along().normalize_or_zero() * offset
}
