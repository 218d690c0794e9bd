//! A world's own threads. None of them outlives it, so a host may unload the library afterwards.

use std::ops::Deref;
use std::thread::{self, Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Enough for the deepest calls in the deepest statements, on either engine.
pub const STACK_BYTES: usize = 48 << 20;

pub struct Threads {
    /// It is dropped first, which tells the threads to end.
    pool: ThreadPool,
    _running: Running,
}

struct Running(Vec<JoinHandle<()>>);

impl Threads {
    /// With a count of 0, one for each core.
    pub fn start(count: usize) -> Result<Threads, ThreadPoolBuildError> {
        let mut running = Running(Vec::new());
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|own| {
            running.0.push(Builder::new().name("crowdc".into()).stack_size(STACK_BYTES).spawn(|| own.run())?);
            Ok(())
        });
        Ok(Threads { pool: builder.build()?, _running: running })
    }
}

impl Deref for Threads {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.pool
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let others = self.0.drain(..).filter(|it| it.thread().id() != thread::current().id());
        others.for_each(|thread| _ = thread.join());
    }
}
