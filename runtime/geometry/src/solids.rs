//! Triangles in space, in a bounding volume hierarchy that tells whether they hide one point from another.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use glam::DVec3;

const LEAF_SIZE: usize = 4;

pub struct Solids {
    triangles: Vec<[DVec3; 3]>,
    /// It is built when somebody first looks.
    tree: OnceLock<Tree>,
}

struct Tree {
    /// A node's first child follows it.
    nodes: Vec<Node>,
    order: Vec<u32>,
}

struct Node {
    least: DVec3,
    most: DVec3,
    /// A leaf's part of `order`. Other nodes have none.
    members: Range<u32>,
    /// The node after all of this one's descendants.
    next: u32,
}

impl Solids {
    pub fn new(triangles: Vec<[DVec3; 3]>) -> Solids {
        Solids { triangles, tree: OnceLock::new() }
    }

    /// Whether any triangle lies between two points.
    pub fn hide(&self, from: DVec3, to: DVec3) -> bool {
        let Tree { nodes, order } = self.tree.get_or_init(|| {
            let mut tree = Tree { nodes: Vec::new(), order: (0..self.triangles.len() as u32).collect() };
            tree.add_node(&self.triangles, 0..self.triangles.len());
            tree
        });
        let along = to - from;
        let inverse = along.recip().clamp(DVec3::splat(-1e30), DVec3::splat(1e30));
        let mut at = 0;
        while let Some(node) = nodes.get(at) {
            let [one, other] = [node.least, node.most].map(|corner| (corner - from) * inverse);
            if one.min(other).max_element().max(0.0) > one.max(other).min_element().min(1.0) {
                at = node.next as usize;
                continue;
            }
            if node.members.clone().any(|it| is_hit(self.triangles[order[it as usize] as usize], from, along))
            {
                return true;
            }
            at += 1;
        }
        false
    }
}

impl Tree {
    fn add_node(&mut self, triangles: &[[DVec3; 3]], range: Range<usize>) {
        let members = &mut self.order[range.clone()];
        let corners = members.iter().flat_map(|&index| triangles[index as usize]);
        let [least, most] = corners
            .fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[least, most], it| [least.min(it), most.max(it)]);
        let own = self.nodes.len();
        // A ray that runs along a face of a box must not miss it.
        self.nodes.push(Node { least: least - 1e-6, most: most + 1e-6, members: 0..0, next: 0 });
        if members.len() <= LEAF_SIZE {
            self.nodes[own].members = range.start as u32..range.end as u32;
        } else {
            let axis = (most - least).max_position();
            let middle = |&index: &u32| triangles[index as usize].iter().map(|it| it[axis]).sum::<f64>();
            let half = members.len() / 2;
            members.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
            self.add_node(triangles, range.start..range.start + half);
            self.add_node(triangles, range.start + half..range.end);
        }
        self.nodes[own].next = self.nodes.len() as u32;
    }
}

/// By signed volumes, which two triangles share along an edge. So no ray slips between them.
fn is_hit(corners: [DVec3; 3], from: DVec3, along: DVec3) -> bool {
    let [a, b, c] = corners.map(|corner| corner - from);
    let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|normal| normal.dot(along));
    let normal = (b - a).cross(c - a);
    (sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0))
        && (0.0..=1.0).contains(&(normal.dot(a) / normal.dot(along)))
}

impl fmt::Debug for Solids {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Solids").field("triangles", &self.triangles.len()).finish_non_exhaustive()
    }
}
