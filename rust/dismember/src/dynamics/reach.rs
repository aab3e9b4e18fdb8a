//! Two-bone inverse kinematics, for an arm or a leg.

use glam::{Affine3A, Quat, Vec3};

use crate::posing::move_limb;
use crate::transforms::rotation_about;
use crate::{Anatomy, Limb, rotation_of};

/// Where a pose has a limb's ball joint, its hinge, and its ankle or wrist.
pub(super) fn joints_of(anatomy: &Anatomy, pose: &[Affine3A], limb: &Limb) -> [Vec3; 3] {
    let (lower, at_rest) = (limb.hinge.unwrap_or(limb.root), limb.points(anatomy));
    let bones = [limb.root, lower, lower];
    [0, 1, 2].map(|index| anatomy.skinning_matrix(pose, bones[index]).transform_point3(at_rest[index]))
}

/// Bends and turns a limb so that its ankle or wrist is at `place`. The foot or hand gets the rotation `level`.
pub(super) fn reach(anatomy: &Anatomy, pose: &mut [Affine3A], limb: &Limb, place: Vec3, level: Option<Quat>) {
    let [ball, middle, mut end] = joints_of(anatomy, pose, limb);
    if let Some(hinge) = limb.hinge {
        let (upper, frame) = (anatomy.skinning_matrix(pose, limb.root).matrix3, anatomy.plan.joints[hinge].frame);
        let axis = (upper * (frame * Vec3::X)).cross(upper * (frame * Vec3::Y)).normalize_or(Vec3::X);
        let bend = rotation_about(middle, Quat::from_axis_angle(axis, bend_for([ball, middle, end], axis, place)));
        move_limb(anatomy, pose, hinge, bend);
        end = bend.transform_point3(end);
    }
    if let [Some(from), Some(to)] = [end, place].map(|point| (point - ball).try_normalize()) {
        move_limb(anatomy, pose, limb.root, rotation_about(ball, Quat::from_rotation_arc(from, to)));
    }
    if let Some((end, level)) = limb.end.zip(level) {
        let back = rotation_about(pose[end].translation.into(), level * rotation_of(pose[end]).inverse());
        move_limb(anatomy, pose, end, back);
    }
}

/// How much more a hinge must bend about `axis` for the limb's end to be as far from its ball as `place` is.
fn bend_for([ball, middle, end]: [Vec3; 3], axis: Vec3, place: Vec3) -> f32 {
    let [upper, lower] = [middle - ball, end - middle].map(|bone| bone.reject_from_normalized(axis));
    let squared = ball.distance_squared(place) - (end - ball).dot(axis).powi(2);
    let cosine = (squared - upper.length_squared() - lower.length_squared()) / (2.0 * upper.length() * lower.length());
    let now = upper.cross(lower).dot(axis).atan2(upper.dot(lower));
    // A hinge that the animation bends the other way stays so.
    let change = cosine.clamp(-0.8, 1.0).acos() * if now < -0.2 { -1.0 } else { 1.0 } - now;
    if change.is_finite() { change } else { 0.0 }
}
