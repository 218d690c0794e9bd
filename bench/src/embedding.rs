//! What a host pays over `crowdc run`, and what dropped worlds leave behind.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::hint::black_box;
use std::ptr;

use crowdc::{Scripts, Settings, World};
use crowdc_c::{self as c, Status};

use crate::{medians, open_verdict, process_bytes, seconds, time_hosted_steps, verdict};

pub const CHILD: &str = "--worlds";
const TURN: usize = 10;

fn example(name: &str) -> String {
    format!("{}/../examples/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A world of the C API.
struct Handle(*mut c::World);

impl Handle {
    fn new(path: &str, threads: usize) -> Handle {
        let (path, mut program, mut world) =
            (CString::new(path).expect("it is text"), ptr::null_mut(), ptr::null_mut());
        let (scripts, settings) = (c::crowdc_scripts_new(), c::crowdc_settings_new());
        // SAFETY: each handle has just been made, and is freed once.
        unsafe {
            c::crowdc_scripts_add_file(scripts, path.as_ptr());
            c::crowdc_settings_set_threads(settings, threads);
            c::crowdc_compile(scripts, &mut program);
            assert_eq!(c::crowdc_world_new(program, settings, &mut world), Status::Ok);
            c::crowdc_scripts_free(scripts);
            c::crowdc_settings_free(settings);
            c::crowdc_program_free(program);
        }
        Handle(world)
    }

    fn read_activities(&mut self) {
        let (mut first, mut count) = (ptr::null(), 0);
        // SAFETY: the world lives as long as `self`, and the outputs are locals.
        assert_eq!(unsafe { c::crowdc_activities(self.0, &mut first, &mut count) }, Status::Ok);
    }

    fn step_and_read(&mut self) {
        let (mut first, mut count) = (ptr::null(), 0);
        // SAFETY: the world lives as long as `self`, and the outputs are locals.
        let statuses = unsafe { [c::crowdc_step(self.0), c::crowdc_agents(self.0, &mut first, &mut count)] };
        assert_eq!(statuses, [Status::Ok; 2]);
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle.
        unsafe { c::crowdc_world_free(self.0) }
    }
}

pub fn all() -> bool {
    [steps, activities, memory].map(|part| part()) == [true; 3]
}

/// The seconds of a step as `run` takes it, and how many times as long it takes through each API.
fn compare(path: &str, threads: usize) -> [f64; 3] {
    let program = Scripts::new().file(path).compile().expect("it compiles");
    medians(|| {
        let [mut plain, mut rust] =
            [(); 2].map(|()| World::new(&program, &Settings::new().threads(threads)).expect("it loads"));
        let (mut handle, mut agents, mut sums) = (Handle::new(path, threads), Vec::new(), [0.0; 3]);
        for turn in 0..900 / TURN {
            let mut step_and_read = || {
                rust.step().expect("it runs");
                agents.clear();
                agents.extend(rust.agents());
                black_box(&agents);
            };
            let times = [
                time_hosted_steps(&mut plain, TURN),
                seconds(|| (0..TURN).for_each(|_| step_and_read())),
                seconds(|| (0..TURN).for_each(|_| handle.step_and_read())),
            ];
            sums.iter_mut().zip(times).filter(|_| turn * TURN >= 300).for_each(|(sum, time)| *sum += time);
        }
        [sums[0] / 600.0, sums[1] / sums[0], sums[2] / sums[0]]
    })
}

fn steps() -> bool {
    println!(
        "A step with all bodies read, against one of `run`\n           threads   run, ms      Rust         C"
    );
    let [one, two, _] = [("station", 1), ("station", 2), ("mob", 1)].map(|(name, threads)| {
        let [step, rust, c] = compare(&example(name), threads);
        println!("  {name:8} {threads:7} {:9.3} {rust:9.3} {c:9.3}", step * 1e3);
        rust.max(c)
    });
    let worst = one.max(two);
    open_verdict("at most 1.05 on the station", worst <= 1.05, "1.2", worst <= 1.2)
}

/// The seconds of a step on one thread, and the share of one that reading all activities after it takes by each API.
fn time_activities(path: &str) -> [f64; 3] {
    let program = Scripts::new().file(path).compile().expect("it compiles");
    let mut world = World::new(&program, &Settings::new().threads(1)).expect("it loads");
    let mut handle = Handle::new(path, 1);
    time_hosted_steps(&mut world, 300);
    (0..300).for_each(|_| handle.step_and_read());
    medians(|| {
        let mut sums = [0.0; 3];
        for _ in 0..5 * TURN {
            sums[0] += time_hosted_steps(&mut world, 1);
            sums[1] += seconds(|| world.activities().for_each(|activity| _ = black_box(activity)));
            handle.step_and_read();
            sums[2] += seconds(|| handle.read_activities());
        }
        [sums[0] / (5 * TURN) as f64, sums[1] / sums[0], sums[2] / sums[0]]
    })
}

fn activities() -> bool {
    println!(
        "Reading everyone's activity, against a step on one thread\n            step, ms      Rust         C"
    );
    let ratios = ["station", "mob", "herd"].map(|name| {
        let [step, rust, c] = time_activities(&example(name));
        println!("  {name:8} {:9.3} {rust:9.3} {c:9.3}", step * 1e3);
        rust.max(c)
    });
    verdict("under 0.1", ratios.iter().all(|&ratio| ratio < 0.1))
}

/// In a process of its own, whose memory no other part has touched.
pub fn make_worlds_as_child() {
    let (path, mut program) = (example("lift"), None);
    for number in 1..=1000 {
        if number % 2 == 0 {
            let mut handle = Handle::new(&path, 0);
            (0..TURN).for_each(|_| handle.step_and_read());
        } else {
            let program =
                program.get_or_insert_with(|| Scripts::new().file(&path).compile().expect("it compiles"));
            time_hosted_steps(&mut World::new(program, &Settings::new()).expect("it loads"), TURN);
        }
        if number == 100 || number == 1000 {
            println!("{}", process_bytes("VmRSS").unwrap_or(f64::NAN));
        }
    }
}

fn memory() -> bool {
    let [hundred, thousand] = crate::figures_of_child(CHILD);
    println!("The process's memory after making, stepping and dropping worlds, by each API in turn");
    println!(
        "  {:.1} MB after 100, {:.1} MB after 1,000: a ratio of {:.3}",
        hundred / 1e6,
        thousand / 1e6,
        thousand / hundred
    );
    verdict("at most 1.05", thousand <= 1.05 * hundred)
}
