//! Puts a map's signals, signs, crossings and roundabouts on the nearest roads.

use std::f64::consts::TAU;

use super::{Road, Roads};
use crate::line::{Line, angle_between, direction_at};
use crate::map::{Map, Mark, Profile};
use glam::DVec2;

/// A mark belongs to a road whose middle is within this many metres.
const REACH: f64 = 20.0;
/// A signal or a sign within this many metres of a junction belongs to that.
const BEFORE_A_JUNCTION: f64 = 35.0;
/// Signals within this many metres of each other are one.
const SAME_SIGNAL: f64 = 25.0;

/// The nearest road, the station on it, the nearer end, and the metres to that.
fn locate(roads: &Roads, tree: &crowdc_geometry::BoxTree, point: DVec2) -> Option<(usize, f64, usize, f64)> {
    let (road, station) = roads.nearest(tree, point, REACH, |_, _, _| true)?;
    let length = roads.all[road].line.length();
    Some((road, station, usize::from(station > length / 2.0), station.min(length - station)))
}

pub fn add_signals(roads: &mut Roads, map: &Map) {
    let (tree, arms) = (roads.tree(), roads.arms());
    let mut cuts = Vec::new();
    let mut lone: Vec<DVec2> = Vec::new();
    for &(point, _) in map.marks.iter().filter(|(_, mark)| *mark == Mark::Signal) {
        let Some((index, station, end, distance)) = locate(roads, &tree, point) else { continue };
        let road = &roads.all[index];
        let sides = [(end, distance), (1 - end, road.line.length() - distance)];
        // The junction may lie beyond a short road with another profile.
        let junctions = sides.into_iter().filter_map(|(end, distance)| {
            let node = road.ends[end];
            let (node, distance) = match arms[node][..] {
                [a, b] => {
                    let next = if a.road == index { b } else { a };
                    (roads.all[next.road].ends[1 - next.end], distance + roads.all[next.road].line.length())
                }
                _ => (node, distance),
            };
            (arms[node].len() > 2 && distance < BEFORE_A_JUNCTION).then_some((node, distance))
        });
        let junction = junctions.min_by(|a, b| a.1.total_cmp(&b.1));
        let near_end = road.ends[end];
        if let Some((node, _)) = junction {
            roads.nodes[node].has_signal = true;
        } else if lone.iter().any(|other| other.distance(point) < SAME_SIGNAL) {
            continue;
        } else if distance > 12.0 {
            let cut = roads.cut_at(index, station);
            roads.nodes[cut.node].has_signal = true;
            cuts.push(cut);
            lone.push(point);
        } else if arms[near_end].len() == 2 {
            roads.nodes[near_end].has_signal = true;
            lone.push(point);
        }
    }
    roads.cut(cuts);
}

pub fn add_signs_and_crossings(roads: &mut Roads, map: &Map) {
    let tree = roads.tree();
    for &(point, mark) in &map.marks {
        let Some((index, station, end, distance)) = locate(roads, &tree, point) else { continue };
        let road = &mut roads.all[index];
        match mark {
            // One on the junction itself does not say who gives way.
            Mark::GiveWay if (0.5..BEFORE_A_JUNCTION).contains(&distance) => road.gives_way[end] = true,
            Mark::Crossing(marking) => road.crossings.push((station, marking)),
            _ => {}
        }
    }
}

/// Each takes the place of the nearest junction, if all its roads are long enough. Gives the marks of those that do.
pub fn add_roundabouts(roads: &mut Roads, map: &Map) -> Vec<DVec2> {
    let mut built = Vec::new();
    for &(point, mark) in &map.marks {
        let Mark::Roundabout(radius) = mark else { continue };
        let Some((index, _, end, _)) = locate(roads, &roads.tree(), point) else { continue };
        let node = roads.all[index].ends[end];
        let centre = roads.nodes[node].point;
        let arms = roads.arms().swap_remove(node);
        let is_too_short = |road: &Road| road.line.length() < radius + 2.0 || road.profile.is_roundabout;
        if arms.len() < 2
            || centre.distance(point) > REACH
            || arms.iter().any(|arm| is_too_short(&roads.all[arm.road]))
        {
            continue;
        }
        built.push(point);
        let mut mouths = Vec::new();
        for arm in &arms {
            let road = roads.all[arm.road].clone();
            let mut stations = [0.0, road.line.length()];
            stations[arm.end] = road.station_from(arm.end, radius);
            let mut ends = road.ends;
            ends[arm.end] = roads.add_node(road.line.at(stations[arm.end]));
            roads.all[arm.road] = road.part(stations, ends);
            // Traffic goes round with the island on its far side.
            let angle = angle_between(DVec2::X, roads.nodes[ends[arm.end]].point - centre);
            mouths.push((-map.side.sign() * angle, ends[arm.end]));
        }
        mouths.sort_by(|a, b| a.0.total_cmp(&b.0));
        let first = roads.all[arms[0].road].clone();
        let kinds = arms.iter().fold(first.profile.kinds, |all, arm| all | roads.all[arm.road].profile.kinds);
        let mut pavements = [first.profile.pavements[0].max(first.profile.pavements[1]); 2];
        pavements[usize::from(map.side.sign() > 0.0)] = 0.0;
        let profile = Profile {
            lanes: [1, 0],
            cycle_lanes: [false; 2],
            pavements,
            kinds,
            is_roundabout: true,
            ..first.profile
        };
        for (at, &(from, start)) in mouths.iter().enumerate() {
            let (to, end) = mouths[(at + 1) % mouths.len()];
            let sweep = (to - from).rem_euclid(TAU);
            let steps = (sweep / 0.15).ceil().max(1.0);
            let angles = (0..=steps as u32).map(|step| from + sweep * f64::from(step) / steps);
            let line =
                Line::new(angles.map(|angle| centre + direction_at(-map.side.sign() * angle) * radius));
            roads.all.push(Road {
                ends: [start, end],
                line,
                name: "roundabout".into(),
                profile,
                ways: [0; 2],
                arrows: <_>::default(),
                ..first.clone()
            });
        }
    }
    built
}
