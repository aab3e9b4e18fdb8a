//! What a 2D and a 3D volume share: their water body, and how it follows the node.

use std::rc::Rc;

use glam::Vec3A;
use godot::obj::WithBaseField;
use godot::prelude::*;
use setpiece_buoyancy::Splash;
use setpiece_water::{Activity, PlungeJet, Plunges, VolumeMotion, VolumeSettings, Wakes, WaterBody, WaveClock, Waves};

use super::checks::{self, Ignored};
use super::clock;
use super::volumes::{ScheduledVolume, Volumes};
use super::wave_set::WaveSet;
use crate::util::nodes::Handle;
use crate::util::report::SetUp;
use crate::world::World;
use crate::world::waters::{Buoyancy, WaterEntry, WaterHandle, WaterOwner, Waters, buoyancy_of};

/// All that a volume keeps beside its properties. It outlasts leaving the tree.
pub struct VolumeState {
    pub water: WaterHandle,
    pub clock: WaveClock,
    motion: VolumeMotion,
    /// While it is in the tree.
    volumes: Option<Rc<Volumes>>,
    pub buoyancy: Option<Rc<dyn Buoyancy>>,
}

/// A node that owns a water body.
pub trait Volume: SetUp + WithBaseField {
    fn state(&self) -> &VolumeState;
    fn state_mut(&mut self) -> &mut VolumeState;
    fn settings(&self) -> VolumeSettings;
    fn wave_set(&self) -> Option<&Gd<WaveSet>>;
    /// Its `collision_mask` and its `auto_float`.
    fn filter(&self) -> (u32, bool);
    fn fill_mut(&mut self) -> &mut f32;
    /// Whether it has a path or a spillway.
    fn follows_other_nodes(&self) -> bool;
    /// The properties of its own kind that have no effect.
    fn ignored(&self) -> impl Iterator<Item = Ignored>;
    /// Returns whether it is in sight.
    fn draw(&mut self) -> bool;
    fn splash(this: Gd<Self>, body: Handle<Node>, splash: &Splash);

    /// Keeps up with the ground in and round it.
    fn follow_ground(&mut self) {}

    /// Adds, moves or removes the fall at the end of a river.
    fn follow_mouth(_this: Gd<Self>, _settings: &VolumeSettings) {}

    fn heights(_this: &Gd<Self>, _points: &[Vec3A]) -> Vec<f32> {
        Vec::new()
    }

    /// Puts its water into the world that it is now in.
    fn enter_world(&mut self) {
        let is_migrating = self.is_in_world();
        self.state().buoyancy.iter().for_each(|old| old.rescan());
        self.exit_world();
        let (this, node) = (Rc::new(Handle::new(&self.to_gd())), self.to_gd().upcast::<Node>());
        let Some(world) = World::of(&node) else { return };
        let (state, volumes) = (self.state_mut(), world.system(Volumes::default));
        let (node, owner) = (Handle::new(&node), Rc::clone(&this));
        let entry = WaterEntry { node, mask: 0, auto_float: false, is_pool: false, reservoir: None, owner };
        state.water.join(Waters::of(&world), entry);
        volumes.0.lock().insert(state.water.id(), this);
        state.volumes = Some(volumes);
        state.buoyancy = buoyancy_of(&world);
        if is_migrating && let Some(new) = &state.buoyancy {
            new.rescan();
        }
        self.follow_process_mode();
        self.note_filter();
        self.update_water(|_| {});
    }

    fn exit_world(&mut self) {
        let state = self.state_mut();
        if let Some(volumes) = state.volumes.take() {
            volumes.0.lock().remove(state.water.id());
        }
        state.water.leave();
        state.water.modify(|water| water.set_layer::<Plunges>(None));
        state.clock.set_running(false);
        state.motion = VolumeMotion::default();
        state.buoyancy = None;
    }

    fn is_in_world(&self) -> bool {
        self.state().volumes.is_some()
    }

    /// Its waves and ripples stop while it cannot process.
    fn follow_process_mode(&mut self) {
        let is_running = self.is_in_world() && self.to_gd().upcast_ref::<Node>().can_process();
        self.state_mut().clock.set_running(is_running);
    }

    /// For when a property or the transform has been set.
    fn note_change(&self) {
        if let Some(volumes) = &self.state().volumes {
            self.update_water(|_| {});
            volumes.0.lock().wake(self.state().water.id());
        }
    }

    /// For when [`Self::filter`] has been set.
    fn note_filter(&self) {
        let (mask, auto_float) = self.filter();
        self.state().water.modify_entry(|entry| {
            let is_changed = (entry.mask, entry.auto_float) != (mask, auto_float);
            entry.mask = mask;
            entry.auto_float = auto_float;
            is_changed
        });
    }

    /// Brings its water up to date with the node, and then hands it to `action`.
    fn update_water<R>(&self, action: impl FnOnce(&mut WaterBody) -> R) -> R {
        self.state().apply(self.settings(), action)
    }

    /// A closure that has it drawn, for when it comes into sight.
    fn waker(&self) -> impl Fn() + use<Self> {
        let this = Handle::new(&self.to_gd());
        move || this.get().iter().for_each(|this| this.bind().note_change())
    }

    /// All that has no effect, of its own properties and of its waves.
    fn all_ignored(&self) -> impl Iterator<Item = Ignored> {
        let choppiness = self.state().water.read(|water| water.layer().map(Waves::choppiness));
        self.ignored().chain(checks::ignored_of_waves(self.wave_set(), choppiness))
    }
}

impl Default for VolumeState {
    fn default() -> Self {
        let (water, motion) = Default::default();
        Self { water, clock: WaveClock::new(clock::now), motion, volumes: None, buoyancy: None }
    }
}

impl VolumeState {
    /// Hands `action` the water's wakes, and has them stepped if it leaves any. They stand still with its clock.
    pub fn edit_wakes(&self, action: impl FnOnce(&mut Wakes)) {
        let has_wakes = self.clock.is_running()
            && self.water.modify(|water| {
                if let Some(wakes) = water.layer_mut() {
                    action(wakes);
                }
                water.has_wakes()
            });
        if let Some(volumes) = self.volumes.as_ref().filter(|_| has_wakes) {
            volumes.0.lock().wake(self.water.id());
        }
    }

    /// Gives the water those settings, and then hands it to `action`. The list of waters is locked meanwhile.
    pub fn apply<R>(&self, settings: VolumeSettings, action: impl FnOnce(&mut WaterBody) -> R) -> R {
        let reservoir = self.motion.reservoir(&settings);
        self.water.modify_entry(|entry| std::mem::replace(&mut entry.reservoir, reservoir) != reservoir);
        self.water.modify(|water| {
            if self.motion.apply(settings, water)
                && let Some(waters) = self.water.waters()
            {
                waters.note_jump();
            }
            action(water)
        })
    }
}

impl<T: Volume> ScheduledVolume for Handle<T> {
    fn step(&self, dt: f32) -> Activity {
        let Some(mut this) = self.get() else { return Activity::Idle };
        let node = this.clone().upcast::<Node>();
        this.bind_mut().follow_ground();
        let settings = this.bind().settings();
        T::follow_mouth(this.clone(), &settings);
        if !this.is_instance_valid() {
            return Activity::Idle;
        }
        let mut volume = this.bind_mut();
        let state = volume.state_mut();
        if dt > 0.0 {
            state.motion.follow(&settings, dt);
            if state.clock.is_running() {
                state.water.modify(|water| water.step(dt));
            }
        }
        let (is_moving, has_wakes) = state.apply(settings, |water| (water.is_moving(), water.has_wakes()));
        if let Some(waters) = state.water.waters().filter(|_| has_wakes) {
            waters.note_stirred(state.water.id());
        }
        let is_moving = is_moving || has_wakes || dt == 0.0 || !state.motion.velocity.is_at_rest();
        checks::warn_of_ignored(&node, volume.all_ignored());
        // A script may edit a `WaveSet`'s list with no signal.
        match (is_moving, volume.follows_other_nodes() || volume.wave_set().is_some()) {
            (true, _) => Activity::Moving,
            (false, true) => Activity::Polled,
            (false, false) => Activity::Idle,
        }
    }

    fn draw(&self) -> bool {
        self.get().is_some_and(|mut volume| volume.bind_mut().draw())
    }
}

impl<T: Volume> WaterOwner for Handle<T> {
    fn splash(&self, body: Handle<Node>, splash: &Splash) {
        if let Some(volume) = self.get() {
            T::splash(volume, body, splash);
        }
    }

    fn edit_wakes(&self, action: &mut dyn FnMut(&mut Wakes)) {
        self.get().iter().for_each(|volume| volume.bind().state().edit_wakes(&mut *action));
    }

    fn heights(&self, points: &[Vec3A]) -> Vec<f32> {
        self.get().map_or(Vec::new(), |volume| T::heights(&volume, points))
    }

    fn pour(&self, poured: f64) {
        let Some(mut volume) = self.get() else { return };
        let mut volume = volume.bind_mut();
        let settings = volume.settings();
        *volume.fill_mut() = volume.state_mut().motion.pour(&settings, poured);
        volume.note_change();
    }

    fn set_plunges(&self, jets: &[PlungeJet]) {
        let Some(volume) = self.get() else { return };
        let volume = volume.bind();
        let water = &volume.state().water;
        if volume.is_in_world() && water.read(|water| water.layer::<Plunges>().map_or(&[][..], |old| &old.jets) != jets)
        {
            water.modify(|water| water.set_layer(Plunges::new(jets, water.layer())));
            volume.note_change();
        }
    }
}
