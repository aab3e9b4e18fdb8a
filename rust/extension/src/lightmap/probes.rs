//! Blends the light probes, which light moving objects.

use glam::Vec4;
use godot::classes::{LightmapGi, LightmapGiData, RenderingServer};
use godot::prelude::*;
use setpiece_lightmap::{COEFFICIENTS_PER_PROBE, Contribution, LightProbes, sum_probes};

use super::bake::Bake;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::probe_light::ProbeField;

/// Probes are summed this many coefficients at a time, which stay in the cache.
const CHUNK: usize = 512;

/// The states' light probes at one set of points, and their sum.
pub struct ProbeMixer {
    lightmap: Rid,
    points: PackedVector3Array,
    tetrahedra: PackedInt32Array,
    tree: PackedInt32Array,
    /// For each state, its light at `points`.
    states: Vec<Vec<Vec4>>,
    /// The engine holds one, and the other can be written without a copy.
    sums: [PackedColorArray; 2],
    /// `None` if there are no probes to read, which would leave a mesh black.
    field: Option<ProbeField>,
}

impl ProbeMixer {
    /// Gives `data` the probes of the bake that covers most, and offers them to what moves near `node`.
    pub fn new(node: &Gd<LightmapGi>, data: &mut Gd<LightmapGiData>, bakes: &[Bake]) -> Self {
        let bounds = |bake: &Bake| bake.probe_field::<Aabb>("bounds");
        let reach =
            |bake: &&Bake| (bounds(bake).volume().to_bits(), bake.probe_field::<PackedVector3Array>("points").len());
        let widest = bakes.iter().max_by_key(reach).unwrap_or(&bakes[0]);
        let mut probe_data = widest.probes.duplicate_shallow();
        // Godot draws no lightmap whose bounds are out of view.
        let all = bakes.iter().map(bounds).filter(|bounds| bounds.has_surface()).fold(bounds(widest), Aabb::merge);
        probe_data.set("bounds", all);
        probe_data.set("baked_exposure", bakes[0].exposure());
        data.set("probe_data", &probe_data.to_variant());

        let LightProbes { points, tetrahedra, .. } = read(widest);
        let mut blank = PackedColorArray::new();
        blank.resize(points.len() * COEFFICIENTS_PER_PROBE);
        Self {
            lightmap: data.get_rid(),
            points: widest.probe_field("points"),
            tetrahedra: widest.probe_field("tetrahedra"),
            tree: widest.probe_field("bsp"),
            states: bakes.iter().map(|bake| read(bake).resample(&points)).collect(),
            sums: [blank.clone(), blank],
            field: (!tetrahedra.is_empty())
                .then(|| ProbeField::new(&node.clone().upcast(), bounds(widest), read(widest))),
        }
    }

    /// `instance` is the LightmapGI's.
    pub fn show(&mut self, contributions: &[Contribution], instance: Rid) {
        if self.points.is_empty() {
            return;
        }
        self.sums.reverse();
        let mut sum = [Vec4::ZERO; CHUNK];
        for (index, colors) in self.sums[0].as_mut_slice().chunks_mut(CHUNK).enumerate() {
            let states = self
                .states
                .iter()
                .zip(contributions)
                .map(|(light, contribution)| (&light[index * CHUNK..], contribution.light()));
            sum_probes(states, &mut sum);
            colors.iter_mut().zip(&sum).for_each(|(color, sum)| *color = sum.to_engine());
        }
        let everywhere = Aabb::default().grow(1e9);
        self.field.iter().for_each(|field| field.set_light(&self.sums[0], everywhere));
        let mut server = RenderingServer::singleton();
        server.lightmap_set_probe_capture_data(
            self.lightmap,
            &self.points,
            &self.sums[0],
            &self.tetrahedra,
            &self.tree,
        );
        // Still objects read the probes only when the lightmap's instance updates, which this forces.
        server.instance_set_extra_visibility_margin(instance, 0.0);
    }
}

fn read(bake: &Bake) -> LightProbes {
    LightProbes {
        points: bake
            .probe_field::<PackedVector3Array>("points")
            .as_slice()
            .iter()
            .map(|point| point.to_glam())
            .collect(),
        coefficients: bake
            .probe_field::<PackedColorArray>("sh")
            .as_slice()
            .iter()
            .map(|color| color.to_glam())
            .collect(),
        tetrahedra: bake.probe_field::<PackedInt32Array>("tetrahedra").to_vec(),
        tree: bake.probe_field::<PackedInt32Array>("bsp").to_vec(),
    }
}
