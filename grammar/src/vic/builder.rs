//! Builds a `.vic` file's settings and places from their clauses.

use super::tree::*;
use crate::expression::{Expr, ExprId, ExprKind};
use crate::parsing::builder::{Builder, Once};
use crate::parsing::input::Input;
use crate::parsing::wording::quoted;
use crate::parsing::{Attempt, Failure};
use crate::token::Kind;
use crate::{Diagnostic, Name};

pub struct ModuleBuilder<'a> {
    pub base: Builder<'a>,
    module: Module,
}

pub enum Setting {
    Step(ExprId),
    Duration(ExprId),
    Seed(ExprId),
    Skipped,
}

pub enum PlaceClause {
    Position(ExprId),
    Orientation(ExprId),
    Region(Points),
    Tags(Vec<Name>),
    SpeedFactor(ExprId),
    Cost(ExprId),
    Type(Name),
    Action(Keyframe),
    Line(Points),
    Skipped,
}

impl<'a> ModuleBuilder<'a> {
    pub fn new(input: Input<'a>) -> ModuleBuilder<'a> {
        ModuleBuilder { base: Builder::new(input), module: Module::default() }
    }

    pub fn finish(self, failure: Option<Failure>) -> Attempt<Module> {
        self.base.finish(failure, |expressions| Module { expressions, ..self.module })
    }

    pub fn add(&mut self, item: Option<Item>) {
        self.module.items.extend(item);
    }

    pub fn skipped(&mut self, at: usize) {
        self.module.skipped_words.extend(self.base.words(at));
    }

    /// After skipped text, a repeated clause may belong to an item whose beginning was in that text.
    pub fn set<T>(&mut self, part: &mut Once<T>, value: T, at: usize, broken: bool) {
        if !broken || part.span().is_none() {
            self.base.set(part, value, at);
        }
    }

    /// A point. In `(a (b))` the name is a coordinate, since a call would leave only one.
    pub fn point(&mut self, from: usize, mut coordinates: Vec<ExprId>, to: usize) -> ExprId {
        let input = self.base.input;
        for id in coordinates.clone() {
            let ExprKind::Call { callee, arguments } = &self.base.expressions[id].kind else { continue };
            let (Name { text, span }, &[argument]) = (callee.clone(), &arguments[..]) else { continue };
            if input.text[span.end as usize..].starts_with('(') {
                continue;
            }
            if coordinates.len() == 1 {
                self.base.expressions.0[id.0 as usize] = Expr { kind: ExprKind::Name(text), span };
                coordinates.push(argument);
            } else {
                self.module.spaced_calls.insert(span.start);
            }
        }
        self.base.point(from, coordinates, to)
    }

    pub fn units(&mut self, at: usize, unit: Name) -> Option<Item> {
        let per_metre = self.base.per_metre(&unit)?;
        Some(Item::Units { per_metre, span: self.base.input.span(at).to(unit.span) })
    }

    pub fn simulation(&mut self, from: usize, settings: Vec<(usize, Setting)>, to: usize) {
        let mut step: Once<ExprId> = Once::default();
        let mut duration: Once<ExprId> = Once::default();
        let mut seed: Once<ExprId> = Once::default();
        let mut broken = false;
        for (at, setting) in settings {
            match setting {
                Setting::Step(value) => self.set(&mut step, value, at, broken),
                Setting::Duration(value) => self.set(&mut duration, value, at, broken),
                Setting::Seed(value) => self.set(&mut seed, value, at, broken),
                Setting::Skipped => broken = true,
            }
        }
        let [step, duration, seed] = [step, duration, seed].map(Once::take);
        self.module.items.push(Item::Simulation {
            step,
            duration,
            seed,
            span: self.base.input.span_of(from, to),
        });
    }

    pub fn place(&mut self, at: usize, clauses: Vec<(usize, PlaceClause)>) {
        let place = self.place_named(self.base.name(at), clauses);
        self.module.items.push(Item::Place(place));
    }

    pub fn place_named(&mut self, name: Name, clauses: Vec<(usize, PlaceClause)>) -> Place {
        let mut position: Once<ExprId> = Once::default();
        let mut orientation: Once<ExprId> = Once::default();
        let mut region: Once<Points> = Once::default();
        let mut line: Once<Points> = Once::default();
        let mut speed_factor = Once::default();
        let mut cost = Once::default();
        let mut individual = Once::default();
        let mut action = Once::default();
        let mut tags = Vec::new();
        let mut broken = false;
        for (at, clause) in clauses {
            match clause {
                PlaceClause::Position(point) => self.set(&mut position, point, at, broken),
                PlaceClause::Orientation(point) => self.set(&mut orientation, point, at, broken),
                PlaceClause::Region(points) => self.set(&mut region, points, at, broken),
                PlaceClause::Tags(more) => tags.extend(more),
                PlaceClause::SpeedFactor(value) => self.set(&mut speed_factor, value, at, broken),
                PlaceClause::Cost(value) => self.set(&mut cost, value, at, broken),
                PlaceClause::Type(word) => match self.is_individual(&word, at + 1) {
                    Some(is) => {
                        self.set(&mut individual, (is, self.base.input.span(at).to(word.span)), at, broken)
                    }
                    None => broken = true,
                },
                PlaceClause::Action(keyframe) => self.set(&mut action, keyframe, at, broken),
                PlaceClause::Line(points) => self.set(&mut line, points, at, broken),
                PlaceClause::Skipped => broken = true,
            }
        }
        Place {
            name,
            position: position.take(),
            orientation: orientation.take(),
            region: region.take(),
            tags,
            speed_factor: speed_factor.take(),
            cost: cost.take(),
            individual: individual.take(),
            action: action.take(),
            line: line.take(),
            drawn: None,
            broken,
        }
    }

    fn is_individual(&mut self, word: &Name, at: usize) -> Option<bool> {
        match word.text.to_uppercase().as_str() {
            "INDIVIDUAL" => Some(true),
            "SHARED" => Some(false),
            // The word began the next clause, whose remains have been reported.
            _ if matches!(
                [at, at + 1].map(|at| self.base.input.kind(at)),
                [Some(Kind::Keyword(_)), Some(Kind::Skipped)]
            ) =>
            {
                None
            }
            _ => {
                let message = format!("expected `INDIVIDUAL` or `SHARED`, found {}", quoted(&word.text));
                self.base.report.add(Diagnostic::error("syntax", word.span, message));
                None
            }
        }
    }

    /// Checks the points of an `ASSOCIATED_REGION` against their count, the token at `count`.
    pub fn counted(&mut self, count: usize, points: Points) -> Points {
        let written = self.base.input.spelling(count);
        let actual = points.points.len();
        let is_cut_short = self.base.input.tokens[count..]
            .iter()
            .find(|token| token.start >= points.span.end)
            .is_some_and(|token| token.kind == Kind::Skipped);
        if written.parse() != Ok(actual) && !is_cut_short {
            let message = format!("the count of this region's points is {actual}, not {}", quoted(written));
            let error = Diagnostic::error("bad-point", self.base.input.span(count), message);
            self.base.report.add(error.help("correct the count, or write `REGION`, which needs none"));
        }
        points
    }
}
