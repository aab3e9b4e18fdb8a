//! Reads the states' bakes, and checks that they can be blended.

use glam::{Vec3, Vec4};
use godot::classes::{LightmapGi, LightmapGiData, TextureLayered};
use godot::prelude::*;

use super::state::StateSettings;
use crate::convert::ToGlam;

/// Where one mesh's light lies in the atlas.
#[derive(PartialEq)]
pub struct Chart {
    /// From the LightmapGI.
    pub node: NodePath,
    pub rect: Rect2,
    pub layer: i32,
    /// Which of a GridMap's meshes; -1 for any other node.
    pub part: i32,
}

pub struct Bake {
    pub data: Gd<LightmapGiData>,
    /// Together they make the atlas, layer after layer.
    pub textures: Vec<Gd<TextureLayered>>,
    pub charts: Vec<Chart>,
    /// As `LightmapGIData` stores it.
    pub probes: VarDictionary,
}

impl Bake {
    /// One bake for each state, or why they cannot be blended on `lightmap`.
    pub fn of_states(states: &[StateSettings], lightmap: &Gd<LightmapGi>) -> Result<Vec<Self>, String> {
        if states.is_empty() {
            return Err("`states` is empty. Add a LightmapState for each bake.".into());
        }
        let mut bakes: Vec<Self> = Vec::new();
        for (index, state) in states.iter().enumerate() {
            let fault = |cause: String| format!("{} {cause}", state.label(index));
            let data =
                state.light_data.clone().ok_or_else(|| fault("has no `light_data`. Give it a .lmbake file.".into()))?;
            let bake = Self::read(data);
            if bake.textures.is_empty() || bake.charts.is_empty() {
                return Err(fault(
                    "holds no baked light. Bake the LightmapGI, and give the state that .lmbake file.".into(),
                ));
            }
            if bake.charts.iter().all(|chart| !lightmap.has_node(&chart.node)) {
                return Err(fault(
                    "was baked for another scene: none of its meshes is here. Bake it in this one.".into(),
                ));
            }
            if let Some(difference) = bakes.first().and_then(|first| bake.difference_from(first)) {
                let first = states[0].label(0).replacen("State", "state", 1);
                return Err(fault(format!(
                    "does not fit {first}: {difference}. Bake all states with the same meshes and LightmapGI settings."
                )));
            }
            bakes.push(bake);
        }
        Ok(bakes)
    }

    fn read(data: Gd<LightmapGiData>) -> Self {
        let users: VarArray = data.get("user_data").try_to().unwrap_or_default();
        let chart = |user: &[Variant]| {
            Some(Chart {
                node: user[0].try_to().ok()?,
                rect: user[1].try_to().ok()?,
                layer: user[2].try_to().ok()?,
                part: user[3].try_to().ok()?,
            })
        };
        // Read as variants: a texture whose file is missing is null.
        let textures = data.get("lightmap_textures").try_to::<Array<Option<Gd<TextureLayered>>>>().unwrap_or_default();
        Self {
            textures: textures.iter_shared().collect::<Option<_>>().unwrap_or_default(),
            charts: users.iter_shared().collect::<Vec<_>>().chunks_exact(4).filter_map(chart).collect(),
            probes: data.get("probe_data").try_to().unwrap_or_default(),
            data,
        }
    }

    fn difference_from(&self, other: &Self) -> Option<String> {
        let sizes = |bake: &Self| -> Vec<_> {
            bake.textures.iter().map(|t| (t.get_width(), t.get_height(), t.get_layers())).collect()
        };
        let is_in = |chart: &Chart, bake: &Self| {
            bake.charts.iter().any(|other| (&other.node, other.part) == (&chart.node, chart.part))
        };
        if self.is_directional() != other.is_directional() {
            Some("only one of them is directional".into())
        } else if self.charts == other.charts {
            (sizes(self) != sizes(other)).then(|| "their atlases differ in size".into())
        } else if let Some(chart) =
            self.charts.iter().chain(&other.charts).find(|chart| !is_in(chart, self) || !is_in(chart, other))
        {
            Some(format!("only one of them has the mesh '{}'", chart.node))
        } else {
            let moved = self.charts.iter().find(|chart| !other.charts.contains(chart))?;
            Some(format!("the mesh '{}' lies elsewhere in the atlas", moved.node))
        }
    }

    pub fn is_directional(&self) -> bool {
        self.data.is_using_spherical_harmonics()
    }

    /// The camera exposure that its light was multiplied by.
    pub fn exposure(&self) -> f32 {
        Some(self.probe_field::<f32>("baked_exposure")).filter(|exposure| exposure.is_normal()).unwrap_or(1.0)
    }

    pub fn probe_field<T: FromGodot + Default>(&self, key: &str) -> T {
        self.probes.get(key).and_then(|value| value.try_to().ok()).unwrap_or_default()
    }

    pub fn probe_points(&self) -> Vec<Vec3> {
        self.probe_field::<PackedVector3Array>("points").as_slice().iter().map(|point| point.to_glam()).collect()
    }

    pub fn probe_coefficients(&self) -> Vec<Vec4> {
        self.probe_field::<PackedColorArray>("sh").as_slice().iter().map(|color| color.to_glam()).collect()
    }
}
