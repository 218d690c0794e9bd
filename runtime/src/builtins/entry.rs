//! Makes a typed Rust function into one that the engines can call with words.

use crowdc_compiler::ir::Site;

use crate::builtins::types::Answer;
use crate::engine::context::Context;
use crate::engine::native::imports::{HostEntry, call_host};
use crate::error::Faulted;

/// Reads its arguments from the words, and leaves its result in the registers.
pub trait Function {
    fn call(context: &mut Context, words: &[u64], site: Site) -> Result<(), Faulted>;
}

/// One function, as each engine calls it.
#[derive(Copy, Clone)]
pub struct Entry {
    pub interpreted: fn(&mut Context, &[u64], Site) -> Result<(), Faulted>,
    pub native: HostEntry,
}

impl Entry {
    pub fn of<F: Function>() -> Entry {
        Entry { interpreted: F::call, native: call_host::<F> }
    }
}

/// Ends a call: hands its answer over, and pays for its work.
#[inline(always)]
pub fn finish(context: &mut Context, answer: impl Answer, site: Site) -> Result<(), Faulted> {
    if let Err(message) = answer.give(context) {
        return context.fail(message, site);
    }
    context.pay_for_work();
    Ok(())
}

/// The [`Entry`] of a function that takes the context and then those arguments.
macro_rules! entry {
    ($($path:ident)::+($($argument:ident),*)) => {{
        struct This;

        impl $crate::builtins::Function for This {
            #[inline(always)]
            fn call(
                context: &mut $crate::engine::context::Context,
                words: &[u64],
                site: crowdc_compiler::ir::Site,
            ) -> Result<(), $crate::error::Faulted> {
                let _call = &mut $crate::builtins::types::Call { words, site };
                $(let $argument = $crate::builtins::types::Argument::read(_call, context);)*
                let answer = $($path)::+(context, $($argument),*);
                $crate::builtins::entry::finish(context, answer, site)
            }
        }

        $crate::builtins::Entry::of::<This>()
    }};
}

/// Declares the functions that scripts call by name, and `declared()`, which lists them.
///
/// A function's name, its parameters' names and its doc comment are what the manual and the editor show. Its types
/// come from `types.rs`. `#[effect(…)]` names a `crowdc_compiler::builtins::Effect`, and `#[defaults(…)]` lets a
/// script leave out the last floats.
macro_rules! builtins {
    ($(
        $(#[doc = $about:literal])+
        #[effect($effect:ident)]
        $(#[defaults($($optional:ident = $default:expr),+)])?
        fn $name:ident($context:ident: $context_type:ty $(, $parameter:ident: $ty:ty)* $(,)?) $(-> $result:ty)? $body:block
    )*) => {
        $(
            #[inline(always)]
            fn $name($context: $context_type $(, $parameter: $ty)*) $(-> $result)? $body
        )*

        pub(super) fn declared() -> Vec<(crowdc_compiler::builtins::Builtin, $crate::builtins::Entry)> {
            use crowdc_compiler::builtins::{Builtin, Effect};
            use $crate::builtins::types::{DeclaredArgument, DeclaredResult};
            vec![$({
                let result = <builtins!(@result $($result)?) as DeclaredResult>::OUTCOME;
                let builtin = Builtin::new(stringify!($name), result, Effect::$effect, concat!($($about),+).trim());
                $(let builtin = <$ty as DeclaredArgument>::declare(builtin, stringify!($parameter));)*
                $($(let builtin = builtin.with_default(stringify!($optional), $default);)+)?
                (builtin, entry!($name($($parameter),*)))
            }),*]
        }
    };
    (@result) => { () };
    (@result $result:ty) => { $result };
}
