use godot::classes::{Shader, ShaderMaterial};
use godot::prelude::*;

const FOLDER: &str = "res://addons/setpiece/shaders";

/// A new material with the addon's shader of that name.
pub fn material(name: &str) -> Gd<ShaderMaterial> {
    let path = format!("{FOLDER}/{name}.gdshader");
    let mut material = ShaderMaterial::new_gd();
    match try_load::<Shader>(&path) {
        Ok(shader) => material.set_shader(&shader),
        Err(_) => godot_error!(
            "Setpiece: {path} is missing. Copy the whole addon to res://addons/setpiece/, and export it whole."
        ),
    }
    material
}
