//! Has a ragdoll's muscles move its bodies.

use glam::Affine3A;
use godot::classes::{PhysicsServer3D, PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D, RigidBody3D};
use godot::prelude::*;
use setpiece_dismember::{MuscleStep, SpatialVelocity};

use super::Ragdoll;
use crate::dismember::physics::parts::ANGULAR_DAMP;
use crate::util::convert::{ToEngine, ToGlam};

/// Room for the animation to move on before the limits have followed it, in radians.
const STRONG_HINGE_SLACK: f32 = 0.12;
/// A body whose velocity a step has changed by less, in m/s, has met nothing.
const MIN_DEFLECTION: f32 = 0.25;
/// In metres.
const TOUCH_MARGIN: f32 = 0.02;

impl Ragdoll {
    /// Each body's strength, from that of each bone. That of the first says whether it stands.
    pub fn set_strengths(&mut self, of_bones: &[f32]) {
        self.muscles.set_strengths(self.pose.links.iter().map(|link| link.strength(of_bones)).collect());
        self.wake();
    }

    /// Each bone's strength just now.
    pub fn bone_strengths(&self) -> Vec<f32> {
        self.pose.carriers().map(|body| self.muscles.strength(body)).collect()
    }

    /// Whether the same bodies would be strong, so that its joints and collisions can stay as they are.
    pub fn suits(&self, of_bones: &[f32]) -> bool {
        let is_strong = |strength: f32| strength >= setpiece_dismember::STANDING_STRENGTH;
        let mut links = self.pose.links.iter().enumerate();
        links.all(|(index, link)| self.muscles.is_strong(index) == is_strong(link.strength(of_bones)))
    }

    /// Whether a muscle holds the body that carries `bone` to the animation, on a character that stands.
    pub fn holds(&self, bone: usize) -> bool {
        self.muscles.is_standing() && self.pose.carriers().nth(bone).is_some_and(|body| self.muscles.is_strong(body))
    }

    /// For the end of a tick. `skeleton` is the skeleton's global transform, with no scale.
    pub fn drive(&mut self, skeleton: Affine3A, dt: f32) {
        let bodies: Vec<_> = self.bodies().collect();
        if bodies.len() != self.bodies.len() || dt == 0.0 {
            return;
        }
        if let Some(jump) = self.muscles.teleport(&self.pose, skeleton) {
            self.teleport(jump * self.transform());
            self.pose.begin_step();
        }
        let state = PhysicsServer3D::singleton().body_get_direct_state(bodies[0].get_rid());
        let gravity = state.map(|state| state.get_total_gravity().to_glam()).unwrap_or_default();
        let read = |body: &Gd<RigidBody3D>| SpatialVelocity {
            linear: body.get_linear_velocity().to_glam(),
            angular: body.get_angular_velocity().to_glam(),
            ..SpatialVelocity::default()
        };
        let mut velocities: Vec<_> = bodies.iter().map(read).collect();
        for (index, expected) in std::mem::take(&mut self.expected_velocities).into_iter().enumerate() {
            // Legs bear the body, so they do not give way.
            if self.muscles.is_standing()
                && self.muscles.is_strong(index)
                && !self.pose.links[index].is_in_leg
                && velocities[index].linear.distance(expected) > MIN_DEFLECTION
                && self.touches_world(&bodies[index])
            {
                self.muscles.give_way(&self.pose.links, index);
            }
        }
        let step = MuscleStep { dt, gravity, angular_damp: ANGULAR_DAMP, skeleton };
        if self.muscles.drive(&self.pose, &mut velocities, step) {
            self.expected_velocities = velocities.iter().map(|velocity| velocity.linear + gravity * dt).collect();
            for (mut body, velocity) in bodies.into_iter().zip(velocities) {
                body.set_linear_velocity(velocity.linear.to_engine());
                body.set_angular_velocity(velocity.angular.to_engine());
            }
        }
    }

    /// Whether it touches something that it cannot push aside. It asks by a test of motion, since Jolt can log
    /// errors for a freed body that reported its contacts.
    fn touches_world(&self, body: &Gd<RigidBody3D>) -> bool {
        let resists = |other: Gd<Object>| match other.try_cast::<RigidBody3D>() {
            Ok(other) => other.is_freeze_enabled() || other.get_mass() > self.mass() / 2.0,
            Err(_) => true,
        };
        let (mut motion, result) = (PhysicsTestMotionParameters3D::new_gd(), PhysicsTestMotionResult3D::new_gd());
        motion.set_from(body.get_transform());
        motion.set_margin(TOUCH_MARGIN);
        motion.set_max_collisions(3);
        motion.set_recovery_as_collision_enabled(true);
        PhysicsServer3D::singleton().body_test_motion_ex(body.get_rid(), &motion).result(&result).done()
            && (0..result.get_collision_count())
                .filter_map(|index| result.get_collider_ex().collision_index(index).done())
                .any(resists)
    }

    /// Hands the joints their limits. An animation may pass them, so a strong joint has none, unless it is a hinge.
    pub(super) fn update_limits(&mut self) {
        for joint in &mut self.joints {
            let link = &self.pose.links[joint.body];
            if !self.muscles.is_strong(joint.body) {
                joint.set_limits(link.limits, link.range == Some(link.limits));
            } else if link.is_hinge() {
                joint.set_limits(link.limits.widened(STRONG_HINGE_SLACK), false);
            }
        }
    }

    /// The animation alone keeps strong parts out of each other, and strong feet on the ground.
    pub(super) fn leave_to_animation(&self, is_foot: impl Fn(usize) -> bool) {
        let strong: Vec<_> = self.bodies().enumerate().filter(|(index, _)| self.muscles.is_strong(*index)).collect();
        for (count, (index, body)) in strong.iter().enumerate() {
            let mut body = body.clone();
            strong[..count].iter().for_each(|(_, other)| body.add_collision_exception_with(other));
            if self.muscles.is_standing() && is_foot(self.pose.links[*index].bone) {
                body.set_collision_mask(0);
                // Jolt's would stop it at the ground, whatever its mask.
                body.set_use_continuous_collision_detection(false);
            }
        }
    }
}
