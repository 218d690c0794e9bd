//! Lowers each machine once, and its children before it, since its frame contains theirs.

use std::rc::Rc;

use crowdc_grammar::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::MachineLowering;
use super::children::lower_deliver;
use super::layout::{bare_shape, header_layout, lay_out_variables, name_states};
use super::resources::needs_of;
use super::sendings::lay_out_taken;
use crate::frame::{Content, Layout};
use crate::lower::context::demand::Lazy;
use crate::lower::context::fingerprint::fingerprint;
use crate::lower::context::machines::{Instance, MachineShape};
use crate::lower::context::unit::Unit;
use crate::merged_machine::{MergedMachine, child_name};
use crate::program::{Child, Live, MachineId};
use crate::{Type, limits};

pub struct MachineCache<'a> {
    /// The shape of each machine. One that could not be lowered has `None`.
    shapes: Vec<Lazy<Option<Rc<MachineShape<'a>>>>>,
}

impl<'a> MachineCache<'a> {
    pub fn lower_all(unit: &mut Unit<'a>) -> MachineCache<'a> {
        let mut cache = MachineCache { shapes: vec![Lazy::Waiting; unit.machines.len()] };
        for index in 0..unit.machines.len() {
            cache.lowered_machine(unit, MachineId(index as u32), unit.machines[index].tree.name.span);
        }
        cache
    }

    /// The machine that is started at `start`. Gives `None` after reporting an error.
    pub fn lowered_machine(
        &mut self,
        unit: &mut Unit<'a>,
        id: MachineId,
        start: Span,
    ) -> Option<Rc<MachineShape<'a>>> {
        let name = &unit.machines[id.0 as usize].tree.name;
        match &self.shapes[id.0 as usize] {
            Lazy::Done(shape) => return shape.clone(),
            Lazy::Underway => {
                let message = format!("a machine cannot start itself: {}", unit.demands.cycle_through(name));
                unit.reporter.report(
                    Diagnostic::error("cycle", start, message).help("go back to an earlier state instead"),
                );
                return None;
            }
            Lazy::Waiting => self.shapes[id.0 as usize] = Lazy::Underway,
        }
        let shape = unit.on_demand(name, |unit| self.lower_machine(unit, id)).flatten();
        self.shapes[id.0 as usize] = Lazy::Done(shape.clone());
        shape
    }

    fn lower_machine(&mut self, unit: &mut Unit<'a>, id: MachineId) -> Option<Rc<MachineShape<'a>>> {
        let text = unit.machines[id.0 as usize].text.clone();
        let (shape, mut layout) = self.lay_out(unit, id, text);
        let mut lowering = MachineLowering { shape: Rc::new(shape), do_bodies: Vec::new() };
        lowering.check_base(unit);
        lowering.priority(unit);
        lowering.lower_do_bodies(unit, &mut layout);
        let hears = lowering.step(unit);
        lowering.enter(unit);
        lowering.exit(unit);
        lowering.stop(unit);
        lowering.suspend(unit);
        lowering.resume(unit);
        lower_deliver(lowering.code(unit), &lowering.shape, hears);
        let finish = lowering.finish(unit);
        unit.program.machines[id.0 as usize].live = Live { finish, ..lowering.live(unit) };

        let shape = lowering.shape;
        let size = layout.size;
        unit.program.layouts[unit.program.machines[id.0 as usize].layout.0 as usize] = layout;
        let help = "each child has room of its own in its parent; start fewer, or make the arrays shorter";
        unit.reporter.check_frame_size(shape.tree.name, size, help);
        if shape.depth > limits::NESTING {
            unit.reporter.report_nesting(shape.tree.name);
        }
        (size <= limits::FRAME_WORDS && shape.depth <= limits::NESTING).then_some(shape)
    }

    fn lay_out(
        &mut self,
        unit: &mut Unit<'a>,
        id: MachineId,
        text: Rc<MergedMachine<'a>>,
    ) -> (MachineShape<'a>, Layout) {
        let mut layout = header_layout(id, &text.name.text);
        let mut shape = bare_shape(id, text, &mut unit.program);
        lay_out_variables(unit, &mut shape, &mut layout);
        shape.pending =
            layout.push("#pending", Content::Events { words: unit.event_words }, unit.event_words);
        shape.taken = lay_out_taken(unit, &shape.tree, &mut layout);
        shape.period = shape.tree.frequency.map(|(id, text)| {
            let fingerprint =
                fingerprint(unit.sources, [unit.scripts.script_of(text).tree.expressions()[id].span]);
            layout.push_values(format!("#pace#{fingerprint:x}"), Type::Integer, 2)
        });
        self.lay_out_children(unit, &mut shape, &mut layout);
        shape.work = layout.size;
        name_states(&mut shape, &mut unit.reporter);
        shape.needs = needs_of(&shape, &unit.symbols, unit.scripts, &mut unit.reporter);
        (shape, layout)
    }

    pub fn lay_out_children(
        &mut self,
        unit: &mut Unit<'a>,
        shape: &mut MachineShape<'a>,
        layout: &mut Layout,
    ) {
        let states = shape.tree.states.iter().enumerate();
        let run_by: FxHashMap<_, _> = states
            .flat_map(|(index, state)| state.runs.iter().map(move |it| (it.call.span, index)))
            .collect();
        for start in shape.tree.starts.clone() {
            let state = run_by.get(&start.call.span).copied();
            let name = child_name(start).text.as_str();
            let id = unit.symbols.resolve_machine(&start.call.machine, unit.scripts, &mut unit.reporter);
            if let Some(id) = id {
                unit.machines[id.0 as usize].is_started = true;
            }
            let Some(child) = id.and_then(|id| self.lowered_machine(unit, id, start.call.span)) else {
                unit.reporter.suppress(name);
                continue;
            };
            let bound = (!start.bindings.is_empty()).then_some(start);
            let mut named = shape.child_names.get(name).into_iter().flatten();
            if let Some(&index) = named.find(|&&index| shape.children[index].shape.id == child.id) {
                shape.children[index].bound.extend(bound);
                shape.children[index].run_by.extend(state);
                shape.children[index].has_start |= state.is_none();
                continue;
            }
            let table = unit.program.machine(child.id);
            let key = if shape.child_names.contains_key(name) {
                format!("{name}#{}", table.name)
            } else {
                name.into()
            };
            let offset =
                layout.push(key, Content::Frame(table.layout), unit.program.frame_size(child.id) as u32);
            unit.program.machines[shape.id.0 as usize].children.push(Child {
                name: name.into(),
                machine: child.id,
                offset,
            });
            shape.depth = shape.depth.max(child.depth + 1);
            shape.child_names.entry(name).or_default().push(shape.children.len());
            shape.children.push(Instance {
                shape: child,
                offset,
                span: child_name(start).span,
                bound: bound.into_iter().collect(),
                binding: 0,
                run_by: state.into_iter().collect(),
                has_start: state.is_none(),
                is_of_state: None,
            });
        }
        for (child, declared) in shape.children.iter_mut().zip(&unit.program.machine(shape.id).children) {
            let key = format!("{}#{}", declared.name, child.shape.tree.name.text);
            if !child.bound.is_empty() {
                child.binding = layout.push_values(format!("{key}#WITH"), Type::Integer, 1);
            }
            if child.has_start && !child.run_by.is_empty() {
                child.is_of_state = Some(layout.push_values(format!("{key}#RUNS"), Type::Boolean, 1));
            }
        }
    }
}
