//! Whole steps of real scenes, against the peer's avoidance alone on the crossing.

use crowdc_runtime::Settings;

use crate::crowds::{Crowd, SIZE};
use crate::peer::Peer;
use crate::{medians, open_verdict, seconds, time_steps};

const STEPS: usize = 200;
/// The two take turns after so many steps, so that both meet the same noise.
const TURN: usize = 10;

pub fn against_the_peer() -> bool {
    println!("Real scenes on one thread: ns per agent and step, against dodgy_2d on a crossing of as many");
    println!("    scene    crowdc  dodgy_2d     ratio");
    let ratios = [Crowd::Town, Crowd::Party].map(|crowd| {
        let [ours, theirs, ratio] = medians(|| {
            let mut world = crowd.load(&Settings { threads: 1, ..Settings::default() });
            let mut peer = Peer::crossing(SIZE);
            let [mut ours, mut theirs] = [0.0; 2];
            for _ in 0..STEPS / TURN {
                ours += time_steps(&mut world, TURN) * 1e9 / (SIZE * STEPS) as f64;
                theirs += seconds(|| (0..TURN).for_each(|_| peer.step())) * 1e9 / (SIZE * STEPS) as f64;
            }
            [ours, theirs, ours / theirs]
        });
        println!("{:>9} {ours:9.0} {theirs:9.0} {ratio:9.3}", crowd.name());
        ratio
    });
    let [town, party] = ratios;
    open_verdict(
        "0.25 for the town and 0.2 for the party",
        town <= 0.25 && party <= 0.2,
        "0.6",
        town.max(party) <= 0.6,
    )
}
