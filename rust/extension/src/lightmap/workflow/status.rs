//! Tells whether a state's bake still fits the scene.

use godot::prelude::*;
use setpiece_lightmap::fingerprint::{ASPECTS, FORMAT, GRID_MAPS, SWITCHES};

use super::BakeScene;
use super::fingerprint::Fingerprinter;
use super::grid_maps::lacks_older_meshes;
use super::placement::Reach;
use super::poser::{Poser, Setting};
use super::switches::{Switches, to_dictionary};
use crate::lightmap::bake::Patches;
use crate::lightmap::lost_bakes::lacks_texture;
use crate::lightmap::state::{FINGERPRINT, StateSettings, by_path};
use crate::util::convert::field;

/// What has changed for a state whose own bake is good, and which lacks that with some door or whole lighting.
const SWITCHES_CHANGED: &str = "doors, or meshes that whole lightings change";

/// Whether a state's bake fits the scene.
#[derive(PartialEq)]
pub enum BakeStatus {
    Unbaked,
    /// Baked by hand, so nothing is known.
    Unknown,
    Fresh,
    /// What has changed.
    Stale(String),
}

/// The status of each state's bake. A door has none of its own: it is in those of the states whose light it meets.
pub fn bake_statuses(scene: &BakeScene) -> Vec<BakeStatus> {
    let (poser, mut fingerprinter) = (Poser::new(scene), Fingerprinter::new(scene));
    let switches = Switches::new(&poser, &fingerprinter.placer);
    let mut lacking = Vec::new();
    let status_of = |state: &StateSettings| match state.is_door {
        true => BakeStatus::Fresh,
        false => status_of(state, (&poser, &switches), &mut fingerprinter, &mut lacking),
    };
    let mut statuses: Vec<BakeStatus> = scene.states.iter().map(status_of).collect();
    let is_any_baked = scene.states.iter().any(|state| state.light_data.is_some());
    for door in scene.states.iter().filter(|state| state.is_door) {
        if !is_any_baked {
            statuses[door.index] = BakeStatus::Unbaked;
        } else if lacking.contains(&door.key()) {
            statuses[door.index] = BakeStatus::Stale("the door".into());
        }
    }
    statuses
}

/// Adds to `lacking` the switches that the bake was not made with as they are now.
fn status_of(
    state: &StateSettings,
    (poser, switches): (&Poser, &Switches),
    fingerprinter: &mut Fingerprinter,
    lacking: &mut Vec<String>,
) -> BakeStatus {
    let Some(data) = state.light_data.as_ref().filter(|data| data.get_user_count() > 0 || Patches::are_all_of(data))
    else {
        return BakeStatus::Unbaked;
    };
    let stored =
        data.has_meta(FINGERPRINT).then(|| data.get_meta(FINGERPRINT).try_to::<VarDictionary>().ok()).flatten();
    let Some(stored) = stored.filter(|stored| stored.get("format") == Some(FORMAT.to_variant())) else {
        return if state.was_baked_by_hand() || data.has_meta(FINGERPRINT) {
            BakeStatus::Unknown
        } else {
            BakeStatus::Stale("captured values".into())
        };
    };
    let patches = Patches::read(data, &state.info()).ok().filter(|_| !lacks_texture(&data.get_path()));
    let Some(patches) = patches else { return BakeStatus::Stale("its files".into()) };
    let Ok(pose) = poser.pose(&Setting::of(state.index)) else { return BakeStatus::Stale("animation".into()) };
    let patches = patches.filter(|_| Patches::are_all_of(data));
    if patches.is_some() && switches.is_whole(poser, state) {
        return BakeStatus::Stale("the kinds of state".into());
    }
    let reach = patches.map(|patches| Reach::new(&patches.bake.reach, switches.own_nodes[state.index].clone()));
    let present = fingerprinter.fingerprint(&pose, &poser.outside_lights, reach.as_ref());
    let has_changed = |aspect: &&str| match stored.get(*aspect) {
        None if *aspect == GRID_MAPS => fingerprinter.visible_grid_maps(&pose).iter().any(lacks_older_meshes),
        hash => hash != present.get(*aspect),
    };
    let mut changed: Vec<&str> = ASPECTS.into_iter().filter(has_changed).collect();

    let met: Vec<_> = switches
        .others_of(state)
        .into_iter()
        .filter_map(|switch| switches.describe(switch, reach.as_ref(), fingerprinter))
        .collect();
    let (wanted, baked) = (by_path(&to_dictionary(&met)), by_path(&field(&stored, SWITCHES)));
    lacking.extend(wanted.iter().filter(|(key, hash)| baked.get(*key) != Some(hash)).map(|(key, _)| key.clone()));
    changed.extend((wanted != baked).then_some(SWITCHES_CHANGED));
    if changed.is_empty() { BakeStatus::Fresh } else { BakeStatus::Stale(changed.join(", ")) }
}

impl BakeStatus {
    pub fn needs_bake(&self) -> bool {
        matches!(self, Self::Unbaked | Self::Stale(_))
    }

    /// Whether the light with every door shut is still good.
    pub fn lacks_only_switches(&self) -> bool {
        matches!(self, Self::Stale(what) if what == SWITCHES_CHANGED)
    }
}
