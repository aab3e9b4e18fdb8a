mod settings;

use std::fmt::Display;

use godot::classes::LightmapGiData;
use godot::prelude::*;

pub use settings::{AnimationTime, FINGERPRINT, StateSettings, by_path, info, to_dictionary};

use crate::util::convert::{ToGlam, to_linear};
use crate::util::report;
use crate::util::setters::{apply, godot_api_with_setters};

const MAX_ENERGY: f32 = 1000.0;

/// One baked lighting of a scene, such as day or night, for a [LightmapBlender].
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct LightmapState {
    /// The name that [method LightmapBlender.transition_to] takes.
    #[export]
    pub(super) state_name: StringName,

    /// The bake: a .lmbake file.
    #[export]
    pub(super) light_data: Option<Gd<LightmapGiData>>,

    /// A lamp that adds to the other states. It is baked with no sky and no other light, and keeps its
    /// weight while [member LightmapBlender.blend] and transitions move between the others.
    #[export]
    pub(super) additive: bool,

    /// A door, shutter or curtain: an additive state whose weight is 0 when it is shut and 1 when it is open.
    /// It has no [member light_data].
    #[export]
    pub(super) door: bool,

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
    #[export_group(name = "Ambient", prefix = "ambient_")]
    #[export(color_no_alpha)]
    #[init(val = Color::BLACK)]
    ambient_color: Color,

    /// The strength of [member ambient_color].
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    ambient_energy: f32,

    /// The nodes of this group show while this state's weight is above [member visible_threshold].
    #[export_group(name = "Visible", prefix = "visible_")]
    #[export]
    visible_group: StringName,

    /// The weight above which [member visible_group] shows.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.5)]
    visible_threshold: f32,

    /// What differs in this state, by path from the LightmapGI's parent, such as `Lamp/Bulb:light_energy`.
    /// Capturing fills it in. The state is baked with these values, and the blender fades between them.
    #[export_group(name = "Scene")]
    #[export]
    pub(super) properties: VarDictionary,

    /// A door's values when it is shut. [member properties] holds those of the same paths when it is open.
    #[export]
    pub(super) shut_properties: VarDictionary,

    /// The AnimationPlayer that poses this state for baking, by path from the LightmapGI's parent.
    #[export]
    pub(super) animation_player: GString,

    /// The animation of [member animation_player] that poses this state.
    #[export]
    pub(super) animation: StringName,

    /// The moment of [member animation], in seconds.
    #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "s"))]
    #[var(set)]
    pub(super) animation_time: f64,

    /// Whether it was captured, rather than baked by hand.
    #[export(storage)]
    pub(super) captured: bool,

    base: Base<Resource>,
}

#[apply(godot_api_with_setters)]
impl LightmapState {
    setters! {
        set_ambient_energy(ambient_energy: f32, 0.0..=MAX_ENERGY);
        set_visible_threshold(visible_threshold: f32, 0.0..=1e3);
        set_animation_time(animation_time: f64, 0.0..=1e9);
    }

    #[func]
    fn set_tint(&mut self, tint: Color) {
        if tint.to_glam().truncate().to_array().iter().all(|channel| (0.0..=MAX_ENERGY).contains(channel)) {
            self.tint = tint;
        } else {
            self.refuse("tint", tint, self.tint);
        }
    }

    #[func]
    fn set_energy(&mut self, energy: f32) {
        if (0.0..=MAX_ENERGY).contains(&energy) {
            self.energy = energy;
        } else {
            self.refuse("energy", energy, self.energy);
        }
    }

    fn refuse<T: Display>(&self, property: &str, value: T, old: T) {
        let cause = format!("`{property}` of state '{}' cannot be {value}, so it stays {old}", self.state_name);
        report::resource_error(&self.to_gd(), format_args!("{cause}. Give values from 0 to {MAX_ENERGY}."));
    }

    /// Tint and energy, as a linear factor. They may change each frame, and so are no part of its settings.
    pub(super) fn gain(&self) -> glam::Vec3 {
        to_linear(self.tint) * self.energy
    }
}
