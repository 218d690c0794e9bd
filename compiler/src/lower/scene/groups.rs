//! Groups and sources.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree;
use crowdc_grammar::{Diagnostic, Name};

use super::floor_plan::FloorPlan;
use super::scenarios::lower_launch;
use super::traits::{lower_amount, lower_trait};
use super::vehicles::lower_vehicles;
use crate::agents::Kind;
use crate::crowd::{Crowd, Trait};
use crate::input::scripts::Script;
use crate::ir::Register;
use crate::lower::agent::archetypes::Archetypes;
use crate::lower::code::Code;
use crate::lower::context::reporter::Reporter;
use crate::lower::context::unit::Unit;
use crate::notes::Word;
use crate::scene::{Avoided, Group, Origin, Rate, Scene};
use crate::{Program, limits};

pub struct GroupLowering<'g, 'a> {
    pub plan: &'g FloorPlan,
    pub archetypes: &'g mut Archetypes<'a>,
    /// The name of each group, with a `CROWD`'s counted one by one.
    pub names: Vec<String>,
    pub groups: Vec<Group>,
}

impl<'a> GroupLowering<'_, 'a> {
    pub fn lower_group(&mut self, unit: &mut Unit<'a>, script: &'a Script, tree: &'a tree::Group) {
        let vehicles =
            tree.vehicles.as_ref().map(|vehicles| Box::new(lower_vehicles(unit, script, tree, vehicles)));
        let usual_speed = vehicles.as_ref().map_or(Scene::DEFAULT_SPEED, |it| it.measures.kind.usual_speed());
        let draw_body = unit.program.reserve_function();
        let mut code = Code::new(unit, script);
        let speed = code.drawn(tree.speed, usual_speed, "SPEED", limits::SPEED);
        let radius = code.drawn(tree.radius, Scene::DEFAULT_RADIUS, "RADIUS", limits::RADIUS);
        code.store(Register::First, speed);
        code.store(Register::Second, radius);
        code.finish(draw_body, format!("{}.body", tree.name.text));

        let draw_style = tree.headway.or(tree.spacing).filter(|_| vehicles.is_none()).map(|_| {
            let function = unit.program.reserve_function();
            let mut code = Code::new(unit, script);
            let headway = code.drawn(tree.headway, Scene::DEFAULT_HEADWAY, "HEADWAY", limits::HEADWAY);
            let spacing = code.drawn(tree.spacing, 1.0, "SPACING", limits::SPACING);
            code.store(Register::First, headway);
            code.store(Register::Second, spacing);
            code.finish(function, format!("{}.style", tree.name.text));
            function
        });

        let mut code = Code::new(unit, script);
        let origin = self.origin(&mut code, tree);
        let rate = tree.rate.as_ref().and_then(|rate| lower_rate(&mut code, rate));
        let size = group_size(&mut code, tree);
        if rate.as_ref().is_some_and(|rate| rate.per_second == 0.0) && size != Some(0) {
            let message = format!("nobody of `{}` comes, as its RATE is 0", tree.name.text);
            unit.reporter.report(
                Diagnostic::warning("bad-value", tree.name.span, message)
                    .help("without RATE all are there from the start"),
            );
        }
        let runs = tree
            .runs
            .as_ref()
            .filter(|_| tree.of.is_none())
            .and_then(|call| lower_launch(unit, script, call, format!("{}.RUNS", tree.name.text)));
        let parties =
            tree.parties.and_then(|id| Code::new(unit, script).count_in(id, "PARTIES", 1..=limits::AGENTS));
        let kind = self.archetypes.kind_of_group(unit, tree, parties.or(size));
        let mut code = Code::new(unit, script);
        let share = || 0.0..=1.0;
        let traits = tree.traits.iter().filter_map(|given| lower_trait(&mut code, given)).collect();
        let domination = tree.domination.map(|id| lower_amount(&mut code, id, "DOMINATION", share()));
        let mut relationships = Vec::new();
        for (name, id) in &tree.relationships {
            let other = code.unit.symbols.resolve_group(name, &mut code.unit.reporter);
            let liking = lower_amount(&mut code, *id, "RELATIONSHIP", share());
            if let Some(other) = other {
                relationships.push((other, liking));
            }
        }
        let memory = tree.memory.and_then(|id| code.count_in(id, "MEMORY", 0..=limits::MEMORY));
        let group = Group {
            name: tree.name.text.clone(),
            span: tree.name.span,
            cohort: self.groups.len(),
            parties,
            kind,
            traits,
            domination,
            relationships,
            memory: memory.map_or(Crowd::USUAL_MEMORY, |count| count as usize),
            size,
            origin,
            rate,
            draw_body,
            draw_style,
            avoids: self.avoided(&mut code, &tree.avoids),
            vehicles,
            runs,
        };
        if let (Some(Kind::Pattern(..)), Some(of), Some(_)) = (group.kind, &tree.of, &group.vehicles) {
            let error = Diagnostic::error("misplaced", of.span, "vehicles cannot be OF a pattern");
            code.fail(error.help("give them an agent type"));
        }
        check_leader(&mut code, tree, &group);
        if tree.is_crowd { self.add_crowd(unit, script, tree, group) } else { self.groups.push(group) }
    }

    fn avoided(&self, code: &mut Code, names: &[Name]) -> Avoided {
        let mut avoided = Avoided::default();
        for name in names {
            let kinds = [("stairs", false), ("escalators", true)];
            let has_belt =
                kinds.iter().find(|kind| name.text.eq_ignore_ascii_case(kind.0)).map(|kind| kind.1);
            let flights = (0..).zip(&self.plan.stairs).filter(|(_, it)| Some(it.belt.is_some()) == has_belt);
            avoided.stairs.extend(flights.map(|(index, _)| index));
            if has_belt.is_some() && code.unit.symbols.tags.get(&name.text).is_none() {
                continue;
            }
            let help = "a group avoids `stairs`, `escalators`, or a TAG of objects, places or stairs";
            if let Some(tag) = code.unit.symbols.resolve_tag(name, help, &mut code.unit.reporter) {
                let tag = &code.unit.program.scene.tags[tag as usize];
                avoided.stairs.extend(&tag.stairs);
                avoided.objects.extend(&tag.objects);
                avoided.places.extend(&tag.places);
            }
        }
        for list in [&mut avoided.stairs, &mut avoided.objects, &mut avoided.places] {
            list.sort_unstable();
            list.dedup();
        }
        avoided
    }

    /// Shares a `CROWD`'s people, its points and its rate among its groups, as equally as can be.
    fn add_crowd(&mut self, unit: &mut Unit<'a>, script: &'a Script, tree: &tree::Group, mut whole: Group) {
        let count = group_count(&mut Code::new(unit, script), tree);
        if let Some(size) = whole.size.filter(|&size| size < count && size > 0) {
            let message = format!("{size} people cannot make {count} groups");
            unit.reporter.report(
                Diagnostic::error("bad-value", tree.name.span, message)
                    .help("make SIZE larger, or GROUPS smaller"),
            );
        }
        if let Some(rate) = &mut whole.rate {
            rate.per_second /= count as f64;
        }
        let mut points = match &mut whole.origin {
            Origin::Points(points) if whole.rate.is_none() => Some(std::mem::take(points).into_iter()),
            _ => None,
        };
        for ordinal in 0..count {
            let size = whole.size.map(|size| size / count + u64::from(ordinal < size % count));
            let own_points = points.as_mut().map(|points| points.take(size.unwrap_or(0) as usize).collect());
            let origin = own_points.map_or_else(|| whole.origin.clone(), Origin::Points);
            let name = self.names.get(self.groups.len()).cloned().unwrap_or_default();
            self.groups.push(Group { name, size, origin, ..whole.clone() });
        }
    }

    fn origin(&self, code: &mut Code<'_, 'a>, tree: &tree::Group) -> Origin {
        match (&tree.place, &tree.at) {
            (None, None) => Origin::Anywhere,
            (None, Some(list)) => {
                let point = |&id: &ExprId| Some((self.plan.location(code, id)?, code.syntax(id).span));
                Origin::Points(list.points.iter().filter_map(point).collect())
            }
            (Some(place), None) => code
                .unit
                .symbols
                .resolve_place(place, &mut code.unit.reporter)
                .map_or(Origin::Anywhere, Origin::Place),
            (Some(place), Some(list)) => {
                let error =
                    Diagnostic::error("misplaced", list.span, "a group is either IN a place or AT points");
                code.fail(error.related(place.span, "it is in this place").help("take one out"));
                Origin::Anywhere
            }
        }
    }
}

/// Checks that the groups that are there from the start fit the limits together.
pub fn check_crowd_size(program: &Program, reporter: &mut Reporter) {
    let mut agents = 0;
    let mut bytes = 0;
    for group in program.scene.groups.iter().filter(|group| group.rate.is_none()) {
        let size = group.size.unwrap_or(0);
        agents += size;
        let machine = match group.kind {
            Some(Kind::Archetype(archetype)) => Some(archetype),
            _ => group.runs.map(|launch| launch.machine),
        };
        let words = machine.map_or(0, |machine| program.frame_size(machine));
        bytes += size * 8 * words as u64;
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
        return reporter
            .report(Diagnostic::error("too-large", group.span, message).help("make the groups smaller"));
    }
}

/// Declares the groups' names, and gives them in order. A `CROWD`'s depend on a constant, but come before any other
/// code.
pub fn declare_groups(unit: &mut Unit) -> Vec<String> {
    let mut names = Vec::new();
    let mut numbered = 0;
    for (script, item) in unit.scripts.vic_items() {
        let tree::Item::Group(tree) = item else { continue };
        for _ in 0..group_count(&mut Code::new(unit, script), tree) {
            let text = if tree.is_crowd { format!("GROUP_{numbered}") } else { tree.name.text.clone() };
            let name = Name { text, span: tree.name.span };
            if let Some(first) = unit.symbols.groups.declare(&name, names.len()) {
                unit.reporter.report_duplicate("a group", &name, first);
            }
            names.push(name.text);
            numbered += usize::from(tree.is_crowd);
        }
    }
    names
}

fn group_count(code: &mut Code, tree: &tree::Group) -> u64 {
    tree.groups.and_then(|id| code.count_in(id, "GROUPS", 1..=limits::GROUPS)).unwrap_or(1)
}

fn check_leader(code: &mut Code, tree: &tree::Group, group: &Group) {
    let number = group
        .traits
        .iter()
        .find_map(|given| if let Trait::Leader(index) = given { Some(index + 1) } else { None });
    let given = tree.traits.iter().find(|given| matches!(given.kind, tree::TraitKind::Leader(_)));
    if let (Some(number), Some(given), Some(size @ 1..)) = (number, given, group.parties.or(group.size))
        && number > size
    {
        let error =
            Diagnostic::error("bad-value", given.span, format!("there is no member {number} among {size}"));
        code.fail(error.help("LEADER says which member leads, counting from 1"));
    }
}

fn group_size(code: &mut Code, tree: &tree::Group) -> Option<u64> {
    let points = tree.at.as_ref().map(|list| list.points.len() as u64);
    if let Some(tree::Rate { on: Some(event), reopens: true, .. }) = &tree.rate
        && tree.size.is_none()
        && !tree.broken
    {
        let message = format!("`{}` has no SIZE, so it would never shut again", tree.name.text);
        let error = Diagnostic::error("missing-part", event.span, message);
        code.fail(error.help("say how many come each time, as in `SIZE 40`"));
    }
    let Some(id) = tree.size else { return tree.rate.is_none().then_some(points.unwrap_or(1)) };
    let most = if tree.rate.is_some() { i64::MAX as u64 } else { limits::AGENTS };
    let size = code.count_in(id, "SIZE", 0..=most);
    if let (Some(size), Some(points), None) = (size, points, &tree.rate)
        && size != points
    {
        let message = format!("`{}` has a SIZE of {size}, and {points} to stand AT", tree.name.text);
        let error = Diagnostic::error("bad-value", code.syntax(id).span, message);
        code.fail(error.help("AT takes one point for each member; or put the group IN a place"));
    }
    size.or(Some(0))
}

fn lower_rate(code: &mut Code, tree: &tree::Rate) -> Option<Rate> {
    let from_zero = || 0.0..=f64::INFINITY;
    let per_second = code.number_in(tree.per_second, "RATE", 0.0..=1e12);
    let from = tree.from.map_or(Some(0.0), |id| code.number_in(id, "FROM", from_zero()));
    let until = tree
        .until
        .map_or(Some(f64::INFINITY), |id| code.number_in(id, "UNTIL", from.unwrap_or(0.0)..=f64::INFINITY));
    if let Some(name) = &tree.on {
        code.unit.reporter.mention(name.span, Word::Event);
    }
    let on = tree.on.as_ref().map(|name| code.unit.pools.event(&name.text) as u32);
    Some(Rate {
        per_second: per_second?,
        poisson: tree.poisson,
        from: from?,
        until: until?,
        on,
        reopens: tree.reopens,
    })
}
