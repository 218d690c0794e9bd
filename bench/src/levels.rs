//! A crowd on hills, against the same crowd on flat ground and against DetourCrowd. `CROWDC_LEVEL` names an OBJ file.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crowdc::{Program, Scripts, Settings, World};
use crowdc_levels::Mesh;

use crate::{medians, time_hosted_steps, verdict};

const WALKERS: usize = 5_000;
const GOALS: usize = 50;
/// Steps that are not timed, and then those that are.
const STEPS: [usize; 2] = [50, 150];
const HERE: &str = env!("CARGO_MANIFEST_DIR");

fn compile(scene: &str, file: &str, bytes: &[u8]) -> Program {
    Scripts::new().text(file, bytes).text("a.vic", scene).compile().expect("it compiles")
}

fn world(program: &Program) -> World {
    World::new(program, &Settings::new().threads(1)).expect("it loads")
}

/// Everybody's start, and then the goals. Walker `i` heads for goal `i % GOALS`.
fn crowd(spots: &[[f64; 3]], has_heights: bool) -> String {
    let point = |[x, y, height]: &[f64; 3]| format!("({x} {} {y})", if has_heights { *height } else { 0.0 });
    let mut text = String::new();
    for (goal, spot) in spots[WALKERS..].iter().enumerate() {
        let starts = Vec::from_iter(spots[goal..WALKERS].iter().step_by(GOALS).map(point)).join(" ");
        _ = writeln!(text, "p{goal} POSITION {}  GROUP g{goal} AT {starts} GOES TO p{goal}", point(spot));
    }
    text
}

/// The floor's outlines and its holes, as a scene writes them.
fn flattened(world: &World) -> (String, String) {
    let [mut ground, mut holes] = [String::new(), String::new()];
    for ring in world.scene().ground(0) {
        let sides = ring.iter().zip(ring.iter().cycle().skip(1));
        let area: f64 = sides.map(|([x0, y0], [x1, y1])| (x0 - x1) * (y0 + y1)).sum();
        let points = Vec::from_iter(ring.iter().map(|[x, y]| format!("({x} {y})"))).join(" ");
        match area > 0.0 {
            true => _ = writeln!(ground, "WALKABLE {points}"),
            false => _ = writeln!(holes, "OBSTACLE {points}"),
        }
    }
    (ground, holes)
}

fn build_peer() -> Option<PathBuf> {
    let program = env::current_exe().ok()?.with_file_name("detour");
    let mut compiler = Command::new("g++");
    compiler
        .args(["-O2", "-I/usr/include/recastnavigation", &format!("{HERE}/detour.cpp"), "-o"])
        .arg(&program);
    compiler.args(["-lDetourCrowd", "-lDetour", "-lRecast"]).status().ok()?.success().then_some(program)
}

/// The seconds of the timed steps, and the mean speed in them.
fn run_peer(program: &Path, mesh: &Mesh, spots: &[[f64; 3]]) -> [f64; 2] {
    let count = mesh.triangles.len();
    let mut input = format!("{} {count} {WALKERS} {} {}\n", 3 * count, STEPS[0], STEPS[1]);
    let add = |input: &mut String, [x, y, height]: [f64; 3]| _ = writeln!(input, "{x} {height} {}", -y);
    mesh.triangles.iter().flatten().for_each(|corner| add(&mut input, corner.to_array()));
    (0..3 * count).for_each(|index| _ = writeln!(input, "{index}"));
    for walker in 0..WALKERS {
        [walker, WALKERS + walker % GOALS].into_iter().for_each(|spot| add(&mut input, spots[spot]));
    }
    let mut child =
        Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
    child.stdin.take().expect("it has a pipe").write_all(input.as_bytes()).expect("it reads");
    let output = String::from_utf8(child.wait_with_output().expect("it ends").stdout).expect("it is text");
    let figures: Vec<f64> = output.split_whitespace().flat_map(str::parse).collect();
    [figures[0], figures[1] / (0.1 * (WALKERS * STEPS[1]) as f64)]
}

pub fn against_flat_ground_and_detour() -> bool {
    let path = env::var_os("CROWDC_LEVEL")
        .map_or(format!("{HERE}/../examples/herd/hills.obj").into(), PathBuf::from);
    let bytes = fs::read(&path).expect("it can be read");
    let mesh = Mesh::read(&bytes, &mut |_| Err("it must be one file".into())).expect("it is a mesh");
    let on_mesh = |more: &str| compile(&format!("WALKABLE MESH \"a.obj\" {more}"), "a.obj", &bytes);
    let marked = world(&on_mesh(&format!("GROUP marks SIZE {} DOES NOTHING", WALKERS + GOALS)));
    let spots: Vec<_> =
        (1..=(WALKERS + GOALS) as u64).map(|id| marked.agent(id).expect("it is there").position).collect();
    let (ground, holes) = flattened(&marked);
    let programs =
        [on_mesh(&crowd(&spots, true)), compile(&(ground + &holes + &crowd(&spots, false)), "a.obj", &[])];
    let peer = build_peer();

    let [hilly, flat, detour, speed, over_flat, over_detour] = medians(|| {
        let [hilly, flat] = programs.each_ref().map(|program| {
            let mut world = world(program);
            STEPS.map(|steps| time_hosted_steps(&mut world, steps))[1]
        });
        let [detour, speed] = peer.as_ref().map_or([f64::NAN; 2], |peer| run_peer(peer, &mesh, &spots));
        [hilly, flat, detour, speed, hilly / flat, hilly / detour]
    });
    let [hilly, flat, detour] =
        [hilly, flat, detour].map(|seconds| 1e9 * seconds / (WALKERS * STEPS[1]) as f64);
    println!("{WALKERS} walkers on {}, on one thread: ns per agent and step", path.display());
    println!("  on the mesh {hilly:.0}, on flat ground {flat:.0}: {over_flat:.2}");
    let is_near_flat = verdict("at most 1.3 times flat ground", over_flat <= 1.3);
    if peer.is_none() {
        println!("DetourCrowd is not measured, as it needs g++ and Debian's librecast-dev\n");
        return is_near_flat;
    }
    println!("  DetourCrowd {detour:.0}, at a mean of {speed:.2} m/s: {over_detour:.3}");
    is_near_flat & verdict("at most a tenth of DetourCrowd", over_detour <= 0.1)
}
