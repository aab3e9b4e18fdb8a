//! The piece that is the user's own skeleton, and how it follows the scene.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use glam::{Affine3A, Vec3};
use godot::classes::{CharacterBody3D, Material, PhysicsBody3D, RigidBody3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use setpiece_dismember::Region;

use super::flinch::SetpieceFlinch;
use super::limb::Launch;
use super::outfit::Outfit;
use super::piece::Piece;
use super::ragdoll::Matter;
use super::rig;
use crate::connections::Connections;
use crate::convert::ToGlam;
use crate::nodes::{self, Handle};
use crate::shared::while_alive;

pub type Slot = RefCell<Option<Character>>;

pub struct Character {
    pub piece: Piece,
    slot: Weak<Slot>,
    /// The pose as last drawn, in the skeleton's space. The engine undoes modifiers right after
    /// drawing, so only while it updates can that be read.
    drawn_pose: Option<Vec<Affine3A>>,
    /// Only while there are grafts or modifiers: a plain character costs nothing per frame.
    each_update: Option<Connections>,
    flinch: Option<Handle<SetpieceFlinch>>,
    _on_new_children: Connections,
}

/// Calls `action` unless the character is in the middle of an operation, which then catches up itself.
fn when_free(slot: &Weak<Slot>, action: fn(&mut Character)) -> impl Fn() + 'static {
    while_alive(slot, move |slot| slot.try_borrow_mut().iter_mut().filter_map(|slot| slot.as_mut()).for_each(action))
}

/// The node that holds the skeleton and its meshes.
pub fn model_root(skeleton: &Gd<Skeleton3D>) -> Gd<Node> {
    skeleton.get_owner().or_else(|| skeleton.get_parent()).unwrap_or_else(|| skeleton.clone().upcast())
}

impl Character {
    /// `None` if the skeleton moves no mesh.
    pub fn new(skeleton: &Gd<Skeleton3D>, cap_material: Gd<Material>, slot: Weak<Slot>) -> Option<Self> {
        let mut outfit = Outfit::new(cap_material);
        outfit.scan(&model_root(skeleton), skeleton);
        if outfit.is_empty() || skeleton.get_bone_count() == 0 {
            return None;
        }
        let anatomy = Rc::new(outfit.anatomy(rig::read(skeleton)));
        let handle = Handle::new(skeleton);
        let pose = anatomy.rig.rest.clone();
        let piece = Piece {
            skeleton: handle,
            origin: handle,
            anatomy,
            region: Region::default(),
            outfit,
            pose,
            mounts: Vec::new(),
        };
        let mut on_new_children = Connections::default();
        on_new_children.add(skeleton, "child_order_changed", when_free(&slot, Self::watch_if_needed));
        let mut character =
            Self { piece, slot, drawn_pose: None, each_update: None, flinch: None, _on_new_children: on_new_children };
        character.watch_if_needed();
        Some(character)
    }

    /// Whether it still describes `skeleton`.
    pub fn fits(&self, skeleton: &Gd<Skeleton3D>) -> bool {
        self.piece.skeleton == Handle::new(skeleton) && self.piece.pose.len() == skeleton.get_bone_count() as usize
    }

    /// Catches up with the scene's meshes and pose, before an operation.
    pub fn refresh(&mut self) {
        let Some(skeleton) = self.piece.skeleton.get() else { return };
        if self.piece.outfit.scan(&skeleton, &skeleton) {
            if self.piece.region.stumps.is_empty() {
                self.piece.anatomy = Rc::new(self.piece.outfit.anatomy(self.piece.anatomy.rig.clone()));
            }
            self.piece.refit();
        }
        self.update_pose();
    }

    /// Brings grafts into place, after an operation.
    pub fn settle(&mut self) {
        self.watch_if_needed();
        self.update_pose();
    }

    fn update_pose(&mut self) {
        let Some(skeleton) =
            self.piece.skeleton.get().filter(|skeleton| skeleton.is_inside_tree() && self.fits(skeleton))
        else {
            return;
        };
        let to_world = skeleton.get_global_transform().to_glam();
        let pose = self
            .drawn_pose
            .clone()
            .filter(|pose| pose.len() == self.piece.pose.len())
            .unwrap_or_else(|| rig::read_pose(&skeleton));
        self.piece.pose = pose.into_iter().map(|bone| to_world * bone).collect();
        self.piece.lead_grafts(to_world);
    }

    fn watch_if_needed(&mut self) {
        let Some(skeleton) = self.piece.skeleton.get() else { return };
        let has_modifiers = self.flinch().is_some() || !nodes::children::<SkeletonModifier3D>(&skeleton).is_empty();
        if !has_modifiers && self.piece.mounts.is_empty() {
            (self.each_update, self.drawn_pose) = (None, None);
        } else if self.each_update.is_none() {
            let on_update = when_free(&self.slot, |character| {
                character.drawn_pose = character.piece.skeleton.get().map(|skeleton| rig::read_pose(&skeleton));
                character.update_pose();
            });
            self.each_update.insert(Connections::default()).add(&skeleton, "skeleton_updated", on_update);
        }
    }

    fn flinch(&self) -> Option<Gd<SetpieceFlinch>> {
        self.flinch?.get().filter(|flinch| !flinch.is_queued_for_deletion())
    }

    /// `point` and `impulse` are in world space.
    pub fn hit(&mut self, bone: usize, point: Vec3, impulse: Vec3, mass: f32, frequency: f32) {
        let Some(mut skeleton) = self.piece.skeleton.get() else { return };
        let mut flinch = self.flinch().unwrap_or_else(|| {
            let flinch = SetpieceFlinch::new_alloc();
            nodes::add_internal(&mut skeleton, &flinch);
            flinch
        });
        self.flinch = Some(Handle::new(&flinch));
        let mut flinch = flinch.bind_mut();
        flinch.frequency = frequency;
        flinch.springs.hit(&self.piece.anatomy, &self.piece.pose, mass, bone, point, impulse);
    }

    pub fn restore(&mut self) {
        self.flinch().iter_mut().for_each(|flinch| flinch.queue_free());
        self.piece.restore();
    }

    /// A limb goes beside the character, so that it outlasts it, and moves on as the character's body did.
    pub fn launch(&self, layer: u32, mask: u32, mass: f32) -> Option<Launch> {
        let skeleton = self.piece.skeleton.get()?;
        let bodies: Vec<Gd<PhysicsBody3D>> =
            nodes::ancestors(&skeleton).filter_map(|node| node.try_cast().ok()).collect();
        let whole = bodies.first().map_or_else(|| model_root(&skeleton), |body| body.clone().upcast());
        let is_level = |node: &Gd<Node>| skeleton.get_tree().get_current_scene().as_ref() == Some(node);
        let parent = whole.get_parent().filter(|_| !is_level(&whole)).unwrap_or(whole.clone());
        let velocity = bodies.first().map_or(Vector3::ZERO, |body| {
            match_class! { body.clone(),
                body @ CharacterBody3D => body.get_velocity(),
                body @ RigidBody3D => body.get_linear_velocity(),
                _ => Vector3::ZERO,
            }
        });
        let density = mass / (self.piece.anatomy.volume() * self.piece.scale().powi(3));
        Some(Launch {
            parent,
            matter: Matter { layer, mask, density: if density.is_normal() { density } else { 1000.0 } },
            velocity: if velocity.is_finite() { velocity } else { Vector3::ZERO },
            ignored: bodies.into_iter().take(1).chain(nodes::descendants(&skeleton)).collect(),
        })
    }
}
