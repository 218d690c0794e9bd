//! Decodes files as people save them.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Turns a file's bytes into text whose lines end in `\n`, or says why they are not text.
pub fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    // A byte may decode to three, and spans count them in 32 bits.
    if bytes.len() > 1 << 30 {
        return Err("it is larger than 1 GiB");
    }
    if bytes.starts_with(b"\xFF\xFE\0\0") || bytes.starts_with(b"\0\0\xFE\xFF") {
        return Err("it is UTF-32; save it as UTF-8");
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
    // DOS editors end a file with Ctrl-Z.
    let text = text.trim_end_matches('\u{1A}');
    if is_binary(text) {
        return Err("it holds binary data, not text");
    }
    if is_malformed {
        return Err("its Unicode text is damaged or cut short");
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Scripts are largely ASCII, so in UTF-16 every other byte is often zero.
fn guess(bytes: &[u8]) -> &'static Encoding {
    let zeros = |first| bytes.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    let is_evident = |high: usize, low: usize| high > bytes.len() / 8 && high > 4 * low;
    match (zeros(0), zeros(1)) {
        (even, odd) if is_evident(odd, even) => UTF_16LE,
        (even, odd) if is_evident(even, odd) => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}

/// A stray control character is left to the lexer, which can say where it is.
fn is_binary(text: &str) -> bool {
    let controls = text.chars().filter(|c| c.is_control() && !c.is_whitespace()).count();
    text.contains('\0') || controls > 2 + text.len() / 50
}
