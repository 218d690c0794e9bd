//! Streets as meshes: the carriageway, its markings and rails, and the buildings.

use glam::{DVec2, DVec3};

use super::building::{Piece, rings_of};
use super::solid::Solid;
use crate::figures::stage::Stage;
use crate::{Paint, Streets, Stripe};

const ASPHALT_COLOUR: [u8; 3] = [84, 86, 92];
const WHITE_COLOUR: [u8; 3] = [236, 236, 230];
const RAIL_COLOUR: [u8; 3] = [168, 170, 176];
const BUILDING_COLOUR: [u8; 3] = [222, 212, 196];
/// Each coat lies so many metres above the last, or it would flicker.
const COAT: f64 = 0.012;

pub fn pieces(streets: Streets, stage: Stage) -> [Piece; 4] {
    let [mut asphalt, mut white, mut rails, mut buildings] =
        [ASPHALT_COLOUR, WHITE_COLOUR, RAIL_COLOUR, BUILDING_COLOUR].map(Solid::of_colour);
    for polygon in streets.roadway() {
        asphalt.add_prism(stage, &rings_of(&polygon), |_| [-0.2, 0.0]);
    }
    for corners in streets.crossings() {
        add_quad(&mut asphalt, stage, corners.map(|it| DVec2::from(it).extend(COAT)));
    }
    for stripe in streets.stripes() {
        let (solid, coats) = match stripe.paint {
            Paint::Asphalt => (&mut asphalt, 1.0),
            Paint::White => (&mut white, 2.0),
            Paint::Rail => (&mut rails, 3.0),
        };
        add_stripe(solid, stage, &stripe, coats * COAT);
    }
    for building in streets.buildings() {
        buildings.add_prism(stage, &[building.outline], |_| [-0.2, building.height]);
    }
    let piece = |name: &str, solid, is_wall| Piece {
        name: name.into(),
        solid,
        storey: 0.0,
        is_wall,
        is_tiled: false,
    };
    [
        piece("roadway", asphalt, false),
        piece("markings", white, false),
        piece("rails", rails, false),
        piece("buildings", buildings, true),
    ]
}

/// The corners run anticlockwise.
fn add_quad(solid: &mut Solid, stage: Stage, corners: [DVec3; 4]) {
    let first = solid.positions.len() as u32;
    solid.positions.extend(corners.map(|corner| stage.point(corner)));
    solid.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
}

fn add_stripe(solid: &mut Solid, stage: Stage, stripe: &Stripe, lift: f64) {
    let points: Vec<_> = stripe.points.iter().map(|&it| DVec3::from(it) + DVec3::Z * lift).collect();
    let side_at = |index: usize| {
        let along = points[(index + 1).min(points.len() - 1)] - points[index.saturating_sub(1)];
        (along.truncate().normalize_or_zero().perp() * stripe.width / 2.0).extend(0.0)
    };
    let mut start = 0.0;
    for (index, ends) in points.windows(2).enumerate() {
        let length = ends[0].distance(ends[1]);
        let [dash, gap] = stripe.dashes.unwrap_or([f64::MAX, 0.0]);
        let mut from = -(start % (dash + gap));
        while from < length {
            let shares = [from.max(0.0) / length, (from + dash).min(length) / length];
            if shares[0] < shares[1] {
                let [(a, left_a), (b, left_b)] =
                    shares.map(|it| (ends[0].lerp(ends[1], it), side_at(index).lerp(side_at(index + 1), it)));
                add_quad(solid, stage, [a - left_a, b - left_b, b + left_b, a + left_a]);
            }
            from += dash + gap;
        }
        start += length;
    }
}
