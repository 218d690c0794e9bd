//! The trace: one JSON object for each thing that happens.

use std::io::{self, Write};

use crowdc_compiler::Program;
use crowdc_runtime::{Control, GroupName, Happening, Phase, World};
use serde::Serialize;

#[derive(Serialize)]
struct Line<'a> {
    step: u64,
    #[serde(flatten)]
    kind: Kind<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Kind<'a> {
    Spawn { agent: u64, group: Option<String> },
    Leave { agent: u64, group: Option<String> },
    Transition { agent: u64, machine: &'a str, from: &'a str, to: &'a str },
    Arrive { agent: u64, place: &'a str },
    Action { agent: u64, name: &'a str, phase: &'static str },
    Event { name: &'a str, group: String },
    Reaction { name: &'a str, group: String },
    Control { group: String, mode: &'static str },
    Interaction { agent: u64, object: &'a str, behavior: &'a str, phase: &'static str },
}

fn named(program: &Program, agent: u64, happening: Happening) -> Kind<'_> {
    let name_of = |group: Option<GroupName>| group.map(|name| name.text(program));
    match happening {
        Happening::Spawn { group } => Kind::Spawn { agent, group: name_of(group) },
        Happening::Leave { group } => Kind::Leave { agent, group: name_of(group) },
        Happening::Transition { machine, from, to } => {
            let machine = program.machine(machine);
            let [from, to] = [from, to].map(|state| machine.states[state as usize].as_str());
            Kind::Transition { agent, machine: &machine.name, from, to }
        }
        Happening::Event { event, group } => {
            Kind::Event { name: &program.events[event as usize - 1], group: group.text(program) }
        }
        Happening::Reaction { reaction, group } => Kind::Reaction {
            name: &program.crowd.reactions[reaction as usize].name,
            group: group.text(program),
        },
        Happening::Control { group, mode } => Kind::Control {
            group: group.text(program),
            mode: match mode {
                Control::Scripted => "scripted",
                Control::Reactive => "reactive",
                Control::Guided => "guided",
            },
        },
        Happening::Interaction { object, behavior, phase } => Kind::Interaction {
            agent,
            object: &program.objects.placed[object as usize].name,
            behavior: &program.strings[behavior as usize],
            phase: match phase {
                Phase::Begin => "begin",
                Phase::End => "end",
                Phase::Fail => "fail",
            },
        },
        Happening::Arrive { place } => {
            Kind::Arrive { agent, place: &program.scene.places[place as usize].name }
        }
        Happening::Action { name, begins } => Kind::Action {
            agent,
            name: &program.strings[name as usize],
            phase: if begins { "begin" } else { "end" },
        },
    }
}

pub fn write(writer: &mut impl Write, world: &mut World) -> io::Result<()> {
    let program = world.program().clone();
    world.drain_trace().try_for_each(|(step, agent, happening)| {
        serde_json::to_writer(&mut *writer, &Line { step, kind: named(&program, agent, happening) })?;
        writeln!(writer)
    })
}
