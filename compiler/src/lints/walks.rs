//! Tells the runtime which places people must be able to stand in and to reach, for its lints on the navmesh.

use std::collections::BTreeMap;
use std::ops::Range;

use crowdc_grammar::hpts::tree as hpts;
use crowdc_grammar::vic::tree::{Item, TraitKind};
use rustc_hash::FxHashMap;

use super::uses::{Roles, Uses};
use crate::Span;
use crate::analysis::Analysis;
use crate::input::scripts::Tree;
use crate::program::brief::{Brief, Walk};

/// The stretches of text that send only certain groups. They do not overlap.
#[derive(Default)]
struct Owners(BTreeMap<Span, (Range<usize>, bool)>);

/// How many levels of a group's child machines are followed.
const MOST_NESTED: usize = 8;

pub(super) fn brief(analysis: &Analysis, uses: &Uses) -> Brief {
    let owners = Owners::new(analysis, uses);
    let conditionals = outermost_ifs(analysis);
    let is_conditional = |text: Span| {
        conditionals[..conditionals.partition_point(|&it| it <= text)]
            .last()
            .is_some_and(|&it| holds(it, text))
    };
    let mut brief = Brief::default();
    let places = analysis
        .scripts
        .vic_items()
        .filter_map(|(_, item)| if let Item::Place(it) = item { Some(it) } else { None });
    let mut goals = Vec::new();
    for (index, place) in (0..).zip(places) {
        let name = place.name.span;
        let roles = uses.of(name).map(|used| uses.roles_at(used)).fold(Roles::default(), Roles::with);
        if roles.has(Roles::WALKED_TO.with(Roles::APPEARED_IN)) || !roles.has(Roles::LANDMARK) {
            brief.places.push((index, name));
        }
        goals.push((name, vec![index], None));
        // A tag is declared where it is first given.
        for name in place.tags.iter().filter(|name| uses.of(name.span).next().is_some()) {
            let mut tags = (0..).zip(&analysis.program.scene.tags);
            let found =
                tags.find(|(_, tag)| tag.name.eq_ignore_ascii_case(&name.text) && tag.objects.is_empty());
            goals.extend(found.map(|(index, tag)| (name.span, tag.places.clone(), Some(index))));
        }
    }
    for (name, places, tag) in goals {
        let sendings = uses.of(name).filter(|&used| uses.roles_at(used).has(Roles::WALKED_TO));
        let walks = sendings.filter(|&used| analysis.is_authors(used));
        let walks = walks.map(|span| {
            let (groups, is_for_all) = owners.at(span).cloned().unzip();
            let runners = if groups.is_none() { owners.runners_of(span, analysis, uses) } else { Vec::new() };
            Walk {
                places: places.clone(),
                tag,
                span,
                groups,
                is_for_all: is_for_all == Some(true),
                is_conditional: is_conditional(span),
                runners,
            }
        });
        brief.walks.extend(walks.filter(|walk| walk.groups.is_some() || !uses.has_spawns));
    }
    brief.walks.sort_by_key(|walk| (walk.groups.as_ref().map_or(usize::MAX, |it| it.start), walk.span));
    // An object that moves can put its riders down anywhere, unless its passages say where.
    let objects = &analysis.program.objects;
    if (0..).zip(&objects.placed).any(|(index, it)| it.passages.is_empty() && objects.type_of(index).moves) {
        brief.walks.clear();
    }
    brief
}

fn holds(part: Span, text: Span) -> bool {
    part.file == text.file && part.start <= text.start && text.end <= part.end
}

/// The `if` statements that lie in no other, in the order of the text.
fn outermost_ifs(analysis: &Analysis) -> Vec<Span> {
    let modules = analysis
        .scripts
        .list
        .iter()
        .filter_map(|it| if let Tree::Hpts(module) = &it.tree { Some(module) } else { None });
    let ifs = modules
        .flat_map(|module| &module.statements.0)
        .filter(|it| matches!(it.kind, hpts::StmtKind::If { .. }));
    let mut spans: Vec<_> = ifs.map(|statement| statement.span).collect();
    spans.sort_unstable();
    spans.dedup_by(|inner, outer| holds(*outer, *inner));
    spans
}

impl Owners {
    fn new(analysis: &Analysis, uses: &Uses) -> Owners {
        let mut declared = FxHashMap::<Span, Range<usize>>::default();
        for (index, group) in analysis.program.scene.groups.iter().enumerate() {
            declared.entry(group.span).or_insert(index..index).end = index + 1;
        }
        let mut owners = Owners::default();
        for (_, item) in analysis.scripts.vic_items() {
            let Item::Group(group) = item else { continue };
            let Some(groups) = declared.get(&group.name.span) else { continue };
            let traits = group.traits.iter().flat_map(|given| match &given.kind {
                TraitKind::Goals(goals) => goals.iter().map(|(_, span)| *span).collect(),
                _ => vec![given.span],
            });
            owners.0.extend(traits.map(|part| (part, (groups.clone(), true))));
            owners.0.extend(group.runs.iter().map(|call| (call.span, (groups.clone(), false))));
        }
        let machines = analysis.scripts.hpts_items().filter_map(|(_, item)| match item {
            hpts::Item::Machine(machine) => Some(machine),
            _ => None,
        });
        let mut machines: Vec<_> = machines.collect();
        for _ in 0..MOST_NESTED {
            machines.retain(|machine| !owners.claim(machine, uses));
        }
        owners
    }

    /// Gives a machine to an owner, if only that owner's text names it.
    fn claim(&mut self, machine: &hpts::Machine, uses: &Uses) -> bool {
        let mut users =
            uses.of(machine.name.span).map(|used| self.at(used).map(|(groups, _)| groups.clone()));
        let Some(groups) = users.next().flatten() else { return false };
        if !users.all(|other| other.as_ref() == Some(&groups)) {
            return false;
        }
        drop(users);
        for part in [machine.span].into_iter().chain(machine.transitions.iter().map(|it| it.span)) {
            if self.at(part).is_none() {
                self.0.insert(part, (groups.clone(), false));
            }
        }
        true
    }

    /// The groups that name the machine in which some text stands.
    fn runners_of(&self, text: Span, analysis: &Analysis, uses: &Uses) -> Vec<Range<usize>> {
        let machine = analysis.scripts.hpts_items().find_map(|(_, item)| match item {
            hpts::Item::Machine(machine) if holds(machine.span, text) => Some(machine.name.span),
            _ => None,
        });
        let users = machine.into_iter().flat_map(|name| uses.of(name));
        users.filter_map(|used| Some(self.at(used)?.0.clone())).collect()
    }

    fn at(&self, text: Span) -> Option<&(Range<usize>, bool)> {
        let (part, owner) = self.0.range(..=Span { end: u32::MAX, ..text }).next_back()?;
        ((part.file, part.turn) == (text.file, text.turn) && text.end <= part.end).then_some(owner)
    }
}
