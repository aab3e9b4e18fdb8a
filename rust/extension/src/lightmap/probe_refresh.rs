//! Has still meshes read the probes again, within some boxes only.
//!
//! Godot reads them for a mesh when that moves, or when a lightmap's instance that it touches is updated. Updating the
//! LightmapGI's own would visit every mesh of the level. So an empty lightmap, which is never drawn, is laid over each box.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{LightmapGi, RenderingServer};
use godot::prelude::*;

use crate::util::connections::Connections;

/// The side of the empty lightmap's own bounds. No mesh has its middle in them, so none takes light from it.
const SPECK: f32 = 1e-6;
/// The margin that grows those bounds to a unit cube.
const MARGIN: f32 = 0.5;

pub struct ProbeRefresher {
    overlays: Rc<RefCell<Overlays>>,
    _connections: Connections,
}

struct Overlays {
    lightmap: Rid,
    instances: Vec<Rid>,
    /// So many are visible, and so many were laid since the last frame was drawn.
    shown: usize,
    used: usize,
}

impl ProbeRefresher {
    pub fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let lightmap = server.lightmap_create();
        server.lightmap_set_probe_bounds(lightmap, Aabb::new(Vector3::ZERO, Vector3::splat(SPECK)));
        let overlays = Rc::new(RefCell::new(Overlays { lightmap, instances: Vec::new(), shown: 0, used: 0 }));
        let (drawn, mut connections) = (Rc::clone(&overlays), Connections::default());
        connections.add_before_drawing(move || drawn.borrow_mut().hide_unused());
        Self { overlays, _connections: connections }
    }

    /// The boxes are in the node's space, and within its bake's bounds.
    pub fn refresh(&self, node: &Gd<LightmapGi>, boxes: impl Iterator<Item = Aabb>) {
        let (mut server, overlays) = (RenderingServer::singleton(), &mut *self.overlays.borrow_mut());
        for (index, area) in boxes.enumerate() {
            if index == overlays.instances.len() {
                let Some(world) = node.get_world_3d() else { return };
                overlays.instances.push(server.instance_create2(overlays.lightmap, world.get_scenario()));
                server.instance_set_layer_mask(overlays.instances[index], 0);
            }
            let instance = overlays.instances[index];
            if index == overlays.shown {
                server.instance_set_visible(instance, true);
                overlays.shown += 1;
            }
            overlays.used = overlays.used.max(index + 1);
            // The speck is a little off the middle, where a mesh may well be.
            let place = Transform3D::new(Basis::from_scale(area.size * 0.999), area.center() + area.size * 3.7e-4);
            server.instance_set_transform(instance, node.get_global_transform() * place);
            // This updates it, even with the transform that it had.
            server.instance_set_extra_visibility_margin(instance, MARGIN);
        }
    }
}

impl Overlays {
    /// One that stayed behind a LightmapGI that moves or hides would turn the meshes in it black.
    fn hide_unused(&mut self) {
        let unused = &self.instances[self.used..self.shown];
        unused.iter().for_each(|instance| RenderingServer::singleton().instance_set_visible(*instance, false));
        self.shown = std::mem::take(&mut self.used);
    }
}

impl Drop for Overlays {
    fn drop(&mut self) {
        self.instances.iter().chain([&self.lightmap]).for_each(|rid| RenderingServer::singleton().free_rid(*rid));
    }
}
