//! Any number of copies of one fixed strip, which a shader shapes from a texture of numbers.
//!
//! A texture holds them because a MultiMesh's own custom data has only half precision on Compatibility.

use glam::Vec4;
use godot::classes::image::Format;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Image, ImageTexture, MultiMesh, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use setpiece_waterfall::Bounds;

use super::batch::Layer;
use crate::convert::ToEngine;
use crate::{meshes, shaders};

/// Three texels. Each shader says what they mean.
pub type Instance = [Vec4; 3];

/// Matches `INSTANCES_PER_ROW` in waterfall.gdshaderinc.
const INSTANCES_PER_ROW: usize = 64;
/// Puts the water in front of the canvas's own items of the same z index.
const DRAW_INDEX: i32 = 1 << 24;

pub struct Instances {
    item: Rid,
    material: Gd<ShaderMaterial>,
    multimesh: Gd<MultiMesh>,
    texture: Gd<ImageTexture>,
    capacity: usize,
}

impl Instances {
    pub fn new(shader: &str, steps: u16, layer: &Layer, order: i32) -> Self {
        let (mut material, texture) = (shaders::material(shader), ImageTexture::new_gd());
        material.set_shader_parameter("instances", &texture.to_variant());
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_mesh(&strip(steps));

        let mut server = RenderingServer::singleton();
        let item = server.canvas_item_create();
        server.canvas_item_set_parent(item, layer.canvas);
        server.canvas_item_set_z_index(item, layer.z_index.clamp(-4096, 4096));
        server.canvas_item_set_draw_index(item, DRAW_INDEX + order);
        server.canvas_item_set_material(item, material.get_rid());
        Self { item, material, multimesh, texture, capacity: 0 }
    }

    pub fn set_uniform(&mut self, name: &str, value: impl ToGodot) {
        self.material.set_shader_parameter(name, &value.to_variant());
    }

    pub fn show(&mut self, instances: &[Instance], bounds: Bounds) {
        let mut server = RenderingServer::singleton();
        server.canvas_item_set_visible(self.item, !instances.is_empty());
        if instances.is_empty() {
            return;
        }
        let grows = instances.len() > self.capacity;
        if grows {
            self.grow(instances.len().next_power_of_two().max(INSTANCES_PER_ROW));
        }
        let mut bytes = PackedByteArray::new();
        bytes.resize(self.capacity * size_of::<Instance>());
        for (texel, value) in bytes.as_mut_slice().as_chunks_mut::<16>().0.iter_mut().zip(instances.as_flattened()) {
            texel.copy_from_slice(value.to_array().map(f32::to_le_bytes).as_flattened());
        }
        let (width, height) = (3 * INSTANCES_PER_ROW as i32, (self.capacity / INSTANCES_PER_ROW) as i32);
        let Some(image) = Image::create_from_data(width, height, false, Format::RGBAF, &bytes) else { return };
        if grows {
            self.texture.set_image(&image)
        } else {
            self.texture.update(&image)
        }
        self.multimesh.set_visible_instance_count(instances.len() as i32);
        let rect = Rect2::from_position_end(bounds.min.to_engine(), bounds.max.to_engine());
        server.canvas_item_set_custom_rect_ex(self.item, true).rect(rect).done();
    }

    fn grow(&mut self, capacity: usize) {
        const IDENTITY: [f32; 8] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0];
        self.multimesh.set_instance_count(capacity as i32);
        self.multimesh.set_buffer(&IDENTITY.repeat(capacity).into());
        if std::mem::replace(&mut self.capacity, capacity) == 0 {
            RenderingServer::singleton().canvas_item_add_multimesh(self.item, self.multimesh.get_rid());
        }
    }
}

impl Drop for Instances {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.item);
    }
}

/// The unit square, in `steps` pieces along y.
fn strip(steps: u16) -> Gd<ArrayMesh> {
    let row = |step: u16| [0.0, 1.0].map(|x| Vector2::new(x, f32::from(step) / f32::from(steps)));
    let corners: PackedVector2Array = (0..=steps).flat_map(row).collect();
    let mut arrays = meshes::empty_arrays();
    arrays.set(ArrayType::VERTEX.ord() as usize, &corners.to_variant());
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLE_STRIP, &arrays);
    mesh
}
