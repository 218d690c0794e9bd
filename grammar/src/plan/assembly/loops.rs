//! Finds what loose lines enclose, however they are ordered, and whether they meet at their ends or cross.

use std::collections::HashMap;

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::slice::FloatSlice;
use rstar::{AABB, Envelope};

use super::Leftovers;
use super::rings::{Edge, EdgeIndex, edges, mean_width, middle};
use crate::plan::Point;
use crate::plan::sketch::TOLERANCE;

/// Moves ends that nearly meet onto one point. Gives the number of that point for each line's two ends.
pub fn join_ends<'a>(lines: impl Iterator<Item = &'a mut Vec<Point>>) -> Vec<[usize; 2]> {
    let mut joints = Vec::<Point>::new();
    // The joints in each square of a grid. All that lie near a point are in the four squares around it.
    let mut squares = HashMap::<[i64; 2], Vec<usize>>::new();
    let square = |point: Point| point.map(|part| (part / (2.0 * TOLERANCE)).floor() as i64);
    let mut join = |end: &mut Point| {
        let [x, y] = square(end.map(|part| part - TOLERANCE));
        let around = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
        let near = around.iter().filter_map(|it| squares.get(it)).flatten().copied();
        let first =
            near.filter(|&joint| DVec2::from(joints[joint]).distance((*end).into()) <= TOLERANCE).min();
        let joint = first.unwrap_or_else(|| {
            squares.entry(square(*end)).or_default().push(joints.len());
            joints.push(*end);
            joints.len() - 1
        });
        *end = joints[joint];
        joint
    };
    lines.map(|line| [0, line.len() - 1].map(|end| join(&mut line[end]))).collect()
}

/// The outline of each space that the lines enclose. Each line has two points or more.
pub fn enclosed(mut lines: Vec<Vec<Point>>, leftovers: &mut Leftovers) -> Vec<Vec<Point>> {
    if lines.is_empty() {
        return Vec::new();
    }
    let joints = join_ends(lines.iter_mut());
    let mut neighbours = HashMap::<usize, Vec<usize>>::new();
    for &[first, last] in joints.iter().filter(|[first, last]| first != last) {
        neighbours.entry(first).or_default().push(last);
        neighbours.entry(last).or_default().push(first);
    }
    // An end that meets no other may have been meant to touch the side of a line, so the cut goes a little further.
    let mut cuts = lines.clone();
    for (cut, [first, last]) in cuts.iter_mut().zip(joints) {
        for joint in [last, first] {
            if let [.., before, end] = cut[..]
                && neighbours.get(&joint).is_some_and(|others| others.iter().all(|&it| it == others[0]))
            {
                let [before, end] = [before, end].map(DVec2::from);
                cut.push((end + (end - before).normalize_or_zero() * TOLERANCE).into());
            }
            cut.reverse();
        }
    }
    let bounds = AABB::from_points(cuts.iter().flatten());
    let ([x0, y0], [x1, y1]) = (bounds.lower().map(|it| it - 1.0), bounds.upper().map(|it| it + 1.0));
    let sheet = vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
    let inner = AABB::from_corners([x0 + 0.5, y0 + 0.5], [x1 - 0.5, y1 - 0.5]);
    let faces =
        sheet.slice_by(&cuts, FillRule::NonZero).into_iter().filter_map(|face| face.into_iter().next());
    // Lines that nearly lie on one another leave slivers between them.
    let is_space = |ring: &Vec<Point>| {
        ring.len() > 2
            && ring.iter().all(|corner| inner.contains_point(corner))
            && mean_width(ring) > TOLERANCE / 2.0
    };
    let outlines: Vec<_> = faces.filter(is_space).collect();
    let used = EdgeIndex::new(outlines.iter().flat_map(|ring| edges(ring)));
    let is_used =
        |line: &Vec<Point>| line.windows(2).any(|ends| used.touches(middle(Edge::new(ends[0], ends[1]))));
    leftovers.extend(lines.iter().filter(|line| !is_used(line)).map(|line| line[0]));
    outlines
}
