//! Sheets of water that fall, run and pool over 3D colliders.
//!
//! Units are metres and seconds, and y points up. A [`Level`] holds the colliders. [`Water`] holds what [`Source`]s
//! have poured over it: streams, which are rows of parcels that each take one step a [`BEAT`], and pools.

mod bounds;
mod lake;
mod level;
mod outlet;
mod picture;
mod plunge;
mod pool;
mod source;
mod stream;
mod water;

pub use bounds::Bounds;
pub use lake::{Lake, Rim};
pub use level::{Level, Part, Shape, is_usable_place};
pub use picture::{Joint, Painter, PoolQuad, Ribbon, Splash, Strand};
pub use plunge::Plunge;
pub use setpiece_waterfall::{BodyId, Cause, Ledger, Loss, Site, SourceId, Surface};
pub use source::{Pouring, Source};
pub use stream::{FallReport, Push, TOP_SPEED};
pub use water::{MAX_STEP, Water, Wetness};

/// The seconds in which each parcel takes one step.
pub const BEAT: f64 = 1.0 / 15.0;
/// Streams take turns, so that each tick does a part of a beat's work.
pub const TURNS: usize = 4;
/// How far above a surface the water on it is kept. It also passes over steps as low as this.
const SKIN: f64 = 0.02;
