//! Measures crowdc against its targets, each as a ratio within one run. `docs/performance.md` has the method.
//!
//! `cargo run --profile bench -p crowdc-bench [PART]…`

mod agents;
mod bodies;
mod by_hand;
mod checking;
mod closing;
mod compiling;
mod cores;
mod crossing;
mod crowds;
mod data;
mod deciding;
mod disk;
mod embedding;
mod generated;
mod growth;
mod keystroke;
mod levels;
mod live;
mod objects;
mod party;
mod peer;
mod plans;
mod rivals;
mod scenes;
mod sized_scenes;
mod station;
mod streaming;
mod streets;
mod viewer;

use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Instant;

use crowdc_compiler::{Options, Texts, compile};
use crowdc_runtime::{BUILTINS, Backend, Settings, World};

/// Gives whether nothing has got worse.
type Part = fn() -> bool;

const PARTS: &[(&str, Part)] = &[
    ("crossing", crossing::against_the_peer),
    ("scenes", scenes::against_the_peer),
    ("serial", cores::serial_share),
    ("threads", cores::two_threads),
    ("million", crossing::million),
    ("plans", plans::against_the_crossing),
    ("levels", levels::against_flat_ground_and_detour),
    ("rivals", rivals::against_rust_and_lua),
    ("engines", deciding::engines),
    ("data", data::all),
    ("agents", agents::all),
    ("station", station::compiling),
    ("checking", checking::growth),
    ("tables", checking::tables),
    ("compiling", compiling::growth),
    ("keystroke", keystroke::against_a_check),
    ("live", live::all),
    ("viewer", viewer::against_no_viewer),
    ("bodies", bodies::all),
    ("embedding", embedding::all),
    ("streaming", streaming::against_other_steps),
    ("party", party::against_loners),
    ("objects", objects::against_walking),
    ("growth", growth::tenfold),
    ("city", growth::large_city),
    ("closing", closing::against_other_steps),
    ("streets", streets::all),
];

/// What the benchmark starts itself for, to have a process of its own measured.
const CHILDREN: [(&str, fn()); 7] = [
    (bodies::CHILDREN[0], || bodies::export_as_child(15.0)),
    (bodies::CHILDREN[1], || bodies::export_as_child(60.0)),
    (crossing::MILLION_CHILD, crossing::million_as_child),
    (cores::CHILD, cores::serve_as_child),
    (growth::CHILD, growth::city_as_child),
    (live::CHILD, live::edit_as_child),
    (embedding::CHILD, embedding::make_worlds_as_child),
];

/// Each figure is the median of this many, taken in turn with those that it is compared to.
const ROUNDS: usize = 5;

fn main() -> ExitCode {
    let asked: Vec<_> = std::env::args().skip(1).collect();
    if let Some((_, work)) = CHILDREN.iter().find(|(flag, _)| asked == [*flag]) {
        work();
        return ExitCode::SUCCESS;
    }
    if let Some(unknown) = asked.iter().find(|word| PARTS.iter().all(|(name, _)| name != word)) {
        eprintln!(
            "there is no part `{unknown}`; the parts are {}",
            PARTS.iter().map(|part| part.0).collect::<Vec<_>>().join(", ")
        );
        return ExitCode::from(2);
    }
    let chosen = PARTS.iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|word| word == name));
    let missed = chosen.filter(|(_, part)| !part()).count();
    ExitCode::from(u8::from(missed > 0))
}

/// Checks, compiles and loads as `crowdc run` does. The first file imports the others.
fn load(files: &[(&str, &str)], backend: Backend, threads: usize) -> World {
    load_with(files, &Settings { backend, threads, ..Settings::default() })
}

fn load_with(files: &[(&str, &str)], settings: &Settings) -> World {
    let compiled = compile(&Texts(files), &[files[0].0.into()], &Options::new(&BUILTINS));
    let program = compiled.program.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
    let mut world = World::new(Arc::new(program), settings).expect("it loads");
    world.prepare_routes();
    world
}

/// Gives the seconds that the steps took.
fn time_steps(world: &mut World, steps: usize) -> f64 {
    world.on_own_thread(|world| seconds(|| (0..steps).for_each(|_| world.step().expect("it runs"))))
}

/// As `time_steps`, for a world of the public library.
fn time_hosted_steps(world: &mut crowdc::World, steps: usize) -> f64 {
    world.on_own_thread(|world| seconds(|| (0..steps).for_each(|_| world.step().expect("it runs"))))
}

/// The scripts of an example, to be compiled as `crowdc run` would.
fn example_scripts(name: &str) -> crowdc::Scripts {
    let scene = format!("{}/../examples/{name}/{name}.vic", env!("CARGO_MANIFEST_DIR"));
    crowdc::Scripts::new().file(scene).purpose(crowdc::Purpose::Run)
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

/// The median of each of the figures that `round` gives.
fn medians<const N: usize>(mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let rounds = [(); ROUNDS].map(|()| round());
    std::array::from_fn(|index| {
        let mut figures = rounds.map(|figures| figures[index]);
        figures.sort_by(f64::total_cmp);
        figures[ROUNDS / 2]
    })
}

fn verdict(target: &str, is_met: bool) -> bool {
    println!("  {}: {target}\n", if is_met { "met" } else { "MISSED" });
    is_met
}

/// For a target that crowdc does not meet yet. It fails only beyond a `limit`, which is today's figure and its noise.
fn open_verdict(target: &str, is_met: bool, limit: &str, is_within_limit: bool) -> bool {
    match (is_met, is_within_limit) {
        (true, _) => println!("  met: {target}\n"),
        (false, true) => println!("  not yet met: {target}; no worse than {limit}\n"),
        (false, false) => println!("  MISSED: {target}; WORSE than {limit}\n"),
    }
    is_met || is_within_limit
}

/// Those that it prints, one on each line.
fn figures_of_child<const N: usize>(flag: &str) -> [f64; N] {
    let output =
        Command::new(std::env::current_exe().expect("it has a path")).arg(flag).output().expect("it runs");
    let figures: Vec<f64> = String::from_utf8_lossy(&output.stdout).lines().flat_map(str::parse).collect();
    figures.try_into().unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

/// A figure of this process's memory. Only Linux tells.
fn process_bytes(name: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    Some(1024.0 * kilobytes.split_whitespace().next()?.parse::<f64>().ok()?)
}
