//! A limb that is on no character: its piece, its ragdoll, and what it is held by or passes through.

use glam::{Affine3A, Quat, Vec3};
use godot::classes::{
    CharacterBody3D, CollisionShape3D, PhysicsBody3D, PhysicsServer3D, PhysicsShapeQueryParameters3D, VisualInstance3D,
};
use godot::prelude::*;
use setpiece_dismember::piece::Severed;
use setpiece_dismember::save::{Change, PieceId};
use setpiece_dismember::{SpatialVelocity, SweepStart, rotation_of};

use super::cuts::{Cutting, Harvest};
use super::effect::EffectSettings;
use super::physics::{BodySettings, LevelAnchor, Ragdoll};
use super::piece::{self, Piece};
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::{self, Handle};
use crate::util::probe_light::ProbeLit;
use crate::world::schedule::Time;

/// Also lets bodies that were added along with the limb enter the physics space first.
const TICKS_BETWEEN_CHECKS: u8 = 5;
const TICKS_BETWEEN_CHECKS_ASLEEP: u8 = 60;

/// What a limb takes over from the character that it is cut from, and hands on to what is cut from it.
#[derive(Clone)]
pub struct LimbSettings {
    pub budget: usize,
    pub lifetime: f32,
    pub effect: Option<EffectSettings>,
}

/// A limb that has just come off, where it goes, and what it starts with.
pub struct LimbSpawn {
    pub piece: Piece,
    pub id: PieceId,
    pub settings: LimbSettings,
    pub body_settings: BodySettings,
    pub parent: Gd<Node>,
    /// What it moves with in an origin shift.
    pub level: Gd<Node>,
    /// Each bone's velocity.
    pub velocities: Vec<SpatialVelocity>,
    pub start: SweepStart,
    pub ignored: Vec<Gd<PhysicsBody3D>>,
}

pub struct DetachedLimb {
    pub piece: Piece,
    pub id: PieceId,
    pub ragdoll: Ragdoll,
    anchor: LevelAnchor,
    settings: LimbSettings,
    ignored: Vec<IgnoredBody>,
    /// Ticks until it next checks whether it is clear of them.
    ticks_to_check: u8,
    /// What carries it, and the limb's rotation relative to that.
    holder: Option<(Handle<Node3D>, Quat)>,
    /// The size that it is shown at, which is 1 unless it is fading.
    size: f32,
    has_stale_decals: bool,
    _probe_lit: ProbeLit,
}

/// A body that a limb passes through until it is clear of it.
struct IgnoredBody {
    node: Handle<PhysicsBody3D>,
    rid: Rid,
    /// A CharacterBody3D would run into its own limb again, so it is ignored for as long as it exists.
    is_character: bool,
}

/// The transform without its scale; `None` if that leaves nothing.
fn rigid(transform: Transform3D) -> Option<Affine3A> {
    Some(transform.to_glam()).filter(|transform| transform.inverse().is_finite()).map(setpiece_dismember::rigid)
}

impl DetachedLimb {
    pub fn new(spawn: LimbSpawn, node: &mut Gd<Node3D>) -> Self {
        spawn.piece.view.set_parent(Some(node.clone().upcast()));
        let mut limb = Self {
            ragdoll: Ragdoll::new(&spawn.piece, spawn.body_settings, &spawn.velocities, spawn.start, node),
            anchor: LevelAnchor::new(Handle::new(node), &spawn.level, spawn.piece.size()),
            piece: spawn.piece,
            id: spawn.id,
            has_stale_decals: true,
            settings: spawn.settings,
            ignored: Vec::new(),
            ticks_to_check: TICKS_BETWEEN_CHECKS,
            holder: None,
            size: 1.0,
            _probe_lit: ProbeLit::new(node),
        };
        limb.show(node);
        limb.ignore(spawn.ignored);
        limb
    }

    /// For the start of a tick. `size` is 1 unless it is fading.
    pub fn follow_step(&mut self, node: &mut Gd<Node3D>, time: Time, size: f32) {
        self.size = size;
        if self.ragdoll.follow_step(time, &mut self.anchor) || size < 1.0 {
            self.show(node);
        }
        self.stop_ignoring_cleared_bodies(node);
    }

    /// For the end of a tick, when scripts have moved what holds it.
    pub fn prepare_step(&mut self, node: &mut Gd<Node3D>, time: Time) {
        if let Some((holder, rotation)) = self.holder {
            let before = self.ragdoll.transform();
            match holder.get().filter(|it| it.is_inside_tree()).and_then(|it| rigid(it.get_global_transform())) {
                Some(transform) => self.ragdoll.pin(Some(transform * Affine3A::from_quat(rotation))),
                None => self.release(),
            }
            if self.ragdoll.transform() != before {
                self.show(node);
            }
        }
        self.ragdoll.prepare_step(time);
    }

    /// Takes the bodies along if the game has moved the limb's node, or else its level.
    pub fn follow_scene(&mut self, node: &mut Gd<Node3D>) {
        let (transform, shift) = (node.get_transform(), self.anchor.take_shift());
        if !transform.to_glam().abs_diff_eq(self.ragdoll.transform(), 1e-4) {
            let place = rigid(transform).unwrap_or(self.ragdoll.transform());
            match self.anchor.take_shared_move(self.ragdoll.transform(), place) {
                Some(shift) => self.ragdoll.shift(shift),
                None => self.ragdoll.teleport(place),
            }
            self.show(node);
        } else if let Some(shift) = shift {
            self.ragdoll.shift(shift);
            self.show(node);
            node.reset_physics_interpolation();
            // The frame may be about to be drawn.
            for mut visual in nodes::descendants::<VisualInstance3D>(node).into_iter().filter(|it| it.is_inside_tree())
            {
                visual.force_update_transform();
            }
        }
    }

    fn show(&mut self, node: &mut Gd<Node3D>) {
        let mut transform = self.ragdoll.transform();
        node.set_transform(transform.to_engine());
        if self.size < 1.0 {
            // Posed for a node that is larger than its own, it shows smaller.
            let center = self.ragdoll.center_of_mass();
            transform = Affine3A::from_translation(center - center / self.size)
                * Affine3A::from_scale(Vec3::splat(self.size.recip()))
                * transform;
        }
        self.piece.pose = self.ragdoll.pose.at(1.0);
        self.piece.pose_grafts();
        piece::show_pose(&self.piece, transform);
    }

    /// Whether it no longer passes through any ragdoll or limb.
    pub fn is_clear(&self) -> bool {
        !self.ignored.iter().filter_map(|body| body.node.get()).any(|body| body.has_meta(super::physics::PART))
    }

    /// Cuts it again. What stays gets new bodies, which move on as the old ones did. Returns the change for peers too.
    pub fn cut(&mut self, cutting: Cutting, node: &mut Gd<Node3D>) -> Result<(Vec<LimbSpawn>, Option<Change>), String> {
        let parent = node.get_parent().ok_or("It is not in the scene yet. Cut it again in a later frame.")?;
        let center = self.ragdoll.transform().translation;
        if !cutting.may_touch([center; 2], 1.2 * self.ragdoll.reach) {
            return Ok((Vec::new(), None));
        }
        let (own_velocities, settings) = (self.ragdoll.velocities(), self.ragdoll.settings);
        let Harvest { limbs, id, change, .. } =
            cutting.run(&mut self.piece, None, &own_velocities, settings.density)?;
        if limbs.is_empty() {
            return Ok((Vec::new(), None));
        }
        let level = self.anchor.level().unwrap_or_else(|| parent.clone());
        let mut ignored: Vec<_> = self.ignored.drain(..).filter_map(|body| body.node.get()).collect();
        if !self.piece.region.is_empty() {
            piece::start_effects(&mut self.piece, self.settings.effect.as_ref(), &level);
            self.ragdoll.discard();
            self.ragdoll = Ragdoll::new(&self.piece, settings, &own_velocities, SweepStart::Loose, node);
            self.has_stale_decals = true;
            self.show(node);
            self.ignore(ignored.clone());
            ignored.extend(self.ragdoll.bodies().map(Gd::upcast));
        }
        let spawn = |(index, mut severed): (usize, Severed<_>)| {
            piece::start_effects(&mut severed.limb, self.settings.effect.as_ref(), &level);
            LimbSpawn {
                piece: severed.limb,
                id: id.nth(index),
                settings: self.settings.clone(),
                body_settings: settings,
                level: level.clone(),
                parent: parent.clone(),
                velocities: severed.velocities,
                start: SweepStart::Loose,
                ignored: ignored.clone(),
            }
        };
        Ok((limbs.into_iter().enumerate().map(spawn).collect(), change))
    }

    /// Shows the wound that an action makes, and has it bleed.
    pub fn wound<R>(&mut self, action: impl FnOnce(&mut Piece) -> R) -> R {
        let result = action(&mut self.piece);
        self.anchor.level().inspect(|level| piece::start_effects(&mut self.piece, None, level));
        self.has_stale_decals = !piece::show_decals(&mut self.piece);
        result
    }

    /// Draws the decals that a cut has changed. That waits for the next tick or frame, so that several cuts draw them once.
    pub fn refresh_decals(&mut self) {
        self.has_stale_decals = self.has_stale_decals && !piece::show_decals(&mut self.piece);
    }

    pub fn hold(&mut self, node: &Gd<Node3D>) {
        let offset = rigid(node.get_global_transform()).unwrap_or_default().inverse() * self.ragdoll.transform();
        self.holder = Some((Handle::new(node), rotation_of(offset)));
        self.ignore(nodes::lineage(node).filter_map(|node| node.try_cast().ok()));
    }

    pub fn is_held(&self) -> bool {
        self.holder.is_some()
    }

    pub fn release(&mut self) {
        self.holder = None;
        self.ragdoll.pin(None);
    }

    pub fn ignore(&mut self, others: impl IntoIterator<Item = Gd<PhysicsBody3D>>) {
        for other in others {
            let node = Handle::new(&other);
            if self.ignored.iter().all(|known| known.node != node) {
                self.ragdoll.bodies().for_each(|mut body| body.add_collision_exception_with(&other));
                let rid = other.get_rid();
                self.ignored.push(IgnoredBody { node, rid, is_character: other.try_cast::<CharacterBody3D>().is_ok() });
                self.ticks_to_check = TICKS_BETWEEN_CHECKS;
            }
        }
    }

    fn stop_ignoring_cleared_bodies(&mut self, node: &Gd<Node3D>) {
        let is_kept = |body: &IgnoredBody| body.is_character && body.node.id().lookup_validity();
        if self.is_held() || self.ignored.iter().all(is_kept) {
            return;
        }
        let wait = if self.ragdoll.is_asleep() { TICKS_BETWEEN_CHECKS_ASLEEP } else { TICKS_BETWEEN_CHECKS };
        self.ticks_to_check = self.ticks_to_check.checked_sub(1).unwrap_or(wait).min(wait);
        if self.ticks_to_check > 0 {
            return;
        }
        let Some(mut space) = node.get_world_3d().and_then(|world| world.get_direct_space_state()) else { return };
        let mut touched: Vec<Variant> = Vec::new();
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_exclude(&self.ragdoll.bodies().map(|body| body.get_rid()).collect());
        for shape in self.ragdoll.bodies().flat_map(|body| nodes::children::<CollisionShape3D>(&body)) {
            query.set_shape(shape.get_shape().as_ref());
            query.set_transform(shape.get_global_transform());
            touched.extend(space.intersect_shape(&query).iter_shared().filter_map(|hit| hit.get("collider_id")));
        }
        let is_clear = |other: &mut IgnoredBody| !is_kept(other) && !touched.contains(&other.node.id().to_variant());
        for other in self.ignored.extract_if(.., is_clear) {
            for body in self.ragdoll.bodies() {
                PhysicsServer3D::singleton().body_remove_collision_exception(body.get_rid(), other.rid);
            }
        }
    }
}
