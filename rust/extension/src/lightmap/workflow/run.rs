//! Carries out a plan of bakes, and keeps all that is finished however it ends.

use std::collections::BTreeSet;

use godot::classes::{LightmapGiData, TextureLayered};
use godot::prelude::*;
use indexmap::IndexSet;
use setpiece_lightmap::TiledLight;
use setpiece_lightmap::transport::SharedBake;

use super::banner::ProgressBanner;
use super::lightmapper::{BakeFailure, Lightmapper};
use super::placement::Placer;
use super::plan::{BakePlan, read_bake};
use super::pose_guard::PoseGuard;
use super::poser::Poser;
use super::store::BakeStore;
use super::{BakeScene, atlas_files};
use crate::lightmap::bake_lock;
use crate::util::convert::ToGlam;
use crate::util::report::{self, listed};

/// A lamp that lights this share of the texels lights everything.
const EVERYTHING: f32 = 0.9;
/// With fewer lamps the level is likely one room, where that is to be expected.
const MANY_LAMPS: usize = 8;

pub struct BakeRun<'a> {
    scene: &'a BakeScene,
    lightmapper: &'a mut Lightmapper,
    plan: BakePlan,
    store: BakeStore,
    /// The planned states whose patches are not saved yet.
    unsaved: BTreeSet<usize>,
    /// The bake that patches are cut from. It is filled anew each time, which saves Godot sorting its probes again.
    shared: Option<Gd<LightmapGiData>>,
}

impl<'a> BakeRun<'a> {
    /// Returns whether it got to the end.
    pub fn run(
        scene: &'a BakeScene,
        lightmapper: &'a mut Lightmapper,
        plan: BakePlan,
        store: BakeStore,
    ) -> Result<bool, String> {
        let unsaved = (0..plan.states.len()).filter(|place| plan.states[*place].light.is_some()).collect();
        let mut run = Self { scene, lightmapper, plan, store, unsaved, shared: None };
        let result = run.bake_all();
        let saved = if scene.blender.is_instance_valid() { run.save(|_| true) } else { Ok(()) };
        run.remove_shared_files();
        result.and_then(|is_done| saved.map(|()| is_done))
    }

    fn bake_all(&mut self) -> Result<bool, String> {
        let count = self.plan.bakes.len();
        let mut banner = ProgressBanner::new(count);
        for done in 0..count {
            let setting = &self.plan.bakes[done].setting;
            let keys = |states: &[usize]| {
                listed(states.iter().map(|state| self.scene.states[*state].key()).collect::<IndexSet<_>>())
            };
            let doors = if setting.open_doors.is_empty() {
                String::new()
            } else {
                format!(" with {} open", keys(&setting.open_doors))
            };
            let lighting = setting
                .lighting
                .map(|lighting| format!(" among the meshes of {}", keys(&[lighting])))
                .unwrap_or_default();
            let text = format!("Baking {}{doors}{lighting} ({} of {count})", keys(&setting.lit), done + 1);
            godot_print!("{text}");
            banner.iter_mut().for_each(|banner| banner.show(&text, done));
            for state in setting.lit.iter().take_while(|_| self.scene.blender.is_instance_valid()) {
                let progress = [
                    self.scene.states[*state].name.to_variant(),
                    (done as i64).to_variant(),
                    (count as i64).to_variant(),
                ];
                self.scene.blender.clone().emit_signal("bake_progressed", &progress);
            }
            if bake_lock::is_cancelled() || !self.is_scene_intact() || !self.bake(done)? {
                let left = self.plan.bakes[done..]
                    .iter()
                    .flat_map(|bake| &bake.setting.lit)
                    .map(|state| self.scene.states[*state].key());
                let left = listed(left.collect::<IndexSet<_>>());
                godot_print!(
                    "Baking was cancelled, and {left} are not finished. What was done is kept: Bake out of date does the rest."
                );
                return Ok(false);
            }
            let later: BTreeSet<usize> =
                self.plan.bakes[done + 1..].iter().flat_map(|bake| &bake.members).map(|member| member.0).collect();
            self.save(|place| !later.contains(&place))?;
        }
        Ok(true)
    }

    /// A script may free nodes between two bakes.
    fn is_scene_intact(&self) -> bool {
        self.scene.blender.is_instance_valid()
            && self.scene.lightmap.is_instance_valid()
            && self.scene.bake_nodes.iter().all(|entry| entry.node.is_instance_valid())
    }

    fn save(&mut self, is_chosen: impl Fn(usize) -> bool) -> Result<(), String> {
        let places: Vec<usize> = self.unsaved.extract_if(.., |place| is_chosen(*place)).collect();
        self.store.keep_patches(self.scene, &self.plan, &places)?;
        places.into_iter().for_each(|place| self.plan.states[place].light = None);
        Ok(())
    }

    /// Returns whether it was not cancelled.
    fn bake(&mut self, index: usize) -> Result<bool, String> {
        let (bake, poser) = (&self.plan.bakes[index], Poser::new(self.scene));
        let (first, term) = bake.members[0];
        let (path, old) = match (term, &self.store.destinations[first]) {
            (None, destination) => (destination.path.clone(), destination.data.clone()),
            (Some(_), _) => (self.shared_path("lmbake"), self.shared.clone()),
        };
        if term.is_some() {
            atlas_files::skip_compression(&self.shared_path("exr"));
        }
        let guard = PoseGuard::new(&poser, &Placer::new(self.scene), &bake.setting, &poser.pose(&bake.setting)?);
        let baked = self.lightmapper.bake(&mut self.scene.lightmap.clone(), old, &path);
        drop(guard);
        let label = self.plan.states[first].settings.label();
        match baked {
            Err(BakeFailure::Cancelled) => return Ok(false),
            Err(BakeFailure::Refused(reason)) => return Err(format!("{label} was not baked. {reason}")),
            Ok(_) if !self.scene.blender.is_instance_valid() => return Ok(false),
            Ok(data) if term.is_none() => {
                self.store.keep_whole(self.scene, &self.plan, first, data)?;
                if self.plan.states[first].settings.is_additive
                    && self.scene.states.iter().any(|state| !state.is_additive)
                {
                    self.note_lamp_of_everything(first);
                }
            }
            Ok(data) => {
                self.shared = Some(data.clone());
                let unreadable = || format!("{label} was baked, but the files cannot be read. Bake all states again.");
                self.cut_patches(index, &data).ok_or_else(unreadable)?;
            }
        }
        Ok(self.is_scene_intact())
    }

    /// Gives each state of a bake its part of that.
    fn cut_patches(&mut self, index: usize, data: &Gd<LightmapGiData>) -> Option<()> {
        let (baked, bake) = read_bake(data, &mut self.plan.meshes)?;
        let (probes, members) = (bake.light_probes(), self.plan.bakes[index].members.clone());
        let estimates: Vec<_> =
            members.iter().filter_map(|(place, term)| Some(&self.plan.states[*place].estimates[(*term)?])).collect();
        let points: Vec<_> =
            probes.points.iter().map(|point| self.plan.lightmap_place.to_glam().transform_point3(*point)).collect();
        let transport = self.plan.transport.as_ref().filter(|_| members.len() > 1);
        let owners = transport.map(|transport| SharedBake::new(transport, &estimates, &baked, &points));
        for (member, (place, term)) in members.into_iter().enumerate() {
            let state = &mut self.plan.states[place];
            let mut light = match state.light.take() {
                Some(light) => light,
                None if state.is_whole => {
                    state.read_whole(self.store.destinations[place].data.as_ref()?, &mut self.plan.meshes)?
                }
                None => TiledLight::new(bake.is_directional()),
            };
            let estimate = &state.estimates[term?];
            match &owners {
                Some(owners) => light.add_term(
                    state.switches_of(estimate),
                    &baked,
                    &probes,
                    &owners.owned_by(member),
                    estimate.threshold,
                ),
                None => light.add_term(state.switches_of(estimate), &baked, &probes, &(), estimate.threshold),
            }
            let lights_everything = estimate.switches.is_empty() && light.share_of(&baked) >= EVERYTHING;
            (state.light, state.exposure) = (Some(light), bake.exposure());
            self.unsaved.insert(place);
            lights_everything.then(|| self.note_lamp_of_everything(place));
        }
        Some(())
    }

    fn note_lamp_of_everything(&self, place: usize) {
        let message = format!(
            "{} lights all of the level, so it takes a whole atlas and a bake of its own. Shorten its range, or make it part of the whole lightings.",
            self.plan.states[place].settings.label()
        );
        if self.scene.states.iter().filter(|state| state.is_additive && !state.is_door).count() >= MANY_LAMPS {
            report::warning(self.scene.blender.upcast_ref(), message);
        } else {
            godot_print!("{message}");
        }
    }

    /// No state's file has a hyphen there.
    fn shared_path(&self, extension: &str) -> String {
        format!(
            "{}/shared-bake.{extension}",
            GString::from(&self.store.destinations[0].path).get_base_dir().trim_suffix("/")
        )
    }

    fn remove_shared_files(&mut self) {
        let data = self.shared.take();
        let textures = data.iter().flat_map(|data| [data.get_lightmap_textures(), data.get_shadowmask_textures()]);
        let path = |texture: Gd<TextureLayered>| texture.get_path().to_string();
        let paths: Vec<String> =
            textures.flat_map(|textures| textures.iter_shared().map(path).collect::<Vec<_>>()).collect();
        drop(data);
        paths
            .into_iter()
            .chain(["exr", "lmbake"].map(|end| self.shared_path(end)))
            .for_each(|path| atlas_files::remove(&path));
    }
}
