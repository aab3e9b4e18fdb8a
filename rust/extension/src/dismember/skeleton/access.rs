//! Runs the node's methods on its character, which is made when it is first needed.

use std::rc::Rc;

use godot::prelude::*;

use super::{DismemberableSkeleton, NO_SKELETON};
use crate::dismember::character::{Character, NOT_IN_TREE};
use crate::dismember::claims;
use crate::dismember::limits::NO_MESH;
use crate::dismember::targets::Targets;
use crate::dismember::ticks::OFF_MAIN_THREAD;
use crate::util::monitor::{self, Effect};
use crate::util::nodes::{self, Handle};
use crate::util::report;

impl DismemberableSkeleton {
    /// Runs an operation on the character, and reports its error.
    pub(super) fn try_to<R>(this: &Gd<Self>, operation: impl FnOnce(&mut Character) -> Result<R, String>) -> Option<R> {
        Self::with_character(this, operation).map_err(|message| report::error(this, message)).ok()
    }

    pub(super) fn ask<R: Default>(this: &Gd<Self>, operation: impl FnOnce(&mut Character) -> Result<R, String>) -> R {
        Self::try_to(this, operation).unwrap_or_default()
    }

    /// As [`Self::try_to`], for an operation that needs the character's place in the world.
    pub(super) fn try_in_tree<R>(
        this: &Gd<Self>,
        operation: impl FnOnce(&mut Character) -> Result<R, String>,
    ) -> Option<R> {
        Self::try_to(
            this,
            |character| if character.is_in_tree() { operation(character) } else { Err(NOT_IN_TREE.into()) },
        )
    }

    pub(super) fn ask_in_tree<R: Default>(
        this: &Gd<Self>,
        operation: impl FnOnce(&mut Character) -> Result<R, String>,
    ) -> R {
        Self::try_in_tree(this, operation).unwrap_or_default()
    }

    pub(super) fn with_character<R>(
        this: &Gd<Self>,
        action: impl FnOnce(&mut Character) -> Result<R, String>,
    ) -> Result<R, String> {
        if !godot::init::is_main_thread() {
            return Err(OFF_MAIN_THREAD.into());
        }
        let _timed = monitor::time(Effect::Dismemberment);
        if nodes::in_editor() {
            return Err("It cuts only in a running game, so that no cut is saved into a scene.".into());
        }
        let shared = Rc::clone(&this.bind().character);
        let busy = "It is in the middle of another change. Make this call with `call_deferred`.";
        let skeleton = this.bind().character_skeleton();
        let mut slot = shared.try_borrow_mut().map_err(|_| busy)?;
        let skeleton = skeleton.or_else(|| this.bind().find_skeleton()).ok_or(NO_SKELETON)?;
        let look = this.bind().look();
        if let Some(mut outdated) = slot.take_if(|character| !character.fits(&skeleton)) {
            outdated.restore();
        }
        if slot.is_none() {
            if claims::is_character(&skeleton) {
                return Err("Its skeleton has another DismemberableSkeleton. Remove one of the two.".into());
            }
            *slot = Some(Character::new(&skeleton, look.clone(), Rc::downgrade(&shared))?);
            this.bind().targets.get_or_init(|| {
                let targets = Targets::get();
                targets.add(Handle::new(this).upcast(), Rc::downgrade(&shared));
                targets
            });
        }
        let character = slot.as_mut().ok_or(NO_MESH)?;
        character.piece.view.meshes.look = look;
        character.config = this.bind().config();
        character.piece.view.set_hints(this.bind().hints(&skeleton));
        character.history.start();
        character.follow_muscles();
        let (handle, strength) = (Handle::new(this), character.config.muscles.strength);
        let had_extents = character.has_extents();
        let result = action(character);
        if !had_extents || !character.has_extents() {
            Targets::get().forget();
        }
        if let Some(this) = handle.get().filter(|_| character.config.muscles.strength != strength) {
            this.bind().muscles.set(character.config.muscles);
        }
        if character.is_in_tree() {
            character.follow_muscles();
        }
        result
    }
}
