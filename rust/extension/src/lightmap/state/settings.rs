//! A state as the blender reads it.

use std::collections::BTreeMap;

use godot::classes::LightmapGiData;
use godot::prelude::*;
use setpiece_lightmap::StateInfo;

use super::LightmapState;
use crate::util::convert::{ToGlam, to_linear};

/// The metadata of a LightmapGIData that holds its fingerprint.
pub const FINGERPRINT: &str = "setpiece_fingerprint";

/// A state's properties as they were read. A dictionary does not signal its edits, so they show as a difference.
#[derive(Clone, Default, PartialEq)]
pub struct StateSettings {
    pub index: usize,
    pub name: StringName,
    pub light_data: Option<Gd<LightmapGiData>>,
    /// True for a lamp and for a door.
    pub is_additive: bool,
    pub is_door: bool,
    ambient: (Color, f32),
    /// False if a part of `ambient_color` is negative or not finite.
    pub has_usable_ambient: bool,
    pub visible_group: StringName,
    pub visible_threshold: f32,
    properties: HashedProperties,
    shut_properties: HashedProperties,
    pub animation_time: Option<AnimationTime>,
    is_captured: bool,
}

/// A time in an animation, which poses a state.
#[derive(Clone, PartialEq)]
pub struct AnimationTime {
    pub player: GString,
    pub animation: StringName,
    pub time: f64,
}

/// A dictionary that is shared with its state, and its hash when it was read.
#[derive(Clone, Default)]
struct HashedProperties(VarDictionary, u32);

impl PartialEq for HashedProperties {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1
    }
}

impl StateSettings {
    pub fn read(index: usize, state: Option<&Gd<LightmapState>>) -> Self {
        state.map_or_else(
            || Self { index, has_usable_ambient: true, ..Self::default() },
            |state| Self::of(index, &state.bind()),
        )
    }

    fn of(index: usize, state: &LightmapState) -> Self {
        let is_usable = state.ambient_color.to_glam().is_finite();
        Self {
            index,
            name: state.state_name.clone(),
            light_data: state.light_data.clone(),
            is_additive: state.additive || state.door,
            is_door: state.door,
            ambient: if is_usable { (state.ambient_color, state.ambient_energy) } else { (Color::BLACK, 0.0) },
            has_usable_ambient: is_usable && state.ambient_color.to_glam().truncate().min_element() >= 0.0,
            visible_group: state.visible_group.clone(),
            visible_threshold: state.visible_threshold,
            properties: HashedProperties(state.properties.clone(), state.properties.hash_u32()),
            shut_properties: HashedProperties(state.shut_properties.clone(), state.shut_properties.hash_u32()),
            animation_time: (!state.animation.is_empty()).then(|| AnimationTime {
                player: state.animation_player.clone(),
                animation: state.animation.clone(),
                time: state.animation_time,
            }),
            is_captured: state.captured,
        }
    }

    /// Whether one of its dictionaries was edited in place since it was read.
    pub fn has_edited_values(&self) -> bool {
        [&self.properties, &self.shut_properties].iter().any(|values| values.0.hash_u32() != values.1)
    }

    pub fn info(&self) -> StateInfo {
        StateInfo {
            index: self.index,
            name: self.name.to_string(),
            is_additive: self.is_additive,
            is_door: self.is_door,
        }
    }

    /// How a message names the state.
    pub fn label(&self) -> String {
        self.info().label()
    }

    /// Its name, or its index if it has none.
    pub fn key(&self) -> String {
        self.info().key().into()
    }

    /// A linear colour and an energy.
    pub fn ambient(&self) -> (glam::Vec3, f32) {
        (to_linear(self.ambient.0).max(glam::Vec3::ZERO), self.ambient.1)
    }

    /// For a blender that leaves the environment to its leader.
    pub fn clear_ambient(&mut self) {
        self.ambient = (Color::BLACK, 0.0);
    }

    /// A notice, if it is a door that was not captured at both ends.
    pub fn missing_end(&self) -> Option<String> {
        let missing = match (self.is_door, self.properties.0.is_empty(), self.shut_properties.0.is_empty()) {
            (true, true, true) => "open or shut. Capture it as a door at each end",
            (true, true, false) => "open. Open it, and capture it as a door again",
            (true, false, true) => "shut. Shut it, and capture it as a door again",
            _ => return None,
        };
        Some(format!("{} is a door that has not been captured {missing}.", self.label()))
    }

    pub fn properties(&self) -> BTreeMap<String, Variant> {
        by_path(&self.properties.0)
    }

    /// A door's values when it is shut.
    pub fn shut_properties(&self) -> BTreeMap<String, Variant> {
        by_path(&self.shut_properties.0)
    }

    /// The paths that it gives values for, at either end of a door.
    pub fn paths(&self) -> impl Iterator<Item = String> + use<> {
        self.properties().into_keys().chain(self.shut_properties().into_keys())
    }

    pub fn gives(&self, path: &str) -> bool {
        self.properties.0.contains_key(path)
    }

    pub fn has_values(&self) -> bool {
        self.is_captured || !self.properties.0.is_empty()
    }

    /// Whether nothing says how to set the scene up for its bake.
    pub fn was_baked_by_hand(&self) -> bool {
        let has_set_up = self.has_values() || self.animation_time.is_some();
        !has_set_up && self.light_data.as_ref().is_some_and(|data| !data.has_meta(FINGERPRINT))
    }
}

/// The keys may be strings, names or node paths.
pub fn by_path(values: &VarDictionary) -> BTreeMap<String, Variant> {
    values.iter_shared().map(|(key, value)| (key.stringify().to_string(), value)).collect()
}

pub fn to_dictionary(values: &BTreeMap<String, Variant>) -> VarDictionary {
    let mut dictionary = VarDictionary::new();
    values.iter().for_each(|(key, value)| dictionary.set(key.as_str(), value));
    dictionary
}
