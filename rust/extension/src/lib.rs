//! The Godot classes of the Setpiece addon: one module per effect, one file per class.

mod buoyancy;
mod connections;
mod convert;
mod dismember;
mod lightmap;
mod meshes;
mod nodes;
mod report;
mod shaders;
mod shared;
mod waterfall;

#[allow(unsafe_code, reason = "gdext's entry point is an unsafe trait")]
mod entry {
    use godot::prelude::*;

    struct Setpiece;

    #[gdextension]
    unsafe impl ExtensionLibrary for Setpiece {}
}
