//! Leads from where a ragdoll lies back into the animation.

use glam::{Affine3A, Quat, Vec3};

use super::Lying;
use super::postures::{FROM_BACK, FROM_BELLY, ON_ALL_LEGS, Posture};
use super::reach::{joints_of, reach};
use crate::transforms::{rotation_about, smoothstep};
use crate::{Anatomy, JointKind, Side, blend, rotation_of};

/// Hips that are lower than this fraction of their standing height are on the ground.
const LOW: f32 = 0.55;
/// An animation that is on the ground within so many seconds is a get-up animation. It may be fading in.
const DECISION_TIME: f32 = 0.25;
/// The blend into such an animation takes no longer.
const BLEND_TIME: f32 = 0.4;
/// An animation that has not begun to rise after so many seconds stays down.
const DOWN_TIME: f32 = 5.0;

enum Way {
    /// Through some postures, which are in model space. With none it is a plain blend.
    Postures(Vec<(Posture, Vec<Affine3A>)>),
    /// Into an animation that starts on the ground.
    Animated {
        /// The time at which the animation was first seen there, and the pose that was shown then.
        start: (f32, Vec<Affine3A>),
        /// How far the animation is turned and moved, so as to lie as the body does.
        placement: (Quat, Vec3),
        /// The animation's first height, as a fraction of the standing one.
        height: f32,
        /// How much of the placement is left, from 1 to 0.
        weight: f32,
    },
}

/// A character that is getting up. All poses but the lying one are in model space, so that it may be moved meanwhile.
pub struct GetUp {
    /// The pose that it lay in, in world space.
    pub lying: Vec<Affine3A>,
    ground: Lying,
    has_legs: bool,
    seconds: f32,
    time: f32,
    /// Chosen when it is first shown.
    way: Option<Way>,
}

impl GetUp {
    /// `ground` measures in model space. A body that lacks legs rises with no postures.
    pub fn new(lying: Vec<Affine3A>, ground: Lying, has_legs: bool, seconds: f32) -> Self {
        Self { lying, ground, has_legs, seconds, time: 0.0, way: None }
    }

    /// Moves on by `dt` seconds.
    pub fn advance(&mut self, dt: f32) {
        self.time += dt;
        if let Some(Way::Animated { weight, .. }) = &mut self.way {
            // An animation that stays down, such as a crawl, comes to its own place by and by.
            *weight = weight.min(1.0 - (self.time - DOWN_TIME) / self.seconds.max(1e-6)).max(0.0);
        }
    }

    /// Has it be up at once.
    pub fn finish(&mut self) {
        (self.time, self.way) = (self.time.max(self.seconds), Some(Way::Postures(Vec::new())));
    }

    /// Whether its time is up.
    pub fn is_up(&self) -> bool {
        self.time >= self.seconds
    }

    /// Whether nothing but the animation shows.
    pub fn is_over(&self) -> bool {
        self.is_up() && !matches!(self.way, Some(Way::Animated { weight, .. }) if weight > 0.0)
    }

    /// The pose to show over `animated`. `from_world` leads into model space.
    pub fn over(&mut self, anatomy: &Anatomy, animated: &[Affine3A], from_world: Affine3A) -> Vec<Affine3A> {
        let lying: Vec<Affine3A> = self.lying.iter().map(|&bone| from_world * bone).collect();
        let ground = &self.ground;
        let clearance = |pose: &[Affine3A]| ground.hips(pose).dot(ground.up) - ground.lowest(anatomy, pose);
        let standing = self.standing_height(anatomy);
        let (height, is_down) = (clearance(animated) / standing, clearance(&lying) < 0.75 * standing);
        let way = self.way.take().unwrap_or_else(|| {
            let postures: &[Posture] = match anatomy.plan.is_upright {
                _ if !(self.has_legs && is_down) => &[],
                true if ground.is_face_up(anatomy, &lying) => &FROM_BACK,
                true => &FROM_BELLY,
                false => &ON_ALL_LEGS,
            };
            Way::Postures(postures.iter().map(|posture| (*posture, posture.pose(anatomy))).collect())
        });
        let mut way = match way {
            Way::Postures(postures) if height < LOW && self.time < DECISION_TIME.min(self.seconds) => {
                let start = (self.time, self.through(&postures, anatomy, &lying, animated));
                Way::Animated { start, placement: Default::default(), height, weight: 1.0 }
            }
            other => other,
        };
        let pose = match &mut way {
            Way::Postures(postures) => self.through(postures, anatomy, &lying, animated),
            Way::Animated { start, placement, height: first, weight } => {
                if self.time <= DECISION_TIME {
                    let turn = ground.turn(ground.heading(anatomy, animated), ground.heading(anatomy, &lying));
                    *placement =
                        (turn, (ground.hips(&lying) - ground.hips(animated)).reject_from_normalized(ground.up));
                    *first = first.min(height);
                }
                *weight = weight.min(1.0 - ((height - *first - 0.05) / (0.85 - *first)).clamp(0.0, 1.0));
                let left = smoothstep(*weight);
                let placed = Affine3A::from_translation(placement.1 * left)
                    * rotation_about(ground.hips(animated), Quat::IDENTITY.slerp(placement.0, left));
                let placed: Vec<Affine3A> = animated.iter().map(|&bone| placed * bone).collect();
                let fraction = (self.time - start.0) / BLEND_TIME.min(self.seconds - start.0).max(1e-6);
                let [from, to] = [&start.1, &placed].map(|pose| ground.lowest(anatomy, pose));
                self.between(
                    anatomy,
                    &start.1,
                    &placed,
                    smoothstep(fraction),
                    from + (to - from) * smoothstep(fraction),
                )
            }
        };
        self.way = Some(way);
        pose
    }

    fn standing_height(&self, anatomy: &Anatomy) -> f32 {
        let (ground, rest) = (&self.ground, &anatomy.rig.rest);
        (ground.hips(rest).dot(ground.up) - ground.floor(anatomy, rest)).max(1e-6)
    }

    fn through(
        &self,
        postures: &[(Posture, Vec<Affine3A>)],
        anatomy: &Anatomy,
        lying: &[Affine3A],
        animated: &[Affine3A],
    ) -> Vec<Affine3A> {
        let (ground, progress) = (&self.ground, if self.is_up() { 1.0 } else { self.time / self.seconds });
        let next = postures.iter().position(|(posture, _)| posture.time > progress).unwrap_or(postures.len());
        let heading = ground.heading(anatomy, lying);
        let [from, to] = [lying, animated].map(|pose| ground.hips(pose).reject_from_normalized(ground.up));
        let floors = [lying, animated].map(|pose| ground.lowest(anatomy, pose));
        let leg = self.standing_height(anatomy);
        let key = |index: Option<usize>, end: (f32, &[Affine3A])| {
            let Some((posture, pose)) = index.and_then(|index| postures.get(index)) else {
                return (end.0, end.1.to_vec());
            };
            // It turns and moves to where the animation is as it comes up.
            let gone = smoothstep((posture.time - 0.4) / 0.6);
            let turn = ground.turn(anatomy.plan.forward(), heading).slerp(Quat::IDENTITY, gone);
            let place = from.lerp(to, gone) + turn * anatomy.plan.forward() * posture.advance * leg;
            let hips = ground.hips(pose);
            let rise = floors[0] + (floors[1] - floors[0]) * gone
                - ground.lowest_of(anatomy, pose, |bone| bears(anatomy, bone));
            let shift = place - hips.reject_from_normalized(ground.up) + ground.up * rise;
            let placed = Affine3A::from_translation(shift) * rotation_about(hips, turn);
            (posture.time, pose.iter().map(|&bone| placed * bone).collect())
        };
        let [(start, from), (end, to)] = [key(next.checked_sub(1), (0.0, lying)), key(Some(next), (1.0, animated))];
        let fraction = (progress - start) / (end - start);
        // It eases in and out at the two ends, and hardly slows at a posture.
        let ease = if next == 0 || next == postures.len() { 0.8 } else { 0.4 };
        let fraction = fraction + (smoothstep(fraction) - fraction) * ease;
        let gone = if postures.is_empty() { fraction } else { smoothstep((progress - 0.4) / 0.6) };
        self.between(anatomy, &from, &to, fraction, floors[0] + (floors[1] - floors[0]) * gone)
    }

    /// A blend that stays out of the ground. The trunk and thighs are lifted, and the limbs bend.
    fn between(
        &self,
        anatomy: &Anatomy,
        from: &[Affine3A],
        to: &[Affine3A],
        fraction: f32,
        floor: f32,
    ) -> Vec<Affine3A> {
        let (ground, plan) = (&self.ground, &anatomy.plan);
        let mut pose = blend(anatomy, from, to, fraction);
        let drift = ground.hips(from).lerp(ground.hips(to), fraction) - ground.hips(&pose);
        let is_trunk = |bone: usize| plan.sides[bone] == Side::Middle && plan.joints[bone].kind != JointKind::Tail;
        let is_core = |bone: usize| is_trunk(bone) || plan.legs.iter().any(|leg| leg.root == bone);
        let lift = floor - ground.lowest_of(anatomy, &pose, is_core) - drift.dot(ground.up);
        // It must not hover either.
        let fall = floor - ground.lowest(anatomy, &pose) - drift.dot(ground.up);
        let shift = drift + ground.up * lift.max(fall.min(0.0));
        if shift.is_finite() {
            pose.iter_mut().for_each(|bone| bone.translation += glam::Vec3A::from(shift));
        }
        for limb in plan.legs.iter().chain(&plan.arms) {
            let last = limb.end.or(limb.hinge).unwrap_or(limb.root);
            let depth = floor - ground.lowest_of(anatomy, &pose, |bone| anatomy.is_in_limb(bone, last));
            if depth > 0.0 {
                let (place, level) = (joints_of(anatomy, &pose, limb)[2] + ground.up * depth, rotation_of(pose[last]));
                reach(anatomy, &mut pose, limb, place, Some(level));
            }
        }
        pose
    }
}

/// Whether a posture may rest on the bone. Arms and tails give way.
fn bears(anatomy: &Anatomy, bone: usize) -> bool {
    let plan = &anatomy.plan;
    plan.joints[bone].kind != JointKind::Tail && !plan.arms.iter().any(|arm| anatomy.is_in_limb(bone, arm.branch))
}
