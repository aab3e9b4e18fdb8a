//! Lets a scene load although one of its `.lmbake` files, or a texture of that, is missing or damaged.

use std::cell::RefCell;

use godot::classes::{FileAccess, IResourceFormatLoader, LightmapGiData, ResourceLoader, ResourceUid};
use godot::prelude::*;

use crate::util::nodes;

thread_local! {
    static LOADERS: RefCell<Vec<Gd<SetpieceLostBakeLoader>>> = const { RefCell::new(Vec::new()) };
}

/// It gives an empty bake that takes the file's path, so the scene goes on naming that.
#[derive(GodotClass)]
#[class(tool, init, internal, base = ResourceFormatLoader)]
struct SetpieceLostBakeLoader {
    /// Whether it is asked before Godot's own loader, and not after that has failed.
    is_first: bool,
}

#[godot_api]
impl IResourceFormatLoader for SetpieceLostBakeLoader {
    // A scene gives the type of what it needs. A script's `load` gives none, and still gets null.
    fn recognize_path(&self, path: GString, class: StringName) -> bool {
        class == "LightmapGIData" && path.ends_with(".lmbake") && (!self.is_first || lacks_texture(&path))
    }

    fn load(&self, _path: GString, _original_path: GString, _use_sub_threads: bool, _cache_mode: i32) -> Variant {
        LightmapGiData::new_gd().to_variant()
    }
}

/// Whether a bake's file names one that is gone. Only the editor can tell: an export has the imported files alone.
pub fn lacks_texture(bake: &GString) -> bool {
    let ids = ResourceUid::singleton();
    // An entry is a path, or a UID, a type and a path.
    let exists = |entry: &GString| {
        entry.to_string().split("::").any(|name| {
            let id = ids.text_to_id(name);
            FileAccess::file_exists(&if ids.has_id(id) { ids.get_id_path(id) } else { name.into() })
        })
    };
    nodes::in_editor()
        && FileAccess::file_exists(bake)
        && !ResourceLoader::singleton().get_dependencies(bake).as_slice().iter().all(exists)
}

/// In the editor Godot's loader does not fail for a lost texture, but has the whole scene refused. So one comes first there.
pub fn add_loaders() {
    for is_first in [false].into_iter().chain(nodes::in_editor().then_some(true)) {
        let loader = Gd::from_object(SetpieceLostBakeLoader { is_first });
        ResourceLoader::singleton().add_resource_format_loader_ex(&loader).at_front(is_first).done();
        LOADERS.with_borrow_mut(|loaders| loaders.push(loader));
    }
}

pub fn remove_loaders() {
    LOADERS.take().iter().for_each(|loader| ResourceLoader::singleton().remove_resource_format_loader(loader));
}
