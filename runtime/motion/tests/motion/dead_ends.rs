//! Routes among many doors, most of which lead to dead ends.

use crowdc_motion::{Layout, Motion, Passage, PlaceId, Target};
use fastrand::Rng;
use glam::DVec2;

use crate::plans::{at, boxes, ground, spot};

const COLUMNS: usize = 40;
const ROWS: usize = 3;

/// Room 0 is a corridor. Offices lie in rows behind it, and are numbered column by column.
fn office(column: usize, row: usize) -> (usize, DVec2) {
    (1 + column * ROWS + row, at(5.0 * column as f64, 5.0 * row as f64))
}

/// Each passage, as the room and the point at both ends. Doors to the side make loops.
fn doors(rng: &mut Rng, share_of_side_doors: f64) -> Vec<[(usize, DVec2); 2]> {
    let mut passages = Vec::new();
    for (column, row) in (0..COLUMNS).flat_map(|column| (0..ROWS).map(move |row| (column, row))) {
        let (room, corner) = office(column, row);
        let along = 1.0 + 2.0 * rng.f64();
        let below = if row == 0 { 0 } else { room - 1 };
        let mut ends = vec![[(room, corner + at(along, 0.5)), (below, corner + at(along, -1.5))]];
        if column > 0 && rng.f64() < share_of_side_doors {
            ends.push([(room, corner + at(0.5, along)), (room - ROWS, corner + at(-1.5, along))]);
        }
        for [inside, outside] in ends {
            passages.push([inside, outside]);
            passages.push(if rng.u8(..20) == 0 { [inside, outside] } else { [outside, inside] });
        }
    }
    passages
}

/// The distance to the goal from the start of each passage, by Bellman and Ford's algorithm. All rooms are convex.
fn distance(passages: &[[(usize, DVec2); 2]], from: (usize, DVec2), goal: (usize, DVec2)) -> f64 {
    let mut rests = vec![f64::INFINITY; passages.len()];
    let best_from = |(room, point): (usize, DVec2), rests: &[f64]| {
        let here = passages.iter().zip(rests).filter(|([start, _], _)| start.0 == room);
        let by_doors = here.map(|([start, _], rest)| point.distance(start.1) + rest);
        by_doors.chain((room == goal.0).then(|| point.distance(goal.1))).fold(f64::INFINITY, f64::min)
    };
    loop {
        let through = |[start, end]: &[(usize, DVec2); 2]| start.1.distance(end.1) + best_from(*end, &rests);
        let next: Vec<f64> = passages.iter().map(through).collect();
        if std::mem::replace(&mut rests, next) == rests {
            return best_from(from, &rests);
        }
    }
}

#[test]
fn routes_are_the_shortest_over_all_doors() {
    for seed in crate::seeds(6) {
        let mut rng = Rng::with_seed(seed);
        let passages = doors(&mut rng, [0.0, 0.1, 0.9][seed as usize % 3]);
        let corners = (0..COLUMNS).flat_map(|column| (0..ROWS).map(move |row| office(column, row).1));
        let mut rooms: Vec<_> = corners.map(|it| [it.x, it.y, it.x + 4.0, it.y + 4.0]).collect();
        rooms.push([0.0, -4.0, 5.0 * COLUMNS as f64, -1.0]);
        let mut anywhere = || {
            let (room, corner) = office(rng.usize(..COLUMNS), rng.usize(..ROWS));
            if rng.u8(..5) == 0 {
                (0, at(corner.x + 1.0, -3.0))
            } else {
                (room, corner + 0.5 + 3.0 * rng.f64())
            }
        };
        let goals = [(); 4].map(|()| anywhere());
        let passage = |(index, [from, to]): (u32, &[(usize, DVec2); 2])| Passage {
            from: ground(from.1),
            to: ground(to.1),
            owner: index / 2,
            cost: 1.0,
            is_walked: false,
        };
        let layout = Layout {
            floors: vec![boxes(&rooms, &[])],
            places: goals.map(|(_, point)| spot(point.x, point.y)).to_vec(),
            passages: (0..).zip(&passages).map(passage).collect(),
            ..Layout::default()
        };
        let motion = Motion::new(&layout, 0.1).unwrap();
        for (place, goal) in (0..).zip(goals).cycle().take(40) {
            let from = anywhere();
            let expected = distance(&passages, from, goal);
            for target in [Target::Place(PlaceId(place)), Target::Point(ground(goal.1))] {
                let found = motion.path_length(ground(from.1), 0.2, target).unwrap_or(f64::INFINITY);
                assert!(found == expected || (found - expected).abs() < 0.1, "{found}, not {expected}");
            }
        }
    }
}
