//! Vehicles as meshes. Each points along x, and stands on the origin.

use glam::DVec2;

use super::solid::Solid;
use crate::VehicleKind;
use crate::figures::stage::Stage;

const OWN: Stage = Stage { origin: DVec2::ZERO };
/// That of windows and tyres.
const DARK: [u8; 3] = [38, 44, 54];
const CAR_COLOURS: [[u8; 3]; 8] = [
    [226, 228, 230],
    [176, 44, 44],
    [52, 92, 160],
    [150, 156, 162],
    [224, 178, 60],
    [60, 120, 96],
    [96, 100, 110],
    [206, 110, 52],
];

/// A box between those shares of the length from the middle, of that share of the width, and between those heights.
type Block = ([f64; 2], f64, [f64; 2]);

/// The blocks that are painted and those that are dark, and the axles with the height of their wheels.
fn blocks(kind: VehicleKind) -> (&'static [Block], &'static [Block], &'static [f64], f64) {
    match kind {
        VehicleKind::Car => (
            &[([-0.5, 0.5], 1.0, [0.25, 0.88]), ([-0.3, 0.12], 0.88, [1.36, 1.44])],
            &[([-0.36, 0.22], 0.86, [0.88, 1.36])],
            &[-0.3, 0.31],
            0.62,
        ),
        VehicleKind::Lorry => (
            &[
                ([-0.5, 0.24], 1.0, [0.95, 3.3]),
                ([0.27, 0.5], 0.94, [0.5, 1.7]),
                ([0.27, 0.5], 0.94, [2.4, 2.6]),
            ],
            &[([0.27, 0.495], 0.92, [1.7, 2.4]), ([-0.48, 0.3], 0.5, [0.5, 0.95])],
            &[-0.28, 0.37],
            0.95,
        ),
        VehicleKind::Bicycle => (
            &[
                ([-0.2, 0.12], 0.7, [0.95, 1.5]),
                ([-0.25, 0.3], 0.1, [0.55, 0.65]),
                ([0.1, 0.3], 1.0, [1.05, 1.12]),
            ],
            &[([-0.05, 0.09], 0.36, [1.5, 1.75]), ([-0.14, 0.0], 0.55, [0.3, 0.95])],
            &[-0.31, 0.31],
            0.68,
        ),
        VehicleKind::Bus | VehicleKind::Tram => (
            &[([-0.5, 0.5], 1.0, [0.32, 1.3]), ([-0.5, 0.5], 1.0, [2.4, 3.0])],
            &[([-0.497, 0.497], 0.98, [1.3, 2.4])],
            &[-0.27, 0.3],
            0.9,
        ),
    }
}

/// The colours that vehicles of a kind are painted in, by turns.
pub fn colours_of(kind: VehicleKind) -> &'static [[u8; 3]] {
    match kind {
        VehicleKind::Bus => &[[200, 52, 48]],
        VehicleKind::Tram => &[[240, 196, 48]],
        _ => &CAR_COLOURS,
    }
}

/// The painted mesh and the dark one, of one rigid section.
pub fn vehicle_model(kind: VehicleKind, length: f64, width: f64, paint: [u8; 3]) -> [Solid; 2] {
    let (painted, dark, axles, wheel) = blocks(kind);
    let mut solids = [paint, DARK].map(Solid::of_colour);
    let add_box = |solid: &mut Solid, [back, front]: [f64; 2], [right, left]: [f64; 2], heights: [f64; 2]| {
        solid
            .add_prism(OWN, &[vec![[back, right], [front, right], [front, left], [back, left]]], |_| heights);
    };
    for (solid, blocks) in solids.iter_mut().zip([painted, dark]) {
        for &(along, across, heights) in blocks {
            add_box(solid, along.map(|it| it * length), [-0.5, 0.5].map(|it| it * across * width), heights);
        }
    }
    let half_track = if kind == VehicleKind::Bicycle { 0.03 } else { width / 2.0 + 0.005 };
    for &axle in axles {
        // Two boxes across each other stand for a round wheel.
        for [long, tall] in [[0.5, 0.28], [0.28, 0.5]] {
            let along = [-long, long].map(|it| axle * length + it * wheel);
            add_box(
                &mut solids[1],
                along,
                [-half_track, half_track],
                [-tall, tall].map(|it| (0.5 + it) * wheel),
            );
        }
    }
    solids
}
