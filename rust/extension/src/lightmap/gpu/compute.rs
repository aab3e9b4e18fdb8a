//! Fills an atlas with a compute shader, on Forward+ and Mobile.

use std::sync::{Arc, Weak};

use godot::classes::rendering_device::{SamplerFilter, ShaderStage, UniformType};
use godot::classes::{RdSamplerState, RdShaderSource, RdUniform, RenderingDevice, RenderingServer, UniformSetCacheRd};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use setpiece_lightmap::{AtlasContent, AtlasTarget, Job, Pass, Run, SOURCES_PER_PASS, compute_shader};

use super::render_thread::rendering_device;

/// The fewest work groups that Vulkan guarantees.
const ROWS_PER_DISPATCH: u32 = 65535;
const MAX_CACHED_SETS: usize = 1024;
/// A table that is used once and is larger than this, in bytes, gets a buffer that is not kept.
const KEPT_TABLE_SIZE: usize = 1 << 18;

pub struct ComputePrograms {
    light: ComputePipeline,
    shadowmask: ComputePipeline,
    sampler: Rid,
    /// By an atlas, and whether the job is repeated.
    tables: FxHashMap<(Rid, bool), TableBuffer>,
    /// By what they bind. Asking the engine's own cache takes longer than the rest of a blend.
    uniform_sets: FxHashMap<[Rid; SOURCES_PER_PASS + 3], Rid>,
}

#[derive(Clone, Copy)]
struct ComputePipeline {
    shader: Rid,
    pipeline: Rid,
}

struct TableBuffer {
    buffer: Rid,
    size: usize,
    job: Weak<Job>,
}

impl ComputePrograms {
    /// Any thread may call this.
    pub fn compile() -> Option<Self> {
        let mut device = rendering_device()?;
        let mut compile = |format: &str| {
            let mut source = RdShaderSource::new_gd();
            source.set_stage_source(ShaderStage::COMPUTE, &compute_shader(format));
            let spirv = device.shader_compile_spirv_from_source(&source)?;
            let shader = Some(device.shader_create_from_spirv(&spirv)).filter(Rid::is_valid)?;
            Some(ComputePipeline { shader, pipeline: device.compute_pipeline_create(shader) })
        };
        let (light, shadowmask) = (compile("rgba16f")?, compile("rgba8")?);
        let mut linear = RdSamplerState::new_gd();
        linear.set_min_filter(SamplerFilter::LINEAR);
        linear.set_mag_filter(SamplerFilter::LINEAR);
        let sampler = device.sampler_create(&linear);
        Some(Self { light, shadowmask, sampler, tables: FxHashMap::default(), uniform_sets: FxHashMap::default() })
    }

    pub fn fill(&mut self, target: &AtlasTarget<Rid>, run: &Run) {
        let Some(mut device) = rendering_device() else { return };
        let program = if target.content == AtlasContent::Shadowmask { self.shadowmask } else { self.light };
        let table = self.upload(&mut device, target.shown, run);
        for pass in &run.job.passes {
            let Some(set) = self.uniform_set(&mut device, program, target, table, pass) else { continue };
            let list = device.compute_list_begin();
            device.compute_list_bind_compute_pipeline(list, program.pipeline);
            device.compute_list_bind_uniform_set(list, set, 0);
            for first in (0..pass.row_count()).step_by(ROWS_PER_DISPATCH as usize) {
                let constants =
                    [pass.row_index(first), (target.content == AtlasContent::DirectionalLight).into(), 0, 0];
                let bytes: &[u8] = bytemuck::cast_slice(&constants);
                device.compute_list_set_push_constant(list, &bytes.into(), bytes.len() as u32);
                device.compute_list_dispatch(list, (pass.row_count() - first).min(ROWS_PER_DISPATCH), 1, 1);
            }
            device.compute_list_end();
        }
        if !run.is_repeated && size_of_val(&run.job.table[..]) > KEPT_TABLE_SIZE {
            self.free_table((target.shown, false));
        }
    }

    /// Frees what is kept for an atlas.
    pub fn forget(&mut self, atlas: Rid) {
        [false, true].into_iter().for_each(|is_repeated| self.free_table((atlas, is_repeated)));
    }

    fn free_table(&mut self, key: (Rid, bool)) {
        if let Some((table, mut device)) = self.tables.remove(&key).zip(rendering_device()) {
            device.free_rid(table.buffer);
        }
    }

    /// The buffer that holds the run's table. Of a job that it holds already, only the weights are sent.
    pub fn upload(&mut self, device: &mut RenderingDevice, atlas: Rid, run: &Run) -> Rid {
        let (key, size) = ((atlas, run.is_repeated), size_of_val(&run.job.table[..]).next_power_of_two());
        if self.tables.get(&key).is_some_and(|table| table.size < size) {
            self.free_table(key);
        }
        let new = || TableBuffer { buffer: device.storage_buffer_create(size as u32), size, job: Weak::new() };
        let table = self.tables.entry(key).or_insert_with(new);
        let is_held = table.job.as_ptr() == Arc::as_ptr(&run.job);
        table.job = Arc::downgrade(&run.job);
        let rest = if is_held { &[] } else { &run.job.table[run.weights.len()..] };
        let mut offset = 0;
        for bytes in
            [&run.weights[..], rest].map(bytemuck::cast_slice::<_, u8>).into_iter().filter(|bytes| !bytes.is_empty())
        {
            device.buffer_update(table.buffer, offset, bytes.len() as u32, &bytes.into());
            offset += bytes.len() as u32;
        }
        table.buffer
    }

    fn uniform_set(
        &mut self,
        device: &mut RenderingDevice,
        program: ComputePipeline,
        target: &AtlasTarget<Rid>,
        table: Rid,
        pass: &Pass,
    ) -> Option<Rid> {
        let server = RenderingServer::singleton();
        let image = |texture: Rid| server.texture_get_rd_texture(texture);
        // Every slot needs a texture, even one that is not read.
        let mut bound = [image(target.textures[0]); SOURCES_PER_PASS + 3];
        (bound[0], bound[1]) = (image(target.atlas(pass.target)), table);
        bound[2] = pass.earlier.map_or(bound[2], |earlier| image(target.atlas(earlier)));
        bound[3..]
            .iter_mut()
            .zip(&pass.textures)
            .for_each(|(slot, texture)| *slot = image(target.textures[*texture as usize]));
        if let Some(&set) = self.uniform_sets.get(&bound).filter(|set| device.uniform_set_is_valid(**set)) {
            return Some(set);
        }
        if bound.iter().any(Rid::is_invalid) {
            return None;
        }
        let uniform = |(binding, resource): (usize, &Rid)| {
            let kind = [UniformType::IMAGE, UniformType::STORAGE_BUFFER].get(binding).copied();
            let mut uniform = RdUniform::new_gd();
            uniform.set_binding(binding as i32);
            uniform.set_uniform_type(kind.unwrap_or(UniformType::SAMPLER_WITH_TEXTURE));
            if kind.is_none() {
                uniform.add_id(self.sampler);
            }
            uniform.add_id(*resource);
            uniform
        };
        let set = UniformSetCacheRd::get_cache(program.shader, 0, &bound.iter().enumerate().map(uniform).collect());
        if self.uniform_sets.len() >= MAX_CACHED_SETS {
            self.uniform_sets.clear();
        }
        self.uniform_sets.insert(bound, set);
        Some(set).filter(Rid::is_valid)
    }
}

impl Drop for ComputePrograms {
    fn drop(&mut self) {
        if let Some(mut device) = rendering_device() {
            // A shader takes its pipeline with it.
            let own = [self.light.shader, self.shadowmask.shader, self.sampler];
            self.tables.values().map(|table| table.buffer).chain(own).for_each(|rid| device.free_rid(rid));
        }
    }
}
