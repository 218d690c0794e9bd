//! Scripts on disk, and the library that is built into the binary.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crowdc_compiler::{Files, Language, imports_of};
use include_dir::{Dir, include_dir};

static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/stdlib");

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(limit as u64).read_to_end(&mut bytes));
        read.map(|_| bytes).map_err(|error| reason(&error))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.into())
    }

    fn library(&self) -> Vec<(&str, &str)> {
        LIBRARY.files().filter_map(|file| file.path().to_str().zip(file.contents_utf8())).collect()
    }
}

/// An error in the system's words, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}

/// The scripts directly in a folder, by name. Hidden files, such as an editor's, are left out.
pub fn scripts_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut scripts = Vec::new();
    for entry in fs::read_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })? {
        let name = entry?.file_name();
        let path = folder.join(&name);
        if Language::of(&path).is_some() && path.is_file() && !name.as_encoded_bytes().starts_with(b".") {
            scripts.push(path);
        }
    }
    scripts.sort();
    Ok(scripts)
}

/// All that is in a folder at any depth, but for what is hidden or what tools keep. No link to a folder is followed.
#[cfg(feature = "cli")]
pub fn all_under(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> {
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_entry(is_own)
        .map(|entry| entry.map(walkdir::DirEntry::into_path))
}

/// The paths, with each folder replaced by its scripts. Fails with why one has none to give.
pub fn scripts_among(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut all = Vec::new();
    for path in paths {
        if !path.is_dir() {
            all.push(path.clone());
            continue;
        }
        let scripts = scripts_in(path)
            .map_err(|error| format!("cannot read {}: {}", path.display(), reason(&error)))?;
        if scripts.is_empty() {
            return Err(no_scripts(path));
        }
        all.extend(scripts);
    }
    Ok(all)
}

pub fn no_scripts(folder: &Path) -> String {
    format!("there is no .hpts, .vic or .sobj file in {}", folder.display())
}

/// The scenes that import the scripts, unless there is a scene among them.
pub fn scenes_for(scripts: &[PathBuf]) -> Vec<PathBuf> {
    if scripts.iter().any(|script| Language::of(script) == Some(Language::Vic)) {
        return Vec::new();
    }
    scripts.iter().flat_map(|script| scenes_importing(script)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The `.vic` files that import a script, directly or not, from its folder or the nearest one above.
fn scenes_importing(script: &Path) -> Vec<PathBuf> {
    let wanted = Disk.identity(script);
    let mut folder = script.parent().map(Path::to_path_buf).unwrap_or_default();
    for _ in wanted.ancestors().skip(1) {
        let mut scenes = scripts_in(&folder).unwrap_or_default();
        scenes.retain(|scene| {
            Language::of(scene) == Some(Language::Vic) && imported_by(scene).contains(&wanted)
        });
        if !scenes.is_empty() {
            return scenes;
        }
        if folder.file_name().is_some() { _ = folder.pop() } else { folder.push("..") }
    }
    Vec::new()
}

/// The identities of all that a script imports, directly or not.
pub fn imported_by(script: &Path) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    let mut unread = vec![script.to_path_buf()];
    while let Some(next) = unread.pop() {
        unread.extend(
            imports_of(&Disk, &next).into_iter().filter(|import| found.insert(Disk.identity(import))),
        );
    }
    found
}
