//! Cuts skinned meshes, fits grafts and springs bones.
//!
//! Bones go by index. *Model space* holds the character upright in its rest pose. A *pose* is
//! one transform per bone, from the bone's space to whichever space the caller works in.

mod anatomy;
mod cap;
mod carve;
mod cloud;
mod cut;
mod graft;
mod mesh;
mod pick;
mod ragdoll;
mod skin;
mod springs;

pub use anatomy::{Anatomy, Bone, Rig};
pub use carve::{Carving, Knife, Side};
pub use cloud::Cloud;
pub use cut::{Cut, Region, Rim, Wound};
pub use graft::{Graft, GraftEnd};
pub use mesh::{Section, SkinnedMesh, Vertices};
pub use pick::{RayHit, pick};
pub use ragdoll::{Link, Ragdoll, Segment};
pub use skin::{Binding, Influences};
pub use springs::Springs;
