//! The water of one 3D world. Each physics tick it gathers the scene, steps, pushes and signals; each frame it draws.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::{Rc, Weak};

use godot::classes::{Engine, World3D};
use godot::prelude::*;
use setpiece_waterfall_3d::{SourceId, Water, Wetness};

use super::drawing::Drawing;
use super::forces::Forces;
use super::root;
use super::roots::{Root, Roots};
use super::scene::{self, Member, Scene, Stale};
use crate::connections::Connections;
use crate::monitor::{self, Effect};
use crate::nodes::{self, Handle};
use crate::report;
use crate::shared::{Shared, while_alive};
use crate::waterfall::catchers::Catch;

thread_local! {
    static SOLVERS: Shared<InstanceId, Solver> = Shared::default();
}

pub struct Solver {
    tree: Handle<SceneTree>,
    state: RefCell<State>,
    stale: Stale,
    stale_roots: RefCell<Vec<Root>>,
    /// Whether the whole tree has to be looked through.
    is_all_stale: Cell<bool>,
    _connections: Connections,
}

struct State {
    scene: Scene,
    water: Water,
    roots: Roots,
    forces: Forces,
    drawing: Drawing,
    gravity: f64,
    /// The length of the last tick, or zero if the water stood still in it.
    tick_seconds: f64,
}

impl Solver {
    /// The solver of the world that `node` is in.
    pub fn of(node: &Node3D) -> Rc<Self> {
        let world = node.get_viewport().and_then(|viewport| viewport.find_world_3d());
        let (world, tree) = (world.expect("a node in the tree has a world"), node.get_tree());
        let make = || Rc::new_cyclic(|this| Self::new(this, &tree, &world));
        SOLVERS.with(|solvers| solvers.get_or_make(world.instance_id(), make))
    }

    fn new(this: &Weak<Self>, tree: &Gd<SceneTree>, world: &Gd<World3D>) -> Self {
        let stale = Stale::default();
        let mut connections = Connections::default();
        for signal in ["node_added", "node_removed"] {
            let stale = Rc::clone(&stale);
            connections.add_for_nodes(tree, signal, move |node| stale.borrow_mut().extend(scene::concerned(node)));
        }
        connections.add(tree, "physics_frame", while_alive(this, |solver| solver.tick()));
        connections.add(tree, "process_frame", while_alive(this, |solver| solver.animate()));
        connections.add_before_drawing(while_alive(this, |solver| solver.draw()));
        let state = State {
            scene: Scene::new(world.instance_id(), &stale),
            water: Water::default(),
            roots: Roots::default(),
            forces: Forces::default(),
            drawing: Drawing::new(world.get_scenario()),
            gravity: root::gravity(),
            tick_seconds: 0.0,
        };
        let (tree, state) = (Handle::new(tree), RefCell::new(state));
        Self {
            tree,
            state,
            stale,
            stale_roots: RefCell::default(),
            is_all_stale: Cell::new(true),
            _connections: connections,
        }
    }

    /// For when a viewport is given another world, which moves its nodes there with no signal.
    pub fn touch_all(&self) {
        self.is_all_stale.set(true);
    }

    /// Has a root that is in the tree read again.
    pub fn touch_root(&self, root: Root) {
        self.stale_roots.borrow_mut().push(root);
    }

    pub fn remove_root(&self, root: Root) {
        self.stale_roots.borrow_mut().retain(|stale| *stale != root);
        let State { roots, water, scene, drawing, .. } = &mut *self.state.borrow_mut();
        roots.remove(root, water, &mut scene.level, drawing);
        self.stale_roots.borrow_mut().extend(roots.take_waiting());
    }

    pub fn has_no_room_for(&self, root: Root) -> bool {
        self.gather().roots.is_waiting(root)
    }

    /// `None` takes the catcher away.
    pub fn set_catch(&self, parent: Member, catcher: Handle<Node>, catch: Option<Catch>) {
        self.state.borrow_mut().scene.catchers.set(parent, catcher, catch);
        self.stale.borrow_mut().push(parent);
    }

    pub fn ask<R>(&self, root: Root, question: impl FnOnce(&Water, SourceId, &Scene) -> R) -> Option<R> {
        let state = self.gather();
        Some(question(&state.water, state.roots.source(root)?, &state.scene))
    }

    pub fn wetness(&self, member: Member) -> Option<Wetness> {
        let state = self.gather();
        state.water.wetness(state.scene.body(member)?).copied()
    }

    pub fn has_shapes(&self, member: Member) -> bool {
        let scene = &mut self.state.borrow_mut().scene;
        scene.read(member);
        scene.body(member).is_some_and(|body| scene.level.has_parts(body))
    }

    /// Takes in what has been added, removed or set.
    fn gather(&self) -> RefMut<'_, State> {
        let mut guard = self.state.borrow_mut();
        let State { scene, water, roots, drawing, .. } = &mut *guard;
        if let Some(root) = self.is_all_stale.take().then(|| self.tree.get()?.get_root()).flatten() {
            let present = nodes::descendants::<Node3D>(&root);
            self.stale.borrow_mut().extend(present.into_iter().filter_map(scene::concerned));
        }
        scene.read_stale();
        let mut stale = self.stale_roots.take();
        stale.dedup();
        stale.into_iter().for_each(|root| roots.read(root, water, drawing));
        let cold = roots.take_cold();
        if !cold.is_empty() {
            scene.read_moves(water);
            water.prewarm(&cold, &mut scene.level);
            scene.lakes.stir(water, f64::INFINITY);
        }
        guard
    }

    fn tick(&self) {
        let _timed = monitor::time(Effect::Waterfalls);
        let Some(tree) = self.tree.get() else { return };
        let mut guard = self.gather();
        let state = &mut *guard;
        state.roots.read_moves(&mut state.water);
        state.scene.begin_tick(&mut state.water);
        let seconds = tree.get_root().map_or(0.0, |root| root.get_physics_process_delta_time());
        state.tick_seconds = if state.is_running(&tree) { seconds } else { 0.0 };
        if state.tick_seconds > 0.0 {
            state.water.step(&mut state.scene.level, seconds);
            if !nodes::in_editor() && !tree.is_paused() {
                state.forces.apply(&state.scene, &state.water, state.gravity, seconds);
            }
        }
        state.scene.lakes.stir(&state.water, state.tick_seconds);
        let (watchers, signals) = (state.scene.new_watchers(), state.scene.take_signals(&mut state.water));
        let (started, lakes) = (state.roots.age(state.tick_seconds), &state.scene.lakes);
        let reburied = if nodes::in_editor() { state.roots.take_reburied(&state.water, lakes) } else { Vec::new() };
        drop(guard);

        started.into_iter().filter_map(Handle::get).for_each(|root| report::log_set_up(&root));
        reburied.into_iter().filter_map(Handle::get).for_each(|mut root| root.update_configuration_warnings());
        watchers.into_iter().for_each(|(member, watcher)| nodes::add_internal_or_free(member, watcher));
        signals.emit();
    }

    fn animate(&self) {
        let Some(tree) = self.tree.get() else { return };
        let mut state = self.state.borrow_mut();
        if state.is_running(&tree) {
            let seconds = tree.get_root().map_or(0.0, |root| root.get_process_delta_time());
            let since_tick = Engine::singleton().get_physics_interpolation_fraction() * state.tick_seconds;
            let phases = state.water.phases(since_tick);
            state.drawing.advance_clock(seconds, phases);
        }
    }

    fn draw(&self) {
        let _timed = monitor::time(Effect::Waterfalls);
        let State { water, scene, drawing, roots, .. } = &mut *self.gather();
        drawing.draw(water, &scene.level, roots.nodes().next().map(|root| Handle::new(root).upcast()));
    }
}

impl State {
    fn is_running(&self, tree: &SceneTree) -> bool {
        !tree.is_paused() || self.roots.nodes().any(|root| root.can_process())
    }
}
