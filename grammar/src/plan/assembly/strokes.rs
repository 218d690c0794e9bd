//! Gives lines a width. A strip ends where its line does, so a gap in a wall keeps its width.

use std::collections::{HashMap, HashSet};

use glam::DVec2;
use i_overlay::mesh::stroke::offset::StrokeOffset;
use i_overlay::mesh::style::{LineJoin, StrokeStyle};

use super::loops::join_ends;
use crate::plan::Point;

/// A corner that is sharper than this, in radians, is cut off.
const SHARPEST_MITRE: f64 = 0.8;

pub struct Strip {
    /// Two or more.
    pub points: Vec<Point>,
    pub is_closed: bool,
    pub width: f64,
}

impl Strip {
    /// Outlines run counter-clockwise, and holes clockwise.
    pub fn rings(&self) -> Vec<Vec<Point>> {
        if let [from, to] = self.points[..] {
            let [from, to] = [from, to].map(DVec2::from);
            let left = (to - from).normalize_or_zero().perp() * self.width / 2.0;
            return vec![[from - left, to - left, to + left, from + left].map(Into::into).into()];
        }
        let style = StrokeStyle::new(self.width).line_join(LineJoin::Miter(SHARPEST_MITRE));
        self.points.stroke(style, self.is_closed).into_iter().flatten().collect()
    }
}

/// The rings of all strips, and of the corners at which two of them meet.
pub fn outlines(mut strips: Vec<Strip>) -> Vec<Vec<Point>> {
    let mut open: Vec<_> = strips.iter_mut().filter(|it| !it.is_closed).collect();
    let joints = join_ends(open.iter_mut().map(|strip| &mut strip.points));
    let mut corners = Vec::new();
    // For each joint, the point before it on the first strip that ends there, and that strip's width.
    let mut arrivals = HashMap::new();
    let mut seen = HashSet::new();
    for (strip, joints) in open.into_iter().zip(joints) {
        strip.points.dedup();
        let Some(before_last) = strip.points.len().checked_sub(2) else { continue };
        for (joint, (end, inner)) in joints.into_iter().zip([(0, 1), (before_last + 1, before_last)]) {
            let [end, inner] = [end, inner].map(|at| strip.points[at]);
            let &mut (other, width) = arrivals.entry(joint).or_insert((inner, strip.width));
            if other != inner && seen.insert((joint, inner.map(f64::to_bits))) {
                corners.push(Strip {
                    points: vec![other, end, inner],
                    is_closed: false,
                    width: strip.width.min(width),
                });
            }
        }
    }
    strips.iter().chain(&corners).filter(|it| it.points.len() > 1).flat_map(Strip::rings).collect()
}
