//! Reactions, and the events that each of them answers.

use std::sync::Arc;

use crowdc_grammar::Diagnostic;
use crowdc_grammar::vic::tree::{self, Item, Test};
use rustc_hash::FxHashMap;

use crate::crowd::{Errand, Line, Reaction, Task};
use crate::lower::Unit;
use crate::lower::code::Code;
use crate::notes::Word;

/// For each event, the reactions that answer it.
pub(super) type Answers = FxHashMap<usize, Vec<u32>>;

impl Unit<'_> {
    pub(super) fn lower_reactions(&mut self) -> Answers {
        for (script, item) in self.scene_items() {
            match item {
                Item::Reaction(tree) => {
                    let lines = Code::new(self, script).reaction_lines(tree);
                    self.program.crowd.reactions.push(Reaction {
                        name: tree.name.text.clone(),
                        lines,
                        finished: Vec::new(),
                    });
                    tree.on.iter().for_each(|event| _ = self.event(&event.text));
                }
                Item::Event(event) => event.when.iter().for_each(|test| self.note_events(test)),
                _ => {}
            }
        }
        self.answers()
    }

    fn note_events(&mut self, test: &Test) {
        match test {
            Test::All(parts) | Test::Any(parts) => parts.iter().for_each(|part| self.note_events(part)),
            Test::Not(inner) => self.note_events(inner),
            Test::EventMatched(name) => {
                self.mention(name.span, Word::Event);
                self.event(&name.text);
            }
            _ => {}
        }
    }

    /// Without `ON`, a reaction answers the event of its name, or else the nearest one above it.
    fn answers(&mut self) -> Answers {
        let mut answers = Answers::default();
        let (mut above, mut index, mut by_position) = (None, 0, Vec::new());
        for (script, item) in self.scene_items() {
            let reaction = match item {
                Item::Reaction(_) if self.options.is_errand(script) => {
                    index += 1;
                    continue;
                }
                Item::Reaction(reaction) => reaction,
                Item::Event(event) => {
                    above = Some(&event.name);
                    continue;
                }
                _ => continue,
            };
            let has_namesake = self.events.contains_key(&reaction.name.text.to_lowercase());
            let events = match above.filter(|event| {
                event.span.file == reaction.name.span.file
                    || script.typed.or(self.script_of(event.span).typed).is_some()
            }) {
                _ if !reaction.on.is_empty() => &reaction.on[..],
                Some(event) if !has_namesake => {
                    by_position.push((&reaction.name, event, index));
                    std::slice::from_ref(event)
                }
                _ => std::slice::from_ref(&reaction.name),
            };
            for event in events {
                self.mention(event.span, Word::Event);
                let list = answers.entry(self.event(&event.text)).or_default();
                list.extend((list.last() != Some(&index)).then_some(index));
            }
            index += 1;
        }
        for (reaction, event, index) in by_position {
            let earlier = answers[&self.event(&event.text)].iter().find(|&&other| other < index);
            if let Some(&other) = earlier.filter(|_| !self.scripts.damaged) {
                let other = &self.program.crowd.reactions[other as usize].name;
                let message = format!(
                    "`{}` answers `{}`, which has the reaction `{other}` already",
                    reaction.text, event.text
                );
                let warning = Diagnostic::warning("unclear-event", reaction.span, message)
                    .related(event.span, "the nearest event above");
                self.report(warning.help(format!("say which you mean: `reaction {} ON …`", reaction.text)));
            }
        }
        answers
    }
}

impl Code<'_, '_> {
    /// Tasks in a row become one errand, so that nobody waits for the others between them.
    fn reaction_lines(&mut self, reaction: &tree::Reaction) -> Vec<Line> {
        let mut lines = Vec::new();
        for (line, span) in &reaction.lines {
            let task = match line {
                tree::Line::GoTo(place) => self.resolve_goal(place).map(Task::GoTo),
                tree::Line::Leave => Some(Task::Leave),
                tree::Line::Attach(object) => {
                    self.resolve_object(object).map(|object| Task::Attach(Some(object)))
                }
                tree::Line::Detach => Some(Task::Attach(None)),
                tree::Line::Interact(tree) => self.interaction(tree, *span).map(Task::Interact),
                tree::Line::Keyframe(keyframe) => Some(Task::Play(self.keyframe(keyframe))),
                tree::Line::Posture(name) => {
                    lines.push(Line::Posture(self.unit.string(&name.text) as u32));
                    None
                }
                tree::Line::Activate(event) => {
                    lines.push(Line::Activate(self.unit.named_event(&event.text, event.span) as u32));
                    None
                }
                tree::Line::Change(given) => {
                    lines.extend(self.given_trait(given).map(Line::Change));
                    None
                }
            };
            match (task, lines.last_mut()) {
                (Some(task), Some(Line::Errand(errand))) => Arc::make_mut(errand).tasks.push(task),
                (Some(task), _) => {
                    lines.push(Line::Errand(Arc::new(Errand { tasks: vec![task], repeats: false })))
                }
                (None, _) => {}
            }
        }
        lines
    }
}
