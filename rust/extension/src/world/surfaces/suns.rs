//! The directional lights, which fog scatters, and which shine through crests.

use std::cell::RefCell;
use std::f32::consts::PI;
use std::rc::Rc;

use godot::classes::directional_light_3d::SkyMode;
use godot::classes::light_3d::Param;
use godot::classes::{DirectionalLight3D, ProjectSettings, World3D};
use godot::prelude::*;
use setpiece_shaders::{MAX_SUNS, VECTORS_PER_SUN};

use super::environments::extend;
use crate::util::connections::Connections;
use crate::util::convert::{self, ToEngine};
use crate::util::nodes::{self, Handle};

pub struct Suns {
    known: Rc<RefCell<Vec<Handle<DirectionalLight3D>>>>,
    has_physical_units: bool,
    _connections: Connections,
}

impl Suns {
    pub fn new(tree: &Gd<SceneTree>) -> Self {
        let found = tree.get_root().into_iter().flat_map(|root| nodes::descendants::<DirectionalLight3D>(&root));
        let known = Rc::new(RefCell::new(found.map(|sun| Handle::new(&sun)).collect::<Vec<_>>()));
        let (mut connections, list) = (Connections::default(), Rc::clone(&known));
        connections.add_for_nodes(tree, "node_added", move |sun: Gd<DirectionalLight3D>| {
            let mut list = list.borrow_mut();
            list.retain(|known| known.get().is_some_and(|known| known != sun));
            list.push(Handle::new(&sun));
        });
        let units = ProjectSettings::singleton().get_setting("rendering/lights_and_shadows/use_physical_light_units");
        Self { known, has_physical_units: units.booleanize(), _connections: connections }
    }

    /// Two for each that shines in the world: the direction to it, and its light before exposure.
    pub fn packed(&self, world: &Gd<World3D>) -> Vec<Vector4> {
        let shines = |sun: &Gd<DirectionalLight3D>| {
            sun.is_inside_tree()
                && sun.is_visible_in_tree()
                && sun.get_sky_mode() != SkyMode::SKY_ONLY
                && sun.get_world_3d().as_ref() == Some(world)
        };
        let pack = |sun: Gd<DirectionalLight3D>| -> [Vector4; VECTORS_PER_SUN] {
            let mut light = convert::to_linear(sun.get_color()) * sun.get_param(Param::ENERGY);
            light *= match self.has_physical_units {
                true => convert::to_linear(sun.get_correlated_color()) * sun.get_param(Param::INTENSITY),
                false => glam::Vec3::splat(PI),
            };
            let light = if sun.is_negative() { -light } else { light };
            [extend(sun.get_global_basis().col_c().normalized_or_zero(), 0.0), extend(light.to_engine(), 0.0)]
        };
        self.known.borrow().iter().filter_map(|sun| sun.get()).filter(shines).take(MAX_SUNS).flat_map(pack).collect()
    }
}
