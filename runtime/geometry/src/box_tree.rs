//! A bounding volume hierarchy over boxes that stand still, which finds the items nearest to a point.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use glam::DVec2;

use crate::bounds::Bounds;

const LEAF_SIZE: usize = 8;

#[derive(Default)]
pub struct BoxTree {
    /// The root is the first.
    nodes: Vec<Node>,
    items: Vec<(u32, Bounds)>,
}

struct Node {
    bounds: Bounds,
    items: Range<usize>,
    children: Option<[u32; 2]>,
}

/// A node or an item that a search has come to.
struct Lead {
    distance: f64,
    is_item: bool,
    index: u32,
}

impl BoxTree {
    pub fn new(items: impl IntoIterator<Item = (u32, Bounds)>) -> BoxTree {
        let mut tree = BoxTree { nodes: Vec::new(), items: items.into_iter().collect() };
        tree.add_node(0..tree.items.len());
        tree
    }

    fn add_node(&mut self, range: Range<usize>) -> u32 {
        let index = self.nodes.len();
        let items = &mut self.items[range.clone()];
        let bounds = Bounds::of(items.iter().flat_map(|(_, bounds)| [&bounds.min, &bounds.max]));
        self.nodes.push(Node { bounds, items: range.clone(), children: None });
        if items.len() > LEAF_SIZE {
            let spread = items.iter().fold(Bounds::EMPTY, |all, (_, own)| all.with(own.centre())).size();
            let axis = usize::from(spread.y > spread.x);
            let half = items.len() / 2;
            items.select_nth_unstable_by(half, |a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
            let halves = [range.start..range.start + half, range.start + half..range.end];
            self.nodes[index].children = Some(halves.map(|half| self.add_node(half)));
        }
        index as u32
    }

    /// All items with their `distance`, the least first, and of equal ones the lowest item. An item's distance may be
    /// up to `slack` less than that from the point to its box. Only the items that are taken cost much work.
    pub fn nearest_first(
        &self,
        point: DVec2,
        slack: f64,
        distance: impl Fn(u32) -> f64,
    ) -> impl Iterator<Item = (f64, u32)> {
        let lead = move |index: u32| Lead {
            distance: self.nodes[index as usize].bounds.distance(point) - slack,
            is_item: false,
            index,
        };
        let mut open = BinaryHeap::with_capacity(4 * LEAF_SIZE);
        open.extend((!self.items.is_empty()).then(|| lead(0)));
        std::iter::from_fn(move || {
            loop {
                let nearest = open.pop()?;
                if nearest.is_item {
                    return Some((nearest.distance, nearest.index));
                }
                let node = &self.nodes[nearest.index as usize];
                match node.children {
                    Some(children) => open.extend(children.map(lead)),
                    None => open.extend(self.items[node.items.clone()].iter().map(|&(index, _)| Lead {
                        distance: distance(index),
                        is_item: true,
                        index,
                    })),
                }
            }
        })
    }

    /// The least `distance` of any item, which is infinite if there is none. `slack` is as for `nearest_first`.
    pub fn least(&self, point: DVec2, slack: f64, distance: impl Fn(u32) -> f64) -> f64 {
        let mut least = f64::INFINITY;
        self.search(point, f64::INFINITY, |item| {
            least = least.min(distance(item));
            least + slack
        });
        least
    }

    /// Whether `test` holds for any item whose box is no further than `range` from the point.
    pub fn any_within(&self, point: DVec2, range: f64, mut test: impl FnMut(u32) -> bool) -> bool {
        let mut is_found = false;
        self.search(point, range, |item| {
            is_found = test(item);
            if is_found { -1.0 } else { range }
        });
        is_found
    }

    /// Visits the items whose boxes are within `range`, the nearer ones mostly first. Each visit gives the range from
    /// then on.
    pub fn search(&self, point: DVec2, mut range: f64, mut visit: impl FnMut(u32) -> f64) {
        if let Some(root) = self.nodes.first() {
            self.search_below(root, point, &mut range, &mut visit);
        }
    }

    fn search_below(&self, node: &Node, point: DVec2, range: &mut f64, visit: &mut impl FnMut(u32) -> f64) {
        let Some(children) = node.children else {
            for &(item, bounds) in &self.items[node.items.clone()] {
                if bounds.distance(point) <= *range {
                    *range = visit(item);
                }
            }
            return;
        };
        let [a, b] =
            children.map(|child| &self.nodes[child as usize]).map(|it| (it.bounds.distance(point), it));
        for (distance, child) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
            if distance <= *range {
                self.search_below(child, point, range, visit);
            }
        }
    }
}

/// The greatest is taken first. A node goes before an item that is as near, since it may hold a lower one.
impl Ord for Lead {
    fn cmp(&self, other: &Lead) -> Ordering {
        let by_distance = other.distance.total_cmp(&self.distance);
        by_distance.then((other.is_item, other.index).cmp(&(self.is_item, self.index)))
    }
}

impl PartialOrd for Lead {
    fn partial_cmp(&self, other: &Lead) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Lead {
    fn eq(&self, other: &Lead) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Lead {}
