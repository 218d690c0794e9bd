//! Snapshots on disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crowdc_compiler::Language;
use crowdc_compiler::limits::SNAPSHOT_BYTES;
use crowdc_runtime::Snapshot;

use crate::World;
use crate::disk::reason;
use crate::replacing::Draft;

fn too_large() -> String {
    format!("a snapshot has at most {} GB", SNAPSHOT_BYTES >> 30)
}

pub fn read(path: &Path) -> Result<Snapshot, String> {
    let refusal = |why: String| format!("cannot restore {}: {why}", path.display());
    let mut file = File::open(path).map_err(|error| refusal(reason(&error)))?;
    if file.metadata().is_ok_and(|about| about.len() > SNAPSHOT_BYTES) {
        return Err(refusal(too_large()));
    }
    // What is no snapshot may have no end.
    let mut bytes = Vec::new();
    let read = Read::by_ref(&mut file).take(64).read_to_end(&mut bytes);
    read.and_then(|_| {
        if Snapshot::is_one(&bytes) { file.take(SNAPSHOT_BYTES).read_to_end(&mut bytes) } else { Ok(0) }
    })
    .map_err(|error| refusal(reason(&error)))?;
    Snapshot::from_bytes(&bytes).map_err(refusal)
}

/// Fails unless a snapshot could be written there, over nothing but an older one.
pub fn check_target(path: &Path) -> Result<(), String> {
    write_with(path, None)
}

pub fn write(path: &Path, world: &World) -> Result<(), String> {
    write_with(path, Some(&world.save()))
}

fn write_with(path: &Path, bytes: Option<&[u8]>) -> Result<(), String> {
    let refusal = |why: &str| format!("cannot save to {}: {why}", path.display());
    let failure = |error: io::Error| refusal(&reason(&error));
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    if target.exists() && !target.is_file() {
        return Err(refusal("it is not a file"));
    }
    if Language::of(&target).is_some() {
        return Err(refusal("that is a script's name"));
    }
    if bytes.is_some_and(|bytes| bytes.len() as u64 > SNAPSHOT_BYTES) {
        return Err(refusal(&too_large()));
    }
    let mut start = Vec::new();
    if File::open(&target).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
        && !start.is_empty()
        && !Snapshot::is_one(&start)
    {
        return Err(refusal("it holds something that is not a snapshot"));
    }
    let draft = Draft::of(&target).map_err(failure)?;
    bytes.map_or(Ok(()), |bytes| draft.commit(bytes)).map_err(failure)
}
