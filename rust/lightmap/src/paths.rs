//! The paths by which states name properties, such as `Lamp:material/0:emission`, and the properties that count.

use crate::fingerprint::MATERIAL;

/// In a path, this and a number stand for the material that a mesh's surface is drawn with.
pub const ACTIVE_MATERIAL: &str = "material/";
/// The names that lead from a WorldEnvironment to the material of its sky.
pub const SKY_MATERIAL: [&str; 3] = ["environment", "sky", "sky_material"];
/// The properties of an Environment that a bake depends on, beside its sky.
pub const ENVIRONMENT_LIGHTING: [&str; 8] = [
    "background_mode",
    "background_color",
    "background_energy_multiplier",
    "sky_rotation",
    "ambient_light_color",
    "ambient_light_source",
    "ambient_light_energy",
    "ambient_light_sky_contribution",
];
/// What a capture reads of a light.
pub const CAPTURED_LIGHT: [&str; 18] = [
    "light_energy",
    "light_color",
    "light_indirect_energy",
    "light_temperature",
    "light_intensity_lumens",
    "light_intensity_lux",
    "light_size",
    "omni_range",
    "omni_attenuation",
    "spot_range",
    "spot_attenuation",
    "spot_angle",
    "spot_angle_attenuation",
    "area_range",
    "area_attenuation",
    "area_size",
    "area_normalize_energy",
    "area_texture",
];
/// What a capture reads of a material that emits.
pub const CAPTURED_EMISSION: [&str; 2] = ["emission_energy_multiplier", "emission"];
/// What a capture reads of a reflection probe.
pub const CAPTURED_REFLECTION: [&str; 3] = ["intensity", "ambient_color", "ambient_color_energy"];
/// The properties of a LightmapGI that choose the sky of a bake.
pub const BAKED_SKY: [&str; 4] =
    ["environment_mode", "environment_custom_sky", "environment_custom_color", "environment_custom_energy"];

/// How the names begin that a capture reads of an Environment or of CameraAttributes, beside the light.
pub const CAPTURED_LOOK: [&str; 9] =
    ["fog_", "volumetric_fog_", "tonemap_", "glow_", "adjustment_", "ssao_", "ssil_", "exposure_", "auto_exposure_"];

/// An effect of an Environment that has a switch, and can be faded in.
pub struct Effect {
    /// The property that turns it on. The names of its other properties begin as this does.
    pub switch: &'static str,
    /// The values with which it changes nothing. `None` stands for no texture.
    pub neutral: &'static [(&'static str, Option<f32>)],
}

const EFFECTS: [Effect; 6] = [
    Effect {
        switch: "fog_enabled",
        neutral: &[("fog_density", Some(0.0)), ("fog_height_density", Some(0.0)), ("fog_sky_affect", Some(0.0))],
    },
    Effect { switch: "volumetric_fog_enabled", neutral: &[("volumetric_fog_density", Some(0.0))] },
    Effect { switch: "glow_enabled", neutral: &[("glow_intensity", Some(0.0)), ("glow_mix", Some(0.0))] },
    Effect {
        switch: "adjustment_enabled",
        neutral: &[
            ("adjustment_brightness", Some(1.0)),
            ("adjustment_contrast", Some(1.0)),
            ("adjustment_saturation", Some(1.0)),
            ("adjustment_color_correction", None),
        ],
    },
    Effect { switch: "ssao_enabled", neutral: &[("ssao_intensity", Some(0.0))] },
    Effect { switch: "ssil_enabled", neutral: &[("ssil_intensity", Some(0.0))] },
];

impl Effect {
    /// The effect that a property of an Environment belongs to.
    pub fn of(property: &str) -> Option<&'static Self> {
        EFFECTS.iter().find(|effect| property.starts_with(effect.switch.trim_end_matches("enabled")))
    }
}

/// Whether the path is of a strength: how bright something is. Strengths add up, and are 0 in a state that does not give them.
pub fn is_strength(path: &str) -> bool {
    let name = path.rsplit(':').next().unwrap_or_default();
    let is_uniform = name.starts_with("shader_parameter/") && path.contains(&format!(":{ACTIVE_MATERIAL}"));
    matches!(name, "light_energy" | "emission_energy_multiplier" | "intensity")
        || is_uniform && ["energy", "strength", "intensity"].iter().any(|word| name.ends_with(word))
}

/// The path of the colour that a strength multiplies.
pub fn color_of(strength: &str) -> Option<String> {
    let (owner, name) = strength.rsplit_once(':')?;
    match name {
        "light_energy" => Some(format!("{owner}:light_color")),
        "emission_energy_multiplier" => Some(format!("{owner}:emission")),
        _ => None,
    }
}

/// What a property of a baked mesh's node changes for the lightmapper.
#[derive(Debug, PartialEq)]
pub enum MeshChange {
    /// Where light can pass.
    Shape,
    /// How much of it is reflected.
    Material,
}

/// `names` is a path without its node. Emission is no such change: it is a state's own light.
pub fn mesh_change(names: &str) -> Option<MeshChange> {
    let (slot, property) = names.split_once(':').unwrap_or((names, ""));
    let is_material = ["material_override", "surface_material_override/", ACTIVE_MATERIAL]
        .iter()
        .any(|start| slot.starts_with(start));
    let is_read = property.is_empty() || MATERIAL.iter().chain(&["shader"]).any(|start| property.starts_with(start));
    if slot == "mesh" || is_material && property == "transparency" {
        Some(MeshChange::Shape)
    } else {
        (is_material && is_read && !property.starts_with("emission")).then_some(MeshChange::Material)
    }
}

/// Whether the property is a node's transform, or a part of it.
pub fn is_spatial(property: &str) -> bool {
    matches!(property, "transform" | "position" | "rotation" | "rotation_degrees" | "quaternion" | "basis" | "scale")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uniform_is_a_strength_only_on_a_mesh() {
        for path in ["Sun:light_energy", "Probe:intensity", "Lamp:material/0:shader_parameter/glow_strength"] {
            assert!(is_strength(path), "{path}");
        }
        for path in ["Sun:light_color", "World:environment:sky:sky_material:shader_parameter/sun_energy"] {
            assert!(!is_strength(path), "{path}");
        }
        assert_eq!(color_of("Lamp:material/1:emission_energy_multiplier").unwrap(), "Lamp:material/1:emission");
        assert_eq!(color_of("Probe:intensity"), None);
    }
}
