//! Looks for what a stream misses: bodies outside its mask, and ground beyond its reach.

use std::cell::LazyCell;

use glam::DVec3;

use super::running::FLAT;
use super::{Entry, Parcel, Sink, Sinks, Standing, Stream};
use crate::collision::{CollisionBody, CollisionWorld, RayHit};
use crate::{Aabb, AabbExt, LossCause, LossSite, SKIN};

/// A stream that keeps changing is looked at once in so many steps.
const STEPS_BETWEEN_LOOKS: u8 = 8;
/// How far under the end of a fall ground is looked for.
const LOOK_DEPTH: f64 = 1000.0;

#[derive(Clone, Copy)]
pub struct Miss {
    pub cause: LossCause,
    pub site: LossSite,
    /// In each step.
    pub volume: f64,
}

#[derive(Default)]
pub struct Misses {
    pub found: Vec<Miss>,
    /// Whether the stream, or anything near it, has changed since they were found.
    pub is_outdated: bool,
    steps_to_wait: u8,
}

impl Stream {
    /// After each step.
    pub fn update_misses(&mut self, world: &CollisionWorld, standing: &impl Standing) {
        self.misses.steps_to_wait = self.misses.steps_to_wait.saturating_sub(1);
        if self.misses.is_outdated && self.misses.steps_to_wait == 0 {
            let mut found = Vec::new();
            world.without_counting(|| {
                self.find_masked(world, &mut found);
                self.find_out_of_reach(world, standing, &mut found);
            });
            self.misses = Misses { found, is_outdated: false, steps_to_wait: STEPS_BETWEEN_LOOKS };
        }
    }

    /// The segment along which ground is looked for, if its water ends in mid-air.
    pub fn ground_ray(&self) -> Option<(DVec3, DVec3)> {
        let (_, parcel) = self.out_of_reach().find(|(_, parcel)| parcel.contact.is_none())?;
        Some((parcel.position, parcel.position - DVec3::Y * LOOK_DEPTH))
    }

    /// The parcels that have ended at their reach, with their lanes.
    fn out_of_reach(&self) -> impl Iterator<Item = (usize, &Parcel)> {
        let rows = self.rows.iter().filter(|row| row.events.gone > 0.0);
        let parcels = rows.flat_map(|row| row.parcels.iter().enumerate());
        parcels
            .filter_map(|(lane, parcel)| Some((lane, parcel.as_ref()?)))
            .filter(|(_, parcel)| parcel.distance > self.emitter.settings.reach)
    }

    /// The falls that land on no body, each as its lane and its order. One that ends in a lake counts if no body is
    /// under it, as a sea reaches under the whole level.
    fn falls_that_land_on_no_body(&self, world: &CollisionWorld) -> Vec<(usize, u32)> {
        let in_the_air = self.out_of_reach().filter(|(_, parcel)| parcel.contact.is_none());
        let mut falls: Vec<_> = in_the_air.map(|(lane, parcel)| (lane, parcel.spout.order)).collect();
        for impact in &self.events.impacts {
            if let (Some(Sink::Lake(_)), Some(spout)) = (impact.sink, impact.spout)
                && self.ground_under(impact.point + DVec3::Y * SKIN, world).is_none()
            {
                falls.push((impact.lane, spout.order));
            }
        }
        falls
    }

    fn ground_under(&self, point: DVec3, world: &CollisionWorld) -> Option<RayHit> {
        let view = world.view_all(self.emitter.settings.mask);
        view.cast(point, point - DVec3::Y * LOOK_DEPTH, |_, body| body.surface.is_fixed())
    }

    fn find_masked(&self, world: &CollisionWorld, found: &mut Vec<Miss>) {
        let unstopped = LazyCell::new(|| self.falls_that_land_on_no_body(world));
        for row in self.rows.iter().skip(1).filter(|row| !row.bounds.is_empty()) {
            let view = world.view_outside_mask(row.bounds, self.emitter.settings.mask);
            if view.is_empty() {
                continue;
            }
            for (lane, parcel) in row.parcels.iter().enumerate() {
                let Some(parcel) = parcel else { continue };
                let is_unstopped = parcel.contact.is_none() && unstopped.contains(&(lane, parcel.spout.order));
                let falls_out = |body: &CollisionBody| is_unstopped && body.surface.is_fixed();
                let matters = |_, body: &CollisionBody| falls_out(body) || body.surface.catches == Some(true);
                let first_leg = parcel.knee.and_then(|(knee, _)| view.cast(parcel.from, knee, matters));
                let start = parcel.knee.map_or(parcel.from, |(knee, _)| knee);
                if let Some(hit) = first_leg.or_else(|| view.cast(start, parcel.position, matters)) {
                    let body = &world.bodies[hit.body];
                    let cause = LossCause::Masked { layers: body.layers, falls_out: falls_out(body) };
                    add(found, Miss { cause, site: LossSite::Body(hit.body), volume: parcel.volume });
                }
            }
        }
    }

    fn find_out_of_reach(&self, world: &CollisionWorld, standing: &impl Standing, found: &mut Vec<Miss>) {
        for (_, &Parcel { position, contact, volume, .. }) in self.out_of_reach() {
            if let Some(contact) = contact {
                let is_still = world.bodies.get(contact.body).is_some_and(|body| body.motion.is_none());
                if is_still && contact.normal.with_y(0.0).length() > FLAT {
                    add(found, Miss { cause: LossCause::RunsOutOfReach, site: LossSite::Body(contact.body), volume });
                }
                continue;
            }
            let ground = self.ground_under(position, world);
            let bottom = ground.map_or(position - DVec3::Y * LOOK_DEPTH, |ground| ground.point);
            let site = match standing.near(Aabb::enclosing([position, bottom]), None, None).pierced(position, bottom) {
                Some(Entry { sink: Sink::Lake(key), .. }) => Some(LossSite::Lake(key)),
                _ => ground.map(|ground| LossSite::Body(ground.body)),
            };
            if let Some(site) = site {
                add(found, Miss { cause: LossCause::FallsOutOfReach, site, volume });
            }
        }
    }
}

fn add(found: &mut Vec<Miss>, miss: Miss) {
    match found.iter_mut().find(|known| (known.cause, known.site) == (miss.cause, miss.site)) {
        Some(known) => known.volume += miss.volume,
        None => found.push(miss),
    }
}
