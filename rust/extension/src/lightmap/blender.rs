use std::sync::Mutex;

use godot::classes::notify::NodeNotification;
use godot::classes::{INode, LightmapGi};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};
use setpiece_lightmap::{BlendError, Contribution, StateInfo, position_of};

use super::gpu::GpuDevice;
use super::output::BlendOutput;
use super::renames::RenameTracker;
use super::scene::property::FollowKind;
use super::scene::{PendingWrites, environment, groups};
use super::state::{LightmapState, StateSettings, WEIGHTS};
use super::weights::BlendWeights;
use crate::util::nodes::{self, Handle};
use crate::util::report::{self, SetUp};

/// Blends between several bakes of one [LightmapGI], on the GPU.
///
/// Each state's weight is also a property, `weights/<state_name>`, for a Tween or an AnimationPlayer.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct LightmapBlender {
    /// The node whose light is blended. With none: the parent, else the first one under the parent that has no
    /// blender of its own. A blender that only leads others needs none.
    #[export]
    #[var(get, set)]
    lightmap: PhantomVar<Option<Gd<LightmapGi>>>,

    /// The bakes, in the order that [member blend] passes them.
    #[export]
    #[var(get, set)]
    pub(super) states: Array<Option<Gd<LightmapState>>>,

    /// The place along [member states]: 0 is the first, 1 the second, 0.5 half of each. Additive states are not counted.
    #[export(range = (0.0, 1.0, 0.001, or_greater))]
    #[var(get, set)]
    blend: PhantomVar<f32>,

    /// The blender whose weights this one takes, for the states that both have by name. It also has the sun and the sky.
    #[export]
    #[var(get, set)]
    leader: PhantomVar<Option<Gd<LightmapBlender>>>,

    /// Which of the states' captured values fade with the blend. Leave out what you animate yourself.
    #[export_group(name = "Following")]
    #[export(flags = (Lights = 1, Emission = 2, ReflectionProbes = 4, Environment = 8, Visibility = 16, Transforms = 32))]
    #[init(val = 63)]
    pub(super) follows: i64,

    /// How long after a change of light the reflection probes that update once are drawn again. With 0, never.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.5)]
    pub(super) reflection_interval: f32,

    /// The physics layers whose colliders cast shadows for [method get_light_at].
    #[export_group(name = "Light Queries")]
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    pub(super) shadow_collision_mask: i64,

    /// Where new bakes go. With none: a folder beside the scene, named after it.
    #[export_group(name = "Baking")]
    #[export(dir)]
    pub(super) bake_folder: GString,

    /// The values that no state holds, as they were at the last capture.
    #[export(storage)]
    pub(super) last_capture: VarDictionary,

    pub(super) chosen_lightmap: Option<Handle<LightmapGi>>,
    pub(super) chosen_leader: Option<Handle<LightmapBlender>>,
    /// The blenders that have chosen it as their leader. Some may have another by now.
    pub(super) followers: Vec<Handle<LightmapBlender>>,
    /// Getters bring them up to date too, on any thread.
    pub(super) weights: Mutex<BlendWeights>,
    pub(super) output: BlendOutput,
    /// What shows the blend again once the editor has saved the scene.
    after_saving: PendingWrites,
    pub(super) rename_tracker: RenameTracker,
    /// The warnings of stale bakes and uncaptured edits, as the editor last worked them out.
    pub(super) stale: Vec<String>,
    pub(super) is_update_queued: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for LightmapBlender {
    fn enter_tree(&mut self) {
        GpuDevice::compile_ahead();
        groups::claim(Handle::new(&self.to_gd().upcast()), &self.state_settings());
        self.queue_update();
    }

    #[func(gd_self)]
    fn exit_tree(this: Gd<Self>) {
        groups::claim(Handle::new(&this.clone().upcast()), &[]);
        Self::release(this);
    }

    fn process(&mut self, dt: f64) {
        if godot::init::is_main_thread() {
            self.advance(dt as f32);
        } else {
            // A threaded process group may not read the viewport or the nodes that follow the blend.
            nodes::later_from_any_thread(&self.to_gd(), move |mut this| this.bind_mut().advance(dt as f32));
        }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        let writes = match what {
            NodeNotification::EDITOR_PRE_SAVE => {
                let (own, shown) = self.output.driver.overrides.lift();
                self.after_saving = shown;
                own
            }
            NodeNotification::EDITOR_POST_SAVE => std::mem::take(&mut self.after_saving),
            _ => return,
        };
        let may_reenter = self.base_mut();
        let has_set_mesh = writes.apply();
        drop(may_reenter);
        if has_set_mesh {
            self.output.restore_meshes();
        }
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let weight = |state: StateInfo| {
            let range = if state.is_door { "0,1,0.001" } else { "0,1,0.001,or_greater" };
            let hint = PropertyHintInfo { hint: PropertyHint::RANGE, hint_string: range.into() };
            PropertyInfo::new_export::<f32>(&format!("{WEIGHTS}{}", state.key())).with_hint_info(hint)
        };
        let additive = self.state_infos().into_iter().filter(|state| state.is_additive);
        // They come after the other properties, whose last group has to be ended.
        [PropertyInfo::new_group("", "")].into_iter().chain(additive.map(weight)).collect()
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "blend" {
            let last = position_of(&self.state_infos(), self.states.len()) - 1.0;
            property.hint_info.hint_string = format!("0,{},0.001,or_greater", last.max(1.0)).as_str().into();
        }
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        property.begins_with(WEIGHTS).then(|| 1.0.to_variant())
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        let index = self.matched_weights().find_property(&self.states, &property)?.ok()?;
        Some(self.weight_at(index).to_variant())
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let mut weights = self.matched_weights();
        let Some(found) = weights.find_property(&self.states, &property) else { return false };
        let result = found.and_then(|index| {
            // Elastic tweens and cubic animation keys overshoot their ends.
            let weight = match value.try_to_relaxed().unwrap_or(f32::NAN) {
                weight if weight > -1.0 && weight < 0.0 => 0.0,
                weight if weight > 1.0 && weight < 2.0 && weights.controls.states()[index].is_door => 1.0,
                weight => weight,
            };
            self.set_weight_at(&mut weights, index, weight)
        });
        drop(weights);
        self.show_or_report(result);
        true
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[godot_api]
impl LightmapBlender {
    /// The bits of [member follows].
    #[constant]
    const FOLLOW_LIGHTS: i64 = FollowKind::Lights as i64;
    #[constant]
    const FOLLOW_EMISSION: i64 = FollowKind::Emission as i64;
    #[constant]
    const FOLLOW_REFLECTION_PROBES: i64 = FollowKind::ReflectionProbes as i64;
    #[constant]
    const FOLLOW_ENVIRONMENT: i64 = FollowKind::Environment as i64;
    #[constant]
    const FOLLOW_VISIBILITY: i64 = FollowKind::Visibility as i64;
    #[constant]
    const FOLLOW_TRANSFORMS: i64 = FollowKind::Transforms as i64;

    /// A [method transition_to] has reached its state.
    #[signal]
    fn transition_finished();

    /// [method bake_all_states] is about to bake a state, maybe with others. `done` of `count` bakes are behind it.
    #[signal]
    fn bake_progressed(state_name: StringName, done: i64, count: i64);

    /// Gives each state a weight of its own. Light adds, so they may have any sum. They hold until
    /// [member blend] is set or a transition starts; those of additive states hold even then.
    #[func]
    fn set_weights(&mut self, weights: PackedFloat32Array) {
        let mut own = self.matched_weights();
        let is_led = (0..own.controls.states().len()).any(|index| own.is_state_led(index));
        let result = self.refuse_if(is_led, "set_weights").and_then(|()| own.controls.set_weights(weights.to_vec()));
        drop(own);
        self.show_or_report(result);
    }

    /// The weight of each state.
    #[func]
    fn get_weights(&self) -> PackedFloat32Array {
        self.current_weights().controls.weights().into()
    }

    /// Sets one state's weight, which for a door is from 0, shut, to 1, open.
    /// For an additive state, [member blend] and a transition go on undisturbed.
    #[func]
    fn set_weight(&mut self, state_name: StringName, weight: f32) {
        let mut weights = self.matched_weights();
        let found = weights.find(&self.states, &state_name);
        let result = found.and_then(|index| self.set_weight_at(&mut weights, index, weight));
        drop(weights);
        self.show_or_report(result);
    }

    /// One state's weight.
    #[func]
    fn get_weight(&self, state_name: StringName) -> f32 {
        let found = self.matched_weights().find(&self.states, &state_name);
        found.inspect_err(|fault| report::error(&self.base(), fault)).map_or(0.0, |index| self.weight_at(index))
    }

    /// Fades from the present light to the named state, through no other, and then sets [member blend] to it.
    /// Additive states keep their weights.
    #[func]
    fn transition_to(&mut self, state_name: StringName, seconds: f32) {
        let mut weights = self.matched_weights();
        let result = self
            .refuse_if(weights.are_lightings_led(), "transition_to")
            .and_then(|()| weights.find(&self.states, &state_name))
            .and_then(|index| weights.controls.transition_to(index, seconds));
        drop(weights);
        if let Err(fault) = result {
            report::error(&self.base(), fault);
        } else if seconds < 0.0 {
            let message = format_args!("`transition_to` got {seconds} seconds, so it takes none. Give a time from 0.");
            report::warning_once(&self.base(), "transition time", message);
        }
    }

    /// Whether the blend is shown. A large level, and the first one of a game, take some frames to set up,
    /// in which the whole lighting with the most weight is shown alone.
    #[func]
    fn is_set_up(&self) -> bool {
        let revision = self.matched_weights().revision();
        !self.is_out_of_date(revision) && !self.output.is_setting_up()
    }

    /// The blended ambient colour.
    #[func]
    fn get_ambient_color(&self) -> Color {
        self.ambient().0
    }

    /// The blended ambient energy.
    #[func]
    fn get_ambient_energy(&self) -> f32 {
        self.ambient().1
    }

    #[func]
    fn get_blend(&self) -> f32 {
        self.locked_weights().controls.position()
    }

    #[func]
    fn set_blend(&mut self, blend: f32) {
        let mut weights = self.matched_weights();
        let result =
            self.refuse_if(weights.are_lightings_led(), "blend").and_then(|()| weights.controls.set_position(blend));
        drop(weights);
        if result != Ok(false) {
            self.show_or_report(result.map(drop));
        }
    }

    #[func]
    fn set_reflection_interval(&mut self, seconds: f32) {
        report::set_in_range(
            &self.to_gd(),
            "reflection_interval",
            &mut self.reflection_interval,
            seconds,
            0.0..=3600.0,
        );
    }

    // The caller may edit the array in place.
    #[func]
    fn get_states(&self) -> Array<Option<Gd<LightmapState>>> {
        self.locked_weights().list.mark_array();
        self.states.clone()
    }

    #[func]
    fn set_states(&mut self, states: Array<Option<Gd<LightmapState>>>) {
        self.locked_weights().list.mark_array();
        self.states = states;
    }

    #[func]
    fn get_leader(&self) -> Option<Gd<LightmapBlender>> {
        self.chosen_leader?.get()
    }

    #[func]
    fn set_leader(&mut self, leader: Option<Gd<LightmapBlender>>) {
        self.choose_leader(leader);
    }

    #[func]
    fn get_lightmap(&self) -> Option<Gd<LightmapGi>> {
        self.chosen_lightmap?.get()
    }

    #[func]
    fn set_lightmap(&mut self, lightmap: Option<Gd<LightmapGi>>) {
        self.chosen_lightmap = lightmap.as_ref().map(Handle::new);
        self.output.forget_set_up();
        self.queue_update();
    }
}

impl LightmapBlender {
    pub fn state_settings(&self) -> Vec<StateSettings> {
        self.states.iter_shared().enumerate().map(|(index, state)| StateSettings::read(index, state.as_ref())).collect()
    }

    /// Puts the scene back as the user has it, until the next update.
    pub fn release(mut this: Gd<Self>) {
        let writes = this.bind_mut().output.release();
        Self::apply(&this, writes);
    }

    /// The blender must not be bound, since the writes run signal handlers.
    pub(super) fn apply(this: &Gd<Self>, writes: PendingWrites) {
        if writes.apply() && this.is_instance_valid() {
            this.bind().output.restore_meshes();
        }
    }

    /// For the editor to call when the user may have edited a material, the environment or the tree.
    pub fn show_edits(&mut self) {
        if self.follow_renames() {
            self.output.forget_set_up();
        }
        self.output.driver.show_all_again();
        self.queue_update();
    }

    pub fn state_infos(&self) -> Vec<StateInfo> {
        self.matched_weights().controls.states().to_vec()
    }

    /// Each state's weight and gain as they are now.
    pub(super) fn contributions(&self) -> Vec<Contribution> {
        self.current_weights().contributions()
    }

    fn ambient(&self) -> (Color, f32) {
        let mut weights = self.current_weights();
        let contributions = weights.contributions();
        environment::blend_ambient(weights.list.settings(), &contributions)
    }

    fn weight_at(&self, index: usize) -> f32 {
        let is_led = self.locked_weights().is_state_led(index);
        if is_led { self.current_weights() } else { self.locked_weights() }.controls.weight(index)
    }

    fn set_weight_at(&self, weights: &mut BlendWeights, index: usize, weight: f32) -> Result<(), BlendError> {
        if weights.is_state_led(index) {
            self.refuse_if(true, &format!("{WEIGHTS}{}", weights.controls.states()[index].key()))?;
        }
        weights.controls.set_weight(index, weight)
    }

    /// Out of the tree it may be a copy that is still getting its properties, and then nothing is refused.
    fn refuse_if(&self, is_led: bool, what: &str) -> Result<(), BlendError> {
        if is_led && self.base().is_inside_tree() { Err(BlendError::Led(what.into())) } else { Ok(()) }
    }

    fn show_or_report(&mut self, result: Result<(), BlendError>) {
        match result {
            Ok(()) => self.queue_update(),
            Err(fault) => report::error(&self.base(), fault),
        }
    }
}

impl SetUp for LightmapBlender {
    fn faults(&self) -> Vec<String> {
        self.output.faults().chain(&self.stale).cloned().collect()
    }
}
