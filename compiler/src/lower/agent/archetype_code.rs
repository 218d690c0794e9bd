//! The functions of an archetype. Its step works out sensors, picks a situation, runs the action at the front of
//! the queue, and steps its machines.

use std::rc::Rc;

use crowdc_grammar::Name;
use crowdc_grammar::hpts::tree::{self, Control};

use super::attribute_values::must_poll_sensor;
use super::queue::{Queue, WeightedSituation};
use crate::Type;
use crate::agents::{Archetype, words};
use crate::frame::{Status, header};
use crate::ir::{Area, Binary, Expr, Kind, Slot};
use crate::lower::code::Code;
use crate::lower::code::condition_parts::PartTests;
use crate::lower::code::frame_words::word;
use crate::lower::context::agent_types::Lineage;
use crate::lower::context::machines::MachineShape;
use crate::lower::context::unit::Unit;
use crate::lower::machine::children::{adopt_child, control_all, start_child, step_children};
use crate::lower::machine::lifecycle::{frozen_now, thaw};
use crate::program::{Live, MachineId};

pub struct ArchetypeLowering<'a> {
    pub lineage: Rc<Lineage<'a>>,
    pub shape: MachineShape<'a>,
    pub queue: Queue,
    /// The machines that the archetype's types run, each with the type that declares it.
    pub runs: Vec<(&'a tree::Child, usize)>,
}

impl<'a> ArchetypeLowering<'a> {
    pub fn name(&self) -> &'a Name {
        self.lineage.name
    }

    pub fn code<'u>(&self, unit: &'u mut Unit<'a>) -> Code<'u, 'a> {
        Code::new(unit, unit.scripts.script_of(self.name().span))
    }

    pub fn initialise(&self, unit: &mut Unit<'a>, id: MachineId, attributes: &[usize]) {
        let initialise = unit.program.reserve_function();

        unit.program.machines[id.0 as usize].archetype = Some(Archetype {
            initialise,
            is_of: Vec::new(),
            published: Vec::new(),
            published_at: Vec::new(),
        });
        let mut code = self.code(unit);
        code.store(Slot::at(Area::Root, words::ARCHETYPE), i64::from(id.0));
        for &index in attributes.iter() {
            code.call(code.unit.agents.declarations[index].draw, 0);
        }
        code.finish(initialise, format!("{}.initialise", self.name().text));
    }

    pub fn live(
        &self,
        unit: &mut Unit<'a>,
        id: MachineId,
        attributes: &[usize],
        situations: &[WeightedSituation<'a>],
    ) -> Live {
        let [renew, adopt, test] = [(); 3].map(|()| unit.program.reserve_function());
        let reported = unit.reporter.diagnostics.len();
        let mut code = self.code(unit);
        let index = code.parameter(Type::Integer, self.name().span).value().word();
        code.store(Slot::at(Area::Root, words::ARCHETYPE), i64::from(id.0));
        code.switch(index, attributes, |code, &index| {
            code.call(code.unit.agents.declarations[index].draw, 0)
        });
        code.finish(renew, format!("{}.renew", self.name().text));
        let mut code = self.code(unit);
        code.mark_running();
        code.store(Slot::at(Area::Root, words::ARCHETYPE), i64::from(id.0));
        self.queue.renumber(&mut code);
        code.when(word(header::STATUS).equals(Status::Running), |code| {
            for child in &self.shape.tree.starts {
                self.enter_type_of_child(code, child);
                adopt_child(code, &self.shape, child);
            }
        });
        code.finish(adopt, format!("{}.adopt", self.name().text));
        let mut code = self.code(unit);
        let mut named = Vec::new();
        let index = code.parameter(Type::Integer, self.name().span).value().word();
        code.mark_running();
        let mut part_tests = PartTests::after(situations.len());
        let mut parts = Vec::new();
        code.switch(index.clone(), situations, |code, &(situation, ty, _)| {
            enter_type(code, ty);
            parts.push(
                situation.when.and_then(|id| part_tests.split(code, id, &|code, id| code.condition(id))),
            );
            named.push((situation.name.text.clone(), situation.when.map(|id| code.syntax(id).span)));
            let holds = situation.when.map_or(Expr::Integer(1), |id| code.condition(id));
            code.return_integer(holds);
        });
        part_tests.emit(&mut code, index);
        code.finish(test, format!("{}.test", self.name().text));
        unit.reporter.diagnostics.truncate(reported);
        let variables =
            attributes.iter().map(|&index| unit.agents.declarations[index].tree.name.text.clone()).collect();
        Live {
            variables,
            renew: Some(renew),
            adopt: Some(adopt),
            test: Some(test),
            situations: named,
            parts,
            ..Live::default()
        }
    }

    fn enter_type_of_child(&self, code: &mut Code<'_, 'a>, child: &tree::Child) {
        match self.runs.iter().find(|(own, _)| own.call.span == child.call.span) {
            Some(&(_, ty)) => enter_type(code, ty),
            None => code.owner = Some(self.lineage.clone()),
        }
    }

    pub fn step(
        &self,
        unit: &mut Unit<'a>,
        id: MachineId,
        sensors: &[usize],
        situations: &[WeightedSituation<'a>],
    ) {
        let mut code = self.code(unit);
        code.mark_running();
        for (place, &index) in sensors.iter().enumerate() {
            code.must_poll |= must_poll_sensor(index, &sensors[place..], &code.unit.agents);
            code.call(code.unit.agents.declarations[index].draw, 0);
        }
        code.when(word(header::STATUS).equals(Status::Fresh), |code| {
            code.store(Slot::frame(header::STATUS), Status::Running);
            let must_poll = code.must_poll;
            for child in &self.shape.tree.starts {
                self.enter_type_of_child(code, child);
                start_child(code, &self.shape, child);
            }
            code.must_poll = must_poll;
        });
        code.scoped(|code| self.respond(code, situations));
        if code.must_poll {
            code.wake_next_step();
        }
        self.queue.advance(&mut code);
        step_children(&mut code, &self.shape, |code, child| self.enter_type_of_child(code, child));
        let step = code.unit.program.machine(id).step;
        code.finish(step, format!("{}.step", self.name().text));
    }

    /// Finds the best situation that holds, and puts its best action in the queue.
    fn respond(&self, code: &mut Code<'_, 'a>, situations: &[WeightedSituation<'a>]) {
        let winner = best_of(code, 0.0, situations, |code, &(situation, ty, weight), offer| {
            enter_type(code, ty);
            let holds = situation.when.map_or(Expr::Integer(1), |id| code.condition(id));
            code.when(holds, |code| {
                let score = situation.score.map_or(Expr::Float(1.0), |id| code.word(id, Type::Float));
                offer(code, score.binary(Binary::FloatMultiply, weight));
            });
        });
        code.switch(winner, situations, |code, &(situation, ty, _)| {
            enter_type(code, ty);
            code.scoped(|code| {
                let best = best_of(code, f64::NEG_INFINITY, &situation.responses, |code, response, offer| {
                    let score = response.score.map_or(Expr::Float(1.0), |id| code.word(id, Type::Float));
                    offer(code, score);
                });
                code.switch(best, &situation.responses, |code, response| {
                    code.scoped(|code| self.queue.insert(code, response))
                });
            });
        });
    }

    pub fn suspend_and_resume(&self, unit: &mut Unit<'a>, id: MachineId) {
        let machine = unit.program.machine(id);
        for (control, function, part) in
            [(Control::Suspend, machine.suspend, "suspend"), (Control::Resume, machine.resume, "resume")]
        {
            let mut code = self.code(unit);
            code.parameter(Type::Boolean, self.name().span);
            control_all(&mut code, control, &self.shape);
            if control == Control::Suspend {
                self.queue.suspend_front(&mut code);
                code.store(Slot::frame(header::FROZEN), frozen_now());
            } else {
                thaw(&mut code);
            }
            code.finish(function, format!("{}.{part}", self.name().text));
        }
    }
}

/// Gives the index of the first rival with the best score, or −1 if none scores more than `floor`. `score` lowers one
/// rival, and calls the function that it is given with the score.
fn best_of<'a, T>(
    code: &mut Code<'_, 'a>,
    floor: f64,
    rivals: &[T],
    mut score: impl FnMut(&mut Code<'_, 'a>, &T, &dyn Fn(&mut Code, Expr)),
) -> Expr {
    let winner = code.local(Type::Integer);
    let best = code.local(Type::Float);
    code.store(winner.clone(), -1);
    code.store(best.clone(), floor);
    for (index, rival) in rivals.iter().enumerate() {
        let offer = |code: &mut Code, score| {
            let score = code.kept(Type::Float, score);
            code.when(
                score.clone().binary(Binary::FloatGreater, Expr::Load(Kind::Float, best.clone())),
                |code| {
                    code.store(best.clone(), score);
                    code.store(winner.clone(), Expr::number(index));
                },
            );
        };
        code.scoped(|code| score(code, rival, &offer));
    }
    winner.integer()
}

/// Makes the code that follows see the script and the attributes of an agent type.
fn enter_type(code: &mut Code, ty: usize) {
    code.script = code.unit.scripts.script_of(code.unit.agents.name(ty).span);
    code.owner = code.unit.agents.known_lineage(ty).cloned();
}
