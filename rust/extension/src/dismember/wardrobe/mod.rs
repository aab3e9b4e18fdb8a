//! The meshes of a piece: reading the user's, and showing what a cut leaves of them.

mod attachments;
mod outfit;
mod part;
mod props;
mod source_mesh;
mod twin;
mod upload;

pub use outfit::{Geometry, Outfit, SkinAndCap};
