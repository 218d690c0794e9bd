//! Plans for the tests: boxes, and seeded clutter with thin walls, slivers and slits.

use crowdc_motion::{Area, Floor, Footprint, Layout, Location, Passage, Place, Polygon, Stairs};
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
    Floor { walkable: polygons(walkable), obstacles: polygons(obstacles), ..Floor::default() }
}

pub fn region(corners: [f64; 4]) -> Place {
    Place { region: Some(ring(corners)), ..Place::default() }
}

pub fn spot(x: f64, y: f64) -> Place {
    Place { position: Some(at(x, y)), ..Place::default() }
}

pub fn on(floor: u32, x: f64, y: f64) -> Location {
    Location::new(floor, at(x, y))
}

pub fn area(corners: [f64; 4]) -> Area {
    Area { floor: 0, outline: ring(corners) }
}

/// It is solid, and may change.
pub fn footprint(owner: u32, corners: [f64; 4]) -> Footprint {
    Footprint { area: area(corners), owner, is_solid: true, may_change: true }
}

pub fn stairs(from: Location, to: Location, width: f64) -> Stairs {
    Stairs { from, to, width, speed_factors: [0.5; 2], belt: None }
}

/// Two halls, 4 m apart in height, with a place in each and stairs between their edges.
pub fn two_halls(width: f64) -> Layout {
    Layout {
        floors: vec![
            boxes(&[[0.0, 0.0, 20.0, 10.0]], &[]),
            Floor { height: 4.0, ..boxes(&[[28.0, 0.0, 48.0, 10.0]], &[]) },
        ],
        places: vec![region([1.0, 1.0, 9.0, 9.0]), Place { floor: 1, ..region([39.0, 1.0, 47.0, 9.0]) }],
        stairs: vec![stairs(on(0, 20.0, 5.0), on(1, 28.0, 5.0), width)],
        ..Layout::default()
    }
}

/// A hall with a place at each end, and between them a wall with gates at y = 3 and y = 9 that lead east.
pub fn two_gates() -> Layout {
    let wall = [[24.5, 0.0, 25.5, 2.5], [24.5, 3.5, 25.5, 8.5], [24.5, 9.5, 25.5, 12.0]];
    let gates = [(0, 3.0), (1, 9.0)];
    Layout {
        floors: vec![boxes(&[[0.0, 0.0, 40.0, 12.0]], &wall)],
        places: vec![region([1.0, 1.0, 8.0, 5.0]), region([38.0, 1.0, 40.0, 5.0])],
        footprints: gates.map(|(owner, y)| footprint(owner, [24.5, y - 0.5, 25.5, y + 0.5])).to_vec(),
        passages: gates
            .map(|(owner, y)| Passage {
                from: on(0, 24.0, y),
                to: on(0, 26.0, y),
                owner,
                cost: 3.0,
                is_walked: true,
            })
            .to_vec(),
        ..Layout::default()
    }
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
