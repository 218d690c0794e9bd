//! Reads the numbers, times of day and truth values in a table's cells.

use super::Column;

#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Value {
    Empty,
    /// A whole number, or a time of day in seconds, in a column that has no decimals.
    Integer(i64),
    Float(f64),
    Boolean(bool),
    Text,
    /// A number like `1,234`, in a table that does not show which mark it has for decimals.
    Ambiguous,
    /// Digits and colons like `7:75`.
    BadTime,
}

/// Marks that only ever part thousands.
const GROUPING: [char; 6] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];

/// A timetable counts on past midnight, so `25:10` is a time.
const LAST_HOUR: i64 = 47;

pub fn is_numeric(text: &str) -> bool {
    number(text, '.').or_else(|| number(text, ',')).or_else(|| time_of_day(text)).is_some()
}

/// Gives each cell its value. The numbers that can be read in only one way say how to read the others.
pub fn read_all(columns: &mut [Column], delimiter: u8) {
    let mut shows_point = false;
    let mut shows_comma = false;
    for cell in columns.iter().flat_map(|column| &column.cells).filter(|cell| cell.text.contains(['.', ',']))
    {
        let [with_point, with_comma] = ['.', ','].map(|mark| number(&cell.text, mark).is_some());
        shows_point |= with_point && !with_comma;
        shows_comma |= with_comma && !with_point;
    }
    for column in columns {
        for cell in &mut column.cells {
            cell.value = match ['.', ','].map(|mark| number(&cell.text, mark)) {
                [None, None] => other_value(&cell.text),
                [Some(only), None] | [None, Some(only)] => only,
                [Some(one), Some(other)] if one == other => one,
                [Some(with_point), _] if shows_point && !shows_comma => with_point,
                [_, Some(with_comma)] if shows_comma && !shows_point => with_comma,
                // Those who part thousands with points part cells with semicolons.
                [Some(with_point @ Value::Float(_)), _] if !shows_comma && delimiter != b';' => with_point,
                _ => Value::Ambiguous,
            };
        }
        // All rows of a column must divide alike.
        if column.cells.iter().any(|cell| matches!(cell.value, Value::Float(_))) {
            for cell in &mut column.cells {
                if let Value::Integer(whole) = cell.value {
                    cell.value = Value::Float(whole as f64);
                }
            }
        }
    }
}

fn other_value(text: &str) -> Value {
    match text {
        "" => Value::Empty,
        _ if text.eq_ignore_ascii_case("true") => Value::Boolean(true),
        _ if text.eq_ignore_ascii_case("false") => Value::Boolean(false),
        _ => time_of_day(text).unwrap_or(Value::Text),
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The number that a text spells if `decimal` is its mark for decimals.
fn number(text: &str, decimal: char) -> Option<Value> {
    let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let sign = if text.starts_with(['-', '−']) { "-" } else { "" };
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once(decimal).map_or((mantissa, None), |(a, b)| (a, Some(b)));
    let groups: Vec<_> = whole.split(|c| c == '.' || c == ',' || GROUPING.contains(&c)).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3)
        && exponent.is_empty();
    let digits = groups.concat();
    if groups.len() > 1 && !is_grouped || !is_digits(&format!("{digits}{}", fraction.unwrap_or_default())) {
        return None;
    }
    let spelling = format!("{sign}{digits}.{}{exponent}", fraction.unwrap_or_default());
    let integer =
        format!("{sign}{digits}").parse().ok().filter(|_| fraction.is_none() && exponent.is_empty());
    let float = || spelling.parse().ok().filter(|number: &f64| number.is_finite());
    integer.map(Value::Integer).or_else(|| float().map(Value::Float))
}

/// The seconds since midnight of `7:30`, `07:30:00` or `7:30 PM`.
fn time_of_day(text: &str) -> Option<Value> {
    let (hours, rest) = text.split_once(':').filter(|(hours, _)| is_digits(hours))?;
    Some(seconds_of(hours, &rest.to_lowercase()).unwrap_or(Value::BadTime))
}

fn seconds_of(hours: &str, rest: &str) -> Option<Value> {
    let hours: i64 = hours.parse().ok()?;
    let (clock, half) = rest.split_at(rest.find(['a', 'p']).unwrap_or(rest.len()));
    let hours = match half.replace('.', "").as_str() {
        "" if hours <= LAST_HOUR => hours,
        "am" if (1..=12).contains(&hours) => hours % 12,
        "pm" if (1..=12).contains(&hours) => hours % 12 + 12,
        _ => return None,
    };
    let clock = clock.trim_end();
    let (minutes, seconds) = clock.split_once(':').unwrap_or((clock, "00"));
    let (seconds, fraction) = seconds.split_once(['.', ',']).unwrap_or((seconds, "0"));
    let sixtieths =
        |part: &str| part.parse::<i64>().ok().filter(|&it| is_digits(part) && part.len() == 2 && it < 60);
    let whole = 3600 * hours + 60 * sixtieths(minutes)? + sixtieths(seconds)?;
    let exact: f64 = format!("{whole}.{fraction}").parse().ok().filter(|_| is_digits(fraction))?;
    Some(if exact == whole as f64 { Value::Integer(whole) } else { Value::Float(exact) })
}
