//! Shows a body plan to a user, in lines and in words.

use glam::{Affine3A, Vec3, vec3};

use super::{JointKind, Limb, Side, rotation_from};
use crate::Anatomy;

/// The longest step of an arc, in radians.
const ARC_STEP: f32 = 0.15;

impl Anatomy {
    /// Line segments in the space of `pose`: for each joint the outline of where its bone can point, and an arrow
    /// from the hips that points forward.
    pub fn limit_lines(&self, pose: &[Affine3A]) -> Vec<[Vec3; 2]> {
        let mut lines = Vec::new();
        for (bone, parent) in self.shown_joints() {
            let (joint, origin) = (&self.plan.joints[bone], Vec3::from(pose[bone].translation));
            let radius = (0.6 * self.bones[bone].length).clamp(0.035 * self.size, 0.07 * self.size);
            let to_pose = self.skinning_matrix(pose, parent);
            let point = |angles: Vec3| {
                origin + to_pose.transform_vector3(joint.frame * rotation_from(angles) * Vec3::X * radius)
            };
            let (lower, upper) = (joint.range.lower, joint.range.upper);
            let corners = [(lower.y, lower.z), (lower.y, upper.z), (upper.y, upper.z), (upper.y, lower.z)];
            let corners = corners.map(|(side, bend)| vec3(0.0, side, bend));
            for (index, &from) in corners.iter().enumerate() {
                let to = corners[(index + 1) % 4];
                let steps = (from.distance(to) / ARC_STEP).ceil();
                let at = |step: usize| point(from.lerp(to, step as f32 / steps));
                lines.extend((0..steps as usize).map(|step| [at(step), at(step + 1)]));
                lines.push([origin, point(from)]);
            }
        }
        let trunk = self.trunk();
        let to_pose = self.skinning_matrix(pose, trunk);
        let point = |left: f32, forward: f32| {
            to_pose.transform_point3(self.bones[trunk].joint + self.plan.axes * vec3(left, 0.0, forward) * self.size)
        };
        lines.extend([point(0.0, 0.0), point(0.02, 0.17), point(-0.02, 0.17)].map(|start| [start, point(0.0, 0.2)]));
        lines
    }

    /// One sentence on how it stands, then a line for each part.
    pub fn summary(&self) -> String {
        let plan = &self.plan;
        let names = |bones: &mut dyn Iterator<Item = usize>| {
            bones.map(|bone| self.rig.names[bone].as_str()).collect::<Vec<_>>().join(", ")
        };
        let source = if plan.is_from_names { "its humanoid bone names" } else { "its shape" };
        let mut lines =
            vec![format!("It faces {}, with {} up, by {source}.", axis_name(plan.forward()), axis_name(plan.up()))];
        let mut add =
            |title: String, bones: String| lines.extend((!bones.is_empty()).then(|| format!("{title}: {bones}")));
        let of_kind =
            |kind: JointKind| self.shown_joints().map(|it| it.0).filter(move |&it| plan.joints[it].kind == kind);
        add("Spine".into(), names(&mut of_kind(JointKind::Spine)));
        add("Neck".into(), names(&mut of_kind(JointKind::Neck)));
        add("Head".into(), names(&mut plan.head.into_iter()));
        let limbs = plan.legs.iter().map(|leg| (leg, "leg")).chain(plan.arms.iter().map(|arm| (arm, "arm")));
        for (&Limb { root, hinge, end, .. }, word) in limbs {
            let side = if plan.sides[root] == Side::Left { "Left" } else { "Right" };
            let describe = |bone: usize| {
                let (name, joint) = (&self.rig.names[bone], &plan.joints[bone]);
                match joint.kind {
                    JointKind::Hinge => format!("{name} (hinge toward {})", axis_name(joint.frame * Vec3::Y)),
                    kind => format!("{name} ({})", kind.name()),
                }
            };
            add(
                format!("{side} {word}"),
                [Some(root), hinge, end].into_iter().flatten().map(describe).collect::<Vec<_>>().join(", "),
            );
        }
        add("Tail".into(), names(&mut of_kind(JointKind::Tail)));
        if plan.legs.is_empty() {
            lines.push("It has no legs, so a hit swings it and does not move it.".into());
        }
        lines.join("\n")
    }

    /// The bones whose joints can turn in a ragdoll, each with its parent.
    pub fn shown_joints(&self) -> impl Iterator<Item = (usize, usize)> {
        let turns = |&bone: &usize| {
            self.bones[bone].carries_flesh
                && !self.bones[bone].is_root
                && self.plan.joints[bone].kind != JointKind::Fixed
        };
        self.order.iter().copied().filter(turns).filter_map(|bone| Some((bone, self.bones[bone].parent?)))
    }
}

/// The axis that is nearest to a direction, such as `-Z`.
fn axis_name(direction: Vec3) -> String {
    let axis = direction.abs().max_position();
    format!("{}{}", if direction[axis] < 0.0 { '-' } else { '+' }, ['X', 'Y', 'Z'][axis])
}
