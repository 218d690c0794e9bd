//! The runtime's functions that native code calls.
//!
//! Code finds each at a fixed place in one table, to which the context points. So it holds no address, an object
//! file has no undefined symbol, and no name can bind to the system's maths.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use crowdc_compiler::ir::{Binary, Host, Site, Unary};

use super::Code;
use crate::builtins::{Function, entry_for, hosts};
use crate::engine::context::Context;
use crate::error::{Faulted, OWN_FAULT};

#[derive(Copy, Clone, PartialEq)]
pub enum Import {
    /// `(operation, x)`, giving a float.
    Unary,
    /// `(operation, x, y)`, giving a float.
    Binary,
    /// A `HostEntry` that takes the table's index, for a sweep's turn that has called the runtime.
    EndTurn,
    Host(Host),
}

impl Import {
    /// In the order of the table.
    pub fn all() -> impl Iterator<Item = Import> {
        [Import::Unary, Import::Binary, Import::EndTurn].into_iter().chain(hosts().map(Import::Host))
    }

    pub fn index(self) -> usize {
        Import::all().position(|other| other == self).expect("the table has every function")
    }

    fn code(self) -> Code {
        Code(match self {
            Import::Unary => call_unary as *const u8,
            Import::Binary => call_binary as *const u8,
            Import::EndTurn => call_host::<EndTurn> as *const u8,
            Import::Host(host) => entry_for(host).native as *const u8,
        })
    }
}

pub static IMPORTS: LazyLock<Vec<Code>> = LazyLock::new(|| Import::all().map(Import::code).collect());

/// `(context, arguments, their count, site)`, giving whether it faulted.
pub type HostEntry = unsafe extern "C" fn(&mut Context, *const u64, usize, u32) -> u32;

/// # Safety
/// `words` points to `count` of them, which stay as they are during the call.
pub unsafe extern "C" fn call_host<F: Function>(
    context: &mut Context,
    words: *const u64,
    count: usize,
    site: u32,
) -> u32 {
    // SAFETY: the code of `Translator::call_entry` has just stored them in its own stack slot.
    let words = unsafe { std::slice::from_raw_parts(words, count) };
    // Nothing may unwind through native code.
    let called = catch_unwind(AssertUnwindSafe(
        #[inline(always)]
        || F::call(context, words, Site(site)),
    ));
    called.unwrap_or_else(|_| context.fail(OWN_FAULT.into(), Site(site))).is_err().into()
}

struct EndTurn;

impl Function for EndTurn {
    #[inline(always)]
    fn call(context: &mut Context, words: &[u64], _: Site) -> Result<(), Faulted> {
        context.end_turn(words[0] as u32);
        Ok(())
    }
}

extern "C" fn call_unary(operation: Unary, x: f64) -> f64 {
    f64::from_bits(operation.apply(x.to_bits()))
}

extern "C" fn call_binary(operation: Binary, x: f64, y: f64) -> f64 {
    f64::from_bits(operation.apply(x.to_bits(), y.to_bits()))
}
