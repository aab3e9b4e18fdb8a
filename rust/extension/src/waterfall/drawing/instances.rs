//! Any number of copies of one fixed strip, which a shader shapes from a texture of numbers.
//!
//! A texture holds them because a MultiMesh's own custom data has only half precision on Compatibility.

use glam::Vec4;
use godot::classes::image::Format;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Image, ImageTexture, MultiMesh, RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;

use super::Layer;
use crate::meshes;

/// Four texels. Each shader says what they mean.
pub type Instance = [Vec4; 4];

/// Matches `INSTANCES_PER_ROW` in waterfall.gdshaderinc.
const INSTANCES_PER_ROW: usize = 64;
/// Puts the water in front of the canvas's own items of the same z index.
const DRAW_INDEX: i32 = 1 << 24;
/// The item is never culled: the shaders place the instances.
const EVERYWHERE: Rect2 = Rect2::new(Vector2::splat(-1e7), Vector2::splat(2e7));

pub struct Instances {
    /// What the next upload shows.
    pub pending: Vec<Instance>,
    item: Rid,
    material: Gd<ShaderMaterial>,
    multimesh: Gd<MultiMesh>,
    texture: Gd<ImageTexture>,
    /// How many times the whole list is drawn.
    passes: usize,
    count: usize,
    capacity: usize,
    clock_name: StringName,
}

impl Instances {
    pub fn new(steps: u16, passes: usize, layer: &Layer, order: i32) -> Self {
        let (material, texture) = (ShaderMaterial::new_gd(), ImageTexture::new_gd());
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_mesh(&strip(steps));

        let mut server = RenderingServer::singleton();
        let item = server.canvas_item_create();
        server.canvas_item_set_parent(item, layer.canvas);
        server.canvas_item_set_z_index(item, layer.z_index.clamp(-4096, 4096));
        server.canvas_item_set_draw_index(item, DRAW_INDEX + order);
        server.canvas_item_set_custom_rect_ex(item, true).rect(EVERYWHERE).done();
        server.canvas_item_set_visible(item, false);
        let (pending, clock_name) = (Vec::new(), "clock".into());
        Self { pending, item, material, multimesh, texture, passes, count: 0, capacity: 0, clock_name }
    }

    pub fn set_shader(&mut self, shader: &Gd<Shader>, reads_screen: bool) {
        self.material.set_shader(shader);
        self.set_uniform("instances", &self.texture.to_variant());
        self.set_uniform("count", &(self.count as i32).to_variant());
        let mut server = RenderingServer::singleton();
        server.canvas_item_set_material(self.item, self.material.get_rid());
        // By itself the engine copies the screen only for the first item of a frame that reads it.
        server.canvas_item_set_copy_to_backbuffer(self.item, reads_screen, Rect2::default());
    }

    pub fn set_uniform(&mut self, name: &str, value: &Variant) {
        self.material.set_shader_parameter(name, value);
    }

    pub fn set_clock(&mut self, seconds: f64) {
        self.material.set_shader_parameter(&self.clock_name, &seconds.to_variant());
    }

    pub fn upload(&mut self) {
        let count = self.pending.len();
        let resizes = count > self.capacity || (count > 0 && count + 4 * INSTANCES_PER_ROW < self.capacity / 2);
        if resizes {
            self.resize((count + count / 4).next_multiple_of(INSTANCES_PER_ROW));
        }
        if std::mem::replace(&mut self.count, count) != count || resizes {
            RenderingServer::singleton().canvas_item_set_visible(self.item, count > 0);
            self.multimesh.set_visible_instance_count((self.passes * count) as i32);
            self.set_uniform("count", &(count as i32).to_variant());
        }
        if count == 0 {
            return;
        }
        self.pending.resize(self.capacity, Instance::default());
        let bytes = PackedByteArray::from(bytemuck::cast_slice::<_, u8>(&self.pending));
        self.pending.clear();
        let (width, height) = (4 * INSTANCES_PER_ROW as i32, (self.capacity / INSTANCES_PER_ROW) as i32);
        let Some(image) = Image::create_from_data(width, height, false, Format::RGBAF, &bytes) else { return };
        if resizes { self.texture.set_image(&image) } else { self.texture.update(&image) }
    }

    fn resize(&mut self, capacity: usize) {
        const IDENTITY: [f32; 8] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0];
        self.multimesh.set_visible_instance_count(0);
        self.multimesh.set_instance_count((self.passes * capacity) as i32);
        self.multimesh.set_buffer(&IDENTITY.repeat(self.passes * capacity).into());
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
    meshes::from_slots(PrimitiveType::TRIANGLE_STRIP, &[(ArrayType::VERTEX, corners.to_variant())])
}
