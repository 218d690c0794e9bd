//! Coordinates as integers, for spatial indexes.

pub const UNITS_PER_METRE: f32 = 65536.0;
pub const COORDINATE_BITS: u32 = 48;
/// The number of a floor, or of a flight of stairs, fits into so many bits.
pub const FLOOR_BITS: u32 = 14;

/// A coordinate of the world as a 48-bit number.
#[inline(always)]
pub fn fixed(metres: f64) -> u64 {
    // Adding a large number leaves the rounded value in the low bits, which is cheaper than a checked
    // conversion.
    const BIAS: f64 = ((1u64 << 52) + (1 << (COORDINATE_BITS - 1))) as f64;
    (metres * f64::from(UNITS_PER_METRE) + BIAS).to_bits() & ((1 << COORDINATE_BITS) - 1)
}

/// The number of the row that holds `y`, if each floor is cut into rows that are `height` units high. Rows are
/// ordered by floor, and then from south to north.
#[inline(always)]
pub fn row(floor: u16, y: f64, height: u64) -> u64 {
    u64::from(floor) << 32 | (fixed(y) / height)
}

/// `floor` as an integer, without the library call that it is on plain x86-64.
#[inline(always)]
pub fn floor(value: f64) -> i64 {
    let whole = value as i64;
    whole.saturating_sub(i64::from((whole as f64) > value))
}
