//! Severing and grafting limbs.

mod character;
mod flinch;
mod layout;
mod limb;
mod naming;
mod outfit;
mod part;
mod piece;
mod ragdoll;
mod rig;
mod skeleton;
mod source_mesh;
