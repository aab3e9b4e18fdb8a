//! Gives each joint of a body plan its kind, axes and range.
//!
//! Ranges are in degrees: bend, bend back, outward, inward and twist. A person's lie within the usual clinical ones.

use glam::{Quat, Vec3};

use super::joint::frame_of;
use super::limbs::chain_of;
use super::{AngleRange, BodyPlan, Joint, JointHint, JointKind, Limb, Side, angles_of};
use crate::Anatomy;

const SPINE: [f32; 5] = [70.0, 18.0, 28.0, 28.0, 35.0];
const NECK: [f32; 5] = [45.0, 40.0, 35.0, 35.0, 60.0];
const HIP: [f32; 5] = [110.0, 18.0, 35.0, 20.0, 30.0];
const KNEE: [f32; 5] = [130.0, 0.0, 0.0, 0.0, 0.0];
const ANKLE: [f32; 5] = [45.0, 15.0, 15.0, 15.0, 10.0];
/// From an arm that is held out level, in the plane of the shoulder blade. It bends up, and outward is forward.
const SHOULDER: [f32; 5] = [65.0, 110.0, 60.0, 60.0, 55.0];
const SHOULDER_BLADE_ANGLE: f32 = 0.52;
const ELBOW: [f32; 5] = [140.0, 0.0, 0.0, 0.0, 45.0];
const WRIST: [f32; 5] = [40.0, 40.0, 40.0, 40.0, 15.0];

/// An animal's are measured from its rest pose, but for the hinges.
const LEVEL_SPINE: [f32; 5] = [35.0, 15.0, 40.0, 40.0, 25.0];
const LEVEL_NECK: [f32; 5] = [50.0, 30.0, 50.0, 50.0, 30.0];
const ANIMAL_BALL: [f32; 5] = [55.0, 55.0, 25.0, 15.0, 15.0];
const ANIMAL_END: [f32; 5] = [45.0, 35.0, 8.0, 8.0, 8.0];
const FLEXIBLE: [f32; 5] = [45.0, 45.0, 45.0, 45.0, 15.0];
/// For a fixed joint that the rig's author has given a body all the same.
const FIXED: [f32; 5] = [15.0, 8.0, 10.0, 10.0, 10.0];

/// The length of spine or neck that has one joint, as a fraction of the character's size.
const SEGMENT_LENGTH: f32 = 0.085;

struct Builder<'a> {
    plan: &'a BodyPlan,
    anatomy: &'a Anatomy,
    joints: Vec<Joint>,
}

/// Each bone's joint.
pub(super) fn joints(plan: &BodyPlan, anatomy: &Anatomy) -> Vec<Joint> {
    let mut builder = Builder { plan, anatomy, joints: vec![Joint::default(); anatomy.bones.len()] };
    for (index, bone) in anatomy.bones.iter().enumerate() {
        let frame = frame_of(bone.axis, plan.left().cross(bone.axis));
        builder.set(index, JointKind::Flexible, [frame; 2], FLEXIBLE);
    }
    builder.add_trunk();
    plan.legs.iter().for_each(|leg| builder.add_limb(leg, true));
    plan.arms.iter().for_each(|arm| builder.add_limb(arm, false));
    anatomy.rig.hints.joints.iter().filter(|hint| hint.bone < anatomy.bones.len()).for_each(|it| builder.overrule(it));
    builder
        .joints
        .iter_mut()
        .filter(|it| it.kind == JointKind::Fixed)
        .for_each(|it| it.range = AngleRange::from_degrees(FIXED));
    builder.relax();
    builder.joints
}

impl Builder<'_> {
    fn set(&mut self, bone: usize, kind: JointKind, [frame, own_frame]: [Quat; 2], degrees: [f32; 5]) {
        let away = self.plan.left() * if self.plan.sides[bone] == Side::Right { -1.0 } else { 1.0 };
        let sideways = frame * Vec3::NEG_Z;
        let outward =
            if sideways.dot(away).abs() > 0.6 { sideways.dot(away) } else { sideways.dot(self.plan.forward()) };
        let outward = outward.signum();
        let range = AngleRange::from_degrees(degrees).with_side(outward);
        self.joints[bone] = Joint { kind, frame, own_frame, range, outward, relaxed: None, last_bone: bone };
    }

    fn add_trunk(&mut self) {
        let (plan, anatomy) = (self.plan, self.anatomy);
        let (bones, trunk) = (&anatomy.bones, anatomy.trunk());
        let Some(head) = plan.head else { return };
        // On a rig whose root is its chest, the spine also leads back to the hips.
        let is_behind = |&bone: &usize| plan.sides[bone] == Side::Middle && !anatomy.is_in_limb(head, bone);
        let behind = plan.legs.iter().map(|leg| anatomy.lineage(leg.root).filter(is_behind).collect::<Vec<_>>());
        let mut loins = behind.max_by_key(Vec::len).unwrap_or_default();
        loins.reverse();
        for &parent in [trunk].iter().chain(&loins) {
            for first in anatomy.fleshed_children(parent).filter(|bone| is_behind(bone) && !loins.contains(bone)) {
                let chain = chain_of(anatomy, first);
                let span = bones[chain[chain.len() - 1]].end() - bones[first].joint;
                if span.dot(plan.forward()) < -0.06 * anatomy.size {
                    chain.into_iter().for_each(|bone| self.joints[bone].kind = JointKind::Tail);
                }
            }
        }

        let headward = (bones[head].joint - bones[trunk].joint).normalize_or(plan.up());
        let hips = plan.legs.iter().map(|leg| bones[leg.root].joint.dot(headward)).fold(f32::MAX, f32::min);
        let is_pelvis =
            |bone: &&usize| !plan.legs.is_empty() && bones[**bone].joint.dot(headward) < hips + 0.01 * anatomy.size;
        let (pelvis, spine) = plan.spine.split_at(plan.spine.iter().take_while(is_pelvis).count());
        pelvis.iter().for_each(|&bone| self.joints[bone].kind = JointKind::Fixed);
        let mut segments = self.segments(spine, 3);
        segments.extend(self.segments(&loins, 1));
        let (spine_range, neck_range) = if plan.is_upright { (SPINE, NECK) } else { (LEVEL_SPINE, LEVEL_NECK) };
        self.add_segments(&segments, JointKind::Spine, spine_range, headward);
        let mut segments = self.segments(&plan.neck, if plan.is_upright { 1 } else { 3 });
        match segments.last_mut() {
            Some(last) => last.push(head),
            None => segments.push(vec![head]),
        }
        self.add_segments(&segments, JointKind::Neck, neck_range, headward);
        for bone in anatomy.limb(head).filter(|&bone| bone != head && bones[bone].length < 0.1 * anatomy.size) {
            self.joints[bone].kind = JointKind::Fixed;
        }
    }

    /// Divides a run of bones into a few of about even length.
    fn segments(&self, run: &[usize], most: usize) -> Vec<Vec<usize>> {
        let length_of = |&bone: &usize| self.anatomy.bones[bone].length;
        let length: f32 = run.iter().map(length_of).sum();
        let count = (length / (SEGMENT_LENGTH * self.anatomy.size)).round().clamp(1.0, most as f32);
        let (mut segments, mut passed) = (Vec::<Vec<usize>>::new(), 0.0);
        for bone in run {
            let is_due = passed + length_of(bone) / 2.0 > length * segments.len() as f32 / count;
            match segments.last_mut().filter(|_| !is_due) {
                Some(last) => last.push(*bone),
                None => segments.push(vec![*bone]),
            }
            passed += length_of(bone);
        }
        segments
    }

    /// The segments share the range evenly, and bend toward the belly.
    fn add_segments(&mut self, segments: &[Vec<usize>], kind: JointKind, degrees: [f32; 5], headward: Vec3) {
        let bones = &self.anatomy.bones;
        for segment in segments {
            let (first, last) = (segment[0], segment[segment.len() - 1]);
            let along = (bones[last].end() - bones[first].joint).reject_from(self.plan.left()).normalize_or(headward);
            let sense = along.dot(headward).signum();
            let along = if self.plan.is_upright { self.plan.up() * sense } else { along };
            self.set(first, kind, [frame_of(along, self.plan.left().cross(along) * sense); 2], degrees);
            self.joints[first].range = self.joints[first].range.scaled(1.0 / segments.len() as f32);
            self.joints[first].last_bone = last;
            segment[1..].iter().for_each(|&bone| self.joints[bone].kind = JointKind::Fixed);
        }
    }

    fn add_limb(&mut self, limb: &Limb, is_leg: bool) {
        let (plan, anatomy) = (self.plan, self.anatomy);
        let (forward, bones) = (plan.forward(), &anatomy.bones);
        let [start, middle, end] = limb.points(anatomy);
        let (upper, lower) = (middle - start, end - middle);
        for bone in anatomy.limb(limb.branch) {
            let is_beyond = limb.end.is_some_and(|end| anatomy.is_in_limb(bone, end));
            if !is_beyond || bones[bone].length < 0.6 * lower.length() {
                self.joints[bone].kind = JointKind::Fixed;
            }
        }

        // A knee moves the shin back, and an elbow the forearm forward, on four legs too.
        let roots = plan.legs.iter().map(|leg| bones[leg.root].joint.dot(forward));
        let rearmost = roots.fold(f32::MAX, f32::min);
        let is_hind = is_leg && start.dot(forward) < rearmost + 0.1 * anatomy.size;
        let usual = if is_hind { -forward } else { forward };
        let hinted = anatomy.rig.hints.joints.iter().rfind(|hint| Some(hint.bone) == limb.hinge);
        let bend = hinted.and_then(|hint| hint.bend_direction.try_normalize()).unwrap_or_else(|| {
            match limb.shown_bend(anatomy) {
                Some(bend) if is_leg && bend.dot(forward).abs() > 0.6 => forward * bend.dot(forward).signum(),
                Some(bend) if !(is_leg && plan.is_upright) => bend,
                _ => usual,
            }
        });

        let hinge_frame = frame_of(upper, bend);
        let thigh = frame_of(upper, bend * bend.dot(forward).signum());
        if !plan.is_upright {
            self.set(limb.root, JointKind::Ball, [thigh; 2], ANIMAL_BALL);
        } else if is_leg {
            self.set(limb.root, JointKind::Ball, [frame_of(-plan.up(), forward), thigh], HIP);
        } else {
            let sign = if plan.sides[limb.root] == Side::Left { 1.0 } else { -1.0 };
            let level = plan.left() * sign * SHOULDER_BLADE_ANGLE.cos() + forward * SHOULDER_BLADE_ANGLE.sin();
            let own_frame = frame_of(upper, bend.cross(upper) * sign);
            self.set(limb.root, JointKind::Ball, [frame_of(level, plan.up()), own_frame], SHOULDER);
        }
        let Some(hinge) = limb.hinge else { return };
        let bent = bent_by(hinge_frame, lower);
        self.set(hinge, JointKind::Hinge, [hinge_frame, bent], if is_leg { KNEE } else { ELBOW });
        let Some(end) = limb.end else { return };
        match (is_leg, plan.is_upright) {
            (true, true) => self.set(end, JointKind::Ankle, [frame_of(lower, -forward); 2], ANKLE),
            (true, false) => self.set(end, JointKind::Ankle, [frame_of(lower, -bend); 2], ANIMAL_END),
            (false, _) => self.set(end, JointKind::Wrist, [bent; 2], WRIST),
        }
    }

    /// A body is drawn to a slight crouch, with its limbs a little apart.
    fn relax(&mut self) {
        for (bone, joint) in self.joints.iter_mut().enumerate() {
            let is_in_leg = self.plan.legs.iter().any(|leg| [Some(leg.root), leg.hinge].contains(&Some(bone)));
            let at_rest = angles_of(joint.frame.inverse() * joint.own_frame).z;
            let (bend, outward) = match joint.kind {
                JointKind::Spine | JointKind::Neck => (0.05, 0.0),
                JointKind::Ball if is_in_leg && self.plan.is_upright => (0.3, 0.22),
                JointKind::Ball if self.plan.is_upright => (-0.9, 0.1),
                JointKind::Ball if is_in_leg => (at_rest, 0.0),
                JointKind::Hinge => (at_rest.max(0.45), 0.0),
                _ => continue,
            };
            joint.relaxed =
                Some(Vec3::new(0.0, outward * joint.outward, bend).clamp(joint.range.lower, joint.range.upper));
        }
    }

    fn overrule(&mut self, hint: &JointHint) {
        let (bones, old) = (&self.anatomy.bones, self.joints[hint.bone]);
        let kind = hint.kind.unwrap_or(old.kind);
        let bend = hint.bend_direction.try_normalize();
        let is_limbs_hinge = old.kind == JointKind::Hinge && kind == old.kind;
        if kind != old.kind || (bend.is_some() && !is_limbs_hinge) {
            let axis = bones[hint.bone].axis;
            let before = bones[hint.bone].parent.filter(|_| kind == JointKind::Hinge).map_or(axis, |it| bones[it].axis);
            let frame = frame_of(before, bend.unwrap_or(old.frame * Vec3::Y));
            let degrees = match kind {
                _ if kind == old.kind => old.range.with_side(old.outward).to_degrees(),
                JointKind::Spine => SPINE.map(|angle| angle / 2.0),
                JointKind::Neck => NECK,
                JointKind::Ball => [70.0, 70.0, 60.0, 60.0, 30.0],
                JointKind::Hinge => KNEE,
                JointKind::Ankle => ANKLE,
                JointKind::Wrist => WRIST,
                JointKind::Fixed | JointKind::Tail | JointKind::Flexible => FLEXIBLE,
            };
            self.set(hint.bone, kind, [frame, bent_by(frame, axis)], degrees);
        }
        if let Some(range) = hint.range {
            self.joints[hint.bone].range = range.with_side(self.joints[hint.bone].outward);
        }
    }
}

/// The frame, bent as far as `direction` is.
fn bent_by(frame: Quat, direction: Vec3) -> Quat {
    let local = frame.inverse() * direction;
    frame * Quat::from_rotation_z(local.y.atan2(local.x))
}
