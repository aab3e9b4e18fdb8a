//! What is left of a body's muscles in the first seconds of a fall.
//!
//! With no tone it would drop straight onto its heels, and lie folded or stay sitting.

use glam::{Affine3A, Quat, Vec3};

use super::SpatialVelocity;
use super::link::{Link, local_rotations, quat_of};
use crate::smoothstep;

/// The joints' natural frequency, in rad/s, which fades over so many seconds.
const FREQUENCY: f32 = 11.0;
const SECONDS: f32 = 1.8;
/// It leaves the pose that it had over so many seconds.
const RELAXING_TIME: f32 = 0.6;
/// A physics step that is longer, in seconds, is too long for muscle tone and for stiff joints.
pub const LONG_STEP: f32 = 0.06;
/// How much the posture differs from fall to fall, as a fraction of each range.
const SCATTER: f32 = 0.5;
/// Between these times, a body that has stopped with its hips upright is rolled onto its side.
const ROLL_TIMES: [f32; 2] = [0.6, 5.0];
/// The sine of the least slope of hips that are upright.
const UPRIGHT: f32 = 0.55;
/// How fast the rolling torque grows, in weights times reaches in a second, and the speed at which it stops, in rad/s.
const ROLL_RATE: f32 = 8.0;
const ROLL_SPEED: f32 = 1.5;

pub(super) struct Tone {
    /// Each body's rotation in its parent's space at the start, and the one that it is drawn to.
    relaxed: Vec<Option<[Quat; 2]>>,
    /// From the character's left, up and forward to the first body's space.
    axes: Quat,
    time: f32,
    is_upright: bool,
    /// The angular acceleration that rolls it, in gravities for each reach. Its sign is the side.
    roll: f32,
}

impl Tone {
    /// Each limb is drawn to a posture of its own, which follows from the pose. `axes` are those of the hips in the world.
    pub fn new(links: &[Link], bodies: &[Affine3A], axes: Quat) -> Self {
        let coordinates = bodies.iter().flat_map(|body| body.translation.to_array());
        let mut random = fastrand::Rng::with_seed(coordinates.map(f32::to_bits).fold(0, u32::wrapping_add).into());
        let relaxed = |(link, start): (&Link, Quat)| {
            let (range, fractions) = (link.range?, Vec3::new(random.f32(), random.f32(), random.f32()));
            let offset = (fractions - Vec3::new(0.5, 0.5, 0.3)) * (range.upper - range.lower) * SCATTER;
            Some([start, link.rotation((link.relaxed? + offset).clamp(range.lower, range.upper))])
        };
        let axes = quat_of(bodies[0]).inverse() * axes;
        Self {
            relaxed: links.iter().zip(local_rotations(links, bodies)).map(relaxed).collect(),
            axes,
            time: 0.0,
            is_upright: true,
            roll: 0.0,
        }
    }

    pub fn is_over(&self) -> bool {
        self.time > if self.is_upright { ROLL_TIMES[1] } else { SECONDS }
    }

    /// The rotation in its parent's space that each body is drawn to just now.
    pub fn aims(&self) -> impl Iterator<Item = Option<Quat>> {
        let fraction = smoothstep(self.time / RELAXING_TIME);
        self.relaxed.iter().map(move |ends| ends.map(|[start, end]| start.slerp(end, fraction)))
    }

    /// In rad/s.
    pub fn frequency(&self) -> f32 {
        FREQUENCY * (2.0 - 2.0 * self.time / SECONDS).clamp(0.0, 1.0)
    }

    /// Moves on by a step. Returns the spin to add to the whole body. `place` and `hips` are the first body's.
    pub fn advance(&mut self, place: Affine3A, hips: SpatialVelocity, gravity: Vec3, reach: f32, dt: f32) -> Vec3 {
        self.time += dt;
        let (axes, up) = (quat_of(place) * self.axes, -gravity.normalize_or_zero());
        self.is_upright = (axes * Vec3::Y).dot(up) > UPRIGHT;
        let is_falling = hips.linear.length_squared() > 0.1 * gravity.length() * reach;
        if self.time < ROLL_TIMES[0] || !self.is_upright || is_falling {
            self.roll = 0.0;
            return Vec3::ZERO;
        }
        let axis = (axes * Vec3::Z).reject_from_normalized(up).normalize_or_zero();
        let side = if self.roll == 0.0 { (axes * Vec3::X).dot(up) } else { self.roll }.signum();
        let is_rolling = side * hips.angular.dot(axis) > ROLL_SPEED;
        self.roll = if is_rolling { 0.7 * self.roll } else { (self.roll + side * ROLL_RATE * dt).clamp(-6.0, 6.0) };
        axis * self.roll * gravity.length() / reach * dt
    }
}
