//! Decodes files as people save them, and saves them again in the same way.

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
    let (encoding, mark) = encoding_of(bytes);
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

/// The bytes of `text`, with the encoding, byte order mark and line ends of `original`. `None` if they would not
/// decode to that text.
pub fn encode_like(original: &[u8], text: &str) -> Option<Vec<u8>> {
    let (encoding, mark) = encoding_of(original);
    let old = encoding.decode_without_bom_handling(&original[mark..]).0;
    let new = text.replace('\n', line_end(&old)) + &old[old.trim_end_matches('\u{1A}').len()..];
    let mut bytes = original[..mark].to_vec();
    // The Encoding Standard only reads UTF-16.
    match encoding {
        _ if encoding == UTF_16LE => bytes.extend(new.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => bytes.extend(new.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend_from_slice(&encoding.encode(&new).0),
    }
    decode(&bytes).is_ok_and(|again| again == text).then_some(bytes)
}

/// That of the first line.
pub(crate) fn line_end(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// With the length of the byte order mark.
fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0))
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
