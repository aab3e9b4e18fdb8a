//! Sums lightmap atlases on the GPU. All of its work runs on the render thread.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::Vec3;
use godot::classes::rendering_device::{DataFormat, ShaderStage, TextureType, TextureUsageBits, UniformType};
use godot::classes::{
    RdSamplerState, RdShaderSource, RdTextureFormat, RdTextureView, RdUniform, RenderingDevice, RenderingServer,
    UniformSetCacheRd,
};
use godot::prelude::*;

use super::bake::Bake;

/// Built in, because Godot can import a compute shader only with a GPU, and exports drop the source.
const SHADER: &str = include_str!("../../../../shaders/lightmap_mix.comp");
/// These two match the shader.
const SOURCES_PER_PASS: usize = 4;
const GROUP_SIZE: u32 = 8;

pub struct Mixer {
    atlas: Arc<Mutex<Option<Atlas>>>,
    /// For each state, its textures.
    sources: Vec<Vec<Rid>>,
}

/// The blended atlas.
struct Atlas {
    program: Arc<Program>,
    image: Rid,
    /// The same image as the RenderingServer knows it.
    texture: Rid,
    size: [u32; 2],
    /// For each of a state's textures, its number of layers.
    layers: Vec<u32>,
    is_directional: bool,
}

struct Program {
    shader: Rid,
    pipeline: Rid,
    sampler: Rid,
}

fn device() -> Option<Gd<RenderingDevice>> {
    RenderingServer::singleton().get_rendering_device()
}

impl Mixer {
    /// Gives `lightmap` an atlas of its own. `None` where the renderer has no compute shaders.
    pub fn new(lightmap: Rid, bakes: &[Bake]) -> Option<Self> {
        device()?;
        let first = bakes.first()?;
        let size = [first.textures[0].get_width() as u32, first.textures[0].get_height() as u32];
        let layers: Vec<u32> = first.textures.iter().map(|texture| texture.get_layers() as u32).collect();
        let is_directional = first.is_directional();
        let sources =
            bakes.iter().map(|bake| bake.textures.iter().map(|texture| texture.get_rid()).collect()).collect();
        let mixer = Self { atlas: Arc::default(), sources };
        mixer.on_render_thread(move |atlas| {
            *atlas = Atlas::new(size, layers.clone(), is_directional);
            if let Some(atlas) = atlas {
                RenderingServer::singleton().lightmap_set_textures(lightmap, atlas.texture, is_directional);
            }
        });
        Some(mixer)
    }

    /// Each weight is one for red, green and blue. States of zero weight are not read.
    pub fn mix(&self, weights: &[Vec3]) {
        let weighted = self.sources.iter().cloned().zip(weights.iter().copied());
        let mut sources: Vec<_> = weighted.filter(|(_, weight)| *weight != Vec3::ZERO).collect();
        if sources.is_empty() {
            sources.push((self.sources[0].clone(), Vec3::ZERO));
        }
        self.on_render_thread(move |atlas| atlas.iter().for_each(|atlas| atlas.mix(&sources)));
    }

    fn on_render_thread(&self, work: impl Fn(&mut Option<Atlas>) + Send + Sync + 'static) {
        let atlas = Arc::clone(&self.atlas);
        let job = Callable::from_sync_fn("mix lightmaps", move |_| {
            work(&mut atlas.lock().unwrap_or_else(PoisonError::into_inner))
        });
        RenderingServer::singleton().call_on_render_thread(&job);
    }
}

impl Drop for Mixer {
    fn drop(&mut self) {
        self.on_render_thread(|atlas| *atlas = None);
    }
}

impl Atlas {
    fn new(size: [u32; 2], layers: Vec<u32>, is_directional: bool) -> Option<Self> {
        let program = Program::shared()?;
        let mut format = RdTextureFormat::new_gd();
        format.set_texture_type(TextureType::TYPE_2D_ARRAY);
        format.set_format(DataFormat::R16G16B16A16_SFLOAT);
        format.set_width(size[0]);
        format.set_height(size[1]);
        // The RenderingServer refuses an array of one layer.
        format.set_array_layers(layers.iter().sum::<u32>().max(2));
        format.set_usage_bits(
            TextureUsageBits::SAMPLING_BIT | TextureUsageBits::STORAGE_BIT | TextureUsageBits::CAN_COPY_FROM_BIT,
        );
        let image = Some(device()?.texture_create(&format, &RdTextureView::new_gd())).filter(Rid::is_valid)?;
        let texture = RenderingServer::singleton().texture_rd_create(image);
        Some(Self { program, image, texture, size, layers, is_directional })
    }

    fn mix(&self, sources: &[(Vec<Rid>, Vec3)]) {
        let mut first_layer = 0;
        for (part, &layers) in self.layers.iter().enumerate() {
            for (pass, sources) in sources.chunks(SOURCES_PER_PASS).enumerate() {
                let sources: Vec<(Rid, Vec3)> =
                    sources.iter().map(|(textures, weight)| (textures[part], *weight)).collect();
                self.dispatch(&sources, first_layer..first_layer + layers, pass > 0);
            }
            first_layer += layers;
        }
    }

    fn dispatch(&self, sources: &[(Rid, Vec3)], layers: std::ops::Range<u32>, adds: bool) {
        let Some(mut device) = device() else { return };
        let slots: [(Rid, Vec3); SOURCES_PER_PASS] =
            std::array::from_fn(|slot| sources.get(slot).copied().unwrap_or((sources[0].0, Vec3::ZERO)));
        let uniform = |binding: usize, kind: UniformType, ids: &[Rid]| {
            let mut uniform = RdUniform::new_gd();
            uniform.set_binding(binding as i32);
            uniform.set_uniform_type(kind);
            ids.iter().for_each(|&id| uniform.add_id(id));
            uniform
        };
        let inputs = slots.iter().enumerate().map(|(slot, (texture, _))| {
            let image = RenderingServer::singleton().texture_get_rd_texture(*texture);
            uniform(slot + 1, UniformType::SAMPLER_WITH_TEXTURE, &[self.program.sampler, image])
        });
        let uniforms: Array<Gd<RdUniform>> =
            [uniform(0, UniformType::IMAGE, &[self.image])].into_iter().chain(inputs).collect();
        let set = UniformSetCacheRd::get_cache(self.program.shader, 0, &uniforms);

        let words = slots.into_iter().flat_map(|(_, weight)| weight.extend(0.0).to_array().map(f32::to_bits)).chain([
            layers.start,
            self.is_directional.into(),
            adds.into(),
            0,
        ]);
        let parameters: PackedByteArray = words.flat_map(u32::to_le_bytes).collect();
        let slices = layers.len() as u32 / if self.is_directional { 4 } else { 1 };
        let list = device.compute_list_begin();
        device.compute_list_bind_compute_pipeline(list, self.program.pipeline);
        device.compute_list_bind_uniform_set(list, set, 0);
        device.compute_list_set_push_constant(list, &parameters, parameters.len() as u32);
        device.compute_list_dispatch(
            list,
            self.size[0].div_ceil(GROUP_SIZE),
            self.size[1].div_ceil(GROUP_SIZE),
            slices,
        );
        device.compute_list_end();
    }
}

impl Drop for Atlas {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.texture);
        device().iter_mut().for_each(|device| device.free_rid(self.image));
    }
}

impl Program {
    /// Compiled once for all blenders.
    fn shared() -> Option<Arc<Self>> {
        static PROGRAM: Mutex<Weak<Program>> = Mutex::new(Weak::new());
        let mut known = PROGRAM.lock().unwrap_or_else(PoisonError::into_inner);
        let program = known.upgrade().or_else(|| Self::compile().map(Arc::new))?;
        *known = Arc::downgrade(&program);
        Some(program)
    }

    fn compile() -> Option<Self> {
        let mut device = device()?;
        let mut source = RdShaderSource::new_gd();
        source.set_stage_source(ShaderStage::COMPUTE, SHADER);
        let spirv = device.shader_compile_spirv_from_source(&source)?;
        let shader = Some(device.shader_create_from_spirv(&spirv)).filter(Rid::is_valid)?;
        Some(Self {
            shader,
            pipeline: device.compute_pipeline_create(shader),
            sampler: device.sampler_create(&RdSamplerState::new_gd()),
        })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if let Some(mut device) = device() {
            [self.pipeline, self.shader, self.sampler].into_iter().for_each(|rid| device.free_rid(rid));
        }
    }
}
