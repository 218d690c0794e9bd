//! The pre-parser: settles the readings of `.vic` words that need more context than the grammar has.
//!
//! It follows only which item it is in and whether a name is due. That is enough to tell a keyword
//! from a name that is spelt like one, and a group's name from the start of a place.

mod folding;
mod headings;
mod words;

use std::collections::HashMap;

use super::keywords::*;
use super::lookahead::{begins_item, is_drawn_region, names_place};
use crate::Diagnostic;
use crate::diagnostic::Report;
use crate::parsing::input::Input;
use crate::token::Kind::{self, *};
use crate::token::Token;
use folding::Brackets;

#[derive(Copy, Clone, PartialEq)]
enum Context {
    Other,
    Group,
    Stairs,
    /// After `STREETS`, `ROAD` or `RAILS`.
    Road,
    Character,
    Place,
    /// After `OBSTACLE`, up to its `FILE` if it has one.
    Obstacle,
    /// After the `FILE` of a `WALKABLE` or an `OBSTACLE`.
    PlanFile,
    /// After the `MESH` or `NAVMESH` of a `WALKABLE`.
    Mesh,
    /// After `PLACES`, or after a `REGION` that is in a file.
    Places,
    /// `CROWD_EMOTION` or `CROWD_STATUS`
    Deals,
    Intention,
    Beliefs,
    Behaviours,
    Who,
    When,
}

struct Marker<'a> {
    input: Input<'a>,
    context: Context,
    /// The last token that was not a name or a value, as marked, and where it is.
    last: (Kind, usize),
    /// The behaviour or belief whose parts are being read. A word that is no keyword may be a misspelt one.
    head: Option<Kind>,
    /// Whether the group is a `TRAFFIC`.
    has_vehicles: bool,
    has_share: bool,
    has_switch: bool,
    /// How many names or values are due.
    owed: u8,
    /// How many parentheses of points and calls are open.
    depth: usize,
    brackets: Brackets<'a>,
    /// The arguments ahead that are expressions: where each ends, by where it begins.
    arguments: HashMap<usize, usize>,
}

/// Gives the tokens for the grammar, and those of them that stand for a formula or a computed name, in order.
pub fn mark(lexed: Input, report: &mut Report) -> (Vec<Token>, Vec<Token>) {
    let (mut tokens, names) = folding::fold_names(lexed);
    headings::mark(&mut tokens, lexed);
    let input = Input { tokens: &tokens, ..lexed };
    let mut marker = Marker {
        input,
        brackets: Brackets::new(input),
        arguments: HashMap::new(),
        context: Context::Other,
        last: (Skipped, 0),
        head: None,
        has_vehicles: false,
        has_share: false,
        has_switch: false,
        owed: 0,
        depth: 0,
    };
    let mut marked: Vec<Token> = Vec::with_capacity(input.tokens.len());
    let mut at = 0;
    while let Some(&token) = input.tokens.get(at) {
        let mut end = at + 1;
        let kind = if let Some(after) = marker.formula(at) {
            end = after;
            Some(Formula)
        } else if input.is_sign(at) {
            end += 1;
            marker.read(at + 1)
        } else if token.kind == OpenParen && marker.follows(at, &["CONDITION"]) {
            let kind;
            (kind, end) = condition(input, at, report);
            Some(kind)
        } else {
            marker.read(at)
        };
        marked.extend(kind.map(|kind| token.through(input.tokens[end - 1], kind)));
        at = end;
    }
    let is_name = |token: &Token| names.binary_search(&(token.start, token.end)).is_ok();
    let folded = marked.iter().copied().filter(|token| token.kind == Formula || is_name(token)).collect();
    (marked, folded)
}

/// The one token for a condition that opens at `open`, and where it ends.
fn condition(input: Input, open: usize, report: &mut Report) -> (Kind, usize) {
    let is_another = |at| input.is_one_of(at, &["CONDITION"]) && input.kind(at + 1) == Some(OpenParen);
    // Looking no further than the next one keeps the time linear.
    let ahead = || (open..input.tokens.len()).take_while(|&at| !is_another(at));
    let mut depth = 0;
    let close = ahead().find(|&at| {
        depth += i32::from(input.kind(at) == Some(OpenParen)) - i32::from(input.kind(at) == Some(CloseParen));
        depth == 0
    });
    if let Some(close) = close {
        return (Condition, close + 1);
    }
    report.add(Diagnostic::error("unclosed", input.span(open), "this `(` is never closed").help("add `)`"));
    let is_inside = |&at: &usize| {
        at == open
            || !(input.is_one_of(at, &["WHO", "WHEN"]) || input.starts_line(at) && begins_item(input, at))
    };
    (Invalid, open + ahead().take_while(is_inside).count())
}

impl Marker<'_> {
    /// Takes in the formula that begins at `at`, if one does, and gives where it ends.
    fn formula(&mut self, at: usize) -> Option<usize> {
        if let Some(end) = self.arguments.remove(&at) {
            return Some(end);
        }
        if self.input.tokens[at].kind != OpenParen || self.follows(at, &["CONDITION"]) || self.opens_test(at)
        {
            return None;
        }
        if self.opens_arguments(at) {
            self.arguments.extend(self.brackets.formulas_among_arguments(at));
            return None;
        }
        let is_point_due = self.depth == 0 && self.owed == 0;
        let end = self.brackets.formula(at, is_point_due)?;
        if self.depth == 0 {
            self.owed = self.owed.saturating_sub(1);
        }
        Some(end)
    }

    /// Whether the `(` follows a name that it calls.
    fn opens_arguments(&self, at: usize) -> bool {
        let follows_keyword = self.last.1 + 1 == at && matches!(self.last.0, Keyword(_));
        let follows_height = self.last.1 + 2 == at && self.last.0 == Keyword("HEIGHT");
        at > 0
            && self.input.is_word(at - 1)
            && (self.depth > 0
                || self.owed == 0 && !follows_keyword && (!follows_height || self.input.touches_next(at - 1)))
    }

    /// What the token is to the grammar, or `None` if it says nothing.
    fn read(&mut self, at: usize) -> Option<Kind> {
        let input = self.input;
        let mut kind = input.tokens[at].kind;
        if kind.is_word() && input.kind_before(at) == Some(Dot) && input.touches_next(at - 1) {
            return Some(Word);
        }
        if (kind == Word || kind.is_one_of(CONTEXTUAL)) && names_place(input, at) {
            self.context = Context::Place;
            self.head = None;
            self.owed = 0;
            self.depth = 0;
            return Some(Word);
        }
        if self.breaks_off(at) {
            self.owed = 0;
            self.depth = 0;
        }
        match kind {
            OpenParen if self.opens_test(at) => kind = OpenTest,
            // A point is the value that was due.
            OpenParen if self.depth == 0 => (self.owed, self.depth) = (self.owed.saturating_sub(1), 1),
            Loop => {
                self.depth = 0;
                self.note(at, kind);
            }
            OpenParen => self.depth += 1,
            CloseParen if self.depth > 0 => self.depth -= 1,
            _ if self.depth > 0 => return Some(kind),
            Keyword("OF") if self.follows(at, &["PARTIES"]) => return None,
            Keyword("AND")
                if self.owed == 0 && self.is_in_event() && input.is_one_of(at + 1, &["WHO", "WHEN"]) =>
            {
                return None;
            }
            Comma | Assign | DotDot => self.owed = 1,
            Word if self.follows(at, &["TO"]) && self.is_any(at) => kind = Keyword("ANY"),
            Word if self.follows(at, &["ON"]) && self.is_each(at) => kind = Keyword("EACH"),
            Word | Keyword(_) if self.follows(at, &["HEIGHT"]) && input.is_called(at) => {
                (kind, self.owed) = (Label, 0)
            }
            Word | Keyword(_) if self.owed == 0 || kind.is_one_of(PORTIONS) => {
                kind = self.classify(at, kind);
                self.note(at, kind);
            }
            Word | Keyword(_) | Integer | Float | String | Invalid => self.owed = self.owed.saturating_sub(1),
            _ => {}
        }
        if kind == OpenTest {
            self.last = (kind, at);
        }
        Some(kind)
    }

    /// Whether the token before `at` is one of these, as a keyword.
    fn follows(&self, at: usize, keywords: &[&str]) -> bool {
        self.last.1 + 1 == at && self.last.0.is_one_of(keywords)
    }

    fn is_in_event(&self) -> bool {
        matches!(self.context, Context::Who | Context::When)
    }

    /// Whether a new line plainly begins here, though the one above is unfinished.
    fn breaks_off(&self, at: usize) -> bool {
        let input = self.input;
        let is_plain = match self.depth {
            0 => input.is_one_of(at, ITEMS) && matches!(input.kind(at + 1), Some(Word | Colon)),
            _ => matches!(input.kind(at), Some(Keyword(_))) && input.is_word(at + 1),
        };
        // An everyday word may be the name that was due, but hardly one like `CROWD_STATUS`.
        let is_heading = input.is_one_of(at, ITEMS) && input.spelling(at).contains('_');
        input.is_one_of(at, &["END", "PLACES", "TABLE", "CHARACTER"])
            || input.is_one_of(at, &headings::STREET_HEADINGS)
            || input.starts_line(at) && (is_heading || is_plain && !input.starts_line(at + 1))
    }

    fn opens_test(&self, at: usize) -> bool {
        let input = self.input;
        let is_call = || self.last.1 + 1 != at && input.is_word(at - 1) && input.touches_next(at - 1);
        let is_value = input.kind(at + 1).is_some_and(Kind::is_number);
        self.is_in_event() && self.depth == 0 && self.owed == 0 && !is_value && !is_call()
    }

    /// Takes in what a word that is not a name or a value says of those after it.
    fn note(&mut self, at: usize, kind: Kind) {
        let is_object = kind == Keyword("SOBJ") && self.follows(at, &["INTERACTION"]);
        // With no share before it, the name that a belief gives comes where a share might have.
        let is_believed = self.context == Context::Beliefs
            && self.follows(at, &["EMOTION", "STATUS"])
            && !matches!(kind, GroupName | Keyword("ALL" | "PERCENTAGE"));
        if is_believed && !(self.input.starts_line(at) && kind.is_one_of(ITEMS)) {
            return;
        }
        self.last = (kind, at);
        self.context = match kind {
            Keyword("GROUP" | "CROWD" | "TRAFFIC") => {
                self.has_vehicles = kind == Keyword("TRAFFIC");
                Context::Group
            }
            Keyword("STREETS" | "ROAD" | "RAILS") => Context::Road,
            Keyword("CROWD_EMOTION" | "CROWD_STATUS") => Context::Deals,
            Keyword("STAIRS") => Context::Stairs,
            Keyword("CHARACTER") => Context::Character,
            Keyword("PLACES") => Context::Places,
            Keyword("REGION") if is_drawn_region(self.input, at) => Context::Places,
            Keyword("OBSTACLE") => Context::Obstacle,
            Keyword("MESH" | "NAVMESH") => Context::Mesh,
            Keyword("FILE") if matches!(self.context, Context::Other | Context::Obstacle) => {
                Context::PlanFile
            }
            Keyword("INTENTION") => Context::Intention,
            Keyword("BELIEFS") => Context::Beliefs,
            Keyword("GROUP_BEHAVIORS" | "GROUP_BEHAVIOURS") => Context::Behaviours,
            Keyword("WHO") => Context::Who,
            Keyword("WHEN") => Context::When,
            _ if kind == Loop || kind.is_one_of(ITEMS) && !is_object => Context::Other,
            _ => self.context,
        };
        let is_share = matches!(kind, GroupName | Keyword("ALL" | "PERCENTAGE"));
        let is_part =
            is_share || kind == SwitchOn || kind.is_one_of(BEHAVIOUR_PARTS) || kind.is_one_of(SHAPES);
        if !is_part || kind == Keyword("ON") {
            let is_head = kind == Word || kind.is_one_of(BEHAVIOURS) || self.context == Context::Beliefs;
            self.head = is_head.then_some(kind);
            self.has_share = false;
            self.has_switch = false;
        }
        self.has_share |= is_share;
        self.has_switch |= matches!(kind, SwitchOn | Keyword("OFF"));
        let deals_name = self.context == Context::Deals
            || self.context == Context::Beliefs && self.head != Some(Keyword("LEADER"));
        self.owed = match kind {
            _ if is_share => u8::from(kind == Keyword("PERCENTAGE")) + u8::from(deals_name),
            _ if self.context == Context::Beliefs && kind.is_one_of(BELIEFS) => 0,
            Keyword("ON") if self.input.kind_before(at) == Some(Keyword("SOCIOLOGICAL_EFFECTS")) => 0,
            Keyword("CONST" | "RELATIONSHIP") => 2,
            Keyword("AND") => u8::from(matches!(self.context, Context::PlanFile | Context::Places)),
            EventTest | ReactionTest | Loop => 1,
            _ => u8::from(kind.is_one_of(TAKE_OPERAND)),
        };
    }
}
