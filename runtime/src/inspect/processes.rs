//! Says in words what state an object is in, and what its processes wait for.

use crowdc_compiler::objects::{OfferTest, Routine, ThingKind, Wait, process as words};
use crowdc_compiler::{Program, Span};

use crate::inspect::Inspector;
use crate::inspect::conditions::{Quote, Tester};
use crate::inspect::why::indented;
use crate::state::agent::AgentState;
use crate::state::handle::Handle;
use crate::state::objects::process::Process;
use crate::text::shown;

/// Of the processes of one object, the rest are only counted.
const MOST_PROCESSES: usize = 20;

/// A routine that a process is in.
struct Call<'p> {
    routine: &'p Routine,
    /// Where its frame lies in the process's.
    offset: u32,
    wait: Option<Wait>,
}

/// The routine that a process began with, and then each that it has called.
fn calls_of<'p>(program: &'p Program, process: &Process) -> Vec<Call<'p>> {
    let mut calls = Vec::new();
    let mut next = process.routines.first().filter(|_| process.has_begun()).map(|&routine| (routine, 0));
    while let Some((routine, offset)) = next.take() {
        let routine = program.objects.routine(routine);
        let point = process.frame[(offset + routine.debug_info.point) as usize];
        let wait = routine.debug_info.waits.get((point as usize).wrapping_sub(1)).copied();
        if let Some(Wait::Call(called, at)) = wait {
            next = Some((called, offset + at));
        }
        calls.push(Call { routine, offset, wait });
    }
    calls
}

impl Inspector<'_> {
    /// An object's variables, and its processes with their parameters and locals, as lines.
    pub fn show_object(&self, object: u32) -> Vec<String> {
        let program = &self.shared.program;
        let ty = program.objects.type_of(object);
        let layout = &program.layouts[ty.layout.0 as usize];
        let state: Vec<_> = (0..layout.size).map(|offset| self.shared.word(object, offset)).collect();
        let things = layout.fields.iter().filter(|field| {
            !field.key.contains('#')
                && !matches!(ty.thing_at(field.offset).kind, ThingKind::Position | ThingKind::Gesture)
        });
        let mut lines = vec![self.introduce_object(object)];
        lines.extend(indented(1, self.variables(things, &state)));
        lines.extend(self.process_lines(object, |process, calls| {
            let locals = calls.iter().flat_map(|Call { routine, offset, .. }| {
                let fields = program.layouts[routine.layout.0 as usize].fields.iter();
                let own = fields.filter(|field| field.offset != routine.debug_info.point);
                self.variables(own, &process.frame[*offset as usize..])
            });
            locals.collect()
        }));
        lines
    }

    /// Which behaviours of an object are on offer, who holds its locks, and what each process waits for, as lines.
    pub fn why_object(&self, object: u32, quote: Quote) -> Vec<String> {
        let mut lines = vec![self.introduce_object(object)];
        lines.extend(indented(1, self.offers(object, quote)));
        let ty = self.shared.program.objects.type_of(object);
        for (offset, serial) in self.objects.sites[object as usize].locks.holders() {
            let thing = ty.thing_at(offset);
            let item = thing.length.map(|_| format!("[{}]", (offset - thing.offset) / thing.stride));
            let holder = self.objects.processes.get(&serial).map(|process| self.who_runs(process));
            lines.extend(
                holder.map(|holder| {
                    format!("  {}{} is held by {holder}", thing.name, item.unwrap_or_default())
                }),
            );
        }
        lines.extend(self.process_lines(object, |process, calls| {
            calls.last().map_or_else(Vec::new, |call| self.reasons_of_process(process, call, quote))
        }));
        lines
    }

    fn introduce_object(&self, object: u32) -> String {
        let program = &self.shared.program;
        let place = shown(&program.scene, self.shared.object_location(object));
        format!("{} ({}) at {place}", self.shared.object(object).name, program.objects.type_of(object).name)
    }

    fn who_runs(&self, process: &Process) -> String {
        if process.agent == Handle::NONE { "the object".into() } else { format!("#{}", process.agent.id()) }
    }

    /// A line for each process of an object, oldest first, with the lines of `details` below it.
    fn process_lines(&self, object: u32, details: impl Fn(&Process, &[Call]) -> Vec<String>) -> Vec<String> {
        let program = &self.shared.program;
        let mut processes: Vec<_> =
            self.objects.processes.iter().filter(|(_, it)| it.object == object).collect();
        processes.sort_unstable_by_key(|(serial, _)| **serial);
        let mut lines = Vec::new();
        for (_, process) in processes.iter().take(MOST_PROCESSES) {
            let calls = calls_of(program, process);
            let name = |routine: &Routine| format!("`{}`", program.strings[routine.name as usize]);
            let names: Vec<_> = calls.iter().map(|call| name(call.routine)).collect();
            let who = self.who_runs(process);
            lines.push(match process.routines.first() {
                _ if process.has_begun() => {
                    let age = self.seconds(self.shared.state.step.saturating_sub(process.began) as i64);
                    format!("  {who} is in {}, for {age}", names.join(" > "))
                }
                Some(&routine) => {
                    format!("  {who} is between runs of {}", name(program.objects.routine(routine)))
                }
                None => continue,
            });
            lines.extend(indented(2, details(process, &calls)));
        }
        if processes.len() > MOST_PROCESSES {
            lines.push(format!("  and {} more", processes.len() - MOST_PROCESSES));
        }
        lines
    }

    fn reasons_of_process(&self, process: &Process, call: &Call, quote: Quote) -> Vec<String> {
        match call.wait {
            Some(Wait::Command(line)) => {
                vec![format!("at {}, it {}", quote(line), self.describe_wait(process))]
            }
            Some(Wait::Test(test)) => {
                let nobody = self.nobody_at(process.object);
                let agent_state = match self.shared.resident(process.agent) {
                    Some(_) => self.tables.agent(self.shared, process.agent),
                    None => &nobody,
                };
                let tester = self.tester(process.object, call.routine, &process.frame, agent_state);
                let (span, parts) = &call.routine.debug_info.tests[test as usize];
                let text = format!("at WaitVar, {}", quote(*span));
                Tester { offset: call.offset, ..tester }.explain(&text, test, parts.as_ref(), quote)
            }
            Some(Wait::Call(..)) | None => Vec::new(),
        }
    }

    /// For each behaviour that agents can ask for, whether it is on offer and why not.
    fn offers(&self, object: u32, quote: Quote) -> Vec<String> {
        let program = &self.shared.program;
        let placed = self.shared.object(object);
        let nobody = self.nobody_at(object);
        let mut listed = Vec::new();
        let mut lines = Vec::new();
        for routine in program.objects.routines.iter().filter(|routine| routine.ty == placed.ty) {
            let Some(offer) = routine.debug_info.offer.as_ref().filter(|_| !listed.contains(&routine.name))
            else {
                continue;
            };
            listed.push(routine.name);
            let mut frame = vec![0; program.size_of(routine.layout)];
            frame[words::BASE as usize] = placed.base.into();
            let tester = self.tester(object, routine, &frame, &nobody);
            let mut demands: Vec<Span> = Vec::new();
            let mut refusals = Vec::new();
            for &test in offer {
                match test {
                    OfferTest::DependsOnCaller(span) => demands.push(span),
                    OfferTest::Known(test) => {
                        let (span, parts) = &routine.debug_info.tests[test as usize];
                        match tester.holds(test) {
                            Some(true) => {}
                            Some(false) => {
                                refusals.extend(tester.explain(&quote(*span), test, parts.as_ref(), quote))
                            }
                            // It reaches for the agent through a function or a template's argument.
                            None => demands.push(*span),
                        }
                    }
                }
            }
            let name = &program.strings[routine.name as usize];
            let demands: Vec<_> = demands.into_iter().map(quote).collect();
            lines.push(match (refusals.is_empty(), demands.is_empty()) {
                (false, _) => format!("`{name}` is not on offer"),
                (true, true) => format!("`{name}` is on offer"),
                (true, false) => format!("`{name}` is on offer if {}", demands.join(" and ")),
            });
            lines.extend(indented(1, refusals));
        }
        lines
    }

    /// What a process with no agent runs as.
    fn nobody_at(&self, object: u32) -> AgentState {
        AgentState::new(Handle::NONE, self.objects.sites[object as usize].random)
    }

    fn tester<'t>(
        &'t self,
        object: u32,
        routine: &Routine,
        root: &'t [u64],
        agent_state: &'t AgentState,
    ) -> Tester<'t> {
        let function = routine.debug_info.test;
        Tester {
            shared: self.shared,
            function,
            root,
            offset: 0,
            agent_state,
            is_directed: false,
            object: Some(object),
        }
    }
}
