//! A blender's work in each frame: it notices what has changed, and shows it once before the frame is drawn.

use godot::prelude::*;

use super::bake_lock;
use super::blender::LightmapBlender;
use super::output::BlendSource;
use super::scene::property::FollowKind;
use super::state::{Inspection, StateSettings};
use crate::util::monitor::{self, Effect};
use crate::util::{nodes, report};

impl LightmapBlender {
    /// One frame's work, on the main thread.
    pub(super) fn advance(&mut self, dt: f32) {
        let _timed = monitor::time(Effect::Lighting);
        self.output.driver.reflections.advance(dt, self.reflection_interval);
        let mut weights = self.locked_weights();
        weights.refresh(&self.states, Inspection::Frame);
        let (is_fading, revision) = (weights.controls.is_in_transition(), weights.revision());
        let has_finished = weights.controls.advance(dt);
        let has_new_gains = !self.output.has_gains(weights.list.gains());
        drop(weights);
        if is_fading || has_new_gains || self.is_out_of_date(revision) {
            self.queue_update();
        }
        if has_finished {
            // After the update queued above, so that handlers find the state in place.
            nodes::later(&self.to_gd(), |mut this| {
                this.emit_signal("transition_finished", &[]);
            });
        }
    }

    /// However often the weights change in a frame, the atlas is mixed once, before it is drawn.
    pub(super) fn queue_update(&mut self) {
        if !self.is_update_queued && self.base().is_inside_tree() {
            self.is_update_queued = true;
            nodes::later_from_any_thread(&self.to_gd(), Self::update);
        }
    }

    pub(super) fn is_out_of_date(&self, revision: u64) -> bool {
        let has_found_lightmap = || nodes::in_editor() && self.require_lightmap().is_ok();
        !self.output.is_set_up_for(&self.base(), revision, self.follows as u32, has_found_lightmap)
    }

    fn update(mut this: Gd<Self>) {
        let _timed = monitor::time(Effect::Lighting);
        let node = this.clone().upcast::<Node>();
        let mut blender = this.bind_mut();
        blender.is_update_queued = false;
        if !node.is_inside_tree() || bake_lock::is_running() {
            return;
        }
        let revision = blender.matched_weights().revision();
        let lamps_before = blender.is_out_of_date(revision).then(|| blender.output.lamp_keys());
        if lamps_before.is_some() {
            if nodes::in_editor() {
                blender.follow_renames();
            }
            let source = blender.source();
            blender.output.set_up(&node, source);
        }
        let mut weights = blender.current_weights();
        let (position, contributions) = (weights.controls.check_position(), weights.contributions());
        let gains = weights.list.gains().to_vec();
        drop(weights);
        if let Err(fault) = position {
            report::warning_once(&node, "blend", fault);
        }
        let writes = blender.output.show(&node, contributions, gains);
        if blender.output.is_setting_up() {
            // Not from `process`, since a game may load its level while it is paused.
            nodes::next_frame(&node, |blender| blender.cast::<Self>().bind_mut().queue_update());
        }
        let has_new_lamps = lamps_before.as_ref().map(|before| *before != blender.output.lamp_keys());
        drop(blender);
        if let Some(has_new_lamps) = has_new_lamps
            && nodes::in_editor()
        {
            this.update_configuration_warnings();
            if has_new_lamps {
                this.notify_property_list_changed();
            }
        }
        let followers = Self::followers(&this);
        Self::apply(&this, writes);
        // The writes run signal handlers, which may free any blender.
        followers.into_iter().filter(Gd::is_instance_valid).for_each(Self::update);
    }

    /// Reads all that the output is set up from.
    fn source(&self) -> BlendSource {
        self.locked_weights().refresh(&self.states, Inspection::Full);
        let weights = self.matched_weights();
        let (revision, warnings) = (weights.revision(), weights.leader_warnings());
        let mut states = weights.list.settings().to_vec();
        drop(weights);
        let mut left_out = 0;
        if self.leaves_environment() {
            states.iter_mut().for_each(StateSettings::clear_ambient);
            left_out = FollowKind::Environment as u32;
        }
        let lightmap = self.require_lightmap();
        let root = self.root_for(lightmap.as_ref().ok());
        BlendSource { lightmap, root, states, revision, follows: self.follows as u32, left_out, warnings }
    }
}
