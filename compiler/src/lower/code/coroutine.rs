//! Turns a `DO` body into plain functions.
//!
//! The body is first lowered like any other, with a store of the point's number at each resume
//! point. Then the locals that live across one move into the frame, and the tree is rewritten so
//! that a call which starts with a point in the frame skips all that comes before that point.

use crowdc_grammar::hpts::tree::Body;
use rustc_hash::FxHashMap;

use super::Code;
use crate::frame::{Content, Layout};
use crate::ir::{Area, Binary, Block, Expr, FunctionId, Host, Kind, LocalId, Register, Slot, Stmt};
use crate::lower::actions::Action;
use crate::{Span, Type};

/// What the point's word holds after the body's end. Before its start it is 0, and then a resume point.
const DONE: i64 = -1;

/// A lowered `DO`.
#[derive(Copy, Clone)]
pub struct Work {
    /// Goes on as far as it can in this step. It changes `Register::Owner`.
    pub run: FunctionId,
    /// Undoes what it has left half done, if anything.
    pub cancel: FunctionId,
    /// How deep the actions that it calls nest.
    pub depth: u32,
    point: u32,
}

impl Work {
    pub fn is_done(self) -> Expr {
        Work::is_done_at(self.point)
    }

    /// `point` is the offset of the first word that `Code::work` adds to its layout.
    pub fn is_done_at(point: u32) -> Expr {
        Slot::frame(point).integer().equals(DONE)
    }
}

pub struct Resumable {
    /// Goes on from the point that the frame holds, or from the start if that is 0.
    pub body: Block,
    /// The offset of that word.
    pub point: u32,
    on_cancel: Vec<Block>,
    depth: u32,
}

pub(super) struct Coroutine {
    layout: Layout,
    /// The offset of the word that says where it is.
    point: u32,
    /// What to do on a cancel at each point.
    on_cancel: Vec<Block>,
    /// The offsets of the locals that live in the frame.
    homes: FxHashMap<u32, u32>,
    depth: u32,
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

    /// Moves a scope's locals to the frame, if a resume point lies in it.
    pub fn close_scope(&mut self, locals: &[(LocalId, Type)], points_before: i64) {
        if self.points() > points_before {
            for &(local, ty) in locals {
                let offset =
                    self.add_field(Content::Values { ty, count: 1 }, 1, points_before + 1..=self.points());
                self.homes.insert(local.0, offset);
            }
        }
    }

    pub fn add_array(&mut self, ty: Type, count: u32) -> u32 {
        self.add_field(Content::Values { ty, count }, ty.words() * count, 1..=i64::MAX)
    }

    /// Room for the action that the next resume point waits for.
    pub fn add_action(&mut self, action: &Action, layout: &Layout) -> u32 {
        self.depth = self.depth.max(action.depth);
        let point = self.points() + 1;
        self.add_field(Content::Frame(action.layout), layout.size, point..=point)
    }

    fn rehome_block(&self, block: &mut Block) {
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
                    cases.iter_mut().for_each(|case| self.rehome_block(case));
                }
                Stmt::Scope(_, body) | Stmt::Repeat(body) => self.rehome_block(body),
                Stmt::Call { arguments, .. } | Stmt::Host { arguments, .. } => {
                    arguments.iter_mut().for_each(|argument| self.rehome(argument));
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
                operands.iter_mut().for_each(|it| self.rehome(it))
            }
            Expr::Select(parts) => parts.iter_mut().for_each(|part| self.rehome(part)),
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
    fn make_resumable(&self, block: &mut Block, sought: &Slot) -> i64 {
        let mut skippable = Block::new();
        let mut last = 0;
        for mut statement in std::mem::take(block) {
            let inside = self.enter(&mut statement, sought);
            if inside == 0 {
                skippable.push(statement);
                continue;
            }
            last = inside;
            if !skippable.is_empty() {
                block.push(Stmt::If(
                    sought.integer().equals_zero(),
                    std::mem::take(&mut skippable),
                    Block::new(),
                ));
            }
            let found =
                matches!(statement, Stmt::Store(..)).then(|| Stmt::Store(sought.clone(), Expr::Integer(0)));
            let entered = sought.integer().binary(Binary::LessOrEqual, inside);
            block.push(Stmt::If(entered, std::iter::once(statement).chain(found).collect(), Block::new()));
        }
        block.append(&mut skippable);
        last
    }

    fn enter(&self, statement: &mut Stmt, sought: &Slot) -> i64 {
        match statement {
            Stmt::Store(Slot::Memory { area: Area::Frame, offset, index: None }, Expr::Integer(point))
                if *offset == self.point =>
            {
                *point
            }
            Stmt::Scope(_, body) | Stmt::Repeat(body) => self.make_resumable(body, sought),
            Stmt::If(condition, then, otherwise) => {
                let (first, second) =
                    (self.make_resumable(then, sought), self.make_resumable(otherwise, sought));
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

impl<'a> Code<'_, 'a> {
    /// Where a later step goes on. `on_cancel` runs instead if the `DO` is cancelled while it waits here.
    pub fn resume_point(&mut self, on_cancel: Block) {
        if let Some(coroutine) = &mut self.coroutine {
            coroutine.on_cancel.push(on_cancel);
            let (slot, number) = (Slot::frame(coroutine.point), coroutine.points());
            self.store(slot, number);
        }
    }

    /// Says which call the latest resume point is in.
    pub(super) fn name_wait(&mut self, call: Span) {
        self.coroutine.iter_mut().for_each(|it| it.layout.waits.resize(it.on_cancel.len(), call));
    }

    /// Lowers code that can span steps, and adds its words to `layout`. They must be zero before it first runs.
    pub fn resumable(&mut self, layout: &mut Layout, lower: impl FnOnce(&mut Self)) -> Resumable {
        let point = layout.push_values("DO", Type::Integer, 1);
        let sought = Slot::Local(self.new_local(Kind::Integer));
        let (on_cancel, homes) = Default::default();
        let layout_so_far = std::mem::take(layout);
        self.coroutine = Some(Coroutine {
            layout: layout_so_far,
            point,
            on_cancel,
            homes,
            depth: 0,
            in_awaited_condition: false,
        });
        let mut body = self.block(lower);
        let Some(mut coroutine) = self.coroutine.take() else { unreachable!("it was set above") };
        let mut on_cancel = std::mem::take(&mut coroutine.on_cancel);
        on_cancel.iter_mut().chain([&mut body]).for_each(|block| coroutine.rehome_block(block));
        coroutine.make_resumable(&mut body, &sought);
        body.insert(0, Stmt::Store(sought, Slot::frame(point).integer()));
        *layout = coroutine.layout;
        Resumable { body, point, on_cancel, depth: coroutine.depth }
    }

    /// Runs `lower`, and gives the layout too if that has made a resume point.
    fn waiting_in<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Option<&mut Layout>) {
        let before = self.coroutine.as_ref().map(Coroutine::points);
        let result = lower(self);
        (result, self.coroutine.as_mut().filter(|it| Some(it.points()) != before).map(|it| &mut it.layout))
    }

    /// Runs `lower`, while an index that was checked against an array of that size is kept. To an edit, code that
    /// waits there has changed when the size has.
    pub(super) fn keeping_index<T>(&mut self, room: u32, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (result, layout) = self.waiting_in(lower);
        layout.into_iter().for_each(|layout| layout.mark = layout.mark.rotate_left(17) ^ u64::from(room));
        result
    }

    /// Runs `lower`, while an offset into the objects' states is kept.
    pub(super) fn keeping_offset<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (result, layout) = self.waiting_in(lower);
        layout.into_iter().for_each(|layout| layout.is_fragile = true);
        result
    }

    /// The layout that resumable code is adding to.
    pub fn open_layout(&mut self) -> Option<&mut Layout> {
        self.coroutine.as_mut().map(|coroutine| &mut coroutine.layout)
    }

    /// Lowers a `DO` body, as `resumable` does.
    pub fn work(mut self, body: &'a Body, layout: &mut Layout, name: String) -> Work {
        layout.mark = self.unit.mark([body.span]);
        let outer_owner = Slot::Local(self.new_local(Kind::Integer));
        let Resumable { body: lowered, point, on_cancel, depth } =
            self.resumable(layout, |code| _ = code.body_with_result(body, Type::Void));
        let [run, cancel] = [(); 2].map(|()| self.unit.reserve_function());
        let work = Work { run, cancel, depth, point };
        let owner_at = |offset: u32| Expr::FrameOffset.binary(Binary::Add, i64::from(offset));

        let mut cancelling = Code::new(self.unit, self.script);
        cancelling.when(Slot::frame(point).integer().binary(Binary::Greater, 0), |code| {
            code.host(Host::CancelWalk, [owner_at(point), owner_at(layout.size)], body.span);
            code.switch(Slot::frame(point).integer().binary(Binary::Subtract, 1), on_cancel, Code::append);
            code.store(Slot::frame(point), 0);
        });
        cancelling.finish(cancel, format!("{name}.cancel"));

        self.when(work.is_done(), |code| code.emit(Stmt::Return));
        self.when(Slot::frame(point).integer().equals_zero(), Code::wake_next_step);
        self.store(outer_owner.clone(), Register::Owner.integer());
        self.store(Register::Owner, owner_at(point));
        self.append(lowered);
        self.store(Slot::frame(point), DONE);
        // A walk that it began with `go_to` goes on, and is no longer its own to stop.
        self.store(Register::Owner, outer_owner.integer());
        self.host(Host::InheritWalk, [owner_at(point)], body.span);
        self.finish(run, name);
        work
    }
}
