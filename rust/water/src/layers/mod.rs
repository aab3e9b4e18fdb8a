//! The kinds of [`WaterLayer`](crate::WaterLayer).

pub mod plunge;
pub mod ripples;
pub mod shallows;
mod shoaling;
pub mod wakes;
mod wave_lanes;
pub mod waves;
