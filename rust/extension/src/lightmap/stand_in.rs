//! Shows a blend in place of a LightmapGI's own bake.
//!
//! The swap is made in the RenderingServer alone. The node's `light_data` is never touched, so no
//! save or copy of the scene can pick up the blend, and two instances of a room blend apart.

use glam::{Vec3, Vec4};
use godot::classes::{LightmapGi, LightmapGiData, RenderingServer, VisualInstance3D};
use godot::prelude::*;
use setpiece_lightmap::{resample_probes, sum_probes};

use super::bake::Bake;
use super::mixer::Mixer;
use crate::convert::ToEngine;
use crate::nodes::Handle;

pub struct StandIn {
    node: Handle<LightmapGi>,
    /// A private copy of the first bake, whose atlas and probes are replaced. It is freed before the atlas.
    data: Gd<LightmapGiData>,
    mixer: Option<Mixer>,
    bakes: Vec<Bake>,
    /// For each state, its light at the first bake's probes.
    probes: Vec<Vec<Vec4>>,
    heaviest: Option<usize>,
}

impl StandIn {
    pub fn new(node: &mut Gd<LightmapGi>, bakes: Vec<Bake>) -> Self {
        let mut data = LightmapGiData::new_gd();
        data.set_lightmap_textures(&bakes[0].data.get_lightmap_textures());
        data.set_uses_spherical_harmonics(bakes[0].is_directional());
        data.set("probe_data", &bakes[0].probes.to_variant());
        // Only a LightmapGI can tell a bake its shadowmask mode.
        let mut messenger = LightmapGi::new_alloc();
        messenger.set_shadowmask_mode(node.get_shadowmask_mode());
        messenger.set_light_data(&data);
        messenger.free();

        node.set_base(data.get_rid());
        for chart in &bakes[0].charts {
            let Some(mut user) = node.get_node_or_null(&chart.node) else { continue };
            let instance = match user.clone().try_cast::<VisualInstance3D>() {
                Ok(visual) => visual.get_instance(),
                Err(_) if user.has_method("get_bake_mesh_instance") => {
                    user.call("get_bake_mesh_instance", &[chart.part.to_variant()]).try_to().unwrap_or(Rid::Invalid)
                }
                Err(_) => Rid::Invalid,
            };
            if instance.is_valid() {
                RenderingServer::singleton().instance_geometry_set_lightmap(
                    instance,
                    node.get_instance(),
                    chart.rect,
                    chart.layer,
                );
            }
        }
        let points = bakes[0].probe_points();
        let probes = bakes
            .iter()
            .map(|bake| resample_probes(&bake.probe_points(), &bake.probe_coefficients(), &points))
            .collect();
        Self { node: Handle::new(node), mixer: Mixer::new(data.get_rid(), &bakes), data, bakes, probes, heaviest: None }
    }

    /// False once the node has been given a bake of its own again, as after baking in the editor.
    pub fn is_shown_by(&self, node: &Gd<LightmapGi>) -> bool {
        Handle::new(node) == self.node && node.get_base() == self.data.get_rid()
    }

    pub fn show(&mut self, shares: &[Vec3]) {
        let exposure = self.bakes[0].exposure();
        let exposed: Vec<Vec3> =
            shares.iter().zip(&self.bakes).map(|(share, bake)| share * exposure / bake.exposure()).collect();
        if let Some(mixer) = &self.mixer {
            mixer.mix(&exposed);
        }
        self.show_heaviest(&shares.iter().map(|share| share.max_element()).collect::<Vec<_>>());
        self.show_probes(&exposed);
    }

    /// What is not blended comes from the state with the most weight.
    fn show_heaviest(&mut self, weights: &[f32]) {
        let heaviest = (0..weights.len()).rev().max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0);
        if self.heaviest.replace(heaviest) != Some(heaviest) {
            let bake = &self.bakes[heaviest].data;
            // Compatibility takes an empty list as an error.
            if let Some(shadowmask) = Some(bake.get_shadowmask_textures()).filter(|textures| !textures.is_empty()) {
                self.data.set_shadowmask_textures(&shadowmask);
            }
            if self.mixer.is_none() {
                self.data.set_lightmap_textures(&bake.get_lightmap_textures());
            }
        }
    }

    fn show_probes(&self, shares: &[Vec3]) {
        let (first, Some(node)) = (&self.bakes[0], self.node.get().filter(|_| !self.probes[0].is_empty())) else {
            return;
        };
        let states =
            self.probes.iter().map(Vec::as_slice).zip(shares.iter().copied()).filter(|(_, share)| *share != Vec3::ZERO);
        let light: PackedColorArray =
            sum_probes(states, self.probes[0].len()).into_iter().map(ToEngine::to_engine).collect();
        let mut server = RenderingServer::singleton();
        let (points, tetrahedra, tree) =
            (first.probe_field("points"), first.probe_field("tetrahedra"), first.probe_field("bsp"));
        server.lightmap_set_probe_capture_data(self.data.get_rid(), &points, &light, &tetrahedra, &tree);
        // Still objects read the probes only when the lightmap's instance updates, which this forces.
        server.instance_set_extra_visibility_margin(node.get_instance(), 0.0);
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        if let Some(mut node) = self.node.get().filter(|node| self.is_shown_by(node)) {
            node.set_base(Rid::Invalid);
            let own = node.get_light_data();
            node.set_light_data(own.as_ref());
        }
    }
}
