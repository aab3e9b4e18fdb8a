//! Asks for a state's name and for what goes into it, and captures it as one undoable action.

use godot::classes::control::SizeFlags;
use godot::classes::text_server::AutowrapMode;
use godot::classes::tree_item::TreeCellMode;
use godot::classes::{
    AnimationPlayer, ConfirmationDialog, EditorInterface, Label, LineEdit, OptionButton, SpinBox, Tree, TreeItem,
    VBoxContainer,
};
use godot::prelude::*;
use setpiece_lightmap::StateKind;

use crate::editor::undo::commit;
use crate::lightmap::blender::LightmapBlender;
use crate::lightmap::workflow::CaptureScene;
use crate::util::connections::Connections;
use crate::util::nodes::{self, Handle};
use crate::util::report;

#[derive(Clone, Copy, PartialEq)]
pub enum CaptureKind {
    State,
    Lamp,
    Door,
    Animation,
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = ConfirmationDialog)]
pub struct SetpieceCaptureDialog {
    connections: Connections,
    base: Base<ConfirmationDialog>,
}

#[derive(Clone)]
struct CaptureForm {
    capture: CaptureKind,
    blender: Handle<LightmapBlender>,
    name: Gd<LineEdit>,
    hint: Gd<Label>,
    /// Changes, light sources or the nodes of a door, with a tick each.
    list: Gd<Tree>,
    /// Each is a player's path, a colon and an animation.
    animations: Gd<OptionButton>,
    time: Gd<SpinBox>,
    /// Which end of a door the scene shows: shut, then open.
    end: Gd<OptionButton>,
}

impl SetpieceCaptureDialog {
    pub fn open(blender: &Gd<LightmapBlender>, capture: CaptureKind) {
        let Ok(scene) = CaptureScene::of(blender).inspect_err(|fault| report::error(blender.upcast_ref(), fault))
        else {
            return;
        };
        let mut form = CaptureForm {
            capture,
            blender: Handle::new(blender),
            name: LineEdit::new_alloc(),
            hint: Label::new_alloc(),
            list: Tree::new_alloc(),
            animations: OptionButton::new_alloc(),
            time: SpinBox::new_alloc(),
            end: OptionButton::new_alloc(),
        };
        let scale = EditorInterface::singleton().get_editor_scale();
        form.hint.set_autowrap_mode(AutowrapMode::WORD_SMART);
        form.hint.set_custom_minimum_size(Vector2::new(520.0 * scale, 0.0));
        form.fill(&scene);
        let (mut dialog, mut column) = (Self::new_alloc(), VBoxContainer::new_alloc());
        column.add_child(&form.name);
        column.add_child(&form.hint);
        column.add_child(&form.list);
        column.add_child(&form.animations);
        column.add_child(&form.time);
        column.add_child(&form.end);
        dialog.add_child(&column);
        dialog.set_title(["Capture state", "Capture lamp", "Capture door", "Capture animation"][capture as usize]);
        dialog.set_ok_button_text("Capture");
        dialog.set_hide_on_ok(false);
        dialog.register_text_enter(&form.name);

        let (mut connections, handle, mut name) = (Connections::default(), Handle::new(&dialog), form.name.clone());
        let close = move || handle.get().iter_mut().for_each(|dialog| dialog.queue_free());
        connections.add(&dialog, "canceled", close);
        if matches!(capture, CaptureKind::Lamp | CaptureKind::Door) {
            let form = form.clone();
            connections.add(&name, "text_changed", move || form.tick_members());
        }
        connections.add(&dialog, "confirmed", move || match form.submit() {
            Ok(()) => close(),
            Err(fault) => form.hint.clone().set_text(&fault),
        });
        dialog.bind_mut().connections = connections;
        EditorInterface::singleton().popup_dialog_centered(&dialog);
        name.grab_focus();
    }
}

impl CaptureForm {
    fn fill(&mut self, scene: &CaptureScene) {
        self.name.set_placeholder("Name: a new one adds a state, that of a state replaces it");
        self.list.set_hide_root(true);
        self.list.set_v_size_flags(SizeFlags::EXPAND_FILL);
        self.list.set_custom_minimum_size(Vector2::new(0.0, 220.0 * EditorInterface::singleton().get_editor_scale()));
        self.list.create_item();
        self.time.set_step(0.001);
        self.time.set_allow_greater(true);
        self.time.set_suffix("s");
        let is_first = scene.states.iter().all(|state| state.is_additive || !state.has_values());
        if matches!(self.capture, CaptureKind::State | CaptureKind::Animation) && !is_first {
            scene.changes().keys().for_each(|path| self.add_choice(path, true));
        }
        let hint = match self.capture {
            CaptureKind::State => {
                if is_first {
                    "The scene as it is now becomes the first state. Then change the lights, and capture the next."
                } else {
                    "The state gets the present values of all that differs between states, and of these new changes. \
                    Untick a change that is meant for every state."
                }
            }
            CaptureKind::Lamp => {
                scene.light_sources().iter().for_each(|path| self.add_choice(path, false));
                "Tick the lights and glowing meshes of this lamp. They are baked alone, and are off in every other state."
            }
            CaptureKind::Door => {
                self.fill_door(scene);
                "Tick the node that turns, slides or is hidden, and say which end the scene shows. \
                Then move the door to its other end, and capture it again under the same name."
            }
            CaptureKind::Animation => {
                for player in nodes::descendants::<AnimationPlayer>(&scene.root) {
                    for animation in player.get_animation_list().as_slice().iter().filter(|name| **name != "RESET") {
                        self.animations.add_item(&format!("{}:{animation}", scene.root.get_path_to(&player)));
                        if player.get("assigned_animation").stringify() == *animation {
                            let last = self.animations.get_item_count() - 1;
                            self.animations.select(last);
                            self.time.set_value(player.get_current_animation_position());
                        }
                    }
                }
                "The state gets the scene's present light, and is baked as this animation poses the scene at this time."
            }
        };
        self.hint.set_text(hint);
        let has_choices = self.list.get_root().is_some_and(|root| root.get_child_count() > 0);
        self.list.set_visible(has_choices);
        self.animations.set_visible(self.capture == CaptureKind::Animation);
        self.time.set_visible(self.capture == CaptureKind::Animation);
        self.end.set_visible(self.capture == CaptureKind::Door);
    }

    /// It starts with the door that still lacks an end, if there is one.
    fn fill_door(&mut self, scene: &CaptureScene) {
        scene.door_candidates().iter().for_each(|path| self.add_choice(path, false));
        self.end.add_item("It is shut now");
        self.end.add_item("It is open now");
        if let Some(door) = scene.states.iter().rfind(|state| state.missing_end().is_some()) {
            self.name.set_text(&door.key());
            self.tick_members();
        }
    }

    fn add_choice(&mut self, text: &str, is_ticked: bool) {
        let Some(mut item) = self.list.create_item() else { return };
        item.set_cell_mode(0, TreeCellMode::CHECK);
        item.set_editable(0, true);
        item.set_checked(0, is_ticked);
        item.set_text(0, text);
    }

    fn items(&self) -> Vec<Gd<TreeItem>> {
        self.list.get_root().map(|root| root.get_children().iter_shared().collect()).unwrap_or_default()
    }

    /// Those of the lamp or door that is named, if there is one.
    fn tick_members(&self) {
        let Some(blender) = self.blender.get() else { return };
        let kind = if self.capture == CaptureKind::Door { StateKind::Door } else { StateKind::Lamp };
        let (states, name) = (blender.bind().state_settings(), self.name.get_text().to_string());
        let Some(state) = states.iter().find(|state| state.info().kind() == kind && state.key() == name.trim()) else {
            return;
        };
        let paths: Vec<String> = state.paths().collect();
        for mut item in self.items() {
            let start = format!("{}:", item.get_text(0));
            item.set_checked(0, paths.iter().any(|path| path.starts_with(&start)));
        }
        if state.is_door {
            // The end that it lacks, or else the one on view.
            let is_open = match state.missing_end() {
                Some(_) => !state.shut_properties().is_empty(),
                None => blender.get(&format!("weights/{}", state.key())).try_to().is_ok_and(|weight: f32| weight > 0.5),
            };
            self.end.clone().select(is_open.into());
        }
    }

    fn choices(&self, is_ticked: bool) -> Vec<String> {
        self.items()
            .iter()
            .filter(|item| item.is_checked(0) == is_ticked)
            .map(|item| item.get_text(0).to_string())
            .collect()
    }

    fn submit(&self) -> Result<(), String> {
        let scene = CaptureScene::of(&self.blender.get().ok_or("The LightmapBlender is gone.")?)?;
        let name = StringName::from(self.name.get_text().to_string().trim());
        let nodes =
            || self.choices(true).iter().filter_map(|path| scene.root.get_node_or_null(path)).collect::<Vec<_>>();
        let (_, edits) = match self.capture {
            CaptureKind::State => scene.capture_state(&name, &self.choices(false)),
            CaptureKind::Lamp => scene.capture_lamp(&name, &nodes()),
            CaptureKind::Door => scene.capture_door(&name, &nodes(), self.end.get_selected() == 1),
            CaptureKind::Animation => {
                let choice = self.animations.get_text().to_string();
                let found = choice
                    .split_once(':')
                    .and_then(|(path, animation)| Some((scene.root.try_get_node_as(path)?, animation)));
                let (player, animation) = found.ok_or("This scene has no animation. Add an AnimationPlayer first.")?;
                scene.capture_animation(&name, &player, &animation.into(), self.time.get_value(), &self.choices(false))
            }
        }?;
        commit(&format!("Capture lighting state '{name}'"), &scene.blender, edits.0);
        Ok(())
    }
}
