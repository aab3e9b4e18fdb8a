//! The 3D floater, and what drives a boat.

mod debug;
mod drives;
mod floater;

pub use floater::Floater;
