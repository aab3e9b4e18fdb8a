//! The rigid bodies and joints that carry a loose limb or a limp character.

mod bodies;
mod falling;
mod halt;
mod links;
mod obstacles;
mod own_bodies;
mod ragdoll;
mod resting;
mod shapes;
mod sweep;

pub use bodies::Matter;
pub use own_bodies::{OwnBody, PhysicalBones};
pub use ragdoll::{Ragdoll, bounded};
pub use shapes::Hull;
pub use sweep::Start;
