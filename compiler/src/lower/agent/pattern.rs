//! Patterns: which of their lines each member gets, and the breeds that those make.

use std::rc::Rc;

use crowdc_grammar::hpts::tree::{self, Members};
use crowdc_grammar::vic::tree::Group;
use crowdc_grammar::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use super::lineage::Ingredient;
use crate::agents::{Part, Pattern};
use crate::ir::{Expr, FunctionId, Host};
use crate::lower::Unit;
use crate::lower::code::{Code, Home, Variable};
use crate::{Type, limits};

pub(super) struct Line<'a> {
    tree: &'a tree::Casting,
    rule: Rule,
    /// A pattern among them gives only its attributes and sensors.
    pub types: Vec<Ingredient>,
    /// The pattern of the subgroup that its member leads.
    leads: Option<usize>,
    body: Option<FunctionId>,
}

/// Which members a line is for, counted from 1. A member gets them in this order.
#[derive(Copy, Clone, PartialEq)]
enum Rule {
    Default,
    Every { period: u64, first: u64 },
    One(u64),
}

impl Rule {
    fn fits(self, member: u64) -> bool {
        match self {
            Rule::Default => true,
            Rule::Every { period, first } => member >= first && (member - first).is_multiple_of(period),
            Rule::One(number) => member == number,
        }
    }
}

/// Each role's name and member.
fn roles<'a>(lines: &[Line<'a>]) -> impl Iterator<Item = (&'a Name, u64)> {
    lines.iter().filter_map(|line| match (&line.tree.members, line.rule) {
        (Members::One { role, .. }, Rule::One(number)) => Some((role.as_ref()?, number)),
        _ => None,
    })
}

fn highest(lines: &[Line]) -> u64 {
    lines.iter().map(|line| if let Rule::One(number) = line.rule { number } else { 0 }).max().unwrap_or(0)
}

/// After how many members the lines repeat, and with what period.
fn repetition(lines: &[Line]) -> (u64, u64) {
    lines.iter().fold((highest(lines), 1), |(start, common), line| {
        let Rule::Every { period, first } = line.rule else { return (start, common) };
        let (mut a, mut b) = (common, period);
        while b > 0 {
            (a, b) = (b, a % b);
        }
        (start.max(first.saturating_sub(period)), (common / a).saturating_mul(period))
    })
}

impl<'a> Unit<'a> {
    pub(super) fn read_pattern(&mut self, ty: usize) {
        let Some(tree) = self.agents.declared[ty].pattern else { return };
        if let Some(line) = tree.castings.get(limits::PATTERN_LINES) {
            let message = format!("`{}` has more than {} lines", tree.name.text, limits::PATTERN_LINES);
            let error = Diagnostic::error("too-large", line.span, message);
            self.report(error.help("say what members share with DEFAULT and EVERY"));
            self.excuse("import");
            return;
        }
        let mut lines: Vec<_> = tree.castings.iter().filter_map(|line| self.read_line(ty, line)).collect();
        lines.sort_by_key(|line| match line.rule {
            Rule::Default => 0,
            Rule::Every { .. } => 1,
            Rule::One(_) => 2,
        });
        let mut seen = FxHashMap::default();
        for (role, _) in roles(&lines) {
            seen.insert(&role.text, role.span)
                .into_iter()
                .for_each(|first| self.report_duplicate("a role", role, first));
        }
        self.agents.declared[ty].lines = Rc::new(lines);
    }

    /// `None` has been reported.
    fn read_line(&mut self, ty: usize, tree: &'a tree::Casting) -> Option<Line<'a>> {
        let mut code = Code::new(self, self.script_of(tree.span));
        let mut number = |id, what| code.count_in(id, what, 1..=limits::PATTERN_LENGTH);
        let rule = match tree.members {
            Members::Default => Rule::Default,
            Members::Every { period, first } => {
                let (period, first) = (number(period, "EVERY"), first.map(|id| number(id, "FROM")));
                Rule::Every { period: period?, first: first.unwrap_or(period)? }
            }
            Members::One { number: id, .. } => Rule::One(number(id, "MEMBER")?),
        };
        let mut line = Line {
            tree,
            rule,
            types: Vec::new(),
            leads: None,
            body: tree.body.as_ref().map(|_| self.reserve_function()),
        };
        for parent in &tree.types {
            let Some(mut found) = self.ingredient(parent) else {
                // Any name that is unknown from here on may be one of its attributes.
                self.excuse("import");
                continue;
            };
            if self.agents.declared[found.ty].pattern.is_some() {
                self.check_subgroup(ty, &line, found.ty, &parent.name);
                (found.weight, line.leads) = (None, Some(found.ty));
            }
            line.types.push(found);
        }
        Some(line)
    }

    /// A subgroup ends at its pattern's highest `MEMBER` number, and the group that it is in at the same.
    fn check_subgroup(&mut self, outer: usize, line: &Line, inner: usize, name: &Name) {
        let is_counted = |tree: &tree::Pattern| {
            tree.broken || tree.castings.iter().any(|it| matches!(it.members, Members::One { .. }))
        };
        let chain = format!("{} → {}", self.agents.name(outer).text, name.text);
        let (code, message, help) = if !matches!(line.rule, Rule::One(_)) {
            let message =
                format!("this pattern cannot end, as there is no last member that leads a subgroup: {chain}");
            ("endless-pattern", message, format!("name it in a MEMBER line, as in `MEMBER 1 {};`", name.text))
        } else if !self.agents.declared[inner].pattern.is_some_and(is_counted) {
            let message = format!("this subgroup cannot end, as its pattern has no MEMBER line: {chain}");
            ("endless-pattern", message, format!("give `{}` a line for its last member", name.text))
        } else if line.leads.is_some() {
            ("misplaced", "a member can lead only one subgroup".into(), "take one pattern out".into())
        } else {
            return;
        };
        self.report(Diagnostic::error(code, name.span, message).help(help));
    }

    /// A body has the attributes of its line's types, and of the lines that each of its members gets too.
    pub(super) fn lower_pattern_bodies(&mut self, ty: usize) {
        let (name, lines) = (self.agents.name(ty), self.agents.declared[ty].lines.clone());
        for (index, line) in lines.iter().enumerate() {
            let is_sure = |other: &&Line| match line.rule {
                Rule::One(number) => other.rule.fits(number),
                rule => other.rule == Rule::Default || other.rule == rule,
            };
            let types: Vec<_> =
                lines.iter().filter(is_sure).flat_map(|it| it.types.iter().copied()).collect();
            let lineage = self.mix(name, &types, None, line.tree.span);
            let Some((body, function)) = line.tree.body.as_ref().zip(line.body) else { continue };
            let size = self.end_of_attributes(lineage.knowledge.values().copied());
            self.program.agents.bodies.push((function, size as usize));
            let mut code = Code::new(self, self.script_of(body.span));
            code.owner = Some(Rc::new(lineage));
            for (number, (role, _)) in roles(&lines).enumerate() {
                code.host(Host::Role, [Expr::number(number)], role.span);
                let (member, slot) = (code.result(Type::Agent).word(), code.local(Type::Agent));
                code.store(slot.clone(), member);
                code.bind(
                    role,
                    Variable {
                        ty: Type::Agent,
                        span: role.span,
                        writable: true,
                        home: Home::Locals(vec![slot]),
                    },
                );
            }
            code.body_with_result(body, Type::Void);
            code.finish(function, format!("{}#{index}", name.text));
        }
    }

    /// Makes the breeds of a group's members, in its pattern and in those of all its subgroups. Gives an index
    /// into `Agents::patterns`. `None` has been reported.
    pub(super) fn instantiate(&mut self, ty: usize, group: &'a Group, size: Option<u64>) -> Option<u32> {
        let (first, mut types, mut done) = (self.program.agents.patterns.len(), vec![ty], 0);
        while let Some(&ty) = types.get(done) {
            let lines = self.agents.declared[ty].lines.clone();
            let (start, period) = repetition(&lines);
            let most =
                if done == 0 { size.unwrap_or(u64::MAX).max(highest(&lines)) } else { highest(&lines) };
            let count = start.saturating_add(period).min(most.max(1));
            if count > 2 * limits::PATTERN_LENGTH {
                let message = format!(
                    "the lines of `{}` do not repeat within {} members",
                    self.agents.name(ty).text,
                    limits::PATTERN_LENGTH
                );
                self.report(
                    Diagnostic::error("too-large", group.name.span, message)
                        .help("use fewer or smaller numbers after EVERY"),
                );
                return None;
            }
            let roles = roles(&lines).map(|(_, number)| number as usize - 1).collect();
            let mut pattern = Pattern {
                key: format!("{} OF {}", group.name.text, self.agents.name(ty).text),
                period: period.min(count) as usize,
                highest: highest(&lines) as usize,
                roles,
                ..Pattern::default()
            };
            let mut known = FxHashMap::default();
            for member in 1..=count {
                let fitting: Vec<_> =
                    (0..lines.len()).filter(|&index| lines[index].rule.fits(member)).collect();
                if !known.contains_key(&fitting) {
                    let own: Vec<_> = fitting.iter().map(|&index| &lines[index]).collect();
                    let leads = own.iter().rev().find_map(|line| line.leads).map(|inner| {
                        types.extend((!types.contains(&inner)).then_some(inner));
                        (first + types.iter().position(|&known| known == inner).unwrap_or(0)) as u32
                    });
                    pattern.parts.push(self.part(ty, &own, group, leads)?);
                    known.insert(fitting.clone(), pattern.parts.len() as u32 - 1);
                }
                pattern.members.push(known[&fitting]);
            }
            self.program.agents.patterns.push(pattern);
            done += 1;
        }
        Some(first as u32)
    }

    /// `None` has been reported.
    fn part(&mut self, ty: usize, lines: &[&Line<'a>], group: &'a Group, leads: Option<u32>) -> Option<Part> {
        if self.agents.breeds.len() + self.agents.unlowered.len() >= limits::BREEDS {
            let message = format!(
                "with `{}` the agents have more than {} mixes of types",
                group.name.text,
                limits::BREEDS
            );
            self.report(
                Diagnostic::error("too-large", group.name.span, message)
                    .help("use fewer lines, or PARTIES in place of many groups"),
            );
            return None;
        }
        let types: Vec<_> = lines.iter().flat_map(|line| line.types.iter().copied()).collect();
        let span = lines.last().map_or(self.agents.name(ty).span, |line| line.tree.span);
        let mut lineage = self.mix(self.agents.name(ty), &types, None, span);
        lineage.name =
            self.agents.name(types.iter().rfind(|it| it.weight.is_some()).map_or(ty, |last| last.ty));
        let names: Vec<_> = types.iter().map(|it| self.agents.name(it.ty).text.as_str()).collect();
        let key = format!("{} OF {}: {}", group.name.text, self.agents.name(ty).text, names.join(", "));
        let breed = self.add_breed(key, Rc::new(lineage), Some(group));
        self.program.machines[breed.0 as usize].is_root = true;
        Some(Part { breed, bodies: lines.iter().filter_map(|line| line.body).collect(), leads })
    }
}
