//! Notices an origin shift. A ragdoll's bodies are top-level, so that they stay when only their character moves.

use glam::{Affine3A, Vec3A};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use setpiece_dismember::rigid;

use crate::dismember::level;
use crate::util::convert::ToGlam;
use crate::util::nodes::{self, Handle};

/// No floor carries a body this far in one tick, in metres.
const MIN_JUMP: f32 = 2.0;

/// Ties a limb or a ragdoll to its level.
pub struct LevelAnchor {
    /// The parent of the bodies.
    owner: Handle<Node3D>,
    level: Handle<Node>,
    level_pose: Option<WatchedPose>,
    /// The character's size, in metres.
    size: f32,
    /// Whether the ground is a moving platform, which takes bodies along by friction.
    is_on_platform: bool,
    ground: Option<WatchedPose>,
    /// A character's. A game may move each thing in the level and not the level, and then this moves with the ground.
    skeleton: Option<WatchedPose>,
}

/// A motion of all that is round a limb or a ragdoll.
#[derive(Clone, Copy)]
pub struct OriginShift {
    pub transform: Affine3A,
    /// Whether its ground came along and is as level as before, so that what slept may sleep on.
    pub keeps_support: bool,
}

/// A node, and its global transform when it was last looked at.
#[derive(Clone)]
pub struct WatchedPose {
    /// It may have been freed. It is no [`Handle`], whose check of the class would cost more than all else at rest.
    node: Gd<Node3D>,
    last: Affine3A,
}

impl WatchedPose {
    pub fn new(node: &Gd<Node3D>) -> Option<Self> {
        node.is_inside_tree().then(|| Self { node: node.clone(), last: node.get_global_transform().to_glam() })
    }

    fn node(&self) -> Option<&Gd<Node3D>> {
        (self.node.is_instance_valid() && self.node.is_inside_tree()).then_some(&self.node)
    }

    /// Its transform, if that has changed.
    pub fn changed(&self) -> Option<Affine3A> {
        Some(self.node()?.get_global_transform().to_glam()).filter(|now| *now != self.last && now.is_finite())
    }

    /// The rigid motion that it has made, if any.
    fn motion(&self) -> Option<Affine3A> {
        let now = self.changed()?;
        // A pure translation stays exact.
        Some(match now.matrix3 == self.last.matrix3 {
            true => Affine3A::from_translation((now.translation - self.last.translation).into()),
            false => rigid(now) * rigid(self.last).inverse(),
        })
    }

    fn update(&mut self) {
        self.last = self.changed().unwrap_or(self.last);
    }
}

impl LevelAnchor {
    pub fn new(owner: Handle<Node3D>, level: &Gd<Node>, size: f32) -> Self {
        let level_pose = level.clone().try_cast().ok().and_then(|level| WatchedPose::new(&level));
        Self { owner, level: Handle::new(level), level_pose, size, is_on_platform: false, ground: None, skeleton: None }
    }

    /// The nodes of which one has to move for there to be a shift.
    pub fn triggers(&self) -> impl Iterator<Item = &WatchedPose> {
        self.level_pose.iter().chain(&self.skeleton)
    }

    pub fn level(&self) -> Option<Gd<Node>> {
        self.level.get()
    }

    /// Notes what the bodies lie on or fall toward, and finds the level anew if they were taken out of it.
    pub fn set_ground(&mut self, ground: Option<Gd<Node3D>>) {
        let Some(parent) = self.owner.get().and_then(|owner| owner.get_parent()) else { return };
        let skeleton = parent.clone().try_cast::<Skeleton3D>().ok();
        if !self.is_in_level() {
            let level = skeleton.as_ref().map_or(parent, |skeleton| level::around(skeleton, self.size));
            *self = Self::new(self.owner, &level, self.size);
        }
        self.is_on_platform = ground.as_ref().is_some_and(|ground| ground.is_class("AnimatableBody3D"));
        // Over a void, any other ground of the level tells of a shift.
        let ground = ground.or_else(|| level::any_ground(&self.level.get()?, skeleton.as_ref()?));
        self.ground = ground.as_ref().and_then(WatchedPose::new);
        self.skeleton = skeleton.and_then(|skeleton| WatchedPose::new(&skeleton.upcast()));
    }

    /// How the bodies' surroundings have moved since [`Self::take_shift`]. It only reads, so a worker may ask.
    pub fn shift(&self) -> Option<Affine3A> {
        if let Some(shift) = self.level_pose.as_ref().and_then(WatchedPose::motion) {
            let position = Vec3A::from(nodes::transform_3d(&*self.owner.get()?).origin.to_glam());
            let is_jump = shift.transform_point3a(position).distance(position) > MIN_JUMP;
            return (self.is_in_level() && (is_jump || !self.is_on_platform)).then_some(shift);
        }
        let (skeleton, ground) = (self.skeleton.as_ref()?, self.ground.as_ref()?);
        let (shift, position) = (ground.motion()?, skeleton.last.translation);
        let carried = shift.transform_point3a(position);
        let jump = carried.distance(position);
        (jump > MIN_JUMP && skeleton.changed()?.translation.distance(carried) < jump / 2.0).then_some(shift)
    }

    /// As [`Self::shift`], for the caller to follow.
    pub fn take_shift(&mut self) -> Option<OriginShift> {
        if self.triggers().find_map(WatchedPose::changed).is_none() {
            // A platform's journey is no shift, even if the character's node is later moved after it.
            self.ground.iter_mut().filter(|_| self.is_on_platform).for_each(WatchedPose::update);
            return None;
        }
        let shift = self.shift().map(|transform| {
            let ground = self.ground.as_ref().and_then(WatchedPose::motion);
            let is_upright = transform.matrix3.y_axis.abs_diff_eq(Vec3A::Y, 1e-4);
            OriginShift {
                transform,
                keeps_support: is_upright && ground.is_some_and(|it| it.abs_diff_eq(transform, 0.01)),
            }
        });
        [&mut self.level_pose, &mut self.ground, &mut self.skeleton]
            .into_iter()
            .flatten()
            .for_each(WatchedPose::update);
        // Godot Physics wakes what lies on a body when it hears that this has moved.
        if shift.is_some()
            && let Some(mut ground) = self.ground.as_ref().and_then(WatchedPose::node).cloned()
        {
            ground.force_update_transform();
        }
        shift
    }

    /// The shift that a game has made by moving both a limb, from `from` to `to`, and its ground. `None` for any other move.
    pub fn take_shared_move(&mut self, from: Affine3A, to: Affine3A) -> Option<OriginShift> {
        let ground = self.ground.as_mut()?;
        let transform = ground.motion().filter(|motion| (*motion * from).abs_diff_eq(to, 0.01))?;
        ground.update();
        ground.node().cloned()?.force_update_transform();
        Some(OriginShift { transform, keeps_support: transform.matrix3.y_axis.abs_diff_eq(Vec3A::Y, 1e-4) })
    }

    /// A limb that is yet to be added counts as in it.
    fn is_in_level(&self) -> bool {
        let nodes = self.level.get().zip(self.owner.get());
        nodes.is_some_and(|(level, owner)| level.is_ancestor_of(&owner) || owner.get_parent().is_none())
    }
}
