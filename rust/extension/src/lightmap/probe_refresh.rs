//! Has still meshes read the probes again, within some boxes only.
//!
//! Godot reads them for a mesh when that moves, or when a lightmap's instance that it touches is updated. Updating the
//! LightmapGI's own would visit every mesh of the level. So an empty lightmap, which is never drawn, is laid over each box.

use godot::classes::{LightmapGi, RenderingServer};
use godot::prelude::*;

/// The side of the empty lightmap's own bounds. No mesh has its middle in them, so none takes light from it.
const SPECK: f32 = 1e-6;

pub struct ProbeRefresher {
    lightmap: Rid,
    instances: Vec<Rid>,
}

impl ProbeRefresher {
    pub fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let lightmap = server.lightmap_create();
        server.lightmap_set_probe_bounds(lightmap, Aabb::new(Vector3::ZERO, Vector3::splat(SPECK)));
        Self { lightmap, instances: Vec::new() }
    }

    /// The boxes are in the node's space, and within its bake's bounds.
    pub fn refresh(&mut self, node: &Gd<LightmapGi>, boxes: impl Iterator<Item = Aabb>) {
        let (mut server, transform) = (RenderingServer::singleton(), node.get_global_transform());
        for (index, area) in boxes.enumerate() {
            if index == self.instances.len() {
                let Some(world) = node.get_world_3d() else { return };
                let instance = server.instance_create2(self.lightmap, world.get_scenario());
                server.instance_set_layer_mask(instance, 0);
                server.instance_set_extra_visibility_margin(instance, 0.5);
                self.instances.push(instance);
            }
            // Godot passes over a transform that it has already, and the point off the middle is one that no mesh has.
            let basis = Basis::from_scale(area.size * 0.999);
            server.instance_set_transform(
                self.instances[index],
                transform * Transform3D::new(basis, area.center() + area.size * 3.7e-4),
            );
            server.instance_set_extra_visibility_margin(self.instances[index], 0.5);
        }
    }
}

impl Drop for ProbeRefresher {
    fn drop(&mut self) {
        self.instances.iter().chain([&self.lightmap]).for_each(|rid| RenderingServer::singleton().free_rid(*rid));
    }
}
