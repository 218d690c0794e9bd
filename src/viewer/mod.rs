//! The viewer: one page, which shows a live world from a [`Server`] or a recorded one from a [`Replay`].
//!
//! Both send the page a *scene*, which has what only an edit can change, and *frames*, each of which stands alone.

mod document;
mod figures;
mod frame;
mod gestures;
mod numbers;
mod replay;
mod scene;
mod server;
mod set;
mod traffic;

use std::path::{Path, PathBuf};

pub use replay::Replay;
pub use server::{Answer, Palette, Request, Server, Status};

/// A title for the page of those files: the scene that is named after its folder, or else the first scene, or the first file.
pub fn title(inputs: &[PathBuf]) -> String {
    let mut scenes = inputs.iter().filter(|path| path.extension().is_some_and(|ending| ending == "vic"));
    let namesake = scenes.clone().find(|path| path.file_stem() == path.parent().and_then(Path::file_name));
    let name = namesake.or(scenes.next()).or(inputs.first()).and_then(|path| path.file_name());
    name.unwrap_or_default().to_string_lossy().into()
}
