//! Tests of the viewer's server, by clients on loopback, and of the replay. `browser/` tests the page.

mod client;
mod live;
mod refusals;
mod replay;
mod requests;

use std::sync::Arc;

use crowdc_compiler::{Options, Texts, compile};
use crowdc_runtime::{Backend, Settings, World};

const ROOM: &str = "WALKABLE (0 0) (60 60)  hall REGION (1 1) (59 59)  GROUP guests SIZE 20 IN hall\n";

fn world_of(scene: &str) -> World {
    let compiled = compile(&Texts(&[("room.vic", scene)]), &["room.vic".into()], &Options::default());
    let program = compiled.program.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
    anew(Arc::new(program))
}

fn anew(program: Arc<crowdc_compiler::Program>) -> World {
    World::new(program, &Settings { backend: Backend::Interpreter, threads: 1, ..Settings::default() })
        .unwrap()
}

/// A frame's first number.
fn step_of(frame: &[u8]) -> u64 {
    let length = frame.iter().position(|&byte| byte < 0x80).unwrap() + 1;
    frame[..length].iter().rev().fold(0, |step, byte| step << 7 | u64::from(byte & 0x7f))
}
