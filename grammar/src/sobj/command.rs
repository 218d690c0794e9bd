//! Reads the commands of a behaviour that take one line.

use super::reader::{Read, Reader};
use super::tree::Command;
use crate::expression::Operator;

impl Reader<'_> {
    /// What follows the name of a command that neither opens nor ends a block.
    pub fn command(&mut self, name: &str) -> Read<Command> {
        use Command::*;
        Ok(match name {
            "Subroutine" => Subroutine,
            "DoAlways" => DoAlways,
            "Uninterrupted" => Uninterrupted,
            "CheckVar" => CheckVar(self.test()?),
            "WaitVar" => WaitVar(self.test()?),
            "Local" => Local(self.name()?, self.value()?),
            "SetVar" => SetVar(self.field_path()?, self.value()?),
            "IncreaseVar" | "DecreaseVar" => StepVar {
                variable: self.field_path()?,
                operator: if name == "IncreaseVar" { Operator::Add } else { Operator::Subtract },
                amount: self.optional(Self::value)?,
            },
            "ChangePos" => ChangePos(self.thing()?, self.point()?),
            "ChangeAllPos" => ChangeAllPos(self.thing()?, self.thing()?),
            "GetNearestPos" => GetNearestPos { variable: self.field_path()?, positions: self.thing()? },
            "ShowPart" | "HidePart" => {
                Show { parts: Some(self.thing()?), is_shown: name == "ShowPart", is_all: false }
            }
            "ShowAllParts" | "HideAllParts" => {
                Show { parts: self.optional(Self::thing)?, is_shown: name == "ShowAllParts", is_all: true }
            }
            "ChangeCmdInterpIncrem" => {
                ChangeCmdInterpIncrem { command: self.thing()?, rate: self.optional(Self::value)? }
            }
            "DoBehavior" => DoBehavior(self.behavior_call()?),
            "Send" => Send {
                event: self.name()?,
                is_to_self: self.clause("TO", |reader| reader.keyword(&["ALL", "SELF"]))? == Some("SELF"),
            },
            "Print" => Print(self.optional(|reader| reader.several(Self::value))?.unwrap_or_default()),
            "Attach" => Attach,
            "Detach" => Detach,
            "Release" => Release(self.several(Self::thing)?),
            "Acquire" => Acquire(self.several(Self::thing)?),
            "AcquireAny" => AcquireAny { variable: self.field_path()?, things: self.thing()? },
            "GotoPos" => GotoPos(self.point()?),
            "GotoLine" => GotoLine(self.optional(Self::thing)?),
            "DoGesture" => DoGesture { gesture: self.thing()?, hand: self.word()? },
            "MoveHand" => MoveHand { target: self.point()?, hand: self.word()? },
            "HandOver" => HandOver(self.thing()?, self.word()?),
            "TakeBack" => TakeBack(self.thing()?, self.word()?),
            "EmptyHand" => EmptyHand(self.word()?),
            "DoCommand" => DoCommand(self.thing()?),
            "ChangeShape" => ChangeShape {
                shape: self.thing()?,
                value: self.value()?,
                seconds: self.optional(Self::value)?,
            },
            "Wait" => Wait(self.value()?),
            "MoveTo" => MoveTo { target: self.point()?, seconds: self.value()? },
            _ => unreachable!("`{name}` is in the table of commands, but has no reader"),
        })
    }
}
