//! A grid of irradiance, resampled from the probes of any number of bakes, for a shader to read as a 3D texture.

use glam::{Affine3A, UVec3, Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::probes::LightProbes;

/// In metres. Over this distance outside a bake, its light gives way to the ambient light.
pub const PROBE_FADE: f32 = 2.0;
/// It bounds the work that one change of light takes.
const MAX_TEXELS: u32 = 16384;
/// The least size of a 3D texture that every device allows.
const MAX_SIDE: u32 = 256;
/// In metres.
const MIN_CELL: f32 = 0.5;
/// So many texels in a row are summed again together.
const RUN: usize = 64;

/// The box of a bake's probes, and where that is.
#[derive(Clone, Copy, PartialEq)]
pub struct ProbeBounds {
    /// From the LightmapGI's space to the world's.
    pub transform: Affine3A,
    /// The box's lowest corner, in the LightmapGI's space.
    pub min: Vec3,
    /// Its highest.
    pub max: Vec3,
}

/// How much of a place's light comes from one bake.
#[derive(Clone, Copy)]
pub struct BakeWeight {
    /// The bake's index.
    pub bake: usize,
    /// Where its probes are read, in its own space.
    pub point: Vec3,
    /// What the weights of a place lack of 1 is left to the ambient light.
    pub weight: f32,
}

/// Lists the bakes that light a global point. Of those that hold it, each counts by how deep within it the point lies.
/// If none does, the nearest counts, less and less up to `fade` metres from it.
pub fn weigh_bakes(bakes: &[ProbeBounds], point: Vec3, fade: f32, weights: &mut Vec<BakeWeight>) {
    weights.clear();
    let mut nearest: Option<BakeWeight> = None;
    for (bake, bounds) in bakes.iter().enumerate() {
        let local = bounds.transform.inverse().transform_point3(point);
        let depth = (local - bounds.min).min(bounds.max - local).min_element();
        let point = local.max(bounds.min).min(bounds.max);
        if !local.is_finite() {
            continue;
        } else if depth >= 0.0 {
            weights.push(BakeWeight { bake, point, weight: depth + 1e-4 });
            continue;
        }
        let weight = 1.0 - bounds.transform.transform_vector3(local - point).length() / fade;
        if weight > nearest.map_or(0.0, |nearest| nearest.weight) {
            nearest = Some(BakeWeight { bake, point, weight });
        }
    }
    let total: f32 = weights.iter().map(|it| it.weight).sum();
    weights.iter_mut().for_each(|it| it.weight /= total);
    if weights.is_empty() {
        weights.extend(nearest);
    }
}

/// Which probes each texel is the sum of. Texels run along x, then z, then y, and the outer ones lie on the box.
pub struct LightVolumeLayout {
    /// The global position of the first texel.
    pub origin: Vec3,
    /// From one texel to the next.
    pub cell: Vec3,
    /// The number of texels along each axis.
    pub size: UVec3,
    /// The probes that any texel reads.
    pub probes: Vec<UsedProbe>,
    /// Indices into `probes`, with their weights.
    taps: Vec<(u32, f32)>,
    /// Where each texel's taps start, and the last one's end.
    starts: Vec<u32>,
}

/// A probe that a volume reads.
pub struct UsedProbe {
    /// The index of its bake.
    pub bake: usize,
    /// Its index in that bake.
    pub index: usize,
    /// The runs of texels that read it.
    runs: Vec<u16>,
}

impl LightVolumeLayout {
    /// A grid over the global box from `min` to `max`. `bounds` and `probes` have one entry for each bake.
    pub fn new(min: Vec3, max: Vec3, bounds: &[ProbeBounds], probes: &[&LightProbes]) -> Self {
        let extent = (max - min).max(Vec3::splat(1e-3));
        let size = grid_size(extent);
        let cell = extent / (size - 1).as_vec3();
        let mut layout = Self { origin: min, cell, size, probes: Vec::new(), taps: Vec::new(), starts: vec![0] };
        let mut slots: Vec<Vec<Option<u32>>> = probes.iter().map(|bake| vec![None; bake.points.len()]).collect();
        let mut weights = Vec::new();
        for texel in 0..size.element_product() {
            let place = UVec3::new(texel % size.x, texel / (size.x * size.z), texel / size.x % size.z);
            weigh_bakes(bounds, min + place.as_vec3() * cell, PROBE_FADE, &mut weights);
            let run = (texel as usize / RUN) as u16;
            for &BakeWeight { bake, point, weight } in &weights {
                let corners = probes[bake].corners_near(point, bounds[bake].min.midpoint(bounds[bake].max));
                for (index, part) in corners.into_iter().flatten().filter(|(_, part)| *part > 0.0) {
                    let slot = *slots[bake][index].get_or_insert_with(|| {
                        layout.probes.push(UsedProbe { bake, index, runs: Vec::new() });
                        layout.probes.len() as u32 - 1
                    });
                    let runs = &mut layout.probes[slot as usize].runs;
                    if runs.last() != Some(&run) {
                        runs.push(run);
                    }
                    layout.taps.push((slot, weight * part));
                }
            }
            layout.starts.push(layout.taps.len() as u32);
        }
        layout
    }
}

/// The finest grid with cells of about one size that keeps to the limits.
fn grid_size(extent: Vec3) -> UVec3 {
    let mut cell = MIN_CELL;
    loop {
        let size = (extent / cell).ceil().as_uvec3().clamp(UVec3::ONE, UVec3::splat(MAX_SIDE - 1)) + 1;
        if size.element_product() <= MAX_TEXELS || !cell.is_finite() {
            return size;
        }
        cell *= 1.1;
    }
}

/// The texels of a [`LightVolumeLayout`]: irradiance times cover, and the cover, which is 0 far from every bake.
pub struct LightVolumeTexels {
    irradiance: Vec<Vec4>,
    is_stale: Vec<bool>,
    texels: Vec<f16>,
}

impl LightVolumeTexels {
    /// All probes start black.
    pub fn new(layout: &LightVolumeLayout) -> Self {
        let count = layout.starts.len() - 1;
        Self {
            irradiance: vec![Vec4::W; layout.probes.len()],
            is_stale: vec![true; count.div_ceil(RUN)],
            texels: vec![f16::ZERO; 4 * count],
        }
    }

    /// Takes the irradiance of each probe for which `light` has one, and sums the texels that this changes.
    /// Returns how many those are.
    pub fn update(&mut self, layout: &LightVolumeLayout, mut light: impl FnMut(&UsedProbe) -> Option<Vec3>) -> usize {
        for (probe, known) in layout.probes.iter().zip(&mut self.irradiance) {
            let Some(light) = light(probe).filter(|light| !light.is_nan()) else { continue };
            let light = light.clamp(Vec3::ZERO, Vec3::splat(6e4)).extend(1.0);
            if std::mem::replace(known, light) != light {
                probe.runs.iter().for_each(|&run| self.is_stale[usize::from(run)] = true);
            }
        }
        let mut summed = 0;
        let mut sums = [[0.0; 4]; RUN];
        for (run, texels) in self.texels.chunks_mut(4 * RUN).enumerate() {
            if !std::mem::take(&mut self.is_stale[run]) {
                continue;
            }
            for (sum, ends) in sums.iter_mut().zip(layout.starts[run * RUN..].windows(2)) {
                let taps = &layout.taps[ends[0] as usize..ends[1] as usize];
                *sum = taps.iter().map(|&(slot, weight)| self.irradiance[slot as usize] * weight).sum::<Vec4>().into();
            }
            texels.convert_from_f32_slice(&sums.as_flattened()[..texels.len()]);
            summed += texels.len() / 4;
        }
        summed
    }

    /// Four half floats for each texel.
    pub fn bits(&self) -> &[u16] {
        self.texels.reinterpret_cast()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One tetrahedron that holds the cube from 0 to 10.
    fn corner() -> LightProbes {
        LightProbes {
            points: [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|axis| 40.0 * axis).to_vec(),
            tetrahedra: vec![0, 1, 2, 3],
            tree: vec![0, 1f32.to_bits() as i32, 0, (-1f32).to_bits() as i32, !0, i32::MIN],
            ..LightProbes::default()
        }
    }

    fn cube_at(x: f32) -> ProbeBounds {
        ProbeBounds { transform: Affine3A::from_translation(Vec3::X * x), min: Vec3::ZERO, max: Vec3::splat(10.0) }
    }

    fn texel(layout: &LightVolumeLayout, texels: &LightVolumeTexels, point: Vec3) -> Vec4 {
        let place = ((point - layout.origin) / layout.cell).round().as_uvec3();
        let index = (place.x + layout.size.x * (place.z + layout.size.z * place.y)) as usize;
        Vec4::from_array(std::array::from_fn(|part| texels.texels[4 * index + part].to_f32()))
    }

    #[test]
    fn linear_light_is_kept_and_fades_outside() {
        let (bake, light) = (corner(), |point: Vec3| 1.0 + 0.1 * point);
        let layout = LightVolumeLayout::new(Vec3::ONE, Vec3::new(14.0, 3.0, 9.0), &[cube_at(0.0)], &[&bake]);
        let mut texels = LightVolumeTexels::new(&layout);
        texels.update(&layout, |probe| Some(light(bake.points[probe.index])));
        for (x, cover) in [(2.5, 1.0), (10.0, 1.0), (11.0, 0.5), (13.0, 0.0)] {
            let expected = light(Vec3::new(f32::min(x, 10.0), 2.0, 7.5)).extend(1.0) * cover;
            assert!(texel(&layout, &texels, Vec3::new(x, 2.0, 7.5)).abs_diff_eq(expected, 2e-3), "at {x}");
        }
    }

    #[test]
    fn bakes_blend_where_they_overlap_and_only_what_changes_is_summed() {
        let bake = corner();
        let (min, max) = (Vec3::new(0.0, 5.0, 4.0), Vec3::new(100.0, 5.5, 6.0));
        let layout = LightVolumeLayout::new(min, max, &[cube_at(0.0), cube_at(8.0)], &[&bake, &bake]);
        let mut texels = LightVolumeTexels::new(&layout);
        let all = texels.update(&layout, |probe| Some([Vec3::X, Vec3::Y][probe.bake]));
        for (x, red) in [(7.0, 1.0), (8.5, 0.75), (9.0, 0.5), (11.0, 0.0)] {
            let found = texel(&layout, &texels, Vec3::new(x, 5.0, 5.0));
            assert!(found.abs_diff_eq(Vec4::new(red, 1.0 - red, 0.0, 1.0), 2e-3), "at {x}: {found}");
        }
        assert_eq!(texels.update(&layout, |probe| Some([Vec3::X, Vec3::Y][probe.bake])), 0);
        assert!((1..all / 2).contains(&texels.update(&layout, |probe| (probe.bake == 1).then_some(Vec3::Z))));
        assert_eq!(texel(&layout, &texels, Vec3::new(12.0, 5.0, 5.0)), Vec4::new(0.0, 0.0, 1.0, 1.0));
    }

    #[test]
    fn any_box_keeps_to_the_limits() {
        for extent in [Vec3::splat(1e-3), Vec3::new(1e4, 0.5, 3.0), Vec3::splat(1e30)] {
            let size = grid_size(extent);
            assert!(size.min_element() >= 2 && size.max_element() <= MAX_SIDE && size.element_product() <= MAX_TEXELS);
        }
    }
}
