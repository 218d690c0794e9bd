//! What only pictures show: paint, rails, the decks of bridges, and buildings.

use glam::{DVec2, DVec3};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;

use crate::ground::{Ground, Polygon, area_of, contours};
use crate::junctions::Junctions;
use crate::line::Line;
use crate::map::{Building, CYCLE_LANE_WIDTH, LANE_WIDTH, Map};
use crate::network::{Marking, Network, Role, Track};
use crate::roads::Roads;
use crate::vehicles::{Kind, Kinds};

const GAUGE: f64 = 1.44;

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Paint {
    /// The surface of a bridge or a tunnel.
    Asphalt,
    White,
    Rail,
}

/// A band along some points, whose z is their height.
#[derive(Clone, Debug)]
pub struct Stripe {
    pub paint: Paint,
    pub width: f64,
    pub points: Vec<DVec3>,
    /// The metres of a dash and of the gap after it, unless it is unbroken.
    pub dashes: Option<[f64; 2]>,
}

/// Where a lane's vehicles wait for a signal.
pub struct StopLine {
    pub position: DVec3,
    pub direction: DVec2,
    pub width: f64,
    /// The signal and the phase of each of the lane's turns.
    pub phases: Vec<(u32, u8)>,
}

pub struct Scenery {
    pub stop_lines: Vec<StopLine>,
    /// In the order in which they are laid.
    pub stripes: Vec<Stripe>,
    buildings: Vec<Building>,
}

impl Scenery {
    pub(crate) fn of(
        map: &Map,
        roads: &Roads,
        junctions: &Junctions,
        network: &Network,
        ground: &Ground,
    ) -> Scenery {
        let (mut stripes, mut stop_lines) = (Vec::new(), Vec::new());
        let along = |track: &Track, left: f64, paint, width, dashes| Stripe {
            paint,
            width,
            points: points_of(track, left),
            dashes,
        };
        for track in network.tracks.iter().filter(|it| !it.heights.is_empty() && it.kinds != Kinds::NONE) {
            stripes.push(along(track, 0.0, Paint::Asphalt, LANE_WIDTH + 0.8, None));
        }
        for crossing in &network.crossings {
            let [a, b, c, d] = crossing.corners;
            let points = [a.midpoint(b), c.midpoint(d)].map(|end| end.extend(0.0));
            let width = (d - a).normalize().perp_dot(b - a).abs();
            if crossing.signal.is_none() && crossing.marking == Marking::Zebra {
                stripes.push(Stripe {
                    paint: Paint::White,
                    width,
                    points: points.into(),
                    dashes: Some([0.5, 0.5]),
                });
            } else if crossing.signal.is_some() {
                let side = |ends: [DVec2; 2]| Stripe {
                    paint: Paint::White,
                    width: 0.15,
                    points: ends.map(|it| it.extend(0.0)).into(),
                    dashes: Some([0.5, 0.3]),
                };
                stripes.extend([[a, d], [b, c]].map(side));
            }
        }
        for link in &network.links {
            for lane in link.lanes.clone().map(|id| network.track(id)) {
                let is_for_bicycles = lane.kinds == Kinds::BICYCLES;
                let half = if is_for_bicycles { CYCLE_LANE_WIDTH } else { LANE_WIDTH } / 2.0;
                if !std::ptr::eq(lane, network.track(link.lanes.end - 1)) || is_for_bicycles {
                    stripes.push(along(
                        lane,
                        -link.kerb_side * half,
                        Paint::White,
                        0.12,
                        Some([2.0, 4.0]).filter(|_| !is_for_bicycles),
                    ));
                }
                let phase_of = |&turn: &u32| {
                    if let Role::Turn { signal, .. } = network.track(turn).role { signal } else { None }
                };
                let phases: Vec<_> = lane.next.iter().filter_map(phase_of).collect();
                let usual = if is_for_bicycles { Kind::Bicycle } else { Kind::Car }.usual_measures();
                if let Some(bay) = lane.bays_for(usual.length).next_back().filter(|_| !phases.is_empty()) {
                    let (middle, direction) = (lane.line.at(bay.to + 0.3), lane.line.direction(bay.to));
                    let side = direction.perp() * half;
                    stop_lines.push(StopLine {
                        position: middle.extend(lane.height(bay.to)),
                        direction,
                        width: 2.0 * half,
                        phases,
                    });
                    let points =
                        [middle - side, middle + side].map(|end| end.extend(lane.height(bay.to))).into();
                    stripes.push(Stripe { paint: Paint::White, width: 0.4, points, dashes: None });
                }
            }
        }
        for (index, line) in junctions.open_roads(roads) {
            let road = &roads.all[index];
            let [forward, backward] = road.profile.lanes.map(f64::from);
            let [ahead, back] = road.profile.cycle_lanes.map(|it| f64::from(u8::from(it)) * CYCLE_LANE_WIDTH);
            let inset = 5.0;
            if forward * backward > 0.0 && !road.profile.is_rails() && line.length() > 3.0 * inset {
                let left = map.side.sign() * ((backward - forward) * LANE_WIDTH + back - ahead) / 2.0;
                let middle = line.part(inset, line.length() - inset).offset(left);
                let points =
                    middle.points().map(|it| it.extend(road.height(road.line.project(it).0))).collect();
                let dashes = Some([3.0, 3.0]).filter(|_| forward + backward < 3.0);
                stripes.extend(road.heights.is_empty().then_some(Stripe {
                    paint: Paint::White,
                    width: 0.15,
                    points,
                    dashes,
                }));
            }
        }
        for track in network.tracks.iter().filter(|it| it.kinds.has(Kind::Tram)) {
            stripes.extend([-0.5, 0.5].map(|side| along(track, side * GAUGE, Paint::Rail, 0.1, None)));
        }
        let taken = [&ground.pavements[..], &ground.roadway[..]].concat();
        Scenery { stop_lines, stripes, buildings: trimmed(&map.buildings, &taken) }
    }

    /// Without what they have of some ground.
    pub fn buildings(&self, ground: &[Polygon]) -> Vec<Building> {
        if ground.is_empty() { self.buildings.clone() } else { trimmed(&self.buildings, ground) }
    }
}

fn points_of(track: &Track, left: f64) -> Vec<DVec3> {
    let mut stations: Vec<_> = track.line.stations().chain(track.heights.iter().map(|it| it.0)).collect();
    stations.sort_by(f64::total_cmp);
    let line = Line::new(stations.iter().map(|&station| track.line.at(station))).offset(left);
    line.points().map(|point| point.extend(track.height(track.line.project(point).0))).collect()
}

/// Buildings of one height are trimmed together, so those that touch become one. Courtyards are built over.
fn trimmed(buildings: &[Building], ground: &[Polygon]) -> Vec<Building> {
    let mut by_height = std::collections::BTreeMap::<u64, Vec<Vec<DVec2>>>::new();
    for building in buildings {
        by_height
            .entry((building.height / 3.0).round().clamp(1.0, 12.0) as u64)
            .or_default()
            .push(building.outline.clone());
    }
    let mut all = Vec::new();
    for (storeys, outlines) in by_height {
        let parts: Vec<Polygon> =
            contours(&outlines).overlay(&ground.to_vec(), OverlayRule::Difference, FillRule::NonZero);
        let outlines =
            parts.into_iter().filter(|part| area_of(part) > 4.0).map(|mut part| part.swap_remove(0));
        all.extend(outlines.map(|it| Building {
            outline: it.into_iter().map(DVec2::from).collect(),
            height: 3.0 * storeys as f64,
        }));
    }
    all
}
