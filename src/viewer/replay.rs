//! Records a run in bounded memory, and writes it as one page.

use std::io::{self, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::scene::Staging;
use super::{document, frame};
use crate::{Ending, Error, Recorder, Summary, World};

/// Each frame is counted with this much more, for what it costs in a browser.
const OVERHEAD: usize = 300;
/// Base64 makes this 48 MB in the file.
const DEFAULT_MAX_BYTES: usize = 36_000_000;

#[derive(Debug)]
struct Frame {
    step: u64,
    scene: Arc<str>,
    bytes: Box<[u8]>,
    /// The memory that it counts for. That includes its scene, if the frame before has another.
    weight: usize,
}

/// Writes one HTML page that replays the run, as `crowdc run --html` does. It follows edits and rewinds. A long run is
/// thinned evenly, so that the page stays under 48 MB.
///
/// ```
/// # let program = crowdc::Scripts::new().text("a.vic", "GROUP g SIZE 3  SIMULATION DURATION 2").compile()?;
/// # let mut world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let mut page = Vec::new();
/// let mut recording = crowdc::Recording::new(&world);
/// recording.add(&world, crowdc::viewer::Replay::new("Three people", &mut page))?;
/// recording.complete(&mut world)?;
/// assert!(String::from_utf8_lossy(&page).contains("Three people"));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Debug)]
pub struct Replay<W> {
    writer: W,
    title: String,
    max_bytes: usize,
    frames: Vec<Frame>,
    bytes: usize,
    /// How many steps lie between two frames. It doubles whenever the frames take too much room.
    stride: u64,
    scene: Option<(Staging, Arc<str>)>,
    /// The error that has stopped the run.
    error: Option<String>,
}

impl<W: Write + Send> Recorder for Replay<W> {
    fn before_step(&mut self, world: &World) -> Result<(), Error> {
        self.forget_from(world.steps());
        if self.frames.is_empty() || world.steps().is_multiple_of(self.stride) {
            self.push(world, false);
        }
        Ok(())
    }

    fn fail(&mut self, error: &Error) {
        self.error = Some(console::strip_ansi_codes(&error.to_string()).into());
    }

    fn stop(&mut self, world: &World, _: Ending) -> Result<(), Error> {
        self.forget_from(world.steps());
        self.push(world, true);
        Ok(())
    }

    fn finish(&mut self, _: &Summary) -> Result<(), Error> {
        Ok(self.write_page()?)
    }
}

impl<W: Write + Send> Replay<W> {
    /// Makes a replay whose page goes to `writer` at the end of the run.
    pub fn new(title: &str, writer: W) -> Replay<W> {
        Replay {
            writer,
            title: title.into(),
            max_bytes: DEFAULT_MAX_BYTES,
            frames: Vec::new(),
            bytes: 0,
            stride: 1,
            scene: None,
            error: None,
        }
    }

    /// Sets the memory that the frames may take, in place of 36 MB. They take a third more in the page. The first and
    /// the last frame are always kept.
    #[must_use]
    pub fn max_bytes(mut self, bytes: usize) -> Replay<W> {
        self.max_bytes = bytes;
        self
    }

    fn forget_from(&mut self, step: u64) {
        while let Some(frame) = self.frames.pop_if(|frame| frame.step >= step) {
            self.bytes -= frame.weight;
        }
    }

    fn push(&mut self, world: &World, is_last: bool) {
        self.scene.take_if(|(staging, _)| !staging.is_of(world));
        let (staging, scene) = self.scene.get_or_insert_with(|| {
            let staging = Staging::of(world);
            let scene = staging.describe(world, &self.title);
            (staging, scene.into())
        });
        let (scene, bytes) = (scene.clone(), frame::pack(world, &staging.cast, false).into());
        self.keep(Frame { step: world.steps(), scene, bytes, weight: 0 });
        while self.bytes > self.max_bytes && self.frames.len() > 2 {
            self.stride = self.stride.saturating_mul(2);
            let frames = std::mem::take(&mut self.frames);
            let ends = [Some(frames[0].step), is_last.then_some(world.steps())];
            self.bytes = 0;
            for frame in frames {
                if frame.step.is_multiple_of(self.stride) || ends.contains(&Some(frame.step)) {
                    self.keep(frame);
                }
            }
        }
    }

    fn keep(&mut self, mut frame: Frame) {
        // The first scene is not counted, so that a large plan leaves room for frames.
        let is_edited = self.frames.last().is_some_and(|last| !Arc::ptr_eq(&last.scene, &frame.scene));
        frame.weight = OVERHEAD + frame.bytes.len() + if is_edited { frame.scene.len() } else { 0 };
        self.bytes += frame.weight;
        self.frames.push(frame);
    }

    fn write_page(&mut self) -> io::Result<()> {
        let writer = &mut io::BufWriter::new(&mut self.writer);
        document::write_start(writer)?;
        document::write_data(writer, "stride", &self.stride.to_string())?;
        if let Some(error) = &self.error {
            document::write_data(writer, "error", &serde_json::to_string(error)?)?;
        }
        let mut scene = None;
        for frame in &self.frames {
            if scene.replace(&frame.scene).is_none_or(|last| !Arc::ptr_eq(last, &frame.scene)) {
                document::write_data(writer, "scene", &frame.scene)?;
            }
            document::write_data(writer, "frame", &BASE64_STANDARD.encode(&frame.bytes))?;
        }
        document::write_end(writer)?;
        writer.flush()
    }
}
