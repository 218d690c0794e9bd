//! What the `.sobj` parser accepts, and what it says of the rest.

use crowdc_grammar::Span;
use crowdc_grammar::sobj::commands::COMMANDS;
use crowdc_grammar::sobj::{self, tree};
use crowdc_grammar::token::Kind;
use insta::assert_snapshot;

use crate::{outline, read, show};

pub const SAMPLE: &str = include_str!("samples/locker.sobj");

fn files(texts: &[&str]) -> String {
    show(sobj::parse, outline::sobj, texts)
}

fn members(members: &[&str]) -> String {
    let texts: Vec<_> = members.iter().map(|lines| format!("OBJECT o\n{lines}\nEND")).collect();
    show(sobj::parse, outline::sobj, &texts)
}

fn lines(lines: &[&str]) -> String {
    let texts: Vec<_> =
        lines.iter().map(|lines| format!("OBJECT o\nBEHAVIOR b\n{lines}\nEND\nEND")).collect();
    show(sobj::parse, outline::sobj, &texts)
}

#[test]
fn every_construct() {
    let (module, errors) = read(sobj::parse, SAMPLE);
    assert_eq!((errors, module.comments.len()), (vec![], 2));
    assert_snapshot!(outline::sobj(&module));
}

#[test]
fn the_sample_has_every_command() {
    let tokens = sobj::tokens(SAMPLE);
    for entry in COMMANDS {
        assert!(tokens.iter().any(|token| token.kind == Kind::Keyword(entry.name)), "{}", entry.name);
    }
}

#[test]
fn case_and_line_ends_are_ignored() {
    let meaning = |text: &str| outline::sobj(&read(sobj::parse, text).0).to_lowercase();
    for text in [SAMPLE.to_lowercase(), SAMPLE.to_uppercase(), SAMPLE.replace('\n', "\r\n")] {
        assert_eq!(meaning(&text), meaning(SAMPLE));
    }
}

#[test]
fn spans_cover_what_was_written() {
    let text = "OBJECT o # one\n VAR a 1 # two\n BEHAVIOR b\n  If a > 0 # three\n  EndIf\n END\nEND # four\n";
    let spelt = |span: Span| &text[span.start as usize..span.end as usize];
    let (module, _) = read(sobj::parse, text);
    let [tree::Item::Object(object)] = &module.items[..] else { panic!() };
    let [(_, variable), (tree::Member::Behavior(behavior), whole)] = &object.members[..] else { panic!() };
    assert_eq!(spelt(object.span), text.trim_end_matches(" # four\n"));
    assert_eq!([spelt(*variable), spelt(behavior.body[0].span)], ["VAR a 1", "If a > 0"]);
    assert_eq!(spelt(*whole), "BEHAVIOR b\n  If a > 0 # three\n  EndIf\n END");
}

#[test]
fn points_and_expressions() {
    assert_snapshot!(lines(&[
        "Print (a -1) (a - 1) (a-1) (-1) (1,2) ((w / 2) h[0] f(1)) (NOT a) (self IS Child)",
        "Print f(1) f (1) a[i + 1] -2 +3 a[]\nDoBehavior c(n + 1, (0 1), -1, a[0])",
        "CheckVar a -1\nCheckVar a>-1\nCheckVar (a and b)\nSend e to all",
    ]));
}

#[test]
fn mistakes_in_commands() {
    assert_snapshot!(lines(&[
        "SetVr a 1\nJump high\nVAR x 1\nAttach",
        "SetVar a\nSetVar a = 1\nSetVar a b + 1\nSetVar 1 2\nAttach now",
        "Wait 1,5\nWait 2s\nWait (1 +)\nWait (1\nGotoPos p[1)\nGotoPos 1 2",
        "CheckVar a = 1\nCheckVar a <\nSend e TO GROUP\nDoBehavior c(1,)\nLocal true 1\nPrint \"a",
    ]));
}

#[test]
fn mistakes_in_members() {
    assert_snapshot!(members(&[
        "VAR n\nPOS p (1) (1 2 3 4) (1,5 2)\nPOS q FIXED\nBLOCKS (0 0) (1 1) WHIEL shut",
        "GESTURE g DURATON 1\nCOMMAND c PART p TURN 3\nSHAPE s \"s.json\"\nPASSAGE a b\nUSE t(a b)",
        "GotoPos p\nIMPORT \"a.sobj\"\n\"Which?\"\nGESTUR g\nBEHAVIOR b(1)\nAttach\nEND",
    ]));
}

#[test]
fn mistakes_in_blocks() {
    assert_snapshot!(lines(&[
        "  If a\n    Attach",
        "  While a\n    If b\n  EndWhile\n  EndIf\n  Else",
        "  If a\n  Else\n  Else\n  EndIf",
        "  If a\n    Attach\n  END\n  While b\n  End While\n  Detach",
        "  Whiel a\n    Attach\n  EndWhile\n  If\n    Detach\n  EndIff",
    ]));
}

#[test]
fn mistakes_in_files() {
    assert_snapshot!(files(&[
        "OBJECT a\n  VAR n 1\nOBJECT b\nEND\nEND",
        "OBJECT a\n  BEHAVIOR b\n    Attach\n  BEHAVIOR c\n    Detach\nEND",
        "OBJECT a\n  BEHAVIOR b\n    ON_CANCEL\n      Detach\n  END\nEND",
        "OBJECT\n  VAR n 1\nEND\nOBJET b\nEND\nVAR n 1\nUNITS ells\nIMPORT door",
        "TEMPLATE t\n  \"First?\"\n  \"Second?\" b c\n  d\n  \"Last?\"\nEND",
        "BEHAVIOR a\n  Attach\nEND\nBEHAVIOR b\n  Wait\nEND",
    ]));
}
