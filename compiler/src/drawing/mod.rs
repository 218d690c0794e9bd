//! Draws a program that has no errors. It reads the trees, as the IR no longer knows what a transition is.

mod agents;
mod event_flow;
mod machines;
mod rules;

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::token::Kind;
use crowdc_grammar::{Name, Span, hpts};
use rustc_hash::FxHashMap;

use crate::FileId;
use crate::analysis::Analysis;
use crate::diagram::{Diagram, Edge, Frame, Link, Node, Shape};
use event_flow::{Act, EventFlow};

struct Drawing<'u, 'a> {
    analysis: &'u Analysis<'a>,
    flow: EventFlow<'u>,
    diagram: Diagram,
    /// The nodes of machines, types and reactions, by the spans of their names.
    declared: FxHashMap<Span, usize>,
    /// The nodes of groups and scenarios, by their text as written.
    actors: FxHashMap<Span, usize>,
    /// Each edge that is not a transition, by its ends.
    drawn: FxHashMap<(usize, usize, Link), usize>,
    /// Edges to declarations, which may come later: from where, to which name, and how.
    pending: Vec<(usize, &'a Name, Link, String)>,
}

pub fn draw(analysis: &Analysis) -> Diagram {
    let mut drawing = Drawing {
        analysis,
        flow: EventFlow::new(analysis),
        diagram: Diagram::default(),
        declared: FxHashMap::default(),
        actors: FxHashMap::default(),
        drawn: FxHashMap::default(),
        pending: Vec::new(),
    };
    drawing.events();
    drawing.machines();
    drawing.agent_types();
    drawing.scene();
    for (from, name, link, label) in std::mem::take(&mut drawing.pending) {
        let to = drawing.flow.declarations(name.span).find_map(|it| drawing.declared.get(&it).copied());
        if let Some(to) = to {
            drawing.link(from, to, link, &label);
        }
    }
    drawing.diagram
}

impl Drawing<'_, '_> {
    fn frame(&mut self, title: String) -> Option<usize> {
        self.diagram.frames.push(Frame { title, parent: None });
        Some(self.diagram.frames.len() - 1)
    }

    fn node(&mut self, shape: Shape, label: Vec<String>, frame: Option<usize>, file: FileId) -> usize {
        self.diagram.nodes.push(Node { shape, label, frame, file: Some(file), is_inherited: false });
        self.diagram.nodes.len() - 1
    }

    /// Adds the node that edges to a declaration lead to. It is the first node of its frame.
    fn declare(&mut self, name: &Name, shape: Shape, label: Vec<String>, frame: Option<usize>) -> usize {
        let node = self.node(shape, label, frame, name.span.file);
        self.declared.insert(name.span, node);
        node
    }

    /// Adds an edge. Links of one kind between the same two nodes share it.
    fn link(&mut self, from: usize, to: usize, link: Link, label: &str) {
        let edges = &mut self.diagram.edges;
        let edge = *self.drawn.entry((from, to, link)).or_insert_with(|| {
            edges.push(Edge { from, to, link, label: Vec::new() });
            edges.len() - 1
        });
        if !label.is_empty() && edges[edge].label.last().is_none_or(|last| last != label) {
            edges[edge].label.push(label.into());
        }
    }

    /// Links a node with the events that some text, or what that calls, may send or await.
    fn signal(&mut self, node: usize, text: Span) {
        for (act, event) in self.flow.within(text) {
            match act {
                Act::Sends => self.link(node, event - 1, Link::Signals, ""),
                Act::Awaits => self.link(event - 1, node, Link::Signals, ""),
            }
        }
    }

    /// Some text on one line, without its comments.
    fn quote(&self, span: Span) -> String {
        let text = &self.analysis.sources[span.file.0 as usize].text[span.start as usize..span.end as usize];
        let mut quoted = String::new();
        let mut end = 0;
        for token in hpts::tokens(text).into_iter().filter(|token| token.kind != Kind::Comment) {
            if token.start > end {
                quoted.push(' ');
            }
            quoted.push_str(token.spelling(text));
            end = token.end;
        }
        quoted
    }

    /// The span of an expression that stands in the same file as `near`.
    fn span_of(&self, id: ExprId, near: Span) -> Span {
        self.analysis.scripts.script_of(near).tree.expressions()[id].span
    }

    /// The text `KEYWORD value`, if there is a value.
    fn clause(&self, keyword: &str, value: Option<ExprId>, near: Span) -> Option<String> {
        value.map(|id| format!("{keyword} {}", self.quote(self.span_of(id, near))))
    }
}

fn listed<'n>(names: impl IntoIterator<Item = &'n Name>) -> String {
    names.into_iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(", ")
}
