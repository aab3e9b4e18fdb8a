//! The blender's methods for capturing and baking.

use godot::classes::AnimationPlayer;
use godot::global::Error;
use godot::prelude::*;

use super::capture::PropertyEdits;
use super::status::bake_statuses;
use super::{BakeScene, BakeStatus, CaptureScene, baking};
use crate::lightmap::bake_lock;
use crate::lightmap::blender::LightmapBlender;
use crate::lightmap::state::{LightmapState, StateSettings};
use crate::util::{nodes, report};

#[godot_api(secondary)]
impl LightmapBlender {
    /// Stores the scene's lights, emission, environment, visibility and transforms in the named state, which is
    /// added if it is new, and shows that state. Returns null on an error.
    #[func(gd_self)]
    fn capture_state(this: Gd<Self>, state_name: StringName) -> Option<Gd<LightmapState>> {
        Self::capture(&this, |scene| scene.capture_state(&state_name, &[]))
    }

    /// Makes an additive state of the lights and emissive meshes at or under `nodes`. They are off in every other state.
    #[func(gd_self)]
    fn capture_lamp(this: Gd<Self>, state_name: StringName, nodes: AnyArray) -> Option<Gd<LightmapState>> {
        Self::capture(&this, |scene| scene.capture_lamp(&state_name, &nodes_in(&nodes)))
    }

    /// Stores the transforms and visibility at and under `nodes` as one end of a door, and shows that end.
    /// Call it once with the door shut and once with it open. Returns null on an error.
    #[func(gd_self)]
    fn capture_door(
        this: Gd<Self>,
        state_name: StringName,
        nodes: AnyArray,
        is_open: bool,
    ) -> Option<Gd<LightmapState>> {
        Self::capture(&this, |scene| scene.capture_door(&state_name, &nodes_in(&nodes), is_open))
    }

    /// As [method capture_state], but the state is baked as an animation poses the scene at `time`.
    #[func(gd_self)]
    fn capture_animation(
        this: Gd<Self>,
        state_name: StringName,
        player: Option<Gd<AnimationPlayer>>,
        animation: StringName,
        time: f64,
    ) -> Option<Gd<LightmapState>> {
        Self::capture(&this, |scene| {
            let player = player.ok_or("`player` is null. Give the AnimationPlayer that has the animation.")?;
            scene.capture_animation(&state_name, &player, &animation, time, &[])
        })
    }

    /// In the editor, bakes each state into files of its own, and marks the scene as unsaved if that changed it.
    /// It returns when all is done: OK, ERR_SKIP if it was cancelled, or FAILED. Do not call it deferred.
    #[func(gd_self)]
    fn bake_all_states(this: Gd<Self>, #[opt(default = false)] only_out_of_date: bool) -> Error {
        if Self::has_nothing_to_bake(&this) {
            godot_print!("'{}' has no LightmapGI, so it has nothing to bake.", this.get_name());
            return Error::OK;
        }
        let result = baking::bake_states(&this, only_out_of_date);
        if this.is_instance_valid() && nodes::in_editor() {
            Self::check_bakes(this);
        }
        result
    }

    /// Stops [method bake_all_states] before its next bake.
    #[func]
    fn cancel_bake(&self) {
        bake_lock::cancel();
    }

    /// The names of the states that are not baked, or whose scene has changed since. It reads the whole scene.
    #[func(gd_self)]
    fn get_out_of_date_states(this: Gd<Self>) -> PackedStringArray {
        if Self::has_nothing_to_bake(&this) {
            return PackedStringArray::new();
        }
        let Ok(scene) = BakeScene::of(&this).inspect_err(|fault| report::error(this.upcast_ref(), fault)) else {
            return PackedStringArray::new();
        };
        let states = scene.states.iter().zip(bake_statuses(&scene));
        states.filter(|(_, status)| status.needs_bake()).map(|(state, _)| GString::from(&state.key())).collect()
    }
}

impl LightmapBlender {
    /// For the editor to call after an edit. Returns how fresh each state is, if it has a LightmapGI.
    pub(crate) fn check_bakes(mut this: Gd<Self>) -> Vec<BakeStatus> {
        if bake_lock::is_running() {
            return Vec::new();
        }
        let baked = BakeScene::of(&this).ok();
        let unbaked = baked.is_none().then(|| CaptureScene::of(&this).ok()).flatten();
        let Some(scene) = baked.as_deref().or(unbaked.as_ref()) else { return Vec::new() };
        let statuses = baked.as_ref().map(bake_statuses).unwrap_or_default();
        let warning = |(state, status): (&StateSettings, &BakeStatus)| match status {
            BakeStatus::Stale(what) => {
                Some(format!("{} is out of date (changed: {what}). Bake it again.", state.label()))
            }
            _ => None,
        };
        let stale = scene.states.iter().zip(&statuses).filter_map(warning).chain(scene.uncaptured_edits()).collect();
        this.bind_mut().stale = stale;
        this.update_configuration_warnings();
        statuses
    }

    fn has_nothing_to_bake(this: &Gd<Self>) -> bool {
        let has_lightmap = this.bind().require_lightmap().is_ok();
        !has_lightmap && CaptureScene::of(this).is_ok_and(|scene| scene.has_nothing_to_bake())
    }

    fn capture(
        this: &Gd<Self>,
        how: impl FnOnce(&CaptureScene) -> Result<(Gd<LightmapState>, PropertyEdits), String>,
    ) -> Option<Gd<LightmapState>> {
        let captured = CaptureScene::of(this).and_then(|scene| how(&scene));
        let (state, edits) = captured.inspect_err(|fault| report::error(this.upcast_ref(), fault)).ok()?;
        edits.apply();
        Some(state)
    }
}

/// The entries that are nodes.
fn nodes_in(array: &AnyArray) -> Vec<Gd<Node>> {
    array.iter_shared().filter_map(|node| node.try_to().ok()).collect()
}
