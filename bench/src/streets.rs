//! Traffic against SUMO on one grid, and a whole city against the clock.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crowdc::{Scripts, Settings, World};

use crate::{medians, seconds, time_hosted_steps, verdict};

/// The grid has so many blocks each way, of so many metres.
const BLOCKS: usize = 15;
const BLOCK: usize = 150;
const CARS: usize = 3000;
/// The steps before the timing, in which SUMO puts its cars on the road, and those that are timed.
const WARMING: usize = 600;
const STEPS: usize = 1200;

fn world_of(scene: &str, threads: usize) -> World {
    let program = Scripts::new()
        .text("a.vic", format!("IMPORT \"std/traffic.hpts\" {scene}"))
        .compile()
        .expect("it compiles");
    World::new(&program, &Settings::new().threads(threads)).expect("it loads")
}

pub fn all() -> bool {
    against_sumo() & against_the_clock()
}

/// What the program prints, if it is installed.
fn call(folder: &Path, line: &str) -> Option<String> {
    let mut words = line.split(' ');
    let output = Command::new(words.next()?).args(words).current_dir(folder).output().ok()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8_lossy(&output.stdout).into())
}

/// Each car has a route that outlasts the run, so SUMO plans none. crowdc's time includes its routes and its scripts.
fn write_routes(folder: &Path) {
    let mut random = fastrand::Rng::with_seed(1);
    let name = |[x, y]: [usize; 2]| format!("{}{y}", char::from(b'A' + x as u8));
    let mut text =
        String::from("<routes><vType id=\"car\" length=\"4.5\" accel=\"2.3\" decel=\"3.5\" tau=\"1.1\"/>");
    for id in 0..CARS {
        let mut nodes = vec![[(); 2].map(|()| random.usize(..=BLOCKS))];
        while nodes.len() < 25 {
            let (mut next, axis) = (nodes[nodes.len() - 1], random.usize(..2));
            next[axis] = next[axis].wrapping_add_signed(if random.bool() { 1 } else { -1 });
            if next[axis] <= BLOCKS && nodes.iter().rev().nth(1) != Some(&next) {
                nodes.push(next);
            }
        }
        let edges = Vec::from_iter(nodes.windows(2).map(|ends| name(ends[0]) + &name(ends[1]))).join(" ");
        _ = write!(
            text,
            "<vehicle id=\"{id}\" type=\"car\" depart=\"0\" departPos=\"random_free\"><route edges=\"{edges}\"/></vehicle>"
        );
    }
    std::fs::write(folder.join("routes.xml"), text + "</routes>").expect("it can be written");
}

fn against_sumo() -> bool {
    println!("{CARS} cars on a grid of {BLOCKS} by {BLOCKS} blocks, on one thread: ns for a vehicle's step");
    let folder = tempfile::tempdir().expect("there is a folder");
    let grid = format!("--grid --grid.number {} --grid.length {BLOCK}", BLOCKS + 1);
    if call(folder.path(), &format!("netgenerate {grid} --default.speed 13.89 --tls.guess --tls.guess.threshold 100 --no-turnarounds -o net.xml")).is_none() {
        println!("  left out: it needs SUMO, as from `pip install eclipse-sumo==1.28.0`\n");
        return true;
    }
    write_routes(folder.path());
    let sumo = |steps: usize| {
        let line = format!(
            "sumo -n net.xml -r routes.xml --step-length 0.1 --end {} --no-step-log --no-warnings",
            steps / 10
        );
        seconds(|| _ = call(folder.path(), &line))
    };
    let scene = format!(
        "STREETS GRID {BLOCKS} BY {BLOCKS} BLOCK {BLOCK} TRAFFIC cars OF car SIZE {CARS} RUNS Cruiser"
    );
    let [own, theirs, ratio] = medians(|| {
        let mut world = world_of(&scene, 1);
        time_hosted_steps(&mut world, WARMING);
        let both = [time_hosted_steps(&mut world, STEPS), sumo(WARMING + STEPS) - sumo(WARMING)];
        let [own, theirs] = both.map(|seconds| seconds * 1e9 / (CARS * STEPS) as f64);
        [own, theirs, theirs / own]
    });
    println!("  crowdc {own:.0}, SUMO {theirs:.0}: {ratio:.1} times as fast");
    verdict("at least 20", ratio >= 20.0)
}

fn against_the_clock() -> bool {
    println!("35,000 people and 17,000 cars on a grid of 40 by 40 blocks, on two threads");
    let scene = "STREETS GRID 40 BY 40 BLOCK 100  TRAFFIC cars OF car SIZE 17000 RUNS Cruiser  GROUP people SIZE 35000 RUNS Stroller";
    let mut world = None;
    let loading = seconds(|| world = Some(world_of(scene, 2)));
    let mut world = world.expect("it has loaded");
    let warming = time_hosted_steps(&mut world, WARMING);
    let [pace] = medians(|| [WARMING as f64 * world.dt() / time_hosted_steps(&mut world, WARMING)]);
    let speed = world.fleets()["cars"].mean_speed().unwrap_or(0.0);
    println!(
        "  {loading:.1} s to load, {warming:.1} s for the first minute, then {pace:.1} times real time; the cars make {speed:.1} m/s"
    );
    verdict("at least 10", pace >= 10.0)
}
