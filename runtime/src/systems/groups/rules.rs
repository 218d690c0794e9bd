//! Tests the rules for each group, and runs the reactions of those that match.

use crowdc_compiler::crowd::{Chapter, EventSet, words};
use crowdc_compiler::frame::header;
use crowdc_compiler::ir::{FunctionId, Recollection, Register};
use crowdc_motion::Chunks;
use glam::DVec2;

use crate::engine::context::Context;
use crate::engine::effects::{Author, Batch};
use crate::error::Faulted;
use crate::state::agent::AgentState;
use crate::state::crowd::LayerKind;
use crate::state::errors::RuleCursor;
use crate::state::handle::Handle;
use crate::state::log::Happening;
use crate::systems::groups::Rules;
use crate::systems::groups::reactions::add_event;

impl Rules<'_> {
    /// Turns what was sent, raised and matched in the last step into what this step's rules see.
    pub fn turn_events(&mut self) {
        let crowd = &self.shared.program.crowd;
        if crowd.chapters.is_empty() {
            return self.crowd.activated.clear();
        }
        use EventSet::*;
        let [matched, raised, sent, next_matched, next_sent] =
            [Matched, Raised, Sent, NextMatched, NextSent].map(|set| crowd.offset_of(set));
        let shared = &*self.shared;
        let activated = std::mem::take(&mut self.crowd.activated);
        let size = self.crowd.frame_size;
        let chunks = Chunks::new(shared.state.groups.0.len());
        let parts =
            self.crowd.frames.chunks_mut(chunks.size * size).zip(shared.state.groups.0.chunks(chunks.size));
        crowdc_jobs::for_each(parts, |_, (frames, groups)| {
            for frame in frames.chunks_exact_mut(size) {
                for &event in shared.state.broadcasts.arriving.iter() {
                    add_event(frame, next_sent, event);
                }
                for word in 0..crowd.event_words {
                    let at = |set: u32| (set + word) as usize;
                    let arrived = std::mem::take(&mut frame[at(next_sent)]);
                    frame[at(matched)] = std::mem::take(&mut frame[at(next_matched)]) | arrived;
                    frame[at(sent)] = arrived;
                    frame[at(raised)] = arrived;
                }
                for &event in &activated {
                    add_event(frame, raised, event);
                }
            }
            // In a loop of its own, the processor fetches many of these at once.
            for (group, frame) in
                groups.iter().zip(frames.chunks_exact_mut(size)).filter(|_| crowd.reads_position)
            {
                let position = group.head().map_or(DVec2::NAN, |head| shared.motion.position(head.slot()));
                frame[words::POSITION as usize..][..2]
                    .copy_from_slice(&position.to_array().map(f64::to_bits));
            }
        });
    }

    /// Tests a chapter from the cursor on. After a fault, the cursor says where to go on.
    pub fn run_rules(&mut self, chapter: &Chapter, cursor: &mut RuleCursor) -> Result<(), Faulted> {
        let mut tester = AgentState::new(Handle::NONE, *self.random);
        let tested = self.test_chapter(chapter, &mut tester, cursor);
        *self.random = tester.random;
        tested
    }

    fn test_chapter(
        &mut self,
        chapter: &Chapter,
        tester: &mut AgentState,
        cursor: &mut RuleCursor,
    ) -> Result<(), Faulted> {
        self.test(chapter.shared, tester, None, None)?;
        // A source that waits for an event has nobody yet, but may be all that there is to match it.
        let listening: smallvec::SmallVec<[u32; 4]> =
            self.sources.iter().filter_map(|source| source.listener()).collect();
        let rules = &self.shared.program.crowd.rules;
        let matched = (cursor.event != 0).then(|| rules.iter().position(|it| it.event == cursor.event));
        let mut resumed = matched.flatten().map_or(0, |rule| rule as u64 + 1);
        for group in cursor.group..self.crowd.conducts.len() as u32 {
            let mut next = std::mem::take(&mut resumed);
            if self.shared.state.groups[group].members.is_empty() && !listening.contains(&group) {
                continue;
            }
            loop {
                match self.test(chapter.each, tester, Some(group), Some(next)) {
                    Ok(0) => break,
                    Ok(after) => next = after,
                    Err(faulted) => {
                        let rules = &self.shared.program.crowd.rules;
                        cursor.group = group;
                        cursor.event = next.checked_sub(1).map_or(0, |rule| rules[rule as usize].event);
                        return Err(faulted);
                    }
                }
                self.on_match(group, next as usize - 1);
            }
        }
        Ok(())
    }

    pub fn test(
        &mut self,
        function: FunctionId,
        tester: &mut AgentState,
        group: Option<u32>,
        argument: Option<u64>,
    ) -> Result<u64, Faulted> {
        let worker = &mut *self.worker;
        let first_effect = worker.scratch.effects.list.len();
        let mut context = Context::new(self.shared, tester, &mut worker.scratch);
        context.tested_group = group;
        let bare = &mut [0; header::SIZE as usize];
        let frame = group.map_or(&mut bare[..], |group| self.crowd.frame(group));
        let ran = self.engine.run(function, argument, frame, &mut worker.stacks, &mut context);
        let result = context.get(Register::First);
        let effects = &mut worker.scratch.effects;
        effects.has_fault |= ran.is_err();
        if effects.list.len() > first_effect {
            effects.batches.push(Batch {
                agent: Handle::NONE,
                author: Author::Rule(group),
                effects: first_effect..effects.list.len(),
            });
        }
        ran.map(|()| result)
    }

    fn on_match(&mut self, group: u32, rule: usize) {
        let program = self.shared.program.clone();
        let crowd = &program.crowd;
        let rule = &program.crowd.rules[rule];
        let event = rule.event;
        let frame = self.crowd.frame(group);
        // What a machine has sent is `MATCHED` already, and has reached the machines that it was for.
        if frame[(crowd.offset_of(EventSet::Sent) + event / 64) as usize] >> (event % 64) & 1 == 0 {
            add_event(frame, crowd.offset_of(EventSet::NextMatched), event);
            let sent = self.shared.state.broadcasts.stamp(event, Handle::NONE, self.shared.state.step + 1);
            self.crowd.events.push((group, sent));
        }
        if self.shared.state.groups[group].members.is_empty() {
            return;
        }
        let name = self.shared.state.groups[group].name;
        self.log.record(self.shared, 0, Happening::Event { event, group: name });
        self.members().remember(group, (Recollection::Event, event.into()));
        for &reaction in &rule.reactions {
            self.log.record(self.shared, 0, Happening::Reaction { reaction, group: name });
            // One that is raised again while it runs starts over.
            let layers = &mut self.crowd.conduct(group).layers;
            layers.retain(|layer| !matches!(layer.kind, LayerKind::Reaction { reaction: running, .. } if running == reaction));
            self.members().react_from(group, reaction, 0);
        }
    }
}
