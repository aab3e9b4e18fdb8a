use godot::classes::LightmapGiData;
use godot::prelude::*;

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

impl LightmapState {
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
