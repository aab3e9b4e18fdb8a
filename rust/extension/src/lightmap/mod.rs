//! Blending between baked lightmaps.

mod bake;
mod blender;
mod controls;
pub mod editor;
pub mod gpu;
mod lighting;
mod probes;
mod scene;
mod stand_in;
mod state;
mod workflow;
