//! Floats the bodies of one world in its waters, in the stages of the schedule.

mod auto_float;
mod bodies;
mod groups;
mod passengers;
mod wheels;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use glam::Vec3A;
use godot::prelude::*;
use setpiece_buoyancy::{BuoyantBody, Flooding};
use setpiece_water::{Subscription, WaterId};
use setpiece_waterfall_3d::Displacer;

use auto_float::AutoFloatTracker;
use bodies::TrackedBodies;
use groups::{FloatGroup, FloatGroups};
use passengers::Passengers;

use super::floater::FloaterHandle;
use super::tracked_body::{FloaterEvent, TickContext, TrackedBody};
use crate::util::lock::Lock;
use crate::util::monitor::Effect;
use crate::util::nodes::Handle;
use crate::world::schedule::{Stage, System, Time};
use crate::world::waters::{self, Buoyancy, Waters, Wetness};
use crate::world::{Dimension, World};

/// Lets the other effects reach a world's solver.
pub fn install() {
    waters::install_buoyancy(|world| Solver::of(world));
}

pub struct Solver {
    pub bodies: Rc<Lock<TrackedBodies>>,
    waters: Rc<Waters>,
    groups: Lock<FloatGroups>,
    known: RefCell<KnownWaters>,
    needs_scan: Cell<bool>,
    /// In 3D, from when a body first floats.
    passengers: RefCell<Option<Passengers>>,
}

/// What the solver has learnt from the changes in the list of waters.
struct KnownWaters {
    subscription: Subscription<WaterId>,
    /// Those that changed before this tick.
    changed: BTreeSet<WaterId>,
    pools: BTreeSet<WaterId>,
    with_external_heights: BTreeSet<WaterId>,
    with_auto_float: BTreeSet<WaterId>,
    /// While any water has `auto_float`.
    tracker: Option<AutoFloatTracker>,
}

impl Solver {
    pub fn of(world: &Rc<World>) -> Rc<Self> {
        world.system(|| {
            let waters = Waters::of(world);
            let known = KnownWaters {
                subscription: waters.lock().subscribe(),
                changed: BTreeSet::new(),
                pools: BTreeSet::new(),
                with_external_heights: BTreeSet::new(),
                with_auto_float: BTreeSet::new(),
                tracker: None,
            };
            Self {
                bodies: Rc::default(),
                waters,
                groups: Lock::default(),
                known: RefCell::new(known),
                needs_scan: Cell::new(false),
                passengers: RefCell::default(),
            }
        })
    }

    pub fn add_floater(&self, body: &Gd<Node>, floater: FloaterHandle, flooding: Option<Flooding>) {
        if let Some(tracked) = self.bodies.lock().add(body, self.waters.world.dimension) {
            tracked.floaters.push(floater);
            tracked.pending_flooding = flooding.or(tracked.pending_flooding.take());
            tracked.is_stale = true;
        }
    }

    /// Returns the water in the floater's boat.
    pub fn remove_floater(&self, body: Handle<Node>, floater: Handle<Node>) -> Option<Flooding> {
        let mut bodies = self.bodies.lock();
        let mut events = Vec::new();
        let flooding = bodies.visit(body, |tracked, buoyant| tracked.remove_floater(floater, buoyant, &mut events));
        bodies.events.append(&mut events);
        bodies.release(body);
        flooding.flatten()
    }

    /// Has the body's floater and shapes read now, and not at its turn. It waits for a large hull.
    pub fn refresh(&self, body: Handle<Node>) {
        let mut bodies = self.bodies.lock();
        if let Some(index) = bodies.tracked.get_index_of(&body) {
            bodies.read(index, true);
        }
    }

    fn gather(&self, time: Time) {
        if self.waters.take_jump() {
            self.flush_transforms();
        }
        self.read_changes();
        let (mut bodies, known) = (self.bodies.lock(), self.known.borrow());
        if !known.changed.is_empty() {
            self.groups.lock().values_mut().for_each(|group| group.look_for_water(&self.waters, &mut bodies));
        }
        bodies.read_stale();
        if let Some(passengers) = &mut *self.passengers.borrow_mut() {
            passengers.board(&mut bodies, &self.waters);
        }
        {
            let waters = self.waters.lock();
            let stirred: Vec<_> =
                self.waters.take_stirred().into_iter().filter_map(|id| Some(waters.get(id)?.0)).collect();
            bodies.gather(&TickContext {
                waters: &waters,
                changed: &known.changed,
                stirred: &stirred,
                tick: time.tick(),
            });
        }
        let asked: Vec<WaterId> = known.with_external_heights.iter().copied().take_while(|_| bodies.is_busy).collect();
        drop((bodies, known));
        asked.into_iter().for_each(|water| self.ask_heights(water, time.dt as f32));
    }

    /// The engine tells a node that its parent has moved only later in the frame. If some water has learnt sooner that
    /// the level was shifted, all other water and the bodies must too, or they would be apart for a tick.
    fn flush_transforms(&self) {
        let mut nodes: Vec<Handle<Node>> = self.bodies.lock().tracked.keys().copied().collect();
        nodes.extend(self.waters.lock().iter().map(|(_, entry)| entry.node));
        for mut node in nodes.into_iter().filter_map(Handle::get).filter(|node| node.is_inside_tree()) {
            node.call("force_update_transform", &[]);
        }
        self.waters.take_jump();
    }

    fn read_changes(&self) {
        let (mut known, waters) = (self.known.borrow_mut(), self.waters.lock());
        let KnownWaters { subscription, changed, pools, with_external_heights, with_auto_float, tracker } = &mut *known;
        *changed = subscription.take();
        for &id in changed.iter() {
            let water = waters.get(id);
            let sort = |set: &mut BTreeSet<WaterId>, is_in| _ = if is_in { set.insert(id) } else { set.remove(&id) };
            sort(pools, water.is_some_and(|(_, entry)| entry.is_pool));
            sort(with_external_heights, water.is_some_and(|(body, _)| body.has_external_heights));
            sort(with_auto_float, water.is_some_and(|(body, entry)| entry.auto_float && !body.is_empty()));
        }
        let needs_scan = self.needs_scan.take() || tracker.is_none();
        match with_auto_float.first().and_then(|&id| waters.get(id)) {
            None => *tracker = None,
            Some((_, entry)) if needs_scan => {
                let Some(tree) = entry.node.get().map(|node| node.get_tree()) else { return };
                tracker.get_or_insert_with(|| AutoFloatTracker::new(&tree, &self.waters.world, &self.bodies)).scan();
            }
            Some(_) => {}
        }
    }

    /// A height source is the user's code, which may add and free bodies and waters while it runs.
    fn ask_heights(&self, water: WaterId, dt: f32) {
        let (mut points, mut askers) = (Vec::new(), Vec::new());
        let owner = {
            let (bodies, waters) = (self.bodies.lock(), self.waters.lock());
            for (&body, buoyant) in bodies.tracked.keys().zip(&bodies.buoyants) {
                if buoyant.is_active && buoyant.waters.iter().any(|&slot| waters.bodies()[slot as usize].id == water) {
                    askers.push((body, points.len()));
                    buoyant.list_sample_points(&mut points);
                }
            }
            waters.get(water).map(|(_, entry)| Rc::clone(&entry.owner))
        };
        if let Some(owner) = owner
            && !points.is_empty()
        {
            let (heights, mut bodies) = (owner.heights(&points), self.bodies.lock());
            for (body, first) in askers {
                bodies.visit(body, |_, buoyant| buoyant.take_heights(water, heights.get(first..).unwrap_or(&[]), dt));
            }
        }
    }

    fn apply(&self, time: Time) {
        let (mut bodies, known) = (self.bodies.lock(), self.known.borrow());
        if std::mem::take(&mut bodies.is_busy) {
            bodies.apply(&TickContext {
                waters: &self.waters.lock(),
                changed: &known.changed,
                stirred: &[],
                tick: time.tick(),
            });
            let mut passengers = self.passengers.borrow_mut();
            if passengers.is_none() && self.waters.world.dimension == Dimension::Three {
                let afloat = bodies.tracked.values().find(|it| it.takes_passengers()).and_then(|it| it.node().get());
                *passengers = afloat.and_then(|body| body.get_tree_or_null()).as_ref().map(Passengers::new);
            }
        }
        let mut displaced = self.waters.displaced.lock();
        displaced.clear();
        if !known.pools.is_empty() {
            for (body, buoyant) in bodies.tracked.keys().zip(&bodies.buoyants) {
                if let Some(&water) = buoyant.result.waters.first().filter(|water| known.pools.contains(water)) {
                    let displacer = Displacer {
                        id: body.key(),
                        center: buoyant.result.center_of_buoyancy.as_dvec3(),
                        half_axes: buoyant.footprint(),
                        volume: buoyant.result.displaced_volume.into(),
                        velocity: buoyant.state.velocity.linear.as_dvec3(),
                    };
                    displaced.push((water, displacer));
                }
            }
        }
    }

    /// Hands the waters what hulls and wheels have done to them.
    fn stir(&self, time: Time) {
        let mut stirs = std::mem::take(&mut self.bodies.lock().stirs);
        stirs.sort_by_key(|(water, _)| *water);
        for same in stirs.chunk_by(|one, other| one.0 == other.0) {
            let owner = self.waters.lock().get(same[0].0).map(|(_, entry)| Rc::clone(&entry.owner));
            let mut stirs: Vec<_> = same.iter().map(|(_, stir)| *stir).collect();
            owner.iter().for_each(|owner| owner.edit_wakes(&mut |wakes| wakes.stir(&mut stirs)));
        }
        let vehicles = self.bodies.lock().vehicles.clone();
        for vehicle in vehicles {
            let settings = self.bodies.lock().visit(vehicle, |tracked, _| tracked.settings);
            if let Some(settings) = settings.filter(|settings| settings.enabled) {
                wheels::ford(vehicle, settings.tuning.drag, &self.waters, time.tick());
            }
        }
    }

    /// A handler may take a floater away, which is told in the next tick.
    fn signal(&self) {
        let events = std::mem::take(&mut self.bodies.lock().events);
        for event in events {
            match event {
                FloaterEvent::Signal { floater, name, water } => {
                    if let Some(mut floater) = floater.get() {
                        floater.emit_signal(name, water.map(|water| water.get().to_variant()).as_slice());
                    }
                }
                FloaterEvent::Splash { water, body, splash } => water.splash(body, &splash),
            }
        }
    }

    fn with_group<R: Default>(
        &self,
        group: Handle<Node>,
        action: impl FnOnce(&mut FloatGroup, &mut TrackedBodies) -> R,
    ) -> R {
        let mut bodies = self.bodies.lock();
        self.groups.lock().get_mut(&group).map(|group| action(group, &mut bodies)).unwrap_or_default()
    }
}

impl System for Solver {
    fn effect(&self) -> Effect {
        Effect::Buoyancy
    }

    fn run(self: Rc<Self>, stage: Stage, time: Time) {
        match stage {
            Stage::Advance | Stage::Animate => self.passengers.borrow_mut().iter_mut().for_each(Passengers::end_step),
            _ if !time.steps_physics => {}
            Stage::Apply if time.dt <= 0.0 => self.bodies.lock().tracked.values().for_each(TrackedBody::bear_weight),
            _ if time.dt <= 0.0 => {}
            Stage::Gather => self.gather(time),
            Stage::Solve => {
                let mut bodies = self.bodies.lock();
                if bodies.is_busy {
                    bodies.solve(self.waters.lock().bodies(), time.dt as f32);
                }
            }
            Stage::Apply => self.apply(time),
            // A splash is told of on the surface that the body met.
            Stage::Signal => {
                self.signal();
                self.stir(time);
            }
            _ => {}
        }
    }
}

impl Buoyancy for Solver {
    fn add_group(&self, owner: Handle<Node>, bodies: Vec<Handle<Node>>, origin: Vec3A, reach: f32) {
        let group = bodies[0];
        self.remove_group(group);
        self.groups.lock().insert(group, FloatGroup::new(owner, bodies, origin, reach));
        self.move_group(group, origin);
    }

    fn remove_group(&self, group: Handle<Node>) {
        self.with_group(group, |group, bodies| {
            group.track(false, &self.waters, bodies);
            group.set_density(None, &self.waters, bodies);
        });
        self.groups.lock().swap_remove(&group);
    }

    fn set_group_density(&self, group: Handle<Node>, density: Option<f32>) {
        self.with_group(group, |group, bodies| group.set_density(density, &self.waters, bodies));
    }

    fn move_group(&self, group: Handle<Node>, origin: Vec3A) -> Wetness {
        self.with_group(group, |group, bodies| group.move_to(origin, &self.waters, bodies))
    }

    fn put_group_to_sleep(&self, group: Handle<Node>) {
        self.with_group(group, |group, bodies| {
            group.bodies.iter().for_each(|&body| _ = bodies.visit(body, TrackedBody::put_to_sleep));
        });
    }

    fn for_boats(&self, water: WaterId, action: &mut dyn FnMut(Handle<Node>, &BuoyantBody)) {
        let bodies = self.bodies.lock();
        for &boat in &bodies.boats {
            if let Some(buoyant) = bodies.tracked.get_index_of(&boat).map(|index| &bodies.buoyants[index])
                && buoyant.result.waters.contains(&water)
            {
                action(boat, buoyant);
            }
        }
    }

    fn rescan(&self) {
        self.needs_scan.set(true);
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        self.waters.displaced.lock().clear();
    }
}
