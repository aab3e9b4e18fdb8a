//! A user's mesh in the cutter's form, read once and shared by every instance of it.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::mesh::{BlendShapeMode, PrimitiveType};
use godot::classes::{ArrayMesh, Material, Mesh, MeshInstance3D, RenderingServer};
use godot::prelude::*;
use setpiece_dismember::{MeshSurface, SkinnedMesh, StoredVertices, Vertices, stored_indices};

use crate::util::background::BackgroundTask;
use crate::util::connections::Connections;
use crate::util::convert::{ToGlam, field};
use crate::util::meshes;
use crate::util::shared::Shared;

thread_local! {
    static SOURCES: Shared<InstanceId, SourceMesh> = Shared::default();
}

pub struct SourceMesh {
    pub mesh: Gd<Mesh>,
    pub whole: BackgroundTask<Arc<SkinnedMesh>>,
    /// The engine's flags for each surface's vertices.
    pub formats: Vec<u64>,
    /// A skin needs at least this many binds to move it; 0 if it has no weights.
    pub bind_count: usize,
    /// Whether the mesh was edited since.
    is_outdated: Arc<AtomicBool>,
    _on_change: Connections,
}

/// A surface as the engine holds it.
struct Buffers {
    flags: u64,
    vertices: Vertices,
    primitive: PrimitiveType,
    /// Each level of detail's edge length and indices.
    lods: Vec<(f32, Vec<u8>)>,
}

impl SourceMesh {
    /// `None` if it is no 3D mesh.
    pub fn of(mesh: &Gd<Mesh>) -> Option<Rc<Self>> {
        SOURCES.with(|sources| {
            let key = mesh.instance_id();
            let known = sources.get(&key).filter(|source| !source.is_outdated());
            known.or_else(|| Some(sources.insert(key, Rc::new(Self::read(mesh)?))))
        })
    }

    /// What a node draws each of its surfaces with. The node's mesh has those in `slots`.
    pub fn materials_on(&self, node: &Gd<MeshInstance3D>, slots: &[usize]) -> Vec<Option<Gd<Material>>> {
        let material = |surface: usize| match slots.iter().position(|&slot| slot == surface) {
            Some(index) if (index as i32) < node.get_surface_override_material_count() => {
                node.get_active_material(index as i32)
            }
            _ => self.mesh.surface_get_material(surface as i32),
        };
        (0..self.formats.len()).map(material).collect()
    }

    pub fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed)
    }

    fn read(mesh: &Gd<Mesh>) -> Option<Self> {
        let surfaces = (0..mesh.get_surface_count()).map(|index| read_surface(mesh, index));
        let surfaces = surfaces.collect::<Option<Vec<Buffers>>>().filter(|surfaces| !surfaces.is_empty())?;
        let skinned = surfaces.iter().map(|surface| &surface.vertices).filter(|vertices| vertices.format.weights > 0);
        let binds =
            skinned.flat_map(|vertices| (0..vertices.count()).flat_map(|vertex| vertices.influences(vertex).iter()));
        let (is_outdated, mut on_change) = (Arc::<AtomicBool>::default(), Connections::default());
        let flag = Arc::clone(&is_outdated);
        on_change.add_sync(mesh, "changed", move || flag.store(true, Ordering::Relaxed));
        Some(Self {
            mesh: mesh.clone(),
            formats: surfaces.iter().map(|surface| surface.flags).collect(),
            bind_count: binds.map(|(bind, _)| bind + 1).max().unwrap_or(0),
            whole: BackgroundTask::new(|| {
                Arc::new(SkinnedMesh::new(surfaces.into_iter().map(Buffers::index).collect()))
            }),
            is_outdated,
            _on_change: on_change,
        })
    }
}

impl Buffers {
    fn index(self) -> MeshSurface {
        let count = self.vertices.count();
        let lods = self.lods.into_iter().map(|(edge_length, bytes)| {
            (edge_length, meshes::triangles(self.primitive, stored_indices(&bytes, count), count as u32))
        });
        MeshSurface::new(self.vertices, lods)
    }
}

fn bytes(surface: &VarDictionary, key: &str) -> Vec<u8> {
    field::<PackedByteArray>(surface, key).to_vec()
}

fn read_surface(mesh: &Gd<Mesh>, index: i32) -> Option<Buffers> {
    let stored = RenderingServer::singleton().mesh_get_surface(mesh.get_rid(), index);
    let primitive = PrimitiveType::try_from_ord(field(&stored, "primitive"))?;
    let bounds: Aabb = field(&stored, "aabb");
    let shaped = mesh.clone().try_cast::<ArrayMesh>().ok();
    let buffers = StoredVertices {
        flags: field::<i64>(&stored, "format") as u64,
        count: Some(field::<i64>(&stored, "vertex_count") as usize).filter(|&count| count > 0)?,
        vertex_data: bytes(&stored, "vertex_data"),
        attribute_data: bytes(&stored, "attribute_data"),
        skin_data: bytes(&stored, "skin_data"),
        blend_shape_data: bytes(&stored, "blend_shape_data"),
        blend_shapes: shaped.as_ref().map_or(0, |mesh| mesh.get_blend_shape_count() as usize),
        shapes_are_offsets: shaped.is_some_and(|mesh| mesh.get_blend_shape_mode() == BlendShapeMode::RELATIVE),
        origin: bounds.position.to_glam(),
        size: bounds.size.to_glam(),
        uv_scale: field::<Vector4>(&stored, "uv_scale").to_array().into(),
    };
    let (vertices, flags) = buffers.unpack()?;
    let coarser = stored.get("lods").and_then(|lods| lods.try_to::<VarArray>().ok()).unwrap_or_default();
    let coarser = coarser.iter_shared().filter_map(|lod| lod.try_to::<VarDictionary>().ok());
    let lods = [stored.clone()].into_iter().chain(coarser);
    Some(Buffers {
        flags,
        vertices,
        primitive,
        lods: lods.map(|lod| (field(&lod, "edge_length"), bytes(&lod, "index_data"))).collect(),
    })
}
