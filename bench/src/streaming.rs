//! The steps in which a host changes the level, against the others, on one thread.

use crowdc::{LevelChange, Scripts, Settings, World};

use crate::{time_hosted_steps, verdict};

const PEOPLE: usize = 5000;
/// The town has so many blocks along each side. A block with its street takes 52 m.
const BLOCKS: usize = 5;
/// Something changes once in so many steps.
const PERIOD: usize = 10;
const CHANGES: usize = 15;

/// The change with that number.
type Streaming = fn(usize) -> LevelChange;

fn town() -> World {
    let side = 52 * BLOCKS + 12;
    let mut plan = format!(
        "IMPORT \"std/bench.sobj\" WALKABLE (0 0) ({side} {side}) GROUP everyone SIZE {PEOPLE} RUNS One\n"
    );
    for block in 0..BLOCKS * BLOCKS {
        let [x, y] = [block % BLOCKS, block / BLOCKS].map(|it| 12 + 52 * it);
        plan += &format!("OBSTACLE ({x} {y}) ({} {})\n", x + 40, y + 40);
        plan += &format!("p{block} REGION ({x} {}) ({} {y}) TAG spot\n", y - 6, x + 10);
    }
    let machine =
        "SMACHINE One; { INITIAL s; STATES { s; DO {{ while (true) move_to(random_place(spot)); }} } }";
    let program =
        Scripts::new().text("town.vic", plan).text("one.hpts", machine).compile().expect("it compiles");
    World::new(&program, &Settings::new().threads(1)).expect("it loads")
}

fn cart(number: usize) -> LevelChange {
    let [x, y] = [number % BLOCKS, number / BLOCKS].map(|it| 52.0 * it as f64);
    LevelChange::new().obstacle(&format!("cart{number}"), &[[x + 4.0, y + 30.0], [x + 7.0, y + 32.0]], 0.0)
}

fn yard(number: usize) -> LevelChange {
    let x = 18 * number;
    let text = format!(
        "WALKABLE ({x} -30) ({} 0)  OBSTACLE ({} -20) ({} -15)  well{number} REGION ({x} -30) ({} -25) TAG spot
         SOBJ seat{number} OF bench POSITION ({} -5)",
        x + 16,
        x + 5,
        x + 10,
        x + 5,
        x + 8
    );
    LevelChange::new().piece(&format!("yard{number}"), &text)
}

/// The milliseconds of the median step with no change, of one with a change, and of a preparation.
fn measure(change: Streaming) -> [f64; 3] {
    let mut world = town();
    time_hosted_steps(&mut world, 10 * PERIOD);
    let mut times = [Vec::new(), Vec::new(), Vec::new()];
    for number in 0..CHANGES {
        let preparation =
            world.schedule(change(number), world.steps() + PERIOD as u64 - 1).expect("it is sound");
        times[2].push(crate::seconds(|| preparation.run().expect("it compiles")));
        for step in 1..=PERIOD {
            times[usize::from(step == PERIOD)].push(time_hosted_steps(&mut world, 1));
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        1e3 * times[times.len() / 2]
    })
}

pub fn against_other_steps() -> bool {
    let changes: [(&str, Streaming, bool); 3] = [
        ("an obstacle comes", cart, true),
        ("a piece comes", yard, true),
        (
            "one comes and one goes",
            |number| {
                if number < 2 { yard(number) } else { yard(number).remove(&format!("yard{}", number - 2)) }
            },
            false,
        ),
    ];
    println!(
        "Changing the level among {PEOPLE} on one thread\n{:26} step, ms  with it    ratio  preparing",
        ""
    );
    let mut worst: f64 = 0.0;
    for (name, change, has_target) in changes {
        let [usual, changing, preparing] = measure(change);
        println!("  {name:24} {usual:8.2} {changing:8.2} {:8.2} {preparing:10.1}", changing / usual);
        if has_target {
            worst = worst.max(changing / usual);
        }
    }
    verdict("at most 2 where something comes", worst <= 2.0)
}
