//! The postures that a body passes through as it gets up with no animation for that.

use glam::{Affine3A, Quat, Vec3};

use crate::transforms::rotation_about;
use crate::{Anatomy, JointKind, Limb, Side, rotation_from};

/// Under a person's weight a knee bends this many times as far as it does freely.
const KNEELING_BEND: f32 = 1.15;

/// Angles are in degrees. Pairs are for the leading side and the other.
#[derive(Clone, Copy)]
pub(super) struct Posture {
    /// When it is reached, from 0 to 1.
    pub time: f32,
    /// How far the hips are ahead of where they lay, in lengths of a leg.
    pub advance: f32,
    /// How far the pelvis leans forward.
    pitch: f32,
    spine: f32,
    neck: f32,
    /// The bend of hip, knee and ankle.
    legs: [[f32; 3]; 2],
    /// How far the arm is raised from level, how far forward it is, and the bend of its elbow.
    arms: [[f32; 3]; 2],
}

const fn posture(time: f32, advance: f32, trunk: [f32; 3], legs: [[f32; 3]; 2], arms: [[f32; 3]; 2]) -> Posture {
    Posture { time, advance, pitch: trunk[0], spine: trunk[1], neck: trunk[2], legs, arms }
}

const ON_ONE_KNEE: Posture = posture(
    0.68,
    -0.18,
    [18.0, 28.0, -15.0],
    [[108.0, 112.0, -15.0], [30.0, 118.0, 5.0]],
    [[-80.0, 35.0, 55.0], [-85.0, 25.0, 25.0]],
);
const RISING: Posture = posture(
    0.84,
    -0.05,
    [22.0, 16.0, -15.0],
    [[68.0, 66.0, -14.0], [14.0, 45.0, -12.0]],
    [[-80.0, 22.0, 45.0], [-80.0, 10.0, 30.0]],
);

/// It pushes up on its hands, draws its knees under it, and puts one foot forward.
pub(super) const FROM_BELLY: [Posture; 4] = [
    posture(0.2, -0.05, [80.0, -16.0, -20.0], [[20.0, 35.0, 40.0], [12.0, 22.0, 40.0]], [[-70.0, 5.0, 90.0]; 2]),
    posture(0.44, -0.3, [68.0, 14.0, -25.0], [[92.0, 116.0, 42.0], [80.0, 104.0, 42.0]], [[-75.0, 58.0, 15.0]; 2]),
    ON_ONE_KNEE,
    RISING,
];

/// It sits up on its hands, draws its feet in, and comes forward over one knee.
pub(super) const FROM_BACK: [Posture; 5] = [
    posture(0.22, 0.0, [-55.0, 40.0, 20.0], [[78.0, 84.0, 35.0], [62.0, 58.0, 35.0]], [[-80.0, -30.0, 30.0]; 2]),
    posture(
        0.4,
        0.0,
        [-34.0, 55.0, 0.0],
        [[108.0, 120.0, 15.0], [105.0, 130.0, 10.0]],
        [[-75.0, 45.0, 40.0], [-75.0, -10.0, 10.0]],
    ),
    posture(
        0.57,
        0.04,
        [16.0, 50.0, -20.0],
        [[110.0, 124.0, -15.0], [92.0, 150.0, -15.0]],
        [[-75.0, 55.0, 45.0], [-80.0, 30.0, 15.0]],
    ),
    Posture { time: 0.72, advance: -0.06, ..ON_ONE_KNEE },
    Posture { time: 0.86, ..RISING },
];

/// With its chest on a thing, it brings its feet under it and pushes up from that.
pub(super) const FROM_LEDGE: [Posture; 1] =
    [posture(0.45, 0.0, [55.0, 12.0, -25.0], [[85.0, 45.0, -15.0], [62.0, 32.0, -15.0]], [[-70.0, 15.0, 75.0]; 2])];

/// An animal rolls onto its chest with its legs folded.
pub(super) const ON_ALL_LEGS: [Posture; 1] = [posture(0.5, 0.0, [0.0; 3], [[50.0, 120.0, 45.0]; 2], [[0.0; 3]; 2])];

impl Posture {
    /// The rig in this posture, in model space.
    pub fn pose(&self, anatomy: &Anatomy) -> Vec<Affine3A> {
        let plan = &anatomy.plan;
        let mut angles: Vec<Option<Vec3>> = vec![None; anatomy.bones.len()];
        for (kind, bend) in [(JointKind::Spine, self.spine), (JointKind::Neck, self.neck)] {
            let bones = || (0..plan.joints.len()).filter(|&bone| plan.joints[bone].kind == kind);
            bones().for_each(|bone| angles[bone] = Some(Vec3::Z * bend / bones().count() as f32));
        }
        let side = |limb: &Limb| usize::from(plan.sides[limb.root] == Side::Right);
        let mut set = |bone: Option<usize>, bend: f32, outward: f32| {
            bone.into_iter().for_each(|it| angles[it] = Some(Vec3::new(0.0, outward * plan.joints[it].outward, bend)));
        };
        for leg in &plan.legs {
            let [hip, knee, ankle] = self.legs[side(leg)];
            // The upper bone goes against its hinge, which on a foreleg is back.
            let against =
                leg.hinge.map_or(1.0, |hinge| -(plan.joints[hinge].frame * Vec3::Y).dot(plan.forward()).signum());
            set(Some(leg.root), if plan.is_upright { hip } else { hip * against }, 6.0);
            set(leg.hinge, knee, 0.0);
            set(leg.end, ankle, 0.0);
        }
        for arm in plan.arms.iter().filter(|_| plan.is_upright) {
            let [raised, forward, elbow] = self.arms[side(arm)];
            set(Some(arm.root), raised, forward);
            set(arm.hinge, elbow, 0.0);
        }

        let pitch = Quat::from_axis_angle(plan.left(), self.pitch.to_radians());
        let mut moves = vec![rotation_about(anatomy.bones[anatomy.trunk()].joint, pitch); angles.len()];
        for &bone in &anatomy.order {
            let (Some(parent), joint) = (anatomy.bones[bone].parent, &plan.joints[bone]) else { continue };
            let turn = angles[bone].map_or(Quat::IDENTITY, |degrees| {
                let load = if joint.kind == JointKind::Hinge && plan.is_upright { KNEELING_BEND } else { 1.0 };
                let radians = degrees.map(f32::to_radians).clamp(joint.range.lower, joint.range.upper * load);
                joint.frame * rotation_from(radians) * joint.own_frame.inverse()
            });
            moves[bone] = moves[parent] * rotation_about(anatomy.bones[bone].joint, turn);
        }
        moves.into_iter().zip(&anatomy.rig.rest).map(|(moved, &rest)| moved * rest).collect()
    }
}
