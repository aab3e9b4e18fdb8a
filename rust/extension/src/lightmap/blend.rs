//! The blend of some bakes: its atlases and its probes.

use std::cell::RefCell;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::{LightmapGi, LightmapGiData, TextureLayered};
use godot::prelude::*;
use setpiece_lightmap::{
    AtlasContent, AtlasLayout, BlendPlan, CellTable, Contribution, LightProbes, PatchedState, ProbeSum, Scheduler,
    Terms, WholeState, dominant_state,
};

use super::bake::Bake;
use super::bakes::Bakes;
use super::budget::Budget;
use super::gpu::{AtlasMixer, GpuDevice};
use super::probes::{self, ProbeMixer};
use super::proxy::{ProxyLightmap, chart_assigner};
use crate::util::connections::Connections;
use crate::util::convert::ToEngine;

/// Picks a bake's light or its shadowmasks.
type TexturesOf = fn(&Bake) -> &[Gd<TextureLayered>];

/// A blend that is ready to be shown.
pub struct PreparedBlend {
    bakes: Bakes,
    terms: Terms,
    exposures: Vec<f32>,
    probes: ProbeSum,
    /// The layout of the blended atlas, and what fills that and the shadowmask. `None` where the GPU cannot.
    mixed: Option<(AtlasLayout, Vec<AtlasMixer>)>,
}

/// A blend that a LightmapGI shows.
pub struct Blend {
    /// A private bake that holds the blend. It is freed before the atlases.
    data: Gd<LightmapGiData>,
    pub bakes: Bakes,
    terms: Terms,
    /// Each state's factor to the first one's camera exposure.
    exposures: Vec<f32>,
    probes: ProbeMixer,
    atlases: Rc<RefCell<Atlases>>,
    /// That of the blended atlas.
    layout: Option<AtlasLayout>,
    /// With no mixer, the whole lighting with the most weight is shown.
    dominant: Option<usize>,
    _connections: Connections,
}

/// They are mixed only for a frame that is drawn, or the GPU's work would pile up behind a minimised window.
#[derive(Default)]
struct Atlases {
    mixers: Vec<AtlasMixer>,
    contributions: Vec<Contribution>,
    /// The weights of the patches' terms.
    weights: Vec<Vec3>,
    is_wanted: bool,
}

/// All that a worker needs to plan a blend.
struct PlanInput {
    device: Option<GpuDevice>,
    content: AtlasContent,
    layouts: Vec<AtlasLayout>,
    /// The whole states' light and, if any has one, their shadowmasks.
    whole: Vec<Vec<WholeState>>,
    patched: Vec<PatchedState>,
    probe_layout: LightProbes,
    probes: Vec<LightProbes>,
}

impl PlanInput {
    /// Roughly, in microseconds.
    fn cost(&self) -> usize {
        let patches: usize =
            self.patched.iter().flat_map(|state| &state.bake.terms).map(|term| 20 + 2 * term.patches.len()).sum();
        let charts: usize = self
            .layouts
            .iter()
            .map(|layout| layout.charts.len() + (layout.size.element_product() * layout.slices) as usize / 20_000)
            .sum();
        patches + charts + self.probes.iter().map(|probes| probes.points.len() / 2).sum::<usize>()
    }

    fn plan(self) -> (ProbeSum, Option<(AtlasLayout, Vec<Scheduler>)>) {
        let schedule = |device: GpuDevice| {
            let frames = self.patched.iter().flat_map(|state| {
                state.meshes.iter().zip(&state.bake.meshes).map(|(number, mesh)| (*number, mesh.frame()))
            });
            let min_slices = if device.has_compute && self.content == AtlasContent::Light { 2 } else { 1 };
            let plan = BlendPlan::new(&self.layouts, &frames.collect::<Vec<_>>(), min_slices);
            let contents = [(self.content, &self.patched[..]), (AtlasContent::Shadowmask, &[])];
            let tables = self
                .whole
                .iter()
                .zip(contents)
                .map(|(whole, (content, patched))| CellTable::new(&plan, content, whole, patched));
            let schedulers = tables.map(|table| Scheduler::new(table, device.has_compute)).collect();
            (plan.layout, schedulers)
        };
        (ProbeSum::new(&self.probe_layout, &self.probes, &self.patched), self.device.map(schedule))
    }
}

impl PreparedBlend {
    pub async fn new(mut bakes: Bakes, budget: &Budget) -> Option<Self> {
        if let Some(compiling) = GpuDevice::compile_ahead() {
            budget.wait_for(&compiling).await;
        }
        let first = &bakes.whole[0].1;
        let mut exposures = vec![1.0; bakes.sources.len()];
        bakes.patched.iter().for_each(|state| exposures[state.state] = first.exposure() / state.bake.exposure);
        bakes.whole.iter().for_each(|(state, bake)| exposures[*state] = first.exposure() / bake.exposure());
        let terms =
            Terms::new(&bakes.sources.iter().map(|(state, _)| state.clone()).collect::<Vec<_>>(), &bakes.patched);

        let has_shadowmasks = bakes.whole.iter().any(|(_, bake)| !bake.shadowmasks.is_empty());
        let kinds: &[TexturesOf] = &[|bake| &bake.textures, |bake| &bake.shadowmasks];
        let kinds = &kinds[..1 + usize::from(has_shadowmasks)];
        let layers =
            |textures: &[Gd<TextureLayered>]| textures.iter().map(|texture| texture.get_layers() as u32).collect();
        let whole = kinds.iter().map(|kind| {
            bakes.whole.iter().map(|(state, bake)| WholeState { state: *state, layers: layers(kind(bake)) }).collect()
        });
        let input = PlanInput {
            device: GpuDevice::shared(),
            content: if first.is_directional() { AtlasContent::DirectionalLight } else { AtlasContent::Light },
            layouts: bakes.layouts().into_iter().cloned().collect(),
            whole: whole.collect(),
            patched: std::mem::take(&mut bakes.patched),
            probe_layout: probes::widest(&bakes.whole).light_probes(),
            probes: bakes.whole.iter().map(|(_, bake)| bake.light_probes()).collect(),
        };
        let device = input.device;
        let (probes, planned) = budget.run(input.cost(), move || input.plan()).await?;
        let mut mixed = None;
        if let Some(((layout, schedulers), device)) = planned.zip(device) {
            let mut mixers = Vec::new();
            for (scheduler, kind) in schedulers.into_iter().zip(kinds) {
                let textures = bakes
                    .whole
                    .iter()
                    .flat_map(|(_, bake)| kind(bake))
                    .map(Some)
                    .chain(bakes.patch_textures.iter().map(Option::as_ref));
                let rids = textures.map(|texture| texture.map_or(Rid::Invalid, |texture| texture.get_rid())).collect();
                mixers.push(AtlasMixer::new(device, &layout, scheduler, rids, budget).await);
            }
            mixed = mixers.into_iter().collect::<Option<_>>().map(|mixers| (layout, mixers));
        }
        // For handing out the charts, which has to be done in one frame.
        budget.spend(bakes.meshes.len()).await;
        Some(Self { bakes, terms, exposures, probes, mixed })
    }

    /// Has `node` show it, in place of what `proxy` holds.
    pub fn show_on(self, node: &mut Gd<LightmapGi>, proxy: &mut Option<ProxyLightmap>) -> Blend {
        let Self { bakes, terms, exposures, probes, mixed } = self;
        let (layout, mixers) = mixed.unzip();
        let (mixers, first, mut data) = (mixers.unwrap_or_default(), &bakes.whole[0].1, LightmapGiData::new_gd());
        mixers.get(1).inspect(|mixer| data.set_shadowmask_textures(&mixer.textures()));
        data.set_lightmap_textures(
            &mixers.first().map_or_else(|| first.data.get_lightmap_textures(), AtlasMixer::textures),
        );
        data.set_uses_spherical_harmonics(first.is_directional());
        let probes = ProbeMixer::new(node, &mut data, &bakes.whole, probes);
        // Only a LightmapGI can tell a bake its shadowmask mode.
        let mut temporary = LightmapGi::new_alloc();
        temporary.set_shadowmask_mode(node.get_shadowmask_mode());
        temporary.set_light_data(&data);
        temporary.free();

        let new = ProxyLightmap::new(node, data.clone(), proxy.take());
        let proxy = proxy.insert(new);
        let of_whole = bakes.whole.iter().flat_map(|(_, bake)| bake.textures.iter().chain(&bake.shadowmasks));
        of_whole.chain(bakes.patch_textures.iter().flatten()).for_each(|texture| proxy.depend_on(texture));

        let atlases = Rc::new(RefCell::new(Atlases { mixers, ..Atlases::default() }));
        let (drawn, mut connections) = (Rc::downgrade(&atlases), Connections::default());
        connections
            .add_before_drawing(move || drawn.upgrade().into_iter().for_each(|atlases| atlases.borrow_mut().mix()));
        let blend =
            Blend { data, bakes, terms, exposures, probes, atlases, layout, dominant: None, _connections: connections };
        blend.assign_charts(node);
        blend
    }
}

impl Atlases {
    fn mix(&mut self) {
        if std::mem::take(&mut self.is_wanted) {
            self.mixers.iter_mut().for_each(|mixer| mixer.mix(&self.contributions, &self.weights));
        }
    }
}

impl Blend {
    pub fn can_blend(&self) -> bool {
        !self.atlases.borrow().mixers.is_empty()
    }

    pub fn show(&mut self, node: &Gd<LightmapGi>, contributions: &[Contribution]) {
        let atlases = Rc::clone(&self.atlases);
        let Atlases { mixers, contributions: exposed, weights, is_wanted } = &mut *atlases.borrow_mut();
        exposed.clear();
        exposed.extend(
            contributions
                .iter()
                .zip(&self.exposures)
                .map(|(state, factor)| Contribution { gain: state.gain * factor, ..*state }),
        );
        weights.clear();
        weights.extend(self.terms.weights(exposed));
        *is_wanted = true;
        let whole = || self.bakes.whole.iter().map(|(state, _)| exposed[*state]);
        self.probes.show(weights.iter().copied().chain(whole().map(|state| state.light())));
        if mixers.is_empty() {
            self.show_alone(node, dominant_state(&whole().collect::<Vec<_>>()));
        }
    }

    fn show_alone(&mut self, node: &Gd<LightmapGi>, place: usize) {
        if self.dominant.replace(place) != Some(place) {
            let bake = &self.bakes.whole[place].1;
            self.data.set_lightmap_textures(&bake.data.get_lightmap_textures());
            // Compatibility takes an empty list as an error.
            if !bake.shadowmasks.is_empty() {
                self.data.set_shadowmask_textures(&bake.data.get_shadowmask_textures());
            }
            self.assign_charts(node);
        }
    }

    pub fn assign_charts(&self, node: &Gd<LightmapGi>) {
        let layout = self.layout.as_ref().or_else(|| Some(&self.bakes.whole[self.dominant?].1.layout));
        let mut assign_chart = chart_assigner(node);
        for (&mesh, chart) in layout.into_iter().flat_map(|layout| &layout.charts) {
            if let Some(user) = self.bakes.nodes[mesh].and_then(|user| user.get()) {
                let rect = Rect2::new(chart.position.to_engine(), chart.size.to_engine());
                assign_chart(user, &self.bakes.meshes[mesh], rect, chart.slice as i32);
            }
        }
    }
}
