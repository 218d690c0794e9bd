//! What can stand at a place in a `.vic` file.

use crowdc_grammar::token::{Kind as Lexeme, Token};
use crowdc_grammar::vic::keywords::{
    BEHAVIOUR_PARTS, BEHAVIOURS, BELIEFS, GOALS, GROUP_CLAUSES, ITEMS, LINES, SHAPES, TAKE_OPERAND, TESTS,
};

use super::{Offers, keyword, values};
use crate::lsp::calls;
use crate::lsp::index::Kind;

const PLACE_CLAUSES: &[&str] = &["POSITION", "REGION", "ORIENTATION", "TAG", "TYPE", "ACTION", "LINE"];

pub fn complete(offers: &mut Offers, tokens: &[Token]) {
    let cursor = offers.cursor;
    match calls::open_brackets(cursor, tokens).last() {
        Some(&(open, _)) if keyword(tokens[..open].last()) == "CONDITION" => {
            return values::complete(offers, tokens);
        }
        Some(_) if calls::enclosing(cursor, tokens).is_some() => return values::complete(offers, tokens),
        _ => {}
    }
    let item = item_of(offers, tokens);
    // In `A x, y` and `A: x` it is still `A` that says what comes.
    let listed =
        tokens.rchunks(2).take_while(|pair| pair.last().is_some_and(|it| it.kind == Lexeme::Comma)).count();
    let before = &tokens[..tokens.len().saturating_sub(2 * listed)];
    let before =
        &before[..before.len() - usize::from(before.last().is_some_and(|it| it.kind == Lexeme::Colon))];
    let is_name = before.last().is_some_and(|&last| {
        cursor.index().meanings(cursor.span(last)).iter().any(|it| it.kind != Kind::Crowd)
    });
    if is_name || !operand(offers, before, item) {
        clauses(offers, tokens, item);
    }
}

/// The keyword of the item that the tokens end in, or nothing for a place; and the position of its first token.
fn item_of(offers: &Offers, tokens: &[Token]) -> (&'static str, usize) {
    let cursor = offers.cursor;
    let begins = |at: usize| {
        let meanings = cursor.index().meanings(cursor.span(tokens[at]));
        let is_test = keyword(tokens.get(at + 2)) == "MATCHED"
            || keyword(tokens[..at].last()) == "INTERACTION"
            || tokens[at].kind.is_one_of(&["EVENT", "REACTION"])
                && tokens[..at].last().is_some_and(|it| it.kind.is_one_of(&["WHEN", "AND", "OR", "NOT"]));
        match meanings.first() {
            Some(it) if it.kind != Kind::Crowd => {
                (it.kind == Kind::Place && it.span.start == tokens[at].start).then_some("")
            }
            _ => (tokens[at].kind.is_one_of(ITEMS) && !is_test).then(|| keyword(tokens.get(at))),
        }
    };
    (0..tokens.len()).rev().find_map(|at| Some((begins(at)?, at))).unwrap_or(("IMPORT", 0))
}

/// Gives whether the last token is a keyword that settles what comes next.
fn operand(offers: &mut Offers, tokens: &[Token], (item, start): (&str, usize)) -> bool {
    let (cursor, index) = (offers.cursor, offers.cursor.index());
    let back = |count: usize| keyword(tokens.len().checked_sub(count).map(|at| &tokens[at]));
    let (kinds, keywords): (&[Kind], &[&str]) = match (back(2), back(1)) {
        (_, "CONST" | "GROUP" | "STAIRS" | "SOBJ" | "EVENT" | "REACTION" | "EMOTIONS")
            if start + 1 == tokens.len() =>
        {
            (&[], &[])
        }
        (_, "IMPORT" | "FILE" | "KEYFRAME" | "POSTURE") => (&[], &[]),
        (_, "FROM" | "TO") if item == "STAIRS" => (&[], &[]),
        (_, "TARGET")
            if tokens[start..]
                .iter()
                .rfind(|it| it.kind.is_one_of(BEHAVIOURS))
                .is_some_and(|it| it.kind.is_one_of(&["FOLLOWING"])) =>
        {
            (&[Kind::Group], &[])
        }
        (_, "IN" | "TO" | "APPLIES" | "TARGET" | "LOOK_AT") => (&[Kind::Place], &[]),
        (_, "RUNS" | "SCENARIO") => (&[Kind::Machine], &[]),
        ("PARTIES", "OF") => (&[Kind::Constant], &[]),
        (_, "OF") if item == "SOBJ" => (&[Kind::ObjectType], &[]),
        (_, "OF") => (&[Kind::AgentType, Kind::Pattern], &[]),
        (_, "INTERACTS" | "SOBJ" | "ATTACH") => (&[Kind::Object], &[]),
        (_, "RELATIONSHIP" | "FOR") => (&[Kind::Group], &[]),
        (_, "NEAR") => (&[Kind::Place, Kind::Group], &[]),
        (_, "REMEMBERS") => (&[Kind::Place, Kind::Group, Kind::Event], &[]),
        ("SOCIOLOGICAL_EFFECTS", "ON") => return false,
        (before, "ON") if BEHAVIOURS.contains(&before) => return false,
        (_, "ON" | "ACTIVATE" | "EVENT") => (&[Kind::Event], &[]),
        (_, "REACTION") => (&[Kind::Reaction], &[]),
        (_, "EMOTION" | "CHANGE_EMOTION") => (&[Kind::Emotion], &[]),
        (_, "STATUS" | "GROUP_STATUS") => (&[Kind::Status], &[]),
        (_, "TAG") => (&[Kind::Tag], &[]),
        (_, "WHO") => (&[Kind::Group], TESTS),
        (_, "WHEN") => {
            (&[], &["TIME", "EVERY", "RANDOM", "CONDITION", "EVENT", "REACTION", "INTERACTION", "NOT"])
        }
        (_, "GOES" | "GO") => (&[], &["TO"]),
        (_, "DOES") => (&[], &["NOTHING"]),
        (_, "PARTIES") => (&[], &["OF"]),
        (_, "INTERACTION") => (&[], &["SOBJ"]),
        (_, "MOTION") => (&[], &["GO", "LEAVE", "ATTACH", "DETACH"]),
        (_, "ACTION") => (&[], &["PARAMETERS", "KEYFRAME", "INTERACTION"]),
        (_, "PARAMETERS") => (&[], &["KEYFRAME"]),
        (_, "TYPE") => (&[], &["SHARED", "INDIVIDUAL"]),
        (_, "UNITS") => (&[], &["METERS", "CM", "MM"]),
        (_, "FORMATION") => (&[], SHAPES),
        (_, "SET") => (&[], &["SOCIOLOGICAL_EFFECTS"]),
        (_, "SOCIOLOGICAL_EFFECTS") => (&[], &["ON", "OFF"]),
        (_, "WITH") => {
            let of = tokens[start..]
                .windows(2)
                .find(|pair| pair[0].kind.is_one_of(&["OF"]) && pair[1].kind.is_word());
            let kind = if item == "SOBJ" { Kind::ObjectType } else { Kind::AgentType };
            let ty = of.and_then(|pair| index.find(kind, cursor.spelling(pair[1])));
            offers.members(ty, &[Kind::ObjectVariable, Kind::Position, Kind::Attribute]);
            return true;
        }
        (_, last)
            if TAKE_OPERAND.contains(&last) || tokens.last().is_some_and(|it| it.kind == Lexeme::Assign) =>
        {
            offers.names(&[Kind::Constant, Kind::Function]);
            offers.built_ins();
            return true;
        }
        _ => return false,
    };
    offers.names(kinds);
    offers.keywords(keywords);
    true
}

/// What can go on with the item, and then what can begin the next.
fn clauses(offers: &mut Offers, tokens: &[Token], (item, _): (&str, usize)) {
    let cursor = offers.cursor;
    if let [.., before, object] = tokens
        && (before.kind.is_one_of(&["INTERACTS"]) || before.kind.is_one_of(&["SOBJ"]) && item == "REACTION")
    {
        offers.members(cursor.index().find(Kind::Object, cursor.spelling(*object)), &[Kind::Behavior]);
    }
    if !calls::open_brackets(cursor, tokens).is_empty() && item != "EVENT" {
        return offers.names(&[Kind::Constant]);
    }
    if tokens.iter().rev().take(3).any(|it| it.kind.is_one_of(BEHAVIOURS)) {
        offers.keywords(BEHAVIOUR_PARTS);
    }
    let shares: &[&str] = &["ALL", "PERCENTAGE"];
    let lists: &[&[&str]] = match item {
        "" => &[PLACE_CLAUSES, &["DURATION"]],
        "GROUP" | "CROWD" => &[GROUP_CLAUSES, GOALS, BEHAVIOURS],
        "SOBJ" => &[&["OF", "POSITION", "ORIENTATION", "TAG", "WITH"]],
        "STAIRS" => &[&["FROM", "TO", "WIDTH", "SPEED_FACTOR", "BELT"]],
        "SIMULATION" => &[&["STEP", "DURATION", "SEED"]],
        "WALKABLE" | "OBSTACLE" => &[&["HEIGHT", "FILE"]],
        "EVENT" => &[&["WHO", "WHEN", "AND", "OR", "WITHIN", "MATCHED"], TESTS],
        "REACTION" => &[&["ON"], LINES, BEHAVIOURS, &["DURATION"]],
        "INTENTION" => &[shares, &["FOR"], GOALS],
        "BELIEFS" => &[shares, BELIEFS],
        "GROUP_BEHAVIORS" | "GROUP_BEHAVIOURS" => &[shares, BEHAVIOURS],
        "CROWD_EMOTION" | "CROWD_STATUS" => &[shares],
        _ => &[],
    };
    match item {
        "CROWD_EMOTION" | "BELIEFS" => offers.names(&[Kind::Emotion]),
        "CROWD_STATUS" => offers.names(&[Kind::Status]),
        _ => {}
    }
    lists.iter().for_each(|list| offers.keywords(list));
    // The word before may be the name of a new place.
    if tokens.last().is_some_and(|&last| last.kind == Lexeme::Word && cursor.starts_line(last)) {
        offers.keywords(PLACE_CLAUSES);
    }
    offers.keywords(ITEMS);
}
