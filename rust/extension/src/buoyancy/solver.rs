//! The water and the floating bodies of one 3D world.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use glam::DVec3;
use godot::classes::{PhysicsBody3D, RigidBody3D};
use godot::prelude::*;
use indexmap::IndexMap;
use setpiece_buoyancy::Water;

use super::floater::Floater;
use super::floating::Floating;
use super::volume::WaterVolume;
use crate::connections::Connections;
use crate::nodes::{self, Handle};
use crate::shared::{Shared, while_alive};

/// How many bodies are checked for edited shapes each tick. The engine has no signal for that.
const AUDITS: usize = 4;

thread_local! {
    static SOLVERS: Shared<InstanceId, Solver> = Shared::default();
}

type Body = Handle<PhysicsBody3D>;

/// A volume's settings.
#[derive(Clone, Copy, PartialEq)]
pub struct Volume {
    pub node: Handle<WaterVolume>,
    pub water: Water,
    pub mask: u32,
    pub auto_float: bool,
}

pub struct Solver {
    tree: Handle<SceneTree>,
    world: InstanceId,
    state: RefCell<State>,
    _connections: Connections,
}

#[derive(Default)]
struct State {
    volume_nodes: Vec<Handle<WaterVolume>>,
    volumes: Vec<Volume>,
    bodies: IndexMap<Body, Floating>,
    next_audit: usize,
    /// While any water has `auto_float`: follows rigid bodies as they come and go.
    census: Option<Connections>,
}

impl Solver {
    /// The solver of the world that `node` is in. The editor has none: nothing may move there.
    pub fn of(node: &Node3D) -> Option<Rc<Self>> {
        let world = node.get_world_3d().filter(|_| !nodes::in_editor())?.instance_id();
        let tree = node.get_tree();
        let make = |this: &Weak<Self>| {
            let mut connections = Connections::default();
            // Deferred, to come after the scripts of this tick and see the bodies that they wake.
            let tick = while_alive(this, Self::tick);
            let tick = Callable::from_fn("float bodies", move |_| tick());
            connections.add(&tree, "physics_frame", move || tick.call_deferred(&[]));
            Self { tree: Handle::new(&tree), world, state: RefCell::default(), _connections: connections }
        };
        Some(SOLVERS.with(|solvers| solvers.get_or_make(world, || Rc::new_cyclic(make))))
    }

    pub fn add_volume(&self, node: Handle<WaterVolume>) {
        self.state.borrow_mut().volume_nodes.push(node);
    }

    pub fn remove_volume(&self, node: Handle<WaterVolume>) {
        self.state.borrow_mut().volume_nodes.retain(|&other| other != node);
    }

    pub fn add_floater(&self, body: Body, floater: Handle<Floater>) {
        let mut state = self.state.borrow_mut();
        let floating = state.bodies.entry(body).or_insert_with(|| Floating::new(body));
        floating.floaters.push(floater);
        floating.is_stale = true;
    }

    pub fn remove_floater(&self, body: Body, floater: Handle<Floater>) {
        let mut state = self.state.borrow_mut();
        let keeps_every_body = state.census.is_some();
        let Some(floating) = state.bodies.get_mut(&body) else { return };
        floating.floaters.retain(|&other| other != floater);
        floating.set_mass(None);
        floating.is_stale = true;
        if floating.floaters.is_empty() && !keeps_every_body {
            state.bodies.swap_remove(&body);
        }
    }

    pub fn mark_stale(&self, body: Body) {
        self.state.borrow_mut().bodies.get_mut(&body).into_iter().for_each(|floating| floating.is_stale = true);
    }

    pub fn hull_volume(&self, body: Body) -> f64 {
        self.state.borrow_mut().bodies.get_mut(&body).map_or(0.0, |floating| {
            floating.read();
            floating.hull.volume()
        })
    }

    /// The volume under water and its centre; `None` when dry.
    pub fn submerged(&self, body: Body) -> Option<(f64, DVec3)> {
        self.state.borrow().bodies.get(&body)?.submerged
    }

    fn tick(self: &Rc<Self>) {
        let Some(tree) = self.tree.get() else { return };
        let seconds = tree.get_root().map_or(0.0, |root| root.get_physics_process_delta_time());
        // The engine takes no step, and forces would pile up for the next one.
        if tree.is_paused() || seconds <= 0.0 {
            return;
        }
        self.read_volumes(&tree);

        let mut signals = Vec::new();
        let mut state = self.state.borrow_mut();
        let State { volumes, bodies, next_audit, .. } = &mut *state;
        let audited = *next_audit..*next_audit + AUDITS;
        *next_audit = if audited.end < bodies.len() { audited.end } else { 0 };
        for (index, floating) in bodies.values_mut().enumerate() {
            if floating.is_stale || audited.contains(&index) {
                floating.read();
            }
            floating.tick(volumes, seconds, &mut signals);
        }
        drop(state);

        for (floater, signal, water) in signals {
            if let Some(mut floater) = floater.get() {
                floater.emit_signal(signal, &[water.get().to_variant()]);
            }
        }
    }

    fn read_volumes(self: &Rc<Self>, tree: &Gd<SceneTree>) {
        let mut state = self.state.borrow_mut();
        let volumes: Vec<Volume> =
            state.volume_nodes.iter().filter_map(|node| Some(node.get()?.bind().settings())).collect();
        if volumes == state.volumes {
            return;
        }
        let floats_all = volumes.iter().any(|volume| volume.auto_float);
        state.volumes = volumes;
        state.bodies.values_mut().for_each(Floating::disturb);
        if !floats_all {
            state.census = None;
            state.bodies.retain(|_, floating| !floating.floaters.is_empty());
        } else if state.census.is_none() {
            drop(state);
            self.start_census(tree);
        }
    }

    fn start_census(self: &Rc<Self>, tree: &Gd<SceneTree>) {
        let mut census = Connections::default();
        for (signal, is_present) in [("node_added", true), ("node_removed", false)] {
            let this = Rc::downgrade(self);
            census.add_for_nodes(tree, signal, move |body| {
                this.upgrade().iter().for_each(|solver| solver.count(&body, is_present))
            });
        }
        self.state.borrow_mut().census = Some(census);
        tree.get_root().iter().flat_map(|root| nodes::descendants(root)).for_each(|body| self.count(&body, true));
    }

    fn count(&self, node: &Gd<RigidBody3D>, is_present: bool) {
        let body = Handle::new(&node.clone().upcast());
        let bodies = &mut self.state.borrow_mut().bodies;
        if !is_present {
            bodies.swap_remove(&body);
        } else if node.get_world_3d().is_some_and(|world| world.instance_id() == self.world) {
            bodies.entry(body).or_insert_with(|| Floating::new(body));
        }
    }
}
