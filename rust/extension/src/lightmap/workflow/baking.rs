//! Chooses the states to bake, and holds the editor while they are.

use godot::classes::{DisplayServer, EditorInterface, GridMap};
use godot::global::Error;
use godot::prelude::*;
use indexmap::IndexSet;

use super::files::BakeFiles;
use super::fingerprint::Fingerprinter;
use super::lightmapper::Lightmapper;
use super::plan::BakePlan;
use super::poser::{Poser, Setting};
use super::run::BakeRun;
use super::status::{BakeStatus, bake_statuses};
use super::store::BakeStore;
use super::{BakeScene, BakeSnapshot, grid_maps, saving};
use crate::lightmap::bake_lock;
use crate::lightmap::blender::LightmapBlender;
use crate::lightmap::scene::given::{describe_faulty, usable_values};
use crate::lightmap::state::StateSettings;
use crate::util::{nodes, report};

pub fn bake_states(blender: &Gd<LightmapBlender>, only_out_of_date: bool) -> Error {
    match BakeJob::prepare(blender, only_out_of_date).and_then(BakeJob::run) {
        Ok(true) => Error::OK,
        Ok(false) => Error::ERR_SKIP,
        Err(fault) => {
            blender.is_instance_valid().then(|| report::error(blender.upcast_ref(), fault));
            Error::FAILED
        }
    }
}

/// One run of `bake_all_states`.
struct BakeJob {
    /// The root of the edited scene.
    edited_root: Gd<Node>,
    scene: BakeScene,
    lightmapper: Lightmapper,
    files: BakeFiles,
    /// The states to bake, each with whether its light with every door shut is still good.
    chosen: Vec<(StateSettings, bool)>,
    /// The GridMaps that need new baked meshes first.
    grids: Vec<Gd<GridMap>>,
}

/// Holds the editor for baking, and gives it back as it was.
struct EditorGuard {
    selection: Vec<Gd<Node>>,
}

impl BakeJob {
    /// Finds every fault that it can before the first long bake.
    fn prepare(blender: &Gd<LightmapBlender>, only_out_of_date: bool) -> Result<Self, String> {
        if !nodes::in_editor() || DisplayServer::singleton().get_name() == "headless" {
            return Err("Godot bakes only in an editor that draws. Start it with --editor and without --headless; Xvfb will do.".into());
        }
        if bake_lock::is_running() {
            return Err("A bake is running already. Wait for it to end.".into());
        }
        let scene = BakeScene::of(blender)?;
        let edited_root = EditorInterface::singleton()
            .get_edited_scene_root()
            .filter(|edited_root| blender.get_owner().as_ref() == Some(edited_root));
        let edited_root = edited_root
            .ok_or("It belongs to another scene than the one being edited. Open that scene, and bake there.")?;
        let files = BakeFiles::new(edited_root.get_scene_file_path(), &blender.bind().bake_folder)?;
        if scene.states.is_empty() {
            return Err("`states` is empty. Capture a state first.".into());
        }

        let statuses = bake_statuses(&scene);
        let has_work = !only_out_of_date || statuses.iter().any(BakeStatus::needs_bake);
        let grids = if has_work { outdated_grid_maps(&scene) } else { Vec::new() };
        // No earlier bake fits a new unwrapping.
        let only_out_of_date = only_out_of_date && grids.is_empty();
        let (poser, mut chosen) = (Poser::new(&scene), Vec::new());
        for (state, status) in scene.states.iter().zip(statuses) {
            let Some(resource) = &scene.resources[state.index] else {
                return Err(format!("{} is empty. Remove it from `states`.", state.label()));
            };
            let faulty = usable_values(&scene.root, state).1;
            if state.is_door {
                state.missing_end().map_or(Ok(()), Err)?;
                if !faulty.is_empty() {
                    report::warning(blender.upcast_ref(), describe_faulty(state, faulty));
                }
            } else if state.was_baked_by_hand() {
                godot_print!("{} was baked by hand, and is left as it is. Capture it to have it baked.", state.label());
                if let Some(grid) = grids.first() {
                    let (state, grid) = (state.label(), grid.get_name());
                    let message = format!(
                        "{state} may no longer fit the GridMap '{grid}', which has changed. Bake it by hand again."
                    );
                    report::warning(blender.upcast_ref(), message);
                }
            } else if state.is_additive && !poser.has_light(state.index) {
                return Err(format!(
                    "{} is additive and has no light of its own. Capture it as a lamp.",
                    state.label()
                ));
            } else if !only_out_of_date || status.needs_bake() {
                if let Some(owner_scene) = files.owning_scene(resource.upcast_ref()) {
                    let fix = "Bake it there, or make it unique in `states`.";
                    return Err(format!("{} is stored in '{owner_scene}'. {fix}", state.label()));
                }
                poser.pose(&Setting::of(state.index))?;
                if !faulty.is_empty() {
                    report::warning(blender.upcast_ref(), describe_faulty(state, faulty));
                }
                scene
                    .check_animation_time(state)
                    .iter()
                    .for_each(|notice| report::warning(blender.upcast_ref(), notice));
                chosen.push((state.clone(), only_out_of_date && status.lacks_only_switches()));
            }
        }
        drop(poser);
        Ok(Self { edited_root, scene, lightmapper: Lightmapper::find()?, files, chosen, grids })
    }

    /// Bakes the chosen states. Returns whether it got to the end.
    fn run(mut self) -> Result<bool, String> {
        if self.chosen.is_empty() {
            godot_print!("No state of '{}' needs baking.", self.scene.blender.get_name());
            return Ok(true);
        }
        self.scene.uncaptured_edits().iter().for_each(|edits| report::warning(self.scene.blender.upcast_ref(), edits));
        self.outdated_own_bake().iter().for_each(|notice| report::warning(self.scene.blender.upcast_ref(), notice));
        let _guard = EditorGuard::new();
        self.scene.blenders().into_iter().for_each(LightmapBlender::release);
        let before = BakeSnapshot::of(&self.edited_root);
        let result = self.renew_grid_maps().and_then(|()| self.bake_chosen());
        let kept = if self.edited_root.is_instance_valid() { self.keep_changes(&before) } else { Ok(()) };
        result.and_then(|is_done| kept.map(|()| is_done))
    }

    /// A notice, if the LightmapGI has a bake that is no state's, of a GridMap which gets new baked meshes.
    fn outdated_own_bake(&self) -> Option<String> {
        let (lightmap, states) = (&self.scene.lightmap, &self.scene.states);
        let own = lightmap.get_light_data()?;
        if states.iter().any(|state| state.light_data.as_ref() == Some(&own)) {
            return None;
        }
        let users: Vec<_> = (0..own.get_user_count()).map(|user| own.get_user_path(user)).collect();
        let grid = self.grids.iter().find(|grid| users.contains(&lightmap.get_path_to(*grid)))?;
        Some(format!(
            "The LightmapGI's own `light_data` no longer fits the GridMap '{}'. Clear it, since the blender does not need it.",
            grid.get_name()
        ))
    }

    fn renew_grid_maps(&mut self) -> Result<(), String> {
        let mut fingerprinter = Fingerprinter::new(&self.scene);
        self.grids
            .iter_mut()
            .try_for_each(|grid| saving::renew_baked_meshes(grid, &self.edited_root, &mut fingerprinter))
    }

    /// Marks the scene as unsaved if the bake has changed it. Fails if saving would not keep a change.
    fn keep_changes(&self, before: &BakeSnapshot) -> Result<(), String> {
        let mut lost = Vec::new();
        for (path, property) in BakeSnapshot::of(&self.edited_root).without(before).keys() {
            let Some(node) = self.edited_root.get_node_or_null(path) else { continue };
            if saving::stores(&self.edited_root, &node) {
                EditorInterface::singleton().mark_scene_as_unsaved();
            } else if !self.grids.iter().any(|renewed| renewed.instance_id_unchecked() == node.instance_id()) {
                lost.push(format!("{path}:{property}"));
            }
        }
        if lost.is_empty() {
            return Ok(());
        }
        Err(format!(
            "The bake changed {} in an instanced scene, where it cannot be saved. Turn on Editable Children for that instance, and bake again.",
            report::listed(lost)
        ))
    }

    fn bake_chosen(&mut self) -> Result<bool, String> {
        let plan = BakePlan::new(&self.scene, &self.chosen)?;
        plan.warnings.iter().for_each(|warning| report::warning(self.scene.blender.upcast_ref(), warning));
        let store = BakeStore::new(self.files.clone(), &self.scene, &plan)?;
        BakeRun::run(&self.scene, &mut self.lightmapper, plan, store)
    }
}

/// The GridMaps that show in a state which can be baked, and whose baked meshes are missing or are not their cells.
fn outdated_grid_maps(scene: &BakeScene) -> Vec<Gd<GridMap>> {
    let mut fingerprinter = Fingerprinter::new(scene);
    let poser = Poser::new(scene);
    let setting = |state: &StateSettings| match state.is_door {
        true => Setting { open_doors: vec![state.index], ..Setting::default() },
        false => Setting::of(state.index),
    };
    let poses = scene
        .states
        .iter()
        .filter(|state| !state.was_baked_by_hand())
        .filter_map(|state| poser.pose(&setting(state)).ok());
    let visible: IndexSet<_> = poses.flat_map(|pose| fingerprinter.visible_grid_maps(&pose)).collect();
    visible
        .into_iter()
        .filter(|grid| !grid_maps::is_made_of(grid, &grid_maps::baked_meshes(grid), &mut fingerprinter))
        .collect()
}

impl EditorGuard {
    fn new() -> Self {
        bake_lock::set_running(true);
        let selection = EditorInterface::singleton().get_selection();
        Self {
            selection: selection
                .map(|selection| selection.get_selected_nodes().iter_shared().collect())
                .unwrap_or_default(),
        }
    }
}

impl Drop for EditorGuard {
    fn drop(&mut self) {
        bake_lock::set_running(false);
        let mut editor = EditorInterface::singleton();
        editor.inspect_object(Gd::null_arg());
        self.selection.retain(|node| node.is_instance_valid() && node.is_inside_tree());
        if let Some(mut selection) = editor.get_selection() {
            selection.clear();
            self.selection.iter().for_each(|node| selection.add_node(node));
        }
        if let [node] = &self.selection[..] {
            editor.edit_node(node);
        }
    }
}
