//! The crossing: a lattice of agents on an open plane, who all walk through one another.

use crowdc_runtime::{Settings, World};

use crate::peer::Peer;
use crate::{load_with, medians, open_verdict, seconds, time_steps, verdict};

const STEPS: usize = 200;
const SIMULATED_SECONDS: f64 = 20.0;
const LARGEST: usize = 100_000;
const MILLION: usize = 1_000_000;
pub const MILLION_CHILD: &str = "--million";

pub fn start_of(agent: usize, agents: usize) -> [f64; 2] {
    let side = (agents as f64).sqrt().ceil() as usize;
    [(agent % side) as f64, (agent / side) as f64]
}

pub fn direction_of(agent: usize) -> [f64; 2] {
    let angle = 2.399963 * agent as f64;
    [libm::cos(angle), libm::sin(angle)]
}

pub fn crossing(agents: usize, threads: usize) -> World {
    crossing_with(agents, &Settings { threads, ..Settings::default() })
}

pub fn crossing_with(agents: usize, settings: &Settings) -> World {
    let scene = "IMPORT \"crossing.hpts\" GROUP nobody SIZE 0 RUNS Crosser";
    let files = [("crossing.vic", scene), ("crossing.hpts", include_str!("../scenes/crossing.hpts"))];
    let mut world = load_with(&files, settings);
    world.on_own_thread(|world| {
        for [x, y] in (0..agents).map(|agent| start_of(agent, agents)) {
            world.spawn("Crosser", &[], [x, y, 0.0]).expect("there is room");
        }
    });
    world
}

/// The mean metres that the agents have made toward their goals.
fn progress(world: &World) -> f64 {
    let made = world.agents().map(|agent| {
        let index = agent.id as usize - 1;
        let ([x, y], [dx, dy]) = (start_of(index, world.population()), direction_of(index));
        let [to_x, to_y] = [x + 100.0 * dx - agent.position[0], y + 100.0 * dy - agent.position[1]];
        100.0 - (to_x * to_x + to_y * to_y).sqrt()
    });
    made.sum::<f64>() / world.population() as f64
}

pub fn against_the_peer() -> bool {
    println!("The crossing on one thread: ns per agent and step, and m/s toward the goals");
    println!("   agents    crowdc  dodgy_2d     ratio    crowdc  dodgy_2d");
    let rows = [1000, 10_000, LARGEST].map(|agents| {
        let [ours, theirs, our_pace, their_pace] = medians(|| {
            let (mut world, mut peer) = (crossing(agents, 1), Peer::crossing(agents));
            let each = 1e9 / (agents * STEPS) as f64;
            let (ours, theirs) =
                (time_steps(&mut world, STEPS), seconds(|| (0..STEPS).for_each(|_| peer.step())));
            [
                ours * each,
                theirs * each,
                progress(&world) / SIMULATED_SECONDS,
                peer.progress() / SIMULATED_SECONDS,
            ]
        });
        println!("{agents:9} {ours:9.0} {theirs:9.0} {:9.3} {our_pace:9.2} {their_pace:9.2}", ours / theirs);
        if our_pace < 0.6 { f64::INFINITY } else { ours / theirs }
    });
    let worst = rows[1].max(rows[2]);
    open_verdict(
        "a ratio of at most 0.15 from 10,000 up, at 0.6 m/s or more",
        worst <= 0.15,
        "0.25",
        worst <= 0.25,
    )
}

/// Prints the ratio of the costs per agent, and the process's peak of memory.
pub fn million_as_child() {
    let mut million = crossing(MILLION, 1);
    let [mut large, mut small] = [0.0; 2];
    for _ in 0..STEPS / 20 {
        large += time_steps(&mut million, 20) / (MILLION * STEPS) as f64;
        small += time_steps(&mut crossing(10_000, 1), STEPS) / (10_000 * STEPS * STEPS / 20) as f64;
    }
    println!("{large}\n{small}\n{}", crate::process_bytes("VmHWM").unwrap_or(f64::NAN));
}

pub fn million() -> bool {
    let [large, small, bytes] = crate::figures_of_child(MILLION_CHILD);
    println!(
        "The crossing of a million on one thread: ns per agent and step, and the process's peak of memory"
    );
    println!(
        "  {:.0} against {:.0} for 10,000: a ratio of {:.2}; {:.0} MB",
        large * 1e9,
        small * 1e9,
        large / small,
        bytes / 1e6
    );
    verdict("at most 1.5, in under 1 GB", large <= 1.5 * small && bytes < 1e9)
}
