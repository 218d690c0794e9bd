//! Polylines. A *station* is a distance along one, from its start.

use crowdc_geometry::{Bounds, Segment};
use glam::DVec2;

/// The stations from one to another.
#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Stretch {
    pub from: f64,
    pub to: f64,
}

/// It has at least two vertices, and goes straight on beyond its ends.
#[derive(Clone, Debug)]
pub struct Line(Vec<Vertex>);

#[derive(Copy, Clone, Debug)]
struct Vertex {
    point: DVec2,
    /// Toward the next one. The last has that of the one before.
    direction: DVec2,
    station: f64,
}

impl Stretch {
    #[inline]
    pub fn length(self) -> f64 {
        self.to - self.from
    }

    pub fn with(self, other: Stretch) -> Stretch {
        Stretch { from: self.from.min(other.from), to: self.to.max(other.to) }
    }

    /// It is negative if they overlap.
    pub fn gap(self, other: Stretch) -> f64 {
        (self.from - other.to).max(other.from - self.to)
    }
}

impl Line {
    /// There must be at least one point.
    pub fn new(points: impl IntoIterator<Item = DVec2>) -> Line {
        let mut vertices: Vec<Vertex> = Vec::new();
        for point in points {
            let Some(last) = vertices.last_mut() else {
                vertices.push(Vertex { point, direction: DVec2::X, station: 0.0 });
                continue;
            };
            let length = point.distance(last.point);
            if length > 1e-3 {
                last.direction = (point - last.point) / length;
                let vertex = Vertex { point, station: last.station + length, ..*last };
                vertices.push(vertex);
            }
        }
        if let [only] = vertices[..] {
            vertices.push(Vertex { point: only.point + only.direction * 2e-3, station: 2e-3, ..only });
        }
        Line(vertices)
    }

    #[inline]
    pub fn length(&self) -> f64 {
        self.0[self.0.len() - 1].station
    }

    /// Has the processor fetch what `length` reads, and all of a straight line.
    #[inline]
    pub fn prefetch(&self) {
        crowdc_jobs::prefetch_slice(&self.0[self.0.len().saturating_sub(2)..]);
    }

    pub fn start(&self) -> DVec2 {
        self.0[0].point
    }

    pub fn end(&self) -> DVec2 {
        self.0[self.0.len() - 1].point
    }

    pub fn is_straight(&self) -> bool {
        self.0.len() == 2
    }

    pub fn points(&self) -> impl DoubleEndedIterator<Item = DVec2> + Clone {
        self.0.iter().map(|vertex| vertex.point)
    }

    pub fn stations(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|vertex| vertex.station)
    }

    /// Each with the station at which it begins.
    pub fn segments(&self) -> impl Iterator<Item = (f64, Segment)> {
        self.0.windows(2).map(|pair| (pair[0].station, Segment::new(pair[0].point, pair[1].point)))
    }

    pub fn bounds(&self) -> Bounds {
        self.points().fold(Bounds::EMPTY, Bounds::with)
    }

    #[inline]
    fn vertex_before(&self, station: f64) -> &Vertex {
        let inner = &self.0[1..self.0.len() - 1];
        &self.0[inner.partition_point(|vertex| vertex.station <= station)]
    }

    #[inline]
    pub fn at(&self, station: f64) -> DVec2 {
        let vertex = self.vertex_before(station);
        vertex.point + vertex.direction * (station - vertex.station)
    }

    #[inline]
    pub fn direction(&self, station: f64) -> DVec2 {
        self.vertex_before(station).direction
    }

    /// The station of the nearest point, and the distance to that.
    pub fn project(&self, point: DVec2) -> (f64, f64) {
        let mut best = (0.0, f64::INFINITY);
        for (station, segment) in self.segments() {
            let closest = segment.closest(point);
            if closest.distance_squared(point) < best.1 {
                best = (station + closest.distance(segment.from), closest.distance_squared(point));
            }
        }
        (best.0, best.1.sqrt())
    }

    pub fn part(&self, from: f64, to: f64) -> Line {
        let inner = self.0.iter().filter(|vertex| vertex.station > from + 0.05 && vertex.station < to - 0.05);
        Line::new([self.at(from)].into_iter().chain(inner.map(|vertex| vertex.point)).chain([self.at(to)]))
    }

    pub fn reversed(&self) -> Line {
        Line::new(self.points().rev())
    }

    /// The parallel line that far to the left.
    pub fn offset(&self, left: f64) -> Line {
        let mut points: Vec<DVec2> = Vec::with_capacity(self.0.len());
        for (index, vertex) in self.0.iter().enumerate() {
            let before = self.0[index.saturating_sub(1)].direction;
            let middle = (before + vertex.direction).normalize_or(before);
            let point = vertex.point + middle.perp() * (left / middle.dot(before).max(0.5));
            // On the inside of a tight bend, the parallel would run backward.
            let goes_on = points.last().is_none_or(|last| (point - last).dot(before) > 0.0);
            if goes_on || index + 1 == self.0.len() && points.len() == 1 {
                points.push(point);
            }
        }
        Line::new(points)
    }

    /// The ring round the ground between two parallels.
    pub fn ribbon(&self, left: f64, right: f64) -> Vec<DVec2> {
        self.offset(-right).points().chain(self.offset(left).points().rev()).collect()
    }

    /// Without the vertices that lie within `tolerance` of it, by the method of Douglas and Peucker.
    pub fn simplified(&self, tolerance: f64) -> Line {
        let mut kept = vec![self.start()];
        let mut open = vec![(0, self.0.len() - 1)];
        while let Some((first, last)) = open.pop() {
            let chord = Segment::new(self.0[first].point, self.0[last].point);
            let gaps = (first + 1..last).map(|index| (chord.distance_squared(self.0[index].point), index));
            match gaps.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((squared, index)) if squared > tolerance * tolerance => {
                    open.extend([(index, last), (first, index)])
                }
                _ => kept.push(chord.to),
            }
        }
        Line::new(kept)
    }

    /// The angle by which it turns left at each inner vertex, with that vertex's station.
    pub fn kinks(&self) -> impl Iterator<Item = (f64, f64)> {
        let inner = self.0[..self.0.len() - 1].windows(2);
        inner.map(|pair| (pair[1].station, angle_between(pair[0].direction, pair[1].direction)))
    }

    /// With a parabola in place of each corner.
    pub fn rounded(&self) -> Line {
        /// A corner is cut by no more than about this many metres, and along no more than so many.
        const DEEPEST: f64 = 1.0;
        const LONGEST: f64 = 12.0;
        /// The turn between two segments of a parabola, in radians.
        const STEP: f64 = 0.1;
        let mut points = vec![self.start()];
        for (three, (_, angle)) in self.0.windows(3).zip(self.kinks()) {
            let [before, corner, after] = [three[0], three[1], three[2]];
            let steps = (angle.abs() / STEP).floor();
            if steps == 0.0 {
                points.push(corner.point);
                continue;
            }
            let room = (corner.station - before.station).min(after.station - corner.station) / 2.0;
            let cut = room.min(LONGEST).min(4.0 * DEEPEST / angle.abs());
            let [from, to] = [corner.point - before.direction * cut, corner.point + corner.direction * cut];
            let shares = (0..=steps as u32).map(|step| f64::from(step) / steps);
            points.extend(shares.map(|t| from.lerp(corner.point, t).lerp(corner.point.lerp(to, t), t)));
        }
        points.push(self.end());
        Line::new(points)
    }
}

/// The turn to the left from one direction to another, in radians.
pub fn angle_between(from: DVec2, to: DVec2) -> f64 {
    libm::atan2(from.perp_dot(to), from.dot(to))
}

pub fn direction_at(angle: f64) -> DVec2 {
    let (sine, cosine) = libm::sincos(angle);
    DVec2::new(cosine, sine)
}

/// A cubic Bézier curve, with a vertex about every metre.
pub fn bezier([a, b, c, d]: [DVec2; 4]) -> impl Iterator<Item = DVec2> {
    let steps = (a.distance(b) + b.distance(c) + c.distance(d)).ceil().clamp(4.0, 40.0);
    (0..=steps as u32).map(move |step| {
        let t = f64::from(step) / steps;
        let middle = b.lerp(c, t);
        a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
    })
}
