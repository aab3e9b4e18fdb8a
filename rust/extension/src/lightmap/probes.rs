//! Shows the blend of the light probes, which light moving objects.

use glam::Vec3;
use godot::classes::{LightmapGi, LightmapGiData, RenderingServer};
use godot::prelude::*;
use setpiece_lightmap::{COEFFICIENTS_PER_PROBE, ProbeSum};

use super::bake::Bake;
use super::probe_refresh::ProbeRefresher;
use crate::util::convert::ToEngine;
use crate::util::probe_light::ProbeField;

/// The states' light probes at one set of points, and their sum.
pub struct ProbeMixer {
    lightmap: Rid,
    points: PackedVector3Array,
    tetrahedra: PackedInt32Array,
    tree: PackedInt32Array,
    bounds: Aabb,
    sum: ProbeSum,
    /// The engine holds one, and the other can be written without a copy.
    coefficients: [PackedColorArray; 2],
    refresher: ProbeRefresher,
    /// `None` if there are no probes to read, which would leave a mesh black.
    field: Option<ProbeField>,
}

fn bounds(bake: &Bake) -> Aabb {
    bake.probe_field("bounds")
}

/// The bake whose probes cover most, at whose points the blend is made.
pub fn widest(bakes: &[(usize, Bake)]) -> &Bake {
    let reach =
        |bake: &&Bake| (bounds(bake).volume().to_bits(), bake.probe_field::<PackedVector3Array>("points").len());
    bakes.iter().map(|(_, bake)| bake).max_by_key(reach).unwrap_or(&bakes[0].1)
}

impl ProbeMixer {
    /// Gives `data` the probes, and offers them to what moves near `node`.
    pub fn new(node: &Gd<LightmapGi>, data: &mut Gd<LightmapGiData>, bakes: &[(usize, Bake)], sum: ProbeSum) -> Self {
        let widest = widest(bakes);
        let points: PackedVector3Array = widest.probe_field("points");
        let blank = PackedColorArray::from(vec![Color::BLACK; points.len() * COEFFICIENTS_PER_PROBE]);
        let mut probe_data = widest.probes.duplicate_shallow();
        // Godot draws no lightmap whose bounds are out of view.
        let all = bakes
            .iter()
            .map(|(_, bake)| bounds(bake))
            .filter(|bounds| bounds.has_surface())
            .fold(bounds(widest), Aabb::merge);
        probe_data.set("bounds", all);
        probe_data.set("baked_exposure", bakes[0].1.exposure());
        probe_data.set("sh", &blank);
        data.set("probe_data", &probe_data.to_variant());
        let tetrahedra: PackedInt32Array = widest.probe_field("tetrahedra");
        let field = (!tetrahedra.is_empty())
            .then(|| ProbeField::new(&node.clone().upcast(), bounds(widest), widest.light_probes()));
        field.iter().for_each(|field| field.set_light(&blank, all));
        Self {
            lightmap: data.get_rid(),
            points,
            tetrahedra,
            tree: widest.probe_field("bsp"),
            bounds: all,
            sum,
            coefficients: [blank.clone(), blank],
            refresher: ProbeRefresher::new(node, widest.layout.charts.len() as f32 / all.volume().max(1e-6)),
            field,
        }
    }

    /// Takes the weights of the patches' terms, and then those of the whole states.
    pub fn show(&mut self, weights: impl Iterator<Item = Vec3>) {
        let changed = self.sum.update(weights);
        let boxes = || changed.iter().map(|[min, max]| Aabb::new(min.to_engine(), (max - min).to_engine()));
        let Some(all) = boxes().reduce(Aabb::merge) else { return };
        self.coefficients.reverse();
        self.sum.write(self.coefficients[0].as_mut_slice(), |color| color.to_engine());
        let light = &self.coefficients[0];
        RenderingServer::singleton().lightmap_set_probe_capture_data(
            self.lightmap,
            &self.points,
            light,
            &self.tetrahedra,
            &self.tree,
        );
        self.field.iter().for_each(|field| field.set_light(light, all));
        self.refresher.refresh(boxes().filter_map(|area| area.intersect(self.bounds)).filter(|area| area.has_volume()));
    }
}
