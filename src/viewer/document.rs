//! Joins the files of `page/` into one HTML document.

use std::io::{self, Write};
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use super::figures;
use crate::figures::cast::HUMAN;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/viewer/page");
/// This module starts the page, so it comes after the modules that only declare things.
const MAIN: &str = "main.js";

fn text(name: &str) -> &'static str {
    PAGE.get_file(name).and_then(|file| file.contents_utf8()).unwrap_or_default()
}

/// Writes everything that comes before the data of a replay.
pub fn write_start(writer: &mut impl Write) -> io::Result<()> {
    let (head, body) = text("index.html").split_once("</head>").unwrap_or_default();
    write!(writer, "{head}<style>\n{}</style>\n</head>{body}", text("style.css"))
}

/// Writes the built-in figure, and the modules as one, in the order of their paths, so no two may declare the same name.
pub fn write_end(writer: &mut impl Write) -> io::Result<()> {
    static FIGURE: LazyLock<String> = LazyLock::new(|| figures::describe(&HUMAN).to_string());
    writeln!(writer, "<script type=\"application/json\" id=\"figure\">{}</script>", *FIGURE)?;
    let files = PAGE.files().chain(PAGE.dirs().flat_map(Dir::files));
    let names = files.filter_map(|file| file.path().to_str());
    let modules = names.filter(|name| name.ends_with(".js") && *name != MAIN).chain([MAIN]);
    writeln!(writer, "<script type=\"module\">")?;
    let mut is_in_import = false;
    for line in modules.flat_map(|name| text(name).lines()) {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.ends_with(';');
        } else {
            writeln!(writer, "{}", line.strip_prefix("export ").unwrap_or(line))?;
        }
    }
    writeln!(writer, "</script>")
}

/// Escapes each `<`, so that nothing in the data can end its element.
pub fn write_data(writer: &mut impl Write, kind: &str, json_or_base64: &str) -> io::Result<()> {
    let text = json_or_base64.replace('<', "\\u003c");
    writeln!(writer, "<script type=\"text/plain\" data-kind=\"{kind}\">{text}</script>")
}
