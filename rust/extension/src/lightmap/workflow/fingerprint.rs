//! Sums up what a state is baked from, so that a later edit shows as a difference.

use std::collections::BTreeMap;

use godot::classes::lightmap_gi::EnvironmentMode;
use godot::classes::{ArrayMesh, BaseMaterial3D, ClassDb, GridMap, LightmapProbe, Mesh, Shader, Texture};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use setpiece_lightmap::fingerprint::{ASPECTS, FORMAT, LIGHT, MATERIAL, SETTINGS, hash_entries, rounded};
use setpiece_lightmap::paths::{BAKED_SKY, ENVIRONMENT_LIGHTING};

use super::bake_node::{BakeNode, stored_properties, value_of};
use super::placement::{Placer, Reach};
use super::{BakeScene, PropertyValues, grid_maps};
use crate::lightmap::scene::original;
use crate::util::convert::ToGlam;

/// A value as a text that is the same after saving and loading.
pub fn to_text(value: &Variant) -> String {
    let numbers: Vec<f32> = match value.get_type() {
        VariantType::FLOAT => vec![value.to()],
        VariantType::VECTOR2 => value.to::<Vector2>().to_array().into(),
        VariantType::VECTOR3 => value.to::<Vector3>().to_array().into(),
        VariantType::COLOR => value.to::<Color>().to_glam().to_array().into(),
        VariantType::TRANSFORM3D => value.to::<Transform3D>().to_glam().to_cols_array().into(),
        _ => return value.to_string(),
    };
    rounded(&numbers)
}

/// Reads the scene as it would be in a pose, and changes nothing.
pub struct Fingerprinter<'a> {
    pub scene: &'a BakeScene,
    pub placer: Placer<'a>,
    /// Of resources that no pose changes.
    known: FxHashMap<InstanceId, String>,
}

impl<'a> Fingerprinter<'a> {
    pub fn new(scene: &'a BakeScene) -> Self {
        Self { scene, placer: Placer::new(scene), known: FxHashMap::default() }
    }

    /// Of all the scene, or of what is within a lamp's reach. `outside_lights` are baked with it too.
    pub fn fingerprint(
        &mut self,
        pose: &PropertyValues,
        outside_lights: &[BakeNode],
        reach: Option<&Reach>,
    ) -> VarDictionary {
        let scene = self.scene;
        let values = self.values_in(pose);
        let value = |path: &str, node: &Gd<Node>, name: &str| {
            values.get(&format!("{path}:{name}")).cloned().unwrap_or_else(|| node.get(name))
        };
        // Sorted, so that the order of nodes does not count.
        let [mut meshes, mut materials, mut lights, mut sky, mut settings, mut grids]: [BTreeMap<String, String>; 6] =
            Default::default();

        let lightmap_node = self.placer.index_of(&scene.path_to(&scene.lightmap));
        let counts = |(node, place): &(usize, Option<Transform3D>)| {
            reach.is_none_or(|reach| reach.has(&self.placer, *node, *place) || Some(*node) == lightmap_node)
        };
        let inside = self
            .placer
            .places(pose)
            .into_iter()
            .enumerate()
            .filter(counts)
            .map(|(node, place)| (&scene.bake_nodes[node], place));
        let outside = outside_lights.iter().map(|entry| (entry, self.placer.outside_place(entry, pose)));
        for (entry, transform) in inside.chain(outside).collect::<Vec<_>>() {
            let get = |name: &str| value(&entry.path, &entry.node, name);
            let Some(transform) = transform.map(|transform| to_text(&transform.to_variant())) else { continue };
            if let Some(mesh) = entry.baked_mesh() {
                let mesh = get("mesh").try_to().map_or(mesh, original);
                meshes.insert(
                    entry.path.clone(),
                    transform + &self.shape(&mesh) + &to_text(&get("gi_lightmap_texel_scale")),
                );
                materials.extend(
                    entry
                        .materials_by(get)
                        .into_iter()
                        .map(|(path, material)| (path.clone(), self.describe(&material.to_variant(), &path, &values))),
                );
            } else if entry.makes_bake_meshes() {
                meshes.insert(entry.path.clone(), format!("{transform}{:?}", grid_maps::cells(&entry.node)));
                grids.extend(entry.as_class().map(|grid| (entry.path.clone(), grid_maps::describe(&grid, self))));
            } else if entry.as_class::<LightmapProbe>().is_some() || entry.node == scene.lightmap.clone().upcast() {
                settings.insert(entry.path.clone(), transform);
            } else if entry.baked_light().is_some() && get("light_energy").booleanize() {
                lights.insert(
                    entry.path.clone(),
                    transform + &self.properties(&entry.node.clone().upcast(), &entry.path, &LIGHT, &values),
                );
            }
        }

        let (lightmap, path) = (scene.lightmap.clone().upcast::<Node>(), scene.path_to(&scene.lightmap));
        settings.insert(String::new(), self.properties(&lightmap.clone().upcast(), &path, &SETTINGS, &values));
        let mode = value(&path, &lightmap, "environment_mode").try_to().unwrap_or(0);
        if mode > EnvironmentMode::SCENE.ord() {
            sky.insert(String::new(), self.properties(&lightmap.upcast(), &path, &BAKED_SKY, &values));
        } else if let Some(node) = scene.world_environment().filter(|_| mode == EnvironmentMode::SCENE.ord()) {
            let names = [&ENVIRONMENT_LIGHTING[..], &["sky"]].concat();
            let path = format!("{}:environment", scene.path_to(&node));
            sky.extend(
                node.get_environment()
                    .map(|environment| (String::new(), self.properties(&environment.upcast(), &path, &names, &values))),
            );
        }

        let mut fingerprint = VarDictionary::new();
        fingerprint.set("format", FORMAT);
        for (aspect, entries) in ASPECTS.into_iter().zip([meshes, materials, lights, sky, settings, grids]) {
            fingerprint.set(aspect, hash_entries(&entries).as_str());
        }
        fingerprint
    }

    pub fn visible_grid_maps(&self, pose: &PropertyValues) -> Vec<Gd<GridMap>> {
        let bake_nodes = self.scene.bake_nodes.iter().zip(self.placer.places(pose));
        bake_nodes.filter(|(_, transform)| transform.is_some()).filter_map(|(entry, _)| entry.as_class()).collect()
    }

    /// What the lightmapper reads of a material, a mesh or another value that no pose changes.
    pub fn value(&mut self, value: &Variant) -> String {
        match value.try_to::<Gd<Mesh>>() {
            Ok(mesh) => self.shape(&mesh),
            Err(_) => self.describe(value, "", &PropertyValues::new()),
        }
    }

    fn values_in(&self, pose: &PropertyValues) -> PropertyValues {
        self.placer.own.clone().into_iter().chain(pose.clone()).collect()
    }

    /// Those that start as one of `starts` do, or all if it is empty. Defaults are left out, so that a
    /// newer Godot's new properties change nothing.
    fn properties(&mut self, object: &Gd<Object>, path: &str, starts: &[&str], values: &PropertyValues) -> String {
        let mut names: Vec<String> = stored_properties(object).into_iter().map(|(name, _)| name).collect();
        names.retain(|name| starts.is_empty() || starts.iter().any(|start| name.starts_with(start)));
        let value =
            |name: &str| values.get(&format!("{path}:{name}")).cloned().unwrap_or_else(|| value_of(object, name));
        if object.clone().try_cast::<BaseMaterial3D>().is_ok() {
            let shines = ["emission_enabled", "emission_energy_multiplier"].iter().all(|name| value(name).booleanize());
            names.retain(|name| !name.starts_with("emission"));
            names.extend(
                ["emission", "emission_energy_multiplier", "emission_texture"]
                    .into_iter()
                    .filter(|_| shines)
                    .map(String::from),
            );
        }
        names.sort();
        let class = StringName::from(&object.get_class());
        let mut text = String::new();
        for name in names {
            let default = Some(ClassDb::singleton().class_get_property_default_value(&class, &name))
                .filter(|default| !default.is_nil());
            let default = default.unwrap_or_else(|| object.property_get_revert(&name));
            let described = self.describe(&value(&name), &format!("{path}:{name}"), values);
            if described != to_text(&default) {
                text += &format!("{name}={described},");
            }
        }
        text
    }

    fn describe(&mut self, value: &Variant, path: &str, values: &PropertyValues) -> String {
        let Ok(resource) = value.try_to::<Gd<Resource>>() else {
            return if value.get_type() == VariantType::OBJECT { to_text(&Variant::nil()) } else { to_text(value) };
        };
        let prefix = format!("{path}:");
        let is_posed = values.range(prefix.clone()..).next().is_some_and(|(path, _)| path.starts_with(&prefix));
        if let Some(text) = self.known.get(&resource.instance_id()).filter(|_| !is_posed) {
            return text.clone();
        }
        // A resource may refer to itself.
        self.known.entry(resource.instance_id()).or_default();
        let text = if let Ok(shader) = resource.clone().try_cast::<Shader>() {
            shader.get_code().to_string().replace('\r', "")
        } else if resource.clone().try_cast::<Texture>().is_ok() {
            // Reading its pixels would stall the GPU.
            let file = resource.get_path().to_string();
            if file.contains("::") { String::new() } else { file.rsplit('/').next().unwrap_or_default().to_owned() }
        } else {
            let starts: &[&str] = if resource.clone().try_cast::<BaseMaterial3D>().is_ok() { &MATERIAL } else { &[] };
            self.properties(&resource.clone().upcast(), path, starts, values)
        };
        let text = format!("{}({text})", resource.get_class());
        if is_posed {
            self.known.remove(&resource.instance_id());
        } else {
            self.known.insert(resource.instance_id(), text.clone());
        }
        text
    }

    /// Without its vertices, which would have to be read back from the GPU.
    pub fn shape(&mut self, mesh: &Gd<Mesh>) -> String {
        let describe = || {
            let bounds = mesh.get_aabb();
            let mut text = format!(
                "{}{}{}",
                mesh.get_class(),
                to_text(&bounds.position.to_variant()),
                to_text(&bounds.size.to_variant())
            );
            if let Ok(mesh) = mesh.clone().try_cast::<ArrayMesh>() {
                let sizes = (0..mesh.get_surface_count())
                    .map(|at| (mesh.surface_get_array_len(at), mesh.surface_get_array_index_len(at)));
                text += &format!("{:?}", sizes.collect::<Vec<_>>());
            }
            text + &mesh.get_lightmap_size_hint().to_string()
        };
        self.known.entry(mesh.instance_id()).or_insert_with(describe).clone()
    }
}
