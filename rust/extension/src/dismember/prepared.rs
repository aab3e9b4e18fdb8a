use std::ops::Deref;
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;

pub type Pending<T> = Arc<LazyLock<T, Box<dyn FnOnce() -> T + Send>>>;

/// A value that another thread works out. Using it waits for that, or does the work where there are no threads.
pub struct Prepared<T> {
    value: Pending<T>,
    worker: Option<JoinHandle<()>>,
}

impl<T: Send + Sync + 'static> Prepared<T> {
    pub fn new(job: impl FnOnce() -> T + Send + 'static) -> Self {
        let value: Pending<T> = Arc::new(LazyLock::new(Box::new(job)));
        let shared = Arc::clone(&value);
        Self { value, worker: std::thread::Builder::new().spawn(move || _ = LazyLock::force(&shared)).ok() }
    }

    /// For another job that needs it.
    pub fn pending(&self) -> Pending<T> {
        Arc::clone(&self.value)
    }

    pub fn if_ready(&self) -> Option<&T> {
        LazyLock::get(&self.value)
    }
}

impl<T> Deref for Prepared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// No thread may outlive the library.
impl<T> Drop for Prepared<T> {
    fn drop(&mut self) {
        _ = self.worker.take().map(JoinHandle::join);
    }
}
