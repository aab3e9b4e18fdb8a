//! The masses, joints and starting point of a piece's ragdoll.

use glam::{Affine3A, Quat, Vec3};

use super::ragdoll_bones::RagdollBones;
use super::{BoneAddress, Piece, PieceView};
use crate::{
    JointKind, Limb, Link, Lying, MassProperties, RagdollPlan, RagdollPose, SweepStart, rigid, rotation_about,
    rotation_of, scale_of,
};

/// The least mass of a body, in kilograms.
pub const MIN_BODY_MASS: f32 = 0.05;
/// Joint solvers diverge if a body turns much more easily than one that hangs from it.
const MIN_INERTIA_RATIO: f32 = 0.25;
/// The fraction of a character's mass that its lightest bodies may gain unremarked.
const MAX_ADDED_MASS: f32 = 0.1;
/// As fractions of a character's size: how far above its hips it is taken to be clear of the ground, and how deep in
/// the ground a part may start and still be lifted out.
const HEADROOM: f32 = 0.07;
const MAX_START_DEPTH: f32 = 0.17;

/// A body that the rig's author has given a bone. A ragdoll copies it in place of one from the mesh.
#[derive(Clone, Copy, Debug)]
pub struct AuthoredLayout {
    /// The bone.
    pub bone: usize,
    /// The body, in its bone's space.
    pub offset: Affine3A,
    /// Its joint, in the body's space. With `None` it gets the anatomy's.
    pub joint_offset: Option<Affine3A>,
    /// The swing and the twist of its cone joint, in radians, which narrow the anatomy's range.
    pub cone: Option<[f32; 2]>,
    /// Its mass, in kilograms.
    pub mass: f32,
    /// How large the bone was in the world. Shapes are not scaled, so they fit only that size.
    pub scale: f32,
}

/// All that an engine needs to make a piece's ragdoll.
pub struct RagdollLayout {
    /// Each body's shape and transform.
    pub plan: RagdollPlan,
    /// The rest of each body, in the same order.
    pub bodies: Vec<BodyLayout>,
    /// How the bodies pose the rig.
    pub pose: RagdollPose,
    /// Whether [`MIN_BODY_MASS`] has made it markedly heavier than it should be.
    pub is_too_light: bool,
}

/// One body of a [`RagdollLayout`].
pub struct BodyLayout {
    /// Its first bone, in the rig.
    pub bone: usize,
    /// Its mass and inertia.
    pub mass: MassProperties,
    /// The index of its bone's authored body, if that has one.
    pub authored: Option<usize>,
    /// Where that lies in this body's space, if its shapes are used. They are not if the bone has been cut.
    pub authored_shapes: Option<Affine3A>,
    /// Its joint; `None` only for the first.
    pub joint: Option<JointLayout>,
}

/// The joint of a body to its parent.
#[derive(Clone, Copy, Debug)]
pub struct JointLayout {
    /// The index of the parent body.
    pub parent: usize,
    /// The joint, in the body's space.
    pub transform: Affine3A,
    /// The body in its parent's space, when the joint is at zero.
    pub neutral: Affine3A,
}

impl<V: PieceView> Piece<V> {
    /// Lays out a ragdoll for it as it is posed. `density` is in kg/m³.
    pub fn ragdoll_layout(&self, density: f32, authored: &[AuthoredLayout]) -> RagdollLayout {
        let anatomy = self.anatomy();
        let authored_of = |bone: usize| {
            authored
                .iter()
                .position(|own| own.bone == bone && (scale_of(self.pose[bone]) / own.scale - 1.0).abs() < 0.05)
        };
        let has_own = |bone: usize| authored_of(bone).is_some() && self.region.has_bone(bone, anatomy);
        let bones = RagdollBones::new(self, (0..self.pose.len()).any(has_own).then_some(has_own));
        let plan = RagdollPlan::new(&bones.list, self.size());
        // A part of a prop has no flesh.
        let flesh = Some(self.volumes().iter().sum::<f32>()).filter(|&volume| volume > 0.0);
        let whole_mass = density * flesh.unwrap_or_else(|| plan.parts.iter().map(|part| part.hull.volume).sum());

        let carriers: Vec<usize> = bones.of_rig_bone.iter().map(|&bone| plan.carriers[bone]).collect();
        let (mut bodies, mut links) = (Vec::new(), Vec::new());
        let mut added_mass = 0.0;
        for part in &plan.parts {
            let bone = bones.rig_bones[part.bone];
            let by_volume = self.region.volume_of(bone, anatomy) / anatomy.bones[bone].hull.volume;
            let fraction = if self.region.is_divided() && by_volume.is_finite() {
                by_volume
            } else {
                self.region.fraction_of(bone, anatomy)
            };
            let index = if fraction > 0.0 { authored_of(bone) } else { None };
            let own = index.map(|index| &authored[index]);
            let own_transform = own.map(|own| rigid(self.pose[bone] * own.offset));
            let mass = own.map_or(whole_mass * part.fraction, |own| own.mass * fraction);
            added_mass += (MIN_BODY_MASS - mass).max(0.0);
            let own = own.filter(|_| anatomy.rig.hints.joints.iter().all(|hint| hint.bone != bone));
            let own_joint = own_transform.zip(own.and_then(|own| own.joint_offset)).map(|(body, offset)| body * offset);
            let mut joint = anatomy.plan.joints[bone];
            if let Some(cone) = own.and_then(|own| own.cone) {
                joint.narrow_to_cone(cone);
            }
            let last = Some(joint.last_bone).filter(|&last| part.parent.is_some() && carriers[last] == links.len());
            let (last, above) = (last.unwrap_or(bone), anatomy.bones[bone].parent.unwrap_or(bone));
            let in_world =
                |bone: usize, frame: Quat| rotation_of(self.model_to_world(bone) * Affine3A::from_quat(frame));
            let (frame, own_frame) = (in_world(above, joint.frame), in_world(last, joint.own_frame));
            let (origin, rotation) = (Vec3::from(part.transform.translation), rotation_of(part.transform));
            let to_parent = part.parent.map_or(Affine3A::IDENTITY, |parent| plan.parts[parent].transform.inverse());
            links.push(Link {
                parent: part.parent,
                bone,
                origin: Some(self.pose[bone].inverse().transform_point3(origin))
                    .filter(|it| it.is_finite())
                    .unwrap_or_default(),
                last_bone: (last, rotation_of(self.pose[last]).inverse() * rotation),
                frame: to_parent * Affine3A::from_rotation_translation(frame, origin),
                own_frame: rotation.inverse() * own_frame,
                range: (part.parent.is_some() && own_joint.is_none()).then_some(joint.range),
                limits: joint.range,
                relaxed: joint.relaxed.filter(|_| part.parent.is_some() && own_joint.is_none()),
                is_hand: joint.kind == JointKind::Wrist,
                is_in_leg: anatomy.plan.legs.iter().any(|leg| anatomy.is_in_limb(bone, leg.root)),
            });
            // An engine's joint has its zero at the middle of the bend's range, and an authored one at the rest pose.
            let middle = Quat::from_rotation_z(joint.range.lower.z.midpoint(joint.range.upper.z));
            let (pivot, to_zero) = match own_joint {
                Some(pivot) => (pivot, in_world(above, Quat::IDENTITY) * in_world(bone, Quat::IDENTITY).inverse()),
                None => (Affine3A::from_rotation_translation(own_frame, origin), frame * middle * own_frame.inverse()),
            };
            let at_zero = rotation_about(pivot.translation.into(), to_zero);
            let to_part = part.transform.inverse();
            bodies.push(BodyLayout {
                bone,
                mass: part.mass_properties(mass.max(MIN_BODY_MASS)),
                authored: index,
                authored_shapes: own_transform
                    .and_then(|body| ((fraction - 1.0).abs() < 1e-3).then_some(to_part * body)),
                joint: part.parent.map(|parent| JointLayout {
                    parent,
                    transform: to_part * pivot,
                    neutral: to_parent * at_zero * part.transform,
                }),
            });
        }
        for (index, parent) in links.iter().enumerate().rev().filter_map(|(index, link)| Some((index, link.parent?))) {
            let least = MIN_INERTIA_RATIO * bodies[index].mass.inertia.max_element();
            bodies[parent].mass.inertia = bodies[parent].mass.inertia.max(Vec3::splat(least));
        }
        let transforms = plan.parts.iter().map(|part| part.transform).collect();
        let pose = RagdollPose::new(transforms, links, carriers.into_iter(), &self.pose);
        RagdollLayout { plan, bodies, pose, is_too_light: added_mass > MAX_ADDED_MASS * density * self.whole_volume() }
    }

    /// The legs that it still has down to the ankle, or has a graft for.
    pub fn legs(&self) -> Vec<Limb> {
        let is_whole =
            |leg: &Limb| !self.is_severed(&BoneAddress { path: Vec::new(), bone: leg.hinge.unwrap_or(leg.root) });
        self.anatomy().plan.legs.iter().copied().filter(is_whole).collect()
    }

    /// Measures how its poses lie, in a space where `up` is away from the ground.
    pub fn lying(&self, up: Vec3) -> Lying {
        Lying::new(self.anatomy(), &self.region, up, |bone| self.is_grafted(bone))
    }

    /// The start of the sweep for new bodies of a character, of which the first is on `bone`.
    pub fn sweep_start(&self, bone: usize) -> SweepStart {
        let anatomy = self.anatomy();
        let (trunk, size) = (anatomy.trunk(), self.size());
        let joints = anatomy.lineage(bone).take_while(|&above| above != trunk && !anatomy.bones[above].is_root);
        let mut path: Vec<Vec3> = joints.chain([trunk]).map(|bone| self.pose[bone].translation.into()).collect();
        path.push(Vec3::from(self.pose[trunk].translation) + Vec3::Y * HEADROOM * size);
        path.reverse();
        SweepStart::Attached { path, max_depth: MAX_START_DEPTH * size }
    }
}
