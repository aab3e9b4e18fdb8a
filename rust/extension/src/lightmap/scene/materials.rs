//! Has copies of the meshes' materials drawn in their place, and keeps those up to date with the game's edits.
//!
//! A material does not signal its edits, and a level has too many to compare in each frame. So they take turns.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::{Material, MeshInstance3D, RenderingServer};
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::copies::{Duplicator, Mirroring, ResourceCopy, ShownValue};
use super::overrides::Overrides;
use super::property::{PropertyOwner, PropertySlot};
use crate::util::connections::Connections;
use crate::util::nodes;
use crate::util::shared::while_alive;

/// A material that was edited is compared in each of so many frames, since it may be animated.
const BUSY_FRAMES: u32 = 120;
/// A game that sets a node's own material again takes the copy off unseen. So one copy is put on again in so many
/// frames, and no more often, since that has the shadows near it drawn anew.
const RESEND_FRAMES: usize = 16;

/// The materials that one blender draws.
#[derive(Default)]
pub struct BlendedMaterials {
    all: Rc<RefCell<Materials>>,
    hook: Option<Connections>,
}

#[derive(Default)]
struct Materials {
    surfaces: IndexMap<PropertyOwner, BlendedSurface, FxBuildHasher>,
    sources: IndexMap<InstanceId, WatchedMaterial, FxBuildHasher>,
    duplicator: Duplicator,
    turn: usize,
}

/// A copy of a surface's material, which only the RenderingServer knows of.
struct BlendedSurface {
    owner: PropertyOwner,
    /// Whether it stands in for the node's `material_override`.
    is_override: bool,
    copy: ResourceCopy,
}

/// A user's material that has copies.
struct WatchedMaterial {
    source: Gd<Resource>,
    /// Its properties as its copies have them.
    seen: Vec<(StringName, Variant)>,
    copies: usize,
    busy_frames: u32,
    has_signalled: Arc<AtomicBool>,
    _connections: Connections,
}

impl BlendedMaterials {
    /// Brings a surface's copy up to date with the overrides.
    pub fn show(&mut self, owner: PropertyOwner, overrides: &Overrides) {
        match overrides.shown_on(&owner) {
            Some((source, values)) => self.all.borrow_mut().show(owner, source, values),
            None => self.all.borrow_mut().remove(&owner),
        }
        if self.hook.is_none() {
            let follow = while_alive(&Rc::downgrade(&self.all), |all| all.borrow_mut().follow_edits());
            self.hook.insert(Connections::default()).add_before_drawing(follow);
        }
    }

    /// Drops the copies, so that they are made anew.
    pub fn clear(&mut self) {
        let all = &mut *self.all.borrow_mut();
        all.surfaces.clear();
        all.sources.clear();
    }

    /// For nodes that were given a mesh, which makes Godot forget the copies.
    pub fn draw_again(&self) {
        self.all.borrow().surfaces.values().for_each(BlendedSurface::draw);
    }
}

impl Materials {
    fn show(&mut self, owner: PropertyOwner, source: Gd<Resource>, values: Vec<ShownValue>) {
        if let Some(old) = self.surfaces.get_mut(&owner).filter(|old| old.copy.source == source) {
            return old.copy.show(values);
        }
        self.remove(&owner);
        // A lamp that is fully on mostly has its material's own values, and needs no copy yet.
        if values.iter().all(|value| is_own(&source, value)) {
            return;
        }
        let Some(mut copy) = ResourceCopy::new(source.clone(), Mirroring::None, &mut self.duplicator) else { return };
        copy.show(values);
        match self.sources.get_index_of(&source.instance_id()) {
            Some(index) => self.pass_on_edits(index),
            None => _ = self.sources.insert(source.instance_id(), WatchedMaterial::new(&source, &mut self.duplicator)),
        }
        self.sources[&source.instance_id()].copies += 1;
        let is_override = mesh_of(&owner).is_some_and(|node| node.get_material_override().is_some());
        let surface = BlendedSurface { owner: owner.clone(), is_override, copy };
        surface.draw();
        self.surfaces.insert(owner, surface);
    }

    fn remove(&mut self, owner: &PropertyOwner) {
        let Some(source) = self.surfaces.swap_remove(owner).map(|old| old.copy.source.instance_id()) else { return };
        self.sources[&source].copies -= 1;
        if self.sources[&source].copies == 0 {
            self.sources.swap_remove(&source);
        }
    }

    /// One frame's work.
    fn follow_edits(&mut self) {
        self.turn = self.turn.wrapping_add(1);
        let Some(in_turn) = self.turn.checked_rem(self.sources.len()) else { return };
        for index in 0..self.sources.len() {
            if self.sources[index].is_due() || index == in_turn {
                self.pass_on_edits(index);
            }
        }
        // In the editor, this would have it draw without end.
        if self.turn.is_multiple_of(RESEND_FRAMES) && !nodes::in_editor() {
            self.surfaces[self.turn / RESEND_FRAMES % self.surfaces.len()].draw();
        }
        let surface = &self.surfaces[self.turn % self.surfaces.len()];
        let owner = surface.owner.clone();
        match owner.object().map(Gd::try_cast::<Resource>) {
            Some(Ok(source)) if source == surface.copy.source => {}
            Some(Ok(source)) => self.show(owner, source, surface.copy.values().to_vec()),
            _ => self.remove(&owner),
        }
    }

    fn pass_on_edits(&mut self, index: usize) {
        let watched = &mut self.sources[index];
        let edited = watched.take_edits(&mut self.duplicator);
        if !edited.is_empty() {
            let copies = self.surfaces.values_mut().map(|surface| &mut surface.copy);
            copies.filter(|copy| copy.source == watched.source).for_each(|copy| copy.take_over(&edited));
        }
    }
}

fn is_own(source: &Gd<Resource>, shown: &ShownValue) -> bool {
    let [name] = &shown.names[..] else { return false };
    let own = source.get(name);
    if own.get_type() == VariantType::COLOR && shown.value.get_type() == VariantType::COLOR {
        return godot::builtin::math::ApproxEq::approx_eq(&own.to::<Color>(), &shown.value.to());
    }
    own == shown.value
}

impl WatchedMaterial {
    fn new(source: &Gd<Resource>, duplicator: &mut Duplicator) -> Self {
        let (has_signalled, mut connections) = (Arc::new(AtomicBool::new(false)), Connections::default());
        let flag = Arc::clone(&has_signalled);
        connections.add_sync(source, "changed", move || flag.store(true, Ordering::Relaxed));
        let seen = duplicator.names(source).into_iter().map(|name| (name.clone(), source.get(&name))).collect();
        Self { source: source.clone(), seen, copies: 0, busy_frames: 0, has_signalled, _connections: connections }
    }

    /// Whether it is to be compared in this frame, out of turn.
    fn is_due(&mut self) -> bool {
        self.busy_frames = self.busy_frames.saturating_sub(1);
        self.busy_frames > 0 || self.has_signalled.load(Ordering::Relaxed)
    }

    /// The properties that have changed since the last call.
    fn take_edits(&mut self, duplicator: &mut Duplicator) -> Vec<StringName> {
        self.has_signalled.store(false, Ordering::Relaxed);
        let mut edited = self.compare();
        // Another shader has other uniforms.
        if edited.iter().any(|name| *name == "shader") {
            let is_new = |name: &StringName| self.seen.iter().all(|(other, _)| other != name);
            let new: Vec<_> = duplicator.names(&self.source).into_iter().filter(is_new).collect();
            self.seen.extend(new.into_iter().map(|name| (name, Variant::nil())));
            edited.extend(self.compare());
        }
        if !edited.is_empty() {
            self.busy_frames = BUSY_FRAMES;
        }
        edited
    }

    fn compare(&mut self) -> Vec<StringName> {
        let mut edited = Vec::new();
        for (name, seen) in &mut self.seen {
            let value = self.source.get(&*name);
            if value != *seen {
                *seen = value;
                edited.push(name.clone());
            }
        }
        edited
    }
}

fn mesh_of(owner: &PropertyOwner) -> Option<Gd<MeshInstance3D>> {
    owner.node.get()?.try_cast().ok()
}

impl BlendedSurface {
    fn draw(&self) {
        self.draw_with(Some(self.copy.copy.get_rid()));
    }

    /// Has the surface drawn with `material`, or with the user's own if that is `None`.
    fn draw_with(&self, material: Option<Rid>) {
        let mut server = RenderingServer::singleton();
        let chosen = |own: Option<Gd<Material>>| material.or(own.map(|own| own.get_rid())).unwrap_or(Rid::Invalid);
        let (PropertySlot::Surface(surface), Some(node)) = (&self.owner.slot, mesh_of(&self.owner)) else { return };
        if self.is_override {
            server.instance_geometry_set_material_override(node.get_instance(), chosen(node.get_material_override()));
        } else if *surface < node.get_surface_override_material_count() {
            let material = chosen(node.get_surface_override_material(*surface));
            server.instance_set_surface_override_material(node.get_instance(), *surface, material);
        }
    }
}

impl Drop for BlendedSurface {
    fn drop(&mut self) {
        self.draw_with(None);
    }
}
