//! Where floors that were cut from one surface meet, and which of them a point lies on.

use crowdc_geometry::{Bounds, Location, Seam, Segment};
use glam::DVec2;
use smallvec::{SmallVec, smallvec};

use super::Plan;

/// Seams that lie within this many metres of each other are one border.
const TOGETHER: f64 = 8.0;

/// Some seams between the same two floors.
pub struct Border {
    pub floors: [u16; 2],
    pub bounds: Bounds,
}

impl Border {
    pub(super) fn all(seams: &[Seam]) -> Vec<Border> {
        let mut borders: Vec<Border> = Vec::new();
        for seam in seams {
            let floors = seam.floors.map(|floor| floor as u16);
            let Segment { from, to } = seam.edge;
            match borders.iter_mut().find(|it| it.floors == floors && it.bounds.distance(from) <= TOGETHER) {
                Some(border) => border.bounds = border.bounds.with(from).with(to),
                None => borders.push(Border { floors, bounds: Bounds::of(&[from, to]) }),
            }
        }
        borders
    }
}

impl Plan {
    /// The floor that a point of this floor's ground belongs to. That is another one in a margin.
    pub fn owner(&self, floor: u16, point: DVec2) -> u16 {
        let storey = &self.storeys[usize::from(floor)];
        let relief = storey.relief.as_ref().filter(|_| !storey.seams.is_empty());
        relief.and_then(|relief| relief.sample(point)).map_or(floor, |sample| sample.owner as u16)
    }

    /// Where a path next leaves a floor by a seam, from some share of it on: that share, and the floor beyond.
    pub(crate) fn next_seam(&self, floor: u16, path: Segment, start: f64) -> Option<(f64, u16)> {
        let crossing = |seam: &Seam| {
            let [from, to] = [path.from, path.to].map(|end| seam.edge.side(end));
            let passes =
                from >= 0.0 && to < 0.0 && path.side(seam.edge.from) * path.side(seam.edge.to) <= 0.0;
            Some((from / (from - to), seam.floors[1] as u16)).filter(|&(share, _)| passes && share >= start)
        };
        self.storeys[usize::from(floor)].seams.iter().filter_map(crossing).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The floor that one would be on after going straight to a point, through any walls.
    pub fn floor_after(&self, floor: u16, path: Segment) -> u16 {
        /// Rounding at the end of a seam must not send a path to and fro for ever.
        const MOST_SEAMS: usize = 64;
        let first = (0.0, self.owner(floor, path.from));
        let crossings =
            std::iter::successors(Some(first), |&(share, floor)| self.next_seam(floor, path, share));
        crossings.take(MOST_SEAMS).last().map_or(floor, |(_, floor)| floor)
    }

    /// A floor, and then those that seams within `range` of a point lead on to.
    pub fn floors_joined(&self, from: Location, range: f64) -> SmallVec<[u16; 8]> {
        let mut floors: SmallVec<_> = smallvec![from.floor as u16];
        let mut next = 0;
        while let Some(&floor) = floors.get(next) {
            next += 1;
            let is_near =
                |border: &&Border| border.bounds.distance(from.position) <= range + 2.0 * Seam::MARGIN;
            for border in self.borders.iter().filter(|it| it.floors.contains(&floor)).filter(is_near) {
                let beyond = border.floors[usize::from(border.floors[0] == floor)];
                floors.extend((!floors.contains(&beyond)).then_some(beyond));
            }
        }
        floors
    }

    /// The floor for a point, as somebody on joined ground would mean it: straight on, or else the nearest in height.
    pub(super) fn locate_across_seams(&self, near: Location, point: DVec2) -> u16 {
        let has_ground = |&floor: &u16| self.drawn(floor).navmesh.locate(point).is_some();
        let ahead = self.floor_after(near.floor as u16, Segment::new(near.position, point));
        let height = self.height(near.floor as u16, near.position);
        let gap = |floor: &u16| (self.height(*floor, point) - height).abs();
        let joined = || self.floors_joined(near, f64::INFINITY).into_iter().filter(has_ground);
        let floor =
            Some(ahead).filter(has_ground).or_else(|| joined().min_by(|a, b| gap(a).total_cmp(&gap(b))));
        floor.map_or(ahead, |floor| self.owner(floor, point))
    }
}
