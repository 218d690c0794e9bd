//! Builds a skinned surface from rings, as a hull is built from its frames.

use crowdc_models::{Mesh, Side, Vertex};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::skeleton::on;
use super::wardrobe::Zone;
use crate::maths::{smoothstep, wave};

/// A section across the y axis: an oval with a front and a back of their own.
#[derive(Copy, Clone)]
pub struct Ring {
    pub centre: Vec3,
    pub half_width: f32,
    pub front: f32,
    pub back: f32,
    /// What covers the surface from here to the next ring.
    pub zone: Zone,
}

impl Ring {
    /// The point that lies so many turns round from the front, toward +x. `squareness` fills the oval's corners out.
    pub fn point(&self, turns: f32, squareness: f32) -> Vec3 {
        let (across, along) = (wave(turns), wave(turns + 0.25));
        let swell = 1.0 + squareness * 4.0 * across * across * along * along;
        self.centre
            + swell
                * Vec3::new(
                    across * self.half_width,
                    0.0,
                    along * if along > 0.0 { self.front } else { self.back },
                )
    }
}

/// The joints that a point follows, with their weights. They add up to 1.
pub type Skin = [(usize, f32); 3];

pub fn rigid(joint: usize) -> Skin {
    [(joint, 1.0), (0, 0.0), (0, 0.0)]
}

/// Follows the first joint at one value and the second at the other.
pub fn between(joints: [usize; 2], [from, to]: [f32; 2], value: f32) -> Skin {
    let share = smoothstep(from, to, value);
    [(joints[0], 1.0 - share), (joints[1], share), (0, 0.0)]
}

/// What is added for the left side can be mirrored to the right.
#[derive(Default)]
pub struct Surface {
    mesh: Mesh,
    /// By triangle.
    zones: Vec<Zone>,
}

impl Surface {
    /// Joins loops of equally many points, which go round from the front toward +x, and rise. The top is closed.
    pub fn add_shell(&mut self, loops: &[(Vec<Vec3>, Zone)], skin: impl Fn(Vec3) -> Skin) {
        let (first, sides) = (self.mesh.vertices.len() as u32, loops[0].0.len() as u32);
        for &position in loops.iter().flat_map(|(points, _)| points) {
            let mut vertex = Vertex { position, ..Vertex::default() };
            for (slot, (joint, weight)) in skin(position).into_iter().filter(|it| it.1 > 0.0).enumerate() {
                (vertex.joints[slot], vertex.weights[slot]) = (joint as u32, weight);
            }
            self.mesh.vertices.push(vertex);
        }
        let last = loops.len() as u32 - 1;
        let at = |ring: u32, side: u32| first + ring * sides + side % sides;
        for (ring, (_, zone)) in (0..last).zip(loops) {
            for side in 0..sides {
                self.add_triangle([at(ring, side), at(ring, side + 1), at(ring + 1, side + 1)], *zone);
                self.add_triangle([at(ring, side), at(ring + 1, side + 1), at(ring + 1, side)], *zone);
            }
        }
        for side in 1..sides - 1 {
            self.add_triangle([at(last, 0), at(last, side), at(last, side + 1)], loops[last as usize - 1].1);
        }
    }

    /// A shell that is closed below too.
    pub fn add_loops(&mut self, loops: &[(Vec<Vec3>, Zone)], skin: impl Fn(Vec3) -> Skin) {
        let first = self.mesh.vertices.len() as u32;
        self.add_shell(loops, skin);
        for side in 1..loops[0].0.len() as u32 - 1 {
            self.add_triangle([first, first + side + 1, first + side], loops[0].1);
        }
    }

    fn add_triangle(&mut self, corners: [u32; 3], zone: Zone) {
        self.mesh.triangles.push(corners);
        self.zones.push(zone);
    }

    /// The rings rise.
    pub fn add_tube(&mut self, rings: &[Ring], sides: u32, squareness: f32, skin: impl Fn(Vec3) -> Skin) {
        // With few sides, the corners stand out so that the tube keeps its girth.
        let swell = 1.0 + 3.0 / (sides * sides) as f32;
        let points = |ring: &Ring| {
            let round = (0..sides).map(|side| ring.point((side as f32 + 0.5) / sides as f32, squareness));
            (round.map(|point| ring.centre + (point - ring.centre) * swell).collect(), ring.zone)
        };
        self.add_loops(&rings.iter().map(points).collect::<Vec<_>>(), skin);
    }

    pub fn add_ball(&mut self, centre: Vec3, radii: Vec3, zone: Zone, joint: usize) {
        let ring = |turns: f32| {
            let girth = wave(turns + 0.25) * radii;
            Ring {
                centre: centre + Vec3::Y * wave(turns) * radii.y,
                half_width: girth.x,
                front: girth.z,
                back: girth.z,
                zone,
            }
        };
        self.add_tube(&[-0.21, -0.1, 0.0, 0.1, 0.21].map(ring), 6, 0.0, |_| rigid(joint));
    }

    /// Adds the right side's copy of all that it has.
    pub fn mirror(&mut self) {
        let count = self.mesh.vertices.len() as u32;
        let mirrored = |vertex: &Vertex| Vertex {
            position: vertex.position * Vec3::new(-1.0, 1.0, 1.0),
            joints: vertex.joints.map(|joint| on(Side::Right, joint as usize) as u32),
            ..*vertex
        };
        self.mesh.vertices.extend(self.mesh.vertices.iter().map(mirrored).collect::<Vec<_>>());
        for index in 0..self.zones.len() {
            let [a, b, c] = self.mesh.triangles[index].map(|corner| corner + count);
            self.add_triangle([a, c, b], self.zones[index]);
        }
    }

    /// A mesh for each zone that it has.
    pub fn into_meshes(mut self) -> Vec<Mesh> {
        self.mesh.smooth_normals();
        let mesh_of = |zone: Zone| {
            let mut mesh = Mesh { name: zone.name().into(), material: zone as usize, ..Mesh::default() };
            let mut numbers = FxHashMap::default();
            for (triangle, _) in self.mesh.triangles.iter().zip(&self.zones).filter(|(_, own)| **own == zone)
            {
                let corners = triangle.map(|corner| {
                    *numbers.entry(corner).or_insert_with(|| {
                        mesh.vertices.push(self.mesh.vertices[corner as usize]);
                        mesh.vertices.len() as u32 - 1
                    })
                });
                mesh.triangles.push(corners);
            }
            mesh
        };
        Zone::ALL.into_iter().map(mesh_of).filter(|mesh| !mesh.triangles.is_empty()).collect()
    }
}
