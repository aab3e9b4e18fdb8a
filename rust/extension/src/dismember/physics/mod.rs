//! The rigid bodies and joints that carry a loose limb or a limp character.

mod anchor;
mod authored_bodies;
mod footing;
mod ground;
mod joints;
mod marker;
mod obstacles;
mod parts;
mod ragdoll;
mod time_stop;

pub use anchor::{LevelAnchor, WatchedPose};
pub use authored_bodies::{AuthoredBody, PhysicalBones};
pub use footing::Footing;
pub use marker::PART;
pub use obstacles::Obstacles;
pub use parts::{BodySettings, is_godot_physics};
pub use ragdoll::Ragdoll;
