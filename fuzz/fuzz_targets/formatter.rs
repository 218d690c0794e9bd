//! Whatever parses can be laid out, keeps all but its white space, and is then left as it is.
#![no_main]

use crowdc_grammar::Language;
use crowdc_grammar::format::{Refusal, format};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ink = |text: &str| {
        text.replace(|it: char| it.is_whitespace() || "\u{FEFF}\u{200B}\u{2060}".contains(it), "")
    };
    for language in [Language::Hpts, Language::Vic, Language::Sobj] {
        match format(language, text) {
            Ok(laid_out) => {
                assert_eq!(ink(&laid_out), ink(text));
                assert_eq!(format(language, &laid_out), Ok(laid_out), "{language:?}");
            }
            Err(refusal) => assert!(refusal != Refusal::ChangesMeaning, "{language:?}"),
        }
    }
});
