//! What can stand at a place in a `.vic` file.

use crowdc_grammar::token::{Kind as Lexeme, Token};
use crowdc_grammar::vic::keyword::{NameKind, Next, Role};
use crowdc_grammar::vic::keywords::{self, BEHAVIOURS, ITEMS, SHAPES, TESTS, VEHICLES};

use super::{Offers, keyword, values};
use crate::lsp::calls;
use crate::lsp::index::Kind;

const USUAL_PLACE_CLAUSES: &[&str] = &["POSITION", "REGION"];

/// What can be a bound, an index or a coordinate: the variables of loops, and constants.
const NUMBERS: &[Kind] = &[Kind::Local, Kind::Constant];

pub fn complete(offers: &mut Offers, tokens: &[Token]) {
    let cursor = offers.cursor;
    match calls::open_brackets(cursor, tokens).last() {
        Some(&(open, _)) if keyword(tokens[..open].last()) == "CONDITION" => {
            return values::complete(offers, tokens);
        }
        Some(&(open, _)) if tokens[open].kind == Lexeme::OpenBracket => return offers.names(NUMBERS),
        Some(_) if calls::enclosing(cursor, tokens).is_some() => return values::complete(offers, tokens),
        _ => {}
    }
    match tokens {
        [.., head, _, last] if head.kind.is_one_of(&["FOR"]) && last.kind.is_one_of(&["IN"]) => {
            offers.names(&[Kind::Table]);
            return offers.names(NUMBERS);
        }
        [.., last] if last.kind == Lexeme::DotDot => return offers.names(NUMBERS),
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
                // The places of a drawing stand at its path.
                let is_name = tokens[at].kind != Lexeme::String;
                (is_name && it.kind == Kind::Place && it.span.start == tokens[at].start).then_some("")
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
        (
            _,
            "CONST" | "GROUP" | "STAIRS" | "SOBJ" | "EVENT" | "REACTION" | "EMOTIONS" | "TABLE" | "CHARACTER"
            | "TRAFFIC" | "ROAD" | "RAILS",
        ) if start + 1 == tokens.len() => (&[], &[]),

        (_, "FROM" | "TO") if item == "STAIRS" => (&[], &[]),
        (_, "TARGET")
            if tokens[start..]
                .iter()
                .rfind(|it| it.kind.is_one_of(BEHAVIOURS))
                .is_some_and(|it| it.kind.is_one_of(&["FOLLOWING"])) =>
        {
            (&[Kind::Group], &[])
        }
        ("PARTIES", "OF") => (&[Kind::Constant], &[]),
        (_, "OF")
            if item == "TRAFFIC"
                && tokens[start..].iter().filter(|it| it.kind.is_one_of(&["OF"])).count() == 1 =>
        {
            (&[], VEHICLES)
        }
        (_, "LAYER") if item == "ROAD" || item == "RAILS" => return offer_next(offers, Next::Value),
        (_, "OF") if item == "SOBJ" => (&[Kind::ObjectType], &[]),
        ("SOCIOLOGICAL_EFFECTS", "ON") => return false,
        (before, "ON") if BEHAVIOURS.contains(&before) => return false,
        (_, "WHO") => (&[Kind::Group], TESTS),
        (_, "PARTIES") => (&[], &["OF"]),
        (_, "FORMATION") => (&[], SHAPES),
        (_, "WITH") => {
            let of = tokens[start..]
                .windows(2)
                .find(|pair| pair[0].kind.is_one_of(&["OF"]) && pair[1].kind.is_word());
            let kind = if item == "SOBJ" { Kind::ObjectType } else { Kind::AgentType };
            let ty = of.and_then(|pair| index.find(kind, cursor.spelling(pair[1])));
            offers.members(ty, &[Kind::ObjectVariable, Kind::Position, Kind::Attribute]);
            return true;
        }
        _ if tokens.last().is_some_and(|it| it.kind == Lexeme::Assign) => {
            return offer_next(offers, Next::Value);
        }
        (_, last) => return keywords::row(last).is_some_and(|keyword| offer_next(offers, keyword.next)),
    };
    offers.names(kinds);
    offers.keywords(keywords);
    true
}

/// Offers what the table of keywords says comes next. Gives whether it says anything.
fn offer_next(offers: &mut Offers, next: Next) -> bool {
    match next {
        Next::Nothing => return false,
        Next::Text => {}
        Next::Keywords(words) | Next::Choice(words) => offers.keywords(words),
        Next::Name(kinds) => {
            let kinds: Vec<_> = kinds.iter().flat_map(|&kind| indexed_as(kind)).copied().collect();
            offers.names(&kinds);
        }
        Next::Value => {
            offers.names(&[Kind::Local, Kind::Constant, Kind::Function]);
            offers.built_ins();
        }
    }
    true
}

fn indexed_as(kind: NameKind) -> &'static [Kind] {
    match kind {
        NameKind::AgentType => &[Kind::AgentType, Kind::Pattern],
        NameKind::Emotion => &[Kind::Emotion],
        NameKind::Event => &[Kind::Event],
        NameKind::Group => &[Kind::Group],
        NameKind::Machine => &[Kind::Machine],
        NameKind::Object => &[Kind::Object],
        NameKind::Place => &[Kind::Place],
        NameKind::Reaction => &[Kind::Reaction],
        NameKind::Status => &[Kind::Status],
        NameKind::Tag => &[Kind::Tag],
    }
}

fn offer_role(offers: &mut Offers, role: Role) {
    offers.keywords(&keywords::with_role(role).collect::<Vec<_>>());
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
        return offers.names(NUMBERS);
    }
    if tokens.iter().rev().take(3).any(|it| it.kind.is_one_of(BEHAVIOURS)) {
        offer_role(offers, Role::BehaviourPart);
    }
    // The order of the table is not the order of likelihood, so the usual first words are offered before the rest.
    match item {
        "" => offers.keywords(USUAL_PLACE_CLAUSES),
        "REACTION" => offers.keywords(&["ON", "MOTION"]),
        _ => {}
    }
    // Besides its own clauses, an item may have a few keywords that belong to one of those.
    let (roles, others): (&[Role], &[&str]) = match item {
        "" => (&[Role::PlaceClause], &["DURATION"]),
        "GROUP" | "CROWD" => (&[Role::GroupClause, Role::Goal, Role::Behaviour], &[]),
        "TRAFFIC" => (
            &[Role::VehicleClause],
            &["OF", "SIZE", "RATE", "IN", "AT", "RUNS", "GOES", "LEAVES", "SPEED", "HEADWAY"],
        ),
        "STREETS" => (&[Role::RoadClause], &[]),
        "ROAD" | "RAILS" => (&[Role::RoadClause], &["TAG"]),
        "ROUNDABOUT" => (&[], &["RADIUS"]),
        "SOBJ" => (&[Role::ObjectClause], &[]),
        "STAIRS" => (&[Role::StairsClause], &[]),
        "SIMULATION" => (&[Role::SimulationClause], &[]),
        "WALKABLE" => (&[Role::PlanClause], &[]),
        "OBSTACLE" => (&[Role::PlanClause, Role::ObstacleClause], &[]),
        "PLACES" => (&[Role::PlanClause], &["TAG", "SPEED_FACTOR", "COST"]),
        "TABLE" => (&[], &["FILE"]),
        "CHARACTER" => (&[Role::CharacterClause], &["FILE"]),
        "EVENT" => (&[Role::EventPart, Role::Test], &[]),
        "REACTION" => (&[Role::ReactionLine, Role::Behaviour], &["DURATION"]),
        "INTENTION" => (&[Role::Portion, Role::Goal], &["FOR"]),
        "BELIEFS" => (&[Role::Portion, Role::Belief], &[]),
        "GROUP_BEHAVIORS" | "GROUP_BEHAVIOURS" => (&[Role::Portion, Role::Behaviour], &[]),
        "CROWD_EMOTION" | "CROWD_STATUS" => (&[Role::Portion], &[]),
        _ => (&[], &[]),
    };
    match item {
        "CROWD_EMOTION" | "BELIEFS" => offers.names(&[Kind::Emotion]),
        "CROWD_STATUS" => offers.names(&[Kind::Status]),
        _ => {}
    }
    for &role in roles {
        offer_role(offers, role);
    }
    offers.keywords(others);
    // The word before may be the name of a new place.
    if tokens.last().is_some_and(|&last| last.kind == Lexeme::Word && cursor.starts_line(last)) {
        offers.keywords(USUAL_PLACE_CLAUSES);
        offer_role(offers, Role::PlaceClause);
    }
    offers.keywords(ITEMS);
    offers.keywords(&["FOR"]);
}
