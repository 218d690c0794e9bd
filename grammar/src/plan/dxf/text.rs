//! Decodes the strings of a drawing, and takes the formatting out of its texts.

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, WINDOWS_1252};

/// The encoding that a `$DWGCODEPAGE` such as `ANSI_1251` names.
pub fn code_page(name: &[u8]) -> &'static Encoding {
    let name = String::from_utf8_lossy(name.trim_ascii()).to_lowercase();
    match name.trim_start_matches("ansi_").trim_start_matches("dos") {
        "932" => SHIFT_JIS,
        "936" => GBK,
        "949" => EUC_KR,
        "950" => BIG5,
        number => {
            let labels = [format!("windows-{number}"), format!("cp{number}"), name.clone()];
            labels.iter().find_map(|it| Encoding::for_label(it.as_bytes())).unwrap_or(WINDOWS_1252)
        }
    }
}

/// From R2007 on a string is UTF-8, whatever code page the header names. Any release may write a letter as `\U+00E9`.
pub fn decode(bytes: &[u8], code_page: &'static Encoding) -> String {
    let text = str::from_utf8(bytes).map_or_else(|_| code_page.decode_without_bom_handling(bytes).0, Into::into);
    let mut parts = text.split("\\U+");
    let mut decoded = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let letter = part.get(..4).and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
        decoded.extend(letter);
        decoded += if letter.is_some() { &part[4..] } else { part };
    }
    decoded
}

/// The first line that says anything. Only an `MTEXT` has codes that begin with a backslash.
pub fn first_line(text: &str, is_mtext: bool) -> String {
    let mut plain = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            // Such as `%%u` for underlining.
            '%' if letters.next_if_eq(&'%').is_some() => _ = letters.next(),
            '^' if letters.next_if_eq(&'J').is_some() => plain.push('\n'),
            '{' | '}' if is_mtext => {}
            '\\' if is_mtext => match letters.next() {
                Some('P' | 'N' | 'X') => plain.push('\n'),
                Some('L' | 'l' | 'O' | 'o' | 'K' | 'k') => {}
                Some('A' | 'C' | 'c' | 'F' | 'f' | 'H' | 'Q' | 'T' | 'W' | 'p') => _ = letters.find(|&it| it == ';'),
                _ => plain.push(' '),
            },
            _ => plain.push(letter),
        }
    }
    let line = plain.lines().map(str::trim).find(|line| !line.is_empty());
    line.unwrap_or_default().chars().take(crate::MAX_NAME_LENGTH).collect()
}
