//! Each formation: on open ground, after a turn and at a door, against the same scene without it.

use crate::measures::{length, range, simulate, with_and_without};
use crate::run::Row;

/// The first leads. Left to themselves, they are in none of the shapes.
const GROUP: &str = "GROUP g AT (6 10) (4 9) (4 11) (3 8) (3 12) (2 10) (1 13)";

/// How far each of the others is ahead of the leader, and to its left.
type Offsets = [(f64, f64)];

fn offsets(rows: &[&Row], (x, y): (f64, f64)) -> Vec<(f64, f64)> {
    let from_leader = rows[1..].iter().map(|row| (row.x - rows[0].x, row.y - rows[0].y));
    from_leader.map(|(dx, dy)| (dx * x + dy * y, dy * x - dx * y)).collect()
}

fn abreast(others: &Offsets) -> bool {
    others.iter().all(|(ahead, _)| ahead.abs() < 0.5) && range(others.iter().map(|at| at.1)) > 3.5
}

fn in_file(others: &Offsets) -> bool {
    others.iter().all(|&(ahead, left)| ahead < -0.3 && left.abs() < 0.4)
        && range(others.iter().map(|at| at.0)) > 3.0
}

fn in_a_wedge(others: &Offsets) -> bool {
    others.iter().all(|&(ahead, left)| ahead < -0.3 && (ahead + left.abs()).abs() < 0.6)
        && others.iter().filter(|at| at.1 > 0.0).count() == 3
}

fn in_a_ring(others: &Offsets) -> bool {
    range(others.iter().map(|at| length(at.0, at.1))) < 0.6
        && [-1.0, 1.0].iter().all(|side| {
            others.iter().any(|at| at.0 * side > 0.4) && others.iter().any(|at| at.1 * side > 0.4)
        })
}

fn holds(formation: &str, shape: fn(&Offsets) -> bool) {
    let words = format!("FORMATION {formation}");
    let turning = format!(
        "WALKABLE (0 0) (50 50)  corner POSITION (36 10)  top REGION (20 44) (50 50)
        {GROUP} GOES TO corner GOES TO top"
    );
    let door = format!(
        "WALKABLE (0 0) (50 20)  OBSTACLE (18 0) (18.4 9.4)  OBSTACLE (18 10.6) (18.4 20)
        far REGION (44 0) (50 20)  {GROUP} GOES TO far LEAVES"
    );
    let [turning, door] = [turning, door].map(|scene| with_and_without(&scene, &words, 90));
    for (index, formed) in [true, false].into_iter().enumerate() {
        let views = [
            ("going east", turning[index].frame_when(1, |row| row.x > 28.0), (1.0, 0.0)),
            ("going north", turning[index].frame_when(1, |row| row.y > 38.0), (0.0, 1.0)),
            ("past the door", door[index].frame_when(1, |row| row.x > 40.0), (1.0, 0.0)),
        ];
        // A corner or a door puts any group in single file.
        let telling = if formed || formation != "COLUMN" { 3 } else { 1 };
        for (when, rows, heading) in &views[..telling] {
            let others = offsets(rows, *heading);
            assert_eq!(shape(&others), formed, "{when}: {others:.1?}");
        }
        assert_eq!(door[index].figures(["left"]), [7]);
    }
}

#[test]
fn a_line_walks_abreast() {
    holds("LINE", abreast);
}

#[test]
fn a_column_walks_in_file() {
    holds("COLUMN", in_file);
}

#[test]
fn a_wedge_widens_behind_its_leader() {
    holds("WEDGE", in_a_wedge);
}

#[test]
fn a_circle_surrounds_its_leader() {
    holds("CIRCLE", in_a_ring);
}

#[test]
fn a_formation_halts_with_its_leader_at_the_goal() {
    for formation in ["LINE", "COLUMN", "WEDGE", "CIRCLE"] {
        let run = simulate(&format!("spot POSITION (20 10) {GROUP} GOES TO spot FORMATION {formation}"), 60);
        let leader = run.last_frame()[0];
        assert!(length(leader.x - 20.0, leader.y - 10.0) < 1.5, "{formation}: {leader:?}");
    }
}
