//! Leads from where a ragdoll lies back into the animation.

use glam::{Affine3A, Quat, Vec3};

use super::Lying;
use super::postures::{FROM_BACK, FROM_BELLY, FROM_LEDGE, ON_ALL_LEGS, Posture};
use super::reach::{joints_of, reach};
use super::site::{Clearing, Site};
use crate::posing::translate;
use crate::transforms::{rotation_about, smoothstep};
use crate::{Anatomy, JointKind, Side, blend, is_even, rotation_of};

/// Hips that are lower than this fraction of their standing height are on the ground.
const LOW: f32 = 0.55;
/// An animation that is on the ground within so many seconds is a get-up animation. It may be fading in.
const DECISION_TIME: f32 = 1.1;
/// The body lies still for so long, in which an animation may start and the character may be moved.
const GRACE_TIME: f32 = 0.1;
/// It also lies still while the animation's hips sink faster than this, in standing heights in a second.
const MIN_SINKING: f32 = 0.3;
/// The blend into such an animation takes no longer.
const BLEND_TIME: f32 = 0.4;
/// An animation that has not begun to rise after so many seconds stays down.
const DOWN_TIME: f32 = 5.0;
/// It draws back off a ledge in this fraction of its time, or with a get-up animation in so many seconds.
const RETREAT: f32 = 0.35;
const SLIDE_TIME: f32 = 1.2;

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
    lying: Vec<Affine3A>,
    /// The point in that space that it will stand on, until it has looked round that.
    foothold: Option<Vec3>,
    /// What it saw.
    site: Site,
    /// How the world has been shifted since it lay.
    shift: Affine3A,
    /// From that world to model space. After the grace time it stays, so that the body goes with the character.
    from_world: Option<Affine3A>,
    /// The seconds that it has lain still, and the height of the animation's hips then.
    wait: (f32, f32),
    ground: Lying,
    has_legs: bool,
    seconds: f32,
    time: f32,
    /// Chosen when it is first shown.
    way: Option<Way>,
}

impl GetUp {
    /// `ground` measures in model space. A body that lacks legs rises with no postures.
    pub fn new(lying: Vec<Affine3A>, foothold: Option<Vec3>, ground: Lying, has_legs: bool, seconds: f32) -> Self {
        let (site, shift, wait) = (Site::default(), Affine3A::IDENTITY, (0.0, f32::MAX));
        Self { lying, foothold, site, shift, from_world: None, wait, ground, has_legs, seconds, time: 0.0, way: None }
    }

    /// Goes along with an origin shift.
    pub fn shift(&mut self, shift: Affine3A) {
        self.shift = shift * self.shift;
    }

    /// Looks round it, once. `to_world` leads from model space, and `cast` gives the point and the normal that a ray meets.
    pub fn survey(&mut self, anatomy: &Anatomy, to_world: Affine3A, cast: impl Fn([Vec3; 2]) -> Option<[Vec3; 2]>) {
        if let Some(foothold) = self.foothold.take().filter(|_| self.shift == Affine3A::IDENTITY) {
            let (up, scale) = to_world.transform_vector3(self.ground.up).normalize_and_length();
            let (ground, height) = (Lying { up, ..self.ground.clone() }, scale * self.standing_height(anatomy));
            self.site = Site::survey(anatomy, &ground, &self.lying, foothold, height, cast);
        }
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
        let from_world = self.from_world.filter(|_| self.time > GRACE_TIME).unwrap_or(from_world * self.shift);
        self.from_world = Some(from_world);
        let up = self.ground.up;
        let moved = |pose: &[Affine3A], by: Affine3A| pose.iter().map(|&bone| by * bone).collect::<Vec<_>>();
        let lying = moved(&self.lying, from_world);
        let flat = moved(&lying, self.site.tilt(from_world, up, 1.0).inverse());
        let (risen, left) = self.on_level_ground(anatomy, &flat, animated);

        // It lies on the slope, and stands upright.
        let low = self.height_of(anatomy, &flat).clamp(0.35, 0.8);
        let lowness = left * (1.0 - smoothstep((self.height_of(anatomy, &risen) - low) / (0.9 - low)));
        let mut pose = moved(&risen, self.site.tilt(from_world, up, lowness));
        let (retreat, slides) = match &self.way {
            Some(Way::Animated { start, .. }) => ((self.time - start.0) / SLIDE_TIME.min(self.seconds), true),
            _ => (self.progress() / RETREAT, false),
        };
        let retreat = smoothstep(retreat);
        let clearing =
            Clearing { animated, from_world, height: self.standing_height(anatomy), retreat, slides, strength: left };
        self.site.clear(anatomy, &self.ground, &lying, &mut pose, clearing);

        // A ragdoll kept its proportions, and an animation takes those of an uneven scale.
        let kept = 1.0 - smoothstep((self.time - self.wait.0) / BLEND_TIME.min(self.seconds).max(1e-6));
        for (bone, lying) in pose.iter_mut().zip(lying).filter(|_| kept > 0.0 && !self.is_up() && !is_even(from_world))
        {
            bone.matrix3 = bone.matrix3 * (1.0 - kept) + lying.matrix3 * kept;
            bone.translation = bone.translation.lerp(lying.translation, kept);
        }
        pose
    }

    /// The height of a pose's hips, as a fraction of the standing one.
    fn height_of(&self, anatomy: &Anatomy, pose: &[Affine3A]) -> f32 {
        let ground = &self.ground;
        (ground.hips(pose).dot(ground.up) - ground.lowest(anatomy, pose)) / self.standing_height(anatomy)
    }

    /// The pose, and how much it may still differ from the animation's place, from 1 to 0.
    fn on_level_ground(
        &mut self,
        anatomy: &Anatomy,
        lying: &[Affine3A],
        animated: &[Affine3A],
    ) -> (Vec<Affine3A>, f32) {
        let height = self.height_of(anatomy, animated);
        let hips = self.ground.hips(animated).dot(self.ground.up) / self.standing_height(anatomy);
        let is_sinking = self.wait.1 - hips >= MIN_SINKING * (self.time - self.wait.0);
        if self.time < DECISION_TIME.min(0.6 * self.seconds)
            && (is_sinking || self.time <= GRACE_TIME)
            && self.way.is_none()
        {
            self.wait = (self.time, hips);
            return (lying.to_vec(), 1.0);
        }
        let ground = &self.ground;
        let way = self.way.take().unwrap_or_else(|| Way::Postures(self.postures(anatomy, lying)));
        let mut way = match way {
            Way::Postures(postures) if height < LOW && self.time < (DECISION_TIME + GRACE_TIME).min(self.seconds) => {
                let start = (self.time, self.through(&postures, anatomy, lying, animated));
                let turn = ground.alignment(anatomy, animated, lying);
                let placement = (turn, (ground.hips(lying) - ground.hips(animated)).reject_from_normalized(ground.up));
                Way::Animated { start, placement, height, weight: 1.0 }
            }
            other => other,
        };
        let pose = match &mut way {
            Way::Postures(postures) => self.through(postures, anatomy, lying, animated),
            Way::Animated { start, placement, height: first, weight } => {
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
        let left = match way {
            Way::Postures(_) => smoothstep((1.0 - self.progress()) / 0.3),
            Way::Animated { weight, .. } => smoothstep(2.0 * weight),
        };
        self.way = Some(way);
        (pose, left)
    }

    /// Those that lead up from how it lies, each with its pose.
    fn postures(&self, anatomy: &Anatomy, lying: &[Affine3A]) -> Vec<(Posture, Vec<Affine3A>)> {
        let (ground, on_ledge) = (&self.ground, self.site.bones_on_ledge());
        let floor = self.level().unwrap_or_else(|| ground.lowest(anatomy, lying));
        let hips = (ground.hips(lying).dot(ground.up) - floor) / self.standing_height(anatomy);
        let is_draped = on_ledge.iter().any(|&bone| is_trunk(anatomy, bone));
        let postures: &[Posture] = match anatomy.plan.is_upright {
            _ if !(self.has_legs && (hips < 0.75 || is_draped)) => &[],
            true if ground.is_face_up(anatomy, lying) => &FROM_BACK,
            true if is_draped && hips > LOW => &FROM_LEDGE,
            true => &FROM_BELLY,
            false => &ON_ALL_LEGS,
        };
        // A trunk that lies on a ledge is past the first ones.
        let rise = |pose: &[Affine3A], floor: f32| {
            ground.lowest_of(anatomy, pose, |bone| is_trunk(anatomy, bone) && on_ledge.contains(&bone)) - floor
        };
        let is_past = |(_, pose): &(Posture, Vec<Affine3A>)| {
            is_draped
                && postures.len() > 1
                && rise(pose, ground.lowest_of(anatomy, pose, |bone| bears(anatomy, bone))) < rise(lying, floor)
        };
        postures.iter().map(|posture| (*posture, posture.pose(anatomy))).skip_while(is_past).collect()
    }

    /// The height of the ground that it gets up on, once that is known.
    fn level(&self) -> Option<f32> {
        self.site.level(self.from_world?, self.ground.up)
    }

    fn progress(&self) -> f32 {
        if self.is_up() { 1.0 } else { (self.time - self.wait.0) / (self.seconds - self.wait.0) }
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
        let (ground, progress) = (&self.ground, self.progress());
        let next = postures.iter().position(|(posture, _)| posture.time > progress).unwrap_or(postures.len());
        let heading = ground.heading(anatomy, lying);
        let [from, to] = [lying, animated].map(|pose| ground.hips(pose).reject_from_normalized(ground.up));
        let [lowest, last] = [lying, animated].map(|pose| ground.lowest(anatomy, pose));
        let floors = [self.level().unwrap_or(lowest), last];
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
        // Limbs that hang lower or higher than the ground come to that first.
        let hanging = (floors[0] - lowest) * (1.0 - smoothstep(2.0 * progress / RETREAT));
        self.between(anatomy, &from, &to, fraction, floors[0] + (floors[1] - floors[0]) * gone - hanging)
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
        let is_core = |bone: usize| is_trunk(anatomy, bone) || plan.legs.iter().any(|leg| leg.root == bone);
        let lift = floor - ground.lowest_of(anatomy, &pose, is_core) - drift.dot(ground.up);
        // It must not hover either.
        let fall = floor - ground.lowest(anatomy, &pose) - drift.dot(ground.up);
        let shift = drift + ground.up * lift.max(fall.min(0.0));
        if shift.is_finite() {
            translate(&mut pose, shift);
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

fn is_trunk(anatomy: &Anatomy, bone: usize) -> bool {
    anatomy.plan.sides[bone] == Side::Middle && anatomy.plan.joints[bone].kind != JointKind::Tail
}

/// Whether a posture may rest on the bone. Arms and tails give way.
fn bears(anatomy: &Anatomy, bone: usize) -> bool {
    let plan = &anatomy.plan;
    plan.joints[bone].kind != JointKind::Tail && !plan.arms.iter().any(|arm| anatomy.is_in_limb(bone, arm.branch))
}
