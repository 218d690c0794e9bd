//! Groups and sources.

use std::ops::RangeInclusive;

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree;
use crowdc_grammar::{Diagnostic, Name};

use crate::agents::Kind;
use crate::crowd::{Crowd, Trait};
use crate::ir::{Expr, Register};
use crate::lower::Unit;
use crate::lower::code::{Code, Want};
use crate::notes::Word;
use crate::scene::{Group, Origin, Rate, Scene};
use crate::scripts::Script;
use crate::{Type, limits};

impl<'a> Unit<'a> {
    pub(super) fn lower_group(&mut self, script: &'a Script, tree: &'a tree::Group) {
        let draw_body = self.reserve_function();
        let mut code = Code::new(self, script);
        let speed = code.drawn(tree.speed, Scene::DEFAULT_SPEED, "SPEED", limits::SPEED);
        let radius = code.drawn(tree.radius, Scene::DEFAULT_RADIUS, "RADIUS", limits::RADIUS);
        code.store(Register::First, speed);
        code.store(Register::Second, radius);
        code.finish(draw_body, format!("{}.body", tree.name.text));

        let draw_style = tree.headway.or(tree.spacing).map(|_| {
            let (function, mut code) = (self.reserve_function(), Code::new(self, script));
            let headway = code.drawn(tree.headway, Scene::DEFAULT_HEADWAY, "HEADWAY", limits::HEADWAY);
            let spacing = code.drawn(tree.spacing, 1.0, "SPACING", limits::SPACING);
            code.store(Register::First, headway);
            code.store(Register::Second, spacing);
            code.finish(function, format!("{}.style", tree.name.text));
            function
        });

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
            .filter(|_| tree.of.is_none())
            .and_then(|call| self.lower_launch(script, call, format!("{}.RUNS", tree.name.text)));
        let parties =
            tree.parties.and_then(|id| Code::new(self, script).count_in(id, "PARTIES", 1..=limits::AGENTS));
        let kind = self.kind_of_group(tree, parties.or(size));
        let mut code = Code::new(self, script);
        let share = || 0.0..=1.0;
        let relationships = tree.relationships.iter();
        let group = Group {
            name: tree.name.text.clone(),
            span: tree.name.span,
            cohort: code.unit.program.scene.groups.len(),
            parties,
            kind,
            traits: tree.traits.iter().filter_map(|given| code.given_trait(given)).collect(),
            domination: tree.domination.map(|id| code.amount(id, "DOMINATION", share())),
            relationships: relationships
                .filter_map(|(name, id)| {
                    code.resolve_group(name).zip(Some(code.amount(*id, "RELATIONSHIP", share())))
                })
                .collect(),
            memory: tree
                .memory
                .and_then(|id| code.count_in(id, "MEMORY", 0..=limits::MEMORY))
                .map_or(Crowd::USUAL_MEMORY, |count| count as usize),
            size,
            origin,
            rate,
            draw_body,
            draw_style,
            runs,
        };
        code.check_leader(tree, &group);
        if tree.is_crowd {
            self.add_crowd(script, tree, group)
        } else {
            self.program.scene.groups.push(group)
        }
    }

    /// The names come before any code, and a `CROWD`'s depend on a constant.
    pub(super) fn declare_groups(&mut self) {
        let (mut index, mut numbered) = (0, 0);
        for (script, item) in self.scene_items() {
            let tree::Item::Group(tree) = item else { continue };
            for _ in 0..Code::new(self, script).group_count(tree) {
                let text = if tree.is_crowd { format!("GROUP_{numbered}") } else { tree.name.text.clone() };
                let name = Name { text, span: tree.name.span };
                if let Some(first) = self.symbols.groups.declare(&name, index) {
                    self.report_duplicate("a group", &name, first);
                }
                self.group_names.push(name.text);
                numbered += usize::from(tree.is_crowd);
                index += 1;
            }
        }
    }

    /// Shares a `CROWD`'s people, its points and its rate among its groups, as equally as can be.
    fn add_crowd(&mut self, script: &'a Script, tree: &tree::Group, mut whole: Group) {
        let count = Code::new(self, script).group_count(tree);
        if let Some(size) = whole.size.filter(|&size| size < count && size > 0) {
            let message = format!("{size} people cannot make {count} groups");
            self.report(
                Diagnostic::error("bad-value", tree.name.span, message)
                    .help("make SIZE larger, or GROUPS smaller"),
            );
        }
        whole.rate.iter_mut().for_each(|rate| rate.per_second /= count as f64);
        let mut points = match &mut whole.origin {
            Origin::Points(points) if whole.rate.is_none() => Some(std::mem::take(points).into_iter()),
            _ => None,
        };
        for ordinal in 0..count {
            let size = whole.size.map(|size| size / count + u64::from(ordinal < size % count));
            let own_points = points.as_mut().map(|points| points.take(size.unwrap_or(0) as usize).collect());
            let origin = own_points.map_or_else(|| whole.origin.clone(), Origin::Points);
            let name = self.group_names.get(self.program.scene.groups.len()).cloned().unwrap_or_default();
            self.program.scene.groups.push(Group { name, size, origin, ..whole.clone() });
        }
    }

    /// The groups that are there from the start must fit the limits together.
    pub(super) fn check_crowd_size(&mut self) {
        let (mut agents, mut bytes) = (0, 0);
        for group in self.program.scene.groups.iter().filter(|group| group.rate.is_none()) {
            let size = group.size.unwrap_or(0);
            agents += size;
            bytes += size
                * 8
                * match group.kind {
                    Some(Kind::Breed(breed)) => Some(breed),
                    _ => group.runs.map(|launch| launch.machine),
                }
                .map_or(0, |machine| self.program.frame_size(machine)) as u64;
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
    pub fn drawn(
        &mut self,
        id: Option<ExprId>,
        default: f64,
        what: &str,
        range: RangeInclusive<f64>,
    ) -> Expr {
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
                let point = |&id: &ExprId| Some((self.location(id)?, self.syntax(id).span));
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

    fn group_count(&mut self, tree: &tree::Group) -> u64 {
        tree.groups.and_then(|id| self.count_in(id, "GROUPS", 1..=limits::GROUPS)).unwrap_or(1)
    }

    fn check_leader(&mut self, tree: &tree::Group, group: &Group) {
        let number = group
            .traits
            .iter()
            .find_map(|given| if let Trait::Leader(index) = given { Some(index + 1) } else { None });
        let given = tree.traits.iter().find(|given| matches!(given.kind, tree::TraitKind::Leader(_)));
        if let (Some(number), Some(given), Some(size @ 1..)) = (number, given, group.parties.or(group.size))
            && number > size
        {
            let error = Diagnostic::error(
                "bad-value",
                given.span,
                format!("there is no member {number} among {size}"),
            );
            self.fail(error.help("LEADER says which member leads, counting from 1"));
        }
    }

    fn group_size(&mut self, tree: &tree::Group) -> Option<u64> {
        let points = tree.at.as_ref().map(|list| list.points.len() as u64);
        let Some(id) = tree.size else { return tree.rate.is_none().then_some(points.unwrap_or(1)) };
        let most = if tree.rate.is_some() { i64::MAX as u64 } else { limits::AGENTS };
        let size = self.count_in(id, "SIZE", 0..=most);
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
        tree.on.iter().for_each(|name| self.unit.mention(name.span, Word::Event));
        let on = tree.on.as_ref().map(|name| self.unit.event(&name.text) as u32);
        Some(Rate { per_second: per_second?, poisson: tree.poisson, from: from?, until: until?, on })
    }
}
