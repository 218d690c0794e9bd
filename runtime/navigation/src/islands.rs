//! Finds the ground that is cut off from the rest of the plan.

use std::collections::{BTreeMap, BTreeSet};

use crowdc_geometry::{Clearance, Location, triangle_area};
use glam::DVec2;

use crate::layout::PlaceId;
use crate::plan::terrain::Terrain;
use crate::survey::{Cell, Survey};

/// Ground on one floor that has room for a body, and that no door, stairs or lift joins to the ground in use.
pub struct Island {
    pub floor: u32,
    pub rings: Vec<Vec<DVec2>>,
    pub area: f64,
}

/// The rooms that links join, in either direction, are one *piece*. The pieces in use are those with both a start
/// and a goal. If there are none, they are those with a goal, or else the largest.
pub fn find_islands(survey: &Survey, starts: &[Location], goals: &[PlaceId], radius: f64) -> Vec<Island> {
    let clearance = Clearance::of(radius);
    let rooms = list_rooms(survey, clearance);
    let piece_of = join_rooms(survey, &rooms, clearance);
    let piece_at = |triangle| piece_of[&survey.room(triangle, clearance)];

    let mut with_start = BTreeSet::new();
    with_start.extend(starts.iter().filter_map(|&start| survey.triangle_under(start)).map(piece_at));
    let mut in_use = BTreeSet::new();
    for &goal in goals {
        let floor = survey.plan.site(goal).floor;
        let triangles = survey.triangles_at(survey.terrain(floor), goal, clearance);
        in_use.extend(triangles.into_iter().map(|triangle| piece_at((floor, triangle))));
    }
    if !in_use.is_disjoint(&with_start) {
        in_use.retain(|piece| with_start.contains(piece));
    }

    let area_of = |floor, triangles: &[u32]| -> f64 {
        triangles
            .iter()
            .map(|&index| triangle_area(survey.terrain(floor).navmesh.triangle(index).corners))
            .sum()
    };
    if in_use.is_empty() {
        let mut areas = BTreeMap::<Cell, f64>::new();
        for (room, triangles) in &rooms {
            *areas.entry(piece_of[room]).or_default() += area_of(room.0, triangles);
        }
        in_use.extend(areas.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(piece, _)| piece));
    }

    let mut islands = Vec::new();
    for (room @ (floor, _), triangles) in &rooms {
        let terrain = survey.terrain(*floor);
        if !in_use.contains(&piece_of[room]) && has_room(terrain, triangles, radius) {
            let rings = terrain.navmesh.rings_around(triangles);
            islands.push(Island { floor: (*floor).into(), rings, area: area_of(*floor, triangles) });
        }
    }
    islands
}

/// The triangles of each room, in rising order.
fn list_rooms(survey: &Survey, clearance: Clearance) -> BTreeMap<Cell, Vec<u32>> {
    let mut rooms = BTreeMap::<Cell, Vec<u32>>::new();
    for floor in (0..survey.plan.floors() as u16).filter(|&floor| survey.plan.flight(floor).is_none()) {
        for index in 0..survey.terrain(floor).navmesh.triangles.len() as u32 {
            rooms.entry(survey.room((floor, index), clearance)).or_default().push(index);
        }
    }
    rooms
}

/// For each room, the first room of its piece.
fn join_rooms(
    survey: &Survey,
    rooms: &BTreeMap<Cell, Vec<u32>>,
    clearance: Clearance,
) -> BTreeMap<Cell, Cell> {
    let mut neighbours = BTreeMap::<Cell, Vec<Cell>>::new();
    for ends in (0..survey.plan.links.len()).filter_map(|link| survey.ends(link, clearance)) {
        let [from, to] = ends.map(|end| survey.room(end, clearance));
        neighbours.entry(from).or_default().push(to);
        neighbours.entry(to).or_default().push(from);
    }
    let mut piece_of = BTreeMap::new();
    for &first in rooms.keys() {
        let mut open = vec![first];
        while let Some(room) = open.pop() {
            if !piece_of.contains_key(&room) {
                open.extend(neighbours.get(&room).into_iter().flatten());
            }
            piece_of.entry(room).or_insert(first);
        }
    }
    piece_of
}

fn has_room(terrain: &Terrain, triangles: &[u32], radius: f64) -> bool {
    triangles.iter().map(|&index| terrain.navmesh.triangle(index)).filter(|it| !it.is_void()).any(
        |triangle| {
            let centre = triangle.corners.iter().sum::<DVec2>() / 3.0;
            terrain.fits(centre, radius)
        },
    )
}
