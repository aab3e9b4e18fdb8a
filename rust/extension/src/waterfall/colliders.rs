//! Keeps the solver's level in step with the scene's colliders.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use godot::classes::{CollisionObject2D, PhysicsBody2D};
use godot::prelude::*;
use setpiece_waterfall::{ColliderId, Level, Shape, Surface};

use super::catcher::WaterCatcher;
use super::shapes;
use super::watcher::{Moves, SetpieceColliderWatcher};
use crate::convert::ToGlam;
use crate::nodes::Handle;

pub type Collider = Handle<CollisionObject2D>;

/// A catcher's settings.
#[derive(Clone, Copy)]
pub struct Catch {
    pub enabled: bool,
    pub absorption: f32,
}

struct Entry {
    id: ColliderId,
    /// As last read, to tell whether the outline has to be built again.
    shapes: Vec<Shape>,
    watcher: Option<Handle<SetpieceColliderWatcher>>,
}

pub struct Colliders {
    pub level: Level,
    world: InstanceId,
    entries: HashMap<Collider, Entry>,
    nodes: HashMap<ColliderId, Collider>,
    catchers: HashMap<Collider, Vec<(Handle<WaterCatcher>, Catch)>>,
    moves: Rc<Moves>,
    unwatched: Vec<Collider>,
    audit_queue: VecDeque<Collider>,
}

impl Colliders {
    pub fn new(world: InstanceId) -> Self {
        Self {
            level: Level::default(),
            world,
            entries: HashMap::new(),
            nodes: HashMap::new(),
            catchers: HashMap::new(),
            moves: Rc::default(),
            unwatched: Vec::new(),
            audit_queue: VecDeque::new(),
        }
    }

    pub fn node(&self, id: ColliderId) -> Option<Gd<CollisionObject2D>> {
        self.nodes.get(&id)?.get()
    }

    pub fn id(&self, collider: Collider) -> Option<ColliderId> {
        Some(self.entries.get(&collider)?.id)
    }

    pub fn catchers_of(&self, id: ColliderId) -> impl Iterator<Item = Handle<WaterCatcher>> {
        self.nodes.get(&id).and_then(|collider| self.catchers.get(collider)).into_iter().flatten().map(|entry| entry.0)
    }

    /// `None` takes the catcher away. It counts from the next [`Self::read`] of the collider.
    pub fn set_catch(&mut self, collider: Collider, catcher: Handle<WaterCatcher>, catch: Option<Catch>) {
        let catchers = self.catchers.entry(collider).or_default();
        catchers.retain(|entry| entry.0 != catcher);
        catchers.extend(catch.map(|catch| (catcher, catch)));
        if catchers.is_empty() {
            self.catchers.remove(&collider);
        }
    }

    /// Adds, updates or removes a collider, to match the scene.
    pub fn read(&mut self, collider: Collider) {
        let catch = self.catchers.get(&collider).and_then(|catchers| catchers.last()).map(|entry| entry.1);
        let is_here = |node: &Gd<CollisionObject2D>| {
            node.is_inside_tree() && node.get_world_2d().is_some_and(|world| world.instance_id() == self.world)
        };
        // An area is a trigger, which water passes unless it has a catcher.
        let stops_water =
            |node: &Gd<CollisionObject2D>| catch.is_some() || node.clone().try_cast::<PhysicsBody2D>().is_ok();
        let Some(node) = collider.get().filter(is_here).filter(stops_water) else {
            if let Some(entry) = self.entries.remove(&collider) {
                self.nodes.remove(&entry.id);
                self.level.remove(entry.id);
            }
            return;
        };
        let entry = self.entries.entry(collider).or_insert_with(|| {
            let id = self.level.add();
            self.nodes.insert(id, collider);
            self.unwatched.push(collider);
            Entry { id, shapes: Vec::new(), watcher: None }
        });
        self.level.set_transform(entry.id, node.get_global_transform().to_glam());
        let surface = Surface {
            layers: node.get_collision_layer(),
            catches: catch.map(|catch| catch.enabled),
            absorption: catch.map_or(0.0, |catch| catch.absorption),
        };
        self.level.set_surface(entry.id, surface);
        let shapes = shapes::read(&node);
        if shapes != entry.shapes {
            self.level.set_shapes(entry.id, &shapes);
            entry.shapes = shapes;
        }
    }

    pub fn apply_moves(&mut self) {
        for (collider, transform) in self.moves.borrow_mut().drain(..) {
            if let Some(entry) = self.entries.get(&collider) {
                self.level.set_transform(entry.id, transform);
            }
        }
    }

    /// Reads the next few colliders again. The engine has no signal for a change of layer or shape.
    pub fn audit(&mut self, count: usize) {
        if self.audit_queue.is_empty() {
            self.audit_queue.extend(self.entries.keys());
        }
        for _ in 0..count {
            let Some(collider) = self.audit_queue.pop_front() else { break };
            self.read(collider);
        }
    }

    /// Watchers for the colliders that have none, each with its parent. The caller adds them,
    /// because adding a node runs the user's signal handlers.
    pub fn new_watchers(&mut self) -> Vec<(Collider, Gd<SetpieceColliderWatcher>)> {
        let mut watchers = Vec::new();
        for collider in std::mem::take(&mut self.unwatched) {
            if let Some(entry) = self.entries.get_mut(&collider).filter(|entry| entry.watcher.is_none()) {
                let watcher = SetpieceColliderWatcher::new(collider, &self.moves);
                entry.watcher = Some(Handle::new(&watcher));
                watchers.push((collider, watcher));
            }
        }
        watchers
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if let Some(mut watcher) = self.watcher.and_then(Handle::get) {
            watcher.queue_free();
        }
    }
}
