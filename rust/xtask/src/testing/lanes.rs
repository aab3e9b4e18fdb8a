//! Runs passes two at a time. Most of a pass is one thread that compiles shaders or runs a script.

use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::Result;

use super::Tally;

const MAX_LANES: usize = 2;

/// The work of one pass.
pub type Work<'a> = Box<dyn FnOnce(&mut Tally) -> Result<()> + Send + 'a>;

/// A pass that is ready to run beside any other.
pub struct Job<'a> {
    pub name: &'static str,
    pub work: Work<'a>,
}

/// How many passes this machine runs at once. Except on Linux, Godot may stop drawing a window that another covers.
pub fn count() -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    if cfg!(target_os = "linux") { cores.min(MAX_LANES) } else { 1 }
}

/// Starts the jobs in their order, each as soon as one of the `lanes` is free.
pub fn run(jobs: Vec<Job>, lanes: usize, total: &mut Tally) {
    let (jobs, total) = (Mutex::new(jobs.into_iter()), Mutex::new(total));
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some(job) = next() {
            let mut tally = Tally::default();
            tally.time(job.name, job.work);
            total.lock().unwrap_or_else(PoisonError::into_inner).add(tally);
        }
    };
    thread::scope(|scope| {
        for _ in 0..lanes {
            scope.spawn(work);
        }
    });
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    #[test]
    fn two_jobs_run_at_once_and_an_error_stops_no_other() {
        let (sender, receiver) = mpsc::channel();
        let waits = move |tally: &mut Tally| {
            receiver.recv_timeout(Duration::from_secs(60))?;
            tally.pass("a");
            Ok(())
        };
        let jobs = vec![
            Job { name: "waits", work: Box::new(waits) },
            Job { name: "breaks", work: Box::new(|_| anyhow::bail!("no Godot")) },
            Job { name: "sends", work: Box::new(move |_| Ok(sender.send(())?)) },
        ];
        let mut tally = Tally::default();
        run(jobs, 2, &mut tally);
        assert_eq!((tally.passed, tally.times.len(), tally.failures), (1, 3, vec!["breaks: no Godot".to_owned()]));
    }
}
