//! What groups are given: emotions, statuses, goals and behaviours, and the crowd's shares of them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree::{self, Behaviour, Goal, Item, TraitKind};
use crowdc_grammar::{Diagnostic, Name, Span};

use crate::crowd::{Amount, Crowd, Errand, Formation, Keyframe, Share, Task, Trait};
use crate::ir::{Expr, Register};
use crate::lower::Unit;
use crate::lower::code::Code;
use crate::notes::Word;

const KEYFRAME_SECONDS: f64 = 2.0;

impl Unit<'_> {
    pub(super) fn declare_emotions(&mut self) {
        let lists = self
            .scene_items()
            .filter_map(|(_, item)| if let Item::Emotions(names) = item { Some(names) } else { None });
        let mut first: Option<&Vec<Name>> = None;
        for names in lists {
            let error = match first {
                Some(first) => {
                    Diagnostic::error("duplicate-name", names[0].span, "the emotions have been named already")
                        .related(first[0].span, "here")
                }
                None if names.len() < 2 => {
                    Diagnostic::error("missing-part", names[0].span, "there must be two emotions or more")
                        .help("list them from the lowest to the highest")
                }
                None => {
                    first = Some(names);
                    continue;
                }
            };
            self.report(error);
        }
        let names = first.map_or(&[][..], Vec::as_slice);
        let mut seen = crate::lower::symbols::SceneNames::default();
        for name in names {
            if let Some(first) = seen.declare(name, 0) {
                self.report_duplicate("an emotion", name, first);
            }
        }
        self.program.crowd.idle_actions = Crowd::IDLE_ACTIONS.map(|name| self.string(name) as u32);
        let given = names.iter().map(|name| name.text.clone());
        self.program.crowd.emotions =
            if names.is_empty() { Crowd::EMOTIONS.map(String::from).into() } else { given.collect() };
    }

    pub fn emotion(&self, word: &str) -> Option<u32> {
        let word = word.to_lowercase();
        self.program
            .crowd
            .emotions
            .iter()
            .position(|name| name.to_lowercase() == word)
            .map(|index| index as u32)
    }

    /// `None` has been reported.
    pub fn resolve_emotion(&mut self, word: &str, span: Span) -> Option<u32> {
        let found = self.emotion(word).inspect(|_| self.mention(span, Word::Emotion));
        if found.is_none() {
            let error = Diagnostic::error("unknown-emotion", span, format!("there is no emotion `{word}`"))
                .help(format!("they are {}", self.program.crowd.emotions.join(", ")));
            self.report_unknown(word, error, |unit| unit.program.crowd.emotions.clone());
        }
        found
    }

    /// Statuses need no declaration.
    pub fn status(&mut self, word: &str) -> usize {
        *self.statuses.entry(word.to_lowercase()).or_insert_with(|| {
            self.program.crowd.statuses.push(word.into());
            self.program.crowd.statuses.len()
        })
    }
}

impl Code<'_, '_> {
    /// `None` has been reported.
    pub(super) fn resolve_place(&mut self, name: &Name) -> Option<u32> {
        self.unit.refer(name.span, self.unit.symbols.places.span(&name.text));
        let Some(index) = self.unit.symbols.places.get(&name.text) else {
            let error =
                Diagnostic::error("unknown-place", name.span, format!("there is no place `{}`", name.text))
                    .help(format!("declare it, as in `{} REGION (0 0) (4 2)`", name.text));
            self.unit.report_unknown(&name.text, error, |unit| unit.symbols.places.words().collect());
            return None;
        };
        Some(index as u32)
    }

    /// A place that is walked to. `None` has been reported.
    pub(super) fn resolve_goal(&mut self, name: &Name) -> Option<u32> {
        self.resolve_place(name)
            .inspect(|&index| self.unit.program.scene.places[index as usize].named_in_code = true)
    }

    /// `None` has been reported.
    pub(super) fn resolve_group(&mut self, name: &Name) -> Option<u32> {
        let found = self.unit.symbols.groups.get(&name.text);
        self.unit.refer(name.span, self.unit.symbols.groups.span(&name.text));
        if found.is_none() {
            let error =
                Diagnostic::error("unknown-group", name.span, format!("there is no group `{}`", name.text))
                    .help("declare it with GROUP; a CROWD's are GROUP_0, GROUP_1 and so on");
            self.unit.report_unknown(&name.text, error, |unit| unit.symbols.groups.words().collect());
        }
        found.map(|index| index as u32)
    }

    pub(super) fn amount(&mut self, id: ExprId, what: &str, range: RangeInclusive<f64>) -> Amount {
        let span = self.syntax(id).span;
        let mut code = Code::new(self.unit, self.script);
        let (effects, value) = code.captured(|code| code.drawn(Some(id), 0.0, what, range));
        if let (Expr::Float(fixed), true) = (&value, effects.is_empty()) {
            return Amount::Fixed(*fixed);
        }
        let function = code.unit.reserve_function();
        let mark = code.unit.mark([span]);
        code.unit.program.crowd.draws.push((function, mark, span));
        code.append(effects);
        code.store(Register::First, value);
        code.finish(function, what.into());
        Amount::Drawn(function, span)
    }

    pub(super) fn keyframe(&mut self, tree: &tree::Keyframe) -> Keyframe {
        let seconds = tree.duration.map(|id| self.amount(id, "DURATION", 0.0..=f64::INFINITY));
        Keyframe {
            name: self.unit.string(&tree.name.text) as u32,
            seconds: seconds.unwrap_or(Amount::Fixed(KEYFRAME_SECONDS)),
        }
    }

    /// `None` has been reported.
    pub(super) fn given_trait(&mut self, tree: &tree::Trait) -> Option<Trait> {
        Some(match &tree.kind {
            TraitKind::Emotion(name) => Trait::Emotion(self.unit.resolve_emotion(&name.text, name.span)?),
            TraitKind::Status(name) => {
                self.unit.mention(name.span, Word::Status);
                Trait::Status(self.unit.status(&name.text) as u32)
            }
            TraitKind::Leader(None) => Trait::Leader(0),
            TraitKind::Leader(Some(id)) => {
                Trait::Leader(self.count_in(*id, "LEADER", 1..=crate::limits::AGENTS)? - 1)
            }
            TraitKind::Goals(goals) => Trait::Goals(Arc::new(self.goals(goals))),
            TraitKind::Behaviour(behaviour, true) => self.behaviour_on(behaviour, tree.span)?,
            TraitKind::Behaviour(behaviour, false) => match behaviour {
                Behaviour::Flocking => Trait::Flocking(false),
                Behaviour::Following { .. } => Trait::Following(None),
                Behaviour::GoalChanging => Trait::GoalChanging(false),
                Behaviour::Attraction { .. } => Trait::Attraction(None),
                Behaviour::Repulsion { target } => {
                    Trait::Repulsion(target.as_ref().and_then(|name| self.resolve_place(name)), false)
                }
                Behaviour::Split => Trait::Split(false),
                Behaviour::Adaptability => Trait::Adaptability(false),
                Behaviour::SafeWandering => Trait::SafeWandering(false),
                Behaviour::Formation(_) => Trait::Formation(None),
            },
        })
    }

    fn behaviour_on(&mut self, behaviour: &Behaviour, span: Span) -> Option<Trait> {
        let (what, form) = match behaviour {
            Behaviour::Flocking => return Some(Trait::Flocking(true)),
            Behaviour::Split => return Some(Trait::Split(true)),
            Behaviour::Adaptability => return Some(Trait::Adaptability(true)),
            Behaviour::SafeWandering => return Some(Trait::SafeWandering(true)),
            Behaviour::Formation(Some(shape)) => {
                return Some(Trait::Formation(Some(match shape {
                    tree::Formation::Line => Formation::Line,
                    tree::Formation::Column => Formation::Column,
                    tree::Formation::Wedge => Formation::Wedge,
                    tree::Formation::Circle => Formation::Circle,
                })));
            }
            Behaviour::GoalChanging => {
                if !self.unit.program.crowd.sociology {
                    let warning = Diagnostic::warning(
                        "no-effect",
                        span,
                        "GOAL_CHANGING does nothing without sociological effects",
                    );
                    self.unit.report(warning.help("add `SET SOCIOLOGICAL_EFFECTS ON`"));
                }
                return Some(Trait::GoalChanging(true));
            }
            Behaviour::Following { target: Some(group), temporary } => {
                return Some(Trait::Following(Some((self.resolve_group(group)?, *temporary))));
            }
            Behaviour::Attraction { target: Some(place), look_at } => {
                let look_at = look_at.as_ref().and_then(|name| self.resolve_place(name));
                return Some(Trait::Attraction(Some((self.resolve_place(place)?, look_at))));
            }
            Behaviour::Repulsion { target: Some(place) } => {
                return Some(Trait::Repulsion(Some(self.resolve_place(place)?), true));
            }
            Behaviour::Formation(None) => ("shape", "FORMATION LINE`, `COLUMN`, `WEDGE` or `CIRCLE"),
            Behaviour::Following { .. } => ("TARGET", "FOLLOWING TARGET group"),
            Behaviour::Attraction { .. } => ("TARGET", "ATTRACTION TARGET place"),
            Behaviour::Repulsion { .. } => ("TARGET", "REPULSION TARGET place"),
        };
        self.fail(
            Diagnostic::error("missing-part", span, format!("this behaviour needs a {what}"))
                .help(format!("write `{form}`")),
        );
        None
    }

    fn goals(&mut self, goals: &[(Goal, Span)]) -> Errand {
        let mut errand = Errand::default();
        for (index, (goal, span)) in goals.iter().enumerate() {
            match goal {
                Goal::GoesTo(place) => errand.tasks.extend(self.resolve_goal(place).map(Task::GoTo)),
                Goal::Applies(place) => errand.tasks.extend(self.action_point(place).map(Task::Apply)),
                Goal::Interacts(tree) => {
                    errand.tasks.extend(self.interaction(tree, *span).map(Task::Interact))
                }
                Goal::Waits(seconds) => {
                    errand.tasks.push(Task::Wait(self.amount(*seconds, "WAITS", 0.0..=f64::INFINITY)))
                }
                Goal::Leaves => errand.tasks.push(Task::Leave),
                Goal::Repeats => errand.repeats = true,
                Goal::DoesNothing => {}
            }
            if let (Goal::Leaves | Goal::Repeats, Some((_, next))) = (goal, goals.get(index + 1)) {
                let error = Diagnostic::error("misplaced", *next, "this goal would never come");
                self.fail(error.related(*span, "the goals end here").help("put LEAVES or REPEATS last"));
            }
        }
        errand
    }

    fn action_point(&mut self, name: &Name) -> Option<u32> {
        let index = self.resolve_goal(name)?;
        if self.unit.program.scene.places[index as usize].service.is_none() && !self.unit.scripts.damaged {
            let error = Diagnostic::error(
                "missing-part",
                name.span,
                format!("`{}` has no action to apply", name.text),
            );
            self.fail(error.help("give the place `ACTION PARAMETERS KEYFRAME name`, or write `GOES TO`"));
        }
        Some(index)
    }

    /// One share of the crowd. Those of one kind of trait are dealt out together.
    pub(super) fn deal(&mut self, share: &tree::Share, tree: &tree::Trait) {
        let share = match share {
            tree::Share::All => Some(Share::Part(1.0)),
            tree::Share::Percentage(id) => {
                self.number_in(*id, "a PERCENTAGE", 0.0..=100.0).map(|part| Share::Part(part / 100.0))
            }
            tree::Share::Group(name) => self.resolve_group(name).map(Share::Group),
        };
        let Some((share, given)) = share.zip(self.given_trait(tree)) else { return };
        let deals = &mut self.unit.program.crowd.deals;
        let index = deals.iter().position(|deal| deal[0].1.is_same_kind(&given)).unwrap_or(deals.len());
        deals.resize_with(deals.len().max(index + 1), Vec::new);
        let part = |share: &Share| if let Share::Part(part) = share { 100.0 * part } else { 0.0 };
        let before: f64 = deals[index].iter().map(|(share, _)| part(share)).sum();
        let total = before + part(&share);
        deals[index].push((share, given));
        if total > 100.0 + 1e-6 && before <= 100.0 + 1e-6 {
            let message =
                format!("with this share, those of its kind add up to {}%", (total * 1e3).round() / 1e3);
            self.fail(
                Diagnostic::error("bad-value", tree.span, message)
                    .help("together they can be at most 100; ALL counts as 100"),
            );
        }
    }
}
