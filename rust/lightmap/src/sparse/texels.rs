//! Atlases on the CPU.

use glam::{UVec2, UVec3, Vec2, Vec3};
use half::f16;

use crate::layout::{AtlasLayout, ChartFrame};

/// A texel's light, and then its three directions times that light. In this form it adds up.
pub type Linear = [Vec3; 4];

/// The texels of a texture array.
#[derive(Clone, Default)]
pub struct Atlas {
    /// The size of a layer.
    pub size: UVec2,
    /// Whether each slice has three layers of directions after its light.
    pub is_directional: bool,
    /// Row after row, and layer after layer, as the bits of half floats.
    pub texels: Vec<[u16; 3]>,
}

/// What the lightmapper made.
pub struct BakedAtlas {
    /// The light.
    pub atlas: Atlas,
    /// Where each mesh has it.
    pub layout: AtlasLayout,
}

pub fn decode(layers: impl Iterator<Item = [u16; 3]>) -> Linear {
    let mut linear = [Vec3::ZERO; 4];
    for (layer, bits) in layers.enumerate() {
        let color = Vec3::from(bits.map(|bits| f16::from_bits(bits).to_f32()));
        let color = if color.is_finite() { color } else { Vec3::ZERO };
        linear[layer] = if layer == 0 { color } else { (color - 0.5) * linear[0] };
    }
    linear
}

pub fn encode(linear: Linear) -> [[u16; 3]; 4] {
    let light = linear[0].clamp(Vec3::ZERO, Vec3::splat(f16::MAX.to_f32()));
    let direction = |layer: usize| (0.5 + linear[layer] / light.max(Vec3::splat(1e-8))).clamp(Vec3::ZERO, Vec3::ONE);
    [light, direction(1), direction(2), direction(3)]
        .map(|color| color.to_array().map(|part| f16::from_f32(part).to_bits()))
}

/// `one + factor × other`.
pub fn add_scaled(one: Linear, other: Linear, factor: f32) -> Linear {
    std::array::from_fn(|layer| one[layer] + other[layer] * factor)
}

impl Atlas {
    /// The number of layers that one slice takes.
    pub fn layers_per_slice(&self) -> u32 {
        if self.is_directional { 4 } else { 1 }
    }

    /// The indices of a texel in each layer of its slice, which is `texel.z`.
    pub(super) fn indices(&self, texel: UVec3) -> impl Iterator<Item = usize> + use<> {
        let ([width, height], layers) = (self.size.to_array().map(|side| side as usize), self.layers_per_slice());
        (texel.z * layers..(texel.z + 1) * layers)
            .map(move |layer| (layer as usize * height + texel.y as usize) * width + texel.x as usize)
    }

    pub(super) fn texel(&self, texel: UVec3) -> Linear {
        decode(self.indices(texel).map(|index| self.texels.get(index).copied().unwrap_or_default()))
    }

    /// Interpolates between the four texels round a point, which is in texels.
    fn sample(&self, point: Vec2, slice: u32) -> Linear {
        let point = ((point - 0.5) * 256.0).round() / 256.0;
        let point = point.clamp(Vec2::ZERO, (self.size - 1).as_vec2());
        let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
            .into_iter()
            .map(|step| (point.as_uvec2() + step, (1.0 - step.as_vec2() - point.fract()).abs().element_product()));
        let weighted = corners.filter(|(_, weight)| *weight > 0.0);
        weighted
            .fold(Linear::default(), |sum, (texel, weight)| add_scaled(sum, self.texel(texel.extend(slice)), weight))
    }
}

impl BakedAtlas {
    /// What gives the light at a point of `frame`, if this has the mesh.
    pub(crate) fn sampler(&self, mesh: usize, frame: ChartFrame) -> Option<impl Fn(Vec2) -> Linear> {
        let chart = self.layout.charts.get(&mesh)?;
        let placed =
            ChartFrame { inset: chart.position * self.layout.size.as_vec2(), texels: self.layout.texels_of(chart) };
        Some(move |point| self.atlas.sample(frame.point_in(&placed, point), chart.slice))
    }
}
