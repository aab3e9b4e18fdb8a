//! Keeps the cut of one limb in its plane.
//!
//! The weights bound such a cut, so near a joint or along a bone it would leave the plane. It is then made as a cut
//! through everything, of the one section that is nearest to the bone.

use glam::{Vec3, Vec4};

use super::dividing::{DivisionPlan, Scope};
use super::{CutPlan, CutRequest, Piece, PieceError, PieceView};
use crate::{Blade, BonePoint};

/// How far a rim may lie from its plane, as a fraction of the character's size.
const MAX_DEVIATION: f32 = 0.01;

/// The cut of one limb.
pub(super) enum LimbPlan {
    ByWeights(CutPlan),
    ByPlane(Vec<DivisionPlan>),
}

impl<V: PieceView> Piece<V> {
    /// Whether a bone can be cut like that.
    pub fn can_cut(&self, name: &str, request: CutRequest) -> bool {
        self.plan_limb(name, request, None).is_ok()
    }

    pub(super) fn plan_limb(
        &self,
        name: &str,
        request: CutRequest,
        kept_bone: Option<usize>,
    ) -> Result<LimbPlan, PieceError> {
        let mut plan = self.plan(name, request)?;
        if let CutRequest::Plane(plane) = request
            && let Some(blade) = Blade::from_plane(plane)
            && let Some(point) = self.stray_point(&plan, blade.plane())
        {
            let plans = self.plan_division(&blade, kept_bone, Scope::Nearest(&plan.path, point))?;
            return if plans.is_empty() {
                Err(PieceError::PlaneMisses(name.into()))
            } else {
                Ok(LimbPlan::ByPlane(plans))
            };
        }
        kept_bone.into_iter().for_each(|bone| self.keep(&mut plan, bone));
        Ok(LimbPlan::ByWeights(plan))
    }

    /// Where a plan cuts its bone, in world space, if its rim is not in the plane.
    fn stray_point(&self, plan: &CutPlan, plane: Vec4) -> Option<Vec3> {
        let piece = self.at(&plan.path);
        let (location, rims): (BonePoint, Vec<_>) = match &plan.result {
            Some(result) => (result.cut.location, result.halves.rims.iter().collect()),
            None => piece.region.root().map(|root| (root.cut.location, vec![&root.rim]))?,
        };
        let place = |bone: usize, point: Vec3| piece.model_to_world(bone).transform_point3(point);
        let corners = rims.iter().flat_map(|rim| rim.outline.iter());
        let corners =
            corners.map(|it| it.weights.iter().map(|(bone, weight)| place(bone, it.position) * weight).sum::<Vec3>());
        let middles = rims.iter().filter(|rim| rim.outline.is_empty()).map(|rim| place(location.bone, rim.center));
        let strays =
            corners.chain(middles).any(|point| plane.dot(point.extend(1.0)).abs() > MAX_DEVIATION * piece.size());
        strays.then(|| place(location.bone, piece.anatomy().position_of(location)))
    }
}
