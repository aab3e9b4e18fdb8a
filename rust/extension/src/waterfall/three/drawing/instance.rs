//! One draw call: copies of a fixed mesh in a 3D world.

use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::classes::{RenderingServer, ShaderMaterial};
use godot::prelude::*;

use crate::util::meshes;
use crate::waterfall::records::MeshInstances;

/// The shape of a mesh. Each vertex has the number of its strip in z, its step along that in y, and its side, -1 or 1,
/// in x. The UVs of a strip's first step go from -1 to 1.
pub struct Strips {
    pub count: i32,
    pub steps: i32,
}

pub struct Instance {
    copies: MeshInstances,
    instance: Rid,
}

impl Instance {
    pub fn new(strips: &Strips, scenario: Rid) -> Self {
        let (mut corners, mut indices) = (PackedVector3Array::new(), PackedInt32Array::new());
        for (strip, step) in (0..strips.count).flat_map(|strip| (0..=strips.steps).map(move |step| (strip, step))) {
            let first = corners.len() as i32;
            corners.extend([-1.0, 1.0].map(|side| Vector3::new(side, step as f32, strip as f32)));
            indices.extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner).into_iter().filter(|_| step < strips.steps));
        }
        let normals: PackedVector3Array = corners.as_slice().iter().map(|_| Vector3::UP).collect();
        let uvs: PackedVector2Array =
            corners.as_slice().iter().map(|it| Vector2::new(it.x, 2.0 * it.y - 1.0)).collect();
        let slots = [
            (ArrayType::VERTEX, corners.to_variant()),
            (ArrayType::NORMAL, normals.to_variant()),
            (ArrayType::TEX_UV, uvs.to_variant()),
            (ArrayType::INDEX, indices.to_variant()),
        ];
        let mesh = meshes::from_slots(PrimitiveType::TRIANGLES, &slots);
        let copies = MeshInstances::new(&mesh, TransformFormat::TRANSFORM_3D);
        let mut server = RenderingServer::singleton();
        let instance = server.instance_create2(copies.multimesh.get_rid(), scenario);
        server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
        server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, false);
        server.instance_set_visible(instance, false);
        Self { copies, instance }
    }

    pub fn count(&self) -> usize {
        self.copies.count()
    }

    pub fn set_count(&mut self, count: usize) {
        if (count == 0) != (self.count() == 0) {
            RenderingServer::singleton().instance_set_visible(self.instance, count > 0);
        }
        self.copies.set_count(count);
    }

    pub fn set_material(&self, material: &ShaderMaterial) {
        RenderingServer::singleton().instance_geometry_set_material_override(self.instance, material.get_rid());
    }

    pub fn set_position(&self, position: Vector3) {
        RenderingServer::singleton().instance_set_transform(self.instance, Transform3D::new(Basis::IDENTITY, position));
    }

    pub fn set_bounds(&mut self, bounds: Aabb) {
        let mut server = RenderingServer::singleton();
        self.copies.multimesh.set_custom_aabb(bounds);
        server.instance_set_custom_aabb(self.instance, bounds);
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}
