//! Judges the output of `tests/runner.gd`, in which its events mix with Godot's own lines.

use serde::Deserialize;

use super::Tally;
use crate::log;

const EVENT_MARK: &str = "@@";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Begin(String),
    /// The test is about to cause an error or a warning that contains this text.
    Expect(String),
    /// The test may cause any number that contain this text.
    Tolerate(String),
    /// A long test is moving on.
    Progress(String),
    /// Godot itself may complain so when it quits.
    AllowAtExit(String),
    Fail(String),
    Skip(String),
    /// The test is over, after this many checks.
    End(u32),
    /// Every test has run.
    Done(()),
}

/// What was printed during one test, or outside all of them.
#[derive(Default)]
struct Record {
    expected: Vec<String>,
    tolerated: Vec<String>,
    faults: Vec<String>,
    output: String,
    skip_reason: Option<String>,
}

impl Record {
    fn details(&self) -> String {
        format!("{}\n{}", self.faults.join("\n"), self.output)
    }
}

#[derive(Default)]
pub struct Transcript {
    test: Option<(String, Record)>,
    outside: Record,
    done: bool,
}

impl Transcript {
    /// Returns whether the line shows that the run is moving on.
    pub fn read(&mut self, line: &str, tally: &mut Tally) -> bool {
        let record = self.test.as_mut().map_or(&mut self.outside, |(_, record)| record);
        match line.strip_prefix(EVENT_MARK).map(serde_json::from_str) {
            Some(Ok(Event::Begin(name))) => {
                self.test = Some((name, Record::default()));
                return true;
            }
            Some(Ok(Event::Expect(text))) => record.expected.push(text),
            Some(Ok(Event::Tolerate(text))) => record.tolerated.push(text),
            Some(Ok(Event::Progress(text))) => {
                record.output = format!("{text}\n");
                return true;
            }
            Some(Ok(Event::AllowAtExit(text))) => self.outside.expected.push(text),
            Some(Ok(Event::Fail(message))) => record.faults.push(message),
            Some(Ok(Event::Skip(reason))) => record.skip_reason = Some(reason),
            Some(Ok(Event::End(checks))) => self.end_test(checks, tally),
            Some(Ok(Event::Done(()))) => self.done = true,
            Some(Err(error)) => record.faults.push(format!("unreadable event {line}: {error}")),
            None if log::is_complaint(line) => match record.expected.iter().position(|text| line.contains(text)) {
                Some(index) => drop(record.expected.remove(index)),
                None if record.tolerated.iter().any(|text| line.contains(text)) && !log::is_panic(line) => {}
                None => record.faults.push(format!("unexpected {line}")),
            },
            None => record.output += &format!("{line}\n"),
        }
        false
    }

    fn end_test(&mut self, checks: u32, tally: &mut Tally) {
        let Some((name, mut record)) = self.test.take() else { return };
        record.faults.extend(record.expected.iter().map(|text| format!("no error or warning said: {text}")));
        if checks == 0 && record.skip_reason.is_none() {
            record.faults.push("the test checked nothing".to_owned());
        }
        match &record.skip_reason {
            _ if !record.faults.is_empty() => tally.fail(&name, &record.details()),
            Some(reason) => tally.skip(&name, reason),
            None => tally.pass(&name),
        }
    }

    /// Counts what went wrong outside the tests, such as a leak at exit, as one more failure.
    pub fn finish(mut self, pass: &str, ending: anyhow::Result<()>, tally: &mut Tally) {
        let (name, mut record) = self.test.take().unwrap_or((pass.to_owned(), self.outside));
        match ending {
            Err(error) => record.faults.insert(0, format!("{error:#}")),
            Ok(()) if !self.done => record.faults.insert(0, "Godot quit before the last test".to_owned()),
            Ok(()) => {}
        }
        if !record.faults.is_empty() {
            tally.fail(&name, &record.details());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEGIN: &str = r#"@@{"begin":"t"}"#;
    const END: &str = r#"@@{"end":1}"#;
    const DONE: &str = r#"@@{"done":null}"#;
    const EXPECT: &str = r#"@@{"expect":"no bone"}"#;

    /// Passed, failed and skipped.
    fn judge(lines: &[&str]) -> (usize, usize, usize) {
        let (mut transcript, mut tally) = (Transcript::default(), Tally::default());
        for line in lines {
            transcript.read(line, &mut tally);
        }
        transcript.finish("pass", Ok(()), &mut tally);
        (tally.passed, tally.failures.len(), tally.skipped)
    }

    #[test]
    fn an_error_passes_only_if_expected_and_only_once() {
        assert_eq!(judge(&[BEGIN, EXPECT, "ERROR: no bone", END, DONE]), (1, 0, 0));
        assert_eq!(judge(&[BEGIN, "ERROR: no bone", END, DONE]), (0, 1, 0));
        assert_eq!(judge(&[BEGIN, EXPECT, "ERROR: no bone", "ERROR: no bone", END, DONE]), (0, 1, 0));
        assert_eq!(judge(&[BEGIN, EXPECT, END, DONE]), (0, 1, 0));
    }

    #[test]
    fn tolerance_covers_any_number_of_errors_and_no_panic() {
        let tolerate = r#"@@{"tolerate":"Floater '"}"#;
        assert_eq!(judge(&[BEGIN, tolerate, "ERROR: Floater 'a'", "WARNING: Floater 'b'", END, DONE]), (1, 0, 0));
        assert_eq!(judge(&[BEGIN, tolerate, "ERROR: Node 'a'", END, DONE]), (0, 1, 0));
        assert_eq!(judge(&[BEGIN, tolerate, "ERROR: [panic a.rs:1] Floater 'a'", END, DONE]), (0, 1, 0));
    }

    #[test]
    fn a_leak_at_exit_or_an_early_end_fails() {
        assert_eq!(judge(&[BEGIN, END, DONE, "WARNING: ObjectDB instances leaked at exit"]), (1, 1, 0));
        let allow = r#"@@{"allow_at_exit":": 7 RIDs"}"#;
        assert_eq!(judge(&[BEGIN, allow, END, DONE, "WARNING: 7 RIDs were leaked"]), (1, 0, 0));
        assert_eq!(judge(&[BEGIN, allow, END, DONE, "WARNING: 17 RIDs were leaked"]), (1, 1, 0));
        assert_eq!(judge(&[BEGIN, END]), (1, 1, 0));
        assert_eq!(judge(&[BEGIN]), (0, 1, 0));
    }

    #[test]
    fn a_test_that_checks_nothing_never_passes() {
        assert_eq!(judge(&[BEGIN, r#"@@{"end":0}"#, DONE]), (0, 1, 0));
        assert_eq!(judge(&[BEGIN, r#"@@{"skip":"no rig"}"#, r#"@@{"end":0}"#, DONE]), (0, 0, 1));
    }
}
