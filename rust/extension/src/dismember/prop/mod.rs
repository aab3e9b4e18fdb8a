//! Cutting crates, pillars and other rigid things.

mod bodies;
mod family;
mod meshes;
mod motion;
mod node;

const NO_MESH: &str = "Its body has no visible mesh to cut. Put a MeshInstance3D under the body.";
