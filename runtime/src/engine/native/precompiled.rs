//! Code that `crowdc build` has compiled ahead of time, and that the host has linked.

use std::ffi::{CStr, c_char};
use std::fmt;
use std::sync::Arc;

use crowdc_compiler::Program;

use super::digest::{Digests, interface};
use super::{Code, Export, Native, exports};

pub const MAGIC: [u8; 8] = *b"crowdc\0o";
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
const REMEDY: &str = "build it again with `crowdc build`";

/// The one symbol of an object file from `crowdc build`. Only the linker can provide one.
#[repr(C)]
pub struct Precompiled {
    // The first two fields stay the same in all releases, so that each can refuse the code of any other.
    pub(crate) magic: [u8; 8],
    pub(crate) release: *const c_char,
    /// `digest::interface`
    pub(crate) interface: u64,
    /// `Program::fingerprint`
    pub(crate) scripts: u64,
    pub(crate) dt: f64,
    /// The files and constants that it was built from, for messages.
    pub(crate) origin: *const c_char,
    /// In the order of their digests.
    pub(crate) functions: *const Function,
    pub(crate) function_count: usize,
}

#[repr(C)]
pub(crate) struct Function {
    pub digest: u64,
    pub code: Code,
}

// SAFETY: it and all that it points to lie in read-only sections of the host's program.
unsafe impl Sync for Precompiled {}

impl fmt::Debug for Precompiled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Precompiled").finish_non_exhaustive()
    }
}

/// Precompiled code that has been found to be of this release, and to suit this processor.
#[derive(Copy, Clone)]
pub struct Linked(&'static [Function]);

impl Precompiled {
    /// Fails with the reason, unless the code was built from that program by this release.
    pub(crate) fn accept(&'static self, program: &Program) -> Result<Linked, String> {
        if self.magic != MAGIC {
            return Err(
                "what was given as precompiled code is not the symbol that `crowdc build` writes".into()
            );
        }
        // SAFETY: the magic shows that `crowdc build` has written this, and each release puts a C string here.
        let release = unsafe { CStr::from_ptr(self.release) }.to_string_lossy();
        if release != RELEASE {
            return Err(format!(
                "the precompiled code is from crowdc {release}, and this is {RELEASE}; {REMEDY}"
            ));
        }
        if self.interface != interface() {
            return Err(format!("the precompiled code is from another build of crowdc {RELEASE}; {REMEDY}"));
        }
        #[cfg(target_arch = "x86_64")]
        if !std::arch::is_x86_feature_detected!("sse4.2") {
            return Err("precompiled code needs a processor with SSE4.2".into());
        }
        // SAFETY: this release has written the other fields, as a C string and as an array of that length.
        let (origin, linked) = unsafe {
            let functions = std::slice::from_raw_parts(self.functions, self.function_count);
            (CStr::from_ptr(self.origin).to_string_lossy(), Linked(functions))
        };
        let mismatch = |what: &str| format!("the precompiled code was built {what}; {REMEDY}");
        if self.scripts != program.fingerprint {
            return Err(mismatch(&format!("from other scripts or constants ({origin})")));
        }
        if self.dt != program.scene.dt {
            return Err(mismatch(&format!("for a step of {} s, and not of {} s", self.dt, program.scene.dt)));
        }
        // The orders that a snapshot brings along are compiled with the scripts, and count as an edit.
        if program.orders.is_empty() && !linked.covers(program) {
            return Err(mismatch(&format!("from these scripts with other plans or shapes ({origin})")));
        }
        Ok(linked)
    }
}

impl Linked {
    fn find(self, digest: u64) -> Option<Code> {
        self.0.binary_search_by_key(&digest, |function| function.digest).ok().map(|at| self.0[at].code)
    }

    /// Scenarios' arguments do not count, as it is for the host to say whether a lone machine runs as one.
    fn covers(self, program: &Program) -> bool {
        let mut digests = Digests::new(program);
        let is_launch = |id| program.scene.scenarios.iter().any(|launch| launch.arguments == id);
        let mut needed = program.entries().filter(|&(id, _)| !is_launch(id));
        needed.all(|(id, frame_words)| self.find(digests.of(Export::Entry(id, frame_words))).is_some())
    }

    /// The code for as much of the program as is unchanged.
    pub fn native(self, program: &Arc<Program>) -> Native {
        let mut digests = Digests::new(program);
        let found = exports(program).filter_map(|export| Some((export, self.find(digests.of(export))?)));
        // SAFETY: `accept` has checked the release, equal digests stand for equal IR, and linked code is static.
        unsafe { Native::new(program, found, Box::new(())) }
    }
}
