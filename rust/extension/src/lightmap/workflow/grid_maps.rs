//! A GridMap's baked meshes: its cells, joined and unwrapped, which a lightmap lights in their place.
//!
//! Godot makes them for a bake if there are none, stores them in the scene, and drops them when a cell is painted.
//! It keeps old ones after any other change.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault};

use fnv::FnvHasher;
use glam::{Vec2, Vec3};
use godot::classes::mesh::ArrayType;
use godot::classes::notify::Node3DNotification;
use godot::classes::{GridMap, Mesh};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::fingerprint::{Fingerprinter, to_text};
use super::triangles::triangles_of;

pub const BAKED_MESHES: &str = "baked_meshes";
/// The metadata of a baked mesh that tells it from any other unwrapping.
const CHECKSUM: &str = "setpiece_checksum";
/// With `mesh_library` and the cells, these decide where its triangles are.
const GEOMETRY: [&str; 6] =
    ["cell_size", "cell_scale", "cell_octant_size", "cell_center_x", "cell_center_y", "cell_center_z"];
/// Unwrapping may drop a triangle with an edge that is shorter than this, in metres.
const MIN_EDGE_LENGTH: f32 = 0.01;

fn hash(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<FnvHasher>::default().hash_one(value)
}

pub fn baked_meshes(grid: &Gd<GridMap>) -> Vec<Gd<Mesh>> {
    let meshes = grid.get(BAKED_MESHES).try_to::<VarArray>().unwrap_or_default();
    meshes.iter_shared().filter_map(|mesh| mesh.try_to().ok()).collect()
}

pub fn set_baked_meshes(grid: &mut Gd<GridMap>, meshes: &[Gd<Mesh>]) {
    grid.set(BAKED_MESHES, &meshes.iter().map(Gd::to_variant).collect::<VarArray>().to_variant());
    refresh_visibility(&mut grid.clone().upcast());
}

/// A hidden GridMap draws new baked meshes until it is told again.
pub fn refresh_visibility(grid: &mut Gd<Node3D>) {
    grid.notify(Node3DNotification::VISIBILITY_CHANGED);
}

/// `None` for a mesh that [`unwrap`] did not make.
pub fn checksum(mesh: &Gd<Mesh>) -> Option<Variant> {
    mesh.has_meta(CHECKSUM).then(|| mesh.get_meta(CHECKSUM))
}

/// Gives it new baked meshes. It must be in the tree.
pub fn unwrap(grid: &mut Gd<GridMap>, fingerprinter: &mut Fingerprinter) {
    grid.clear_baked_meshes();
    grid.get_bake_meshes();
    refresh_visibility(&mut grid.clone().upcast());
    for mut mesh in baked_meshes(grid) {
        let surface = |at| {
            (mesh.surface_get_arrays(at).hash_u32(), fingerprinter.value(&mesh.surface_get_material(at).to_variant()))
        };
        let surfaces: Vec<_> = (0..mesh.get_surface_count()).map(surface).collect();
        mesh.set_meta(CHECKSUM, &format!("{:x}", hash(surfaces)).to_variant());
    }
}

/// Whether `meshes` are unwrapped, and have the triangles and materials of its cells. It reads them back from the GPU.
pub fn is_made_of(grid: &Gd<GridMap>, meshes: &[Gd<Mesh>], fingerprinter: &mut Fingerprinter) -> bool {
    if meshes.is_empty() {
        return used_items(grid).is_empty();
    }
    let mut copy = GridMap::new_alloc();
    GEOMETRY.into_iter().chain(["mesh_library", "data"]).for_each(|name| copy.set(name, &grid.get(name)));
    copy.make_baked_meshes();
    let wanted = triangles(&baked_meshes(&copy), fingerprinter);
    copy.free();
    let present = triangles(meshes, fingerprinter);
    meshes.iter().all(|mesh| mesh.get_lightmap_size_hint() != Vector2i::ZERO)
        && present.keys().all(|triangle| wanted.contains_key(triangle))
        && wanted
            .iter()
            .all(|(triangle, shortest_edge)| *shortest_edge < MIN_EDGE_LENGTH || present.contains_key(triangle))
}

/// Each triangle's shortest edge, by a hash of its material, corners and texture coordinates.
fn triangles(meshes: &[Gd<Mesh>], fingerprinter: &mut Fingerprinter) -> FxHashMap<u64, f32> {
    let mut triangles = FxHashMap::default();
    for (mesh, surface) in meshes.iter().flat_map(|mesh| (0..mesh.get_surface_count()).map(move |at| (mesh, at))) {
        let material = hash(fingerprinter.value(&mesh.surface_get_material(surface).to_variant()));
        // Adding zero makes -0 into 0.
        let corner = |(point, uv): (Vec3, Vec2)| {
            (point, [point.x, point.y, point.z, uv.x, uv.y].map(|number| (number + 0.0).to_bits()))
        };
        for triangle in triangles_of(mesh, surface, ArrayType::TEX_UV) {
            let mut corners = triangle.map(corner);
            corners.sort_by_key(|(_, bits)| *bits);
            let [a, b, c] = corners.map(|(point, _)| point);
            let shortest_edge = a.distance(b).min(b.distance(c)).min(c.distance(a));
            triangles.insert(hash((material, corners.map(|(_, bits)| bits))), shortest_edge);
        }
    }
    triangles
}

/// Three numbers for each cell, in the order of their places. The last has the item in its low 16 bits.
pub fn cells(grid: &Node) -> Vec<[i32; 3]> {
    let data = grid.get("data").try_to::<VarDictionary>().unwrap_or_default();
    let mut cells = crate::util::convert::field::<PackedInt32Array>(&data, "cells").as_slice().as_chunks().0.to_vec();
    cells.sort_unstable();
    cells
}

/// The library's meshes that its cells show.
fn used_items(grid: &Gd<GridMap>) -> Vec<Gd<Mesh>> {
    let Some(library) = grid.get_mesh_library() else { return Vec::new() };
    let used: BTreeSet<i32> = cells(grid).iter().map(|[.., cell]| cell & 0xFFFF).collect();
    let items = library.get_item_list();
    items.as_slice().iter().filter(|item| used.contains(item)).filter_map(|item| library.get_item_mesh(*item)).collect()
}

/// For a fingerprint: all that its bake depends on but its cells and its place.
pub fn describe(grid: &Gd<GridMap>, fingerprinter: &mut Fingerprinter) -> String {
    let mut text = GEOMETRY.map(|name| to_text(&grid.get(name))).concat();
    for item in used_items(grid) {
        text += &fingerprinter.shape(&item);
        text.extend(
            (0..item.get_surface_count()).map(|at| fingerprinter.value(&item.surface_get_material(at).to_variant())),
        );
    }
    for mesh in baked_meshes(grid) {
        text += &checksum(&mesh).map_or_else(|| fingerprinter.shape(&mesh), |checksum| checksum.to_string());
    }
    text
}

/// Whether its baked meshes are gone, or are newer than any fingerprint that does not describe them.
pub fn lacks_older_meshes(grid: &Gd<GridMap>) -> bool {
    match baked_meshes(grid).first() {
        Some(mesh) => checksum(mesh).is_some(),
        None => !used_items(grid).is_empty(),
    }
}
