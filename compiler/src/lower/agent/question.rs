//! Lowers a question of the shell as if it stood in a machine or an agent type. It comes after those, whose frames it reads.

use super::archetypes::Archetypes;
use crate::lower::code::Code;
use crate::lower::context::unit::Unit;

impl<'a> Archetypes<'a> {
    pub fn lower_question(&mut self, unit: &mut Unit<'a>) {
        let options = unit.options;
        let question = unit.callables.functions.iter().find(|it| options.has_viewpoint(it.script)).cloned();
        let Some((viewpoint, question)) = options.viewpoint.as_ref().zip(question) else { return };
        self.lower_requested(unit);
        let machine =
            viewpoint.machine.and_then(|id| self.machines.lowered_machine(unit, id, question.tree.name.span));
        let archetype = self
            .lowered
            .iter()
            .find(|it| Some(&unit.program.machine(it.id).key) == viewpoint.archetype.as_ref());
        let owner = match archetype {
            Some(archetype) => Some(archetype.lineage.clone()),
            None => unit.owner(machine.as_ref().and_then(|shape| shape.tree.owner)),
        };
        let mut code = Code::new(unit, question.script);
        code.machine = machine;
        code.owner = owner;
        code.mark_running();
        code.body_with_result(&question.tree.body, question.result);
        code.finish(question.id, question.tree.name.text.clone());
    }
}
