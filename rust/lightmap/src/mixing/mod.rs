//! Works out what a GPU has to add up when weights change.

mod cells;
mod job;
mod probe_sum;
mod schedule;
mod terms;

pub use cells::{AtlasContent, CellTable};
pub use job::{AtlasRole, AtlasTarget, Job, Pass};
pub use probe_sum::ProbeSum;
pub use schedule::{Run, Scheduler};
pub use terms::{PatchedState, Terms, WholeState};
