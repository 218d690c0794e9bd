//! Loads and stores: where each of the IR's slots lies.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, AliasRegionData, InstBuilder, MemFlagsData, Value};
use crowdc_compiler::ir::{Area, Expr, Kind, Register, Slot, Stmt};

use super::machine_type;
use super::translator::{Locals, Role, Translator};
use crate::engine::context::{Context, Scratch};

pub const WORD: i32 = 8;
/// Longer runs of words are cleared in a loop.
const UNROLLED_CLEAR: u32 = 16;

const WORD_REGIONS: usize = 16;

fn region(target: &mut clif::Function, user_id: u32) -> MemFlagsData {
    let region = target.dfg.alias_regions.insert(AliasRegionData { user_id, description: "area".into() });
    MemFlagsData::trusted().with_alias_region(Some(region))
}

/// Whether each word that the statements reach in a frame lies at a known offset in their own.
fn has_fixed_offsets(statements: &[Stmt]) -> bool {
    fn is_fixed(slot: &Slot) -> bool {
        !matches!(
            slot,
            Slot::Memory { area: Area::Root, .. } | Slot::Memory { area: Area::Frame, index: Some(_), .. }
        )
    }
    fn loads_are_fixed(expr: &Expr) -> bool {
        !matches!(expr, Expr::Load(_, slot) if !is_fixed(slot)) && expr.operands().iter().all(loads_are_fixed)
    }
    statements.iter().all(|statement| {
        let writes_are_fixed = match statement {
            Stmt::Store(slot, _) => is_fixed(slot),
            Stmt::Clear { area, length, .. } => *area != Area::Root && *length <= UNROLLED_CLEAR,
            _ => true,
        };
        writes_are_fixed
            && statement.expressions().all(loads_are_fixed)
            && statement.blocks().all(|block| has_fixed_offsets(block))
    })
}

/// A store to one of these cannot change another, which lets values stay in the processor.
#[derive(Copy, Clone)]
pub struct Regions {
    pub registers: MemFlagsData,
    pub wakes: MemFlagsData,
    lists: MemFlagsData,
    frame: MemFlagsData,
    globals: MemFlagsData,
    scratch: MemFlagsData,
    locals: MemFlagsData,
    /// In place of `frame`, by the offset's remainder.
    frame_words: Option<[MemFlagsData; WORD_REGIONS]>,
}

impl Regions {
    pub fn new(target: &mut clif::Function) -> Regions {
        let [registers, wakes, lists, frame, globals, scratch, locals] =
            [0, 1, 2, 3, 4, 5, 6].map(|number| region(target, number));
        Regions { registers, wakes, lists, frame, globals, scratch, locals, frame_words: None }
    }
}

/// Where a word lies.
struct Address {
    flags: MemFlagsData,
    base: Value,
    offset: i32,
}

/// Where the register lies in the context.
pub fn offset_of_register(register: Register) -> i32 {
    offset_of!(Context, registers) as i32 + register as i32 * WORD
}

impl Translator<'_, '_, '_> {
    /// Lets the frame's words stay in the processor over a store to another of them, if the function allows that.
    pub fn tell_frame_words_apart(&mut self) {
        if has_fixed_offsets(&self.function.body) {
            self.regions.frame_words =
                Some(std::array::from_fn(|index| region(self.builder.func, 100 + index as u32)));
        }
    }

    pub fn load(&mut self, kind: Kind, slot: &Slot) -> Value {
        match (slot, &self.locals, self.role) {
            (Slot::Local(local), Locals::Variables(all), _) => self.builder.use_var(all[local.0 as usize]),
            (&Slot::Register(register), _, Role::Sweep(turn))
                if let Some(value) = turn.read(register, &mut self.builder) =>
            {
                value
            }
            _ => {
                let Address { flags, base, offset } = self.address(slot);
                self.builder.ins().load(machine_type(kind), flags, base, offset)
            }
        }
    }

    /// The slot's index is evaluated before the value.
    pub fn store(&mut self, slot: &Slot, value: impl FnOnce(&mut Self) -> Value) {
        let variable = match (slot, &self.locals, self.role) {
            (Slot::Local(local), Locals::Variables(all), _) => Some(all[local.0 as usize]),
            (&Slot::Register(register), _, Role::Sweep(turn)) => turn.variable(register),
            _ => None,
        };
        if let Some(variable) = variable {
            let value = value(self);
            return self.builder.def_var(variable, value);
        }
        let Address { flags, base, offset } = self.address(slot);
        let value = value(self);
        self.builder.ins().store(flags, value, base, offset);
    }

    /// A pointer of the context's that only the runtime writes.
    pub fn context_pointer(&mut self, offset: usize) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), self.context, offset as i32)
    }

    fn address(&mut self, slot: &Slot) -> Address {
        let regions = self.regions;
        let (area, offset, index) = match (slot, &self.locals) {
            (Slot::Memory { area, offset, index }, _) => (area, offset, index),
            (&Slot::Register(register), _) => {
                let offset = offset_of_register(register);
                return Address { flags: regions.registers, base: self.context, offset };
            }
            (Slot::Local(local), &Locals::Shared(base)) => {
                return Address { flags: regions.locals, base, offset: local.0 as i32 * WORD };
            }
            (Slot::Local(_), Locals::Variables(_)) => unreachable!("a variable has no address"),
        };
        let (flags, mut base) = match area {
            Area::Frame => (
                regions.frame_words.map_or(regions.frame, |all| all[*offset as usize % WORD_REGIONS]),
                self.frame,
            ),
            Area::Root => (regions.frame, self.root),
            Area::Scratch => (regions.scratch, self.scratch),
            Area::Lists => (regions.lists, self.context_pointer(offset_of!(Context, list_items))),
            Area::Results => {
                let scratch = self.context_pointer(offset_of!(Context, scratch));
                (regions.lists, self.builder.ins().iadd_imm_s(scratch, offset_of!(Scratch, results) as i64))
            }
            Area::Globals => (regions.globals, self.context_pointer(offset_of!(Context, globals))),
            Area::Objects => (regions.globals, self.context_pointer(offset_of!(Context, objects))),
        };
        if let Some(index) = index {
            let index = self.value(index);
            let bytes = self.builder.ins().imul_imm_s(index, i64::from(WORD));
            base = self.builder.ins().iadd(base, bytes);
        }
        // A folded index may lie far out of range, in code that a test keeps from running.
        Address { flags, base, offset: (*offset as i32).wrapping_mul(WORD) }
    }

    pub fn clear(&mut self, area: Area, offset: u32, length: u32) {
        let zero = self.builder.ins().iconst(I64, 0);
        if length <= UNROLLED_CLEAR {
            for offset in offset..offset + length {
                self.store(&Slot::Memory { area, offset, index: None }, |_| zero);
            }
            return;
        }
        let Address { flags, base, offset } = self.address(&Slot::Memory { area, offset, index: None });
        let end = self.builder.ins().iadd_imm_s(base, i64::from(length) * i64::from(WORD));
        let [turn, after] = [(); 2].map(|()| self.builder.create_block());
        let at = self.builder.append_block_param(turn, I64);
        self.builder.ins().jump(turn, &[base.into()]);
        self.builder.switch_to_block(turn);
        self.builder.ins().store(flags, zero, at, offset);
        let next = self.builder.ins().iadd_imm_s(at, i64::from(WORD));
        let more = self.builder.ins().icmp(IntCC::NotEqual, next, end);
        self.builder.ins().brif(more, turn, &[next.into()], after, &[]);
        self.builder.seal_block(turn);
        self.enter(after);
    }
}
