//! Finds which outlines lie within which.

use std::cell::OnceCell;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, Envelope, RTree, RTreeObject};

use super::rings::{EdgeIndex, edges, shared_area, signed_area};
use crate::plan::sketch::TOLERANCE;
use crate::plan::{Fault, MAX_NESTING, Point, Polygon};

/// An obstacle that has this share of its area in the rooms between walls stands in them, and is no room itself.
const IN_A_ROOM: f64 = 0.1;

pub struct Nest {
    pub outlines: Vec<Outline>,
    /// The boxes of the outlines that are no copies, a little enlarged.
    boxes: RTree<GeomWithData<Rectangle<Point>, usize>>,
}

pub struct Outline {
    pub ring: Vec<Point>,
    /// How many outlines it lies within.
    pub depth: usize,
    /// Whether it only repeats another, as the boundary of a hatch does.
    pub is_copy: bool,
    /// The smallest outline around it.
    parent: Option<usize>,
    area: f64,
    index: OnceCell<EdgeIndex>,
}

impl Outline {
    fn index(&self) -> &EdgeIndex {
        self.index.get_or_init(|| EdgeIndex::new(edges(&self.ring)))
    }
}

impl Nest {
    /// The outlines keep their order. Those that only overlap do not lie within one another.
    pub fn new(rings: Vec<Vec<Point>>) -> Result<Nest, Fault> {
        Nest::of(rings, false)
    }

    /// Among solids, a partition that runs from a room into its wall counts as within that room.
    pub fn of(rings: Vec<Vec<Point>>, is_solid: bool) -> Result<Nest, Fault> {
        let outline = |ring: Vec<Point>| {
            let area = signed_area(&ring).abs();
            Outline { ring, depth: 0, is_copy: false, parent: None, area, index: OnceCell::new() }
        };
        let mut nest = Nest { outlines: rings.into_iter().map(outline).collect(), boxes: RTree::new() };
        let mut largest_first: Vec<_> = (0..nest.outlines.len()).collect();
        largest_first.sort_by(|&a, &b| nest.outlines[b].area.total_cmp(&nest.outlines[a].area));
        for own in largest_first {
            let outline = &nest.outlines[own];
            let bounds = AABB::from_points(&outline.ring);
            let parent = nest.smallest_around(bounds, |other| other.holds_ring(&outline.ring));
            let around = parent.map(|parent| &nest.outlines[parent]);
            let is_copy =
                around.is_some_and(|it| it.ring.iter().all(|&corner| outline.index().touches(corner)));
            let mut depth = around.map_or(0, |it| it.depth + 1);
            if is_solid && !is_copy && depth % 2 == 1 && nest.stands_in_rooms(outline, bounds, depth) {
                depth += 1;
            }
            if depth > MAX_NESTING {
                let message = format!("has outlines within outlines more than {MAX_NESTING} deep");
                return Err(Fault::new("too-deep", message, "leave out contour lines and shading"));
            }
            let outline = &mut nest.outlines[own];
            (outline.parent, outline.depth, outline.is_copy) = (parent, depth, is_copy);
            if !is_copy {
                let [least, most] =
                    [bounds.lower().map(|it| it - TOLERANCE), bounds.upper().map(|it| it + TOLERANCE)];
                nest.boxes.insert(GeomWithData::new(Rectangle::from_corners(least, most), own));
            }
        }
        Ok(nest)
    }

    fn stands_in_rooms(&self, outline: &Outline, bounds: AABB<Point>, depth: usize) -> bool {
        let near = self.boxes.locate_in_envelope_intersecting(bounds).map(|it| &self.outlines[it.data]);
        let rooms = near.filter(|other| other.depth == depth);
        rooms.map(|room| shared_area(&room.ring, &outline.ring)).sum::<f64>() >= IN_A_ROOM * outline.area
    }

    fn smallest_around(&self, bounds: AABB<Point>, holds: impl Fn(&EdgeIndex) -> bool) -> Option<usize> {
        let boxes = self.boxes.locate_all_at_point(bounds.lower());
        let mut around: Vec<_> =
            boxes.filter(|it| it.envelope().contains_envelope(&bounds)).map(|it| it.data).collect();
        around.sort_by(|&a, &b| self.outlines[a].area.total_cmp(&self.outlines[b].area).then(a.cmp(&b)));
        around.into_iter().find(|&other| holds(self.outlines[other].index()))
    }

    /// The smallest outline that holds a point.
    pub fn at(&self, point: Point) -> Option<usize> {
        self.smallest_around(AABB::from_point(point), |outline| outline.holds(point))
    }

    /// An outline within another is a hole in it, and one within a hole is an island.
    pub fn polygons(self) -> Vec<Polygon> {
        let mut polygons = vec![Polygon { outline: Vec::new(), holes: Vec::new() }; self.outlines.len()];
        for (own, outline) in self.outlines.into_iter().enumerate().filter(|(_, it)| !it.is_copy) {
            match outline.parent.filter(|_| outline.depth % 2 == 1) {
                Some(parent) => polygons[parent].holes.push(outline.ring),
                None => polygons[own].outline = outline.ring,
            }
        }
        polygons.retain(|polygon| !polygon.outline.is_empty());
        polygons
    }
}
