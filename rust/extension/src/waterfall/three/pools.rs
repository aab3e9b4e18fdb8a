//! A 3D waterfall's pools and fields, as bodies of water that things float in and displace.

use std::rc::Rc;

use glam::Vec3A;
use godot::prelude::*;
use setpiece_water::Tank;
use setpiece_waterfall_3d::{CollisionWorld, EmitterId, FlowNetwork};

use crate::util::nodes::Handle;
use crate::waterfall::pools::{HolderUnder, PoolBodies, PoolDescription};
use crate::world::surfaces::holds::{self, VisibleHold};
use crate::world::waters::{Waters, buoyancy_of};

pub struct Afloat {
    waters: Rc<Waters>,
    pools: PoolBodies,
    fields: PoolBodies,
}

impl Afloat {
    pub fn new(waters: &Rc<Waters>, holder_under: HolderUnder) -> Self {
        // A field's own shape tells where it is.
        let fields = PoolBodies::new(Rc::clone(waters), |_, _, _| Some(None));
        Self { waters: Rc::clone(waters), pools: PoolBodies::new(Rc::clone(waters), holder_under), fields }
    }

    /// Before each step: tells the water of the bodies that are in it.
    pub fn displace(&self, water: &mut FlowNetwork, dt: f64) {
        let mut bodies = Vec::new();
        self.fields.with_displaced(|displaced| bodies.extend(displaced));
        water.displace_fields(|id| bodies.iter().filter(move |(field, _)| *field == id).map(|(_, body)| *body), dt);
        bodies.clear();
        self.pools.with_displaced(|displaced| bodies.extend(displaced));
        water.displace_pools(|id| bodies.iter().filter(|(pool, _)| *pool == id).map(|(_, body)| body.volume).sum(), dt);
    }

    /// After each step.
    pub fn update(
        &mut self,
        water: &FlowNetwork,
        colliders: &CollisionWorld,
        root_of: impl Fn(EmitterId) -> Option<Handle<Node>>,
    ) {
        let pools = water.pools(colliders).filter_map(|pool| {
            Some(PoolDescription {
                id: pool.id,
                root: root_of(pool.emitter)?,
                shape: Tank::new(
                    pool.aabb.center().with_y(pool.aabb.maxs.y).as_vec3a(),
                    pool.aabb.extents().as_vec3a(),
                ),
                current: pool.velocity.as_vec3a(),
                density: pool.density as f32,
                mask: pool.mask,
            })
        });
        self.pools.update(water.revision(), pools);
        let fields = water.fields().filter_map(|field| {
            let (root, density) = (root_of(field.emitter)?, field.density as f32);
            Some(PoolDescription {
                id: field.id,
                root,
                shape: field.shape,
                current: Vec3A::ZERO,
                density,
                mask: field.mask,
            })
        });
        self.fields.update(water.field_revision(), fields);
    }

    /// The open boats that are in the water. Warnings name the `root`.
    pub fn visible_holds(&self, root: &Node) -> Vec<VisibleHold> {
        let solver = self.waters.has_floating_bodies().then(|| buoyancy_of(&self.waters.world)).flatten();
        let ids = self.fields.water_ids().chain(self.pools.water_ids());
        ids.flat_map(|id| holds::visible_holds(root, (solver.as_deref(), id), holds::drawn_pose)).collect()
    }
}
