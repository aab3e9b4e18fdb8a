//! A 2D waterfall's pools, as bodies of water.

use glam::Vec3A;
use godot::prelude::*;
use setpiece_waterfall::{BodyId, FlowNetwork};

use crate::util::convert::ToEngine;
use crate::util::nodes::Handle;
use crate::util::units::{PIXELS, tank_2d, to_solver};
use crate::waterfall::pools::{PoolBodies, PoolDescription};

/// For each tick: lists the pools, and has them rise by what floats in them.
pub fn update(bodies: &mut PoolBodies, water: &mut FlowNetwork, node_of: impl Fn(BodyId) -> Option<Handle<Node>>) {
    let pools = water.pool_infos().filter_map(|pool| {
        let (min, max) = (pool.bounds.mins, pool.bounds.maxs);
        Some(PoolDescription {
            id: pool.id,
            root: node_of(pool.emitter)?,
            shape: tank_2d(Vector2::new(min.x.midpoint(max.x), min.y), (max - min).to_engine()),
            current: to_solver(Vector2::RIGHT * pool.drift),
            density: pool.density * PIXELS * PIXELS,
            mask: pool.mask,
        })
    });
    bodies.update(water.revision(), pools);
    bodies.with_displaced(|displaced| {
        water.displace(displaced.map(|(pool, body)| (pool, body.volume as f32 * PIXELS * PIXELS)))
    });
}

/// The body that a pool rests on, if any of the points is in the pool or over it.
pub fn holder_under(water: &FlowNetwork, pool: u64, points: [Vec3A; 2]) -> Option<BodyId> {
    points.into_iter().find_map(|point| water.holder_under(pool, glam::Vec2::new(point.x, -point.y) * PIXELS))
}
