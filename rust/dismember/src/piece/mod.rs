//! The tree of pieces: a character or a loose limb, with the grafts on its stumps, and theirs in turn.
//!
//! A change is planned first, which can fail and changes nothing, and is then applied, which cannot fail. The tree
//! knows no engine. Each piece has a [`PieceView`], which lists its meshes and shows what becomes of them.

mod attaching;
mod bodies;
mod bursting;
mod changing;
mod dividing;
mod error;
mod extents;
mod health;
mod meshes;
mod naming;
mod ragdoll_bones;
mod saving;
mod severing;
mod slicing;
mod stand_in;
mod tree;
mod wounding;

pub use attaching::Stump;
pub use bodies::{AuthoredLayout, BodyLayout, JointLayout, MIN_BODY_MASS, RagdollLayout};
pub use changing::{CutOrder, CutOutcome};
pub use error::PieceError;
pub use extents::Extents;
pub use health::{Damage, Health, HealthEntry};
pub use meshes::{Geometry, PieceMesh, PieceMeshes};
pub use naming::{BoneAddress, unknown_bone};
pub use saving::{DonorSource, LimbDraft};
pub use severing::{CutPlan, CutPreview, CutRequest, Severed};
pub use tree::{AttachedGraft, GraftPath, Piece, PieceHit, PieceView};
pub use wounding::MAX_WOUNDS;
