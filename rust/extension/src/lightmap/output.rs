//! What a blender shows: the baked light and all that follows it, and what is wrong with the states.

use std::collections::HashSet;

use glam::Vec3;
use godot::classes::LightmapGi;
use godot::prelude::*;
use setpiece_lightmap::Contribution;

use super::baked_light::{BakeFaults, BakedLight};
use super::scene::{PendingWrites, SceneDriver, groups};
use super::state::StateSettings;
use crate::util::nodes::{self, Handle};
use crate::util::report;

/// What an output is set up from.
pub struct BlendSource {
    /// The LightmapGI, or why there is none.
    pub lightmap: Result<Gd<LightmapGi>, String>,
    /// Where the states' paths start.
    pub root: Option<Gd<Node>>,
    pub states: Vec<StateSettings>,
    /// It differs whenever the states or the leader do.
    pub revision: u64,
    pub follows: u32,
    /// The bits of `follows` that are left to the leader.
    pub left_out: u32,
    pub warnings: Vec<String>,
}

/// All that one blender has put in place of the scene's own light.
#[derive(Default)]
pub struct BlendOutput {
    pub driver: SceneDriver,
    baked: BakedLight,
    /// What it was set up from.
    lightmap: Option<Handle<LightmapGi>>,
    states: Vec<StateSettings>,
    revision: u64,
    follows: Option<u32>,
    shown: Vec<Contribution>,
    /// The states' own gains in what is shown, without the leader's.
    gains: Vec<Vec3>,
    /// What is wrong with the bakes, or that there is no LightmapGI for them.
    bake_faults: BakeFaults,
    warnings: Vec<String>,
}

impl BlendOutput {
    /// What the inspector's list of properties depends on.
    pub fn lamp_keys(&self) -> Vec<Option<String>> {
        self.states.iter().map(|state| state.is_additive.then(|| state.key())).collect()
    }

    pub fn faults(&self) -> impl Iterator<Item = &String> {
        self.errors().chain(self.warnings())
    }

    fn errors(&self) -> impl Iterator<Item = &String> {
        self.bake_faults.errors.iter().chain(&self.driver.errors)
    }

    fn warnings(&self) -> impl Iterator<Item = &String> {
        self.warnings.iter().chain(&self.bake_faults.warnings)
    }

    /// Whether the blend of the bakes is still being made.
    pub fn is_setting_up(&self) -> bool {
        self.baked.is_setting_up()
    }

    pub fn has_gains(&self, gains: &[Vec3]) -> bool {
        self.gains == gains
    }

    /// `has_found_lightmap` is asked only if there was none.
    pub fn is_set_up_for(
        &self,
        blender: &Node,
        revision: u64,
        follows: u32,
        has_found_lightmap: impl Fn() -> bool,
    ) -> bool {
        let has_lightmap = match self.lightmap.map(Handle::get) {
            Some(node) => node.is_some_and(|node| self.baked.is_good_for(&node)),
            None => !has_found_lightmap(),
        };
        let has_states = self.revision == revision;
        self.follows == Some(follows) && has_lightmap && has_states && !self.driver.has_lost_environment(blender)
    }

    pub fn forget_set_up(&mut self) {
        self.follows = None;
    }

    pub fn set_up(&mut self, blender: &Gd<Node>, source: BlendSource) {
        let BlendSource { lightmap, root, states, revision, follows, left_out, warnings } = source;
        let known: Vec<String> = self.faults().cloned().collect();
        groups::claim(Handle::new(blender), &states);
        self.warnings = self.driver.set_up(blender, root, &states, follows & !left_out);
        self.warnings.extend(warnings.into_iter().chain(states.iter().filter_map(StateSettings::missing_end)));
        let mut keys = HashSet::new();
        let repeated = states.iter().find(|state| !keys.insert(state.key()));
        self.warnings
            .extend(repeated.map(|state| format!("{} has the name of an earlier one. Rename it.", state.label())));
        self.warnings.extend(states.iter().filter(|state| !state.has_usable_ambient).map(|state| {
            format!(
                "{} has an `ambient_color` that is negative or not finite, which gives no light. Give values from 0.",
                state.label()
            )
        }));

        self.lightmap = lightmap.as_ref().ok().map(Handle::new);
        self.baked.set_up(lightmap.as_ref().ok(), &states);
        if let Err(fault) = lightmap {
            // States with no bakes need no LightmapGI: they drive the scene, and lead other blenders.
            let error = match states.is_empty() {
                true => Some(format!("{fault} If it is only to lead others, capture a state.")),
                false => states.iter().any(|state| state.light_data.is_some()).then_some(fault),
            };
            self.bake_faults = BakeFaults { errors: error.into_iter().collect(), warnings: Vec::new() };
        }
        self.revision = revision;
        self.states = states;
        self.follows = Some(follows);
        self.log_faults(blender, &known);
    }

    /// A running game shows no configuration warnings, so those that are not `known` go to the log.
    fn log_faults(&self, blender: &Gd<Node>, known: &[String]) {
        if !nodes::in_editor() {
            self.errors().filter(|error| !known.contains(error)).for_each(|error| report::error(blender, error));
            self.warnings()
                .filter(|warning| !known.contains(warning))
                .for_each(|warning| report::warning(blender, warning));
        }
    }

    pub fn show(&mut self, blender: &Gd<Node>, contributions: Vec<Contribution>, gains: Vec<Vec3>) -> PendingWrites {
        self.gains = gains;
        let lightmap = self.lightmap.and_then(Handle::get);
        if let Some(faults) = lightmap.and_then(|mut node| self.baked.show(&mut node, &contributions)) {
            let known: Vec<String> = self.faults().cloned().collect();
            self.bake_faults = faults;
            self.log_faults(blender, &known);
        }
        self.shown = contributions;
        self.driver.show(blender, &self.states, &self.shown)
    }

    /// Gives back the baked light and the blended materials to nodes whose mesh has been set.
    pub fn restore_meshes(&self) {
        self.driver.draw_materials_again();
        self.lightmap.and_then(Handle::get).iter_mut().for_each(|node| self.baked.assign_charts_again(node));
    }

    pub fn release(&mut self) -> PendingWrites {
        self.baked = BakedLight::default();
        self.follows = None;
        self.driver.release()
    }
}
