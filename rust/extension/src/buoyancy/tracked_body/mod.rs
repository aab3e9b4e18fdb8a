//! One body that water acts on: what the scene knows of it, beside its `BuoyantBody`.

mod tick;

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::{PhysicsBody2D, PhysicsBody3D};
use godot::prelude::*;
use setpiece_buoyancy::{
    BuoyantBody, ContactEvent, Flooding, RigidBodyState, Splash, SplashDetector, Stirrer, WaterContacts,
};
use setpiece_physics::SleepTimer;
use smallvec::SmallVec;

pub use tick::TickContext;

use super::body::ScaledBody;
use super::floater::{FloaterHandle, FloaterSettings};
use super::hull::build::HullBuild;
use super::hull::{self, shapes::HullShapes};
use super::warnings::{NO_HOLD, drops_force};
use crate::util::nodes::Handle;
use crate::util::probe_light::ProbeLit;
use crate::util::report;
use crate::world::Dimension;
use crate::world::bodies::{BodyHandle, sleep};
use crate::world::waters::{WaterOwner, Wetness};

/// The seconds for which a body has to be calm. The engines cannot decide this: asleep, it would lose its buoyancy.
const TIME_BEFORE_SLEEP: f32 = 1.5;

/// What scripts have to be told once nothing is borrowed.
pub enum FloaterEvent {
    Signal { floater: Handle<Node>, name: &'static str, water: Option<Handle<Node>> },
    Splash { water: Rc<dyn WaterOwner>, body: Handle<Node>, splash: Splash },
}

/// Another effect's request to float a body.
#[derive(Clone, Copy)]
pub struct GroupRequest {
    /// The node that the user knows it by.
    pub owner: Handle<Node>,
    /// The density that it is to feign, or `None` to keep water off it.
    pub density: Option<f32>,
}

pub struct TrackedBody {
    /// The first one counts. With none and no request, only `auto_float` water acts on the body.
    pub floaters: SmallVec<[FloaterHandle; 1]>,
    pub request: Option<GroupRequest>,
    pub is_stale: bool,
    pub settings: FloaterSettings,
    /// Water that waits for the hull to be finished.
    pub pending_flooding: Option<Flooding>,
    /// Its next hull, while that is built in the background.
    pending_hull: Option<Rc<HullBuild>>,
    body: ScaledBody,
    sleep_timer: SleepTimer,
    splash_detector: SplashDetector,
    stirrer: Stirrer,
    /// Each water's owner is the node that the floater's signals name, if they name one.
    contacts: WaterContacts<Option<Handle<Node>>>,
    /// Its true mass over the one that it feigns.
    force_scale: f32,
    /// As it was last read.
    layers: u32,
    is_sleeping: bool,
    is_dynamic: bool,
    is_far: bool,
    is_swamped: bool,
    is_water_still: bool,
    /// Whether it has been changed or woken since it last got a force.
    is_disturbed: bool,
    /// A floater reports that as soon as it is ready.
    dropped_force_at_first: bool,
    _probe_lit: Option<ProbeLit>,
}

impl TrackedBody {
    /// `None` if the node is no physics body.
    pub fn new(node: &Gd<Node>, dimension: Dimension) -> Option<Self> {
        Some(Self {
            floaters: SmallVec::new(),
            request: None,
            is_stale: true,
            settings: FloaterSettings::default(),
            pending_flooding: None,
            pending_hull: None,
            body: ScaledBody { handle: BodyHandle::new(node)?, dimension },
            sleep_timer: SleepTimer::new(TIME_BEFORE_SLEEP),
            splash_detector: SplashDetector::default(),
            stirrer: Stirrer::default(),
            contacts: WaterContacts::default(),
            force_scale: 1.0,
            layers: 0,
            is_sleeping: false,
            is_dynamic: false,
            is_far: false,
            is_swamped: false,
            is_water_still: false,
            is_disturbed: false,
            dropped_force_at_first: drops_force(node),
            _probe_lit: node.clone().try_cast().ok().as_ref().map(ProbeLit::new),
        })
    }

    pub fn node(&self) -> Handle<Node> {
        self.body.handle.node
    }

    /// Whether all water acts on it, and not only that with `auto_float`.
    pub fn is_wanted(&self) -> bool {
        !self.floaters.is_empty() || self.request.is_some()
    }

    pub fn is_in_water(&self) -> bool {
        !self.contacts.is_empty()
    }

    /// Whether it floats freely, so that a character could shove it.
    pub fn takes_passengers(&self) -> bool {
        self.is_in_water() && self.is_dynamic && !self.body.handle.is_character() && self.request.is_none()
    }

    pub fn wetness(&self) -> Wetness {
        match (self.is_in_water(), self.is_water_still) {
            (false, _) => Wetness::Dry,
            (true, true) => Wetness::InStillWater,
            (true, false) => Wetness::InMovingWater,
        }
    }

    /// Takes a floater away, which thereby leaves the water. Returns the water in its boat.
    pub fn remove_floater(
        &mut self,
        floater: Handle<Node>,
        buoyant: &BuoyantBody,
        events: &mut Vec<FloaterEvent>,
    ) -> Option<Flooding> {
        let is_first = self.floaters.first().is_some_and(|first| first.node == floater);
        if is_first {
            self.wake();
            self.contacts.clear(|event| events.push(contact_signal(floater, event)));
        }
        self.floaters.retain(|other| other.node != floater);
        self.body.handle.override_mass(None);
        self.is_stale = true;
        if is_first { self.pending_flooding.take().or_else(|| buoyant.save_flooding()) } else { None }
    }

    /// Whether it has changed, or its hull has been finished, since it was read.
    #[inline]
    pub fn needs_reading(&self) -> bool {
        self.is_stale || self.pending_hull.as_ref().is_some_and(|build| build.is_finished())
    }

    /// Reads the floater and the shapes. Unless it `waits`, a large hull comes at a later reading.
    pub fn read(&mut self, buoyant: &mut BuoyantBody, waits: bool) {
        let Some(body) = self.node().get() else { return };
        let floater = self.floaters.first().and_then(|floater| Some((floater.read, floater.node.get()?)));
        let of_floater = floater.as_ref().and_then(|(read, node)| read(node.clone()));
        let Some((settings, shapes)) = of_floater.or_else(|| self.read_plain(&body)) else { return };
        // One build is finished before the next starts, so that a hull which is edited all the time still arrives.
        let build = match self.pending_hull.take() {
            Some(build) if !waits => build,
            _ => HullBuild::of(&shapes),
        };
        let hull = if waits || build.is_finished() {
            Arc::clone(build.wait())
        } else {
            self.pending_hull = Some(Rc::clone(&build));
            // The hull from before an edit is the better proxy.
            Arc::clone(if buoyant.hull().volume() > 0.0 { buoyant.hull() } else { build.current() })
        };
        if floater.is_none()
            && let Some(refusal) = build.refusal("Its concave shape")
        {
            report::warning_once(&body, "hull triangles", refusal);
        }
        let is_edited = !Arc::ptr_eq(&hull, buoyant.hull());
        if is_edited {
            buoyant.set_hull(hull);
        }
        // A script that waits for the hull may not have added all its shapes yet.
        let has_hold = !buoyant.hull().holds().is_empty();
        if self.pending_hull.is_none()
            && (has_hold || !waits)
            && let Some(flooding) = self.pending_flooding.take()
        {
            buoyant.restore_flooding(&flooding);
            self.is_swamped = buoyant.is_swamped();
            self.is_stale = true;
            if !has_hold && let Some((_, floater)) = &floater {
                report::warning_once(floater, NO_HOLD, NO_HOLD);
            }
        }
        self.settings = settings;
        buoyant.is_watertight = !settings.can_swamp;
        buoyant.tuning = settings.tuning;
        buoyant.id = self.node().key();
        let mass = settings.density * buoyant.hull().volume();
        let handle = &mut self.body.handle;
        handle.override_mass((mass.is_normal() && !handle.is_character()).then_some(mass));
        // An animation may be at work, so an edited body is read again in the next tick.
        if std::mem::replace(&mut self.is_stale, is_edited) || is_edited {
            self.wake();
        }
    }

    /// For a body with no floater.
    fn read_plain(&self, body: &Gd<Node>) -> Option<(FloaterSettings, HullShapes)> {
        let shapes = match_class! { body.clone(),
            body @ PhysicsBody2D => hull::two::of_body(&body),
            body @ PhysicsBody3D => hull::three::of_body(&body),
            _ => return None,
        };
        Some((
            FloaterSettings {
                enabled: self.request.is_none_or(|request| request.density.is_some()),
                ..FloaterSettings::default()
            },
            shapes,
        ))
    }

    /// The engine lets a body sleep on through a change of its weight. It answers only during a tick.
    pub fn check_weight(&mut self, buoyant: &BuoyantBody) {
        if self.sleep_timer.is_asleep()
            && self.is_in_water()
            && let Some(pose) = self.body.pose()
        {
            // It may have turned since it was measured, which is no shift of its centre of mass.
            let (old, mut new) = (&buoyant.state, RigidBodyState { pose: pose.pose, ..buoyant.state });
            let is_dynamic = self.read_state(&mut new, buoyant.hull().volume());
            let has_shifted = new.center_of_mass.distance(old.center_of_mass) > 1e-3 * buoyant.hull().radius();
            if is_dynamic && (new.inverse_mass != old.inverse_mass || has_shifted) {
                self.wake();
            }
        }
    }

    /// Returns false for a body that no force moves.
    #[inline]
    fn read_state(&mut self, state: &mut RigidBodyState, volume: f32) -> bool {
        let is_dynamic = self.body.read(state);
        self.force_scale = 1.0;
        if let Some(density) = self.request.and_then(|request| request.density)
            && let scale = (state.inverse_mass * density * volume).recip()
            && scale.is_normal()
            && self.floaters.is_empty()
        {
            state.inverse_mass *= scale;
            state.inverse_inertia *= scale;
            self.force_scale = scale;
        }
        is_dynamic
    }

    /// Has a sleeping body measured again, because it or the water changed.
    pub fn wake(&mut self) {
        self.is_disturbed = true;
        self.is_far = false;
        if self.sleep_timer.reset() && self.is_in_water() {
            self.body.handle.wake();
        }
    }

    /// Puts it to sleep if it is in water, whatever this tick finds.
    pub fn put_to_sleep(&mut self, buoyant: &mut BuoyantBody) {
        if self.is_in_water()
            && let Some(node) = self.node().get()
        {
            // Its last step would otherwise pass for one that it took asleep, with no buoyancy.
            buoyant.state.pose = self.body.pose().map_or(buoyant.state.pose, |pose| pose.pose);
            buoyant.is_active = false;
            buoyant.put_to_sleep();
            self.sleep_timer.sleep();
            self.body.handle.keep_awake(false);
            sleep::set(&node, true);
        }
    }
}

impl Drop for TrackedBody {
    fn drop(&mut self) {
        self.wake();
    }
}

fn contact_signal(floater: Handle<Node>, event: ContactEvent<Option<Handle<Node>>>) -> FloaterEvent {
    let (name, water) = match event {
        ContactEvent::Entered(None) => ("entered_root_water", None),
        ContactEvent::Exited(None) => ("exited_root_water", None),
        ContactEvent::Entered(water) => ("entered_water", water),
        ContactEvent::Exited(water) => ("exited_water", water),
    };
    FloaterEvent::Signal { floater, name, water }
}
