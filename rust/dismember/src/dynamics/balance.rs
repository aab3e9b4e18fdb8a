//! Moves a standing body by the momentum of a hit, and steps under it.
//!
//! The body is a linear inverted pendulum. After a change `v` in its velocity it comes to rest over its capture point,
//! which lies `v / ω` away, with `ω = √(g / h)` for legs of length `h`. It then walks back to its animation.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};

use super::reach::{joints_of, reach};
use crate::posing::move_limb;
use crate::transforms::{rotation_about, smoothstep};
use crate::{Anatomy, Limb, Side, rotation_of};

const GRAVITY: f32 = 9.8;
/// These are in lengths of a leg. A foot that is farther from its place under the body steps there.
const STEP_DISTANCE: f32 = 0.15;
/// No steps catch a body whose capture point is farther.
const MAX_CAPTURE: f32 = 0.85;
/// Farther than this from its animation, it is drawn back even while it is pushed.
const LEASH: f32 = 0.5;
const STEP_HEIGHT: f32 = 0.11;
/// Nearer than this to its animation, it puts its feet back.
const HOME_DISTANCE: f32 = 0.05;
/// Its radius of gyration, which is a little more than a person's, since its joints take some of a turn.
const GYRATION: f32 = 0.5;
/// These are in the pendulum's time, `1 / ω`.
const STEP_TIME: f32 = 0.75;
const RETURN_RATE: f32 = 1.25;
const MAX_RETURN_SPEED: f32 = 0.22;
const TILT_FREQUENCY: f32 = 1.5;
const MAX_TILT_SPEED: f32 = 1.6;
const SUBSTEP: f32 = 1.0 / 240.0;

/// Vectors are from where the animation has the thing, in lengths of a leg.
#[derive(Clone)]
struct Foot {
    leg: Limb,
    /// The direction from the body's middle to its hip.
    side: Vec3,
    offset: Vec3,
    /// While it is in the air: where it left the ground, and how far on the step is, from 0 to 1.
    step: Option<(Vec3, f32)>,
}

/// A body that a hit has pushed. It works in the skeleton's space, so it goes wherever the character is put.
#[derive(Clone)]
pub struct Balance {
    up: Vec3,
    /// A leg's length, in the skeleton's space.
    length: f32,
    /// `ω`, in rad/s.
    rate: f32,
    offset: Vec3,
    /// In lengths of a leg in `1 / ω`, which is also the way to the capture point.
    velocity: Vec3,
    /// How the whole body is turned about its centre of mass, and how fast, in radians in `1 / ω`.
    tilt: [Vec3; 2],
    /// How far it crouches and throws its arms out. It follows the speed.
    brace: f32,
    feet: Vec<Foot>,
    /// The foot that stepped last.
    last_step: Option<usize>,
    remainder: f32,
}

impl Balance {
    /// For a body that stands on `legs`, each with the direction to its hip. A leg is `length` long in the skeleton's space, and `metres` in the world.
    pub fn new(legs: impl Iterator<Item = (Limb, Vec3)>, up: Vec3, length: f32, metres: f32) -> Self {
        let feet = legs.map(|(leg, side)| Foot { leg, side, offset: Vec3::ZERO, step: None }).collect();
        let rate = (GRAVITY / metres).sqrt();
        Self {
            up,
            length,
            rate,
            offset: Vec3::ZERO,
            velocity: Vec3::ZERO,
            tilt: [Vec3::ZERO; 2],
            brace: 0.0,
            feet,
            last_step: None,
            remainder: 0.0,
        }
    }

    /// Adds to its velocity.
    pub fn push(&mut self, delta_v: Vec3) {
        let velocity = self.velocity + delta_v / (self.length * self.rate);
        if velocity.length().is_finite() {
            self.velocity = velocity;
            // A foot that is coming down is lifted again, to have time for its new place.
            if delta_v.length() > STEP_DISTANCE * self.length * self.rate {
                for (_, progress) in self.feet.iter_mut().filter_map(|foot| foot.step.as_mut()) {
                    *progress = progress.min(1.0 - *progress);
                }
            }
        }
    }

    /// Adds the turn of a change in velocity that is given at `lever` from its centre of mass.
    pub fn turn(&mut self, lever: Vec3, delta_v: Vec3) {
        let spin =
            (lever / self.length).clamp_length_max(1.0).cross(delta_v / (self.length * self.rate)) / GYRATION.powi(2);
        if spin.length().is_finite() {
            self.tilt[1] = (self.tilt[1] + spin).clamp_length_max(MAX_TILT_SPEED);
        }
    }

    /// Whether it moves faster than it can catch by stepping.
    pub fn is_lost(&self) -> bool {
        // More legs stand wider.
        let limit = MAX_CAPTURE * if self.feet.len() > 2 { 1.5 } else { 1.0 };
        let lift = self.velocity.dot(self.up).max(0.0);
        !self.feet.is_empty() && self.level(self.velocity).length().hypot(0.6 * lift) > limit
    }

    /// The velocity of its centre of mass.
    pub fn velocity(&self) -> Vec3 {
        self.velocity * self.length * self.rate
    }

    /// Away from the ground.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// Where it is, from where the animation has it.
    pub fn offset(&self) -> Vec3 {
        self.level(self.offset) * self.length
    }

    /// Where it would come to rest, from where the animation has it.
    pub fn capture_point(&self) -> Vec3 {
        self.level(self.offset + self.velocity) * self.length
    }

    /// Has it stop at a wall that leaves it `room` to go, against the wall's `normal`.
    pub fn stop_at(&mut self, normal: Vec3, room: f32) {
        let into = self.level(-normal).normalize_or_zero();
        let left = (room / self.length - self.offset.dot(into)).max(0.0);
        // Its feet go ahead of it, and then stop there too.
        self.velocity -= into * (self.velocity.dot(into) - 1.8 * left).max(0.0);
    }

    /// Whether it is away from its animation.
    pub fn is_moving(&self) -> bool {
        self.offset.length() + self.velocity.length() + self.tilt[0].length() + self.tilt[1].length() + self.brace
            > 2e-4
            || self.feet.iter().any(|foot| foot.step.is_some() || foot.offset != Vec3::ZERO)
    }

    /// Moves on by `dt` seconds.
    pub fn advance(&mut self, dt: f32) {
        self.velocity = self.velocity.clamp_length_max(1.3 * MAX_CAPTURE);
        self.remainder += dt.min(10.0);
        while self.remainder >= SUBSTEP {
            self.remainder -= SUBSTEP;
            self.substep(SUBSTEP * self.rate);
        }
    }

    fn substep(&mut self, dt: f32) {
        let (velocity, offset) = (self.level(self.velocity), self.level(self.offset));
        let homeward =
            (-offset * RETURN_RATE).clamp_length_max(MAX_RETURN_SPEED) / (1.0 + (velocity.length() / 0.06).powi(2));
        // Under steady blows it leans into them, and stays near its node.
        let homeward = homeward - offset.normalize_or_zero() * (offset.length() - LEASH).max(0.0).powi(2) * 4.0;
        // The knees give like a stiff spring.
        let (height, climb) = (self.offset.dot(self.up), self.velocity.dot(self.up));
        self.velocity -= (velocity + self.up * (9.0 * height + 6.0 * climb)) * dt;
        self.offset += (self.velocity + homeward) * dt;

        self.tilt[1] -= (self.tilt[0] * TILT_FREQUENCY + 2.0 * self.tilt[1]) * TILT_FREQUENCY * dt;
        self.tilt[0] += self.tilt[1] * dt;
        self.brace += (velocity.length() - self.brace) * 2.5 * dt;

        let is_home = (offset + velocity).length() < HOME_DISTANCE;
        let place = if is_home { Vec3::ZERO } else { offset + 0.55 * velocity + 0.5 * homeward };
        let pace = (1.0 + velocity.length()) / STEP_TIME;
        for foot in &mut self.feet {
            if let Some((start, before)) = foot.step {
                let progress = (before + dt * pace).min(1.0);
                foot.step = (progress < 1.0).then_some((start, progress));
                let left = smoothstep(1.0 - progress) / smoothstep(1.0 - before).max(f32::MIN_POSITIVE);
                foot.offset = place + (foot.offset - place) * left;
            }
        }
        let in_air = self.feet.iter().filter(|foot| foot.step.is_some()).count();
        let lag = |index: &usize| self.feet[*index].offset.distance(place);
        let is_due =
            |index: &usize| self.feet[*index].step.is_none() && lag(index) > if is_home { 0.0 } else { STEP_DISTANCE };
        // The foot on the side that it goes to steps first, so that its legs do not cross.
        let rank = |index: &usize| {
            let foot = &self.feet[*index];
            (lag(index) + 0.1 * foot.side.dot(place - foot.offset))
                * if self.last_step == Some(*index) { 0.5 } else { 1.0 }
        };
        if in_air < (self.feet.len() / 2).max(1)
            && let Some(next) = (0..self.feet.len()).filter(is_due).max_by(|a, b| rank(a).total_cmp(&rank(b)))
        {
            self.feet[next].step = Some((self.feet[next].offset, 0.0));
            self.last_step = Some(next);
        }
    }

    /// Moves a pose, and bends its legs to its feet. `center` is its centre of mass, and `sway` is how far that has
    /// already been moved.
    pub fn apply(&self, anatomy: &Anatomy, pose: &mut [Affine3A], center: Vec3, sway: Vec3) {
        let points = |pose: &[Affine3A], leg: &Limb| joints_of(anatomy, pose, leg);
        let place = |foot: &Foot| {
            let lift = foot.step.map_or(0.0, |(start, progress)| {
                (PI * progress).sin() * STEP_HEIGHT * (0.3 + 2.5 * start.distance(self.offset + self.velocity)).min(1.0)
            });
            points(pose, &foot.leg)[2] + (foot.offset + self.up * lift) * self.length
        };
        let places: Vec<Vec3> = self.feet.iter().map(place).collect();
        let soles: Vec<_> = self.feet.iter().map(|foot| foot.leg.end.map(|end| rotation_of(pose[end]))).collect();

        // It leans as the pendulum does, and its hips sink until each foot is in reach.
        let support = self.feet.iter().map(|foot| foot.offset).sum::<Vec3>() / self.feet.len().max(1) as f32;
        let lean = match anatomy.plan.is_upright {
            true => self.tilt[0] + 0.35 * self.up.cross(self.offset - support),
            false => 0.4 * self.tilt[0],
        };
        let offset = self.offset + self.velocity * self.remainder * self.rate;
        let mut shift = Affine3A::from_translation(offset * self.length - self.level(sway))
            * rotation_about(center, Quat::from_scaled_axis(lean));
        let sink = self.feet.iter().zip(&places).map(|(foot, &place)| {
            let [hip, knee, ankle] = points(pose, &foot.leg);
            let length = hip.distance(ankle).max(0.98 * (hip.distance(knee) + knee.distance(ankle)));
            let span = shift.transform_point3(hip) - place;
            span.dot(self.up) - (length * length - self.level(span).length_squared()).max(0.0).sqrt()
        });
        let give = 0.8 * self.level(self.offset).length().min(self.level(self.velocity).length()).powi(2) * self.length;
        let sink = sink
            .fold(if self.feet.is_empty() { 0.0 } else { give.min(0.08 * self.length) }, f32::max)
            .min(0.3 * self.length);
        shift.translation -= glam::Vec3A::from(self.up * sink);
        pose.iter_mut().for_each(|bone| *bone = shift * *bone);

        for ((Foot { leg, .. }, place), sole) in self.feet.iter().zip(places).zip(soles) {
            reach(anatomy, pose, leg, place, sole);
        }
    }

    /// Curls a person's spine, and lifts the arms that hang.
    pub fn brace(&self, anatomy: &Anatomy, pose: &mut [Affine3A]) {
        let (plan, amount) = (&anatomy.plan, (self.brace * 2.2).min(1.0));
        let mut turn = |bone: usize, axis: &dyn Fn(&[Affine3A]) -> Vec3| {
            let rotation = Quat::from_scaled_axis(axis(pose) * amount);
            move_limb(anatomy, pose, bone, rotation_about(pose[bone].translation.into(), rotation));
        };
        let Some(&chest) = plan.spine.last().filter(|_| plan.is_upright) else { return };
        let posed = |pose: &[Affine3A], axis: Vec3| {
            anatomy.skinning_matrix(pose, chest).transform_vector3(axis).normalize_or_zero()
        };
        for &bone in &plan.spine {
            turn(bone, &|pose| {
                posed(pose, plan.up()).cross(posed(pose, plan.forward())) * 0.4 / plan.spine.len() as f32
            });
        }
        for arm in &plan.arms {
            let side = if plan.sides[arm.root] == Side::Left { 1.0 } else { -1.0 };
            turn(arm.root, &|pose| {
                let [shoulder, elbow, _] = joints_of(anatomy, pose, arm);
                let along = (elbow - shoulder).normalize_or_zero();
                along.cross(posed(pose, plan.left() * side + 0.7 * plan.forward())) * 0.8 * along.dot(-self.up).max(0.0)
            });
        }
    }

    fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }
}
