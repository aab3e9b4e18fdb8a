//! Turns the scene as it is drawn into a state.
//!
//! A state holds only what differs between states, so that the rest of the level can be edited
//! freely. To tell what has changed, the blender keeps the rest as it was at the last capture.

use std::collections::BTreeSet;

use godot::classes::AnimationPlayer;
use godot::prelude::*;
use setpiece_lightmap::StateKind;
use setpiece_lightmap::paths::{color_of, is_strength};

use super::bake_node::BakeNode;
use super::fingerprint::to_text;
use super::{CaptureScene, PropertyValues};
use crate::lightmap::blender::LightmapBlender;
use crate::lightmap::scene::given::usable_values;
use crate::lightmap::scene::property::PropertyRef;
use crate::lightmap::state::{AnimationTime, LightmapState, StateSettings, by_path, to_dictionary};
use crate::util::report::{self, listed};

/// Properties to set, in order. The editor makes an undoable action of them.
#[derive(Default)]
#[must_use]
pub struct PropertyEdits(pub Vec<(Gd<Object>, StringName, Variant)>);

impl PropertyEdits {
    pub(super) fn set<T: Inherits<Object>>(&mut self, object: &Gd<T>, property: &str, value: impl ToGodot) {
        self.0.push((object.clone().upcast(), property.into(), value.to_variant()));
    }

    /// Shows the named state, through the blender that decides its weight.
    pub(super) fn show(&mut self, scene: &CaptureScene, name: &StringName, kind: StateKind, weight: f32) {
        self.0.extend(LightmapBlender::showing_edit(&scene.blender, &name.to_string(), kind, weight));
    }

    pub fn apply(self) {
        self.0.into_iter().for_each(|(mut object, property, value)| object.set(&property, &value));
    }
}

impl CaptureScene {
    /// What has changed since the last capture and is in no state yet, with the values that it had.
    pub fn changes(&self) -> PropertyValues {
        self.changes_in(&self.scan(&self.blender.bind().output.driver.overrides))
    }

    /// A notice, if values that the states drive have been edited since they were shown.
    pub fn uncaptured_edits(&self) -> Option<String> {
        let name = |setting: PropertyRef| Some(format!("{}{}", setting.owner.node.get()?.get_name(), setting.property));
        let is_there = |setting: &PropertyRef| setting.owner.node.get().is_some_and(|node| node.is_inside_tree());
        let blender = self.blender.bind();
        let edited: BTreeSet<String> =
            blender.output.driver.overrides.edited().filter(is_there).filter_map(name).collect();
        let fix = "Capture the state or lamp to keep it, or click a state to drop it.";
        (!edited.is_empty()).then(|| format!("No state holds the edit of {}. {fix}", listed(edited)))
    }

    /// The paths of the nodes that could be a lamp.
    pub fn light_sources(&self) -> Vec<String> {
        let foreign = self.foreign_paths();
        let is_own_strength = |path: &String| is_strength(path) && !foreign.contains(path);
        let sources = self.bake_nodes.iter().filter(|entry| entry.emission_paths().iter().any(is_own_strength));
        sources.map(|entry| entry.path.clone()).collect()
    }

    /// Captures a base state. The changes that are listed in `shared` are left to the scene, and so hold in every state.
    pub fn capture_state(
        &self,
        name: &StringName,
        shared: &[String],
    ) -> Result<(Gd<LightmapState>, PropertyEdits), String> {
        let animation_time = self.states.get(self.index_of(name)).and_then(|state| self.animated(state).ok());
        let (state, edits) = self.capture_base(name, shared, animation_time.unwrap_or_default())?;
        self.warn_if_repeated(name, &state, &edits);
        Ok((state, edits))
    }

    /// Warns if a whole lighting is about to become the same as another, and no leader sets the two apart.
    fn warn_if_repeated(&self, name: &StringName, resource: &Gd<LightmapState>, edits: &PropertyEdits) {
        let values_after = |resource: &Gd<LightmapState>| {
            let object = resource.clone().upcast::<Object>();
            let edit = edits.0.iter().rfind(|(target, property, _)| *target == object && *property == "properties");
            by_path(&edit.map_or_else(|| resource.bind().properties.clone(), |(_, _, values)| values.to()))
        };
        let (own, values) = (StateSettings::read(0, Some(resource)), values_after(resource));
        let is_twin = |(other, resource): &(&StateSettings, &Gd<LightmapState>)| {
            let theirs = values_after(resource);
            other.name != *name
                && other.has_values()
                && other.animation_time == own.animation_time
                && other.visible_group == own.visible_group
                && theirs.keys().eq(values.keys())
                && theirs.values().zip(values.values()).all(|(a, b)| is_same(a, b))
        };
        if self.blender.bind().leader().is_none()
            && let Some((twin, _)) = self.base_states().find(is_twin)
        {
            let message = format!(
                "State '{name}' is the same as '{}': nothing under '{}' differs between them. Change the lights there, and capture it again. \
                If the sun and the sky are elsewhere, give them a LightmapBlender of their own, and set `leader` to it.",
                twin.key(),
                self.root.get_name()
            );
            report::warning(self.blender.upcast_ref(), message);
        }
    }

    /// What an animation poses is no change, and is taken from it rather than from the scene.
    fn capture_base(
        &self,
        name: &StringName,
        shared: &[String],
        animated: PropertyValues,
    ) -> Result<(Gd<LightmapState>, PropertyEdits), String> {
        let (state, mut edits) = self.state_named(name, StateKind::Lighting)?;
        let blender = self.blender.bind();
        let foreign = self.foreign_paths();
        let mut now = self.scan(&blender.output.driver.overrides);
        now.retain(|path, _| !foreign.contains(path));
        let others: Vec<_> =
            self.base_states().filter(|(other, _)| other.name != *name && other.has_values()).collect();
        let mut changes = if others.is_empty() { PropertyValues::new() } else { self.changes_in(&now) };
        changes.retain(|path, _| !shared.contains(path) && !animated.contains_key(path));
        for (other, resource) in others {
            if changes.is_empty() && !other.paths().any(|path| foreign.contains(&path)) {
                continue;
            }
            let mut values = usable_values(&self.root, other).0;
            values.retain(|path, _| !foreign.contains(path));
            values.extend(changes.clone());
            edits.set(resource, "properties", to_dictionary(&values));
        }
        let varied =
            self.base_states().flat_map(|(state, _)| state.properties().into_keys()).chain(changes.into_keys());
        let varied = varied.filter(|path| !foreign.contains(path));
        let read = |path: String| {
            let value = now.remove(&path).or_else(|| self.shown_value(&path, &blender.output.driver.overrides))?;
            let value = animated.get(&path).cloned().unwrap_or(value);
            Some((path, value))
        };
        let values: PropertyValues = varied.collect::<BTreeSet<_>>().into_iter().filter_map(read).collect();
        now.retain(|path, value| !(path.ends_with(":visible") && value.booleanize()));
        edits.set(&state, "properties", to_dictionary(&values));
        edits.set(&state, "captured", true);
        edits.set(&self.blender, "last_capture", to_dictionary(&now));
        edits.show(self, name, StateKind::Lighting, 1.0);
        Ok((state, edits))
    }

    /// An additive state of the lights and emissive surfaces at or under `nodes`, which no other state then has.
    pub fn capture_lamp(
        &self,
        name: &StringName,
        nodes: &[Gd<Node>],
    ) -> Result<(Gd<LightmapState>, PropertyEdits), String> {
        let (state, mut edits) = self.state_named(name, StateKind::Lamp)?;
        let blender = self.blender.bind();
        let overrides = &blender.output.driver.overrides;
        let (chosen, foreign) = (self.at_or_under(nodes), self.foreign_paths());
        // The lamp may be shown dimmed or tinted, so what was not edited stays as it was captured.
        let before = self.states.get(self.index_of(name)).map(StateSettings::properties).unwrap_or_default();
        let read = |path: &String| {
            let is_edited = overrides.edited().any(|edited| Some(edited) == PropertyRef::find(&self.root, path));
            before.get(path).filter(|_| !is_edited).cloned().or_else(|| self.shown_value(path, overrides))
        };
        let mut values = PropertyValues::new();
        for strength in
            chosen.flat_map(|entry| entry.emission_paths()).filter(|path| is_strength(path) && !foreign.contains(path))
        {
            let seen = read(&strength).filter(Variant::booleanize);
            // A light that is only hidden counts with its energy.
            let unswitched = || PropertyRef::find(&self.root, &strength).map(|setting| overrides.own(&setting));
            let Some(value) = seen.or_else(unswitched).filter(Variant::booleanize) else { continue };
            values.extend(color_of(&strength).and_then(|path| Some((path.clone(), read(&path)?))));
            values.insert(strength, value);
        }
        if values.is_empty() {
            return Err(format!(
                "The lamp '{name}' has no light. Choose a light or an emissive mesh of this scene whose energy is above 0."
            ));
        }
        self.take_from_lightings(&values, &mut edits);
        edits.set(&state, "properties", to_dictionary(&values));
        edits.set(&state, "captured", true);
        edits.show(self, name, StateKind::Lamp, 1.0);
        Ok((state, edits))
    }

    pub fn capture_animation(
        &self,
        name: &StringName,
        player: &Gd<AnimationPlayer>,
        animation: &StringName,
        time: f64,
        shared: &[String],
    ) -> Result<(Gd<LightmapState>, PropertyEdits), String> {
        if !player.is_inside_tree() || !player.has_animation(animation) || !(0.0..f64::INFINITY).contains(&time) {
            return Err(format!(
                "State '{name}' cannot be '{animation}' at {time} s. Give an AnimationPlayer of this scene, one of its animations and a time from 0."
            ));
        }
        let animation_time =
            AnimationTime { player: self.path_to(player).as_str().into(), animation: animation.clone(), time };
        let (state, mut edits) =
            self.capture_base(name, shared, self.values_at(&animation_time).unwrap_or_default())?;
        edits.set(&state, "animation_player", self.path_to(player));
        edits.set(&state, "animation", animation.clone());
        edits.set(&state, "animation_time", time);
        Ok((state, edits))
    }

    pub(super) fn at_or_under<'a>(&'a self, nodes: &'a [Gd<Node>]) -> impl Iterator<Item = &'a BakeNode> {
        let is_chosen =
            |entry: &&BakeNode| nodes.iter().any(|node| *node == entry.node || node.is_ancestor_of(&entry.node));
        self.bake_nodes.iter().filter(is_chosen)
    }

    /// Takes the paths of `values` out of the whole lightings.
    pub(super) fn take_from_lightings(&self, values: &PropertyValues, edits: &mut PropertyEdits) {
        for (other, resource) in self.base_states() {
            let mut own = other.properties();
            if own.extract_if(.., |path, _| values.contains_key(path)).count() > 0 {
                edits.set(resource, "properties", to_dictionary(&own));
            }
        }
    }

    fn changes_in(&self, now: &PropertyValues) -> PropertyValues {
        let before = by_path(&self.blender.bind().last_capture);
        let mut driven: BTreeSet<String> = self.states.iter().flat_map(StateSettings::paths).collect();
        driven.extend(self.states.iter().flat_map(|state| self.animated(state).unwrap_or_default().into_keys()));
        for node in self.states.iter().flat_map(|state| self.group_of(state)) {
            driven.extend(["visible", "light_energy"].map(|name| format!("{}:{name}", self.path_to(&node))));
        }
        // What did not shine is not listed, nor is what was visible.
        let was = |path: &String| {
            let was_there = |transform: String| before.contains_key(&transform) || driven.contains(&transform);
            let unlisted = match path.strip_suffix(":visible") {
                Some(node) => was_there(format!("{node}:transform")).then(|| true.to_variant()),
                None => is_strength(path).then(|| 0.0.to_variant()),
            };
            before.get(path).cloned().or(unlisted)
        };
        let is = |path: &String| {
            now.get(path).cloned().or_else(|| is_strength(path).then(|| self.shown_value(path, &Default::default()))?)
        };
        let foreign = self.foreign_paths();
        let is_undriven = |path: &&String| !before.is_empty() && !driven.contains(*path) && !foreign.contains(path);
        let paths = now.keys().chain(before.keys()).filter(is_undriven);
        let change = |path: &String| {
            let (was, is) = (was(path)?, is(path)?);
            (!is_same(&was, &is)).then(|| (path.clone(), was))
        };
        paths.filter_map(change).collect()
    }

    fn base_states(&self) -> impl Iterator<Item = (&StateSettings, &Gd<LightmapState>)> {
        self.states
            .iter()
            .zip(&self.resources)
            .filter_map(|(state, resource)| Some((state, resource.as_ref().filter(|_| !state.is_additive)?)))
    }

    fn index_of(&self, name: &StringName) -> usize {
        self.states.iter().position(|state| state.name == *name).unwrap_or(self.states.len())
    }

    /// That state, or a new one with the edits that add it.
    pub(super) fn state_named(
        &self,
        name: &StringName,
        kind: StateKind,
    ) -> Result<(Gd<LightmapState>, PropertyEdits), String> {
        if name.to_string().trim().is_empty() || name.to_string().contains([':', '/']) {
            return Err(format!("A state cannot be called '{name}'. Give it a name with no colon or slash."));
        }
        let mut edits = PropertyEdits::default();
        if let Some(Some(state)) = self.resources.get(self.index_of(name)) {
            let (what, how) = match self.states[self.index_of(name)].info().kind() {
                present if present == kind => return Ok((state.clone(), edits)),
                StateKind::Lighting => ("a whole lighting", "a state"),
                StateKind::Lamp => ("a lamp", "a lamp"),
                StateKind::Door => ("a door", "a door"),
            };
            return Err(format!("State '{name}' is {what}. Capture it as {how}, or choose another name."));
        }
        let mut state = LightmapState::new_gd();
        state.set_name(&name.to_string());
        let mut bound = state.bind_mut();
        bound.state_name = name.clone();
        bound.additive = kind != StateKind::Lighting;
        bound.door = kind == StateKind::Door;
        drop(bound);
        let states: Array<Option<Gd<LightmapState>>> =
            self.resources.iter().cloned().chain([Some(state.clone())]).collect();
        edits.set(&self.blender, "states", states);
        Ok((state, edits))
    }
}

/// Whether two values are the same, but for what saving and loading change.
pub(super) fn is_same(a: &Variant, b: &Variant) -> bool {
    if a.get_type() == VariantType::OBJECT { a == b } else { to_text(a) == to_text(b) }
}
