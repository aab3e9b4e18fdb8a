//! Reads the scene for the estimate of where light goes.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use godot::classes::base_material_3d::{CullMode, Transparency};
use godot::classes::lightmap_gi::EnvironmentMode;
use godot::classes::mesh::ArrayType;
use godot::classes::{
    BaseMaterial3D, CameraAttributesPhysical, Material, Mesh, MeshInstance3D, ProjectSettings, ShaderMaterial,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use setpiece_lightmap::paths::{ACTIVE_MATERIAL, is_strength};
use setpiece_lightmap::transport::{Level, LevelSwitch, Light, LightKind, Source, Surface};

use super::bake_node::{BakeNode, emissive_code};
use super::placement::Placer;
use super::poser::Poser;
use super::switches::{SceneSwitch, SwitchKind, Switches};
use super::triangles::triangles_of;
use super::{BakeScene, PropertyValues};
use crate::lightmap::bake::{BakedMesh, BakedMeshes};
use crate::lightmap::state::StateSettings;
use crate::util::convert::{ToGlam, to_linear};

/// The albedo of a texture or a shader, whose colours are not read.
const UNKNOWN_ALBEDO: f32 = 0.75;
/// The radiance of a sky, or of a shader's emission.
const UNKNOWN_RADIANCE: f32 = 1.0;

type Geometry = (Vec<[Vec3; 3]>, Vec<[Vec2; 3]>);

/// Reads a scene's surfaces, and then the lights of its states.
pub struct LevelReader<'a> {
    poser: &'a Poser<'a>,
    placer: &'a Placer<'a>,
    switches: &'a Switches,
    /// For each of the level's surfaces: its node, its path and its material.
    materials: Vec<(usize, String, Option<Gd<Material>>)>,
}

impl<'a> LevelReader<'a> {
    /// The level's meshes get their numbers in `meshes`. Their vertices are read back from the GPU.
    pub fn read(
        poser: &'a Poser,
        placer: &'a Placer,
        switches: &'a Switches,
        meshes: &mut BakedMeshes,
    ) -> (Self, Level) {
        let scene = poser.scene;
        let mut reader = Self { poser, placer, switches, materials: Vec::new() };
        let to_glam = |place: Option<Transform3D>| place.map(ToGlam::to_glam);
        let switch = |switch: &SceneSwitch| LevelSwitch {
            moves: switch.moves.iter().map(|(node, place)| (*node, to_glam(*place))).collect(),
            restyles: switch.restyles.keys().copied().collect(),
            is_lighting: switch.kind == SwitchKind::Lighting,
        };
        let mut level = Level {
            places: switches.places.iter().copied().map(to_glam).collect(),
            surfaces: Vec::new(),
            switches: switches.all.iter().map(switch).collect(),
            bounces: scene.lightmap.get_bounces() as u32,
        };
        let mut known: FxHashMap<(InstanceId, i32), Geometry> = FxHashMap::default();
        for (node, entry) in scene.bake_nodes.iter().enumerate() {
            let is_shown = switches.places[node].is_some()
                || switches.all.iter().flat_map(|switch| &switch.moves).any(|moved| moved.0 == node);
            for (sub_instance, mesh, transform) in if is_shown { meshes_of(entry) } else { Vec::new() } {
                let number = meshes
                    .insert_full(BakedMesh { node: scene.lightmap.get_path_to(&entry.node).to_string(), sub_instance })
                    .0;
                for surface in 0..mesh.get_surface_count() {
                    let instance = entry.as_class::<MeshInstance3D>();
                    let material = instance
                        .as_ref()
                        .map_or_else(|| mesh.surface_get_material(surface), |node| node.get_active_material(surface));
                    let (triangles, uvs) =
                        known.entry((mesh.instance_id(), surface)).or_insert_with(|| geometry(&mesh, surface)).clone();
                    let triangles = triangles
                        .into_iter()
                        .map(|corners| corners.map(|corner| transform.to_glam().transform_point3(corner)))
                        .collect();
                    level.surfaces.push(Surface {
                        node,
                        mesh: number,
                        triangles,
                        uvs,
                        texels: chart_size(entry, &mesh, scene),
                        ..look_of(material.as_ref(), scene)
                    });
                    let slot =
                        if instance.is_some_and(|node| node.get_material_override().is_some()) { 0 } else { surface };
                    reader.materials.push((node, format!("{}:{ACTIVE_MATERIAL}{slot}", entry.path), material));
                }
            }
        }
        (reader, level)
    }

    /// The light of a state, whose pose is `pose`.
    pub fn source(&self, state: &StateSettings, pose: &PropertyValues) -> Source {
        let (scene, places) = (self.poser.scene, self.placer.places(pose));
        let inside = self.placer.lights().iter().map(|node| (Some(*node), &scene.bake_nodes[*node], places[*node]));
        let outside =
            self.poser.outside_lights.iter().map(|entry| (None, entry, self.placer.outside_place(entry, pose)));
        let light = |(node, entry, place): (Option<usize>, &BakeNode, Option<Transform3D>)| {
            self.light(entry, node, place?, pose)
        };
        let own = &self.switches.own_nodes[state.index];
        let may_glow =
            self.materials.iter().enumerate().filter(|(_, (node, ..))| !state.is_additive || own.contains(node));
        let glows = may_glow.filter_map(|(surface, (_, path, material))| {
            Some((surface, radiance(material.as_ref()?, path, pose)? * exposure(scene)))
        });
        let mode = pose.get(&format!("{}:environment_mode", scene.path_to(&scene.lightmap))).map(Variant::booleanize);
        let has_sky = mode.unwrap_or(scene.lightmap.get_environment_mode() != EnvironmentMode::DISABLED);
        Source {
            lights: inside.chain(outside).filter_map(light).collect(),
            glows: glows.filter(|(_, radiance)| *radiance > 0.0).collect(),
            sky: if has_sky { UNKNOWN_RADIANCE } else { 0.0 },
            own: self.switches.own_of(state.index),
            others: self.switches.others_of(state),
        }
    }

    fn light(&self, entry: &BakeNode, node: Option<usize>, place: Transform3D, pose: &PropertyValues) -> Option<Light> {
        let number = |name: &str| self.placer.value(entry, name, pose).try_to_relaxed::<f32>().ok();
        let energy = number("light_energy").filter(|energy| *energy != 0.0 && entry.baked_light().is_some())?;
        let color = to_linear(self.placer.value(entry, "light_color", pose).try_to().ok()?).max_element();
        let point = |kind: &str| {
            let cone = number(&format!("{kind}_angle")).map_or(-1.0, |angle| angle.to_radians().cos());
            Some(LightKind::Point {
                range: number(&format!("{kind}_range"))?,
                decay: number(&format!("{kind}_attenuation"))?,
                cone,
            })
        };
        let kind = ["omni", "spot", "area"].into_iter().find_map(point).unwrap_or(LightKind::Directional);
        let intensity = match kind {
            _ if !has_physical_units() => Some(1.0),
            LightKind::Directional => number("light_intensity_lux"),
            LightKind::Point { cone, .. } => {
                number("light_intensity_lumens").map(|lumens| lumens / if cone > -1.0 { PI } else { 4.0 * PI })
            }
        };
        let energy =
            energy.abs() * color * intensity? * number("light_indirect_energy")?.max(1.0) * exposure(self.poser.scene);
        Some(Light { node, place: place.to_glam(), energy, kind })
    }
}

fn has_physical_units() -> bool {
    ProjectSettings::singleton().get_setting("rendering/lights_and_shadows/use_physical_light_units").booleanize()
}

/// What the lightmapper multiplies light by.
fn exposure(scene: &BakeScene) -> f32 {
    let Some(camera) = scene.lightmap.get_camera_attributes() else { return 1.0 };
    let sensitivity = camera.get_exposure_sensitivity();
    match camera.clone().try_cast::<CameraAttributesPhysical>() {
        _ if !has_physical_units() => camera.get_exposure_multiplier(),
        Ok(camera) => sensitivity / (120.0 * camera.get_aperture().powi(2) * camera.get_shutter_speed()),
        Err(_) => sensitivity / 3_072_007.0,
    }
}

/// The most that a picture multiplies the baked light by, in any state.
pub fn greatest_exposure(scene: &BakeScene) -> f32 {
    let world = scene.lightmap.get_world_3d();
    let of_environment =
        world.as_ref().and_then(|world| world.get_environment()).map(|environment| environment.get_tonemap_exposure());
    let of_camera =
        world.and_then(|world| world.get_camera_attributes()).map(|camera| camera.get_exposure_multiplier());
    let states =
        scene.blender.bind().leaders().flat_map(|leader| leader.bind().state_settings()).chain(scene.states.clone());
    let given: Vec<(String, Variant)> = states.flat_map(|state| state.properties()).collect();
    let greatest = |name: &str, own: Option<f32>| {
        let values =
            given.iter().filter(|(path, _)| path.ends_with(name)).filter_map(|(_, value)| value.try_to_relaxed().ok());
        values.chain(own).fold(1.0, f32::max)
    };
    (greatest(":tonemap_exposure", of_environment) * greatest(":exposure_multiplier", of_camera)).min(100.0)
}

/// A node's baked meshes, each with its sub-instance and its transform.
fn meshes_of(entry: &BakeNode) -> Vec<(i32, Gd<Mesh>, Transform3D)> {
    if !entry.makes_bake_meshes() {
        return entry.baked_mesh().map(|mesh| (-1, mesh, Transform3D::IDENTITY)).into_iter().collect();
    }
    let listed: Vec<Variant> = entry
        .node
        .clone()
        .call("get_bake_meshes", &[])
        .try_to::<AnyArray>()
        .iter()
        .flat_map(AnyArray::iter_shared)
        .collect();
    (0..)
        .zip(listed.as_chunks().0)
        .filter_map(|(index, [mesh, transform])| Some((index, mesh.try_to().ok()?, transform.try_to().ok()?)))
        .collect()
}

/// The size of a mesh's chart, in texels.
fn chart_size(entry: &BakeNode, mesh: &Gd<Mesh>, scene: &BakeScene) -> Vec2 {
    let hint =
        Some(mesh.get_lightmap_size_hint()).filter(|hint| *hint != Vector2i::ZERO).unwrap_or(Vector2i::splat(64));
    let scale = entry.as_class::<MeshInstance3D>().map_or(1.0, |node| node.get_lightmap_texel_scale());
    hint.to_vector2().to_glam() * scale * scene.lightmap.get_texel_scale()
}

fn geometry(mesh: &Gd<Mesh>, surface: i32) -> Geometry {
    let split = |corners: [(Vec3, Vec2); 3]| (corners.map(|corner| corner.0), corners.map(|corner| corner.1));
    triangles_of(mesh, surface, ArrayType::TEX_UV2).into_iter().map(split).unzip()
}

/// A surface with no triangles yet.
fn look_of(material: Option<&Gd<Material>>, scene: &BakeScene) -> Surface {
    let bounce = scene.lightmap.get_bounce_indirect_energy();
    let Some(standard) = material.and_then(|material| material.clone().try_cast::<BaseMaterial3D>().ok()) else {
        let shader = material.and_then(|material| material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader());
        let has = |word: &str| shader.as_ref().is_some_and(|shader| shader.get_code().contains(word));
        return Surface {
            albedo: UNKNOWN_ALBEDO * bounce,
            is_transparent: has("ALPHA"),
            is_two_sided: has("cull_disabled"),
            ..Surface::default()
        };
    };
    let of_texture = if standard.get("albedo_texture").booleanize() { UNKNOWN_ALBEDO } else { 1.0 };
    Surface {
        albedo: to_linear(standard.get_albedo()).max_element().min(1.0) * of_texture * bounce,
        is_transparent: standard.get_transparency() != Transparency::DISABLED,
        is_two_sided: standard.get_cull_mode() != CullMode::BACK,
        ..Surface::default()
    }
}

fn radiance(material: &Gd<Material>, path: &str, pose: &PropertyValues) -> Option<f32> {
    let value = |name: &str| pose.get(&format!("{path}:{name}")).cloned().unwrap_or_else(|| material.get(name));
    if emissive_code(material).is_some() {
        let own = pose.range(format!("{path}:")..format!("{path};")).filter(|(path, _)| is_strength(path));
        return Some(
            UNKNOWN_RADIANCE * own.filter_map(|(_, strength)| strength.try_to().ok()).reduce(f32::max).unwrap_or(1.0),
        );
    }
    let of_texture = if value("emission_texture").booleanize() { UNKNOWN_RADIANCE } else { 0.0 };
    let color =
        to_linear(value("emission").try_to().ok().filter(|_| value("emission_enabled").booleanize())?).max_element();
    Some((color + of_texture) * value("emission_energy_multiplier").try_to::<f32>().ok()?)
}
