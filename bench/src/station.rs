//! The station example, on all cores.

use std::time::Instant;

use crowdc_runtime::{Backend, World};

use crate::objects::LIBRARY;
use crate::{load, medians, open_verdict, time_steps, verdict};

macro_rules! station {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../examples/station/", $name)))),*] };
}

const FILES: [(&str, &str); 5] =
    station!("station.vic", "entrances.vic", "commuter.hpts", "timetable.hpts", "pillars.wkt");

pub fn load_station(backend: Backend) -> World {
    load(&[&FILES[..], &LIBRARY].concat(), backend, 0)
}

pub fn compiling() -> bool {
    let [loading, mean, median, slow, built] = medians(|| {
        let began = Instant::now();
        let mut world = load_station(Backend::Jit);
        let (loading, ways) = (began.elapsed().as_secs_f64(), world.path_maps_built());
        time_steps(&mut world, 300);
        let mut steps = world.on_own_thread(|world| Vec::from_iter((0..600).map(|_| time_steps(world, 1))));
        steps.sort_by(f64::total_cmp);
        [
            loading,
            steps.iter().sum::<f64>() / 600.0,
            steps[300],
            steps[594],
            (world.path_maps_built() - ways) as f64,
        ]
    });
    println!("The station of 10,000, on all cores");
    println!("  a step takes {:.2} ms, {:.0} times real time", mean * 1e3, 0.1 / mean);
    println!(
        "  checking, compiling and loading take {:.0} ms, or {:.0} steps",
        loading * 1e3,
        loading / mean
    );
    println!(
        "  the 99th percentile takes {:.2} times the median; steps built or repaired {built} maps",
        slow / median
    );
    verdict("less than 100 steps, and at most twice", loading < 100.0 * mean && slow <= 2.0 * median)
        & open_verdict("no maps", built == 0.0, "30", built <= 30.0)
}
