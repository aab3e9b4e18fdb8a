//! Runs every test and counts the results.

mod godot_tests;
mod rust_tests;
mod tally;
mod transcript;

use std::fmt;

use anyhow::{Result, ensure};

use tally::Tally;

/// The run's last line has already said so.
#[derive(Debug)]
pub struct TestsFailed;

impl fmt::Display for TestsFailed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("tests failed")
    }
}

impl std::error::Error for TestsFailed {}

pub fn run(filter: &str) -> Result<()> {
    let mut tally = Tally::default();
    if let Err(error) = rust_tests::run(filter, &mut tally) {
        tally.fail("rust", &format!("{error:#}"));
    }
    if let Err(error) = godot_tests::run(filter, &mut tally) {
        tally.fail("godot", &format!("{error:#}"));
    }
    if tally.passed + tally.skipped + tally.failures.len() == 0 {
        tally.fail("filter", &format!("no test's name contains `{filter}`"));
    }
    println!("{tally}");
    ensure!(tally.failures.is_empty(), TestsFailed);
    Ok(())
}
