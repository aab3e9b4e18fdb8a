use godot::classes::{RenderingServer, ResourceLoader, Shader, ShaderMaterial};
use godot::prelude::*;

const ADDON: &str = "res://addons/setpiece";

/// One of the addon's own files, by its path in the addon.
pub fn load_own<T: Inherits<Resource>>(file: &str) -> Option<Gd<T>> {
    let path = format!("{ADDON}/{file}");
    try_load(&path).map_err(|_| report_missing(&path)).ok()
}

/// A new material with the addon's shader of that name.
pub fn material(name: &str) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(load_own::<Shader>(&format!("shaders/{name}.gdshader")).as_ref());
    material
}

/// A new shader of that type, made of `header` and the addon's include of that name.
pub fn variant(shader_type: &str, name: &str, header: &str) -> Gd<Shader> {
    let path = format!("{ADDON}/shaders/{name}.gdshaderinc");
    let mut shader = Shader::new_gd();
    if ResourceLoader::singleton().exists(&path) {
        shader.set_code(&format!("shader_type {shader_type};\n{header}\n#include \"{path}\"\n"));
    } else {
        report_missing(&path);
    }
    shader
}

/// Sets it in the rendering server alone, so that a user's material stays as it is saved.
pub fn set_uniform(material: Rid, name: &'static str, value: impl ToGodot) {
    RenderingServer::singleton().material_set_param(material, name, &value.to_variant());
}

fn report_missing(path: &str) {
    godot_error!("Setpiece: {path} is missing. Copy the whole addon to res://addons/setpiece/, and export it whole.");
}
