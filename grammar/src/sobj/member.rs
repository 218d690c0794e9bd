//! Reads the declarations of an object that take one line.

use super::reader::{Read, Reader};
use super::tree::{Declared, Form, Length, Member, Movement};
use crate::token::Kind;

impl Reader<'_> {
    /// What follows the name of any declaration but `BEHAVIOR`.
    pub fn member(&mut self, name: &str) -> Read<Member> {
        use Member::*;
        Ok(match name {
            "TAG" => Tags(self.several(Self::name)?),
            "BLOCKS" => {
                let points = self.points(&["FIXED", "WHILE", "TALL"])?;
                let (mut is_fixed, mut condition, mut tall) = (false, None, None);
                loop {
                    if !is_fixed && self.take_keyword("FIXED") {
                        is_fixed = true;
                    } else if condition.is_none() && self.take_keyword("WHILE") {
                        condition = Some(self.thing()?);
                    } else if tall.is_none() && self.take_keyword("TALL") {
                        tall = Some(self.value()?);
                    } else {
                        break Blocks { points, is_fixed, condition, tall };
                    }
                }
            }
            "VAR" => self.variable()?,
            "SENSOR" => Sensor {
                name: self.name()?,
                points: self.points(&["FIXED"])?,
                is_fixed: self.take_keyword("FIXED"),
            },
            "LINE" => Line { points: self.points(&["FOR"])?, thing: self.clause("FOR", Self::thing)? },
            "POS" => {
                let declared = self.declared()?;
                let points = self.points(&["FIXED", "ORIENTATION"])?;
                let is_fixed = self.take_keyword("FIXED");
                let orientations = self.clause("ORIENTATION", |reader| reader.points(&["FIXED"]))?;
                Position { declared, points, orientations, is_fixed: is_fixed || self.take_keyword("FIXED") }
            }
            "PART" => Part { declared: self.declared()?, form: self.optional(Self::form)? },
            "GESTURE" => self.gesture()?,
            "COMMAND" => Command {
                declared: self.declared()?,
                part: self.keyword(&["PART"]).and_then(|_| self.thing())?,
                movement: match self.keyword(&["TRANSLATE", "ROTATE"])? {
                    "TRANSLATE" => Movement::Translate(self.point()?),
                    _ => Movement::Rotate {
                        degrees: self.value()?,
                        hinge: self.clause("ABOUT", Self::point)?,
                        axis: self.clause("AXIS", Self::point)?,
                    },
                },
                seconds: self.clause("DURATION", Self::value)?,
            },
            "SHAPE" => Shape { name: self.name()?, file: self.keyword(&["FILE"]).and_then(|_| self.path())? },
            "USE" => Use {
                template: self.name()?,
                arguments: self.arguments()?,
                prefix: self.clause("AS", Self::name)?,
            },
            "PASSAGE" => Passage {
                from: self.thing()?,
                to: self.thing()?,
                behavior: self.keyword(&["BEHAVIOR"]).and_then(|_| self.behavior_call())?,
                cost: self.clause("COST", Self::value)?,
                condition: self.clause("IF", Self::value)?,
            },
            _ => unreachable!("`{name}` is in the table of commands, but has no reader"),
        })
    }

    fn form(&mut self) -> Read<Form> {
        const CLAUSES: &[&str] = &["TALL", "AT", "ROUND", "COLOUR", "COLOR", "FIXED"];
        let outline = self.points(CLAUSES)?;
        let mut form =
            Form { outline, tall: None, spots: None, is_round: false, colour: None, is_fixed: false };
        loop {
            if form.tall.is_none() && self.take_keyword("TALL") {
                form.tall = Some(self.value()?);
            } else if form.spots.is_none() && self.take_keyword("AT") {
                form.spots = Some(self.points(CLAUSES)?);
            } else if !form.is_round && self.take_keyword("ROUND") {
                form.is_round = true;
            } else if form.colour.is_none() && self.take_keyword("COLOUR") {
                form.colour = Some(self.value()?);
            } else if !form.is_fixed && self.take_keyword("FIXED") {
                form.is_fixed = true;
            } else {
                return Ok(form);
            }
        }
    }

    fn gesture(&mut self) -> Read<Member> {
        let declared = self.declared()?;
        let (mut seconds, mut target, mut shape, mut posture) = (None, None, None, None);
        loop {
            if seconds.is_none() && self.take_keyword("DURATION") {
                seconds = Some(self.value()?);
            } else if target.is_none() && self.take_keyword("AT") {
                target = Some(self.point()?);
            } else if shape.is_none() && self.take_keyword("HAND") {
                shape = Some(self.name()?);
            } else if posture.is_none() && self.take_keyword("POSTURE") {
                posture = Some(self.name()?);
            } else {
                return Ok(Member::Gesture { declared, seconds, target, shape, posture });
            }
        }
    }

    fn variable(&mut self) -> Read<Member> {
        let declared = self.declared()?;
        let mut values = vec![self.value()?];
        while !self.is_done() && !self.is_at_clause(&["AT_LEAST", "AT_MOST"]) {
            self.take(Kind::Comma);
            values.push(self.value()?);
        }
        let least = self.clause("AT_LEAST", Self::value)?;
        let most = self.clause("AT_MOST", Self::value)?;
        Ok(Member::Variable { declared, values, least, most })
    }

    fn declared(&mut self) -> Read<Declared> {
        let name = self.name()?;
        let open = self.at;
        let length = if !self.take(Kind::OpenBracket) {
            Length::Single
        } else if self.take(Kind::CloseBracket) {
            Length::Counted
        } else {
            Length::Given(self.expression(open, self.closers[open]))
        };
        Ok(Declared { name, length })
    }
}
