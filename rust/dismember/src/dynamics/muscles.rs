//! Drives a ragdoll's joints toward the animation, each by a critically damped spring that is solved implicitly.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::articulation::{JointedBody, solve};
use super::link::{Link, local_rotations, quat_of, rotation_vector};
use super::tone::{LONG_STEP, Tone};
use super::{MassProperties, RagdollPose, SpatialVelocity};

/// The least strength at which a body stands, and a joint holds its pose against gravity.
pub const STANDING_STRENGTH: f32 = 0.5;
/// How fast a muscle regains strength, in a second.
const RECOVERY_RATE: f32 = 2.0;
/// The natural frequency of the spring that holds a standing body's hips, in rad/s.
const HIP_FREQUENCY: f32 = 200.0;
/// A spring pulls no harder than at this angle, in radians, so that a limb that is held back does not whip.
const MAX_ERROR: f32 = 0.7;
/// The same for the hips, as a fraction of the body's reach.
const MAX_HIP_ERROR: f32 = 0.1;
/// Hips that are farther from their place, as such a fraction, have been teleported.
const TELEPORT_DISTANCE: f32 = 0.5;
/// So has a skeleton that goes this much farther in a step than in the last one.
const MAX_JUMP: f32 = 0.08;
/// The animation is carried on for no longer than this after it was last seen, in seconds.
const MAX_EXTRAPOLATION: f32 = 0.05;
/// A miss of less than about this many radians is the engine's error, and no collision.
const SOLVER_NOISE: f32 = 0.12;
/// Bodies keep up with an animation that turns no faster than this, in rad/s.
const FOLLOWED_SPIN: f32 = 12.0;
/// The gain of the damper that stops a joint at its limit.
const LIMIT_GAIN: f32 = 20.0;
/// The least damping of a joint on a body that stands, in 1/s. With none, a dead arm would flail on a runner.
const SLACK_DAMPING: f32 = 6.0;
const MAX_TARGET_SPIN: f32 = 30.0;

/// The animation as it was last seen.
#[derive(Clone)]
struct Target {
    /// The time of the frame, in seconds.
    time: f64,
    /// Each body's rotation in its parent's space; the first's in the skeleton's.
    rotations: Vec<Quat>,
    /// The first body's place in the skeleton's space.
    position: Vec3,
}

/// A critically damped spring in one joint. Solved implicitly, it is a damper that works toward a speed.
#[derive(Clone, Copy, Default)]
struct Spring {
    /// In rad/s.
    frequency: f32,
    /// The rotation that it is to have after the step, and its spin, in its parent's space.
    aim: Quat,
    spin: Vec3,
}

impl Spring {
    fn gain(self, dt: f32) -> f32 {
        self.frequency * dt * (self.frequency * dt + 2.0)
    }

    fn speed(self, error: Vec3A, velocity: Vec3A, max_error: f32, dt: f32) -> Vec3A {
        let error = velocity * dt + (error - velocity * dt).clamp_length_max(max_error);
        (self.frequency * error + 2.0 * velocity) / (self.frequency * dt + 2.0)
    }
}

/// What a physics step is like.
#[derive(Clone, Copy)]
pub struct MuscleStep {
    /// Its length, in seconds.
    pub dt: f32,
    /// The acceleration that the engine will add.
    pub gravity: Vec3,
    /// The fraction of angular velocity that the engine will take in a second.
    pub angular_damp: f32,
    /// The skeleton's place in the world, with no scale.
    pub skeleton: Affine3A,
}

/// The muscles of one ragdoll.
pub struct Muscles {
    /// Each body's strength, from 0 to 1.
    strengths: Vec<f32>,
    /// What those rise to.
    wanted: Vec<f32>,
    masses: Vec<MassProperties>,
    reach: f32,
    /// The last two frames, the later one last.
    targets: [Option<Target>; 2],
    /// The seconds simulated since the later one.
    age: f32,
    /// What the step that is under way aims for: each local rotation, and the first body's transform.
    aim: Option<(Vec<Quat>, Affine3A)>,
    /// Where the skeleton was, and how far it steadily goes in a step.
    travel: Option<(Vec3A, f32)>,
    misses: Vec<Quat>,
    /// How far each body may lag because its aim has been too fast for it, and not because it was stopped.
    strides: Vec<f32>,
    root_miss: Vec3A,
    tone: Option<Tone>,
}

impl Muscles {
    /// `strengths` has each body's. No part of the ragdoll is farther than `reach` from the first.
    pub fn new(strengths: Vec<f32>, masses: Vec<MassProperties>, reach: f32) -> Self {
        Self {
            wanted: strengths.clone(),
            misses: vec![Quat::IDENTITY; strengths.len()],
            strides: vec![0.0; strengths.len()],
            strengths,
            masses,
            reach,
            targets: [None, None],
            age: 0.0,
            aim: None,
            travel: None,
            root_miss: Vec3A::ZERO,
            tone: None,
        }
    }

    /// Sets each body's strength. A muscle loses strength at once, and regains it in half a second.
    pub fn set_strengths(&mut self, wanted: Vec<f32>) {
        self.strengths.iter_mut().zip(&wanted).for_each(|(strength, &wanted)| *strength = strength.min(wanted));
        self.wanted = wanted;
    }

    /// Has a body that touches something give way, and less so those that it hangs from. At full strength the muscles
    /// would pull its joints apart.
    pub fn give_way(&mut self, links: &[Link], body: usize) {
        let chain = std::iter::successors(Some(body), |&below| links[below].parent).take_while(|&above| above != 0);
        for (steps, above) in chain.enumerate() {
            self.strengths[above] = self.strengths[above].min(STANDING_STRENGTH + 0.03 * steps as f32);
        }
    }

    /// Has all the joints give way.
    pub fn slacken(&mut self) {
        self.strengths[1..].iter_mut().for_each(|strength| *strength = strength.min(STANDING_STRENGTH));
    }

    /// A body's strength just now.
    pub fn strength(&self, body: usize) -> f32 {
        self.strengths[body]
    }

    /// Whether a body is to hold the animation's pose, whatever its joint's range.
    pub fn is_strong(&self, body: usize) -> bool {
        self.wanted[body] >= STANDING_STRENGTH
    }

    /// Whether the hips are held where the animation has them.
    pub fn is_standing(&self) -> bool {
        self.is_strong(0)
    }

    /// Whether any muscle works.
    pub fn is_active(&self) -> bool {
        self.wanted.iter().any(|&strength| strength > 0.0)
    }

    /// Gives a body that has just gone limp its fading tone. `axes` lead from its left, up and forward to the world.
    pub fn start_tone(&mut self, pose: &RagdollPose, axes: Quat) {
        self.tone = Some(Tone::new(&pose.links, &pose.transforms, axes));
    }

    /// Whether [`Self::drive`] has anything to do.
    pub fn has_work(&self) -> bool {
        self.tone.is_some() || self.is_active()
    }

    /// Whether all have their full strength.
    pub fn is_at_full_strength(&self) -> bool {
        self.strengths.iter().all(|&strength| strength >= 1.0)
    }

    /// How much of a body's pose is shown from the animation and its miss, and not from where it is.
    pub(super) fn fidelity(&self, body: usize) -> f32 {
        ((self.strengths[body] - STANDING_STRENGTH) / 0.4).clamp(0.0, 1.0)
    }

    /// How the last step left a body turned from its aim, in its own axes.
    pub(super) fn miss(&self, body: usize) -> Quat {
        self.misses[body]
    }

    /// The rotation in its parent's space that a strong body last aimed for.
    pub(super) fn aim_of(&self, body: usize) -> Option<Quat> {
        Some(self.aim.as_ref().filter(|_| self.is_strong(body))?.0[body])
    }

    pub(super) fn root_miss(&self) -> Vec3A {
        self.root_miss
    }

    /// Notes the animation, in world space, at the frame of `time`. `skeleton` is as in [`MuscleStep`].
    pub fn follow(&mut self, links: &[Link], animated: &[Affine3A], skeleton: Affine3A, time: f64) {
        let mut bodies: Vec<Affine3A> = links.iter().map(|link| link.transform_in(animated)).collect();
        let mut rotations = local_rotations(links, &bodies);
        bodies[0] = skeleton.inverse() * bodies[0];
        rotations[0] = quat_of(bodies[0]);
        if !(bodies[0].is_finite() && rotations.iter().all(|rotation| rotation.is_finite())) {
            return;
        }
        if self.targets[1].as_ref().is_some_and(|last| last.time < time) {
            self.targets.swap(0, 1);
        }
        self.targets[1] = Some(Target { time, rotations, position: bodies[0].translation.into() });
        self.age = 0.0;
    }

    /// For after a step: notes how far the bodies have missed.
    pub fn measure(&mut self, pose: &RagdollPose) {
        if let Some((rotations, root)) = &self.aim {
            let locals = local_rotations(&pose.links, &pose.transforms);
            let miss = |((aim, local), stride): ((&Quat, Quat), &f32)| {
                let (axis, angle) = rotation_vector(aim.inverse() * local).normalize_and_length();
                let angle = (angle - stride).max(0.0);
                Quat::from_axis_angle(axis, angle * angle * angle / (angle * angle + SOLVER_NOISE * SOLVER_NOISE))
            };
            self.misses = rotations.iter().zip(locals).zip(&self.strides).map(miss).collect();
            self.root_miss = pose.transforms[0].translation - root.translation;
        }
    }

    /// For bodies that have been put somewhere else, whose last aim says nothing of their speed.
    pub fn forget_aim(&mut self) {
        self.aim = None;
    }

    /// The motion that takes a standing body along, if its skeleton has jumped or it has been left behind.
    pub fn teleport(&mut self, pose: &RagdollPose, skeleton: Affine3A) -> Option<Affine3A> {
        let (last, usual) = self.travel.unwrap_or((skeleton.translation, 0.0));
        let distance = last.distance(skeleton.translation);
        let has_jumped = distance > usual + MAX_JUMP * self.reach;
        self.travel = Some((skeleton.translation, if has_jumped { usual } else { distance }));
        let target = self.targets[1].as_ref().filter(|_| self.is_standing())?;
        let place = skeleton * Affine3A::from_rotation_translation(target.rotations[0], target.position);
        let is_far = place.translation.distance(pose.transforms[0].translation) > TELEPORT_DISTANCE * self.reach
            || quat_of(place).angle_between(quat_of(pose.transforms[0])) > 1.0;
        ((has_jumped || is_far) && place.is_finite()).then(|| place * pose.transforms[0].inverse())
    }

    /// Changes the velocities of the bodies' centres, for the step that follows. Returns whether it has.
    pub fn drive(&mut self, pose: &RagdollPose, velocities: &mut [SpatialVelocity], step: MuscleStep) -> bool {
        if self.is_active() {
            self.tone = None;
            return self.follow_target(pose, velocities, step);
        }
        let Some(mut tone) = self.tone.take().filter(|_| step.dt < LONG_STEP) else { return false };
        let spin = tone.advance(pose.transforms[0], velocities[0], step.gravity, self.reach, step.dt);
        if spin != Vec3::ZERO {
            let centers =
                || pose.transforms.iter().zip(&self.masses).map(|(at, it)| (at.transform_point3(it.center), it.mass));
            let middle =
                centers().map(|(center, mass)| center * mass).sum::<Vec3>() / centers().map(|it| it.1).sum::<f32>();
            for (velocity, (center, _)) in velocities.iter_mut().zip(centers()) {
                velocity.linear += spin.cross(center - middle);
                velocity.angular += spin;
            }
        }
        let spring = |aim: Option<Quat>| aim.map(|aim| Spring { frequency: tone.frequency(), aim, spin: Vec3::ZERO });
        let springs: Vec<Spring> = tone.aims().map(|aim| spring(aim).unwrap_or_default()).collect();
        self.tone = (!tone.is_over()).then_some(tone);
        self.pull(pose, &springs, Vec3A::ZERO, velocities, step)
    }

    fn follow_target(&mut self, pose: &RagdollPose, velocities: &mut [SpatialVelocity], step: MuscleStep) -> bool {
        let MuscleStep { dt, skeleton, .. } = step;
        for (strength, &wanted) in self.strengths.iter_mut().zip(&self.wanted) {
            *strength = (*strength + RECOVERY_RATE * dt).min(wanted);
        }
        let Some(target) = &self.targets[1] else { return false };
        let before = self.targets[0].as_ref().unwrap_or(target);
        let rate = if before.time < target.time { (target.time - before.time).recip() as f32 } else { 0.0 };
        self.age = (self.age + dt).min(MAX_EXTRAPOLATION);
        let spin_between = |from: Quat, to: Quat, rate: f32| {
            Some(rotation_vector(to * from.inverse()) * rate)
                .filter(|it| it.length() < MAX_TARGET_SPIN)
                .unwrap_or_default()
        };
        let mut spins: Vec<Vec3> =
            before.rotations.iter().zip(&target.rotations).map(|(&from, &to)| spin_between(from, to, rate)).collect();
        let mut aims: Vec<Quat> = spins
            .iter()
            .zip(&target.rotations)
            .map(|(&spin, &now)| Quat::from_scaled_axis(spin * self.age) * now)
            .collect();
        let glide =
            ((target.position - before.position) * rate * self.age).clamp_length_max(MAX_HIP_ERROR * self.reach);
        let root = skeleton * Affine3A::from_rotation_translation(aims[0], target.position + glide);
        aims[0] = quat_of(root);
        let last_root = self.aim.as_ref().map_or(root, |aim| aim.1);
        spins[0] = spin_between(quat_of(last_root), aims[0], dt.recip());
        let root_velocity = match self.aim {
            Some(_) => (root.translation - last_root.translation) / dt,
            None => velocities[0].linear.into(),
        };
        let spring = |index: usize| {
            let hips = if self.is_standing() { HIP_FREQUENCY } else { 0.0 };
            let frequency = if index == 0 { hips } else { natural_frequency(self.strengths[index]) };
            Spring { frequency, aim: aims[index], spin: spins[index] }
        };
        let springs: Vec<Spring> = (0..aims.len()).map(spring).collect();
        for ((stride, aim), last) in self.strides.iter_mut().zip(&aims).zip(self.aim.iter().flat_map(|aim| &aim.0)) {
            *stride = (0.7 * *stride).max(2.0 * (aim.angle_between(*last) - FOLLOWED_SPIN * dt));
        }
        self.aim = Some((aims, root));
        let error = root.translation - pose.transforms[0].translation;
        let wanted = springs[0].speed(error, root_velocity, MAX_HIP_ERROR * self.reach, dt);
        self.pull(pose, &springs, wanted, velocities, step)
    }

    /// `wanted_linear` is for the first body.
    fn pull(
        &self,
        pose: &RagdollPose,
        springs: &[Spring],
        wanted_linear: Vec3A,
        velocities: &mut [SpatialVelocity],
        MuscleStep { dt, gravity, angular_damp, .. }: MuscleStep,
    ) -> bool {
        let locals = local_rotations(&pose.links, &pose.transforms);
        let origin = pose.transforms[0].translation;
        let body = |(index, link): (usize, &Link)| {
            let (Affine3A { matrix3, translation }, mass) = (pose.transforms[index], self.masses[index]);
            let spring = springs[index];
            let error = rotation_vector(spring.aim * locals[index].inverse());
            let to_world = link.parent.map_or(Mat3A::IDENTITY, |parent| pose.transforms[parent].matrix3);
            let friction = if link.parent.is_some() && self.is_standing() { SLACK_DAMPING * dt } else { 0.0 };
            let gain = spring.gain(dt).max(friction);
            let share = if gain > 0.0 { spring.gain(dt) / gain } else { 0.0 };
            JointedBody {
                parent: link.parent,
                pivot: translation - origin,
                center: translation - origin + matrix3 * Vec3A::from(mass.center),
                mass: mass.mass,
                inertia: matrix3 * Mat3A::from_diagonal(mass.inertia) * matrix3.transpose(),
                linear: (velocities[index].linear + gravity * dt).into(),
                angular: velocities[index].angular.into(),
                gain,
                wanted: to_world * spring.speed(error.into(), spring.spin.into(), MAX_ERROR, dt) * share,
            }
        };
        let mut bodies: Vec<JointedBody> = pose.links.iter().enumerate().map(body).collect();
        let mut unsolved = bodies.clone();
        solve(&mut bodies, wanted_linear);
        // A slack limb that ran into its limits unforeseen would feed on the strong one that it hangs from.
        let mut is_stopped = false;
        for (index, link) in pose.links.iter().enumerate().filter(|it| self.is_active() && !self.is_strong(it.0)) {
            let (Some(parent), Some(_)) = (link.parent, link.range) else { continue };
            let to_world = pose.transforms[parent].matrix3;
            let spin = to_world.transpose() * (bodies[index].angular - bodies[parent].angular);
            if let Some(allowed) = link.stopped_spin(locals[index], spin.into(), dt) {
                (unsolved[index].wanted, unsolved[index].gain) = (to_world * Vec3A::from(allowed), LIMIT_GAIN);
                is_stopped = true;
            }
        }
        if is_stopped {
            bodies = unsolved;
            solve(&mut bodies, wanted_linear);
        }
        if !bodies.iter().all(|body| body.linear.is_finite() && body.angular.is_finite()) {
            return false;
        }
        for (index, (body, velocity)) in bodies.iter().zip(velocities).enumerate() {
            let kept = (1.0 - angular_damp * dt * self.fidelity(index)).max(0.5);
            velocity.linear = Vec3::from(body.linear) - gravity * dt;
            velocity.angular = Vec3::from(body.angular / kept).clamp_length_max(SpatialVelocity::MAX_SPIN);
        }
        true
    }
}

/// In rad/s. An arm droops by about 20° at a strength of 0.3, and by 4° at 0.5. At 1 a joint meets its aim in a tick.
fn natural_frequency(strength: f32) -> f32 {
    20.0 * strength + 70.0 * strength.powi(3) + 300.0 * strength.powi(12)
}
