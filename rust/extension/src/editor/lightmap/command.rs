//! Bakes with no one at the editor: `godot --editor -- --bake-states [--out-of-date] res://scene.tscn …`

use std::cell::RefCell;
use std::collections::VecDeque;

use godot::classes::{EditorInterface, Os, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;

use super::edited_blenders;
use crate::lightmap::blender::LightmapBlender;
use crate::lightmap::workflow::BakeSnapshot;
use crate::util::report;

const BAKE: &str = "--bake-states";
const ONLY_OUT_OF_DATE: &str = "--out-of-date";
/// The editor takes a few frames to open a scene, and to let go of one.
const PAUSE_FRAMES: u32 = 10;

enum CommandStep {
    Open(String),
    Bake(String),
    Deselect,
    Quit,
}

struct BakeCommand {
    steps: VecDeque<CommandStep>,
    only_out_of_date: bool,
    has_failed: bool,
    frames_waited: u32,
}

/// What to call in each frame, if the editor was started to bake.
pub fn from_arguments() -> Option<impl Fn()> {
    let arguments: Vec<String> =
        Os::singleton().get_cmdline_user_args().as_slice().iter().map(GString::to_string).collect();
    let own = &arguments[arguments.iter().position(|argument| argument == BAKE)? + 1..];
    let (options, scenes): (Vec<_>, Vec<_>) = own.iter().partition(|argument| argument.starts_with("--"));
    for option in options.into_iter().filter(|option| *option != ONLY_OUT_OF_DATE) {
        godot_warn!("{BAKE} has no option {option}, so that is ignored. Its one option is {ONLY_OUT_OF_DATE}.");
    }
    let in_project = |scene: &String| {
        if scene.contains("://") { scene.clone() } else { format!("res://{}", scene.trim_start_matches("./")) }
    };
    let mut steps: VecDeque<CommandStep> = scenes
        .into_iter()
        .map(in_project)
        .flat_map(|scene| [CommandStep::Open(scene.clone()), CommandStep::Bake(scene)])
        .collect();
    let has_failed = steps.is_empty();
    if has_failed {
        godot_error!("{BAKE} names no scene. Give one or more after it, such as res://level.tscn.");
    }
    steps.extend([CommandStep::Deselect, CommandStep::Quit]);
    let only_out_of_date = arguments.iter().any(|argument| argument == ONLY_OUT_OF_DATE);
    let command = RefCell::new(BakeCommand { steps, only_out_of_date, has_failed, frames_waited: 0 });
    // Frames go on during a bake, and find it borrowed.
    Some(move || command.try_borrow_mut().iter_mut().for_each(|command| command.advance()))
}

impl BakeCommand {
    fn advance(&mut self) {
        let mut editor = EditorInterface::singleton();
        let is_busy = editor.get_resource_filesystem().is_none_or(|files| files.is_scanning()) || shows_progress();
        self.frames_waited = if is_busy { 0 } else { self.frames_waited + 1 };
        if self.frames_waited < PAUSE_FRAMES {
            return;
        }
        self.frames_waited = 0;
        match self.steps.pop_front() {
            Some(CommandStep::Open(scene)) if ResourceLoader::singleton().exists(&scene) => {
                editor.open_scene_from_path(&scene)
            }
            Some(CommandStep::Bake(scene)) => {
                let result = self.bake(&scene);
                self.has_failed |=
                    result.inspect_err(|fault| godot_error!("'{scene}' was not baked. {fault}")).is_err();
            }
            // The editor logs an error if it quits while it inspects a node.
            Some(CommandStep::Deselect) => {
                editor.get_selection().iter_mut().for_each(|selection| selection.clear());
                editor.inspect_object(Gd::null_arg());
            }
            Some(CommandStep::Quit) => editor
                .get_base_control()
                .iter()
                .for_each(|base| base.get_tree().quit_ex().exit_code(self.has_failed.into()).done()),
            Some(CommandStep::Open(_)) | None => {}
        }
    }

    fn bake(&self, scene: &str) -> Result<(), String> {
        let mut editor = EditorInterface::singleton();
        let root = editor
            .get_edited_scene_root()
            .filter(|root| root.get_scene_file_path() == scene)
            .ok_or("It cannot be opened. Check its path, and that no file which it needs is missing.")?;
        let blenders = Some(edited_blenders())
            .filter(|blenders| !blenders.is_empty())
            .ok_or("It has no LightmapBlender of its own.")?;
        let before = BakeSnapshot::of(&root);
        // With no GPU, drawing the scene at each step of progress takes longer than the bake.
        editor.set_main_screen_editor("Script");
        let bake = |blender: &Gd<LightmapBlender>| {
            blender.clone().upcast::<Object>().call("bake_all_states", &[self.only_out_of_date.to_variant()])
        };
        let failures = blenders.iter().map(bake).filter(|result| *result != Error::OK.to_variant()).count();
        if root.is_instance_valid() {
            save(scene, BakeSnapshot::of(&root).without(&before))?;
        }
        if failures == 0 { Ok(()) } else { Err("The messages above say why.".into()) }
    }
}

/// Saves the edited scene if its file lacks one of the `changes`. The editor does not tell whether it could.
fn save(scene: &str, changes: BakeSnapshot) -> Result<(), String> {
    let unsaved = |changes: BakeSnapshot| {
        if changes.is_empty() { changes } else { changes.without(&BakeSnapshot::of_file(scene)) }
    };
    let changes = unsaved(changes);
    if !changes.is_empty() {
        EditorInterface::singleton().save_scene_as_ex(scene).with_preview(false).done();
    }
    let lost = unsaved(changes);
    if lost.is_empty() {
        return Ok(());
    }
    let lost = report::listed(lost.keys().map(|(node, property)| format!("{node}:{property}")));
    Err(format!(
        "The bake changed {lost}, and that could not be saved. See that the scene and its folder are writable."
    ))
}

/// The first import of a project runs frames of its own.
fn shows_progress() -> bool {
    let root = EditorInterface::singleton().get_base_control().and_then(|base| base.get_tree().get_root());
    let dialogs =
        root.map(|root| root.find_children_ex("*").type_("ProgressDialog").owned(false).done()).unwrap_or_default();
    dialogs.iter_shared().any(|dialog| dialog.get("visible").booleanize())
}
