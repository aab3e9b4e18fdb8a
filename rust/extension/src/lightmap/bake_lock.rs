//! Whether a bake is running. The editor goes on running frames during one, in which blenders must leave the scene alone.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_RUNNING: AtomicBool = AtomicBool::new(false);
static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

pub fn set_running(is_running: bool) {
    IS_RUNNING.store(is_running, Ordering::Relaxed);
    IS_CANCELLED.store(false, Ordering::Relaxed);
}

pub fn is_running() -> bool {
    IS_RUNNING.load(Ordering::Relaxed)
}

/// Asks a running bake to stop before its next run of the lightmapper.
pub fn cancel() {
    IS_CANCELLED.store(true, Ordering::Relaxed);
}

pub fn is_cancelled() -> bool {
    IS_CANCELLED.load(Ordering::Relaxed)
}
