//! Steps many floats, on threads where that pays.

use std::thread::JoinHandle;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Float, Water};

/// Waking the threads takes about as long as stepping half as many boxes.
const FEWEST_FOR_THREADS: usize = 256;
const MOST_THREADS: usize = 8;
const FLOATS_PER_JOB: usize = 64;

pub struct Crew {
    /// How many threads it may start.
    size: usize,
    /// `Some(None)` where there are no threads to be had.
    pool: Option<Option<ThreadPool>>,
    threads: Vec<JoinHandle<()>>,
}

impl Default for Crew {
    fn default() -> Self {
        Self::for_machine(std::env::consts::ARCH, std::thread::available_parallelism().map_or(1, usize::from))
    }
}

impl Crew {
    /// `architecture` is as in [`std::env::consts::ARCH`].
    ///
    /// On the web it starts no thread. A page has a small, fixed pool of them, and one more would start only after
    /// the frame that is waiting for it.
    pub fn for_machine(architecture: &str, cores: usize) -> Self {
        let size = if architecture.starts_with("wasm") { 0 } else { cores.min(MOST_THREADS) };
        Self { size, pool: None, threads: Vec::new() }
    }

    /// How many threads it has started.
    pub fn thread_count(&self) -> usize {
        self.threads.len()
    }

    pub fn step(&mut self, floats: &mut [Float], waters: &[Water], seconds: f32) {
        let step = |floats: &mut [Float]| {
            floats.iter_mut().filter(|float| float.is_active).for_each(|float| float.step(waters, seconds))
        };
        let is_worth_it = floats.iter().filter(|float| float.is_active).nth(FEWEST_FOR_THREADS).is_some();
        match is_worth_it.then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| floats.par_chunks_mut(FLOATS_PER_JOB).for_each(step)),
            None => step(floats),
        }
    }

    #[expect(clippy::disallowed_methods, reason = "on the web `size` is 0")]
    fn pool(&mut self) -> Option<&ThreadPool> {
        let (count, threads) = (self.size, &mut self.threads);
        let start = || {
            let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|thread| {
                threads.push(std::thread::Builder::new().name("Setpiece floats".into()).spawn(|| thread.run())?);
                Ok(())
            });
            (count > 1).then(|| builder.build().ok())?
        };
        self.pool.get_or_insert_with(start).as_ref()
    }
}

impl Drop for Crew {
    /// The threads must be gone before the engine unloads the library that they run in.
    fn drop(&mut self) {
        self.pool = None;
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
