//! Agent types and the budget: the herd in 5 ms, how well a budget is kept, sleepers, and inherited situations.

use std::time::Duration;

use crowdc_runtime::{Backend, Budget, Settings, World};

use crate::{load, load_with, medians, open_verdict, time_steps, verdict};

const BUDGET: Duration = Duration::from_millis(5);
/// The size of the herd in Niederberger and Gross's paper, and one that no engine can serve in the budget.
const HERDS: [usize; 2] = [700, 35_000];

/// The steps after which timers run out at a steady rate.
const SETTLING: usize = 150;

const ANIMALS: [(&str, &str); 3] = [
    ("deer.hpts", include_str!("../../examples/herd/deer.hpts")),
    ("wolf.hpts", include_str!("../../examples/herd/wolf.hpts")),
    ("std/steering.hpts", include_str!("../../stdlib/steering.hpts")),
];

pub fn all() -> bool {
    [served, overshoot, sleepers, inheritance].map(|part| part()) == [true; 4]
}

/// The example's animals among four lakes, 20 m² for each. Three in five are in herds of 21, and the rest in families.
fn herd(size: usize, backend: Backend, threads: usize) -> World {
    let side = (20.0 * size as f64).sqrt();
    let square = |x: f64, y: f64, width: f64| {
        format!("({} {}) ({} {})", x * side, y * side, (x + width) * side, (y + width) * side)
    };
    let mut scene = format!("IMPORT \"deer.hpts\" IMPORT \"wolf.hpts\" WALKABLE {}\n", square(0.0, 0.0, 1.0));
    for (index, (x, y)) in [(0.1, 0.1), (0.1, 0.6), (0.6, 0.1), (0.6, 0.6)].into_iter().enumerate() {
        scene += &format!(
            "OBSTACLE {} p{index} REGION {} TAG pasture\n",
            square(x, y, 0.1),
            square(x + 0.1, y + 0.1, 0.25)
        );
    }
    scene += &format!(
        "den REGION {} GROUP wolves SIZE 4 IN den OF Wolf
         GROUP herds SIZE {} PARTIES OF 21 OF Herd GROUP families SIZE {} PARTIES OF 5 OF Family",
        square(0.0, 0.0, 0.05),
        size * 3 / 5,
        size * 2 / 5
    );
    let budget = Budget { time: Some(BUDGET), agents: None };
    let files = [&[("herd.vic", scene.as_str())][..], &ANIMALS].concat();
    load_with(&files, &Settings { backend, threads, budget, ..Settings::default() })
}

/// The turns in a step, and the longest wait in steps.
fn serve(size: usize, backend: Backend) -> [f64; 2] {
    let mut world = herd(size, backend, 1);
    time_steps(&mut world, 100);
    let before = world.tally().turns;
    time_steps(&mut world, 100);
    [(world.tally().turns - before) as f64 / 100.0, world.longest_wait() as f64]
}

fn served() -> bool {
    println!("The herd with 5 ms for deciding, on one thread: agents served in a step, with the groups' own");
    let shares = HERDS.map(|size| {
        let [native, native_wait, interpreted, interpreted_wait] = medians(|| {
            let [[a, b], [c, d]] = [Backend::Jit, Backend::Interpreter].map(|backend| serve(size, backend));
            [a, b, c, d]
        });
        let agents = size + size * 3 / 5 / 21 + size * 2 / 5 / 5 + 4;
        println!(
            "  of {agents}: JIT {native:.0}, interpreter {interpreted:.0}: {:.2} times as many; longest waits {native_wait} and {interpreted_wait} steps",
            native / interpreted
        );
        native / agents as f64
    });
    verdict("more than the paper's two thirds of 700", shares[0] > 2.0 / 3.0)
}

/// The seconds of deciding in each of those steps.
fn deciding_times(world: &mut World, steps: usize) -> Vec<f64> {
    let time_one = |world: &mut World| {
        let before = world.tally().deciding;
        world.step().expect("it runs");
        (world.tally().deciding - before).as_secs_f64()
    };
    world.on_own_thread(|world| (0..steps).map(|_| time_one(world)).collect())
}

fn overshoot() -> bool {
    println!("The first 500 steps of the large herd: deciding as a part of the budget");
    let worst = [(1, "one thread"), (0, "all cores")].map(|(threads, name)| {
        let [median, high] = medians(|| {
            let mut times = deciding_times(&mut herd(HERDS[1], Backend::Jit, threads), 500);
            times.sort_by(f64::total_cmp);
            [times[249], times[494]].map(|seconds| seconds / BUDGET.as_secs_f64())
        });
        println!("  {name}: half of the steps within {median:.3}, and 99% within {high:.3}");
        high
    });
    verdict("99% within 1.1", worst.iter().all(|&high| high < 1.1))
}

/// A group after its first steps, with a scenario that prints what it has done in so many more.
fn settled(group: &str, script: &str, steps: usize) -> World {
    let scene =
        format!("IMPORT \"script.hpts\" GROUP everyone {group} SCENARIO Report({})", SETTLING + steps - 1);
    let mut world =
        load(&[("scene.vic", &scene), ("script.hpts", &[script, REPORT].concat())], Backend::Jit, 1);
    time_steps(&mut world, SETTLING);
    world
}

const REPORT: &str = "
GLOBAL integer deeds;
SMACHINE Report; { PARAMS integer last; INITIAL s; STATES { s; DO {{ wait(last * dt()); print(deeds); }} } }";

/// Nanoseconds of deciding for each agent and step, of two groups that must do the same. They take turns, so that
/// both meet the same noise.
fn compare(groups: [&str; 2], script: &str, steps: usize) -> [f64; 2] {
    const TURN: usize = 10;
    medians(|| {
        let (mut worlds, mut seconds) = (groups.map(|group| settled(group, script, steps)), [0.0; 2]);
        for turn in (0..2).cycle().take(2 * steps / TURN) {
            seconds[turn] += deciding_times(&mut worlds[turn], TURN).iter().sum::<f64>();
        }
        let [first, second] = worlds.each_mut().map(|world| world.drain_printed().collect::<String>());
        assert!(first == second && first.len() > 4, "both do the same work: {first:?} {second:?}");
        seconds.map(|seconds| seconds * 1e9 / (steps * worlds[0].population()) as f64)
    })
}

fn sleepers() -> bool {
    let groups = ["SIZE 100000 RUNS Sleeper", "SIZE 100000 RUNS Poller"];
    let [sleeping, polling] = compare(groups, include_str!("../scenes/timers.hpts"), 200);
    println!("100,000 agents who each do something every 5 to 15 s: ns of deciding per agent and step");
    println!("  on timers {sleeping:.2}, polling a guard {polling:.2}: a ratio of {:.3}", sleeping / polling);
    open_verdict("under 0.1", sleeping < 0.1 * polling, "0.22", sleeping <= 0.22 * polling)
}

fn inheritance() -> bool {
    let groups = ["SIZE 10000 OF Heir", "SIZE 10000 OF Flat"];
    let [inherited, declared] = compare(groups, include_str!("../scenes/situations.hpts"), 500);
    println!("Eight situations: ns of deciding per agent and step");
    println!("  inherited {inherited:.1}, declared {declared:.1}: a ratio of {:.3}", inherited / declared);
    verdict("the same, within a twentieth", inherited < 1.05 * declared)
}
