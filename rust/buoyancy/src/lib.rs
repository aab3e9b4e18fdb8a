//! Submerged volumes, and the force that water gives a body.
//!
//! Units are metres, kilograms and seconds, and y points up. [`Solid`]s make a [`Hull`], once. Each tick a [`Float`]
//! cuts its hull by the [`Water`]s around it and finds the force. A 2D body is a prism of unit depth along z.

mod crew;
mod cut;
mod float;
mod hull;
mod shelter;
mod spatial;
mod water;

pub use crew::Crew;
pub use float::{Body, Float, Outcome};
pub use hull::{Dimensions, Hold, Hull, Solid, Waterline};
pub use shelter::Shelters;
pub use spatial::Spatial;
pub use water::{Bed, Flow, MOST_WAVES, Plunge, Ripples, River, Tank, Water, Wave, Waves, Wind};

/// Counter-clockwise when seen from outside.
pub type Triangle = [glam::DVec3; 3];
