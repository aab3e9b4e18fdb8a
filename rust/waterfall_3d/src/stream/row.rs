//! The parcels that left a source together.

use glam::{DVec3, FloatExt};

use super::parcel::{Events, Parcel, Spout};
use super::step::{Sinks, Step};
use crate::level::Level;
use crate::{BEAT, BodyId, Bounds, SKIN, Source};

/// Parcels that are closer than this share of their first spacing push each other apart.
const CROWDED: f64 = 0.7;

#[derive(Default)]
pub struct Row {
    /// One for each lane, or none at all.
    pub parcels: Vec<Option<Parcel>>,
    /// Of the step that brought them here.
    pub events: Events,
    /// Round all that the step looked at.
    pub bounds: Bounds,
    /// Whether its parcels differ from those of the beat before.
    pub is_new: bool,
}

fn spacing(source: &Source) -> f64 {
    source.span.length() / source.pouring.strands as f64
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
        source: &Source,
        shut_lanes: u64,
        level: &Level,
        scratch: &mut Vec<Option<Parcel>>,
    ) -> Option<BodyId> {
        let lanes = if source.flow > 0.0 { source.pouring.strands } else { 0 };
        self.bounds = Bounds::around(source.origin, source.span.abs() / 2.0).grown(SKIN);
        let (view, mut blocker) = (level.view(self.bounds, source.pouring.mask), None);
        scratch.clear();
        scratch.extend((0..lanes).map(|lane| {
            let place = source.origin + source.span * ((lane as f64 + 0.5) / lanes as f64 - 0.5);
            let around = |point: DVec3| view.body_around(point, |_, body| !body.surface.wades);
            // A source that was snapped onto a surface starts just clear of it.
            let ahead = source.velocity.normalize_or_zero();
            let is_clear = |point: &DVec3| [1e-4, -1e-4].iter().all(|nudge| around(point + nudge).is_none());
            let tries = [DVec3::ZERO, DVec3::Y, ahead, DVec3::NEG_Y].map(|way| place + way * SKIN / 2.0);
            let position = tries.into_iter().find(is_clear);
            blocker = blocker.or(position.is_none().then(|| around(place)).flatten());
            Some(Parcel {
                volume: 0.0,
                position: position.filter(|_| shut_lanes >> lane & 1 == 0)?,
                velocity: source.velocity,
                contact: None,
                from: place,
                knee: None,
                side: source.span.normalize_or(DVec3::X),
                spread: spacing(source),
                froth: 0.1,
                distance: 0.0,
                lowest: place,
                turning: 0.0,
                spout: Spout { point: place, body: None, order: 0 },
                last_body: None,
                is_walled: false,
                has_ended: false,
            })
        }));
        let open = scratch.iter().flatten().count();
        scratch.iter_mut().flatten().for_each(|parcel| parcel.volume = source.flow * BEAT / open as f64);
        self.events.in_flight = scratch.iter().flatten().map(|parcel| parcel.volume).sum();
        self.replace(scratch);
        blocker.filter(|_| open == 0)
    }

    /// Round all that the next step can look at.
    pub fn reach(&self, source: &Source, level: &Level) -> Bounds {
        let gain = source.pouring.gravity * BEAT + 2.0 * source.pouring.run_speed;
        self.live().fold(Bounds::EMPTY, |bounds, parcel| {
            let floor = parcel.contact.and_then(|contact| level.bodies.get(contact.body));
            let carried = floor.map_or(0.0, |floor| floor.velocity_at(parcel.position).length());
            let radius = 1.6 * (parcel.velocity.length() + 2.0 * carried + gain) * BEAT + 3.0 * SKIN;
            bounds.join(Bounds::around(parcel.position, DVec3::splat(radius)))
        })
    }

    /// Becomes what `upstream` is after one step. `bounds` is that row's reach.
    pub fn follow(
        &mut self,
        upstream: &Self,
        bounds: Bounds,
        (source, level, sinks): (&Source, &Level, &impl Sinks),
        scratch: &mut Vec<Option<Parcel>>,
    ) {
        self.events.clear();
        self.bounds = bounds;
        scratch.clear();
        if !bounds.is_empty() {
            let (view, pouring) = (&level.view(bounds, source.pouring.mask), &source.pouring);
            scratch.extend_from_slice(&upstream.parcels);
            for (lane, slot) in scratch.iter_mut().enumerate() {
                match slot {
                    Some(parcel) if !parcel.has_ended => {
                        let events = &mut self.events;
                        Step { parcel, lane, pouring, view, sinks, events, left: BEAT, is_behind: true }.take();
                    }
                    _ => *slot = None,
                }
            }
            jostle(scratch, spacing(source));
        }
        self.replace(scratch);
    }
}

/// Gives each parcel the width up to its neighbours, and eases apart those that are squeezed on a surface.
fn jostle(parcels: &mut [Option<Parcel>], spacing: f64) {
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
