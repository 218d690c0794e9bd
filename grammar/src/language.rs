//! Which of the three languages a file is in.

use std::path::Path;

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Language {
    Hpts,
    Vic,
    Sobj,
}

impl Language {
    pub fn of(path: &Path) -> Option<Language> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "hpts" => Some(Language::Hpts),
            "vic" => Some(Language::Vic),
            "sobj" => Some(Language::Sobj),
            _ => None,
        }
    }
}
