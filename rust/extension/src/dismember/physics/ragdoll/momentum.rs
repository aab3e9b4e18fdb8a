//! Reads a ragdoll's velocities, and pushes it.

use glam::Vec3;
use godot::classes::RigidBody3D;
use godot::prelude::*;
use setpiece_dismember::{MassProperties, SpatialVelocity};

use super::Ragdoll;
use crate::util::convert::{ToEngine, ToGlam};

/// The highest speed that an impulse gives, in m/s, which physics engines still take.
const MAX_IMPULSE_SPEED: f32 = 400.0;
/// A solver diverges if it leaves a joint open by this fraction of the ragdoll's reach for so many steps on end.
const MAX_GAP: f32 = 0.08;
const MAX_OPEN_STEPS: u32 = 3;

impl Ragdoll {
    /// Takes the energy out of joints that the engine fails to close, and keeps the momentum. For after a step.
    pub(super) fn stop_divergence(&mut self) {
        let is_open = !self.pose.is_long_step && self.pose.widest_gap() > MAX_GAP * self.reach;
        self.open_steps = if is_open { self.open_steps.saturating_add(1) } else { 0 };
        if self.open_steps >= MAX_OPEN_STEPS {
            self.muscles.slacken();
            let mean = self.mean_velocity();
            for mut body in self.bodies() {
                let (linear, angular) = (body.get_linear_velocity(), body.get_angular_velocity());
                body.set_linear_velocity(linear.lerp(mean, 0.5));
                body.set_angular_velocity(angular * 0.5);
            }
        }
    }

    /// That of its centre of mass.
    pub fn mean_velocity(&self) -> Vector3 {
        self.bodies().map(|body| body.get_linear_velocity() * body.get_mass()).sum::<Vector3>() / self.mass()
    }

    /// Each bone's velocity, for the bodies that take over from these.
    pub fn velocities(&self) -> Vec<SpatialVelocity> {
        let of_body = |body: Gd<RigidBody3D>| SpatialVelocity {
            point: (body.get_transform() * body.get_center_of_mass()).to_glam(),
            linear: body.get_linear_velocity().to_glam(),
            angular: body.get_angular_velocity().to_glam(),
        };
        let velocities: Vec<_> = self.bodies.iter().map(|body| body.get().map(of_body).unwrap_or_default()).collect();
        let speed = velocities.iter().map(|velocity| velocity.linear.length()).fold(0.0, f32::max);
        if speed > 1.05 * SpatialVelocity::MAX_SPEED
            && let Some(body) = self.bodies().next()
        {
            let message = format_args!(
                "A limb or ragdoll was cut at {speed:.0} m/s, and its pieces go on at {} m/s. Push them after the cut.",
                SpatialVelocity::MAX_SPEED
            );
            self.settings.warn(&body, "speed", message);
        }
        self.pose.carriers().map(|body| velocities[body]).collect()
    }

    /// Pushes the body that carries `bone`. Velocities are set, so that a cut in the same tick inherits them.
    pub fn apply_impulse_at(&mut self, bone: usize, point: Vec3, impulse: Vec3) {
        let Some(mut body) = self.pose.carriers().nth(bone).and_then(|index| self.bodies[index].get()) else { return };
        let (center, inertia) = (body.get_center_of_mass().to_glam(), body.get_inertia().to_glam());
        let properties = MassProperties { mass: body.get_mass(), center, inertia };
        let response = properties.respond(body.get_transform().to_glam(), point, impulse);
        let (linear, angular) = (body.get_linear_velocity(), body.get_angular_velocity());
        body.set_angular_velocity(angular + response.angular.to_engine());
        body.set_linear_velocity(linear + response.linear.to_engine());
        self.apply_impulse(response.remainder);
    }

    /// Pushes all the bodies alike.
    pub fn apply_impulse(&mut self, impulse: Vec3) {
        let delta_v = (impulse / self.mass()).to_engine();
        if !delta_v.length().is_finite() {
            return;
        }
        for mut body in self.bodies() {
            let velocity = body.get_linear_velocity() + delta_v;
            if velocity.length() > MAX_IMPULSE_SPEED {
                let message = format_args!(
                    "An impulse would take a limb or ragdoll past {MAX_IMPULSE_SPEED} m/s, so it gets that speed. Give a smaller one: it is in N·s, and this one is on {:.2} kg.",
                    self.mass()
                );
                self.settings.warn(&body, "impulse", message);
            }
            body.set_linear_velocity(velocity.limit_length(Some(MAX_IMPULSE_SPEED)));
        }
        self.wake();
    }
}
