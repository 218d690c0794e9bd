//! The declarations of a `.vic` file.

use crowdc_compiler::{FileId, Span};
use crowdc_grammar::Name;
use crowdc_grammar::token::{self, Token};
use crowdc_grammar::vic::keywords::ITEMS;
use crowdc_grammar::vic::tree::{Item, Loop, Module};

use super::declaration::Gatherer;
use super::{Id, Kind};

pub fn gather(to: &mut Gatherer, file: FileId, module: &Module) {
    // Each declaration of an item, and where the head of each loop begins.
    let mut declared = Vec::new();
    let mut heads = Vec::new();
    let mut open_loops = Vec::new();
    for item in &module.items {
        let mut add = |to: &mut Gatherer, kind, name: &Name, keyword: &str| {
            let id = module.stem(name).map(|stem| to.add(kind, &stem, None, keyword.into()));
            declared.extend(id);
            id
        };
        match item {
            Item::Const { name, .. } => _ = add(to, Kind::Constant, name, "CONST "),
            Item::Table { name, .. } => _ = add(to, Kind::Table, name, "TABLE "),
            Item::Stairs(stairs) => _ = add(to, Kind::Stairs, &stairs.name, "STAIRS "),
            Item::Place(place) => _ = add(to, Kind::Place, &place.name, ""),
            Item::Places(places) if places.each.name.text.is_empty() => {
                add_drawn_places(to, places.file.path.span)
            }
            Item::Places(places) => _ = add(to, Kind::Place, &places.each.name, ""),
            Item::Road(road) => {
                _ = add(to, Kind::Place, &road.name, if road.is_rails { "RAILS " } else { "ROAD " })
            }
            Item::Event(event) => _ = add(to, Kind::Event, &event.name, "event "),
            Item::Reaction(reaction) => _ = add(to, Kind::Reaction, &reaction.name, "reaction "),
            Item::Emotions(names) => {
                for name in names {
                    add(to, Kind::Emotion, name, "EMOTIONS ");
                }
            }
            Item::Object(object) => {
                if let Some(id) = add(to, Kind::Object, &object.name, "SOBJ ") {
                    to.base(id, Kind::ObjectType, &object.of);
                }
            }
            Item::Group(group) => {
                let (kind, keyword) = if group.is_crowd {
                    (Kind::Crowd, "")
                } else {
                    (Kind::Group, if group.vehicles.is_some() { "TRAFFIC " } else { "GROUP " })
                };
                if let Some(id) = add(to, kind, &group.name, keyword) {
                    to.base(id, Kind::AgentType, &group.of);
                }
            }
            Item::For(head) => {
                heads.push(head.span.start);
                open_loops.push(add_loop(to, head));
            }
            Item::End(end) => {
                // A loop that lacks its `END` gets one at its head, and reaches to the end of the file.
                let reach = open_loops.pop().and_then(|id| to.declarations[id].reach.as_mut());
                if let Some(reach) = reach.filter(|reach| reach.start <= end.start) {
                    reach.end = end.start;
                }
            }
            _ => {}
        }
    }
    let mut tokens = to.analysis.tokens(file);
    tokens.retain(|token| !matches!(token.kind, token::Kind::Comment | token::Kind::Comma));
    for (index, &id) in declared.iter().enumerate() {
        let name = to.declarations[id].span;
        let next = declared.get(index + 1).map_or(u32::MAX, |&next| to.declarations[next].span.start);
        let next_head = heads.get(heads.partition_point(|&head| head < name.start)).copied();
        let extent =
            Span { end: end_of_item(to, &tokens, name, next.min(next_head.unwrap_or(next))), ..name };
        let text = to.quote(extent);
        to.declarations[id].signature += &text;
        to.cover(id, extent);
    }
}

/// Declares the places of a `PLACES`, which all stand at its path.
fn add_drawn_places(to: &mut Gatherer, path: Span) {
    let loops = &to.analysis.sources[path.file.0 as usize].turns.loops;
    for name in loops.iter().filter(|it| it.variable.span == path).flat_map(|it| &it.places) {
        let signature = format!("{name}, of PLACES FILE {}", to.quote(path));
        let id = to.add(Kind::Place, &Name { text: name.clone(), span: path }, None, signature);
        to.declarations[id].is_implied = true;
    }
}

/// Declares a loop's variable. The columns of its table are its members.
fn add_loop(to: &mut Gatherer, head: &Loop) -> Id {
    let id = to.add(Kind::Local, &head.variable, None, to.quote(head.span));
    to.declarations[id].reach = Some(Span { start: head.span.end, end: u32::MAX, ..head.span });
    let loops = &to.analysis.sources[head.span.file.0 as usize].turns.loops;
    let own = loops.binary_search_by_key(&head.variable.span, |it| it.variable.span).ok();
    for column in own.iter().flat_map(|&index| &loops[index].table).flat_map(|table| &table.columns) {
        if !column.name.text.is_empty() {
            to.add(
                Kind::Column,
                &column.name,
                Some(id),
                format!("{}.{}", head.variable.text, column.name.text),
            );
        }
    }
    id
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
