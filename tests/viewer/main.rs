//! Tests of the viewer's server, by clients on loopback, and of the replay. `browser/` tests the page.

mod client;
mod drawing;
mod live;
mod refusals;
mod replay;
mod requests;

use crowdc::{Program, Scripts, Settings, World};

const ROOM: &str = "WALKABLE (0 0) (60 60)  hall REGION (1 1) (59 59)  GROUP guests SIZE 20 IN hall\n";

fn program_of(scene: &str) -> Program {
    Scripts::new().text("room.vic", scene).compile().unwrap()
}

fn anew(program: &Program) -> World {
    World::new(program, &Settings::new().interpreted(true).threads(1)).unwrap()
}

fn world_of(scene: &str) -> World {
    anew(&program_of(scene))
}

/// A frame's first number.
fn step_of(frame: &[u8]) -> u64 {
    let length = frame.iter().position(|&byte| byte < 0x80).unwrap() + 1;
    frame[..length].iter().rev().fold(0, |step, byte| step << 7 | u64::from(byte & 0x7f))
}
