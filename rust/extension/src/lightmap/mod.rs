//! Blending between baked lightmaps.

mod bake;
mod bake_lock;
mod baked_light;
mod bakes;
mod blend;
pub mod blender;
mod budget;
pub mod gpu;
mod leading;
pub mod light_query;
pub mod lost_bakes;
mod output;
mod probe_refresh;
mod probes;
mod proxy;
mod renames;
mod scene;
pub mod state;
mod update;
mod weights;
pub mod workflow;
