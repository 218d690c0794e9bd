//! How lowering adds to a [`Program`].

use crowdc_grammar::{Name, Span};

use crate::compounds::{Compound, CompoundId, Shape};
use crate::frame::{Layout, LayoutId};
use crate::ir::{Function, FunctionId, Site};
use crate::program::{Live, Machine, MachineId};
use crate::{Program, Type};

impl Program {
    /// A program with only `INITIALISE`, `RENEW` and `GLOBALS`, all empty.
    pub(in crate::lower) fn with_globals() -> Program {
        let mut program = Program::default();
        program.reserve_function();
        program.reserve_function();
        program.add_layout(Layout { name: "GLOBAL".into(), ..Layout::default() });
        program
    }

    pub(in crate::lower) fn site(&mut self, span: Span) -> Site {
        if self.sites.last() != Some(&span) {
            self.sites.push(span);
        }
        Site(self.sites.len() as u32 - 1)
    }

    pub(in crate::lower) fn reserve_function(&mut self) -> FunctionId {
        self.functions.push(Function::default());
        FunctionId(self.functions.len() as u32 - 1)
    }

    pub(in crate::lower) fn add_layout(&mut self, layout: Layout) -> LayoutId {
        self.layouts.push(layout);
        LayoutId(self.layouts.len() as u32 - 1)
    }

    /// The shape's words must fit a frame.
    pub(in crate::lower) fn add_compound(&mut self, name: String, shape: Shape) -> Type {
        let id = CompoundId { index: self.compounds.0.len() as u32, words: shape.words() as u32 };
        self.compounds.0.push(Compound { name, shape });
        Type::Compound(id)
    }

    /// `an integer`, `a Mood`: a type as it stands in a sentence.
    pub(in crate::lower) fn a_type(&self, ty: Type) -> String {
        match self.type_name(ty) {
            name if matches!(self.compounds.shape(ty), Some(Shape::Array { .. })) => {
                format!("an array `{name}`")
            }
            name if self.compounds.item(ty).is_some() => format!("a list `{name}`"),
            "none" => "`none`".into(),
            "void" => "no value".into(),
            name if name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => format!("an {name}"),
            name => format!("a {name}"),
        }
    }

    pub(in crate::lower) fn emotion(&self, word: &str) -> Option<u32> {
        let word = word.to_lowercase();
        self.crowd.emotions.iter().position(|name| name.to_lowercase() == word).map(|index| index as u32)
    }

    /// Adds a machine whose layout and functions are yet to be filled in.
    pub(in crate::lower) fn reserve_machine(&mut self, name: &Name) -> MachineId {
        let machine = Machine {
            name: name.text.clone(),
            key: name.text.clone(),
            step: self.reserve_function(),
            deliver: self.reserve_function(),
            stop: self.reserve_function(),
            suspend: self.reserve_function(),
            resume: self.reserve_function(),
            layout: self.add_layout(Layout::default()),
            states: Vec::new(),
            transitions: Vec::new(),
            children: Vec::new(),
            is_root: false,
            spawned_with: None,
            archetype: None,
            live: Live::default(),
        };
        self.machines.push(machine);
        MachineId(self.machines.len() as u32 - 1)
    }
}
