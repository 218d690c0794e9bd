//! Constructors of expressions, which fold constants as they go.

use super::{Area, Binary, Checked, Expr, Kind, Register, Site, Slot, Unary};

impl Slot {
    pub(crate) fn at(area: Area, offset: u32) -> Slot {
        Slot::Memory { area, offset, index: None }
    }

    pub(crate) fn frame(offset: u32) -> Slot {
        Slot::at(Area::Frame, offset)
    }

    /// The word at `offset + index`. The index must be known to lie within the array.
    pub(crate) fn indexed(area: Area, offset: u32, index: Expr) -> Slot {
        match index {
            Expr::Integer(index) => Slot::at(area, offset.wrapping_add(index as u32)),
            index => Slot::Memory { area, offset, index: Some(Box::new(index)) },
        }
    }

    /// How many words after `start` the slot lies in its area.
    pub(crate) fn position(&self, start: u32) -> Expr {
        let Slot::Memory { offset, index, .. } = self else { return Expr::Integer(0) };
        index.as_deref().cloned().unwrap_or(Expr::Integer(0)).plus(i64::from(offset - start))
    }

    pub(crate) fn integer(&self) -> Expr {
        Expr::Load(Kind::Integer, self.clone())
    }
}

impl Register {
    pub(crate) fn integer(self) -> Expr {
        Slot::Register(self).integer()
    }
}

impl From<Register> for Slot {
    fn from(register: Register) -> Slot {
        Slot::Register(register)
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Expr {
        Expr::Integer(value)
    }
}

impl From<f64> for Expr {
    fn from(value: f64) -> Expr {
        Expr::Float(value)
    }
}

impl Expr {
    pub(crate) fn number(value: usize) -> Expr {
        Expr::Integer(value as i64)
    }

    pub(crate) fn from_bits(kind: Kind, bits: u64) -> Expr {
        match kind {
            Kind::Integer => Expr::Integer(bits as i64),
            Kind::Float => Expr::Float(f64::from_bits(bits)),
        }
    }

    /// The bits of a constant.
    pub fn constant(&self) -> Option<u64> {
        match self {
            Expr::Integer(value) => Some(*value as u64),
            Expr::Float(value) => Some(value.to_bits()),
            _ => None,
        }
    }

    pub(crate) fn unary(self, operation: Unary) -> Expr {
        match self.constant() {
            Some(bits) => Expr::from_bits(Kind::Float, operation.apply(bits)),
            None => Expr::Unary(operation, Box::new(self)),
        }
    }

    pub(crate) fn binary(self, operation: Binary, right: impl Into<Expr>) -> Expr {
        let right = right.into();
        match (self.constant(), right.constant()) {
            (Some(left), Some(right)) => Expr::from_bits(operation.result(), operation.apply(left, right)),
            _ => Expr::Binary(operation, Box::new([self, right])),
        }
    }

    /// An operation that can fail. Constants are folded, unless that fails: then it is left to fail at run time.
    pub(crate) fn checked(self, operation: Checked, right: impl Into<Expr>, site: Site) -> Expr {
        let right = right.into();
        match self.constant().zip(right.constant()).and_then(|(left, right)| operation.apply(left, right)) {
            Some(value) => Expr::Integer(value),
            None => Expr::Checked(operation, Box::new([self, right]), site),
        }
    }

    pub(crate) fn select(self, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Expr {
        match self.constant() {
            Some(0) => otherwise.into(),
            Some(_) => then.into(),
            None => Expr::Select(Box::new([self, then.into(), otherwise.into()])),
        }
    }

    /// The sum of two offsets.
    pub(crate) fn plus(self, other: impl Into<Expr>) -> Expr {
        match (self, other.into()) {
            (Expr::Integer(0), only) | (only, Expr::Integer(0)) => only,
            (left, right) => left.binary(Binary::Add, right),
        }
    }

    /// An index as an offset.
    pub(crate) fn times(self, stride: u32) -> Expr {
        match stride {
            0 | 1 => self,
            _ if stride.is_power_of_two() => self.binary(Binary::ShiftLeft, i64::from(stride.ilog2())),
            _ => self.binary(Binary::Multiply, i64::from(stride)),
        }
    }

    pub(crate) fn equals(self, other: impl Into<Expr>) -> Expr {
        self.binary(Binary::Equal, other)
    }

    pub(crate) fn equals_zero(self) -> Expr {
        self.equals(0)
    }

    pub(crate) fn not_zero(self) -> Expr {
        self.binary(Binary::NotEqual, 0)
    }

    pub(crate) fn and(self, other: Expr) -> Expr {
        self.select(other, 0)
    }

    pub(crate) fn or(self, other: Expr) -> Expr {
        self.select(1, other)
    }

    /// Why the expression is not a constant, if that is because an operation on constants fails.
    pub(crate) fn certain_failure(&self) -> Option<String> {
        match self {
            Expr::Checked(operation, operands, _) => match operands.each_ref().map(Expr::constant) {
                [Some(left), Some(right)] => Some(operation.failure(left, right)),
                _ => operands.iter().find_map(Expr::certain_failure),
            },
            Expr::Binary(_, operands) => operands.iter().find_map(Expr::certain_failure),
            Expr::Unary(_, operand) | Expr::Load(_, Slot::Memory { index: Some(operand), .. }) => {
                operand.certain_failure()
            }
            _ => None,
        }
    }
}
