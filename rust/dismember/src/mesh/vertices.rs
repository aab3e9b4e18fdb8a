//! Vertices in the engine's own packing, so that a cut mesh is uploaded with no conversion.

use std::sync::Arc;

use bytemuck::{cast, cast_slice};
use glam::{Mat3, Vec2, Vec3};
use half::f16;

use super::Influences;

pub(super) const ATTRIBUTES: usize = 0;
pub(super) const SKIN: usize = 1;

/// What 32 bits of a vertex hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PackedAttribute {
    /// One float.
    Float,
    /// Four unsigned bytes.
    Bytes,
    /// Four signed bytes.
    SignedBytes,
    /// Two half floats.
    Halves,
    /// A direction on the octahedron, in two 16-bit numbers.
    Normal,
    /// The same, with the binormal's sign folded into the second number.
    Tangent,
}

/// What each vertex of a surface holds.
#[derive(Clone, Debug, Default)]
pub struct VertexFormat {
    /// The normal and the tangent, where there are any.
    pub frame: Vec<PackedAttribute>,
    /// Colour, UVs and custom channels.
    pub attributes: Vec<PackedAttribute>,
    /// Whether those begin with a colour.
    pub has_color: bool,
    /// Whether a UV comes next.
    pub has_uv: bool,
    /// How many binds can move it: 0, 4 or 8.
    pub weights: usize,
    /// How many blend shapes it has.
    pub blend_shapes: usize,
    /// Whether blend shapes hold offsets, and not positions.
    pub shapes_are_offsets: bool,
}

/// A list of vertices. A *morph* is the surface's own shape, number 0, or one of its blend shapes.
#[derive(Clone, Debug)]
pub struct Vertices {
    /// What each holds.
    pub format: Arc<VertexFormat>,
    /// The attributes, the skin, and then each morph's positions and frames.
    pub(super) streams: Vec<Vec<u32>>,
}

impl VertexFormat {
    pub(crate) fn morphs(&self) -> std::ops::Range<usize> {
        0..1 + self.blend_shapes
    }

    /// The words of one vertex in a stream.
    pub(super) fn width(&self, stream: usize) -> usize {
        match stream {
            ATTRIBUTES => self.attributes.len(),
            SKIN => self.weights,
            _ if stream.is_multiple_of(2) => 3,
            _ => self.frame.len(),
        }
    }
}

pub(super) fn positions_of(morph: usize) -> usize {
    2 + 2 * morph
}

/// The binds and then the weights of a vertex that has so many of each.
fn skin_words(influences: Influences, count: usize) -> impl Iterator<Item = u32> {
    let halves = [influences.binds, influences.weights].into_iter();
    halves.flat_map(move |half| cast::<_, [u32; 4]>(half).into_iter().take(count / 2))
}

impl Vertices {
    /// An empty list.
    pub fn new(format: Arc<VertexFormat>) -> Self {
        Self { streams: vec![Vec::new(); positions_of(format.morphs().end)], format }
    }

    /// From a surface's buffers: `morphs` is its vertex data, then its blend shape data. `None` if a size is wrong.
    pub fn unpack(format: VertexFormat, count: usize, attributes: &[u8], skin: &[u8], morphs: &[u8]) -> Option<Self> {
        let mut vertices = Self::new(Arc::new(format));
        let mut buffers = [attributes, skin, morphs];
        for (stream, words) in vertices.streams.iter_mut().enumerate() {
            let bytes = buffers[stream.min(2)].split_off(..4 * count * vertices.format.width(stream))?;
            words.extend(bytes.as_chunks().0.iter().map(|word| u32::from_ne_bytes(*word)));
        }
        buffers.iter().all(|rest| rest.is_empty()).then_some(vertices)
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.streams[positions_of(0)].len() / 3
    }

    /// A vertex's position in a morph.
    pub fn position(&self, morph: usize, vertex: usize) -> Vec3 {
        Vec3::from_slice(cast_slice(&self.streams[positions_of(morph)][3 * vertex..][..3]))
    }

    /// A vertex's normal in the surface's own shape, or zero if the format has none.
    pub fn normal(&self, vertex: usize) -> Vec3 {
        let mut frame = self.format.frame.iter().zip(self.words(positions_of(0) + 1, vertex));
        frame.find(|(kind, _)| **kind == PackedAttribute::Normal).map_or(Vec3::ZERO, |(_, &word)| unfold(to_unit(word)))
    }

    /// A vertex's packed colour, UVs and custom channels.
    pub fn attributes(&self, vertex: usize) -> &[u32] {
        self.words(ATTRIBUTES, vertex)
    }

    pub(crate) fn attributes_mut(&mut self, vertex: usize) -> &mut [u32] {
        let width = self.format.attributes.len();
        &mut self.streams[ATTRIBUTES][vertex * width..][..width]
    }

    /// White if the format has none.
    pub(crate) fn color(&self, vertex: usize) -> u32 {
        if self.format.has_color { self.attributes(vertex)[0] } else { u32::MAX }
    }

    /// Zero if the format has none.
    pub(crate) fn uv(&self, vertex: usize) -> Vec2 {
        let words = &self.attributes(vertex)[self.format.has_color.into()..];
        if self.format.has_uv { Vec2::from_slice(cast_slice(words)) } else { Vec2::ZERO }
    }

    /// A vertex's binds and weights.
    pub fn influences(&self, vertex: usize) -> Influences {
        let words = self.words(SKIN, vertex);
        let (binds, weights) = match *words {
            [a, b, c, d] => ([a, b, 0, 0], [c, d, 0, 0]),
            [a, b, c, d, e, f, g, h] => ([a, b, c, d], [e, f, g, h]),
            _ => return Influences::RIGID,
        };
        if weights == [0; 4] { Influences::RIGID } else { Influences { binds: cast(binds), weights: cast(weights) } }
    }

    /// Adds a vertex. `positions` has one for each morph, and they all have the same `frame`.
    pub fn push(&mut self, positions: &[Vec3], frame: &[u32], attributes: &[u32], influences: Influences) {
        self.push_shape(positions, influences);
        self.streams[ATTRIBUTES].extend(attributes);
        self.format.morphs().for_each(|morph| self.streams[positions_of(morph) + 1].extend(frame));
    }

    /// Adds a vertex whose frames and attributes lie `fraction` of the way between two others'.
    pub(crate) fn push_between(
        &mut self,
        ends: [(&Self, usize); 2],
        fraction: f32,
        positions: &[Vec3],
        skin: Influences,
    ) {
        self.push_shape(positions, skin);
        let frames = self.format.morphs().map(|morph| (positions_of(morph) + 1, &self.format.frame));
        for (stream, kinds) in frames.chain([(ATTRIBUTES, &self.format.attributes)]) {
            let [from, to] = ends.map(|(vertices, vertex)| vertices.words(stream, vertex));
            let mixed = kinds.iter().zip(from).zip(to).map(|((kind, &from), &to)| kind.mix(from, to, fraction));
            self.streams[stream].extend(mixed);
        }
    }

    /// Moves a vertex, and leaves it a fraction of what each blend shape moves it by.
    pub(crate) fn set_position(&mut self, vertex: usize, position: Vec3, fraction: f32) {
        let before = self.position(0, vertex);
        for morph in self.format.morphs() {
            let moved = match self.position(morph, vertex) {
                offset if morph > 0 && self.format.shapes_are_offsets => offset * fraction,
                shaped => position + (shaped - before) * fraction,
            };
            self.streams[positions_of(morph)][3 * vertex..][..3].copy_from_slice(&moved.to_array().map(f32::to_bits));
        }
    }

    /// Turns a vertex's normal and tangent.
    pub(crate) fn transform_frame(&mut self, vertex: usize, matrix: Mat3) {
        let kinds = &self.format.frame;
        for morph in self.format.morphs().filter(|&morph| morph == 0 || !self.format.shapes_are_offsets) {
            let words = &mut self.streams[positions_of(morph) + 1][kinds.len() * vertex..];
            kinds.iter().zip(words).for_each(|(kind, word)| *word = kind.transform(*word, matrix));
        }
    }

    pub(crate) fn set_influences(&mut self, vertex: usize, influences: Influences) {
        let width = self.format.weights;
        let slots = self.streams[SKIN][vertex * width..][..width].iter_mut();
        slots.zip(skin_words(influences, width)).for_each(|(slot, word)| *slot = word);
    }

    fn push_shape(&mut self, positions: &[Vec3], influences: Influences) {
        for (morph, position) in positions.iter().enumerate() {
            self.streams[positions_of(morph)].extend(position.to_array().map(f32::to_bits));
        }
        self.streams[SKIN].extend(skin_words(influences, self.format.weights));
    }

    fn words(&self, stream: usize, vertex: usize) -> &[u32] {
        let width = self.format.width(stream);
        &self.streams[stream][vertex * width..][..width]
    }
}

impl PackedAttribute {
    fn mix(self, from: u32, to: u32, fraction: f32) -> u32 {
        let lerp = |from: f32, to: f32| from + (to - from) * fraction;
        fn each<T: Copy, const N: usize>(from: [T; N], to: [T; N], mix: impl Fn(T, T) -> T) -> [T; N] {
            std::array::from_fn(|index| mix(from[index], to[index]))
        }
        match self {
            _ if from == to => from,
            Self::Float => lerp(cast(from), cast(to)).to_bits(),
            Self::Bytes => cast(each::<u8, 4>(cast(from), cast(to), |a, b| lerp(a.into(), b.into()).round() as u8)),
            Self::SignedBytes => {
                cast(each::<i8, 4>(cast(from), cast(to), |a, b| lerp(a.into(), b.into()).round() as i8))
            }
            Self::Halves => cast(each::<u16, 2>(cast(from), cast(to), |a, b| {
                f16::from_f32(lerp(f16::from_bits(a).into(), f16::from_bits(b).into())).to_bits()
            })),
            Self::Normal => Self::normal(unfold(to_unit(from)).lerp(unfold(to_unit(to)), fraction)),
            Self::Tangent => {
                let [(from, sign), (to, _)] = [from, to].map(unpack_tangent);
                Self::tangent(from.lerp(to, fraction), sign)
            }
        }
    }

    fn transform(self, word: u32, matrix: Mat3) -> u32 {
        match self {
            Self::Normal => Self::normal(matrix * unfold(to_unit(word))),
            Self::Tangent => {
                let (direction, sign) = unpack_tangent(word);
                Self::tangent(matrix * direction, sign)
            }
            _ => word,
        }
    }

    /// Packs a normal.
    pub fn normal(direction: Vec3) -> u32 {
        from_unit(fold(direction))
    }

    /// Packs a tangent, with the sign of its binormal.
    pub fn tangent(direction: Vec3, sign: f32) -> u32 {
        let folded = fold(direction);
        // The engine takes the corner that this keeps clear of for the mark of a compressed mesh.
        from_unit(Vec2::new(folded.x.max(2e-5), 0.5 + 0.5 * sign * folded.y.max(4e-5)))
    }
}

/// A tangent, and the sign of its binormal.
fn unpack_tangent(word: u32) -> (Vec3, f32) {
    let folded = to_unit(word) * Vec2::new(1.0, 2.0) - Vec2::Y;
    (unfold(folded.abs()), folded.y.signum())
}

fn to_unit(word: u32) -> Vec2 {
    Vec2::from_array(cast::<_, [u16; 2]>(word).map(f32::from)) / 65535.0
}

fn from_unit(point: Vec2) -> u32 {
    cast((point * 65535.0).round().to_array().map(|number| number as u16))
}

/// From a direction to the unit square.
fn fold(direction: Vec3) -> Vec2 {
    let direction = direction.normalize_or(Vec3::Z);
    let point = direction / direction.abs().element_sum();
    let lower = (1.0 - Vec2::new(point.y, point.x).abs()) * point.truncate().signum();
    0.5 + 0.5 * if point.z >= 0.0 { point.truncate() } else { lower }
}

pub(super) fn unfold(point: Vec2) -> Vec3 {
    let flat = 2.0 * point - 1.0;
    let height = 1.0 - flat.abs().element_sum();
    (flat + flat.signum() * height.min(0.0)).extend(height).normalize()
}
