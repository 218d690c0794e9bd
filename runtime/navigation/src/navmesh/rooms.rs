//! Rooms: the connected components of a navmesh, for one clearance.

use crowdc_geometry::{Bounds, Clearance, triangle_area};

use super::mesh::Navmesh;

/// All the ground that a traveller can walk to from one spot.
pub struct Room {
    pub area: f64,
    pub triangles: usize,
    pub bounds: Bounds,
    /// Whether the room opens onto other ground through a gap that is too narrow for this clearance.
    pub has_slit: bool,
}

pub struct Rooms {
    labels: Vec<u32>,
    rooms: Vec<Room>,
}

impl Rooms {
    pub fn new(navmesh: &Navmesh, clearance: Clearance) -> Rooms {
        let mut labels = vec![u32::MAX; navmesh.triangles.len()];
        let mut rooms = Vec::new();
        let mut open = Vec::new();
        for first in 0..labels.len() {
            if labels[first] != u32::MAX {
                continue;
            }
            let mut room = Room { area: 0.0, triangles: 0, bounds: Bounds::EMPTY, has_slit: false };
            labels[first] = rooms.len() as u32;
            open.push(first);
            while let Some(index) = open.pop() {
                let triangle = &navmesh.triangles[index];
                room.triangles += 1;
                room.area += triangle_area(triangle.corners);
                room.bounds = triangle.corners.into_iter().fold(room.bounds, Bounds::with);
                for (portal, width) in triangle.across.into_iter().zip(triangle.widths) {
                    let beyond = portal.triangle() as usize;
                    if width < clearance.width() {
                        room.has_slit |= width > 0.0;
                    } else if labels[beyond] == u32::MAX {
                        labels[beyond] = rooms.len() as u32;
                        open.push(beyond);
                    }
                }
            }
            rooms.push(room);
        }
        Rooms { labels, rooms }
    }

    pub fn label(&self, triangle: u32) -> u32 {
        self.labels[triangle as usize]
    }

    pub fn joins(&self, a: u32, b: u32) -> bool {
        self.label(a) == self.label(b)
    }

    pub fn of(&self, triangle: u32) -> &Room {
        &self.rooms[self.label(triangle) as usize]
    }

    /// The triangle need not exist.
    #[inline]
    pub fn prefetch(&self, triangle: u32) {
        crowdc_jobs::prefetch(self.labels.as_ptr().wrapping_add(triangle as usize));
    }
}
