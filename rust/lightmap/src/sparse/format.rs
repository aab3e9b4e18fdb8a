//! What a state's file says of its patches: the format `setpiece.patches`.

use std::hash::Hasher;

use fnv::FnvHasher;
use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::local_probes::LocalProbes;
use crate::layout::ChartFrame;

const NAME: &[u8] = b"setpiece.patches";
const VERSION: u8 = 1;
/// No GPU takes a larger texture.
const MAX_SIZE: f32 = 16384.0;
/// The most switches in one term.
pub const MAX_ORDER: usize = 3;

/// A state's light in patches. The texels are in a texture array of their own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SparseBake {
    /// Whether each slice has three layers of directions after its light.
    pub is_directional: bool,
    /// The camera exposure that the light was multiplied by.
    pub exposure: f32,
    /// The side of the texture, in texels.
    pub side: u32,
    /// The number of its slices.
    pub slices: u32,
    /// The meshes that the patches lie on.
    pub meshes: Vec<SparseMesh>,
    /// Each comes after those whose switches are among its own. A state with a whole atlas has none without a switch.
    pub terms: Vec<SparseTerm>,
    /// The corners of boxes round all that the light reaches. A state with a whole atlas has none.
    pub reach: Vec<[[f32; 3]; 2]>,
}

/// A mesh that a state lights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SparseMesh {
    /// The node's path from the LightmapGI.
    pub path: String,
    /// Which of a GridMap's meshes; -1 for any other node.
    pub sub_instance: i32,
    inset: [f32; 2],
    texels: [f32; 2],
}

/// A change of the level's shape: a door that is open, or the meshes as some whole lightings have them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    /// The door's name, or those of the whole lightings.
    pub states: Vec<String>,
    /// The hash of what it changed when it was baked.
    pub hash: String,
}

/// The light with some switches on, where that is not what the terms with fewer of them give.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SparseTerm {
    /// The switches.
    pub switches: Vec<Switch>,
    /// They hold the light itself and no difference, since a compressed texture has no sign.
    pub patches: Vec<Patch>,
    /// What it adds to the probes.
    pub probes: LocalProbes,
}

/// A rectangle of one mesh's light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// An index into the meshes.
    pub mesh: u32,
    /// Its corner in the mesh's frame.
    pub corner: [u16; 2],
    /// Its size, in texels.
    pub size: [u16; 2],
    /// Its corner in the texture, and the slice.
    pub place: [u16; 3],
}

/// Why bytes are no [`SparseBake`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FormatError {
    /// They were cut short or changed.
    Damaged,
    /// A later release wrote them.
    Newer,
}

impl SparseMesh {
    /// A mesh whose patches lie in `frame`.
    pub fn new(path: String, sub_instance: i32, frame: ChartFrame) -> Self {
        Self { path, sub_instance, inset: frame.inset.into(), texels: frame.texels.into() }
    }

    /// The grid that its patches lie in.
    pub fn frame(&self) -> ChartFrame {
        ChartFrame { inset: self.inset.into(), texels: self.texels.into() }
    }
}

impl SparseTerm {
    /// Whether all its switches are among `switches`.
    pub fn is_within(&self, switches: &[Switch]) -> bool {
        self.switches.iter().all(|switch| switches.contains(switch))
    }
}

impl Patch {
    /// Its corner and its size in the mesh's frame.
    pub fn rect(&self) -> (UVec2, UVec2) {
        (self.corner.map(u32::from).into(), self.size.map(u32::from).into())
    }

    /// Its corner in the texture.
    pub fn source(&self) -> UVec2 {
        UVec2::new(self.place[0].into(), self.place[1].into())
    }
}

impl SparseBake {
    /// The format's name, a byte for its version, the FNV-1a hash of the rest, and this in Postcard's encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_allocvec(self).unwrap_or_default();
        [NAME, &[VERSION], &checksum(&body), &body].concat()
    }

    /// Reads what [`Self::to_bytes`] wrote. Every index in the result is in range, and every number finite.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let (version, rest) = bytes.strip_prefix(NAME).and_then(<[u8]>::split_first).ok_or(FormatError::Damaged)?;
        if *version > VERSION {
            return Err(FormatError::Newer);
        }
        let body = rest.split_first_chunk().filter(|(sum, body)| **sum == checksum(body));
        body.and_then(|(_, body)| postcard::from_bytes(body).ok()).filter(Self::is_sound).ok_or(FormatError::Damaged)
    }

    fn is_sound(&self) -> bool {
        let is_framed = |mesh: &SparseMesh| {
            let ChartFrame { inset, texels } = mesh.frame();
            inset.cmpge(Vec2::ZERO).all()
                && texels.cmpgt(Vec2::ZERO).all()
                && (inset + texels).max_element() <= MAX_SIZE
        };
        let fits = |patch: &Patch| {
            let (corner, size) = patch.rect();
            self.meshes.get(patch.mesh as usize).is_some_and(|mesh| (corner + size).cmple(mesh.frame().size()).all())
                && size.min_element() > 0
                && (patch.source() + size).max_element() <= self.side
                && u32::from(patch.place[2]) < self.slices
        };
        let is_sound = |term: &SparseTerm| {
            term.switches.len() <= MAX_ORDER && term.patches.iter().all(fits) && term.probes.is_sound()
        };
        self.exposure.is_normal() && self.meshes.iter().all(is_framed) && self.terms.iter().all(is_sound)
    }
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    let mut hasher = FnvHasher::default();
    hasher.write(bytes);
    hasher.finish().to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bake() -> SparseBake {
        let frame = ChartFrame { inset: Vec2::splat(2.0), texels: Vec2::splat(12.0) };
        let patch = Patch { mesh: 0, corner: [0, 0], size: [16, 16], place: [48, 0, 0] };
        SparseBake {
            exposure: 1.0,
            side: 64,
            slices: 1,
            meshes: vec![SparseMesh::new("A".into(), -1, frame)],
            terms: vec![SparseTerm { patches: vec![patch], ..SparseTerm::default() }],
            ..SparseBake::default()
        }
    }

    #[test]
    fn version_1_is_laid_out_as_postcard_specifies() {
        let [one, two, twelve] = [1f32, 2.0, 12.0].map(f32::to_le_bytes);
        let mesh = [&[1, 1, b'A', 1][..], &two, &two, &twelve, &twelve].concat();
        let term = [1, 0, 1, 0, 0, 0, 16, 16, 48, 0, 0, 0, 0, 0];
        let body = [&[0][..], &one, &[64, 1], &mesh, &term, &[0]].concat();
        let bytes = [b"setpiece.patches\x01", &checksum(&body)[..], &body].concat();
        assert_eq!(SparseBake::from_bytes(&bytes), Ok(bake()));
        assert_eq!(bake().to_bytes(), bytes);
    }

    #[test]
    fn any_changed_or_missing_byte_is_noticed() {
        let bytes = bake().to_bytes();
        for index in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[index] ^= 0x10;
            let expected = if index == NAME.len() { FormatError::Newer } else { FormatError::Damaged };
            assert_eq!(SparseBake::from_bytes(&changed), Err(expected), "{index}");
            assert_eq!(SparseBake::from_bytes(&bytes[..index]), Err(FormatError::Damaged), "{index}");
        }
    }

    #[test]
    fn a_patch_outside_its_mesh_or_texture_is_refused() {
        let edits: [fn(&mut Patch); 4] = [
            |patch| patch.mesh = 1,
            |patch| patch.corner[1] = 1,
            |patch| patch.place[0] = 49,
            |patch| patch.place[2] = 1,
        ];
        for edit in edits {
            let mut bake = bake();
            edit(&mut bake.terms[0].patches[0]);
            assert_eq!(SparseBake::from_bytes(&bake.to_bytes()), Err(FormatError::Damaged));
        }
    }
}
