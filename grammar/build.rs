//! Builds the parse tables from the `.lalrpop` files, after adding `.vic`'s keywords to its grammar.

#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_macros,
    reason = "the bans on files and printing are for the library"
)]

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

#[expect(dead_code, reason = "only the spellings are needed here")]
#[path = "src/vic/keyword.rs"]
mod keyword;
#[expect(dead_code, reason = "only the spellings are needed here")]
#[path = "src/vic/keywords.rs"]
mod keywords;

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let grammars = [("hpts", read_grammar("hpts")?), ("vic", with_keywords(&read_grammar("vic")?))];
    for (language, grammar) in grammars {
        let folder = out.join(language);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("grammar.lalrpop"), grammar)?;
    }
    lalrpop::Configuration::new().set_in_dir(&out).set_out_dir(&out).process()
}

fn read_grammar(language: &str) -> std::io::Result<String> {
    let path = format!("src/{language}/grammar.lalrpop");
    println!("cargo::rerun-if-changed={path}");
    fs::read_to_string(path)
}

/// Each list takes the one line of its placeholder, so that lalrpop's line numbers hold for the source.
fn with_keywords(grammar: &str) -> String {
    let mut names = String::new();
    let mut terminals = String::new();
    for word in keywords::all() {
        // These stand where a name could, and the pre-parser has told the two apart.
        if !keywords::RESERVED.contains(&word) && !["ANY", "EACH", "END", "PLACES", "TABLE"].contains(&word) {
            names += &format!("{word:?}, ");
        }
        terminals += &format!("{word:?} => Kind::Keyword({word:?}), ");
    }
    grammar
        .replace("// build.rs: keywords that can be names", &names)
        .replace("// build.rs: keywords as terminals", &terminals)
}
