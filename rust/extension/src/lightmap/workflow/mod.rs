//! Capturing states, baking them, and knowing when a bake is out of date.

mod api;
mod atlas_files;
mod bake_node;
mod baking;
mod banner;
mod capture;
mod doors;
mod files;
mod fingerprint;
mod folder;
mod grid_maps;
mod level;
mod lightmapper;
mod ownership;
mod placement;
mod plan;
mod pose;
mod pose_guard;
mod poser;
mod run;
mod saving;
mod scan;
mod snapshot;
mod status;
mod store;
mod switches;
mod triangles;

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use godot::classes::LightmapGi;
use godot::prelude::*;

use super::blender::LightmapBlender;
use super::state::{LightmapState, StateSettings};
use bake_node::BakeNode;
pub use snapshot::BakeSnapshot;
pub use status::BakeStatus;

/// A blender's scene, as a capture reads it. It need have no LightmapGI.
pub struct CaptureScene {
    pub blender: Gd<LightmapBlender>,
    own_lightmap: Option<Gd<LightmapGi>>,
    pub root: Gd<Node>,
    pub resources: Vec<Option<Gd<LightmapState>>>,
    pub states: Vec<StateSettings>,
    bake_nodes: Vec<BakeNode>,
}

/// The scene of a blender that has a LightmapGI to bake.
pub struct BakeScene {
    pub lightmap: Gd<LightmapGi>,
    scene: CaptureScene,
}

/// Values of properties by path, such as `Lamp/Bulb:light_energy`.
type PropertyValues = BTreeMap<String, Variant>;

impl BakeScene {
    pub fn of(blender: &Gd<LightmapBlender>) -> Result<Self, String> {
        let lightmap = blender.bind().require_lightmap()?;
        Ok(Self { lightmap, scene: CaptureScene::of(blender)? })
    }
}

impl Deref for BakeScene {
    type Target = CaptureScene;

    fn deref(&self) -> &CaptureScene {
        &self.scene
    }
}

impl DerefMut for BakeScene {
    fn deref_mut(&mut self) -> &mut CaptureScene {
        &mut self.scene
    }
}

impl CaptureScene {
    pub fn of(blender: &Gd<LightmapBlender>) -> Result<Self, String> {
        let bound = blender.bind();
        let own_lightmap = bound.require_lightmap().ok();
        let root = bound.root_for(own_lightmap.as_ref()).filter(|root| root.is_inside_tree());
        let Some(root) = root.filter(|_| blender.is_inside_tree()) else {
            return Err("It is not in the scene tree. Add it and its LightmapGI first.".into());
        };
        let (resources, states) = (bound.states.iter_shared().collect(), bound.state_settings());
        Ok(Self {
            blender: blender.clone(),
            bake_nodes: bake_node::bake_nodes(&root),
            own_lightmap,
            root,
            resources,
            states,
        })
    }

    /// Whether it has neither a LightmapGI nor bakes, and so only drives its scene and leads other blenders.
    pub fn has_nothing_to_bake(&self) -> bool {
        self.own_lightmap.is_none() && self.states.iter().all(|state| state.light_data.is_none())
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
