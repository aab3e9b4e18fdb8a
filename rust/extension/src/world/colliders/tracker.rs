//! Keeps the set of colliders near water up to date.

use std::ops::Range;
use std::rc::Rc;

use glam::Vec3A;
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use setpiece_physics::{Area, Hit, Search};

use super::body::{Origin, Reader, ServerBody, Verdict};
use super::set::{Change, Collider, ColliderSet};
use super::shape_cache::ShapeCache;
use super::space::{Query, Space};
use super::watcher::ColliderId;
use crate::util::nodes::Handle;
use crate::world::{World, physics_thread};

/// A tick takes more than one phase while that keeps it under so many queries and shapes.
const MIN_WORK: usize = 12;
/// A body's shapes are compared in runs of at least this many.
const MIN_RUN: usize = 32;
/// What may have left the water is searched for again this often, and forgotten if two rounds do not find it.
const EVICTION_PERIOD: u32 = 120;

struct Tracked<S: Space, P> {
    body: ServerBody<S, P>,
    collider: ColliderId,
}

/// `P` is the form in which its user wants each shape.
pub struct Colliders<S: Space, P> {
    pub set: ColliderSet<S>,
    /// How many bodies of GridMaps, CSG shapes and tile map layers have been found.
    pub generated_bodies: u64,
    world: Rc<World>,
    search: Search<S::Query>,
    shapes: ShapeCache<S::Geometry, P>,
    bodies: IndexMap<Rid, Tracked<S, P>, FxBuildHasher>,
    /// The bodies that the eviction is waiting to find again.
    doubtful: Vec<Rid>,
    /// Those that have lost a body.
    emptied: Vec<ColliderId>,
    /// The sum of the bodies' shapes.
    shape_count: usize,
    phase: usize,
    ticks: u32,
    is_threaded: bool,
    is_in_tick: bool,
}

impl<S: Space, P> Colliders<S, P> {
    pub fn new(world: Rc<World>, prepare: fn(&S::Geometry) -> Option<P>) -> Self {
        Self {
            search: Search::new(S::LATTICE, || S::Query::new(world.space)),
            generated_bodies: 0,
            world,
            shapes: ShapeCache::new(prepare),
            set: ColliderSet::new(),
            bodies: IndexMap::default(),
            doubtful: Vec::new(),
            emptied: Vec::new(),
            shape_count: 0,
            phase: 0,
            ticks: 0,
            is_threaded: physics_thread::is_used(S::SETTINGS),
            is_in_tick: false,
        }
    }

    pub fn body(&self, body: Rid) -> Option<&ServerBody<S, P>> {
        Some(&self.bodies.get(&body)?.body)
    }

    pub fn bodies_of(&self, id: ColliderId) -> impl Iterator<Item = &ServerBody<S, P>> {
        self.set.all.get(id).into_iter().flat_map(|collider| &collider.bodies).filter_map(|&body| self.body(body))
    }

    /// With physics on its own thread, the space may be asked only during a tick.
    pub fn can_search(&self) -> bool {
        self.is_in_tick || !self.is_threaded
    }

    pub fn set_in_tick(&mut self, is_in_tick: bool) {
        self.is_in_tick = is_in_tick;
    }

    /// Has the colliders in these areas known, from now until [`Self::retain`] leaves the areas out.
    pub fn watch(&mut self, areas: impl IntoIterator<Item = Area>) {
        areas.into_iter().for_each(|area| self.search.regions.add(area));
        if self.can_search() && self.search.has_new_regions() {
            self.begin_search();
            self.search_regions(Vec::new());
        }
    }

    /// Watches the first point that each ray hits: from, to, and a mask.
    pub fn watch_first_hits(&mut self, rays: impl Iterator<Item = (Vec3A, Vec3A, u32)>) {
        let points: Vec<_> =
            rays.filter_map(|(from, to, mask)| self.search.plain_query.cast_ray(from, to, mask)).collect();
        self.watch(points.into_iter().map(|point| [point; 2]));
    }

    /// Whether [`Self::retain`] is due in this tick.
    pub fn is_evicting(&self) -> bool {
        self.ticks.is_multiple_of(EVICTION_PERIOD)
    }

    /// Stops watching all but these areas.
    pub fn retain(&mut self, areas: impl Iterator<Item = Area>) {
        if self.search.regions.retain(areas) {
            self.search.take_new_regions();
            self.set.moved.extend(self.set.all.keys());
        }
    }

    /// Has a node of the world known wherever it is: an area, which no query finds, or what only has to be followed.
    pub fn pin(&mut self, node: &Gd<S::Node>) -> Option<ColliderId> {
        let id = self.set.framed_by(node)?;
        self.set.all[id].is_pinned = true;
        self.set.urgent.push(id);
        Some(id)
    }

    pub fn unpin(&mut self, node: Handle<Node>) {
        for id in self.set.of_node(node).to_vec() {
            if std::mem::take(&mut self.set.all[id].is_pinned) {
                self.set.all[id].bodies.clone().into_iter().for_each(|body| self.remove_body(body));
                self.set.remove(id);
            }
        }
    }

    /// For each tick: reads the moves, and takes the next share of the regions and the shapes.
    pub fn update(&mut self) {
        self.ticks = self.ticks.wrapping_add(1);
        self.set.read_moves(self.world.space);
        let work = self.search.regions.count() + self.shape_count;
        let phases = (S::PHASES * MIN_WORK / work.max(1)).clamp(1, S::PHASES);
        if phases == S::PHASES {
            self.poll(0, 1);
        } else {
            for _ in 0..phases {
                self.phase = (self.phase + 1) % S::PHASES;
                self.poll(self.phase, S::PHASES);
            }
        }
        self.evict();
    }

    /// Catches up with everything that the server knows.
    pub fn update_all(&mut self) {
        self.set.movers.extend(self.set.all.keys().map(|id| (id, 0)));
        self.set.read_moves(self.world.space);
        self.poll(0, 1);
    }

    /// As [`Self::update_all`]. Returns whether any collider has moved by `offset`, as in a shift of the origin.
    pub fn has_shifted_by(&mut self, offset: Vec3A) -> bool {
        let goals: Vec<_> = self.set.all.iter().map(|(id, it)| (id, it.transform.translation + offset)).collect();
        self.update_all();
        goals
            .into_iter()
            .any(|(id, goal)| self.set.get(id).is_some_and(|it| it.transform.translation.distance(goal) < 0.05))
    }

    /// Takes one of so many phases.
    fn poll(&mut self, phase: usize, phases: usize) {
        self.shapes.begin_pass();
        let mut due = Vec::new();
        for id in std::mem::take(&mut self.set.urgent) {
            self.add_own_body(id);
            due.extend(self.set.all.get(id).iter().flat_map(|it| &it.bodies).map(|&body| (body, 0..usize::MAX)));
        }
        for (&rid, tracked) in &self.bodies {
            let workload = tracked.body.workload();
            let (run, turn) = (workload.div_ceil(phases).max(MIN_RUN), (phase + rid.to_u64() as usize) % phases);
            if turn == 0 || turn * run < workload {
                due.push((rid, turn * run..workload.min((turn + 1) * run)));
            }
        }
        // A tile map or a terrain may have put a new body in the place of one that has gone, and the water must meet no gap.
        let has_lost_part = due.into_iter().fold(false, |has_lost, (rid, slots)| self.check(rid, slots) | has_lost);
        let grown = if has_lost_part { self.search_clusters(0, 1) } else { self.search_clusters(phase, phases) };
        let siblings = grown.into_iter().filter_map(|id| self.set.all.get(id)).flat_map(|it| it.bodies.clone());
        let replaced: Vec<Rid> =
            siblings.filter(|rid| self.bodies[rid].body.layers_in(self.world.space).is_none()).collect();
        if !replaced.is_empty() {
            replaced.into_iter().for_each(|rid| self.remove_body(rid));
            self.search_clusters(0, 1);
        }
        self.remove_emptied();
    }

    /// Returns whether it has gone.
    fn check(&mut self, rid: Rid, slots: Range<usize>) -> bool {
        let Some(Tracked { body, collider: id }) = self.bodies.get_mut(&rid) else { return false };
        let Search { regions, plain_query: query, .. } = &mut self.search;
        self.shape_count -= body.shape_count;
        let verdict = body.check(slots, &mut Reader { space: self.world.space, shapes: &self.shapes, regions, query });
        self.shape_count += body.shape_count;
        let (id, collider) = (*id, &self.set.all[*id]);
        match verdict {
            Verdict::Gone => {
                self.remove_body(rid);
                return true;
            }
            Verdict::Edited => self.set.changes.push(Change::Reshaped(id, rid)),
            Verdict::Unchanged => {}
        }
        if collider.frame.is_none() && S::body_transform(rid) != collider.transform {
            self.set.movers.insert(id, 0);
        }
        false
    }

    fn begin_search(&mut self) {
        self.search.plain_query.flush();
        self.search.refresh();
        self.shapes.begin_pass();
    }

    /// Searches one in so many clusters. Returns the colliders that have gained a body.
    fn search_clusters(&mut self, phase: usize, phases: usize) -> FxHashSet<ColliderId> {
        if self.search.regions.count() == 0 {
            return FxHashSet::default();
        }
        self.begin_search();
        let due = self.search.due_regions(phase, phases, self.crowd_limit().is_none());
        self.search_regions(due)
    }

    /// The most shapes that a query can return, if so many are known that it may come to that.
    fn crowd_limit(&self) -> Option<usize> {
        S::max_shapes_in_query().filter(|limit| 2 * self.shape_count >= *limit)
    }

    /// Searches these regions and the new ones.
    fn search_regions(&mut self, regions: Vec<usize>) -> FxHashSet<ColliderId> {
        let (new, mut grown) = (self.search.take_new_regions(), FxHashSet::default());
        for region in regions.into_iter().chain(new.clone()) {
            let mut is_new = new.contains(&region);
            loop {
                for hit in self.search.run(region) {
                    is_new |= !self.bodies.contains_key(&Rid::new(hit.body));
                    grown.extend(self.add_found(hit));
                }
                if !self.crowd_limit().is_some_and(|limit| is_new && self.search.split_crowded(region, limit)) {
                    break;
                }
            }
        }
        grown
    }

    /// Returns the collider of a body that was not known.
    fn add_found(&mut self, hit: Hit) -> Option<ColliderId> {
        let (body, owner) = (Rid::new(hit.body), InstanceId::try_from_i64(hit.owner));
        // A soft body is found too, but is no body to the server.
        if self.bodies.contains_key(&body) || S::layers_of_body(body, self.world.space).is_none() {
            return None;
        }
        let node = owner.and_then(|owner| Gd::<Node>::try_from_instance_id(owner).ok());
        let frame = node.clone().and_then(|node| node.try_cast::<S::Node>().ok());
        let origin = node.clone().and_then(|node| Origin::of(node, body));
        let (id, origin) = match origin.and_then(|origin| Some((self.set.framed_by(frame.as_ref()?)?, origin))) {
            Some(found) => found,
            None => (self.set.add(node.as_ref().map(Handle::new), None, S::body_transform(body)), Origin::Server),
        };
        self.add_body(id, body, origin);
        Some(id)
    }

    /// For a pinned collision object.
    fn add_own_body(&mut self, id: ColliderId) {
        let node = self.set.all.get(id).filter(|it| it.is_pinned && it.bodies.is_empty()).and_then(Collider::frame);
        if let Some(Ok(object)) = node.map(|node| node.clone().upcast::<Node>().try_cast::<S::Object>()) {
            self.add_body(id, S::rid_of(&object), Origin::Object(Handle::new(&object)));
        }
    }

    fn add_body(&mut self, collider: ColliderId, rid: Rid, origin: Origin<S>) {
        self.generated_bodies += u64::from(matches!(origin, Origin::Generated(..)));
        self.bodies.insert(rid, Tracked { body: ServerBody::new(rid, origin), collider });
        self.set.all[collider].bodies.push(rid);
        self.search.set_found(rid.to_u64(), true);
        self.check(rid, 0..0);
    }

    fn remove_body(&mut self, rid: Rid) {
        self.search.set_found(rid.to_u64(), false);
        let Some(Tracked { body, collider: id }) = self.bodies.swap_remove(&rid) else { return };
        self.shape_count -= body.shape_count;
        self.set.changes.push(Change::Reshaped(id, rid));
        self.set.all[id].bodies.retain(|body| *body != rid);
        self.emptied.push(id);
    }

    /// Forgets the colliders that have no body left. A pinned one waits for its own to come back.
    fn remove_emptied(&mut self) {
        for id in std::mem::take(&mut self.emptied) {
            match self.set.all.get(id).filter(|it| it.bodies.is_empty()).map(|it| it.is_pinned) {
                Some(true) => self.set.urgent.push(id),
                Some(false) => self.set.remove(id),
                None => {}
            }
        }
    }

    fn evict(&mut self) {
        let tick = self.ticks % EVICTION_PERIOD;
        if tick == 1 {
            let moved = self.set.moved.drain().filter_map(|id| self.set.all.get(id)).filter(|it| !it.is_pinned);
            self.doubtful = moved.flat_map(|collider| collider.bodies.iter().copied()).collect();
            self.doubtful.iter().for_each(|&body| self.search.set_found(body.to_u64(), false));
        } else if tick == 1 + 2 * S::PHASES as u32 {
            for body in std::mem::take(&mut self.doubtful) {
                if !self.search.is_found(body.to_u64()) {
                    self.remove_body(body);
                }
            }
            self.remove_emptied();
        }
    }
}
