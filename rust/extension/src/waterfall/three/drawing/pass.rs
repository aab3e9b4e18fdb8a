//! The draw call of the strands or of the splashes of one style.

use godot::classes::ShaderMaterial;
use godot::prelude::*;
use setpiece_waterfall::Look;

use super::instance::{Instance, Strips};
use super::layers::Layers;
use crate::util::shaders;
use crate::waterfall::style;

pub struct Pass<const VECTORS: usize> {
    pub layers: Layers<VECTORS>,
    pub instance: Instance,
    pub material: Gd<ShaderMaterial>,
    shader: &'static str,
    names: [StringName; 3],
}

impl<const VECTORS: usize> Pass<VECTORS> {
    pub fn new(shader: &'static str, strips: &Strips, scenario: Rid, priority: i32) -> Self {
        let mut material = ShaderMaterial::new_gd();
        material.set_render_priority(priority);
        let names = ["clock", "phases", "ends"].map(StringName::from);
        Self { layers: Layers::new(), instance: Instance::new(strips, scenario), material, shader, names }
    }

    pub fn set_look(&mut self, look: &Look, before: Option<&Look>) {
        if before.is_none_or(|before| before.unshaded != look.unshaded) {
            self.material.set_shader(shaders::waterfall_variant(self.shader, look.unshaded).as_ref());
            self.material.set_shader_parameter("records", &self.layers.texture.to_variant());
            self.material.set_shader_parameter("sleeping_records", &self.layers.asleep.texture.to_variant());
            self.instance.set_material(&self.material);
        }
        style::uniforms(look).for_each(|(name, value)| self.material.set_shader_parameter(name, &value));
    }

    pub fn set_clock(&mut self, dt: f64, phases: Vector4) {
        self.material.set_shader_parameter(&self.names[0], &dt.to_variant());
        self.material.set_shader_parameter(&self.names[1], &phases.to_variant());
    }

    pub fn set_has_depth(&mut self, has_depth: bool) {
        self.material.set_shader_parameter("has_depth", &has_depth.to_variant());
    }

    pub fn upload(&mut self, layers: &[usize]) {
        let ends = self.layers.ends();
        self.layers.upload(layers);
        self.instance.set_count(ends[ends.len() - 1] + self.layers.asleep.records.count());
        let ends = Vector4i::from_array(ends.map(|end| end as i32));
        self.material.set_shader_parameter(&self.names[2], &ends.to_variant());
    }
}
