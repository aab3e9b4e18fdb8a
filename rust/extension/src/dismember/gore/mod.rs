//! How cuts and wounds look: caps, decals on the skin, and blood in the level.

mod blood;
mod blood_meshes;
mod decals;
mod look;
mod surroundings;

pub use blood::{Opening, bleed, clear_blood, clear_blood_on};
pub use decals::{Decals, Skin};
pub use look::{Look, is_gore_enabled, register_setting, set_gore_enabled};
