//! Replaces a file in one step, so that a reader always finds either the old contents or the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// The file that writing to a path would create or change, with symbolic links resolved.
pub fn destination(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let path = fs::read_link(path).map_or(path.into(), |target| path.with_file_name(target));
        let folder = path.parent().and_then(|folder| fs::canonicalize(Path::new(".").join(folder)).ok());
        folder.zip(path.file_name()).map_or(path.clone(), |(folder, name)| folder.join(name))
    })
}

/// A temporary file beside the file that it will replace. Dropping it leaves the old file as it was.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// If `path` is a symbolic link, the link stays, and the file that it leads to is replaced.
    pub fn of(path: &Path) -> io::Result<Draft> {
        let target = destination(path);
        let folder = target.parent().unwrap_or(Path::new("."));
        // `tempfile_in` would make the file private, where a new output should have the usual permissions.
        let file = tempfile::Builder::new().suffix(".part").make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = fs::metadata(&target) {
            copy_access(&old, file.as_file())?;
        }
        Ok(Draft { file, target })
    }

    pub fn commit(self, bytes: &[u8]) -> io::Result<()> {
        self.commit_with(|file| file.write_all(bytes))
    }

    pub fn commit_with(mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        write(self.file.as_file_mut())?;
        self.file.as_file().sync_all()?;
        self.file.persist(&self.target)?;
        Ok(())
    }
}

/// Gives a file the permissions of the old one, and its owner and group as far as that is allowed.
fn copy_access(old: &fs::Metadata, file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Two calls, because any member of the group may set the group, but few users may set the owner.
        _ = fchown(file, Some(old.uid()), None);
        _ = fchown(file, None, Some(old.gid()));
    }
    if file.metadata()?.permissions() != old.permissions() {
        file.set_permissions(old.permissions())?;
    }
    Ok(())
}
