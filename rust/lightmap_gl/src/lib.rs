//! Fills a lightmap atlas by drawing into its layers, for Godot's Compatibility renderer.
//!
//! # Method
//!
//! That renderer has no compute shaders, and cannot draw into a texture array. So this crate borrows the OpenGL context
//! that is current, draws one instanced quad for each cell of a [`Run`], and puts the context's state back.
//! OpenGL checks the names that it is given, and reads only slices of the size that it is told. Its sums are tested inside Godot.
//!
//! # Example
//!
//! Where no context is current there is no program, and the caller shows one state alone.
//!
//! ```
//! // SAFETY: no program comes of it.
//! assert!(unsafe { setpiece_lightmap_gl::GlProgram::compile() }.is_none());
//! ```

#![warn(missing_docs)]
#![allow(unsafe_code, reason = "OpenGL needs a current context, which the caller of `GlProgram::compile` promises")]

mod context;

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Weak};

use glam::Vec4;
use glow::HasContext;
use setpiece_lightmap::{AtlasTarget, Job, Pass, Run, SOURCES_PER_PASS, TABLE_WIDTH, opengl_shaders};

const ATTACHMENTS: [u32; 4] =
    [glow::COLOR_ATTACHMENT0, glow::COLOR_ATTACHMENT1, glow::COLOR_ATTACHMENT2, glow::COLOR_ATTACHMENT3];

/// The compiled shaders, and the OpenGL objects that drawing with them needs.
pub struct GlProgram {
    gl: glow::Context,
    _library: libloading::Library,
    program: glow::Program,
    framebuffer: glow::Framebuffer,
    no_vertices: glow::VertexArray,
    linear: glow::Sampler,
    /// By an atlas's key: the table of its repeated job.
    tables: HashMap<u64, (glow::Texture, Weak<Job>)>,
}

impl GlProgram {
    /// Compiles the shaders. `None` if no context is current, or it cannot draw into half floats.
    ///
    /// # Safety
    /// The program must be used and dropped only on this thread, while the same context is current.
    pub unsafe fn compile() -> Option<Self> {
        let (gl, _library) = context::current()?;
        let has = |extension: &str| gl.supported_extensions().contains(extension);
        let is_embedded = gl.version().is_embedded;
        if is_embedded && !has("GL_EXT_color_buffer_half_float") && !has("GL_EXT_color_buffer_float") {
            return None;
        }
        unsafe {
            let program = gl.create_program().ok()?;
            let version = if is_embedded { "300 es" } else { "330" };
            for (stage, source) in [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(opengl_shaders(version))
            {
                let shader = gl.create_shader(stage).ok()?;
                gl.shader_source(shader, &source);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                gl.delete_program(program);
                return None;
            }
            let linear = gl.create_sampler().ok()?;
            gl.sampler_parameter_i32(linear, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
            for axis in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T] {
                gl.sampler_parameter_i32(linear, axis, glow::CLAMP_TO_EDGE as i32);
            }
            let (framebuffer, no_vertices) = (gl.create_framebuffer().ok()?, gl.create_vertex_array().ok()?);
            Some(Self { gl, _library, program, framebuffer, no_vertices, linear, tables: HashMap::new() })
        }
    }

    /// Draws a run into the atlases of `target`, which the caller knows by `key`. `name` gives OpenGL's name for a texture.
    pub fn fill<T: Copy>(&mut self, target: &AtlasTarget<T>, key: u64, run: &Run, name: impl Fn(T) -> u32) {
        let name_of = |texture| NonZeroU32::new(name(texture)).map(glow::NativeTexture);
        let kept = self.tables.get(&key).filter(|(_, job)| run.is_repeated && job.as_ptr() == Arc::as_ptr(&run.job));
        let (gl, kept) = (&self.gl, kept.map(|(table, _)| *table));
        let max_sources = run.job.passes.iter().map(|pass| pass.textures.len()).max().unwrap_or(0);
        let layers = target.content.layers_per_slice() as usize;
        unsafe {
            let Some(table) = kept.or_else(|| gl.create_texture().ok()) else { return };
            context::with_saved_state(gl, 2 + max_sources as u32, || {
                gl.use_program(Some(self.program));
                gl.bind_vertex_array(Some(self.no_vertices));
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(self.framebuffer));
                gl.draw_buffers(&ATTACHMENTS[..layers]);
                gl.viewport(0, 0, target.size.x as i32, target.size.y as i32);
                gl.active_texture(glow::TEXTURE0);
                gl.bind_texture(glow::TEXTURE_2D, Some(table));
                if kept.is_none() {
                    let rows = run.job.table.len().div_ceil(TABLE_WIDTH).max(1) as i32;
                    let (format, data) = (glow::RGBA32F as i32, glow::PixelUnpackData::Slice(None));
                    gl.tex_image_2d(
                        glow::TEXTURE_2D,
                        0,
                        format,
                        TABLE_WIDTH as i32,
                        rows,
                        0,
                        glow::RGBA,
                        glow::FLOAT,
                        data,
                    );
                    for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                        gl.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32);
                    }
                    self.write_table(&run.job.table);
                }
                self.write_table(&run.weights);
                gl.uniform_2_f32(self.uniform("atlas_size").as_ref(), target.size.x as f32, target.size.y as f32);
                gl.uniform_1_i32(self.uniform("is_directional").as_ref(), (layers > 1).into());
                run.job.passes.iter().for_each(|pass| self.draw_pass(target, pass, name_of));
                // An attachment would keep a freed atlas in memory.
                for attachment in &ATTACHMENTS[..layers] {
                    gl.framebuffer_texture_layer(glow::DRAW_FRAMEBUFFER, *attachment, None, 0, 0);
                }
            });
            if !run.is_repeated {
                self.gl.delete_texture(table);
            } else if kept.is_none() {
                self.forget(key);
                self.tables.insert(key, (table, Arc::downgrade(&run.job)));
            }
        }
    }

    /// Frees what is kept for the atlas of this key.
    pub fn forget(&mut self, key: u64) {
        self.tables.remove(&key).into_iter().for_each(|(table, _)| unsafe { self.gl.delete_texture(table) });
    }

    /// Writes the start of the table that is bound.
    fn write_table(&self, vectors: &[Vec4]) {
        for (y, row) in (0..).zip(vectors.chunks(TABLE_WIDTH)) {
            let data = glow::PixelUnpackData::Slice(Some(bytemuck::cast_slice(row)));
            unsafe {
                self.gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, y, row.len() as i32, 1, glow::RGBA, glow::FLOAT, data)
            };
        }
    }

    fn draw_pass<T: Copy>(&self, target: &AtlasTarget<T>, pass: &Pass, name_of: impl Fn(T) -> Option<glow::Texture>) {
        let gl = &self.gl;
        let earlier = pass.earlier.map_or(target.textures[0], |earlier| target.atlas(earlier));
        let textures =
            [earlier].into_iter().chain(pass.textures.iter().map(|texture| target.textures[*texture as usize]));
        // A slot that is not read shares the unit of the earlier atlas.
        let units: [i32; SOURCES_PER_PASS] =
            std::array::from_fn(|slot| if slot < pass.textures.len() { 2 + slot as i32 } else { 1 });
        unsafe {
            for (unit, texture) in (1..).zip(textures) {
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(glow::TEXTURE_2D_ARRAY, name_of(texture));
                gl.bind_sampler(unit, Some(self.linear));
            }
            gl.uniform_1_i32(self.uniform("earlier").as_ref(), 1);
            gl.uniform_1_i32_slice(self.uniform("sources").as_ref(), &units);
            let (atlas, first_row) = (name_of(target.atlas(pass.target)), self.uniform("first_row"));
            for (first_layer, rows) in &pass.slices {
                for (layer, attachment) in
                    (*first_layer..first_layer + target.content.layers_per_slice()).zip(ATTACHMENTS)
                {
                    gl.framebuffer_texture_layer(glow::DRAW_FRAMEBUFFER, attachment, atlas, 0, layer as i32);
                }
                gl.uniform_1_i32(first_row.as_ref(), pass.row_index(rows.start) as i32);
                gl.draw_arrays_instanced(glow::TRIANGLE_STRIP, 0, 4, rows.len() as i32);
            }
        }
    }

    fn uniform(&self, name: &str) -> Option<glow::UniformLocation> {
        unsafe { self.gl.get_uniform_location(self.program, name) }
    }
}

impl Drop for GlProgram {
    fn drop(&mut self) {
        unsafe {
            self.tables.values().for_each(|(table, _)| self.gl.delete_texture(*table));
            self.gl.delete_program(self.program);
            self.gl.delete_framebuffer(self.framebuffer);
            self.gl.delete_vertex_array(self.no_vertices);
            self.gl.delete_sampler(self.linear);
        }
    }
}
