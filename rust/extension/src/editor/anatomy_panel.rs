//! In a character's inspector: says what has been worked out for its rig, and draws its joints' limits.

use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::text_server::AutowrapMode;
use godot::classes::{CheckButton, Control, IVBoxContainer, Label, MeshInstance3D, VBoxContainer};
use godot::prelude::*;

use super::geometry::COLOR;
use crate::dismember::{DismemberableSkeleton, Preview};
use crate::util::convert::ToEngine;
use crate::util::meshes;
use crate::util::nodes::{self, Handle};

#[derive(GodotClass)]
#[class(tool, init, internal, base = VBoxContainer)]
pub struct SetpieceAnatomyPanel {
    form: Option<AnatomyForm>,
    base: Base<VBoxContainer>,
}

struct AnatomyForm {
    character: Handle<DismemberableSkeleton>,
    preview: Preview,
    switch: Gd<CheckButton>,
    summary: Gd<Label>,
    /// It is below the panel, so no scene holds it, and the editor's views show it.
    lines: Gd<MeshInstance3D>,
    is_outdated: bool,
}

impl SetpieceAnatomyPanel {
    pub fn of(node: &Gd<Node>) -> Option<Gd<Control>> {
        let character = node.clone().try_cast::<DismemberableSkeleton>().ok()?;
        let mut form = AnatomyForm {
            preview: Preview::of(&character).ok()?,
            character: Handle::new(&character),
            switch: CheckButton::new_alloc(),
            summary: Label::new_alloc(),
            lines: nodes::effect_mesh(),
            is_outdated: true,
        };
        form.switch.set_text("Show the anatomy");
        form.switch.set_tooltip_text("The group Anatomy below overrules any of it.");
        form.switch.set_pressed(true);
        form.summary.set_autowrap_mode(AutowrapMode::WORD_SMART);
        let mut material = nodes::overlay_material();
        material.set_albedo(COLOR);
        form.lines.set_material_override(&material);
        let mut panel = Self::new_alloc();
        panel.add_child(&form.switch);
        panel.add_child(&form.summary);
        panel.add_child(&form.lines);
        panel.bind_mut().form = Some(form);
        Some(panel.upcast())
    }
}

#[godot_api]
impl IVBoxContainer for SetpieceAnatomyPanel {
    fn process(&mut self, _dt: f64) {
        let Some(form) = &mut self.form else { return };
        let character = form.character.get().filter(|character| character.is_inside_tree() && form.switch.is_pressed());
        form.summary.set_visible(character.is_some());
        form.lines.set_visible(character.is_some());
        let Some(character) = character else { return };
        form.is_outdated |= form.preview.update_hints(&character) | form.preview.update_pose();
        if let Some((summary, lines)) = form.is_outdated.then(|| form.preview.anatomy()).flatten() {
            form.is_outdated = false;
            form.summary.set_text(&summary);
            let ends: PackedVector3Array = lines.into_iter().flatten().map(ToEngine::to_engine).collect();
            form.lines.set_mesh(&meshes::from_slots(PrimitiveType::LINES, &[(ArrayType::VERTEX, ends.to_variant())]));
        }
    }
}
