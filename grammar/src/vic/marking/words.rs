//! Says what a word is where no name is due: a keyword, a label, a group's name or a switch.

use super::{Context, Marker};
use crate::token::Kind::{self, *};
use crate::vic::keyword::{Reach, Role};
use crate::vic::keywords::*;
use crate::vic::lookahead::{begins_item, is_spelt, names_place};

impl Marker<'_> {
    pub(super) fn classify(&self, at: usize, kind: Kind) -> Kind {
        use Context::*;
        match self.context {
            _ if kind.is_one_of(RESERVED) => kind,
            _ if kind == Word && self.is_local_keyword(at) => {
                find(self.input.spelling(at)).map_or(kind, Keyword)
            }
            Who | When => self.test(at, kind),
            _ if self.is_object_behaviour(at, kind) => Label,
            Deals | Intention | Beliefs | Behaviours if self.is_perc(at) => Keyword("PERCENTAGE"),
            Deals if self.is_first_deal(at) && self.is_portion(at + 1) => Label,
            _ if begins_item(self.input, at) => kind,
            Deals if self.is_dealt_to(at, kind) => GroupName,
            Beliefs if self.is_believer(at, kind) => GroupName,
            Behaviours if self.is_behaver(at, kind) => GroupName,
            _ if kind == Keyword("ON") && self.is_switch(at) => SwitchOn,
            _ => kind,
        }
    }

    /// Whether the word is a local keyword that begins a clause of the present item.
    fn is_local_keyword(&self, at: usize) -> bool {
        let is_a_flag =
            self.context == Context::Road && is_spelt(self.input, at, &["ONE_WAY", "CYCLE_LANES"]);
        let names_place = !is_a_flag
            && self.input.is_one_of(at + 1, &["TAG", "TYPE", "LINE", "ACTION"])
            && self.input.kind(at + 2) != Some(Assign)
            || self.input.is_one_of(at + 1, &["POSITION", "ORIENTATION", "REGION", "ASSOCIATED_REGION"])
                && names_place(self.input, at);
        let roles: &[Role] = match self.context {
            _ if names_place => return false,
            _ if self.follows(at, &["WALKABLE"]) && is_spelt(self.input, at, &["MESH", "NAVMESH"]) => {
                return self.input.kind(at + 1) == Some(String);
            }
            Context::Mesh => &[Role::MeshClause],
            _ if self.follows(at, &["WALKABLE", "OBSTACLE"]) => &[Role::PlanClause],
            Context::Obstacle => &[Role::ObstacleClause],
            Context::PlanFile => &[Role::PlanClause, Role::ObstacleClause],
            Context::Places => &[Role::PlanClause, Role::PlaceClause],
            Context::Group if self.has_vehicles => &[Role::GroupClause, Role::VehicleClause],
            Context::Group => &[Role::GroupClause],
            Context::Road => &[Role::RoadClause],
            Context::Stairs => &[Role::StairsClause],
            Context::Character => &[Role::CharacterClause],
            Context::Place => &[Role::PlaceClause],
            _ => return false,
        };
        row(self.input.spelling(at)).is_some_and(|keyword| {
            keyword.reach == Reach::Local && roles.iter().any(|&role| keyword.has(role))
        })
    }

    /// Whether the word after a `TO` is `ANY` before a tag, rather than a place of that name.
    pub(super) fn is_any(&self, at: usize) -> bool {
        let input = self.input;
        let next = at + 1;
        if !is_spelt(input, at, &["ANY"]) || !input.is_word(next) || names_place(input, next) {
            return false;
        }
        let is_tag = |other: usize| {
            let is_listed =
                input.kind_before(other) == Some(Comma) || other > 0 && input.is_one_of(other - 1, &["TAG"]);
            is_listed && is_spelt(input, other, &[input.spelling(next)])
        };
        // A word that could begin the next clause is a tag only if this file gives it to something.
        let could_begin_clause =
            input.kind(next) != Some(Word) || self.is_local_keyword(next) || self.is_portion(next);
        !could_begin_clause || (0..input.tokens.len()).any(is_tag)
    }

    /// Whether the word after an `ON` is `EACH` before an event, rather than an event of that name.
    pub(super) fn is_each(&self, at: usize) -> bool {
        let input = self.input;
        let next = at + 1;
        let clauses = [GROUP_CLAUSES, GOALS, BEHAVIOURS];
        self.context == Context::Group
            && is_spelt(input, at, &["EACH"])
            && input.is_word(next)
            && !begins_item(input, next)
            && !self.is_local_keyword(next)
            && !clauses.iter().any(|words| input.is_one_of(next, words))
    }

    /// Whether the word is the behaviour that may follow the object of an interaction.
    fn is_object_behaviour(&self, at: usize, kind: Kind) -> bool {
        let input = self.input;
        let next = at + 1;
        let is_line =
            self.last.0 == Keyword("SOBJ") && input.kind_before(self.last.1) == Some(Keyword("INTERACTION"));
        if self.last.1 + 2 != at || !is_line && self.last.0 != Keyword("INTERACTS") {
            return false;
        }
        if !is_line && kind != Word && !matches!(self.context, Context::Group | Context::Intention) {
            return false;
        }
        if input.is_called(at) && !kind.is_one_of(&["AT", "WALKABLE", "OBSTACLE"]) {
            return true;
        }
        let clauses: &[&[&str]] = match self.context {
            _ if is_line => &[LINES, BEHAVIOURS],
            Context::Intention => &[GOALS, &["FOR"]],
            _ => &[GOALS, GROUP_CLAUSES, BEHAVIOURS],
        };
        let is_clause = clauses.iter().any(|words| kind.is_one_of(words))
            || self.context == Context::Intention && self.is_perc(at);
        let is_place =
            input.is_one_of(next, &["TAG", "TYPE", "LINE"]) || !is_line && input.is_one_of(next, &["ACTION"]);
        // On a line of its own, a word with an operand is more likely a misspelt keyword.
        let is_alone =
            !input.starts_line(at) || input.starts_line(next) || matches!(input.kind(next), Some(Keyword(_)));
        is_alone && !is_clause && !is_place && !kind.is_one_of(ITEMS)
    }

    fn is_perc(&self, at: usize) -> bool {
        is_spelt(self.input, at, &[SHORT_PERCENTAGE]) && !self.input.is_one_of(at + 1, PORTIONS)
    }

    /// Whether a share that is not a group's name begins at `at`.
    fn is_portion(&self, at: usize) -> bool {
        self.input.is_one_of(at, PORTIONS) || self.is_perc(at)
    }

    /// Whether no name stands at `at`, because something else begins there.
    fn is_end(&self, at: usize) -> bool {
        !self.input.is_word(at) || begins_item(self.input, at) || self.is_portion(at)
    }

    fn is_first_deal(&self, at: usize) -> bool {
        self.follows(at, &["CROWD_EMOTION", "CROWD_STATUS"])
    }

    /// Whether the word is a group that an emotion or a status follows.
    fn is_dealt_to(&self, at: usize, kind: Kind) -> bool {
        let input = self.input;
        let next = at + 1;
        let has_name =
            input.is_word(next) && !self.is_portion(next) && !(input.starts_line(next) && self.is_end(next));
        has_name && (self.is_first_deal(at) || !kind.is_one_of(ITEMS)) && !self.is_misspelt_place(at)
    }

    /// Whether the word is the group that a belief is about.
    fn is_believer(&self, at: usize, kind: Kind) -> bool {
        let input = self.input;
        let next = at + 1;
        if self.follows(at, &["LEADER"]) {
            let ends_line = !input.starts_line(at) && input.starts_line(next);
            return !self.is_portion(next) && (!kind.is_one_of(BELIEFS) || ends_line);
        }
        let begins_belief =
            input.is_one_of(next, BELIEFS) && (input.starts_line(next) || self.is_portion(next + 1));
        self.follows(at, BELIEFS) && !self.is_end(next) && !begins_belief
    }

    /// Whether the word is the group that a behaviour is given to.
    fn is_behaver(&self, at: usize, kind: Kind) -> bool {
        let input = self.input;
        let next = at + 1;
        let Some(head) = self.head.filter(|_| !self.has_share && !self.is_portion(next)) else {
            return false;
        };
        match kind {
            Keyword("TARGET") if head.is_one_of(&["FOLLOWING", "ATTRACTION", "REPULSION"]) => {
                input.is_one_of(next, &["TARGET"]) && !input.starts_line(next + 1)
            }
            Keyword("TARGET") => input.kind(next) != Some(Word) || self.is_end(next),
            _ if kind.is_one_of(SHAPES) => head != Keyword("FORMATION"),
            _ => !kind.is_one_of(BEHAVIOURS) && !kind.is_one_of(BEHAVIOUR_PARTS),
        }
    }

    /// Whether a word and a point follow, as in `hall REGOIN (0 0)`.
    fn is_misspelt_place(&self, at: usize) -> bool {
        let kind = |ahead: usize| self.input.kind(at + ahead);
        kind(1) == Some(Word) && kind(2) == Some(OpenParen) && kind(3).is_some_and(Kind::is_number)
    }

    /// After a behaviour, `ON` is a `RATE`'s if a plain name follows on its line or a switch came before.
    fn is_switch(&self, at: usize) -> bool {
        let input = self.input;
        let names_event = input.kind(at + 1) == Some(Word)
            && !input.starts_line(at + 1)
            && !names_place(input, at + 1)
            && !input.kind(at + 2).is_some_and(Kind::is_number);
        let may_take_event = self.context == Context::Group || self.head == Some(Word);
        self.head.is_some() && !(may_take_event && (names_event || self.has_switch))
    }

    /// Reads a word of a `WHO` or a `WHEN`. Only a `WHO` names groups.
    fn test(&self, at: usize, kind: Kind) -> Kind {
        let input = self.input;
        let next = at + 1;
        let is_due =
            self.follows(at, &["WHO", "WHEN", "AND", "OR", "NOT"]) || self.last == (OpenTest, at - 1);
        let is_who = self.context == Context::Who;
        let is_matched = input.is_word(next) && input.is_one_of(at + 2, &["MATCHED"])
            || is_due && !is_who && !input.starts_line(at);
        let is_alone = || match input.kind(next) {
            None | Some(CloseParen | Keyword("WHO" | "WHEN" | "AND" | "OR")) => true,
            _ => input.starts_line(next) && begins_item(input, next),
        };
        match kind {
            Keyword("EVENT") if is_matched => EventTest,
            Keyword("REACTION") if is_matched => ReactionTest,
            Word if is_who && !self.is_misspelt_place(at) => GroupName,
            Word | Keyword("WHO" | "WHEN" | "AND" | "OR" | "NOT" | "ALL_GROUPS") => kind,
            _ if !is_who || !is_due || begins_item(input, at) => kind,
            _ if kind.is_one_of(TESTS) && !is_alone() => kind,
            _ => GroupName,
        }
    }
}
