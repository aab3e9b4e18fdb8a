//! The top of a blender's inspector: its states, whether they are baked, and the buttons.

use godot::classes::control::SizeFlags;
use godot::classes::scroll_container::ScrollMode;
use godot::classes::text_server::{AutowrapMode, OverrunBehavior};
use godot::classes::{
    Button, ConfirmationDialog, EditorInterface, GridContainer, HFlowContainer, Label, ScrollContainer, VBoxContainer,
};
use godot::global::{Error, HorizontalAlignment};
use godot::prelude::*;
use setpiece_lightmap::{StateInfo, StateKind};

use super::capture_dialog::{CaptureKind, SetpieceCaptureDialog};
use crate::editor::undo::commit;
use crate::lightmap::blender::LightmapBlender;
use crate::lightmap::workflow::{BakeStatus, CaptureScene};
use crate::util::connections::Connections;
use crate::util::nodes::{self, Handle};
use crate::util::report;

/// A longer list of states scrolls.
const MAX_ROWS: usize = 10;
const SCROLLED_HEIGHT: f32 = 320.0;

#[derive(GodotClass)]
#[class(tool, init, internal, base = VBoxContainer)]
pub struct SetpieceStatesPanel {
    blender: Option<Handle<LightmapBlender>>,
    list: Option<Gd<GridContainer>>,
    buttons: Connections,
    rows: Connections,
    base: Base<VBoxContainer>,
}

fn button(text: &str, tooltip: &str) -> Gd<Button> {
    let mut button = Button::new_alloc();
    button.set_text(text);
    button.set_tooltip_text(tooltip);
    button.set_h_size_flags(SizeFlags::EXPAND_FILL);
    button
}

/// Asks first if there are edits which the bake would leave out.
fn offer_bake(blender: Handle<LightmapBlender>, only_out_of_date: bool) {
    let Some(edits) = blender.get().and_then(|blender| CaptureScene::of(&blender).ok()?.uncaptured_edits()) else {
        return bake_next_frame(blender, only_out_of_date);
    };
    let mut dialog = ConfirmationDialog::new_alloc();
    dialog.set_text(&edits.replace(". ", ".\n"));
    dialog.set_ok_button_text("Bake without it");
    let close = dialog.callable("queue_free").to_variant();
    let bake = Callable::from_fn("bake", move |_| bake_next_frame(blender, only_out_of_date)).to_variant();
    for (signal, action) in [("confirmed", bake), ("confirmed", close.clone()), ("canceled", close)] {
        dialog.call("connect", &[signal.to_variant(), action]);
    }
    EditorInterface::singleton().popup_dialog_centered(&dialog);
}

/// Baking rebuilds the inspector, so it must not run inside the signal of one of its buttons.
fn bake_next_frame(blender: Handle<LightmapBlender>, only_out_of_date: bool) {
    let Some(blender) = blender.get().filter(|blender| blender.is_inside_tree()) else { return };
    nodes::next_frame(&blender.upcast(), move |mut blender| {
        if blender.call("bake_all_states", &[only_out_of_date.to_variant()]) == Error::FAILED.to_variant()
            && let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster()
        {
            toaster.push_toast("The states were not all baked. The Output panel says why.");
        }
    });
}

impl SetpieceStatesPanel {
    pub fn new(blender: &Gd<LightmapBlender>) -> Gd<Self> {
        let handle = Handle::new(blender);
        let (mut panel, mut list, mut actions) =
            (Self::new_alloc(), GridContainer::new_alloc(), HFlowContainer::new_alloc());
        list.set_columns(2);
        list.set_h_size_flags(SizeFlags::EXPAND_FILL);
        let mut scroll = ScrollContainer::new_alloc();
        scroll.set_horizontal_scroll_mode(ScrollMode::DISABLED);
        scroll.add_child(&list);
        let mut connections = Connections::default();
        let mut add = |text: &str, tooltip: &str, action: Box<dyn Fn()>| {
            let button = button(text, tooltip);
            actions.add_child(&button);
            connections.add(&button, "pressed", action);
        };
        let open = |capture| {
            Box::new(move || handle.get().iter().for_each(|blender| SetpieceCaptureDialog::open(blender, capture)))
        };
        add(
            "Capture state…",
            "Store the scene's lights, sky, visibility and transforms as they are now.",
            open(CaptureKind::State),
        );
        add("Capture lamp…", "Make a state of some lights, which then switch on their own.", open(CaptureKind::Lamp));
        add("Capture door…", "Store a door, shutter or curtain, once shut and once open.", open(CaptureKind::Door));
        add("Capture animation…", "Make a state of a moment in an animation.", open(CaptureKind::Animation));
        add(
            "Bake out of date",
            "Bake the states that are not baked or have changed.",
            Box::new(move || offer_bake(handle, true)),
        );
        let all = button("Bake all states", "Bake each state into files of its own. Save the scene afterwards.");
        connections.add(&all, "pressed", move || offer_bake(handle, false));
        if let Some(leader) = possible_leader(blender) {
            let name = leader.get_parent().map(|parent| parent.get_name()).unwrap_or_default();
            let follow = button(&format!("Follow '{name}'"), "Set `leader` to that blender, which has no LightmapGI.");
            actions.add_child(&follow);
            let (leader, own) = (Handle::new(&leader), Handle::new(&follow));
            connections.add(&follow, "pressed", move || {
                if let Some((blender, leader)) = handle.get().zip(leader.get()) {
                    commit(
                        "Set leader",
                        &blender,
                        vec![(blender.clone().upcast(), "leader".into(), leader.to_variant())],
                    );
                    own.get().iter_mut().for_each(|button| button.hide());
                }
            });
        }
        panel.add_child(&scroll);
        panel.add_child(&actions);
        panel.add_child(&all);
        let mut bound = panel.bind_mut();
        bound.blender = Some(handle);
        bound.list = Some(list);
        bound.buttons = connections;
        drop(bound);
        nodes::later(&panel, move |mut panel| {
            if let Some(blender) = handle.get() {
                let statuses = LightmapBlender::check_bakes(blender.clone());
                panel.bind_mut().show_states(&blender, &statuses);
            }
        });
        panel
    }

    pub fn show_states(&mut self, blender: &Gd<LightmapBlender>, statuses: &[BakeStatus]) {
        let handle = Handle::new(blender);
        let Some(mut list) = self.list.clone().filter(|_| self.blender == Some(handle)) else { return };
        self.rows = Connections::default();
        list.get_children().iter_shared().for_each(|mut old| old.queue_free());
        let states = blender.bind().state_infos();
        if let Some(mut scroll) = nodes::parent::<ScrollContainer>(&list) {
            let is_long = states.len() > MAX_ROWS;
            let height = if is_long { SCROLLED_HEIGHT * EditorInterface::singleton().get_editor_scale() } else { 0.0 };
            scroll.set_vertical_scroll_mode(if is_long { ScrollMode::AUTO } else { ScrollMode::DISABLED });
            scroll.set_custom_minimum_size(Vector2::new(0.0, height));
        }
        for state in states {
            let (tooltip, icon) = match state.kind() {
                StateKind::Lighting => ("Show this state.", "LightmapGI"),
                StateKind::Lamp => ("Switch this lamp.", "OmniLight3D"),
                StateKind::Door => ("Open or shut this door.", "HingeJoint3D"),
            };
            let (mut name, status) = (button(&state.key(), tooltip), statuses.get(state.index));
            name.set_flat(true);
            name.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
            name.set_text_alignment(HorizontalAlignment::LEFT);
            name.set_button_icon(list.get_theme_icon_ex(icon).theme_type("EditorIcons").done().as_ref());
            self.rows.add(&name, "pressed", move || handle.get().iter().for_each(|blender| preview(blender, &state)));

            let (text, color) = match status {
                None => (String::new(), "font_color"),
                Some(BakeStatus::Unbaked) => ("not baked".into(), "error_color"),
                Some(BakeStatus::Unknown) => ("baked by hand".into(), "font_color"),
                Some(BakeStatus::Fresh) => ("baked".into(), "success_color"),
                Some(BakeStatus::Stale(what)) => (format!("out of date: {what}"), "warning_color"),
            };
            let mut label = Label::new_alloc();
            label.set_text(&text);
            label.set_h_size_flags(SizeFlags::EXPAND_FILL);
            label.set_autowrap_mode(AutowrapMode::WORD_SMART);
            label.add_theme_color_override("font_color", list.get_theme_color_ex(color).theme_type("Editor").done());
            list.add_child(&name);
            list.add_child(&label);
        }
    }
}

/// For a room with no leader, a blender of the edited scene that has no LightmapGI. The inspector cannot pick one
/// inside an instance that is loaded as a placeholder.
fn possible_leader(blender: &Gd<LightmapBlender>) -> Option<Gd<LightmapBlender>> {
    let has_lightmap = |blender: &Gd<LightmapBlender>| blender.bind().require_lightmap().is_ok();
    if blender.bind().leader().is_some() || !has_lightmap(blender) {
        return None;
    }
    let scene = EditorInterface::singleton().get_edited_scene_root()?;
    nodes::descendants::<LightmapBlender>(&scene).into_iter().find(|other| !has_lightmap(other))
}

/// Shows a whole lighting, or switches a lamp or a door. Edits that were not captured give way.
fn preview(blender: &Gd<LightmapBlender>, state: &StateInfo) {
    if CaptureScene::of(blender).is_ok_and(|scene| scene.uncaptured_edits().is_some()) {
        LightmapBlender::release(blender.clone());
    }
    let is_on = blender.get(&format!("weights/{}", state.key())).booleanize();
    match LightmapBlender::showing_edit(blender, &state.key(), state.kind(), f32::from(!is_on)) {
        Some(edit) => commit("Show lighting state", blender, vec![edit]),
        None => {
            let fix = "Capture a state of that name in the leader.";
            report::warning(
                blender.upcast_ref(),
                format_args!("{} cannot be shown: its leader lacks it. {fix}", state.label()),
            );
        }
    }
}
