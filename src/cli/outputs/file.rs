//! Output files. Each keeps its old contents for as long as possible, and is locked against other runs.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crowdc::Error;
use same_file::Handle;

use crate::cli::atomic_file::{Draft, destination};
use crate::cli::file_error;

pub const IN_USE: &str = "another run is writing it";

/// A file that is written as the run goes.
pub struct Stream {
    path: PathBuf,
    writer: BufWriter<File>,
    /// Whether it is a regular file, and not the one that stdout or stderr go to.
    is_regular: bool,
    /// Whether `open` has created the file and nothing has been written yet. Dropping the stream then deletes the file.
    is_unused: bool,
}

/// A file that is written at once, at the end. Until then it is not made.
pub enum Report {
    Old(Stream),
    New(Reservation),
}

/// Keeps other runs off a file that is not there yet, by a locked file beside it.
pub struct Reservation {
    path: PathBuf,
    marker: PathBuf,
    _lock: File,
}

pub fn is_same(path: &Path, other: &Path) -> bool {
    match path.exists() {
        true => path.is_file() && same_file::is_same_file(path, other).unwrap_or(false),
        false => destination(path) == destination(other),
    }
}

/// On a file system that has no locks, this does nothing.
fn lock(file: &File) -> io::Result<()> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other(IN_USE)),
        Ok(()) | Err(TryLockError::Error(_)) => Ok(()),
    }
}

fn open_untouched(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(false).open(path)
}

impl Stream {
    /// Opens the file without changing its contents.
    pub fn open(path: &Path) -> Result<Stream, Error> {
        let reservation = (!path.exists()).then(|| Reservation::new(path)).transpose()?;
        let open = || {
            let file = open_untouched(path)?;
            let handle = Handle::from_file(file.try_clone()?).ok();
            let mut standard = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
            match standard.find(|it| Some(it) == handle.as_ref()) {
                Some(standard) => Ok((standard.as_file().try_clone()?, false)),
                None if file.metadata()?.is_file() => lock(&file).map(|()| (file, true)),
                None => Ok((file, false)),
            }
        };
        let (file, is_regular) = open().map_err(|error| file_error("write", path, &error))?;
        let writer = BufWriter::with_capacity(1 << 16, file);
        Ok(Stream { path: path.into(), writer, is_regular, is_unused: reservation.is_some() })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.with_writer(|writer| writer.write_all(bytes))
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.with_writer(Write::flush)
    }

    fn with_writer(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.is_unused = false;
        write(&mut self.writer).map_err(|error| file_error("write", &self.path, &error))
    }

    /// Whether what has been written can be taken back.
    pub fn can_be_cut(&self) -> bool {
        self.is_regular
    }

    /// The length of the file, counting what is still in the buffer.
    pub fn length(&self) -> u64 {
        self.writer.get_ref().stream_position().unwrap_or(0) + self.writer.buffer().len() as u64
    }

    /// Cuts the file back to that length, if it can be cut.
    pub fn cut(&mut self, length: u64) -> Result<(), Error> {
        let is_regular = self.is_regular;
        self.with_writer(|writer| match is_regular {
            true => writer.seek(SeekFrom::Start(length)).and_then(|_| writer.get_ref().set_len(length)),
            false => Ok(()),
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.is_unused {
            _ = fs::remove_file(destination(&self.path));
        }
    }
}

impl Report {
    pub fn open(path: &Path) -> Result<Report, Error> {
        if path.exists() {
            Stream::open(path).map(Report::Old)
        } else {
            Reservation::new(path).map(Report::New)
        }
    }

    pub fn write(self, bytes: &[u8]) -> Result<(), Error> {
        self.write_with(|file| file.write_all(bytes))
    }

    /// The old file stays until the new one is whole. If its folder may not be written, it is overwritten in place.
    pub fn write_with(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let mut old = match self {
            Report::Old(old) => old,
            Report::New(Reservation { ref path, .. }) => {
                let written = Draft::of(path).and_then(|draft| draft.commit_with(write));
                return written.map_err(|error| file_error("write", path, &error));
            }
        };
        if old.is_regular {
            match Draft::of(&old.path) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
                draft => return old.with_writer(|_| draft?.commit_with(write)),
            }
        }
        old.cut(0)?;
        old.with_writer(|writer| write(writer))?;
        old.flush()
    }
}

impl Reservation {
    fn new(path: &Path) -> Result<Reservation, Error> {
        let target = destination(path);
        let marker =
            target.with_file_name(format!(".{}.lock", target.file_name().unwrap_or_default().display()));
        let locked = open_untouched(&marker).and_then(|file| lock(&file).map(|()| file));
        let _lock = locked.map_err(|error| file_error("write", path, &error))?;
        Ok(Reservation { path: path.into(), marker, _lock })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.marker);
    }
}
