//! Gives the roads that a scene has drawn a junction wherever they cross or touch another.

use super::{Cut, Roads};

pub fn join_drawn_roads(roads: &mut Roads) {
    let tree = roads.tree();
    let mut meetings = Vec::new();
    for (index, road) in roads.all.iter().enumerate().filter(|(_, road)| road.is_drawn) {
        let bounds = road.line.bounds();
        let reach = bounds.size().length() / 2.0;
        tree.search(bounds.centre(), reach, |other| {
            let it = &roads.all[other as usize];
            if it.profile.layer == road.profile.layer && (!it.is_drawn || other as usize >= index) {
                for (station, own) in road.line.segments() {
                    for (other_station, crossed) in it.line.segments().filter(|(_, it)| own.crosses(*it)) {
                        let share = crossed.side(own.from) / (crossed.side(own.from) - crossed.side(own.to));
                        let point = own.at(share);
                        let stations = [
                            station + point.distance(own.from),
                            other_station + point.distance(crossed.from),
                        ];
                        if other as usize != index || stations[1] > stations[0] + 1.0 {
                            meetings.push([(index, stations[0]), (other as usize, stations[1])]);
                        }
                    }
                }
            }
            reach
        });
        // An end joins what it touches on any layer, so that a bridge can come down.
        for station in [0.0, road.line.length()] {
            let point = road.line.at(station);
            let is_met = |other: usize, distance: f64| {
                let it = &roads.all[other];
                let is_at_end = [it.line.start(), it.line.end()].iter().any(|end| end.distance(point) < 1.0);
                other != index && distance < it.profile.half_width() && (it.profile.layer == 0 || is_at_end)
            };
            let nearest =
                roads.nearest(&tree, point, f64::INFINITY, |other, _, distance| is_met(other, distance));
            meetings.extend(nearest.map(|other| [(index, station), other]));
        }
        if road.line.start().distance(road.line.end()) < 1.0 {
            meetings.push([(index, 0.0), (index, road.line.length())]);
        }
    }
    let mut cuts = Vec::new();
    for [(road, station), (other, other_station)] in meetings {
        let cut = roads.cut_at(other, other_station);
        cuts.extend([cut, Cut { road, station, ..cut }]);
    }
    roads.cut(cuts);
    // What is left of a road that overshoots the one that it ends on.
    let arms = roads.arms();
    let half_widths: Vec<_> = roads.all.iter().map(|road| road.profile.half_width()).collect();
    roads.all.retain(|road| {
        let is_within = |end: usize| {
            let others = &arms[road.ends[end]];
            others.len() > 2 && others.iter().any(|arm| road.line.length() < half_widths[arm.road])
        };
        !road.is_drawn || !(0..2).any(|end| is_within(end) && arms[road.ends[1 - end]].len() == 1)
    });
}
