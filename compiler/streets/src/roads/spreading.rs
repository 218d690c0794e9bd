//! A map gives a road's middle, and seldom its width. This moves roads apart that would overlap side by side, such as the
//! halves of a dual carriageway.

use glam::DVec2;

use super::{Road, Roads};
use crate::line::Line;

/// Roads are looked at every so many metres.
const SPACING: f64 = 6.0;
/// No point moves further.
const FURTHEST: f64 = 3.0;
/// No road is wider to one side.
const WIDEST: f64 = 30.0;
/// Two roads that leave one node part over this many metres.
const FORK: f64 = 25.0;

pub fn part_neighbours(roads: &mut Roads) {
    let tree = roads.tree();
    let push_at = |index: usize, station: f64| {
        let road = &roads.all[index];
        let (point, direction) = (road.line.at(station), road.line.direction(station));
        let [mut left, mut right] = [0.0_f64; 2];
        tree.search(point, WIDEST, |other| {
            let it = &roads.all[other as usize];
            let (at, distance) = it.line.project(point);
            let lacking = road.profile.half_width() + it.profile.half_width() - distance;
            let across = direction.perp_dot(point - it.line.at(at));
            let is_beside = across.abs() > 0.9 * distance
                && distance > 0.5
                && it.line.direction(at).dot(direction).abs() > 0.9
                && (it.height(at) - road.height(station)).abs() < 2.5;
            if other as usize != index && lacking > 0.0 && is_beside {
                let push = (lacking / 2.0).min(FURTHEST) * parting(road, it, station);
                let side = if across > 0.0 { &mut left } else { &mut right };
                *side = side.max(push);
            }
            WIDEST
        });
        direction.perp() * (left - right)
    };
    let mut moved = Vec::new();
    for (index, road) in roads.all.iter().enumerate().filter(|(_, road)| !road.profile.is_roundabout) {
        let count = (road.line.length() / SPACING).ceil();
        let stations: Vec<_> =
            (0..=count as u32).map(|it| road.line.length() * f64::from(it) / count).collect();
        let pushes: Vec<_> = stations.iter().map(|&station| push_at(index, station)).collect();
        if pushes.iter().all(|push| push.length() < 0.05) {
            continue;
        }
        let smoothed = (0..pushes.len()).map(|at| {
            let near = &pushes[at.saturating_sub(2)..pushes.len().min(at + 3)];
            near.iter().sum::<DVec2>() / near.len() as f64
        });
        let line =
            Line::new(stations.iter().zip(smoothed).map(|(&station, push)| road.line.at(station) + push));
        moved.push((index, line.simplified(0.1)));
    }
    for (index, line) in moved {
        roads.all[index].line = line;
    }
}

/// From 0 at a node that two roads share, to 1 where they should be apart.
fn parting(road: &Road, other: &Road, station: f64) -> f64 {
    let shared = (0..2).filter(|&end| other.ends.contains(&road.ends[end]));
    shared.map(|end| (road.station_from(end, station) / FORK).min(1.0)).product()
}
