//! The station example, on all cores.

use std::time::Instant;

use crowdc_runtime::Backend;

use crate::objects::LIBRARY;
use crate::{load, medians, time_steps, verdict};

macro_rules! station {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../examples/station/", $name)))),*] };
}

const FILES: [(&str, &str); 5] =
    station!("station.vic", "entrances.vic", "commuter.hpts", "timetable.hpts", "pillars.wkt");

/// The seconds for loading, and for steps 300 to 900, in which it fills.
fn run(backend: Backend) -> [f64; 2] {
    let began = Instant::now();
    let mut world = load(&[&FILES[..], &LIBRARY].concat(), backend, 0);
    let loading = began.elapsed().as_secs_f64();
    time_steps(&mut world, 300);
    [loading, time_steps(&mut world, 600)]
}

pub fn compiling() -> bool {
    let [loading, native, interpreted] = medians(|| {
        let [loading, native] = run(Backend::Jit);
        [loading, native, run(Backend::Interpreter)[1]]
    });
    let step = native / 600.0;
    println!("The station of 10,000, on all cores");
    println!(
        "  a step takes {:.2} ms, {:.0} times real time; interpreted, {:.2} times as long",
        step * 1e3,
        0.1 / step,
        interpreted / native
    );
    println!(
        "  checking, compiling and loading take {:.0} ms, or {:.0} steps",
        loading * 1e3,
        loading / step
    );
    verdict("less than 100 steps", loading < 100.0 * step)
}
