//! How a body will lie in still water.

use glam::{Affine3A, Vec3, Vec3A};

use crate::Hull;

/// The density of a character that is given none, as a fraction of the water's: its head stays out.
pub const SWIMMER: f32 = 0.8;

/// A body at rest in still water, as it is now turned.
pub struct EquilibriumPreview {
    /// The volume of its hull.
    pub volume: f32,
    /// Its mass.
    pub mass: f32,
    /// Its mass for each unit of volume.
    pub density: f32,
    /// The fraction of its volume that is under water. From 1 on it sinks.
    pub fraction: f32,
    /// The depth of its lowest point.
    pub draft: f32,
    /// The segments along which the surface would cut it, in the world.
    pub waterline: Vec<[Vec3; 2]>,
    /// The names of the units of length, volume and density.
    pub units: [&'static str; 3],
}

impl EquilibriumPreview {
    /// For a body of that `density`, or if that is 0 of that `mass`, or else a swimmer, in water of the density
    /// `water`, whose lift is multiplied by `scale`. `None` if the hull is empty.
    pub fn new(
        hull: &Hull,
        pose: Affine3A,
        density: f32,
        mass: Option<f32>,
        (water, scale): (f32, f32),
    ) -> Option<Self> {
        let volume = Some(hull.volume()).filter(|volume| *volume > 0.0)?;
        let density = if density > 0.0 { density } else { mass.map_or(SWIMMER * water, |mass| mass / volume) };
        let fraction = density / (water * scale).max(1e-6);
        let line = hull.waterline(pose.matrix3.transpose() * Vec3A::Y, fraction).unwrap_or_default();
        let waterline = line.outline.iter().map(|ends| ends.map(|end| pose.transform_point3(end.into()))).collect();
        let units = ["m", "m³", "kg/m³"];
        Some(Self { volume, mass: density * volume, density, fraction, draft: line.draft, waterline, units })
    }

    /// A 2D body's figures on a canvas whose y points down, and which has so many `pixels` for each unit of length.
    /// `unit_density` is what 1 kg/m² was given as.
    pub fn in_pixels(self, pixels: f32, unit_density: f32) -> Self {
        let to_canvas = |ends: &[Vec3; 2]| ends.map(|end| end * Vec3::new(pixels, -pixels, 0.0));
        Self {
            volume: self.volume * pixels * pixels,
            density: self.density / unit_density,
            draft: self.draft * pixels,
            waterline: self.waterline.iter().map(to_canvas).collect(),
            units: ["px", "px²", "kg/m²"],
            ..self
        }
    }
}
