//! Tells a blender's own values from those that its leader or its followers drive.

use std::collections::BTreeSet;

use super::CaptureScene;
use crate::lightmap::blender::LightmapBlender;

/// The paths that a capture leaves to other blenders.
#[derive(Default)]
pub struct ForeignPaths {
    /// Those of these nodes, and of all below them.
    branches: Vec<String>,
    paths: BTreeSet<String>,
}

impl ForeignPaths {
    pub fn contains(&self, path: &str) -> bool {
        let is_below = |node: &String| path.strip_prefix(node).is_some_and(|rest| rest.starts_with(['/', ':']));
        self.paths.contains(path) || self.branches.iter().any(is_below)
    }
}

impl CaptureScene {
    /// What its leaders and followers give values for, their branches of its scene, and a leader's environment.
    pub(super) fn foreign_paths(&self) -> ForeignPaths {
        let mut foreign = ForeignPaths::default();
        let mut others = LightmapBlender::followers(&self.blender);
        let mut next = 0;
        while let Some(follower) = others.get(next) {
            others.extend(LightmapBlender::followers(follower));
            next += 1;
        }
        others.extend(self.blender.bind().leaders());
        for other in others {
            let other = other.bind();
            let Some(root) = other.paths_root().filter(|root| root.is_inside_tree()) else { continue };
            if self.root.is_ancestor_of(&root) {
                foreign.branches.push(self.path_to(&root));
                continue;
            }
            let own_path = |path: String| {
                let (node, names) = path.split_once(':')?;
                Some(format!("{}:{names}", self.path_to(&root.get_node_or_null(node)?)))
            };
            foreign.paths.extend(other.state_settings().iter().flat_map(|state| state.paths()).filter_map(own_path));
        }
        if self.blender.bind().leaves_environment() {
            foreign.branches.extend(self.world_environment().map(|node| self.path_to(&node)));
        }
        foreign
    }
}
