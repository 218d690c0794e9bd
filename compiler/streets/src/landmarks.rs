//! The places of the streets, which scripts can ask about.

use crowdc_geometry::{Bounds, BoxTree, Segment, edges};
use glam::DVec2;

use crate::ground::Ground;
use crate::junctions::Junctions;
use crate::lanes::Lanes;
use crate::map::Map;
use crate::network::{Network, TrackId};
use crate::roads::Roads;
use crate::vehicles::Kind;

/// A door or a stop lies on ground that is within this many metres.
const REACH: f64 = 20.0;
/// A door lies this far from the edge of the ground.
const BY_THE_WALL: f64 = 0.45;
/// Doors and spots keep this far from crossings, so that those who stay there are in nobody's way.
const CLEAR_OF_CROSSINGS: f64 = 3.0;
/// A pavement with no door has a spot about every so many metres.
const SPOTS: f64 = 60.0;

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum LandmarkKind {
    Street,
    Junction,
    Signal,
    Crossing,
    Doorway,
    Pavement,
    BusStop,
    TramStop,
    Entry,
    Exit,
    RailEnd,
}

#[derive(Clone, Debug)]
pub struct Landmark {
    /// As the map has it. It may be empty.
    pub name: String,
    /// At least one.
    pub kinds: Vec<LandmarkKind>,
    pub position: Option<DVec2>,
    pub region: Option<Vec<DVec2>>,
}

impl LandmarkKind {
    pub const ALL: [LandmarkKind; 11] = {
        use LandmarkKind::*;
        [Street, Junction, Signal, Crossing, Doorway, Pavement, BusStop, TramStop, Entry, Exit, RailEnd]
    };

    pub fn tag(self) -> &'static str {
        [
            "street",
            "junction",
            "signal",
            "crossing",
            "doorway",
            "pavement",
            "bus_stop",
            "tram_stop",
            "map_entry",
            "map_exit",
            "rail_end",
        ][self as usize]
    }
}

/// The edges of the ground, which lies on their left.
struct Edges {
    all: Vec<Segment>,
    tree: BoxTree,
}

impl Edges {
    fn of(ground: &Ground) -> Edges {
        let rings = ground
            .pavements
            .iter()
            .flatten()
            .map(|ring| Vec::from_iter(ring.iter().copied().map(DVec2::from)));
        let all: Vec<_> = rings
            .flat_map(|ring| Vec::from_iter(edges(&ring)))
            .filter(|edge| edge.along().length() > 1.0)
            .collect();
        Edges { tree: BoxTree::new((0..).zip(all.iter().map(|edge| Bounds::of(&[edge.from, edge.to])))), all }
    }

    /// The nearest point that lies `inset` within an edge.
    fn nearest(&self, point: DVec2, range: f64, inset: f64) -> Option<DVec2> {
        let gap = |index: u32| self.all[index as usize].distance_squared(point).sqrt();
        let (_, index) = self.tree.nearest_first(point, 0.0, gap).next().filter(|it| it.0 <= range)?;
        let edge = self.all[index as usize];
        let end = edge.along().normalize() * 0.5;
        Some(Segment::new(edge.from + end, edge.to - end).closest(point) + edge.left_normal() * inset)
    }
}

pub fn find(
    map: &Map,
    roads: &Roads,
    junctions: &Junctions,
    lanes: &Lanes,
    network: &Network,
    ground: &Ground,
) -> Vec<Landmark> {
    use LandmarkKind::*;
    let at = |kind, name: &str, point| Landmark {
        name: name.into(),
        kinds: vec![kind],
        position: Some(point),
        region: None,
    };
    let mut streets: Vec<_> =
        junctions.open_roads(roads).filter(|(index, _)| !roads.all[*index].profile.is_rails()).collect();
    // Those of one name are numbered from the west, or from the south.
    let order = |line: &crate::Line| line.at(line.length() / 2.0).element_sum();
    streets.sort_by(|a, b| {
        roads.all[a.0].name.cmp(&roads.all[b.0].name).then(order(&a.1).total_cmp(&order(&b.1)))
    });
    let mut all = Vec::new();
    for (index, line) in streets.iter().filter(|(_, line)| line.length() > 5.0) {
        let road = &roads.all[*index];
        all.push(Landmark {
            name: road.name.clone(),
            kinds: vec![Street],
            position: None,
            region: Some(road.profile.outline(&line.simplified(0.3))),
        });
    }
    for junction in &junctions.all {
        let has_signal =
            junction.has_signal && network.signals.iter().any(|it| it.junctions[0] == junction.centre);
        let mut kinds = Vec::from_iter(
            [(Junction, junction.arms.len() > 2), (Signal, has_signal)]
                .into_iter()
                .filter(|it| it.1)
                .map(|it| it.0),
        );
        let mut name = "";
        if let [arm] = junction.arms[..] {
            let is_used = |lane: TrackId, kind: Kind| network.track(lane).kinds.has(kind);
            let has_room = |lane: TrackId, kind: Kind| {
                network.track(lane).bays_for(kind.usual_measures().length).next().is_some()
            };
            let [coming, going] = [lanes.outgoing(arm), lanes.incoming(arm)].map(|it| &it.lanes);
            let by_road = [Kind::Car, Kind::Bus];
            let all = [
                (Exit, going.iter().any(|&lane| by_road.iter().any(|&kind| is_used(lane, kind)))),
                (
                    Entry,
                    coming
                        .iter()
                        .any(|&lane| by_road.iter().any(|&kind| is_used(lane, kind) && has_room(lane, kind))),
                ),
                (RailEnd, coming.iter().chain(going).any(|&lane| is_used(lane, Kind::Tram))),
            ];
            kinds.extend(all.into_iter().filter(|it| it.1).map(|it| it.0));
            name = if kinds == [RailEnd] { "" } else { "map_edge" };
        }
        all.extend((!kinds.is_empty()).then(|| Landmark { kinds, ..at(Junction, name, junction.centre) }));
    }
    for crossing in &network.crossings {
        all.push(Landmark {
            name: String::new(),
            kinds: vec![Crossing],
            position: None,
            region: Some(crossing.corners.into()),
        });
    }

    let edges = Edges::of(ground);
    for stop in &map.stops {
        let point = edges.nearest(stop.point, REACH, 1.0).unwrap_or(stop.point);
        all.push(at(if stop.is_for_trams { TramStop } else { BusStop }, &stop.name, point));
    }
    let crossings = BoxTree::new((0..).zip(network.crossings.iter().map(|it| Bounds::of(&it.corners))));
    let is_clear = |point: &DVec2| {
        !crossings.any_within(*point, CLEAR_OF_CROSSINGS, |index| {
            let mut sides = crowdc_geometry::edges(&network.crossings[index as usize].corners);
            sides.any(|side| side.distance_squared(*point) < CLEAR_OF_CROSSINGS * CLEAR_OF_CROSSINGS)
        })
    };
    let doors: Vec<_> = entrances(map, &edges)
        .filter_map(|it| edges.nearest(it, REACH, BY_THE_WALL))
        .filter(is_clear)
        .collect();
    all.extend(doors.iter().map(|&door| at(Doorway, "", door)));
    let doors = BoxTree::new((0..).zip(doors.iter().map(|door| Bounds::of(&[*door]))));
    for (index, line) in &streets {
        let profile = &roads.all[*index].profile;
        let count = (line.length() / SPOTS).round();
        for station in (0..count as u32).map(|it| line.length() * (f64::from(it) + 0.5) / count) {
            for (width, side) in profile.pavements.into_iter().zip([1.0, -1.0]).filter(|it| it.0 > 0.0) {
                let point =
                    line.at(station) + line.direction(station).perp() * side * (profile.half_width() + width);
                let spot = edges.nearest(point, 2.0, BY_THE_WALL).filter(is_clear);
                all.extend(
                    spot.filter(|&it| !doors.any_within(it, SPOTS / 2.0, |_| true))
                        .map(|it| at(Pavement, "", it)),
                );
            }
        }
    }
    all
}

/// Those of the map, and for each building that has none the middle of the wall that is nearest to the ground.
fn entrances<'a>(map: &'a Map, edges: &'a Edges) -> impl Iterator<Item = DVec2> + 'a {
    let known = BoxTree::new((0..).zip(map.entrances.iter().map(|it| Bounds::of(&[*it]))));
    let usual = map.buildings.iter().filter_map(move |building| {
        let bounds = Bounds::of(&building.outline);
        let has_one = known.any_within(bounds.centre(), bounds.size().length(), |index| {
            crowdc_geometry::edges(&building.outline)
                .any(|wall| wall.distance_squared(map.entrances[index as usize]) < 0.25)
        });
        let middles = crowdc_geometry::edges(&building.outline).filter(|_| !has_one).map(|wall| wall.at(0.5));
        let gaps =
            middles.filter_map(|middle| Some((edges.nearest(middle, REACH, 0.0)?.distance(middle), middle)));
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, middle)| middle)
    });
    map.entrances.iter().copied().chain(usual)
}
