//! What all effects share: each physics world, the order of its tick, its colliders, its bodies and its waters.

pub mod bodies;
pub mod colliders;
pub mod physics_thread;
mod registry;
pub mod schedule;
pub mod shapes;
pub mod surfaces;
pub mod waters;

pub use registry::{Dimension, World};
