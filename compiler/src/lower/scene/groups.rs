//! Groups and sources.

use std::ops::RangeInclusive;

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree;
use crowdc_grammar::{Diagnostic, Name};

use crate::ir::{Expr, Register};
use crate::load::Script;
use crate::lower::Unit;
use crate::lower::code::{Code, Want};
use crate::scene::{Group, Origin, Rate, Scene};
use crate::{Type, limits};

impl<'a> Unit<'a> {
    pub(super) fn lower_group(&mut self, script: &'a Script, tree: &tree::Group) {
        let draw_body = self.reserve_function();
        let mut code = Code::new(self, script);
        let speed = code.drawn(tree.speed, Scene::DEFAULT_SPEED, "SPEED", limits::SPEED);
        let radius = code.drawn(tree.radius, Scene::DEFAULT_RADIUS, "RADIUS", limits::RADIUS);
        code.store(Register::First, speed);
        code.store(Register::Second, radius);
        code.finish(draw_body, format!("{}.body", tree.name.text));

        let mut code = Code::new(self, script);
        let origin = code.origin(tree);
        let rate = tree.rate.as_ref().and_then(|rate| code.rate(rate));
        let size = code.group_size(tree);
        if rate.as_ref().is_some_and(|rate| rate.per_second == 0.0) && size != Some(0) {
            let message = format!("nobody of `{}` comes, as its RATE is 0", tree.name.text);
            self.report(
                Diagnostic::warning("bad-value", tree.name.span, message)
                    .help("without RATE all are there from the start"),
            );
        }
        let runs = tree
            .runs
            .as_ref()
            .and_then(|call| self.lower_launch(script, call, format!("{}.RUNS", tree.name.text)));
        let Name { text: name, span } = tree.name.clone();
        self.program.scene.groups.push(Group { name, span, size, origin, rate, draw_body, runs });
    }

    /// The groups that are there from the start must fit the limits together.
    pub(super) fn check_crowd_size(&mut self) {
        let (mut agents, mut bytes) = (0, 0);
        for group in self.program.scene.groups.iter().filter(|group| group.rate.is_none()) {
            let size = group.size.unwrap_or(0);
            agents += size;
            bytes += size * 8 * group.runs.map_or(0, |launch| self.program.frame_size(launch.machine)) as u64;
            let message = if agents > limits::AGENTS {
                format!("with `{}` there are more than {} agents", group.name, limits::AGENTS)
            } else if bytes > limits::CROWD_BYTES {
                format!(
                    "with `{}` the agents' variables take more than {} GB",
                    group.name,
                    limits::CROWD_BYTES >> 30
                )
            } else {
                continue;
            };
            return self
                .report(Diagnostic::error("too-large", group.span, message).help("make the groups smaller"));
        }
    }
}

impl Code<'_, '_> {
    /// A value that is drawn for each member.
    fn drawn(&mut self, id: Option<ExprId>, default: f64, what: &str, range: RangeInclusive<f64>) -> Expr {
        let Some(id) = id else { return Expr::Float(default) };
        let value = self.value(id, Want::Number);
        if value.ty == Type::Invalid {
            return Expr::Float(default);
        }
        let word = value.widened(Type::Float).word();
        if let Expr::Float(number) = word {
            self.check_range(id, number, what, range);
        }
        self.kept(Type::Float, word)
    }

    fn origin(&mut self, tree: &tree::Group) -> Origin {
        match (&tree.place, &tree.at) {
            (None, None) => Origin::Anywhere,
            (None, Some(list)) => {
                let point = |&id: &ExprId| Some((self.fixed_point(id)?, self.syntax(id).span));
                Origin::Points(list.points.iter().filter_map(point).collect())
            }
            (Some(place), None) => self.resolve_place(place).map_or(Origin::Anywhere, Origin::Place),
            (Some(place), Some(list)) => {
                let error =
                    Diagnostic::error("misplaced", list.span, "a group is either IN a place or AT points");
                self.fail(error.related(place.span, "it is in this place").help("take one out"));
                Origin::Anywhere
            }
        }
    }

    /// `None` has been reported.
    fn resolve_place(&mut self, name: &Name) -> Option<u32> {
        let found = self.unit.symbols.places.get(&name.text);
        if found.is_none() {
            let error =
                Diagnostic::error("unknown-place", name.span, format!("there is no place `{}`", name.text))
                    .help(format!("declare it, as in `{} REGION (0 0) (4 2)`", name.text));
            self.unit.report_unknown(&name.text, error, |unit| unit.symbols.places.words().collect());
        }
        found.map(|index| index as u32)
    }

    fn group_size(&mut self, tree: &tree::Group) -> Option<u64> {
        let points = tree.at.as_ref().map(|list| list.points.len() as u64);
        let Some(id) = tree.size else { return tree.rate.is_none().then_some(points.unwrap_or(1)) };
        let most = if tree.rate.is_some() { i64::MAX as u64 } else { limits::AGENTS };
        let size = self.count_in(id, "SIZE", most);
        if let (Some(size), Some(points), None) = (size, points, &tree.rate)
            && size != points
        {
            let message = format!("`{}` has a SIZE of {size}, and {points} to stand AT", tree.name.text);
            let error = Diagnostic::error("bad-value", self.syntax(id).span, message);
            self.fail(error.help("AT takes one point for each member; or put the group IN a place"));
        }
        size.or(Some(0))
    }

    fn rate(&mut self, tree: &tree::Rate) -> Option<Rate> {
        let from_zero = || 0.0..=f64::INFINITY;
        let per_second = self.number_in(tree.per_second, "RATE", 0.0..=1e12);
        let from = tree.from.map_or(Some(0.0), |id| self.number_in(id, "FROM", from_zero()));
        let until = tree.until.map_or(Some(f64::INFINITY), |id| {
            self.number_in(id, "UNTIL", from.unwrap_or(0.0)..=f64::INFINITY)
        });
        let on = tree.on.as_ref().map(|name| self.unit.event(&name.text) as u32);
        Some(Rate { per_second: per_second?, poisson: tree.poisson, from: from?, until: until?, on })
    }
}
