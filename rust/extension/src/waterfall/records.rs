//! Any number of copies of one fixed mesh, which a shader shapes from a texture of numbers.
//!
//! A texture holds them because a MultiMesh's own custom data has only half precision on Compatibility.

use glam::Vec4;
use godot::classes::image::Format;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{ArrayMesh, Image, ImageTexture, MultiMesh, Shader, ShaderMaterial};
use godot::prelude::*;

/// The texture's width, which the shaders know too.
const TEXELS_PER_ROW: usize = 256;
/// Room is made for so many at a time.
const BLOCK: usize = 64;

/// Each has `TEXELS` texels, and each shader says what they mean.
pub struct Records<const TEXELS: usize> {
    /// What the next upload shows.
    pub pending: Vec<[Vec4; TEXELS]>,
    pub material: Gd<ShaderMaterial>,
    pub multimesh: Gd<MultiMesh>,
    texture: Gd<ImageTexture>,
    /// How many times the whole list is drawn.
    passes: usize,
    count: usize,
    capacity: usize,
}

impl<const TEXELS: usize> Records<TEXELS> {
    pub fn new(mesh: &Gd<ArrayMesh>, format: TransformFormat, passes: usize) -> Self {
        let (material, texture, mut multimesh) =
            (ShaderMaterial::new_gd(), ImageTexture::new_gd(), MultiMesh::new_gd());
        multimesh.set_transform_format(format);
        multimesh.set_mesh(mesh);
        Self { pending: Vec::new(), material, multimesh, texture, passes, count: 0, capacity: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn set_shader(&mut self, shader: &Gd<Shader>) {
        self.material.set_shader(shader);
        self.material.set_shader_parameter("instances", &self.texture.to_variant());
        self.material.set_shader_parameter("count", &(self.count as i32).to_variant());
    }

    pub fn upload(&mut self) {
        let count = self.pending.len();
        let resizes = count > self.capacity || (count > 0 && count + 4 * BLOCK < self.capacity / 2);
        if resizes {
            self.resize((count + count / 4).next_multiple_of(BLOCK));
        }
        if std::mem::replace(&mut self.count, count) != count || resizes {
            self.multimesh.set_visible_instance_count((self.passes * count) as i32);
            self.material.set_shader_parameter("count", &(count as i32).to_variant());
        }
        if count == 0 {
            return;
        }
        let rows = (self.capacity * TEXELS).div_ceil(TEXELS_PER_ROW);
        let size = rows * TEXELS_PER_ROW * size_of::<Vec4>();
        self.pending.resize((rows * TEXELS_PER_ROW).div_ceil(TEXELS), [Vec4::ZERO; TEXELS]);
        let bytes = PackedByteArray::from(&bytemuck::cast_slice::<_, u8>(self.pending.as_flattened())[..size]);
        self.pending.clear();
        let Some(image) = Image::create_from_data(TEXELS_PER_ROW as i32, rows as i32, false, Format::RGBAF, &bytes)
        else {
            return;
        };
        if resizes { self.texture.set_image(&image) } else { self.texture.update(&image) }
    }

    fn resize(&mut self, capacity: usize) {
        const IDENTITY: [f32; 12] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
        let is_2d = self.multimesh.get_transform_format() == TransformFormat::TRANSFORM_2D;
        self.multimesh.set_visible_instance_count(0);
        self.multimesh.set_instance_count((self.passes * capacity) as i32);
        self.multimesh.set_buffer(&IDENTITY[..if is_2d { 8 } else { 12 }].repeat(self.passes * capacity).into());
        self.capacity = capacity;
    }
}
