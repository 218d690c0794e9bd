//! Any bytes give each reader a tree, and errors that lie in the text.
#![no_main]

use crowdc_grammar::{FileId, hpts, plan, sobj, source, vic};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(text) = source::decode(input) else { return };
    let mut errors = Vec::new();
    hpts::parse(FileId(0), &text, &mut errors);
    vic::parse(FileId(0), &text, &mut errors);
    sobj::parse(FileId(0), &text, &mut errors);
    plan::parse(FileId(0), &text, &mut errors);
    errors.extend(sobj::shape::parse(FileId(0), &text).err());
    for error in errors {
        assert!(text.get(error.span.start as usize..error.span.end as usize).is_some(), "{error:?}");
    }
});
