//! Draws a floor: its ground, stairs, objects and places, and what lies on them.

use std::fmt::Write;

use glam::DVec2;
use maud::{Markup, html};

use super::axes::{FAINT, Frame, INK, LETTER, picture, short};
use super::drawing::{Drawing, Feature, FloorDrawing, Kind, Point};
use crate::World;

const WALL: &str = "#e3e6ea";
const PLACE: &str = "#1d5fb0";
const OBJECT: &str = "#9a6400";
pub const ALARM: &str = "#c62828";

/// The most pixels that a floor takes.
const ROOM: DVec2 = DVec2::new(820.0, 760.0);
/// The plan shows this many of the people.
const MOST_PEOPLE: usize = 20_000;

/// Draws the scene as crowdc understands it, with every floor, the people as they stand, and the ground that is
/// [cut off](crate::Scene::islands) in red. This is `crowdc plan`.
pub fn plan_svg(world: &World) -> String {
    let drawing = Drawing::of(world);
    let (frame, size) = frame_of(&drawing);
    let row = size.y + 30.0;
    let radius = short((0.2 * frame.size.x / (frame.most.x - frame.least.x)).max(0.8));
    let key = [
        ("#fff", INK, "ground"),
        ("#e8eff8", PLACE, "place"),
        ("#f3d9a4", OBJECT, "object"),
        ("#efb3b3", ALARM, "cut off"),
    ];
    let content = html! {
        rect width="100%" height="100%" fill="#fff" {}
        @for (index, (fill, stroke, text)) in key.into_iter().enumerate() {
            @let x = frame.corner.x + 85.0 * index as f64;
            rect x=(x) y="10" width="14" height="14" fill=(fill) stroke=(stroke) {}
            text x=(x + 20.0) y="21" { (text) }
        }
        @for (row_index, index) in top_down(&drawing).into_iter().enumerate() {
            @let floor = &drawing.floors[index];
            @let people = world.agent_views().filter(|agent| agent.floor() == index).take(MOST_PEOPLE);
            @let people: Vec<_> = people.map(|agent| [agent.body().position[0], agent.body().position[1]]).collect();
            g transform={ "translate(0 " (short(60.0 + row * row_index as f64)) ")" } {
                text x=(frame.corner.x) y="-4" font-weight="600" font-size="14" {
                    (name_of(floor)) tspan font-weight="400" font-size="12" fill=(FAINT) { " in metres" }
                }
                (draw_floor(floor, &frame, &Layers { ground: dots(&frame, &people, radius, FAINT), ..Layers::default() }))
            }
        }
    };
    let whole = DVec2::new(size.x.max(420.0), 34.0 + row * drawing.floors.len() as f64);
    picture(whole, "The plan", content).into_string() + "\n"
}

/// The indices of the floors, from the highest down.
pub fn top_down(drawing: &Drawing) -> Vec<usize> {
    let mut order = Vec::from_iter(0..drawing.floors.len());
    order.sort_by_key(|&index| -drawing.floors[index].number);
    order
}

pub fn name_of(floor: &FloorDrawing) -> String {
    match floor.number {
        0 => "Ground floor".into(),
        number => format!("Floor {number}, at {} m", floor.height),
    }
}

/// The frame that all floors share, and the size of its picture.
pub fn frame_of(drawing: &Drawing) -> (Frame, DVec2) {
    let [least, most] = drawing.bounds.map(DVec2::from);
    let margin = 0.025 * (most - least).max_element();
    let [least, most] = [least - margin, most + margin];
    let scale = (ROOM / (most - least)).min_element().min(60.0);
    let digits = format!("{:.0}", -least.y.abs().max(most.y.abs())).len() + 1;
    let corner = DVec2::new((LETTER * digits as f64).round() + 8.0, 6.0);
    let frame = Frame { least, most, corner, size: ((most - least) * scale).round() };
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

pub fn draw_floor(floor: &FloorDrawing, frame: &Frame, layers: &Layers) -> Markup {
    let [[left, bottom], [right, top]] = [frame.least, frame.most].map(Point::from);
    let whole = vec![[left, bottom], [right, bottom], [right, top], [left, top]];
    let ground = frame.rings(&floor.ground);
    html! {
        (frame.x_axis(0.0)) (frame.y_axis(0.0))
        (layers.ground)
        path d={ (frame.rings([&whole])) (ground) } fill=(WALL) fill-rule="evenodd" {}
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

/// Each name goes in its feature or beside it, the smallest features first. One that would cover another is left out.
fn names(features: &[Feature], frame: &Frame, mut taken: Vec<[DVec2; 2]>) -> Markup {
    /// A plan with more features has no room for their names.
    const MOST_NAMES: usize = 500;
    let in_pixels = |feature: &Feature| {
        let [a, b] = feature.bounds().map(|corner| DVec2::from(frame.pixel(corner.into())));
        ((a + b) / 2.0, (a - b).abs() / 2.0)
    };
    let mut features: Vec<_> = features.iter().take(MOST_NAMES).collect();
    features.dedup_by(|a, b| a.name == b.name && a.kind == b.kind);
    features.sort_by(|a, b| in_pixels(a).1.length().total_cmp(&in_pixels(b).1.length()));
    let mut placed = Vec::new();
    for feature in features {
        let (centre, reach) = in_pixels(feature);
        let half = DVec2::new(LETTER * feature.name.chars().count() as f64 / 2.0, 7.0);
        let beside = reach + half + 3.0;
        let inside = reach.cmpge(half).all().then_some(DVec2::ZERO);
        let offsets = inside
            .into_iter()
            .chain([DVec2::NEG_Y, DVec2::X, DVec2::NEG_X, DVec2::Y].map(|way| way * beside));
        let is_free = |[least, most]: &[DVec2; 2]| {
            least.cmpge(frame.corner).all()
                && most.cmple(frame.corner + frame.size).all()
                && !taken.iter().any(|other| least.cmplt(other[1]).all() && most.cmpgt(other[0]).all())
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
