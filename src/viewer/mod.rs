//! The viewer: one page, which shows a live world from a [`Server`] or a recorded one from a [`Replay`].
//!
//! Both give it a *scene*, which is all that only an edit changes, and *frames*, each of which stands alone.

mod document;
mod frame;
mod replay;
mod scene;
mod server;

pub use replay::Replay;
pub use server::{Answer, Request, Server};

/// What to call a page: the name of the first scene that the run reads, or else of its first file.
pub fn title(inputs: &[std::path::PathBuf]) -> String {
    let scene = inputs.iter().find(|path| path.extension().is_some_and(|ending| ending == "vic"));
    let name = scene.or(inputs.first()).and_then(|path| path.file_name());
    name.unwrap_or_default().to_string_lossy().into()
}
