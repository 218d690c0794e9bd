//! Finds where vehicles on two tracks could touch, where crossings lie over tracks, and what is left for bays.

use crowdc_geometry::Bounds;
use rustc_hash::FxHashMap;

use crate::line::Stretch;
use crate::network::{Conflict, Crossing, Overlap, Role, Track, TrackId};
use crate::sweep::{Piece, Pieces, Rectangle};
use crate::vehicles::Size;

/// Vehicles that are this many metres above each other do not meet.
pub const HEADROOM: f64 = 2.5;
/// Pieces that lie within this many metres along one route touch only because they follow each other.
const ALONG_THE_ROUTE: f64 = 6.0;
/// A bay keeps this far from a conflict, a crossing and the ends of its lane.
const BAY_MARGIN: f64 = 1.0;
const SHORTEST_BAY: f64 = 2.0;
/// Vehicles keep this far from a crossing that is in use.
const CROSSING_MARGIN: f64 = 0.4;
const CELL: f64 = 6.0;

/// The pieces by the square cells that they touch.
struct PieceGrid<'a> {
    pieces: &'a [Piece],
    rectangles: Vec<Rectangle>,
    cells: FxHashMap<(i32, i32), Vec<u32>>,
    /// By piece, the number of the last search that has seen it.
    seen: Vec<u32>,
    searches: u32,
}

pub fn find(
    tracks: &mut [Track],
    pieces: &Pieces,
    crossings: &[Crossing],
    gives_way: impl Fn(TrackId, TrackId) -> bool,
) {
    let mut grid = PieceGrid::new(&pieces.all);
    for (index, crossing) in (0..).zip(crossings) {
        let across = (crossing.corners[3] - crossing.corners[0]).normalize();
        grid.search(Rectangle::around(&crossing.corners, across, CROSSING_MARGIN), 0.0, |piece| {
            let own = &mut tracks[piece.track as usize].crossings;
            match own.last_mut().filter(|last| last.0 == index) {
                Some(last) => last.1 = last.1.with(piece.stretch),
                None => own.push((index, piece.stretch)),
            }
        });
    }
    let routes = routes_nearby(tracks);
    for (id, track) in (0..).zip(tracks) {
        let mut touching: Vec<(&Piece, &Piece)> = Vec::new();
        for own in pieces.on(id) {
            grid.search(own.rectangle(Size::Large), own.height, |other| {
                let follows = |&(track, start): &(TrackId, f64)| {
                    let there = Stretch { from: start + other.stretch.from, to: start + other.stretch.to };
                    track == other.track && own.stretch.gap(there) < ALONG_THE_ROUTE
                };
                if !routes[id as usize].iter().any(follows) {
                    touching.push((own, other));
                }
            });
        }
        let is_run = |a: Stretch, b: Stretch| a.gap(b) < SHORTEST_BAY;
        let mut busy: Vec<_> = track.crossings.iter().map(|it| it.1).collect();
        for zone in touching.chunk_by_mut(|a, b| is_run(a.0.stretch, b.0.stretch)) {
            busy.push(zone[0].0.stretch.with(zone[zone.len() - 1].0.stretch));
            zone.sort_by(|a, b| {
                a.1.track.cmp(&b.1.track).then(a.1.stretch.from.total_cmp(&b.1.stretch.from))
            });
            for pairs in zone.chunk_by(|a, b| a.1.track == b.1.track && is_run(a.1.stretch, b.1.stretch)) {
                track.conflicts.push(conflict_of(pairs, gives_way(id, pairs[0].1.track)));
            }
        }
        track.conflicts.sort_by(|a, b| a.start.total_cmp(&b.start));
        track.crossings.sort_by(|a, b| a.1.from.total_cmp(&b.1.from));
        if matches!(track.role, Role::Lane { .. }) {
            track.bays = bays_between(busy, track.length());
        }
    }
}

/// By track: itself, and the tracks that come shortly before or after it on some route. Each has its start as a station
/// of that track.
fn routes_nearby(tracks: &[Track]) -> Vec<Vec<(TrackId, f64)>> {
    let mut routes: Vec<_> = (0..tracks.len() as TrackId).map(|id| vec![(id, 0.0)]).collect();
    for (id, track) in (0..).zip(tracks) {
        let mut open: Vec<_> = track.next.iter().map(|&next| (next, track.length())).collect();
        while let Some((next, start)) = open.pop() {
            routes[id as usize].push((next, start));
            routes[next as usize].push((id, -start));
            let end = start + tracks[next as usize].length();
            if end - track.length() < ALONG_THE_ROUTE && routes[id as usize].len() < 200 {
                open.extend(tracks[next as usize].next.iter().map(|&later| (later, end)));
            }
        }
    }
    routes
}

fn conflict_of(pairs: &[(&Piece, &Piece)], gives_way: bool) -> Conflict {
    let overlap = |own_size, other_size| {
        let touching =
            pairs.iter().filter(|(own, other)| own.rectangle(own_size).overlaps(other.rectangle(other_size)));
        let each = touching.map(|(own, other)| Overlap {
            start: own.stretch.from as f32,
            shift: (own.stretch.from - other.stretch.to) as f32,
            other_end: other.stretch.to as f32,
        });
        each.reduce(|a, b| Overlap {
            start: a.start.min(b.start),
            shift: a.shift.min(b.shift),
            other_end: a.other_end.max(b.other_end),
        })
    };
    Conflict {
        other: pairs[0].1.track,
        start: pairs.iter().map(|pair| pair.0.stretch.from).fold(f64::INFINITY, f64::min) as f32,
        other_start: pairs[0].1.stretch.from as f32,
        gives_way,
        overlaps: Size::BOTH.map(|own| Size::BOTH.map(|other| overlap(own, other))),
    }
}

fn bays_between(mut busy: Vec<Stretch>, length: f64) -> Vec<Stretch> {
    busy.sort_by(|a, b| a.from.total_cmp(&b.from));
    let mut bays = Vec::new();
    let mut free_from = 0.0_f64;
    for stretch in busy.into_iter().chain([Stretch { from: length, to: length }]) {
        let bay = Stretch { from: free_from + BAY_MARGIN, to: stretch.from - BAY_MARGIN };
        bays.extend((bay.length() >= SHORTEST_BAY).then_some(bay));
        free_from = free_from.max(stretch.to);
    }
    bays
}

impl<'a> PieceGrid<'a> {
    fn new(pieces: &'a [Piece]) -> PieceGrid<'a> {
        let rectangles: Vec<_> = pieces.iter().map(|piece| piece.rectangle(Size::Large)).collect();
        let mut cells = FxHashMap::<_, Vec<u32>>::default();
        for (index, rectangle) in (0..).zip(&rectangles) {
            cells_of(rectangle.bounds()).for_each(|cell| cells.entry(cell).or_default().push(index));
        }
        PieceGrid { pieces, rectangles, cells, seen: vec![0; pieces.len()], searches: 0 }
    }

    /// Visits each piece that overlaps a rectangle at about that height, once.
    fn search(&mut self, rectangle: Rectangle, height: f64, mut visit: impl FnMut(&'a Piece)) {
        self.searches += 1;
        for &index in cells_of(rectangle.bounds()).filter_map(|cell| self.cells.get(&cell)).flatten() {
            let index = index as usize;
            if std::mem::replace(&mut self.seen[index], self.searches) != self.searches
                && self.rectangles[index].overlaps(rectangle)
                && (self.pieces[index].height - height).abs() < HEADROOM
            {
                visit(&self.pieces[index]);
            }
        }
    }
}

fn cells_of(bounds: Bounds) -> impl Iterator<Item = (i32, i32)> {
    let [least, most] = [bounds.min, bounds.max].map(|corner| (corner / CELL).floor().as_ivec2());
    (least.x..=most.x).flat_map(move |x| (least.y..=most.y).map(move |y| (x, y)))
}
