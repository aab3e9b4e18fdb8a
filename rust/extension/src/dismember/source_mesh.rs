//! A user's mesh in the cutter's form, read once and shared by every instance of it.

use std::rc::Rc;

use godot::classes::mesh::{ArrayFormat, PrimitiveType};
use godot::classes::{ArrayMesh, Material, Mesh};
use godot::prelude::*;
use setpiece_dismember::{Section, SkinnedMesh};

use super::layout::Layout;
use crate::meshes;
use crate::shared::Shared;

thread_local! {
    static SOURCES: Shared<InstanceId, SourceMesh> = Shared::default();
}

pub struct SourceMesh {
    pub mesh: Gd<Mesh>,
    pub whole: Rc<SkinnedMesh>,
    /// A skin needs at least this many binds to move it.
    pub bind_count: usize,
    layouts: Vec<Layout>,
}

impl SourceMesh {
    pub fn of(mesh: &Gd<Mesh>) -> Rc<Self> {
        SOURCES.with(|sources| sources.get_or_make(mesh.instance_id(), || Rc::new(Self::read(mesh))))
    }

    fn read(mesh: &Gd<Mesh>) -> Self {
        let shape_count = mesh.clone().try_cast::<ArrayMesh>().map_or(0, |mesh| mesh.get_blend_shape_count() as usize);
        let (layouts, surfaces): (Vec<Layout>, Vec<Section>) = (0..mesh.get_surface_count())
            .map(|index| {
                let shapes = if shape_count > 0 { mesh.surface_get_blend_shape_arrays(index) } else { Array::new() };
                Layout::read(meshes::read_surface(mesh, index), shapes.iter_shared())
            })
            .unzip();
        let binds = surfaces
            .iter()
            .flat_map(|section| (0..section.vertex_count() as u32).flat_map(|v| section.influences(v).iter()));
        let bind_count = binds.map(|(bind, _)| bind + 1).max().unwrap_or(0);
        Self { mesh: mesh.clone(), whole: Rc::new(SkinnedMesh::new(surfaces, shape_count)), bind_count, layouts }
    }

    pub fn is_skinned(&self) -> bool {
        self.layouts.iter().any(|layout| layout.weights_per_vertex > 0)
    }

    /// A new mesh for a cut of this one: the same surfaces in the same order, and then the cap.
    pub fn build(&self, cut: &SkinnedMesh, cap_material: &Gd<Material>) -> Gd<Mesh> {
        let mut mesh = ArrayMesh::new_gd();
        let original = self.mesh.clone().try_cast::<ArrayMesh>().ok();
        if let Some(original) = &original {
            (0..original.get_blend_shape_count())
                .for_each(|shape| mesh.add_blend_shape(&original.get_blend_shape_name(shape)));
            mesh.set_blend_shape_mode(original.get_blend_shape_mode());
            mesh.set_custom_aabb(original.get_custom_aabb());
        }
        for (index, (layout, section)) in (0..).zip(self.layouts.iter().zip(&cut.surfaces)) {
            // Three bits for the type of each of the four custom channels.
            let custom_types = 0o7777 << ArrayFormat::CUSTOM_BASE.ord();
            let flags = original.as_ref().map_or(0, |original| original.surface_get_format(index).ord() & custom_types);
            add_surface(&mut mesh, layout, section, flags, self.mesh.surface_get_material(index).as_ref());
            mesh.surface_set_name(
                index,
                &original.as_ref().map(|original| original.surface_get_name(index)).unwrap_or_default(),
            );
        }
        if !cut.cap.triangles.is_empty() {
            let weights_per_vertex = self.layouts.iter().map(|layout| layout.weights_per_vertex).max().unwrap_or(0);
            add_surface(
                &mut mesh,
                &Layout::of_cap(cut.blend_shape_count, weights_per_vertex),
                &cut.cap,
                0,
                Some(cap_material),
            );
            mesh.surface_set_name(self.layouts.len() as i32, "cap");
        }
        mesh.upcast()
    }
}

fn add_surface(
    mesh: &mut Gd<ArrayMesh>,
    layout: &Layout,
    section: &Section,
    flags: u64,
    material: Option<&Gd<Material>>,
) {
    let sheets = layout.write(section);
    let eight_weights = if layout.weights_per_vertex == 8 { ArrayFormat::FLAG_USE_8_BONE_WEIGHTS.ord() } else { 0 };
    let blend_shapes: Array<AnyArray> = sheets[1..].iter().map(|sheet| sheet.clone().upcast_any_array()).collect();
    mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &sheets[0])
        .blend_shapes(&blend_shapes)
        .flags(ArrayFormat::from_ord(flags | eight_weights))
        .done();
    let surface = mesh.get_surface_count() - 1;
    mesh.surface_set_material(surface, material);
}
