//! Turns a `DO` body into plain functions.
//!
//! The body is first lowered like any other, with a store of the point's number at each resume
//! point. Then the locals that live across one move into the frame, and the tree is rewritten so
//! that a call which starts with a point in the frame skips all that comes before that point.

use rustc_hash::FxHashMap;

use crate::Type;
use crate::compounds::Compounds;
use crate::frame::{Content, Layout};
use crate::ir::{Area, Binary, Block, Expr, FunctionId, LocalId, Slot, Stmt};
use crate::lower::context::callables::Action;

/// The value of the resume point's word after the body has ended. The word is 0 before the start.
pub const DONE: i64 = -1;

/// The most resume points that are tested in a row. More form a tree, so that a long body resumes quickly.
const FAN_OUT: usize = 16;

/// A lowered `DO`.
#[derive(Copy, Clone)]
pub struct DoBody {
    /// Runs the body as far as it can go in this step. This changes `Register::Owner`.
    pub run: FunctionId,
    /// Undoes what the body has left half done, if anything.
    pub cancel: FunctionId,
    /// How deep the actions that the body calls nest.
    pub depth: u32,
    pub point: u32,
}

impl DoBody {
    pub fn is_done(self) -> Expr {
        DoBody::is_done_at(self.point)
    }

    /// Whether the body has ended. `point` is the offset of the first word that `Code::do_body` adds to its layout.
    pub fn is_done_at(point: u32) -> Expr {
        Slot::frame(point).integer().equals(DONE)
    }
}

pub struct Resumable {
    /// Goes on from the point that the frame holds, or from the start if that is 0.
    pub body: Block,
    /// The offset of the word that holds the resume point.
    pub point: u32,
    pub on_cancel: Vec<Block>,
    pub depth: u32,
}

pub struct Coroutine {
    pub layout: Layout,
    /// The offset of the word that holds the resume point.
    pub point: u32,
    /// What to do on a cancel at each point.
    pub on_cancel: Vec<Block>,
    /// The offsets of the locals that live in the frame.
    pub homes: FxHashMap<u32, u32>,
    pub depth: u32,
    pub in_awaited_condition: bool,
}

impl Coroutine {
    pub fn points(&self) -> i64 {
        self.on_cancel.len() as i64
    }

    fn add_field(&mut self, content: Content, words: u32, points: std::ops::RangeInclusive<i64>) -> u32 {
        let offset = self.layout.push(format!("DO#{}", self.layout.fields.len()), content, words);
        if let Some(field) = self.layout.fields.last_mut() {
            field.live_while = Some((self.point, points));
        }
        offset
    }

    /// Moves a scope's locals to the frame, if a resume point lies in it. An edit cannot keep the fields of a struct
    /// that lies there word by word, so `shapes` becomes part of the code's fingerprint.
    pub fn close_scope(&mut self, locals: &[(LocalId, Type)], shapes: u64, points_before: i64) {
        if self.points() > points_before {
            self.layout.fingerprint ^= shapes.rotate_left(points_before as u32);
            for &(local, ty) in locals {
                let offset =
                    self.add_field(Content::Values { ty, count: 1 }, 1, points_before + 1..=self.points());
                self.homes.insert(local.0, offset);
            }
        }
    }

    pub fn add_variable(&mut self, ty: Type, compounds: &Compounds) -> u32 {
        self.add_field(Content::of(ty, compounds), ty.words(), 1..=i64::MAX)
    }

    /// Makes room for the action that the next resume point waits for, and gives its offset.
    pub fn add_action(&mut self, action: &Action, layout: &Layout) -> u32 {
        self.depth = self.depth.max(action.depth);
        let point = self.points() + 1;
        self.add_field(Content::Frame(action.layout), layout.size, point..=point)
    }

    pub fn rehome_block(&self, block: &mut Block) {
        for statement in block {
            match statement {
                Stmt::Store(slot, value) => {
                    self.rehome_slot(slot);
                    self.rehome(value);
                }
                Stmt::If(condition, then, otherwise) => {
                    self.rehome(condition);
                    self.rehome_block(then);
                    self.rehome_block(otherwise);
                }
                Stmt::Switch(index, cases) => {
                    self.rehome(index);
                    for case in cases.iter_mut() {
                        self.rehome_block(case);
                    }
                }
                Stmt::Scope(_, body) | Stmt::Repeat(body) => self.rehome_block(body),
                Stmt::Call { arguments, .. } | Stmt::Host { arguments, .. } => {
                    for argument in arguments.iter_mut() {
                        self.rehome(argument);
                    }
                }
                Stmt::Clear { .. } | Stmt::Leave(_) | Stmt::Return => {}
            }
        }
    }

    fn rehome(&self, expr: &mut Expr) {
        match expr {
            Expr::Load(_, slot) => self.rehome_slot(slot),
            Expr::Unary(_, operand) => self.rehome(operand),
            Expr::Binary(_, operands) | Expr::Checked(_, operands, _) => {
                for it in operands.iter_mut() {
                    self.rehome(it);
                }
            }
            Expr::Select(parts) => {
                for part in parts.iter_mut() {
                    self.rehome(part);
                }
            }
            Expr::Integer(_) | Expr::Float(_) | Expr::FrameOffset => {}
        }
    }

    fn rehome_slot(&self, slot: &mut Slot) {
        match slot {
            Slot::Local(local) => {
                if let Some(&offset) = self.homes.get(&local.0) {
                    *slot = Slot::frame(offset);
                }
            }
            Slot::Memory { index: Some(index), .. } => self.rehome(index),
            Slot::Memory { .. } | Slot::Register(_) => {}
        }
    }

    /// Makes a block that can be entered with `sought` naming a point in it. Gives its last point,
    /// or 0. Points are numbered in the order of the tree, and `sought` is 0 once it is found.
    pub fn make_resumable(&self, block: &mut Block, sought: &Slot) -> i64 {
        let mut skippable = Block::new();
        let mut stretches = Vec::new();
        for mut statement in std::mem::take(block) {
            let inside = self.enter(&mut statement, sought);
            if inside == 0 {
                skippable.push(statement);
                continue;
            }
            let mut stretch = Block::new();
            if !skippable.is_empty() {
                stretch.push(Stmt::If(
                    sought.integer().equals_zero(),
                    std::mem::take(&mut skippable),
                    Block::new(),
                ));
            }
            let found =
                matches!(statement, Stmt::Store(..)).then(|| Stmt::Store(sought.clone(), Expr::Integer(0)));
            stretch.push(unless_past(inside, std::iter::once(statement).chain(found).collect(), sought));
            stretches.push((inside, stretch));
        }
        while stretches.len() > FAN_OUT {
            stretches = gather(stretches, sought);
        }
        let last = stretches.last().map_or(0, |(last, _)| *last);
        block.extend(stretches.into_iter().flat_map(|(_, stretch)| stretch).chain(skippable));
        last
    }

    pub fn enter(&self, statement: &mut Stmt, sought: &Slot) -> i64 {
        match statement {
            Stmt::Store(Slot::Memory { area: Area::Frame, offset, index: None }, Expr::Integer(point))
                if *offset == self.point =>
            {
                *point
            }
            Stmt::Scope(_, body) | Stmt::Repeat(body) => self.make_resumable(body, sought),
            Stmt::If(condition, then, otherwise) => {
                let first = self.make_resumable(then, sought);
                let second = self.make_resumable(otherwise, sought);
                if first.max(second) > 0 {
                    let in_first = sought.integer().binary(Binary::LessOrEqual, first);
                    *condition = sought.integer().equals_zero().select(condition.clone(), in_first);
                }
                first.max(second)
            }
            _ => 0,
        }
    }
}

/// Runs a block whose last point is `last`, unless the point that is sought comes later.
fn unless_past(last: i64, block: Block, sought: &Slot) -> Stmt {
    Stmt::If(sought.integer().binary(Binary::LessOrEqual, last), block, Block::new())
}

/// Joins stretches of code, each with its last point, so that one test skips `FAN_OUT` of them.
fn gather(mut stretches: Vec<(i64, Block)>, sought: &Slot) -> Vec<(i64, Block)> {
    let join = |some: &mut [(i64, Block)]| {
        let last = some[some.len() - 1].0;
        let block = some.iter_mut().flat_map(|(_, stretch)| std::mem::take(stretch)).collect();
        (last, vec![unless_past(last, block, sought)])
    };
    stretches.chunks_mut(FAN_OUT).map(join).collect()
}
