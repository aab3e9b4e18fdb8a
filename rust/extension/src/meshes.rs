//! Reads meshes back from the engine, which stalls the GPU: do it once per mesh.

use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh};
use godot::prelude::*;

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

/// An array with a place for each of a surface's arrays.
pub fn empty_arrays() -> VarArray {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    arrays
}
