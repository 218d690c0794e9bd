//! Arithmetic on eight or sixteen bodies at once, with the same bits on every processor.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub mod lanes;
pub mod portable;

use self::lanes::Kernel;
use self::portable::Portable;

/// The instructions that the kernel runs on. They differ in speed only.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Instructions {
    /// Those that every processor of the target has.
    Portable,
    /// AVX2 if this processor has it, but nothing later.
    Avx2,
    /// The widest that this processor has.
    Widest,
}

impl Instructions {
    pub(crate) fn run(self, kernel: impl Kernel) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Instructions::Widest if avx512::is_detected() => avx512::run(kernel),
            #[cfg(target_arch = "x86_64")]
            Instructions::Widest | Instructions::Avx2 if avx2::is_detected() => avx2::run(kernel),
            _ => kernel.run::<Portable>(),
        }
    }
}
