//! The Rust API, as a host uses it.

mod bodies;
mod changing;
mod columns;
mod data;
mod errors;
mod externs;
#[path = "../command/forgery.rs"]
mod forgery;
mod forging;
mod frames;
mod levels;
mod meshes;
mod moving;
mod players;
#[cfg(all(feature = "aot", target_os = "linux"))]
mod precompiled;
mod processes;
mod reading;
mod recorders;
mod scene;
mod scripts;
mod senses;
mod sessions;
mod sight;
mod streets;
mod studies;
mod threads;

use crowdc::{Agent, Program, Scripts, Settings, World};

fn program(scene: &str, machines: &str) -> Program {
    Scripts::new().text("a.vic", scene).text("a.hpts", machines).compile().unwrap()
}

fn run(world: &mut World, steps: usize) {
    (0..steps).for_each(|_| world.step().unwrap());
}

fn gap(a: Agent, b: Agent) -> f64 {
    let [dx, dy] = [0, 1].map(|axis| a.position[axis] - b.position[axis]);
    (dx * dx + dy * dy).sqrt()
}

/// Plays the host on both engines, which must end alike.
fn on_both(program: &Program, settings: Settings, host: impl Fn(&mut World)) {
    let [native, interpreted] = [(false, 2), (true, 1)].map(|(is_interpreted, threads)| {
        let settings = settings.clone().interpreted(is_interpreted).threads(threads);
        let mut world = World::new(program, &settings).unwrap();
        host(&mut world);
        world.hash()
    });
    assert_eq!(native, interpreted);
}
