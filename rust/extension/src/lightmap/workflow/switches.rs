//! What changes a level between bakes: its doors, and the states that move, hide or restyle meshes.

use std::collections::BTreeMap;

use godot::classes::DirectionalLight3D;
use godot::prelude::*;
use setpiece_lightmap::Switch;
use setpiece_lightmap::fingerprint::hash_entries;
use setpiece_lightmap::paths::{MeshChange, mesh_change};

use super::PropertyValues;
use super::capture::is_same;
use super::fingerprint::{Fingerprinter, to_text};
use super::placement::{Placer, Places, Reach};
use super::poser::{Poser, Setting};
use crate::lightmap::scene::property::PropertyRef;
use crate::lightmap::state::StateSettings;

#[derive(Clone, Copy, PartialEq)]
pub enum SwitchKind {
    /// The meshes as some whole lightings have them, where that is not as the first has.
    Lighting,
    /// What a lamp shows or moves for its own bake.
    Lamp,
    Door,
}

pub struct SceneSwitch {
    pub kind: SwitchKind,
    /// The states that turn it on.
    pub states: Vec<usize>,
    /// The nodes that it moves, shows or hides, each with its new place.
    pub moves: Vec<(usize, Option<Transform3D>)>,
    /// The nodes that it gives another mesh or material, each with the values that differ.
    pub restyles: BTreeMap<usize, PropertyValues>,
}

pub struct Switches {
    /// With every switch off.
    pub places: Places,
    /// The doors come last.
    pub all: Vec<SceneSwitch>,
    /// For each lamp, the nodes that it names or has in its group.
    pub own_nodes: Vec<Vec<usize>>,
}

fn are_alike(one: Option<Transform3D>, other: Option<Transform3D>) -> bool {
    one == other
        || one.zip(other).is_some_and(|(one, other)| to_text(&one.to_variant()) == to_text(&other.to_variant()))
}

/// By node, the values of baked meshes and of their materials that are not the same in `pose` as in `base`.
fn restyles(
    poser: &Poser,
    placer: &Placer,
    base: &PropertyValues,
    pose: &PropertyValues,
) -> BTreeMap<usize, PropertyValues> {
    let mut found: BTreeMap<usize, PropertyValues> = BTreeMap::new();
    for path in base.keys().chain(pose.keys()).filter(|path| base.get(*path) != pose.get(*path)) {
        let node = path.split_once(':').filter(|(_, names)| mesh_change(names).is_some());
        let node = node.and_then(|(node, _)| placer.index_of(node)).filter(|node| placer.bounds(*node).is_some());
        let Some(node) = node else { continue };
        let own = || placer.own.get(path).cloned().or_else(|| Some(PropertyRef::find(&poser.scene.root, path)?.read()));
        let [before, after] = [base, pose].map(|values| values.get(path).cloned().or_else(own).unwrap_or_default());
        if !is_same(&before, &after) {
            found.entry(node).or_default().insert(path.clone(), after);
        }
    }
    found
}

impl Switches {
    pub fn new(poser: &Poser, placer: &Placer) -> Self {
        let scene = poser.scene;
        let is_lamp = |state: &StateSettings| state.is_additive && !state.is_door;
        let own_nodes = |state: &StateSettings| {
            let count = if is_lamp(state) && !state.visible_group.is_empty() { scene.bake_nodes.len() } else { 0 };
            let named =
                poser.named_nodes(state.index).filter(|_| is_lamp(state)).filter_map(|path| placer.index_of(path));
            named.chain((0..count).filter(|node| scene.is_in_group(&scene.bake_nodes[*node].node, state))).collect()
        };
        let own_nodes: Vec<Vec<usize>> = scene.states.iter().map(own_nodes).collect();
        let base = poser.pose(&Setting::default()).unwrap_or_default();
        let places = placer.places_with_lights(&base);
        let mut all: Vec<SceneSwitch> = Vec::new();
        for state in &scene.states {
            let (kind, setting) = match (state.is_door, state.is_additive) {
                (true, _) => (SwitchKind::Door, Setting { open_doors: vec![state.index], ..Setting::default() }),
                (false, true) => (SwitchKind::Lamp, Setting::of(state.index)),
                (false, false) => (SwitchKind::Lighting, Setting { lighting: Some(state.index), ..Setting::default() }),
            };
            let counts = |node: &usize| {
                placer.bounds(*node).is_some()
                    || kind != SwitchKind::Lamp && own_nodes.iter().any(|own| own.contains(node))
            };
            let Ok(pose) = poser.pose(&setting) else { continue };
            // A lamp's own materials are in its own bake alone.
            let restyles =
                if kind == SwitchKind::Lamp { BTreeMap::new() } else { restyles(poser, placer, &base, &pose) };
            let is_reshaped = |node: &usize| {
                let mut names = restyles.get(node).into_iter().flatten().filter_map(|(path, _)| path.split_once(':'));
                names.any(|(_, names)| mesh_change(names) == Some(MeshChange::Shape))
            };
            let moved = placer.places_with_lights(&pose).into_iter().enumerate();
            let moves: Vec<_> = moved
                .filter(|(node, place)| !are_alike(*place, places[*node]) && counts(node) || is_reshaped(node))
                .collect();
            let is_alike = |other: &&mut SceneSwitch| {
                kind == SwitchKind::Lighting && other.kind == kind && other.moves == moves && other.restyles == restyles
            };
            match all.iter_mut().find(is_alike) {
                Some(alike) => alike.states.push(state.index),
                None if moves.is_empty() && restyles.is_empty() => {}
                None => all.push(SceneSwitch { kind, states: vec![state.index], moves, restyles }),
            }
        }
        all.sort_by_key(|switch| switch.kind as u8);
        Self { places, all, own_nodes }
    }

    /// The switches that are on whenever a state is baked.
    pub fn own_of(&self, state: usize) -> Vec<usize> {
        (0..self.all.len()).filter(|switch| self.all[*switch].states.contains(&state)).collect()
    }

    /// The switches that a state may be seen with.
    pub fn others_of(&self, state: &StateSettings) -> Vec<usize> {
        let applies = |kind| kind == SwitchKind::Door || kind == SwitchKind::Lighting && state.is_additive;
        (0..self.all.len()).filter(|switch| applies(self.all[*switch].kind)).collect()
    }

    /// Whether a state is to have a whole atlas: a whole lighting, a lamp with a sun, or the first of only lamps.
    pub fn is_whole(&self, poser: &Poser, state: &StateSettings) -> bool {
        let (states, nodes) = (&poser.scene.states, &poser.scene.bake_nodes);
        let outside =
            poser.outside_lights.iter().filter(|light| poser.named_nodes(state.index).any(|path| path == light.path));
        let mut own = self.own_nodes[state.index].iter().map(|node| &nodes[*node]).chain(outside);
        let is_first =
            states.iter().all(|other| other.is_additive) && states[..state.index].iter().all(|other| other.is_door);
        !state.is_additive || is_first || own.any(|entry| entry.as_class::<DirectionalLight3D>().is_some())
    }

    /// How a bake names a switch, by what it changes within a reach, or anywhere. `None` if that is nothing.
    pub fn describe(&self, switch: usize, reach: Option<&Reach>, fingerprinter: &mut Fingerprinter) -> Option<Switch> {
        let (SceneSwitch { states, moves, restyles, .. }, scene) = (&self.all[switch], fingerprinter.scene);
        let mut entries = BTreeMap::new();
        for &(node, place) in moves {
            if reach.is_none_or(|reach| {
                [place, self.places[node]].iter().any(|place| reach.has(&fingerprinter.placer, node, *place))
            }) {
                let entry = &scene.bake_nodes[node];
                let shape = entry.baked_mesh().map(|mesh| fingerprinter.shape(&mesh)).unwrap_or_default();
                entries.insert(
                    entry.path.clone(),
                    place.map(|place| to_text(&place.to_variant())).unwrap_or_default() + &shape,
                );
            }
        }
        for (&node, values) in restyles {
            if reach.is_none_or(|reach| reach.has(&fingerprinter.placer, node, self.places[node])) {
                entries.extend(values.iter().map(|(path, value)| (path.clone(), fingerprinter.value(value))));
            }
        }
        let states = states.iter().map(|state| scene.states[*state].key()).collect();
        (!entries.is_empty()).then(|| Switch { states, hash: hash_entries(&entries) })
    }
}

/// Switches as a fingerprint holds them: each one's hash, by the names of its states.
pub fn to_dictionary<'a>(switches: impl IntoIterator<Item = &'a Switch>) -> VarDictionary {
    let mut dictionary = VarDictionary::new();
    switches.into_iter().for_each(|switch| dictionary.set(switch.states.join("/").as_str(), switch.hash.as_str()));
    dictionary
}
