//! The steps in which a street is barred or opened, against the others, on one thread.

use crate::sized_scenes::streets;
use crate::{open_verdict, time_steps};

/// Something changes once in so many steps.
const PERIOD: usize = 10;
const CHANGES: usize = 15;

/// The milliseconds of the median step with no change, and of the median step with one.
fn measure(people: usize, change: &str) -> [f64; 2] {
    let code =
        format!("integer turn = step() / {PERIOD}; if (turn > 0 && step() % {PERIOD} == 0) {{ {change} }}");
    let mut world = streets(people, CHANGES + 1).directed_by(&code).load();
    time_steps(&mut world, PERIOD);
    let mut times = [Vec::new(), Vec::new()];
    world.on_own_thread(|world| {
        for step in 0..CHANGES * PERIOD {
            times[usize::from(step % PERIOD == 0)].push(time_steps(world, 1));
        }
    });
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        1e3 * times[times.len() / 2]
    })
}

pub fn against_other_steps() -> bool {
    let changes = [
        (
            "a barrier moves to another street",
            "open(places(barrier)[turn - 1]); close(places(barrier)[turn]);",
        ),
        ("one barrier comes and goes", "if (turn % 2 == 0) open(b0); else close(b0);"),
    ];
    println!(
        "Closing places on one thread: people, ms of the median step and of one with a change, and the ratio"
    );
    let mut worst: f64 = 0.0;
    for (name, change) in changes {
        for people in [10_000, 100_000] {
            let [usual, changing] = measure(people, change);
            println!("  {name:34} {people:7} {usual:7.1} {changing:7.1} {:5.1}", changing / usual);
            worst = worst.max(changing / usual);
        }
    }
    open_verdict("at most 2", worst <= 2.0, "8", worst <= 8.0)
}
