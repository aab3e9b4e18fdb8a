//! Capturing states, baking them, and knowing when a bake is out of date.

mod api;
mod bake_node;
mod baking;
mod banner;
mod capture;
mod files;
mod fingerprint;
mod folder;
mod grid_maps;
mod lightmapper;
mod pose;
mod pose_guard;
mod saving;
mod scan;
mod snapshot;
mod status;

use std::collections::BTreeMap;

use godot::classes::LightmapGi;
use godot::prelude::*;

use super::blender::LightmapBlender;
use super::scene::property;
use super::state::{LightmapState, StateSettings};
use bake_node::BakeNode;
pub use snapshot::BakeSnapshot;
pub use status::BakeStatus;

/// A blender's scene, as the workflow reads it.
pub struct BakeScene {
    pub blender: Gd<LightmapBlender>,
    pub lightmap: Gd<LightmapGi>,
    pub root: Gd<Node>,
    pub resources: Vec<Option<Gd<LightmapState>>>,
    pub states: Vec<StateSettings>,
    bake_nodes: Vec<BakeNode>,
}

/// Values of properties by path, such as `Lamp/Bulb:light_energy`.
type PropertyValues = BTreeMap<String, Variant>;

impl BakeScene {
    pub fn of(blender: &Gd<LightmapBlender>) -> Result<Self, String> {
        let bound = blender.bind();
        let lightmap = bound.require_lightmap()?;
        if !lightmap.is_inside_tree() || !bound.base().is_inside_tree() {
            return Err("It is not in the scene tree. Add it and its LightmapGI first.".into());
        }
        let root = property::root_of(&lightmap);
        let (resources, states) = (bound.states.iter_shared().collect(), bound.state_settings());
        Ok(Self {
            blender: blender.clone(),
            bake_nodes: bake_node::bake_nodes(&root),
            lightmap,
            root,
            resources,
            states,
        })
    }

    fn path_to<T: Inherits<Node>>(&self, node: &Gd<T>) -> String {
        self.root.get_path_to(&node.clone().upcast::<Node>()).to_string()
    }

    /// This one, and the others of its scene, which may be showing values on the same nodes.
    fn blenders(&self) -> Vec<Gd<LightmapBlender>> {
        let mut all = crate::util::nodes::descendants(&self.top());
        all.retain(|other| *other != self.blender);
        all.push(self.blender.clone());
        all
    }

    /// The root of the outermost scene.
    fn top(&self) -> Gd<Node> {
        std::iter::successors(Some(self.root.clone()), |node| node.get_owner())
            .last()
            .unwrap_or_else(|| self.root.clone())
    }
}
