//! Finds the nearest character or limb on a ray.
//!
//! The first ray of a frame notes a sphere round each. A ray then reads the pose only of those whose spheres it meets,
//! and tests triangles only where it meets the box of that pose.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use glam::{Vec3, Vec3A};
use godot::classes::{Engine, MeshInstance3D, World3D};
use godot::prelude::*;
use rustc_hash::FxHashSet;
use setpiece_dismember::segment_intersects_aabb;

use super::character::{Character, Slot};
use super::limb::SeveredLimb;
use super::{budget, claims, piece, rig};
use crate::util::connections::Connections;
use crate::util::convert::{ToEngine, ToGlam, field};
use crate::util::nodes::{self, Handle};
use crate::util::shared::Shared;

thread_local! {
    static INDEX: Shared<(), Targets> = Shared::default();
}

/// All characters and limbs of the game. It lasts for as long as one of them holds it.
#[derive(Default)]
pub struct Targets {
    characters: RefCell<Vec<(Handle<Node3D>, Weak<Slot>)>>,
    entries: RefCell<Vec<Entry>>,
    /// The frame, the tick and the count of limbs that the entries are of.
    noted_at: Cell<Option<[u64; 3]>>,
    /// The skeletons that have been given meshes since.
    changed: RefCell<FxHashSet<InstanceId>>,
    on_new_mesh: OnceCell<Connections>,
}

struct Entry {
    center: Vec3A,
    radius: f32,
    node: Handle<Node3D>,
    /// `None` for a limb.
    slot: Option<Weak<Slot>>,
    /// The box of a character's pose, once a ray has come near.
    bounds: Cell<Option<[Vec3A; 2]>>,
    is_scanned: Cell<bool>,
}

impl Targets {
    pub fn get() -> Rc<Self> {
        INDEX.with(|index| index.get_or_make((), Rc::default))
    }

    pub fn add(&self, node: Handle<Node3D>, slot: Weak<Slot>) {
        let mut characters = self.characters.borrow_mut();
        if characters.len() == characters.capacity() {
            characters.retain(|(_, slot)| slot.strong_count() > 0);
        }
        characters.push((node, slot));
        self.forget();
    }

    /// For when a character has changed.
    pub fn forget(&self) {
        self.noted_at.set(None);
    }

    /// As `pick`, with the `target`. Nothing at or below the `excluded` node is hit.
    pub fn pick(self: &Rc<Self>, world: &Gd<World3D>, ray: [Vec3; 2], excluded: Option<&Gd<Node>>) -> VarDictionary {
        self.note();
        let (from, (way, length)) = (Vec3A::from(ray[0]), Vec3A::from(ray[1] - ray[0]).normalize_and_length());
        let entries = self.entries.borrow();
        let entry_distance = |entry: &Entry| {
            let along = (entry.center - from).dot(way).clamp(0.0, length);
            (entry.center.distance_squared(from + way * along) <= entry.radius * entry.radius)
                .then_some(along - entry.radius)
        };
        let mut near: Vec<(f32, &Entry)> =
            entries.iter().filter_map(|entry| Some((entry_distance(entry)?, entry))).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut first, mut end) = (VarDictionary::new(), ray[1]);
        for (distance, entry) in near {
            if distance > end.distance(ray[0]) {
                break;
            }
            if entry.bounds.get().is_some_and(|bounds| !segment_intersects_aabb(ray[0], end, bounds)) {
                continue;
            }
            let is_target = |node: &Gd<Node3D>| {
                node.is_inside_tree()
                    && node.get_world_3d().as_ref() == Some(world)
                    && excluded.is_none_or(|it| it.instance_id() != node.instance_id() && !it.is_ancestor_of(node))
            };
            let Some(node) = entry.node.get().filter(is_target) else { continue };
            if let Some(mut hit) = entry.pick(&node, [ray[0], end]).filter(|hit| !hit.is_empty()) {
                hit.set("target", &node);
                end = field::<Vector3>(&hit, "position").to_glam();
                first = hit;
            }
        }
        first
    }

    fn note(self: &Rc<Self>) {
        let engine = Engine::singleton();
        let now = Some([engine.get_process_frames(), engine.get_physics_frames(), budget::count_made()]);
        if self.noted_at.get() == now {
            return;
        }
        let is_first = self.on_new_mesh.get().is_none();
        self.on_new_mesh.get_or_init(|| self.watch_meshes());
        let (changed, mut entries) = (self.changed.take(), Vec::new());
        let mut add = |node, slot, (center, radius): (Vec3A, f32)| {
            entries.push(Entry { center, radius, node, slot, bounds: Cell::new(None), is_scanned: Cell::new(false) });
        };
        for (node, slot) in self.characters.borrow().iter() {
            let sphere = with(slot, |character| {
                if is_first || changed.contains(&character.piece.view.skeleton.id()) {
                    character.rescan();
                }
                character.sphere()
            });
            sphere.flatten().into_iter().for_each(|sphere| add(*node, Some(slot.clone()), sphere));
        }
        for limb in budget::limbs() {
            SeveredLimb::sphere(&limb).into_iter().for_each(|sphere| add(Handle::new(&limb).upcast(), None, sphere));
        }
        self.entries.replace(entries);
        self.noted_at.set(now);
    }

    fn watch_meshes(self: &Rc<Self>) -> Connections {
        let (mut connections, this) = (Connections::default(), Rc::downgrade(self));
        let note = move |mesh: Gd<MeshInstance3D>| {
            if let Some((this, skeleton)) = this.upgrade().zip(nodes::ancestors(&mesh).find(claims::is_character)) {
                this.changed.borrow_mut().insert(skeleton.instance_id());
                this.forget();
            }
        };
        rig::scene_tree().inspect(|tree| connections.add_for_nodes(tree, "node_added", note));
        connections
    }
}

/// `None` if the character is gone, or in the middle of a change.
fn with<R>(slot: &Weak<Slot>, action: impl FnOnce(&mut Character) -> R) -> Option<R> {
    slot.upgrade()?.try_borrow_mut().ok()?.as_mut().map(action)
}

impl Entry {
    fn pick(&self, node: &Gd<Node3D>, [from, to]: [Vec3; 2]) -> Option<VarDictionary> {
        let exact = |piece: &piece::Piece| piece::pick(piece, from.to_engine(), to.to_engine());
        let Some(slot) = &self.slot else {
            return SeveredLimb::with_piece(&node.clone().try_cast().ok()?, exact)
                .filter(|_| node.is_visible_in_tree());
        };
        with(slot, |character| {
            self.bounds.set(character.bounds());
            if !segment_intersects_aabb(from, to, self.bounds.get()?) || !character.piece.is_near_ray([from, to]) {
                return None;
            }
            if !self.is_scanned.replace(true) {
                character.rescan();
            }
            Some(exact(&character.piece))
        })?
    }
}
