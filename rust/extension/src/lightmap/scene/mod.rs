//! Everything beside the baked light that follows a blend.

mod claims;
mod color_correction;
mod copies;
pub mod environment;
pub mod given;
pub mod groups;
mod keys;
mod materials;
mod overrides;
pub mod property;
mod reading;
mod reflections;
mod resources;
pub mod tracks;
mod volumetric_fog;

use std::rc::Rc;

use godot::prelude::*;
use rustc_hash::FxHashSet;
use setpiece_lightmap::Contribution;

use super::state::StateSettings;
use claims::{Claimed, EnvironmentClaim};
pub use copies::original;
use environment::AmbientOverride;
use groups::VisibilityGroups;
pub use overrides::{Overrides, PendingWrites};
use property::PropertyRef;
use reflections::ReflectionRefresher;
use resources::BlendedResources;
use tracks::PropertyTrack;

/// Drives the lights, materials, environment and visibility that follow one blend.
#[derive(Default)]
pub struct SceneDriver {
    pub overrides: Overrides,
    pub reflections: ReflectionRefresher,
    /// For each state that has some, the paths that cannot be driven.
    pub errors: Vec<String>,
    tracks: Vec<PropertyTrack>,
    /// For each state, the tracks that depend on it.
    tracks_of_states: Vec<Vec<usize>>,
    groups: VisibilityGroups,
    resources: BlendedResources,
    ambient: Option<AmbientOverride>,
    claim: Option<Rc<EnvironmentClaim>>,
    /// The contributions that are shown. While it is empty, everything is to be shown again.
    shown: Vec<Contribution>,
}

impl SceneDriver {
    /// Reads what the states drive, and returns warnings. `root` is `None` where there is no LightmapGI.
    pub fn set_up(
        &mut self,
        blender: &Gd<Node>,
        root: Option<Gd<Node>>,
        states: &[StateSettings],
        follows: u32,
    ) -> Vec<String> {
        // The old one first takes its fallback environment away.
        self.ambient = None;
        self.ambient = AmbientOverride::new(blender, states);
        let (tracks, errors) =
            root.as_ref().map(|root| reading::read_tracks(root, states, follows, &self.overrides)).unwrap_or_default();
        self.errors = errors;
        self.tracks_of_states = vec![Vec::new(); states.len()];
        for (index, track) in tracks.iter().enumerate() {
            track.states().into_iter().for_each(|state| self.tracks_of_states[state].push(index));
        }
        self.reflections = root.map(|root| ReflectionRefresher::new(&root, states, &tracks)).unwrap_or_default();
        self.tracks = tracks;
        self.groups = VisibilityGroups::default();
        self.show_all_again();
        let drawn = self.claimed_properties();
        let warn = |(competitor, property): (Gd<Node>, String)| {
            format!(
                "It shares its environment with '{}', and both drive {property}, so the last to change is shown. \
                Make one the other's `leader`, or take that out of its states.",
                blender.get_path_to(&competitor)
            )
        };
        self.claim.insert(EnvironmentClaim::new(blender, drawn)).competitor().map(warn).into_iter().collect()
    }

    /// What it drives of environments.
    fn claimed_properties(&self) -> Vec<Claimed> {
        let ambient = |environment: InstanceId| (environment, "the ambient light".to_owned());
        let mut claimed: Vec<_> = self.ambient.iter().map(|own| ambient(own.environment.instance_id())).collect();
        for setting in self.tracks.iter().flat_map(PropertyTrack::settings) {
            if let Some(environment) = setting.owner.object().filter(|_| setting.owner.is_environment()) {
                claimed.push(match setting.name().starts_with("ambient_") {
                    true => ambient(environment.instance_id()),
                    false => (setting.owner.node.id(), format!("`{}`", &setting.property.to_string()[1..])),
                });
            }
        }
        claimed
    }

    pub fn has_lost_environment(&self, blender: &Node) -> bool {
        self.ambient.as_ref().is_some_and(|ambient| ambient.is_lost(blender))
    }

    /// Touches only what depends on the states whose contributions have changed since the last call.
    pub fn show(
        &mut self,
        blender: &Gd<Node>,
        states: &[StateSettings],
        contributions: &[Contribution],
    ) -> PendingWrites {
        let is_fresh = self.shown.is_empty();
        let has_changed = |state: &usize| self.shown.get(*state) != Some(&contributions[*state]);
        let changed: Vec<usize> =
            (0..self.tracks_of_states.len().min(contributions.len())).filter(has_changed).collect();
        self.shown.clear();
        self.shown.extend_from_slice(contributions);

        let changed_states = changed.iter().map(|state| &states[*state]);
        let has_lost_member = self.groups.show(blender, changed_states, contributions, &mut self.overrides);
        let mut tracks: Vec<usize> = changed.iter().flat_map(|state| &self.tracks_of_states[*state]).copied().collect();
        if is_fresh || has_lost_member {
            let wanted: FxHashSet<&PropertyRef> =
                self.tracks.iter().flat_map(PropertyTrack::settings).chain(self.groups.members.keys()).collect();
            self.overrides.retain(|setting| wanted.contains(setting));
            tracks = (0..self.tracks.len()).collect();
        }
        tracks.sort_unstable();
        tracks.dedup();
        for track in tracks {
            self.tracks[track].show(contributions, |setting, value| {
                if value.get_type() != VariantType::BOOL || !self.groups.members.contains_key(setting) {
                    self.overrides.show(setting, value);
                }
            });
        }

        let has_changed_environment = self.resources.show(&mut self.overrides);
        if let Some(ambient) = &mut self.ambient
            && (has_changed_environment || changed.iter().any(|state| ambient.depends_on(*state)))
        {
            ambient.show(blender, contributions);
        }
        self.reflections.note_changes(&changed);
        self.overrides.take_writes()
    }

    /// So that the next [`Self::show`] has the user's edits to materials, and shows everything.
    pub fn show_all_again(&mut self) {
        self.resources.materials.clear();
        self.overrides.mark_resources_changed();
        self.shown.clear();
    }

    pub fn draw_materials_again(&self) {
        self.resources.materials.draw_again();
    }

    /// Puts everything back.
    pub fn release(&mut self) -> PendingWrites {
        self.overrides.retain(|_| false);
        self.resources.show(&mut self.overrides);
        std::mem::take(self).overrides.take_writes()
    }
}
