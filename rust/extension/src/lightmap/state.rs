use std::fmt::Display;

use godot::classes::LightmapGiData;
use godot::prelude::*;

use crate::convert::ToGlam;
use crate::report;

const BRIGHTEST: f32 = 1000.0;

/// One baked lighting of a scene, such as day or night, for a [LightmapBlender].
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct LightmapState {
    /// The name that [method LightmapBlender.transition_to] takes.
    #[export]
    state_name: StringName,

    /// The bake: a .lmbake file.
    #[export]
    light_data: Option<Gd<LightmapGiData>>,

    /// Multiplies the colour of all this state's light.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::WHITE)]
    tint: Color,

    /// Multiplies the strength of all this state's light. Unlike a weight, it switches no group.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    energy: f32,

    /// The ambient light in this state. While it is black in every state, ambient light is left alone.
    #[export(color_no_alpha)]
    #[init(val = Color::BLACK)]
    ambient_color: Color,

    /// The strength of [member ambient_color].
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    ambient_energy: f32,

    /// The nodes of this group show while this state's weight is above [member visible_threshold].
    #[export]
    visible_group: StringName,

    /// The weight above which [member visible_group] shows.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 0.5)]
    visible_threshold: f32,

    base: Base<Resource>,
}

/// A state's properties at one moment, so that an edit shows as a difference.
#[derive(Clone, Default, PartialEq)]
pub struct StateSettings {
    pub name: StringName,
    pub light_data: Option<Gd<LightmapGiData>>,
    /// Linear colour times energy, and the energy.
    pub ambient: glam::Vec4,
    pub visible_group: StringName,
    pub visible_threshold: f32,
}

#[godot_api]
impl LightmapState {
    #[func]
    fn set_tint(&mut self, tint: Color) {
        if tint.to_glam().truncate().to_array().iter().all(|part| (0.0..=BRIGHTEST).contains(part)) {
            self.tint = tint;
        } else {
            self.refuse("tint", tint, self.tint);
        }
    }

    #[func]
    fn set_energy(&mut self, energy: f32) {
        if (0.0..=BRIGHTEST).contains(&energy) {
            self.energy = energy;
        } else {
            self.refuse("energy", energy, self.energy);
        }
    }

    fn refuse<T: Display>(&self, property: &str, value: T, old: T) {
        let cause = format!("`{property}` of state '{}' cannot be {value}, so it stays {old}", self.state_name);
        report::resource_error(&self.to_gd(), format_args!("{cause}. Give values from 0 to {BRIGHTEST}."));
    }

    /// Tint and energy, as a linear factor. They may change each frame, and so are no part of its settings.
    pub(super) fn gain(&self) -> glam::Vec3 {
        self.tint.srgb_to_linear().to_glam().truncate() * self.energy
    }

    pub(super) fn settings(&self) -> StateSettings {
        let color = self.ambient_color.srgb_to_linear();
        let ambient = glam::vec4(color.r, color.g, color.b, 1.0) * self.ambient_energy;
        StateSettings {
            name: self.state_name.clone(),
            light_data: self.light_data.clone(),
            ambient: if ambient.is_finite() { ambient.max(glam::Vec4::ZERO) } else { glam::Vec4::ZERO },
            visible_group: self.visible_group.clone(),
            visible_threshold: self.visible_threshold.max(0.0),
        }
    }
}

impl StateSettings {
    /// How a message names the state at `index` of the list.
    pub fn label(&self, index: usize) -> String {
        if self.name.is_empty() { format!("State {index}") } else { format!("State '{}'", self.name) }
    }
}
