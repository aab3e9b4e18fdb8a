//! Shows a blend in place of a LightmapGI's own bake.
//!
//! The swap is made in the RenderingServer alone. The node's `light_data` is never touched, so no
//! save or copy of the scene can pick up the blend, and two instances of a room blend apart.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::lightmap_gi_data::ShadowmaskMode;
use godot::classes::{LightmapGi, LightmapGiData, RenderingServer, TextureLayered, VisualInstance3D};
use godot::prelude::*;
use setpiece_lightmap::{AtlasContent, AtlasLayout, BlendPlan, Contribution, dominant_state};

use super::bake::{Bake, Bakes};
use super::gpu::{AtlasMixer, GpuDevice};
use super::probes::ProbeMixer;
use crate::util::connections::Connections;
use crate::util::convert::ToEngine;
use crate::util::nodes::Handle;

/// A private bake that a LightmapGI shows in place of its own, until this is dropped.
pub struct ProxyLightmap {
    node: Handle<LightmapGi>,
    /// A private bake that holds the blend. It is freed before the atlases.
    data: Gd<LightmapGiData>,
    /// With no mixer, the state with the most weight is shown.
    atlases: Rc<Atlases>,
    layout: Option<AtlasLayout>,
    dominant: Option<usize>,
    probes: ProbeMixer,
    bakes: Bakes,
    /// Each state's factor to the first one's camera exposure.
    exposures: Vec<f32>,
    shadowmask_mode: ShadowmaskMode,
    /// A texture was imported again, or the node has handed out its own charts again.
    is_stale: Rc<Cell<bool>>,
    _connections: Connections,
    shown: Vec<Contribution>,
}

struct Atlases {
    mixers: Vec<AtlasMixer>,
    /// They are mixed only for a frame that is drawn, or the GPU's work would pile up behind a minimised window.
    wanted: Cell<Option<Vec<Contribution>>>,
}

impl ProxyLightmap {
    pub fn new(node: &mut Gd<LightmapGi>, bakes: Bakes) -> Self {
        let mut data = LightmapGiData::new_gd();
        let mixed = GpuDevice::shared().and_then(|device| mix_into(&mut data, &device, &bakes.states));
        if mixed.is_none() {
            data.set_lightmap_textures(&bakes.states[0].data.get_lightmap_textures());
        }
        data.set_uses_spherical_harmonics(bakes.states[0].is_directional());
        let probes = ProbeMixer::new(node, &mut data, &bakes.states);
        // Only a LightmapGI can tell a bake its shadowmask mode.
        let mut temporary = LightmapGi::new_alloc();
        temporary.set_shadowmask_mode(node.get_shadowmask_mode());
        temporary.set_light_data(&data);
        temporary.free();
        node.set_base(data.get_rid());

        let (is_stale, mut connections) = (Rc::<Cell<bool>>::default(), Connections::default());
        let invalidate = || {
            let is_stale = Rc::clone(&is_stale);
            move || is_stale.set(true)
        };
        connections.add(node, "tree_entered", invalidate());
        for texture in bakes.states.iter().flat_map(|bake| bake.textures.iter().chain(&bake.shadowmasks)) {
            connections.add(texture, "changed", invalidate());
        }
        let (layout, mixers) = mixed.unzip();
        layout.iter().for_each(|layout| assign_charts(node, &bakes, layout));
        let atlases = Rc::new(Atlases { mixers: mixers.unwrap_or_default(), wanted: Cell::default() });
        let drawn = Rc::downgrade(&atlases);
        connections.add_before_drawing(move || {
            if let Some(atlases) = drawn.upgrade()
                && let Some(contributions) = atlases.wanted.take()
            {
                atlases.mixers.iter().for_each(|mixer| mixer.mix(&contributions));
            }
        });
        Self {
            node: Handle::new(node),
            data,
            atlases,
            layout,
            dominant: None,
            probes,
            exposures: bakes.states.iter().map(|bake| bakes.states[0].exposure() / bake.exposure()).collect(),
            bakes,
            shadowmask_mode: node.get_shadowmask_mode(),
            is_stale,
            _connections: connections,
            shown: Vec::new(),
        }
    }

    /// For a node that was given another mesh, which makes Godot forget its lightmap.
    pub fn assign_charts_again(&self) {
        let layout = self.layout.as_ref().or_else(|| Some(&self.bakes.states[self.dominant?].layout));
        if let Some((node, layout)) = self.node.get().zip(layout) {
            assign_charts(&node, &self.bakes, layout);
        }
    }

    pub fn can_blend(&self) -> bool {
        !self.atlases.mixers.is_empty()
    }

    pub fn is_made_of(&self, bakes: &Bakes) -> bool {
        self.bakes.states.iter().map(|bake| &bake.data).eq(bakes.states.iter().map(|bake| &bake.data))
    }

    /// False once the node has been given a bake of its own again, as after baking in the editor.
    fn is_shown_by(&self, node: &Gd<LightmapGi>) -> bool {
        Handle::new(node) == self.node && node.get_base() == self.data.get_rid()
    }

    pub fn is_good_for(&self, node: &Gd<LightmapGi>) -> bool {
        self.is_shown_by(node) && !self.is_stale.get() && node.get_shadowmask_mode() == self.shadowmask_mode
    }

    pub fn show(&mut self, contributions: &[Contribution]) {
        let exposed = contributions
            .iter()
            .zip(&self.exposures)
            .map(|(contribution, factor)| Contribution { gain: contribution.gain * factor, ..*contribution });
        let contributions: Vec<Contribution> = exposed.collect();
        let Some(node) = self.node.get().filter(|_| contributions != self.shown) else { return };
        self.atlases.wanted.set(Some(contributions.clone()));
        if !self.can_blend() {
            self.show_dominant(&node, &contributions);
        }
        self.probes.show(&contributions, node.get_instance());
        self.shown = contributions;
    }

    fn show_dominant(&mut self, node: &Gd<LightmapGi>, contributions: &[Contribution]) {
        let dominant = dominant_state(contributions);
        if self.dominant.replace(dominant) != Some(dominant) {
            let bake = &self.bakes.states[dominant];
            self.data.set_lightmap_textures(&bake.data.get_lightmap_textures());
            // Compatibility takes an empty list as an error.
            if !bake.shadowmasks.is_empty() {
                self.data.set_shadowmask_textures(&bake.data.get_shadowmask_textures());
            }
            assign_charts(node, &self.bakes, &bake.layout);
        }
    }
}

/// Gives `data` blended atlases. Returns their layout and what fills them.
fn mix_into(
    data: &mut Gd<LightmapGiData>,
    device: &GpuDevice,
    bakes: &[Bake],
) -> Option<(AtlasLayout, Vec<AtlasMixer>)> {
    let content = if bakes[0].is_directional() { AtlasContent::DirectionalLight } else { AtlasContent::Light };
    let min_slices = if device.has_compute && content == AtlasContent::Light { 2 } else { 1 };
    let plan = BlendPlan::new(&bakes.iter().map(|bake| bake.layout.clone()).collect::<Vec<_>>(), min_slices);
    let mixer = |content, textures: fn(&Bake) -> &[Gd<TextureLayered>]| {
        AtlasMixer::new(device, &plan, content, &bakes.iter().map(textures).collect::<Vec<_>>())
    };
    let mut mixers = vec![mixer(content, |bake| &bake.textures)?];
    if bakes.iter().any(|bake| !bake.shadowmasks.is_empty()) {
        mixers.push(mixer(AtlasContent::Shadowmask, |bake| &bake.shadowmasks)?);
        data.set_shadowmask_textures(&mixers[1].textures());
    }
    data.set_lightmap_textures(&mixers[0].textures());
    Some((plan.layout, mixers))
}

fn assign_charts(node: &Gd<LightmapGi>, bakes: &Bakes, layout: &AtlasLayout) {
    for (&mesh, chart) in &layout.charts {
        let mesh = &bakes.meshes[mesh];
        let Some(mut user) = node.get_node_or_null(&mesh.node) else { continue };
        let instance = match user.clone().try_cast::<VisualInstance3D>() {
            Ok(visual) => visual.get_instance(),
            Err(_) if user.has_method("get_bake_mesh_instance") && !mesh.is_missing_from(&user) => {
                user.call("get_bake_mesh_instance", &[mesh.sub_instance.to_variant()]).try_to().unwrap_or(Rid::Invalid)
            }
            Err(_) => Rid::Invalid,
        };
        if instance.is_valid() {
            let rect = Rect2::new(chart.position.to_engine(), chart.size.to_engine());
            RenderingServer::singleton().instance_geometry_set_lightmap(
                instance,
                node.get_instance(),
                rect,
                chart.slice as i32,
            );
        }
    }
}

impl Drop for ProxyLightmap {
    fn drop(&mut self) {
        if let Some(mut node) = self.node.get().filter(|node| self.is_shown_by(node)) {
            node.set_base(Rid::Invalid);
            let own = node.get_light_data();
            node.set_light_data(own.as_ref());
            // Freeing an instance makes the renderer take that in now. If the level is being freed,
            // Compatibility would else come to it when the bake has gone.
            let mut server = RenderingServer::singleton();
            let instance = server.instance_create();
            server.free_rid(instance);
        }
    }
}
