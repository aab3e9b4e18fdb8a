//! The values that a bake is made with.

use std::cell::OnceCell;

use godot::classes::lightmap_gi::EnvironmentMode;
use godot::classes::{DirectionalLight3D, Light3D};
use godot::prelude::*;
use setpiece_lightmap::paths::is_strength;

use super::bake_node::BakeNode;
use super::{BakeScene, PropertyValues};
use crate::lightmap::scene::given::{check, usable_values};
use crate::lightmap::scene::property::PropertyRef;
use crate::lightmap::state::StateSettings;
use crate::util::nodes;

/// What one bake shows. States are given by their indices.
#[derive(Default)]
pub struct Setting {
    /// One whole lighting, or any number of lamps.
    pub lit: Vec<usize>,
    /// The whole lighting whose meshes the lamps are among. With none, the first.
    pub lighting: Option<usize>,
    /// The other doors are shut.
    pub open_doors: Vec<usize>,
}

/// Makes the poses of one scene.
pub struct Poser<'a> {
    pub scene: &'a BakeScene,
    /// For each state, its values, after those of its leaders' states of that name.
    values: Vec<Vec<(String, Variant)>>,
    /// The doors' values when they are shut.
    shut: PropertyValues,
    /// For each state, the paths of its group's `visible`.
    groups: Vec<Vec<String>>,
    /// The strengths that any state gives.
    strengths: Vec<String>,
    /// The strengths of all that shines, by its place among the bake's nodes.
    emitters: OnceCell<Vec<(usize, Vec<String>)>>,
    /// The leaders' suns, and the lights that their states name, where the lightmapper does not look.
    pub outside_lights: Vec<BakeNode>,
}

impl Setting {
    pub fn of(state: usize) -> Self {
        Self { lit: vec![state], ..Self::default() }
    }
}

impl<'a> Poser<'a> {
    pub fn new(scene: &'a BakeScene) -> Self {
        let (mut values, mut strengths, mut outside_lights) =
            (vec![Vec::new(); scene.states.len()], Vec::new(), Vec::new());
        for leader in scene.blender.bind().leaders().collect::<Vec<_>>().into_iter().rev() {
            let Some(root) = leader.bind().paths_root() else { continue };
            let own_path = |path: &str| {
                let (node, names) = path.split_once(':')?;
                Some(format!("{}:{names}", scene.path_to(&root.get_node_or_null(node)?)))
            };
            for led in leader.bind().state_settings().iter().filter(|led| !led.is_door) {
                let given: Vec<_> = usable_values(&root, led)
                    .0
                    .into_iter()
                    .filter_map(|(path, value)| Some((own_path(&path)?, value)))
                    .collect();
                strengths.extend(given.iter().map(|(path, _)| path.clone()));
                scene
                    .states
                    .iter()
                    .filter(|state| state.name == led.name)
                    .for_each(|state| values[state.index].extend(given.clone()));
            }
            for light in
                nodes::descendants::<Light3D>(&root).into_iter().filter(|light| !scene.root.is_ancestor_of(light))
            {
                let entry = BakeNode { path: scene.path_to(&light), node: light.upcast(), parent: None };
                let is_shared = entry.as_class::<DirectionalLight3D>().is_some()
                    || strengths.contains(&format!("{}:light_energy", entry.path));
                if is_shared
                    && entry.baked_light().is_some()
                    && outside_lights.iter().all(|known: &BakeNode| known.node != entry.node)
                {
                    outside_lights.push(entry);
                }
            }
        }
        let mut shut = PropertyValues::new();
        for state in &scene.states {
            values[state.index].extend(usable_values(&scene.root, state).0);
            let given = if state.is_door { check(&scene.root, &state.shut_properties()).0 } else { Vec::new() };
            given.into_iter().for_each(|given| scene.insert(&mut shut, given.path, given.value));
        }
        strengths.extend(values.iter().flatten().map(|(path, _)| path.clone()));
        strengths.retain(|path| is_strength(path));
        let group =
            |state| scene.group_of(state).iter().map(|node| format!("{}:visible", scene.path_to(node))).collect();
        Self {
            scene,
            values,
            shut,
            groups: scene.states.iter().map(group).collect(),
            strengths,
            emitters: OnceCell::new(),
            outside_lights,
        }
    }

    /// Whether a lamp gives any light.
    pub fn has_light(&self, lamp: usize) -> bool {
        !self.groups[lamp].is_empty()
            || self.values[lamp].iter().any(|(path, value)| is_strength(path) && value.booleanize())
    }

    /// The paths of the nodes that a state gives values for.
    pub fn named_nodes(&self, state: usize) -> impl Iterator<Item = &str> {
        self.values[state].iter().filter_map(|(path, _)| Some(path.split_once(':')?.0))
    }

    /// The values that a bake is made with. What they do not list stays as the scene has it.
    /// Lamps have a whole lighting's geometry, in the dark.
    pub fn pose(&self, setting: &Setting) -> Result<PropertyValues, String> {
        let (scene, states) = (self.scene, &self.scene.states);
        let is_dark = setting.lit.iter().all(|state| states[*state].is_additive);
        let first = || states.iter().position(|state| !state.is_additive);
        let lighting = setting.lighting.or_else(first).filter(|_| is_dark);
        let mut values = PropertyValues::new();
        let add = |values: &mut PropertyValues, state: usize| {
            self.values[state].iter().for_each(|(path, value)| scene.insert(values, path.clone(), value.clone()));
        };
        if let Some(lighting) = lighting {
            values.extend(scene.animated(&states[lighting])?);
            add(&mut values, lighting);
        }
        setting
            .lit
            .iter()
            .try_for_each(|state| scene.animated(&states[*state]).map(|animated| values.extend(animated)))?;
        if is_dark {
            self.darken(&mut values, &setting.lit.iter().map(|state| &states[*state]).collect::<Vec<_>>());
        }
        values.extend(self.strengths.iter().map(|path| (path.clone(), 0.0.to_variant())));
        for &state in &setting.lit {
            for (path, _) in self.values[state].iter().filter(|(_, value)| value.booleanize()) {
                let switch = PropertyRef::find(&scene.root, path).and_then(|setting| setting.switch());
                if let Some((switch, (owner, _))) = switch.zip(path.rsplit_once(':')) {
                    values.insert(format!("{owner}:{}", switch.name()), true.to_variant());
                }
            }
            add(&mut values, state);
        }
        values.extend(self.shut.clone());
        setting.open_doors.iter().for_each(|door| add(&mut values, *door));
        values.extend(self.groups.iter().flatten().map(|path| (path.clone(), false.to_variant())));
        let shown =
            lighting.iter().chain(&setting.lit).chain(&setting.open_doors).flat_map(|state| &self.groups[*state]);
        values.extend(shown.map(|path| (path.clone(), true.to_variant())));
        Ok(values)
    }

    /// Turns off the sky, and all that shines outside the lamps' groups.
    fn darken(&self, values: &mut PropertyValues, lamps: &[&StateSettings]) {
        let scene = self.scene;
        let strengths =
            |entry: &BakeNode| entry.emission_paths().into_iter().filter(|path| is_strength(path)).collect::<Vec<_>>();
        let emitters = self.emitters.get_or_init(|| {
            scene.bake_nodes.iter().map(strengths).enumerate().filter(|(_, paths)| !paths.is_empty()).collect()
        });
        let grouped: Vec<_> = lamps.iter().filter(|lamp| !lamp.visible_group.is_empty()).collect();
        let others = emitters
            .iter()
            .filter(|(node, _)| !grouped.iter().any(|lamp| scene.is_in_group(&scene.bake_nodes[*node].node, lamp)));
        values.retain(|path, _| !path.contains(":environment"));
        let dark = others.flat_map(|(_, paths)| paths.clone()).chain(self.outside_lights.iter().flat_map(strengths));
        values.extend(dark.map(|path| (path, 0.0.to_variant())));
        values.insert(
            format!("{}:environment_mode", scene.path_to(&scene.lightmap)),
            EnvironmentMode::DISABLED.ord().to_variant(),
        );
    }
}
