//! Read-only copies of what is built into the binary, in the user's cache, because every editor can open a file.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crowdc_compiler::Files;
use xxhash_rust::xxh3::xxh3_64;

use super::documents::identity;
use crate::disk::Disk;

/// Each version of the library has its own.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let version = xxh3_64(format!("{:?}", Disk.library()).as_bytes());
    let cache = dirs::cache_dir().unwrap_or_else(std::env::temp_dir);
    identity(&cache.join("crowdc").join(format!("{}-{version:016x}", env!("CARGO_PKG_VERSION"))))
});

/// Where the library's file of that name lies, once `stock` has been called.
pub fn library_path(name: &str) -> PathBuf {
    FOLDER.join("std").join(name)
}

/// The name of the library's file that this is a copy of.
pub fn library_name(identity: &Path) -> Option<&str> {
    let name = identity.strip_prefix(FOLDER.join("std")).ok()?.to_str()?;
    Disk.library().iter().any(|(known, _)| *known == name).then_some(name)
}

/// Makes sure of the copy of one of the library's files.
pub fn stock(name: &str) -> Option<PathBuf> {
    let (_, text) = Disk.library().into_iter().find(|(known, _)| *known == name)?;
    keep(library_path(name), text).ok()
}

/// Makes sure of the copy of what `crowdc explain` says of a code.
pub fn page(code: &str) -> Option<PathBuf> {
    keep(FOLDER.join("explain").join(format!("{code}.md")), crate::explain::page(code)?).ok()
}

fn keep(path: PathBuf, text: &str) -> io::Result<PathBuf> {
    if fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        return Ok(path);
    }
    // Another editor's server may be reading it.
    let draft = path.with_extension(format!("{}.new", std::process::id()));
    fs::create_dir_all(path.parent().unwrap_or(&FOLDER))?;
    fs::write(&draft, text)?;
    let mut permissions = fs::metadata(&draft)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&draft, permissions)?;
    fs::rename(&draft, &path)?;
    Ok(path)
}
