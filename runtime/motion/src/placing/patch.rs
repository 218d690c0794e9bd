//! The walkable part of a region, cut into triangles from which points can be drawn evenly.

use glam::DVec2;

use super::Random;
use crate::geometry::triangle_area;
use crate::plan::clearance::Clearance;
use crate::plan::site::Site;
use crate::plan::terrain::Terrain;

/// A room under this many square metres is a gap in the drawing, if there is a much larger one.
const SMALLEST_ROOM: f64 = 4.0;
const MUCH_LARGER: f64 = 10.0;

pub struct Piece {
    pub corners: [DVec2; 3],
    /// The triangle of the mesh that it lies in.
    pub triangle: u32,
    /// Of this piece and all before it.
    area_so_far: f64,
}

#[derive(Default)]
pub struct Patch {
    pub pieces: Vec<Piece>,
    /// By clearance, the area of the largest room that the patch touches.
    largest_rooms: Vec<std::sync::OnceLock<f64>>,
}

impl Patch {
    pub fn of_site(terrain: &Terrain, site: &Site) -> Patch {
        let mut patch = Patch::empty();
        for &shape in &site.triangles {
            for triangle in terrain.mesh.touching(shape) {
                let ring = terrain.mesh.overlap(triangle, shape);
                (2..ring.len()).for_each(|k| patch.push([ring[0], ring[k - 1], ring[k]], triangle));
            }
        }
        patch
    }

    pub fn of_floor(terrain: &Terrain) -> Patch {
        let mut patch = Patch::empty();
        (0..).zip(&terrain.mesh.triangles).for_each(|(index, triangle)| patch.push(triangle.corners, index));
        patch
    }

    pub fn area(&self) -> f64 {
        self.pieces.last().map_or(0.0, |piece| piece.area_so_far)
    }

    /// A point drawn evenly from the patch, whether or not a body fits there.
    pub fn draw(&self, random: Random) -> Option<DVec2> {
        let area = random() * self.area();
        let piece = self.pieces.get(self.pieces.partition_point(|piece| piece.area_so_far <= area));
        let [a, b, c] = piece.or(self.pieces.last())?.corners;
        let (u, v) = (random(), random());
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        Some(a + (b - a) * u + (c - a) * v)
    }

    /// Whether a body fits at a point, and is not shut in a pocket there.
    pub fn admits(&self, terrain: &Terrain, point: DVec2, radius: f64) -> bool {
        terrain.is_bare()
            || terrain
                .footing(point, radius)
                .is_some_and(|triangle| !self.is_pocket(terrain, triangle, radius))
    }

    /// A pocket is far smaller than the patch's main room, and is either tiny or was meant to open onto
    /// something.
    fn is_pocket(&self, terrain: &Terrain, triangle: u32, radius: f64) -> bool {
        let clearance = Clearance::of(radius);
        let rooms = terrain.rooms(clearance);
        let largest = self.largest_rooms[clearance.index()].get_or_init(|| {
            let is_roomy = |piece: &&Piece| triangle_area(piece.corners) > 1e-3;
            let middle = |piece: &Piece| piece.corners.iter().sum::<DVec2>() / 3.0;
            let standing = self
                .pieces
                .iter()
                .filter(is_roomy)
                .filter(|piece| terrain.fits(middle(piece), clearance.radius()));
            standing.map(|piece| rooms.of(piece.triangle).area).fold(0.0, f64::max)
        });
        let room = rooms.of(triangle);
        room.area * MUCH_LARGER < *largest && (room.area < SMALLEST_ROOM || room.has_slit)
    }

    fn empty() -> Patch {
        Patch {
            pieces: Vec::new(),
            largest_rooms: (0..Clearance::COUNT).map(|_| Default::default()).collect(),
        }
    }

    fn push(&mut self, corners: [DVec2; 3], triangle: u32) {
        let area = triangle_area(corners);
        if area > 0.0 {
            self.pieces.push(Piece { corners, triangle, area_so_far: self.area() + area });
        }
    }
}
