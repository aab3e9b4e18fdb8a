//! The parcels that left an emitter together.

use std::f64::consts::GOLDEN_RATIO;

use glam::{DVec3, FloatExt};

use super::parcel::{Nozzle, Parcel, StepEvents};
use super::step::{ParcelStep, Sinks};
use crate::collision::CollisionWorld;
use crate::{Aabb, AabbExt, BodyId, BoundingVolume, EmitterSettings, FIXED_DT, SKIN};

/// Parcels that are closer than this share of their first spacing push each other apart.
const CROWDED: f64 = 0.7;

pub struct Row {
    /// One for each lane, or none at all.
    pub parcels: Vec<Option<Parcel>>,
    /// Of the step that brought them here.
    pub events: StepEvents,
    /// Round all that the step looked at.
    pub bounds: Aabb,
    /// Whether its parcels differ from those of the step before.
    pub is_new: bool,
}

impl Default for Row {
    fn default() -> Self {
        Self { parcels: Vec::new(), events: StepEvents::default(), bounds: Aabb::new_invalid(), is_new: false }
    }
}

fn spacing(emitter: &EmitterSettings) -> f64 {
    emitter.span.length() / emitter.settings.strands as f64
}

impl Row {
    pub fn live(&self) -> impl Iterator<Item = &Parcel> {
        self.parcels.iter().flatten().filter(|parcel| !parcel.has_ended)
    }

    /// Takes `parcels`, and leaves its old ones there.
    fn replace(&mut self, parcels: &mut Vec<Option<Parcel>>) {
        if parcels.iter().all(Option::is_none) {
            parcels.clear();
        }
        self.is_new = self.parcels != *parcels;
        std::mem::swap(&mut self.parcels, parcels);
    }

    /// Lanes that are shut, or start inside a solid, give their water to the others. If all do, a solid is returned.
    pub fn pour(
        &mut self,
        emitter: &EmitterSettings,
        shut_lanes: u64,
        world: &CollisionWorld,
        scratch: &mut Vec<Option<Parcel>>,
    ) -> Option<BodyId> {
        let lanes = if emitter.flow > 0.0 { emitter.settings.strands } else { 0 };
        self.bounds = Aabb::from_half_extents(emitter.origin, emitter.span.abs() / 2.0).loosened(SKIN);
        let (view, mut blocker) = (world.view(self.bounds, emitter.settings.mask), None);
        scratch.clear();
        scratch.extend((0..lanes).map(|lane| {
            let start = emitter.origin + emitter.span * ((lane as f64 + 0.5) / lanes as f64 - 0.5);
            let around = |point: DVec3| view.body_containing(point, |_, body| !body.surface.wades);
            // An emitter that was snapped onto a surface starts just clear of it.
            let ahead = emitter.velocity.normalize_or_zero();
            let is_clear = |point: &DVec3| [1e-4, -1e-4].iter().all(|nudge| around(point + nudge).is_none());
            let tries = [DVec3::ZERO, DVec3::Y, ahead, DVec3::NEG_Y].map(|way| start + way * SKIN / 2.0);
            let position = tries.into_iter().find(is_clear);
            blocker = blocker.or(position.is_none().then(|| around(start)).flatten());
            let nozzle = Nozzle {
                position: start,
                velocity: emitter.velocity,
                side: emitter.span.normalize_or(DVec3::X),
                width: spacing(emitter),
                across: 0.0,
                flow: 0.0,
                froth: 0.0,
                body: None,
                brink: f64::INFINITY,
            };
            Some(Parcel { position: position.filter(|_| shut_lanes >> lane & 1 == 0)?, ..nozzle.parcel() })
        }));
        let open = scratch.iter().flatten().count();
        scratch.iter_mut().flatten().for_each(|parcel| parcel.volume = emitter.flow * FIXED_DT / open as f64);
        self.events.in_flight = scratch.iter().flatten().map(|parcel| parcel.volume).sum();
        self.replace(scratch);
        blocker.filter(|_| open == 0)
    }

    /// Starts a parcel at each nozzle.
    pub fn pour_from(&mut self, nozzles: &[Option<Nozzle>], scratch: &mut Vec<Option<Parcel>>) {
        scratch.clear();
        scratch.extend(nozzles.iter().map(|nozzle| Some(nozzle.as_ref()?.parcel())));
        self.bounds = Aabb::enclosing(scratch.iter().flatten().map(|parcel| parcel.position));
        self.events.in_flight = scratch.iter().flatten().map(|parcel| parcel.volume).sum();
        self.replace(scratch);
    }

    /// Round all that the next step can look at.
    pub fn reach(&self, emitter: &EmitterSettings, world: &CollisionWorld) -> Aabb {
        let gain = emitter.settings.gravity * FIXED_DT + 2.0 * emitter.settings.run_speed;
        self.live().fold(Aabb::new_invalid(), |bounds, parcel| {
            let floor = parcel.contact.and_then(|contact| world.bodies.get(contact.body));
            let carried = floor.map_or(0.0, |floor| floor.velocity_at(parcel.position).length());
            let radius = 1.6 * (parcel.velocity.length() + 2.0 * carried + gain) * FIXED_DT + 3.0 * SKIN;
            bounds.merged(&Aabb::from_half_extents(parcel.position, DVec3::splat(radius)))
        })
    }

    /// Becomes what `upstream` is after one step. `bounds` is that row's reach. The lanes of an emitter's line lie
    /// `in_order`, and those of a brink do not.
    pub fn follow(
        &mut self,
        upstream: &Self,
        (bounds, in_order): (Aabb, bool),
        (emitter, level, sinks): (&EmitterSettings, &CollisionWorld, &impl Sinks),
        scratch: &mut Vec<Option<Parcel>>,
    ) {
        self.events.clear();
        self.bounds = bounds;
        scratch.clear();
        if !bounds.is_empty() {
            let (view, settings) = (&level.view(bounds, emitter.settings.mask), &emitter.settings);
            scratch.extend_from_slice(&upstream.parcels);
            for (lane, slot) in scratch.iter_mut().enumerate() {
                match slot {
                    Some(parcel) if !parcel.has_ended => {
                        let events = &mut self.events;
                        let share = if in_order {
                            (lane as f64 + 0.5) / settings.strands as f64
                        } else {
                            (lane as f64 * GOLDEN_RATIO).fract()
                        };
                        let across = 2.0 * share - 1.0;
                        ParcelStep {
                            parcel,
                            lane,
                            across,
                            settings,
                            view,
                            sinks,
                            events,
                            left: FIXED_DT,
                            is_behind: true,
                        }
                        .take();
                    }
                    _ => *slot = None,
                }
            }
            if in_order {
                separate(scratch, spacing(emitter));
            }
        }
        self.replace(scratch);
    }
}

/// Gives each parcel the width up to its neighbours, and eases apart those that are squeezed on a surface.
fn separate(parcels: &mut [Option<Parcel>], spacing: f64) {
    for lane in 0..parcels.len() {
        let Some(parcel) = &parcels[lane] else { continue };
        let stride = parcel.from.distance(parcel.position);
        let (mut gaps, mut count, mut push) = (0.0, 0.0, 0.0);
        for (other, order) in [(lane.wrapping_sub(1), -1.0), (lane + 1, 1.0)] {
            let Some(Some(other)) = parcels.get(other) else { continue };
            let offset = other.position - parcel.position;
            let gap = offset.dot(parcel.side) * order;
            // One that has gone another way, round a rock or over an edge, is no longer in the same sheet.
            let is_beside = gap.abs() < 1.4 * parcel.spread + 0.5 * stride
                && offset.length() < 1.4 * parcel.spread + 3.0 * stride
                && (gap.abs() < 2.0 * spacing || parcel.velocity.dot(other.velocity) > 0.0);
            if is_beside {
                (gaps, count) = (gaps + gap.abs(), count + 1.0);
                push -= order * (CROWDED * spacing - gap.abs()).max(0.0) * if gap < -1e-3 { -1.0 } else { 1.0 };
            }
        }
        let Some(parcel) = &mut parcels[lane] else { continue };
        let spread = if count > 0.0 { gaps / count } else { parcel.spread.lerp(spacing, 0.15) };
        parcel.spread = parcel.spread.lerp(spread.max(spacing), 0.7);
        if parcel.contact.is_some() {
            parcel.velocity += parcel.side * (2.0 * push).clamp(-0.2, 0.2);
        }
    }
}
