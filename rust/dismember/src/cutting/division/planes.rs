//! Turns a plane through a posed body into one for each bone, which make the same cut in any pose.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::super::classifier::CutClassifier;
use crate::{Anatomy, BoundMesh, CutSide};

/// The plane is moved by this fraction of the body's size, so that a face that lies in it is wholly on one side.
const NUDGE: f32 = 1.37e-5;

/// A plane in model space as each bone was posed. Skinning is linear, so their weighted sum is a posed vertex's height.
///
/// A bone that is not listed has its parent's. One that is far from the cut has no normal, and so only a side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BonePlanes(pub(crate) Vec<(usize, Vec4)>);

impl BonePlanes {
    /// `plane` is in the space of `pose`, and one unit of its height is one of model space.
    /// `None` if all of the meshes are clear of it, on one side.
    pub fn new(plane: Vec4, anatomy: &Anatomy, bound_meshes: &[BoundMesh], pose: &[Affine3A]) -> Option<Self> {
        let plane = plane + Vec4::W * NUDGE * anatomy.size;
        let exact: Vec<Vec4> =
            (0..pose.len()).map(|bone| Mat4::from(anatomy.skinning_matrix(pose, bone)).transpose() * plane).collect();
        let mut sides = vec![[false; 2]; pose.len()];
        for &bound in bound_meshes {
            let classifier = CutClassifier::everywhere(&exact, anatomy, bound, None);
            for meshlet in bound.mesh.meshlets() {
                let side = classifier.side_of_meshlet(meshlet);
                for range in &meshlet.weight_ranges {
                    let [below, above] = &mut sides[bound.binding.bone(range.bind)];
                    *below |= side != Some(CutSide::Limb);
                    *above |= side != Some(CutSide::Body);
                }
            }
        }
        if (0..2).any(|side| sides.iter().all(|it| !it[side])) {
            return None;
        }
        let (mut listed, mut planes) = (Vec::new(), vec![Vec4::W; pose.len()]);
        for &bone in &anatomy.order {
            let inherited = anatomy.bones[bone].parent.map_or(Vec4::W, |parent| planes[parent]);
            planes[bone] = match sides[bone] {
                [false, false] if !anatomy.bones[bone].carries_flesh || anatomy.bones[bone].has_flesh() => inherited,
                [false, true] => Vec4::W * anatomy.size,
                [true, false] => Vec4::NEG_W * anatomy.size,
                _ if exact[bone].is_finite() => exact[bone],
                _ => inherited,
            };
            listed.extend((planes[bone] != inherited).then_some((bone, planes[bone])));
        }
        Some(Self(listed))
    }

    /// One for each bone.
    pub(super) fn resolve(&self, anatomy: &Anatomy) -> Vec<Vec4> {
        let mut listed = vec![None; anatomy.bones.len()];
        self.0.iter().for_each(|&(bone, plane)| listed[bone] = Some(plane));
        let mut planes = vec![Vec4::W; listed.len()];
        for &bone in &anatomy.order {
            planes[bone] = listed[bone].or(anatomy.bones[bone].parent.map(|parent| planes[parent])).unwrap_or(Vec4::W);
        }
        planes
    }
}

/// The side of a plane that a point is on.
pub(super) fn side_of(plane: Vec4, point: Vec3) -> usize {
    usize::from(plane.dot(point.extend(1.0)) >= 0.0)
}

/// How far down a bone its plane crosses it.
pub(super) fn crossing(anatomy: &Anatomy, planes: &[Vec4], bone: usize) -> Option<f32> {
    let own = &anatomy.bones[bone];
    let [joint, end] = [own.joint, own.end()].map(|point| planes[bone].dot(point.extend(1.0)));
    ((joint >= 0.0) != (end >= 0.0)).then(|| joint / (joint - end)).filter(|along| along.is_finite())
}
