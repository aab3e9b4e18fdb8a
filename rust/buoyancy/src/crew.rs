//! Steps many floats, on threads where that pays.

use std::thread::JoinHandle;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Float, Water};

/// Waking the threads takes about as long as stepping half as many boxes.
const FEWEST_FOR_THREADS: usize = 256;
const MOST_THREADS: usize = 8;
const FLOATS_PER_JOB: usize = 64;

#[derive(Default)]
pub struct Crew {
    /// `Some(None)` where there are no threads to be had, as on the web.
    pool: Option<Option<ThreadPool>>,
    threads: Vec<JoinHandle<()>>,
}

impl Crew {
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

    fn pool(&mut self) -> Option<&ThreadPool> {
        let threads = &mut self.threads;
        let start = || {
            let count = std::thread::available_parallelism().ok()?.get().min(MOST_THREADS);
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
