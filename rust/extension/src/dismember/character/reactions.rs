//! How a character moves apart from its animation: its velocities, and hits.

use std::rc::Rc;

use glam::Vec3;
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;
use setpiece_dismember::{BoneImpulse, BonePoint, SpatialVelocity, Stance};

use super::Character;
use crate::dismember::modifier::ReactionModifier;
use crate::dismember::overrides;
use crate::util::convert::ToGlam;
use crate::util::nodes::Handle;
use crate::util::report;

/// A hit is taken to be no farther from its bone than this fraction of the character's size.
const MAX_LEVER: f32 = 0.5;

impl Character {
    /// How each bone moves in the world.
    pub(super) fn velocities(&self) -> Vec<SpatialVelocity> {
        let modifier = self.modifier();
        let modifier = modifier.as_ref().map(Gd::bind);
        if let Some(ragdoll) = modifier.as_ref().and_then(|modifier| modifier.ragdoll()) {
            return ragdoll.velocities();
        }
        let carried = self.body().and_then(|body| {
            let point = body.get_global_position().to_glam();
            let (linear, angular) = match_class! { body,
                body @ CharacterBody3D => (body.get_velocity(), Vector3::ZERO),
                body @ RigidBody3D => (body.get_linear_velocity(), body.get_angular_velocity()),
                _ => (Vector3::ZERO, Vector3::ZERO),
            };
            self.check_speed(linear.length(), angular.length());
            (linear != Vector3::ZERO).then(|| SpatialVelocity {
                point,
                linear: linear.to_glam(),
                angular: angular.to_glam(),
            })
        });
        let to_world = self.skeleton().map(|skeleton| skeleton.get_global_transform().to_glam()).unwrap_or_default();
        let (anatomy, pose) = (self.piece.anatomy(), &self.piece.pose);
        let swings = modifier.as_ref().map(|modifier| modifier.stagger.velocities(anatomy, pose, to_world));
        let velocities = self.history.velocities(to_world, carried).into_iter().enumerate().map(|(bone, animated)| {
            let simulated = anatomy.lineage(bone).find_map(|bone| self.physical_bones.velocity_of(bone));
            simulated.unwrap_or(animated).plus(swings.as_ref().map(|swings| swings[bone]).unwrap_or_default())
        });
        velocities.collect()
    }

    /// Warns if the character's body is faster than a limb can start.
    fn check_speed(&self, speed: f32, spin: f32) {
        let (max_speed, max_spin) = (SpatialVelocity::MAX_SPEED, SpatialVelocity::MAX_SPIN);
        if let Some(node) = self.config.source.and_then(Handle::get)
            && (speed > 1.001 * max_speed || spin > 1.001 * max_spin)
        {
            let message = format_args!(
                "Its body moves at {speed:.0} m/s and {spin:.0} rad/s, but a limb or ragdoll starts at {max_speed} m/s and {max_spin} rad/s at most. For more, push it afterwards."
            );
            report::warning_once(&node, "speed", message);
        }
    }

    /// Its modifier, caught up with any origin shift.
    pub fn modifier(&self) -> Option<Gd<ReactionModifier>> {
        let mut modifier = self.modifier?.get().filter(|modifier| !modifier.is_queued_for_deletion())?;
        modifier.bind_mut().catch_up();
        Some(modifier)
    }

    pub(super) fn modifier_or_new(&mut self) -> Option<Gd<ReactionModifier>> {
        let mut skeleton = self.skeleton()?;
        let mut modifier = self.modifier().unwrap_or_else(|| {
            let modifier = ReactionModifier::start(&skeleton);
            overrides::add_helper(&mut skeleton, &modifier);
            modifier
        });
        self.modifier = Some(Handle::new(&modifier));
        modifier.bind_mut().anatomy = Some(Rc::clone(&self.piece.view.anatomy));
        let mut fields = modifier.bind_mut();
        (fields.source, fields.footing.mask, fields.footing.size) =
            (self.config.source, self.config.mask, self.piece.size());
        drop(fields);
        Some(modifier)
    }

    /// `point` and `impulse` are in world space. With no point, it is the bone's end. Returns whether the
    /// character has lost its balance.
    pub fn hit(&mut self, name: &str, point: Option<Vec3>, impulse: Vec3) -> Result<bool, String> {
        self.update_pose(false);
        let address = self.piece.find(name)?;
        if self.piece.is_gone(&address) {
            return Err(format!("'{name}' is severed, so it cannot be pushed. Check `is_severed` first."));
        }
        let struck = self.piece.at(&address.path);
        let end = struck.anatomy().position_of(BonePoint { bone: struck.anatomy().owner(address.bone), along: 1.0 });
        let end = struck.model_to_world(address.bone).transform_point3(end);
        let point = point.map_or(end, |point| end.move_towards(point, MAX_LEVER * self.piece.size()));
        let bone = self.piece.anatomy().owner(self.piece.driver(&address.path, address.bone));
        let (Some(mut modifier), Some(skeleton)) = (self.modifier_or_new(), self.skeleton()) else { return Ok(false) };
        if let Some(ragdoll) = modifier.bind_mut().ragdoll_mut().filter(|ragdoll| !ragdoll.holds(bone)) {
            ragdoll.apply_impulse_at(bone, point, impulse);
            return Ok(false);
        }
        let density = self.body_settings().density;
        let stance = Stance {
            anatomy: self.piece.anatomy(),
            pose: &self.piece.pose,
            masses: &self.piece.volumes().iter().map(|volume| volume * density).collect::<Vec<_>>(),
            legs: &self.sound_legs(),
            skeleton: skeleton.get_global_transform().to_glam(),
            model: self.standing_to_world(),
            is_rising: modifier.bind().phase.as_ref().is_some_and(|phase| phase.is_rising()),
            frequency: self.config.spring_frequency,
        };
        let mut fields = modifier.bind_mut();
        if fields.stagger.balance.is_none() {
            let hips = stance.pose[self.piece.root_bone()].translation;
            fields.footing.hips = stance.skeleton.inverse().transform_point3(hips.into());
        }
        let impact = BoneImpulse { bone, point, impulse };
        let is_lost = fields.stagger.would_topple(stance, impulse);
        if !(is_lost && self.config.falls_over) {
            fields.stagger.hit(stance, impact);
            return Ok(is_lost);
        }
        drop(fields);
        self.lose_balance();
        modifier
            .bind_mut()
            .ragdoll_mut()
            .into_iter()
            .for_each(|ragdoll| ragdoll.apply_impulse_at(bone, point, impulse));
        Ok(true)
    }

    /// Has its ragdoll float as its settings now say.
    pub fn update_density(&self) {
        if let Some(mut modifier) = self.modifier()
            && let Some(ragdoll) = modifier.bind_mut().ragdoll_mut()
        {
            ragdoll.set_density_in_water(self.config.density_in_water);
        }
    }
}
