//! Finds the points at which Godot's lightmapper takes the light of a mesh's texels.

use glam::{Mat2, UVec2, Vec3};

use super::tracer::{BIAS, Instance, Tracer};
use crate::layout::ChartFrame;

/// For each texel of a mesh's frame, the point just off its surface, and the part.
pub fn rasterise(tracer: &Tracer, instances: &[&Instance], frame: ChartFrame) -> Vec<Option<(Vec3, u32)>> {
    let size = frame.size();
    // With how far outside its triangle it is, since one that is smaller than a texel may hold no texel's middle.
    let mut points = vec![(f32::INFINITY, None); size.element_product() as usize];
    for instance in instances {
        for (triangle, uvs) in
            tracer.triangles[instance.triangles.clone()].iter().zip(&tracer.level.surfaces[instance.surface].uvs)
        {
            // Godot takes each texel's light at its far corner.
            let corners = uvs.map(|uv| frame.inset + uv * frame.texels - 0.5);
            let Some(inverse) = Mat2::from_cols(corners[1] - corners[0], corners[2] - corners[0]).try_inverse() else {
                continue;
            };
            let [a, b, c] = triangle.corners;
            let min = (corners[0].min(corners[1]).min(corners[2]) - 0.5).as_uvec2();
            let max = (corners[0].max(corners[1]).max(corners[2]) + 0.5).as_uvec2().min(size - 1);
            for texel in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| UVec2::new(x, y))) {
                let along = inverse * (texel.as_vec2() + 0.5 - corners[0]);
                let weights = Vec3::new(1.0 - along.element_sum(), along.x, along.y).max(Vec3::splat(1e-4));
                let weights = weights / weights.element_sum();
                let outside = (corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z)
                    .distance(texel.as_vec2() + 0.5);
                let best = &mut points[(texel.y * size.x + texel.x) as usize];
                if outside < best.0.min(1.0) {
                    // Pulled in from the edge, behind which another surface may stand.
                    let point =
                        (a * weights.x + b * weights.y + c * weights.z).move_towards((a + b + c) / 3.0, 2.0 * BIAS);
                    *best = (outside, Some((point + triangle.normal * BIAS, instance.part)));
                }
            }
        }
    }
    points.into_iter().map(|(_, point)| point).collect()
}
