//! What can stand at a place in a `.sobj` file.

use crowdc_grammar::sobj::commands::{self, CLAUSES, COMMANDS, Scope};
use crowdc_grammar::token::Token;
use lsp_types::CompletionItemKind;

use super::{Offers, keyword, values};
use crate::lsp::calls;
use crate::lsp::index::{Kind, THINGS};

pub const HANDS: &[&str] = &["LeftHand", "RightHand", "BothHands"];

pub fn complete(offers: &mut Offers, tokens: &[Token]) {
    let cursor = offers.cursor;
    let (start, _) = cursor.analysis.lines(cursor.file).around(cursor.offset);
    let (above, line) = tokens.split_at(tokens.partition_point(|token| token.start < start));
    let Some((head, arguments)) = line.split_first() else { return begin_line(offers, above) };
    let (head, last) = (keyword(Some(head)), keyword(arguments.last()));
    if !calls::open_brackets(cursor, line).is_empty() {
        return if head == "BEHAVIOR" { offers.types() } else { values::complete(offers, tokens) };
    }
    let is_first = arguments.is_empty();
    let (kinds, keywords): (&[Kind], &[&str]) = match (head, last) {
        ("USE", _) if is_first => return offers.names(&[Kind::Template]),
        ("TAG", _) => (&[Kind::Tag], &[]),
        ("UNITS", _) => return offers.keywords(&["METERS", "CM", "MM", "FEET", "INCHES"]),
        ("Send", _) if is_first => (&[Kind::Event], &[]),
        ("Send", "TO") => return offers.keywords(&["ALL", "SELF"]),
        ("DoBehavior", _) | ("PASSAGE", "BEHAVIOR") => (&[Kind::Behavior], &[]),
        ("COMMAND", "PART") | ("ShowPart" | "HidePart" | "ShowAllParts" | "HideAllParts", _) => {
            (&[Kind::Part], &[])
        }
        ("BLOCKS", "While") => (&[Kind::ObjectVariable], &[]),
        ("LINE", "FOR") | ("Acquire" | "Release" | "GotoLine", _) => (THINGS, &[]),
        ("AcquireAny", _) if !is_first => (THINGS, &[]),
        ("GetNearestPos", _) if !is_first => (&[Kind::Position], &[]),
        ("PASSAGE", "") => (&[Kind::Position], &["BEHAVIOR", "COST", "IF"]),
        ("GotoPos" | "ChangePos" | "ChangeAllPos", _) => (&[Kind::Position], &[]),
        ("MoveTo", _) if is_first => (&[Kind::Position], &[]),
        ("MoveHand", _) if is_first => (THINGS, &["own_mouth", "own_side"]),
        ("HandOver" | "TakeBack", _) if is_first => (&[Kind::Part], &[]),
        ("GESTURE", "AT") => (&[Kind::Part, Kind::Position], &["own_mouth"]),
        ("GESTURE", "HAND") => return offers.keywords(&["grasp", "point", "pinch", "flat", "fist"]),
        ("DoGesture", _) if is_first => (&[Kind::Gesture], &[]),
        ("DoGesture" | "MoveHand" | "HandOver" | "TakeBack" | "EmptyHand", _) => (&[], HANDS),
        ("DoCommand" | "ChangeCmdInterpIncrem", _) if is_first => (&[Kind::Command], &[]),
        ("ChangeShape", _) if is_first => (&[Kind::Shape], &[]),
        ("SetVar" | "IncreaseVar" | "DecreaseVar" | "AcquireAny" | "GetNearestPos", _) if is_first => {
            (&[Kind::Local, Kind::Parameter, Kind::ObjectVariable], &[])
        }
        _ => return by_form(offers, head, is_first, tokens),
    };
    offers.names(kinds);
    offers.names(&[Kind::Prompted]);
    offers.keywords(keywords);
}

/// Offers the keywords that the command's form has, and values.
fn by_form(offers: &mut Offers, head: &str, is_first: bool, tokens: &[Token]) {
    let Some(entry) = commands::find(head) else { return };
    if entry.arguments.is_empty()
        || is_first && entry.arguments.starts_with("name")
        || keyword(tokens.last()) == "AS"
    {
        return;
    }
    let words = entry.arguments.split(|letter: char| !letter.is_ascii_alphabetic() && letter != '_');
    let words: Vec<_> =
        words.filter(|word| CLAUSES.contains(word) || ["PART", "WHILE"].contains(word)).collect();
    offers.keywords(&words);
    values::complete(offers, tokens);
}

fn begin_line(offers: &mut Offers, above: &[Token]) {
    let mut depth: usize = 0;
    for &token in above.iter().filter(|&&token| offers.cursor.starts_line(token)) {
        depth = match keyword(Some(&token)) {
            "OBJECT" | "TEMPLATE" => 1,
            "BEHAVIOR" => 2,
            "ON_CANCEL" => depth + 1,
            "END" => depth.saturating_sub(1),
            _ => depth,
        };
    }
    let scope = [Scope::File, Scope::Object, Scope::Behavior][depth.min(2)];
    for entry in COMMANDS.iter().filter(|entry| entry.scope == scope || entry.name == "END" && depth > 0) {
        offers.add(entry.name, CompletionItemKind::KEYWORD, Some(entry.form()), Some(entry.help.into()));
    }
}
