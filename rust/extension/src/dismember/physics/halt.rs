//! Keeps bodies asleep while the time scale is 0. Godot Physics divides by the step, and would leave NaN in their joints.

use godot::classes::RigidBody3D;
use godot::prelude::*;

use crate::nodes::Handle;

/// The velocities that were taken from bodies. A body that is pushed meanwhile comes again.
#[derive(Default)]
pub struct Halt(Vec<(Handle<RigidBody3D>, Vector3, Vector3)>);

impl Halt {
    pub fn hold(&mut self, bodies: impl Iterator<Item = Gd<RigidBody3D>> + Clone) {
        for mut body in bodies.clone().filter(|body| !body.is_sleeping()) {
            let (linear, angular) = (body.get_linear_velocity(), body.get_angular_velocity());
            let is_known = self.0.iter().any(|taken| taken.0 == Handle::new(&body));
            if !is_known || (linear, angular) != (Vector3::ZERO, Vector3::ZERO) {
                self.0.push((Handle::new(&body), linear, angular));
            }
            body.set_linear_velocity(Vector3::ZERO);
            body.set_angular_velocity(Vector3::ZERO);
        }
        bodies.for_each(|mut body| body.set_sleeping(true));
    }

    pub fn release(&mut self) {
        for (body, linear, angular) in self.0.drain(..) {
            if let Some(mut body) = body.get() {
                let (linear, angular) = (linear + body.get_linear_velocity(), angular + body.get_angular_velocity());
                body.set_sleeping(false);
                body.set_linear_velocity(linear);
                body.set_angular_velocity(angular);
            }
        }
    }
}
