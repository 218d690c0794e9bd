//! Puts a `GROUP` or a `CROWD` together from its clauses.

use super::behaviour::Written;
use super::builder::ModuleBuilder;
use super::tree::*;
use crate::expression::{Binding, ExprId, MachineCall};
use crate::parsing::builder::Once;
use crate::{Diagnostic, Name, Span};

pub enum GroupClause {
    Size(ExprId),
    In(Name),
    At(Points),
    Rate(ExprId),
    Poisson,
    From(ExprId),
    Until(ExprId),
    On(Name),
    Speed(ExprId),
    Radius(ExprId),
    Headway(ExprId),
    Spacing(ExprId),
    Runs(MachineCall),
    Of(Name),
    With(Vec<Binding>),
    Groups(ExprId),
    Parties(ExprId),
    Emotion(Name),
    Status(Name),
    Leader(ExprId),
    Domination(ExprId),
    Relationship(Name, ExprId),
    Memory(ExprId),
    Goal((Goal, Span)),
    Behaviour(Written),
    Skipped,
}

impl ModuleBuilder<'_> {
    pub fn group(&mut self, name: Name, is_crowd: bool, clauses: Vec<(usize, GroupClause)>) {
        let [mut size, mut rate, mut from, mut until, mut speed, mut radius, mut headway, mut spacing]: [Once<
            ExprId,
        >;
            8] = Default::default();
        let [mut place, mut on, mut of]: [Once<Name>; 3] = Default::default();
        let (mut points, mut poisson, mut runs) = (Once::default(), Once::default(), Once::default());
        let [mut groups, mut parties, mut domination, mut memory]: [Once<ExprId>; 4] = Default::default();
        let [mut emotion, mut status, mut leader]: [Once<Trait>; 3] = Default::default();
        let (mut traits, mut goals, mut relationships) = (Vec::new(), Vec::new(), Vec::new());
        let (mut with, mut broken) = (Vec::new(), false);
        for (at, clause) in clauses {
            match clause {
                GroupClause::Size(value) => self.set(&mut size, value, at, broken),
                GroupClause::In(name) => self.set(&mut place, name, at, broken),
                GroupClause::At(all) => self.set(&mut points, all, at, broken),
                GroupClause::Rate(value) => self.set(&mut rate, value, at, broken),
                GroupClause::Poisson => self.set(&mut poisson, (), at, broken),
                GroupClause::From(value) => self.set(&mut from, value, at, broken),
                GroupClause::Until(value) => self.set(&mut until, value, at, broken),
                GroupClause::On(event) => self.set(&mut on, event, at, broken),
                GroupClause::Speed(value) => self.set(&mut speed, value, at, broken),
                GroupClause::Headway(value) => self.set(&mut headway, value, at, broken),
                GroupClause::Spacing(value) => self.set(&mut spacing, value, at, broken),
                GroupClause::Radius(value) => self.set(&mut radius, value, at, broken),
                GroupClause::Runs(call) => self.set(&mut runs, call, at, broken),
                GroupClause::Of(name) => self.set(&mut of, name, at, broken),
                GroupClause::With(more) => with.extend(more),
                GroupClause::Groups(value) if is_crowd => self.set(&mut groups, value, at, broken),
                GroupClause::Groups(_) if broken => {}
                GroupClause::Groups(_) => {
                    let error = Diagnostic::error(
                        "misplaced",
                        self.base.input.span(at),
                        "only a `CROWD` has `GROUPS`",
                    );
                    self.base.report.add(error.help("`PARTIES OF 4` makes a group arrive as small ones"));
                }
                GroupClause::Parties(value) => self.set(&mut parties, value, at, broken),
                GroupClause::Emotion(name) => {
                    let given = self.given(at, name.span, TraitKind::Emotion(name));
                    self.set(&mut emotion, given, at, broken)
                }
                GroupClause::Status(name) => {
                    let given = self.given(at, name.span, TraitKind::Status(name));
                    self.set(&mut status, given, at, broken)
                }
                GroupClause::Leader(member) => {
                    let given =
                        self.given(at, self.base.expressions[member].span, TraitKind::Leader(Some(member)));
                    self.set(&mut leader, given, at, broken)
                }
                GroupClause::Domination(value) => self.set(&mut domination, value, at, broken),
                GroupClause::Relationship(other, value) => relationships.push((other, value)),
                GroupClause::Memory(value) => self.set(&mut memory, value, at, broken),
                GroupClause::Goal(goal) => goals.push(goal),
                GroupClause::Behaviour(written) => traits.push(self.own_behaviour(written)),
                GroupClause::Skipped => broken = true,
            }
        }
        let timing = [poisson.span(), from.span(), until.span(), on.span()].into_iter().flatten().min();
        if let Some(span) = timing.filter(|_| rate.span().is_none() && !broken) {
            let word = &self.base.input.text[span.start as usize..span.end as usize];
            let error = Diagnostic::error("incomplete", span, format!("`{word}` needs a `RATE`"));
            self.base.report.add(error.help("say how many agents come in a second: `RATE 2`"));
        }
        let rate = rate.take().map(|per_second| Rate {
            per_second,
            poisson: poisson.take().is_some(),
            from: from.take(),
            until: until.take(),
            on: on.take(),
        });
        let [size, speed, radius, headway, spacing] = [size, speed, radius, headway, spacing].map(Once::take);
        let (place, at, runs) = (place.take(), points.take(), runs.take());
        traits.extend([emotion, status, leader].into_iter().filter_map(Once::take).chain(itinerary(goals)));
        traits.sort_by_key(|given| given.span.start);
        self.add(Some(Item::Group(Group {
            name,
            is_crowd,
            groups: groups.take(),
            parties: parties.take(),
            traits,
            domination: domination.take(),
            relationships,
            memory: memory.take(),
            size,
            place,
            at,
            rate,
            speed,
            radius,
            headway,
            spacing,
            runs,
            of: of.take(),
            with,
            broken,
        })));
    }

    fn given(&self, keyword: usize, last: Span, kind: TraitKind) -> Trait {
        Trait { kind, span: self.base.input.span(keyword).to(last) }
    }
}

/// The goals as one trait, if there are any.
pub fn itinerary(goals: Vec<(Goal, Span)>) -> Option<Trait> {
    let span = goals.first()?.1.to(goals.last()?.1);
    Some(Trait { kind: TraitKind::Goals(goals), span })
}
