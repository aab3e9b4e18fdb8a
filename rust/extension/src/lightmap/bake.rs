//! Reads one state's `LightmapGIData`: a whole atlas, patches, or both.

use glam::{UVec2, Vec2};
use godot::classes::{LightmapGiData, TextureLayered};
use godot::prelude::*;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use setpiece_lightmap::{AtlasLayout, BakeError, Chart, FormatError, LightProbes, SparseBake, StateInfo};

use crate::util::convert::{ToGlam, field};

/// The metadata that holds a [`SparseBake`], as bytes.
pub const PATCHES: &str = "setpiece_patches";
/// The metadata that holds the patches' texture.
pub const PATCH_TEXTURE: &str = "setpiece_patch_texture";
/// The metadata that repeats `probe_data`, which a headless Godot drops.
pub const PROBES: &str = "setpiece_probes";

/// Something that a bake lights.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BakedMesh {
    /// The node's path from the LightmapGI.
    pub node: String,
    /// Which of a GridMap's meshes; -1 for any other node.
    pub sub_instance: i32,
}

/// Meshes by the numbers that stand for them in every bake.
pub type BakedMeshes = IndexSet<BakedMesh, FxBuildHasher>;

/// A whole atlas, as Godot bakes it.
pub struct Bake {
    pub data: Gd<LightmapGiData>,
    /// Together they make the atlas, layer after layer.
    pub textures: Vec<Gd<TextureLayered>>,
    pub shadowmasks: Vec<Gd<TextureLayered>>,
    pub layout: AtlasLayout,
    /// As `LightmapGIData` stores it.
    pub probes: VarDictionary,
}

/// A state's patches.
pub struct Patches {
    pub bake: SparseBake,
    /// `None` if they have no texels.
    pub texture: Option<Gd<TextureLayered>>,
}

impl BakedMesh {
    /// Whether `node` is a GridMap that lacks this mesh. It drops them all when a cell changes.
    pub fn is_missing_from(&self, node: &Node) -> bool {
        self.sub_instance >= 0
            && node
                .get("baked_meshes")
                .try_to::<VarArray>()
                .is_ok_and(|meshes| meshes.len() <= self.sub_instance as usize)
    }
}

fn meta(data: &LightmapGiData, name: &str) -> Option<Variant> {
    data.has_meta(name).then(|| data.get_meta(name))
}

impl Bake {
    /// `None` if it lights no mesh, or its textures are lost.
    pub fn read(data: Gd<LightmapGiData>, meshes: &mut BakedMeshes) -> Option<Self> {
        // Read as variants: a texture whose file is missing is null.
        let textures_in = |property: &str| -> Vec<Gd<TextureLayered>> {
            let textures = data.get(property).try_to::<Array<Option<Gd<TextureLayered>>>>().unwrap_or_default();
            textures
                .iter_shared()
                .map(|texture| texture.filter(|texture| texture.get_layers() > 0))
                .collect::<Option<_>>()
                .unwrap_or_default()
        };
        let (textures, shadowmasks) = (textures_in("lightmap_textures"), textures_in("shadowmask_textures"));
        let size = UVec2::new(textures.first()?.get_width() as u32, textures[0].get_height() as u32);
        let layers: i32 = textures.iter().map(|texture| texture.get_layers()).sum();
        let slices = layers as u32 / if data.is_using_spherical_harmonics() { 4 } else { 1 };
        let user = |user: &[Variant]| {
            let rect: Rect2 = user[1].try_to().ok()?;
            let chart =
                Chart { position: rect.position.to_glam(), size: rect.size.to_glam(), slice: user[2].try_to().ok()? };
            let fits =
                chart.position.cmpge(Vec2::ZERO).all() && (chart.position + chart.size).cmple(Vec2::splat(1.001)).all();
            let mesh = BakedMesh { node: user[0].stringify().to_string(), sub_instance: user[3].try_to().ok()? };
            (fits && rect.has_area() && chart.slice < slices).then(|| (meshes.insert_full(mesh).0, chart))
        };
        let users: Vec<Variant> = data.get("user_data").try_to::<VarArray>().ok()?.iter_shared().collect();
        let layout = AtlasLayout { size, slices, charts: users.chunks_exact(4).filter_map(user).collect() };
        let probes = meta(&data, PROBES).unwrap_or_else(|| data.get("probe_data")).try_to().unwrap_or_default();
        (!layout.charts.is_empty()).then_some(Self { data, textures, shadowmasks, layout, probes })
    }

    pub fn is_directional(&self) -> bool {
        self.data.is_using_spherical_harmonics()
    }

    /// The camera exposure that its light was multiplied by.
    pub fn exposure(&self) -> f32 {
        Some(self.probe_field::<f32>("baked_exposure")).filter(|exposure| exposure.is_normal()).unwrap_or(1.0)
    }

    pub fn probe_field<T: FromGodot + Default>(&self, key: &str) -> T {
        field(&self.probes, key)
    }

    pub fn light_probes(&self) -> LightProbes {
        LightProbes {
            points: self
                .probe_field::<PackedVector3Array>("points")
                .as_slice()
                .iter()
                .map(|point| point.to_glam())
                .collect(),
            coefficients: self
                .probe_field::<PackedColorArray>("sh")
                .as_slice()
                .iter()
                .map(|color| color.to_glam())
                .collect(),
            tetrahedra: self.probe_field::<PackedInt32Array>("tetrahedra").to_vec(),
            tree: self.probe_field::<PackedInt32Array>("bsp").to_vec(),
        }
    }
}

impl Patches {
    /// Whether it has patches in place of a whole atlas.
    pub fn are_all_of(data: &LightmapGiData) -> bool {
        data.get_user_count() == 0 && data.has_meta(PATCHES)
    }

    /// `None` if it has none.
    pub fn read(data: &LightmapGiData, state: &StateInfo) -> Result<Option<Self>, BakeError> {
        let Some(bytes) = meta(data, PATCHES) else { return Ok(None) };
        let bake = SparseBake::from_bytes(bytes.try_to::<PackedByteArray>().unwrap_or_default().as_slice()).map_err(
            |fault| match fault {
                FormatError::Damaged => BakeError::Damaged(state.clone()),
                FormatError::Newer => BakeError::Newer(state.clone()),
            },
        )?;
        let layers = u64::from(bake.slices) * if bake.is_directional { 4 } else { 1 };
        let fits = |texture: &Gd<TextureLayered>| {
            [texture.get_width(), texture.get_height()].map(|side| side as u32) == [bake.side; 2]
                && texture.get_layers() as u64 == layers
        };
        let texture = meta(data, PATCH_TEXTURE).and_then(|texture| texture.try_to().ok()).filter(fits);
        if texture.is_none() && layers > 0 {
            Err(BakeError::Damaged(state.clone()))
        } else {
            Ok(Some(Self { bake, texture }))
        }
    }

    /// The number of each of its meshes.
    pub fn number_meshes(&self, meshes: &mut BakedMeshes) -> Vec<usize> {
        let named =
            self.bake.meshes.iter().map(|mesh| BakedMesh { node: mesh.path.clone(), sub_instance: mesh.sub_instance });
        named.map(|mesh| meshes.insert_full(mesh).0).collect()
    }
}
