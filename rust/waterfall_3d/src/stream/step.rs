//! One step of one parcel: through the air, onto things, and into standing water.

use std::f64::consts::PI;

use glam::{DVec3, FloatExt};

use super::parcel::{Contact, Impact, JetImpact, Parcel, Sink, Spout, StepEvents};
use crate::collision::{CollisionWorld, RayHit, WorldQuery};
use crate::{BodyId, FIXED_DT, FlowSettings, SKIN};

/// In metres. Parcels join a field on a moving body only where it is deeper.
const MIN_MOVING_DEPTH: f64 = 0.25;
/// Water drops off a surface whose normal points up less than this.
pub const MIN_FLOOR_NORMAL_Y: f64 = 0.15;
/// A parcel that is wedged stops for the rest of the step after so many stretches.
const MAX_STRETCHES: usize = 4;
/// The top speed of water, in m/s.
pub const MAX_SPEED: f64 = 50.0;
/// Less than this is soaked up whole, in m³.
const MIN_VOLUME: f64 = 1e-12;

/// Water joins a field on ground whose normal points up more than this: 38° of slope.
const MIN_GROUND_NORMAL_Y: f64 = 0.79;

/// Where a parcel enters standing water.
#[derive(Clone, Copy)]
pub struct Entry {
    pub sink: Sink,
    pub surface: f64,
    /// The body under a field's water.
    pub bed: Option<BodyId>,
    /// From the surface down to that.
    pub depth: f64,
}

/// The standing water near some parcels.
pub trait Sinks {
    /// The water that a point is under. A field counts only where its ground is below `brink`.
    fn over(&self, point: DVec3, brink: f64) -> Option<Entry>;
    /// The same for a lake whose surface a segment goes down through, however shallow it is.
    fn pierced(&self, from: DVec3, to: DVec3) -> Option<Entry>;
    /// The field that takes the water which is on the ground at a point, and the floor of the cell that does.
    fn ground(&self, point: DVec3, world: &CollisionWorld) -> Option<(Sink, DVec3)>;
}

pub struct ParcelStep<'a, 'level, S> {
    pub parcel: &'a mut Parcel,
    pub lane: usize,
    /// Its place in the sheet, from -1 to 1.
    pub across: f64,
    pub settings: &'a FlowSettings,
    pub view: &'a WorldQuery<'level>,
    pub sinks: &'a S,
    pub events: &'a mut StepEvents,
    /// The seconds that are left of the step.
    pub left: f64,
    /// Whether the parcel is still where it was a step ago, while the bodies have moved on.
    pub is_behind: bool,
}

impl<S: Sinks> ParcelStep<'_, '_, S> {
    pub fn take(mut self) {
        (self.parcel.from, self.parcel.knee) = (self.parcel.position, None);
        for _ in 0..MAX_STRETCHES {
            match self.parcel.contact {
                Some(contact) => self.run(contact),
                None => self.fly(),
            }
            self.is_behind = false;
            if self.parcel.has_ended || self.left < 1e-9 {
                break;
            }
        }
        if !self.parcel.has_ended {
            self.finish();
        }
    }

    fn finish(&mut self) {
        let parcel = &mut self.parcel;
        let stride = parcel.from.distance(parcel.position);
        parcel.distance += stride;
        // Water that a wheel lifts again and again must end too.
        parcel.wandered = if parcel.position.y < parcel.deepest { 0.0 } else { parcel.wandered + stride };
        parcel.deepest = parcel.deepest.min(parcel.position.y);
        let heading = parcel.velocity.normalize_or(DVec3::NEG_Y);
        let side = match parcel.contact {
            Some(contact) => heading.cross(contact.normal),
            None => parcel.side.reject_from_normalized(heading),
        };
        parcel.side = side.normalize_or(parcel.side) * if side.dot(parcel.side) < 0.0 { -1.0 } else { 1.0 };
        // Air gets into water that falls fast or tumbles, and leaves it on a flat.
        let (froth, rate) = match parcel.contact {
            Some(contact) => (0.75 * (1.0 - contact.normal.y * contact.normal.y), 2.2),
            None => ((parcel.velocity.length() / 7.0).min(1.0), 3.0),
        };
        parcel.froth = parcel.froth.lerp(froth, rate * FIXED_DT);
        if parcel.distance.max(parcel.wandered) > self.settings.reach {
            return self.lose();
        }
        if let Some(contact) = parcel.contact {
            self.lie_on(contact);
        }
        if !self.parcel.has_ended {
            self.events.in_flight += self.parcel.volume;
        }
    }

    fn fly(&mut self) {
        let Parcel { position, velocity, .. } = *self.parcel;
        let gain = DVec3::NEG_Y * self.settings.gravity * self.left;
        let to = position + (velocity + gain / 2.0) * self.left;
        let hit = self.view.sweep(position, to, self.is_behind, |_, _| true);
        let fraction = hit.map_or(1.0, |hit| hit.time_of_impact);
        self.parcel.velocity = (velocity + gain * fraction).clamp_length_max(MAX_SPEED);
        if self.go_to(hit.map_or(to, |hit| hit.before), fraction)
            && let Some(hit) = hit
        {
            self.land(&hit);
        }
    }

    /// Takes `fraction` of the time that is left. Returns false if standing water ends it on the way.
    pub(super) fn go_to(&mut self, to: DVec3, fraction: f64) -> bool {
        let from = std::mem::replace(&mut self.parcel.position, to);
        let taken = self.left * fraction;
        self.left *= 1.0 - fraction;
        // A long step may cut a corner of some water, and a film runs a skin above the floor.
        let looks = (from.distance(to) / 0.25).ceil().clamp(1.0, 16.0);
        let sag = DVec3::Y * if self.parcel.contact.is_some() || fraction < 1.0 { 0.9 * SKIN } else { 0.0 };
        // Water that is left on a body when that starts to move drains away, and parcels take over.
        let takes = |entry: &Entry| {
            let bed = entry.bed.and_then(|bed| self.view.world.bodies.get(bed));
            bed.is_none_or(|bed| {
                bed.layers & self.settings.mask != 0 && (bed.is_ground() || entry.depth > MIN_MOVING_DEPTH)
            })
        };
        let found = (1..=looks as u8)
            .filter_map(|look| self.sinks.over(from.lerp(to, f64::from(look) / looks) - sag, self.parcel.brink))
            .find(takes);
        let Some(Entry { sink, surface: height, bed, .. }) = found.or_else(|| self.sinks.pierced(from, to)) else {
            return true;
        };
        let dip = if from.y > to.y { ((from.y - height) / (from.y - to.y)).clamp(0.0, 1.0) } else { 0.0 };
        self.parcel.position = from.lerp(to, dip);
        self.left += taken * (1.0 - dip);
        // The shader takes a strand's speed from its length, of which it has had only this share.
        self.parcel.knee.get_or_insert((self.parcel.position, dip));
        let goes_on = bed.is_none_or(|bed| !self.view.world.bodies.contains_key(bed) || self.arrive(bed));
        self.note_impact(self.parcel.position, DVec3::Y, bed, goes_on.then_some(sink));
        self.parcel.has_ended = true;
        false
    }

    fn land(&mut self, hit: &RayHit) {
        self.note_impact(hit.point, hit.normal, Some(hit.body), None);
        self.strike(hit, self.parcel.velocity);
        if !self.arrive(hit.body) {
            self.parcel.position = hit.point;
            return;
        }
        let above = hit.point + DVec3::Y * SKIN / 2.0;
        if let Some((sink, entry)) = self.field_under(Contact { body: hit.body, normal: hit.normal }, above)
            && let Some(impact) = self.events.impacts.last_mut()
        {
            (impact.sink, impact.entry, impact.volume) = (Some(sink), entry, self.parcel.volume);
            (self.parcel.position, self.parcel.has_ended) = (hit.point, true);
            return;
        }
        let carried = self.view.world.bodies[hit.body].velocity_at(hit.point);
        let relative = self.parcel.velocity - carried;
        let (along, into) = (relative.reject_from_normalized(hit.normal), -relative.dot(hit.normal).min(0.0));
        self.parcel.froth = (self.parcel.froth + 0.2 * into).min(1.0);
        self.bend();
        if hit.normal.y < MIN_FLOOR_NORMAL_Y {
            self.parcel.velocity = carried + along + hit.normal * 0.05 * into;
            // A skin short of a cliff that it only grazes, it would be back where it began.
            let clear = hit.point + hit.normal * SKIN;
            if self.view.cast(hit.before, clear, |_, _| true).is_none() {
                self.parcel.position = clear;
            }
            return self.leave(hit.body);
        }
        let downhill = DVec3::NEG_Y.reject_from_normalized(hit.normal);
        let lead = along + downhill * self.settings.run_speed;
        let ahead = lead.try_normalize().filter(|_| lead.length() > 1e-3);
        let ahead = ahead.unwrap_or_else(|| hit.normal.cross(self.parcel.side).normalize_or(DVec3::X));
        let aside = ahead.cross(hit.normal);
        let aside = if aside.dot(self.parcel.side) < 0.0 { -aside } else { aside };
        // Water that comes straight down spreads all round. The more it is already on its way, the less it fans out.
        let squareness = (1.0 - 2.6 * lead.length() / (lead.length() + into + 1e-9)).max(0.0);
        let (sin, cos) = (self.across * 0.2.lerp(PI, squareness * squareness)).sin_cos();
        let speed = along.length().hypot(0.4 * into).min(along.length().max(2.0 * self.settings.run_speed));
        let parcel = &mut self.parcel;
        (parcel.velocity, parcel.side) = ((ahead * cos + aside * sin) * speed, aside * cos - ahead * sin);
        parcel.contact = Some(Contact { body: hit.body, normal: hit.normal });
        if parcel.spout.point.y - parcel.position.y > 0.05 || parcel.position.y < parcel.lowest.y {
            (parcel.distance, parcel.lowest, parcel.turning, parcel.is_walled) = (0.0, parcel.position, 0.0, false);
        }
    }

    /// The field that takes it, if it is on gentle ground.
    pub(super) fn field_under(&self, contact: Contact, point: DVec3) -> Option<(Sink, DVec3)> {
        let is_ground = contact.normal.y > MIN_GROUND_NORMAL_Y && self.view.world.bodies[contact.body].is_ground();
        (is_ground && point.y < self.parcel.brink).then(|| self.sinks.ground(point, self.view.world))?
    }

    /// Notes a corner in its path, unless it has one in this step.
    pub(super) fn bend(&mut self) {
        self.parcel.knee.get_or_insert((self.parcel.position, 1.0 - self.left / FIXED_DT));
    }

    /// Starts a new fall.
    pub(super) fn leave(&mut self, body: BodyId) {
        let parcel = &mut self.parcel;
        parcel.spout = Spout { point: parcel.position, body: Some(body), order: parcel.spout.order + 1 };
        if parcel.contact.take().is_some() {
            parcel.distance = 0.0;
        }
    }

    /// Returns false if the body does not let it go on.
    pub(super) fn arrive(&mut self, body: BodyId) -> bool {
        let surface = self.view.world.bodies[body].surface;
        if self.parcel.last_body.replace(body) != Some(body) {
            self.events.touch(body).arrived += self.parcel.volume;
            let kept = self.parcel.volume * (1.0 - f64::from(surface.absorption));
            if self.settings.is_caught_by(surface) {
                let kept = if kept < MIN_VOLUME { 0.0 } else { kept };
                self.events.absorbed += self.parcel.volume - kept;
                self.parcel.has_ended = kept == 0.0;
                self.parcel.volume = if kept == 0.0 { self.parcel.volume } else { kept };
            }
        }
        self.events.touch(body);
        if !self.settings.is_caught_by(surface) {
            self.lose();
        }
        !self.parcel.has_ended
    }

    pub(super) fn lose(&mut self) {
        self.events.gone += self.parcel.volume;
        self.parcel.has_ended = true;
    }

    /// `velocity` is the water's in the world.
    pub(super) fn strike(&mut self, hit: &RayHit, velocity: DVec3) {
        let mass_flow = self.parcel.volume * self.settings.density / FIXED_DT;
        if self.view.world.bodies[hit.body].surface.is_pushed && mass_flow > 0.0 {
            self.events.jet_impacts.push(JetImpact {
                body: hit.body,
                point: hit.point,
                normal: hit.normal,
                velocity,
                mass_flow,
            });
        }
    }

    pub(super) fn note_impact(&mut self, point: DVec3, normal: DVec3, target: Option<BodyId>, sink: Option<Sink>) {
        let Parcel { velocity, spread, volume, spout, contact, .. } = *self.parcel;
        let (lane, spout) = (self.lane, contact.is_none().then_some(spout));
        self.events.impacts.push(Impact {
            lane,
            point,
            entry: point,
            normal,
            velocity,
            spread,
            volume,
            lateness: (1.0 - self.left / FIXED_DT).clamp(0.0, 1.0),
            target,
            sink,
            spout,
        });
    }
}
