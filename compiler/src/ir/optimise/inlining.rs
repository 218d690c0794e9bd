//! Which calls are worth inlining. All sizes are counts of the tree's nodes.

use crate::ir::{Function, FunctionId, Stmt, callees, size_of};

/// A function up to this size is inlined wherever it is called.
const SMALL: usize = 80;
/// A function that has only one caller is inlined up to this size, since that makes no copy.
const SOLE: usize = 800;
/// How much inlining may add to one function.
pub const GROWTH: usize = 1500;

#[derive(Copy, Clone, Default)]
struct Profile {
    size: usize,
    /// Its size if each outermost switch keeps only its largest case. So it is with a machine's `enter`, when the
    /// state is a constant.
    narrowed_size: usize,
    callers: u32,
    has_arrays: bool,
}

/// By `FunctionId`.
pub struct Inlining(Vec<Profile>);

impl Inlining {
    pub fn new(functions: &[Function], reachable: &[FunctionId]) -> Inlining {
        let mut profiles = vec![Profile::default(); functions.len()];
        let mut called = Vec::new();
        for id in reachable {
            let function = &functions[id.0 as usize];
            let narrowed = function.body.iter().map(|statement| match statement {
                Stmt::Switch(_, cases) => cases.iter().map(|case| size_of(case)).max().unwrap_or(0),
                other => other.size(),
            });
            profiles[id.0 as usize] = Profile {
                size: size_of(&function.body),
                narrowed_size: narrowed.sum(),
                callers: 0,
                has_arrays: function.scratch > 0,
            };
            callees(&function.body, &mut called);
        }
        for id in called {
            profiles[id.0 as usize].callers += 1;
        }
        Inlining(profiles)
    }

    /// The size that inlining the call is likely to add, if it is worth that.
    pub fn cost(&self, callee: FunctionId, has_constant_argument: bool) -> Option<usize> {
        let Profile { size, narrowed_size, callers, has_arrays } = self.0[callee.0 as usize];
        if has_arrays {
            // `Program::scratch_words` has room for a function's arrays only once.
            None
        } else if has_constant_argument && narrowed_size <= SMALL && size <= GROWTH {
            Some(narrowed_size)
        } else {
            (size <= if callers == 1 { SOLE } else { SMALL }).then_some(size)
        }
    }
}
