//! The station example, on all cores.

use std::time::Instant;

use crowdc_runtime::{Backend, World};

use crate::objects::LIBRARY;
use crate::{load, medians, time_steps, verdict};

macro_rules! station {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../examples/station/", $name)))),*] };
}

const FILES: [(&str, &str); 5] =
    station!("station.vic", "entrances.vic", "commuter.hpts", "timetable.hpts", "pillars.wkt");

pub fn load_station(backend: Backend) -> World {
    load(&[&FILES[..], &LIBRARY].concat(), backend, 0)
}

pub fn compiling() -> bool {
    let [loading, step] = medians(|| {
        let began = Instant::now();
        let mut world = load_station(Backend::Jit);
        let loading = began.elapsed().as_secs_f64();
        time_steps(&mut world, 300);
        [loading, time_steps(&mut world, 600) / 600.0]
    });
    println!("The station of 10,000, on all cores");
    println!("  a step takes {:.2} ms, {:.0} times real time", step * 1e3, 0.1 / step);
    println!(
        "  checking, compiling and loading take {:.0} ms, or {:.0} steps",
        loading * 1e3,
        loading / step
    );
    verdict("less than 100 steps", loading < 100.0 * step)
}
