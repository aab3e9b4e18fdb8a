//! How a character lies, and how it gets up from there.

use glam::{Affine3A, Quat, Vec3};
use godot::prelude::*;
use setpiece_dismember::{GetUp, rotation_about};

use super::{Character, when_free};
use crate::dismember::body_phase::{BodyState, Rise};
use crate::dismember::physics::Ragdoll;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes;

/// Ground that is this near to its soles, as a fraction of its size, is the ground that it stood on.
const LEVEL: f32 = 0.01;

impl Character {
    pub(super) fn get_up(&mut self, seconds: f32) {
        let (Some(mut modifier), Some(source)) = (self.modifier(), self.config.source) else { return };
        let seconds = if self.is_in_tree() { seconds } else { 0.0 };
        let (to_standing, slot) = (self.to_standing(), self.slot.clone());
        let mut modifier = modifier.bind_mut();
        let (lying, foothold) = (modifier.lying_pose(), modifier.ragdoll().and_then(Ragdoll::foothold));
        let Some(phase) = &mut modifier.phase else { return };
        if let (BodyState::Rising(rise), 0.0) = (&mut phase.state, seconds) {
            rise.get_up.finish();
        }
        let Some(lying) = lying else { return };
        let plan = &self.piece.anatomy().plan;
        let has_legs = !plan.legs.is_empty() && self.piece.legs().len() == plan.legs.len();
        let on_up = move || {
            if let Some(source) = source.get() {
                nodes::later(&source, move |mut source| {
                    when_free(&slot, Self::reapply_muscles);
                    source.emit_signal("recovered", &[]);
                });
            }
        };
        phase.discard_bodies();
        let get_up = GetUp::new(lying, foothold, self.piece.lying(plan.up()), has_legs, seconds);
        phase.state = BodyState::Rising(Box::new(Rise { get_up, to_standing, on_up: Some(Box::new(on_up)) }));
    }

    /// From the skeleton's space to that in which the rest pose stands. A rest pose that lies is stood up either by
    /// the model's transform or by its animations.
    pub(super) fn to_standing(&self) -> Affine3A {
        let (to_model, up) = (self.piece.view.origin.to_model, self.piece.anatomy().plan.up());
        let to_world =
            self.skeleton().map(|it| it.get_global_transform().to_glam()).unwrap_or_default() * to_model.inverse();
        let [own, usual] = [up, Vec3::Y].map(|axis| to_world.transform_vector3(axis).normalize_or_zero().y);
        if usual > own { Affine3A::from_quat(Quat::from_rotation_arc(Vec3::Y, up)) * to_model } else { to_model }
    }

    /// From the space in which the rest pose stands to the world.
    pub(super) fn standing_to_world(&self) -> Affine3A {
        self.skeleton().map(|it| it.get_global_transform().to_glam()).unwrap_or_default() * self.to_standing().inverse()
    }

    pub fn is_face_up(&mut self) -> bool {
        self.update_pose(false);
        let up = self.standing_to_world().transform_vector3(self.piece.anatomy().plan.up()).normalize_or(Vec3::Y);
        self.piece.lying(up).is_face_up(self.piece.anatomy(), &self.piece.pose)
    }

    /// The global transform for its physics body, or else for `node`, to get up where it lies.
    pub fn ragdoll_transform(&mut self, node: Option<Gd<Node3D>>) -> Transform3D {
        let node = self.body().map(Gd::upcast).or(node).or_else(|| Some(self.skeleton()?.upcast()));
        let now = node.map(|node| node.get_global_transform()).unwrap_or_default();
        if !self.is_limp() {
            return now;
        }
        self.update_pose(false);
        let (anatomy, pose, to_world) = (self.piece.anatomy(), &self.piece.pose, self.standing_to_world());
        let up = to_world.transform_vector3(anatomy.plan.up()).normalize_or(Vec3::Y);
        let standing: Vec<Affine3A> = anatomy.rig.rest.iter().map(|&bone| to_world * bone).collect();
        let lying = self.piece.lying(up);
        let turn = lying.turn(to_world.transform_vector3(anatomy.plan.forward()), lying.heading(anatomy, pose));
        // In the air or in deep water, it gets up where it is.
        let foothold = self.modifier().and_then(|modifier| modifier.bind().ragdoll()?.foothold());
        let height = foothold.map_or_else(|| lying.lowest(anatomy, pose), |point| point.dot(up));
        let rise = Some(height - lying.floor(anatomy, &standing)).filter(|rise| rise.abs() > LEVEL * self.piece.size());
        let rise = rise.unwrap_or(0.0);
        let shift =
            (foothold.unwrap_or(lying.hips(pose)) - lying.hips(&standing)).reject_from_normalized(up) + up * rise;
        let motion = Affine3A::from_translation(shift) * rotation_about(lying.hips(&standing), turn);
        if motion.is_finite() { motion.to_engine() * now } else { now }
    }
}
