//! Lets bones swing from an impulse, and pulls them back to the animation.

use glam::{Affine3A, Quat, Vec3};

use crate::Anatomy;

/// A little under critical, so that a limb overshoots once.
const DAMPING_RATIO: f32 = 0.55;
/// No joint swings farther, in radians.
const WIDEST_SWING: f32 = 1.0;
/// Muscle stiffens a joint as if the whole body's mass lay this share of its size away.
/// Without it, a finger would take all of a hit.
const LEAST_GYRATION: f32 = 0.015;

/// A rotation vector in the bone's own space, and its rate of change.
#[derive(Clone, Copy, Default)]
struct Spring {
    angle: Vec3,
    speed: Vec3,
}

#[derive(Default)]
pub struct Springs {
    springs: Vec<Spring>,
}

impl Springs {
    /// Each joint from `bone` to the root turns by the impulse's moment about it, over the inertia
    /// of all that it carries. `pose`, `point` and `impulse` share one space; `mass` is the character's.
    pub fn hit(&mut self, anatomy: &Anatomy, pose: &[Affine3A], mass: f32, bone: usize, point: Vec3, impulse: Vec3) {
        self.springs.resize(pose.len(), Spring::default());
        let total_volume = anatomy.volume();
        let size = anatomy.bounding_ball(pose).1;
        for joint in anatomy.lineage(bone) {
            let pivot = Vec3::from(pose[joint].translation);
            let carried = (0..pose.len()).filter(|&other| anatomy.is_in_limb(other, joint));
            let gyration_squared: f32 = carried
                .map(|other| {
                    let (center, size) = anatomy.bones[other].flesh.center_and_size();
                    let spread = pose[other].transform_vector3(size).length_squared() / 20.0;
                    (pose[other].transform_point3(center).distance_squared(pivot) + spread)
                        * anatomy.bones[other].volume
                })
                .sum();
            let inertia = mass * (gyration_squared / total_volume + (LEAST_GYRATION * size).powi(2));
            let spin = (point - pivot).cross(impulse) / inertia;
            // A rotation vector changes sign in a mirror.
            let to_bone = pose[joint].matrix3.transpose() / pose[joint].matrix3.determinant().cbrt();
            let speed = self.springs[joint].speed + to_bone * spin;
            if speed.length().is_finite() {
                self.springs[joint].speed = speed;
            }
        }
    }

    /// Steps by the closed form of a damped spring, so any frame rate gives the same motion.
    /// `frequency` is in hertz. Returns whether anything still moves.
    pub fn advance(&mut self, seconds: f32, frequency: f32) -> bool {
        let natural = std::f32::consts::TAU * frequency;
        let (decay, swing) = (DAMPING_RATIO * natural, natural * (1.0 - DAMPING_RATIO * DAMPING_RATIO).sqrt());
        let (sin, cos) = (swing * seconds).sin_cos();
        let fade = (-decay * seconds).exp();
        for Spring { angle, speed } in &mut self.springs {
            (*angle, *speed) = (
                fade * (*angle * cos + (*speed + decay * *angle) * sin / swing),
                fade * (*speed * cos - (decay * *speed + natural * natural * *angle) * sin / swing),
            );
        }
        if self.springs.iter().all(|spring| spring.angle.length() + spring.speed.length() / natural < 1e-4) {
            self.springs.clear();
        }
        !self.springs.is_empty()
    }

    /// The bones that are pushed aside, each with the rotation to add in its own space.
    pub fn swings(&self) -> impl Iterator<Item = (usize, Quat)> {
        self.springs.iter().enumerate().filter(|(_, spring)| spring.angle != Vec3::ZERO).map(|(bone, spring)| {
            let (axis, angle) = spring.angle.normalize_and_length();
            (bone, Quat::from_axis_angle(axis, WIDEST_SWING * (angle / WIDEST_SWING).tanh()))
        })
    }
}
