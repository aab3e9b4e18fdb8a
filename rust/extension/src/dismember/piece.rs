//! A character, a loose limb or a graft: a region of one rig, with the grafts on its stumps.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use setpiece_dismember::{Anatomy, Cut, Graft, GraftEnd, RayHit, Region, Rim, Wound};

use super::outfit::Outfit;
use super::rig;
use crate::convert::ToEngine;
use crate::nodes::{self, Handle};

pub struct Piece {
    pub skeleton: Handle<Skeleton3D>,
    /// The skeleton of the character that it was first part of.
    pub origin: Handle<Skeleton3D>,
    pub anatomy: Rc<Anatomy>,
    pub region: Region,
    pub outfit: Outfit,
    /// In world space, for every bone of the rig, present or not.
    pub pose: Vec<Affine3A>,
    pub mounts: Vec<Mount>,
}

/// A graft on a stump. Its skeleton is an internal child of the host's.
pub struct Mount {
    pub stump: Cut,
    pub graft: Graft,
    pub piece: Piece,
}

pub enum Refusal {
    AlreadySevered,
    NothingToFree,
    NothingWouldStay,
}

impl Piece {
    pub fn mount_at(&self, stump: Cut) -> Option<usize> {
        self.mounts.iter().position(|mount| mount.stump == stump)
    }

    /// The graft that `path` leads to, each step being an index into `mounts`.
    pub fn at(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |piece, &mount| &piece.mounts[mount].piece)
    }

    pub fn at_mut(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |piece, &mount| &mut piece.mounts[mount].piece)
    }

    /// Itself and all its grafts, each after its host and with its path.
    pub fn all(&self) -> Vec<(Vec<usize>, &Self)> {
        let grafts = self.mounts.iter().enumerate().flat_map(|(index, mount)| {
            mount.piece.all().into_iter().map(move |(path, piece)| ([vec![index], path].concat(), piece))
        });
        [(Vec::new(), self)].into_iter().chain(grafts).collect()
    }

    /// From model space to world space, for what `bone` carries.
    pub fn model_to_world(&self, bone: usize) -> Affine3A {
        self.pose[bone] * self.anatomy.rig.rest[bone].inverse()
    }

    pub fn wound_position(&self, wound: &Wound) -> Vec3 {
        self.model_to_world(wound.cut.bone).transform_point3(wound.rim.center)
    }

    /// World units for each unit of model space.
    pub fn scale(&self) -> f32 {
        self.model_to_world(self.region.root_bone()).matrix3.determinant().abs().cbrt()
    }

    /// Frees what lies beyond `cut`. The new piece's skeleton has no parent.
    pub fn sever(&mut self, cut: Cut) -> Result<Self, Refusal> {
        if !self.region.holds(cut, &self.anatomy) {
            return Err(Refusal::AlreadySevered);
        }
        let Some(offcut) = self.outfit.offcut(cut, &self.anatomy) else {
            // A rigid part cannot be cut, so a cut through its far half takes all of it.
            let start = self.region.start_of(cut.bone);
            let takes_it_whole = cut.along > start && self.outfit.has_rigid_part_on(cut.bone);
            return if takes_it_whole { self.sever(Cut { along: start, ..cut }) } else { Err(Refusal::NothingToFree) };
        };
        if self.region.root.is_some_and(|root| offcut.leaves_nothing || root.cut == cut) {
            return Err(Refusal::NothingWouldStay);
        }
        let wound = Wound { cut, rim: Rim::new(&offcut.rim, cut, &self.anatomy) };
        let mut skeleton = rig::flat_copy(&self.anatomy.rig);
        let limb = Self {
            skeleton: Handle::new(&skeleton),
            origin: self.origin,
            anatomy: Rc::clone(&self.anatomy),
            outfit: self.outfit.split(offcut, cut, &self.anatomy, &mut skeleton),
            region: self.region.split(wound, &self.anatomy),
            pose: self.pose.clone(),
            mounts: self.mounts.extract_if(.., |mount| cut.takes(mount.stump, &self.anatomy)).collect(),
        };
        limb.mounts.iter().for_each(|mount| mount.piece.move_under(&skeleton));
        self.fit_attachments();
        Ok(limb)
    }

    /// Takes a graft off whole. Its skeleton has no parent.
    pub fn unmount(&mut self, index: usize) -> Self {
        let piece = self.mounts.remove(index).piece;
        piece.leave_parent();
        piece
    }

    /// Puts `limb` on `stump`, which must be open. A character's own limb heals in, with no seam.
    pub fn attach(&mut self, limb: Self, stump: Wound) {
        let (Some(skeleton), Some(root)) = (self.skeleton.get(), limb.region.root) else { return };
        if limb.origin == self.skeleton && root.cut == stump.cut && limb.anatomy.rig.names == self.anatomy.rig.names {
            self.region.heal(&limb.region);
            limb.mounts.iter().for_each(|mount| mount.piece.move_under(&skeleton));
            limb.discard_skeleton();
            self.mounts.extend(limb.mounts);
            return self.refit();
        }
        let ends =
            (GraftEnd { anatomy: &limb.anatomy, wound: root }, GraftEnd { anatomy: &self.anatomy, wound: stump });
        let graft = Graft::new(ends.0, ends.1, limb.scale() / self.scale());
        limb.move_under(&skeleton);
        self.mounts.push(Mount { stump: stump.cut, graft, piece: limb });
    }

    /// Makes a character whole: its own meshes, and no grafts.
    pub fn restore(&mut self) {
        self.mounts.drain(..).for_each(|mount| mount.piece.discard_skeleton());
        self.region = Region::default();
        self.refit();
    }

    /// Makes a character's meshes match its region.
    pub fn refit(&mut self) {
        self.outfit.recut(&self.region, &self.anatomy);
        self.fit_attachments();
    }

    fn fit_attachments(&mut self) {
        if let Some(skeleton) = self.skeleton.get() {
            self.outfit.fit_attachments(&skeleton, &self.region, &self.anatomy);
        }
    }

    /// Retargets its pose to its grafts, and shows them. `skeleton_to_world` is its own skeleton's.
    pub fn lead_grafts(&mut self, skeleton_to_world: Affine3A) {
        for Mount { graft, piece, .. } in &mut self.mounts {
            graft.pose(&piece.anatomy, &self.pose, &mut piece.pose);
            let to_world = piece.show_pose(skeleton_to_world);
            piece.lead_grafts(to_world);
        }
    }

    /// Poses a limb's skeleton, given its parent node's transform. Returns the skeleton's own.
    pub fn show_pose(&self, parent_to_world: Affine3A) -> Affine3A {
        let to_world = self.model_to_world(self.region.root_bone());
        let (local, to_skeleton) = (parent_to_world.inverse() * to_world, to_world.inverse());
        if let Some(mut skeleton) = self.skeleton.get().filter(|_| local.is_finite() && to_skeleton.is_finite()) {
            skeleton.set_transform(local.to_engine());
            rig::write_pose(&mut skeleton, self.pose.iter().map(|&bone| to_skeleton * bone));
        }
        to_world
    }

    /// The nearest hit on it or its grafts, with the path of the piece that was hit.
    pub fn pick(&self, ray: [Vec3; 2]) -> Option<(Vec<usize>, RayHit)> {
        let hits = self.all().into_iter().filter_map(|(path, piece)| {
            Some((
                path,
                setpiece_dismember::pick(
                    piece.outfit.visible_meshes(),
                    &piece.anatomy,
                    &piece.region,
                    &piece.pose,
                    ray,
                )?,
            ))
        });
        hits.min_by(|a, b| a.1.fraction.total_cmp(&b.1.fraction))
    }

    fn leave_parent(&self) -> Option<Gd<Skeleton3D>> {
        let skeleton = self.skeleton.get()?;
        skeleton.get_parent().iter_mut().for_each(|parent| parent.remove_child(&skeleton));
        Some(skeleton)
    }

    pub fn move_under<T: Inherits<Node>>(&self, parent: &Gd<T>) {
        self.leave_parent()
            .iter()
            .for_each(|skeleton| nodes::add_internal(&mut parent.clone().upcast::<Node>(), skeleton));
    }

    fn discard_skeleton(&self) {
        if let Some(mut skeleton) = self.skeleton.get() {
            skeleton.hide();
            skeleton.queue_free();
        }
    }
}
