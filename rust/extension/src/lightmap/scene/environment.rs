//! Sets the states' ambient light in the RenderingServer, which leaves the user's Environment as it is.

use godot::classes::environment::AmbientSource;
use godot::classes::{Environment, RenderingServer, World3D};
use godot::prelude::*;
use setpiece_lightmap::{Contribution, sum_light};

use crate::lightmap::state::StateSettings;
use crate::util::convert::from_linear;
use crate::util::drawn;
use crate::util::nodes::Handle;

/// The states' own ambient light by their contributions, as a colour and an energy.
pub fn blend_ambient(states: &[StateSettings], contributions: &[Contribution]) -> (Color, f32) {
    ambient_of(states.iter().map(StateSettings::ambient).zip(contributions))
}

fn ambient_of<'a>(lights: impl Iterator<Item = ((glam::Vec3, f32), &'a Contribution)>) -> (Color, f32) {
    let (color, energy) = sum_light(lights.map(|(light, contribution)| (light, contribution.light())));
    (from_linear(color), energy)
}

/// The user's environment that `node` is seen in.
fn environment_of(node: &Node) -> Option<Gd<Environment>> {
    let viewport = node.get_viewport()?;
    let world = viewport.find_world_3d()?;
    let of_camera = viewport.get_camera_3d().and_then(|camera| camera.get_environment());
    of_camera.or_else(|| world.get_environment()).or_else(|| world.get_fallback_environment())
}

/// As [`environment_of`], or the copy that is drawn in its place.
fn drawn_environment_of(node: &Node) -> Option<Gd<Environment>> {
    let viewport = node.get_viewport()?;
    drawn::environment(&viewport.find_world_3d()?, viewport.get_camera_3d().as_ref())
}

/// Holds an environment's ambient light until it is dropped.
pub struct AmbientOverride {
    pub environment: Gd<Environment>,
    /// That environment or its copy, whichever was last given the light.
    drawn: Gd<Environment>,
    /// The world that had no environment, and has this one as its fallback.
    fallback_world: Option<Handle<World3D>>,
    /// The states that have ambient light, in order, each with a linear colour and an energy.
    lights: Vec<(usize, (glam::Vec3, f32))>,
}

impl AmbientOverride {
    /// `None` if no state has ambient light.
    pub fn new(node: &Node, states: &[StateSettings]) -> Option<Self> {
        let lights = states.iter().map(|state| (state.index, state.ambient()));
        let lights: Vec<_> = lights.filter(|(_, (color, energy))| *color * *energy != glam::Vec3::ZERO).collect();
        if lights.is_empty() {
            return None;
        }
        if let Some(environment) = environment_of(node) {
            return Some(Self { drawn: drawn_environment_of(node)?, environment, fallback_world: None, lights });
        }
        let (mut world, environment) = (node.get_viewport()?.find_world_3d()?, Environment::new_gd());
        world.set_fallback_environment(&environment);
        Some(Self { drawn: environment.clone(), environment, fallback_world: Some(Handle::new(&world)), lights })
    }

    pub fn depends_on(&self, state: usize) -> bool {
        self.lights.binary_search_by_key(&state, |(state, _)| *state).is_ok()
    }

    /// Whether `node` is now seen in another environment.
    pub fn is_lost(&self, node: &Node) -> bool {
        drawn_environment_of(node).as_ref() != Some(&self.drawn)
    }

    pub fn show(&mut self, node: &Node, contributions: &[Contribution]) {
        if let Some(drawn) = drawn_environment_of(node).filter(|drawn| *drawn != self.drawn)
            && environment_of(node).as_ref() == Some(&self.environment)
        {
            self.put_back();
            self.drawn = drawn;
        }
        let (color, energy) = ambient_of(self.lights.iter().map(|&(state, light)| (light, &contributions[state])));
        let source = AmbientSource::COLOR.ord();
        let reflections = self.drawn.get("reflected_light_source");
        RenderingServer::singleton().call(
            "environment_set_ambient_light",
            vslice![self.drawn.get_rid(), color, source, energy, 0.0, reflections],
        );
    }

    fn put_back(&mut self) {
        // Setting a property to its own value sends all of the ambient settings again.
        let energy = self.drawn.get_ambient_light_energy();
        self.drawn.set_ambient_light_energy(energy);
    }
}

impl Drop for AmbientOverride {
    fn drop(&mut self) {
        self.put_back();
        let is_still_fallback =
            |world: &Gd<World3D>| world.get_fallback_environment().as_ref() == Some(&self.environment);
        if let Some(mut world) = self.fallback_world.and_then(Handle::get).filter(is_still_fallback) {
            world.set_fallback_environment(Gd::null_arg());
        }
    }
}
