//! Submerged volumes, and the force that water gives a body.
//!
//! Units are metres, kilograms and seconds, and y points up. [`Solid`]s make a [`Hull`];
//! [`Wetting`] measures the part of it that is in a [`Water`]; [`push`] turns that into a force.

mod clip;
mod hull;
mod mending;
mod response;
mod solid;
mod spatial;
mod union;
mod water;
mod wetting;

pub use hull::Hull;
pub use response::{Body, push};
pub use solid::Solid;
pub use spatial::Spatial;
pub use water::Water;
pub use wetting::Wetting;

/// Counter-clockwise when seen from outside.
pub type Triangle = [glam::DVec3; 3];
