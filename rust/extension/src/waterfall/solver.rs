//! The waterfalls of one 2D world: gathers the scene, traces what changed, draws and signals.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::{Rc, Weak};

use godot::classes::{CollisionObject2D, RenderingServer};
use godot::prelude::*;
use setpiece_waterfall::{ColliderId, MOST_FALLS, Route, Source};

use super::batch::{Batch, Layer};
use super::catcher::WaterCatcher;
use super::colliders::{Catch, Collider, Colliders};
use super::root::WaterfallRoot;
use crate::connections::Connections;
use crate::nodes::{self, Handle};
use crate::report;
use crate::shared::{Shared, while_alive};

/// How many colliders are checked for edits each frame, in a game and in the editor.
const AUDITS: usize = 4;
const EDITOR_AUDITS: usize = 128;

thread_local! {
    static SOLVERS: Shared<InstanceId, Solver> = Shared::default();
}

pub struct Solver {
    tree: Handle<SceneTree>,
    state: RefCell<State>,
    /// Colliders to read again. Apart from the state, since nodes come and go at any moment.
    stale: Rc<RefCell<Vec<Collider>>>,
    drew_last_frame: Cell<bool>,
    _connections: Connections,
}

struct State {
    colliders: Colliders,
    roots: Vec<Root>,
    inflows: HashMap<ColliderId, f32>,
    batches: Vec<Batch>,
    /// The catchers that have signalled `wetted`, and whether that may be out of date.
    wet: HashSet<Handle<WaterCatcher>>,
    wet_is_stale: bool,
    /// Seconds of unpaused time, which scroll the water.
    clock: f64,
}

struct Root {
    node: Handle<WaterfallRoot>,
    source: Option<Source>,
    layer: Option<Layer>,
    route: Route,
    is_traced: bool,
    is_drawn: bool,
}

impl Solver {
    /// The solver of the world that `node` is in.
    pub fn of(node: &Node2D) -> Rc<Self> {
        let world = node.get_world_2d().expect("a node in the tree has a world").instance_id();
        let tree = node.get_tree();
        SOLVERS.with(|solvers| solvers.get_or_make(world, || Rc::new_cyclic(|this| Self::new(this, &tree, world))))
    }

    fn new(this: &Weak<Self>, tree: &Gd<SceneTree>, world: InstanceId) -> Self {
        let present = tree.get_root().map(|root| nodes::descendants::<CollisionObject2D>(&root)).unwrap_or_default();
        let stale = Rc::new(RefCell::new(present.iter().map(Handle::new).collect::<Vec<_>>()));
        let mut connections = Connections::default();
        for signal in ["node_added", "node_removed"] {
            let stale = Rc::clone(&stale);
            // A collider's shapes are its children, and they come and go too.
            connections.add_for_nodes(tree, signal, move |node: Gd<Node2D>| {
                let is_shape = node.is_class("CollisionShape2D") || node.is_class("CollisionPolygon2D");
                let collider = if is_shape { nodes::parent(&node) } else { node.try_cast().ok() };
                stale.borrow_mut().extend(collider.as_ref().map(Handle::new));
            });
        }
        connections.add(tree, "process_frame", while_alive(this, |solver| solver.begin_frame()));
        // The last moment of a frame, when animations, tweens and scripts have moved everything.
        connections.add(&RenderingServer::singleton(), "frame_pre_draw", while_alive(this, |solver| solver.draw()));
        let state = State {
            colliders: Colliders::new(world),
            roots: Vec::new(),
            inflows: HashMap::new(),
            batches: Vec::new(),
            wet: HashSet::new(),
            wet_is_stale: false,
            clock: 0.0,
        };
        Self {
            tree: Handle::new(tree),
            state: RefCell::new(state),
            stale,
            drew_last_frame: Cell::new(false),
            _connections: connections,
        }
    }

    pub fn add_root(&self, node: Handle<WaterfallRoot>) {
        let root = Root { node, source: None, layer: None, route: Route::default(), is_traced: false, is_drawn: false };
        self.state.borrow_mut().roots.push(root);
    }

    pub fn remove_root(&self, node: Handle<WaterfallRoot>) {
        let mut state = self.state.borrow_mut();
        state.roots.retain(|root| root.node != node);
        state.sum_inflows();
    }

    pub fn set_catch(&self, collider: Collider, catcher: Handle<WaterCatcher>, catch: Option<Catch>) {
        let mut state = self.state.borrow_mut();
        state.colliders.set_catch(collider, catcher, catch);
        state.wet_is_stale = true;
        self.stale.borrow_mut().push(collider);
    }

    pub fn with_route<R: Default>(&self, node: Handle<WaterfallRoot>, read: impl FnOnce(&Route, &Colliders) -> R) -> R {
        let state = self.settle(|root| root.node == node);
        let root = state.roots.iter().find(|root| root.node == node);
        root.map(|root| read(&root.route, &state.colliders)).unwrap_or_default()
    }

    pub fn inflow(&self, collider: Collider) -> f32 {
        let state = self.settle(|_| false);
        state.colliders.id(collider).and_then(|id| state.inflows.get(&id).copied()).unwrap_or(0.0)
    }

    /// Brings every route up to date. Of the roots it reads the new ones, and those that `reads` picks.
    fn settle(&self, reads: impl Fn(&Root) -> bool) -> std::cell::RefMut<'_, State> {
        let mut state = self.state.borrow_mut();
        state.colliders.apply_moves();
        let mut stale = self.stale.take();
        stale.dedup();
        stale.into_iter().for_each(|collider| state.colliders.read(collider));
        state.roots.iter_mut().filter(|root| root.source.is_none() || reads(root)).for_each(Root::read);
        state.trace();
        state
    }

    fn begin_frame(&self) {
        let Some(tree) = self.tree.get() else { return };
        self.state.borrow_mut().colliders.audit(if nodes::in_editor() { EDITOR_AUDITS } else { AUDITS });
        // Headless or minimised, nothing is drawn, and this is the frame's only chance.
        let mut state = if self.drew_last_frame.take() { self.state.borrow_mut() } else { self.settle(|_| true) };
        if !tree.is_paused() {
            state.clock += tree.get_root().map_or(0.0, |root| root.get_process_delta_time());
        }
        let (watchers, signals) = (state.colliders.new_watchers(), state.take_signals());
        drop(state);

        for (collider, watcher) in watchers {
            match collider.get() {
                Some(mut parent) => nodes::add_internal(&mut parent, &watcher),
                None => watcher.free(),
            }
        }
        for (catcher, signal) in signals {
            if let Some(mut catcher) = catcher.get().filter(|catcher| catcher.is_inside_tree() && !nodes::in_editor()) {
                catcher.emit_signal(signal, &[]);
            }
        }
    }

    fn draw(&self) {
        self.drew_last_frame.set(true);
        let mut state = self.settle(|_| true);
        let State { roots, batches, clock, .. } = &mut *state;
        for layer in roots.iter().filter_map(|root| root.layer.as_ref()) {
            if batches.iter().all(|batch| batch.layer != *layer) {
                batches.push(Batch::new(layer.clone()));
            }
        }
        batches.retain_mut(|batch| {
            let layer = Some(batch.layer.clone());
            let members = || roots.iter().filter(|root| root.layer == layer);
            if members().any(|root| !root.is_drawn) || members().count() != batch.route_count() {
                batch.fill(members().map(|root| &root.route));
            }
            batch.animate(*clock);
            batch.route_count() > 0
        });
        roots.iter_mut().for_each(|root| root.is_drawn = true);
    }
}

impl Root {
    fn read(&mut self) {
        let Some(node) = self.node.get() else { return };
        let (source, layer) = (Some(node.bind().source()), node.bind().layer());
        self.is_traced &= source == self.source;
        self.is_drawn &= layer == self.layer;
        (self.source, self.layer) = (source, layer);
    }
}

impl State {
    fn trace(&mut self) {
        for change in self.colliders.level.take_changes() {
            self.roots
                .iter_mut()
                .for_each(|root| root.is_traced = root.is_traced && !root.route.bounds.touches(change));
        }
        let mut any_changed = false;
        for root in self.roots.iter_mut().filter(|root| !root.is_traced) {
            let route = root.source.map(|source| Route::trace(&self.colliders.level, &source)).unwrap_or_default();
            if route.falls.len() == MOST_FALLS
                && root.route.falls.len() < MOST_FALLS
                && let Some(node) = root.node.get()
            {
                report::warning(
                    &node,
                    format_args!("Its water is cut off after {MOST_FALLS} falls. Use fewer catchers below it."),
                );
            }
            (root.route, root.is_traced, root.is_drawn, any_changed) = (route, true, false, true);
        }
        if any_changed {
            self.sum_inflows();
        }
    }

    fn sum_inflows(&mut self) {
        self.inflows.clear();
        for &(collider, flow) in self.roots.iter().flat_map(|root| &root.route.inflows) {
            *self.inflows.entry(collider).or_default() += flow;
        }
        self.wet_is_stale = true;
    }

    fn take_signals(&mut self) -> Vec<(Handle<WaterCatcher>, &'static str)> {
        if !std::mem::take(&mut self.wet_is_stale) {
            return Vec::new();
        }
        let wet: HashSet<_> = self.inflows.keys().flat_map(|&id| self.colliders.catchers_of(id)).collect();
        let dried = self.wet.difference(&wet).map(|&catcher| (catcher, "dried"));
        let mut signals: Vec<_> = dried.chain(wet.difference(&self.wet).map(|&catcher| (catcher, "wetted"))).collect();
        // The same order in every run.
        signals.sort_by_key(|(catcher, signal)| (*signal, catcher.id()));
        self.wet = wet;
        signals
    }
}
