//! What a blender shows: the baked light and all that follows it, and what is wrong with the states.

use std::collections::HashSet;

use glam::Vec3;
use godot::classes::{DisplayServer, LightmapGi};
use godot::prelude::*;
use setpiece_lightmap::Contribution;

use super::bake::Bakes;
use super::proxy::ProxyLightmap;
use super::scene::{PendingWrites, SceneDriver, groups, property};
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
    proxy: Option<ProxyLightmap>,
    /// What it was set up from.
    lightmap: Option<Handle<LightmapGi>>,
    states: Vec<StateSettings>,
    revision: u64,
    follows: Option<u32>,
    shown: Vec<Contribution>,
    /// The states' own gains in what is shown, without the leader's.
    gains: Vec<Vec3>,
    /// Why the states cannot be blended. The last good baked light then stays.
    error: Option<String>,
    warnings: Vec<String>,
}

impl BlendOutput {
    /// What the inspector's list of properties depends on.
    pub fn lamp_keys(&self) -> Vec<Option<String>> {
        self.states.iter().map(|state| state.is_additive.then(|| state.key())).collect()
    }

    pub fn faults(&self) -> impl Iterator<Item = &String> {
        self.error.iter().chain(&self.driver.errors).chain(&self.warnings)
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
            Some(node) => node.is_some_and(|node| self.proxy.as_ref().is_none_or(|proxy| proxy.is_good_for(&node))),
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
        self.proxy.take_if(|proxy| !lightmap.as_ref().is_ok_and(|node| proxy.is_good_for(node)));
        self.error = match lightmap {
            Ok(node) => self.set_up_bakes(node, &states).err(),
            Err(fault) if states.is_empty() => Some(format!("{fault} If it is only to lead others, capture a state.")),
            // States with no bakes need no LightmapGI: they drive the scene, and lead other blenders.
            Err(fault) => states.iter().any(|state| state.light_data.is_some()).then_some(fault),
        };
        self.revision = revision;
        self.states = states;
        self.follows = Some(follows);

        if !nodes::in_editor() {
            self.error.iter().filter(|error| !known.contains(error)).for_each(|error| report::error(blender, error));
            self.warnings
                .iter()
                .filter(|warning| !known.contains(warning))
                .for_each(|warning| report::warning(blender, warning));
        }
    }

    fn set_up_bakes(&mut self, mut node: Gd<LightmapGi>, states: &[StateSettings]) -> Result<(), String> {
        let bakes = Bakes::read(states, &node).map_err(|fault| fault.to_string())?;
        let is_switched = |mesh: &Gd<Node>| {
            let is_grouped = |node: &Gd<Node>| states.iter().any(|state| node.is_in_group(&state.visible_group));
            nodes::lineage(mesh).any(|node| is_grouped(&node) || self.is_hidden_by_a_state(&node, states))
        };
        let mismatches = bakes.mismatches(states, &node, is_switched);
        self.warnings.extend(mismatches);
        if !self.proxy.as_ref().is_some_and(|proxy| proxy.is_made_of(&bakes)) {
            // The old atlas goes first, so that the two are never in memory together.
            self.proxy = None;
            self.proxy = Some(ProxyLightmap::new(&mut node, bakes));
        }
        if self.proxy.as_ref().is_some_and(|proxy| !proxy.can_blend())
            && DisplayServer::singleton().get_name() != "headless"
        {
            let fix = "Use Forward+, Mobile, or Compatibility on the system's own OpenGL.";
            self.warnings.push(format!(
                "This graphics driver cannot blend lightmaps, so the state with the most weight is shown. {fix}"
            ));
        }
        Ok(())
    }

    /// An animation may hide any mesh.
    fn is_hidden_by_a_state(&self, node: &Gd<Node>, states: &[StateSettings]) -> bool {
        let Some(root) = self.lightmap.and_then(Handle::get).map(|lightmap| property::root_of(&lightmap)) else {
            return false;
        };
        let path = || format!("{}:visible", root.get_path_to(node));
        root.is_ancestor_of(node) && states.iter().any(|state| state.gives(&path()) || state.animation_time.is_some())
    }

    pub fn show(&mut self, blender: &Gd<Node>, contributions: Vec<Contribution>, gains: Vec<Vec3>) -> PendingWrites {
        self.gains = gains;
        if let Some(proxy) = &mut self.proxy
            && self.error.is_none()
        {
            proxy.show(&contributions);
        }
        self.shown = contributions;
        self.driver.show(blender, &self.states, &self.shown)
    }

    /// Gives back the baked light and the blended materials to nodes whose mesh has been set.
    pub fn restore_meshes(&self) {
        self.driver.draw_materials_again();
        if let Some(proxy) = &self.proxy {
            proxy.assign_charts_again();
        } else if let Some(mut node) = self.lightmap.and_then(Handle::get) {
            let own = node.get_light_data();
            node.set_light_data(own.as_ref());
        }
    }

    pub fn release(&mut self) -> PendingWrites {
        self.proxy = None;
        self.follows = None;
        self.driver.release()
    }
}
