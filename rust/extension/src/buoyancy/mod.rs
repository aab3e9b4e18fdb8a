//! Buoyancy. One solver serves both `three` and `two` dimensions, through a `Space`.

mod berth;
mod drift;
mod floating;
mod forecast;
mod height_source;
mod holds;
mod hulls;
mod lease;
mod link;
mod masks;
mod mooring;
mod rest;
mod sea;
mod shapes;
mod sketch;
mod solver;
mod space;
mod splashes;
mod three;
mod two;
mod water_checks;
mod water_wave;
mod waters;
mod wave_set;
mod wave_uniforms;
mod weight;

pub use forecast::Forecast;
pub use three::{Floater, Flotsam, WaterVolume, Wetness};
pub use two::Floater2D;
