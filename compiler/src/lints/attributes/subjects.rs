//! Says which variable an expression reads, and when two expressions mean the same agent.

use std::collections::BTreeMap;

use crowdc_grammar::expression::{ExprId, ExprKind, Expressions};
use crowdc_grammar::hpts::tree as hpts;
use crowdc_grammar::sobj::tree::{self as sobj, Behavior, Command, Line, Member};

use crate::Span;
use crate::analysis::Analysis;

/// Two expressions are taken for the same agent if they read the same variable and are spelt alike.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    variable: Option<Span>,
    spelling: String,
}

/// Stretches of text that do not overlap, each with the span of the name of its declaration.
#[derive(Default)]
pub struct Stretches(pub BTreeMap<Span, Span>);

impl Stretches {
    pub fn around(&self, text: Span) -> Option<Span> {
        let (&stretch, &name) = self.0.range(..=Span { end: u32::MAX, ..text }).next_back()?;
        contains(stretch, text).then_some(name)
    }
}

pub struct Subjects<'s> {
    analysis: &'s Analysis<'s>,
    /// The machines and the behaviours. In each, `self` counts as a variable that is declared at its name.
    pub selves: Stretches,
}

impl<'s> Subjects<'s> {
    pub fn new(analysis: &'s Analysis) -> Subjects<'s> {
        let mut selves = Stretches::default();
        for machine in machines(analysis) {
            let after =
                machine.transitions.iter().map(|it| it.span).filter(|it| !contains(machine.span, *it));
            selves.0.extend(after.chain([machine.span]).map(|text| (text, machine.name.span)));
        }
        for behavior in behaviors(analysis) {
            selves.0.extend(extent(&behavior.body).map(|text| (text, behavior.name.span)));
        }
        Subjects { analysis, selves }
    }

    /// Where the variable is declared that an expression reads. A function counts as a variable that holds its result.
    pub fn variable(&self, expressions: &Expressions, id: ExprId) -> Option<Span> {
        let expression = &expressions[id];
        match &expression.kind {
            ExprKind::Name(word) => {
                let own = || self.selves.around(expression.span).filter(|_| word == "self");
                self.analysis.declaration_of(expression.span).or_else(own)
            }
            ExprKind::Field { field: name, .. } | ExprKind::Call { callee: name, .. } => {
                self.analysis.declaration_of(name.span)
            }
            ExprKind::Index { base, .. } => self.variable(expressions, *base),
            _ => None,
        }
    }

    pub fn subject(&self, expressions: &Expressions, id: ExprId) -> Subject {
        if let ExprKind::Assign { target, .. } = expressions[id].kind {
            return self.subject(expressions, target);
        }
        let text = self.text(expressions[id].span).trim_start_matches('(').trim_start_matches("self.");
        let spelling = text.chars().filter(|letter| !letter.is_whitespace() && !"()".contains(*letter));
        Subject { variable: self.variable(expressions, id), spelling: spelling.collect() }
    }

    /// The `self` of the machine or behaviour in which some text stands.
    pub fn own(&self, text: Span) -> Subject {
        Subject { variable: self.selves.around(text), spelling: "self".into() }
    }

    pub fn text(&self, span: Span) -> &'s str {
        &self.analysis.sources[span.file.0 as usize].text[span.start as usize..span.end as usize]
    }
}

pub fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

/// Each machine's own text, in the order of the program's machines.
pub fn machines<'a>(analysis: &Analysis<'a>) -> impl Iterator<Item = &'a hpts::Machine> {
    analysis.machines.iter().filter_map(|merged| merged.sources.last().copied())
}

pub fn behaviors<'a>(analysis: &Analysis<'a>) -> Vec<&'a Behavior> {
    let mut behaviors = Vec::new();
    for (_, item) in analysis.scripts.sobj_items() {
        let (sobj::Item::Object(object) | sobj::Item::Template(object)) = item else { continue };
        for (member, _) in &object.members {
            if let Member::Behavior(behavior) = member {
                behaviors.push(behavior);
            }
        }
    }
    behaviors
}

/// The blocks of lines directly inside a line.
pub fn blocks_of(line: &Line) -> [&[Line]; 2] {
    match &line.command {
        Command::If { then, otherwise, .. } => [then, otherwise],
        Command::While { body, .. } | Command::OnCancel(body) => [body, &[]],
        _ => [&[], &[]],
    }
}

/// From the first of the lines to the last line inside them.
pub fn extent(lines: &[Line]) -> Option<Span> {
    let last = lines.last()?;
    let inner = blocks_of(last).into_iter().rev().find_map(extent);
    Some(lines[0].span.to(inner.unwrap_or(last.span)))
}
