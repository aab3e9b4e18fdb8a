//! Saves what has been baked of each state into its files.

use godot::classes::resource_saver::SaverFlags;
use godot::classes::{LightmapGiData, ResourceSaver, TextureLayered};
use godot::global::Error;
use godot::prelude::*;
use setpiece_lightmap::fingerprint::SWITCHES;

use super::files::BakeFiles;
use super::folder::prepare_folder;
use super::plan::{BakePlan, PlannedState};
use super::switches::to_dictionary;
use super::{BakeScene, atlas_files, saving};
use crate::lightmap::bake::{PATCH_TEXTURE, PATCHES, PROBES, Patches};
use crate::lightmap::state::FINGERPRINT;
use crate::util::report;

/// The file that a state is baked into.
pub struct Destination {
    pub path: String,
    /// What is in it, if anything.
    pub data: Option<Gd<LightmapGiData>>,
}

pub struct BakeStore {
    pub files: BakeFiles,
    /// One for each planned state.
    pub destinations: Vec<Destination>,
}

fn cannot_write(state: &PlannedState, path: &str) -> String {
    format!(
        "{} cannot be saved as '{path}'. Set `bake_folder` to a writable folder that Godot imports from.",
        state.settings.label()
    )
}

fn texture_path(data: &LightmapGiData) -> Option<String> {
    Some(
        data.has_meta(PATCH_TEXTURE)
            .then(|| data.get_meta(PATCH_TEXTURE))?
            .try_to::<Gd<TextureLayered>>()
            .ok()?
            .get_path()
            .to_string(),
    )
}

impl BakeStore {
    /// Makes the folders.
    pub fn new(files: BakeFiles, scene: &BakeScene, plan: &BakePlan) -> Result<Self, String> {
        let mut destinations: Vec<Destination> = Vec::new();
        for state in &plan.states {
            let data = files.own_bake(&state.settings, &scene.states);
            let is_taken = |path: &str| destinations.iter().any(|other| other.path == path);
            let path = data
                .as_ref()
                .map_or_else(|| files.new_path(&state.settings, is_taken), |data| data.get_path().to_string());
            let folder = GString::from(&path).get_base_dir();
            if !destinations.iter().any(|other| GString::from(&other.path).get_base_dir() == folder)
                && !prepare_folder(&folder)?
            {
                return Err(cannot_write(state, &path));
            }
            destinations.push(Destination { path, data });
        }
        Ok(Self { files, destinations })
    }

    /// Keeps the whole atlas that the lightmapper has made for a state. Its earlier patches do not fit that.
    pub fn keep_whole(
        &mut self,
        scene: &BakeScene,
        plan: &BakePlan,
        place: usize,
        mut data: Gd<LightmapGiData>,
    ) -> Result<(), String> {
        texture_path(&data).filter(|path| path.ends_with("-doors.exr")).inspect(|path| atlas_files::remove(path));
        [PATCHES, PATCH_TEXTURE].into_iter().for_each(|name| data.remove_meta(name));
        let probes = data.get("probe_data");
        data.set_meta(PROBES, &probes);
        self.save(scene, &plan.states[place], place, data)
    }

    /// Keeps the patches of some states.
    pub fn keep_patches(&mut self, scene: &BakeScene, plan: &BakePlan, places: &[usize]) -> Result<(), String> {
        let wholes = scene
            .blender
            .bind()
            .state_settings()
            .into_iter()
            .filter_map(|state| state.light_data)
            .filter(|data| data.get_user_count() > 0);
        let model = wholes
            .filter_map(|data| {
                Some(
                    data.get("lightmap_textures")
                        .try_to::<AnyArray>()
                        .ok()?
                        .get(0)?
                        .try_to::<Gd<Resource>>()
                        .ok()?
                        .get_path()
                        .to_string(),
                )
            })
            .next();
        let mut written = Vec::new();
        for &place in places {
            let (state, Destination { path, data }) = (&plan.states[place], &self.destinations[place]);
            let Some(light) = &state.light else { continue };
            if !state.is_whole && light.is_dark() {
                let has_light =
                    data.as_ref().is_some_and(|old| !Patches::are_all_of(old) || old.has_meta(PATCH_TEXTURE));
                let kept = if has_light { " Its last bake stays." } else { "" };
                let fix =
                    "See that its light is shown, is outside every mesh, reaches one, and has the bake mode Static.";
                report::warning(
                    scene.blender.upcast_ref(),
                    format_args!("{} lights nothing.{kept} {fix}", state.settings.label()),
                );
                if has_light {
                    continue;
                }
            }
            let (mut bake, atlas) =
                light.pack(state.exposure, |mesh| (plan.meshes[mesh].node.clone(), plan.meshes[mesh].sub_instance));
            bake.reach.clone_from(&state.reach);
            let stem = GString::from(path).get_basename();
            let texture =
                Some(format!("{stem}{}.exr", if state.is_whole { "-doors" } else { "" })).filter(|_| bake.slices > 0);
            if let Some(texture) = &texture {
                atlas_files::write(&atlas, texture, model.as_deref()).ok_or_else(|| cannot_write(state, texture))?;
            }
            written.push((place, bake, texture));
        }
        atlas_files::import(&written.iter().filter_map(|(.., texture)| texture.clone()).collect::<Vec<_>>());
        for (place, bake, texture) in written {
            let (state, Destination { path, data }) = (&plan.states[place], &self.destinations[place]);
            // Compatibility cannot take the textures out of a bake, so a whole atlas gives way to a new resource.
            let kept = if state.is_whole {
                data.clone().or(state.settings.light_data.as_ref().map(Gd::duplicate_resource))
            } else {
                data.clone().filter(|data| Patches::are_all_of(data))
            };
            let mut data = kept.unwrap_or_else(LightmapGiData::new_gd);
            data.take_over_path(path);
            texture_path(&data)
                .filter(|_| texture.is_none() && self.destinations[place].data.is_some())
                .inspect(|old| atlas_files::remove(old));
            let texture =
                texture.map(|path| atlas_files::load(&path).ok_or_else(|| cannot_write(state, &path))).transpose()?;
            data.set_meta(PATCH_TEXTURE, &texture.to_variant());
            data.set_meta(PATCHES, &PackedByteArray::from(bake.to_bytes()).to_variant());
            self.save(scene, state, place, data)?;
        }
        Ok(())
    }

    fn save(
        &mut self,
        scene: &BakeScene,
        state: &PlannedState,
        place: usize,
        mut data: Gd<LightmapGiData>,
    ) -> Result<(), String> {
        let is_done = |switch: &usize| {
            state.estimates.iter().all(|estimate| !estimate.switches.contains(switch) || state.has_baked(estimate))
        };
        let mut fingerprint = state.fingerprint.duplicate_shallow();
        fingerprint.set(
            SWITCHES,
            &to_dictionary(state.switches.iter().filter(|(switch, _)| is_done(switch)).map(|(_, switch)| switch)),
        );
        data.set_meta(FINGERPRINT, &fingerprint.to_variant());
        self.files.mark_source_scene(&mut data);
        if ResourceSaver::singleton().save_ex(&data).flags(SaverFlags::COMPRESS).done() != Error::OK {
            return Err(cannot_write(state, &self.destinations[place].path));
        }
        self.destinations[place].data = Some(data.clone());
        let resource = scene.resources[state.settings.index].clone();
        if let Some(mut resource) = resource.filter(|resource| resource.get("light_data") != data.to_variant()) {
            resource.set("light_data", &data.to_variant());
            saving::save_if_external(&resource.upcast(), &self.files.scene)
                .map_err(|cause| format!("{} could not keep its new `light_data`. {cause}", state.settings.label()))?;
        }
        Ok(())
    }
}
