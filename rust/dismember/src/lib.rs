//! Cuts skinned meshes, fits grafts, plans ragdolls and springs bones.
//!
//! Bones go by index. *Model space* holds the character upright in its rest pose. A *pose* is
//! one transform per bone, from the bone's space to whichever space the caller works in.

mod anatomy;
mod cloud;
mod cutting;
mod fitting;
mod flare;
mod graft;
mod kinship;
mod mesh;
mod motion;
mod pick;
mod posing;
mod ragdoll;
pub mod save;
mod slimming;
mod springs;

pub use anatomy::{Anatomy, Bone, Garment, Place, Rig};
pub use cloud::{Cloud, Solid};
pub use cutting::{Cut, Parting, Region, Rim, Side, Wound, split};
pub use fitting::Fitting;
pub use graft::{Graft, GraftEnd};
pub use mesh::{Binding, Compression, Format, Influences, Packing, SkinnedMesh, Surface, Vertices, Word};
pub use motion::Motion;
pub use pick::{RayHit, meets_box, pick};
pub use posing::{blend, rigid, rotation_of, scale_of, turn_about};
pub use ragdoll::{Link, Ragdoll, Segment};
pub use springs::Springs;
