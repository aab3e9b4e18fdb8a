//! Makes tracks of the values that the states give.

use std::collections::BTreeMap;

use godot::classes::environment::GlowBlendMode;
use godot::prelude::*;
use rustc_hash::FxHashSet;
use setpiece_lightmap::paths::{Effect, color_of, is_strength};

use super::given::{self, GivenValue};
use super::keys::{Key, Keys, Pose};
use super::overrides::Overrides;
use super::property::{FollowKind, PropertyRef, PropertySlot};
use super::tracks::{EffectFade, LightTrack, MeanTrack, PropertyTrack};
use crate::lightmap::state::StateSettings;
use crate::util::convert::to_linear;

/// The values that the states give for one path, in the order of the states.
struct PathValues {
    setting: PropertyRef,
    values: Vec<(Pose, Variant)>,
}

struct Reader<'a> {
    root: &'a Gd<Node>,
    states: &'a [StateSettings],
    base_states: Vec<usize>,
    overrides: &'a Overrides,
    paths: BTreeMap<String, PathValues>,
}

/// The tracks of the kinds in `follows`, and an error for each state that has unusable values.
pub fn read_tracks(
    root: &Gd<Node>,
    states: &[StateSettings],
    follows: u32,
    overrides: &Overrides,
) -> (Vec<PropertyTrack>, Vec<String>) {
    let base_states = states.iter().filter(|state| !state.is_additive).map(|state| state.index).collect();
    let mut reader = Reader { root, states, base_states, overrides, paths: BTreeMap::new() };
    let errors = states.iter().filter_map(|state| reader.add_state(state).err()).collect();
    reader.add_neutral_paths();
    let is_followed = |given: &PathValues| (follows | FollowKind::Other as u32) & given.setting.kind() as u32 != 0;
    let (lights, others): (Vec<_>, Vec<_>) =
        reader.paths.iter().partition(|(path, given)| is_strength(path) && !reader.is_of_door(given));
    let followed = lights.into_iter().filter(|(_, given)| is_followed(given));
    let mut tracks: Vec<_> = followed.map(|(path, given)| PropertyTrack::Light(reader.light(path, given))).collect();
    let of_lights: FxHashSet<&PropertyRef> = tracks.iter().flat_map(PropertyTrack::settings).collect();
    let others = others.into_iter().filter(|(_, given)| !of_lights.contains(&given.setting) && is_followed(given));
    let others: Vec<_> = others.map(|(path, given)| reader.other(path, given)).collect();
    tracks.extend(others);
    (tracks, errors)
}

impl PathValues {
    fn value(&self, pose: Pose) -> Option<&Variant> {
        let first = self.values.partition_point(|(other, _)| other.state < pose.state);
        self.values[first..].iter().take(2).find(|(other, _)| *other == pose).map(|(_, value)| value)
    }
}

impl Reader<'_> {
    /// Adds the usable values, even if there are others.
    fn add_state(&mut self, state: &StateSettings) -> Result<(), String> {
        let mut faulty = self.add_pose(Pose { state: state.index, is_shut: false }, &state.properties());
        if state.is_door {
            faulty.extend(self.add_pose(Pose { state: state.index, is_shut: true }, &state.shut_properties()));
            faulty.sort();
            faulty.dedup();
        }
        if faulty.is_empty() { Ok(()) } else { Err(given::describe_faulty(state, faulty)) }
    }

    /// Returns the paths that are unusable.
    fn add_pose(&mut self, pose: Pose, values: &BTreeMap<String, Variant>) -> Vec<String> {
        let (usable, faulty) = given::check(self.root, values);
        for GivenValue { path, setting, value } in usable {
            self.paths.entry(path).or_insert(PathValues { setting, values: Vec::new() }).values.push((pose, value));
        }
        faulty
    }

    /// An effect that a state switches fades by its strengths, though no state may give those.
    fn add_neutral_paths(&mut self) {
        let mut added = Vec::new();
        for (path, given) in &self.paths {
            if let Some((owner, effect)) = effect_of(path, given).filter(|(_, effect)| path.ends_with(effect.switch)) {
                let setting = |name| (format!("{owner}:{name}"), given.setting.owner.setting(name));
                added.extend(effect.neutral.iter().map(|(name, _)| setting(name)));
            }
        }
        for (path, setting) in added {
            self.paths.entry(path).or_insert(PathValues { setting, values: Vec::new() });
        }
    }

    fn is_of_door(&self, given: &PathValues) -> bool {
        given.values.iter().any(|(pose, _)| self.states[pose.state].is_door)
    }

    fn light(&self, path: &str, given: &PathValues) -> LightTrack {
        let color_path = color_of(path).unwrap_or_default();
        let colors = self.paths.get(&color_path);
        let color = colors.map(|colors| colors.setting.clone()).or_else(|| PropertyRef::find(self.root, &color_path));
        let light = |(pose, strength): &(Pose, Variant)| {
            let given = colors.and_then(|colors| colors.value(*pose)).cloned();
            let color = given.or_else(|| color.as_ref().map(|color| self.overrides.own(color)));
            let color = color.and_then(|color| color.try_to().ok()).unwrap_or(Color::WHITE);
            (pose.state, (to_linear(color), strength.try_to().unwrap_or(0.0)))
        };
        let lights = given.values.iter().map(light).collect();
        // A state that hides or shows the light itself has the last word, and so has a door.
        let visible = path.strip_suffix("light_energy").map(|node| format!("{node}visible"));
        let is_switched = visible.is_some_and(|visible| self.paths.contains_key(&visible));
        LightTrack {
            strength: given.setting.clone(),
            color: if colors.is_some_and(|colors| self.is_of_door(colors)) { None } else { color },
            switch: if is_switched { None } else { given.setting.switch() },
            lights,
        }
    }

    fn other(&self, path: &str, given: &PathValues) -> PropertyTrack {
        let setting = given.setting.clone();
        let mut fade = None;
        if let Some((owner, effect)) = effect_of(path, given)
            && !(effect.switch == "glow_enabled" && self.has_replacing_glow(owner))
            && let Some(switch) = self.paths.get(&format!("{owner}:{}", effect.switch))
        {
            if switch.setting == setting {
                return PropertyTrack::Switch { setting, keys: self.switch_keys(switch) };
            }
            let modes =
                path.strip_suffix(":fog_density").and_then(|owner| self.paths.get(&format!("{owner}:fog_mode")));
            fade = Some(Box::new(self.fade(given, effect, switch, modes)));
        }
        let is_resource = |(_, value): &(Pose, Variant)| value.get_type() == VariantType::OBJECT;
        let own = self.overrides.own(&setting);
        PropertyTrack::Mean(MeanTrack {
            keys: self.keys(&[given], |pose| self.key(given, pose)),
            may_be_null: own.is_nil() && given.values.iter().any(is_resource),
            color_correction: path.ends_with(":adjustment_color_correction").then(Box::default),
            own,
            setting,
            fade,
        })
    }

    /// Such a glow is all of the picture, so with no intensity it would be black.
    fn has_replacing_glow(&self, environment: &str) -> bool {
        let path = format!("{environment}:glow_blend_mode");
        let given = self.paths.get(&path).into_iter().flat_map(|given| &given.values).map(|(_, mode)| mode.clone());
        let own = PropertyRef::find(self.root, &path).map(|setting| setting.read());
        given.chain(own).any(|mode| mode == GlowBlendMode::REPLACE.ord().to_variant())
    }

    fn fade(&self, given: &PathValues, effect: &Effect, switch: &PathValues, modes: Option<&PathValues>) -> EffectFade {
        let name = given.setting.name();
        let neutral = effect.neutral.iter().find(|(other, _)| *other == name);
        let neutral = neutral.map(|(_, value)| value.map(|value| value.to_variant()).unwrap_or_default());
        let is_on = |pose| self.value(switch, pose).map(|value| value.booleanize());
        let key = |pose| match is_on(pose) {
            Some(false) => neutral.clone().map(Key::Value),
            Some(true) if neutral.is_some() => self.key(given, pose).or(Some(Key::Own)),
            _ => self.key(given, pose),
        };
        let mode_keys = |modes| {
            self.keys(
                &[modes],
                |pose| if is_on(pose) == Some(false) { None } else { self.value(modes, pose).map(Key::Value) },
            )
        };
        EffectFade {
            switch: self.switch_keys(switch),
            keys: self.keys(&[given, switch], key),
            modes: modes.map(mode_keys),
        }
    }

    fn switch_keys(&self, switch: &PathValues) -> Keys {
        self.keys(&[switch], |pose| Some(Key::Value(f32::from(self.value(switch, pose)?.booleanize()).to_variant())))
    }

    /// Asks `key_in` of the whole lightings, and of the states that give one of `paths`.
    fn keys(&self, paths: &[&PathValues], key_in: impl Fn(Pose) -> Option<Key>) -> Keys {
        let giving = paths.iter().flat_map(|given| &given.values).map(|(pose, _)| pose.state);
        let mut states: Vec<usize> = giving.chain(self.base_states.iter().copied()).collect();
        states.sort_unstable();
        states.dedup();
        Keys::new(states.into_iter().map(|state| &self.states[state]), key_in)
    }

    /// A whole lighting that does not give a value has the scene's own, and so has a door that gives only its other end.
    fn key(&self, given: &PathValues, pose: Pose) -> Option<Key> {
        let has_own =
            !self.states[pose.state].is_additive || given.value(Pose { is_shut: !pose.is_shut, ..pose }).is_some();
        given.value(pose).cloned().map(Key::Value).or(has_own.then_some(Key::Own))
    }

    fn value(&self, given: &PathValues, pose: Pose) -> Option<Variant> {
        self.key(given, pose)?.or_own(Some(&self.overrides.own(&given.setting))).cloned()
    }
}

/// The path of the environment and the effect that the property belongs to.
fn effect_of<'a>(path: &'a str, given: &PathValues) -> Option<(&'a str, &'static Effect)> {
    let (owner, name) = path.rsplit_once(':')?;
    let effect = Effect::of(name).filter(|_| owner.ends_with(":environment"))?;
    (given.setting.owner.slot != PropertySlot::Node).then_some((owner, effect))
}
