//! Counts results, and prints each as it comes.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub skipped: usize,
    /// The tests that failed, each with the first line of its cause.
    pub failures: Vec<String>,
    /// How long each pass took.
    pub times: Vec<(&'static str, Duration)>,
}

impl Tally {
    pub fn pass(&mut self, name: &str) {
        println!("ok    {name}");
        self.passed += 1;
    }

    pub fn skip(&mut self, name: &str, reason: &str) {
        println!("skip  {name}: {reason}");
        self.skipped += 1;
    }

    pub fn fail(&mut self, name: &str, details: &str) {
        const MAX_LINES: usize = 24;
        let cause = details.lines().next().unwrap_or_default();
        // At once, so that no line of another pass comes between.
        let details: String = details.lines().take(MAX_LINES).map(|line| format!("\n      {line}")).collect();
        println!("FAIL  {name}{details}");
        self.failures.push(format!("{name}: {cause}"));
    }

    /// Runs and times a pass. Its error is one more failure.
    pub fn time<T>(&mut self, name: &'static str, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let start = Instant::now();
        let result = work(self).inspect_err(|error| self.fail(name, &format!("{error:#}")));
        self.times.push((name, start.elapsed()));
        result.ok()
    }

    pub fn add(&mut self, other: Self) {
        self.passed += other.passed;
        self.skipped += other.skipped;
        self.failures.extend(other.failures);
        self.times.extend(other.times);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (name, time) in &self.times {
            writeln!(formatter, "{:5} s  {name}", time.as_secs())?;
        }
        for failure in &self.failures {
            writeln!(formatter, "failed: {failure}")?;
        }
        write!(formatter, "{} passed, {} failed", self.passed, self.failures.len())?;
        if self.skipped > 0 {
            write!(formatter, ", {} skipped", self.skipped)?;
        }
        Ok(())
    }
}
