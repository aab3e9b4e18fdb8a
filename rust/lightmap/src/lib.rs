//! Weights, transitions and probe sums for blending baked light.

mod probes;
mod weights;

pub use probes::{COEFFICIENTS_PER_PROBE, resample_probes, sum_probes};
pub use weights::{Transition, weights_along};
