//! A plane with as much of a pose as it needs, so that it makes the very same cut in any other pose.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::super::classifier::CutClassifier;
use crate::{Anatomy, BoundMesh, CutSide};

/// The plane is moved by this fraction of the body's size, so that a face that lies in it is wholly on one side.
const NUDGE: f32 = 1.37e-5;
/// A pose is held in whole numbers, so many to an axis of unit length, and ten times as many to the body's size.
const STEPS: f32 = 1e4;

/// A plane through a posed body. Its space is model space as the body's root was posed.
#[derive(Clone, Debug, PartialEq)]
pub struct PosedPlane {
    pub(crate) plane: Vec4,
    /// The size of the body, which is the unit of its positions.
    pub(crate) size: f32,
    /// A bone that is not listed has its parent's placement, or is at rest.
    pub(crate) bones: Vec<(usize, Placement)>,
}

/// Where a bone was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Placement {
    /// All that it moves was clear of the plane.
    Beside(CutSide),
    /// The columns of its skinning matrix.
    Posed([i32; 12]),
}

impl PosedPlane {
    /// `plane` and `pose` are in its space. `None` if all of the meshes are clear of it, on one side.
    pub fn new(plane: Vec4, anatomy: &Anatomy, bound_meshes: &[BoundMesh], pose: &[Affine3A]) -> Option<Self> {
        let mut this = Self { plane: plane + Vec4::W * NUDGE * anatomy.size, size: anatomy.size, bones: Vec::new() };
        let posed: Vec<Placement> =
            (0..pose.len()).map(|bone| this.rounded(anatomy.skinning_matrix(pose, bone))).collect();
        let planes: Vec<Vec4> = posed.iter().map(|&placement| this.plane_of(placement)).collect();
        let mut sides = vec![[false; 2]; pose.len()];
        for &bound in bound_meshes {
            let classifier = CutClassifier::everywhere(&planes, anatomy, bound, None);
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
        let mut held = vec![this.rounded(Affine3A::IDENTITY); pose.len()];
        for &bone in &anatomy.order {
            let own = &anatomy.bones[bone];
            let inherited = held[own.parent.unwrap_or(bone)];
            held[bone] = match sides[bone] {
                [false, false] if !own.carries_flesh || own.has_flesh() => inherited,
                [false, true] => Placement::Beside(CutSide::Limb),
                [true, false] => Placement::Beside(CutSide::Body),
                _ => posed[bone],
            };
            this.bones.extend((held[bone] != inherited).then_some((bone, held[bone])));
        }
        Some(this)
    }

    /// For each bone, the plane in model space, and its transform. Skinning is linear, so the weighted sum of the planes
    /// gives a posed vertex's height.
    pub(super) fn resolve(&self, anatomy: &Anatomy) -> (Vec<Vec4>, Vec<Affine3A>) {
        let mut listed = vec![None; anatomy.bones.len()];
        self.bones.iter().for_each(|&(bone, placement)| listed[bone] = Some(placement));
        let mut held = vec![self.rounded(Affine3A::IDENTITY); listed.len()];
        for &bone in &anatomy.order {
            held[bone] = listed[bone].unwrap_or(held[anatomy.bones[bone].parent.unwrap_or(bone)]);
        }
        held.into_iter()
            .zip(&anatomy.rig.rest)
            .map(|(it, &rest)| (self.plane_of(it), self.matrix_of(it) * rest))
            .unzip()
    }

    fn rounded(&self, matrix: Affine3A) -> Placement {
        let scaled = Affine3A { translation: matrix.translation * 10.0 / self.size, ..matrix };
        Placement::Posed(scaled.to_cols_array().map(|number| (number * STEPS).round() as i32))
    }

    fn matrix_of(&self, placement: Placement) -> Affine3A {
        let Placement::Posed(numbers) = placement else { return Affine3A::IDENTITY };
        let scaled = Affine3A::from_cols_array(&numbers.map(|number| number as f32 / STEPS));
        Affine3A { translation: scaled.translation * self.size / 10.0, ..scaled }
    }

    fn plane_of(&self, placement: Placement) -> Vec4 {
        match placement {
            Placement::Beside(CutSide::Limb) => Vec4::W * self.size,
            Placement::Beside(CutSide::Body) => Vec4::NEG_W * self.size,
            Placement::Posed(_) => Mat4::from(self.matrix_of(placement)).transpose() * self.plane,
        }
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
