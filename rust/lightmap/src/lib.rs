//! Atlas layouts, weights and probe sums for blending baked light.

mod layout;
mod packing;
mod probes;
mod push_constants;
mod table;
mod weights;

pub use layout::{Chart, Layout, Plan};
pub use probes::{COEFFICIENTS_PER_PROBE, Probes, sum_probes};
pub use push_constants::{PushConstants, SOURCES_PER_DISPATCH};
pub use table::{Batch, Table};
pub use weights::{Share, Transition, cover_missing, sum_light, weights_along};
