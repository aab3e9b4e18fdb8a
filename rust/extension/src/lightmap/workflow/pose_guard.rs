//! Sets the scene up for one bake, and puts it back.
//!
//! Only nodes' properties are set. A resource on the way to a value is replaced by a copy.

use godot::classes::light_3d::BakeMode;
use godot::classes::lightmap_gi_data::ShadowmaskMode;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{
    Camera3D, ClassDb, DirectionalLight3D, EditorInterface, GridMap, Light3D, Material, Mesh, MeshInstance3D,
    RenderingServer, Shader, SubViewport,
};
use godot::prelude::*;
use setpiece_lightmap::paths::ACTIVE_MATERIAL;
use setpiece_lightmap::without_emission;

use super::bake_node::{emissive_code, stored_properties};
use super::grid_maps::{BAKED_MESHES, baked_meshes, refresh_visibility};
use super::placement::Placer;
use super::poser::{Poser, Setting};
use super::{BakeScene, PropertyValues};
use crate::lightmap::scene::property;
use crate::lightmap::state::StateSettings;
use crate::util::nodes::{self, Handle};

/// A sky works out one level of its blur in each frame.
const SKY_FRAMES: usize = 10;

/// Holds the scene in one state's pose. It is back as it was once this is dropped.
#[derive(Default)]
pub struct PoseGuard {
    own: Vec<(Handle<Node>, StringName, Variant)>,
    copies: Vec<Gd<Resource>>,
    /// Copies of lights that the lightmapper would not find.
    lights: Vec<Gd<Light3D>>,
}

impl PoseGuard {
    pub fn new(poser: &Poser, placer: &Placer, setting: &Setting, values: &PropertyValues) -> Self {
        let scene = poser.scene;
        let lit: Vec<&StateSettings> = setting.lit.iter().map(|state| &scene.states[*state]).collect();
        let is_dark = lit.iter().all(|state| state.is_additive);
        let mut pose_guard = Self::default();
        // Put back last, when the meshes that it lights are.
        pose_guard.set(&scene.lightmap.clone().upcast(), "light_data", &Variant::nil());
        // In order, so a resource is swapped before its properties are set.
        for (path, value) in values {
            pose_guard.set_value(&scene.root, path, value);
        }
        pose_guard.bring_in_lights(poser, placer, values);
        if is_dark {
            pose_guard.disable_emission(scene, &lit);
        }
        for (entry, grid) in scene.bake_nodes.iter().filter_map(|entry| Some((entry, entry.as_class::<GridMap>()?))) {
            // Godot bakes hidden GridMaps too.
            if !grid.is_visible_in_tree() {
                pose_guard.set(&entry.node, "mesh_library", &Variant::nil());
                pose_guard.set(&entry.node, BAKED_MESHES, &VarArray::new().to_variant());
            } else if is_dark && !lit.iter().any(|lamp| scene.is_in_group(&entry.node, lamp)) {
                let meshes: VarArray = baked_meshes(&grid).iter().map(|mesh| unlit_mesh(mesh).to_variant()).collect();
                pose_guard.set(&entry.node, BAKED_MESHES, &meshes.to_variant());
            }
        }
        let is_masked_sun = |light: &Gd<Light3D>| {
            light.clone().try_cast::<DirectionalLight3D>().is_ok() && light.get_bake_mode() == BakeMode::DYNAMIC
        };
        let mut has_masked_sun = pose_guard.lights.iter().any(is_masked_sun);
        for (entry, mut light) in
            scene.bake_nodes.iter().filter_map(|entry| Some((entry, entry.as_class::<Light3D>()?)))
        {
            light.force_update_transform();
            // Godot bakes hidden lights too.
            if !light.is_visible_in_tree() || !light.get("light_energy").booleanize() {
                pose_guard.set(&entry.node, "light_bake_mode", &BakeMode::DISABLED.ord().to_variant());
            }
            has_masked_sun |= is_masked_sun(&light);
        }
        if !has_masked_sun {
            pose_guard.set(
                &scene.lightmap.clone().upcast(),
                "shadowmask_mode",
                &ShadowmaskMode::NONE.ord().to_variant(),
            );
        }
        if !is_dark {
            draw_sky(scene);
        }
        pose_guard
    }

    /// The lightmapper looks only under the LightmapGI's parent, at nodes that have an owner.
    fn bring_in_lights(&mut self, poser: &Poser, placer: &Placer, values: &PropertyValues) {
        let mut root = poser.scene.root.clone();
        for entry in poser.outside_lights.iter().filter(|entry| entry.node.get("light_energy").booleanize()) {
            let copy = || {
                ClassDb::singleton()
                    .instantiate(&StringName::from(&entry.node.get_class()))
                    .try_to::<Gd<Light3D>>()
                    .ok()
            };
            let Some((place, mut light)) = placer.outside_place(entry, values).and_then(|place| Some((place, copy()?)))
            else {
                continue;
            };
            stored_properties(&light.clone().upcast())
                .into_iter()
                .for_each(|(name, _)| light.set(&name, &entry.node.get(&name)));
            light.set_transform(place);
            root.add_child(&light);
            light.set_owner(&root);
            self.lights.push(light);
        }
    }

    fn set(&mut self, node: &Gd<Node>, property: &str, value: &Variant) {
        self.own.push((Handle::new(node), property.into(), node.get(property)));
        node.clone().set(property, value);
    }

    fn set_value(&mut self, root: &Gd<Node>, path: &str, value: &Variant) -> Option<()> {
        let (node, mut names) = property::split(root, path)?;
        let surface_override;
        let mut inner = node.get(names[0]);
        if let Some(surface) = names[0].strip_prefix(ACTIVE_MATERIAL) {
            let (mesh, surface) = (node.clone().try_cast::<MeshInstance3D>().ok()?, surface.parse().ok()?);
            surface_override = format!("surface_material_override/{surface}");
            names[0] = if mesh.get_material_override().is_some() { "material_override" } else { &surface_override };
            inner = mesh.get_active_material(surface)?.to_variant();
        }
        self.own.push((Handle::new(&node), names[0].into(), node.get(names[0])));
        let mut owner = node.upcast::<Object>();
        let mut names = &names[..];
        while let Some(resource) = inner.try_to::<Gd<Resource>>().ok().filter(|_| names.len() > 1) {
            let copy = if self.copies.contains(&resource) { resource } else { resource.duplicate_resource() };
            self.copies.push(copy.clone());
            owner.set(names[0], &copy.to_variant());
            (owner, names) = (copy.upcast(), &names[1..]);
            inner = owner.get(names[0]);
        }
        owner.set_indexed(&format!(":{}", names.join(":")), value);
        Some(())
    }

    /// For the emission that the pose's strengths do not reach: that of a material which the pose has put on, and that
    /// of a shader, which need not depend on any uniform.
    fn disable_emission(&mut self, scene: &BakeScene, lamps: &[&StateSettings]) {
        let own: PropertyValues = lamps.iter().flat_map(|lamp| lamp.properties()).collect();
        let others = scene.bake_nodes.iter().filter(|entry| {
            entry.baked_mesh().is_some() && !lamps.iter().any(|lamp| scene.is_in_group(&entry.node, lamp))
        });
        for (path, material) in others.flat_map(|entry| entry.materials()) {
            let is_own = own.keys().any(|own| own.starts_with(&format!("{path}:")));
            if !is_own && let Some((property, value)) = unlit_value(&material) {
                self.set_value(&scene.root, &format!("{path}:{property}"), &value);
            }
        }
    }
}

/// The mesh, or a copy if it has emission to take away.
fn unlit_mesh(mesh: &Gd<Mesh>) -> Gd<Mesh> {
    let mut unlit = mesh.clone();
    for surface in 0..mesh.get_surface_count() {
        let Some(material) = mesh.surface_get_material(surface) else { continue };
        let Some((property, value)) = unlit_value(&material) else { continue };
        let mut copy = material.duplicate_resource();
        copy.set(property, &value);
        if unlit == *mesh {
            unlit = mesh.duplicate_resource();
        }
        unlit.surface_set_material(surface, &copy);
    }
    unlit
}

/// The property and the value that take a material's emission away, if it has any.
fn unlit_value(material: &Gd<Material>) -> Option<(&'static str, Variant)> {
    if ["emission_enabled", "emission_energy_multiplier"].iter().all(|name| material.get(*name).booleanize()) {
        return Some(("emission_energy_multiplier", 0.0.to_variant()));
    }
    let code = without_emission(&emissive_code(material)?)?;
    let mut shader = Shader::new_gd();
    shader.set_code(&code);
    Some(("shader", shader.to_variant()))
}

/// The lightmapper reads the sky as it was last drawn, and the editor may not be showing the scene.
fn draw_sky(scene: &BakeScene) {
    let Some(mut editor) = EditorInterface::singleton().get_base_control() else { return };
    let (mut viewport, mut camera) = (SubViewport::new_alloc(), Camera3D::new_alloc());
    // Mobile logs errors if a viewport is too small for all the levels of a glow.
    viewport.set_size(Vector2i::splat(256));
    viewport.set_world_3d(scene.lightmap.get_world_3d().as_ref());
    viewport.set_update_mode(UpdateMode::ALWAYS);
    camera.set_far(0.1);
    viewport.add_child(&camera);
    nodes::add_internal(&mut editor, &viewport);
    (0..SKY_FRAMES).for_each(|_| RenderingServer::singleton().force_draw());
    viewport.free();
}

impl Drop for PoseGuard {
    fn drop(&mut self) {
        self.lights.drain(..).filter(Gd::is_instance_valid).for_each(Gd::free);
        for (node, property, value) in self.own.iter().rev() {
            let Some(mut node) = node.get() else { continue };
            node.set(property, value);
            if *property == BAKED_MESHES
                && let Ok(mut grid) = node.try_cast()
            {
                refresh_visibility(&mut grid);
            }
        }
    }
}
