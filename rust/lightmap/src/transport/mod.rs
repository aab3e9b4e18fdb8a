//! A coarse estimate of where each state's light goes, which plans the bakes and never shows in them.
//!
//! It tells which doors matter to a lamp, which lamps can share a bake, and whose light each texel of that bake is.
//! The method is radiosity between sites. A site is the surfaces that are nearest to one point of a grid and can see
//! it, so that no site spans a wall.

mod batches;
mod level;
mod links;
mod owners;
mod parallel;
mod reach;
mod sites;
mod solve;
mod texel_points;
mod tracer;

pub use batches::{BakeRequest, batch};
pub use level::{Level, LevelSwitch, Light, LightKind, Source, Surface};
pub use owners::SharedBake;
pub use solve::{Estimate, Transport};
