//! The formatter's rules by example, and what holds for every script however it is spaced.
#![allow(clippy::disallowed_methods, reason = "it reads the repository's scripts")]

use std::fs;
use std::path::{Path, PathBuf};

use crowdc_grammar::Language::{self, *};
use crowdc_grammar::format::{Refusal, format};
use crowdc_grammar::token::{Kind, Token};
use crowdc_grammar::{hpts, sobj, vic};
use fastrand::Rng;

use crate::{outline, read};

/// Those below these folders of the repository, in a fixed order.
fn scripts(folders: &[&str]) -> Vec<(PathBuf, Language, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (mut unread, mut scripts): (Vec<_>, Vec<_>) =
        (folders.iter().map(|it| root.join(it)).collect(), Vec::new());
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if let Some((language, text)) = Language::of(&path).zip(fs::read_to_string(&path).ok()) {
            scripts.push((path, language, text));
        }
    }
    scripts.sort_by(|a, b| a.0.cmp(&b.0));
    scripts
}

fn all_scripts() -> Vec<(PathBuf, Language, String)> {
    scripts(&["examples", "stdlib", "tests", "bench/scenes", "grammar/tests"])
}

fn tokens(language: Language, text: &str) -> Vec<Token> {
    match language {
        Hpts => hpts::tokens(text),
        Vic => vic::tokens(text),
        Sobj => sobj::tokens(text),
    }
}

fn meaning(language: Language, text: &str) -> String {
    match language {
        Hpts => outline::hpts(&read(hpts::parse, text).0),
        Vic => outline::vic(&read(vic::parse, text).0),
        Sobj => outline::sobj(&read(sobj::parse, text).0),
    }
}

/// The text laid out, having checked all that must hold of that. `None` if it does not parse.
fn checked(language: Language, text: &str) -> Option<String> {
    let once = match format(language, text) {
        Ok(once) => once,
        Err(why) => {
            assert!(matches!(why, Refusal::Errors(errors) if !errors.is_empty()), "{text}");
            return None;
        }
    };
    let spellings = |text| {
        let lines = tokens(language, text).into_iter().flat_map(move |token| token.spelling(text).lines());
        lines.map(str::trim).collect::<Vec<_>>()
    };
    assert_eq!(spellings(&once), spellings(text), "{text}");
    assert_eq!(meaning(language, &once), meaning(language, text), "{text}");
    assert!(once.lines().all(|line| line == line.trim_end()), "{once}");
    let twice = format(language, &once).unwrap();
    assert!(twice == once, "from\n{text}\nonce\n{once}\ntwice\n{twice}");
    Some(once)
}

/// The same tokens, with `change` given each stretch of white space before one.
fn respaced(language: Language, text: &str, mut change: impl FnMut(&str) -> String) -> String {
    let (mut new, mut end) = (String::new(), 0);
    for token in tokens(language, text) {
        new += &change(&text[end..token.start as usize]);
        new += token.spelling(text);
        end = token.end as usize;
    }
    new
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CROWDC_SEEDS").map_or(4, |count| count.parse().unwrap())
}

/// Each file in `layouts` has a text, a line of `=`, and what becomes of the text.
#[test]
fn the_rules_by_example() {
    let cases = scripts(&["grammar/tests/reading/layouts"]);
    assert!(cases.len() >= 3);
    for (path, language, text) in cases {
        let (before, after) = text.split_once("========\n").unwrap();
        let laid_out = checked(language, before).unwrap_or_else(|| panic!("{:?}", format(language, before)));
        assert!(laid_out == after, "{path:?} became\n{laid_out}");
    }
}

#[test]
fn scrambled_white_space_changes_no_meaning_and_settles_at_once() {
    let mut formatted = 0;
    for (_, language, text) in all_scripts() {
        let text = text.split("========\n").next().unwrap();
        let parses = checked(language, text).is_some();
        for seed in seeds().filter(|_| parses) {
            let mut rng = Rng::with_seed(seed ^ text.len() as u64);
            let (rarity, is_wild) = ([1, 3, 10, 30][seed as usize % 4], seed % 8 % 3 == 1);
            let scrambled = respaced(language, text, |old| {
                let blank = rng.choice([" ", " ", "  ", "   ", "    ", "       ", "\t"]).unwrap();
                match rng.usize(..8) {
                    _ if rng.usize(..rarity) > 0 => old.into(),
                    0 if old.contains('\n') => format!("{blank}\n\n\n"),
                    _ if old.contains('\n') => format!("\n{blank}"),
                    0 if is_wild && !old.is_empty() => format!("\n{blank}"),
                    1 if is_wild && !old.is_empty() => {
                        rng.choice([" /* é */ ", " /* a\n b */ "]).unwrap().into()
                    }
                    _ if old.is_empty() => String::new(),
                    _ => blank.into(),
                }
            });
            let parses = checked(language, &scrambled).is_some();
            assert!(parses || is_wild, "{scrambled}");
            formatted += usize::from(parses);
        }
    }
    assert!(formatted > 500);
}

#[test]
fn indentation_follows_from_the_structure_alone() {
    for (path, language, text) in scripts(&["examples", "stdlib"]) {
        let [flat, deep] = ["", "\t\t"].map(|margin| {
            let text = respaced(language, &text, |old| {
                old.rfind('\n').map_or(old.into(), |at| format!("{}{margin}", &old[..=at]))
            });
            let laid_out = checked(language, &text).unwrap();
            laid_out.lines().map(|line| line.len() - line.trim_start().len()).collect::<Vec<_>>()
        });
        assert_eq!(flat, deep, "{path:?}");
    }
}

#[test]
fn mutated_scripts_are_laid_out_or_refused() {
    let mut outcomes = [0, 0];
    for (_, language, text) in all_scripts() {
        let tokens = tokens(language, &text);
        for seed in seeds().filter(|_| !tokens.is_empty()) {
            let mut rng = Rng::with_seed(seed ^ text.len() as u64);
            let [target, other] = [(); 2].map(|()| tokens[rng.usize(..tokens.len())]);
            let (before, after) = (&text[..target.start as usize], &text[target.end as usize..]);
            let own = target.spelling(&text);
            let mutated = match rng.usize(..6) {
                0 => before.into(),
                1 => format!("{before}{after}"),
                2 => format!("{before}{}{after}", other.spelling(&text)),
                3 => format!("{}{own}{}", before.trim_end(), after.trim_start()),
                4 if target.kind != Kind::Comment => format!("{before} {own}\n{after}"),
                _ => format!(
                    "{before}{}{own}{after}",
                    rng.choice(["-", "- ", "😀", "\u{200B}", ";", "/**/"]).unwrap()
                ),
            };
            outcomes[usize::from(checked(language, &mutated).is_some())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn a_mark_and_line_ends_stay() {
    for end in ["\n", "\r\n", "\r"] {
        let [before, after] = [
            "\u{FEFF}  GROUP a # é \n\n\n/* b\nc */\nSIZE 1",
            "\u{FEFF}GROUP a # é\n\n  /* b\n  c */\n  SIZE 1\n",
        ];
        assert_eq!(format(Vic, &before.replace('\n', end)), Ok(after.replace('\n', end)));
    }
    assert_eq!(format(Hpts, " \n\n"), Ok(String::new()));
}

#[test]
fn errors_lie_in_the_text_as_it_was_given() {
    let text = "// é\r\n\r\nCONST integer a = @;\r\n";
    let Err(Refusal::Errors(errors)) = format(Hpts, text) else { panic!("it has an error") };
    assert_eq!(
        errors.iter().map(|it| &text[it.span.start as usize..it.span.end as usize]).collect::<Vec<_>>(),
        ["@"]
    );
}

#[test]
fn long_and_wide_texts_stay_in_proportion() {
    let many = 20_000;
    for (language, text) in [
        (Vic, format!("WALKABLE {}", "(1   2)   ".repeat(many)).repeat(2)),
        (
            Vic,
            format!("a    REGION (0 0)\nbb   REGION (0 0)\n{}", "c       REGION (0 0)\n# d\n".repeat(many)),
        ),
        (Vic, "# a\n".repeat(many) + "GROUP a"),
        (Hpts, format!("ACTION A{}{{{{ a();\n{} }}}}", " ".repeat(many), "b();\n".repeat(many))),
        (Hpts, format!("ACTION A {{{{ {}a();{} }}}}", "{\n".repeat(200), "\n}".repeat(200))),
    ] {
        let laid_out = format(language, &text).unwrap();
        assert!(laid_out.len() < 2 * text.len() + 100_000, "{}", &text[..50]);
    }
}
