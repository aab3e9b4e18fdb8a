//! Severing and grafting limbs.

mod budget;
mod character;
mod effect;
mod health;
mod level;
mod limb;
mod limits;
mod loose;
mod naming;
mod origin;
mod overrides;
mod physics;
mod piece;
mod preview;
mod puppet;
mod rig;
mod saving;
mod search;
mod severing;
mod skeleton;
mod track;
mod wardrobe;

pub use preview::Preview;
pub use skeleton::DismemberableSkeleton;
pub use wardrobe::SkinAndCap;
