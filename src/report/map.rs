//! Draws a floor: its ground, stairs, objects and places, and what lies on them.

use std::collections::BTreeSet;
use std::fmt::Write;

use glam::DVec2;
use maud::{Markup, html};

use super::axes::{FAINT, Frame, INK, LETTER, picture, short};
use super::plan::{Feature, FloorPlan, Kind, Plan, Point};
use super::relief::Bands;
use crate::World;

const WALL: &str = "#e3e6ea";
const ROADWAY: &str = "#a9afb8";
const PLACE: &str = "#1d5fb0";
const OBJECT: &str = "#9a6400";
pub const ALARM: &str = "#c62828";

/// The most pixels that a floor takes.
const ROOM: DVec2 = DVec2::new(820.0, 640.0);
/// The plan shows this many of the people.
const MOST_PEOPLE: usize = 20_000;

/// Draws the scene as crowdc understands it, with every floor, the people as they stand, and the ground that is
/// [cut off](crate::Scene::islands) in red. A mesh's roofs are left out while nothing is on them. This is `crowdc plan`.
pub fn plan_svg(world: &World) -> String {
    let plan = Plan::of(world);
    let scale = scale_of(&plan);
    let radius = short((0.2 * scale).max(0.8));
    let is_used = |&index: &usize| {
        let floor = &plan.floors[index];
        !floor.is_apart
            || !floor.features.is_empty()
            || world.agent_views().any(|agent| agent.floor() == index)
    };
    let maps: Vec<_> = (0..plan.floors.len())
        .map(|at| Some(at).filter(is_used).and_then(|at| world.scene().height_map(at)))
        .collect();
    let bands = Bands::of(maps.iter().flatten());
    let mut whole = if bands.is_some() { DVec2::new(560.0, 56.0) } else { DVec2::new(460.0, 34.0) };
    let mut rows = Vec::new();
    for index in top_down(&plan).into_iter().filter(is_used) {
        let (frame, size) = frame_of(&plan.floors[index], scale);
        rows.push((index, frame, whole.y + 26.0));
        whole = DVec2::new(whole.x.max(size.x), whole.y + size.y + 30.0);
    }
    let key = [
        ("#fff", INK, "ground"),
        ("#e8eff8", PLACE, "place"),
        ("#f3d9a4", OBJECT, "object"),
        ("#efb3b3", ALARM, "cut off"),
    ];
    let content = html! {
        rect width="100%" height="100%" fill="#fff" {}
        @for (index, (fill, stroke, text)) in key.into_iter().enumerate() {
            @let x = 10.0 + 85.0 * index as f64;
            rect x=(x) y="10" width="14" height="14" fill=(fill) stroke=(stroke) {}
            text x=(x + 20.0) y="21" { (text) }
        }
        text x="350" y="21" fill=(FAINT) { "axes in metres" }
        @if let Some(bands) = &bands { (bands.key([10.0, 32.0])) }
        @for (index, frame, top) in rows {
            @let floor = &plan.floors[index];
            @let people = world.agent_views().filter(|agent| agent.floor() == index).take(MOST_PEOPLE);
            @let people: Vec<_> = people.map(|agent| [agent.body().position[0], agent.body().position[1]]).collect();
            g transform={ "translate(0 " (short(top)) ")" } {
                text x=(frame.corner.x) y="-4" font-weight="600" font-size="14" { (name_of(floor)) }
                @let ground = html! {
                    @if let Some((bands, map)) = bands.as_ref().zip(maps[index].as_ref()) { (bands.draw(map, &frame)) }
                    (dots(&frame, &people, radius, FAINT))
                };
                (draw_floor(floor, &frame, &Layers { ground, ..Layers::default() }))
            }
        }
    };
    picture(whole, "The plan", content).into_string() + "\n"
}

/// The indices of the floors, from the highest down.
pub fn top_down(plan: &Plan) -> Vec<usize> {
    let mut order = Vec::from_iter(0..plan.floors.len());
    order.sort_by_key(|&index| -plan.floors[index].number);
    order
}

pub fn name_of(floor: &FloorPlan) -> String {
    match floor.number {
        0 => "Ground floor".into(),
        number => format!("Floor {number}, at {} m", floor.height),
    }
}

/// The corners of the ground that a floor's picture shows.
fn shown_of(floor: &FloorPlan) -> [DVec2; 2] {
    let [least, most] = floor.bounds.map(DVec2::from);
    let margin = 0.025 * (most - least).max_element();
    [least - margin, most + margin]
}

/// The pixels for a metre, which all floors share.
pub fn scale_of(plan: &Plan) -> f64 {
    let fits = plan.floors.iter().map(shown_of).map(|[least, most]| (ROOM / (most - least)).min_element());
    fits.fold(60.0, f64::min)
}

/// A floor's frame, and the size of its picture.
pub fn frame_of(floor: &FloorPlan, scale: f64) -> (Frame, DVec2) {
    let [least, most] = shown_of(floor);
    let digits = format!("{:.0}", -least.y.abs().max(most.y.abs())).len() + 1;
    let corner = DVec2::new((LETTER * digits as f64).round() + 8.0, 6.0);
    let frame = Frame { least, most, corner, size: ((most - least) * scale).round().max(DVec2::ONE) };
    (frame, frame.corner + frame.size + DVec2::new(24.0, 22.0))
}

/// What a picture adds to the floor.
#[derive(Default)]
pub struct Layers {
    /// It is drawn on the ground, under the walls.
    pub ground: Markup,
    /// By stairs: the colour of the flight.
    pub stairs: Vec<&'static str>,
    /// Whether the ground has colours of its own, which those of the places must not tint.
    pub is_coloured: bool,
    /// The boxes of pixels that no name may cover.
    pub taken: Vec<[DVec2; 2]>,
}

pub fn draw_floor(floor: &FloorPlan, frame: &Frame, layers: &Layers) -> Markup {
    let [[left, bottom], [right, top]] = [frame.least, frame.most].map(Point::from);
    let whole = vec![[left, bottom], [right, bottom], [right, top], [left, top]];
    let ground = frame.rings(&floor.ground);
    html! {
        (frame.x_axis(0.0)) (frame.y_axis(0.0))
        (layers.ground)
        path d={ (frame.rings([&whole])) (ground) } fill=(WALL) fill-rule="evenodd" {}
        @if !floor.roadway.is_empty() { path d=(frame.rings(&floor.roadway)) fill=(ROADWAY) fill-rule="evenodd" {} }
        @if !floor.islands.is_empty() && !layers.is_coloured {
            path class="cut-off" d=(frame.rings(&floor.islands)) fill=(ALARM) fill-opacity="0.35" fill-rule="evenodd" {}
        }
        @for feature in &floor.features { (draw_feature(feature, frame, layers)) }
        path d=(ground) fill="none" stroke=(INK) stroke-linejoin="round" {}
        (names(&floor.features, frame, layers.taken.clone()))
    }
}

fn colour_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Place => PLACE,
        Kind::Object => OBJECT,
        Kind::Stairs(_) => INK,
    }
}

fn draw_feature(feature: &Feature, frame: &Frame, layers: &Layers) -> Markup {
    let colour = colour_of(feature.kind);
    let mut path = frame.rings([&feature.outline]);
    let (fill, opacity) = match (feature.kind, &feature.outline[..]) {
        (_, [_]) => return dots(frame, &feature.outline, 3.0, colour),
        (Kind::Stairs(index), &[a, b, c, d]) => {
            let [a, b, c, d] = [a, b, c, d].map(DVec2::from);
            let treads = (a.distance(b) * frame.size.x / (frame.most.x - frame.least.x) / 7.0).floor();
            for share in (1..treads as usize).map(|tread| tread as f64 / treads) {
                path += &frame.line(&[a.lerp(b, share).into(), d.lerp(c, share).into()]);
            }
            (layers.stairs.get(index).copied().unwrap_or("#fff"), 0.9)
        }
        (Kind::Place, _) => (PLACE, if layers.is_coloured { 0.0 } else { 0.1 }),
        _ => ("#f3d9a4", 1.0),
    };
    html! { path d=(path) fill=(fill) fill-opacity=(opacity) stroke=(colour) stroke-width="0.7" { title { (feature.name) } } }
}

pub fn dots(frame: &Frame, points: &[Point], radius: f64, colour: &str) -> Markup {
    let mut path = String::new();
    for [x, y] in points.iter().map(|&point| frame.pixel(point)) {
        _ = write!(path, "M{x} {y}h0");
    }
    html! { @if !points.is_empty() { path d=(path) stroke=(colour) stroke-width=(2.0 * radius) stroke-linecap="round" {} } }
}

/// Each name goes in its feature or beside it: the smallest features first, and objects last. One that would cover
/// another is left out, and so are all but the first of a row of objects such as `gate[1]`, `gate[2]`.
fn names(features: &[Feature], frame: &Frame, mut taken: Vec<[DVec2; 2]>) -> Markup {
    /// A plan with more features has no room for their names.
    const MOST_NAMES: usize = 500;
    let in_pixels = |feature: &Feature| {
        let [a, b] = feature.bounds().map(|corner| DVec2::from(frame.pixel(corner.into())));
        ((a + b) / 2.0, (a - b).abs() / 2.0)
    };
    let mut features: Vec<_> = features.iter().take(MOST_NAMES).collect();
    let mut rows = BTreeSet::new();
    features.retain(|it| it.kind != Kind::Object || rows.insert(it.name.split('[').next()));
    features.sort_by(|a, b| in_pixels(a).1.length().total_cmp(&in_pixels(b).1.length()));
    features.sort_by_key(|feature| feature.kind == Kind::Object);
    let is_flight = |feature: &Feature| matches!(feature.kind, Kind::Stairs(_));
    let flights = features.iter().filter(|it| is_flight(it)).map(|it| in_pixels(it));
    let flights: Vec<_> = flights.map(|(centre, reach)| [centre - reach, centre + reach]).collect();
    let mut placed = Vec::new();
    for feature in features {
        let (centre, reach) = in_pixels(feature);
        let half = DVec2::new(LETTER * feature.name.chars().count() as f64 / 2.0, 6.0);
        let beside = reach + half + 3.0;
        // On a flight, a name is that of the flight. So its own may stand out a little, and no other may lie there.
        let needed = if is_flight(feature) { half * DVec2::new(1.0, 0.6) } else { half };
        let inside = reach.cmpge(needed).all().then_some(DVec2::ZERO);
        let offsets = inside
            .into_iter()
            .chain([DVec2::NEG_Y, DVec2::X, DVec2::NEG_X, DVec2::Y].map(|way| way * beside));
        let is_free = |[least, most]: &[DVec2; 2]| {
            least.cmpge(frame.corner).all()
                && most.cmple(frame.corner + frame.size).all()
                && !taken.iter().any(|other| overlap([*least, *most], other))
                && (is_flight(feature) && least.midpoint(*most).abs_diff_eq(centre, 0.1)
                    || !flights.iter().any(|flight| overlap([*least, *most], flight)))
        };
        if let Some(spot) =
            offsets.map(|offset| [centre + offset - half, centre + offset + half]).find(is_free)
        {
            taken.push(spot);
            placed.push((feature, (spot[0] + spot[1]) / 2.0));
        }
    }
    html! {
        g text-anchor="middle" stroke="#fff" stroke-width="2.5" stroke-linejoin="round" paint-order="stroke" {
            @for (feature, at) in placed {
                text x=(short(at.x)) y=(short(at.y + 4.0)) fill=(colour_of(feature.kind)) { (feature.name) }
            }
        }
    }
}

fn overlap([least, most]: [DVec2; 2], other: &[DVec2; 2]) -> bool {
    least.cmplt(other[1]).all() && most.cmpgt(other[0]).all()
}
