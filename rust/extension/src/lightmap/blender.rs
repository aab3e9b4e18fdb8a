use glam::Vec3;
use godot::classes::notify::NodeNotification;
use godot::classes::{INode, LightmapGi, RenderingServer};
use godot::prelude::*;
use setpiece_lightmap::{Transition, weights_along};

use super::ambient::{self, Ambient};
use super::bake::Bake;
use super::groups::{self, Groups};
use super::stand_in::StandIn;
use super::state::{LightmapState, StateSettings};
use crate::nodes::{self, Handle};
use crate::report::{self, SetUp};

/// Far below where a half-float atlas would overflow.
const HEAVIEST_WEIGHT: f32 = 1000.0;

/// Blends between several bakes of one [LightmapGI], on the GPU.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct LightmapBlender {
    /// The node whose light is blended. With none: the parent, else the first one under the parent.
    #[export]
    #[var(get, set)]
    lightmap: PhantomVar<Option<Gd<LightmapGi>>>,

    /// The bakes, in the order that [member blend] passes them.
    #[export]
    states: Array<Option<Gd<LightmapState>>>,

    /// The place along [member states]: 0 is the first, 1 the second, 0.5 half of each.
    #[export(range = (0.0, 1.0, 0.001, or_greater))]
    #[var(set)]
    blend: f32,

    chosen_lightmap: Option<Handle<LightmapGi>>,
    /// Weights that were set directly or by a transition, in place of `blend`'s.
    free_weights: Option<Vec<f32>>,
    transition: Option<Transition>,
    /// What the lighting was last set up from.
    seen: Option<(Option<Handle<LightmapGi>>, Vec<StateSettings>)>,
    /// The states' tints and energies, as last shown.
    shown_gains: Vec<Vec3>,
    stand_in: Option<StandIn>,
    ambient: Option<Ambient>,
    groups: Groups,
    last_fault: Option<String>,
    is_update_queued: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for LightmapBlender {
    fn enter_tree(&mut self) {
        groups::claim(self.handle(), &self.state_settings());
        self.queue_update();
    }

    #[func(gd_self)]
    fn exit_tree(mut this: Gd<Self>) {
        let mut blender = this.bind_mut();
        groups::claim(blender.handle(), &[]);
        (blender.stand_in, blender.ambient, blender.seen) = (None, None, None);
        let switches = blender.groups.release();
        drop(blender);
        groups::apply(switches);
    }

    fn process(&mut self, seconds: f64) {
        if self.transition.is_some() || self.is_out_of_date() || !self.gains().eq(self.shown_gains.iter().copied()) {
            self.queue_update();
        }
        let Some(transition) = &mut self.transition else { return };
        self.free_weights = Some(transition.advance(seconds as f32));
        if let Some(finished) = self.transition.take_if(|transition| transition.is_finished()) {
            (self.blend, self.free_weights) = (finished.target as f32, None);
            // After the update queued above, so that handlers find the state in place.
            nodes::later(&self.to_gd(), |mut this| {
                this.emit_signal("transition_finished", &[]);
            });
        }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::EDITOR_PRE_SAVE => {
                let switches = self.groups.release();
                let _may_reenter = self.base_mut();
                groups::apply(switches);
            }
            NodeNotification::EDITOR_POST_SAVE => self.queue_update(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[godot_api]
impl LightmapBlender {
    /// A [method transition_to] has reached its state.
    #[signal]
    fn transition_finished();

    /// Gives each state a weight of its own. Light adds, so they may have any sum. They hold until
    /// [member blend] is set or a transition starts.
    #[func]
    fn set_weights(&mut self, weights: PackedFloat32Array) {
        let states = self.state_settings();
        let bad = weights.as_slice().iter().position(|weight| !(0.0..=HEAVIEST_WEIGHT).contains(weight));
        if weights.len() != states.len() {
            let (given, needed) = (weights.len(), states.len());
            report::error(
                &self.base(),
                format_args!("`set_weights` got {given} weights for {needed} states. Give one for each."),
            );
        } else if let Some(index) = bad {
            let (state, weight) = (states[index].label(index), weights[index]);
            report::error(
                &self.base(),
                format_args!("{state} cannot have the weight {weight}. Give one from 0 to {HEAVIEST_WEIGHT}."),
            );
        } else {
            (self.free_weights, self.transition) = (Some(weights.to_vec()), None);
            self.queue_update();
        }
    }

    /// The weight of each state.
    #[func]
    fn get_weights(&self) -> PackedFloat32Array {
        self.weights().into()
    }

    /// Fades from the present light to the named state, through no other, and then sets [member blend] to it.
    #[func]
    fn transition_to(&mut self, state_name: StringName, seconds: f32) {
        let names: Vec<String> = self.state_settings().iter().map(|state| state.name.to_string()).collect();
        let Some(target) = names.iter().position(|name| state_name == name.as_str()) else {
            return report::error(
                &self.base(),
                format_args!("There is no state '{state_name}'. Use one of {names:?}."),
            );
        };
        if report::require_finite(&self.base(), "seconds", seconds.is_finite()) {
            self.transition = Some(Transition::new(self.weights(), target, seconds));
        }
    }

    /// The blended ambient colour.
    #[func]
    fn get_ambient_color(&self) -> Color {
        ambient::blend(&self.state_settings(), &self.shares()).0
    }

    /// The blended ambient energy.
    #[func]
    fn get_ambient_energy(&self) -> f32 {
        ambient::blend(&self.state_settings(), &self.shares()).1
    }

    #[func]
    fn set_blend(&mut self, blend: f32) {
        let changes = blend != self.blend || self.free_weights.is_some() || self.transition.is_some();
        if report::require_finite(&self.base(), "blend", blend.is_finite()) && changes {
            (self.blend, self.free_weights, self.transition) = (blend, None, None);
            self.queue_update();
        }
    }

    #[func]
    fn get_lightmap(&self) -> Option<Gd<LightmapGi>> {
        self.chosen_lightmap?.get()
    }

    #[func]
    fn set_lightmap(&mut self, lightmap: Option<Gd<LightmapGi>>) {
        (self.chosen_lightmap, self.seen) = (lightmap.as_ref().map(Handle::new), None);
        self.queue_update();
    }

    fn handle(&self) -> Handle<Node> {
        Handle::new(&self.to_gd().upcast())
    }

    fn find_lightmap(&self) -> Option<Gd<LightmapGi>> {
        self.get_lightmap().or_else(|| nodes::nearby(&self.base()))
    }

    fn state_settings(&self) -> Vec<StateSettings> {
        self.states.iter_shared().map(|state| state.map(|state| state.bind().settings()).unwrap_or_default()).collect()
    }

    fn weights(&self) -> Vec<f32> {
        let free = self.free_weights.clone().filter(|weights| weights.len() == self.states.len());
        free.unwrap_or_else(|| weights_along(self.blend, self.states.len()))
    }

    fn gains(&self) -> impl Iterator<Item = Vec3> {
        self.states.iter_shared().map(|state| state.map_or(Vec3::ONE, |state| state.bind().gain()))
    }

    /// How much of each state's red, green and blue light is shown.
    fn shares(&self) -> Vec<Vec3> {
        self.gains().zip(self.weights()).map(|(gain, weight)| gain * weight).collect()
    }

    /// The check made each frame. Neither an array, a state nor a LightmapGI signals its edits.
    fn is_out_of_date(&self) -> bool {
        let Some((lightmap, states)) = &self.seen else { return true };
        let lost_lightmap = match (lightmap.map(Handle::get), &self.stand_in) {
            (Some(Some(node)), Some(stand_in)) => !stand_in.is_shown_by(&node),
            (Some(node), _) => node.is_none(),
            (None, _) => nodes::in_editor() && self.find_lightmap().is_some(),
        };
        let lost_environment =
            |ambient: &Ambient| ambient::environment_of(&self.base()).as_ref() != Some(&ambient.environment);
        lost_lightmap || *states != self.state_settings() || self.ambient.as_ref().is_some_and(lost_environment)
    }

    /// However often the weights change in a frame, the atlas is mixed once, before it is drawn.
    fn queue_update(&mut self) {
        if self.base().is_inside_tree() && !std::mem::replace(&mut self.is_update_queued, true) {
            nodes::later(&self.to_gd(), |mut this| {
                let switches = this.bind_mut().update();
                groups::apply(switches);
            });
        }
    }

    fn update(&mut self) -> Vec<groups::Switch> {
        self.is_update_queued = false;
        if !self.base().is_inside_tree() {
            return Vec::new();
        }
        let (states, weights, shares) = (self.state_settings(), self.weights(), self.shares());
        self.shown_gains = self.gains().collect();
        if self.is_out_of_date() {
            self.set_up(&states);
        }
        // With a fault, the last good lighting stays.
        if let Some(stand_in) = self.stand_in.as_mut().filter(|_| self.last_fault.is_none()) {
            stand_in.show(&shares);
        }
        if let Some(ambient) = &self.ambient {
            ambient.show(ambient::blend(&states, &shares));
        }
        self.groups.switches(&self.to_gd().upcast(), &states, &weights)
    }

    fn set_up(&mut self, states: &[StateSettings]) {
        groups::claim(self.handle(), states);
        self.ambient = None;
        if states.iter().any(|state| state.ambient.truncate() != Vec3::ZERO) {
            self.ambient = Ambient::new(&self.base());
        }

        let lightmap = self.find_lightmap();
        let same_bakes = |(_, old): (_, Vec<StateSettings>)| {
            old.iter().map(|s| &s.light_data).eq(states.iter().map(|s| &s.light_data))
        };
        let bakes_are_unchanged =
            self.seen.replace((lightmap.as_ref().map(Handle::new), states.to_vec())).is_some_and(same_bakes);
        self.stand_in.take_if(|stand_in| lightmap.as_ref().is_none_or(|node| !stand_in.is_shown_by(node)));
        if bakes_are_unchanged && self.stand_in.is_some() {
            return;
        }
        let previous_fault = self.last_fault.take();
        match self.read_bakes() {
            Ok((mut node, bakes)) => self.stand_in = Some(StandIn::new(&mut node, bakes)),
            Err(fault) => self.last_fault = Some(fault),
        }
        if nodes::in_editor() {
            self.base_mut().update_configuration_warnings();
        } else if let Some(fault) = self.last_fault.as_ref().filter(|_| self.last_fault != previous_fault) {
            report::error(&self.base(), fault);
        }
    }

    fn read_bakes(&self) -> Result<(Gd<LightmapGi>, Vec<Bake>), String> {
        let node = self.find_lightmap().ok_or("It has no LightmapGI. Set `lightmap`, or put this node under one.")?;
        let bakes = Bake::of_states(&self.state_settings(), &node)?;
        Ok((node, bakes))
    }
}

impl SetUp for LightmapBlender {
    fn faults(&self) -> Vec<String> {
        let switches = "The Compatibility renderer shows the state with the most weight, and does not fade. Use Forward+ or Mobile to blend.";
        let cannot_blend = RenderingServer::singleton().get_rendering_device().is_none().then(|| switches.to_owned());
        self.read_bakes().err().into_iter().chain(cannot_blend).collect()
    }
}
