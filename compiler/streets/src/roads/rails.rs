//! Maps draw a tram's track apart from the street that it runs in. This makes it a lane of that street.

use rustc_hash::FxHashMap;

use super::{Cut, Road, Roads};
use crate::line::{Line, Stretch};
use crate::vehicles::Kinds;

/// Rails are looked at every so many metres.
const SPACING: f64 = 4.0;
/// Rails lie in a street if their middle is within this many metres of its kerb.
const NEAR_THE_KERB: f64 = 1.0;
/// They curve from one street into another within this many metres of the junction.
const CURVE: f64 = 15.0;
/// No street is wider to one side.
const WIDEST: f64 = 30.0;

pub fn lay_in_streets(roads: &mut Roads) {
    let rails: Vec<_> = (0..roads.all.len()).filter(|&index| roads.all[index].profile.is_rails()).collect();
    if rails.is_empty() {
        return;
    }
    let tree = roads.tree();
    let mut covered = FxHashMap::<usize, Stretch>::default();
    for road in rails.iter().map(|&index| &roads.all[index]) {
        for station in samples(&road.line) {
            let runs_in = |index: usize, at: f64, distance: f64| {
                let Road { profile, line, .. } = &roads.all[index];
                !profile.is_rails()
                    && profile.layer == road.profile.layer
                    && distance < profile.half_width() + NEAR_THE_KERB
                    && line.direction(at).dot(road.line.direction(station)).abs() > 0.9
            };
            if let Some((street, at)) = roads.nearest(&tree, road.line.at(station), WIDEST, runs_in) {
                let here = Stretch { from: at, to: at };
                covered.entry(street).and_modify(|it| *it = it.with(here)).or_insert(here);
            }
        }
    }
    for (index, street) in roads.all.iter_mut().enumerate() {
        let enough = (0.4 * street.line.length()).min(30.0);
        if covered.get(&index).is_some_and(|it| it.length() + SPACING >= enough) {
            street.profile.kinds = street.profile.kinds | Kinds::TRAMS;
        }
    }

    let mut cuts = Vec::new();
    let mut remains = Vec::new();
    for &index in &rails {
        let road = roads.all[index].clone();
        let host = |roads: &Roads, station: f64| {
            let point = road.line.at(station);
            roads.nearest(&tree, point, WIDEST, |index, _, distance| {
                let Road { profile, line, .. } = &roads.all[index];
                let is_by_an_end = [line.start(), line.end()].iter().any(|end| end.distance(point) < CURVE);
                profile.kinds.has(crate::Kind::Tram)
                    && !profile.is_rails()
                    && profile.layer == road.profile.layer
                    && (distance < profile.half_width() + NEAR_THE_KERB || is_by_an_end)
            })
        };
        let hosts: Vec<_> = samples(&road.line).map(|station| (station, host(roads, station))).collect();
        let mut first = 0;
        for run in hosts.chunk_by(|a, b| a.1.is_some() == b.1.is_some()) {
            let neighbours =
                [hosts[..first].last(), hosts.get(first + run.len())].map(|it| it.and_then(|it| it.1));
            first += run.len();
            let stations = [run[0].0, run[run.len() - 1].0];
            let is_scrap = neighbours != [None, None] && stations[1] - stations[0] < CURVE;
            if run[0].1.is_some() || is_scrap {
                continue;
            }
            // Rails that leave a street branch off it.
            let branches = neighbours.map(|it| it.map(|(street, at)| roads.cut_at(street, at)));
            let ends = [0, 1].map(|end| branches[end].map_or(road.ends[end], |cut: Cut| cut.node));
            let mut part = road.part(stations, ends);
            let [start, end] = ends.map(|node| roads.nodes[node].point);
            part.line = Line::new([start].into_iter().chain(part.line.points()).chain([end]));
            remains.push(part);
            cuts.extend(branches.into_iter().flatten());
        }
    }
    roads.cut(cuts);
    roads.all.retain(|road| !road.profile.is_rails());
    // A cut at the end of a street has that end's node.
    let ends = roads.all.iter().flat_map(|road| road.ends).map(|node| (node, roads.nodes[node].point));
    let ends: Vec<_> = ends.collect();
    for mut road in remains {
        for node in &mut road.ends {
            let point = roads.nodes[*node].point;
            let same = ends.iter().find(|(_, end)| end.distance(point) <= super::SNAP);
            *node = same.map_or(*node, |&(node, _)| node);
        }
        roads.all.push(road);
    }
}

/// Stations from one end to the other.
fn samples(line: &Line) -> impl Iterator<Item = f64> + use<> {
    let length = line.length();
    let count = (length / SPACING).ceil().max(1.0);
    (0..=count as u32).map(move |index| length * f64::from(index) / count)
}
