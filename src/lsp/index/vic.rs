//! The declarations of a `.vic` file.

use crowdc_compiler::{FileId, Span};
use crowdc_grammar::token::{self, Token};
use crowdc_grammar::vic::keywords::ITEMS;
use crowdc_grammar::vic::tree::{Item, Module};

use super::Kind;
use super::declaration::Gatherer;

pub fn gather(to: &mut Gatherer, file: FileId, module: &Module) {
    let first = to.declarations.len();
    for item in &module.items {
        match item {
            Item::Const { name, .. } => _ = to.add(Kind::Constant, name, None, "CONST ".into()),
            Item::Stairs(stairs) => _ = to.add(Kind::Stairs, &stairs.name, None, "STAIRS ".into()),
            Item::Place(place) => _ = to.add(Kind::Place, &place.name, None, String::new()),
            Item::Event(event) => _ = to.add(Kind::Event, &event.name, None, "event ".into()),
            Item::Reaction(reaction) => _ = to.add(Kind::Reaction, &reaction.name, None, "reaction ".into()),
            Item::Emotions(names) => {
                names.iter().for_each(|name| _ = to.add(Kind::Emotion, name, None, "EMOTIONS ".into()))
            }
            Item::Object(object) => {
                let id = to.add(Kind::Object, &object.name, None, "SOBJ ".into());
                to.base(id, Kind::ObjectType, &object.of);
            }
            Item::Group(group) => {
                let (kind, keyword) =
                    if group.is_crowd { (Kind::Crowd, "") } else { (Kind::Group, "GROUP ") };
                let id = to.add(kind, &group.name, None, keyword.into());
                to.base(id, Kind::AgentType, &group.of);
            }
            _ => {}
        }
    }
    let mut tokens = to.analysis.tokens(file);
    tokens.retain(|token| !matches!(token.kind, token::Kind::Comment | token::Kind::Comma));
    for id in first..to.declarations.len() {
        let name = to.declarations[id].span;
        let next = to.declarations.get(id + 1).map_or(u32::MAX, |next| next.span.start);
        let extent = Span { end: end_of_item(to, &tokens, name, next), ..name };
        let text = to.quote(extent);
        to.declarations[id].signature += &text;
        to.cover(id, extent);
    }
}

/// The tree does not say where an item ends. That is before the next name that is declared, or an item's keyword.
fn end_of_item(to: &Gatherer, tokens: &[Token], name: Span, next: u32) -> u32 {
    let begins_item = |at: usize| {
        let span = Span { start: tokens[at].start, end: tokens[at].end, ..name };
        tokens[at].kind.is_one_of(ITEMS)
            && !tokens[at - 1].kind.is_one_of(&["INTERACTION"])
            && !tokens.get(at + 2).is_some_and(|later| later.kind.is_one_of(&["MATCHED"]))
            && to.analysis.references.binary_search_by_key(&span, |it| it.used).is_err()
    };
    let own = tokens.partition_point(|token| token.start <= name.start).max(1)..tokens.len();
    let last = own.take_while(|&at| tokens[at].start < next && !begins_item(at)).last();
    last.map_or(name.end, |at| tokens[at].end)
}
