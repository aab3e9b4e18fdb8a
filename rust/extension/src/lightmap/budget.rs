//! Spreads a large set-up over frames. The set-up is a future, which is polled once in each.

use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;
use std::sync::Mutex;
use std::task::Poll;

use crate::util::background::BackgroundTask;
use crate::util::nodes;

/// A frame's share. Costs are rough microseconds, counted and not measured, so that a level always takes as many frames.
const FRAME: usize = 5000;

/// What is left of this frame's share. The editor has no limit.
#[derive(Clone, Default)]
pub struct Budget(Rc<Cell<usize>>);

impl Budget {
    /// Starts a frame.
    pub fn renew(&self) {
        self.0.set(if nodes::in_editor() { usize::MAX } else { FRAME });
    }

    /// Ends this frame's work, unless what costs so much fits in it.
    pub async fn end_frame_before(&self, cost: usize) {
        if cost > self.0.get() {
            self.0.set(0);
            self.spend(1).await;
        }
    }

    /// Waits for a frame that has room for `cost`, or has done nothing else.
    pub async fn spend(&self, cost: usize) {
        poll_fn(|_| if self.0.get() >= cost.min(FRAME) { Poll::Ready(()) } else { Poll::Pending }).await;
        self.0.set(self.0.get().saturating_sub(cost));
    }

    /// Waits for a task. The editor does not come back until it is done.
    pub async fn wait_for<T>(&self, task: &BackgroundTask<T>) {
        poll_fn(|_| if nodes::in_editor() || task.poll().is_some() { Poll::Ready(()) } else { Poll::Pending }).await;
        task.wait();
    }

    /// Does a job now if this frame has room for it, and otherwise on a worker.
    pub async fn run<T: Send + 'static>(&self, cost: usize, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        if cost <= self.0.get() {
            self.spend(cost).await;
            return Some(job());
        }
        let task = BackgroundTask::new(move || Mutex::new(Some(job())));
        self.wait_for(&task).await;
        task.lock().ok()?.take()
    }
}
