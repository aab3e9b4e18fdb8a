//! Shows and hides the nodes of the states' groups.

use std::cell::RefCell;
use std::collections::HashMap;

use godot::prelude::*;

use super::state::StateSettings;
use crate::nodes::{self, Handle};

thread_local! {
    /// The groups that each blender in the tree switches.
    static CLAIMS: RefCell<HashMap<Handle<Node>, Vec<String>>> = RefCell::default();
}

/// A node and whether to show it. The caller applies these, because that runs signal handlers.
pub type Switch = (Handle<Node>, bool);

#[derive(Default)]
pub struct Groups {
    /// What `visible` was on each node before the first switch.
    originals: HashMap<Handle<Node>, bool>,
}

pub fn claim(blender: Handle<Node>, states: &[StateSettings]) {
    let groups: Vec<String> =
        states.iter().map(|state| state.visible_group.to_string()).filter(|name| !name.is_empty()).collect();
    CLAIMS.with_borrow_mut(
        |claims| if groups.is_empty() { claims.remove(&blender) } else { claims.insert(blender, groups) },
    );
}

pub fn apply(switches: Vec<Switch>) {
    for (node, visible) in switches {
        if let Some(mut node) = node.get().filter(|node| node.get("visible") != visible.to_variant()) {
            node.set("visible", &visible.to_variant());
        }
    }
}

impl Groups {
    pub fn switches(&mut self, blender: &Gd<Node>, states: &[StateSettings], weights: &[f32]) -> Vec<Switch> {
        let mut wanted: HashMap<Handle<Node>, bool> = HashMap::new();
        for (state, &weight) in states.iter().zip(weights).filter(|(state, _)| !state.visible_group.is_empty()) {
            for node in blender.get_tree().get_nodes_in_group(&state.visible_group).iter_shared() {
                let Ok(visible) = node.get("visible").try_to::<bool>() else { continue };
                if is_nearest_claimant(blender, &node, &state.visible_group.to_string()) {
                    self.originals.entry(Handle::new(&node)).or_insert(visible);
                    *wanted.entry(Handle::new(&node)).or_default() |= weight > state.visible_threshold;
                }
            }
        }
        let released = self.originals.extract_if(|node, _| !wanted.contains_key(node)).collect::<Vec<_>>();
        released.into_iter().chain(wanted).collect()
    }

    /// The switches that put every node back as it was.
    pub fn release(&mut self) -> Vec<Switch> {
        self.originals.drain().collect()
    }
}

/// Groups span the whole tree, so with two instances of a room each node follows the blender
/// that shares most of its path.
fn is_nearest_claimant(blender: &Gd<Node>, node: &Gd<Node>, group: &str) -> bool {
    let distance = |blender: &Gd<Node>| {
        [node.clone()].into_iter().chain(nodes::ancestors(node)).position(|above| above.is_ancestor_of(blender))
    };
    CLAIMS.with_borrow(|claims| {
        let rivals = claims.iter().filter(|(_, groups)| groups.iter().any(|claimed| claimed == group));
        rivals
            .filter_map(|(rival, _)| rival.get())
            .all(|rival| rival == *blender || distance(&rival) >= distance(blender))
    })
}
