//! A host with no JIT: it links the object file from `crowdc build`, and runs the scripts that it was built from.
//!
//! Usage: `precompiled FOLDER STEPS`. `capi/check` shows how to build it.

use std::error::Error;

use crowdc::{Precompiled, Scripts, Settings, World};

// SAFETY: `crowdc build` defines this symbol as a `Precompiled`, and nothing changes it.
unsafe extern "C" {
    safe static crowdc_code: Precompiled;
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, steps] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: precompiled FOLDER STEPS".into());
    };
    let program = Scripts::new().file(folder).compile()?;
    let mut world = World::new(&program, &Settings::new().precompiled(&crowdc_code))?;
    for _ in 0..steps.parse()? {
        world.step()?;
    }
    println!("{} {:016x}", if world.is_interpreted() { "interpreted" } else { "native" }, world.hash());
    Ok(())
}
