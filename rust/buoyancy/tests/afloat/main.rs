//! Expected values are closed forms, published coefficients, or counts of points.

mod boats;
mod compounds;
mod driving;
mod events;
mod hydrostatics;
mod meshes;
mod motion;
mod rig;
mod sea;
mod stability;
