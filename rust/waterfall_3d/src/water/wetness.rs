//! The water on each body.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::collision::CollisionWorld;
use crate::pool::Pool;
use crate::stream::Stream;
use crate::{BodyId, FIXED_DT};

/// A body stays wet for so many seconds, so that one at the edge of a stream does not flicker.
const DRYING_SECONDS: f64 = 0.2;

/// The water on one body.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wetness {
    /// What lands or runs onto it, in m³/s.
    pub inflow: f64,
    /// The kg of water that lie on it, if it is pushed.
    pub mass: f64,
    /// That mass times its mean position, in the body's space.
    pub moment: DVec3,
    /// The seconds since the last water left.
    dry_for: Option<f64>,
}

#[derive(Default)]
pub struct WetnessTracker {
    pub bodies: FxHashMap<BodyId, Wetness>,
    pub toggled: Vec<BodyId>,
    /// The part of `bodies` that sleeping water makes up.
    asleep: FxHashMap<BodyId, Wetness>,
    /// The bodies that have other water on them, or are drying.
    active: FxHashSet<BodyId>,
    is_drying: bool,
}

impl WetnessTracker {
    /// Counts the water that sleeps, or all the rest, which must follow that.
    pub fn count<'a>(
        &mut self,
        is_asleep: bool,
        streams: impl Iterator<Item = &'a Stream>,
        pools: impl Iterator<Item = &'a Pool>,
    ) {
        if is_asleep {
            self.active.extend(self.asleep.drain().map(|(body, _)| body));
        } else {
            self.active.retain(|body| {
                let asleep = self.asleep.get(body).copied();
                let wetness = self.bodies.entry(*body).or_insert_with(|| {
                    self.toggled.push(*body);
                    Wetness::default()
                });
                *wetness = asleep.unwrap_or(Wetness { dry_for: wetness.dry_for.or(Some(0.0)), ..Wetness::default() });
                asleep.is_none()
            });
        }
        for (body, touch) in streams.flat_map(|stream| &stream.events.touches) {
            let wetness = self.wet(*body, is_asleep);
            wetness.inflow += touch.arrived / FIXED_DT;
            wetness.mass += touch.mass;
            wetness.moment += touch.moment;
        }
        for pool in pools.filter(|pool| pool.volume > 0.0) {
            let mut last = None;
            let under = pool.hollow.basin.cells.iter().filter(|cell| cell.span.floor < pool.level);
            let bodies = under.map(|cell| cell.span.body).filter(|body| last.replace(*body) != Some(*body));
            bodies.for_each(|body| _ = self.wet(body, is_asleep));
        }
        self.is_drying = true;
    }

    /// Adds a pool's weight to its holder, after the water that is awake has been counted.
    pub fn add_weight(&mut self, pool: &Pool, density: f64, world: &CollisionWorld) {
        if let Some(body) = world.bodies.get(pool.holder).filter(|body| body.surface.is_pushed && pool.volume > 0.0) {
            let center = body.transform.inverse().transform_point3(pool.hollow.basin.center_at(pool.level));
            // What floats in it weighs as much as the water that it displaces.
            let (wetness, mass) = (self.wet(pool.holder, false), (pool.volume + pool.displaced) * density);
            wetness.mass += mass;
            wetness.moment += mass * center;
        }
    }

    /// Adds the water of a field that touches a body, at the same time.
    pub fn add_touch(&mut self, body: BodyId, inflow: f64) {
        self.wet(body, false).inflow += inflow;
    }

    fn wet(&mut self, body: BodyId, is_asleep: bool) -> &mut Wetness {
        self.active.insert(body);
        if is_asleep {
            return self.asleep.entry(body).or_default();
        }
        let wetness = self.bodies.entry(body).or_insert_with(|| {
            self.toggled.push(body);
            Wetness::default()
        });
        wetness.dry_for = None;
        wetness
    }

    pub fn dry(&mut self, dt: f64) {
        if !std::mem::take(&mut self.is_drying) {
            return;
        }
        self.active.retain(|body| {
            let Some(Wetness { dry_for: Some(dry_for), .. }) = self.bodies.get_mut(body) else { return true };
            *dry_for += dt;
            self.is_drying = true;
            let is_dry = *dry_for > DRYING_SECONDS;
            if is_dry {
                self.bodies.remove(body);
                self.toggled.push(*body);
            }
            !is_dry
        });
    }
}
