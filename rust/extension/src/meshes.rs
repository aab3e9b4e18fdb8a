//! Reads meshes back from the engine, which stalls the GPU: do it once per mesh.

use glam::Affine3A;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D, Skeleton3D};
use godot::prelude::*;

use crate::convert::ToGlam;

pub struct SurfaceArrays {
    pub arrays: VarArray,
    pub positions: PackedVector3Array,
    /// Empty for lines and points.
    pub triangles: Vec<[u32; 3]>,
}

pub fn slot<T: FromGodot + Default>(arrays: &VarArray, slot: ArrayType) -> T {
    arrays.get(slot.ord() as usize).and_then(|array| array.try_to().ok()).unwrap_or_default()
}

pub fn read_surface(mesh: &Gd<Mesh>, surface: i32) -> SurfaceArrays {
    let arrays = mesh.surface_get_arrays(surface);
    let positions: PackedVector3Array = slot(&arrays, ArrayType::VERTEX);
    let count = positions.len() as u32;
    let mut indices: Vec<u32> =
        slot::<PackedInt32Array>(&arrays, ArrayType::INDEX).as_slice().iter().map(|&i| i as u32).collect();
    if indices.is_empty() {
        indices.extend(0..count);
    }
    let primitive = (mesh.clone().try_cast::<ArrayMesh>())
        .map_or(PrimitiveType::TRIANGLES, |mesh| mesh.surface_get_primitive_type(surface));
    let mut triangles: Vec<[u32; 3]> = match primitive {
        PrimitiveType::TRIANGLES => indices.as_chunks().0.to_vec(),
        PrimitiveType::TRIANGLE_STRIP => {
            indices.windows(3).enumerate().map(|(i, strip)| [strip[i % 2], strip[1 - i % 2], strip[2]]).collect()
        }
        _ => Vec::new(),
    };
    triangles.retain(|triangle| triangle.iter().all(|&index| index < count));
    SurfaceArrays { arrays, positions, triangles }
}

/// For each bind of a skin: its bone, and the transform from the mesh to that bone.
pub type Binds = Vec<(usize, Affine3A)>;

/// The skeleton that moves the node's mesh, and how.
pub fn read_skin(node: &Gd<MeshInstance3D>) -> Option<(Gd<Skeleton3D>, Binds)> {
    let skin = node.get_skin_reference()?.get_skin()?;
    let skeleton: Gd<Skeleton3D> = node.get_node_or_null(&node.get_skeleton_path())?.try_cast().ok()?;
    let bind = |index: i32| {
        let name = skin.get_bind_name(index);
        let bone = if name.is_empty() { skin.get_bind_bone(index) } else { skeleton.find_bone(&GString::from(&name)) };
        // As the engine does with a bind that names no bone.
        let bone = if (0..skeleton.get_bone_count()).contains(&bone) { bone as usize } else { 0 };
        (bone, skin.get_bind_pose(index).to_glam())
    };
    let binds = (0..skin.get_bind_count()).map(bind).collect();
    (skeleton.get_bone_count() > 0).then_some((skeleton, binds))
}

/// An array with a place for each of a surface's arrays.
pub fn empty_arrays() -> VarArray {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    arrays
}
