//! The top of a floater's inspector: its volume, its density, and how it lies in the water.

use glam::Vec3;
use godot::classes::control::SizeFlags;
use godot::classes::text_server::AutowrapMode;
use godot::classes::{Control, EditorInterface, GridContainer, IGridContainer, Label};
use godot::prelude::*;

use crate::buoyancy::{Floater, Floater2D, Forecast};
use crate::nodes::{self, Handle};

const ROWS: [&str; 4] = ["Volume", "Mass", "Density", "At rest"];

#[derive(GodotClass)]
#[class(tool, init, internal, base = GridContainer)]
pub struct SetpieceFloaterPanel {
    floater: Option<Handle<Node>>,
    values: Vec<Gd<Label>>,
    base: Base<GridContainer>,
}

pub fn is_floater(node: &Gd<Node>) -> bool {
    node.is_class("Floater") || node.is_class("Floater2D")
}

/// In the edited scene's first water.
fn forecast(floater: &Gd<Node>) -> Option<Forecast> {
    let scene = EditorInterface::singleton().get_edited_scene_root()?;
    match_class! { floater.clone(),
        floater @ Floater => floater.bind().forecast(nodes::descendants(&scene).first()),
        floater @ Floater2D => floater.bind().forecast(nodes::descendants(&scene).first()),
        _ => None,
    }
}

pub fn waterline(floater: &Gd<Node>) -> Vec<[Vec3; 2]> {
    forecast(floater).map(|forecast| forecast.waterline).unwrap_or_default()
}

/// To three figures, with no exponent.
fn rounded(number: f32) -> String {
    format!("{number:.*}", (2.0 - number.log10().floor()).clamp(0.0, 9.0) as usize)
}

fn describe(Forecast { volume, mass, density, share, draft, units, .. }: Forecast) -> [String; 4] {
    let [length_unit, volume_unit, density_unit] = units;
    let rest = match share < 1.0 {
        true => format!("{:.0}% under water, {} {length_unit} deep", 100.0 * share, rounded(draft)),
        false => "It sinks".into(),
    };
    let with_unit = |number: f32, unit: &str| format!("{} {unit}", rounded(number));
    [with_unit(volume, volume_unit), with_unit(mass, "kg"), with_unit(density, density_unit), rest]
}

impl SetpieceFloaterPanel {
    pub fn of(node: &Gd<Node>) -> Option<Gd<Control>> {
        let mut panel = is_floater(node).then(Self::new_alloc)?;
        panel.set_columns(2);
        panel.set_tooltip_text("In the scene's first water, turned as it is now. The view shows the waterline.");
        for row in ROWS {
            let (mut name, mut value) = (Label::new_alloc(), Label::new_alloc());
            name.set_text(row);
            name.set_custom_minimum_size(Vector2::new(70.0 * EditorInterface::singleton().get_editor_scale(), 0.0));
            value.set_h_size_flags(SizeFlags::EXPAND_FILL);
            value.set_autowrap_mode(AutowrapMode::WORD_SMART);
            panel.add_child(&name);
            panel.add_child(&value);
            panel.bind_mut().values.push(value);
        }
        panel.bind_mut().floater = Some(Handle::new(node));
        Some(panel.upcast())
    }
}

#[godot_api]
impl IGridContainer for SetpieceFloaterPanel {
    fn process(&mut self, _seconds: f64) {
        let forecast = self.floater.and_then(Handle::get).as_ref().and_then(forecast);
        let texts = forecast.map_or_else(|| ROWS.map(|_| "–".into()), describe);
        self.values.iter_mut().zip(texts).for_each(|(label, text)| label.set_text(&text));
    }
}
