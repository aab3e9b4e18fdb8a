//! Puts bodies that only tremble to sleep. Godot Physics never would, and they would creep away.

use glam::Affine3A;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

/// Bodies that stay within so many metres, and about five degrees, for so many seconds are at rest.
const REACH: f32 = 0.01;
const TURN: f32 = 0.09;
const SECONDS: f32 = 1.0;
/// In m/s.
const FASTEST_TREMBLE: f32 = 0.1;

/// Where the bodies have stayed, and for how long.
#[derive(Default)]
pub struct Resting {
    frames: Vec<Affine3A>,
    seconds: f32,
}

impl Resting {
    pub fn check(&mut self, frames: &[Affine3A], bodies: impl Iterator<Item = Gd<RigidBody3D>> + Clone, seconds: f32) {
        let stays = |(now, then): (&Affine3A, &Affine3A)| {
            now.translation.distance(then.translation) < REACH && now.matrix3.abs_diff_eq(then.matrix3, TURN)
        };
        let has_stayed = frames.len() == self.frames.len() && frames.iter().zip(&self.frames).all(stays);
        self.seconds += seconds;
        if has_stayed && self.seconds < SECONDS {
            return;
        }
        frames.clone_into(&mut self.frames);
        self.seconds = 0.0;
        if has_stayed && bodies.clone().all(|body| !body.is_freeze_enabled() && is_slow(&body)) {
            for mut body in bodies.clone().filter(|body| !body.is_sleeping()) {
                body.set_linear_velocity(Vector3::ZERO);
                body.set_angular_velocity(Vector3::ZERO);
            }
            bodies.for_each(|mut body| body.set_sleeping(true));
        }
    }
}

/// Asks the physics server, which already knows of an impulse that was given in this tick.
fn is_slow(body: &Gd<RigidBody3D>) -> bool {
    let velocity = PhysicsServer3D::singleton().body_get_state(body.get_rid(), BodyState::LINEAR_VELOCITY);
    velocity.try_to::<Vector3>().is_ok_and(|velocity| velocity.length() < FASTEST_TREMBLE)
}
