//! Puts wounds on a piece's skin, and keeps them with that.

use glam::Vec3;

use super::{Piece, PieceHit, PieceView};
use crate::save::{SaveError, SavedWound};
use crate::{Wound, intersects_sphere};

/// The most wounds on one piece. The oldest go.
pub const MAX_WOUNDS: usize = 32;
/// The skin is looked for within this fraction of the character's size, before and behind a wound's position.
const SEARCH_DISTANCE: f32 = 0.12;

impl<V: PieceView> Piece<V> {
    /// The skin that something meets as it passes `position` in a unit `direction`, in world space.
    pub fn skin_near(&self, position: Vec3, direction: Vec3) -> Option<PieceHit> {
        let span = direction * SEARCH_DISTANCE * self.size();
        // A position that is on the skin counts before a limb that lies in front of it.
        self.pick([position - 0.05 * span, position + 0.05 * span])
            .or_else(|| self.pick([position - span, position + span]))
    }

    /// Makes a wound where a ray has hit. `radius` and `slash`, from one end of a gash to the other, are in world space.
    pub fn wound(
        &mut self,
        PieceHit { path, hit }: &PieceHit,
        radius: f32,
        slash: Vec3,
    ) -> Option<(Vec<String>, SavedWound)> {
        let piece = self.at(path);
        let (size, to_model) = (piece.anatomy().size, piece.model_to_world(hit.location.bone).inverse());
        let wound = Wound {
            bone: hit.location.bone,
            position: hit.at_rest,
            normal: hit.normal_at_rest,
            slash: to_model
                .transform_vector3(slash)
                .reject_from_normalized(hit.normal_at_rest)
                .clamp_length_max(Wound::MAX_LENGTH * size),
            radius: (radius / piece.scale()).clamp(Wound::RADII[0] * size, Wound::RADII[1] * size),
            is_on_prop: hit.is_prop,
        };
        let record = (self.names_of(path), SavedWound::new(&wound, piece.anatomy()));
        wound.is_sound(piece.anatomy()).then(|| self.at_mut(path).open_wound(wound))?;
        Some(record)
    }

    /// Makes the wound that a peer has made, on the graft that these stumps lead to.
    pub fn repeat_wound(&mut self, graft: &[String], wound: &SavedWound) -> Result<(), SaveError> {
        let piece = self.at_mut(&self.path_of(graft)?);
        piece.open_wound(wound.read(piece.anatomy())?);
        Ok(())
    }

    /// One that is nearly the same as another takes its place, as when `hit` and `damage` tell of one shot.
    fn open_wound(&mut self, wound: Wound) {
        let is_same =
            |old: &mut Wound| old.slash == wound.slash && old.position.distance(wound.position) < 0.5 * wound.radius;
        if self.wounds.extract_if(.., is_same).count() == 0 {
            self.fresh_wounds.push(wound);
        }
        self.add_wound(wound);
    }

    pub(super) fn add_wound(&mut self, wound: Wound) {
        self.wounds.drain(..self.wounds.len().saturating_sub(MAX_WOUNDS - 1));
        self.wounds.push(wound);
    }

    /// Forgets the wounds whose skin it no longer has.
    pub(super) fn forget_lost_wounds(&mut self) {
        if self.wounds.is_empty() {
            return;
        }
        let meshes = self.view.meshes();
        let skins: Vec<_> = meshes.shown().map(|it| (it, it.binding.matrices(&meshes.anatomy.rig.rest))).collect();
        self.wounds.retain(|wound| {
            let own = skins.iter().filter(|(mesh, _)| mesh.prop.is_some() == wound.is_on_prop);
            own.into_iter()
                .any(|(mesh, at_rest)| intersects_sphere(mesh.current, at_rest, wound.position, wound.reach()))
        });
    }
}
