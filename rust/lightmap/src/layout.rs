//! Finds one layout for the blend of bakes whose own layouts may differ.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2};

use crate::packing::pack;

/// The texels around a chart that bicubic filtering reads.
const MARGIN: f32 = 2.0;

/// Where one mesh's light lies in an atlas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chart {
    /// Its corner, in texture coordinates.
    pub position: Vec2,
    /// Its size, in texture coordinates.
    pub size: Vec2,
    /// The slice of the atlas that it is in.
    pub slice: u32,
}

/// One mesh's chart with its margins, on a grid of texels of its own. It is the same wherever an atlas has the chart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChartFrame {
    /// How far into the grid the chart starts, in texels.
    pub inset: Vec2,
    /// The chart's size, in texels.
    pub texels: Vec2,
}

/// How an atlas is divided among meshes.
#[derive(Clone, Debug, PartialEq)]
pub struct AtlasLayout {
    /// The size of a slice, in texels.
    pub size: UVec2,
    /// The number of slices. In a directional bake, each takes four layers of the texture.
    pub slices: u32,
    /// Each mesh's chart, by a number that stands for the same mesh in every bake.
    pub charts: BTreeMap<usize, Chart>,
}

/// A rectangle of the blended atlas, and where each state has its light.
#[derive(Debug)]
pub(crate) struct AtlasRegion {
    pub corner: UVec2,
    pub size: UVec2,
    pub slice: u32,
    pub sources: Vec<Option<UvMapping>>,
    /// The one mesh that it holds, if it is not a whole slice.
    pub mesh: Option<(usize, ChartFrame)>,
}

/// The map from the blended atlas into a state's. Texture coordinates are `offset + scale * texel`, for a texel of the blended atlas.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UvMapping {
    pub offset: Vec2,
    pub scale: Vec2,
    pub slice: u32,
}

/// The layout of a blended atlas, and where each of its regions comes from.
pub struct BlendPlan {
    /// The layout of the blended atlas.
    pub layout: AtlasLayout,
    pub(crate) regions: Vec<AtlasRegion>,
}

impl ChartFrame {
    /// The size of the grid.
    pub fn size(&self) -> UVec2 {
        (self.inset + self.texels + MARGIN).ceil().as_uvec2()
    }

    /// Where a point of this grid lies in another frame of the same mesh.
    pub fn point_in(&self, other: &Self, point: Vec2) -> Vec2 {
        other.inset + (point - self.inset) * (other.texels / self.texels)
    }
}

impl AtlasLayout {
    /// A chart's frame, whose texels are those of the atlas.
    pub fn frame_of(&self, chart: &Chart) -> ChartFrame {
        let [start, texels] =
            [chart.position, chart.size].map(|part| (part * self.size.as_vec2() * 64.0).round() / 64.0);
        ChartFrame { inset: start.fract_gl() + MARGIN, texels: texels.max(Vec2::splat(1.0 / 64.0)) }
    }

    /// The size of a chart, in texels.
    pub fn texels_of(&self, chart: &Chart) -> Vec2 {
        chart.size * self.size.as_vec2()
    }
}

impl BlendPlan {
    /// Plans the blend of one or more whole atlases, and of the meshes that `patched` bakes light.
    /// The GPU will allocate `min_slices` even if fewer are used.
    pub fn new(states: &[AtlasLayout], patched: &[(usize, ChartFrame)], min_slices: u32) -> Self {
        let first = &states[0];
        // Patches need a region for each mesh, and the margins of Godot's charts may overlap.
        let are_alike = patched.is_empty() && states.iter().all(|state| state == first);
        if are_alike && first.slices >= min_slices {
            return Self::alike(first, states.len());
        }
        let packed = Self::packed(states, patched, min_slices);
        let memory = |layout: &AtlasLayout| {
            layout.size.as_u64vec2().element_product() * u64::from(layout.slices.max(min_slices))
        };
        if are_alike && memory(first) <= memory(&packed.layout) { Self::alike(first, states.len()) } else { packed }
    }

    fn alike(layout: &AtlasLayout, states: usize) -> Self {
        let whole_slice = |slice| {
            let source = UvMapping { offset: Vec2::ZERO, scale: layout.size.as_vec2().recip(), slice };
            AtlasRegion {
                corner: UVec2::ZERO,
                size: layout.size,
                slice,
                sources: vec![Some(source); states],
                mesh: None,
            }
        };
        Self { layout: layout.clone(), regions: (0..layout.slices).map(whole_slice).collect() }
    }

    /// Each mesh gets as many texels as it has in its finest bake, and is aligned with that one's.
    fn packed(states: &[AtlasLayout], patched: &[(usize, ChartFrame)], min_slices: u32) -> Self {
        let whole =
            states.iter().flat_map(|state| state.charts.iter().map(|(&mesh, chart)| (mesh, state.frame_of(chart))));
        let mut finest: BTreeMap<usize, ChartFrame> = BTreeMap::new();
        for (mesh, frame) in whole.chain(patched.iter().copied()) {
            let known = finest.entry(mesh).or_insert(frame);
            if frame.texels.element_product() > known.texels.element_product() + 0.5 {
                *known = frame;
            }
        }
        let sizes: Vec<UVec2> = finest.values().map(ChartFrame::size).collect();
        let width = states.iter().map(|state| state.size.x).max().unwrap_or(1);
        let slices = states.iter().map(|state| state.slices).fold(min_slices, u32::max);
        let packing = pack(&sizes, width, slices);

        let mut layout = AtlasLayout { size: packing.size, slices: packing.slices, charts: BTreeMap::new() };
        let mut regions = Vec::new();
        for (((&mesh, &frame), origin), size) in finest.iter().zip(&packing.positions).zip(sizes) {
            let ChartFrame { inset, texels } = frame;
            let (start, whole) = (origin.truncate().as_vec2() + inset, packing.size.as_vec2());
            layout.charts.insert(mesh, Chart { position: start / whole, size: texels / whole, slice: origin.z });
            let source = |chart: &Chart| {
                let scale = chart.size / texels;
                UvMapping { offset: chart.position - start * scale, scale, slice: chart.slice }
            };
            let sources = states.iter().map(|state| state.charts.get(&mesh).map(source)).collect();
            regions.push(AtlasRegion {
                corner: origin.truncate(),
                size,
                slice: origin.z,
                sources,
                mesh: Some((mesh, frame)),
            });
        }
        Self { layout, regions }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Some of 40 meshes, in the cells of a shuffled grid.
    pub fn random_layout(random: &mut fastrand::Rng) -> AtlasLayout {
        let cell = 32 << random.u32(0..3);
        let size = UVec2::new(4 * cell, 2 * cell);
        let mut cells: Vec<u32> = (0..40).collect();
        random.shuffle(&mut cells);
        let mut charts = BTreeMap::new();
        for (mesh, index) in cells.into_iter().enumerate().skip(random.usize(0..3)).step_by(random.usize(1..3)) {
            let corner = UVec2::new(index % 4, index / 4 % 2) * cell + 1;
            let texels = UVec2::new(random.u32(1..cell - 2), random.u32(1..cell - 2));
            let [position, size] = [corner, texels].map(|texels| texels.as_vec2() / size.as_vec2());
            charts.insert(mesh, Chart { position, size, slice: index / 8 });
        }
        AtlasLayout { size, slices: 5, charts }
    }

    #[test]
    fn regions_stay_apart_and_inside_and_no_mesh_loses_texels() {
        for seed in 0..100 {
            let mut random = fastrand::Rng::with_seed(seed);
            let states: Vec<AtlasLayout> = (0..3).map(|_| random_layout(&mut random)).collect();
            let plan = BlendPlan::new(&states, &[], 2);
            for (index, a) in plan.regions.iter().enumerate() {
                assert!((a.corner + a.size).cmple(plan.layout.size).all() && a.slice < plan.layout.slices, "{seed}");
                for b in plan.regions[..index].iter().filter(|b| b.slice == a.slice) {
                    assert!(a.corner.max(b.corner).cmpge((a.corner + a.size).min(b.corner + b.size)).any(), "{seed}");
                }
            }
            for (state, (mesh, chart)) in states.iter().flat_map(|state| state.charts.iter().map(move |c| (state, c))) {
                let blended = plan.layout.texels_of(&plan.layout.charts[mesh]);
                assert!(blended.element_product() >= state.texels_of(chart).element_product() - 1.0, "{seed}");
            }
        }
    }

    #[test]
    fn one_slice_is_split_where_the_gpu_needs_two() {
        let chart = |index: u32| Chart {
            position: UVec2::new(index % 8, index / 8).as_vec2() / 8.0,
            size: Vec2::splat(118.0 / 1024.0),
            slice: 0,
        };
        let charts = (0..64).map(|index| (index as usize, chart(index))).collect();
        let states = vec![AtlasLayout { size: UVec2::splat(1024), slices: 1, charts }; 2];
        assert_eq!(BlendPlan::new(&states, &[], 1).layout, states[0]);
        let split = BlendPlan::new(&states, &[], 2).layout;
        assert!(split.slices == 2 && split.size.element_product() <= 1024 * 512, "{}", split.size);
    }
}
