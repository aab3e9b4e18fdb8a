//! Work off the main thread, on the engine's WorkerThreadPool.
//!
//! No thread is started, so this works where none can be had: an engine without threads runs a task as it is added.
//! The engine finishes its tasks before it unloads the library.

use std::collections::VecDeque;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use godot::classes::{Os, WorkerThreadPool};
use godot::prelude::*;

/// A value that a worker computes. The job must not touch the engine's objects.
///
/// Clones share the value, and one job may wait for another. Dropping never blocks: a job that has not started
/// when the last clone goes is skipped.
pub struct BackgroundTask<T>(Arc<LazyLock<T, Job<T>>>);

type Job<T> = Box<dyn FnOnce() -> T + Send>;

impl<T: Send + Sync + 'static> BackgroundTask<T> {
    pub fn new(job: impl FnOnce() -> T + Send + 'static) -> Self {
        let task = Self(Arc::new(LazyLock::new(Box::new(job))));
        let wanted = Arc::downgrade(&task.0);
        submit(Box::new(move || {
            if let Some(value) = wanted.upgrade() {
                LazyLock::force(&value);
            }
        }));
        task
    }
}

impl<T> BackgroundTask<T> {
    /// The value, if it is ready. It never blocks.
    pub fn poll(&self) -> Option<&T> {
        LazyLock::get(&self.0)
    }

    /// Blocks until the value is ready. If no worker has started on it, the caller does the work.
    pub fn wait(&self) -> &T {
        LazyLock::force(&self.0)
    }
}

impl<T> Clone for BackgroundTask<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for BackgroundTask<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.wait()
    }
}

/// Jobs wait here, and not as tasks of low priority: Godot hangs if it quits while any of those is queued.
struct Queue {
    jobs: VecDeque<Job<()>>,
    /// How many of the pool's tasks are taking jobs.
    workers: i32,
    /// The pool keeps a record of each task until that is waited for.
    tasks: Vec<i64>,
}

fn queue() -> MutexGuard<'static, Queue> {
    static QUEUE: Mutex<Queue> = Mutex::new(Queue { jobs: VecDeque::new(), workers: 0, tasks: Vec::new() });
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Jobs take up to a third of the processors, as tasks of low priority would.
fn submit(job: Job<()>) {
    let (mut pool, mut waiting) = (WorkerThreadPool::singleton(), queue());
    waiting.jobs.push_back(job);
    if waiting.workers >= (Os::singleton().get_processor_count() / 3).max(1) {
        return;
    }
    waiting.workers += 1;
    let completed: Vec<i64> = waiting.tasks.extract_if(.., |task| pool.is_task_completed(*task)).collect();
    drop(waiting);
    for task in completed {
        _ = pool.wait_for_task_completion(task);
    }
    let action = Callable::from_sync_fn("setpiece_task", |_| {
        while let Some(job) = next_job() {
            _ = catch_unwind(AssertUnwindSafe(job));
        }
    });
    let task = pool.add_task_ex(&action).high_priority(true).done();
    queue().tasks.push(task);
}

/// With none, the worker that asks has to end.
fn next_job() -> Option<Job<()>> {
    let mut waiting = queue();
    waiting.workers -= i32::from(waiting.jobs.is_empty());
    waiting.jobs.pop_front()
}
