//! The list of a world's water bodies, and of the bodies that float in them.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::MutexGuard;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec3A;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use setpiece_buoyancy::Splash;
use setpiece_water::{PlungeJet, Publisher, Reservoir, Subscription, Wakes, WaterId, WaterSet};
use setpiece_waterfall_3d::Displacer;

use crate::util::lock::Lock;
use crate::util::nodes::Handle;
use crate::world::World;

pub type WaterList = WaterSet<WaterEntry>;

/// What the scene knows of a water body.
pub struct WaterEntry {
    /// A volume, or the root that fills a pool.
    pub node: Handle<Node>,
    /// The layers of the bodies that it acts on.
    pub mask: u32,
    pub auto_float: bool,
    /// Whether it is a waterfall's own pool or river, which fills only a part of its shape.
    pub is_pool: bool,
    pub reservoir: Option<Reservoir>,
    pub owner: Rc<dyn WaterOwner>,
}

/// What only a water's owner can do. The list must not be locked, except for [`Self::admits`].
pub trait WaterOwner {
    /// Whether a body, by any of these points, is in the water or over it, and not only near its shape.
    fn admits(&self, _body: Handle<Node>, _points: [Vec3A; 2]) -> bool {
        true
    }

    /// Shows a body's splash, and tells scripts of it.
    fn splash(&self, _body: Handle<Node>, _splash: &Splash) {}

    /// Hands `action` its wakes, if it has such a layer.
    fn edit_wakes(&self, _action: &mut dyn FnMut(&mut Wakes)) {}

    /// The surface's height at each point, for water with external heights. It runs the user's code.
    fn heights(&self, _points: &[Vec3A]) -> Vec<f32> {
        Vec::new()
    }

    /// Adds a volume to a reservoir.
    fn pour(&self, _volume: f64) {}

    /// Sets where falls enter it. It costs little if they are the same as before.
    fn set_plunges(&self, _jets: &[PlungeJet]) {}
}

pub struct Waters {
    pub world: Rc<World>,
    /// What each floating body displaced of a waterfall's own water in the last tick.
    pub displaced: Lock<Vec<(WaterId, Displacer)>>,
    list: Lock<WaterList>,
    floating: Lock<FloatingBodies>,
    has_jumped: AtomicBool,
    stirred: Lock<BTreeSet<WaterId>>,
}

#[derive(Default)]
struct FloatingBodies {
    /// How many floaters and requests each body has.
    counts: FxHashMap<InstanceId, u32>,
    changes: Publisher<InstanceId>,
}

impl Waters {
    pub fn of(world: &Rc<World>) -> Rc<Self> {
        world.get_or_make(|| {
            Rc::new(Self {
                world: Rc::clone(world),
                displaced: Lock::default(),
                list: Lock::default(),
                floating: Lock::default(),
                has_jumped: AtomicBool::new(false),
                stirred: Lock::default(),
            })
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, WaterList> {
        self.list.lock()
    }

    /// Whether a body has an enabled floater or a request to float, and so does not dam a waterfall.
    pub fn floats(&self, body: InstanceId) -> bool {
        self.floating.lock().counts.contains_key(&body)
    }

    pub fn has_floating_bodies(&self) -> bool {
        !self.floating.lock().counts.is_empty()
    }

    /// Follows the bodies for which [`Self::floats`] changes.
    pub fn subscribe_to_floating(&self) -> Subscription<InstanceId> {
        self.floating.lock().changes.subscribe([])
    }

    /// Counts one more reason for a body to float, or one fewer.
    pub fn count_floating(&self, body: InstanceId, floats: bool) {
        let mut floating = self.floating.lock();
        let count = floating.counts.entry(body).or_default();
        *count = if floats { *count + 1 } else { count.saturating_sub(1) };
        if *count == 0 {
            floating.counts.remove(&body);
        }
        floating.changes.publish(body);
    }

    /// Notes that a water has wakes in this tick, or dry spaces that have changed.
    pub fn note_stirred(&self, water: WaterId) {
        self.stirred.lock().insert(water);
    }

    /// Those that were noted since the last call.
    pub fn take_stirred(&self) -> BTreeSet<WaterId> {
        std::mem::take(&mut self.stirred.lock())
    }

    /// Notes that some water was teleported, perhaps with the whole level.
    pub fn note_jump(&self) {
        self.has_jumped.store(true, Ordering::Relaxed);
    }

    /// Whether any was since the last call.
    pub fn take_jump(&self) -> bool {
        self.has_jumped.swap(false, Ordering::Relaxed)
    }
}
