//! Joins the lanes that lead into each junction to those that lead out, and says who gives way.

use std::collections::BTreeMap;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::{Junction, Junctions};
use crate::lanes::Lanes;
use crate::line::{Line, angle_between, bezier};
use crate::map::{Arrows, Map, Restriction};
use crate::network::{Role, Track, TrackId};
use crate::roads::{Arm, Roads};
use crate::sweep::{kinds_that_fit, tightest};
use crate::vehicles::{Kind, Kinds};

/// A movement of under this many radians goes straight on. One of over `U_TURN` is made only where there is no other.
const STRAIGHT: f64 = 0.62;
const U_TURN: f64 = 2.45;
/// A tram takes no sharper turn.
const SHARPEST_ON_RAILS: f64 = 1.9;

/// In the order of their right of way.
#[derive(Copy, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hand {
    Straight,
    /// Toward the kerb.
    Near,
    /// Across the oncoming traffic.
    Far,
}

#[derive(Copy, Clone)]
pub struct Turn {
    pub junction: usize,
    pub from: Arm,
    pub to: Arm,
    pub hand: Hand,
    /// The direction in which its traffic comes.
    heading: DVec2,
    rank: u16,
}

pub struct Turns {
    /// The id of the first one's track.
    first: TrackId,
    all: Vec<Turn>,
    kerb_side: f64,
}

/// A way out of a junction, from one arm.
#[derive(Copy, Clone)]
struct Movement {
    to: Arm,
    /// Toward the kerb is positive.
    angle: f64,
    kinds: Kinds,
}

impl Movement {
    fn hand(self) -> Hand {
        match self.angle {
            angle if angle.abs() < STRAIGHT => Hand::Straight,
            0.0.. => Hand::Near,
            _ => Hand::Far,
        }
    }
}

impl Turns {
    pub fn iter(&self) -> impl Iterator<Item = (TrackId, &Turn)> {
        (self.first..).zip(&self.all)
    }

    pub fn gives_way(&self, own: TrackId, other: TrackId) -> bool {
        let turn = |id: TrackId| self.all.get(id.checked_sub(self.first)? as usize);
        let Some((own, other)) = turn(own).zip(turn(other)).filter(|(a, b)| a.junction == b.junction) else {
            return false;
        };
        if own.rank != other.rank {
            own.rank < other.rank
        } else if own.heading.dot(other.heading).abs() > 0.7 && own.hand != other.hand {
            own.hand > other.hand
        } else {
            // The other comes from the kerb's side.
            own.from != other.from && own.heading.perp_dot(other.heading) * self.kerb_side < 0.0
        }
    }
}

pub fn add_turns(map: &Map, roads: &Roads, junctions: &Junctions, lanes: &mut Lanes) -> Turns {
    let mut restrictions = FxHashMap::<usize, Vec<Restriction>>::default();
    for &restriction in &map.restrictions {
        restrictions.entry(restriction.via).or_default().push(restriction);
    }
    let mut turns =
        Turns { first: lanes.tracks.len() as TrackId, all: Vec::new(), kerb_side: map.side.sign() };
    for (index, junction) in junctions.all.iter().enumerate() {
        let layout =
            Layout { roads, junctions, junction, restrictions: &restrictions, kerb_side: map.side.sign() };
        for &from in &junction.arms {
            let movements = layout.movements(lanes, from);
            let heading = -junctions.mouth_pose(roads, from).1;
            let rank = layout.rank(from, &movements);
            for ((start, end), (movement, kinds)) in layout.connections(lanes, from, &movements) {
                if add_turn(&mut lanes.tracks, start, end, kinds) {
                    turns.all.push(Turn {
                        junction: index,
                        from,
                        to: movement.to,
                        hand: movement.hand(),
                        heading,
                        rank,
                    });
                }
            }
        }
    }
    mark_entries_and_exits(lanes, turns.first as usize);
    bar_dead_ends(&mut lanes.tracks);
    turns
}

struct Layout<'a> {
    roads: &'a Roads,
    junctions: &'a Junctions,
    junction: &'a Junction,
    /// By node.
    restrictions: &'a FxHashMap<usize, Vec<Restriction>>,
    kerb_side: f64,
}

impl Layout<'_> {
    /// From the kerb's side to the far side.
    fn movements(&self, lanes: &Lanes, from: Arm) -> Vec<Movement> {
        let heading = -self.junctions.mouth_pose(self.roads, from).1;
        let mut all = Vec::new();
        for (to, kinds) in self.ways_out(from) {
            let angle = angle_between(heading, self.junctions.mouth_pose(self.roads, to).1) * self.kerb_side;
            let kinds = if angle.abs() > SHARPEST_ON_RAILS { kinds.without(Kinds::TRAMS) } else { kinds };
            if to != from && kinds != Kinds::NONE && lanes.outgoing(to).all().next().is_some() {
                all.push(Movement { to, angle, kinds });
            }
        }
        if all.iter().any(|it| it.angle.abs() < U_TURN) {
            all.retain(|it| it.angle.abs() < U_TURN);
        }
        all.sort_by(|a, b| b.angle.total_cmp(&a.angle));
        all
    }

    /// The arms that the inner roads lead to, each with the kinds that may get there.
    fn ways_out(&self, from: Arm) -> Vec<(Arm, Kinds)> {
        let road = |arm: Arm| &self.roads.all[arm.road];
        let inner = self.junction.inner.iter().flat_map(|&road| [0, 1].map(|end| Arm { road, end }));
        let onward: Vec<_> = self.junction.arms.iter().copied().chain(inner).collect();
        let mut reached = vec![Kinds::NONE; onward.len()];
        let mut open = vec![(from, road(from).profile.kinds)];
        while let Some((arrival, kinds)) = open.pop() {
            let node = road(arrival).ends[arrival.end];
            for (index, &next) in onward.iter().enumerate() {
                let profile = &road(next).profile;
                let is_open =
                    road(next).ends[next.end] == node && next != arrival && profile.lanes[next.end] > 0;
                let mut kinds = kinds & profile.kinds;
                if self.is_restricted(node, road(arrival).ways[arrival.end], road(next).ways[next.end]) {
                    kinds = kinds & Kinds::TRAMS;
                }
                if is_open && kinds.without(reached[index]) != Kinds::NONE {
                    reached[index] = reached[index] | kinds;
                    if index >= self.junction.arms.len() {
                        open.push((Arm { road: next.road, end: 1 - next.end }, kinds));
                    }
                }
            }
        }
        self.junction.arms.iter().copied().zip(reached).collect()
    }

    fn is_restricted(&self, node: usize, from: i64, to: i64) -> bool {
        let mut own = self.restrictions.get(&node).into_iter().flatten().filter(|it| it.from == from);
        own.any(|it| it.is_only != (it.to == to))
    }

    /// Of two roads of one rank, that which goes straight on has the right of way.
    fn rank(&self, from: Arm, movements: &[Movement]) -> u16 {
        let road = &self.roads.all[from.road];
        if road.profile.is_rails() {
            u16::MAX
        } else if self.junction.has_signal {
            1
        } else if road.profile.is_roundabout {
            u16::MAX - 1
        } else if road.gives_way[from.end] {
            0
        } else {
            1 + 2 * u16::from(road.profile.rank)
                + u16::from(movements.iter().any(|it| it.hand() == Hand::Straight))
        }
    }

    /// By the pair of lanes that it joins, each turn's movement and kinds.
    fn connections(
        &self,
        lanes: &Lanes,
        from: Arm,
        movements: &[Movement],
    ) -> BTreeMap<(TrackId, TrackId), (Movement, Kinds)> {
        let mut all = BTreeMap::new();
        let mut join = |start: TrackId, end: TrackId, movement: Movement, kinds: Kinds| {
            let own = &mut all.entry((start, end)).or_insert((movement, Kinds::NONE)).1;
            *own = *own | movement.kinds & kinds;
        };
        let incoming = lanes.incoming(from);
        let for_motors: Vec<_> =
            movements.iter().copied().filter(|it| it.kinds.meets(Kinds::MOTOR)).collect();
        for (&movement, starts) in for_motors.iter().zip(self.lanes_for(lanes, from, &for_motors)) {
            for (start, end) in
                pair_lanes(&lanes.tracks, &starts, &lanes.outgoing(movement.to).lanes, movement.hand())
            {
                join(start, end, movement, Kinds::MOTOR);
            }
        }
        for &movement in movements {
            let ends = [incoming, lanes.outgoing(movement.to)];
            if let [Some(start), Some(end)] = ends.map(|it| it.cycle_lane.or(it.lanes.first().copied())) {
                join(start, end, movement, Kinds::BICYCLES);
            }
            if let [Some(&start), Some(&end)] = ends.map(|it| it.lanes.first()) {
                join(start, end, movement, Kinds::TRAMS);
            }
        }
        all
    }

    /// For each movement, the lanes from which it is made. Every lane serves one.
    fn lanes_for(&self, lanes: &Lanes, from: Arm, movements: &[Movement]) -> Vec<Vec<TrackId>> {
        let own = &lanes.incoming(from).lanes;
        let mut arrows = self.roads.all[from.road].arrows[1 - from.end].clone();
        if self.kerb_side < 0.0 {
            arrows.reverse();
        }
        let points_to = |arrows: Arrows, movement: &Movement| match movement.hand() {
            Hand::Straight => arrows.through,
            _ if movement.angle * self.kerb_side > 0.0 => arrows.left,
            _ => arrows.right,
        };
        let has_straight = movements.iter().any(|it| it.hand() == Hand::Straight);
        let mut chosen: Vec<Vec<TrackId>> = Vec::new();
        for (at, movement) in movements.iter().enumerate() {
            let marked = own.iter().zip(&arrows).filter(|&(_, &arrows)| points_to(arrows, movement));
            let mut starts: Vec<_> =
                marked.map(|(&lane, _)| lane).filter(|_| arrows.len() == own.len()).collect();
            if starts.is_empty() && !own.is_empty() {
                starts = match movement.hand() {
                    Hand::Straight => own.clone(),
                    Hand::Near if has_straight => vec![own[0]],
                    Hand::Far if has_straight => vec![own[own.len() - 1]],
                    _ => {
                        let first = at * own.len() / movements.len();
                        own[first..((at + 1) * own.len()).div_ceil(movements.len())].to_vec()
                    }
                };
            }
            // Of more lanes than go on, those do that line up best.
            let ends = &lanes.outgoing(movement.to).lanes;
            if movement.hand() == Hand::Straight && starts.len() > ends.len() && !ends.is_empty() {
                let first = best_shift(starts.len() - ends.len(), |shift| {
                    swing(&lanes.tracks, starts[shift], ends[0])
                });
                starts = starts[first..][..ends.len()].to_vec();
            }
            chosen.push(starts);
        }
        for &lane in own {
            let gap = |starts: &Vec<TrackId>| starts.iter().map(|it| it.abs_diff(lane)).min();
            if let Some(nearest) = chosen.iter_mut().min_by_key(|it| gap(it)).filter(|it| !it.contains(&lane))
            {
                nearest.push(lane);
                nearest.sort_unstable();
            }
        }
        chosen
    }
}

/// Every start leads somewhere, every end is led to, and no two pairs cross.
fn pair_lanes(tracks: &[Track], starts: &[TrackId], ends: &[TrackId], hand: Hand) -> Vec<(TrackId, TrackId)> {
    if starts.is_empty() || ends.is_empty() {
        return Vec::new();
    }
    let starts_are_fewer = starts.len() <= ends.len();
    let (few, many) = if starts_are_fewer { (starts, ends) } else { (ends, starts) };
    let pair = |few: TrackId, many: TrackId| if starts_are_fewer { (few, many) } else { (many, few) };
    let spare = many.len() - few.len();
    let shift = match hand {
        Hand::Near => 0,
        Hand::Far => spare,
        Hand::Straight => best_shift(spare, |shift| {
            let (start, end) = pair(few[0], many[shift]);
            swing(tracks, start, end)
        }),
    };
    // Going straight on, nobody swings over more than one lane.
    let is_wanted = |at: usize| {
        hand != Hand::Straight || !starts_are_fewer || (shift..=shift + few.len() + 1).contains(&(at + 1))
    };
    let partner = |at: usize| few[at.saturating_sub(shift).min(few.len() - 1)];
    (0..many.len()).filter(|&at| is_wanted(at)).map(|at| pair(partner(at), many[at])).collect()
}

fn best_shift(most: usize, cost: impl Fn(usize) -> f64) -> usize {
    (0..=most).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0)
}

/// The metres that a vehicle moves sideways from one lane to the next.
fn swing(tracks: &[Track], start: TrackId, end: TrackId) -> f64 {
    let [from, to] = [start, end].map(|id| &tracks[id as usize].line);
    let heading = (from.direction(from.length()) + to.direction(0.0)).normalize_or_zero();
    heading.perp_dot(to.start() - from.end()).abs()
}

/// Returns false if no vehicle could take it.
fn add_turn(tracks: &mut Vec<Track>, start: TrackId, end: TrackId, kinds: Kinds) -> bool {
    let [from, to] = [start, end].map(|id| &tracks[id as usize]);
    let line = curve(&from.line, &to.line);
    let at = |station: f64| match station {
        ..0.0 => from.line.at(from.length() + station),
        _ if station > line.length() => to.line.at(station - line.length()),
        _ => line.at(station),
    };
    let kinds = kinds & from.kinds & to.kinds & kinds_that_fit(|size| tightest(at, line.length(), size));
    if kinds == Kinds::NONE {
        return false;
    }
    let heights = [(0.0, from.height(from.length())), (line.length(), to.height(0.0))];
    let heights = if heights.iter().all(|it| it.1 == 0.0) { Vec::new() } else { heights.into() };
    let role = Role::Turn { from: start, signal: None };
    let turn =
        Track { heights, next: vec![end], ..Track::new(line, (from.limit + to.limit) / 2.0, kinds, role) };
    let id = tracks.len() as TrackId;
    tracks[start as usize].next.push(id);
    tracks.push(turn);
    true
}

/// As near to an arc of a circle as can be, with a straight before or after it.
fn curve(from: &Line, to: &Line) -> Line {
    let (start, heading) = (from.end(), from.direction(from.length()));
    let (end, onward) = (to.start(), to.direction(0.0));
    let (apart, sine) = (end - start, heading.perp_dot(onward));
    let angle = angle_between(heading, onward).abs();
    // The metres from each end to where the two directions meet.
    let [ahead, back] = [apart.perp_dot(onward) / sine, heading.perp_dot(apart) / sine];
    let reach = ahead.min(back);
    let points: Vec<_> = if (0.2..2.6).contains(&angle) && reach > 2.0 {
        let corner = start + heading * ahead;
        let handle = reach * (1.0 - 4.0 / 3.0 * libm::tan(angle / 4.0) / libm::tan(angle / 2.0));
        let arc = [
            corner - heading * reach,
            corner - heading * handle,
            corner + onward * handle,
            corner + onward * reach,
        ];
        [start].into_iter().chain(bezier(arc)).chain([end]).collect()
    } else {
        let cosine = libm::cos(angle / 4.0);
        let handle = apart.length() / (3.0 * cosine * cosine);
        bezier([start, start + heading * handle, end - onward * handle, end]).collect()
    };
    Line::new(points).simplified(0.01)
}

/// A link that no turn leads to is an entry, and one that none leads from is an exit.
fn mark_entries_and_exits(lanes: &mut Lanes, lane_count: usize) {
    let mut is_led_to = vec![false; lane_count];
    for turn in &lanes.tracks[lane_count..] {
        is_led_to[turn.next[0] as usize] = true;
    }
    for (link, it) in (0..).zip(&lanes.links) {
        let own = it.lanes.start as usize..it.lanes.end as usize;
        let is_entry = !is_led_to[own.clone()].contains(&true);
        let is_exit = lanes.tracks[own.clone()].iter().all(|lane| lane.next.is_empty());
        lanes.tracks[own].iter_mut().for_each(|lane| lane.role = Role::Lane { link, is_entry, is_exit });
    }
}

/// Takes each kind off the tracks from which it could not go on. Where a tram's rails end, it leaves the map.
fn bar_dead_ends(tracks: &mut [Track]) {
    let mut before = vec![Vec::new(); tracks.len()];
    for (id, track) in tracks.iter().enumerate() {
        track.next.iter().for_each(|&next| before[next as usize].push(id));
    }
    let mut open = Vec::from_iter(0..tracks.len());
    while let Some(id) = open.pop() {
        let track = &tracks[id];
        let onward = track.next.iter().fold(Kinds::NONE, |all, &next| all | tracks[next as usize].kinds);
        let ends_here = match track.role {
            Role::Lane { .. } => Kinds::of(&[Kind::Tram]),
            Role::Turn { .. } => Kinds::NONE,
        };
        let kinds = track.kinds & (onward | ends_here);
        if !track.is_exit() && kinds != track.kinds {
            tracks[id].kinds = kinds;
            open.extend(&before[id]);
        }
    }
}
