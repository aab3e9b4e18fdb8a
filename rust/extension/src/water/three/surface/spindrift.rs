//! The spray that a strong wind tears off breaking crests. Its shader finds the crests, so it has no state.

use glam::Vec2;
use godot::classes::{MeshInstance3D, ShaderMaterial};
use godot::prelude::*;
use setpiece_shaders::{SPINDRIFT_PUFFS, SPINDRIFT_SIDE};
use setpiece_water::{SeaState, SurfaceMesh};

use super::view::SurfaceView3D;
use crate::util::nodes::Handle;
use crate::util::shaders::{self, set_uniform};
use crate::util::units::to_vector3;
use crate::world::surfaces::{Textures, meshes};

/// In m/s. A weaker wind has none.
const MIN_WIND: f32 = 8.0;

pub struct Spindrift {
    pub node: Handle<MeshInstance3D>,
    /// From when it is first shown.
    material: Option<Gd<ShaderMaterial>>,
}

impl Spindrift {
    pub fn new(node: Handle<MeshInstance3D>) -> Self {
        Self { node, material: None }
    }

    pub fn material(&self) -> Option<Rid> {
        self.material.as_ref().map(|material| material.get_rid())
    }

    /// Shows or hides it. Returns its material if it is shown.
    pub fn show(&mut self, view: &SurfaceView3D, sea: &SeaState, textures: &Textures) -> Option<Rid> {
        let is_wanted = view.shows_surface && view.shows_splashes && !view.is_low_quality && view.river().is_none();
        let is_shown = is_wanted && sea.wind_speed > MIN_WIND;
        let mut node = (is_shown || self.material.is_some()).then(|| self.node.get())??;
        node.set_visible(is_shown);
        let material = self.material.get_or_insert_with(|| {
            let material = shaders::material("water_spindrift");
            let puffs = |cell| (0..SPINDRIFT_PUFFS).map(move |puff| Vec2::new(cell as f32, puff as f32));
            node.set_mesh(&meshes::upload(SurfaceMesh::cards((0..SPINDRIFT_SIDE * SPINDRIFT_SIDE).flat_map(puffs))));
            node.set_material_override(&material);
            textures.give_sea_to(material.get_rid());
            material
        });
        set_uniform(material.get_rid(), "water_size", to_vector3(view.size()));
        is_shown.then(|| material.get_rid())
    }
}
