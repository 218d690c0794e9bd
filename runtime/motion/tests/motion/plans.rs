//! Plans for the tests: boxes, and seeded clutter with thin walls, slivers and slits.

use crowdc_motion::{Floor, Location, Place, Polygon};
use fastrand::Rng;
use glam::DVec2;

pub fn at(x: f64, y: f64) -> DVec2 {
    DVec2::new(x, y)
}

pub fn ground(position: DVec2) -> Location {
    Location::new(0, position)
}

pub fn ring([west, south, east, north]: [f64; 4]) -> Vec<DVec2> {
    vec![at(west, south), at(east, south), at(east, north), at(west, north)]
}

pub fn polygon(outline: Vec<DVec2>) -> Polygon {
    Polygon { outline, holes: Vec::new() }
}

pub fn boxes(walkable: &[[f64; 4]], obstacles: &[[f64; 4]]) -> Floor {
    let polygons = |boxes: &[[f64; 4]]| boxes.iter().map(|&corners| polygon(ring(corners))).collect();
    Floor { height: 0.0, walkable: polygons(walkable), obstacles: polygons(obstacles) }
}

pub fn region(corners: [f64; 4]) -> Place {
    Place { region: Some(ring(corners)), ..Place::default() }
}

pub fn spot(x: f64, y: f64) -> Place {
    Place { position: Some(at(x, y)), ..Place::default() }
}

pub fn direction(angle: f64) -> DVec2 {
    at(libm::cos(angle), libm::sin(angle))
}

/// A square of this side, with its lower corner at `origin`.
pub fn clutter(rng: &mut Rng, origin: DVec2, side: f64, obstacles: usize) -> Floor {
    let mut obstacle = || {
        let centre = at(rng.f64(), rng.f64()) * side;
        let outline = match rng.u8(..4) {
            0 => {
                let (radius, corners) = (0.05 + 1.2 * rng.f64(), rng.u32(3..24));
                let angle = |k: u32| std::f64::consts::TAU * f64::from(k) / f64::from(corners);
                (0..corners).map(|k| centre + direction(angle(k)) * radius).collect()
            }
            1 => {
                let along = direction(7.0 * rng.f64()) * 5.0 * rng.f64();
                let thickness = along.perp().normalize() * libm::pow(10.0, -1.0 - 4.0 * rng.f64());
                vec![centre, centre + along, centre + along + thickness, centre + thickness]
            }
            2 => {
                let size =
                    at(rng.u8(1..4).into(), rng.u8(1..4).into()) - [0.0, 0.3, 0.4, 0.45, 0.5][rng.usize(..5)];
                let corner = centre.round();
                ring([corner.x, corner.y, corner.x + size.x, corner.y + size.y])
            }
            _ => (0..4).map(|_| centre + at(rng.f64(), rng.f64()) * 3.0).collect(),
        };
        polygon(outline.into_iter().map(|point| origin + point).collect())
    };
    let obstacles = (0..obstacles).map(|_| obstacle()).collect();
    Floor { obstacles, ..boxes(&[[origin.x, origin.y, origin.x + side, origin.y + side]], &[]) }
}
