//! The bodies that water acts on in one world.

use godot::classes::{RigidBody2D, RigidBody3D};
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use setpiece_buoyancy::{BuoyantBody, WaterExclusion};
use setpiece_water::{Stir, WaterBody, WaterId, WorkerPool};

use crate::buoyancy::tracked_body::{FloaterEvent, TickContext, TrackedBody};
use crate::buoyancy::warnings::MaskWarnings;
use crate::util::nodes::Handle;
use crate::world::Dimension;
use setpiece_buoyancy::DebugDraw;

/// How many bodies are checked for edited shapes each tick. The engine has no signal for that.
const POLLS_PER_TICK: usize = 2;
/// No body is checked more often than once in so many ticks, until it is found edited.
const TICKS_BETWEEN_POLLS: usize = 15;

#[derive(Default)]
pub struct TrackedBodies {
    pub tracked: IndexMap<Handle<Node>, TrackedBody, FxBuildHasher>,
    /// In the order of `tracked`. They are apart so that threads see plain data only.
    pub buoyants: Vec<BuoyantBody>,
    /// The bodies that have holds.
    pub boats: Vec<Handle<Node>>,
    /// Those that may have wheels.
    pub vehicles: Vec<Handle<Node>>,
    pub events: Vec<FloaterEvent>,
    /// What the bodies have done to each water's surface in this tick.
    pub stirs: Vec<(WaterId, Stir)>,
    /// Whether any body needs a step in this tick.
    pub is_busy: bool,
    /// Whether every rigid body is tracked, for water that has `auto_float`.
    pub tracks_all: bool,
    exclusion: WaterExclusion,
    workers: WorkerPool,
    mask_warnings: MaskWarnings,
    next_poll: usize,
}

impl TrackedBodies {
    /// Tracks a body, unless it does already. `None` if the node is no physics body.
    pub fn add(&mut self, body: &Gd<Node>, dimension: Dimension) -> Option<&mut TrackedBody> {
        let handle = Handle::new(body);
        if !self.tracked.contains_key(&handle) {
            self.tracked.insert(handle, TrackedBody::new(body, dimension)?);
            self.buoyants.push(BuoyantBody::default());
            self.vehicles.extend(body.is_class("VehicleBody3D").then_some(handle));
        }
        self.tracked.get_mut(&handle)
    }

    pub fn remove(&mut self, body: Handle<Node>) {
        if let Some((index, ..)) = self.tracked.swap_remove_full(&body) {
            self.buoyants.swap_remove(index);
            self.boats.retain(|boat| *boat != body);
            self.vehicles.retain(|vehicle| *vehicle != body);
        }
    }

    /// Removes a body that has no floater and no request left, unless `auto_float` is meant for it.
    pub fn release(&mut self, body: Handle<Node>) {
        let is_automatic = self.tracks_all && body.get().is_some_and(|body| is_rigid(&body) && body.is_inside_tree());
        if !is_automatic && self.tracked.get(&body).is_some_and(|tracked| !tracked.is_wanted()) {
            self.remove(body);
        }
    }

    /// `None` if the body is not tracked.
    pub fn visit<R>(
        &mut self,
        body: Handle<Node>,
        action: impl FnOnce(&mut TrackedBody, &mut BuoyantBody) -> R,
    ) -> Option<R> {
        let (index, _, tracked) = self.tracked.get_full_mut(&body)?;
        Some(action(tracked, &mut self.buoyants[index]))
    }

    pub fn read(&mut self, index: usize, waits: bool) {
        let (tracked, buoyant) = (&mut self.tracked[index], &mut self.buoyants[index]);
        tracked.read(buoyant, waits);
        if !buoyant.hull().holds().is_empty() && !self.boats.contains(&tracked.node()) {
            self.boats.push(tracked.node());
        }
    }

    /// Reads the floaters and the shapes that have changed, and a few more in turn.
    pub fn read_stale(&mut self) {
        let polled = self.next_poll..self.next_poll + POLLS_PER_TICK;
        let round = self.tracked.len().max(POLLS_PER_TICK * TICKS_BETWEEN_POLLS);
        self.next_poll = if polled.end < round { polled.end } else { 0 };
        for index in 0..self.tracked.len() {
            if self.tracked[index].needs_reading() || polled.contains(&index) {
                self.read(index, false);
                self.tracked[index].check_weight(&self.buoyants[index]);
            }
        }
    }

    pub fn gather(&mut self, context: &TickContext) {
        for (tracked, buoyant) in self.tracked.values_mut().zip(&mut self.buoyants) {
            buoyant.is_active = tracked.gather(buoyant, context, &mut self.mask_warnings);
            self.is_busy |= buoyant.is_active;
        }
        if self.is_busy {
            let boats = self.boats.iter().filter_map(|boat| self.tracked.get_index_of(boat));
            self.exclusion.exclude_water(&mut self.buoyants, boats);
        }
    }

    pub fn solve(&mut self, waters: &[WaterBody], dt: f32) {
        BuoyantBody::step_all(&mut self.buoyants, waters, dt, &mut self.workers);
    }

    pub fn apply(&mut self, context: &TickContext) {
        for (tracked, buoyant) in self.tracked.values_mut().zip(&mut self.buoyants).filter(|(_, it)| it.is_active) {
            tracked.apply(buoyant, context, &mut self.events, &mut self.stirs);
            if tracked.settings.debug_draw
                && let Some(floater) = tracked.floaters.first()
                && let Some(node) = floater.node.get()
            {
                (floater.draw_debug)(node, &DebugDraw::of(buoyant, context.waters.bodies()));
            }
        }
    }
}

/// Whether `auto_float` is meant for it.
pub fn is_rigid(node: &Gd<Node>) -> bool {
    match_class! { node.clone(),
        _ @ RigidBody3D => true,
        _ @ RigidBody2D => true,
        _ => false,
    }
}
