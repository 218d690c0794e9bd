//! The agent stage: gathers what each archetype has from its types, and lays out its frame.

use std::rc::Rc;

use crowdc_grammar::Diagnostic;
use crowdc_grammar::hpts::tree;
use crowdc_grammar::vic::tree::Group;
use rustc_hash::FxHashMap;

use super::archetype_code::ArchetypeLowering;
use super::attribute_values::{
    LoweredArchetype, bind_attribute, in_order_of_need, lower_declarations, lower_redrawing,
};
use super::patterns::Patterns;
use super::queue::{Jobs, WeightedSituation};
use crate::frame::{Content, Field, Layout};
use crate::input::scripts::Scripts;
use crate::limits;
use crate::lower::context::agent_types::{AgentTypes, Lineage, RequestedArchetype};
use crate::lower::context::reporter::Reporter;
use crate::lower::context::unit::Unit;
use crate::lower::machine::cache::MachineCache;
use crate::lower::machine::children::lower_deliver;
use crate::lower::machine::layout::{bare_shape, header_layout};
use crate::merged_machine::{MergedMachine, child_name};
use crate::program::MachineId;

pub struct Archetypes<'a> {
    pub(super) machines: MachineCache<'a>,
    pub(super) patterns: Patterns<'a>,
    jobs: Jobs,
    pub(super) lowered: Vec<LoweredArchetype<'a>>,
}

impl<'a> Archetypes<'a> {
    pub fn new(machines: MachineCache<'a>, patterns: Patterns<'a>) -> Archetypes<'a> {
        Archetypes { machines, patterns, jobs: Jobs::default(), lowered: Vec::new() }
    }

    /// Checks all types and patterns, also those that nothing runs.
    pub fn lower_agent_types(&mut self, unit: &mut Unit<'a>) {
        lower_declarations(unit);
        for ty in 0..unit.agents.declared.len() {
            let is_concrete = unit.agents.declared[ty].ty.is_some_and(|tree| !tree.is_abstract);
            if let Some(archetype) = unit.agents.archetype_of(ty, &mut unit.program).filter(|_| is_concrete) {
                unit.program.machines[archetype.0 as usize].spawned_with = Some(Vec::new());
            }
            self.patterns.lower_pattern_bodies(unit, ty);
        }
        self.lower_requested(unit);
    }

    /// Lowers the archetypes that have been asked for, and those that their code spawns in turn.
    pub fn lower_requested(&mut self, unit: &mut Unit<'a>) {
        while let Some(RequestedArchetype { id, lineage, group }) = unit.agents.requested.pop() {
            self.lower_archetype(unit, id, lineage, group);
        }
    }

    /// Fills in what depends on all the code: the archetypes of each type, and what others read of them.
    pub fn finish(&mut self, unit: &mut Unit<'a>) {
        self.lower_requested(unit);
        lower_redrawing(unit, &self.lowered);
        unit.program.agents.type_names = unit.agents.declared.iter().map(|ty| ty.name.span).collect();
        unit.program.agents.breeds_of = vec![Vec::new(); unit.agents.declared.len()];
        for LoweredArchetype { id, declarations, lineage } in &self.lowered {
            let machine = &mut unit.program.machines[id.0 as usize];
            let Some(archetype) = machine.archetype.as_mut() else { continue };
            archetype.is_of = vec![false; unit.agents.declared.len()];
            for &(ty, _) in &lineage.types {
                archetype.is_of[ty] = true;
                unit.program.agents.breeds_of[ty].push(*id);
            }
            archetype.published_at = vec![None; unit.agents.attributes.len()];
            for index in declarations.iter().map(|&index| unit.agents.declarations[index].attribute) {
                let attribute = &unit.agents.attributes[index];
                if attribute.is_public && attribute.offset <= limits::FRAME_WORDS {
                    archetype.published_at[index] = Some(archetype.published.len() as u32);
                    archetype.published.extend(attribute.offset..attribute.offset + attribute.words);
                }
            }
        }
    }

    fn lower_archetype(
        &mut self,
        unit: &mut Unit<'a>,
        id: MachineId,
        lineage: Rc<Lineage<'a>>,
        group: Option<&'a Group>,
    ) {
        let name = lineage.name;
        let declarations = declarations_for(unit, &lineage, group);
        let mut layout = header_layout(id, &name.text);
        for declaration in declarations.iter().map(|&index| &unit.agents.declarations[index]) {
            let key = declaration.tree.name.text.clone();
            let offset = unit.agents.attributes[declaration.attribute].offset;
            let content = Content::of(declaration.variable.ty, &unit.program.compounds);
            layout.fields.push(Field { key, offset, content, live_while: None });
        }
        layout.size = unit.agents.end_of_attributes(declarations.iter().copied());
        let situations = situations_of(&lineage, &unit.agents, &mut unit.reporter);
        // The queue lies before the children, so that a fault in an action is the archetype's own.
        let queue = self.jobs.lay_out_queue(unit, id, &situations, &mut layout);
        let runs = runs_of(&lineage, &unit.agents, &mut unit.reporter);
        let extra = runs_of_group(&lineage, group, &unit.agents, unit.scripts);
        let starts = runs
            .iter()
            .map(|&(child, _)| child)
            .filter(|it| extra.is_none_or(|extra| child_name(extra).text != child_name(it).text));
        let mut shape = bare_shape(
            id,
            Rc::new(MergedMachine::with_starts(name, starts.chain(extra).collect())),
            &mut unit.program,
        );
        self.machines.lay_out_children(unit, &mut shape, &mut layout);
        let (sensors, attributes): (Vec<_>, Vec<_>) =
            declarations.iter().partition(|&&index| unit.agents.declarations[index].is_sensor);
        let sensors = in_order_of_need(&sensors, &unit.agents, &mut unit.reporter);
        let attributes = in_order_of_need(&attributes, &unit.agents, &mut unit.reporter);
        let lowering = ArchetypeLowering { lineage: lineage.clone(), shape, queue, runs };
        lowering.initialise(unit, id, &attributes);
        lowering.step(unit, id, &sensors, &situations);
        lowering.suspend_and_resume(unit, id);
        unit.program.machines[id.0 as usize].live = lowering.live(unit, id, &attributes, &situations);
        lower_deliver(lowering.code(unit), &lowering.shape, false);
        unit.reporter.check_frame_size(name, layout.size, "make its arrays shorter, or let it run less");
        if lowering.shape.depth > limits::NESTING {
            unit.reporter.report_nesting(name);
        }
        let at = unit.program.machine(id).layout.0 as usize;
        unit.program.layouts[at] = Layout { name: name.text.clone(), ..layout };
        self.lowered.push(LoweredArchetype { id, declarations, lineage });
    }
}

/// The declarations that hold for an archetype, with its group's `WITH`, in the order in which their names are first
/// declared.
fn declarations_for<'a>(unit: &mut Unit<'a>, lineage: &Lineage<'a>, group: Option<&Group>) -> Vec<usize> {
    let mut left = lineage.attributes.clone();
    let all = lineage.types.iter().flat_map(|&(ty, _)| &unit.agents.declared[ty].declarations);
    let holding: Vec<_> = all
        .filter_map(|&index| left.remove(unit.agents.declarations[index].tree.name.text.as_str()))
        .collect();
    let bound = |index: usize| {
        let name = &unit.agents.declarations[index].tree.name;
        let binding =
            group.and_then(|group| group.with.iter().find(|binding| binding.name.text == name.text));
        binding.map_or(index, |binding| bind_attribute(unit, index, binding))
    };
    holding.into_iter().map(bound).collect()
}

/// The situations of an archetype. A type's own replaces those of the same name that the type inherits.
fn situations_of<'a>(
    lineage: &Lineage<'a>,
    agents: &AgentTypes<'a>,
    reporter: &mut Reporter,
) -> Vec<WeightedSituation<'a>> {
    let mut all: Vec<WeightedSituation> = Vec::new();
    for &(ty, weight) in &lineage.types {
        let Some((tree, weight)) = agents.declared[ty].ty.zip(weight) else { continue };
        for situation in &tree.situations {
            let is_namesake = |old: &WeightedSituation| old.0.name.text == situation.name.text;
            if let Some(first) = all.iter().find(|old| is_namesake(old) && old.1 == ty) {
                reporter.report_duplicate("a situation", &situation.name, first.0.name.span);
            }
            let is_replaced = |old: &WeightedSituation| is_namesake(old) && agents.extends(ty, old.1);
            let place = all.iter().position(is_replaced).unwrap_or(all.len());
            all.retain(|old| !is_replaced(old));
            all.insert(place, (situation, ty, weight));
        }
    }
    all
}

/// The machines that an archetype runs, each with the type that declares it. Of several with one name, the strongest
/// type's holds.
fn runs_of<'a>(
    lineage: &Lineage<'a>,
    agents: &AgentTypes<'a>,
    reporter: &mut Reporter,
) -> Vec<(&'a tree::Child, usize)> {
    let acting = lineage.types.iter().filter(|(_, weight)| weight.is_some());
    let all: Vec<_> = acting
        .flat_map(|&(ty, _)| {
            agents.declared[ty].ty.iter().flat_map(move |it| it.runs.iter().map(move |child| (child, ty)))
        })
        .collect();
    let mut by_name = FxHashMap::<_, Vec<(&tree::Child, usize)>>::default();
    for &(child, ty) in &all {
        let name = child_name(child);
        let namesakes = by_name.entry(&child_name(child).text).or_default();
        if let Some((first, _)) = namesakes.iter().find(|(_, other)| *other == ty) {
            let error = Diagnostic::error(
                "duplicate-name",
                name.span,
                format!("this type already runs a child `{}`", name.text),
            );
            reporter.report(
                error
                    .related(child_name(first).span, "the first one is here")
                    .help("give each a name with AS"),
            );
        }
        namesakes.push((child, ty));
    }
    let holding = all.iter().filter_map(|(child, _)| {
        let namesakes = by_name.remove(&child_name(child).text)?;
        let strongest = agents.strongest(lineage, &namesakes.iter().map(|&(_, ty)| ty).collect::<Vec<_>>());
        namesakes.into_iter().find(|&(_, ty)| Some(ty) == strongest)
    });
    holding.collect()
}

fn runs_of_group<'a>(
    lineage: &Lineage,
    group: Option<&'a Group>,
    agents: &AgentTypes,
    scripts: &'a Scripts,
) -> Option<&'a tree::Child> {
    let is_head =
        lineage.types.iter().any(|&(ty, weight)| weight.is_some() && agents.declared[ty].pattern.is_some());
    scripts.runs.get(&group.filter(|_| !is_head)?.runs.as_ref()?.span)
}
