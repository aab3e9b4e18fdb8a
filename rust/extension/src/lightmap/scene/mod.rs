//! Everything beside the baked light that follows a blend.

mod claims;
pub mod environment;
pub mod groups;
mod overrides;
mod reflections;
pub mod setting;
pub mod tracks;
mod twins;

use std::rc::Rc;

use glam::Vec3;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use setpiece_lightmap::Share;

use super::state::StateSettings;
use claims::Claim;
use environment::Ambient;
use groups::Groups;
pub use overrides::{Overrides, Writes};
use reflections::Reflections;
use setting::{Holder, Place, Setting};
use tracks::Track;
use twins::Twin;

#[derive(Default)]
pub struct Followers {
    pub overrides: Overrides,
    pub reflections: Reflections,
    tracks: Vec<Track>,
    groups: Groups,
    twins: FxHashMap<Holder, Twin>,
    ambient: Option<Ambient>,
    claim: Option<Rc<Claim>>,
    /// Whether some overrides may no longer be wanted.
    needs_sweep: bool,
}

impl Followers {
    /// Returns warnings. `root` is `None` where there is no LightmapGI.
    pub fn set_up(
        &mut self,
        blender: &Gd<Node>,
        root: Option<Gd<Node>>,
        states: &[StateSettings],
        follows: u32,
    ) -> Vec<String> {
        self.ambient = None;
        if states.iter().map(StateSettings::ambient).any(|(color, energy)| color * energy != Vec3::ZERO) {
            self.ambient = Ambient::new(blender);
        }
        let mut warnings;
        (self.tracks, warnings) =
            root.as_ref().map(|root| tracks::read(root, states, follows, &self.overrides)).unwrap_or_default();
        self.reflections = root.map(|root| Reflections::under(&root)).unwrap_or_default();
        (self.groups, self.needs_sweep) = (Groups::default(), true);
        self.copy_resources_again();
        let drawn = self.drawn_environments();
        if let Some(rival) = self.claim.insert(Claim::new(blender, drawn)).rival() {
            warnings.push(format!(
                "It shares its environment with '{}', so each overwrites the other's sky or ambient light. \
                In one of them, untick Environment in `follows` and make the states' `ambient_color` black.",
                blender.get_path_to(&rival)
            ));
        }
        warnings
    }

    /// The environments and skies that it draws with values of its own.
    fn drawn_environments(&self) -> Vec<InstanceId> {
        let resource = |setting: &Setting| match setting.holder.place {
            Place::Environment => setting.holder.object(),
            Place::Sky | Place::SkyMaterial => Holder { place: Place::Sky, ..setting.holder }.object(),
            Place::Node | Place::Surface(_) => None,
        };
        let followed =
            self.tracks.iter().flat_map(Track::settings).filter_map(resource).map(|object| object.instance_id());
        followed.chain(self.ambient.iter().map(|ambient| ambient.environment.instance_id())).collect()
    }

    pub fn has_lost_environment(&self, blender: &Node) -> bool {
        self.ambient
            .as_ref()
            .is_some_and(|ambient| environment::environment_of(blender).as_ref() != Some(&ambient.environment))
    }

    pub fn show(&mut self, blender: &Gd<Node>, states: &[StateSettings], shares: &[Share]) -> Writes {
        if self.groups.refresh(blender, states, shares) | std::mem::take(&mut self.needs_sweep) {
            let wanted: FxHashSet<&Setting> =
                self.tracks.iter().flat_map(Track::settings).chain(self.groups.members.keys()).collect();
            self.overrides.retain(|setting| wanted.contains(setting));
            self.groups.show(states, shares, &mut self.overrides);
        }
        for track in &self.tracks {
            track.show(shares, |setting, value| {
                if !self.groups.members.contains_key(setting) {
                    self.overrides.show(setting, value);
                }
            });
        }
        self.show_resources();
        if let Some(ambient) = &self.ambient {
            ambient.show(environment::blend_ambient(states, shares));
        }
        self.reflections.note_change();
        self.overrides.take_writes()
    }

    /// So that the next [`Self::show`] has the user's edits to materials and to the environment.
    pub fn copy_resources_again(&mut self) {
        self.twins.clear();
        self.overrides.mark_resources_changed();
    }

    /// Puts everything back.
    pub fn release(&mut self) -> Writes {
        self.overrides.retain(|_| false);
        self.show_resources();
        std::mem::take(self).overrides.take_writes()
    }

    fn show_resources(&mut self) {
        for holder in std::mem::take(&mut self.overrides.changed) {
            let holder = match holder.place {
                Place::Environment => {
                    environment::show_overrides(holder, &self.overrides);
                    continue;
                }
                Place::Sky => Holder { place: Place::SkyMaterial, ..holder },
                _ => holder,
            };
            let twin = twins::refresh(self.twins.remove(&holder), holder, &self.overrides);
            self.twins.extend(twin.map(|twin| (holder, twin)));
        }
    }
}
