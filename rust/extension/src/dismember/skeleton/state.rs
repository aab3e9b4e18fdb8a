//! The methods that save and load.

use glam::{Affine3A, Vec3};
use godot::global::Error;
use godot::prelude::*;
use setpiece_dismember::SpatialVelocity;
use setpiece_dismember::piece::{Damage, LimbDraft, PieceView};
use setpiece_dismember::save::{Save, SaveError, SavedLoose};

use super::{DismemberableSkeleton, GROUP};
use crate::dismember::character::Character;
use crate::dismember::detached::LimbSpawn;
use crate::dismember::limb::SeveredLimb;
use crate::dismember::physics::{PART, Ragdoll};
use crate::dismember::piece::{self, Piece};
use crate::dismember::saving::Donors;
use crate::dismember::{budget, rig};
use crate::util::nodes::Handle;
use crate::util::report;

fn refused(cause: SaveError) -> String {
    format!("The state was not loaded: {cause}. Give what `save_state` returned for this character.")
}

#[godot_api(secondary)]
impl DismemberableSkeleton {
    /// The character's cuts, wounds, grafts and damage as text, for a saved game or another peer. With
    /// [param with_bodies] it also holds its loose pieces, and its pose if it is limp. Empty on error.
    #[func(gd_self)]
    fn save_state(this: Gd<Self>, #[opt(default = true)] with_bodies: bool) -> GString {
        Self::ask(&this, |character| {
            let is_corpse = with_bodies && character.is_in_tree() && character.is_limp();
            if is_corpse {
                character.update_pose(true);
            }
            let asleep =
                is_corpse && character.modifier().is_some_and(|it| it.bind().ragdoll().is_some_and(Ragdoll::is_asleep));
            let Character { piece, damage, .. } = character;
            let limbs = Self::own_limbs(&this).into_iter().filter_map(|limb| SeveredLimb::save(&limb, piece));
            let mut save = Save {
                character: piece.save(&piece::donor_of(piece)),
                damage: damage.0.clone(),
                corpse: is_corpse.then(|| piece.save_pose()).filter(|pose| pose.read(piece.anatomy()).is_ok()),
                asleep,
                loose: with_bodies.then(|| limbs.collect()),
            };
            loop {
                match (save.write(), &mut save.loose) {
                    (Ok(text), _) => return Ok(GString::from(&text)),
                    (Err(SaveError::TooComplex | SaveError::TooLong(_)), Some(loose)) if !loose.is_empty() => {
                        loose.remove(0);
                        let message = "Its loose pieces have too many cuts for one save, so the oldest were left out. Lower `limb_budget`.";
                        report::warning_once(&this, "save", message);
                    }
                    (Err(cause), _) => {
                        return Err(format!("The state cannot be saved: {cause}. Take some limbs off first."));
                    }
                }
            }
        })
    }

    /// Replaces what it has with what is in a text from [method save_state]. No signal is emitted, and no effect
    /// appears. On error nothing changes.
    #[func(gd_self)]
    fn load_state(this: Gd<Self>, text: GString) -> Error {
        let save = match Save::read(&text.to_string()) {
            Ok(save) => save,
            Err(cause) => {
                report::error(&this, refused(cause));
                return Error::ERR_PARSE_ERROR;
            }
        };
        let handle = Handle::new(&this);
        let load = |character: &mut Character| {
            let mut donors = Donors::new(&character.piece, &Self::living_pattern);
            let bodies = Bodies::draft(&save, &character.piece, &mut donors).map_err(refused)?;
            character.piece.load(&save.character, &mut donors).map_err(refused)?;
            character.damage = Damage(save.damage.clone());
            character.note_legs();
            Ok((bodies, donors))
        };
        let Some((bodies, _donors)) = Self::try_to(&this, |character| character.change(load)) else {
            return Error::ERR_INVALID_DATA;
        };
        if let Some(this) = handle.get().filter(|this| this.is_inside_tree()) {
            this.bind().waiting_save.take();
            Self::place_bodies(&this, &save, bodies);
        } else if let Some(this) = handle.get() {
            this.bind().waiting_save.set(Some(save));
        }
        Error::OK
    }

    /// For a state that was loaded outside the tree, where no bodies can be made.
    pub(super) fn load_waiting_bodies(this: &Gd<Self>) {
        let Some(save) = this.is_inside_tree().then(|| this.bind().waiting_save.take()).flatten() else { return };
        let draft = |character: &mut Character| {
            character.rescan();
            let mut donors = Donors::new(&character.piece, &Self::living_pattern);
            Ok((Bodies::draft(&save, &character.piece, &mut donors).map_err(refused)?, donors))
        };
        if let Some((bodies, _donors)) = Self::try_to(this, draft) {
            Self::place_bodies(this, &save, bodies);
        }
    }

    fn place_bodies(this: &Gd<Self>, save: &Save, bodies: Bodies) {
        let Bodies { corpse, loose } = bodies;
        let (own, settings) = (Self::own_limbs(this), this.bind().limb_settings());
        let (held, replaced): (Vec<_>, Vec<_>) =
            own.iter().filter(|_| save.loose.is_some()).partition(|it| SeveredLimb::is_held(it));
        // A copy of a character in the same level would get its limbs a second time.
        let level = Self::ask(this, |character| Ok(character.level()));
        let others = budget::limbs().into_iter().filter(|limb| !own.contains(limb) && limb.get_parent() == level);
        let present: Vec<_> = others.chain(held.into_iter().cloned()).filter_map(|it| SeveredLimb::id(&it)).collect();
        replaced.into_iter().filter_map(SeveredLimb::take_piece).for_each(|piece| piece.view.discard());
        let spawns = Self::ask_in_tree(this, |character| {
            corpse.into_iter().for_each(|pose| character.lie(pose));
            let (level, mut spawns) = (character.level().ok_or("")?, Vec::new());
            for (saved, (draft, pose)) in
                save.loose.iter().flatten().zip(loose).filter(|(it, _)| !present.contains(&it.id))
            {
                let mut limb = draft.build();
                limb.pose = pose;
                limb.pose_grafts();
                let velocity = SpatialVelocity { linear: Vec3::from(saved.velocity), ..SpatialVelocity::default() };
                let spawn = character.spawn_of(limb, saved.id.clone(), &settings, &level);
                spawns.push((saved, LimbSpawn { velocities: vec![velocity; spawn.velocities.len()], ..spawn }));
            }
            Ok(spawns)
        });
        let modifier = Self::ask(this, |character| Ok(character.modifier().map(|it| Handle::new(&it))));
        // Pieces pass through those that are still fresh, so only the ones that were clear get their age at once.
        let mut fresh = Vec::new();
        for (saved, mut spawn) in spawns {
            spawn.ignored.retain(|body| body.is_instance_valid() && !(saved.clear && body.has_meta(PART)));
            let Some(mut limb) = SeveredLimb::spawn(spawn).and_then(Handle::get) else { continue };
            limb.bind_mut().resume(saved, if saved.clear { saved.age } else { 0.0 });
            fresh.push((saved, Handle::new(&limb)));
        }
        for (saved, mut limb) in fresh.into_iter().filter_map(|(saved, limb)| Some((saved, limb.get()?))) {
            limb.bind_mut().resume(saved, saved.age);
            if saved.asleep {
                SeveredLimb::with_limb(&limb, |detached| detached.ragdoll.start_asleep());
            }
        }
        let mut corpse = modifier.and_then(Handle::get).filter(|_| save.asleep && save.corpse.is_some());
        if let Some(ragdoll) = corpse.as_mut().map(Gd::bind_mut).as_mut().and_then(|it| it.ragdoll_mut()) {
            ragdoll.start_asleep();
        }
        budget::sort_by_age();
    }

    /// A pattern of a character in the tree that a test accepts.
    pub(super) fn living_pattern(accepts: &dyn Fn(&Piece) -> bool) -> Option<Piece> {
        let others = rig::scene_tree()?.get_nodes_in_group(GROUP);
        others.iter_shared().filter_map(|node| node.try_cast().ok()).find_map(|other| {
            let pattern = Self::with_character(&other, |character| {
                accepts(&character.piece).then(|| character.rescan()).ok_or("")?;
                Ok(piece::pattern(&character.piece))
            });
            pattern.ok()
        })
    }
}

/// The corpse and the loose pieces of a save, checked and cut, with their poses.
struct Bodies {
    corpse: Option<Vec<Affine3A>>,
    loose: Vec<(LimbDraft<piece::PieceNodes>, Vec<Affine3A>)>,
}

impl Bodies {
    fn draft(save: &Save, character: &Piece, donors: &mut Donors) -> Result<Self, SaveError> {
        save.character.cuts(character.anatomy())?;
        let draft = |saved: &SavedLoose| {
            let limb = LimbDraft::new(&saved.limb, donors)?;
            saved.pose.read(limb.anatomy()).map(|pose| (limb, pose))
        };
        let loose = save.loose.iter().flatten().map(draft).collect::<Result<_, _>>()?;
        Ok(Self { corpse: save.corpse.as_ref().map(|pose| pose.read(character.anatomy())).transpose()?, loose })
    }
}
