//! Lifts bridges and sinks tunnels, so that they clear the roads that they cross.

use super::{Roads, Sets};

/// The metres from one layer to the next.
const LAYER: f64 = 5.5;
/// The longest ramp, and how many metres before the road that it crosses a ramp ends.
const RAMP: f64 = 50.0;
const CLEAR: f64 = 4.0;

pub fn raise_bridges(roads: &mut Roads) {
    if roads.all.iter().all(|road| road.profile.layer == 0) {
        return;
    }
    let (tree, arms) = (roads.tree(), roads.arms());
    // By road, the metres from each end to the first road that it passes.
    let mut free = vec![[f64::INFINITY; 2]; roads.all.len()];
    for (road, free) in roads.all.iter().zip(&mut free).filter(|(road, _)| road.profile.layer != 0) {
        let bounds = road.line.bounds();
        let reach = bounds.size().length() / 2.0;
        tree.search(bounds.centre(), reach, |other| {
            let other = &roads.all[other as usize];
            let is_joined = other.ends.iter().any(|end| road.ends.contains(end));
            for (station, own) in road.line.segments().filter(|_| other.profile.layer != road.profile.layer) {
                for (_, crossed) in other.line.segments().filter(|(_, it)| own.crosses(*it)) {
                    let share = crossed.side(own.from) / (crossed.side(own.from) - crossed.side(own.to));
                    let at = station + share * own.along().length();
                    let gaps = [at, road.line.length() - at];
                    if !is_joined || gaps.iter().all(|&gap| gap > 1.0) {
                        *free = [0, 1].map(|end| free[end].min(gaps[end] - other.profile.half_width()));
                    }
                }
            }
            reach
        });
    }

    // A bridge over nothing but water stays on the ground, where it can have pavements.
    let mut structures = Sets::new(roads.all.len());
    for arms in &arms {
        let mut raised = arms.iter().map(|arm| arm.road).filter(|&road| roads.all[road].profile.layer != 0);
        if let Some(first) = raised.next() {
            raised.for_each(|other| structures.join(first, other));
        }
    }
    let mut passes_a_road = vec![false; roads.all.len()];
    for (road, free) in free.iter().enumerate() {
        passes_a_road[structures.root(road)] |= free[0].is_finite();
    }
    for (index, road) in roads.all.iter_mut().enumerate() {
        if !passes_a_road[structures.root(index)] {
            road.profile.layer = 0;
        }
    }

    let layers: Vec<_> = roads.all.iter().map(|road| road.profile.layer).collect();
    let height_of = |node: usize| {
        let lowest = arms[node].iter().map(|arm| layers[arm.road]).min_by_key(|layer| layer.unsigned_abs());
        f64::from(lowest.unwrap_or(0)) * LAYER
    };
    for (road, free) in roads.all.iter_mut().zip(free).filter(|(road, _)| road.profile.layer != 0) {
        let length = road.line.length();
        let [up, down] = free.map(|free| (free - CLEAR).clamp(1.0, RAMP).min(0.49 * length));
        let full = f64::from(road.profile.layer) * LAYER;
        let [first, last] = road.ends.map(height_of);
        road.heights = vec![(0.0, first), (up, full), (length - down, full), (length, last)];
        road.profile.pavements = [0.0; 2];
    }
}
