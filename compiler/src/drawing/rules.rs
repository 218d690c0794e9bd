//! Draws a scene: its events and reactions, what it runs, and the objects that send events.

use crowdc_grammar::vic::tree::{Event, Group, Item, Line, Test};
use crowdc_grammar::{Name, Span, sobj};

use super::Drawing;
use crate::diagram::{Link, Node, Shape};

impl<'a> Drawing<'_, 'a> {
    /// Adds a node for each event. These come first, so that event `n` is node `n - 1`.
    pub(super) fn events(&mut self) {
        let node = |name: &String| Node {
            shape: Shape::Event,
            label: vec![name.clone()],
            frame: None,
            file: None,
            is_inherited: false,
        };
        self.diagram.nodes.extend(self.analysis.program.events.iter().map(node));
    }

    fn event_node(&self, name: &Name) -> usize {
        self.flow.events[&name.text.to_lowercase()] - 1
    }

    pub(super) fn scene(&mut self) {
        let mut reactions = Vec::new();
        for (_, item) in self.analysis.scripts.vic_items() {
            let Item::Reaction(reaction) = item else { continue };
            let lines = reaction.lines.iter().map(|&(_, span)| self.quote(span));
            let label = [reaction.name.text.clone()]
                .into_iter()
                .chain(lines)
                .chain(self.turn(reaction.name.span))
                .collect();
            let node = self.declare(&reaction.name, Shape::Response, label, None);
            for (line, _) in &reaction.lines {
                if let Line::Activate(event) = line {
                    self.link(node, self.event_node(event), Link::Signals, "ACTIVATE");
                }
            }
            reactions.push(node);
        }
        for rule in &self.analysis.program.crowd.rules {
            let event = rule.event as usize - 1;
            for &it in &rule.reactions {
                self.link(event, reactions[it as usize], Link::Leads, "");
            }
        }
        for (_, item) in self.analysis.scripts.vic_items() {
            match item {
                Item::Event(event) => self.rule(event),
                Item::Group(group) => self.group(group),
                Item::Scenario(call) => {
                    let node = self.actor("SCENARIO".into(), call.span);
                    self.pending.push((node, &call.machine, Link::Runs, self.quote(call.span)));
                }
                _ => {}
            }
        }
        self.senders_among_objects();
    }

    /// The node of a group or a scenario. All turns of a loop share one.
    fn actor(&mut self, label: String, text: Span) -> usize {
        let known = self.actors.get(&text.as_written()).copied();
        let node = known.unwrap_or_else(|| self.node(Shape::Actor, vec![label], None, text.file));
        self.actors.insert(text.as_written(), node);
        node
    }

    /// For text in a loop, the line that says what its variables are.
    fn turn(&self, text: Span) -> Option<String> {
        let turns = &self.analysis.sources[text.file.0 as usize].turns;
        (text.turn != 0).then(|| format!("where {}", turns.describe(text.turn).replace('`', "")))
    }

    fn rule(&mut self, event: &'a Event) {
        let node = self.event_node(&event.name);
        let near = event.name.span;
        let mut label = vec![event.name.text.clone()];
        for (keyword, test) in [("WHO", &event.who), ("WHEN", &event.when)] {
            label.extend(test.as_ref().map(|test| format!("{keyword} {}", self.test(test, node, near))));
        }
        label.extend(self.turn(near));
        self.diagram.nodes[node].label = label;
        self.diagram.nodes[node].file = Some(near.file);
    }

    /// Gives the text of a test, and links what the test waits for to the event's node.
    fn test(&mut self, test: &Test, node: usize, near: Span) -> String {
        let mut operand = |part: &Test| match (test, part) {
            (Test::Not(_), Test::All(_) | Test::Any(_)) | (Test::All(_), Test::Any(_)) => {
                format!("({})", self.test(part, node, near))
            }
            _ => self.test(part, node, near),
        };
        match test {
            Test::All(parts) => parts.iter().map(operand).collect::<Vec<_>>().join(" AND "),
            Test::Any(parts) => parts.iter().map(operand).collect::<Vec<_>>().join(" OR "),
            Test::Not(inner) => format!("NOT {}", operand(inner)),
            Test::Invalid => String::new(),
            Test::AllGroups => "ALL_GROUPS".into(),
            Test::Group(name) => name.text.clone(),
            Test::Near { target, within } => {
                format!("NEAR {}{}", target.text, self.clause(" WITHIN", *within, near).unwrap_or_default())
            }
            Test::Status(name) => format!("GROUP_STATUS {}", name.text),
            Test::Emotion(name) => format!("EMOTION {}", name.text),
            Test::Remembers(name) => format!("REMEMBERS {}", name.text),
            &Test::Time(value) => format!("TIME {}", self.quote(self.span_of(value, near))),
            &Test::Every(value) => format!("EVERY {}", self.quote(self.span_of(value, near))),
            &Test::Random(value) => format!("RANDOM {}", self.quote(self.span_of(value, near))),
            &Test::Condition(value) => {
                self.signal(node, self.span_of(value, near));
                format!("CONDITION ({})", self.quote(self.span_of(value, near)))
            }
            Test::EventMatched(name) => {
                self.link(self.event_node(name), node, Link::Signals, "MATCHED");
                format!("EVENT {} MATCHED", name.text)
            }
            Test::ReactionMatched(name) => {
                let reaction = self.analysis.declaration_of(name.span).map(|it| self.declared[&it]);
                if let Some(reaction) = reaction {
                    self.link(reaction, node, Link::Signals, "MATCHED");
                }
                format!("REACTION {} MATCHED", name.text)
            }
            Test::InteractionMatched(name) => format!("INTERACTION SOBJ {} MATCHED", name.text),
        }
    }

    /// Draws a group, unless it runs nothing and waits for nothing.
    fn group(&mut self, group: &'a Group) {
        let cue = group.rate.as_ref().and_then(|rate| Some((rate.on.as_ref()?, rate.reopens)));
        if group.runs.is_none() && group.of.is_none() && cue.is_none() {
            return;
        }
        let name =
            if group.name.span.turn == 0 { group.name.text.clone() } else { self.quote(group.name.span) };
        let label = if group.is_crowd { "CROWD".into() } else { format!("GROUP {name}") };
        let node = self.actor(label, group.name.span);
        let runs = group
            .runs
            .as_ref()
            .map(|it| (node, &it.machine, Link::Runs, format!("RUNS {}", self.quote(it.span))));
        self.pending
            .extend(runs.into_iter().chain(group.of.iter().map(|of| (node, of, Link::Is, "OF".into()))));
        if let Some((cue, reopens)) = cue {
            self.link(self.event_node(cue), node, Link::Signals, if reopens { "ON EACH" } else { "ON" });
        }
    }

    fn senders_among_objects(&mut self) {
        let items = self.analysis.scripts.sobj_items();
        for (_, item) in items {
            let sobj::tree::Item::Object(object) = item else { continue };
            if !self.flow.within(object.span).is_empty() {
                let node = self.declare(
                    &object.name,
                    Shape::Actor,
                    vec![format!("OBJECT {}", object.name.text)],
                    None,
                );
                self.signal(node, object.span);
            }
        }
        // A type of the library is in the picture if the scene places it.
        for (_, item) in self.analysis.scripts.vic_items() {
            let Item::Object(placed) = item else { continue };
            let types = placed.of.iter().flat_map(|of| self.flow.declarations(of.span));
            for node in types.filter_map(|it| self.declared.get(&it)) {
                let file = &mut self.diagram.nodes[*node].file;
                *file = file
                    .filter(|file| {
                        !self.analysis.scripts.list[self.analysis.scripts.by_file[file]].in_library
                    })
                    .or(Some(placed.name.span.file));
            }
        }
    }
}
