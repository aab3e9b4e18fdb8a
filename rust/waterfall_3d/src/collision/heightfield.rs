//! A grid of heights. It needs no index: a cast looks only at the cells under it.

use glam::{DVec2, DVec3, Vec3Swizzles, Vec4};

use super::ray::{OVERLAP, RayIntersection, cast_triangle};
use crate::Aabb;

/// It is searched so many cells at a time.
const CELLS_PER_STRIDE: f64 = 2.0;

pub struct HeightField {
    width: usize,
    heights: Vec<f32>,
    /// The last point's column and row.
    last: DVec2,
}

impl HeightField {
    pub fn new(width: usize, heights: Vec<f32>) -> Option<Self> {
        let depth = heights.len().checked_div(width).filter(|depth| width > 1 && *depth > 1)?;
        Some(Self { width, heights, last: DVec2::new(width as f64, depth as f64) - 1.0 })
    }

    pub fn bounds(&self) -> Aabb {
        // Four at a time, since a map may have millions.
        let (fours, rest) = self.heights.as_chunks::<4>();
        let heights = fours.iter().map(|four| Vec4::from_array(*four)).chain(rest.iter().copied().map(Vec4::splat));
        let (low, high) = heights.fold((Vec4::MAX, Vec4::MIN), |(low, high), heights| {
            let is_ground = heights.is_finite_mask();
            (low.min(Vec4::select(is_ground, heights, low)), high.max(Vec4::select(is_ground, heights, high)))
        });
        let half = self.last / 2.0;
        Aabb::new(
            DVec3::new(-half.x, low.min_element().into(), -half.y),
            DVec3::new(half.x, high.max_element().into(), half.y),
        )
    }

    /// The corners of the cells in which it differs from another of its size, if there are any.
    pub fn difference(&self, other: &Self) -> Option<[DVec2; 2]> {
        let pairs = self.heights.iter().zip(&other.heights).enumerate().take_while(|_| self.last == other.last);
        let differing = pairs.filter(|(_, (old, new))| old.to_bits() != new.to_bits());
        let points = differing.map(|(index, _)| DVec2::new((index % self.width) as f64, (index / self.width) as f64));
        let [low, high] = points.map(|point| [point; 2]).reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])])?;
        Some([low - 1.0 - self.last / 2.0, high + 1.0 - self.last / 2.0])
    }

    pub fn cast(&self, from: DVec3, step: DVec3) -> Option<RayIntersection> {
        let from = from + DVec3::new(self.last.x, 0.0, self.last.y) / 2.0;
        let strides = (step.xz().abs().max_element() / CELLS_PER_STRIDE).ceil().clamp(1.0, 4096.0);
        (0..strides as u32).map(f64::from).find_map(|stride| {
            let [start, end] = [stride, stride + 1.0].map(|at| (from + step * (at / strides)).xz());
            let low = (start.min(end) - OVERLAP).floor().max(DVec2::ZERO).as_i64vec2();
            let high = (start.max(end) + OVERLAP).floor().min(self.last - 1.0).as_i64vec2();
            let cells = (low.y..=high.y).flat_map(|row| (low.x..=high.x).map(move |column| (column, row)));
            cells
                .flat_map(|(column, row)| self.cell(column as usize, row as usize))
                .filter_map(|triangle| cast_triangle(triangle, from, step))
                .filter(|hit| hit.time_of_impact <= (stride + 1.0) / strides)
                .min_by(|one, other| one.time_of_impact.total_cmp(&other.time_of_impact))
        })
    }

    /// Split along the same diagonal as the engine's.
    fn cell(&self, column: usize, row: usize) -> [[DVec3; 3]; 2] {
        let point = |x: usize, z: usize| DVec3::new(x as f64, f64::from(self.heights[z * self.width + x]), z as f64);
        let (right, front) = (point(column + 1, row), point(column, row + 1));
        [[point(column, row), right, front], [right, point(column + 1, row + 1), front]]
    }
}
