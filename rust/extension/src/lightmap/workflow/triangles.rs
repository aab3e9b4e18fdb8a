//! Reads a mesh's triangles back from the GPU.

use glam::{Vec2, Vec3};
use godot::classes::Mesh;
use godot::classes::mesh::ArrayType;
use godot::obj::IndexEnum;
use godot::prelude::*;

use crate::util::convert::ToGlam;

/// A surface's triangles. Each corner has its texture coordinates in `channel`, or 0 if there are none.
pub fn triangles_of(mesh: &Gd<Mesh>, surface: i32, channel: ArrayType) -> Vec<[(Vec3, Vec2); 3]> {
    let arrays = mesh.surface_get_arrays(surface);
    let array = |kind: ArrayType| arrays.get(kind.to_index()).unwrap_or_default();
    let points = array(ArrayType::VERTEX).try_to::<PackedVector3Array>().unwrap_or_default().to_vec();
    let uvs = array(channel).try_to::<PackedVector2Array>().unwrap_or_default().to_vec();
    let indices = array(ArrayType::INDEX)
        .try_to::<PackedInt32Array>()
        .map_or_else(|_| (0..points.len() as i32).collect(), |indices| indices.to_vec());
    let corner = |index: i32| {
        Some((points.get(index as usize)?.to_glam(), uvs.get(index as usize).copied().unwrap_or_default().to_glam()))
    };
    indices.as_chunks().0.iter().filter_map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?])).collect()
}
