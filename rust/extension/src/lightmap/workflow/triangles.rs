//! Reads a mesh's triangles back from the GPU.

use glam::{Vec2, Vec3};
use godot::classes::Mesh;
use godot::classes::mesh::ArrayType;
use godot::prelude::*;

use crate::util::convert::ToGlam;
use crate::util::meshes::{SurfaceArrays, read_surface, slot};

/// A surface's triangles. Each corner has its texture coordinates in `channel`, or 0 if there are none.
pub fn triangles_of(mesh: &Gd<Mesh>, surface: i32, channel: ArrayType) -> Vec<[(Vec3, Vec2); 3]> {
    let SurfaceArrays { arrays, positions, triangles } = read_surface(mesh, surface);
    let uvs: PackedVector2Array = slot(&arrays, channel);
    let corner =
        |index: u32| (positions[index as usize].to_glam(), uvs.get(index as usize).unwrap_or_default().to_glam());
    triangles.into_iter().map(|triangle| triangle.map(corner)).collect()
}
