//! Puts `STREETS`, `ROAD`, `RAILS` and `TRAFFIC` together from their clauses.

use super::builder::ModuleBuilder;
use super::group::GroupClause;
use super::keywords::VEHICLES;
use super::tree::{Item, Points, Road, RoadLayout, StreetSource, Streets, Vehicles};
use crate::expression::ExprId;
use crate::parsing::builder::Once;
use crate::{Diagnostic, Name};

pub enum RoadClause {
    Lanes(ExprId),
    Limit(ExprId),
    Pavement(ExprId),
    Priority(ExprId),
    Layer(ExprId),
    CycleLanes,
    OneWay,
    NoSignals,
    Only(Vec<Name>),
    Tags(Vec<Name>),
    Skipped,
}

pub enum TrafficClause {
    Group(GroupClause),
    Length(ExprId),
    Width(ExprId),
    Acceleration(ExprId),
    Braking(ExprId),
    Capacity(ExprId),
    Serves(Vec<(Name, Option<ExprId>)>),
}

impl ModuleBuilder<'_> {
    fn refuse_clause(&mut self, at: usize, whose: &str, help: &str) {
        let span = self.base.input.span(at);
        let word = self.base.input.spelling(at).to_uppercase();
        self.base
            .report
            .add(Diagnostic::error("misplaced", span, format!("{whose} has no `{word}`")).help(help));
    }

    fn road_layout(&mut self, clauses: Vec<(usize, RoadClause)>) -> (RoadLayout, Vec<Name>) {
        let [mut lanes, mut limit, mut pavement, mut priority, mut layer] = <[Once<ExprId>; 5]>::default();
        let (mut layout, mut tags, mut broken) = (RoadLayout::default(), Vec::new(), false);
        for (at, clause) in clauses {
            match clause {
                RoadClause::Lanes(value) => self.set(&mut lanes, value, at, broken),
                RoadClause::Limit(value) => self.set(&mut limit, value, at, broken),
                RoadClause::Pavement(value) => self.set(&mut pavement, value, at, broken),
                RoadClause::Priority(value) => self.set(&mut priority, value, at, broken),
                RoadClause::Layer(value) => self.set(&mut layer, value, at, broken),
                RoadClause::CycleLanes => layout.has_cycle_lanes = true,
                RoadClause::OneWay => layout.is_one_way = true,
                RoadClause::NoSignals => layout.has_no_signals = true,
                RoadClause::Only(kinds) => layout.only.extend(kinds),
                RoadClause::Tags(more) => tags.extend(more),
                RoadClause::Skipped => broken = true,
            }
        }
        let [lanes, limit, pavement, priority, layer] =
            [lanes, limit, pavement, priority, layer].map(Once::take);
        (RoadLayout { lanes, limit, pavement, priority, layer, ..layout }, tags)
    }

    pub fn streets(&mut self, at: usize, source: StreetSource, clauses: Vec<(usize, RoadClause)>) {
        for (at, clause) in &clauses {
            use RoadClause::*;
            match (clause, &source) {
                (Skipped, _)
                | (
                    Lanes(_) | Limit(_) | Pavement(_) | Priority(_) | CycleLanes | NoSignals,
                    StreetSource::Grid { .. },
                ) => {}
                (_, StreetSource::Grid { .. }) => {
                    self.refuse_clause(*at, "a grid", "this clause belongs to a `ROAD`")
                }
                (_, StreetSource::File(_)) => self.refuse_clause(
                    *at,
                    "a map",
                    "its own tags say that; this clause belongs to a grid or a `ROAD`",
                ),
            }
        }
        let layout = self.road_layout(clauses).0;
        self.add(Some(Item::Streets(Streets { span: self.base.input.span(at), source, layout })));
    }

    pub fn road(&mut self, is_rails: bool, name: Name, points: Points, clauses: Vec<(usize, RoadClause)>) {
        for (at, clause) in &clauses {
            use RoadClause::*;
            match clause {
                NoSignals => self.refuse_clause(
                    *at,
                    "a road",
                    "its junctions have signals only where `SIGNALS AT` puts them",
                ),
                Lanes(_) | CycleLanes | Only(_) | Priority(_) if is_rails => {
                    self.refuse_clause(*at, "a track", "this clause belongs to a `ROAD`")
                }
                _ => {}
            }
        }
        let (layout, tags) = self.road_layout(clauses);
        self.add(Some(Item::Road(Road { name, is_rails, points, layout, tags })));
    }

    pub fn keep(&mut self, at: usize, side: Name) -> Option<Item> {
        let is_left = side.text.eq_ignore_ascii_case("left");
        Some(Item::Keep { is_left, span: self.base.input.span(at).to(side.span) })
    }

    pub fn traffic(&mut self, name: Name, clauses: Vec<(usize, TrafficClause)>) {
        let [mut length, mut width, mut acceleration, mut braking, mut capacity] =
            <[Once<ExprId>; 5]>::default();
        let (mut kind, mut serves) = (Once::default(), Once::default());
        let (mut others, mut broken) = (Vec::new(), false);
        for (at, clause) in clauses {
            match clause {
                TrafficClause::Length(value) => self.set(&mut length, value, at, broken),
                TrafficClause::Width(value) => self.set(&mut width, value, at, broken),
                TrafficClause::Acceleration(value) => self.set(&mut acceleration, value, at, broken),
                TrafficClause::Braking(value) => self.set(&mut braking, value, at, broken),
                TrafficClause::Capacity(value) => self.set(&mut capacity, value, at, broken),
                TrafficClause::Serves(stops) => self.set(&mut serves, stops, at, broken),
                // The first `OF` is the kind, and a second is an agent type.
                TrafficClause::Group(GroupClause::Of(name)) if kind.span().is_none() => {
                    self.set(&mut kind, name, at, broken)
                }
                TrafficClause::Group(clause) if clause.is_for_people_only() => {
                    self.refuse_clause(at, "a `TRAFFIC`", "this clause belongs to a `GROUP` of people");
                }
                TrafficClause::Group(clause) => {
                    broken |= matches!(clause, GroupClause::Skipped);
                    others.push((at, clause));
                }
            }
        }
        let kind = kind.take();
        if kind.is_none() && !broken {
            let error = Diagnostic::error(
                "incomplete",
                name.span,
                format!("`{}` does not say which vehicles it has", name.text),
            );
            self.base.report.add(error.help(format!("add `OF` and one of {}", VEHICLES.join(", "))));
        }
        let [length, width, acceleration, braking, capacity] =
            [length, width, acceleration, braking, capacity].map(Once::take);
        let vehicles = Vehicles {
            kind,
            length,
            width,
            acceleration,
            braking,
            capacity,
            serves: serves.take().unwrap_or_default(),
        };
        self.group(name, false, Some(vehicles), others);
    }
}
