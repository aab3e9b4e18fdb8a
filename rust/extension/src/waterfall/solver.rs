//! The water of one 2D world. Each physics tick it gathers the scene, steps, pushes and signals; each frame it draws.

use std::cell::{RefCell, RefMut};
use std::rc::{Rc, Weak};

use godot::classes::{CollisionObject2D, Engine, TileMapLayer};
use godot::prelude::*;
use setpiece_waterfall::{MOST_PIECES, SourceId, Water, Wetness};

use super::catcher::WaterCatcher;
use super::catchers::Catch;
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

/// A longer tick, as under a raised time scale, is taken in several steps.
const LONGEST_STEP: f32 = 0.04;
const MOST_STEPS: f32 = 8.0;

thread_local! {
    static SOLVERS: Shared<InstanceId, Solver> = Shared::default();
}

pub struct Solver {
    tree: Handle<SceneTree>,
    state: RefCell<State>,
    stale: Stale,
    stale_roots: RefCell<Vec<Root>>,
    _connections: Connections,
}

struct State {
    scene: Scene,
    water: Water,
    roots: Roots,
    forces: Forces,
    drawing: Drawing,
    gravity: f32,
    has_warned_of_crowding: bool,
}

fn all_colliders(tree: &SceneTree) -> Vec<Member> {
    let Some(root) = tree.get_root() else { return Vec::new() };
    let colliders = nodes::descendants::<CollisionObject2D>(&root).into_iter().map(Gd::upcast);
    let layers = nodes::descendants::<TileMapLayer>(&root).into_iter().map(Gd::upcast);
    colliders.chain(layers).map(|node| Handle::new(&node)).collect()
}

impl Solver {
    /// The solver of the world that `node` is in.
    pub fn of(node: &Node2D) -> Rc<Self> {
        let world = node.get_world_2d().expect("a node in the tree has a world").instance_id();
        let tree = node.get_tree();
        SOLVERS.with(|solvers| solvers.get_or_make(world, || Rc::new_cyclic(|this| Self::new(this, &tree, world))))
    }

    pub fn existing(world: InstanceId) -> Option<Rc<Self>> {
        SOLVERS.with(|solvers| solvers.get(&world))
    }

    /// `None` if the world has no waterfalls.
    pub fn visit<R>(world: InstanceId, action: impl FnOnce(&mut Water, &Scene) -> R) -> Option<R> {
        let solver = Self::existing(world)?;
        let State { water, scene, .. } = &mut *solver.state.borrow_mut();
        Some(action(water, scene))
    }

    /// Has a collider read again.
    pub fn touch(&self, member: Member) {
        self.stale.borrow_mut().push(member);
    }

    /// For when a viewport is given another world, which moves its nodes there with no signal.
    pub fn touch_all(&self) {
        self.stale.borrow_mut().extend(self.tree.get().iter().flat_map(|tree| all_colliders(tree)));
    }

    fn new(this: &Weak<Self>, tree: &Gd<SceneTree>, world: InstanceId) -> Self {
        let stale = Stale::default();
        stale.borrow_mut().extend(all_colliders(tree));
        let mut connections = Connections::default();
        for signal in ["node_added", "node_removed"] {
            let stale = Rc::clone(&stale);
            connections.add_for_nodes(tree, signal, move |node| stale.borrow_mut().extend(scene::concerned(node)));
        }
        connections.add(tree, "physics_frame", while_alive(this, |solver| solver.tick()));
        connections.add(tree, "process_frame", while_alive(this, |solver| solver.animate()));
        connections.add_before_drawing(while_alive(this, |solver| solver.draw()));
        let state = State {
            scene: Scene::new(world, &stale),
            water: Water::default(),
            roots: Roots::default(),
            forces: Forces::default(),
            drawing: Drawing::default(),
            gravity: root::gravity(),
            has_warned_of_crowding: false,
        };
        let (tree, state) = (Handle::new(tree), RefCell::new(state));
        Self { tree, state, stale, stale_roots: RefCell::default(), _connections: connections }
    }

    /// Has a root that is in the tree read again.
    pub fn touch_root(&self, root: Root) {
        self.stale_roots.borrow_mut().push(root);
    }

    pub fn remove_root(&self, root: &Gd<root::WaterfallRoot>) {
        let handle = Handle::new(root);
        self.stale_roots.borrow_mut().retain(|stale| *stale != handle);
        self.touch(handle.upcast());
        let state = &mut *self.state.borrow_mut();
        state.roots.remove(handle, &mut state.drawing);
    }

    /// `None` takes the catcher away.
    pub fn set_catch(&self, parent: Member, catcher: Handle<WaterCatcher>, catch: Option<Catch>) {
        self.state.borrow_mut().scene.catchers.set(parent, catcher.upcast(), catch);
        self.touch(parent);
    }

    pub fn ask<R>(&self, root: Root, question: impl FnOnce(&Water, SourceId, &Scene) -> R) -> Option<R> {
        let state = self.gather();
        Some(question(&state.water, state.roots.source(root)?, &state.scene))
    }

    pub fn wetness(&self, member: Member) -> Option<Wetness> {
        let state = self.gather();
        state.water.wetness(state.scene.body(member)?).copied()
    }

    /// Takes in what has been added, removed or set.
    fn gather(&self) -> RefMut<'_, State> {
        let mut guard = self.state.borrow_mut();
        let State { scene, water, roots, drawing, .. } = &mut *guard;
        roots.remove_gone(water);
        scene.read_stale();
        let mut stale = self.stale_roots.take();
        stale.dedup();
        stale.into_iter().for_each(|root| roots.read(root, scene, water, drawing));
        let cold = roots.take_cold();
        if !cold.is_empty() {
            scene.read_moves();
            let seconds = 1.0 / Engine::singleton().get_physics_ticks_per_second() as f32;
            water.prewarm(&cold, &mut scene.level, &mut scene.tiles, seconds.min(LONGEST_STEP));
        }
        guard
    }

    fn tick(&self) {
        let _timed = monitor::time(Effect::Waterfalls);
        let Some(tree) = self.tree.get() else { return };
        let mut guard = self.gather();
        let state = &mut *guard;
        if let Some(root) = state.roots.next_to_audit() {
            state.roots.read(root, &mut state.scene, &mut state.water, &mut state.drawing);
        }
        state.scene.begin_tick(&state.water);
        let seconds = tree.get_root().map_or(0.0, |root| root.get_physics_process_delta_time() as f32);
        if seconds > 0.0 && state.is_running(&tree) {
            state.step(seconds);
        }
        let (watchers, signals) = (state.scene.new_watchers(), state.scene.take_signals(&mut state.water));
        let reblocked = if nodes::in_editor() { state.roots.take_reblocked(&state.water) } else { Vec::new() };
        drop(guard);

        reblocked.into_iter().filter_map(Handle::get).for_each(|mut root| root.update_configuration_warnings());
        watchers.into_iter().for_each(|(member, watcher)| nodes::add_internal_or_free(member, watcher));
        signals.emit();
    }

    fn animate(&self) {
        let Some(tree) = self.tree.get() else { return };
        let mut state = self.state.borrow_mut();
        if state.is_running(&tree) {
            state.drawing.advance_clock(tree.get_root().map_or(0.0, |root| root.get_process_delta_time()));
        }
    }

    fn draw(&self) {
        let _timed = monitor::time(Effect::Waterfalls);
        let is_interpolated = self.tree.get().is_some_and(|tree| tree.is_physics_interpolation_enabled());
        let fraction = is_interpolated.then(|| Engine::singleton().get_physics_interpolation_fraction() as f32);
        let state = &mut *self.gather();
        state.scene.show(fraction);
        let is_shifted = state.water.is_shown_elsewhere(&state.scene.level);
        state.drawing.draw(&state.water, &state.scene.level, is_shifted);
    }
}

impl State {
    fn is_running(&self, tree: &SceneTree) -> bool {
        !tree.is_paused() || self.roots.nodes().any(|root| root.can_process())
    }

    fn step(&mut self, seconds: f32) {
        let steps = (seconds / LONGEST_STEP).ceil().min(MOST_STEPS);
        for _ in 0..steps as u8 {
            self.water.step(&mut self.scene.level, &mut self.scene.tiles, seconds / steps);
        }
        if !nodes::in_editor() {
            self.forces.apply(&self.scene, &self.water, self.gravity, seconds);
        }
        if self.water.take_crowding()
            && !std::mem::replace(&mut self.has_warned_of_crowding, true)
            && let Some(root) = self.roots.nodes().next()
        {
            let message = format_args!(
                "The world's water is cut off at {MOST_PIECES} pieces. Lower `reach`, or use fewer roots."
            );
            report::warning(&root, message);
        }
    }
}
