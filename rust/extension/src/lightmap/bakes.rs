//! Reads all the states' bakes, and checks that they can be blended.

use godot::classes::{LightmapGi, LightmapGiData, TextureLayered};
use godot::prelude::*;
use indexmap::IndexSet;
use setpiece_lightmap::{
    AtlasLayout, BakeError, ChartMismatch, PatchedState, StateInfo, chart_mismatch, check_bakes, check_state_count,
    is_reshaped,
};

use super::bake::{Bake, BakedMeshes, Patches};
use super::budget::Budget;
use super::scene::property;
use super::state::StateSettings;
use crate::util::nodes::{self, Handle};
use crate::util::report::listed;

/// The bakes of a blender's states.
#[derive(Default)]
pub struct Bakes {
    /// Each with its state's index.
    pub whole: Vec<(usize, Bake)>,
    pub patched: Vec<PatchedState>,
    /// One for each of `patched`.
    pub patch_textures: Vec<Option<Gd<TextureLayered>>>,
    /// Every mesh that any bake lights.
    pub meshes: BakedMeshes,
    /// For each of those, its node.
    pub nodes: Vec<Option<Handle<Node>>>,
    /// For each state, its name and what was read for it.
    pub sources: Vec<(StateInfo, Option<Gd<LightmapGiData>>)>,
    /// Why some states, or the doors' light in some, are left out.
    pub errors: Vec<BakeError>,
}

/// Roughly the microseconds that reading takes.
pub fn reading_cost(data: &Option<Gd<LightmapGiData>>) -> usize {
    data.as_ref().map_or(0, |data| 100 + data.get_user_count() as usize)
}

impl Bakes {
    /// A lamp that cannot be blended has what `earlier` has under its name, or else no light. A whole lighting whose files
    /// are lost has that too, or else the bake of another. It fails if anything else is wrong with one.
    pub async fn read(
        states: &[StateSettings],
        lightmap: Handle<LightmapGi>,
        earlier: &[(StateInfo, Option<Gd<LightmapGiData>>)],
        budget: &Budget,
    ) -> Result<Self, BakeError> {
        check_state_count(states.len())?;
        let mut bakes = Self::default();
        for state in states {
            budget.spend(reading_cost(&state.light_data)).await;
            let (info, mut data) = (state.info(), state.light_data.clone().filter(|_| !state.is_door));
            if !state.is_door
                && let Err(fault) = bakes.add(&info, data.clone())
            {
                let last = earlier.iter().filter(|(other, _)| *other == info).map(|(_, data)| data);
                let others = states.iter().filter(|other| !other.is_additive && !state.is_additive);
                let mut stand_ins = last.chain(others.map(|other| &other.light_data)).flatten();
                let may_go_on = state.is_additive || matches!(fault, BakeError::Empty(_));
                data = stand_ins.find(|data| may_go_on && bakes.add(&info, Some((*data).clone())).is_ok()).cloned();
                if data.is_none() && !state.is_additive {
                    return Err(fault);
                }
                bakes.errors.push(fault);
            }
            bakes.sources.push((info, data));
        }
        if bakes.whole.is_empty() {
            return Err(bakes.errors.into_iter().next().unwrap_or(BakeError::OnlyPatches));
        }
        while bakes.nodes.len() < bakes.meshes.len() {
            let count = (bakes.meshes.len() - bakes.nodes.len()).min(256);
            budget.spend(2 * count).await;
            let node = lightmap.get();
            let meshes = bakes.meshes.iter().skip(bakes.nodes.len()).take(count);
            bakes
                .nodes
                .extend(meshes.map(|mesh| node.as_ref()?.get_node_or_null(&mesh.node).as_ref().map(Handle::new)));
        }
        let infos: Vec<_> = bakes.whole.iter().map(|(state, _)| states[*state].info()).collect();
        check_bakes(
            &infos,
            &bakes.layouts(),
            |place| bakes.whole[place].1.is_directional(),
            |mesh| bakes.nodes[mesh].is_some(),
        )?;
        bakes.leave_out_foreign_patches(&infos[0]);
        Ok(bakes)
    }

    fn add(&mut self, state: &StateInfo, data: Option<Gd<LightmapGiData>>) -> Result<(), BakeError> {
        let data = data.ok_or_else(|| BakeError::NotBaked(state.clone()))?;
        let mut patches = Patches::read(&data, state);
        if !Patches::are_all_of(&data) || !state.is_additive {
            let whole = Bake::read(data, &mut self.meshes).ok_or_else(|| BakeError::Empty(state.clone()))?;
            self.whole.push((state.index, whole));
            // It is still right with the doors shut.
            patches = patches.or_else(|fault| Ok((self.errors.push(fault), None).1));
        }
        if let Some(patches) = patches? {
            let meshes = patches.number_meshes(&mut self.meshes);
            self.patched.push(PatchedState { state: state.index, bake: patches.bake, meshes });
            self.patch_textures.push(patches.texture);
        }
        Ok(())
    }

    fn leave_out_foreign_patches(&mut self, first: &StateInfo) {
        for place in (0..self.patched.len()).rev() {
            let PatchedState { state, bake, meshes } = &self.patched[place];
            let state = self.sources[*state].0.clone();
            let fault = if 3 * meshes.iter().filter(|mesh| self.nodes[**mesh].is_some()).count() < meshes.len() {
                BakeError::OtherScene(state)
            } else if bake.is_directional != self.whole[0].1.is_directional() {
                BakeError::MixedDirectional { state, first: first.clone() }
            } else {
                continue;
            };
            self.errors.push(fault);
            self.patched.remove(place);
            self.patch_textures.remove(place);
        }
    }

    pub fn layouts(&self) -> Vec<&AtlasLayout> {
        self.whole.iter().map(|(_, bake)| &bake.layout).collect()
    }

    /// Warnings of the meshes that cannot be remapped.
    pub async fn mismatches(
        &self,
        states: &[StateSettings],
        lightmap: Handle<LightmapGi>,
        budget: &Budget,
    ) -> Vec<String> {
        let node_of = |mesh: usize| self.nodes[mesh]?.get();
        let is_missing = |mesh: &usize| {
            self.meshes[*mesh].sub_instance >= 0
                && node_of(*mesh).is_some_and(|node| self.meshes[*mesh].is_missing_from(&node))
        };
        let name = |mesh: usize| &self.meshes[mesh].node;
        let edited: IndexSet<_> = (0..self.meshes.len()).filter(is_missing).map(name).collect();
        let mut warnings = Vec::new();
        if !edited.is_empty() {
            warnings.push(format!(
                "The GridMap {} lacks the meshes that were baked, as after a cell is painted, so it is not lit. Bake again, and save the scene.",
                listed(edited)
            ));
        }
        let unwrapped_again = |state: usize, meshes: IndexSet<&String>| {
            let (label, is_any) = (states[state].label(), !meshes.is_empty());
            is_any.then(|| {
                format!(
                    "{label} has another unwrapping of the mesh {}, so its light may not fit. Bake all states again.",
                    listed(meshes)
                )
            })
        };
        let layouts = self.layouts();
        for (place, (state, _)) in self.whole.iter().enumerate() {
            budget.spend(self.meshes.len() / 4).await;
            let (mut missing, mut reshaped) = (IndexSet::new(), IndexSet::new());
            for mesh in 0..self.meshes.len() {
                let is_unswitched = || {
                    node_of(mesh)
                        .zip(lightmap.get())
                        .is_some_and(|(node, lightmap)| !is_switched(&node, &lightmap, states))
                };
                match chart_mismatch(&layouts, place, mesh) {
                    Some(ChartMismatch::Reshaped) => reshaped.insert(name(mesh)),
                    Some(ChartMismatch::Missing) if is_unswitched() => missing.insert(name(mesh)),
                    _ => false,
                };
            }
            if !missing.is_empty() {
                warnings.push(format!(
                    "{} has no light for the mesh {}, so the other states' is used. Bake it again, or hide the mesh in this state.",
                    states[*state].label(),
                    listed(missing)
                ));
            }
            warnings.extend(unwrapped_again(*state, reshaped));
        }
        for PatchedState { state, bake, meshes } in &self.patched {
            budget.spend(meshes.len() / 8).await;
            let first =
                |mesh: usize| layouts.iter().find_map(|layout| Some(layout.texels_of(layout.charts.get(&mesh)?)));
            let reshaped = meshes
                .iter()
                .zip(&bake.meshes)
                .filter(|(mesh, own)| first(**mesh).is_some_and(|first| is_reshaped(first, own.frame().texels)));
            warnings.extend(unwrapped_again(*state, reshaped.map(|(mesh, _)| name(*mesh)).collect()));
        }
        warnings
    }
}

/// Whether states show and hide the mesh. An animation may hide any.
fn is_switched(mesh: &Gd<Node>, lightmap: &Gd<LightmapGi>, states: &[StateSettings]) -> bool {
    let root = property::root_of(lightmap);
    nodes::lineage(mesh).any(|node| {
        let path = root.is_ancestor_of(&node).then(|| format!("{}:visible", root.get_path_to(&node)));
        let hides = |state: &StateSettings| {
            path.as_ref().is_some_and(|path| state.gives(path) || state.animation_time.is_some())
        };
        states.iter().any(|state| node.is_in_group(&state.visible_group) || hides(state))
    })
}
