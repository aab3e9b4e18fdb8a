//! One draw call: copies of a fixed mesh in a 3D world.

use godot::classes::RenderingServer;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::prelude::*;

use crate::waterfall::presets::Look;
use crate::waterfall::records::Records;
use crate::{meshes, shaders};

/// The shape of a pass's mesh. Each vertex has the number of its strip in z, its step along that in y, and its side,
/// -1 or 1, in x.
pub struct Strips {
    pub count: i32,
    pub steps: i32,
}

pub struct Pass<const TEXELS: usize> {
    pub records: Records<TEXELS>,
    shader: &'static str,
    instance: Rid,
    clock_names: [StringName; 2],
}

impl<const TEXELS: usize> Pass<TEXELS> {
    pub fn new(shader: &'static str, strips: &Strips, scenario: Rid, priority: i32) -> Self {
        let (mut corners, mut indices) = (PackedVector3Array::new(), PackedInt32Array::new());
        for (strip, step) in (0..strips.count).flat_map(|strip| (0..=strips.steps).map(move |step| (strip, step))) {
            let first = corners.len() as i32;
            corners.extend([-1.0, 1.0].map(|side| Vector3::new(side, step as f32, strip as f32)));
            indices.extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner).into_iter().filter(|_| step < strips.steps));
        }
        let normals: PackedVector3Array = corners.as_slice().iter().map(|_| Vector3::UP).collect();
        let slots = [
            (ArrayType::VERTEX, corners.to_variant()),
            (ArrayType::NORMAL, normals.to_variant()),
            (ArrayType::INDEX, indices.to_variant()),
        ];
        let mut records =
            Records::new(&meshes::from_slots(PrimitiveType::TRIANGLES, &slots), TransformFormat::TRANSFORM_3D, 1);
        records.material.set_render_priority(priority);

        let mut server = RenderingServer::singleton();
        let instance = server.instance_create2(records.multimesh.get_rid(), scenario);
        server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
        server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, false);
        server.instance_set_visible(instance, false);
        Self { records, shader, instance, clock_names: ["clock".into(), "phases".into()] }
    }

    pub fn set_look(&mut self, look: &Look, before: Option<&Look>) {
        if before.is_none_or(|before| before.unshaded != look.unshaded) {
            let mode = if look.unshaded { "render_mode unshaded;" } else { "" };
            self.records.set_shader(&shaders::variant("spatial", self.shader, mode));
            let material = self.records.material.get_rid();
            RenderingServer::singleton().instance_geometry_set_material_override(self.instance, material);
        }
        look.uniforms().for_each(|(name, value)| self.records.material.set_shader_parameter(name, &value));
    }

    pub fn set_clock(&mut self, seconds: f64, phases: Vector4) {
        self.records.material.set_shader_parameter(&self.clock_names[0], &seconds.to_variant());
        self.records.material.set_shader_parameter(&self.clock_names[1], &phases.to_variant());
    }

    pub fn upload(&mut self) {
        let was_empty = self.records.is_empty();
        self.records.upload();
        if self.records.is_empty() != was_empty {
            RenderingServer::singleton().instance_set_visible(self.instance, was_empty);
        }
    }

    pub fn place(&mut self, bounds: Aabb, is_probe_lit: bool) {
        let mut server = RenderingServer::singleton();
        self.records.multimesh.set_custom_aabb(bounds);
        server.instance_set_custom_aabb(self.instance, bounds);
        server.instance_geometry_set_flag(self.instance, InstanceFlags::USE_DYNAMIC_GI, is_probe_lit);
    }
}

impl<const TEXELS: usize> Drop for Pass<TEXELS> {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}
