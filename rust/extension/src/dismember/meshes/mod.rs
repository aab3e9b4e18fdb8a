//! The meshes of a piece: reading the user's, and showing what a cut leaves of them.

mod attachments;
mod mesh_set;
pub mod node_copy;
mod part;
mod props;
mod source_mesh;
pub mod upload;

pub use mesh_set::MeshSet;
pub use source_mesh::SourceMesh;
