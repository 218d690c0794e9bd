//! What the targets share.

use crowdc::{Program, Scripts, Settings};

/// An input is a `.vic`, a `.hpts` and a `.sobj` file, with form feeds between them.
pub fn compile(input: &[u8]) -> Option<Program> {
    let files = ["a.vic", "a.hpts", "a.sobj"].into_iter().zip(input.split(|&byte| byte == 0x0c));
    let compiled = files.fold(Scripts::new(), |scripts, (name, text)| scripts.text(name, text)).compile();
    compiled.inspect_err(|error| assert!(!error.to_string().is_empty())).ok()
}

pub fn settings(is_interpreted: bool) -> Settings {
    Settings::new().threads(1).tracing(true).interpreted(is_interpreted)
}
