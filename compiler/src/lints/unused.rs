//! Names that are declared and never used.

use crowdc_grammar::Name;
use crowdc_grammar::hpts::tree::{self as hpts, StmtKind};
use crowdc_grammar::sobj::tree::{self as sobj, Member};
use crowdc_grammar::token::Token;
use crowdc_grammar::vic::tree as vic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::uses::Uses;
use super::warnings::Warnings;
use crate::analysis::Analysis;
use crate::crowd::{Line, Trait};
use crate::input::scripts::Tree;
use crate::{Diagnostic, Span};

#[derive(Copy, Clone, PartialEq)]
enum Reach {
    /// Only the body that declares it can use it.
    Local,
    /// A machine in another file could inherit it.
    Inherited,
    /// A file that imports this one could use it.
    Exported,
    /// Any use of the same word could mean it, since `a.name` reads whichever `name` the value of `a` has.
    Shared,
}

struct Declared<'a> {
    what: &'static str,
    name: &'a Name,
    reach: Reach,
}

pub(super) fn lint(analysis: &Analysis, uses: &Uses, warnings: &mut Warnings) {
    if analysis.options.quiet.contains(&"unused-name") {
        return;
    }
    let mut idle = Vec::new();
    let is_whole = analysis.is_whole();
    let mut declare = |what, name, reach| {
        let declared = Declared { what, name, reach };
        if (is_whole || reach == Reach::Local)
            && uses.of(declared.name.span).next().is_none()
            && !declared.name.text.starts_with('_')
            && analysis.is_authors(declared.name.span)
        {
            idle.push(declared);
        }
    };
    in_machines(analysis, uses, &mut declare);
    in_scenes(analysis, &mut declare);
    in_objects(analysis, &mut declare);
    if idle.is_empty() {
        return;
    }
    let spoken = spoken_words(analysis, uses, &idle);
    for Declared { what, name, reach } in idle {
        let Spoken { is_resolved, is_loose } = spoken[&name.text.to_lowercase()];
        if !(is_loose || is_resolved && reach == Reach::Shared) {
            let message = format!("the {what} `{}` is never used", name.text);
            warnings.add(Diagnostic::warning("unused-name", name.span, message).help(match reach {
                Reach::Local | Reach::Inherited => "take it out, or begin its name with `_`",
                _ => "take it out; if this file is for other programs too, write `// allow-file(unused-name)` in it",
            }));
        }
    }
}

fn in_machines<'a>(
    analysis: &Analysis<'a>,
    uses: &Uses,
    declare: &mut impl FnMut(&'static str, &'a Name, Reach),
) {
    use hpts::Item;
    let running = analysis.program.scene.default_scenario.as_ref();
    for (_, item) in analysis.scripts.hpts_items() {
        let (what, name, members): (_, _, &[(_, &[hpts::Variable], _)]) = match item {
            Item::Import(..) | Item::ExternEvents(_) | Item::Event(_) | Item::Test(_) => continue,
            Item::Struct(it) => ("struct", &it.name, &[]),
            Item::ExternFunction(it) => ("function", &it.name, &[]),
            Item::Enum(it) if it.variants.iter().any(|variant| uses.of(variant.span).next().is_some()) => {
                continue;
            }
            Item::Resources(names) => {
                for name in names.iter() {
                    declare("resource", name, Reach::Shared);
                }
                continue;
            }
            Item::Enum(it) => ("enum", &it.name, &[]),
            Item::Const(it) => ("constant", &it.name, &[]),
            Item::Global(it) => ("global", &it.name, &[]),
            Item::Pattern(it) => ("pattern", &it.name, &[]),
            Item::Function(it) => ("function", &it.name, &[("parameter", &it.parameters, Reach::Local)]),
            Item::Action(it) => ("action", &it.name, &[("parameter", &it.parameters, Reach::Local)]),
            Item::AgentType(it) => (
                "agent type",
                &it.name,
                &[("attribute", &it.attributes, Reach::Shared), ("sensor", &it.sensors, Reach::Shared)],
            ),
            Item::Machine(it) => (
                "machine",
                &it.name,
                &[
                    ("parameter", &it.parameters, Reach::Inherited),
                    ("input", &it.inputs, Reach::Inherited),
                    ("variable", &it.variables, Reach::Inherited),
                ],
            ),
        };
        if !matches!(item, Item::Machine(_)) || running != Some(&name.text) {
            declare(what, name, Reach::Exported);
        }
        for &(what, variables, reach) in members {
            for variable in variables.iter() {
                declare(what, &variable.name, reach);
            }
        }
    }
    for script in &analysis.scripts.list {
        let Tree::Hpts(module) = &script.tree else { continue };
        for statement in &module.statements.0 {
            if let StmtKind::Declare(variables) = &statement.kind {
                for variable in variables.iter() {
                    declare("variable", &variable.name, Reach::Local);
                }
            }
        }
    }
}

fn in_scenes<'a>(analysis: &Analysis<'a>, declare: &mut impl FnMut(&'static str, &'a Name, Reach)) {
    let may_take_any = may_take_any_place(analysis);
    for (_, item) in analysis.scripts.vic_items() {
        match item {
            vic::Item::Const { name, .. } => declare("constant", name, Reach::Exported),
            vic::Item::Table { name, .. } => declare("table", name, Reach::Exported),
            vic::Item::Place(place) if place.tags.is_empty() && place.drawn.is_none() && !may_take_any => {
                declare("place", &place.name, Reach::Exported)
            }
            _ => {}
        }
    }
}

/// Whether a group may draw its goals from the scene's places, or `--set` may name one.
fn may_take_any_place(analysis: &Analysis) -> bool {
    let groups = &analysis.program.scene.groups;
    let crowd = &analysis.program.crowd;
    let is_aim = |given: &Trait| matches!(given, Trait::Goals(_) | Trait::Attraction(Some(_)));
    let changes = crowd.reactions.iter().flat_map(|reaction| &reaction.lines);
    let changes = changes.filter_map(|line| if let Line::Change(given) = line { Some(given) } else { None });
    let dealt = crowd.deals.iter().flatten().map(|(_, given)| given);
    let places = analysis.scripts.vic_items().filter_map(|(_, item)| match item {
        vic::Item::Place(place) => Some(place.name.span),
        _ => None,
    });
    let places: FxHashSet<_> = places.collect();
    let mut constants = analysis.scripts.vic_items().filter_map(|(script, item)| match item {
        vic::Item::Const { value, .. } => analysis.declaration_of(script.tree.expressions()[*value].span),
        _ => None,
    });
    groups
        .iter()
        .any(|group| group.runs.is_none() && group.kind.is_none() && !group.traits.iter().any(is_aim))
        || groups
            .iter()
            .flat_map(|group| &group.traits)
            .chain(changes)
            .chain(dealt)
            .any(|it| *it == Trait::Split(true))
        || analysis.scripts.hpts_items().any(
            |(_, item)| matches!(item, hpts::Item::Const(it) if it.ty.text == "place" && it.dimensions.is_empty()),
        )
        || constants.any(|value| places.contains(&value))
}

/// Declares the names in objects. Parts, commands, shapes and behaviours are left out, since they are seen or offered
/// without being named.
fn in_objects<'a>(analysis: &Analysis<'a>, declare: &mut impl FnMut(&'static str, &'a Name, Reach)) {
    for (_, item) in analysis.scripts.sobj_items() {
        match item {
            sobj::Item::Template(template) => declare("template", &template.name, Reach::Exported),
            sobj::Item::Object(object) => {
                declare("object type", &object.name, Reach::Exported);
                for (member, _) in &object.members {
                    match member {
                        Member::Variable { declared, .. } => declare("VAR", &declared.name, Reach::Shared),
                        Member::Position { declared, .. } => declare("POS", &declared.name, Reach::Shared),
                        Member::Gesture { declared, .. } => declare("GESTURE", &declared.name, Reach::Shared),
                        Member::Sensor { name, .. } => declare("SENSOR", name, Reach::Shared),
                        _ => {}
                    }
                }
            }
            sobj::Item::Import(_) | sobj::Item::Units { .. } => {}
        }
    }
}

#[derive(Copy, Clone, Default)]
struct Spoken {
    /// Whether the word occurs as a use of some declaration.
    is_resolved: bool,
    /// Whether the word occurs where lowering has not resolved it, as in a template that nothing uses.
    is_loose: bool,
}

/// How those names occur in the text, outside their declarations. The keys are in lower case.
fn spoken_words(analysis: &Analysis, uses: &Uses, idle: &[Declared]) -> FxHashMap<String, Spoken> {
    let mut words: FxHashMap<_, _> =
        idle.iter().map(|it| (it.name.text.to_lowercase(), Spoken::default())).collect();
    let declarations: FxHashSet<_> = idle.iter().map(|it| it.name.span).collect();
    for script in &analysis.scripts.list {
        let text = &analysis.sources[script.file.0 as usize].text;
        let tokens: Vec<Token> = match script.tree {
            Tree::Hpts(_) => crowdc_grammar::hpts::tokens(text),
            Tree::Vic(_) => crowdc_grammar::vic::tokens(text),
            Tree::Sobj(_) => crowdc_grammar::sobj::tokens(text),
        };
        for token in tokens.into_iter().filter(|token| token.kind.is_word()) {
            let span = Span::new(script.file, token.start, token.end);
            let Some(spoken) = words.get_mut(&token.spelling(text).to_lowercase()) else { continue };
            if !declarations.contains(&span) && uses.of(span).next().is_none() {
                let is_resolved = analysis.declaration_of(span).is_some();
                spoken.is_resolved |= is_resolved;
                // The library knows no name of a script's, though it reads attributes that a script replaces.
                spoken.is_loose |= !is_resolved && !script.in_library;
            }
        }
    }
    words
}
