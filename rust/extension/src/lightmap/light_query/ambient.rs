//! The ambient light as it is blended, which the Environment itself does not hold.

use glam::Vec3;
use godot::classes::RenderingServer;
use godot::classes::environment::{AmbientSource, BgMode};
use godot::prelude::*;

use crate::lightmap::blender::LightmapBlender;
use crate::lightmap::scene::environment::blend_ambient;
use crate::util::convert::to_linear;
use crate::util::drawn;
use crate::util::probe_light::PlacedProbes;

/// A linear colour, plus a fraction of the sky's light.
#[derive(Default)]
pub struct AmbientLight {
    color: Vec3,
    sky: f32,
}

impl AmbientLight {
    /// `blenders` are all of one world.
    pub fn read(blenders: &[Gd<LightmapBlender>]) -> Self {
        let plain = |color: Color, energy: f32| Self { color: to_linear(color) * energy, sky: 0.0 };
        if let Some((color, energy)) = blenders.iter().find_map(|blender| states_ambient(&blender.bind())) {
            return plain(color, energy);
        }
        let clear_color = RenderingServer::singleton().get_default_clear_color();
        let viewport = blenders.first().and_then(|blender| blender.get_viewport());
        let environment = viewport.and_then(|it| drawn::environment(&it.find_world_3d()?, it.get_camera_3d().as_ref()));
        let Some(environment) = environment else { return plain(clear_color, 1.0) };
        let own = plain(environment.get_ambient_light_color(), environment.get_ambient_light_energy());
        let background = |color| plain(color, environment.get_bg_energy_multiplier());
        match (environment.get_ambient_source(), environment.get_background()) {
            (AmbientSource::BG, BgMode::CLEAR_COLOR) => background(clear_color),
            (AmbientSource::BG, BgMode::COLOR) => background(environment.get_bg_color()),
            (AmbientSource::BG, BgMode::SKY) | (AmbientSource::SKY, _) => {
                let sky = environment.get_ambient_light_sky_contribution();
                Self { color: own.color * (1.0 - sky), sky }
            }
            (AmbientSource::COLOR, _) => own,
            _ => Self::default(),
        }
    }

    /// Only a renderer can evaluate a sky, so its light is that of the probes on top of the bake that has most.
    pub fn light(&self, bakes: &[PlacedProbes]) -> Vec3 {
        let sky = |bake: &PlacedProbes| bake.light.under_open_sky(|probe| bake.light.mean_irradiance(probe));
        let skies = bakes.iter().filter(|_| self.sky > 0.0).map(sky);
        self.color + self.sky * skies.max_by(|a, b| a.element_sum().total_cmp(&b.element_sum())).unwrap_or_default()
    }
}

/// The blend of its states' own ambient light, if they have any.
fn states_ambient(blender: &LightmapBlender) -> Option<(Color, f32)> {
    let states = if blender.leaves_environment() { Vec::new() } else { blender.state_settings() };
    let has_any = states.iter().map(|state| state.ambient()).any(|(color, energy)| color * energy != Vec3::ZERO);
    has_any.then(|| blend_ambient(&states, &blender.contributions()))
}
