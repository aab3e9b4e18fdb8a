//! Water volumes, their waves and their drawing. Each owns a water body in its world's list.

mod checks;
mod clock;
mod height_source;
mod material_instance;
mod state;
mod three;
mod two;
mod volumes;
mod water_wave;
mod wave_set;
mod wave_uniforms;

pub use three::WaterVolume;
pub use two::WaterVolume2D;
