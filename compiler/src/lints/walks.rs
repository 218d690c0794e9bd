//! Tells the runtime which places people must be able to stand in and to reach, for its lints on the mesh.

use std::ops::Range;

use crowdc_grammar::vic::tree::{Item, TraitKind};
use rustc_hash::FxHashMap;

use super::uses::{Roles, Uses};
use super::{Allowed, Subject};
use crate::Span;

#[derive(Clone, Debug, Default)]
pub struct Brief {
    pub allowed: Allowed,
    /// The places that need ground, each with its name's span. A mere landmark may lie in a wall.
    pub places: Vec<(u32, Span)>,
    /// In the order of their groups, and then the others.
    pub walks: Vec<Walk>,
}

/// Somewhere in the scripts, people are sent to a place.
#[derive(Clone, Debug)]
pub struct Walk {
    pub place: u32,
    pub span: Span,
    /// The groups whose own line sends them: one, or those of a `CROWD`. Otherwise anybody may be meant.
    pub groups: Option<Range<usize>>,
}

impl Brief {
    pub(super) fn new(subject: &Subject, uses: &Uses) -> Brief {
        let lines = group_lines(subject);
        let groups_at = |name: Span| {
            let before = &lines
                [..lines.partition_point(|(part, _)| (part.file, part.start) <= (name.file, name.start))];
            before
                .last()
                .filter(|(part, _)| part.file == name.file && name.end <= part.end)
                .map(|it| it.1.clone())
        };
        let mut brief = Brief::default();
        let places = subject
            .vic_items()
            .filter_map(|(_, item)| if let Item::Place(it) = item { Some(it) } else { None });
        for (place, name) in (0..).zip(places.map(|place| place.name.span)) {
            let roles = uses.of(name).map(|used| uses.roles_at(used)).fold(Roles::default(), Roles::with);
            if roles.has(Roles::WALKED_TO.with(Roles::APPEARED_IN)) || !roles.has(Roles::LANDMARK) {
                brief.places.push((place, name));
            }
            let sendings = uses.of(name).filter(|&used| uses.roles_at(used).has(Roles::WALKED_TO));
            let walks = sendings.filter(|&used| subject.is_authors(used));
            let walks = walks.map(|span| Walk { place, span, groups: groups_at(span) });
            brief.walks.extend(walks.filter(|walk| walk.groups.is_some() || !uses.has_spawns));
        }
        brief.walks.sort_by_key(|walk| (walk.groups.as_ref().map_or(usize::MAX, |it| it.start), walk.span));
        // An object that moves can put its riders down anywhere, unless its passages say where.
        let objects = &subject.program.objects;
        if (0..)
            .zip(&objects.placed)
            .any(|(index, it)| it.passages.is_empty() && objects.type_of(index).moves)
        {
            brief.walks.clear();
        }
        brief
    }
}

/// The parts of groups' lines that can send them somewhere, in the order of the text.
fn group_lines(subject: &Subject) -> Vec<(Span, Range<usize>)> {
    let mut declared = FxHashMap::<Span, Range<usize>>::default();
    for (index, group) in subject.program.scene.groups.iter().enumerate() {
        declared.entry(group.span).or_insert(index..index).end = index + 1;
    }
    let mut lines = Vec::new();
    for (_, item) in subject.vic_items() {
        let Item::Group(group) = item else { continue };
        let traits = group.traits.iter().flat_map(|given| match &given.kind {
            TraitKind::Goals(goals) => goals.iter().map(|(_, span)| *span).collect(),
            _ => vec![given.span],
        });
        let parts = traits.chain(group.runs.as_ref().map(|call| call.span));
        lines.extend(parts.filter_map(|part| Some((part, declared.get(&group.name.span)?.clone()))));
    }
    lines.sort_by_key(|(part, _)| *part);
    lines
}
