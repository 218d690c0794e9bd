//! The trace, with names in place of the program's numbers.

use crowdc_compiler::Program;
use crowdc_runtime::{self as runtime, Control, GroupName, Phase};
use serde::Serialize;

use super::World;

/// One line of the trace. It serialises as `crowdc run --trace` writes it.
///
/// ```
/// # let program = crowdc::Scripts::new().text("a.vic", "GROUP g SIZE 3").compile()?;
/// let mut world = crowdc::World::new(&program, &crowdc::Settings::new().tracing(true))?;
/// assert!(world.take_events().iter().map(|event| event.step).eq([0, 0, 0]));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The step in which, or before which, it happened.
    pub step: u64,
    /// What it was.
    #[serde(flatten)]
    pub happening: Happening,
}

/// What has happened. An `agent` of 0 is a scenario, or an object by itself. Names are spelt as they are declared.
///
/// ```
/// use crowdc::Happening;
///
/// # let program = crowdc::Scripts::new().text("a.vic", "GROUP fans").compile()?;
/// # let mut world = crowdc::World::new(&program, &crowdc::Settings::new().tracing(true))?;
/// let Happening::Spawn { agent, group, .. } = world.take_events().remove(0).happening else { panic!() };
/// assert_eq!((agent, group.as_deref()), (1, Some("fans")));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant speaks of its fields")]
pub enum Happening {
    /// An agent has come. It has no group if a script or the host has spawned it.
    #[non_exhaustive]
    Spawn { agent: u64, group: Option<String> },
    /// An agent has gone.
    #[non_exhaustive]
    Leave { agent: u64, group: Option<String> },
    /// A transition has fired. Entering the `INITIAL` state does not count as one.
    #[non_exhaustive]
    Transition { agent: u64, machine: String, from: String, to: String },
    /// An agent has reached the place that it was heading for.
    #[non_exhaustive]
    Arrive { agent: u64, place: String },
    /// The phase is `begin`, or `end`, also on a cancel.
    #[non_exhaustive]
    Action { agent: u64, name: String, phase: &'static str },
    /// An event that the scene declares or answers has matched for a group.
    #[non_exhaustive]
    Event { name: String, group: String },
    /// A reaction has started.
    #[non_exhaustive]
    Reaction { name: String, group: String },
    /// The mode is `scripted`, `reactive` or `guided`.
    #[non_exhaustive]
    Control { group: String, mode: &'static str },
    /// The phase is `begin`, and then `end` or `fail`.
    #[non_exhaustive]
    Interaction { agent: u64, object: String, behavior: String, phase: &'static str },
}

fn named(program: &Program, agent: u64, happening: runtime::Happening) -> Happening {
    use runtime::Happening as Raw;
    let name_of = |group: GroupName| group.text(program);
    let string = |index: u32| program.strings[index as usize].clone();
    match happening {
        Raw::Spawn { group } => Happening::Spawn { agent, group: group.map(name_of) },
        Raw::Leave { group } => Happening::Leave { agent, group: group.map(name_of) },
        Raw::Transition { machine, from, to } => {
            let machine = program.machine(machine);
            let [from, to] = [from, to].map(|state| machine.states[state as usize].clone());
            Happening::Transition { agent, machine: machine.name.clone(), from, to }
        }
        Raw::Event { event, group } => {
            Happening::Event { name: program.events[event as usize - 1].clone(), group: name_of(group) }
        }
        Raw::Reaction { reaction, group } => Happening::Reaction {
            name: program.crowd.reactions[reaction as usize].name.clone(),
            group: name_of(group),
        },
        Raw::Control { group, mode } => Happening::Control {
            group: name_of(group),
            mode: match mode {
                Control::Scripted => "scripted",
                Control::Reactive => "reactive",
                Control::Guided => "guided",
            },
        },
        Raw::Interaction { object, behavior, phase } => Happening::Interaction {
            agent,
            object: program.objects.placed[object as usize].name.clone(),
            behavior: string(behavior),
            phase: match phase {
                Phase::Begin => "begin",
                Phase::End => "end",
                Phase::Fail => "fail",
            },
        },
        Raw::JoinedAction { name, begins } => {
            Happening::Action { agent, name: name.to_string(), phase: if begins { "begin" } else { "end" } }
        }
        Raw::Arrive { place } => {
            Happening::Arrive { agent, place: program.scene.places[place as usize].name.clone() }
        }
        Raw::Action { name, begins } => {
            Happening::Action { agent, name: string(name), phase: if begins { "begin" } else { "end" } }
        }
    }
}

impl World {
    /// Takes what has happened, in order, if [`tracing`](crate::Settings::tracing) is on. It piles up until it is taken.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.name_events();
        std::mem::take(&mut self.events)
    }

    /// The events that [`take_events`](World::take_events) would take now.
    pub fn peek_events(&mut self) -> &[Event] {
        self.name_events();
        &self.events
    }

    /// Changes the setting [`tracing`](crate::Settings::tracing).
    pub fn set_tracing(&mut self, is_on: bool) {
        self.runtime.set_tracing(is_on);
    }

    /// The runtime's trace has indices into the running program, so call this before the program is replaced.
    pub(super) fn name_events(&mut self) {
        self.locate_stopped();
        let program = self.runtime.program().clone();
        let traced = self.runtime.drain_trace();
        self.events
            .extend(traced.map(|(step, agent, raw)| Event { step, happening: named(&program, agent, raw) }));
    }
}
