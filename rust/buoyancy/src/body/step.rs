//! One step of a body in water: measures the wet hull, and solves for the wrench.

use glam::Vec3A;
use setpiece_water::{WaterBody, WorkerPool};

use super::planing::Planing;
use super::response::ImplicitTerms;
use super::wetted::WettedHull;
use super::{BuoyancyResult, BuoyantBody, PreviousStep};
use crate::{Dimensions, SpatialVector};

/// Waking the threads takes about as long as stepping half as many boxes.
const MIN_BODIES_FOR_THREADS: usize = 256;
const BODIES_PER_JOB: usize = 64;

impl BuoyantBody {
    /// Steps each body that is active, on threads where that pays. The results are the same as on one.
    pub fn step_all(buoyants: &mut [Self], waters: &[WaterBody], dt: f32, workers: &mut WorkerPool) {
        let is_worth_it = buoyants.iter().filter(|buoyant| buoyant.is_active).nth(MIN_BODIES_FOR_THREADS).is_some();
        workers.for_each(buoyants, if is_worth_it { BODIES_PER_JOB } else { usize::MAX }, |buoyant| {
            if buoyant.is_active {
                buoyant.step(waters, dt);
            }
        });
    }

    /// Finds its [`result`](Self::result) for a tick of `dt` seconds. Its [`waters`](Self::waters) index `waters`.
    pub fn step(&mut self, waters: &[WaterBody], dt: f32) {
        let previous = self.previous.take().filter(|previous| !self.was_teleported(previous, dt));
        let has_missed = std::mem::take(&mut self.has_missed_a_wrench) && previous.is_some();
        let missed = if has_missed { self.result.wrench } else { SpatialVector::default() };
        self.state.velocity += self.state.delta_v_from(missed * dt);
        let wrench = missed
            + match self.waters.is_empty() && self.flooded_volume() == 0.0 {
                true => self.stay_dry(previous, dt),
                false => self.meet_water(waters, previous, dt),
            };
        self.result.wrench = wrench;
        if !wrench.is_finite() {
            self.result = BuoyancyResult::default();
            self.previous = None;
        }
    }

    fn was_teleported(&self, previous: &PreviousStep, dt: f32) -> bool {
        let (velocity, moved) = (self.state.velocity.linear, self.state.position() - previous.position);
        let slack = 0.5 * self.hull.radius() + (velocity - previous.expected.linear).length() * dt;
        moved.distance(velocity * dt) > slack
    }

    /// A light body that an impulse threw out of the water within a tick has yet to share it with the added mass.
    fn stay_dry(&mut self, previous: Option<PreviousStep>, dt: f32) -> SpatialVector {
        self.result = BuoyancyResult::default();
        self.height_samples.retain(|_| !self.waters.is_empty());
        let body = &self.state;
        let surprise = |previous: &PreviousStep| {
            body.velocity.linear - previous.expected.linear - previous.predicted_delta_v.linear
        };
        let change = previous.map_or(Vec3A::ZERO, |previous| -previous.added_mass_fraction * surprise(&previous));
        let expected = body.velocity + SpatialVector::from_linear(change + body.gravity * dt);
        self.previous = Some(PreviousStep { position: body.position(), expected, ..PreviousStep::default() });
        SpatialVector::from_linear(if change == Vec3A::ZERO { change } else { change / (body.inverse_mass * dt) })
    }

    fn meet_water(&mut self, waters: &[WaterBody], previous: Option<PreviousStep>, dt: f32) -> SpatialVector {
        let now = WettedHull::measure(self, waters, 0.0, dt);
        let ahead = self.look_ahead(&now, waters, dt);
        let wetted = ahead.as_ref().unwrap_or(&now);
        self.flood(waters, dt);
        if wetted.volume == 0.0 && self.flooded_volume() == 0.0 {
            return self.stay_dry(previous, dt);
        }

        let body = &self.state;
        let (to_world, to_body) = (body.pose.matrix3, body.pose.matrix3.transpose());
        let slip = body.velocity.rotated(&to_body) - wetted.flow;
        let planing = match self.hull.dimensions() == Dimensions::Three && now.volume > 0.0 {
            true => Planing::of(&now, slip.linear, to_body * body.gravity, body.inverse_mass),
            false => Planing::default(),
        };
        let weighing = (body.inverse_mass, body.gravity.length());
        let mut response = ImplicitTerms::new(&self.hull, wetted, slip, weighing, (self.tuning, planing), dt);
        let mut steady = now.buoyancy;
        let lifted = now.mass * self.tuning.buoyancy;
        let weight = if lifted > 0.0 { now.buoyancy.linear / -lifted } else { to_body * body.gravity };
        for bilge in self.bilges.iter().filter(|bilge| bilge.volume > 0.0) {
            steady += SpatialVector::at(bilge.arm, weight * bilge.volume * bilge.density);
            response.load(bilge.volume * bilge.density, bilge.arm);
        }
        let buoyancy = to_world * steady.linear;
        if planing.gain > 0.0 {
            steady += planing.wrench(&now, body.gravity.length());
        }
        for load in &self.loads {
            let arm = to_body * (load.point - body.position());
            steady += SpatialVector::at(arm, to_body * body.gravity * load.mass);
            response.load(load.mass, arm);
        }
        steady.linear += now.flow.linear
            * (body.linear_damping * (now.mass * body.inverse_mass * self.tuning.drag).min(1.0) / body.inverse_mass);

        // A change of velocity that came twice is taken to come again, so that a body that is held gets its full buoyancy
        // and no drag.
        let delta_v = previous.map_or(SpatialVector::default(), |previous| body.velocity - previous.expected);
        let predicted_delta_v =
            previous.map_or(delta_v, |previous| delta_v * self.persistence(delta_v, previous.delta_v));
        // Water that the hull has only now met is at rest, and slams it.
        let added_mass_velocity = previous.map_or(slip, |previous| previous.added_mass_velocity.rotated(&to_body));
        let mut carried = response.added_mass.apply(added_mass_velocity);
        if let Some(previous) = previous {
            carried = carried
                * (previous.added_mass_energy / carried.dot(added_mass_velocity).max(f32::MIN_POSITIVE)).min(1.0);
        }

        let fall = SpatialVector::from_linear(body.gravity * dt);
        let unresisted = slip + (fall + predicted_delta_v).rotated(&to_body);
        let inverse_inertia = to_body * body.inverse_inertia * to_world;
        let impulse = steady * dt + carried - response.total.apply(unresisted);
        let impulse = response.total.solve_implicit(body.inverse_mass, &inverse_inertia, impulse).rotated(&to_world);

        let applied_delta_v = body.delta_v_from(impulse);
        let added_mass_velocity = unresisted + applied_delta_v.rotated(&to_body);
        let added = response.added_mass.linear;
        let lightness = (added.x_axis.x + added.y_axis.y + added.z_axis.z) * body.inverse_mass;
        self.previous = Some(PreviousStep {
            position: body.position(),
            expected: body.velocity + fall + applied_delta_v,
            delta_v,
            predicted_delta_v,
            added_mass_velocity: added_mass_velocity.rotated(&to_world),
            added_mass_energy: response.added_mass.apply(added_mass_velocity).dot(added_mass_velocity).max(0.0),
            added_mass_fraction: lightness / (1.0 + lightness),
        });
        self.result = BuoyancyResult {
            wrench: SpatialVector::default(),
            buoyancy,
            center_of_buoyancy: body.pose.transform_point3a(body.center_of_mass + now.arm()),
            flow: now.flow.rotated(&to_world),
            external_delta_v: predicted_delta_v.linear,
            displaced_volume: (now.volume - self.flooded_volume()).max(0.0),
            depth: now.deepest.max(0.0),
            waterplane_area: now.waterplane_area,
            planing: planing.gain,
            waters: now.waters,
        };
        impulse * dt.recip()
    }

    /// From 0 for a change of velocity that is new, to 1 for one that is like the last.
    fn persistence(&self, delta_v: SpatialVector, last: SpatialVector) -> f32 {
        let weighted = SpatialVector { angular: delta_v.angular * (0.25 * self.hull.radius().powi(2)), ..delta_v };
        (2.0 * weighted.dot(last) / weighted.dot(delta_v).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    /// If the body would sink in much deeper within this tick, the water that it would meet there. That water is
    /// taken to give way until the body reaches it.
    fn look_ahead(&self, now: &WettedHull, waters: &[WaterBody], dt: f32) -> Option<WettedHull> {
        let (water_velocity, up) = now.nearest?;
        let velocity = self.state.pose.matrix3.transpose() * (self.state.velocity.linear + self.state.gravity * dt);
        let fall = up.dot(water_velocity - velocity) * dt;
        let gap = (-now.deepest).max(0.0);
        let raised = fall.min(gap + self.hull.volume() / self.hull.area());
        if raised <= now.deepest.abs() {
            return None;
        }
        let mut ahead = WettedHull::measure(self, waters, raised, dt);
        ahead.flow.linear -= up * (gap / dt);
        if now.waterplane_area > ahead.waterplane_area {
            ahead.waterplane = now.waterplane;
            ahead.waterplane_area = now.waterplane_area;
        }
        Some(ahead)
    }
}
