//! Expressions of the IR as text, for people to read. The text is no contract.

use std::fmt::{self, Display, Formatter};

use super::{Area, Expr, Kind, Slot};

/// Expressions with commas between them.
pub struct List<'a>(pub &'a [Expr]);

impl Display for List<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut items = self.0.iter().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Expr::Integer(value) => write!(f, "{value}"),
            Expr::Float(value) => write!(f, "{value:?}"),
            Expr::Load(_, slot) => write!(f, "{slot}"),
            Expr::FrameOffset => write!(f, "FrameOffset"),
            Expr::Unary(operation, operand) => write!(f, "{operation:?}({operand})"),
            Expr::Binary(operation, operands) => write!(f, "{operation:?}({})", List(&operands[..])),
            Expr::Checked(operation, operands, _) => {
                write!(f, "Checked{operation:?}({})", List(&operands[..]))
            }
            Expr::Select(parts) => write!(f, "({} ? {} : {})", parts[0], parts[1], parts[2]),
        }
    }
}

impl Display for Slot {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Slot::Local(local) => write!(f, "%{}", local.0),
            Slot::Register(register) => write!(f, "${register:?}"),
            Slot::Memory { area, offset, index: None } => write!(f, "{area}[{offset}]"),
            Slot::Memory { area, offset, index: Some(index) } => write!(f, "{area}[{offset} + {index}]"),
        }
    }
}

impl Display for Area {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Area::Frame => "frame",
            Area::Root => "root",
            Area::Globals => "globals",
            Area::Objects => "objects",
            Area::Scratch => "scratch",
            Area::Lists => "lists",
            Area::Results => "results",
        })
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(if *self == Kind::Integer { "integer" } else { "float" })
    }
}
