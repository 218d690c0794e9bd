//! Repairs a path map for a few changed triangles or bypassed portals, at a small part of the cost of a new one.
//!
//! New walls make no path shorter, so only the paths that ran through them change. The triangles that such paths reach
//! are the *shadow*. The search is run again within the shadow alone, from the windows that lie round it.

use std::sync::Arc;

use crowdc_geometry::Clearance;

use super::packing::pack;
use super::path_map::{Base, PathMap};
use super::search::Search;
use super::triangle_set::TriangleSet;
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::triangle::Portal;

/// What differs from the ground that a map was made for.
#[derive(Copy, Clone)]
pub struct Damage<'a> {
    /// The navmesh of the map, and the one that is [aligned](crate::navmesh::alignment) with it. They may be the same.
    pub before: &'a Navmesh,
    pub now: &'a Navmesh,
    pub changed: &'a [u32],
    pub bypassed: &'a [Portal],
}

/// `map` must not be a repaired one itself, and none of its seeds may lie in a changed triangle.
pub fn repair(map: Arc<PathMap>, damage: Damage, clearance: Clearance) -> PathMap {
    let navmesh = damage.now;
    let (shadow, shaded) = shadow(&map, damage);
    let mut rim = shadow.clone();
    let mut triangles = Vec::new();
    let mut numbers = Vec::new();
    for index in shaded.iter().flat_map(|&index| neighbours(navmesh, index, clearance)).map(Portal::triangle)
    {
        if !rim.insert(index) {
            continue;
        }
        let inward =
            navmesh.triangle(index).across.map(|it| it != Portal::NONE && shadow.contains(it.triangle()));
        for window in map.windows_in(index) {
            if (0..3).any(|side| inward[side] && map.parents[window].exit() != Some(side)) {
                triangles.push(index);
                numbers.push(window as u32);
            }
        }
    }

    let mut repaired = Search::with(|search| {
        search.start(navmesh, clearance, None, false);
        search.bypass(damage.bypassed);
        search.confine(&shadow);
        let imports = triangles.iter().zip(&numbers);
        search.resume(
            navmesh,
            imports.map(|(&index, &number)| map.window(damage.before, index, number as usize)),
        );
        for &seed in map.seeds.iter().filter(|seed| shadow.contains(seed.entry.triangle())) {
            search.seed(seed);
        }
        let kept: Vec<u32> = std::iter::from_fn(|| search.advance(navmesh)).collect();
        pack(search, &kept, Some((&map, &numbers)), navmesh)
    });
    repaired.base = Some(Base { map, shadow });
    repaired
}

/// The shadow, as a set and as a list.
fn shadow(map: &PathMap, damage: Damage) -> (TriangleSet, Vec<u32>) {
    let mut open: Vec<(u32, usize)> = Vec::new();
    for &triangle in damage.changed {
        open.extend(map.windows_in(triangle).map(|window| (triangle, window)));
    }
    for portal in damage.bypassed {
        let leaves_by_it = |&window: &usize| map.parents[window].exit() == Some(portal.side());
        open.extend(map.windows_in(portal.triangle()).filter(leaves_by_it).map(|it| (portal.triangle(), it)));
    }

    let mut shadow = TriangleSet::new(damage.now.triangles.len());
    let mut shaded: Vec<u32> = damage.changed.iter().copied().filter(|&it| shadow.insert(it)).collect();
    let mut is_seen = vec![false; map.parents.len()];
    while let Some((triangle, window)) = open.pop() {
        if std::mem::replace(&mut is_seen[window], true) {
            continue;
        }
        shaded.extend(shadow.insert(triangle).then_some(triangle));
        for (side, across) in damage.before.triangle(triangle).across.into_iter().enumerate() {
            if across != Portal::NONE && map.parents[window].exit() != Some(side) {
                let is_child = |&child: &usize| map.parents[child].leads_to(window);
                open.extend(
                    map.windows_in(across.triangle()).filter(is_child).map(|it| (across.triangle(), it)),
                );
            }
        }
    }
    (shadow, shaded)
}

fn neighbours(navmesh: &Navmesh, index: u32, clearance: Clearance) -> impl Iterator<Item = Portal> {
    let triangle = navmesh.triangle(index);
    let sides = triangle.across.into_iter().zip(triangle.widths);
    sides.filter(move |&(_, width)| width >= clearance.width()).map(|(portal, _)| portal)
}

#[cfg(test)]
mod tests {
    use crowdc_geometry::{Bounds, Segment};
    use fastrand::Rng;
    use glam::DVec2;

    use super::*;
    use crate::layout::{Floor, Layout, Polygon};
    use crate::paths::window::Window;
    use crate::plan::Plan;

    /// Whole coordinates put many corners in line, and crooked ones make slits.
    fn blocks(rng: &mut Rng, is_crooked: bool) -> Plan {
        let polygon = |min: DVec2, size: DVec2| Polygon {
            outline: Bounds { min, max: min + size }.corners().to_vec(),
            holes: Vec::new(),
        };
        let mut point = |most: f64| DVec2::new(rng.f64(), rng.f64()) * most;
        let mut corner = |most: f64| if is_crooked { point(most) } else { point(most).ceil() };
        let obstacles = (0..60).map(|_| polygon(corner(40.0), corner(5.0))).collect();
        let floor =
            Floor { walkable: vec![polygon(DVec2::ZERO, DVec2::splat(45.0))], obstacles, ..Floor::default() };
        Plan::new(&Layout { floors: vec![floor], ..Layout::default() }).unwrap()
    }

    #[test]
    fn a_repair_for_bypassed_portals_gives_the_lengths_of_a_new_map() {
        let clearance = Clearance::of(0.2);
        let (mut compared, mut longer) = (0, 0);
        for seed in 0..200 {
            let mut rng = Rng::with_seed(seed);
            let plan = blocks(&mut rng, seed % 2 == 0);
            let navmesh = &plan.terrain(0).navmesh;
            let points: Vec<(u32, DVec2)> =
                std::iter::repeat_with(|| DVec2::new(rng.f64(), rng.f64()) * 45.0)
                    .filter_map(|point| Some((navmesh.locate(point)?, point)))
                    .take(200)
                    .collect();
            let seeds = vec![Window::seed(points[0].0, Segment::point(points[0].1))];
            let whole = Arc::new(PathMap::new(navmesh, clearance, seeds.clone()));
            let on_a_path = |&(here, from): &(u32, DVec2)| {
                let portals: Vec<_> = whole.long_channel(here, from)?.exits(navmesh).collect();
                rng.choice(portals)
            };
            let bypassed: Vec<Portal> = points[1..6].iter().filter_map(on_a_path).collect();
            let damage = Damage { before: navmesh, now: navmesh, changed: &[], bypassed: &bypassed };
            let repaired = repair(whole.clone(), damage, clearance);
            let new = PathMap::bypassing(&bypassed, navmesh, clearance, seeds);
            for &(here, from) in &points {
                let [whole, found, expected] = [&*whole, &repaired, &new].map(|map| map.cost(here, from));
                assert_eq!(found.is_some(), expected.is_some(), "seed {seed}, from {from}");
                let Some((found, expected)) = found.zip(expected) else { continue };
                assert!((found - expected).abs() < 0.01, "seed {seed}, from {from}: {found}, not {expected}");
                let channel = repaired.long_channel(here, from).unwrap();
                assert!(channel.exits(navmesh).all(|exit| !bypassed.contains(&exit)), "seed {seed}");
                compared += 1;
                longer += usize::from(found > whole.unwrap() + 0.1);
            }
        }
        assert!(longer > compared / 10, "only {longer} of {compared} paths had to go round");
    }
}
