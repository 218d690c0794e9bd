//! Fingerprints of text, by which a live edit tells whether that text has changed.

use crowdc_grammar::token::Kind;
use crowdc_grammar::{Span, hpts};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Source;

/// Hashes the tokens of some text, so white space and comments do not count, and the turn of its loop.
/// Snapshots keep these numbers.
pub fn fingerprint(sources: &[Source], spans: impl IntoIterator<Item = Span>) -> u64 {
    let mut hash = 0;
    for span in spans {
        let text = &sources[span.file.0 as usize].text[span.start as usize..span.end as usize];
        if span.turn != 0 {
            hash =
                xxh3_64_with_seed(sources[span.file.0 as usize].turns.describe(span.turn).as_bytes(), hash);
        }
        for token in hpts::tokens(text) {
            if token.kind != Kind::Comment {
                hash = xxh3_64_with_seed(token.spelling(text).as_bytes(), hash);
            }
        }
    }
    hash
}
