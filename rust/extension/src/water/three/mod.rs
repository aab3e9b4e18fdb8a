//! Water in 3D.

mod mouth;
mod river;
mod surface;
mod volume;

pub use volume::WaterVolume;
