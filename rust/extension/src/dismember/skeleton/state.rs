//! The methods that save and load.

use godot::global::Error;
use godot::prelude::*;
use setpiece_dismember::piece::Damage;
use setpiece_dismember::save::{Save, SaveError};

use super::{DismemberableSkeleton, GROUP};
use crate::dismember::character::Character;
use crate::dismember::piece::{self, Piece, PieceNodes};
use crate::dismember::rig;
use crate::dismember::saving::Donors;
use crate::util::report;

#[godot_api(secondary)]
impl DismemberableSkeleton {
    /// The character's cuts, grafts and damage as text, for a saved game or another peer. Empty on error.
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> GString {
        Self::ask(&this, |Character { piece, damage, .. }| {
            let donor_of =
                |limb: &PieceNodes| (limb.origin.skeleton != piece.view.skeleton).then(|| limb.origin.donor());
            let text = Save { character: piece.save(&donor_of), damage: damage.0.clone() }.write();
            Ok(GString::from(
                &text.map_err(|cause| format!("The state cannot be saved: {cause}. Take some limbs off first."))?,
            ))
        })
    }

    /// Replaces its cuts, grafts and damage with those in a text from [method save_state]. No signal is emitted,
    /// and no loose limb or effect appears. On error nothing changes.
    #[func(gd_self)]
    fn load_state(this: Gd<Self>, text: GString) -> Error {
        let refused = |cause: SaveError| {
            format!("The state was not loaded: {cause}. Give what `save_state` returned for this character.")
        };
        let save = match Save::read(&text.to_string()) {
            Ok(save) => save,
            Err(cause) => {
                report::error(&this, refused(cause));
                return Error::ERR_PARSE_ERROR;
            }
        };
        let living = |accepts: &dyn Fn(&Piece) -> bool| {
            let others = rig::scene_tree()?.get_nodes_in_group(GROUP);
            others.iter_shared().filter_map(|node| node.try_cast().ok()).find_map(|other| {
                let pattern = Self::with_character(&other, |character| {
                    accepts(&character.piece).then(|| character.rescan()).ok_or("")?;
                    Ok(piece::pattern(&character.piece))
                });
                pattern.ok()
            })
        };
        let load = |character: &mut Character| {
            let mut donors = Donors::new(&character.piece, &living);
            character.piece.load(&save.character, &mut donors).map_err(refused)?;
            character.damage = Damage(save.damage);
            character.note_legs();
            Ok(())
        };
        Self::try_to(&this, |character| character.change(load)).map_or(Error::ERR_INVALID_DATA, |()| Error::OK)
    }
}
