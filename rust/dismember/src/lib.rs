//! Cuts skinned characters, grafts their limbs on each other, and plans ragdolls. It knows no engine.
//!
//! # Method
//!
//! - An [`Anatomy`] is read from the skin weights: which bones carry flesh, how much, and what leaves with each. So
//!   nothing depends on bone names, axes or units.
//! - Its [`BodyPlan`] says which way it faces, and what each limb and joint is.
//! - [`split`] cuts meshes along a [`Cut`]. A vertex leaves if the limb's bones have over half its weight and it lies
//!   beyond the cut's plane. Triangles are split where that changes, and each ring of new edges gets a cap.
//! - A [`Division`] cuts wherever a [`Blade`] passes, and finds the separate pieces.
//! - A [`solid`] is cut in the same way, and its pieces get convex shapes.
//! - A [`Wound`] or a [`stain`] is drawn on a copy of the triangles under it.
//! - A [`Region`] lists the cuts that made a piece. Its meshes follow from that list, so healing is exact and a
//!   [`save`] is short.
//! - A [`Graft`] matches a limb's chain of bones to a host's by their fractions of the length, and retargets the pose.
//! - The [`piece`] module joins these into a tree of pieces, with bone names, planned cuts and health.
//! - A [`RagdollPlan`] groups bones into convex bodies with joint limits, and a [`Sweep`] keeps those from tunnelling.
//!   [`Muscles`] drive them toward an animation.
//! - A [`Stagger`] moves an animated pose from a hit, and [`GetUp`] leads from a lying pose back into the animation.
//!
//! # Conventions
//!
//! Bones go by index. *Model space* holds the character upright in its rest pose. A *pose* is one transform for each
//! bone, from the bone's space to whichever space the caller works in. A *bind* is an entry of a skin, which ties
//! vertices to a bone. Triangles run clockwise seen from outside, as in Godot.
//!
//! # Example
//!
//! A pyramid of height 2 on a right triangle with legs of 1 has a volume of 1/3. A cut at a height of 1.5 frees a
//! similar pyramid of a quarter of the size, and so of 1/64 of the volume.
//!
//! ```
//! use std::sync::Arc;
//!
//! use glam::{Affine3A, Vec3};
//! use setpiece_dismember::*;
//!
//! let mut vertices = Vertices::new(Arc::new(VertexFormat { weights: 4, ..VertexFormat::default() }));
//! for corner in [Vec3::ZERO, Vec3::X, Vec3::Z, 2.0 * Vec3::Y] {
//!     vertices.push(&[corner], &[], &[], Influences::RIGID);
//! }
//! let triangles = vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];
//! let mesh = SkinnedMesh::new(vec![MeshSurface::new(vertices, [(0.0, triangles)])]);
//!
//! // One bone, whose joint lies straight below the middle of its flesh, so that it points up.
//! let rest = Affine3A::from_translation(Vec3::new(0.25, 0.0, 0.25));
//! let rig = Rig { names: vec!["Horn".into()], parents: vec![None], rest: vec![rest], ..Rig::default() };
//! let meshes = [BoundMesh { mesh: &mesh, binding: &Binding(vec![(0, rest.inverse())]) }];
//! let anatomy = Anatomy::new(rig, &meshes);
//! assert!((anatomy.volume - 1.0 / 3.0).abs() < 1e-5);
//!
//! let (splits, _rim) = split(&meshes, &Cut::square(BonePoint { bone: 0, along: 0.75 }), &anatomy, None);
//! let MeshSplit::Halves([_, tip]) = &splits[0] else { panic!("the cut goes through it") };
//! let mut volume = 0.0;
//! for surface in &tip.surfaces {
//!     for [a, b, c] in surface.triangles(0).map(|triangle| triangle.map(|vertex| surface.position(vertex))) {
//!         volume += a.dot(c.cross(b)) / 6.0;
//!     }
//! }
//! assert!((volume - 1.0 / 3.0 / 64.0).abs() < 1e-5);
//! ```

#![warn(missing_docs)]

mod anatomy;
pub mod blood;
mod body;
mod cutting;
mod decal;
mod dynamics;
mod grafting;
mod hierarchy_repair;
mod kdop;
mod mesh;
mod pick;
pub mod piece;
mod posing;
mod rays;
mod reading;
pub mod save;
mod sets;
pub mod solid;
mod transforms;

pub use anatomy::{Anatomy, Bone, BonePoint, BoundMesh, Rig};
pub use body::{AngleRange, BodyPlan, Hints, Joint, JointHint, JointKind, Limb, Side, angles_of, rotation_from};
pub use cutting::*;
pub use decal::{Wound, intersects_sphere, stain};
pub use dynamics::*;
pub use grafting::*;
pub use kdop::{ConvexPart, Kdop};
pub use mesh::{
    Binding, Influences, MeshSurface, PackedAttribute, Packing, SkinnedMesh, StoredVertices, VertexFormat, Vertices,
    cap_flags, stored_indices,
};
pub use pick::{BoneHit, pick};
pub use posing::{LocalChange, blend, local_changes, nearest_unsheared};
pub use rays::segment_intersects_aabb;
pub use transforms::{interpolate, is_even, rigid, rotation_about, rotation_of, scale_of, smoothstep};
