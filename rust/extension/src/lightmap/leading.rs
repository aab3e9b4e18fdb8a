//! How one blender leads others, and which LightmapGI and nodes are whose.

use std::sync::{MutexGuard, PoisonError};

use godot::classes::LightmapGi;
use godot::prelude::*;
use setpiece_lightmap::{StateKind, position_of};

use super::blender::LightmapBlender;
use super::scene::property;
use super::state::{Inspection, WEIGHTS};
use super::weights::BlendWeights;
use crate::util::nodes::{self, Handle};
use crate::util::report;

impl LightmapBlender {
    /// Its leader, while that is in the tree.
    pub(crate) fn leader(&self) -> Option<Gd<LightmapBlender>> {
        self.chosen_leader?.get().filter(|leader| leader.is_inside_tree())
    }

    /// Its leader, that one's leader, and so on.
    pub(crate) fn leaders(&self) -> impl Iterator<Item = Gd<LightmapBlender>> + use<> {
        std::iter::successors(self.leader(), |leader| leader.bind().leader())
    }

    /// Where its states' paths start: above its LightmapGI, or with none at its own parent.
    /// This binds the blenders under that parent, so none of them may be bound mutably.
    pub(crate) fn paths_root(&self) -> Option<Gd<Node>> {
        self.root_for(self.require_lightmap().ok().as_ref())
    }

    pub(super) fn root_for(&self, lightmap: Option<&Gd<LightmapGi>>) -> Option<Gd<Node>> {
        lightmap.map(property::root_of).or_else(|| self.base().get_parent())
    }

    pub(crate) fn require_lightmap(&self) -> Result<Gd<LightmapGi>, String> {
        let chosen = self.chosen_lightmap.and_then(Handle::get);
        let found = chosen.or_else(|| {
            let found = nodes::parent(&self.base()).or_else(|| self.free_lightmap());
            found.filter(|lightmap| !self.leaves_to_sibling(lightmap))
        });
        found.ok_or_else(|| "It has no LightmapGI. Set `lightmap`, or put this node under one.".into())
    }

    /// Whether it has no bakes, and a blender beside it has that LightmapGI: one that has bakes, or that comes before it.
    fn leaves_to_sibling(&self, lightmap: &Gd<LightmapGi>) -> bool {
        let has_bakes =
            |blender: &Self| blender.states.iter_shared().flatten().any(|it| it.bind().light_data.is_some());
        let (this, Some(parent)) = (self.to_gd(), self.base().get_parent().filter(|_| !has_bakes(self))) else {
            return false;
        };
        nodes::children::<Self>(&parent).into_iter().filter(|other| *other != this).any(|other| {
            let is_earlier = other.get_index() < this.get_index();
            let is_staying = !other.is_queued_for_deletion() && self.chosen_leader != Some(Handle::new(&other));
            let other = other.bind();
            is_staying
                && other.chosen_lightmap.is_none_or(|chosen| chosen == Handle::new(lightmap))
                && (has_bakes(&other) || is_earlier && !other.states.is_empty())
        })
    }

    /// The first LightmapGI under the parent that has no blender of its own.
    fn free_lightmap(&self) -> Option<Gd<LightmapGi>> {
        let (this, parent) = (self.to_gd(), self.base().get_parent()?);
        let mut lightmaps = nodes::descendants::<LightmapGi>(&parent);
        if lightmaps.is_empty() {
            return None;
        }
        for other in nodes::descendants::<Self>(&parent).into_iter().filter(|other| *other != this) {
            let bound = other.bind();
            let is_led_by_this = bound.chosen_leader == Some(Handle::new(&this));
            if let Some(chosen) = bound.chosen_lightmap.and_then(Handle::get) {
                lightmaps.retain(|lightmap| *lightmap != chosen);
            } else if let Some(home) = other.get_parent().filter(|home| *home != parent || is_led_by_this) {
                lightmaps.retain(|lightmap| nodes::lineage(lightmap).all(|node| node != home));
            }
        }
        lightmaps.into_iter().next()
    }

    /// Whether the sky and the ambient light are its leader's. They are not if that is in another world.
    pub(super) fn leaves_environment(&self) -> bool {
        let world = |node: &Node| node.get_viewport()?.find_world_3d();
        self.chosen_leader.is_some()
            && self.leader().is_none_or(|leader| world(leader.upcast_ref()) == world(&self.base()))
    }

    pub(super) fn choose_leader(&mut self, leader: Option<Gd<Self>>) {
        let this = Handle::new(&self.to_gd());
        let mut above = leader.clone();
        while let Some(blender) = above {
            if Handle::new(&blender) == this {
                let name = leader.map(|leader| leader.get_name()).unwrap_or_default();
                let fix = "Choose a leader that does not follow this blender.";
                return report::error(&self.base(), format_args!("'{name}' cannot lead it: that makes a loop. {fix}"));
            }
            above = blender.bind().chosen_leader.and_then(Handle::get);
        }
        let chosen = leader.as_ref().map(Handle::new);
        if let Some(mut leader) = leader {
            let is_sibling = leader.get_parent() == self.base().get_parent();
            let mut leader = leader.bind_mut();
            leader.followers.retain(|follower| *follower != this && follower.get().is_some());
            leader.followers.push(this);
            if is_sibling {
                // It may have taken the LightmapGI beside them both.
                leader.output.forget_set_up();
                leader.queue_update();
            }
        }
        self.chosen_leader = chosen;
        self.locked_weights().forget_leader();
        self.queue_update();
    }

    /// The blenders that it leads directly.
    pub(super) fn followers(this: &Gd<Self>) -> Vec<Gd<Self>> {
        let listed = this.bind().followers.iter().filter_map(|follower| follower.get()).collect::<Vec<_>>();
        listed.into_iter().filter(|follower| follower.bind().chosen_leader == Some(Handle::new(this))).collect()
    }

    pub(super) fn locked_weights(&self) -> MutexGuard<'_, BlendWeights> {
        self.weights.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its weights, for the states that it and its leader have now. Those that are led may be of the last update.
    pub(super) fn matched_weights(&self) -> MutexGuard<'_, BlendWeights> {
        let mut weights = self.locked_weights();
        weights.refresh(&self.states, Inspection::Marked);
        match self.leader() {
            Some(leader) => weights.match_with(Some((leader.instance_id(), &leader.bind().matched_weights()))),
            None => weights.match_with(None),
        }
        weights
    }

    /// Its weights as they are now, with those of its leader taken in.
    pub(super) fn current_weights(&self) -> MutexGuard<'_, BlendWeights> {
        let Some(leader) = self.leader() else { return self.matched_weights() };
        let mut weights = self.locked_weights();
        weights.refresh(&self.states, Inspection::Marked);
        let bound = leader.bind();
        let mut leading = bound.current_weights();
        weights.match_with(Some((leader.instance_id(), &leading)));
        weights.follow(&leading.contributions());
        weights
    }

    /// The blender, property and value that show the state `key`, which may be about to be added. A lamp or door
    /// gets `weight`. It is `None` for a whole lighting that the leader lacks.
    pub(crate) fn showing_edit(
        this: &Gd<Self>,
        key: &str,
        kind: StateKind,
        weight: f32,
    ) -> Option<(Gd<Object>, StringName, Variant)> {
        let mut decider = this.clone();
        for leader in this.bind().leaders() {
            let states = leader.bind().state_infos();
            if states.iter().any(|state| state.key() == key && state.kind() == kind) {
                decider = leader;
            } else if kind == StateKind::Lighting && states.iter().any(|state| !state.is_additive) {
                return None;
            } else {
                break;
            }
        }
        if kind != StateKind::Lighting {
            return Some((decider.upcast(), format!("{WEIGHTS}{key}").as_str().into(), weight.to_variant()));
        }
        let states = decider.bind().state_infos();
        let index = states.iter().position(|state| state.key() == key).unwrap_or(states.len());
        Some((decider.upcast(), "blend".into(), position_of(&states, index).to_variant()))
    }
}
