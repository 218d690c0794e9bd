//! What it takes to go back in time: checkpoints, and a log of the edits and orders between them.

use std::ops::Range;
use std::time::{Duration, Instant};

use crowdc_runtime::World;

use super::{Order, Project};

/// For the checkpoints and the log together.
const MOST_BYTES: usize = 256 << 20;
const MOST_CHECKPOINTS: usize = 32;
/// No rewind leads to before more than this many, so that a day of editing takes no more memory than an hour.
const MOST_EDITS: usize = 200;
/// A checkpoint is taken after steps that took this long, and this many times what the last one cost.
const LEAST_WORK: Duration = Duration::from_millis(500);
const WORK_PER_COST: u32 = 25;

/// The world as it came to a step, before any order was given there.
pub struct Checkpoint {
    pub step: u64,
    /// How many orders of the log came before it.
    pub orders: usize,
    pub scripts: Project,
    pub bytes: Vec<u8>,
}

pub struct Logged {
    pub step: u64,
    pub order: Order,
    bytes: usize,
}

pub struct History {
    /// Oldest first, and at least one.
    checkpoints: Vec<Checkpoint>,
    log: Vec<Logged>,
    log_bytes: usize,
    /// How many of the log are edits.
    edits: usize,
    /// How many of the log have been given. After a rewind the others are given again, each in its step.
    pub given: usize,
    work: Duration,
    cost: Duration,
}

impl History {
    pub fn new(world: &World, scripts: &Project) -> History {
        let (checkpoints, log, work, cost) = Default::default();
        let mut history = History { checkpoints, log, log_bytes: 0, edits: 0, given: 0, work, cost };
        history.take_checkpoint(world, scripts);
        history
    }

    pub fn first_step(&self) -> u64 {
        self.checkpoints[0].step
    }

    /// The last one that is no later than that step.
    pub fn checkpoint_for(&self, step: u64) -> &Checkpoint {
        &self.checkpoints[self.checkpoints.partition_point(|it| it.step <= step).max(1) - 1]
    }

    /// Those that a rewind has taken back.
    pub fn to_come(&self) -> &[Logged] {
        &self.log[self.given..]
    }

    pub fn was_edited_in(&self, step: u64) -> bool {
        self.log[..self.given]
            .last()
            .is_some_and(|last| last.step == step && matches!(last.order, Order::Edit(_)))
    }

    /// The future that a rewind had left is no more.
    pub fn record(&mut self, step: u64, order: Order, text_bytes: usize) {
        self.checkpoints.retain(|it| it.step <= step);
        self.forget_orders(self.given..self.log.len());
        self.edits += usize::from(matches!(order, Order::Edit(_)));
        let bytes = size_of::<Logged>() + text_bytes;
        self.log.push(Logged { step, order, bytes });
        (self.given, self.log_bytes) = (self.log.len(), self.log_bytes + bytes);
    }

    pub fn note_step(&mut self, world: &World, scripts: &Project, taken: Duration) {
        self.work += taken;
        let is_due = self.work >= LEAST_WORK.max(self.cost * WORK_PER_COST) || self.is_log_full();
        if is_due && self.checkpoints.last().is_some_and(|last| last.step < world.steps()) {
            self.take_checkpoint(world, scripts);
        }
    }

    fn take_checkpoint(&mut self, world: &World, scripts: &Project) {
        let began = Instant::now();
        let bytes = world.snapshot().to_fleeting_bytes();
        self.checkpoints.push(Checkpoint {
            step: world.steps(),
            orders: self.given,
            scripts: scripts.clone(),
            bytes,
        });
        (self.work, self.cost) = (Duration::ZERO, began.elapsed());
        while self.checkpoints.len() > MOST_CHECKPOINTS
            || self.checkpoints.len() > 1 && self.bytes() > MOST_BYTES
        {
            self.thin();
        }
        while self.checkpoints.len() > 1 && self.is_log_full() {
            self.forget_oldest();
        }
    }

    fn is_log_full(&self) -> bool {
        self.log_bytes > MOST_BYTES / 2 || self.edits > MOST_EDITS
    }

    fn forget_orders(&mut self, range: Range<usize>) {
        for Logged { order, bytes, .. } in self.log.drain(range) {
            self.log_bytes -= bytes;
            self.edits -= usize::from(matches!(order, Order::Edit(_)));
        }
    }

    fn bytes(&self) -> usize {
        self.log_bytes + self.checkpoints.iter().map(|it| it.bytes.len()).sum::<usize>()
    }

    /// Takes out the one that leaves the least gap for its age, so the near past stays the quickest to reach.
    fn thin(&mut self) {
        let now = self.checkpoints.last().map_or(0, |last| last.step);
        let gaps = self
            .checkpoints
            .windows(3)
            .map(|three| (three[2].step - three[0].step) as f64 / (now - three[0].step) as f64);
        match gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((before, _)) => _ = self.checkpoints.remove(before + 1),
            None => self.forget_oldest(),
        }
    }

    fn forget_oldest(&mut self) {
        self.checkpoints.remove(0);
        let orders = self.checkpoints[0].orders;
        self.forget_orders(0..orders);
        self.checkpoints.iter_mut().for_each(|it| it.orders -= orders);
        self.given -= orders;
    }
}
