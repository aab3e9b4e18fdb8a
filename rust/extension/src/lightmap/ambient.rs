//! Sets ambient light in the RenderingServer, which leaves the user's Environment as it is.

use glam::{Vec3, Vec4};
use godot::classes::environment::ReflectionSource;
use godot::classes::rendering_server::{EnvironmentAmbientSource, EnvironmentReflectionSource};
use godot::classes::{Environment, RenderingServer, World3D};
use godot::prelude::*;

use super::state::StateSettings;
use crate::nodes::Handle;

/// The states' ambient light by their shares, as a colour and an energy.
pub fn blend(states: &[StateSettings], shares: &[Vec3]) -> (Color, f32) {
    let sum: Vec4 =
        states.iter().zip(shares).map(|(state, share)| state.ambient * share.extend(share.max_element())).sum();
    let color = sum.truncate() / sum.w.max(f32::MIN_POSITIVE);
    (Color::from_rgb(color.x, color.y, color.z).linear_to_srgb(), sum.w)
}

/// The environment that `node` is seen in.
pub fn environment_of(node: &Node) -> Option<Gd<Environment>> {
    let viewport = node.get_viewport()?;
    let world = viewport.find_world_3d()?;
    let of_camera = viewport.get_camera_3d().and_then(|camera| camera.get_environment());
    of_camera.or_else(|| world.get_environment()).or_else(|| world.get_fallback_environment())
}

/// Holds an environment's ambient light until it is dropped.
pub struct Ambient {
    pub environment: Gd<Environment>,
    /// The world that had no environment, and was lent this one.
    borrower: Option<Handle<World3D>>,
}

impl Ambient {
    pub fn new(node: &Node) -> Option<Self> {
        if let Some(environment) = environment_of(node) {
            return Some(Self { environment, borrower: None });
        }
        let (mut world, environment) = (node.get_viewport()?.find_world_3d()?, Environment::new_gd());
        world.set_fallback_environment(&environment);
        Some(Self { environment, borrower: Some(Handle::new(&world)) })
    }

    pub fn show(&self, (color, energy): (Color, f32)) {
        let reflections = match self.environment.get_reflection_source() {
            ReflectionSource::DISABLED => EnvironmentReflectionSource::DISABLED,
            ReflectionSource::SKY => EnvironmentReflectionSource::SKY,
            _ => EnvironmentReflectionSource::BG,
        };
        RenderingServer::singleton()
            .environment_set_ambient_light_ex(self.environment.get_rid(), color)
            .ambient(EnvironmentAmbientSource::COLOR)
            .energy(energy)
            .reflection_source(reflections)
            .done();
    }
}

impl Drop for Ambient {
    fn drop(&mut self) {
        // Setting a property to its own value sends all of the ambient settings again.
        let energy = self.environment.get_ambient_light_energy();
        self.environment.set_ambient_light_energy(energy);
        let is_still_lent = |world: &Gd<World3D>| world.get_fallback_environment().as_ref() == Some(&self.environment);
        if let Some(mut world) = self.borrower.and_then(Handle::get).filter(is_still_lent) {
            world.set_fallback_environment(Gd::null_arg());
        }
    }
}
