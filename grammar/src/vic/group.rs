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
    OnEach(Name),
    Speed(ExprId),
    Radius(ExprId),
    Headway(ExprId),
    Spacing(ExprId),
    Avoids(Vec<Name>),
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

impl GroupClause {
    pub fn is_for_people_only(&self) -> bool {
        use GroupClause::*;
        match self {
            Goal((goal, _)) => {
                matches!(goal, super::tree::Goal::Applies(_) | super::tree::Goal::Interacts(_))
            }
            Radius(_) | Spacing(_) | Avoids(_) | Parties(_) | Behaviour(_) | Leader(_) | Domination(_)
            | Relationship(..) => true,
            _ => false,
        }
    }
}

/// The clauses of one group that have been read so far.
#[derive(Default)]
struct Clauses {
    size: Once<ExprId>,
    rate: Once<ExprId>,
    from: Once<ExprId>,
    until: Once<ExprId>,
    speed: Once<ExprId>,
    radius: Once<ExprId>,
    headway: Once<ExprId>,
    spacing: Once<ExprId>,
    groups: Once<ExprId>,
    parties: Once<ExprId>,
    domination: Once<ExprId>,
    memory: Once<ExprId>,
    place: Once<Name>,
    on: Once<Name>,
    reopens: bool,
    of: Once<Name>,
    points: Once<Points>,
    poisson: Once<()>,
    runs: Once<MachineCall>,
    emotion: Once<Trait>,
    status: Once<Trait>,
    leader: Once<Trait>,
    avoids: Vec<Name>,
    traits: Vec<Trait>,
    goals: Vec<(Goal, Span)>,
    relationships: Vec<(Name, ExprId)>,
    with: Vec<Binding>,
}

impl ModuleBuilder<'_> {
    pub fn group(
        &mut self,
        name: Name,
        is_crowd: bool,
        vehicles: Option<Vehicles>,
        clauses: Vec<(usize, GroupClause)>,
    ) {
        let mut given = Clauses::default();
        let mut broken = false;
        for (at, clause) in clauses {
            match clause {
                GroupClause::Size(value) => self.set(&mut given.size, value, at, broken),
                GroupClause::In(name) => self.set(&mut given.place, name, at, broken),
                GroupClause::At(all) => self.set(&mut given.points, all, at, broken),
                GroupClause::Rate(value) => self.set(&mut given.rate, value, at, broken),
                GroupClause::Poisson => self.set(&mut given.poisson, (), at, broken),
                GroupClause::From(value) => self.set(&mut given.from, value, at, broken),
                GroupClause::Until(value) => self.set(&mut given.until, value, at, broken),
                GroupClause::On(event) => self.set(&mut given.on, event, at, broken),
                GroupClause::OnEach(event) => {
                    given.reopens = true;
                    self.set(&mut given.on, event, at, broken)
                }
                GroupClause::Speed(value) => self.set(&mut given.speed, value, at, broken),
                GroupClause::Headway(value) => self.set(&mut given.headway, value, at, broken),
                GroupClause::Spacing(value) => self.set(&mut given.spacing, value, at, broken),
                GroupClause::Avoids(more) => given.avoids.extend(more),
                GroupClause::Radius(value) => self.set(&mut given.radius, value, at, broken),
                GroupClause::Runs(call) => self.set(&mut given.runs, call, at, broken),
                GroupClause::Of(name) => self.set(&mut given.of, name, at, broken),
                GroupClause::With(more) => given.with.extend(more),
                GroupClause::Groups(value) if is_crowd => self.set(&mut given.groups, value, at, broken),
                GroupClause::Groups(_) if broken => {}
                GroupClause::Groups(_) => {
                    let error = Diagnostic::error(
                        "misplaced",
                        self.base.input.span(at),
                        "only a `CROWD` has `GROUPS`",
                    );
                    self.base.report.add(error.help("`PARTIES OF 4` makes a group arrive as small ones"));
                }
                GroupClause::Parties(value) => self.set(&mut given.parties, value, at, broken),
                GroupClause::Emotion(name) => {
                    let written = self.spanned_trait(at, name.span, TraitKind::Emotion(name));
                    self.set(&mut given.emotion, written, at, broken)
                }
                GroupClause::Status(name) => {
                    let written = self.spanned_trait(at, name.span, TraitKind::Status(name));
                    self.set(&mut given.status, written, at, broken)
                }
                GroupClause::Leader(member) => {
                    let written = self.spanned_trait(
                        at,
                        self.base.expressions[member].span,
                        TraitKind::Leader(Some(member)),
                    );
                    self.set(&mut given.leader, written, at, broken)
                }
                GroupClause::Domination(value) => self.set(&mut given.domination, value, at, broken),
                GroupClause::Relationship(other, value) => given.relationships.push((other, value)),
                GroupClause::Memory(value) => self.set(&mut given.memory, value, at, broken),
                GroupClause::Goal(goal) => given.goals.push(goal),
                GroupClause::Behaviour(written) => given.traits.push(self.own_behaviour(written)),
                GroupClause::Skipped => broken = true,
            }
        }
        let timing = [given.poisson.span(), given.from.span(), given.until.span(), given.on.span()];
        let first_timing = timing.into_iter().flatten().min();
        if let Some(span) = first_timing.filter(|_| given.rate.span().is_none() && !broken) {
            let word = &self.base.input.text[span.start as usize..span.end as usize];
            let error = Diagnostic::error("incomplete", span, format!("`{word}` needs a `RATE`"));
            self.base.report.add(error.help("say how many agents come in a second: `RATE 2`"));
        }
        let rate = given.rate.take().map(|per_second| Rate {
            per_second,
            poisson: given.poisson.take().is_some(),
            from: given.from.take(),
            until: given.until.take(),
            on: given.on.take(),
            reopens: given.reopens,
        });
        let mut traits = given.traits;
        traits.extend([given.emotion, given.status, given.leader].into_iter().filter_map(Once::take));
        traits.extend(itinerary(given.goals));
        traits.sort_by_key(|it| it.span.start);
        self.add(Some(Item::Group(Group {
            name,
            is_crowd,
            vehicles: vehicles.map(Box::new),
            traits,
            rate,
            at: given.points.take(),
            size: given.size.take(),
            place: given.place.take(),
            speed: given.speed.take(),
            radius: given.radius.take(),
            headway: given.headway.take(),
            spacing: given.spacing.take(),
            avoids: given.avoids,
            runs: given.runs.take(),
            of: given.of.take(),
            groups: given.groups.take(),
            parties: given.parties.take(),
            domination: given.domination.take(),
            memory: given.memory.take(),
            relationships: given.relationships,
            with: given.with,
            broken,
        })));
    }

    fn spanned_trait(&self, keyword: usize, last: Span, kind: TraitKind) -> Trait {
        Trait { kind, span: self.base.input.span(keyword).to(last) }
    }
}

/// The goals as one trait, if there are any.
pub fn itinerary(goals: Vec<(Goal, Span)>) -> Option<Trait> {
    let span = goals.first()?.1.to(goals.last()?.1);
    Some(Trait { kind: TraitKind::Goals(goals), span })
}
