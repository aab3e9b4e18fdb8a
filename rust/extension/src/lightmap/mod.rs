//! Blending between baked lightmaps.

mod ambient;
mod bake;
mod blender;
mod groups;
mod mixer;
mod stand_in;
mod state;
