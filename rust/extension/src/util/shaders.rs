//! Loads the addon's own files, from wherever in the project it lies.

use std::cell::RefCell;
use std::collections::HashMap;

use godot::classes::{GDExtensionManager, RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;

const EXTENSION_FILE: &str = "setpiece.gdextension";

thread_local! {
    /// Nodes and levels come and go, and the engine would compile their shaders each time.
    static LOADED: RefCell<HashMap<String, Option<Gd<Resource>>>> = RefCell::default();
}

/// One of the addon's own files, by its path in the addon. It stays loaded.
pub fn load_own<T: Inherits<Resource>>(file: &str) -> Option<Gd<T>> {
    let loaded = LOADED.with_borrow(|files| files.get(file).cloned()).unwrap_or_else(|| {
        let loaded = load_anew::<T>(file).map(Gd::upcast);
        // Another thread may outlive the engine.
        if godot::init::is_main_thread() {
            LOADED.with_borrow_mut(|files| files.insert(file.into(), loaded.clone()));
        }
        loaded
    });
    loaded?.try_cast().ok()
}

fn load_anew<T: Inherits<Resource>>(file: &str) -> Option<Gd<T>> {
    let extensions = GDExtensionManager::singleton().get_loaded_extensions();
    let own = extensions.as_slice().iter().find(|path| path.get_file() == EXTENSION_FILE);
    let loaded = own.and_then(|path| try_load(&path.get_base_dir().path_join(file)).ok());
    if loaded.is_none() {
        godot_error!(
            "Setpiece: {file} is missing from the folder of {EXTENSION_FILE}. Copy the whole addon, and export it whole."
        );
    }
    loaded
}

/// A new material with the addon's shader of that name.
pub fn material(name: &str) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    material.set_shader(load_own::<Shader>(&format!("shaders/{name}.gdshader")).as_ref());
    material
}

/// One of a waterfall's shaders.
pub fn waterfall_variant(name: &str, is_unshaded: bool) -> Option<Gd<Shader>> {
    load_own(&format!("shaders/waterfall_variants/{name}{}.gdshader", if is_unshaded { "_unshaded" } else { "" }))
}

/// An array of vectors, for a uniform.
pub fn pack(vectors: impl IntoIterator<Item = glam::Vec4>) -> PackedVector4Array {
    vectors.into_iter().map(|vector| Vector4::from_array(vector.into())).collect()
}

/// Before the engine shuts down.
pub fn unload_all() {
    LOADED.take();
}

/// Sets it in the rendering server alone, so that a user's material stays as it is saved.
pub fn set_uniform(material: Rid, name: &'static str, value: impl ToGodot) {
    RenderingServer::singleton().material_set_param(material, name, &value.to_variant());
}
