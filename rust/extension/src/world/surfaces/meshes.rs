//! Hands the meshes of a water to the engine.

use std::rc::Rc;

use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh, PlaneMesh};
use godot::prelude::*;
use setpiece_water::SurfaceMesh;

use crate::util::convert::ToEngine;
use crate::util::meshes::empty_arrays;
use crate::util::shared::Shared;

/// `CUSTOM0` repeats the UV, for which Godot 4.4 has only half precision on Mobile.
pub fn upload(source: SurfaceMesh) -> Gd<Mesh> {
    let [positions, normals] = [&source.positions, &source.normals]
        .map(|vectors| vectors.iter().map(|vector| vector.to_engine()).collect::<PackedVector3Array>());
    let [uvs, kinds] = [&source.uvs, &source.kinds]
        .map(|vectors| vectors.iter().map(|vector| vector.to_engine()).collect::<PackedVector2Array>());
    let slots = [
        (ArrayType::VERTEX, positions.to_variant()),
        (ArrayType::NORMAL, normals.to_variant()),
        (ArrayType::TEX_UV, uvs.to_variant()),
        (ArrayType::TEX_UV2, kinds.to_variant()),
        (ArrayType::CUSTOM0, PackedFloat32Array::from(bytemuck::cast_slice::<_, f32>(&source.uvs)).to_variant()),
        (ArrayType::INDEX, PackedArray::from(source.indices).to_variant()),
    ];
    let (mut arrays, mut mesh) = (empty_arrays(), ArrayMesh::new_gd());
    slots.iter().for_each(|(slot, array)| arrays.set(slot.ord() as usize, array));
    let format = (ArrayCustomFormat::RG_FLOAT.ord() as u64) << ArrayFormat::CUSTOM0_SHIFT.ord();
    mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays).flags(ArrayFormat::from_ord(format)).done();
    mesh.upcast()
}

/// A grid of so many rings. All waters that hold it share it.
pub fn grid(levels: u32) -> Rc<Gd<Mesh>> {
    thread_local! {
        static GRIDS: Shared<u32, Gd<Mesh>> = Shared::default();
    }
    GRIDS.with(|grids| grids.get_or_make(levels, || Rc::new(upload(SurfaceMesh::grid(levels)))))
}

pub fn sheet(size: Vector2, cells: u32) -> Gd<Mesh> {
    let mut plane = PlaneMesh::new_gd();
    plane.set_size(size);
    plane.set_subdivide_width(cells as i32 - 1);
    plane.set_subdivide_depth(cells as i32 - 1);
    plane.upcast()
}
