//! Shows and hides the nodes of the states' groups.

use std::cell::RefCell;

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use setpiece_lightmap::Contribution;

use super::overrides::Overrides;
use super::property::{PropertyOwner, PropertyRef, PropertySlot};
use crate::lightmap::state::StateSettings;
use crate::util::nodes::{self, Handle};

thread_local! {
    /// The groups that each blender in the tree switches.
    static CLAIMS: RefCell<FxHashMap<Handle<Node>, FxHashSet<String>>> = RefCell::default();
}

/// The nodes of the states' groups.
#[derive(Default)]
pub struct VisibilityGroups {
    /// For each node's `visible`, the states whose group it is in.
    pub members: FxHashMap<PropertyRef, Vec<usize>>,
    groups: FxHashMap<usize, ListedGroup>,
}

/// A state's group, as it was when its nodes were listed.
#[derive(Default)]
struct ListedGroup {
    size: i32,
    shows: bool,
    members: Vec<PropertyRef>,
}

pub fn claim(blender: Handle<Node>, states: &[StateSettings]) {
    let groups = states.iter().map(|state| &state.visible_group).filter(|name| !name.is_empty());
    let groups: FxHashSet<String> = groups.map(StringName::to_string).collect();
    CLAIMS.with_borrow_mut(
        |claims| if groups.is_empty() { claims.remove(&blender) } else { claims.insert(blender, groups) },
    );
}

impl VisibilityGroups {
    /// Lists and shows again those of the states' groups that have changed or crossed their threshold.
    /// Returns whether a node has left the last of its groups.
    pub fn show<'a>(
        &mut self,
        blender: &Gd<Node>,
        states: impl Iterator<Item = &'a StateSettings>,
        contributions: &[Contribution],
        overrides: &mut Overrides,
    ) -> bool {
        let mut touched = Vec::new();
        for state in states.filter(|state| !state.visible_group.is_empty()) {
            let size = blender.get_tree().get_node_count_in_group(&state.visible_group);
            let shows = contributions[state.index].weight > state.visible_threshold;
            if self.groups.get(&state.index).is_some_and(|group| group.size == size && group.shows == shows) {
                continue;
            }
            let members = list_members(blender, &state.visible_group);
            let old = self.groups.remove(&state.index).unwrap_or_default().members;
            for visible in &old {
                self.members.entry(visible.clone()).or_default().retain(|other| *other != state.index);
            }
            members.iter().for_each(|visible| self.members.entry(visible.clone()).or_default().push(state.index));
            touched.extend(old.into_iter().chain(members.iter().cloned()));
            self.groups.insert(state.index, ListedGroup { size, shows, members });
        }
        let mut has_lost_member = false;
        for visible in &touched {
            match self.members.get(visible).filter(|states| !states.is_empty()) {
                Some(states) => {
                    overrides.show(visible, states.iter().any(|state| self.groups[state].shows).to_variant())
                }
                None => has_lost_member |= self.members.remove(visible).is_some(),
            }
        }
        has_lost_member
    }
}

/// The `visible` of each node of the group that follows this blender.
fn list_members(blender: &Gd<Node>, group: &StringName) -> Vec<PropertyRef> {
    let name = group.to_string();
    let competitors: Vec<Gd<Node>> = CLAIMS.with_borrow(|claims| {
        let claimants = claims.iter().filter(|(_, groups)| groups.contains(&name));
        claimants.filter_map(|(claimant, _)| claimant.get()).filter(|claimant| claimant != blender).collect()
    });
    let is_member = |node: &Gd<Node>| {
        // Groups span the whole tree, so with two instances of a room each node follows the blender
        // that shares most of its path.
        let distance = |blender: &Gd<Node>| nodes::lineage(node).position(|above| above.is_ancestor_of(blender));
        node.get("visible").get_type() == VariantType::BOOL
            && competitors.iter().all(|competitor| distance(competitor) >= distance(blender))
    };
    let all = blender.get_tree().get_nodes_in_group(group);
    all.iter_shared()
        .filter(is_member)
        .map(|node| PropertyOwner::new(&node, PropertySlot::Node).setting("visible"))
        .collect()
}
