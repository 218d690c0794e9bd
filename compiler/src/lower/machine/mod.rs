//! State machines. Each becomes a few functions over its frame, which holds its children's too.

pub mod cache;
pub mod children;
mod choice;
pub mod layout;
pub mod lifecycle;
mod live;
mod period;
mod recovery;
mod resources;
mod sendings;
mod states;
mod transitions;

use std::rc::Rc;

use super::code::Code;
use super::code::coroutine::DoBody;
use super::context::machines::MachineShape;
use super::context::unit::Unit;
use crate::frame::{Content, Field, Layout, header};

/// Makes the functions of one machine, whose frame is laid out.
pub struct MachineLowering<'a> {
    shape: Rc<MachineShape<'a>>,
    /// Each state's `DO`, and the offset at which its words end.
    do_bodies: Vec<Option<(DoBody, u32)>>,
}

impl<'a> MachineLowering<'a> {
    pub fn code<'u>(&self, unit: &'u mut Unit<'a>) -> Code<'u, 'a> {
        let script = unit.scripts.script_of(self.shape.tree.name.span);
        let owner = unit.owner(self.shape.tree.owner);
        let mut code = Code::new(unit, script);
        code.machine = Some(self.shape.clone());
        code.owner = owner;
        code
    }

    pub fn check_base(&self, unit: &mut Unit<'a>) {
        let name = unit.machines[self.shape.id.0 as usize].tree.base.as_ref();
        if let Some((name, base)) = name.and_then(|name| {
            Some((name, unit.symbols.resolve_machine(name, unit.scripts, &mut unit.reporter)?))
        }) {
            let needed = unit.owner_of(base);
            if !self.code(unit).check_owner(needed, name) {
                // The inherited text may name any attribute of the base's type.
                let owner = unit.owner(needed);
                for word in owner.iter().flat_map(|it| it.attributes.keys()) {
                    unit.reporter.suppress(word);
                }
            }
        }
    }

    pub fn name(&self, part: &str) -> String {
        format!("{}.{part}", self.shape.tree.name.text)
    }

    /// Lowers the `DO` of each state. Only one state is current, so they share the end of the frame.
    pub fn lower_do_bodies(&mut self, unit: &mut Unit<'a>, layout: &mut Layout) {
        layout.size = self.shape.work + 1;
        for (index, state) in self.shape.tree.states.iter().enumerate() {
            let work = state.work.as_ref().map(|body| {
                let name = self.name(&format!("{}.DO", state.name.text));
                let mut own = Layout { name: name.clone(), size: self.shape.work, ..Layout::default() };
                let work = self.code(unit).do_body(body, &mut own, name);
                let end = own.size;
                layout.size = layout.size.max(end);
                let live_while = Some((header::STATE, index as i64..=index as i64));
                let content = Content::Frame(unit.program.add_layout(own));
                layout.fields.push(Field { key: state.name.text.clone(), offset: 0, content, live_while });
                (work, end)
            });
            self.do_bodies.push(work);
        }
    }
}
