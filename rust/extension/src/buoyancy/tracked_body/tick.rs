//! A body's part of each tick: reading its state before the solve, and its force, sleep and signals after.

use std::collections::BTreeSet;
use std::rc::Rc;

use glam::Vec3A;
use setpiece_buoyancy::{BuoyantBody, ContactEvent, RigidBodyState, SWIMMER, SpatialVector};
use setpiece_physics::Tick;
use setpiece_water::{Stir, Wakes, WaterBody, WaterId};

use super::{FloaterEvent, TrackedBody, contact_signal};
use crate::buoyancy::warnings::{self, MaskWarnings};
use crate::world::Dimension;
use crate::world::waters::WaterList;

/// A body that only `auto_float` acts on is looked at once in so many ticks while it is far from water.
const TICKS_BETWEEN_FAR_CHECKS: u64 = 8;
/// Bodies up to this speed, in m/s, are known before they get wet.
const MAX_APPROACH_SPEED: f32 = 50.0;

/// What is the same for all bodies in a tick.
pub struct TickContext<'a> {
    pub waters: &'a WaterList,
    /// The waters that came, went or changed since the last tick.
    pub changed: &'a BTreeSet<WaterId>,
    /// Those that have wakes, or dry spaces that have changed.
    pub stirred: &'a [&'a WaterBody],
    pub tick: Tick,
}

impl TrackedBody {
    /// Reads the body's state, unless it is asleep or far from water. Returns whether it did.
    #[inline]
    pub fn gather(&mut self, buoyant: &mut BuoyantBody, context: &TickContext, masks: &mut MaskWarnings) -> bool {
        let (waters, dt) = (context.waters, context.tick.dt);
        let turn = context.tick.index.wrapping_add(self.node().key());
        if self.is_far && !turn.is_multiple_of(TICKS_BETWEEN_FAR_CHECKS) && !self.is_in_changed_water(buoyant, context)
        {
            return false;
        }
        if self.sleep_timer.is_asleep() {
            if self.is_in_changed_water(buoyant, context) || is_stirred(buoyant, context) {
                self.wake();
            } else if self.body.handle.is_sleeping() {
                self.sleep_timer.stay_asleep(dt);
                return false;
            }
        }
        let was_woken = self.sleep_timer.wake();
        let Some(pose) = self.body.pose() else {
            buoyant.reset_history();
            return false;
        };
        let moved = pose.pose.translation - std::mem::replace(&mut buoyant.state.pose, pose.pose).translation;
        self.is_sleeping = pose.is_sleeping;
        self.layers = pose.layers;

        // It has to be known a tick or two before it gets wet.
        let reach = buoyant.hull().radius() + (2.0 * moved.length()).min(MAX_APPROACH_SPEED * dt) + 20.0 * dt * dt;
        let (center, is_wanted) = (buoyant.center(), self.is_wanted());
        let mut is_masked_out = false;
        buoyant.waters.clear();
        if self.settings.enabled {
            for &slot in &waters.near(center, reach) {
                let Some((water, entry)) = waters.at(slot) else { continue };
                if !water.shape().is_near(center, reach) {
                    continue;
                }
                if entry.mask & pose.layers == 0 {
                    is_masked_out = true;
                } else if (is_wanted || entry.auto_float)
                    && (!entry.is_pool || entry.owner.admits(self.node(), [center, buoyant.foot()]))
                {
                    buoyant.waters.push(slot);
                }
            }
        }
        // With no floater, a mask is the way to keep `auto_float` off a body.
        if is_masked_out && is_wanted && moved.y < 0.0 {
            masks.check(self.node(), buoyant, pose.layers, self.request.map(|request| request.owner), waters);
        }
        let is_dry = buoyant.waters.is_empty() && !self.is_in_water() && buoyant.flooded_volume() == 0.0;
        let far = reach + MAX_APPROACH_SPEED * dt * TICKS_BETWEEN_FAR_CHECKS as f32;
        self.is_far = is_dry && !is_wanted && waters.near(center, far).is_empty();
        if is_dry {
            self.stay_dry(buoyant);
            return false;
        }

        buoyant.is_in_a_wake = is_stirred(buoyant, context);
        let volume = buoyant.hull().volume();
        self.is_dynamic = self.read_state(&mut buoyant.state, volume);
        if self.body.handle.is_character() {
            let water = buoyant.waters.first().map_or(1.0, |&slot| waters.bodies()[slot as usize].density);
            let density = if self.settings.density > 0.0 { self.settings.density } else { SWIMMER * water };
            buoyant.state.inverse_mass = (density * volume).recip();
        } else if !self.is_dynamic {
            // It is measured all the same, for whoever asks.
            buoyant.state.inverse_mass = 1e-9;
            buoyant.state.velocity = SpatialVector::default();
            buoyant.reset_history();
        }
        // A contact woke the body during a step, and it fell for that step with no buoyancy.
        buoyant.has_missed_a_wrench = was_woken && moved != Vec3A::ZERO;
        true
    }

    /// Whether it was in a water that has changed, or may now be.
    #[inline]
    fn is_in_changed_water(&self, buoyant: &BuoyantBody, context: &TickContext) -> bool {
        let TickContext { waters, changed, .. } = *context;
        if changed.is_empty() {
            return false;
        }
        let (center, radius) = (buoyant.center(), buoyant.hull().radius());
        let is_changed = |id| {
            changed.contains(&id)
                && waters.get(id).is_none_or(|(water, _)| water.shape().is_changed_near(center, radius))
        };
        self.contacts.waters().any(is_changed)
            || waters.near(center, radius).into_iter().filter_map(|slot| waters.at(slot)).any(|(water, entry)| {
                is_changed(water.id)
                    && (entry.mask & self.layers != 0 || !self.is_in_water())
                    && water.surrounds_within(center, radius)
            })
    }

    fn stay_dry(&mut self, buoyant: &mut BuoyantBody) {
        self.splash_detector.stay_dry();
        self.stirrer.reset();
        self.body.handle.keep_awake(false);
        buoyant.reset_history();
        if self.is_sleeping {
            self.sleep_timer.sleep();
        }
    }

    /// Gives the body its force, or lets it sleep, and notes what scripts have to be told.
    #[inline]
    pub fn apply(
        &mut self,
        buoyant: &mut BuoyantBody,
        context: &TickContext,
        events: &mut Vec<FloaterEvent>,
        stirs: &mut Vec<(WaterId, Stir)>,
    ) {
        let TickContext { waters, changed, tick, .. } = *context;
        self.update_contacts(buoyant, context, events);
        let mut velocity = buoyant.state.velocity.linear;
        let wakes = || buoyant.waters.iter().filter_map(|&slot| waters.bodies()[slot as usize].layer::<Wakes>());
        if self.body.dimension == Dimension::Three && (!self.is_dynamic || wakes().any(|it| it.strength > 0.0)) {
            if let Some(stir) = self.stirrer.update(buoyant, tick.dt, || wakes().any(|it| it.wants(buoyant.id))) {
                stirs.extend(buoyant.result.waters.iter().map(|&water| (water, stir)));
            }
            velocity = if self.is_dynamic { velocity } else { self.stirrer.velocity() };
        }
        if let Some(splash) = self.splash_detector.update(buoyant, velocity, tick.dt)
            && let Some((_, entry)) = waters.get(buoyant.result.waters[0])
        {
            events.push(FloaterEvent::Splash { water: Rc::clone(&entry.owner), body: self.node(), splash });
        }
        if self.body.handle.is_character() {
            return;
        }
        let near = || buoyant.waters.iter().map(|&slot| &waters.bodies()[slot as usize]);
        let (center, radius) = (buoyant.center(), buoyant.hull().radius());
        let is_changed =
            |water: &WaterBody| changed.contains(&water.id) && water.shape().is_changed_near(center, radius);
        let is_surface_moving = buoyant.is_in_a_wake || near().any(|water| water.is_moving());
        let is_disturbed = std::mem::take(&mut self.is_disturbed) || near().any(is_changed);
        self.is_water_still = !is_surface_moving && !is_disturbed && buoyant.result.flow == SpatialVector::default();
        // Jointed bodies are put to sleep together, by their owner. One alone would be woken with a jolt.
        let sleeps_alone = self.request.is_none();
        if buoyant.result.wrench == SpatialVector::default() || !self.is_dynamic {
            let is_dry = buoyant.result.waters.is_empty() && !self.is_in_water();
            if self.is_sleeping && self.is_dynamic && !is_surface_moving && is_dry {
                self.sleep_timer.sleep();
            }
            self.body.handle.keep_awake(false);
        } else if self.sleep_timer.update(sleeps_alone && buoyant.is_calm(is_surface_moving, tick.dt), tick)
            && self.body.handle.try_sleep()
        {
            self.sleep_timer.sleep();
            buoyant.put_to_sleep();
        } else {
            // Godot Physics would put a slow body to sleep in mid-bob, and its cargo with it.
            self.body.handle.keep_awake(true);
            self.body.apply(buoyant.result.wrench * self.force_scale);
        }
    }

    /// For a tick that takes no time. Jolt saves up a body's weight over such ticks, and would then shoot it down.
    pub fn bear_weight(&self) {
        let mut state = RigidBodyState::default();
        if self.body.handle.keeps_awake()
            && self.body.read(&mut state)
            && (state.gravity / state.inverse_mass).is_finite()
        {
            self.body.apply(SpatialVector::from_linear(-state.gravity / state.inverse_mass));
        }
    }

    #[inline]
    fn update_contacts(&mut self, buoyant: &BuoyantBody, context: &TickContext, events: &mut Vec<FloaterEvent>) {
        let (body, floater) = (self.node(), self.floaters.first().map(|floater| floater.node));
        // A 3D floater's `entered_water` names a `WaterVolume`, so a root's water has signals of its own.
        let names_pools = self.body.dimension == Dimension::Two;
        let owner_of = |id| context.waters.get(id).map(|(_, it)| (names_pools || !it.is_pool).then_some(it.node));
        self.contacts.update(&buoyant.result.waters, context.tick.dt, owner_of, |event| {
            if let ContactEvent::Entered(Some(water)) = event {
                warnings::check_integrator(body, floater, self.dropped_force_at_first, water);
            }
            events.extend(floater.map(|floater| contact_signal(floater, event)));
        });
        if !std::mem::replace(&mut self.is_swamped, buoyant.is_swamped()) && self.is_swamped {
            events.extend(floater.map(|floater| FloaterEvent::Signal { floater, name: "swamped", water: None }));
        }
    }
}

/// Whether another body's wake reaches it, or a dry space has changed round it.
#[inline]
fn is_stirred(buoyant: &BuoyantBody, context: &TickContext) -> bool {
    context.stirred.iter().any(|water| {
        let (center, radius) = (buoyant.center(), buoyant.hull().radius());
        water.is_stirred_near(center, radius, buoyant.id)
    })
}
