use glam::{Affine3A, Vec3};

use crate::{Anatomy, Binding, Cut, Region, SkinnedMesh};

#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    /// The place on the skeleton that lies under the hit.
    pub place: Cut,
    /// 0 at the ray's start, 1 at its end.
    pub fraction: f32,
    /// Faces the ray.
    pub normal: Vec3,
}

/// The first triangle of the posed meshes that the ray meets between `from` and `to`.
pub fn pick<'a>(
    meshes: impl IntoIterator<Item = (&'a SkinnedMesh, &'a Binding)>,
    anatomy: &Anatomy,
    region: &Region,
    pose: &[Affine3A],
    [from, to]: [Vec3; 2],
) -> Option<RayHit> {
    let span = to - from;
    let (center, radius) = anatomy.bounding_ball(pose);
    if (from + span * ((center - from).dot(span) / span.length_squared()).clamp(0.0, 1.0)).distance(center) > radius {
        return None;
    }
    let mut first: Option<RayHit> = None;
    for (mesh, binding) in meshes {
        let matrices = binding.matrices(pose);
        for section in mesh.sections().filter(|section| !section.triangles.is_empty()) {
            let posed: Vec<Vec3> = (0..section.vertex_count() as u32).map(|v| section.skinned(v, &matrices)).collect();
            for triangle in &section.triangles {
                let corners = triangle.map(|vertex| posed[vertex as usize]);
                let Some((fraction, shares)) = meet_triangle(from, span, corners) else { continue };
                if first.is_some_and(|hit| hit.fraction <= fraction) {
                    continue;
                }
                let weighted = || triangle.iter().copied().zip(shares);
                let mut weights = vec![0.0; pose.len()];
                for (vertex, share) in weighted() {
                    section
                        .influences(vertex)
                        .iter()
                        .for_each(|(bind, weight)| weights[binding.bone(bind)] += weight * share);
                }
                // The skin at a cut is partly moved by bones that are gone.
                let present = (0..pose.len()).filter(|&bone| region.has_bone(bone, anatomy));
                let bone = present.max_by(|&a, &b| f32::total_cmp(&weights[a], &weights[b]))?;
                let rest_matrices = binding.matrices(&anatomy.rig.rest);
                let at_rest = weighted().map(|(vertex, share)| section.skinned(vertex, &rest_matrices) * share).sum();
                let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(-span.normalize());
                first = Some(RayHit {
                    place: Cut { bone, along: anatomy.along(bone, at_rest).clamp(0.0, 1.0) },
                    fraction,
                    normal: -normal * normal.dot(span).signum(),
                });
            }
        }
    }
    first
}

/// Möller and Trumbore's test, from either side: the fraction of the ray, and each corner's share.
fn meet_triangle(from: Vec3, span: Vec3, [a, b, c]: [Vec3; 3]) -> Option<(f32, [f32; 3])> {
    // Lets no ray through the edge between two triangles.
    const OVERLAP: f32 = 1e-4;
    let (across, sideways) = (span.cross(c - a), (from - a).cross(b - a));
    let scale = 1.0 / (b - a).dot(across);
    let (share_b, share_c) = ((from - a).dot(across) * scale, span.dot(sideways) * scale);
    let shares = [1.0 - share_b - share_c, share_b, share_c];
    let fraction = (c - a).dot(sideways) * scale;
    (shares.iter().all(|&share| share >= -OVERLAP) && (0.0..=1.0).contains(&fraction)).then_some((fraction, shares))
}
