//! Ordinary scenes of any size, whose cost should grow in step with it.

use std::fmt::Write;

use crowdc_runtime::{Backend, World};

use crate::load;
use crate::objects::LIBRARY;

const VISITING: &str = "DO {{ while (true) move_to(random_place(spot)); }}";

/// The text of a scene, and of the machines that it imports.
pub struct Scene {
    plan: String,
    machines: String,
}

impl Scene {
    /// Everyone runs a machine of one state.
    fn new(plan: String, people: usize, state: &str) -> Scene {
        Scene {
            plan: format!("IMPORT \"one.hpts\"\n{plan}GROUP everyone SIZE {people} RUNS One\n"),
            machines: format!("SMACHINE One; {{ INITIAL s; STATES {{ s; {state} }} }}\n"),
        }
    }

    /// Adds a scenario that runs this code in every step.
    pub fn directed_by(self, code: &str) -> Scene {
        let director = format!("SMACHINE Director; {{ INITIAL s; STATES {{ s; {{{{ {code} }}}} }} }}\n");
        Scene { plan: self.plan + "SCENARIO Director\n", machines: self.machines + &director }
    }

    /// On one thread.
    pub fn load(&self) -> World {
        let own = [
            ("scene.vic", self.plan.as_str()),
            ("one.hpts", &self.machines),
            ("std/bench.sobj", include_str!("../../stdlib/bench.sobj")),
        ];
        load(&[&own[..], &LIBRARY].concat(), Backend::Jit, 1)
    }
}

/// Numbers from 0 to 1 that are the same in every run, by a linear congruential generator.
fn chance() -> impl FnMut() -> f64 {
    let mut state = 1_u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    }
}

fn add_lines(text: &mut String, count: usize, mut line: impl FnMut(usize) -> String) {
    for index in 0..count {
        writeln!(text, "{}", line(index)).expect("a string takes it");
    }
}

/// Everyone asks in every step how full the hall is.
pub fn counting(people: usize) -> Scene {
    let side = people.isqrt() + 1;
    let plan = format!("WALKABLE (0 0) ({side} {side}) hall REGION (0 0) ({side} {side})\n");
    Scene::new(plan, people, "{{ if (count_in(hall) < 0) leave(); }}")
}

/// A park of benches, and half as many people who look for the nearest.
pub fn benches(count: usize) -> Scene {
    let side = count.isqrt() + 1;
    let mut plan = format!("IMPORT \"std/bench.sobj\" WALKABLE (0 0) ({0} {0})\n", 4 * side + 4);
    add_lines(&mut plan, count, |index| {
        format!("SOBJ b{index} OF bench POSITION ({} {})", 4 + 4 * (index % side), 4 + 4 * (index / side))
    });
    Scene::new(plan, count / 2, "DO {{ while (true) { interact(nearest_object(seat)); wait(5); } }}")
}

/// Rooms along one corridor, each with a door and two people who call on others.
pub fn offices(doors: usize) -> Scene {
    let mut plan = format!("IMPORT \"std/door.sobj\" WALKABLE (0 0) ({} 4)\n", 5 * doors);
    add_lines(&mut plan, doors, |index| {
        let x = |offset: f64| 5.0 * index as f64 + offset;
        let room =
            format!("WALKABLE ({} 4.2) ({} 9) WALKABLE ({} 4) ({} 4.2)", x(0.1), x(4.9), x(1.9), x(3.1));
        let desk = format!("p{index} REGION ({} 6) ({} 8) TAG spot", x(1.0), x(4.0));
        format!("{room} {desk} SOBJ d{index} OF door POSITION ({} 4.1) ORIENTATION (0 1)", x(2.5))
    });
    Scene::new(plan, 2 * doors, VISITING)
}

/// Crooked blocks, with a goal for every 50 corners and a person for every 20.
pub fn city(corners: usize) -> Scene {
    let (side, mut chance) = ((corners / 4).isqrt(), chance());
    let mut plan = format!("WALKABLE (0 0) ({0} {0})\n", 20 * side + 6);
    add_lines(&mut plan, side * side, |block| {
        let outline = [[0, 0], [14, 0], [14, 14], [0, 14]].map(|[a, b]| {
            let [x, y] =
                [block % side * 20 + a, block / side * 20 + b].map(|it| it as f64 + 5.0 + 2.0 * chance());
            format!("({x:.2} {y:.2})")
        });
        format!("OBSTACLE {}", outline.join(" "))
    });
    add_lines(&mut plan, corners / 50, |index| {
        let [x, y] = [(); 2].map(|()| 2 + 20 * (chance() * side as f64) as usize);
        format!("p{index} REGION ({x} {y}) ({} {}) TAG spot", x + 2, y + 2)
    });
    Scene::new(plan, corners / 20, VISITING)
}

/// Blocks of 40 m and streets of 12 m, with 5 m² of street for each person and 200 goals. The barriers are
/// the places `b0`, `b1` and so on, and each lies right across a street.
pub fn streets(people: usize, barriers: usize) -> Scene {
    let (side, mut chance) = ((people * 5 / (52 * 52 - 40 * 40)).isqrt() + 1, chance());
    let mut below = |count: usize| (chance() * count as f64) as usize;
    let mut plan = format!("WALKABLE (0 0) ({0} {0})\n", 52 * side + 12);
    add_lines(&mut plan, side * side, |block| {
        let [x, y] = [block % side, block / side].map(|it| 12 + 52 * it);
        format!("OBSTACLE ({x} {y}) ({} {})", x + 40, y + 40)
    });
    add_lines(&mut plan, 200, |index| {
        let (x, y) = (12 + 52 * below(side) + below(30), 6 + 52 * below(side));
        format!("p{index} REGION ({x} {y}) ({} {}) TAG spot", x + 10, y + 6)
    });
    add_lines(&mut plan, barriers, |index| {
        let (x, y) = (52 * below(side), 14 + 52 * below(side) + below(30));
        format!("b{index} REGION ({x} {y}) ({} {})", x + 12, y + 1)
    });
    Scene::new(plan, people, VISITING)
}
