//! Junctions of a map that lie close together share one signal, so that a driver who is let into the first is not
//! stopped at the next.

use crowdc_geometry::Bounds;

use super::Junctions;
use crate::roads::{Roads, Sets};

/// A link has fewer metres than this between its junctions.
const LONGEST_LINK: f64 = 30.0;
/// The junctions of one cluster lie within a box of this diagonal.
const WIDEST: f64 = 100.0;

pub struct Clusters {
    /// For each signal, its junctions.
    pub all: Vec<Vec<usize>>,
    /// By road, whether it is a short one between two junctions with signals, and whether they share one.
    pub is_short: Vec<bool>,
    pub is_link: Vec<bool>,
}

impl Clusters {
    pub fn of(roads: &Roads, junctions: &Junctions) -> Clusters {
        let has_signal =
            |index: usize| junctions.all[index].has_signal && junctions.all[index].arms.len() > 1;
        let may_link = |index: usize| {
            let (road, ends) = (&roads.all[index], junctions.at_ends[index]);
            let is_near = |[first, last]: [f64; 2]| road.line.length() - first - last < LONGEST_LINK;
            road.is_surveyed()
                && junctions.trims[index].is_some_and(is_near)
                && ends[0] != ends[1]
                && ends.into_iter().all(has_signal)
        };
        let is_short: Vec<_> = (0..roads.all.len()).map(may_link).collect();
        let mut short: Vec<_> = (0..roads.all.len()).filter(|&road| is_short[road]).collect();
        short.sort_by(|&a, &b| roads.all[a].line.length().total_cmp(&roads.all[b].line.length()));
        let mut sets = Sets::new(junctions.all.len());
        let mut bounds: Vec<_> =
            junctions.all.iter().map(|junction| Bounds::of(&[junction.centre])).collect();
        let mut is_link = vec![false; roads.all.len()];
        for road in short {
            let [a, b] = junctions.at_ends[road].map(|junction| sets.root(junction));
            let both = bounds[a].with(bounds[b].min).with(bounds[b].max);
            if both.size().length() <= WIDEST {
                sets.join(a, b);
                (bounds[a.min(b)], is_link[road]) = (both, true);
            }
        }
        let mut all = vec![Vec::new(); junctions.all.len()];
        for junction in (0..junctions.all.len()).filter(|&junction| has_signal(junction)) {
            all[sets.root(junction)].push(junction);
        }
        all.retain(|cluster| !cluster.is_empty());
        Clusters { all, is_short, is_link }
    }
}
