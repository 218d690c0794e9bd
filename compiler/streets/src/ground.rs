//! The ground: the carriageway that vehicles may sweep, and the pavements that are left for people.

use crowdc_geometry::{Bounds, BoxTree, Segment, clip_left, edges, ring_contains};
use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;
use i_overlay::mesh::outline::offset::OutlineOffset;
use i_overlay::mesh::style::{LineJoin, OutlineStyle};

use crate::conflicts::HEADROOM;
use crate::junctions::turns::Turns;
use crate::junctions::{Junction, Junctions};
use crate::lanes::Lanes;
use crate::line::{Line, angle_between};
use crate::map::Map;
use crate::network::Crossing;
use crate::roads::Roads;
use crate::sweep::{Piece, Pieces, Rectangle};
use crate::vehicles::Size;

/// Narrower ground is left out, since people would jam there.
const NARROWEST: f64 = 1.0;
/// Ground that is cut off is left out if it has under so many square metres, and under this share of the largest piece.
const SCRAP: f64 = 300.0;
const SCRAP_SHARE: f64 = 0.15;
/// A crossing has so many metres of ground beyond each kerb.
const LANDING: f64 = 2.5;
/// A vehicle that turns sweeps its lanes for up to so many metres from the junction.
const SWING: f64 = 12.0;

/// An outline, and then its holes.
pub type Polygon = Vec<Vec<[f64; 2]>>;

pub struct Ground {
    /// Where people walk, with the crossings.
    pub pavements: Vec<Polygon>,
    /// Where they do not: the carriageway without the crossings.
    pub roadway: Vec<Polygon>,
}

/// Rings that together cover all that vehicles sweep near the ground.
pub struct Carriageway {
    rings: Vec<Vec<DVec2>>,
    tree: BoxTree,
    /// By junction, the points that its ring was laid round.
    cores: Vec<Vec<DVec2>>,
}

impl Carriageway {
    pub fn of(
        roads: &Roads,
        junctions: &Junctions,
        lanes: &Lanes,
        turns: &Turns,
        pieces: &Pieces,
    ) -> Carriageway {
        let is_low = |piece: &&Piece| piece.height.abs() < HEADROOM;
        let mut cores = vec![Vec::new(); junctions.all.len()];
        for (id, turn) in turns.iter() {
            cores[turn.junction].extend(
                pieces.on(id).iter().filter(is_low).flat_map(|it| it.rectangle(Size::Large).corners()),
            );
        }
        let mut rings = Vec::new();
        for (index, line) in junctions.open_roads(roads) {
            let road = &roads.all[index];
            let half = road.profile.half_width();
            if road.heights.is_empty() {
                rings.push(line.ribbon(half, half));
            }
            for piece in lanes.of_road(index).flat_map(|lane| pieces.on(lane)).filter(is_low) {
                let corners = piece.rectangle(Size::Large).corners();
                for (corner, (station, distance)) in corners.map(|corner| (corner, line.project(corner))) {
                    let end = usize::from(station > line.length() / 2.0);
                    let junction = junctions.at_ends[index][end];
                    if !road.heights.is_empty()
                        || distance > half && station.min(line.length() - station) > SWING
                    {
                        rings
                            .push(Rectangle::around(&corners, line.direction(station), 0.3).corners().into());
                        break;
                    } else if distance > half && junctions.all[junction].arms.len() > 1 {
                        cores[junction].push(corner);
                    }
                }
            }
        }
        for (junction, core) in
            junctions.all.iter().zip(&mut cores).filter(|(it, core)| it.arms.len() > 1 && !core.is_empty())
        {
            for &arm in &junction.arms {
                let (middle, outward) = junctions.mouth_pose(roads, arm);
                let side = outward.perp() * roads.all[arm.road].profile.half_width();
                core.extend([middle + side, middle - side].map(|corner| corner + outward * 0.05));
            }
            *core = ring_round(core, &facings(roads, junctions, junction), 0.0);
            rings.push(core.clone());
        }
        let tree = BoxTree::new((0..).zip(rings.iter().map(Bounds::of)));
        Carriageway { rings, tree, cores }
    }

    /// The metres from a point on it to its edge. Gaps of under `gap` do not count. It is `None` beyond `most`.
    pub fn reach(&self, from: DVec2, direction: DVec2, gap: f64, most: f64) -> Option<f64> {
        let ray = Segment::new(from, from + direction * (most + gap));
        let mut spans = Vec::new();
        self.tree.search(ray.at(0.5), (most + gap) / 2.0, |ring| {
            let ring = &self.rings[ring as usize];
            let hits = edges(ring).filter(|edge| edge.crosses(ray));
            let mut hits: Vec<_> = hits
                .map(|edge| edge.side(from) / (edge.side(from) - edge.side(ray.to)) * (most + gap))
                .collect();
            hits.extend(ring_contains(ring, from).then_some(0.0));
            hits.sort_by(f64::total_cmp);
            spans.extend(hits.chunks(2).map(|pair| (pair[0], pair.get(1).copied().unwrap_or(f64::INFINITY))));
            (most + gap) / 2.0
        });
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        let reach = spans
            .into_iter()
            .fold(0.0_f64, |reach, (from, to)| if from < reach + gap { reach.max(to) } else { reach });
        (reach > 0.0 && reach <= most).then_some(reach)
    }
}

/// The directions that the sides of a junction face: its arms, and the corners between them.
fn facings(roads: &Roads, junctions: &Junctions, junction: &Junction) -> Vec<DVec2> {
    let mut mouths: Vec<_> = junction
        .arms
        .iter()
        .map(|&arm| (junctions.mouth_pose(roads, arm), roads.all[arm.road].profile.half_width()))
        .collect();
    let bearing =
        |((middle, _), _): &((DVec2, DVec2), f64)| angle_between(DVec2::X, middle - junction.centre);
    mouths.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
    let mut facings = Vec::new();
    for (at, &((middle, outward), half)) in mouths.iter().enumerate() {
        let ((next, onward), next_half) = mouths[(at + 1) % mouths.len()];
        let kerb = (next - onward.perp() * next_half) - (middle + outward.perp() * half);
        facings.extend([outward, outward.perp(), -outward.perp()]);
        facings.extend(kerb.try_normalize().map(|along| -along.perp()));
        facings
            .extend((outward + onward).try_normalize().map(|between| -between).filter(|_| mouths.len() == 2));
    }
    facings.extend(mouths.iter().map(|((_, outward), _)| -*outward));
    facings
}

/// The least convex ring whose sides face those ways and keep `margin` from all points.
fn ring_round(points: &[DVec2], facings: &[DVec2], margin: f64) -> Vec<DVec2> {
    let mut ring = Bounds::of(points).grown(20.0 + margin).corners().to_vec();
    for &facing in facings {
        let furthest = points.iter().map(|point| facing.dot(point - points[0])).fold(0.0, f64::max);
        let on_side = points[0] + facing * (furthest + margin);
        ring = clip_left(&ring, Segment::new(on_side, on_side + facing.perp()));
    }
    ring
}

impl Ground {
    pub(crate) fn of(
        map: &Map,
        roads: &Roads,
        junctions: &Junctions,
        carriageway: &Carriageway,
        crossings: &[Crossing],
    ) -> Ground {
        let mut paved: Vec<Vec<DVec2>> = map.squares.clone();
        for (index, line) in
            junctions.open_roads(roads).filter(|(index, _)| roads.all[*index].profile.has_pavement())
        {
            paved.push(roads.all[index].profile.outline(&line));
        }
        for (junction, core) in junctions
            .all
            .iter()
            .zip(&carriageway.cores)
            .filter(|(it, core)| it.arms.len() > 1 && !core.is_empty())
        {
            let widest = junction
                .arms
                .iter()
                .flat_map(|arm| roads.all[arm.road].profile.pavements)
                .fold(0.0, f64::max);
            paved.extend(
                (widest > 0.0).then(|| ring_round(core, &facings(roads, junctions, junction), widest)),
            );
        }
        for (points, width) in &map.footpaths {
            let line = Line::new(points.iter().copied()).simplified(0.3);
            // The ends reach on, so that two paths meet with their whole width.
            paved.push(line.part(-width / 2.0, line.length() + width / 2.0).ribbon(width / 2.0, width / 2.0));
        }
        let lengthened = |crossing: &Crossing, metres: f64| {
            let [a, b, c, d] = crossing.corners;
            let outward = (a - d).normalize() * metres;
            vec![a + outward, b + outward, c - outward, d - outward]
        };
        paved.extend(crossings.iter().map(|it| lengthened(it, LANDING)));
        let over: Vec<_> = crossings.iter().map(|it| lengthened(it, 0.2)).collect();
        let roadway = contours(&carriageway.rings).overlay(
            &contours(&over),
            OverlayRule::Difference,
            FillRule::NonZero,
        );
        let paved = contours(&paved).simplify_shape(FillRule::NonZero).overlay(
            &roadway,
            OverlayRule::Difference,
            FillRule::NonZero,
        );
        let offset = |metres: f64| OutlineStyle::new(metres).line_join(LineJoin::Miter(0.6));
        let mut pavements: Vec<Polygon> =
            paved.outline(&offset(-NARROWEST / 2.0)).outline(&offset(NARROWEST / 2.0));
        let largest = pavements.iter().map(area_of).fold(0.0, f64::max);
        pavements.retain(|polygon| area_of(polygon) >= SCRAP.min(SCRAP_SHARE * largest));
        Ground { pavements, roadway }
    }
}

/// Each anticlockwise.
pub fn contours(rings: &[Vec<DVec2>]) -> Vec<Vec<[f64; 2]>> {
    let contour = |ring: &Vec<DVec2>| {
        let mut contour: Vec<_> = ring.iter().map(DVec2::to_array).collect();
        if signed_area(&contour) < 0.0 {
            contour.reverse();
        }
        contour
    };
    rings.iter().filter(|ring| ring.len() > 2).map(contour).collect()
}

/// With the outline anticlockwise, and the holes the other way.
pub fn oriented(outline: &[[f64; 2]], holes: &[Vec<[f64; 2]>]) -> Polygon {
    let mut rings = [&[outline.to_vec()], holes].concat();
    for (index, ring) in rings.iter_mut().enumerate() {
        if (signed_area(ring) < 0.0) == (index == 0) {
            ring.reverse();
        }
    }
    rings
}

fn signed_area(ring: &[[f64; 2]]) -> f64 {
    let corner = |at: usize| DVec2::from(ring[at % ring.len()]) - DVec2::from(ring[0]);
    (0..ring.len()).map(|at| corner(at).perp_dot(corner(at + 1))).sum::<f64>() / 2.0
}

pub fn area_of(polygon: &Polygon) -> f64 {
    polygon.iter().map(|ring| signed_area(ring)).sum::<f64>().abs()
}
