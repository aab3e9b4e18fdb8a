//! Where a segment meets a box or a triangle.

use glam::{Vec3, Vec3A};

/// Whether the line between two points touches the box between two corners.
pub fn segment_intersects_aabb(from: Vec3, to: Vec3, [min, max]: [Vec3A; 2]) -> bool {
    let (from, span) = (Vec3A::from(from), Vec3A::from(to - from));
    let span = Vec3A::select(span.cmpeq(Vec3A::ZERO), Vec3A::splat(1e-30), span);
    let margin = 1e-4 * (max - min).max_element();
    let (near, far) = ((min - margin - from) / span, (max + margin - from) / span);
    near.min(far).max_element().max(0.0) <= near.max(far).min_element().min(1.0)
}

/// Möller and Trumbore's test, from either side: the fraction of the ray, and each corner's weight.
pub(crate) fn intersect_triangle(from: Vec3, span: Vec3, [a, b, c]: [Vec3; 3]) -> Option<(f32, [f32; 3])> {
    // Lets no ray through the edge between two triangles.
    const OVERLAP: f32 = 1e-4;
    let (across, sideways) = (span.cross(c - a), (from - a).cross(b - a));
    let scale = 1.0 / (b - a).dot(across);
    let (weight_b, weight_c) = ((from - a).dot(across) * scale, span.dot(sideways) * scale);
    let fractions = [1.0 - weight_b - weight_c, weight_b, weight_c];
    let fraction = (c - a).dot(sideways) * scale;
    (fractions.iter().all(|&fraction| fraction >= -OVERLAP) && (0.0..=1.0).contains(&fraction))
        .then_some((fraction, fractions))
}
