//! One output file, which keeps what it holds for as long as it can.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::cli::Failure;
use crate::replacing::Draft;

pub struct Output {
    pub path: PathBuf,
    writer: BufWriter<File>,
    /// It is no device or pipe, and not where stdout or stderr go.
    is_own: bool,
    /// It was made by `open`, and nothing has been written yet. Dropping it then takes it away again.
    is_unused: bool,
}

pub fn is_same(path: &Path, other: &Path) -> bool {
    path.is_file() && same_file::is_same_file(path, other).unwrap_or(false)
}

impl Output {
    /// Opens it without touching what it holds.
    pub fn open(path: &Path) -> Result<Output, Failure> {
        let is_unused = path.symlink_metadata().is_err();
        let open = || {
            let file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
            let handle = Handle::from_file(file.try_clone()?).ok();
            let standard = [Handle::stdout(), Handle::stderr()]
                .into_iter()
                .flatten()
                .find(|it| Some(it) == handle.as_ref());
            match standard {
                Some(standard) => Ok((standard.as_file().try_clone()?, false)),
                None => file.metadata().map(|about| (file, about.is_file())),
            }
        };
        let (file, is_own) = open().map_err(|error| Failure::file("write", path, &error))?;
        Ok(Output { path: path.into(), writer: BufWriter::with_capacity(1 << 16, file), is_own, is_unused })
    }

    /// For a file that streams.
    pub fn empty(&mut self) -> Result<(), Failure> {
        let is_own = self.is_own;
        self.write(|writer| if is_own { writer.get_ref().set_len(0) } else { Ok(()) })
    }

    pub fn write(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        self.is_unused = false;
        write(&mut self.writer).map_err(|error| Failure::file("write", &self.path, &error))
    }

    /// For a file that is written at once. The old one stays until the new one is whole, if its folder may be written.
    pub fn replace(mut self, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<(), Failure> {
        let mut bytes = Vec::new();
        write(&mut bytes).map_err(|error| Failure::file("write", &self.path, &error))?;
        let draft = self.is_own.then(|| Draft::of(&self.path));
        match draft
            .filter(|it| !it.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied))
        {
            Some(draft) => self.write(|_| draft?.commit(&bytes)),
            None => self
                .empty()
                .and_then(|()| self.write(|writer| writer.write_all(&bytes).and_then(|()| writer.flush()))),
        }
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if self.is_unused {
            _ = fs::remove_file(&self.path);
        }
    }
}
