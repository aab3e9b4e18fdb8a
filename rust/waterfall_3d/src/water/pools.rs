//! Pools and fields, as the bodies that float in them see them.

use glam::DVec3;
use slotmap::{Key, KeyData};

use super::FlowNetwork;
use crate::collision::CollisionWorld;
use crate::stream::Sink;
use crate::{Aabb, BodyId, Displacer, EmitterId, FieldShape};

/// A pool that has water in it.
#[derive(Clone, Copy, Debug)]
pub struct PoolInfo {
    /// Tells it from the others for as long as it lasts.
    pub id: u64,
    /// The emitter that gives it the most.
    pub emitter: EmitterId,
    /// A box about it, whose top is its surface.
    pub aabb: Aabb,
    /// The velocity of the body that holds it, in m/s.
    pub velocity: DVec3,
    /// The density of its emitter's water, in kg/m³.
    pub density: f64,
    /// The physics layers that its emitter's water meets.
    pub mask: u32,
}

/// The water on the ground of the emitters that have one size of cell, and the same rules.
#[derive(Clone, Debug)]
pub struct FieldInfo {
    /// Tells it from the others for as long as it lasts.
    pub id: u64,
    /// One of its emitters.
    pub emitter: EmitterId,
    /// Its water, for bodies to float in.
    pub shape: FieldShape,
    /// The density of its water, in kg/m³.
    pub density: f64,
    /// The physics layers that its water meets.
    pub mask: u32,
}

impl FlowNetwork {
    /// The fields that have water in them.
    pub fn fields(&self) -> impl Iterator<Item = FieldInfo> {
        self.standing.fields.iter().filter_map(|(id, entry)| {
            let (emitter, rules) = (entry.field.read().any_feeder()?, entry.field.read().rules);
            let (id, shape) = (id.data().as_ffi(), entry.field.shape());
            Some(FieldInfo { id, emitter, shape, density: rules.density, mask: rules.mask })
        })
    }

    /// A number that changes whenever the water of a field does.
    pub fn field_revision(&self) -> u64 {
        let revisions = self.standing.fields.values().map(|entry| entry.field.read().revision);
        revisions.fold(self.revision, u64::wrapping_add)
    }

    /// Takes the bodies that are in each field, `dt` seconds after the last call.
    pub fn displace_fields<I: Iterator<Item = Displacer>>(&mut self, bodies: impl Fn(u64) -> I, dt: f64) {
        for (id, entry) in &self.standing.fields {
            entry.field.write().displace(bodies(id.data().as_ffi()), dt);
        }
    }

    /// Takes the m³ that bodies displace in each pool, `dt` seconds after the last call.
    pub fn displace_pools(&mut self, displaced: impl Fn(u64) -> f64, dt: f64) {
        /// The seconds in which a level follows what floats in it. A body would otherwise feel its own bobbing.
        const LAG: f64 = 0.6;
        for (id, (pool, _)) in &mut self.standing.pools {
            let change = displaced(id.data().as_ffi()) - pool.displaced;
            if change.abs() > 1e-3 * pool.volume {
                pool.displaced += change * (1.0 - (-dt / LAG).exp());
            }
        }
    }

    /// The pools that have water in them.
    pub fn pools(&self, world: &CollisionWorld) -> impl Iterator<Item = PoolInfo> {
        self.standing.pools.iter().filter(|(_, (pool, _))| pool.volume > 0.0).filter_map(|(id, (pool, throughflow))| {
            let settings = &self.emitter(throughflow.feeder)?.settings;
            let mut aabb = pool.bounds();
            aabb.maxs.y = pool.level;
            Some(PoolInfo {
                id: id.data().as_ffi(),
                emitter: throughflow.feeder,
                aabb,
                velocity: world.bodies.get(pool.holder)?.velocity_at(aabb.center()),
                density: settings.density,
                mask: settings.mask,
            })
        })
    }

    /// The body that a pool rests on, if the point is in that pool or straight above it.
    pub fn holder_under(&self, pool: u64, point: DVec3) -> Option<BodyId> {
        let (pool, _) = self.standing.pools.get(KeyData::from_ffi(pool).into())?;
        pool.hollow.basin.floor_under(point.with_y(point.y.min(pool.level))).map(|_| pool.holder)
    }

    /// The keys of the lakes that water enters. A lake may be named more than once.
    pub fn entered_lakes(&self) -> impl Iterator<Item = u64> {
        let impacts = self.streams.values().flat_map(|stream| &stream.events.impacts);
        impacts.filter_map(|impact| if let Some(Sink::Lake(key)) = impact.sink { Some(key) } else { None })
    }
}
