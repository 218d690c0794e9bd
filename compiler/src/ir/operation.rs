//! What each operation on words means. Constant folding and the interpreter both use this.

use super::Kind;

/// An operation that gives a float.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Unary {
    FromInteger,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    /// Halves go away from zero.
    Round,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
}

impl Unary {
    #[inline]
    pub fn apply(self, word: u64) -> u64 {
        let x = f64::from_bits(word);
        f64::to_bits(match self {
            Unary::FromInteger => word as i64 as f64,
            Unary::Negate => -x,
            Unary::Abs => x.abs(),
            Unary::Sqrt => x.sqrt(),
            Unary::Floor => x.floor(),
            Unary::Ceil => x.ceil(),
            Unary::Round => libm::round(x),
            Unary::Exp => libm::exp(x),
            Unary::Log => libm::log(x),
            Unary::Sin => libm::sin(x),
            Unary::Cos => libm::cos(x),
            Unary::Tan => libm::tan(x),
            Unary::Asin => libm::asin(x),
            Unary::Acos => libm::acos(x),
            Unary::Atan => libm::atan(x),
        })
    }
}

/// An operation that cannot fail. Integer arithmetic wraps: lowering uses it only where it cannot overflow.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    /// Shifts by the low six bits of the right operand.
    ShiftLeft,
    /// Shifts by the low six bits of the right operand, filling with zeros.
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatRemainder,
    Pow,
    Atan2,
    FloatEqual,
    FloatNotEqual,
    FloatLess,
    FloatLessOrEqual,
    FloatGreater,
    FloatGreaterOrEqual,
}

impl Binary {
    pub fn result(self) -> Kind {
        use Binary::*;
        match self {
            FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | FloatRemainder | Pow | Atan2 => {
                Kind::Float
            }
            _ => Kind::Integer,
        }
    }

    #[inline]
    pub fn apply(self, left: u64, right: u64) -> u64 {
        let i = left as i64;
        let j = right as i64;
        let x = f64::from_bits(left);
        let y = f64::from_bits(right);
        match self {
            Binary::Add => left.wrapping_add(right),
            Binary::Subtract => left.wrapping_sub(right),
            Binary::Multiply => left.wrapping_mul(right),
            Binary::And => left & right,
            Binary::Or => left | right,
            Binary::Xor => left ^ right,
            Binary::ShiftLeft => left << (right & 63),
            Binary::ShiftRight => left >> (right & 63),
            Binary::Equal => (i == j).into(),
            Binary::NotEqual => (i != j).into(),
            Binary::Less => (i < j).into(),
            Binary::LessOrEqual => (i <= j).into(),
            Binary::Greater => (i > j).into(),
            Binary::GreaterOrEqual => (i >= j).into(),
            Binary::FloatAdd => (x + y).to_bits(),
            Binary::FloatSubtract => (x - y).to_bits(),
            Binary::FloatMultiply => (x * y).to_bits(),
            Binary::FloatDivide => (x / y).to_bits(),
            Binary::FloatRemainder => libm::fmod(x, y).to_bits(),
            Binary::Pow => libm::pow(x, y).to_bits(),
            Binary::Atan2 => libm::atan2(x, y).to_bits(),
            Binary::FloatEqual => (x == y).into(),
            Binary::FloatNotEqual => (x != y).into(),
            Binary::FloatLess => (x < y).into(),
            Binary::FloatLessOrEqual => (x <= y).into(),
            Binary::FloatGreater => (x > y).into(),
            Binary::FloatGreaterOrEqual => (x >= y).into(),
        }
    }
}

/// An operation that gives an integer or a fault.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Checked {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// The left operand, if it is an index into an array whose length is the right one.
    Index,
    /// The left operand, a float, without its fraction. The right one is 1 if it is a duration, for the message.
    Truncate,
    /// As `Index`, for a list of that size.
    ListIndex,
}

impl Checked {
    /// All the operations, in the order of their codes.
    pub const ALL: [Checked; 8] = {
        use Checked::*;
        [Add, Subtract, Multiply, Divide, Remainder, Index, Truncate, ListIndex]
    };

    /// A float fits an integer if it is at least the negative of this bound, and less than the bound.
    pub const INTEGER_BOUND: f64 = 9_223_372_036_854_775_808.0;

    #[inline]
    pub fn apply(self, left: u64, right: u64) -> Option<i64> {
        let i = left as i64;
        let j = right as i64;
        match self {
            Checked::Add => i.checked_add(j),
            Checked::Subtract => i.checked_sub(j),
            Checked::Multiply => i.checked_mul(j),
            Checked::Divide => i.checked_div(j),
            Checked::Remainder => (j != 0).then(|| i.wrapping_rem(j)),
            Checked::Index | Checked::ListIndex => (left < right).then_some(i),
            Checked::Truncate => {
                let x = f64::from_bits(left);
                (-Self::INTEGER_BOUND..Self::INTEGER_BOUND).contains(&x).then_some(x as i64)
            }
        }
    }

    /// Why the operation fails on these operands.
    pub fn failure(self, left: u64, right: u64) -> String {
        let i = left as i64;
        let j = right as i64;
        let overflow = |symbol| format!("integer overflow in {i} {symbol} {j}");
        match self {
            Checked::Add => overflow('+'),
            Checked::Subtract if i == 0 => format!("integer overflow in taking the sign off {j}"),
            Checked::Subtract => overflow('-'),
            Checked::Multiply => overflow('*'),
            Checked::Divide if j != 0 => overflow('/'),
            Checked::Divide => format!("integer division by zero in {i} / 0"),
            Checked::Remainder => format!("integer division by zero in {i} % 0"),
            Checked::Index => format!("index {i} is out of range for an array of {j}"),
            Checked::ListIndex => format!("index {i} is out of range for a list of {j}"),
            Checked::Truncate => match f64::from_bits(left) {
                x if x.is_nan() && j == 1 => "a duration cannot be NaN".into(),
                x if x.is_nan() => "NaN cannot be converted to an integer".into(),
                x if x.is_infinite() => "an infinite value cannot be converted to an integer".into(),
                x => format!("{x:e} is too large for an integer"),
            },
        }
    }
}
