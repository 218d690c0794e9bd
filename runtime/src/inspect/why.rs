//! Says in words what state agents are in, and why.

use std::collections::BTreeMap;

use crowdc_compiler::frame::{Content, Field, Status, header};
use crowdc_compiler::ir::Progress;
use crowdc_compiler::program::{Machine, MachineId};
use crowdc_compiler::{Program, Span, Type};

use crate::inspect::Inspector;
use crate::inspect::agents::queue_of;
use crate::inspect::conditions::{Quote, Tester};
use crate::inspect::whom::Whom;
use crate::state::agent::AgentState;
use crate::state::handle::{Destination, Handle};
use crate::state::orders::{Level, Order, Wish};
use crate::text::{Decimal, write_value};

/// A machine that has been started, in its root's frame.
pub struct Instance<'a> {
    pub id: MachineId,
    pub machine: &'a Machine,
    /// What its parent calls it.
    pub name: &'a str,
    depth: usize,
    pub offset: u32,
    pub root: &'a [u64],
    pub is_directed: bool,
}

impl<'a> Instance<'a> {
    pub fn word(&self, offset: u32) -> i64 {
        self.root[(self.offset + offset) as usize] as i64
    }

    pub fn is_running(&self) -> bool {
        self.word(header::STATUS) == Status::Running as i64
    }

    pub fn state(&self) -> Option<&'a str> {
        self.machine.states.get(self.word(header::STATE) as usize).map(String::as_str)
    }

    /// The long call in which the state's `DO` waits.
    fn awaited_call(&self, program: &Program) -> Option<Span> {
        let fields = &program.layouts[self.machine.layout.0 as usize].fields;
        let field =
            fields.iter().find(|field| field.live_while.is_some() && Some(&*field.key) == self.state())?;
        let Content::Frame(id) = field.content else { return None };
        let work = &program.layouts[id.0 as usize];
        work.waits.get((self.word(work.fields.first()?.offset) as usize).wrapping_sub(1)).copied()
    }

    /// The actions in an archetype's queue, from the front.
    pub fn queue<'p>(&self, program: &'p Program) -> Vec<&'p str> {
        queue_of(program, self.machine, self.root).map(|job| job.key.as_str()).collect()
    }
}

pub fn indented(depth: usize, lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(move |line| "  ".repeat(depth) + &line)
}

impl Inspector<'_> {
    /// Parents before their children.
    pub fn instances(&self, table: u32, row: u32) -> Vec<Instance<'_>> {
        let program = &*self.shared.program;
        let table = &self.tables[table as usize];
        let directed =
            table.agent_states[row as usize].direction.iter().flat_map(|direction| &direction.running);
        let roots = directed
            .map(|(id, frame)| (*id, &frame[..], true))
            .chain(table.machine.map(|id| (id, table.frame(row), false)));
        let top = |(id, root, is_directed): (MachineId, _, _)| {
            let machine = program.machine(id);
            Instance { id, machine, name: &machine.name, depth: 0, offset: 0, root, is_directed }
        };
        let (mut open, mut all): (Vec<_>, Vec<_>) = (roots.rev().map(top).collect(), Vec::new());
        while let Some(next) = open.pop() {
            let children =
                next.machine.children.iter().rev().filter(|_| next.is_running()).map(|child| Instance {
                    id: child.machine,
                    machine: program.machine(child.machine),
                    name: &child.name,
                    depth: next.depth + 1,
                    offset: next.offset + child.offset,
                    ..next
                });
            open.extend(children.filter(|child| child.word(header::STATUS) != Status::Unstarted as i64));
            all.push(next);
        }
        all
    }

    pub fn seconds(&self, steps: i64) -> String {
        format!("{} s", Decimal(steps as f64 * self.shared.program.scene.dt))
    }

    /// The step on a machine's own clock.
    fn now_of(&self, instance: &Instance) -> i64 {
        let frozen = instance.word(header::FROZEN);
        (if frozen > 0 { frozen - 1 } else { self.shared.state.step as i64 }) - instance.word(header::LAG)
    }

    fn headline(&self, instance: &Instance) -> String {
        let machine = instance.machine;
        let queue = instance.queue(&self.shared.program);
        let name = if instance.name == machine.name {
            machine.name.clone()
        } else {
            format!("{} ({})", instance.name, machine.name)
        };
        let state = match instance.state() {
            _ if instance.word(header::STATUS) == Status::Ended as i64 => "has ended".into(),
            _ if !instance.is_running() => "is yet to take its first step".into(),
            _ if machine.archetype.is_some() && queue.is_empty() => "has no action in its queue".into(),
            _ if machine.archetype.is_some() => format!("does {}", queue.join(", then ")),
            Some(state) => format!(
                "is in {state}, for {}",
                self.seconds(self.now_of(instance) - instance.word(header::ENTERED_AT))
            ),
            None => "waits to enter its INITIAL state".into(),
        };
        let marks = [
            (instance.is_directed && instance.depth == 0, ", by `direct`"),
            (instance.word(header::FROZEN) > 0, ", suspended"),
        ];
        let marks: String = marks.into_iter().filter(|(holds, _)| *holds).map(|(_, mark)| mark).collect();
        format!("{}{name} {state}{marks}", "  ".repeat(instance.depth + 1))
    }

    pub(super) fn value_text(&self, ty: Type, words: &[u64]) -> String {
        let mut text = String::new();
        _ = write_value(&mut text, self.shared, ty, words);
        if ty == Type::String { format!("{text:?}") } else { text }
    }

    /// Where an agent is, and what its body does.
    fn introduce(&self, agent_state: &AgentState) -> Vec<String> {
        let shared = &self.shared;
        let agent = agent_state.agent;
        if agent == Handle::NONE {
            return vec!["scenario".into()];
        }
        let rounded = |point: glam::DVec2| {
            self.value_text(Type::Vec, &((point * 100.0).round() / 100.0).to_array().map(f64::to_bits))
        };
        let mut first = format!("#{} at {}", agent.id(), rounded(shared.motion.position(agent.slot())));
        first.extend((!shared.program.scene.is_flat()).then(|| {
            format!(" on floor {}", shared.floor_number(shared.motion.storey(agent.slot())) as i64)
        }));
        let role = if shared.is_bodiless(agent) { "the own agent of" } else { "in" };
        first.extend(
            shared
                .group_of(agent)
                .map(|group| format!(", {role} {}", shared.state.groups[group].name.text(&shared.program))),
        );
        let order = agent_state.orders.current().or(agent_state
            .orders
            .all()
            .iter()
            .find(|order| order.progress == Progress::Failed));
        // One who waits for a route may have no order, or one that only takes it up to what bars it.
        let barred = agent_state.trapped.as_deref().map(|&goal| {
            let level = order.map_or(Level::Goals, |order| order.level);
            Order { progress: Progress::Failed, ..Order::unowned(Wish::Reach(goal), level) }
        });
        let doing = barred.as_ref().or(order).and_then(|order| {
            let whose = match order.level {
                Level::Innate => ", to keep its place in the group",
                Level::Goals => ", for its group's goals",
                Level::Reactive => ", for a reaction or an order",
                Level::Hosted => ", for the host",
                _ => "",
            };
            let to = match order.wish {
                Wish::Stand => return Some(format!("stands{whose}")),
                Wish::Steer(velocity) => return Some(format!("steers at {}{whose}", rounded(velocity))),
                Wish::Use(_) | Wish::Reach(Destination::Nowhere) => return None,
                Wish::Reach(Destination::Place(place)) => {
                    shared.program.scene.places[place.0 as usize].name.clone()
                }
                Wish::Reach(goal @ Destination::AnyOf(tag)) => {
                    let scene = &shared.program.scene;
                    let tag = &scene.tags[tag.0 as usize].name;
                    match shared.place_of(agent, goal).filter(|_| order.progress == Progress::Walking) {
                        Some(place) => {
                            format!("{}, the quickest of {tag}", scene.places[place.0 as usize].name)
                        }
                        None => format!("any of {tag}"),
                    }
                }
                Wish::Reach(Destination::Point(point)) => rounded(point.position),
                Wish::Reach(Destination::Agent(other)) => format!("#{}", other.id()),
            };
            let stuck = if shared.motion.is_stuck(agent.slot()) { ", and is stuck" } else { "" };
            Some(format!(
                "{} to {to}{whose}{stuck}",
                if order.progress == Progress::Failed {
                    "has found no way"
                } else if shared.is_vehicle(agent) {
                    "drives"
                } else {
                    "walks"
                }
            ))
        });
        std::iter::once(first)
            .chain(
                doing
                    .into_iter()
                    .chain(self.describe_in_traffic(agent))
                    .chain(self.describe_task(agent))
                    .chain(self.describe_use(agent))
                    .map(|line| format!("  it {line}")),
            )
            .collect()
    }

    /// A line for each of those fields that a script has named.
    pub fn variables<'f>(&self, fields: impl Iterator<Item = &'f Field>, frame: &[u64]) -> Vec<String> {
        const MOST_ITEMS: usize = 20;
        let mut lines = Vec::new();
        for field in fields.filter(|it| !it.key.contains('#')) {
            let Content::Values { ty, count } = field.content else { continue };
            let items = frame[field.offset as usize..].chunks(ty.words() as usize).take(count as usize);
            let items: Vec<_> = items.take(MOST_ITEMS).map(|words| self.value_text(ty, words)).collect();
            let more = if count as usize > MOST_ITEMS { ", …" } else { "" };
            let value = if count == 1 { items.concat() } else { format!("{{{}{more}}}", items.join(", ")) };
            lines.push(format!("{} = {value}", field.key));
        }
        lines
    }

    /// The machines of an agent or a scenario with their variables, or the state of an object, as lines.
    pub fn show(&self, whom: &Whom) -> Result<Vec<String>, String> {
        if let Some(object) = self.shared.object_of(whom) {
            return Ok(self.show_object(object));
        }
        let (table, row) = self.shared.row_of(whom)?;
        let mut lines = self.introduce(&self.tables[table as usize].agent_states[row as usize]);
        for instance in self.instances(table, row) {
            lines.push(self.headline(&instance));
            let fields = self.shared.program.layouts[instance.machine.layout.0 as usize].fields.iter();
            lines.extend(indented(
                instance.depth + 2,
                self.variables(fields, &instance.root[instance.offset as usize..]),
            ));
        }
        Ok(lines)
    }

    /// The value of each guard out of its states, and what holds it there, as lines.
    pub fn why(&self, whom: &Whom, quote: Quote) -> Result<Vec<String>, String> {
        if let Some(object) = self.shared.object_of(whom) {
            return Ok(self.why_object(object, quote));
        }
        let (table, row) = self.shared.row_of(whom)?;
        let agent_state = &self.tables[table as usize].agent_states[row as usize];
        let mut lines = self.introduce(agent_state);
        if self.tables[table as usize].machine.is_none() {
            lines.push("  it runs no machine".into());
        }
        for instance in self.instances(table, row) {
            lines.push(self.headline(&instance));
            lines.extend(indented(instance.depth + 2, self.reasons(&instance, agent_state, quote)));
        }
        Ok(lines)
    }

    fn reasons(&self, instance: &Instance, agent_state: &AgentState, quote: Quote) -> Vec<String> {
        let &Instance { machine, root, offset, is_directed, .. } = instance;
        let now = self.now_of(instance);
        let mut lines = Vec::new();
        let Some(function) = machine.live.test.filter(|_| instance.is_running()) else { return lines };
        let tester =
            Tester { shared: self.shared, function, root, offset, agent_state, is_directed, object: None };
        let verdict = |label: &str, index: u32, span: Option<Span>| match span {
            Some(span) => {
                let parts = machine.live.parts[index as usize].as_ref();
                tester.explain(&format!("{label}: {}", quote(span)), index, parts, quote)
            }
            None => vec![format!("{label}: always")],
        };
        if machine.archetype.is_some() {
            let situations = (0..).zip(&machine.live.situations);
            return situations.flat_map(|(index, (name, when))| verdict(name, index, *when)).collect();
        }
        let left = |word| {
            Some(instance.word(word) - now)
                .filter(|&steps| steps > 0 && steps < header::NEVER / 2)
                .map(|it| self.seconds(it))
        };
        lines.extend(
            instance
                .awaited_call(&self.shared.program)
                .map(|call| format!("its DO waits at {}", quote(call))),
        );
        if let Some(guard) =
            machine.live.guards.get((instance.word(header::WAITING) as usize).wrapping_sub(1))
        {
            let cause = left(header::DUE_AT)
                .map_or("for its resources".into(), |left| format!("out a DELAY, for {left} more"));
            lines.push(format!("it has chosen {}, and waits {cause}", machine.states[guard.extremity]));
        }
        lines.extend(
            left(header::MIN_AT)
                .map(|left| format!("it must stay {left} more, unless a transition is URGENT")),
        );
        lines.extend(left(header::MAX_AT).map(|left| format!("TIMEOUT comes in {left}")));
        lines.extend(self.pending_events(instance, agent_state));
        let state = instance.word(header::STATE) as usize;
        let guards = (0..).zip(&machine.live.guards).filter(|(_, guard)| guard.origins.contains(&state));
        for (index, guard) in guards {
            lines.extend(verdict(&format!("-> {}", machine.states[guard.extremity]), index, guard.span));
        }
        lines
    }

    /// How many are in each state, as `Machine.state`, and at the front of each type's queue.
    pub fn census(&self) -> BTreeMap<String, u64> {
        let mut counts = BTreeMap::<_, u64>::new();
        for (index, table) in (0..).zip(self.tables.iter()) {
            for instance in (0..table.agent_states.len() as u32).flat_map(|row| self.instances(index, row)) {
                let state = match instance.machine.archetype {
                    Some(_) => {
                        Some(instance.queue(&self.shared.program).first().copied().unwrap_or("(idle)"))
                    }
                    None if instance.word(header::STATUS) == Status::Ended as i64 => {
                        (instance.depth == 0).then_some("(ended)")
                    }
                    None => instance.state().filter(|_| instance.is_running()).or(Some("(starting)")),
                };
                if let Some(state) = state {
                    *counts.entry((&instance.machine.name, state)).or_default() += 1;
                }
            }
        }
        counts.into_iter().map(|((machine, state), count)| (format!("{machine}.{state}"), count)).collect()
    }
}
