//! The quickest routes, by A* over the lanes. Its estimates come from landmarks, as in Goldberg and Harrelson's ALT.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, OnceLock};

use crowdc_streets::{Kind, Network, Role, TrackId};
use glam::DVec2;

use crate::goal::Halt;
use crate::lane_changing::changes_within;
use crate::state::State;

/// The seconds that a route counts for a change of lane, for a signal, for giving way, and for each vehicle on a lane.
const CHANGE: f64 = 1.0;
const SIGNAL: f64 = 12.0;
const GIVING_WAY: f64 = 2.0;
const VEHICLE: f32 = 1.5;
const LANDMARKS: usize = 8;

/// From the start of one lane to that of another.
#[derive(Copy, Clone)]
struct Edge {
    to: TrackId,
    turn: TrackId,
    seconds: f32,
}

/// The lanes as one kind of vehicle may take them.
struct Graph {
    /// By lane, the index of its first edge. One more ends the last.
    firsts: Vec<u32>,
    edges: Vec<Edge>,
    /// By lane, those with an edge to it.
    before: Vec<Vec<TrackId>>,
    /// By lane, the seconds to it from each side of the map.
    landmarks: Vec<[f32; LANDMARKS]>,
    /// By lane, which lanes can be reached from it, as bits. Those that can reach each other share one set.
    reach: Vec<OnceLock<Arc<[u64]>>>,
}

/// It holds only what follows from the network and from which tracks are closed.
pub struct Router {
    network: Arc<Network>,
    /// By track. A turn into a closed lane is closed too.
    pub closed: Vec<bool>,
    graphs: [OnceLock<Graph>; Kind::ALL.len()],
}

/// Where a route begins: at the end of a lane, or of one up to `changes` beside it.
#[derive(Copy, Clone)]
pub struct Start {
    pub lane: TrackId,
    pub changes: u32,
}

pub struct Route {
    /// The first is last.
    pub turns: Vec<TrackId>,
    pub halt: Halt,
    /// From the end of the first lane.
    pub seconds: f64,
}

/// The working memory of a search.
#[derive(Default)]
pub struct Search {
    /// By lane: the number of the search that has last come to it, the seconds, the turn, and the lane before.
    visits: Vec<(u32, f32, TrackId, Option<TrackId>)>,
    number: u32,
    open: BinaryHeap<Reverse<(u32, TrackId)>>,
}

impl Router {
    pub fn new(network: Arc<Network>, closed: Vec<bool>) -> Router {
        Router { network, closed, graphs: <_>::default() }
    }

    fn graph(&self, kind: Kind) -> &Graph {
        self.graphs[kind as usize].get_or_init(|| {
            let mut graph = Graph {
                firsts: vec![0],
                edges: Vec::new(),
                before: Vec::new(),
                landmarks: Vec::new(),
                reach: Vec::new(),
            };
            graph.before.resize(self.network.lane_count, Vec::new());
            graph.reach.resize_with(self.network.lane_count, OnceLock::new);
            for (lane, track) in self.network.lanes() {
                let longest = |lane: TrackId| {
                    self.network.track(lane).bays.iter().map(|bay| bay.length()).fold(0.0, f64::max)
                };
                let room =
                    self.network.link_of(lane).lanes.clone().map(longest).fold(f64::INFINITY, f64::min);
                let measures = kind.usual_measures();
                let start = Start { lane, changes: changes_within(room - measures.length, &measures) };
                for edge in self.edges_from(kind, start).filter(|_| track.kinds.has(kind)) {
                    graph.edges.push(Edge {
                        seconds: edge.seconds + track.free_time(kind.usual_speed()) as f32,
                        ..edge
                    });
                    graph.before[edge.to as usize].push(lane);
                }
                graph.firsts.push(graph.edges.len() as u32);
            }
            graph.landmarks = graph.times_from_the_sides(&self.network);
            graph
        })
    }

    fn edges_from(&self, kind: Kind, start: Start) -> impl Iterator<Item = Edge> {
        let network = &*self.network;
        let beside = network
            .link_of(start.lane)
            .lanes
            .clone()
            .filter(move |&it| it.abs_diff(start.lane) <= start.changes);
        let turns =
            beside.flat_map(move |lane| network.track(lane).next.iter().map(move |&turn| (lane, turn)));
        turns.filter_map(move |(lane, turn)| {
            let track = network.track(turn);
            let is_open = track.kinds.has(kind) && !self.closed[turn as usize];
            let wait = match track.role {
                Role::Turn { signal: Some(_), .. } => SIGNAL,
                _ => 0.0,
            } + if track.conflicts.iter().any(|it| it.gives_way) { GIVING_WAY } else { 0.0 };
            let seconds =
                track.free_time(kind.usual_speed()) + wait + CHANGE * f64::from(lane.abs_diff(start.lane));
            is_open.then_some(Edge { to: track.next[0], turn, seconds: seconds as f32 })
        })
    }

    /// Whether a halt can be reached by at least one turn.
    pub fn leads_to(&self, kind: Kind, start: Start, halt: &Halt) -> bool {
        let graph = self.graph(kind);
        let lanes = &self.network.link_of(halt.lane).lanes;
        self.edges_from(kind, start).any(|edge| {
            let reach = graph.reach_from(edge.to);
            lanes.clone().any(|lane| reach[lane as usize / 64] >> (lane % 64) & 1 != 0)
        })
    }

    /// Whether one who comes onto a lane at its start can get to a halt.
    pub fn leads_on(&self, kind: Kind, lane: TrackId, halt: &Halt) -> bool {
        self.network.are_side_by_side(lane, halt.lane)
            || self.leads_to(kind, Start { lane, changes: 0 }, halt)
    }

    /// With a `state`, the vehicles on each lane count.
    pub fn route(
        &self,
        kind: Kind,
        start: Start,
        halts: &[Halt],
        state: Option<&State>,
        search: &mut Search,
    ) -> Option<Route> {
        let (graph, network) = (self.graph(kind), &*self.network);
        let mut goals: Vec<_> = halts
            .iter()
            .flat_map(|halt| network.link_of(halt.lane).lanes.clone().map(move |lane| (lane, halt)))
            .collect();
        goals.sort_by_key(|it| it.0);
        let mut least = [f32::INFINITY; LANDMARKS];
        for &(lane, _) in &goals {
            least = std::array::from_fn(|at| least[at].min(graph.landmarks[lane as usize][at]));
        }
        let estimate = |lane: TrackId| {
            least.iter().zip(&graph.landmarks[lane as usize]).fold(0.0_f32, |most, (a, b)| most.max(a - b))
        };
        let delay = |lane: TrackId| {
            let Some(state) = state else { return 0.0 };
            VEHICLE * state.claims(lane).len() as f32 + state.call_on(lane) as f32
        };

        search.visits.resize(network.lane_count, (0, 0.0, 0, None));
        search.number += 1;
        search.open.clear();
        let relax = |search: &mut Search, edge: Edge, before: Option<TrackId>, so_far: f32| {
            let seconds = so_far + edge.seconds + delay(edge.to);
            let visit = &mut search.visits[edge.to as usize];
            if visit.0 != search.number || seconds < visit.1 {
                *visit = (search.number, seconds, edge.turn, before);
                // The bits of a float that is not negative sort as it does.
                search.open.push(Reverse(((seconds + estimate(edge.to)).to_bits(), edge.to)));
            }
        };
        self.edges_from(kind, start)
            .filter(|_| !goals.is_empty())
            .for_each(|edge| relax(search, edge, None, 0.0));
        while let Some(Reverse((bits, lane))) = search.open.pop() {
            let seconds = search.visits[lane as usize].1;
            if let Ok(found) = goals.binary_search_by_key(&lane, |it| it.0) {
                let lanes = std::iter::successors(Some(lane), |&lane| search.visits[lane as usize].3);
                let turns = lanes.map(|lane| search.visits[lane as usize].2).collect();
                let halt = *goals[found].1;
                return Some(Route {
                    turns,
                    halt,
                    seconds: f64::from(seconds)
                        + halt.station / network.track(lane).limit.min(kind.usual_speed()),
                });
            }
            if bits == (seconds + estimate(lane)).to_bits() {
                graph.edges_of(lane).iter().for_each(|&edge| relax(search, edge, Some(lane), seconds));
            }
        }
        None
    }
}

impl Graph {
    #[inline]
    fn edges_of(&self, lane: TrackId) -> &[Edge] {
        &self.edges[self.firsts[lane as usize] as usize..self.firsts[lane as usize + 1] as usize]
    }

    /// Each lane may be a start, at a price that grows with its distance from that side. So every time is finite.
    fn times_from_the_sides(&self, network: &Network) -> Vec<[f32; LANDMARKS]> {
        const SECONDS_A_METRE: f64 = 1.0;
        let mut times = vec![[0.0; LANDMARKS]; network.lane_count];
        let sides =
            [DVec2::X, DVec2::Y, DVec2::ONE, DVec2::new(1.0, -1.0)].into_iter().flat_map(|it| [it, -it]);
        for (side, inward) in sides.enumerate() {
            let depths = network.lanes().map(|(_, track)| inward.dot(track.line.start()));
            let least = depths.clone().fold(f64::INFINITY, f64::min);
            let mut open = BinaryHeap::new();
            for (lane, depth) in depths.enumerate() {
                times[lane][side] = ((depth - least) * SECONDS_A_METRE) as f32;
                open.push(Reverse((times[lane][side].to_bits(), lane as TrackId)));
            }
            while let Some(Reverse((bits, lane))) = open.pop() {
                for edge in self.edges_of(lane).iter().filter({
                    let is_latest = bits == times[lane as usize][side].to_bits();
                    move |_| is_latest
                }) {
                    let seconds = f32::from_bits(bits) + edge.seconds;
                    if seconds < times[edge.to as usize][side] {
                        times[edge.to as usize][side] = seconds;
                        open.push(Reverse((seconds.to_bits(), edge.to)));
                    }
                }
            }
        }
        times
    }

    fn reach_from(&self, lane: TrackId) -> &[u64] {
        if let Some(known) = self.reach[lane as usize].get() {
            return known;
        }
        let has = |bits: &[u64], lane: TrackId| bits[lane as usize / 64] >> (lane % 64) & 1 != 0;
        let flood = |onward: &dyn Fn(TrackId, &mut Vec<TrackId>)| {
            let mut bits = vec![0_u64; self.reach.len().div_ceil(64)];
            let mut open = vec![lane];
            while let Some(lane) = open.pop() {
                if !has(&bits, lane) {
                    bits[lane as usize / 64] |= 1 << (lane % 64);
                    onward(lane, &mut open);
                }
            }
            bits
        };
        let ahead: Arc<[u64]> =
            flood(&|lane, open| open.extend(self.edges_of(lane).iter().map(|edge| edge.to))).into();
        let around = flood(&|lane, open| {
            open.extend(self.before[lane as usize].iter().filter(|&&it| has(&ahead, it)))
        });
        for (_, reach) in (0..).zip(&self.reach).filter(|&(other, _)| has(&around, other)) {
            _ = reach.set(ahead.clone());
        }
        self.reach[lane as usize].get_or_init(|| ahead)
    }
}
