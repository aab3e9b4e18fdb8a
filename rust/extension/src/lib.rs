//! The Godot classes of the Setpiece addon: one module per effect, one file per class.

mod buoyancy;
mod dismember;
mod editor;
mod lightmap;
mod util;
mod water;
mod waterfall;
mod world;

#[allow(unsafe_code, reason = "gdext's entry point is an unsafe trait")]
mod entry {
    use godot::prelude::*;

    struct Setpiece;

    #[gdextension]
    unsafe impl ExtensionLibrary for Setpiece {
        fn on_stage_init(stage: InitStage) {
            if stage == InitStage::Scene {
                // gdext 0.5.5 panics on a class that it first meets as a typed array's element type.
                godot::classes::TextureLayered::class_id();
                crate::buoyancy::install();
                crate::dismember::register_setting();
                crate::lightmap::lost_bakes::add_loaders();
            }
        }

        fn on_stage_deinit(stage: InitStage) {
            if stage == InitStage::Scene {
                crate::util::monitor::remove_all();
                crate::util::shaders::unload_all();
                crate::lightmap::lost_bakes::remove_loaders();
                crate::lightmap::light_query::end_surveys();
                crate::lightmap::gpu::GpuDevice::free_programs();
            }
        }
    }
}
