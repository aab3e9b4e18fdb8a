//! Puts a waterfall's pools into the world's list of waters, while anything there floats.

use std::rc::Rc;

use glam::Vec3A;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use setpiece_buoyancy::Splash;
use setpiece_water::{Tank, WaterId, WaterShape};
use setpiece_waterfall_3d::Displacer;

use crate::util::nodes::Handle;
use crate::world::surfaces::LooseSprays;
use crate::world::waters::{WaterEntry, WaterHandle, WaterOwner, Waters};
use crate::world::{Dimension, World};

/// A pool, in the units of water.
pub struct PoolDescription<S = Tank> {
    /// Its id in the waterfall's solver.
    pub id: u64,
    /// The root that fills it.
    pub root: Handle<Node>,
    /// A box about it whose top is its surface, or the water on the ground.
    pub shape: S,
    pub current: Vec3A,
    pub density: f32,
    pub mask: u32,
}

/// The body that a pool of a world rests on, if any of the points is in the pool or over it. A body with no node is
/// `Some(None)`.
pub type HolderUnder = fn(world: InstanceId, pool: u64, points: [Vec3A; 2]) -> Option<Option<InstanceId>>;

pub struct PoolBodies {
    waters: Rc<Waters>,
    holder_under: HolderUnder,
    handles: FxHashMap<u64, WaterHandle>,
    pools: FxHashMap<WaterId, u64>,
    listed_revision: Option<u64>,
    /// In 3D.
    sprays: Option<Rc<LooseSprays>>,
}

struct PoolOwner {
    world: InstanceId,
    pool: u64,
    holder_under: HolderUnder,
    water: WaterId,
    sprays: Option<Rc<LooseSprays>>,
}

impl WaterOwner for PoolOwner {
    fn splash(&self, _body: Handle<Node>, splash: &Splash) {
        let Some((sprays, waters)) =
            self.sprays.as_ref().zip(World::existing(self.world).and_then(|it| it.get::<Waters>()))
        else {
            return;
        };
        let found = waters.lock().get(self.water).map(|(water, entry)| (water.sample_any(splash.position), entry.node));
        if let Some((sample, root)) = found {
            sprays.add(
                root,
                &Splash { position: splash.position.with_y(sample.height), ..*splash },
                sample.velocity.with_y(0.0),
            );
        }
    }

    /// No body is in a pool that it holds.
    fn admits(&self, body: Handle<Node>, points: [Vec3A; 2]) -> bool {
        (self.holder_under)(self.world, self.pool, points).is_some_and(|holder| holder != Some(body.id()))
    }
}

impl PoolBodies {
    pub fn new(waters: Rc<Waters>, holder_under: HolderUnder) -> Self {
        let sprays = (waters.world.dimension == Dimension::Three).then(|| waters.world.system(LooseSprays::default));
        Self {
            waters,
            holder_under,
            sprays,
            handles: FxHashMap::default(),
            pools: FxHashMap::default(),
            listed_revision: None,
        }
    }

    /// Makes the list agree with `pools`, unless the water's `revision` is the same as at the last call.
    pub fn update<S: WaterShape>(&mut self, revision: u64, pools: impl Iterator<Item = PoolDescription<S>>) {
        let revision = self.waters.has_floating_bodies().then_some(revision);
        if std::mem::replace(&mut self.listed_revision, revision) == revision {
            return;
        }
        let mut old = std::mem::take(&mut self.handles);
        self.pools.clear();
        for pool in pools.take_while(|_| revision.is_some()) {
            let handle = old.remove(&pool.id).unwrap_or_else(|| self.add(&pool));
            handle.modify(|water| {
                water.set_shape(pool.shape);
                water.current = pool.current;
                water.density = pool.density;
            });
            handle.modify_entry(|entry| {
                let is_changed = (entry.node, entry.mask) != (pool.root, pool.mask);
                entry.node = pool.root;
                entry.mask = pool.mask;
                is_changed
            });
            self.pools.insert(handle.id(), pool.id);
            self.handles.insert(pool.id, handle);
        }
    }

    /// Hands `action` what floating bodies displace, by pool. A pool may be named more than once.
    pub fn with_displaced(&self, action: impl FnOnce(&mut dyn Iterator<Item = (u64, Displacer)>)) {
        let displaced = self.waters.displaced.lock();
        action(&mut displaced.iter().filter_map(|(water, body)| Some((*self.pools.get(water)?, *body))));
    }

    /// The ids that the list has for them.
    pub fn water_ids(&self) -> impl Iterator<Item = WaterId> {
        self.pools.keys().copied()
    }

    fn add(&self, pool: &PoolDescription<impl WaterShape>) -> WaterHandle {
        let mut handle = WaterHandle::default();
        let (world, holder_under, sprays) = (self.waters.world.id, self.holder_under, self.sprays.clone());
        let owner = Rc::new(PoolOwner { world, pool: pool.id, holder_under, water: handle.id(), sprays });
        let entry =
            WaterEntry { node: pool.root, mask: pool.mask, auto_float: false, is_pool: true, reservoir: None, owner };
        handle.join(Rc::clone(&self.waters), entry);
        handle
    }
}
