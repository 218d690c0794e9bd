//! The manual says what is so: its examples run, and its table of built-ins is the compiler's.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crowdc_compiler::builtins::{CONSTANTS, Effect};
use crowdc_runtime::BUILTINS;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// A script's first line is a comment with its name. A `console` block is a command and its stdout.
#[test]
fn the_examples_print_what_they_say() {
    let mut commands = 0;
    let files = fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in files.filter(|file| file.extension().is_some_and(|it| it == "md")) {
        let folder = tempfile::tempdir().unwrap();
        for (language, text) in blocks(&fs::read_to_string(&page).unwrap()) {
            let (first, rest) = text.split_once('\n').unwrap();
            match language {
                "hpts" | "vic" | "sobj" | "csv" => {
                    fs::write(folder.path().join(first.split_once(' ').unwrap().1), text).unwrap()
                }
                "console" => {
                    let arguments = first.strip_prefix("$ crowdc ").unwrap().split(' ');
                    let mut command = Command::new(env!("CARGO_BIN_EXE_crowdc"));
                    let output = command.args(arguments).current_dir(folder.path()).output().unwrap();
                    let stderr = String::from_utf8_lossy(&output.stderr);
                    assert_eq!(String::from_utf8_lossy(&output.stdout), rest, "{page:?}: {first}\n{stderr}");
                    assert_eq!(
                        output.status.success(),
                        !rest.contains("error["),
                        "{page:?}: {first}\n{stderr}"
                    );
                    commands += 1;
                }
                _ => {}
            }
        }
    }
    assert!(commands >= 5);
}

#[test]
fn the_readme_shows_the_first_example() {
    let readme = fs::read_to_string(in_project("README.md")).unwrap();
    let shown: Vec<_> =
        blocks(&readme).filter(|(language, _)| *language != "sh").map(|(_, text)| text).collect();
    let files = ["examples/hello/hello.vic", "examples/hello/visitor.hpts"];
    assert_eq!(shown, files.map(|file| fs::read_to_string(in_project(file)).unwrap()));
}

/// `CROWDC_WRITE_MANUAL=1 cargo test --test manual` writes the page.
#[test]
fn the_page_of_built_ins_is_up_to_date() {
    let mut page = String::from(
        "# Built-ins\n\nThis page is made from the compiler's table. A *target* is a place, a vec, an agent or an object. A *goal* is a target,\n\
         or a tag that stands for the quickest of its places. A *number* is an\n\
         integer or a float, and the result is an integer if all the arguments are. A *quantity* is a number or a vec. A list (`[]`) [lasts for one step](data.md).\n\
         Distances between agents are from centre to centre. A name that a script declares hides the built-in of that name.\n",
    );
    let sections: [(&str, &[Effect]); 5] = [
        ("Maths", &[Effect::Pure]),
        ("Chance", &[Effect::Draws]),
        ("The clock and the world", &[Effect::Reads, Effect::Senses, Effect::Steady]),
        ("Acts", &[Effect::Acts]),
        ("Long calls, for `DO` bodies", &[Effect::Long]),
    ];
    for (title, effects) in sections {
        writeln!(page, "\n## {title}\n\n| Call | |\n|---|---|").unwrap();
        for constant in CONSTANTS.iter().filter(|_| effects == [Effect::Pure]) {
            writeln!(page, "| `{}` | {} |", constant.signature(), constant.about).unwrap();
        }
        for builtin in BUILTINS.iter().filter(|builtin| effects.contains(&builtin.effect)) {
            writeln!(page, "| `{}` | {} |", builtin.signature(), builtin.about).unwrap();
        }
    }
    let path = in_project("docs/builtins.md");
    if std::env::var_os("CROWDC_WRITE_MANUAL").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "run `CROWDC_WRITE_MANUAL=1 cargo test --test manual`"
    );
}
