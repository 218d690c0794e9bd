//! Asks the processor to fetch memory that will soon be read. It changes no result.
#![allow(unsafe_code)]

const CACHE_LINE: usize = size_of::<CacheLine>();

#[repr(C, align(64))]
pub struct CacheLine([u8; 64]);

/// The pointer need not be valid.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    let start = value.cast::<u8>();
    for line in 0..size_of::<T>().div_ceil(CACHE_LINE) {
        prefetch_line(start.wrapping_add(line * CACHE_LINE));
    }
    if align_of::<T>() < size_of::<T>().min(CACHE_LINE) {
        prefetch_line(start.wrapping_add(size_of::<T>() - 1));
    }
}

#[inline(always)]
pub fn prefetch_slice<T>(values: &[T]) {
    let start = values.as_ptr().cast::<u8>();
    let lead = start.addr() % CACHE_LINE;
    for offset in (0..lead + size_of_val(values)).step_by(CACHE_LINE) {
        prefetch_line(start.wrapping_sub(lead).wrapping_add(offset));
    }
}

#[inline(always)]
pub fn prefetch_line(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the instruction never faults, and changes no register and no memory.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}
