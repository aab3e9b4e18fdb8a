//! Between the canvas, where y points down, and the solver, whose unit of length is 100 pixels.

use glam::Vec3A;
use godot::prelude::*;

pub const PIXELS: f32 = 100.0;
/// In kg/m².
pub const WATER_DENSITY: f32 = 5.0;

pub fn to_solver(pixels: Vector2) -> Vec3A {
    Vec3A::new(pixels.x, -pixels.y, 0.0) / PIXELS
}

pub fn to_pixels(point: Vec3A) -> Vector2 {
    Vector2::new(point.x, -point.y) * PIXELS
}

/// From kg/m² at a game's own scale.
pub fn solver_density(density: f32, pixels_per_meter: f32) -> f32 {
    density * (PIXELS / pixels_per_meter).powi(2)
}
