//! The ground in and round a body of water: where it meets the surface, and what it does to the waves.

mod depths;
mod lattice;
mod mesh;
mod shore_map;
mod shoreline;

pub(crate) use depths::DEEP;
pub(crate) use lattice::Lattice;
pub use mesh::{Ground, GroundPart, GroundShape};
pub(crate) use shore_map::BAND_LENGTHS;
pub use shore_map::ShoreMap;
pub use shoreline::Shoreline;
