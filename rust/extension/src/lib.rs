//! The Godot classes of the Setpiece addon: one module per effect, one file per class.

mod background;
mod buoyancy;
mod cameras;
mod connections;
mod convert;
mod dismember;
mod editor;
mod lightmap;
mod meshes;
mod monitor;
mod nodes;
mod probe_light;
mod report;
mod shaders;
mod shared;
mod sleep;
mod waterfall;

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
            }
        }

        fn on_stage_deinit(stage: InitStage) {
            if stage == InitStage::Scene {
                crate::monitor::remove_all();
                crate::shaders::unload_all();
                crate::lightmap::gpu::Device::free_programs();
            }
        }
    }
}
