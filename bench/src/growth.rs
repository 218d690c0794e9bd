//! How loading and stepping grow with the size of a scene, on one thread.

use crate::sized_scenes::{Scene, benches, city, counting, offices};
use crate::{figures_of_child, medians, open_verdict, process_bytes, seconds, time_steps, verdict};

pub const CHILD: &str = "--city-as-child";

const STEPS: usize = 50;
/// By then, most people in the large city have come to the end of their first channel.
const CITY_STEPS: usize = 1500;

type Generator = fn(usize) -> Scene;

pub fn tenfold() -> bool {
    let scenes: [(&str, Generator, usize); 4] = [
        ("counting", counting, 1000),
        ("benches", benches, 1000),
        ("offices", offices, 100),
        ("city", city, 1000),
    ];
    println!("Loading and {STEPS} steps on one thread: ms at one size and at ten times that, and the ratio");
    let ratios = scenes.map(|(name, generate, size)| {
        let scenes = [size, 10 * size].map(generate);
        let [small, large, ratio] = medians(|| {
            let [small, large] =
                scenes.each_ref().map(|scene| seconds(|| _ = time_steps(&mut scene.load(), STEPS)));
            [small, large, large / small]
        });
        println!("  {name:10} {size:6} {:8.0} {:8.0} {ratio:6.1}", small * 1e3, large * 1e3);
        ratio
    });
    verdict("at most 15", ratios.iter().all(|&ratio| ratio <= 15.0))
}

/// Prints the seconds of loading, of the first step, of the median and the slowest of the others, and the peak of memory.
pub fn city_as_child() {
    let scene = city(100_000);
    let mut world = None;
    let loading = seconds(|| world = Some(scene.load()));
    let mut world = world.expect("it has loaded");
    let first = time_steps(&mut world, 1);
    let mut steps =
        world.on_own_thread(|world| Vec::from_iter((1..CITY_STEPS).map(|_| time_steps(world, 1))));
    steps.sort_by(f64::total_cmp);
    let [median, slowest] = [steps.len() / 2, steps.len() - 1].map(|rank| steps[rank]);
    println!("{loading}\n{first}\n{median}\n{slowest}\n{}", process_bytes("VmHWM").unwrap_or(f64::NAN));
}

pub fn large_city() -> bool {
    let [loading, first, median, slowest, bytes] = figures_of_child(CHILD);
    println!("The city of 100,000 corners on one thread, for {CITY_STEPS} steps");
    println!("  loading takes {loading:.1} s, and the peak of memory is {:.0} MB", bytes / 1e6);
    let [first, slowest] = [first, slowest].map(|step| step / median);
    println!(
        "  the median step takes {:.1} ms; the first {first:.0} times that, the slowest other {slowest:.1}",
        median * 1e3
    );
    verdict("under 2 GB", bytes < 2e9)
        & open_verdict("at most 3 times the median for the first step", first <= 3.0, "600", first <= 600.0)
        & open_verdict("at most 3 times for all others", slowest <= 3.0, "6", slowest <= 6.0)
}
