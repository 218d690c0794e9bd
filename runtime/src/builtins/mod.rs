//! The functions by which scripts reach the world, on either engine.
//!
//! Those inside a `builtins!` are what scripts call by name. Lowering calls the others, through `Host`.

#[macro_use]
mod entry;

mod acts;
mod agents;
mod body_language;
mod caller;
mod costs;
mod driving;
mod faults;
mod fields;
mod groups;
mod host_values;
mod lists;
mod marks;
mod near;
mod neighbors;
mod objects;
mod places;
mod random;
mod resources;
mod sendings;
mod senses;
mod signals;
mod strings;
mod types;
mod walking;

use std::sync::LazyLock;

use crowdc_compiler::builtins::{Builtin, Builtins};
use crowdc_compiler::ir::Host;

pub use entry::{Entry, Function};
pub use host_values::Words;

fn declared() -> impl Iterator<Item = (Builtin, Entry)> {
    let modules = [
        random::declared(),
        neighbors::declared(),
        places::declared(),
        senses::declared(),
        objects::declared(),
        groups::declared(),
        walking::declared(),
        body_language::declared(),
        agents::declared(),
        acts::declared(),
        driving::declared(),
        signals::declared(),
    ];
    modules.into_iter().flatten()
}

/// All that scripts can call. A compilation needs it.
pub static BUILTINS: LazyLock<Builtins> =
    LazyLock::new(|| Builtins::with(declared().map(|(builtin, _)| builtin)));

/// By `Builtin::number`.
static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| declared().map(|(_, entry)| entry).collect());

/// Declares which function each `Host` is, and lists them all.
macro_rules! hosts {
    ($($host:ident => $($path:ident)::+($($argument:ident),*),)*) => {
        pub fn entry_for(host: Host) -> Entry {
            match host {
                Host::Builtin(builtin) => ENTRIES[builtin.number().expect("an intrinsic is never called")],
                $(Host::$host => entry!($($path)::+($($argument),*)),)*
            }
        }

        /// All that code can call, always in the same order.
        pub fn hosts() -> impl Iterator<Item = Host> {
            let named = BUILTINS.iter().filter(|builtin| builtin.number().is_some()).map(Host::Builtin);
            const { &[$(Host::$host),*] }.iter().copied().chain(named)
        }
    };
}

hosts! {
    Draw => random::draw(),

    ReserveList => lists::reserve(words),
    EditList => lists::edit(agent, attribute, change, site),
    DropList => lists::forget(start),
    CompareStrings => strings::compare(a, b),
    Join => strings::join(format, values),
    Show => strings::show(format, first, count),

    Present => fields::present(agent),
    AgentId => fields::agent_id(agent),
    AgentPosition => fields::agent_position(agent),
    AgentVelocity => fields::agent_velocity(agent),
    AgentSpeed => fields::agent_speed(agent),
    AgentHeading => fields::agent_heading(agent),
    AgentRadius => fields::agent_radius(agent),
    AgentFloor => fields::agent_floor(agent),
    AgentGroup => fields::agent_group(agent),
    AgentParent => fields::agent_parent(agent),
    PlacePosition => fields::place_position(place),
    PlaceFloor => fields::place_floor(place),
    ObjectState => fields::object_state(object),
    ObjectPosition => fields::object_position(object),
    ObjectFloor => fields::object_floor(object),
    GroupPosition => fields::group_position(group),
    GroupFloor => fields::group_floor(group),
    GroupSize => fields::group_size(group),
    GroupLeader => fields::group_leader(group),
    GroupEmotion => fields::group_emotion(group),
    GroupStatus => fields::group_status(group),

    Is => agents::is_of_type(agent, ty),
    Attribute => agents::attribute(agent, attribute, word),
    WriteAttribute => agents::write_attribute(agent, attribute, word, how, value, site),
    Role => agents::role(role),
    Direct => agents::direct(agent, machine, arguments),
    Remembers => groups::remembers(own, kind, value),
    Near => near::near(a, b, range),

    Request => resources::request(uses, claim, priority, parts),
    Hold => resources::hold(uses, claim),
    Withdraw => resources::withdraw(),
    Wanted => resources::is_wanted(resources, priority),

    Interact => objects::interact(object, request, arguments),
    Operate => objects::operate(object, request, arguments, site),
    Whereabouts => objects::position_of(target),
    Height => objects::height_of(target),
    Ask => objects::ask(ask, words),

    MoveTo => walking::move_to(target),
    WalkProgress => walking::progress(target, is_patient),
    AwaitCue => marks::await_cue(),
    ApproachMark => marks::approach(mark, second),
    CancelWalk => walking::cancel(first, end),
    InheritWalk => walking::inherit(owner),
    PauseWalk => walking::pause(),
    ResumeWalk => walking::resume(),
    DropPausedWalk => walking::drop_paused(),

    Spawn => acts::spawn(machine, target, options, arguments, site),
    Send => acts::send(event, audience, detail, values),
    PostSendings => sendings::post(machine, event, was_pending),
    ReadSending => sendings::read(machine, event, index),
    TakeSending => sendings::take(machine, event, index),
    Print => strings::print(format, values),
    Extern => acts::call_extern(function, arguments, site),
    WriteGlobal => acts::write_global(offset, how, value, site),
    TraceTransition => acts::trace_transition(machine, from, to),
    NoteAction => acts::note_action(name, begins, owner, steps),

    NoteState => faults::note_state(state, is_first),
    FailCycle => faults::cycle(machine),
    FailOperation => faults::operation(operation, left, right),
    FailAssertion => faults::assertion(format, values),
    FailVariable => faults::variable(object, name),
    FailValue => faults::value(wanted, value),
    FailJoined => faults::joined(text),
    FailFuel => faults::fuel(),
    FailDepth => faults::depth(),
}
