//! Cuts a character, and shows its grafts.

use glam::Affine3A;
use setpiece_dismember::piece::CutRequest;

use super::{Character, NOT_IN_TREE};
use crate::dismember::detached::{LimbSettings, LimbSpawn};
use crate::dismember::{level, piece};

impl Character {
    /// Returns the stump's name too.
    pub fn sever(
        &mut self,
        bone: &str,
        request: CutRequest,
        settings: LimbSettings,
    ) -> Result<(String, LimbSpawn), String> {
        let skeleton = self.skeleton().ok_or(NOT_IN_TREE)?;
        let (severed, velocities, driver) = self.change(|character| {
            let mut plan = character.piece.plan(bone, request)?;
            if let Some(kept_bone) = character.config.kept_bone {
                character.piece.keep(&mut plan, kept_bone);
            }
            let velocities = character.piece.velocities_at(&plan.path, &character.velocities());
            let driver = character.piece.driver(&plan.path, plan.bone);
            let mut severed = character.piece.apply_cut(plan);
            piece::hand_over_attachments(&character.piece, &mut severed.limb);
            piece::start_effects(&mut character.piece, &mut severed, settings.effect.as_ref());
            Ok::<_, String>((severed, velocities, driver))
        })?;
        let level = level::around(&skeleton, self.piece.size());
        let spawn = LimbSpawn {
            piece: severed.limb,
            settings,
            body_settings: self.body_settings(),
            parent: level.clone(),
            level,
            velocities,
            start: self.piece.sweep_start(driver),
            ignored: self.bodies(),
        };
        Ok((self.piece.name_of(&severed.path, severed.stump.bone), spawn))
    }

    pub(super) fn show_grafts(&mut self, skeleton_to_world: Affine3A) {
        self.piece.pose_grafts();
        self.piece.grafts.iter().for_each(|attached| piece::show_pose(&attached.piece, skeleton_to_world));
        piece::place_attachments(&mut self.piece);
    }
}
