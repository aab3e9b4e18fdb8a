//! Keeps a solver's collision world in step with the colliders near its water, in 2D or 3D.

use std::rc::Rc;

use glam::Affine3A;
use godot::prelude::*;
use setpiece_water::Subscription;
use setpiece_waterfall::{BodyId, SurfaceProperties};
use slotmap::SecondaryMap;

use super::catchers::{Catch, Catchers, Signals};
use crate::util::nodes::Handle;
use crate::world::colliders::{Change, ColliderId, Colliders, Space};
use crate::world::waters::Waters;

pub type Tracker<M> = Colliders<<M as Mirror>::Space, <M as Mirror>::Shape>;

/// A solver's copy of the colliders.
pub trait Mirror: Default + 'static {
    type Space: Space;
    type Shape;
    /// What it has to remember of the parts that it was given.
    type Parts: Default;

    fn prepare(geometry: &<Self::Space as Space>::Geometry) -> Option<Self::Shape>;
    fn add(&mut self, transform: Affine3A) -> BodyId;
    fn remove(&mut self, body: BodyId);
    fn move_to(&mut self, body: BodyId, transform: Affine3A);
    fn set_properties(&mut self, body: BodyId, surface: SurfaceProperties, layers: u32);
    /// For when these bodies of the physics server have changed. They all belong to that collider.
    fn reshape(&mut self, body: BodyId, parts: &mut Self::Parts, from: (&Tracker<Self>, ColliderId), changed: &[Rid]);
}

pub struct Scene<M: Mirror> {
    pub colliders: M,
    pub members: Members<M>,
}

/// Which collider each body of the solver is.
pub struct Members<M: Mirror> {
    pub tracker: Tracker<M>,
    pub catchers: Catchers,
    waters: Rc<Waters>,
    floating_changes: Subscription<InstanceId>,
    /// Nodes whose catcher or floater has changed.
    stale: Vec<Handle<Node>>,
    bodies: SecondaryMap<ColliderId, BodyId>,
    entries: SecondaryMap<BodyId, Entry<M>>,
    /// The nodes whose colliders have gone since the last signals.
    left: Vec<Handle<Node>>,
}

struct Entry<M: Mirror> {
    collider: ColliderId,
    node: Option<Handle<Node>>,
    parts: M::Parts,
    has_been_wet: bool,
}

impl<M: Mirror> Scene<M> {
    pub fn new(waters: &Rc<Waters>) -> Self {
        let members = Members {
            tracker: Colliders::new(Rc::clone(&waters.world), M::prepare),
            catchers: Catchers::default(),
            waters: Rc::clone(waters),
            floating_changes: waters.subscribe_to_floating(),
            stale: Vec::new(),
            bodies: SecondaryMap::new(),
            entries: SecondaryMap::new(),
            left: Vec::new(),
        };
        Self { colliders: M::default(), members }
    }

    /// Returns whether anything had changed.
    pub fn sync(&mut self) -> bool {
        self.members.sync(&mut self.colliders)
    }

    /// `None` takes the catcher away.
    pub fn set_catch(&mut self, parent: Handle<Node>, catcher: Handle<Node>, catch: Option<Catch>) {
        let Members { tracker, catchers, stale, .. } = &mut self.members;
        catchers.set(parent, catcher, catch);
        stale.push(parent);
        // An area is a trigger, which water passes unless it has a catcher. No query finds what is on no layer.
        let is_hidden = |node: &Gd<Node>| {
            node.is_class("Area2D") || node.is_class("Area3D") || node.get("collision_layer") == 0.to_variant()
        };
        if catchers.catch_of(parent).is_none() {
            tracker.unpin(parent);
        } else if let Some(Ok(node)) = parent.get().filter(is_hidden).map(Gd::try_cast) {
            tracker.pin(&node);
        }
    }
}

impl<M: Mirror> Members<M> {
    /// Passes on what the tracker has found. Returns whether there was anything.
    pub fn sync(&mut self, mirror: &mut M) -> bool {
        let changes = std::mem::take(&mut self.tracker.set.changes);
        let has_changes = !changes.is_empty();
        let mut reshaped = Vec::new();
        for change in changes {
            match change {
                Change::Added(id) => {
                    let Some(collider) = self.tracker.set.get(id) else { continue };
                    let body = mirror.add(collider.transform);
                    let entry =
                        Entry { collider: id, node: collider.node, parts: Default::default(), has_been_wet: false };
                    self.entries.insert(body, entry);
                    self.bodies.insert(id, body);
                }
                Change::Reshaped(id, rid) => reshaped.push((id, rid)),
                Change::Moved(id) => {
                    if let Some((&body, collider)) = self.bodies.get(id).zip(self.tracker.set.get(id)) {
                        mirror.move_to(body, collider.transform);
                    }
                }
                Change::Removed(id) => {
                    if let Some(body) = self.bodies.remove(id) {
                        self.left.extend(self.entries.remove(body).and_then(|entry| entry.node));
                        mirror.remove(body);
                    }
                }
            }
        }
        reshaped.sort_by_key(|(id, _)| *id);
        for changed in reshaped.chunk_by(|one, other| one.0 == other.0) {
            let (id, rids) = (changed[0].0, changed.iter().map(|(_, rid)| *rid).collect::<Vec<_>>());
            if let Some(&body) = self.bodies.get(id) {
                self.set_properties(body, mirror);
                mirror.reshape(body, &mut self.entries[body].parts, (&self.tracker, id), &rids);
            }
        }
        let floating = self.floating_changes.take().into_iter().filter_map(|id| Gd::try_from_instance_id(id).ok());
        self.stale.extend(floating.map(|body| Handle::new(&body)));
        for node in std::mem::take(&mut self.stale) {
            self.bodies_of(node).for_each(|body| self.set_properties(body, mirror));
        }
        has_changes
    }

    fn set_properties(&self, body: BodyId, mirror: &mut M) {
        let Entry { collider, node, .. } = self.entries[body];
        let catch = node.and_then(|node| self.catchers.catch_of(node));
        let frame = self.tracker.set.get(collider).and_then(|it| it.frame()).map(|node| node.clone().upcast::<Node>());
        let is = |class: &str| frame.as_ref().is_some_and(|node| node.is_class(class));
        let is_pushed = is("RigidBody2D") || is("RigidBody3D");
        let is_animated = is("AnimatableBody3D");
        let wades = ["CharacterBody2D", "CharacterBody3D", "Area2D", "Area3D"].into_iter().any(is)
            || node.is_some_and(|node| is_pushed && self.waters.floats(node.id()));
        // In 3D a boat has a bilge of its own.
        let pools = catch.map_or(!wades || is("Node2D"), |catch| catch.pooling);
        // A log that drifts under the fall must not cut off the pool's supply.
        let catches = catch.map(|catch| catch.enabled).or((wades && is_pushed).then_some(true));
        let absorption = catch.map_or(0.0, |catch| catch.absorption);
        let layers = self.tracker.bodies_of(collider).fold(0, |layers, body| layers | body.layers);
        mirror.set_properties(
            body,
            SurfaceProperties { catches, absorption, pools, wades, is_pushed, is_animated },
            layers,
        );
    }

    /// One, unless a script has made several bodies for the node. None while it is far from water.
    pub fn bodies_of(&self, node: Handle<Node>) -> impl Iterator<Item = BodyId> {
        self.tracker.set.of_node(node).iter().filter_map(|&id| self.body(id))
    }

    pub fn body(&self, collider: ColliderId) -> Option<BodyId> {
        self.bodies.get(collider).copied()
    }

    pub fn member(&self, body: BodyId) -> Option<Handle<Node>> {
        self.entries.get(body)?.node
    }

    pub fn node(&self, body: BodyId) -> Option<Gd<Node>> {
        self.member(body)?.get()
    }

    pub fn transform(&self, body: BodyId) -> Option<Affine3A> {
        Some(self.tracker.set.get(self.entries.get(body)?.collider)?.transform)
    }

    /// The node that a body moves with, and where that was in the last tick.
    pub fn frame(&self, body: BodyId) -> Option<(Handle<<M::Space as Space>::Node>, Affine3A)> {
        let collider = self.tracker.set.get(self.entries.get(body)?.collider)?;
        Some((Handle::new(collider.frame()?), collider.transform))
    }

    pub fn has_been_wet(&self, body: BodyId) -> bool {
        self.entries.get(body).is_some_and(|entry| entry.has_been_wet)
    }

    /// `toggled` are the bodies that have become wet or dry.
    pub fn take_signals(&mut self, toggled: Vec<BodyId>, is_wet: impl Fn(BodyId) -> bool) -> Signals {
        let mut nodes = self.catchers.take_unchecked();
        nodes.append(&mut self.left);
        for body in toggled {
            if let Some(entry) = self.entries.get_mut(body) {
                entry.has_been_wet = true;
                nodes.extend(entry.node);
            }
        }
        let nodes = nodes.into_iter().map(|node| (node, self.bodies_of(node).any(&is_wet))).collect();
        self.catchers.signals(nodes)
    }
}
