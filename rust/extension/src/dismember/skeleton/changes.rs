//! The method that makes a peer's change.

use godot::global::Error;
use godot::prelude::*;
use setpiece_dismember::piece::{Damage, LimbDraft};
use setpiece_dismember::save::{Change, PieceId, Record, SaveError, SavedLimb};

use super::DismemberableSkeleton;
use crate::dismember::budget;
use crate::dismember::character::Character;
use crate::dismember::cuts::{Cutting, refused};
use crate::dismember::limb::SeveredLimb;
use crate::dismember::saving::Donors;
use crate::util::nodes::{self, Handle};
use crate::util::report;

#[godot_api(secondary)]
impl DismemberableSkeleton {
    /// Makes the change that a peer's [signal change_made] has given, with the same pieces in whatever pose. It emits
    /// [signal severed] and [signal attached], but no [signal change_made]. On error nothing changes.
    #[func(gd_self)]
    fn apply_change(this: Gd<Self>, record: GString) -> Error {
        let Record { piece, change } = match Record::read(&record.to_string()) {
            Ok(record) => record,
            Err(cause) => {
                report::error(&this, refused(cause));
                return Error::ERR_PARSE_ERROR;
            }
        };
        let is_made = match piece {
            None => Self::apply_own(&this, change),
            Some(id) => {
                match Self::own_limbs(&this).into_iter().find(|limb| SeveredLimb::id(limb).as_ref() == Some(&id)) {
                    Some(limb) => SeveredLimb::apply(&limb, change),
                    // Limbs expire at different times on different peers, so this is no fault.
                    None => return Error::ERR_DOES_NOT_EXIST,
                }
            }
        };
        if is_made { Error::OK } else { Error::ERR_INVALID_DATA }
    }

    fn apply_own(this: &Gd<Self>, change: Change) -> bool {
        match change {
            Change::Cut { id, cuts, blast } => {
                return Self::run_cut(this, Ok(Cutting::Repeat(id, cuts, blast))).is_some();
            }
            Change::Attach { id, stump, limb } => return Self::attach_saved(this, &id, &stump, &limb),
            Change::Wound { graft, wound } => Self::try_to(this, |character| {
                character.wound(|piece| piece.repeat_wound(&graft, &wound)).map_err(refused)
            }),
            Change::Offset { stump, offset } => {
                Self::try_to(this, |character| character.change(|it| Ok(it.piece.set_graft_offset(&stump, offset)?)))
            }
            Change::Damage(damage) => Self::try_to(this, |character| {
                character.damage = Damage(damage);
                character.damage.forget_severed(&character.piece);
                Ok(())
            }),
            Change::Restore => Self::try_to(this, |character| {
                character.restore();
                Ok(())
            }),
        }
        .is_some()
    }

    /// Attaches the loose limb that has an id, or else one that is made anew.
    fn attach_saved(this: &Gd<Self>, id: &PieceId, stump: &str, saved: &SavedLimb) -> bool {
        // Several peers may run in one process.
        let shared_ancestors =
            |limb: &Gd<SeveredLimb>| nodes::ancestors(limb).filter(|it| it.is_ancestor_of(this)).count();
        let same = budget::limbs()
            .into_iter()
            .filter(|it| SeveredLimb::id(it).as_ref() == Some(id) && Self::is_on_peer(this, it));
        if let Some(limb) = same.max_by_key(shared_ancestors) {
            return Self::attach_limb(this, Some(limb), stump, false) == Error::OK;
        }
        let attach = |character: &mut Character| {
            let stump = character.piece.find_open_stump(stump)?;
            let mut donors = Donors::new(&character.piece, &Self::living_pattern);
            let limb = LimbDraft::new(saved, &mut donors).map_err(refused)?.build();
            if character.piece.check_attach(&limb, &stump).is_err() {
                setpiece_dismember::piece::PieceView::discard(limb.view);
                return Err(refused(SaveError::BadGraft(stump.name)));
            }
            character.piece.attach(limb, &stump);
            Ok(stump.name)
        };
        let handle = Handle::new(this);
        let Some(stump) = Self::try_to(this, |character| character.change(attach)) else { return false };
        handle
            .get()
            .into_iter()
            .for_each(|mut this| _ = this.emit_signal("attached", &[StringName::from(&stump).to_variant()]));
        true
    }

    /// Whether a limb is in its world and on its peer.
    fn is_on_peer(this: &Gd<Self>, limb: &Gd<SeveredLimb>) -> bool {
        this.is_inside_tree()
            && this.get_world_3d() == limb.get_world_3d()
            && this.get_multiplayer() == limb.get_multiplayer()
    }

    /// The loose limbs that have come off it, oldest first.
    pub(super) fn own_limbs(this: &Gd<Self>) -> Vec<Gd<SeveredLimb>> {
        let own = Some(Handle::new(this).upcast());
        budget::limbs().into_iter().filter(|limb| SeveredLimb::source(limb) == own).collect()
    }
}
