//! A patch: a convex piece of ground.

use crowdc_geometry::{Bounds, Facet, Segment, clip_left, edges, triangle_area};
use glam::{DVec2, DVec3};

use crate::mesh::Triangle;

/// A ring with less area, in square metres, is only a line.
const NOTHING: f64 = 1e-9;

pub struct Patch {
    /// Counter-clockwise.
    pub ring: Vec<DVec2>,
    /// Its plane. That of a mesh's patch is rough.
    pub plane: Facet,
    /// The triangles of its true surface. A patch of a level floor has none.
    pub surface: Vec<Triangle>,
    /// The index of its level floor.
    pub flat: Option<usize>,
    /// Lines along which it meets no other, even if their edges coincide there.
    pub walls: Vec<Segment>,
    /// Whether its surface is only the back of some faces, as the top of a ceiling is.
    pub is_back: bool,
}

impl Patch {
    /// Gives `None` for a triangle that stands upright.
    pub fn new(triangle: Triangle) -> Option<Patch> {
        let plane = facet(triangle)?;
        Some(Patch {
            ring: plane.ring().to_vec(),
            plane,
            surface: Vec::new(),
            flat: None,
            walls: Vec::new(),
            is_back: false,
        })
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(&self.ring)
    }

    pub fn area(&self) -> f64 {
        area_of(&self.ring)
    }

    pub fn centre(&self) -> DVec3 {
        let centre = self.ring.iter().sum::<DVec2>() / self.ring.len() as f64;
        centre.extend(self.plane.height(centre))
    }
}

/// The triangle, turned to face up.
pub fn facet([a, b, c]: Triangle) -> Option<Facet> {
    let area = triangle_area([a, b, c].map(DVec3::truncate));
    (area.abs() > NOTHING)
        .then_some(Facet { corners: if area > 0.0 { [a, b, c] } else { [a, c, b] }, owner: 0 })
}

pub fn area_of(ring: &[DVec2]) -> f64 {
    edges(ring).map(|edge| triangle_area([ring[0], edge.from, edge.to])).sum()
}

/// What two convex rings share, if it has an area.
pub fn shared(ring: &[DVec2], other: &[DVec2]) -> Option<Vec<DVec2>> {
    let mut shared = edges(other).fold(ring.to_vec(), |ring, line| clip_left(&ring, line));
    shared.dedup();
    if shared.len() > 1 && shared.first() == shared.last() {
        shared.pop();
    }
    (area_of(&shared) > NOTHING).then_some(shared)
}

/// The part of an outline of any shape that lies in a convex ring, with its area, if it has one.
pub fn clip(outline: &[DVec2], ring: &[DVec2]) -> Option<(Vec<DVec2>, f64)> {
    let piece = edges(ring).fold(outline.to_vec(), |outline, line| clip_left(&outline, line));
    let area = area_of(&piece).abs();
    (area > NOTHING).then_some((piece, area))
}

/// The triangles of a convex ring that lies in a plane.
pub fn fan(ring: &[DVec2], plane: &Facet) -> impl Iterator<Item = Triangle> {
    let lifted = |point: DVec2| point.extend(plane.height(point));
    ring[1..].windows(2).map(move |pair| [ring[0], pair[0], pair[1]].map(lifted))
}

/// The triangles of an outline and its holes. The corners are x, y and height.
pub fn triangulate(outline: &[DVec3], holes: &[Vec<DVec3>]) -> Vec<Triangle> {
    let mut corners = outline.to_vec();
    let mut starts = Vec::new();
    for hole in holes {
        starts.push(corners.len() as u32);
        corners.extend(hole);
    }
    let mut indices: Vec<u32> = Vec::new();
    let flattened = corners.iter().map(|corner| (corner - outline[0]).truncate().to_array());
    earcut::Earcut::new().earcut(flattened, &starts, &mut indices);
    indices.chunks_exact(3).map(|it| [0, 1, 2].map(|at| corners[it[at] as usize])).collect()
}

/// A box along an edge, from so many metres to its right to so many to its left.
pub fn strip(edge: Segment, right: f64, left: f64) -> Vec<DVec2> {
    let normal = edge.left_normal();
    vec![
        edge.from - normal * right,
        edge.to - normal * right,
        edge.to + normal * left,
        edge.from + normal * left,
    ]
}

/// The squares of a grid that a convex ring touches, as columns and rows.
pub fn squares(ring: &[DVec2], side: f64, margin: f64) -> impl Iterator<Item = [i64; 2]> {
    let range = move |least: f64, most: f64| {
        ((least - margin) / side).floor() as i64..=((most + margin) / side).floor() as i64
    };
    let bounds = Bounds::of(ring);
    range(bounds.min.y, bounds.max.y).flat_map(move |row| {
        let [bottom, top] = [row as f64 * side - margin, (row + 1) as f64 * side + margin];
        let within = |edge: Segment| {
            let span = crowdc_geometry::Span::WHOLE.keep(edge.from.y - bottom, edge.to.y - bottom);
            let span = span.keep(top - edge.from.y, top - edge.to.y);
            (span.start <= span.end).then(|| edge.part(span))
        };
        let bounds =
            edges(ring).filter_map(within).fold(Bounds::EMPTY, |all, it| all.with(it.from).with(it.to));
        let columns = (!bounds.is_empty()).then(|| range(bounds.min.x, bounds.max.x));
        columns.into_iter().flatten().map(move |column| [column, row])
    })
}

pub fn square([column, row]: [i64; 2], side: f64) -> Bounds {
    let least = DVec2::new(column as f64, row as f64);
    Bounds { min: least * side, max: (least + 1.0) * side }
}
