//! Captures a door, one end at a time.

use std::collections::BTreeSet;

use godot::classes::Light3D;
use godot::prelude::*;
use setpiece_lightmap::StateKind;

use super::bake_node::BakeNode;
use super::capture::{PropertyEdits, is_same};
use super::{CaptureScene, PropertyValues};
use crate::lightmap::state::{LightmapState, by_path, to_dictionary};

impl CaptureScene {
    /// The paths of the nodes that could be a door, with parents before their children.
    pub fn door_candidates(&self) -> Vec<String> {
        let mut has_mesh: Vec<bool> = self.bake_nodes.iter().map(is_baked).collect();
        for (index, entry) in self.bake_nodes.iter().enumerate().rev() {
            if let Some(parent) = entry.parent {
                has_mesh[parent] |= has_mesh[index];
            }
        }
        let entries = self.bake_nodes.iter().zip(has_mesh).skip(1).filter(|(_, has_mesh)| *has_mesh);
        let mut paths: Vec<String> = entries.map(|(entry, _)| entry.path.clone()).collect();
        paths.sort_by(|a, b| a.split('/').cmp(b.split('/')));
        paths
    }

    /// Stores the transforms and visibility at and under `nodes` as one end of a door. With both ends, it keeps
    /// what differs between them, which no whole lighting then has.
    pub fn capture_door(
        &self,
        name: &StringName,
        nodes: &[Gd<Node>],
        is_open: bool,
    ) -> Result<(Gd<LightmapState>, PropertyEdits), String> {
        let (state, mut edits) = self.state_named(name, StateKind::Door)?;
        let mut paths = self.door_paths(name, nodes)?;
        let [this_end, other_end] =
            if is_open { ["properties", "shut_properties"] } else { ["shut_properties", "properties"] };
        let bound = state.bind();
        let mut other = by_path(if is_open { &bound.shut_properties } else { &bound.properties });
        let mut fixed = by_path(&bound.fixed_properties);
        drop(bound);
        paths.extend(other.keys().cloned());
        let blender = self.blender.bind();
        let read = |path: String| self.shown_value(&path, &blender.output.driver.overrides).map(|value| (path, value));
        let mut values: PropertyValues = paths.into_iter().filter_map(read).collect();

        if !other.is_empty() {
            other = fixed.clone().into_iter().chain(other).collect();
            fixed.extend(values.extract_if(.., |path, value| other.get(path).is_none_or(|end| is_same(end, value))));
            fixed.retain(|path, _| !values.contains_key(path));
            other.retain(|path, _| values.contains_key(path));
            self.check_door(name, &values, is_open)?;
            self.take_from_lightings(&values, &mut edits);
            edits.set(&state, other_end, to_dictionary(&other));
            edits.set(&state, "fixed_properties", to_dictionary(&fixed));
        }
        edits.set(&state, this_end, to_dictionary(&values));
        edits.set(&state, "captured", true);
        edits.show(self, name, StateKind::Door, f32::from(is_open));
        Ok((state, edits))
    }

    fn door_paths(&self, name: &StringName, nodes: &[Gd<Node>]) -> Result<BTreeSet<String>, String> {
        if nodes.is_empty() {
            return Err(format!("The door '{name}' has no nodes. Choose the node that turns, slides or is hidden."));
        }
        let chosen: Vec<&BakeNode> = self.at_or_under(nodes).filter(|entry| entry.parent.is_some()).collect();
        if !chosen.iter().any(|entry| is_baked(entry)) {
            return Err(format!(
                "The door '{name}' has nothing that is baked, so it would stop no light. Its meshes must be in this scene, and need UV2 and the `gi_mode` Static."
            ));
        }
        let mut paths = BTreeSet::new();
        for entry in chosen.into_iter().filter(|entry| entry.as_class::<Node3D>().is_some()) {
            paths.insert(format!("{}:transform", entry.path));
            // A light's visibility follows its energy.
            paths.extend(entry.as_class::<Light3D>().is_none().then(|| format!("{}:visible", entry.path)));
        }
        Ok(paths)
    }

    /// `moved` is what differs between the two ends.
    fn check_door(&self, name: &StringName, moved: &PropertyValues, is_open: bool) -> Result<(), String> {
        if moved.is_empty() {
            let (action, end) = if is_open { ("Open", "open") } else { ("Shut", "shut") };
            return Err(format!(
                "The door '{name}' is the same open and shut. {action} it by moving, showing or hiding its nodes, and then capture it {end}."
            ));
        }
        let others = self.states.iter().filter(|other| other.is_door && other.name != *name);
        for other in others.filter(|other| other.missing_end().is_none()) {
            if let Some(path) = moved.keys().find(|path| other.gives(path)) {
                return Err(format!(
                    "The door '{name}' changes '{path}', as the door '{}' does. Give each door nodes of its own.",
                    other.key()
                ));
            }
        }
        Ok(())
    }
}

fn is_baked(entry: &BakeNode) -> bool {
    entry.baked_mesh().is_some() || entry.makes_bake_meshes()
}
