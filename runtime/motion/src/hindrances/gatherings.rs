//! Finds the standing crowds: the connected components of a grid's cells that have somebody standing in them.

use std::f64::consts::SQRT_2;

use crowdc_geometry::edges;
use crowdc_geometry::fixed_point::floor;
use crowdc_locomotion::{Crowd, Mode, Walker};
use crowdc_navigation::cost_areas::{CostArea, CostAreas, Surface};
use glam::DVec2;

/// With cells of this side, in metres, people who stand at over 1 per m² are connected.
const CELL: f64 = 0.7;
/// Walkers get round fewer people by looking ahead.
const FEWEST: usize = 10;
/// A crowd's outline lies this many metres beyond its people's centres.
const MARGIN: f64 = 0.3;
/// A crowd of this many people to the square metre halves the speed of one who walks through it.
const HALVING_DENSITY: f64 = 1.8;
/// People would walk so many seconds rather than push through a crowd for one.
const RELUCTANCE: f64 = 1.5;

struct Stander {
    /// The floor, the row and the column.
    cell: (u16, i64, i64),
    position: DVec2,
    is_queueing: bool,
}

/// The crowds in which everybody stands, and those in which some are held up on their way.
pub fn find(crowd: &Crowd, has_queues: bool) -> [CostAreas; 2] {
    let standing = crowd.select(|walker| {
        walker.flags.collides() && (walker.mode == Mode::Stand || has_queues && walker.is_held_up())
    });
    if standing.len() < FEWEST || !crowd.walkers().any(Walker::has_goal) {
        return Default::default();
    }
    let stander = |walker: &Walker| Stander {
        cell: (walker.floor, floor(walker.position.y / CELL), floor(walker.position.x / CELL)),
        position: walker.position,
        is_queueing: walker.mode != Mode::Stand,
    };
    let mut standers: Vec<Stander> = standing.into_iter().map(stander).collect();
    standers.sort_unstable_by_key(|stander| stander.cell);
    let mut by_component: Vec<(usize, &Stander)> = components(&standers).into_iter().zip(&standers).collect();
    by_component.sort_by_key(|&(component, _)| component);

    let mut found = [Vec::new(), Vec::new()];
    for people in by_component.chunk_by(|a, b| a.0 == b.0).filter(|people| people.len() >= FEWEST) {
        let ring = octagon(people.iter().map(|(_, stander)| stander.position));
        let area = edges(&ring).map(|edge| edge.side(ring[0])).sum::<f64>() / 2.0;
        let crowding = people.len() as f64 / area / HALVING_DENSITY;
        let surface =
            Surface { speed_factor: 1.0 / (1.0 + crowding * crowding), cost: RELUCTANCE.min(1.0 + crowding) };
        let is_queue = 4 * people.iter().filter(|(_, stander)| stander.is_queueing).count() > people.len();
        found[usize::from(is_queue)].push(CostArea::new(people[0].1.cell.0, ring, surface));
    }
    found.map(CostAreas::new)
}

/// For each of the sorted standers, the first that it is connected to. It is union-find over a scan of the rows.
fn components(standers: &[Stander]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut index: usize) -> usize {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    }
    let mut parents: Vec<usize> = (0..standers.len()).collect();
    let mut below = 0;
    for (index, stander) in standers.iter().enumerate() {
        let (floor, row, column) = stander.cell;
        while standers[below].cell < (floor, row - 1, column - 1) {
            below += 1;
        }
        let beside = index.checked_sub(1).filter(|&before| standers[before].cell >= (floor, row, column - 1));
        let is_first_in_cell = beside.is_none_or(|before| standers[before].cell != stander.cell);
        let under = (below..index)
            .take_while(|&it| is_first_in_cell && standers[it].cell <= (floor, row - 1, column + 1));
        for other in under.chain(beside) {
            let roots = [root(&mut parents, index), root(&mut parents, other)];
            parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
        }
    }
    (0..standers.len()).map(|index| root(&mut parents, index)).collect()
}

/// The smallest octagon, with sides along the axes and the diagonals, that has a margin round the points.
fn octagon(points: impl Iterator<Item = DVec2>) -> Vec<DVec2> {
    let measures =
        points.map(|point| glam::DVec4::new(point.x, point.y, point.x + point.y, point.x - point.y));
    let unbounded = (glam::DVec4::INFINITY, glam::DVec4::NEG_INFINITY);
    let (low, high) = measures.fold(unbounded, |(low, high), it| (low.min(it), high.max(it)));
    let margin = glam::DVec4::new(1.0, 1.0, SQRT_2, SQRT_2) * MARGIN;
    let [west, south, least_sum, least_difference] = (low - margin).to_array();
    let [east, north, most_sum, most_difference] = (high + margin).to_array();
    vec![
        DVec2::new(east, east - most_difference),
        DVec2::new(east, most_sum - east),
        DVec2::new(most_sum - north, north),
        DVec2::new(least_difference + north, north),
        DVec2::new(west, west - least_difference),
        DVec2::new(west, least_sum - west),
        DVec2::new(least_sum - south, south),
        DVec2::new(most_difference + south, south),
    ]
}
