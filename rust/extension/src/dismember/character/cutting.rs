//! Cuts and wounds a character, and shows its grafts and decals.

use glam::Affine3A;
use godot::prelude::*;
use setpiece_dismember::piece::BoneAddress;
use setpiece_dismember::save::{Change, PieceId};

use super::{Character, NOT_IN_TREE, when_free};
use crate::dismember::cuts::{Cutting, Harvest};
use crate::dismember::detached::{LimbSettings, LimbSpawn};
use crate::dismember::piece::Piece;
use crate::dismember::{level, piece};
use crate::util::nodes;

/// A limb that has come off, with the name of its stump.
type NamedSpawn = (String, LimbSpawn);

impl Character {
    /// Returns what has come off, and the change for peers.
    pub fn cut(
        &mut self,
        cutting: Cutting,
        settings: &LimbSettings,
    ) -> Result<(Vec<NamedSpawn>, Option<Change>), String> {
        self.skeleton().ok_or(NOT_IN_TREE)?;
        if cutting.has_blade() && !self.is_near(&cutting) {
            return Ok((Vec::new(), None));
        }
        let support = self.support();
        let harvest = self.change(|character| {
            let (velocities, density) = (character.velocities(), character.body_settings().density);
            let mut harvest =
                cutting.run(&mut character.piece, character.config.kept_bone, &velocities, density).map_err(Some)?;
            piece::hand_over_attachments(&character.piece, &mut harvest.limbs);
            // Nothing has changed, so it keeps its bodies.
            if harvest.limbs.is_empty() { Err(None) } else { Ok(harvest) }
        });
        let Harvest { limbs, id, is_burst, change } = match harvest {
            Err(error) => return error.map_or(Ok((Vec::new(), None)), Err),
            Ok(harvest) => harvest,
        };
        if is_burst && self.support() < support {
            _ = self.fall(0.0);
        }
        let level = self.level().ok_or(NOT_IN_TREE)?;
        piece::start_effects(&mut self.piece, settings.effect.as_ref(), &level);
        let (ignored, mut spawns) = (self.bodies(), Vec::new());
        for (index, mut severed) in limbs.into_iter().enumerate() {
            piece::start_effects(&mut severed.limb, settings.effect.as_ref(), &level);
            let (start, ignored) = (self.piece.sweep_start(severed.driver), ignored.clone());
            let spawn = self.spawn_of(severed.limb, id.nth(index), settings, &level);
            spawns.push((severed.stump, LimbSpawn { velocities: severed.velocities, start, ignored, ..spawn }));
        }
        Ok((spawns, change))
    }

    /// For a limb of it that is at rest.
    pub fn spawn_of(&self, piece: Piece, id: PieceId, settings: &LimbSettings, level: &Gd<Node>) -> LimbSpawn {
        LimbSpawn {
            velocities: vec![Default::default(); piece.pose.len()],
            piece,
            id,
            settings: settings.clone(),
            body_settings: self.body_settings(),
            parent: level.clone(),
            level: level.clone(),
            start: setpiece_dismember::SweepStart::Loose,
            ignored: self.bodies(),
        }
    }

    /// The node that its limbs and its blood go to. `None` outside the tree.
    pub fn level(&self) -> Option<Gd<Node>> {
        Some(level::around(&self.skeleton()?, self.piece.size()))
    }

    /// Shows the wound that an action makes, and has it bleed.
    pub fn wound<R>(&mut self, action: impl FnOnce(&mut Piece) -> R) -> R {
        self.update_pose(false);
        self.rescan();
        let result = action(&mut self.piece);
        if let Some((level, skeleton)) = self.level().zip(self.skeleton()) {
            piece::start_effects(&mut self.piece, None, &level);
            piece::show_decals(&mut self.piece);
            self.watch_for_new_meshes(&skeleton);
        }
        result
    }

    /// At the end of the frame, so that several cuts in it draw them once.
    pub fn show_decals_later(&self) {
        let slot = self.slot.clone();
        if let Some(skeleton) = self.piece.view.skeleton.get() {
            nodes::later(&skeleton, move |_| when_free(&slot, |this| _ = piece::show_decals(&mut this.piece)));
        }
    }

    /// A sword asks this of every enemy in each frame of a swing.
    fn is_near(&mut self, cutting: &Cutting) -> bool {
        self.rescan();
        self.update_pose(false);
        let [min, max] = self.extents().posed(&self.piece);
        // A modifier may have moved it since it was drawn.
        !(min.is_finite() && max.is_finite()) || cutting.may_touch([min, max], 0.25 * self.piece.size())
    }

    /// How many of its legs and of the bones of its spine it has.
    fn support(&self) -> usize {
        let is_whole = |&&bone: &&usize| !self.piece.is_severed(&BoneAddress { path: Vec::new(), bone });
        self.piece.legs().len() + self.piece.anatomy().plan.spine.iter().filter(is_whole).count()
    }

    pub(super) fn show_grafts(&mut self, skeleton_to_world: Affine3A) {
        self.piece.pose_grafts();
        self.piece.grafts.iter().for_each(|attached| piece::show_pose(&attached.piece, skeleton_to_world));
        piece::place_attachments(&mut self.piece);
    }
}
