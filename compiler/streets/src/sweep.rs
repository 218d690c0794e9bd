//! The ground that vehicles sweep, as a row of rectangles along each track.
//!
//! The middles of a rigid body's front and rear both lie on its path, so on a curve the body cuts the inside.

use crowdc_geometry::Bounds;
use glam::DVec2;

use crate::line::Stretch;
use crate::network::{Track, TrackId};
use crate::vehicles::{Kind, Kinds, Size};

/// The length of a piece on a curve, and the most on a straight.
const SHORT: f64 = 1.25;
const LONG: f64 = 10.0;
/// Added to each side.
const MARGIN: f64 = 0.1;
/// A body is sampled at so many points between its ends.
const SAMPLES: u32 = 7;

#[derive(Copy, Clone)]
pub struct Piece {
    pub track: TrackId,
    pub stretch: Stretch,
    pub height: f64,
    centre: DVec2,
    direction: DVec2,
    half_length: f64,
    /// By size, how far it reaches to the left and to the right.
    reach: [[f64; 2]; 2],
}

#[derive(Copy, Clone)]
pub struct Rectangle {
    centre: DVec2,
    direction: DVec2,
    half: DVec2,
}

pub struct Pieces {
    pub all: Vec<Piece>,
    /// By track, the index of its first. One more ends the last.
    firsts: Vec<usize>,
}

impl Piece {
    #[inline]
    pub fn rectangle(&self, size: Size) -> Rectangle {
        let [left, right] = self.reach[size as usize];
        Rectangle {
            centre: self.centre + self.direction.perp() * (left - right) / 2.0,
            direction: self.direction,
            half: DVec2::new(self.half_length, (left + right) / 2.0),
        }
    }
}

impl Rectangle {
    /// The least one that holds some points, and has a side along `direction`.
    pub fn around(points: &[DVec2], direction: DVec2, margin: f64) -> Rectangle {
        let local = |point: &DVec2| DVec2::new(direction.dot(*point), direction.perp_dot(*point));
        let bounds = points.iter().map(local).fold(Bounds::EMPTY, Bounds::with).grown(margin);
        Rectangle { centre: direction.rotate(bounds.centre()), direction, half: bounds.size() / 2.0 }
    }

    /// At each end.
    pub fn lengthened(self, metres: f64) -> Rectangle {
        Rectangle { half: self.half + DVec2::X * metres, ..self }
    }

    pub fn corners(self) -> [DVec2; 4] {
        let [along, across] = [self.direction * self.half.x, self.direction.perp() * self.half.y];
        [-along - across, along - across, along + across, -along + across].map(|corner| self.centre + corner)
    }

    pub fn bounds(self) -> Bounds {
        Bounds::of(&self.corners())
    }

    /// By the separating axis theorem.
    #[inline]
    pub fn overlaps(self, other: Rectangle) -> bool {
        let apart = other.centre - self.centre;
        let [cosine, sine] =
            [self.direction.dot(other.direction).abs(), self.direction.perp_dot(other.direction).abs()];
        let is_near = |a: Rectangle, b: Rectangle| {
            a.direction.dot(apart).abs() < a.half.x + b.half.x * cosine + b.half.y * sine
                && a.direction.perp_dot(apart).abs() < a.half.y + b.half.x * sine + b.half.y * cosine
        };
        is_near(self, other) && is_near(other, self)
    }
}

/// The least share of its length that a body spans from end to end, anywhere on a path. `at` gives the path's points,
/// also beyond its ends.
pub fn tightest(at: impl Fn(f64) -> DVec2, length: f64, size: Size) -> f64 {
    let body = size.length();
    let fronts = (0..=(length + body) as u32).map(f64::from);
    fronts.map(|front| at(front).distance(at(front - body)) / body).fold(1.0, f64::min)
}

/// The kinds that can follow a path, given its `tightest` for each size.
pub fn kinds_that_fit(tightest: impl Fn(Size) -> f64) -> Kinds {
    /// At this share, the corners of a body are as far beyond its ends as its overhang allows.
    const TIGHTEST: f64 = 0.87;
    match Size::BOTH.map(|size| tightest(size) >= TIGHTEST) {
        [true, true] => Kinds::ROAD | Kinds::TRAMS,
        [true, false] => Kinds::of(&[Kind::Car, Kind::Bicycle]),
        [false, _] => Kinds::NONE,
    }
}

/// The length and the width of the largest body of a size that takes a track.
fn body_on(track: &Track, size: Size) -> [f64; 2] {
    match size {
        Size::Large if track.kinds.meets(Kinds::LARGE) => [size.length(), size.width()],
        _ if track.kinds == Kinds::BICYCLES => {
            [*Kind::Bicycle.lengths().end(), *Kind::Bicycle.widths().end()]
        }
        _ => [Size::Small.length(), Size::Small.width()],
    }
}

impl Pieces {
    pub fn of(tracks: &[Track]) -> Pieces {
        let mut pieces = Pieces { all: Vec::new(), firsts: vec![0] };
        let mut before = vec![Vec::new(); tracks.len()];
        for (id, track) in (0..).zip(tracks) {
            pieces.cut(id, track);
            track.next.iter().for_each(|&next| before[next as usize].push(id));
        }
        for (id, track) in (0..).zip(tracks).filter(|(_, track)| track.kinds != Kinds::NONE) {
            for size in Size::BOTH {
                let [length, width] = body_on(track, size);
                let kinds =
                    if length > Size::Small.length() { track.kinds & Kinds::LARGE } else { track.kinds };
                let mut sweeper =
                    Sweeper { tracks, before: &before, pieces: &mut pieces, size, length, width, kinds };
                sweeper.sweep(&mut vec![(id, 0.0)]);
            }
        }
        pieces.joined()
    }

    pub fn on(&self, track: TrackId) -> &[Piece] {
        &self.all[self.firsts[track as usize]..self.firsts[track as usize + 1]]
    }

    /// A track that no vehicle takes has none.
    fn cut(&mut self, id: TrackId, track: &Track) {
        let count = if track.kinds == Kinds::NONE { 0.0 } else { (track.length() / SHORT).ceil() };
        for index in 0..count as u32 {
            let [from, to] = [index, index + 1].map(|it| track.length() * f64::from(it) / count);
            let [start, end] = [from, to].map(|station| track.line.at(station));
            self.all.push(Piece {
                track: id,
                stretch: Stretch { from, to },
                height: track.height((from + to) / 2.0),
                centre: start.midpoint(end),
                direction: (end - start).normalize_or(DVec2::X),
                half_length: start.distance(end) / 2.0 + MARGIN,
                reach: Size::BOTH.map(|size| [body_on(track, size)[1] / 2.0 + MARGIN; 2]),
            });
        }
        self.firsts.push(self.all.len());
    }

    /// With the pieces of a straight joined, and each large one covering its small one.
    fn joined(self) -> Pieces {
        let mut joined = Pieces { all: Vec::new(), firsts: vec![0] };
        for track in 0..self.firsts.len() as TrackId - 1 {
            let first = joined.all.len();
            for mut piece in self.on(track).iter().copied() {
                piece.reach[1] = [0, 1].map(|side| piece.reach[1][side].max(piece.reach[0][side]));
                let goes_on = |last: &&mut Piece| {
                    let mut reaches = last.reach.as_flattened().iter().zip(piece.reach.as_flattened());
                    reaches.all(|(a, b)| (a - b).abs() < 1e-6)
                        && last.height == piece.height
                        && last.direction.dot(piece.direction) > 1.0 - 1e-9
                        && last.stretch.length() < LONG - SHORT
                        // Conflicts mostly begin near the ends.
                        && (LONG..self.on(track)[self.on(track).len() - 1].stretch.to - LONG).contains(&piece.stretch.from)
                };
                match joined.all[first..].last_mut().filter(goes_on) {
                    Some(last) => {
                        last.stretch.to = piece.stretch.to;
                        last.centre += last.direction * piece.stretch.length() / 2.0;
                        last.half_length += piece.stretch.length() / 2.0;
                    }
                    None => joined.all.push(piece),
                }
            }
            joined.firsts.push(joined.all.len());
        }
        joined
    }
}

/// Widens the pieces under a body whose front is on one track.
struct Sweeper<'a> {
    tracks: &'a [Track],
    /// By track, those that lead to it.
    before: &'a [Vec<TrackId>],
    pieces: &'a mut Pieces,
    size: Size,
    length: f64,
    width: f64,
    kinds: Kinds,
}

impl Sweeper<'_> {
    /// `path` has the front's track and then some before it, each with its start as a station of the first.
    fn sweep(&mut self, path: &mut Vec<(TrackId, f64)>) {
        let (last, start) = path[path.len() - 1];
        let front_track = &self.tracks[path[0].0 as usize];
        // The fronts for which the rear lies on the last track of the path.
        let from = (start + self.length).max(0.0);
        let to = if path.len() == 1 {
            front_track.length()
        } else {
            (path[path.len() - 2].1 + self.length).min(front_track.length())
        };
        if path.len() > 1 || !front_track.line.is_straight() {
            let count = ((to - from) / SHORT).ceil().max(1.0);
            for step in (0..=count as u32).filter(|_| to >= from) {
                self.cover(path, from + (to - from) * f64::from(step) / count);
            }
        }
        if start > -self.length && path.len() < 8 {
            for &earlier in self.before[last as usize]
                .iter()
                .filter(|&&it| self.tracks[it as usize].kinds.meets(self.kinds))
                .collect::<Vec<_>>()
            {
                path.push((earlier, start - self.tracks[earlier as usize].length()));
                self.sweep(path);
                path.pop();
            }
        }
    }

    fn cover(&mut self, path: &[(TrackId, f64)], front: f64) {
        let tracks = self.tracks;
        let locate = |station: f64| {
            let &(id, start) = path.iter().find(|it| it.1 <= station).unwrap_or(&path[path.len() - 1]);
            (id as usize, station - start, tracks[id as usize].line.at(station - start))
        };
        let [head, tail] = [front, front - self.length].map(|station| locate(station).2);
        for sample in 1..=SAMPLES {
            let share = f64::from(sample) / f64::from(SAMPLES + 1);
            let (id, station, on_path) = locate(front - share * self.length);
            let own = &mut self.pieces.all[self.pieces.firsts[id]..self.pieces.firsts[id + 1]];
            let index = (station / tracks[id].length() * own.len() as f64) as usize;
            let Some(piece) = own.get_mut(index.min(own.len().saturating_sub(1))) else { continue };
            let left = piece.direction.perp_dot(head.lerp(tail, share) - on_path);
            let reach = &mut piece.reach[self.size as usize][usize::from(left < 0.0)];
            *reach = reach.max(left.abs() + self.width / 2.0 + MARGIN);
        }
    }
}
