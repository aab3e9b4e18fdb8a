//! What the vertices of a cap hold. `limb_cap.gdshader` reads them.

use std::sync::Arc;

use bytemuck::cast_slice;
use glam::{Vec2, Vec3};

use super::{MeshSurface, PackedAttribute, Packing, VertexFormat};

/// The first number in `CUSTOM0.w` that stands for a surface. Flesh has a lower one.
const FIRST_COVER: f32 = 2.0;
/// Indices of words among the attributes.
const UV: usize = 1;
const KIND: usize = 8;
const COVER_UV: usize = 9;

/// What lies under a point of a cap.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Filling {
    Flesh(Tissue),
    /// Clothes, hair or a prop, which show the texel and the vertex colour of one point of their own surface.
    Cover {
        surface: usize,
        uv: Vec2,
        color: u32,
    },
}

/// Where a point lies in the body. All of it varies linearly across a cap.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tissue {
    /// From the nearest bone, in radii of the limb.
    pub from_bone: Vec3,
    /// From the middle of the flesh, with a length of 1 at the skin.
    pub from_middle: Vec3,
    /// -1 in the head, 0 in a limb and 1 in the trunk.
    pub part: f32,
}

/// The format of a cap, or of anything else with a colour, two UVs and two custom channels of four floats.
pub(crate) fn format_like(skin: &VertexFormat) -> Arc<VertexFormat> {
    Arc::new(VertexFormat {
        frame: vec![PackedAttribute::Normal, PackedAttribute::Tangent],
        attributes: [PackedAttribute::Bytes].into_iter().chain([PackedAttribute::Float; 12]).collect(),
        has_color: true,
        has_uv: true,
        ..skin.clone()
    })
}

/// The words of a vertex in that format.
pub(crate) fn attributes(color: u32, uvs: [Vec2; 2], custom: [[f32; 4]; 2]) -> [u32; 13] {
    let floats = [[uvs[0].x, uvs[0].y, uvs[1].x, uvs[1].y], custom[0], custom[1]];
    let mut words = [color; 13];
    for (word, float) in words[1..].iter_mut().zip(floats.as_flattened()) {
        *word = if float.is_finite() { float.to_bits() } else { 0 };
    }
    words
}

impl Filling {
    /// `uvs` are on the unit circle, and in sizes of the character. Of caps in one plane, the highest `layer` shows.
    pub fn attributes(self, uvs: [Vec2; 2], layer: f32) -> [u32; 13] {
        match self {
            Self::Flesh(Tissue { from_bone, from_middle, part }) => {
                attributes(u32::MAX, uvs, [from_bone.extend(part).into(), from_middle.extend(layer).into()])
            }
            Self::Cover { surface, uv, color } => {
                attributes(color, uvs, [[0.0, 0.0, 0.0, FIRST_COVER + surface as f32], [uv.x, uv.y, 0.0, 0.0]])
            }
        }
    }

    /// The weighted sum of some flesh.
    pub fn mean(fillings: impl Iterator<Item = (Self, f32)>) -> Self {
        let mut sum = Tissue::default();
        for (filling, weight) in fillings {
            if let Self::Flesh(tissue) = filling {
                sum.from_bone += tissue.from_bone * weight;
                sum.from_middle += tissue.from_middle * weight;
                sum.part += tissue.part * weight;
            }
        }
        Self::Flesh(sum)
    }

    /// The cover that a vertex of a cap is in, if it is in one.
    pub fn cover_at(cap: &MeshSurface, vertex: u32) -> Option<Self> {
        let (vertices, index) = cap.locate(vertex);
        let words = vertices.attributes(index);
        let surface = f32::from_bits(words[KIND]) - FIRST_COVER;
        let uv = Vec2::from_slice(cast_slice(&words[COVER_UV..][..2]));
        (surface >= 0.0).then_some(Self::Cover { surface: surface as usize, uv, color: words[0] })
    }
}

impl MeshSurface {
    /// Divides a cap into its flesh, which has `None`, and the covers that take the material of each surface.
    pub fn by_filling(&self) -> Vec<(Option<usize>, Self)> {
        let mut parts: Vec<(Option<usize>, Self)> = Vec::new();
        for meshlet in self.meshlets() {
            let cover = match Filling::cover_at(self, meshlet.vertices[0]) {
                Some(Filling::Cover { surface, .. }) => Some(surface),
                _ => None,
            };
            let index = parts.iter().position(|part| part.0 == cover).unwrap_or_else(|| {
                parts.push((cover, self.without_triangles()));
                parts.len() - 1
            });
            parts[index].1.lods[0].meshlets.push(Arc::clone(meshlet));
        }
        parts.sort_by_key(|part| part.0);
        for (_, part) in parts.iter_mut().filter(|part| part.0.is_some()) {
            *part = Packing::tight(part)
                .reshaped(|vertices, vertex| vertices.attributes_mut(vertex).copy_within(COVER_UV..COVER_UV + 2, UV));
        }
        parts
    }
}
