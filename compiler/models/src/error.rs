//! What is wrong with the file of a level or a character.

#[derive(Clone, Debug)]
pub struct FileError {
    pub code: &'static str,
    /// It follows the file's name.
    pub message: String,
    pub help: String,
}

impl FileError {
    pub fn new(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> FileError {
        FileError { code, message: message.into(), help: help.into() }
    }

    pub fn needs_feature(code: &'static str, what: &str) -> FileError {
        let message = format!("{what}, which this build cannot do");
        FileError::new(code, message, "build crowdc with the feature `meshes`")
    }
}
