//! What the shaders of all water surfaces are told: the cameras' environments, the open boats, and the patterns.
//! Their meshes and their spray are here too.

mod environments;
pub mod holds;
pub mod light_volume;
pub mod meshes;
mod sprays;
mod suns;
mod textures;

pub use environments::Environments;
pub use sprays::{LooseSprays, SprayRenderer};
pub use textures::Textures;

/// Other transparent things are drawn over a surface, which cannot see them.
pub const SURFACE_PRIORITY: i32 = -100;
