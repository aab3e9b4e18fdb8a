//! The static colliders in one large box, such as that of a sea. They are compared with the engine a few at a time.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Affine3A, Vec3A};
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{BoxShape3D, PhysicsServer3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use setpiece_physics::{Area, Hit, Regions};

use super::body::{Origin, Reader, ServerBody, Verdict};
use super::shape_cache::ShapeCache;
use super::space::{Query, Space, read_hits};
use super::three::{Query3D, Space3D};
use crate::util::units::to_vector3;
use crate::world::World;
use crate::world::shapes::Geometry3D;

/// The space is asked for new bodies once in so many ticks, and a round of comparisons starts no more often.
const PERIOD: u32 = 30;
const SHAPES_PER_TICK: usize = 24;
/// A body that has moved is no ground until it has stood still for so many rounds.
const STILL_ROUNDS: u8 = 2;

/// `P` is the form in which its user wants each shape. All sets of one world share those.
pub struct StaticColliders<P> {
    world: Rc<World>,
    shapes: Rc<RefCell<ShapeCache<Geometry3D, P>>>,
    bodies: IndexMap<Rid, StaticBody<P>, FxBuildHasher>,
    /// All that the search has named, which it is not to name again.
    found: FxHashSet<Rid>,
    /// How many that were when it was last begun anew.
    first_found: usize,
    parameters: Gd<PhysicsShapeQueryParameters3D>,
    corners: [Vec3A; 4],
    query: Query3D,
    /// The body and the shape that are compared next.
    cursor: (usize, usize),
    ticks: u32,
}

struct StaticBody<P> {
    body: ServerBody<Space3D, P>,
    transform: Affine3A,
    rounds_to_wait: u8,
}

impl<P: 'static> StaticColliders<P> {
    /// Those on the layers of `mask` that reach into `area`, and some beside it. They are found at the first update.
    ///
    /// Both engines hide a face from a query whose centre is behind it. So the space is asked from each corner of the
    /// area, at half its height, and a level face counts only if it lies under that.
    pub fn new(world: Rc<World>, prepare: fn(&Geometry3D) -> Option<P>, [min, max]: Area, mask: u32) -> Self {
        let (mut shape, mut parameters) = (BoxShape3D::new_gd(), PhysicsShapeQueryParameters3D::new_gd());
        shape.set_size(to_vector3((max - min) * Vec3A::new(2.0, 1.0, 2.0)));
        // A server on its own thread has the size once it has answered.
        PhysicsServer3D::singleton().shape_get_data(shape.get_rid());
        parameters.set_shape(&shape);
        let corners = [min, min.with_x(max.x), max, max.with_x(min.x)].map(|it| it.with_y(min.y.midpoint(max.y)));
        parameters.set_collision_mask(mask);
        let shapes = world.get_or_make(|| Rc::new(RefCell::new(ShapeCache::new(prepare))));
        let (bodies, found, first_found, cursor, ticks) = Default::default();
        Self {
            query: Query3D::new(world.space),
            world,
            shapes,
            bodies,
            found,
            first_found,
            parameters,
            corners,
            cursor,
            ticks,
        }
    }

    /// Each shape, with its transform to the world.
    pub fn shapes(&self) -> impl Iterator<Item = (&P, Affine3A)> {
        let mask = self.parameters.get_collision_mask();
        let still = self.bodies.values().filter(move |it| it.rounds_to_wait == 0 && it.body.layers & mask != 0);
        still.flat_map(|it| {
            it.body.shapes().filter_map(|shape| Some((shape.shape.prepared.as_ref()?, it.transform * shape.transform)))
        })
    }

    /// For each tick. Returns whether [`Self::shapes`] has changed.
    pub fn update(&mut self) -> bool {
        let is_due = self.ticks.is_multiple_of(PERIOD);
        self.ticks = self.ticks.wrapping_add(1);
        if is_due && self.cursor.0 >= self.bodies.len() {
            self.cursor = (0, 0);
            self.shapes.borrow_mut().begin_pass();
        }
        let (mut is_changed, mut budget) = (false, SHAPES_PER_TICK);
        while budget > 0 && self.cursor.0 < self.bodies.len() {
            is_changed |= self.compare_next(&mut budget);
        }
        // A terrain may have put a new body in the place of one that has gone.
        if is_due || is_changed {
            is_changed |= self.search();
        }
        is_changed
    }

    /// Follows a shift of the level's origin. Returns false, and does nothing, unless the bodies have moved by it.
    pub fn follow_shift(&mut self, shift: Vec3A) -> bool {
        let has_moved = |it: &StaticBody<P>| {
            it.body.layers_in(self.world.space).is_some()
                && it.body.transform().translation.distance(it.transform.translation + shift) < 0.05
        };
        if !self.bodies.values().take(8).any(has_moved) {
            return false;
        }
        for it in self.bodies.values_mut().filter(|it| it.body.layers_in(self.world.space).is_some()) {
            it.transform = it.body.transform();
        }
        self.corners = self.corners.map(|corner| corner + shift);
        true
    }

    /// Returns whether it found a change.
    fn compare_next(&mut self, budget: &mut usize) -> bool {
        let (index, first) = self.cursor;
        let Some((&rid, it)) = self.bodies.get_index_mut(index) else { return false };
        let run = first..it.body.workload().min(first + *budget);
        *budget = budget.saturating_sub(run.len().max(1));
        self.cursor = if run.end < it.body.workload() { (index, run.end) } else { (index + 1, 0) };
        let verdict = read(&mut it.body, run, &self.world, &self.shapes.borrow(), &mut self.query);
        let was_ground = it.rounds_to_wait == 0;
        if verdict == Verdict::Gone {
            self.bodies.swap_remove_index(index);
            self.found.remove(&rid);
            self.exclude_found();
            self.cursor = (index, 0);
            return was_ground;
        }
        if first == 0 {
            let now = it.body.transform();
            let has_moved = !std::mem::replace(&mut it.transform, now).abs_diff_eq(now, 1e-3);
            it.rounds_to_wait = if has_moved { STILL_ROUNDS } else { it.rounds_to_wait.saturating_sub(1) };
        }
        was_ground != (it.rounds_to_wait == 0) || (was_ground && verdict == Verdict::Edited)
    }

    /// Jolt names a mesh once for each triangle, so what is known is left out and the space is asked again. Returns
    /// whether any static body is new.
    fn search(&mut self) -> bool {
        // Bodies that were freed stay in the list.
        if self.found.len() > 2 * self.first_found + 1024 {
            self.found = self.bodies.keys().copied().collect();
            self.first_found = 0;
            self.exclude_found();
        }
        self.query.flush();
        let count = self.bodies.len();
        self.corners.into_iter().for_each(|corner| self.search_from(corner));
        self.first_found = if self.first_found == 0 { self.found.len() } else { self.first_found };
        self.bodies.len() > count
    }

    fn search_from(&mut self, center: Vec3A) {
        self.parameters.set_transform(Transform3D::IDENTITY.translated(to_vector3(center)));
        let mut max_hits = 16;
        while let Some(mut state) = PhysicsServer3D::singleton().space_get_direct_state(self.world.space) {
            let known = self.found.len();
            for hit in read_hits(state.intersect_shape_ex(&self.parameters).max_results(max_hits).done()) {
                if self.found.insert(Rid::new(hit.body)) {
                    self.add(hit);
                }
            }
            if self.found.len() == known {
                break;
            }
            max_hits = (4 * (self.found.len() - known) as i32).clamp(16, 4096);
            self.exclude_found();
        }
    }

    fn add(&mut self, hit: Hit) {
        let rid = Rid::new(hit.body);
        let node = InstanceId::try_from_i64(hit.owner).and_then(|owner| Gd::<Node>::try_from_instance_id(owner).ok());
        // A frozen rigid body may be a boat that a script moves.
        let is_static = Space3D::layers_of_body(rid, self.world.space).is_some()
            && PhysicsServer3D::singleton().body_get_mode(rid) == BodyMode::STATIC
            && !node.as_ref().is_some_and(|node| node.is_class("RigidBody3D") || node.is_class("PhysicalBone3D"));
        if is_static {
            let mut body = ServerBody::new(rid, node.and_then(|node| Origin::of(node, rid)).unwrap_or(Origin::Server));
            read(&mut body, 0..0, &self.world, &self.shapes.borrow(), &mut self.query);
            self.bodies.insert(rid, StaticBody { transform: body.transform(), body, rounds_to_wait: 0 });
        }
    }

    fn exclude_found(&mut self) {
        self.parameters.set_exclude(&self.found.iter().copied().collect::<Array<_>>());
    }
}

fn read<P>(
    body: &mut ServerBody<Space3D, P>,
    slots: std::ops::Range<usize>,
    world: &World,
    shapes: &ShapeCache<Geometry3D, P>,
    query: &mut Query3D,
) -> Verdict {
    body.check(slots, &mut Reader { space: world.space, shapes, regions: &Regions::new(Space3D::LATTICE), query })
}
