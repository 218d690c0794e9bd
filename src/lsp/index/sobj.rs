//! The declarations of a `.sobj` file.

use crowdc_compiler::Span;
use crowdc_grammar::sobj::tree::{self, Command, Declared, Item, Length, Line, Member, Module};

use super::declaration::Gatherer;
use super::{Id, Kind};

pub fn gather(to: &mut Gatherer, module: &Module) {
    for item in &module.items {
        let (tree, id) = match item {
            Item::Object(tree) => {
                (tree, to.add(Kind::ObjectType, &tree.name, None, format!("OBJECT {}", tree.name.text)))
            }
            Item::Template(tree) => {
                let names: Vec<_> = tree.parameters.iter().map(|it| it.name.text.as_str()).collect();
                let signature = format!("TEMPLATE {}({})", tree.name.text, names.join(", "));
                (tree, to.add(Kind::Template, &tree.name, None, signature))
            }
            Item::Import(_) | Item::Units { .. } => continue,
        };
        to.cover(id, tree.span);
        for tree::Parameter { prompt, name } in &tree.parameters {
            let parameter = to.add(Kind::Prompted, name, Some(id), name.text.clone());
            to.declarations[parameter].prompt = Some(prompt.clone());
        }
        tree.members.iter().for_each(|(member, span)| gather_member(to, id, member, *span));
    }
}

fn gather_member(to: &mut Gatherer, parent: Id, member: &Member, text: Span) {
    fn thing(kind: Kind, declared: &Declared) -> (Kind, &crowdc_grammar::Name, bool) {
        (kind, &declared.name, !matches!(declared.length, Length::Single))
    }
    let (kind, name, is_array) = match member {
        Member::Variable { declared, .. } => thing(Kind::ObjectVariable, declared),
        Member::Position { declared, .. } => thing(Kind::Position, declared),
        Member::Part { declared, .. } => thing(Kind::Part, declared),
        Member::Gesture { declared, .. } => thing(Kind::Gesture, declared),
        Member::Command { declared, .. } => thing(Kind::Command, declared),
        Member::Shape { name, .. } => (Kind::Shape, name, false),
        Member::Sensor { name, .. } => (Kind::Sensor, name, false),
        Member::Use { prefix: Some(prefix), .. } => (Kind::Prefix, prefix, false),
        Member::Use { template, .. } => return to.base(parent, Kind::Template, [template]),
        Member::Behavior(behavior) => return gather_behavior(to, parent, behavior, text),
        Member::Tags(_) | Member::Blocks { .. } | Member::Line { .. } | Member::Passage { .. } => return,
    };
    let id = to.add(kind, name, Some(parent), to.quote(text));
    to.declarations[id].is_array = is_array;
    to.cover(id, text);
    if let Member::Use { template, .. } = member {
        to.base(id, Kind::Template, [template]);
    }
}

fn gather_behavior(to: &mut Gatherer, parent: Id, tree: &tree::Behavior, text: Span) {
    let written = tree.parameters.iter().map(|(ty, name)| match ty {
        Some(ty) => format!("{} {}", ty.text, name.text),
        None => name.text.clone(),
    });
    let written: Vec<_> = written.collect();
    let list = if written.is_empty() { String::new() } else { format!("({})", written.join(", ")) };
    let id = to.add(Kind::Behavior, &tree.name, Some(parent), format!("BEHAVIOR {}{list}", tree.name.text));
    to.cover(id, text);
    for ((ty, name), signature) in tree.parameters.iter().zip(written) {
        let parameter = to.add(Kind::Parameter, name, Some(id), signature);
        to.declarations[parameter].ty = ty.as_ref().map(|ty| ty.text.clone());
    }
    gather_locals(to, id, &tree.body);
}

fn gather_locals(to: &mut Gatherer, behavior: Id, lines: &[Line]) {
    for Line { command, span } in lines {
        match command {
            Command::Local(name, _) => {
                let id = to.add(Kind::Local, name, Some(behavior), to.quote(*span));
                to.declarations[id].reach = Some(Span { start: span.end, end: u32::MAX, ..*span });
            }
            Command::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|lines| gather_locals(to, behavior, lines))
            }
            Command::While { body, .. } | Command::OnCancel(body) => gather_locals(to, behavior, body),
            _ => {}
        }
    }
}
