//! Meshes of one colour, made from outlines.

use std::f32::consts::{PI, TAU};

use crowdc_figures::Material;
use glam::{DVec2, DVec3, Vec3};

use crate::figures::stage::Stage;

/// An outline, and then its holes.
pub type Shape = Vec<Vec<[f64; 2]>>;

/// A ball has this many sides, and half as many bands.
const BALL_SIDES: u32 = 14;

#[derive(Clone, Debug, Default)]
pub struct Solid {
    /// In sRGB.
    pub colour: [u8; 3],
    pub positions: Vec<Vec3>,
    /// One for each position, or none if its faces are flat.
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// The least and the greatest corner of the box round the points.
pub fn bounds_of(points: &[Vec3]) -> [Vec3; 2] {
    [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default())
}

impl Solid {
    pub fn of_colour(colour: [u8; 3]) -> Solid {
        Solid { colour, ..Solid::default() }
    }

    pub fn material(&self) -> Material {
        Material { colour: Material::linear(self.colour), texture: None, is_cut_out: false }
    }

    pub fn bounds(&self) -> [Vec3; 2] {
        bounds_of(&self.positions)
    }

    pub fn add_triangle(&mut self, stage: Stage, corners: [DVec3; 3]) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners.map(|corner| stage.point(corner)));
        self.triangles.push([first, first + 1, first + 2]);
    }

    /// `heights` gives those of the underside and the top at a corner. The rings may run either way.
    pub fn add_prism(&mut self, stage: Stage, shape: &[Vec<[f64; 2]>], heights: impl Fn(DVec2) -> [f64; 2]) {
        let first = self.positions.len() as u32;
        let (mut corners, mut holes) = (Vec::new(), Vec::new());
        for (index, ring) in shape.iter().enumerate().filter(|(_, ring)| ring.len() >= 3) {
            let mut ring: Vec<_> = ring.iter().copied().map(DVec2::from).collect();
            let turning: f64 = ring.windows(2).map(|it| (it[0] - ring[0]).perp_dot(it[1] - ring[0])).sum();
            if (turning > 0.0) != (index == 0) {
                ring.reverse();
            }
            let (start, count) = (corners.len() as u32, ring.len() as u32);
            holes.extend((index > 0).then_some(start));
            for at in 0..count {
                let [from, to] = [at, (at + 1) % count].map(|at| first + 2 * (start + at));
                self.triangles.extend([[from, to, to + 1], [from, to + 1, from + 1]]);
            }
            corners.extend(ring);
        }
        for &corner in &corners {
            self.positions.extend(heights(corner).map(|height| stage.point(corner.extend(height))));
        }
        let mut cap: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(
            corners.iter().map(|&it| (it - corners[0]).to_array()),
            &holes,
            &mut cap,
        );
        for triangle in cap.chunks_exact(3) {
            let [a, b, c] = [0, 1, 2].map(|at| corners[triangle[at] as usize]);
            let order = if (b - a).perp_dot(c - a) > 0.0 { [0, 1, 2] } else { [0, 2, 1] };
            let [a, b, c] = order.map(|at| first + 2 * triangle[at]);
            self.triangles.extend([[a + 1, b + 1, c + 1], [a, c, b]]);
        }
    }

    /// The solid must have nothing with flat faces.
    pub fn add_ball(&mut self, centre: Vec3, radii: Vec3) {
        let (first, bands) = (self.positions.len() as u32, BALL_SIDES / 2 + 1);
        for band in 0..=bands {
            let (girth, down) = libm::sincosf(PI * band as f32 / bands as f32);
            for side in 0..BALL_SIDES {
                let (x, z) = libm::sincosf(TAU * side as f32 / BALL_SIDES as f32);
                let outward = Vec3::new(x * girth, -down, z * girth);
                self.positions.push(centre + outward * radii);
                self.normals.push((outward / radii.max(Vec3::splat(1e-6))).normalize());
                let at = |band: u32, side: u32| first + band * BALL_SIDES + side % BALL_SIDES;
                let (a, b, c, d) =
                    (at(band, side), at(band, side + 1), at(band + 1, side + 1), at(band + 1, side));
                self.triangles.extend((band > 0 && band < bands).then_some([a, b, c]));
                self.triangles.extend((band + 1 < bands).then_some([a, c, d]));
            }
        }
    }
}
