mod edits;
mod list;
mod settings;

use std::fmt::Display;
use std::sync::Arc;

use godot::classes::LightmapGiData;
use godot::prelude::*;

use edits::EditMarks;
pub use list::{Inspection, StateArray, StateList, WEIGHTS};
pub use settings::{AnimationTime, FINGERPRINT, StateSettings, by_path, to_dictionary};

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
    #[var(set)]
    pub(super) state_name: StringName,

    /// The bake: a .lmbake file.
    #[export]
    #[var(set)]
    pub(super) light_data: Option<Gd<LightmapGiData>>,

    /// A lamp that adds to the other states. It is baked with no sky and no other light, and keeps its
    /// weight while [member LightmapBlender.blend] and transitions move between the others.
    #[export]
    #[var(set)]
    pub(super) additive: bool,

    /// A door, shutter or curtain: an additive state whose weight is 0 when it is shut and 1 when it is open.
    /// It has no [member light_data].
    #[export]
    #[var(set)]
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
    #[var(set)]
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
    #[var(set)]
    visible_group: StringName,

    /// The weight above which [member visible_group] shows.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.5)]
    visible_threshold: f32,

    /// What differs in this state, by path from the LightmapGI's parent, such as `Lamp/Bulb:light_energy`.
    /// With no LightmapGI, paths start at the blender's parent.
    /// Capturing fills it in. The state is baked with these values, and the blender fades between them.
    #[export_group(name = "Scene")]
    #[export]
    #[var(get, set)]
    pub(super) properties: VarDictionary,

    /// A door's values when it is shut. [member properties] holds those of the same paths when it is open.
    #[export]
    #[var(get, set)]
    pub(super) shut_properties: VarDictionary,

    /// The AnimationPlayer that poses this state for baking, by path from the LightmapGI's parent.
    #[export]
    #[var(set)]
    pub(super) animation_player: GString,

    /// The animation of [member animation_player] that poses this state.
    #[export]
    #[var(set)]
    pub(super) animation: StringName,

    /// The moment of [member animation], in seconds.
    #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "s"))]
    #[var(set)]
    pub(super) animation_time: f64,

    /// Whether it was captured, rather than baked by hand.
    #[export(storage)]
    #[var(set)]
    pub(super) captured: bool,

    /// The values under a door's nodes that were the same at both ends, for when one end is captured again.
    #[export(storage)]
    pub(super) fixed_properties: VarDictionary,

    marks: Arc<EditMarks>,
    base: Base<Resource>,
}

#[apply(godot_api_with_setters)]
impl LightmapState {
    setters! {
        set_state_name(state_name: StringName) => note_edit;
        set_light_data(light_data: Option<Gd<LightmapGiData>>) => note_edit;
        set_additive(additive: bool) => note_edit;
        set_door(door: bool) => note_edit;
        set_ambient_color(ambient_color: Color) => note_edit;
        set_ambient_energy(ambient_energy: f32, 0.0..=MAX_ENERGY) => note_edit;
        set_visible_group(visible_group: StringName) => note_edit;
        set_visible_threshold(visible_threshold: f32, 0.0..=1e3) => note_edit;
        set_properties(properties: VarDictionary) => note_edit;
        set_shut_properties(shut_properties: VarDictionary) => note_edit;
        set_animation_player(animation_player: GString) => note_edit;
        set_animation(animation: StringName) => note_edit;
        set_animation_time(animation_time: f64, 0.0..=1e9) => note_edit;
        set_captured(captured: bool) => note_edit;
    }

    // The caller may edit the dictionary in place.
    #[func]
    fn get_properties(&self) -> VarDictionary {
        self.note_edit();
        self.properties.clone()
    }

    #[func]
    fn get_shut_properties(&self) -> VarDictionary {
        self.note_edit();
        self.shut_properties.clone()
    }

    #[func]
    fn set_tint(&mut self, tint: Color) {
        if tint.to_glam().truncate().to_array().iter().all(|channel| (0.0..=MAX_ENERGY).contains(channel)) {
            self.tint = tint;
            self.note_gain();
        } else {
            self.refuse("tint", tint, self.tint);
        }
    }

    #[func]
    fn set_energy(&mut self, energy: f32) {
        if (0.0..=MAX_ENERGY).contains(&energy) {
            self.energy = energy;
            self.note_gain();
        } else {
            self.refuse("energy", energy, self.energy);
        }
    }

    fn refuse<T: Display>(&self, property: &str, value: T, old: T) {
        let cause = format!("`{property}` of state '{}' cannot be {value}, so it stays {old}", self.state_name);
        report::resource_error(&self.to_gd(), format_args!("{cause}. Give values from 0 to {MAX_ENERGY}."));
    }

    /// Has the blenders read it again. Call it after writing to a field.
    pub(super) fn note_edit(&self) {
        self.marks.note_edit();
    }

    fn note_gain(&self) {
        self.marks.set_gain(to_linear(self.tint) * self.energy);
    }
}
