//! Plans a run of bakes: which states get a whole atlas, which are baked together, and with which doors open.

use std::collections::BTreeMap;

use godot::classes::LightmapGiData;
use godot::prelude::*;
use setpiece_lightmap::transport::{BakeRequest, Estimate, Transport, batch};
use setpiece_lightmap::{BakedAtlas, Switch, TiledLight};

use super::fingerprint::Fingerprinter;
use super::level::{LevelReader, greatest_exposure};
use super::placement::Reach;
use super::poser::{Poser, Setting};
use super::switches::{SwitchKind, Switches};
use super::{BakeScene, PropertyValues, atlas_files};
use crate::lightmap::bake::{Bake, BakedMeshes, Patches};
use crate::lightmap::state::StateSettings;

/// A state that is to be baked.
pub struct PlannedState {
    pub settings: StateSettings,
    /// Whether it has a whole atlas. If not, it has only patches.
    pub is_whole: bool,
    /// Without its switches.
    pub fingerprint: VarDictionary,
    pub reach: Vec<[[f32; 3]; 2]>,
    /// The switches that its light meets, by their indices.
    pub switches: BTreeMap<usize, Switch>,
    /// One for each term.
    pub estimates: Vec<Estimate>,
    /// The terms that are baked so far.
    pub light: Option<TiledLight>,
    /// The camera exposure that they were baked with.
    pub exposure: f32,
}

/// One run of the lightmapper.
pub struct PlannedBake {
    /// Each is a place among the planned states, and one of that state's estimates. It has none for a whole atlas.
    pub members: Vec<(usize, Option<usize>)>,
    pub setting: Setting,
}

pub struct BakePlan {
    pub states: Vec<PlannedState>,
    pub bakes: Vec<PlannedBake>,
    /// `None` if nothing is cut into patches.
    pub transport: Option<Transport>,
    pub meshes: BakedMeshes,
    /// From the LightmapGI's space to the level's.
    pub lightmap_place: Transform3D,
    pub warnings: Vec<String>,
}

impl PlannedState {
    /// The switches of one of its terms.
    pub fn switches_of(&self, estimate: &Estimate) -> Vec<Switch> {
        estimate.switches.iter().filter_map(|switch| self.switches.get(switch).cloned()).collect()
    }

    pub fn has_baked(&self, estimate: &Estimate) -> bool {
        estimate.switches.is_empty() && self.is_whole
            || self.light.as_ref().is_some_and(|light| light.has_term(&self.switches_of(estimate)))
    }

    /// Takes over what is still good of its last bake. `None` if the files cannot be read.
    fn resume(&mut self, data: &Gd<LightmapGiData>, meshes: &mut BakedMeshes) -> Option<()> {
        let patches = Patches::read(data, &self.settings.info()).ok()?;
        let mut light = match &patches {
            Some(patches) if !self.is_whole => TiledLight::new(patches.bake.is_directional),
            _ => self.read_whole(data, meshes)?,
        };
        if let Some(patches) = patches {
            let atlas = atlas_files::read(patches.texture.as_slice(), patches.bake.is_directional)?;
            let wanted: Vec<Switch> = self.switches.values().cloned().collect();
            light.keep(&patches.bake, &atlas, &patches.number_meshes(meshes), |term| term.is_within(&wanted));
            self.exposure = patches.bake.exposure;
        }
        self.light = Some(light);
        Some(())
    }

    /// Its whole atlas, as the light that its doors change.
    pub fn read_whole(&mut self, data: &Gd<LightmapGiData>, meshes: &mut BakedMeshes) -> Option<TiledLight> {
        let (baked, bake) = read_bake(data, meshes)?;
        self.exposure = bake.exposure();
        Some(TiledLight::whole(&baked, &bake.light_probes()))
    }
}

/// A bake with the texels of its files.
pub fn read_bake(data: &Gd<LightmapGiData>, meshes: &mut BakedMeshes) -> Option<(BakedAtlas, Bake)> {
    let bake = Bake::read(data.clone(), meshes)?;
    Some((
        BakedAtlas { atlas: atlas_files::read(&bake.textures, bake.is_directional())?, layout: bake.layout.clone() },
        bake,
    ))
}

impl BakePlan {
    /// Each of `chosen` comes with whether its light with every door shut is still good.
    pub fn new(scene: &BakeScene, chosen: &[(StateSettings, bool)]) -> Result<Self, String> {
        let (poser, mut fingerprinter) = (Poser::new(scene), Fingerprinter::new(scene));
        let switches = Switches::new(&poser, &fingerprinter.placer);
        let is_whole = |(state, is_kept): &(StateSettings, bool)| match state.light_data.as_ref().filter(|_| *is_kept) {
            Some(data) => !Patches::are_all_of(data),
            None => switches.is_whole(&poser, state),
        };
        let poses: Vec<PropertyValues> =
            chosen.iter().map(|(state, _)| poser.pose(&Setting::of(state.index))).collect::<Result<_, _>>()?;
        let lightmap = fingerprinter.placer.index_of(&scene.path_to(&scene.lightmap));
        let mut plan = Self {
            states: Vec::new(),
            bakes: Vec::new(),
            transport: None,
            meshes: BakedMeshes::default(),
            lightmap_place: lightmap.and_then(|node| switches.places[node]).unwrap_or_default(),
            warnings: Vec::new(),
        };
        let mut sources = Vec::new();
        if chosen.iter().any(|each| !is_whole(each) || !switches.others_of(&each.0).is_empty()) {
            let (reader, level) = LevelReader::read(&poser, &fingerprinter.placer, &switches, &mut plan.meshes);
            sources = chosen.iter().zip(&poses).map(|((state, _), pose)| reader.source(state, pose)).collect();
            plan.transport = Some(Transport::new(level));
        }
        let exposure = greatest_exposure(scene);
        for (place, ((settings, is_kept), pose)) in chosen.iter().zip(&poses).enumerate() {
            let (is_whole, estimated) = (is_whole(&chosen[place]), plan.transport.as_ref().zip(sources.get(place)));
            let mut estimates =
                estimated.map(|(transport, source)| transport.estimate(source, exposure)).unwrap_or_default();
            let boxes = estimated.filter(|_| !is_whole).map(|(transport, source)| transport.reach(source, &estimates));
            let corners: Vec<_> =
                boxes.iter().flatten().map(|corners| corners.map(|corner| corner.to_array())).collect();
            let reach = boxes.map(|_| Reach::new(&corners, switches.own_nodes[settings.index].clone()));
            let describe = |switch| Some((switch, switches.describe(switch, reach.as_ref(), &mut fingerprinter)?));
            let met: BTreeMap<usize, Switch> = switches.others_of(settings).into_iter().filter_map(describe).collect();
            estimates.retain(|estimate| estimate.switches.iter().all(|switch| met.contains_key(switch)));
            let fingerprint = fingerprinter.fingerprint(pose, &poser.outside_lights, reach.as_ref());
            let mut state = PlannedState {
                settings: settings.clone(),
                is_whole,
                fingerprint,
                reach: corners,
                switches: met,
                estimates,
                light: None,
                exposure: 1.0,
            };
            settings.light_data.as_ref().filter(|_| *is_kept).and_then(|data| state.resume(data, &mut plan.meshes));
            if is_whole && state.light.is_none() {
                plan.bakes.push(PlannedBake { members: vec![(place, None)], setting: Setting::of(settings.index) });
            }
            plan.states.push(state);
        }
        plan.add_shared_bakes(&switches);
        plan.warn_of_doors(scene, &switches);
        Ok(plan)
    }

    fn add_shared_bakes(&mut self, switches: &Switches) {
        let Some(transport) = &self.transport else { return };
        let terms = self
            .states
            .iter()
            .enumerate()
            .flat_map(|(place, state)| (0..state.estimates.len()).map(move |term| (place, term)));
        let terms: Vec<_> = terms
            .filter(|(place, term)| !self.states[*place].has_baked(&self.states[*place].estimates[*term]))
            .collect();
        let request = |&(place, term): &(usize, usize)| BakeRequest {
            state: place,
            estimate: &self.states[place].estimates[term],
            is_alone: self.states[place].is_whole,
        };
        let requests: Vec<BakeRequest> = terms.iter().map(request).collect();
        for members in batch(transport, &requests) {
            let on = |kind| {
                let on = members
                    .iter()
                    .flat_map(|member| &requests[*member].estimate.switches)
                    .map(|switch| &switches.all[*switch]);
                on.filter(move |switch| switch.kind == kind).map(|switch| switch.states[0])
            };
            let lit = members.iter().map(|member| self.states[terms[*member].0].settings.index).collect();
            let setting =
                Setting { lit, lighting: on(SwitchKind::Lighting).next(), open_doors: on(SwitchKind::Door).collect() };
            self.bakes.push(PlannedBake {
                members: members.iter().map(|member| (terms[*member].0, Some(terms[*member].1))).collect(),
                setting,
            });
        }
    }

    fn warn_of_doors(&mut self, scene: &BakeScene, switches: &Switches) {
        let has_all_light = self.states.len() == scene.states.iter().filter(|state| !state.is_door).count();
        for door in scene.states.iter().filter(|state| state.is_door && state.missing_end().is_none()) {
            let mut changes =
                self.states.iter().flat_map(|state| &state.estimates).filter(|estimate| estimate.changes_the_level);
            let cause = match switches.own_of(door.index).first() {
                None => "it moves no mesh that is baked. Give its meshes UV2 and the `gi_mode` Static",
                Some(switch) if has_all_light && !changes.any(|estimate| estimate.switches.contains(switch)) => {
                    "no light passes it when it is open that does not when it is shut. See that it closes an opening"
                }
                Some(_) => continue,
            };
            self.warnings.push(format!("{} is a door that hides nothing: {cause}.", door.label()));
        }
    }
}
