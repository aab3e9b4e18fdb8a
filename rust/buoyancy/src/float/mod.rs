//! One body in water, from tick to tick.

mod bilge;
mod flooding;
mod immersion;
mod probes;
mod response;
mod wetting;

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3A};
use smallvec::SmallVec;

use bilge::Bilge;
use probes::Probe;
use response::Response;
use wetting::Wetting;

use crate::{Hull, Spatial, Water};

/// A rigid body at the start of a tick, in world axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    /// With no scale.
    pub pose: Affine3A,
    /// In the body's own space.
    pub center_of_mass: Vec3A,
    pub velocity: Spatial,
    pub inverse_inertia: Mat3A,
    pub gravity: Vec3A,
    pub inverse_mass: f32,
    /// The engine's own, per second. In water it is made to act against the current, not the ground.
    pub linear_damping: f32,
}

/// What a step found, in world axes.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The force and torque to apply in this tick. Always finite.
    pub push: Spatial,
    /// The part of it that is buoyancy.
    pub buoyancy: Vec3A,
    pub center_of_buoyancy: Vec3A,
    /// The water's motion around the body.
    pub flow: Spatial,
    /// What contacts, joints and scripts steadily add to its velocity each tick.
    pub outside_kick: Vec3A,
    /// Less the water in its holds.
    pub displaced_volume: f32,
    /// Of its lowest point; 0 when dry.
    pub depth: f32,
    pub waterplane_area: f32,
    /// The keys of the waters that it is in.
    pub waters: SmallVec<[u64; 8]>,
}

#[derive(Debug, Default)]
pub struct Float {
    pub body: Body,
    /// Indices of the waters that it may touch in this tick. Where they overlap, the first counts.
    pub waters: SmallVec<[u32; 4]>,
    /// When true, no water comes into its holds or leaves them.
    pub is_watertight: bool,
    /// Whether a [`crate::Crew`] steps it.
    pub is_active: bool,
    /// Whether the engine stepped the body once since [`Self::lie_still`], with no push.
    pub has_missed_a_push: bool,
    pub outcome: Outcome,
    hull: Arc<Hull>,
    memory: Option<Memory>,
    bilges: Vec<Bilge>,
    probes: Vec<Probe>,
}

/// What the last tick left, in world axes.
#[derive(Clone, Copy, Debug, Default)]
struct Memory {
    position: Vec3A,
    /// The velocity that gravity and the push should have led to.
    expected: Spatial,
    /// The kick that it got, and the one that was reckoned with for the next tick.
    kick: Spatial,
    foreseen: Spatial,
    /// The velocity of the added mass through the water, and twice its kinetic energy.
    wake: Spatial,
    wake_energy: f32,
    /// The added mass as a share of all that moves.
    wake_share: f32,
}

impl Body {
    pub fn position(&self) -> Vec3A {
        self.pose.transform_point3a(self.center_of_mass)
    }

    /// The change of velocity that an impulse makes.
    pub fn kick_from(&self, impulse: Spatial) -> Spatial {
        Spatial { linear: impulse.linear * self.inverse_mass, angular: self.inverse_inertia * impulse.angular }
    }
}

impl Float {
    pub fn hull(&self) -> &Arc<Hull> {
        &self.hull
    }

    /// The middle of its hull, in the world.
    #[inline]
    pub fn center(&self) -> Vec3A {
        self.body.pose.transform_point3a(self.hull.center())
    }

    /// Straight under its middle, a little over its lowest point.
    pub fn foot(&self) -> Vec3A {
        let (pose, center) = (&self.body.pose, self.center());
        center.with_y(pose.translation.y - self.hull.support(pose.matrix3.transpose() * Vec3A::NEG_Y)).lerp(center, 0.1)
    }

    pub fn set_hull(&mut self, hull: Arc<Hull>) {
        self.bilges.resize(hull.holds().len(), Bilge::default());
        self.bilges.iter_mut().zip(hull.holds()).for_each(|(bilge, hold)| bilge.volume = bilge.volume.min(hold.volume));
        self.probes.clear();
        self.hull = hull;
    }

    /// Tells it that the body was brought to rest, and gets no push until its next step.
    pub fn lie_still(&mut self) {
        if let Some(memory) = &mut self.memory {
            let held = Spatial::default() - memory.foreseen;
            (memory.expected, memory.wake) = (held, Spatial::default());
        }
    }

    /// Tells it that the last push was not applied.
    pub fn forget(&mut self) {
        self.memory = None;
    }

    pub fn step(&mut self, waters: &[Water], seconds: f32) {
        let memory = self.memory.take().filter(|memory| !self.was_teleported(memory, seconds));
        let has_missed = std::mem::take(&mut self.has_missed_a_push) && memory.is_some();
        let missed = if has_missed { self.outcome.push } else { Spatial::default() };
        self.body.velocity += self.body.kick_from(missed * seconds);
        let push = missed
            + match self.waters.is_empty() && self.flooded_volume() == 0.0 {
                true => self.stay_dry(memory, seconds),
                false => self.meet_water(waters, memory, seconds),
            };
        self.outcome.push = push;
        if !push.is_finite() {
            (self.outcome, self.memory) = Default::default();
        }
    }

    fn was_teleported(&self, memory: &Memory, seconds: f32) -> bool {
        let (velocity, moved) = (self.body.velocity.linear, self.body.position() - memory.position);
        let slack = 0.5 * self.hull.radius() + (velocity - memory.expected.linear).length() * seconds;
        moved.distance(velocity * seconds) > slack
    }

    /// A light body that a kick threw out of the water within a tick has yet to share it with the added mass.
    fn stay_dry(&mut self, memory: Option<Memory>, seconds: f32) -> Spatial {
        self.outcome = Outcome::default();
        self.probes.retain(|_| !self.waters.is_empty());
        let body = &self.body;
        let surprise = |memory: &Memory| body.velocity.linear - memory.expected.linear - memory.foreseen.linear;
        let change = memory.map_or(Vec3A::ZERO, |memory| -memory.wake_share * surprise(&memory));
        let expected = body.velocity + Spatial::straight(change + body.gravity * seconds);
        self.memory = Some(Memory { position: body.position(), expected, ..Memory::default() });
        Spatial::straight(if change == Vec3A::ZERO { change } else { change / (body.inverse_mass * seconds) })
    }

    fn meet_water(&mut self, waters: &[Water], memory: Option<Memory>, seconds: f32) -> Spatial {
        let now = Wetting::measure(self, waters, 0.0, seconds);
        let ahead = self.look_ahead(&now, waters, seconds);
        let wetting = ahead.as_ref().unwrap_or(&now);
        self.flood(waters, seconds);
        if wetting.volume == 0.0 && self.flooded_volume() == 0.0 {
            return self.stay_dry(memory, seconds);
        }

        let body = &self.body;
        let (to_world, to_body) = (body.pose.matrix3, body.pose.matrix3.transpose());
        let slip = body.velocity.turned(&to_body) - wetting.flow;
        let mut response = Response::new(&self.hull, wetting, slip, body.inverse_mass, body.gravity.length(), seconds);
        let mut steady = now.buoyancy;
        let weight = if now.mass > 0.0 { now.buoyancy.linear / -now.mass } else { to_body * body.gravity };
        for bilge in self.bilges.iter().filter(|bilge| bilge.volume > 0.0) {
            steady += Spatial::at(bilge.arm, weight * bilge.volume * bilge.density);
            response.load(bilge.volume * bilge.density, bilge.arm);
        }
        let buoyancy = to_world * steady.linear;
        steady.linear +=
            now.flow.linear * (body.linear_damping * (now.mass * body.inverse_mass).min(1.0) / body.inverse_mass);

        // A kick that came twice is taken to come again, so that a body that is held gets its full buoyancy
        // and no drag.
        let kick = memory.map_or(Spatial::default(), |memory| body.velocity - memory.expected);
        let foreseen = memory.map_or(kick, |memory| kick * self.steadiness(kick, memory.kick));
        // Water that the hull has only now met is at rest, and slams it.
        let wake = memory.map_or(slip, |memory| memory.wake.turned(&to_body));
        let mut carried = response.added_mass.apply(wake);
        if let Some(memory) = memory {
            carried = carried * (memory.wake_energy / carried.dot(wake).max(f32::MIN_POSITIVE)).min(1.0);
        }

        let fall = Spatial::straight(body.gravity * seconds);
        let unresisted = slip + (fall + foreseen).turned(&to_body);
        let inverse_inertia = to_body * body.inverse_inertia * to_world;
        let impulse = steady * seconds + carried - response.total.apply(unresisted);
        let impulse = response.total.relieve(body.inverse_mass, &inverse_inertia, impulse).turned(&to_world);

        let pushed = body.kick_from(impulse);
        let wake = unresisted + pushed.turned(&to_body);
        let added = response.added_mass.linear;
        let lightness = (added.x_axis.x + added.y_axis.y + added.z_axis.z) * body.inverse_mass;
        self.memory = Some(Memory {
            position: body.position(),
            expected: body.velocity + fall + pushed,
            kick,
            foreseen,
            wake: wake.turned(&to_world),
            wake_energy: response.added_mass.apply(wake).dot(wake).max(0.0),
            wake_share: lightness / (1.0 + lightness),
        });
        self.outcome = Outcome {
            push: Spatial::default(),
            buoyancy,
            center_of_buoyancy: body.pose.transform_point3a(body.center_of_mass + now.arm()),
            flow: now.flow.turned(&to_world),
            outside_kick: foreseen.linear,
            displaced_volume: (now.volume - self.flooded_volume()).max(0.0),
            depth: now.deepest.max(0.0),
            waterplane_area: now.waterplane_area,
            waters: now.waters,
        };
        impulse * seconds.recip()
    }

    /// From 0 for a kick that is new, to 1 for one that is like the last.
    fn steadiness(&self, kick: Spatial, last: Spatial) -> f32 {
        let weighted = Spatial { angular: kick.angular * (0.25 * self.hull.radius().powi(2)), ..kick };
        (2.0 * weighted.dot(last) / weighted.dot(kick).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    /// If the body would sink in much deeper within this tick, the water that it would meet there. That water is
    /// taken to give way until the body reaches it.
    fn look_ahead(&self, now: &Wetting, waters: &[Water], seconds: f32) -> Option<Wetting> {
        let (water_velocity, up) = now.nearest?;
        let velocity = self.body.pose.matrix3.transpose() * (self.body.velocity.linear + self.body.gravity * seconds);
        let fall = up.dot(water_velocity - velocity) * seconds;
        let gap = (-now.deepest).max(0.0);
        let raised = fall.min(gap + self.hull.volume() / self.hull.area());
        if raised <= now.deepest.abs() {
            return None;
        }
        let mut ahead = Wetting::measure(self, waters, raised, seconds);
        ahead.flow.linear -= up * (gap / seconds);
        if now.waterplane_area > ahead.waterplane_area {
            (ahead.waterplane, ahead.waterplane_area) = (now.waterplane, now.waterplane_area);
        }
        Some(ahead)
    }
}
