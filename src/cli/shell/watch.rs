//! Notices that a file has been saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// Between two looks. A change counts when a second look has found no more, as an editor may save in stages.
pub const GAP: Duration = Duration::from_millis(40);

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|found| Some((found.modified().ok()?, found.len())))
}

pub struct Watch {
    stamps: BTreeMap<PathBuf, Stamp>,
    is_stirred: bool,
    last_look: Instant,
}

impl Watch {
    pub fn new() -> Watch {
        Watch { stamps: BTreeMap::new(), is_stirred: false, last_look: Instant::now() }
    }

    pub fn add<'a>(&mut self, paths: impl Iterator<Item = &'a Path>) {
        paths.for_each(|path| _ = self.stamps.entry(path.into()).or_insert_with(|| stamp(path)));
    }

    pub fn has_changed(&mut self) -> bool {
        if self.last_look.elapsed() < GAP {
            return false;
        }
        self.last_look = Instant::now();
        let changes = self.stamps.iter_mut().map(|(path, old)| std::mem::replace(old, stamp(path)) != *old);
        let is_stirred = changes.filter(|&has_changed| has_changed).count() > 0;
        std::mem::replace(&mut self.is_stirred, is_stirred) && !is_stirred
    }
}
