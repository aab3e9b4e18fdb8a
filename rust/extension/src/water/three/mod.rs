//! Water in 3D.

mod coast;
mod dry_zone;
mod dry_zones;
mod mouth;
mod river;
mod surface;
mod volume;

pub use volume::WaterVolume;
