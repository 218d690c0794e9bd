//! Lays the crossings: those that the map shows, and one over each arm of a junction that has none.

use crowdc_geometry::Segment;
use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::ground::Carriageway;
use crate::junctions::Junctions;
use crate::junctions::clusters::Clusters;
use crate::network::{Crossing, Marking};
use crate::roads::{Arm, Roads};
use crate::sweep::Rectangle;

const WIDTH: f64 = 3.0;
/// Two crossings over one road keep twice this far apart.
const APART: f64 = 2.0;
const LONGEST: f64 = 45.0;
/// A crossing ends at ground that is at least this deep, so that those who wait there are off it.
const REFUGE: f64 = 3.0;
/// A crossing within this many metres of a junction's mouth is that arm's.
const AT_THE_MOUTH: f64 = 15.0;
/// An arm that is shorter gets no crossing but those of the map, unless it has a signal.
const SHORTEST_ARM: f64 = 10.0;
/// A map's road of at least this rank gets an unmarked crossing only where it has no other within so many metres.
const MAIN_ROAD: u8 = 5;
const WORTH_THE_WALK: f64 = 80.0;

pub struct Placed {
    pub crossing: Crossing,
    /// The arm at whose mouth it lies, if it does.
    pub arm: Option<Arm>,
}

pub fn place(
    roads: &Roads,
    junctions: &Junctions,
    clusters: &Clusters,
    carriageway: &Carriageway,
) -> Vec<Placed> {
    let mut placed: Vec<Placed> = Vec::new();
    // The ground that crossings have taken, and a line along each, by cells of twice the longest one's size.
    let mut taken = FxHashMap::<(i64, i64), Vec<(Rectangle, Segment)>>::default();
    for Wish { road, stations, marking, arm, is_last_resort } in wishes(roads, junctions, clusters) {
        let line = &roads.all[road].line;
        let mut level = stations.into_iter().filter(|&station| roads.all[road].height(station) == 0.0);
        let spanned = level.find_map(|station| {
            let (middle, along) = (line.at(station), line.direction(station));
            Some((middle, along, span(carriageway, middle, along)?))
        });
        let Some((middle, along, corners)) = spanned else { continue };
        let rectangle = Rectangle::around(&corners, along, 0.2).lengthened(APART);
        let nearby = Segment::new(middle - along * WORTH_THE_WALK, middle + along * WORTH_THE_WALK);
        let cell = (corners[0] / (2.0 * LONGEST)).floor().as_i64vec2();
        let near = (-1..=1).flat_map(|x| (-1..=1).map(move |y| (cell.x + x, cell.y + y)));
        // The other half of a dual carriageway may have laid it.
        let serves = |&(ground, over): &(Rectangle, Segment)| {
            ground.overlaps(rectangle) || is_last_resort && over.crosses(nearby)
        };
        if !near.filter_map(|cell| taken.get(&cell)).flatten().any(serves) {
            taken.entry(cell.into()).or_default().push((rectangle, Segment::new(corners[0], corners[3])));
            placed.push(Placed { crossing: Crossing { corners, marking, signal: None }, arm });
        }
    }
    placed
}

struct Wish {
    road: usize,
    /// Where to try, in turn.
    stations: Vec<f64>,
    marking: Marking,
    arm: Option<Arm>,
    /// Whether another crossing over the same road would do instead.
    is_last_resort: bool,
}

/// Those of the map come first.
fn wishes(roads: &Roads, junctions: &Junctions, clusters: &Clusters) -> Vec<Wish> {
    let (mut mapped, mut usual) = (Vec::new(), Vec::new());
    for (index, road) in roads.all.iter().enumerate().filter(|&(index, _)| junctions.trims[index].is_some()) {
        // People go round signals that lie close together, as they do round one.
        if clusters.is_short[index]
            && junctions.at_ends[index].iter().all(|&it| junctions.all[it].arms.len() > 2)
        {
            continue;
        }
        let arms = [0, 1].map(|end| Arm { road: index, end });
        let mouths = arms.map(|arm| junctions.mouth(roads, arm));
        let inset = (WIDTH / 2.0 + 0.5).min((mouths[1] - mouths[0]) / 2.0);
        let inward = |station: f64, end: usize| {
            let steps =
                [0.0, 2.0, 4.0, 7.0].map(|step| if end == 0 { station + step } else { station - step });
            steps.into_iter().filter(|it| (mouths[0]..=mouths[1]).contains(it)).collect()
        };
        let mut has_one = [false; 2];
        for &(station, marking) in &road.crossings {
            let station = station.max(mouths[0] + inset).min(mouths[1] - inset);
            let end = usize::from(station - mouths[0] > mouths[1] - station);
            let is_at_mouth = (station - mouths[end]).abs() < AT_THE_MOUTH;
            has_one[end] |= is_at_mouth;
            mapped.push(Wish {
                road: index,
                stations: inward(station, end),
                marking,
                arm: is_at_mouth.then_some(arms[end]),
                is_last_resort: false,
            });
        }
        for arm in arms.into_iter().filter(|arm| !has_one[arm.end] && !road.profile.is_roundabout) {
            let junction = &junctions.all[junctions.at_ends[index][arm.end]];
            let profiles = || junction.arms.iter().map(|arm| &roads.all[arm.road].profile);
            let is_wanted = match junction.arms[..] {
                [] | [_] => false,
                [first, second] => {
                    let has_own = |arm: Arm| {
                        let road = &roads.all[arm.road];
                        road.crossings.iter().any(|it| road.station_from(arm.end, it.0) < AT_THE_MOUTH)
                    };
                    junction.has_signal && arm == first && !has_own(second)
                }
                // The far end of a short road has one too.
                _ => mouths[1] - mouths[0] > SHORTEST_ARM * (1 + 2 * arm.end) as f64 || junction.has_signal,
            };
            let is_walked = road.profile.has_pavement()
                || road.profile.is_rails() && profiles().any(|it| it.has_pavement());
            if is_wanted && is_walked {
                let station = if arm.end == 0 { mouths[0] + inset } else { mouths[1] - inset };
                let marking = if road.is_surveyed() { Marking::Unmarked } else { Marking::Zebra };
                let is_last_resort =
                    road.is_surveyed() && !junction.has_signal && road.profile.rank >= MAIN_ROAD;
                usual.push(Wish {
                    road: index,
                    stations: inward(station, arm.end),
                    marking,
                    arm: Some(arm),
                    is_last_resort,
                });
            }
        }
    }
    usual.sort_by_key(|wish| wish.is_last_resort);
    mapped.extend(usual);
    mapped
}

/// The corners of a crossing through a point of a road, from kerb to kerb.
fn span(carriageway: &Carriageway, middle: DVec2, along: DVec2) -> Option<[DVec2; 4]> {
    const LINES: [f64; 5] = [-0.5, -0.25, 0.0, 0.25, 0.5];
    let mut corners = Vec::new();
    for side in [-1.0, 1.0] {
        let (outward, along) = (along.perp() * side, along * -side);
        let mut kerbs = [0.0; LINES.len()];
        for (kerb, share) in kerbs.iter_mut().zip(LINES) {
            *kerb = carriageway.reach(middle + along * share * WIDTH, outward, REFUGE, LONGEST)?;
        }
        let [first, .., last] = kerbs;
        let bulge =
            kerbs.iter().zip(LINES).map(|(kerb, share)| kerb - first - (last - first) * (share + 0.5));
        let bulge = bulge.fold(0.0, f64::max);
        // It would end along another road, or on the tip of an island.
        if (first - last).abs() > 1.2 * WIDTH || bulge > 1.0 {
            return None;
        }
        corners.extend(
            [(first, -0.5), (last, 0.5)]
                .map(|(kerb, share)| middle + along * share * WIDTH + outward * (kerb + bulge)),
        );
    }
    let corners: [DVec2; 4] = corners.try_into().ok()?;
    (corners[0].distance(corners[3]) <= LONGEST).then_some(corners)
}
