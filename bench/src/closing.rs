//! The steps in which a street is barred or opened, against the others, on one thread.

use crate::sized_scenes::streets;
use crate::{open_verdict, time_steps};

/// Something changes once in so many steps.
const PERIOD: usize = 10;
const CHANGES: usize = 15;

/// The code for one change, which is counted from 1.
type Change = fn(usize) -> String;

/// The milliseconds of the median step with no change, and of the median step with one.
fn measure(people: usize, change: Change) -> [f64; 2] {
    let turns = (1..=CHANGES).map(|turn| format!("if (step() == {}) {{ {} }}", turn * PERIOD, change(turn)));
    let code = turns.collect::<Vec<_>>().join("\n");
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
    let changes: [(&str, Change); 2] = [
        ("a barrier moves to another street", |turn| format!("open(b{}); close(b{turn});", turn - 1)),
        ("one barrier comes and goes", |turn| ["open(b0);", "close(b0);"][turn % 2].into()),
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
