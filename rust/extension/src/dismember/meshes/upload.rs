//! Makes an ArrayMesh of a cut mesh, in the form that mesh files have: buffers that are only copied.

use glam::Vec3;
use godot::classes::mesh::{ArrayFormat, PrimitiveType};
use godot::classes::{ArrayMesh, Material, Mesh};
use godot::prelude::*;
use setpiece_dismember::{MeshSurface, Packing, SkinnedMesh, cap_flags};

use super::source_mesh::SourceMesh;
use crate::util::convert::ToEngine;

/// The materials of a mesh's cut faces.
pub enum Caps {
    /// One for all.
    Uniform(Gd<Material>),
    /// One for flesh. Clothes, hair and props have their own, which are listed by surface.
    Layered(Option<Gd<Material>>, Vec<Option<Gd<Material>>>),
}

/// A mesh with no surfaces, and the source's blend shapes.
fn blank(source: &SourceMesh) -> Gd<ArrayMesh> {
    let mut mesh = ArrayMesh::new_gd();
    if let Ok(original) = source.mesh.clone().try_cast::<ArrayMesh>() {
        (0..original.get_blend_shape_count())
            .for_each(|shape| mesh.add_blend_shape(&original.get_blend_shape_name(shape)));
        mesh.set_blend_shape_mode(original.get_blend_shape_mode());
        if original.get_custom_aabb().has_volume() {
            mesh.set_custom_aabb(original.get_custom_aabb());
        }
    }
    mesh
}

/// The mesh of a decal on the source.
pub fn decal(source: &SourceMesh, surface: &MeshSurface) -> Gd<Mesh> {
    let mut mesh = blank(source);
    let surface = describe(surface, cap_flags(surface.format(), source.formats[0]), &GString::new(), None);
    mesh.set("_surfaces", &varray![&surface].to_variant());
    mesh.upcast()
}

/// A mesh with the `slots` of the source's surfaces as `cut` has them, and then the caps if there are materials for them.
pub fn build(source: &SourceMesh, cut: &SkinnedMesh, slots: &[usize], caps: Option<&Caps>) -> Gd<Mesh> {
    let (mut mesh, original) = (blank(source), source.mesh.clone().try_cast::<ArrayMesh>().ok());
    let mut surfaces: Vec<VarDictionary> = Vec::new();
    for &slot in slots {
        let name = original.as_ref().map(|original| original.surface_get_name(slot as i32)).unwrap_or_default();
        let material = source.mesh.surface_get_material(slot as i32);
        surfaces.push(describe(&cut.surfaces[slot], source.formats[slot], &name, material.as_ref()));
    }
    let mut add_cap = |cap: &MeshSurface, material: Option<&Gd<Material>>| {
        surfaces.push(describe(cap, cap_flags(cap.format(), source.formats[0]), &"cap".into(), material));
    };
    match caps.filter(|_| !cut.cap().is_empty()) {
        Some(Caps::Uniform(material)) => add_cap(cut.cap(), Some(material)),
        Some(Caps::Layered(flesh, own)) => {
            for (cover, cap) in cut.cap().by_filling() {
                add_cap(&cap, cover.map_or(flesh.as_ref(), |surface| own.get(surface)?.as_ref()));
            }
        }
        None => {}
    }
    // A surface with no triangles would else stretch the mesh's bounds to the origin.
    let bounded = surfaces.iter().find(|surface| surface.contains_key("bone_aabbs")).cloned();
    for surface in surfaces.iter_mut().filter(|surface| !surface.contains_key("bone_aabbs")) {
        for (key, value) in
            ["aabb", "bone_aabbs"].into_iter().filter_map(|key| Some((key, bounded.as_ref()?.get(key)?)))
        {
            surface.set(key, &value);
        }
    }
    mesh.set("_surfaces", &surfaces.iter().map(ToGodot::to_variant).collect::<VarArray>().to_variant());
    mesh.upcast()
}

/// A surface with no triangles gets one of no area, so that later surfaces keep their numbers.
fn describe(surface: &MeshSurface, flags: u64, name: &GString, material: Option<&Gd<Material>>) -> VarDictionary {
    let packing = Packing::new(surface);
    let mut lods = packing.lods().map(|(lod, edge_length, count)| {
        let mut indices = zeroes(count * packing.index_size());
        packing.write_indices(lod, indices.as_mut_slice());
        (edge_length, indices)
    });
    let indices = lods.next().map_or_else(|| zeroes(3 * packing.index_size()), |(_, indices)| indices);
    let coarser: VarArray = lods.flat_map(|(length, indices)| [length.to_variant(), indices.to_variant()]).collect();
    let bounds = packing.bind_bounds();
    let whole = bounds.iter().flatten().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let to_box = |[min, max]: [Vec3; 2]| Aabb::new(min.to_engine(), (max - min).max(Vec3::splat(1e-5)).to_engine());
    let mut description = vdict! {
        "format" => (flags | ArrayFormat::INDEX.ord()) as i64,
        "primitive" => PrimitiveType::TRIANGLES.ord(),
        "vertex_count" => packing.vertex_count() as i64,
        "vertex_data" => &joined(packing.vertex_data()),
        "attribute_data" => &joined(packing.attribute_data()),
        "skin_data" => &joined(packing.skin_data()),
        "blend_shapes" => &joined(packing.blend_shape_data()),
        "index_count" => (indices.len() / packing.index_size()) as i64,
        "index_data" => &indices,
        "lods" => &coarser,
        "aabb" => to_box(whole.unwrap_or_default()),
        "name" => name,
        "material" => &material.cloned().to_variant(),
    };
    if whole.is_some() {
        let unused = Aabb::new(Vector3::ZERO, -Vector3::ONE);
        let boxes: VarArray = bounds.iter().map(|corners| corners.map_or(unused, to_box).to_variant()).collect();
        description.set("bone_aabbs", &boxes);
    }
    description
}

fn zeroes(length: usize) -> PackedByteArray {
    let mut bytes = PackedByteArray::new();
    bytes.resize(length);
    bytes
}

fn joined<'a>(pieces: impl Iterator<Item = &'a [u8]> + Clone) -> PackedByteArray {
    let mut bytes = zeroes(pieces.clone().map(<[u8]>::len).sum());
    pieces.fold(bytes.as_mut_slice(), |rest, piece| {
        let (target, rest) = rest.split_at_mut(piece.len());
        target.copy_from_slice(piece);
        rest
    });
    bytes
}
