//! What is wrong with a mesh.

#[derive(Clone, Debug)]
pub struct LevelError {
    pub code: &'static str,
    /// It follows the file's name.
    pub message: String,
    pub help: String,
}

impl LevelError {
    pub(crate) fn new(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> LevelError {
        LevelError { code, message: message.into(), help: help.into() }
    }

    #[cfg(not(feature = "meshes"))]
    pub(crate) fn needs_feature(what: &str) -> LevelError {
        let message = format!("{what}, which this build cannot do");
        LevelError::new("bad-plan", message, "build crowdc with the feature `meshes`")
    }
}
