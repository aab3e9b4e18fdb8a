//! Reads the values that a capture looks at, as they are drawn.

use godot::classes::{Light3D, ReflectionProbe, WorldEnvironment};
use godot::prelude::*;
use setpiece_lightmap::paths::{
    BAKED_SKY, CAPTURED_LOOK, CAPTURED_REFLECTION, ENVIRONMENT_LIGHTING, SKY_MATERIAL, is_strength,
};

use super::bake_node::{fadeable_properties, stored_properties, value_of};
use super::{CaptureScene, PropertyValues};
use crate::lightmap::scene::Overrides;
use crate::lightmap::scene::property::PropertyRef;
use crate::util::nodes;

impl CaptureScene {
    /// The node that gives the scene its environment.
    pub(super) fn world_environment(&self) -> Option<Gd<WorldEnvironment>> {
        let shown = self.root.get_viewport()?.find_world_3d()?.get_environment()?;
        nodes::descendants::<WorldEnvironment>(&self.top())
            .into_iter()
            .find(|node| node.get_environment().as_ref() == Some(&shown))
    }

    /// The value that is drawn. A strength is 0 while its switch is off.
    pub(super) fn shown_value(&self, path: &str, overrides: &Overrides) -> Option<Variant> {
        let seen = |setting: &PropertyRef| {
            let unset = || setting.owner.object().map(|_| setting.default_value());
            overrides.shown(setting).or_else(|| Some(setting.read()).filter(|value| !value.is_nil())).or_else(unset)
        };
        let setting = PropertyRef::find(&self.root, path)?;
        let is_off =
            is_strength(path) && setting.switch().and_then(|switch| seen(&switch)).is_some_and(|on| !on.booleanize());
        if is_off {
            return Some(0.0.to_variant());
        }
        seen(&setting).filter(|value| !value.is_nil() || setting.is_for_resource())
    }

    /// All that a capture looks at, as it is drawn now.
    pub(super) fn scan(&self, overrides: &Overrides) -> PropertyValues {
        let mut paths: Vec<String> = Vec::new();
        if let Some(lightmap) = &self.own_lightmap {
            paths.extend(BAKED_SKY.map(|name| format!("{}:{name}", self.path_to(lightmap))));
        }
        let mut shapes_light = vec![false; self.bake_nodes.len()];
        for (index, entry) in self.bake_nodes.iter().enumerate().rev() {
            let emission = entry.emission_paths();
            shapes_light[index] |=
                entry.baked_mesh().is_some() || entry.baked_light().is_some() || entry.makes_bake_meshes();
            if let Some(parent) = entry.parent {
                shapes_light[parent] |= shapes_light[index];
                if shapes_light[index] || !emission.is_empty() {
                    paths.push(format!("{}:transform", entry.path));
                    paths.extend(entry.as_class::<Light3D>().is_none().then(|| format!("{}:visible", entry.path)));
                }
            }
            if entry.as_class::<ReflectionProbe>().is_some() {
                paths.extend(CAPTURED_REFLECTION.map(|name| format!("{}:{name}", entry.path)));
            }
            paths.extend(emission);
        }
        let mut values = PropertyValues::new();
        if let Some(node) = self.world_environment() {
            let (path, sky) = (self.path_to(&node), SKY_MATERIAL.join(":"));
            paths.extend(ENVIRONMENT_LIGHTING.map(|name| format!("{path}:environment:{name}")));
            paths.extend(look_paths(&node, &path));
            // The sky that is drawn may be another state's.
            if let Some(material) =
                self.shown_value(&format!("{path}:{sky}"), overrides).and_then(|sky| sky.try_to().ok())
            {
                for name in fadeable_properties(&material) {
                    let path = format!("{path}:{sky}:{name}");
                    let shown = PropertyRef::find(&self.root, &path).and_then(|setting| overrides.shown(&setting));
                    values.insert(path, shown.unwrap_or_else(|| value_of(&material, &name)));
                }
                values.insert(format!("{path}:{sky}"), material.to_variant());
            }
        }
        values.extend(
            paths
                .into_iter()
                .filter_map(|path| Some((self.shown_value(&path, overrides)?, path)))
                .map(|(value, path)| (path, value)),
        );
        values
    }
}

/// The paths of the fog, tone mapping, glow, colour adjustment and exposure that the node has.
fn look_paths(node: &Gd<WorldEnvironment>, path: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for slot in ["environment", "camera_attributes"] {
        let Ok(resource) = node.get(slot).try_to() else { continue };
        let names = stored_properties(&resource).into_iter().map(|(name, _)| name);
        let captured = names.filter(|name| CAPTURED_LOOK.iter().any(|start| name.starts_with(start)));
        paths.extend(captured.map(|name| format!("{path}:{slot}:{name}")));
    }
    paths
}
