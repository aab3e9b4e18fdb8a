//! What the shaders of all water surfaces are told: the cameras' environments, the open boats, and the patterns.

mod environments;
pub mod holds;
mod suns;
mod textures;

pub use environments::Environments;
pub use textures::Textures;

/// Other transparent things are drawn over a surface, which cannot see them.
pub const SURFACE_PRIORITY: i32 = -100;
