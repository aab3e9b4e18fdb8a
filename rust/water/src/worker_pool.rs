//! Runs many small jobs, on threads where that pays.

use std::sync::Mutex;
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

const MAX_THREADS: usize = 8;

/// Threads that share a list of jobs with the caller. They start when they are first needed.
pub struct WorkerPool {
    /// How many threads it may start.
    size: usize,
    /// `Some(None)` where there are no threads to be had.
    pool: Option<Option<ThreadPool>>,
    threads: Vec<JoinHandle<()>>,
}

impl Default for WorkerPool {
    fn default() -> Self {
        // Asking reads files on Linux, and the first loose limb makes a pool.
        static CORES: std::sync::LazyLock<usize> =
            std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        Self::for_machine(std::env::consts::ARCH, *CORES)
    }
}

impl WorkerPool {
    /// A pool for a machine with so many cores. `architecture` is as in [`std::env::consts::ARCH`].
    ///
    /// On the web it starts no thread. A page has a small, fixed pool of them, and one more would start only after
    /// the frame that is waiting for it.
    pub fn for_machine(architecture: &str, cores: usize) -> Self {
        let size = if architecture.starts_with("wasm") { 0 } else { cores.min(MAX_THREADS).saturating_sub(1) };
        Self { size, pool: None, threads: Vec::new() }
    }

    /// How many threads it has started.
    pub fn thread_count(&self) -> usize {
        self.threads.len()
    }

    /// Calls `action` for each item, so many on a thread at a time. If that is all of them, it starts no thread.
    pub fn for_each<T: Send>(&mut self, items: &mut [T], per_job: usize, action: impl Fn(&mut T) + Sync) {
        let helpers = items.len().div_ceil(per_job).saturating_sub(1).min(self.size);
        let Some(pool) = (helpers > 0).then(|| self.pool()).flatten() else { return items.iter_mut().for_each(action) };
        let jobs = Mutex::new(items.chunks_mut(per_job));
        let work = || std::iter::from_fn(|| jobs.lock().ok()?.next()).flatten().for_each(&action);
        // The caller starts at once, since a thread takes as long to wake as some jobs take.
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| work()));
            work();
        });
    }

    #[expect(clippy::disallowed_methods, reason = "on the web `size` is 0")]
    fn pool(&mut self) -> Option<&ThreadPool> {
        let (count, threads) = (self.size, &mut self.threads);
        let start = || {
            let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|thread| {
                threads.push(std::thread::Builder::new().name("Setpiece water".into()).spawn(|| thread.run())?);
                Ok(())
            });
            (count > 0).then(|| builder.build().ok())?
        };
        self.pool.get_or_insert_with(start).as_ref()
    }
}

impl Drop for WorkerPool {
    /// The threads must be gone before the engine unloads the library that they run in.
    fn drop(&mut self) {
        self.pool = None;
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
