//! Reads a surface from the buffers in which Godot stores it.

use glam::{Vec3, Vec4};

use super::compressed::Compression;
use super::{PackedAttribute, VertexFormat, Vertices};

// Godot's `Mesh.ArrayFormat`.
const VERTEX: u64 = 1;
const NORMAL: u64 = 1 << 1;
const TANGENT: u64 = 1 << 2;
const COLOR: u64 = 1 << 3;
const UV: u64 = 1 << 4;
const UV2: u64 = 1 << 5;
const FIRST_CUSTOM: u64 = 1 << 6;
const BONES: u64 = 1 << 10;
const WEIGHTS: u64 = 1 << 11;
const CUSTOM_FORMAT_SHIFT: u64 = 13;
const EIGHT_WEIGHTS: u64 = 1 << 27;
const COMPRESSED: u64 = 1 << 29;
const LAYOUT_VERSION: u64 = 0xff << 35;

/// The vertex buffers of one surface, as the engine holds them.
#[derive(Default)]
pub struct StoredVertices {
    /// Its `Mesh.ArrayFormat`.
    pub flags: u64,
    /// How many vertices it has.
    pub count: usize,
    /// Positions, normals and tangents.
    pub vertex_data: Vec<u8>,
    /// Colours, UVs and custom channels.
    pub attribute_data: Vec<u8>,
    /// Binds and weights.
    pub skin_data: Vec<u8>,
    /// The positions, normals and tangents of each blend shape.
    pub blend_shape_data: Vec<u8>,
    /// How many blend shapes its mesh has.
    pub blend_shapes: usize,
    /// Whether those hold offsets, and not positions.
    pub shapes_are_offsets: bool,
    /// The lowest corner of its box.
    pub origin: Vec3,
    /// The size of its box.
    pub size: Vec3,
    /// The ranges of both sets of UVs, if they are compressed.
    pub uv_scale: Vec4,
}

impl StoredVertices {
    /// The vertices, uncompressed, and the flags that they then have. `None` if a buffer's size is wrong.
    pub fn unpack(mut self) -> Option<(Vertices, u64)> {
        if self.has(COMPRESSED) {
            let Self { origin, size, uv_scale, .. } = self;
            let compression = Compression {
                origin,
                size,
                uv_scale,
                has_color: self.has(COLOR),
                has_uvs: [self.has(UV), self.has(UV2)],
            };
            self.vertex_data = compression.expand_vertices(self.count, &self.vertex_data)?;
            self.attribute_data = compression.expand_attributes(self.count, &self.attribute_data)?;
            self.flags = self.flags & !COMPRESSED | if self.has(NORMAL) { TANGENT } else { 0 };
        }
        self.vertex_data.append(&mut self.blend_shape_data);
        let vertices =
            Vertices::unpack(self.format(), self.count, &self.attribute_data, &self.skin_data, &self.vertex_data)?;
        Some((vertices, self.flags))
    }

    fn has(&self, flag: u64) -> bool {
        self.flags & flag != 0
    }

    fn format(&self) -> VertexFormat {
        use PackedAttribute::{Bytes, Float, Halves, Normal, SignedBytes, Tangent};
        /// By `Mesh.ArrayCustomFormat`.
        const CUSTOM: [&[PackedAttribute]; 8] =
            [&[Bytes], &[SignedBytes], &[Halves], &[Halves; 2], &[Float], &[Float; 2], &[Float; 3], &[Float; 4]];
        let custom = |channel: u64| {
            (FIRST_CUSTOM << channel, CUSTOM[(self.flags >> (CUSTOM_FORMAT_SHIFT + 3 * channel)) as usize & 7])
        };
        let words = |slots: &[(u64, &[PackedAttribute])]| {
            slots.iter().filter(|(flag, _)| self.has(*flag)).flat_map(|(_, words)| words.iter().copied()).collect()
        };
        VertexFormat {
            frame: words(&[(NORMAL, &[Normal]), (TANGENT, &[Tangent])]),
            attributes: words(&[
                (COLOR, &[Bytes]),
                (UV, &[Float; 2]),
                (UV2, &[Float; 2]),
                custom(0),
                custom(1),
                custom(2),
                custom(3),
            ]),
            has_color: self.has(COLOR),
            has_uv: self.has(UV),
            weights: usize::from(self.has(BONES)) * if self.has(EIGHT_WEIGHTS) { 8 } else { 4 },
            blend_shapes: self.blend_shapes,
            shapes_are_offsets: self.shapes_are_offsets,
        }
    }
}

/// The indices in one of the index buffers of a surface that has `count` vertices.
pub fn stored_indices(bytes: &[u8], count: usize) -> Vec<u32> {
    match count <= 1 << 16 {
        true => bytes.as_chunks().0.iter().map(|index| u16::from_ne_bytes(*index).into()).collect(),
        false => bytes.as_chunks().0.iter().map(|index| u32::from_ne_bytes(*index)).collect(),
    }
}

/// The `Mesh.ArrayFormat` of a cap or a decal, given that of another surface of its mesh.
pub fn cap_flags(cap: &VertexFormat, other_flags: u64) -> u64 {
    let skin = match cap.weights {
        0 => 0,
        4 => BONES | WEIGHTS,
        _ => BONES | WEIGHTS | EIGHT_WEIGHTS,
    };
    let two_vectors = (FIRST_CUSTOM * 0b11) | (0o77 << CUSTOM_FORMAT_SHIFT);
    VERTEX | NORMAL | TANGENT | COLOR | UV | UV2 | two_vectors | skin | other_flags & LAYOUT_VERSION
}
