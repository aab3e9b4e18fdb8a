//! Has still meshes read the probes again, within some boxes only.
//!
//! Godot reads them for a mesh when that moves, or when a lightmap's instance that it touches is updated. Updating the
//! LightmapGI's own would visit every mesh of the level. So an empty lightmap, which is never drawn, is laid over each box.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{LightmapGi, RenderingServer};
use godot::prelude::*;

use crate::util::connections::Connections;
use crate::util::nodes::Handle;

/// The side of the empty lightmap's own bounds. No mesh has its middle in them, so none takes light from it.
const SPECK: f32 = 1e-6;
/// The margin that grows those bounds to a unit cube.
const MARGIN: f32 = 0.5;
/// After a refresh of many meshes, the next waits a frame for each so many. Godot eases toward new light anyway.
const MESHES_PER_FRAME: f32 = 500.0;
const MAX_WAIT: f32 = 8.0;

pub struct ProbeRefresher {
    overlays: Rc<RefCell<Overlays>>,
    _connections: Connections,
}

struct Overlays {
    node: Handle<LightmapGi>,
    meshes_per_volume: f32,
    lightmap: Rid,
    instances: Vec<Rid>,
    /// So many are visible, and so many were laid since the last frame was drawn.
    shown: usize,
    used: usize,
    /// The frames until the next refresh, and the box round what has changed meanwhile.
    wait: u32,
    pending: Option<Aabb>,
}

impl ProbeRefresher {
    pub fn new(node: &Gd<LightmapGi>, meshes_per_volume: f32) -> Self {
        let mut server = RenderingServer::singleton();
        let lightmap = server.lightmap_create();
        server.lightmap_set_probe_bounds(lightmap, Aabb::new(Vector3::ZERO, Vector3::splat(SPECK)));
        let (node, instances) = (Handle::new(node), Vec::new());
        let overlays =
            Overlays { node, meshes_per_volume, lightmap, instances, shown: 0, used: 0, wait: 0, pending: None };
        let overlays = Rc::new(RefCell::new(overlays));
        let (drawn, mut connections) = (Rc::clone(&overlays), Connections::default());
        connections.add_before_drawing(move || drawn.borrow_mut().end_frame());
        Self { overlays, _connections: connections }
    }

    /// The boxes are in the node's space, and within its bake's bounds.
    pub fn refresh(&self, boxes: impl Iterator<Item = Aabb>) {
        let overlays = &mut *self.overlays.borrow_mut();
        if overlays.wait > 0 {
            overlays.pending = boxes.chain(overlays.pending).reduce(Aabb::merge);
        } else {
            overlays.lay(boxes);
        }
    }
}

impl Overlays {
    fn lay(&mut self, boxes: impl Iterator<Item = Aabb>) {
        let Some(node) = self.node.get().filter(|node| node.is_inside_tree() && node.is_visible_in_tree()) else {
            return;
        };
        let (mut server, mut volume) = (RenderingServer::singleton(), 0.0);
        for (index, area) in boxes.enumerate() {
            if index == self.instances.len() {
                let Some(world) = node.get_world_3d() else { return };
                self.instances.push(server.instance_create2(self.lightmap, world.get_scenario()));
                server.instance_set_layer_mask(self.instances[index], 0);
            }
            let instance = self.instances[index];
            if index == self.shown {
                server.instance_set_visible(instance, true);
                self.shown += 1;
            }
            self.used = self.used.max(index + 1);
            volume += area.volume();
            // The speck is a little off the middle, where a mesh may well be.
            let place = Transform3D::new(Basis::from_scale(area.size * 0.999), area.center() + area.size * 3.7e-4);
            server.instance_set_transform(instance, node.get_global_transform() * place);
            // This updates it, even with the transform that it had.
            server.instance_set_extra_visibility_margin(instance, MARGIN);
        }
        self.wait = (volume * self.meshes_per_volume / MESHES_PER_FRAME).min(MAX_WAIT) as u32;
    }

    fn end_frame(&mut self) {
        self.wait = self.wait.saturating_sub(1);
        if let Some(pending) = self.pending.take_if(|_| self.wait == 0) {
            self.lay([pending].into_iter());
        }
        if self.wait == 0 {
            // One that stayed behind a LightmapGI that moves or hides would turn the meshes in it black.
            let unused = &self.instances[self.used..self.shown];
            unused.iter().for_each(|instance| RenderingServer::singleton().instance_set_visible(*instance, false));
            self.shown = std::mem::take(&mut self.used);
        }
    }
}

impl Drop for Overlays {
    fn drop(&mut self) {
        self.instances.iter().chain([&self.lightmap]).for_each(|rid| RenderingServer::singleton().free_rid(*rid));
    }
}
