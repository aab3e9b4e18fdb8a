//! The methods that ask where the surface is, which a height source may answer.

use std::sync::Arc;

use glam::Vec3A;
use godot::prelude::*;

use super::WaterVolume;
use crate::util::units::{to_vec3a, to_vector3};
use crate::water::state::Volume;

#[godot_api(secondary)]
impl WaterVolume {
    /// The global height of the surface above or below a global position.
    #[func(gd_self)]
    pub(super) fn get_surface_height(this: Gd<Self>, position: Vector3) -> f32 {
        let mut height = [0.0];
        Self::fill_heights(&this, &[to_vec3a(position)], &mut height);
        height[0]
    }

    /// As [method get_surface_height], for many positions in one call.
    #[func(gd_self)]
    fn get_surface_heights(this: Gd<Self>, positions: PackedVector3Array) -> PackedFloat32Array {
        Self::heights(&this, &positions.as_slice().iter().copied().map(to_vec3a).collect::<Vec<_>>()).into()
    }

    /// The surface's normal above or below a global position.
    #[func(gd_self)]
    fn get_surface_normal(this: Gd<Self>, position: Vector3) -> Vector3 {
        const STEP: f32 = 0.05;
        let point = to_vec3a(position);
        if !this.bind().height_source.is_valid() {
            return to_vector3(this.bind().update_water(|water| water.sample_any(point)).normal());
        }
        let heights =
            Self::heights(&this, &[Vec3A::X, Vec3A::NEG_X, Vec3A::Z, Vec3A::NEG_Z].map(|it| point + it * STEP));
        Vector3::new(heights[1] - heights[0], 2.0 * STEP, heights[3] - heights[2]).normalized()
    }

    /// The water's velocity at a global position, waves included; zero outside it.
    #[func(gd_self)]
    fn get_velocity_at(this: Gd<Self>, position: Vector3) -> Vector3 {
        Self::velocity_within(&this, to_vec3a(position)).map_or(Vector3::ZERO, to_vector3)
    }

    /// Whether a global position is in the water.
    #[func(gd_self)]
    fn contains_point(this: Gd<Self>, position: Vector3) -> bool {
        Self::velocity_within(&this, to_vec3a(position)).is_some()
    }

    /// `None` outside the water.
    fn velocity_within(this: &Gd<Self>, point: Vec3A) -> Option<Vec3A> {
        let sample = this.bind().update_water(|water| {
            (water.surrounds(point) && !water.is_kept_from(point, 0)).then(|| water.sample_any(point))
        })?;
        let mut height = [sample.height];
        Self::ask_source(this, &[point], &mut height);
        (point.y <= height[0]).then_some(sample.velocity)
    }

    /// Sets each of `heights` to that of the surface at its point.
    pub(super) fn fill_heights(this: &Gd<Self>, points: &[Vec3A], heights: &mut [f32]) {
        let has_source = this.bind().update_water(|water| {
            heights.iter_mut().zip(points).for_each(|(height, &point)| *height = water.sample_any(point).height);
            water.has_external_heights
        });
        if has_source {
            Self::ask_source(this, points, heights);
        }
    }

    /// Nothing is borrowed while the source runs.
    fn ask_source(this: &Gd<Self>, points: &[Vec3A], heights: &mut [f32]) {
        let (source, state) = (this.bind().height_source.clone(), Arc::clone(&this.bind().height_source_state));
        if source.is_valid() {
            state.ask(&this.clone().upcast(), &source, points, heights);
        }
    }
}
