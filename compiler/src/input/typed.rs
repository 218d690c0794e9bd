//! Text that is typed into a running world. Each declaration takes the place of the one with its name.

use std::path::PathBuf;
use std::sync::Arc;

use crowdc_grammar::hpts::tree::{self as hpts, Origin};
use crowdc_grammar::sobj::tree as sobj;
use crowdc_grammar::vic::tree as vic;
use crowdc_grammar::{FileId, Name};
use rustc_hash::FxHashMap;

use super::scripts::{Position, Script, Tree};
use crate::Language;

#[derive(Clone, Debug, PartialEq)]
pub enum Typed {
    Declarations(Language, Arc<str>),
    /// Code that the shell runs for an order. It is no part of the scripts, and its reactions answer no event.
    Order(Language, Arc<str>),
    /// A file whose declarations count as typed.
    File(PathBuf),
    /// Takes out the declarations of that name.
    Drop(Arc<str>),
}

/// What has become of one [`Typed`].
#[derive(Clone, Debug, Default)]
pub struct Fate {
    /// Whether any of it is still in force.
    pub holds: bool,
    /// The files whose declarations it replaces or takes out.
    pub overrides: Vec<FileId>,
}

/// A declaration's namespace and name. Names in scenes and objects ignore case.
fn name_of(tree: &Tree, index: usize) -> Option<(&'static str, &Name)> {
    Some(match tree {
        Tree::Hpts(module) => match &module.items[index] {
            hpts::Item::Const(it) | hpts::Item::Global(it) => ("value", &it.name),
            hpts::Item::Enum(hpts::Enum { name, .. }) | hpts::Item::Struct(hpts::Struct { name, .. }) => {
                ("value type", name)
            }
            hpts::Item::Event(it) => ("event values", &it.name),
            hpts::Item::Test(it) => ("test", &it.name),
            hpts::Item::Function(hpts::Function { name, .. })
            | hpts::Item::ExternFunction(hpts::ExternFunction { name, .. })
            | hpts::Item::Action(hpts::Action { name, .. }) => ("callable", name),
            hpts::Item::Machine(it) => ("machine", &it.name),
            hpts::Item::AgentType(hpts::AgentType { name, .. })
            | hpts::Item::Pattern(hpts::Pattern { name, .. }) => ("type", name),
            hpts::Item::Import(..) | hpts::Item::Resources(_) | hpts::Item::ExternEvents(_) => return None,
        },
        Tree::Vic(module) => match &module.items[index] {
            vic::Item::Const { name, .. } => ("constant", name),
            vic::Item::Table { name, .. } => ("table", name),
            vic::Item::Place(it) => ("place", &it.name),
            vic::Item::Group(it) if !it.is_crowd => ("group", &it.name),
            vic::Item::Scenario(call) => ("scenario", &call.machine),
            vic::Item::Event(it) => ("event", &it.name),
            vic::Item::Reaction(it) => ("reaction", &it.name),
            vic::Item::Object(it) => ("object", &it.name),
            vic::Item::Character(it) => ("character", &it.name),
            vic::Item::Road(it) => ("place", &it.name),
            vic::Item::Stairs(it) => ("stairs", &it.name),
            _ => return None,
        },
        Tree::Sobj(module) => match &module.items[index] {
            sobj::Item::Object(it) => ("object type", &it.name),
            sobj::Item::Template(it) => ("template", &it.name),
            sobj::Item::Import(_) | sobj::Item::Units { .. } => return None,
        },
    })
}

fn spelling(tree: &Tree, word: &str) -> String {
    if let Tree::Hpts(_) = tree { word.into() } else { word.to_lowercase() }
}

/// Gives the items that are in force, in order, and the fate of each typed text.
pub(crate) fn arrange(scripts: &[Script], typed: &[Typed]) -> (Vec<Position>, Vec<Fate>) {
    let items_of = |script: usize| (0..scripts[script].tree.len()).map(move |item| (script, item));
    let key = |(script, item): Position| {
        let tree = &scripts[script].tree;
        name_of(tree, item)
            .filter(|_| scripts[script].is_shared())
            .map(|(kind, name)| (kind, spelling(tree, &name.text)))
    };
    let written = (0..scripts.len()).filter(|&script| scripts[script].typed.is_none());
    let mut items: Vec<_> = written.flat_map(items_of).map(Some).collect();
    let mut fates = vec![Fate::default(); typed.len()];
    let mut places: FxHashMap<_, (usize, Vec<FileId>)> = FxHashMap::default();
    for (place, position) in items.iter().flatten().enumerate().take_while(|_| !typed.is_empty()) {
        if let Some(key) = key(*position) {
            places.entry(key).or_insert((place, vec![scripts[position.0].file]));
        }
    }
    for (number, text) in typed.iter().enumerate() {
        if let Typed::Drop(word) = text {
            for (_, (place, files)) in
                places.iter().filter(|((_, name), _)| name.to_lowercase() == word.to_lowercase())
            {
                let is_meant = |(script, item): &mut Position| {
                    let tree = &scripts[*script].tree;
                    name_of(tree, *item)
                        .is_some_and(|(_, name)| spelling(tree, &name.text) == spelling(tree, word))
                };
                if items[*place].take_if(is_meant).is_some() {
                    fates[number].holds = true;
                    fates[number].overrides.extend(files);
                }
            }
        }
        for position in
            scripts.iter().position(|script| script.typed == Some(number)).into_iter().flat_map(items_of)
        {
            match key(position).map(|key| places.entry(key).or_insert((items.len(), Vec::new()))) {
                // Two declarations with one name in one text are both kept, so that lowering reports them.
                Some((place, files))
                    if items.get(*place).is_some_and(|old| old.is_none_or(|old| old.0 != position.0)) =>
                {
                    items[*place] = Some(position);
                    fates[number].overrides.extend(files.iter());
                }
                _ => items.push(Some(position)),
            }
        }
    }
    let items: Vec<_> = items.into_iter().flatten().collect();
    for number in items.iter().filter_map(|&(script, _)| scripts[script].typed) {
        fates[number].holds = true;
    }
    (items, fates)
}

/// What the transitions of one machine's own text are called, in the order written.
pub fn transition_names(transitions: &[hpts::Transition]) -> Vec<String> {
    let mut counts = FxHashMap::<String, u32>::default();
    let name = |transition: &hpts::Transition| {
        if let Some(name) = &transition.name {
            return name.text.clone();
        }
        let from = match &transition.origin {
            Origin::Any => "ANY".into(),
            Origin::States(states) => {
                states.iter().map(|state| state.text.as_str()).collect::<Vec<_>>().join("_")
            }
        };
        let plain = format!("{from}_to_{}", transition.extremity.text);
        let count = counts.entry(plain.clone()).or_default();
        *count += 1;
        if *count == 1 { plain } else { format!("{plain}_{count}") }
    };
    transitions.iter().map(name).collect()
}
