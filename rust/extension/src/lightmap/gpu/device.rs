//! The renderer's way to fill an atlas.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::classes::RenderingServer;
use godot::prelude::*;
use setpiece_lightmap::{AtlasTarget, Run};
use setpiece_lightmap_gl::GlProgram;

use super::compute::ComputePrograms;
use super::render_thread::{on_render_thread, rendering_device};
use crate::util::background::BackgroundTask;

/// The compiled shaders. They are used and dropped on the render thread.
pub enum Programs {
    Compute(Box<ComputePrograms>),
    OpenGl(Box<GlProgram>),
}

/// Kept until the engine shuts down, so that no later level compiles them again.
static PROGRAMS: Mutex<Option<Programs>> = Mutex::new(None);
static COMPILING: Mutex<Option<BackgroundTask<()>>> = Mutex::new(None);

/// Access to the programs, which all blenders share.
#[derive(Clone, Copy)]
pub struct GpuDevice {
    pub has_compute: bool,
}

fn programs() -> MutexGuard<'static, Option<Programs>> {
    PROGRAMS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl GpuDevice {
    /// Starts to compile the compute shaders, if the renderer has such and that has not been done.
    pub fn compile_ahead() -> Option<BackgroundTask<()>> {
        rendering_device()?;
        let compile = || {
            let compiled = ComputePrograms::compile();
            *programs() = compiled.map(Box::new).map(Programs::Compute);
        };
        Some(
            COMPILING
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get_or_insert_with(|| BackgroundTask::new(compile))
                .clone(),
        )
    }

    /// The device, once its shaders are compiled. `None` where nothing is drawn, or OpenGL is out of reach.
    #[allow(unsafe_code, reason = "Godot has no way to draw into a texture array in the Compatibility renderer")]
    pub fn shared() -> Option<Self> {
        let has_compute = Self::compile_ahead().inspect(|task| *task.wait()).is_some();
        if !has_compute && programs().is_none() {
            // SAFETY: the program is made, used and dropped on the render thread, where Godot's context is current.
            on_render_thread(|| *programs() = unsafe { GlProgram::compile() }.map(Box::new).map(Programs::OpenGl));
            RenderingServer::singleton().force_sync();
        }
        programs().is_some().then_some(Self { has_compute })
    }

    /// Frees the shaders, before the engine shuts down.
    pub fn free_programs() {
        COMPILING.lock().unwrap_or_else(PoisonError::into_inner).take().inspect(|task| *task.wait());
        if programs().is_some() {
            on_render_thread(|| *programs() = None);
            RenderingServer::singleton().force_sync();
        }
    }

    /// Sends a run's table ahead, so that filling sends only its weights.
    pub fn upload(self, atlas: Rid, run: Run) {
        on_render_thread(move || {
            if let (Some(Programs::Compute(programs)), Some(mut device)) = (&mut *programs(), rendering_device()) {
                programs.upload(&mut device, atlas, &run);
            }
        });
    }

    pub fn fill(self, target: Arc<AtlasTarget<Rid>>, runs: Vec<Run>) {
        let name = |texture| RenderingServer::singleton().texture_get_native_handle(texture) as u32;
        on_render_thread(move || match &mut *programs() {
            Some(Programs::Compute(programs)) => runs.iter().for_each(|run| programs.fill(&target, run)),
            Some(Programs::OpenGl(program)) => {
                runs.iter().for_each(|run| program.fill(&target, target.shown.to_u64(), run, name))
            }
            None => {}
        });
    }

    /// Frees what is kept for an atlas.
    pub fn forget(self, atlas: Rid) {
        on_render_thread(move || match &mut *programs() {
            Some(Programs::Compute(programs)) => programs.forget(atlas),
            Some(Programs::OpenGl(program)) => program.forget(atlas.to_u64()),
            None => {}
        });
    }
}
