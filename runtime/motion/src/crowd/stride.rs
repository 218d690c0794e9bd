//! Moves one run of bodies by one stride. It reads only what the others showed before anybody moved.

use glam::Vec2;

use super::contacts::{Contact, keep_out};
use super::grid::Key;
use super::intent::own_wish;
use super::kernel::Batch;
use super::lanes::{Instructions, Lanes, Portable, Vectors, WIDTH};
use super::model::{INSISTING, PATIENCE, Tick};
use super::neighbours::{Sweep, sight};
use super::view::View;
use super::walker::{Mode, Walker};
use super::yielding::{WALKING, is_disturbed, own_urge, respond};
use crate::plan::Plan;

/// What all the bodies show, in the grid's order.
#[derive(Default)]
pub struct Scene {
    pub views: Vec<View>,
    pub speeds: Vec<f32>,
    /// The views' coordinates again, side by side for the sweep.
    pub xs: Vec<u32>,
    pub ys: Vec<u32>,
    pub largest_radius: f32,
}

pub struct Stride<'a> {
    pub plan: &'a Plan,
    pub has_walls: bool,
    pub scene: &'a Scene,
    pub keys: &'a [Key],
    pub tick: Tick,
    /// The index of the run's first walker.
    pub first: usize,
    pub walkers: &'a mut [Walker],
    pub new_keys: &'a mut [Key],
    pub batch: &'a mut Batch,
    pub contacts: &'a mut Vec<Contact>,
    /// Collects those who may have arrived.
    pub due: &'a mut Vec<u32>,
}

impl Stride<'_> {
    pub fn run_on(&mut self, instructions: Instructions) {
        #[cfg(target_arch = "x86_64")]
        if instructions == Instructions::Widest && super::avx2::run(self) {
            return;
        }
        let _ = instructions;
        self.run::<Portable>();
    }

    #[inline(always)]
    pub fn run<L: Lanes>(&mut self) {
        let scene = self.scene;
        let mut sweep = Sweep::new(self.keys, &scene.xs, &scene.ys, scene.largest_radius);
        let (mut stretch_end, end) = (self.first, self.first + self.walkers.len());
        self.batch.length = 0;
        for body in self.first..end {
            if body == stretch_end {
                stretch_end = sweep.begin(body, end);
            }
            self.enlist::<L>(&mut sweep, body);
            if self.batch.length == WIDTH || (body + 1 == end && self.batch.length > 0) {
                self.move_batch::<L>();
                self.batch.length = 0;
            }
        }
    }

    /// Puts a body in the batch, unless it stands undisturbed.
    #[inline(always)]
    fn enlist<L: Lanes>(&mut self, sweep: &mut Sweep, body: usize) {
        let (view, batch) = (self.scene.views[body], &mut *self.batch);
        let (walker, lane) = (&mut self.walkers[body - self.first], batch.length % WIDTH);
        let radii = walker.radius + self.scene.largest_radius;
        let count = sweep.list::<L>(body, sight(radii), &mut batch.lists[lane]);
        if !view.has_wish() && !is_disturbed(view, &batch.lists[lane][..count], &self.scene.views) {
            walker.rest(self.tick);
            return self.finish(body);
        }
        (batch.members[lane], batch.counts[lane]) = (body as u32, count as u32);
        (batch.speed[lane], batch.impatience[lane]) = (self.scene.speeds[body], walker.impatience);
        (batch.course[0][lane], batch.course[1][lane]) = (walker.course.x, walker.course.y);
        batch.length += 1;
    }

    #[inline(always)]
    fn move_batch<L: Lanes>(&mut self) {
        let proposal = self.batch.propose::<L>(&self.scene.views, self.tick);
        let mut stride = proposal.stride;
        if self.has_walls {
            let mut strides = stride.to_arrays();
            self.keep_out_of_walls(&mut strides, proposal.longest.to_array());
            stride = Vectors::load(&strides);
        }
        let stride = self.batch.restrain(stride);
        let (lengths, headways) =
            (stride.dot(stride).sqrt().to_array(), stride.dot(proposal.wish).to_array());
        let faces_forward = L::splat(0.3).below(proposal.direction.dot(proposal.wish)).bits();
        let (strides, directions) = (stride.to_arrays(), proposal.direction.to_arrays());
        let (pressures, opposed) = (proposal.pressure.to_array(), proposal.is_opposed.bits());

        for lane in 0..self.batch.length.min(WIDTH) {
            let body = self.batch.members[lane] as usize;
            let walker = &mut self.walkers[body - self.first];
            let pick = |vectors: &[[f32; WIDTH]; 2]| Vec2::new(vectors[0][lane], vectors[1][lane]) + 0.0;
            walker.course = pick(&self.batch.course);
            if (faces_forward >> lane & 1 != 0) & (walker.pressure == 0) {
                walker.heading = pick(&directions);
            }
            let is_calm = (walker.pressure == 0) & (walker.insisting <= 0.0) & (walker.stalled < PATIENCE);
            if !is_calm | (pressures[lane] > f32::from(own_urge(walker, walker.speed > 0.0))) {
                self.contend(lane, pressures[lane], opposed >> lane & 1 != 0);
            }
            self.walkers[body - self.first].advance(pick(&strides), lengths[lane], headways[lane], self.tick);
            self.finish(body);
        }
    }

    #[inline(never)]
    fn keep_out_of_walls(&mut self, strides: &mut [[f32; WIDTH]; 2], longest: [f32; WIDTH]) {
        for lane in 0..self.batch.length {
            let walker = &self.walkers[self.batch.members[lane] as usize - self.first];
            let stride = Vec2::new(strides[0][lane], strides[1][lane]);
            if let Some(stride) = keep_out(self.plan, walker, stride, longest[lane], self.contacts) {
                (strides[0][lane], strides[1][lane]) = (stride.x, stride.y);
            }
        }
    }

    /// Decides whether a body that is pressed or held up makes way or insists, from the next stride on.
    #[inline(never)]
    fn contend(&mut self, lane: usize, pressure: f32, is_opposed: bool) {
        let body = self.batch.members[lane] as usize;
        let (walker, seconds) = (&mut self.walkers[body - self.first], self.tick.seconds);
        let remaining = walker.nudge.length();
        if remaining > seconds {
            walker.nudge *= 1.0 - seconds / remaining;
        } else {
            (walker.nudge, walker.pressure) = (Vec2::ZERO, 0);
        }
        let must_insist = is_opposed && walker.stalled >= PATIENCE;
        walker.insisting = if must_insist { INSISTING } else { (walker.insisting - seconds).max(0.0) };
        let wish = own_wish(walker, seconds).0;
        if pressure + 1.0 >= f32::from(own_urge(walker, wish != Vec2::ZERO))
            && (walker.speed <= 0.0 || pressure > f32::from(WALKING))
        {
            let neighbours = &self.batch.lists[lane][..self.batch.counts[lane] as usize];
            respond(walker, wish, self.scene.views[body], neighbours, &self.scene.views);
        }
    }

    #[inline(always)]
    fn finish(&mut self, body: usize) {
        let walker = &self.walkers[body - self.first];
        self.new_keys[body - self.first] = Key::new(walker.floor, walker.position, body);
        if (walker.mode == Mode::Chase) | ((walker.mode == Mode::Walk) & (walker.slack <= 0.0)) {
            self.due.push(body as u32);
        }
    }
}
