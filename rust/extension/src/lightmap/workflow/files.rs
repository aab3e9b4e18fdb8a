//! Chooses the file that a state is baked into.

use godot::classes::{FileAccess, LightmapGiData, ResourceLoader, ResourceUid};
use godot::prelude::*;

use crate::lightmap::state::StateSettings;

/// The metadata of a LightmapGIData that names the scene which baked it.
const BAKED_BY: &str = "setpiece_scene";

/// The file of the edited scene, and the folder for its bakes.
#[derive(Clone)]
pub struct BakeFiles {
    pub scene: GString,
    folder: String,
}

impl BakeFiles {
    pub fn new(scene: GString, folder: &GString) -> Result<Self, String> {
        if scene.is_empty() {
            return Err("The scene has no file, so the bakes have no place. Save the scene first.".into());
        }
        let folder = if folder.is_empty() { format!("{}_bakes", scene.get_basename()) } else { folder.to_string() };
        if !folder.starts_with("res://") || folder.split('/').any(|step| step == "..") {
            return Err(format!("`bake_folder` is '{folder}', which is outside the project. Give a folder in res://."));
        }
        Ok(Self { scene, folder })
    }

    /// The other scene that a resource is built into, as those of an inherited scene are.
    pub fn owning_scene(&self, resource: &Resource) -> Option<String> {
        let path = resource.get_path().to_string();
        let (file, _) = path.split_once("::")?;
        (self.scene != file && file.ends_with("scn")).then(|| file.to_owned())
    }

    /// Its bake, unless that has no file of its own, or an earlier state or another scene has it too.
    pub fn own_bake(&self, state: &StateSettings, states: &[StateSettings]) -> Option<Gd<LightmapGiData>> {
        let is_shared = states.iter().any(|other| {
            other.light_data == state.light_data && (other.index < state.index || other.was_baked_by_hand())
        });
        let data = state.light_data.clone().filter(|data| !is_shared && data.get_path().ends_with(".lmbake"))?;
        source_scene_of(&data).is_none_or(|source_scene| source_scene == self.scene).then_some(data)
    }

    /// Never that of a file which is there, even where case does not count.
    pub fn new_path(&self, state: &StateSettings, is_taken: impl Fn(&str) -> bool) -> String {
        let name = state.key().to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "_");
        let folder = self.folder.strip_suffix('/').unwrap_or(&self.folder);
        let is_free = |stem: &String| {
            let paths = [".lmbake", ".exr", "-doors.exr", "_shadow.png"].map(|end| format!("{stem}{end}"));
            paths.iter().all(|path| !FileAccess::file_exists(path) && !is_taken(path))
        };
        let numbered = (2..u32::MAX).map(|number| format!("{folder}/{name}_{number}"));
        [format!("{folder}/{name}")].into_iter().chain(numbered).find(is_free).unwrap_or_default() + ".lmbake"
    }

    /// By the scene's UID if it has one, which a move keeps and a copy does not.
    pub fn mark_source_scene(&self, data: &mut Gd<LightmapGiData>) {
        let id = ResourceLoader::singleton().get_resource_uid(&self.scene);
        let name = if id < 0 { self.scene.clone() } else { ResourceUid::singleton().id_to_text(id) };
        data.set_meta(BAKED_BY, &name.to_variant());
    }
}

/// The path of the scene that baked it, if that still exists.
fn source_scene_of(data: &LightmapGiData) -> Option<GString> {
    let name = data.has_meta(BAKED_BY).then(|| data.get_meta(BAKED_BY).stringify())?;
    let ids = ResourceUid::singleton();
    let id = ids.text_to_id(&name);
    Some(if ids.has_id(id) { ids.get_id_path(id) } else { name })
        .filter(|path| path.begins_with("res://") && FileAccess::file_exists(path))
}
