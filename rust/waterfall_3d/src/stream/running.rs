//! One step of a parcel that is on a surface.

use std::f64::consts::TAU;

use glam::{DVec3, FloatExt};

use super::parcel::{Contact, Stall};
use super::step::{MIN_FLOOR_NORMAL_Y, ParcelStep, Sinks};
use crate::collision::{CollisionBody, RayHit};
use crate::{BodyId, FIXED_DT, SKIN};

/// The cosine of 50°: water follows a surface round a corner that is blunter.
const CLING: f64 = 0.643;
/// The sine of 2°: a gentler slope is a flat.
pub const FLAT: f64 = 0.035;
/// A sheet of 1 m²/s runs down a wall at this many times its `run_speed`. One under this flow runs as a film does.
const MANNING_PACE: f64 = 5.0;
const MIN_SHEET: f64 = 0.1;
/// Water that has turned through this angle without getting any lower is in a hollow.
const STALLING_TURN: f64 = 1.1 * TAU;
/// On a body that moves faster than this, in m/s, it is left to slosh for longer before it pools.
const CALM_SPEED: f64 = 0.2;
const SLOSHING_TURN: f64 = 12.0 * TAU;

impl<S: Sinks> ParcelStep<'_, '_, S> {
    pub(super) fn run(&mut self, contact: Contact) {
        let Some(body) = self.view.world.bodies.get(contact.body) else { return self.leave(contact.body) };
        let (from, heading) = (self.parcel.position, self.parcel.velocity);
        let mut contact = contact;
        if let Some(motion) = body.motion.filter(|_| self.is_behind) {
            let parcel = &mut self.parcel;
            (parcel.position, parcel.lowest) = (motion.transform_point3(from), motion.transform_point3(parcel.lowest));
            parcel.velocity = motion.transform_vector3(parcel.velocity);
            contact.normal = motion.transform_vector3(contact.normal).normalize_or(DVec3::Y);
            parcel.contact = Some(contact);
        }
        if self.is_behind {
            self.steer(contact.normal);
        }
        let (start, to) = (self.parcel.position, self.parcel.position + self.parcel.velocity * self.left);
        let is_solid = move |id: BodyId, body: &CollisionBody| !body.surface.wades || id == contact.body;
        if self.view.has_waders() {
            self.wade(start, to, contact.body);
        }
        match self.view.sweep(from, to, self.is_behind, is_solid) {
            Some(hit) if self.go_to(hit.before, hit.time_of_impact) => self.meet(&hit, contact),
            Some(_) => {}
            None => self.follow(start, to, contact, is_solid),
        }
        let (before, after) = (heading.normalize_or_zero(), self.parcel.velocity.normalize_or_zero());
        // The chord stands in for the angle. Turns up and down, over bumps, do not count.
        self.parcel.turning += (after - before).with_y(0.0).length();
    }

    /// Gravity pulls it downhill, and friction holds it to the speed that the slope allows.
    fn steer(&mut self, normal: DVec3) {
        let downhill = DVec3::NEG_Y.reject_from_normalized(normal);
        let slope = downhill.length();
        // By Manning's formula, a thick sheet runs faster than a film.
        let fullness = self.parcel.volume / FIXED_DT / self.parcel.spread.max(0.05);
        let sheet = if fullness > MIN_SHEET { MANNING_PACE * fullness.powf(0.4) * slope.powf(0.3) } else { 0.0 };
        let pace = self.settings.run_speed * (1.0 + slope).max(sheet);
        let mut velocity = self.parcel.velocity.reject_from_normalized(normal);
        if slope > FLAT {
            velocity += downhill * self.settings.gravity * FIXED_DT;
            velocity = velocity.lerp(downhill / slope * pace, (1.0 + 10.0 * slope).min(4.5) * FIXED_DT);
        }
        let speed = velocity.length();
        let climbs = velocity.y > FLAT * speed;
        let new_speed = if speed > pace || !climbs { speed.lerp(pace, 0.4) } else { speed };
        let heading = velocity.try_normalize().unwrap_or_else(|| normal.cross(self.parcel.side).normalize_or_zero());
        self.parcel.velocity = heading * new_speed;
    }

    /// Nothing is in its way: it keeps to the ground, or leaves an edge.
    fn follow(
        &mut self,
        from: DVec3,
        to: DVec3,
        contact: Contact,
        is_solid: impl Fn(BodyId, &CollisionBody) -> bool + Copy,
    ) {
        let ground = |point: DVec3, depth: f64| {
            let hit = self.view.cast(point, point - contact.normal * (2.0 * SKIN + depth), is_solid);
            hit.filter(|hit| hit.normal.dot(contact.normal) > CLING && hit.normal.y > MIN_FLOOR_NORMAL_Y)
        };
        // A surface that is parallel and lower is a step down, and is fallen onto.
        let is_joined = |hit: &RayHit| {
            let slant = hit.normal.cross(contact.normal).length() / hit.normal.dot(contact.normal);
            hit.point.distance(to) <= 2.5 * SKIN + slant * from.distance(to)
        };
        if let Some(hit) = ground(to, 1.2 * from.distance(to)).filter(is_joined) {
            let lifted = hit.point + contact.normal * SKIN;
            let must_rise = (lifted - to).dot(contact.normal) > 1e-4;
            let is_cramped = must_rise && self.view.cast(to, lifted + contact.normal * SKIN, is_solid).is_some();
            if self.go_to(if is_cramped { to } else { lifted }, 1.0) {
                self.move_onto(&hit, contact);
            }
            return;
        }
        let (mut on, mut off) = (0.0, 1.0);
        for _ in 0..4 {
            let middle = f64::midpoint(on, off);
            (on, off) = if ground(from.lerp(to, middle), 0.0).is_some() { (middle, off) } else { (on, middle) };
        }
        if self.go_to(from.lerp(to, off), off) {
            self.parcel.velocity += self.view.world.bodies[contact.body].velocity_at(self.parcel.position);
            self.bend();
            self.leave(contact.body);
        }
    }

    fn move_onto(&mut self, hit: &RayHit, old: Contact) {
        let bodies = &self.view.world.bodies;
        let mut velocity = self.parcel.velocity;
        if hit.body != old.body {
            velocity += bodies[old.body].velocity_at(hit.point) - bodies[hit.body].velocity_at(hit.point);
        }
        let along = velocity.reject_from_normalized(hit.normal);
        self.parcel.froth = (self.parcel.froth + 0.3 * velocity.dot(hit.normal).abs()).min(1.0);
        (self.parcel.velocity, self.parcel.contact) = (along, Some(Contact { body: hit.body, normal: hit.normal }));
        if !self.arrive(hit.body) {
            self.note_impact(hit.point, hit.normal, Some(hit.body), None);
        }
    }

    /// Something is in its way: a rise to run up, or a wall to run along.
    fn meet(&mut self, hit: &RayHit, contact: Contact) {
        let bodies = &self.view.world.bodies;
        let carried = bodies[contact.body].velocity_at(hit.point);
        if hit.body != contact.body || hit.normal.dot(contact.normal) < CLING {
            self.strike(hit, self.parcel.velocity + carried);
        }
        self.bend();
        if (hit.normal.dot(contact.normal) > CLING && hit.normal.y > MIN_FLOOR_NORMAL_Y)
            || hit.normal.y > contact.normal.y
        {
            return self.move_onto(hit, contact);
        }
        self.events.touch(hit.body);
        self.parcel.is_walled = true;
        let shove = bodies[hit.body].velocity_at(hit.point) - carried;
        let velocity = self.parcel.velocity - shove;
        let (speed, into) = (velocity.length(), -velocity.dot(hit.normal).min(0.0));
        if into > 0.6 * speed {
            self.note_impact(hit.point, hit.normal, Some(hit.body), None);
        }
        let crease = contact.normal.cross(hit.normal).normalize_or(self.parcel.side);
        // Water that meets a wall squarely parts to both sides.
        let urge = velocity + DVec3::NEG_Y * self.settings.run_speed + self.parcel.side * 0.3 * into * self.across;
        let way = if crease.dot(urge) < 0.0 { -crease } else { crease };
        let away = hit.normal.reject_from_normalized(contact.normal).normalize_or_zero();
        let glance = way * crease.dot(velocity).abs().hypot(0.6 * into) + away * (0.12 * into + 0.02 * speed);
        self.parcel.velocity = glance + shove.reject_from_normalized(contact.normal);
        self.parcel.froth = (self.parcel.froth + 0.35 * into).min(1.0);
    }

    /// Wets and drags a body that stands in it without stopping it.
    fn wade(&mut self, from: DVec3, to: DVec3, floor: BodyId) {
        let wades = |id: BodyId, body: &CollisionBody| body.surface.wades && id != floor;
        if let Some(hit) = self.view.cast(from, to, wades) {
            self.events.touch(hit.body).arrived += self.parcel.volume;
            self.strike(&RayHit { normal: (from - to).normalize_or(hit.normal), ..hit }, self.parcel.velocity);
        } else if let Some(body) = self.view.body_containing(to, wades) {
            self.events.touch(body);
        }
    }

    /// At the end of a step: it weighs on the body, and may be found to be in a hollow.
    pub(super) fn lie_on(&mut self, contact: Contact) {
        let Some(body) = self.view.world.bodies.get(contact.body) else { return };
        if let Some((sink, entry)) = self.field_under(contact, self.parcel.position) {
            self.note_impact(self.parcel.position, contact.normal, Some(contact.body), Some(sink));
            self.events.impacts.last_mut().into_iter().for_each(|impact| impact.entry = entry);
            self.parcel.has_ended = true;
            return;
        }
        let parcel = &mut self.parcel;
        let mass = parcel.volume * self.settings.density * if body.surface.is_pushed { 1.0 } else { 0.0 };
        let local = if mass > 0.0 { body.transform.inverse().transform_point3(parcel.position) } else { DVec3::ZERO };
        let touch = self.events.touch(contact.body);
        (touch.mass, touch.moment) = (touch.mass + mass, touch.moment + mass * local);
        if parcel.position.y < parcel.lowest.y {
            parcel.turning *= (1.0 - (parcel.lowest.y - parcel.position.y) / 0.01).max(0.0);
            parcel.lowest = parcel.position;
        }
        if parcel.from.distance(parcel.position) < 0.05 * self.settings.run_speed * FIXED_DT {
            parcel.turning += 1.0;
        }
        let is_calm = body.velocity_at(parcel.position).length() < CALM_SPEED;
        if parcel.turning < if is_calm { STALLING_TURN } else { SLOSHING_TURN } {
            return;
        }
        if !body.surface.pools {
            return self.lose();
        }
        self.events.stalls.push(Stall {
            lane: self.lane,
            body: contact.body,
            point: parcel.lowest,
            volume: parcel.volume,
        });
        parcel.has_ended = true;
    }
}
