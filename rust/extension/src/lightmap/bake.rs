//! Reads the states' bakes, and checks that they can be blended.

use glam::{UVec2, Vec2};
use godot::classes::{LightmapGi, LightmapGiData, TextureLayered};
use godot::prelude::*;
use indexmap::IndexSet;
use setpiece_lightmap::{AtlasLayout, BakeError, Chart, ChartMismatch, chart_mismatch, check_bakes, check_state_count};

use super::state::StateSettings;
use crate::util::convert::{ToGlam, field};
use crate::util::report::listed;

/// Something that a bake lights.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BakedMesh {
    /// The node's path from the LightmapGI.
    pub node: NodePath,
    /// Which of a GridMap's meshes; -1 for any other node.
    pub sub_instance: i32,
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

/// One state's `LightmapGIData`, as it was read.
pub struct Bake {
    pub data: Gd<LightmapGiData>,
    /// Together they make the atlas, layer after layer.
    pub textures: Vec<Gd<TextureLayered>>,
    pub shadowmasks: Vec<Gd<TextureLayered>>,
    pub layout: AtlasLayout,
    /// As `LightmapGIData` stores it.
    pub probes: VarDictionary,
}

/// One bake for each state.
pub struct Bakes {
    pub states: Vec<Bake>,
    /// Every mesh that any bake lights. The layouts' numbers are indices into this.
    pub meshes: IndexSet<BakedMesh>,
}

impl Bakes {
    /// Reads the bakes, or tells why they cannot be blended on `lightmap`.
    pub fn read(states: &[StateSettings], lightmap: &Gd<LightmapGi>) -> Result<Self, BakeError> {
        check_state_count(states.len())?;
        let mut bakes = Self { states: Vec::new(), meshes: IndexSet::new() };
        for state in states {
            let data = state.light_data.clone().ok_or_else(|| BakeError::NotBaked(state.info()))?;
            bakes.states.push(Bake::read(data, &mut bakes.meshes).ok_or_else(|| BakeError::Empty(state.info()))?);
        }
        let is_here: Vec<bool> = bakes.meshes.iter().map(|mesh| lightmap.has_node(&mesh.node)).collect();
        let infos: Vec<_> = states.iter().map(StateSettings::info).collect();
        check_bakes(&infos, &bakes.layouts(), |state| bakes.states[state].is_directional(), |mesh| is_here[mesh])?;
        Ok(bakes)
    }

    fn layouts(&self) -> Vec<&AtlasLayout> {
        self.states.iter().map(|bake| &bake.layout).collect()
    }

    /// Warnings of the meshes that cannot be remapped. `is_switched` tells of a node that states show and hide.
    pub fn mismatches(
        &self,
        states: &[StateSettings],
        lightmap: &Gd<LightmapGi>,
        is_switched: impl Fn(&Gd<Node>) -> bool,
    ) -> Vec<String> {
        let layouts = self.layouts();
        let mut warnings = Vec::new();
        let is_missing =
            |mesh: &&BakedMesh| lightmap.get_node_or_null(&mesh.node).is_some_and(|node| mesh.is_missing_from(&node));
        let edited: IndexSet<_> = self.meshes.iter().filter(is_missing).map(|mesh| &mesh.node).collect();
        if !edited.is_empty() {
            warnings.push(format!(
                "The GridMap {} lacks the meshes that were baked, as after a cell is painted, so it is not lit. Bake again, and save the scene.",
                listed(edited)
            ));
        }
        for state in states {
            let (mut missing, mut reshaped) = (IndexSet::new(), IndexSet::new());
            for (number, mesh) in self.meshes.iter().enumerate() {
                let is_unswitched = || lightmap.get_node_or_null(&mesh.node).is_some_and(|node| !is_switched(&node));
                match chart_mismatch(&layouts, state.index, number) {
                    Some(ChartMismatch::Reshaped) => reshaped.insert(&mesh.node),
                    Some(ChartMismatch::Missing) if is_unswitched() => missing.insert(&mesh.node),
                    _ => false,
                };
            }
            let label = state.label();
            if !missing.is_empty() {
                warnings.push(format!(
                    "{label} has no light for the mesh {}, so the other states' is used. Bake it again, or hide the mesh in this state.",
                    listed(missing)
                ));
            }
            if !reshaped.is_empty() {
                warnings.push(format!(
                    "{label} has another unwrapping of the mesh {}, so its light may not fit. Bake all states again.",
                    listed(reshaped)
                ));
            }
        }
        warnings
    }
}

impl Bake {
    fn read(data: Gd<LightmapGiData>, meshes: &mut IndexSet<BakedMesh>) -> Option<Self> {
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
            let mesh = BakedMesh { node: user[0].try_to().ok()?, sub_instance: user[3].try_to().ok()? };
            (fits && rect.has_area() && chart.slice < slices).then(|| (meshes.insert_full(mesh).0, chart))
        };
        let users: Vec<Variant> = data.get("user_data").try_to::<VarArray>().ok()?.iter_shared().collect();
        let layout = AtlasLayout { size, slices, charts: users.chunks_exact(4).filter_map(user).collect() };
        let probes =
            data.get_meta_ex("setpiece_probes").default(&data.get("probe_data")).done().try_to().unwrap_or_default();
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
}
