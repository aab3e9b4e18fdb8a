//! The bodies of water of one world.

use glam::Vec3A;
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::WaterId;
use crate::body::WaterBody;
use crate::changes::{Publisher, Subscription};

/// A smaller move, in metres, is not published. Such moves add up until it is.
const MIN_MOVE: f32 = 1e-4;

const NOWHERE: [Vec3A; 2] = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
/// Among so few slots, a search of all is quicker than the tree.
const MAX_SLOTS_TO_SCAN: usize = 8;

/// Bodies of water, each with a `T` of its owner's, which can be found by id or by position.
///
/// Each body keeps one slot, an index into [`Self::bodies`], until it is removed.
pub struct WaterSet<T> {
    bodies: Vec<WaterBody>,
    entries: Vec<Option<Entry<T>>>,
    slots: FxHashMap<WaterId, u32>,
    free_slots: Vec<u32>,
    /// The least and the greatest corner of each slot's box. An empty one's are the other way round.
    corners: Vec<[Vec3A; 2]>,
    /// Its leaves are the slots of the bodies that are not empty.
    bvh: Bvh,
    /// The moves since the tree was built. Each may leave its inner boxes too large.
    moves: usize,
    changes: Publisher<WaterId>,
}

struct Entry<T> {
    data: T,
    published: Snapshot,
}

/// A body as it was when its last change was published.
struct Snapshot {
    still: WaterBody,
    /// `None` if it was empty.
    aabb: Option<Aabb>,
    headroom: f32,
    is_moving: bool,
    currents_revision: u64,
}

impl<T> Default for WaterSet<T> {
    fn default() -> Self {
        Self {
            bodies: Vec::new(),
            entries: Vec::new(),
            slots: FxHashMap::default(),
            free_slots: Vec::new(),
            corners: Vec::new(),
            bvh: Bvh::new(),
            moves: 0,
            changes: Publisher::default(),
        }
    }
}

impl<T> WaterSet<T> {
    /// Adds a body, in place of any that has its id.
    pub fn insert(&mut self, body: WaterBody, data: T) {
        self.remove(body.id);
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.bodies.push(WaterBody::empty(0));
            self.entries.push(None);
            self.corners.push(NOWHERE);
            self.bodies.len() as u32 - 1
        });
        self.slots.insert(body.id, slot);
        self.entries[slot as usize] = Some(Entry { data, published: Snapshot::of(&body) });
        self.bodies[slot as usize] = body;
        self.publish(slot);
    }

    /// Takes a body out, with all its state. An empty one is left in its slot.
    pub fn remove(&mut self, id: WaterId) -> Option<(WaterBody, T)> {
        let slot = self.slots.remove(&id)?;
        let entry = self.entries[slot as usize].take()?;
        self.bvh.remove(slot);
        self.corners[slot as usize] = NOWHERE;
        self.free_slots.push(slot);
        self.changes.publish(id);
        Some((std::mem::replace(&mut self.bodies[slot as usize], WaterBody::empty(0)), entry.data))
    }

    /// Lets `action` change a body, and publishes that if it matters to what is in the water. `None` if there is no
    /// such body.
    pub fn modify<R>(&mut self, id: WaterId, action: impl FnOnce(&mut WaterBody) -> R) -> Option<R> {
        let slot = *self.slots.get(&id)?;
        let body = &mut self.bodies[slot as usize];
        let result = action(body);
        let entry = self.entries[slot as usize].as_mut()?;
        if !entry.published.describes(body) {
            entry.published = Snapshot::of(body);
            self.publish(slot);
        } else if entry.published.headroom != body.headroom() {
            entry.published.headroom = body.headroom();
            self.place(slot);
        }
        Some(result)
    }

    /// Lets `action` change a body's data, and publishes that if it returns true.
    pub fn modify_data(&mut self, id: WaterId, action: impl FnOnce(&mut T) -> bool) {
        if let Some(entry) = self.slots.get(&id).and_then(|&slot| self.entries[slot as usize].as_mut())
            && action(&mut entry.data)
        {
            self.changes.publish(id);
        }
    }

    /// The body with that id, and its data.
    pub fn get(&self, id: WaterId) -> Option<(&WaterBody, &T)> {
        self.at(*self.slots.get(&id)?)
    }

    /// The body in that slot, and its data.
    #[inline]
    pub fn at(&self, slot: u32) -> Option<(&WaterBody, &T)> {
        Some((self.bodies.get(slot as usize)?, &self.entries[slot as usize].as_ref()?.data))
    }

    /// The bodies by slot. A free slot holds an empty body.
    pub fn bodies(&self) -> &[WaterBody] {
        &self.bodies
    }

    /// Each body with its data, in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (&WaterBody, &T)> {
        (0..self.bodies.len() as u32).filter_map(|slot| self.at(slot))
    }

    /// The slots of the bodies whose boxes come within `radius` of a point along each axis.
    ///
    /// They are in the order in which they count where they overlap: the denser first, then by
    /// [`overlap_rank`](crate::WaterShape::overlap_rank), then by id.
    #[inline]
    pub fn near(&self, center: Vec3A, radius: f32) -> SmallVec<[u32; 4]> {
        let (min, max) = (center - radius, center + radius);
        let mut slots = SmallVec::new();
        if self.corners.len() <= MAX_SLOTS_TO_SCAN {
            for (slot, corners) in self.corners.iter().enumerate() {
                if (max.cmpge(corners[0]) & min.cmple(corners[1])).all() {
                    slots.push(slot as u32);
                }
            }
        } else {
            self.search_tree(&Aabb::new(min.as_dvec3(), max.as_dvec3()), &mut slots);
        }
        if slots.len() > 1 {
            self.sort(&mut slots);
        }
        slots
    }

    fn search_tree(&self, aabb: &Aabb, slots: &mut SmallVec<[u32; 4]>) {
        slots.extend(self.bvh.intersect_aabb(aabb));
    }

    fn sort(&self, slots: &mut [u32]) {
        slots.sort_unstable_by(|&a, &b| {
            let [a, b] = [a, b].map(|slot| &self.bodies[slot as usize]);
            let by_rank = a.shape().overlap_rank().total_cmp(&b.shape().overlap_rank());
            b.density.total_cmp(&a.density).then(by_rank).then(a.id.cmp(&b.id))
        });
    }

    /// Follows the ids of the bodies that come, go or change. At first it has them all.
    pub fn subscribe(&mut self) -> Subscription<WaterId> {
        self.changes.subscribe(self.slots.keys().copied())
    }

    fn publish(&mut self, slot: u32) {
        self.changes.publish(self.bodies[slot as usize].id);
        self.place(slot);
    }

    /// Puts a slot's box into the tree.
    fn place(&mut self, slot: u32) {
        let aabb = self.entries[slot as usize].as_ref().and_then(|entry| entry.published.reach());
        self.corners[slot as usize] = aabb.map_or(NOWHERE, |aabb| [aabb.mins.as_vec3a(), aabb.maxs.as_vec3a()]);
        match aabb {
            Some(aabb) => self.bvh.insert(aabb, slot),
            None => self.bvh.remove(slot),
        }
        self.moves += 1;
        // `Bvh::from_iter` needs three leaves, unless they are numbered from 0. So few need no tree anyway.
        if self.moves > 16 + self.slots.len() / 2 && self.bvh.leaf_count() > 2 {
            self.moves = 0;
            let leaf = |(slot, entry): (usize, &Option<Entry<T>>)| Some((slot, entry.as_ref()?.published.reach()?));
            self.bvh = Bvh::from_iter(BvhBuildStrategy::Binned, self.entries.iter().enumerate().filter_map(leaf));
        }
    }
}

impl Snapshot {
    fn of(body: &WaterBody) -> Self {
        Self {
            still: body.without_layers(),
            aabb: (!body.is_empty()).then(|| body.aabb()),
            headroom: body.headroom(),
            is_moving: body.is_moving(),
            currents_revision: body.currents_revision,
        }
    }

    /// The box that holds its wakes too.
    fn reach(&self) -> Option<Aabb> {
        self.aabb.map(|aabb| Aabb::new(aabb.mins, aabb.maxs + glam::DVec3::Y * f64::from(self.headroom)))
    }

    fn describes(&self, body: &WaterBody) -> bool {
        let Some(aabb) = self.aabb else { return body.is_empty() };
        !body.is_empty()
            && (body.density, body.current) == (self.still.density, self.still.current)
            && (body.is_moving(), body.currents_revision) == (self.is_moving, self.currents_revision)
            && body.shape().is_close_to(self.still.shape(), MIN_MOVE)
            && (body.aabb().maxs.y - aabb.maxs.y).abs() <= f64::from(MIN_MOVE)
    }
}
