//! Works out cuts and the anatomy for the editor to show, and changes nothing.

use glam::Vec3;
use godot::classes::StandardMaterial3D;
use godot::prelude::*;
use setpiece_dismember::piece::{CutPreview, CutRequest};

use super::gore::Look;
use super::piece::{self, Piece};
use super::rig;

use super::skeleton::{DismemberableSkeleton, NO_SKELETON};
use crate::util::convert::ToGlam;
use crate::util::nodes;

pub struct Preview {
    piece: Piece,
}

impl Preview {
    pub fn of(character: &Gd<DismemberableSkeleton>) -> Result<Self, String> {
        let skeleton = character.bind().find_skeleton().ok_or(NO_SKELETON)?;
        let mut preview = Self { piece: piece::read(&skeleton, Look::dry(StandardMaterial3D::new_gd().upcast()))? };
        preview.update_hints(character);
        preview.update_pose();
        Ok(preview)
    }

    /// Returns whether the character has moved.
    pub fn update_pose(&mut self) -> bool {
        let Some(skeleton) = self.piece.view.skeleton.get() else { return false };
        let to_world = nodes::transform_3d(&skeleton).to_glam();
        let pose: Vec<_> = rig::read_pose(&skeleton).into_iter().map(|bone| to_world * bone).collect();
        let has_moved = pose.len() == self.piece.pose.len() && pose != self.piece.pose;
        if has_moved {
            self.piece.pose = pose;
        }
        has_moved
    }

    /// Returns whether the node now says something else of its rig.
    pub fn update_hints(&mut self, character: &Gd<DismemberableSkeleton>) -> bool {
        let Some(skeleton) = self.piece.view.skeleton.get() else { return false };
        skeleton.get_bone_count() as usize == self.piece.pose.len()
            && self.piece.view.set_hints(character.bind().hints(&skeleton))
    }

    /// The anatomy in words, and its limits as global lines. `None` until it has been worked out.
    pub fn anatomy(&self) -> Option<(String, Vec<[Vec3; 2]>)> {
        self.piece.view.anatomy.poll().map(|anatomy| (anatomy.summary(), anatomy.limit_lines(&self.piece.pose)))
    }

    pub fn cut(&self, bone: &str, along: f32) -> Result<CutPreview, String> {
        Ok(self.piece.preview(&self.piece.plan(bone, CutRequest::Along(along))?))
    }
}
