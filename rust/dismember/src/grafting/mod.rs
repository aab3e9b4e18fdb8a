//! Fits a limb to a stump of another rig.

mod chain;
mod end;
mod graft;
mod offset;
mod outline;
mod proxies;
mod seam;
mod weld;

pub use end::GraftEnd;
pub use graft::Graft;
pub use offset::{GraftOffset, OffsetError};
