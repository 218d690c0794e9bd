//! Any scripts give a program or errors.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = crowdc_fuzz::compile(input).map(|program| program.warnings());
});
