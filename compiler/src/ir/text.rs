//! The IR as text, for people to read. The text is no contract.

use std::fmt::{self, Display, Formatter};

use super::{Area, Block, Expr, Function, Kind, Slot, Stmt};
use crate::Program;
use crate::frame::Content;

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for layout in self.layouts.iter().filter(|layout| !layout.fields.is_empty()) {
            writeln!(f, "frame {}: {} words", layout.name, layout.size)?;
            for field in &layout.fields {
                write!(f, "  {:>4}  {}: ", field.offset, field.key)?;
                match field.content {
                    Content::Values { ty, count: 1 } => writeln!(f, "{}", self.type_name(ty)),
                    Content::Values { ty, count } => writeln!(f, "{}[{count}]", self.type_name(ty)),
                    Content::State(_) => writeln!(f, "state"),
                    Content::Transition(_) => writeln!(f, "transition"),
                    Content::Events { .. } => writeln!(f, "events"),
                    Content::Frame(inner) => writeln!(f, "frame {}", self.layouts[inner.0 as usize].name),
                }?;
            }
            writeln!(f)?;
        }
        self.functions.iter().try_for_each(|function| self.write_function(f, function))
    }
}

impl Program {
    fn write_function(&self, f: &mut Formatter, function: &Function) -> fmt::Result {
        let parameters = function.locals.iter().take(function.parameters as usize).enumerate();
        let parameters: Vec<_> = parameters.map(|(index, kind)| format!("%{index}: {kind}")).collect();
        writeln!(f, "function {}({})", function.name, parameters.join(", "))?;
        self.write_block(f, &function.body, 1)?;
        writeln!(f)
    }

    fn write_block(&self, f: &mut Formatter, block: &Block, depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for statement in block {
            f.write_str(&indent)?;
            match statement {
                Stmt::Store(slot, value) => writeln!(f, "{slot}: {} = {value}", value.kind()),
                Stmt::Clear { area, offset, length } => {
                    writeln!(f, "clear {area}[{offset}..{}]", offset + length)
                }
                Stmt::If(condition, ..) => writeln!(f, "if {condition}"),
                Stmt::Switch(index, _) => writeln!(f, "switch {index}"),
                Stmt::Scope(label, _) => writeln!(f, "scope @{}", label.0),
                Stmt::Repeat(_) => writeln!(f, "repeat"),
                Stmt::Leave(label) => writeln!(f, "leave @{}", label.0),
                Stmt::Return => writeln!(f, "return"),
                Stmt::Call { function, frame, arguments } => {
                    let name = &self.functions[function.0 as usize].name;
                    writeln!(f, "call {name}({}) at frame[{frame}]", List(arguments))
                }
                Stmt::Host { host, arguments, .. } => writeln!(f, "host {host:?}({})", List(arguments)),
            }?;
            for (index, inner) in statement.blocks().enumerate().filter(|(_, inner)| !inner.is_empty()) {
                match statement {
                    Stmt::Switch(..) => writeln!(f, "{indent}case {index}")?,
                    Stmt::If(..) if index == 1 => writeln!(f, "{indent}else")?,
                    _ => {}
                }
                self.write_block(f, inner, depth + 1)?;
            }
        }
        Ok(())
    }
}

struct List<'a>(&'a [Expr]);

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
        })
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(if *self == Kind::Integer { "integer" } else { "float" })
    }
}
