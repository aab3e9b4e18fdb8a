use glam::{Affine3A, Vec3};

use crate::rays::{intersect_triangle, segment_intersects_aabb};
use crate::{Anatomy, BonePoint, BoundMesh, Region};

/// Where a ray meets a posed mesh.
#[derive(Clone, Copy, Debug)]
pub struct BoneHit {
    /// The point of the skeleton that lies under the hit.
    pub location: BonePoint,
    /// How far along the ray: 0 at its start, 1 at its end.
    pub fraction: f32,
    /// The unit normal of the triangle, on the ray's side.
    pub normal: Vec3,
    /// Whether it met a thing that the character holds or wears.
    pub is_prop: bool,
    /// The point in model space.
    pub at_rest: Vec3,
    /// The skin's unit normal there, on the ray's side.
    pub normal_at_rest: Vec3,
}

/// The first triangle of the posed meshes that the ray meets between `from` and `to`.
pub fn pick<'a>(
    bound_meshes: impl IntoIterator<Item = BoundMesh<'a>>,
    anatomy: &Anatomy,
    region: &Region,
    pose: &[Affine3A],
    [from, to]: [Vec3; 2],
) -> Option<BoneHit> {
    let span = to - from;
    let (mut first, mut points) = (None, Vec::new());
    for bound in bound_meshes {
        let matrices = bound.binding.matrices(pose);
        for surface in &bound.mesh.surfaces {
            let near = surface
                .meshlets()
                .iter()
                .filter(|meshlet| segment_intersects_aabb(from, to, meshlet.skinned_bounds(&matrices)));
            for meshlet in near {
                let lowest = meshlet.vertices[0];
                points.resize(
                    points.len().max((meshlet.vertices[meshlet.vertices.len() - 1] - lowest) as usize + 1),
                    Vec3::ZERO,
                );
                meshlet.vertices.iter().for_each(|&it| points[(it - lowest) as usize] = surface.skinned(it, &matrices));
                for triangle in &meshlet.triangles {
                    let corners = triangle.map(|vertex| points[(vertex - lowest) as usize]);
                    if let Some((fraction, fractions)) = intersect_triangle(from, span, corners)
                        && first.is_none_or(|(nearest, ..): (f32, _, _, _, _)| fraction < nearest)
                    {
                        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
                        first =
                            Some((fraction, bound, surface, [0, 1, 2].map(|n| (triangle[n], fractions[n])), normal));
                    }
                }
            }
        }
    }
    let (fraction, bound, surface, corners, normal) = first?;
    let mut weights = vec![0.0; pose.len()];
    for (bind, weight) in corners.iter().flat_map(|&(vertex, fraction)| surface.influences(vertex).scaled(fraction)) {
        weights[anatomy.owner(bound.binding.bone(bind))] += weight;
    }
    // The skin at a cut is partly moved by bones that are gone.
    let present = (0..pose.len()).filter(|&bone| weights[bone] > 0.0 && region.has_bone(bone, anatomy));
    let heaviest = present.max_by(|&a, &b| f32::total_cmp(&weights[a], &weights[b]));
    let gone = (0..pose.len()).max_by(|&a, &b| f32::total_cmp(&weights[a], &weights[b]))?;
    let bone = heaviest.or_else(|| anatomy.lineage(gone).find(|&bone| region.has_bone(bone, anatomy)));
    let at_rest = bound.binding.matrices(&anatomy.rig.rest);
    let point = corners.iter().map(|&(vertex, fraction)| surface.skinned(vertex, &at_rest) * fraction).sum();
    let location = anatomy.bone_point(bone.unwrap_or_else(|| region.root_bone(anatomy)), point);
    let normal = normal.normalize_or(-span.normalize());
    let is_prop = surface.format().weights == 0 && anatomy.carries_props(bound.binding.bone(0));
    let normal = -normal * normal.dot(span).signum();
    let to_pose = surface.influences(corners[0].0).basis(&bound.binding.matrices(pose));
    let to_rest = surface.influences(corners[0].0).basis(&at_rest);
    let normal_at_rest = (to_rest.inverse().transpose() * (to_pose.transpose() * normal)).normalize_or(Vec3::Y);
    Some(BoneHit { location, fraction, normal, is_prop, at_rest: point, normal_at_rest })
}
