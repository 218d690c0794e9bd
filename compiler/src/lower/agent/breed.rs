//! Lowers a breed: its frame, and its step of sensors, situations, the queue of actions and machines.

use std::rc::Rc;

use crowdc_grammar::hpts::tree::{self, Control};
use crowdc_grammar::vic::tree::Group;
use crowdc_grammar::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use super::Lineage;
use super::queue::Queue;
use crate::agents::{Breed, words};
use crate::frame::{Content, Field, Layout, Status, header};
use crate::ir::{Area, Binary, Expr, Kind, Slot};
use crate::lower::Unit;
use crate::lower::code::Code;
use crate::lower::machine::{Shape, Text, child_name, frozen_now, header_layout, thaw, word};
use crate::program::{Live, MachineId};
use crate::{Type, limits};

/// A situation of a breed, with the type that declares it and its weight.
pub(super) type Weighted<'a> = (&'a tree::Situation, usize, f64);

impl<'a> Unit<'a> {
    /// That of an agent with just this type. `None` has been reported.
    pub(super) fn breed_of(&mut self, ty: usize) -> Option<MachineId> {
        if self.agents.declared[ty].breed.is_none() {
            let lineage = self.lineage(ty, self.agents.name(ty).span)?;
            self.agents.declared[ty].breed =
                Some(self.add_breed(format!("AGENT {}", lineage.name.text), lineage, None));
        }
        self.agents.declared[ty].breed
    }

    /// With a group, it has that one's `WITH`, and unless it is a pattern's own agent its `RUNS`.
    pub(super) fn add_breed(
        &mut self,
        key: String,
        lineage: Rc<Lineage<'a>>,
        group: Option<&'a Group>,
    ) -> MachineId {
        let id = self.reserve_machine(lineage.name);
        self.program.machines[id.0 as usize].key = key;
        self.agents.unlowered.push((id, lineage, group));
        id
    }

    pub(super) fn lower_breeds(&mut self) {
        while let Some((id, lineage, group)) = self.agents.unlowered.pop() {
            self.lower_breed(id, lineage, group);
        }
    }

    /// Fills in what depends on all the code: the breeds of each type, and what others read of them.
    pub(in crate::lower) fn finish_breeds(&mut self) {
        self.lower_breeds();
        self.lower_redrawing();
        self.program.agents.breeds_of = vec![Vec::new(); self.agents.declared.len()];
        for (id, declarations, lineage) in &self.agents.breeds {
            let machine = &mut self.program.machines[id.0 as usize];
            let Some(breed) = machine.breed.as_mut() else { continue };
            breed.is_of = vec![false; self.agents.declared.len()];
            for &(ty, _) in &lineage.types {
                breed.is_of[ty] = true;
                self.program.agents.breeds_of[ty].push(*id);
            }
            breed.published_at = vec![None; self.agents.attributes.len()];
            for index in declarations.iter().map(|&index| self.agents.declarations[index].attribute) {
                let attribute = &self.agents.attributes[index];
                if attribute.is_public && attribute.offset <= limits::FRAME_WORDS {
                    breed.published_at[index] = Some(breed.published.len() as u32);
                    breed.published.extend(attribute.offset..attribute.offset + attribute.words);
                }
            }
        }
    }

    /// The offset at which the attributes of those declarations end.
    pub(super) fn end_of_attributes(&self, declarations: impl IntoIterator<Item = usize>) -> u32 {
        let attributes = declarations
            .into_iter()
            .map(|index| &self.agents.attributes[self.agents.declarations[index].attribute]);
        attributes
            .map(|it| it.offset + it.words)
            .fold(words::ATTRIBUTES, u32::max)
            .min(limits::FRAME_WORDS + 1)
    }

    fn lower_breed(&mut self, id: MachineId, lineage: Rc<Lineage<'a>>, group: Option<&'a Group>) {
        let name = lineage.name;
        let declarations = self.declarations_for(&lineage, group);
        let mut layout = header_layout(id, &name.text);
        for declaration in declarations.iter().map(|&index| &self.agents.declarations[index]) {
            let (key, offset) =
                (declaration.tree.name.text.clone(), self.agents.attributes[declaration.attribute].offset);
            let content = Content::Values {
                ty: declaration.variable.ty,
                count: declaration.variable.length().unwrap_or(1),
            };
            layout.fields.push(Field { key, offset, content, live_while: None });
        }
        layout.size = self.end_of_attributes(declarations.iter().copied());
        let situations = self.situations_of(&lineage);
        // It lies before the children, so that a fault in an action is the breed's own.
        let queue = self.lay_out_queue(id, &situations, &mut layout);
        let (runs, extra) = (self.runs_of(&lineage), self.runs_of_group(&lineage, group));
        let starts = runs
            .iter()
            .map(|&(child, _)| child)
            .filter(|it| extra.is_none_or(|extra| child_name(extra).text != child_name(it).text));
        let mut shape = self.bare_shape(id, Rc::new(Text::with_starts(name, starts.chain(extra).collect())));
        self.lay_out_children(&mut shape, &mut layout);
        let (sensors, attributes): (Vec<_>, Vec<_>) =
            declarations.iter().partition(|&&index| self.agents.declarations[index].is_sensor);
        let (sensors, attributes) = (self.in_order_of_need(&sensors), self.in_order_of_need(&attributes));
        let lowering = Lowering { lineage: lineage.clone(), shape, queue, runs };
        lowering.initialise(self, id, &attributes);
        lowering.step(self, id, &sensors, &situations);
        lowering.suspend_and_resume(self, id);
        self.program.machines[id.0 as usize].live = lowering.live(self, id, &attributes, &situations);
        lowering.code(self).deliver(&lowering.shape, false);
        self.check_frame_size(name, layout.size, "make its arrays shorter, or let it run less");
        if lowering.shape.depth > limits::NESTING {
            self.report_nesting(name);
        }
        let at = self.program.machine(id).layout.0 as usize;
        self.program.layouts[at] = Layout { name: name.text.clone(), ..layout };
        self.agents.breeds.push((id, declarations, lineage));
    }

    /// In the order in which their names are first declared.
    fn declarations_for(&mut self, lineage: &Lineage<'a>, group: Option<&Group>) -> Vec<usize> {
        let mut left = lineage.knowledge.clone();
        let all = lineage.types.iter().flat_map(|&(ty, _)| &self.agents.declared[ty].declarations);
        let holding: Vec<_> = all
            .filter_map(|&index| left.remove(self.agents.declarations[index].tree.name.text.as_str()))
            .collect();
        let bound = |index: usize| {
            let name = &self.agents.declarations[index].tree.name;
            let binding =
                group.and_then(|group| group.with.iter().find(|binding| binding.name.text == name.text));
            binding.map_or(index, |binding| self.bind_attribute(index, binding))
        };
        holding.into_iter().map(bound).collect()
    }

    /// One that a type declares replaces those of its name that the type inherits.
    fn situations_of(&mut self, lineage: &Lineage<'a>) -> Vec<Weighted<'a>> {
        let mut all: Vec<Weighted> = Vec::new();
        for &(ty, weight) in &lineage.types {
            let Some((tree, weight)) = self.agents.declared[ty].ty.zip(weight) else { continue };
            for situation in &tree.situations {
                let is_namesake = |old: &Weighted| old.0.name.text == situation.name.text;
                if let Some(first) = all.iter().find(|old| is_namesake(old) && old.1 == ty) {
                    self.report_duplicate("a situation", &situation.name, first.0.name.span);
                }
                let is_replaced = |old: &Weighted| is_namesake(old) && self.extends(ty, old.1);
                let place = all.iter().position(is_replaced).unwrap_or(all.len());
                all.retain(|old| !is_replaced(old));
                all.insert(place, (situation, ty, weight));
            }
        }
        all
    }

    /// Each with the type that declares it. Of those with one name, it is as with attributes.
    fn runs_of(&mut self, lineage: &Lineage<'a>) -> Vec<(&'a tree::Child, usize)> {
        let acting = lineage.types.iter().filter(|(_, weight)| weight.is_some());
        let all: Vec<_> = acting
            .flat_map(|&(ty, _)| {
                self.agents.declared[ty]
                    .ty
                    .iter()
                    .flat_map(move |it| it.runs.iter().map(move |child| (child, ty)))
            })
            .collect();
        let mut by_name = FxHashMap::<_, Vec<(&tree::Child, usize)>>::default();
        for &(child, ty) in &all {
            let (name, namesakes) = (child_name(child), by_name.entry(&child_name(child).text).or_default());
            if let Some((first, _)) = namesakes.iter().find(|(_, other)| *other == ty) {
                let error = Diagnostic::error(
                    "duplicate-name",
                    name.span,
                    format!("this type already runs a child `{}`", name.text),
                );
                self.report(
                    error
                        .related(child_name(first).span, "the first one is here")
                        .help("give each a name with AS"),
                );
            }
            namesakes.push((child, ty));
        }
        let holding = all.iter().filter_map(|(child, _)| {
            let namesakes = by_name.remove(&child_name(child).text)?;
            let strongest = self.strongest(lineage, &namesakes.iter().map(|&(_, ty)| ty).collect::<Vec<_>>());
            namesakes.into_iter().find(|&(_, ty)| Some(ty) == strongest)
        });
        holding.collect()
    }

    fn runs_of_group(&self, lineage: &Lineage, group: Option<&'a Group>) -> Option<&'a tree::Child> {
        let is_head = lineage
            .types
            .iter()
            .any(|&(ty, weight)| weight.is_some() && self.agents.declared[ty].pattern.is_some());
        self.scripts.runs.get(&group.filter(|_| !is_head)?.runs.as_ref()?.span)
    }
}

struct Lowering<'a> {
    lineage: Rc<Lineage<'a>>,
    shape: Shape<'a>,
    queue: Queue,
    /// The machines that its types run, each with that type.
    runs: Vec<(&'a tree::Child, usize)>,
}

impl<'a> Code<'_, 'a> {
    /// From here on the code is text of that type.
    pub(super) fn speak_for(&mut self, ty: usize) {
        (self.script, self.owner) =
            (self.unit.script_of(self.unit.agents.name(ty).span), self.unit.known_lineage(ty).cloned());
    }
}

impl<'a> Lowering<'a> {
    fn name(&self) -> &'a Name {
        self.lineage.name
    }

    fn code<'u>(&self, unit: &'u mut Unit<'a>) -> Code<'u, 'a> {
        Code::new(unit, unit.script_of(self.name().span))
    }

    fn initialise(&self, unit: &mut Unit<'a>, id: MachineId, attributes: &[usize]) {
        let initialise = unit.reserve_function();
        let (is_of, published, published_at) = Default::default();
        unit.program.machines[id.0 as usize].breed =
            Some(Breed { initialise, is_of, published, published_at });
        let mut code = self.code(unit);
        code.store(Slot::at(Area::Root, words::BREED), i64::from(id.0));
        attributes.iter().for_each(|&index| code.call(code.unit.agents.declarations[index].draw, 0));
        code.finish(initialise, format!("{}.initialise", self.name().text));
    }

    fn live(
        &self,
        unit: &mut Unit<'a>,
        id: MachineId,
        attributes: &[usize],
        situations: &[Weighted<'a>],
    ) -> Live {
        let ([renew, adopt, test], reported) =
            ([(); 3].map(|()| unit.reserve_function()), unit.diagnostics.len());
        let mut code = self.code(unit);
        let index = code.parameter(Type::Integer, self.name().span).value().word();
        code.store(Slot::at(Area::Root, words::BREED), i64::from(id.0));
        code.switch(index, attributes, |code, &index| {
            code.call(code.unit.agents.declarations[index].draw, 0)
        });
        code.finish(renew, format!("{}.renew", self.name().text));
        let mut code = self.code(unit);
        code.take_over();
        code.store(Slot::at(Area::Root, words::BREED), i64::from(id.0));
        self.queue.renumber(&mut code);
        code.when(word(header::STATUS).equals(Status::Running), |code| {
            for child in &self.shape.tree.starts {
                self.speak_for_child(code, child);
                code.adopt(&self.shape, child);
            }
        });
        code.finish(adopt, format!("{}.adopt", self.name().text));
        let (mut code, mut named) = (self.code(unit), Vec::new());
        let index = code.parameter(Type::Integer, self.name().span).value().word();
        code.take_over();
        code.switch(index, situations, |code, &(situation, ty, _)| {
            code.speak_for(ty);
            named.push((situation.name.text.clone(), situation.when.map(|id| code.syntax(id).span)));
            let holds = situation.when.map_or(Expr::Integer(1), |id| code.condition(id));
            code.give(holds);
        });
        code.finish(test, format!("{}.test", self.name().text));
        unit.diagnostics.truncate(reported);
        let variables =
            attributes.iter().map(|&index| unit.agents.declarations[index].tree.name.text.clone()).collect();
        Live {
            variables,
            renew: Some(renew),
            adopt: Some(adopt),
            test: Some(test),
            situations: named,
            ..Live::default()
        }
    }

    fn speak_for_child(&self, code: &mut Code<'_, 'a>, child: &tree::Child) {
        match self.runs.iter().find(|(own, _)| own.call.span == child.call.span) {
            Some(&(_, ty)) => code.speak_for(ty),
            None => code.owner = Some(self.lineage.clone()),
        }
    }

    fn step(&self, unit: &mut Unit<'a>, id: MachineId, sensors: &[usize], situations: &[Weighted<'a>]) {
        let mut code = self.code(unit);
        code.take_over();
        for (place, &index) in sensors.iter().enumerate() {
            code.restless |= code.unit.reads_on(index, &sensors[place..]);
            code.call(code.unit.agents.declarations[index].draw, 0);
        }
        code.when(word(header::STATUS).equals(Status::Fresh), |code| {
            code.store(Slot::frame(header::STATUS), Status::Running);
            let is_restless = code.restless;
            for child in &self.shape.tree.starts {
                self.speak_for_child(code, child);
                code.start(&self.shape, child);
            }
            code.restless = is_restless;
        });
        code.scoped(|code| self.respond(code, situations));
        if code.restless {
            code.wake_next_step();
        }
        self.queue.advance(&mut code);
        code.step_children(&self.shape, |code, child| self.speak_for_child(code, child));
        let step = code.unit.program.machine(id).step;
        code.finish(step, format!("{}.step", self.name().text));
    }

    /// Finds the best situation that holds, and puts its best action in the queue.
    fn respond(&self, code: &mut Code<'_, 'a>, situations: &[Weighted<'a>]) {
        let winner = best_of(code, 0.0, situations, |code, &(situation, ty, weight), offer| {
            code.speak_for(ty);
            let holds = situation.when.map_or(Expr::Integer(1), |id| code.condition(id));
            code.when(holds, |code| {
                let score = situation.score.map_or(Expr::Float(1.0), |id| code.word(id, Type::Float));
                offer(code, score.binary(Binary::FloatMultiply, weight));
            });
        });
        code.switch(winner, situations, |code, &(situation, ty, _)| {
            code.speak_for(ty);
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

    fn suspend_and_resume(&self, unit: &mut Unit<'a>, id: MachineId) {
        let machine = unit.program.machine(id);
        for (control, function, part) in
            [(Control::Suspend, machine.suspend, "suspend"), (Control::Resume, machine.resume, "resume")]
        {
            let mut code = self.code(unit);
            code.parameter(Type::Boolean, self.name().span);
            code.control_all(control, &self.shape);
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

/// The index of the first of the best, or −1 if none scores more than `floor`. Each is scored by calling `offer`.
fn best_of<'a, T>(
    code: &mut Code<'_, 'a>,
    floor: f64,
    rivals: &[T],
    mut score: impl FnMut(&mut Code<'_, 'a>, &T, &dyn Fn(&mut Code, Expr)),
) -> Expr {
    let (winner, best) = (code.local(Type::Integer), code.local(Type::Float));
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
