//! Parallel loops. They run on the current rayon pool, or inside [`with`] on a host's job system.
//! They can [`prefetch`] what they will read. Internal: this crate has no stable API.

mod prefetch;

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

pub use prefetch::{CacheLine, prefetch, prefetch_line, prefetch_slice};

/// Threads that are not crowdc's own.
pub trait JobSystem: Send + Sync {
    fn threads(&self) -> usize;

    /// Calls `job` with each number below `count`, and returns when all have ended.
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync));
}

thread_local!(static CURRENT: RefCell<Option<Arc<dyn JobSystem>>> = const { RefCell::new(None) });

/// Runs `work` on this thread, and its parallel loops on `system`.
pub fn with<T>(system: Arc<dyn JobSystem>, work: impl FnOnce() -> T) -> T {
    struct Restorer(Option<Arc<dyn JobSystem>>);

    impl Drop for Restorer {
        fn drop(&mut self) {
            CURRENT.set(self.0.take());
        }
    }

    let _restorer = Restorer(CURRENT.replace(Some(system)));
    work()
}

/// How many threads a loop can use.
pub fn threads() -> usize {
    CURRENT.with_borrow(|system| system.as_ref().map_or_else(rayon::current_num_threads, |it| it.threads()))
}

/// Calls `work` with each item and its index, as one job each. A single item stays on the calling thread.
pub fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(usize, T) + Sync) {
    let mut items = items.into_iter();
    let Some(first) = items.next() else { return };
    let Some(second) = items.next() else { return work(0, first) };
    let items: Vec<_> = [first, second].into_iter().chain(items).map(|it| Mutex::new(Some(it))).collect();
    run(items.len(), &|index| {
        let item = items[index].lock().unwrap_or_else(PoisonError::into_inner).take();
        work(index, item.expect("each job runs once"));
    });
}

fn run(count: usize, job: &(dyn Fn(usize) + Sync)) {
    match CURRENT.with_borrow(Clone::clone) {
        Some(system) => system.run(count, job),
        None => (0..count).into_par_iter().with_max_len(1).for_each(job),
    }
}

/// Runs two pieces of work that have parallel loops of their own. On a host's job system, whose jobs cannot start
/// others, they run in turn.
pub fn overlap(a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
    if CURRENT.with_borrow(Option::is_some) {
        a();
        b();
    } else {
        rayon::join(a, b);
    }
}

/// Runs both, at once if there is a thread to spare.
pub fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    let mut first = None;
    let mut second = None;
    let jobs: [Box<dyn FnOnce() + Send>; 2] =
        [Box::new(|| first = Some(a())), Box::new(|| second = Some(b()))];
    for_each(jobs, |_, job| job());
    first.zip(second).expect("both have run")
}
