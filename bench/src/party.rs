//! The party: groups with flocking, sociological effects and rules, against the same people alone.

use std::fmt::Write;

use crowdc_runtime::Backend;

use crate::{load, medians, time_steps, verdict};

const STEPS: usize = 300;
const AREA_EACH: f64 = 3.0;
const PLACES: [&str; 9] =
    ["door", "terrace", "sofas", "bar", "floor", "window", "cloakroom", "table", "stage"];

/// A square hall that grows with its guests, with a place in each ninth of it.
pub fn hall(guests: usize) -> String {
    let third = (AREA_EACH * guests as f64).sqrt() / 3.0;
    let mut text = format!(
        "CONST guests {guests} CONST circles {} WALKABLE (0 0) ({side} {side})\n",
        guests / 5,
        side = 3.0 * third
    );
    for (index, name) in PLACES.iter().enumerate() {
        let [[left, right], [bottom, top]] =
            [index % 3, index / 3].map(|cell| [0.15, 0.85].map(|part| (cell as f64 + part) * third));
        writeln!(text, "{name} REGION ({left} {bottom}) ({right} {top}) TAG spot")
            .expect("a string takes it");
    }
    text
}

/// Nanoseconds per agent and step.
fn cost(guests: usize, scene: &str) -> f64 {
    let files = [
        ("party.vic", scene),
        ("hall.vic", &hall(guests)),
        ("loners.hpts", include_str!("../scenes/loners.hpts")),
    ];
    time_steps(&mut load(&files, Backend::Jit, 1), STEPS) * 1e9 / (guests * STEPS) as f64
}

pub fn against_loners() -> bool {
    const ALONE: &str = "IMPORT \"hall.vic\" IMPORT \"loners.hpts\" GROUP everyone SIZE guests RUNS Loner";
    println!("The party on one thread: ns per agent and step");
    println!("   agents in groups     alone     ratio");
    let rows = [100, 10_000, 100_000].map(|guests| {
        let [together, alone] =
            medians(|| [cost(guests, include_str!("../scenes/party.vic")), cost(guests, ALONE)]);
        println!("{guests:9} {together:9.0} {alone:9.0} {:9.2}", together / alone);
        (together, together / alone)
    });
    let growth = rows[2].0 / rows[1].0;
    println!("  an agent among 100,000 costs {growth:.2} times one among 10,000");
    verdict(
        "a ratio of at most 2, and growth of at most 1.5",
        rows.iter().all(|&(_, ratio)| ratio <= 2.0) && growth <= 1.5,
    )
}
