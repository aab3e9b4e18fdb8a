//! Lets a scene load although one of its `.lmbake` files, or a texture of that, is missing or damaged.

use std::cell::RefCell;

use godot::classes::{IResourceFormatLoader, LightmapGiData, ResourceLoader};
use godot::prelude::*;

thread_local! {
    static LOADER: RefCell<Option<Gd<SetpieceLostBakeLoader>>> = const { RefCell::new(None) };
}

/// Godot asks it after its own loader has failed. Its empty bake takes the file's path, so the scene goes on naming that.
#[derive(GodotClass)]
#[class(tool, init, internal, base = ResourceFormatLoader)]
struct SetpieceLostBakeLoader;

#[godot_api]
impl IResourceFormatLoader for SetpieceLostBakeLoader {
    // A scene gives the type of what it needs. A script's `load` gives none, and still gets null.
    fn recognize_path(&self, path: GString, class: StringName) -> bool {
        class == "LightmapGIData" && path.ends_with(".lmbake")
    }

    fn load(&self, _path: GString, _original_path: GString, _use_sub_threads: bool, _cache_mode: i32) -> Variant {
        LightmapGiData::new_gd().to_variant()
    }
}

pub fn add_loader() {
    let loader = SetpieceLostBakeLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub fn remove_loader() {
    LOADER.take().iter().for_each(|loader| ResourceLoader::singleton().remove_resource_format_loader(loader));
}
