//! Gathers an object's declarations, with those of the templates that it uses, and blames a mistake
//! that a template's arguments cause on its `USE`.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::sobj::tree::{self, Member};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashSet;

use super::{Behavior, Scope, Thing, Written};
use crate::limits;
use crate::lower::Unit;
use crate::lower::symbols::in_tiers;
use crate::objects::ThingKind;

/// One `USE`.
#[derive(Copy, Clone)]
pub(super) struct Usage<'a> {
    pub template: &'a tree::Object,
    /// One for each parameter.
    pub arguments: &'a [ExprId],
    prefix: Option<&'a Name>,
    /// The scope in which it stands.
    pub outer: usize,
    span: Span,
}

impl Usage<'_> {
    pub fn parameter(&self, key: &str) -> Option<usize> {
        self.template.parameters.iter().position(|parameter| parameter.name.text.to_lowercase() == key)
    }
}

fn holds(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

impl<'a> Unit<'a> {
    pub(super) fn merge(&mut self, ty: usize, scope: usize, tree: &'a tree::Object) {
        for &(ref member, span) in &tree.members {
            let written = Written { member, span, scope };
            let declared = &self.object_types[ty];
            if declared.things.len()
                + declared.behaviors.len()
                + declared.fittings.len()
                + declared.scopes.len()
                > limits::MEMBERS
            {
                let name = &declared.tree.name;
                let message = format!("`{}` has more than {} declarations", name.text, limits::MEMBERS);
                return self.report(
                    Diagnostic::error("too-large", name.span, message).help("those of its templates count"),
                );
            }
            let before = self.diagnostics.len();
            match member {
                Member::Tags(names) => {
                    for name in names {
                        let (name, _) = self.passed_name(ty, scope, name);
                        let tag = self.declare_tag(&name);
                        self.object_types[ty].tags.push(tag);
                    }
                }
                Member::Blocks { .. } | Member::Line { .. } | Member::Passage { .. } => {
                    self.object_types[ty].fittings.push(written)
                }
                Member::Variable { declared, .. } => {
                    self.add_thing(ty, &declared.name, ThingKind::Variable, written)
                }
                Member::Position { declared, .. } => {
                    self.add_thing(ty, &declared.name, ThingKind::Position, written)
                }
                Member::Part { declared, .. } => self.add_thing(ty, &declared.name, ThingKind::Part, written),
                Member::Gesture { declared, .. } => {
                    self.add_thing(ty, &declared.name, ThingKind::Gesture, written)
                }
                Member::Command { declared, .. } => {
                    self.add_thing(ty, &declared.name, ThingKind::Command, written)
                }
                Member::Shape { name, .. } => self.add_thing(ty, name, ThingKind::Shape, written),
                Member::Sensor { name, .. } => self.add_thing(ty, name, ThingKind::Sensor, written),
                Member::Behavior(behavior) => self.add_behavior(ty, scope, behavior),
                Member::Use { template, arguments, prefix } => {
                    self.add_use(ty, template, arguments, prefix.as_ref(), written);
                    continue;
                }
            }
            self.blame(ty, scope, before);
        }
    }

    /// What a name is called in its own scope, and in each one around that.
    fn spellings(&self, ty: usize, scope: usize, name: &Name) -> Vec<(usize, String)> {
        let outward = |(scope, text): &(usize, String)| {
            let usage = self.object_types[ty].scopes[*scope].usage?;
            Some((usage.outer, usage.prefix.map_or(text.clone(), |prefix| format!("{}_{text}", prefix.text))))
        };
        std::iter::successors(Some((scope, name.text.clone())), outward).collect()
    }

    fn report_clash(&mut self, what: &str, name: &Name, first: Span, is_used: bool) {
        let error = Diagnostic::error(
            "duplicate-name",
            name.span,
            format!("there is already {what} `{}`", name.text),
        );
        let help = if is_used {
            "give the template's names a prefix: `USE … AS prefix`"
        } else {
            "rename one of them, or take it out"
        };
        let error = if first == name.span { error } else { error.related(first, "the first one is here") };
        self.report(error.help(help));
    }

    fn add_thing(&mut self, ty: usize, name: &Name, kind: ThingKind, written: Written<'a>) {
        let spellings = self.spellings(ty, written.scope, name);
        let declared = &mut self.object_types[ty];
        let taken = spellings
            .iter()
            .find_map(|(scope, text)| declared.scopes[*scope].things.get(&text.to_lowercase()).copied());
        let name =
            Name { text: spellings.last().map_or(String::new(), |(_, text)| text.clone()), span: name.span };
        let index = match taken {
            // Commands of one name run together.
            Some(index) if kind == ThingKind::Command && declared.things[index].kind == kind => index,
            Some(index) => {
                let first = &declared.things[index];
                let (what, span) = (super::a_kind(first.kind), first.name.span);
                return self.report_clash(what, &name, span, written.scope > 0);
            }
            None => {
                declared.things.push(Thing { name, kind, written: Vec::new(), variable: None });
                declared.things.len() - 1
            }
        };
        declared.things[index].written.push(written);
        for (scope, text) in spellings {
            declared.scopes[scope].things.insert(text.to_lowercase(), index);
        }
    }

    fn add_behavior(&mut self, ty: usize, scope: usize, tree: &'a tree::Behavior) {
        let spellings = self.spellings(ty, scope, &tree.name);
        let declared = &mut self.object_types[ty];
        let name = Name {
            text: spellings.last().map_or(String::new(), |(_, text)| text.clone()),
            span: tree.name.span,
        };
        let mut taken = None;
        for (scope, text) in spellings {
            let index = *declared.scopes[scope]
                .behaviors
                .entry(text.to_lowercase())
                .or_insert(declared.behaviors.len());
            taken = taken.or(declared.behaviors.get(index).map(|first| first.name.span));
        }
        declared.behaviors.push(Behavior {
            name: name.clone(),
            tree,
            scope,
            parameters: None,
            routines: Vec::new(),
        });
        if let Some(first) = taken {
            self.report_clash("a behaviour", &name, first, scope > 0);
        }
    }

    fn add_use(
        &mut self,
        ty: usize,
        name: &Name,
        arguments: &'a [ExprId],
        prefix: Option<&'a Name>,
        written: Written<'a>,
    ) {
        let outer = written.scope;
        let found = in_tiers(&self.symbols.templates, self.object_types[ty].scopes[outer].script, &name.text);
        self.refer(name.span, found.map(|(_, span)| span));
        let Some((script, template)) = found.map(|(index, _)| self.templates[index]) else {
            let error = Diagnostic::error(
                "unknown-template",
                name.span,
                format!("there is no template `{}`", name.text),
            )
            .help("declare it with TEMPLATE, or IMPORT the file that does");
            self.report_unknown(&name.text, error, |unit| {
                unit.symbols.templates.iter().flat_map(|names| names.words()).collect()
            });
            // Any name that is unknown from here on may be one of its own.
            return self.excuse("import");
        };
        if self.demanded.iter().any(|link| link.span == template.name.span) {
            let message = format!("a template cannot use itself: {}", self.cycle_through(&template.name));
            return self.report(Diagnostic::error("cycle", name.span, message).help("take one USE out"));
        }
        if arguments.len() != template.parameters.len() {
            if !template.broken {
                self.report_argument_count(template, arguments.len(), written.span);
            }
            return self.excuse("import");
        }
        let scopes = &mut self.object_types[ty].scopes;
        let usage = Some(Usage { template, arguments, prefix, outer, span: written.span });
        scopes.push(Scope { script, things: Default::default(), behaviors: Default::default(), usage });
        let scope = scopes.len() - 1;
        self.on_demand(&template.name, |unit| unit.merge(ty, scope, template));
    }

    fn report_argument_count(&mut self, template: &tree::Object, given: usize, span: Span) {
        let (name, wanted) = (&template.name.text, template.parameters.len());
        let noun = if wanted == 1 { "argument" } else { "arguments" };
        let mut message = format!("`{name}` takes {wanted} {noun}, not {given}");
        if let Some(missing) = template.parameters.get(given) {
            message += &format!("; next it asks \"{}\"", missing.prompt);
        }
        let names: Vec<_> =
            template.parameters.iter().map(|parameter| parameter.name.text.as_str()).collect();
        self.report(
            Diagnostic::error("argument-count", span, message)
                .help(format!("it is `{name}({})`", names.join(", "))),
        );
    }

    /// The name that a template's parameter stands for, and the scope in which that is written.
    pub(super) fn passed_name(&mut self, ty: usize, scope: usize, name: &Name) -> (Name, usize) {
        let passed = self.object_types[ty].scopes[scope].usage.and_then(|usage| {
            let index = usage.parameter(&name.text.to_lowercase())?;
            self.refer(name.span, Some(usage.template.parameters[index].name.span));
            let script = self.object_types[ty].scopes[usage.outer].script;
            let syntax = &script.tree.expressions()[usage.arguments[index]];
            let ExprKind::Name(text) = &syntax.kind else { return None };
            Some(self.passed_name(ty, usage.outer, &Name { text: text.clone(), span: syntax.span }))
        });
        passed.unwrap_or_else(|| (name.clone(), scope))
    }

    /// Types that do not fit on a line are put down to the first parameter that it names, if they involve no
    /// other. The counts are of the diagnostics and the named parameters before that line.
    pub(super) fn suspect_parameter(&mut self, line: Span, reported: usize, named: usize) {
        let found = self.diagnostics.iter().skip(reported);
        for found in found.filter(|found| found.code == "type-mismatch" && holds(line, found.span)) {
            let own = || self.named_parameters[named..].iter().filter(|(used, _)| holds(line, *used));
            let suspect = own().find(|(used, _)| holds(found.span, *used)).or(own().next());
            let suspect = suspect.map(|&(_, declared)| (found.span, declared));
            self.named_parameters.extend(suspect);
        }
    }

    /// Moves what has been reported since `first`, of text in that scope, to the `USE` that brought it in.
    pub(super) fn blame(&mut self, ty: usize, scope: usize, first: usize) {
        let scopes = &self.object_types[ty].scopes;
        let usages = || std::iter::successors(scopes[scope].usage, |usage| scopes[usage.outer].usage);
        let mut blamed = FxHashSet::default();
        for mut found in self.diagnostics.split_off(first.min(self.diagnostics.len())) {
            let mut asked = None;
            for usage in usages() {
                let (template, expressions) = (usage.template, scopes[usage.outer].script.tree.expressions());
                if holds(template.span, found.span) {
                    let named = self.named_parameters.iter().rev().find(|(used, _)| holds(found.span, *used));
                    let index = named.and_then(|(_, declared)| {
                        template.parameters.iter().position(|it| it.name.span == *declared)
                    });
                    found.related.push((found.span, "it shows here, in the template".into()));
                    // That was advice for the template's author.
                    found.help = found.help.filter(|_| index.is_none());
                    found.span = index.map_or(usage.span, |index| expressions[usage.arguments[index]].span);
                }
                let argument = usage.arguments.iter().position(|&id| holds(expressions[id].span, found.span));
                asked = argument.map(|index| (template, &template.parameters[index])).or(asked);
            }
            if let Some((template, parameter)) = asked.filter(|(_, it)| !found.message.contains(&it.prompt)) {
                found.message += &format!("; `{}` asks \"{}\"", template.name.text, parameter.prompt);
                found.label = Some(format!("this is its `{}`", parameter.name.text));
            }
            // A wrong argument shows on each line that uses it, and once is enough.
            if asked.is_none() || blamed.insert((found.span.file.0, found.span.start)) {
                self.diagnostics.push(found);
            }
        }
    }
}
