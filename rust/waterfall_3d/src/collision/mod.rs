//! The colliders, and what has changed about them.

mod heightfield;
mod ray;
mod shape;
mod trimesh;
mod view;

use std::cell::Cell;

use glam::{DAffine3, DVec3};
use parry3d_f64::partitioning::Bvh;
use rustc_hash::FxHashSet;
use slotmap::SlotMap;

pub use shape::Shape;
pub(crate) use view::{RayHit, WorldQuery};

use crate::{Aabb, AabbExt, BodyId, BoundingVolume, FIXED_DT, SurfaceProperties, TIME_SLICES};

/// A body that has moved less than this is left where it was, so that one that trembles counts as still.
const MIN_MOVE: f64 = 0.001;
/// One that goes further than this in a step has been put there, and sweeps nothing along.
const MAX_SWEEP: f64 = 3.0;
/// A body is ground again when it has been still for so many time slices, and not at each end of a swing.
const SLICES_TO_REST: usize = 60;
/// Room in the index for a part to move about in.
const AABB_MARGIN: f64 = 0.25;
const MAX_COORDINATE: f64 = 1e8;

/// A shape at a place in its body's space.
#[derive(Clone, PartialEq)]
pub struct Part {
    /// The shape, which other parts may share.
    pub shape: Shape,
    /// From the shape's space to the body's.
    pub transform: DAffine3,
}

pub(crate) struct CollisionBody {
    pub surface: SurfaceProperties,
    pub transform: DAffine3,
    pub layers: u32,
    parts: Vec<u32>,
    /// How far its parts reach from its origin.
    radius: f64,
    /// Where it was in each time slice of the last step.
    past: [DAffine3; TIME_SLICES],
    /// Takes a point of it from where it was a step ago to where it is.
    pub motion: Option<DAffine3>,
    /// The time slices until it counts as ground again.
    slices_until_still: usize,
    /// Round all its parts.
    pub bounds: Aabb,
}

struct PartInstance {
    part: Part,
    body: BodyId,
    /// From the world to the shape.
    inverse: DAffine3,
    /// Round where it is and where it was a step ago. Empty while it has no usable place.
    bounds: Aabb,
}

/// A region in which water has to find its way anew.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub bounds: Aabb,
    pub layers: u32,
    /// The body, if it is one that pools take no notice of.
    pub wader: Option<BodyId>,
    /// Whether it is a part of the level.
    pub is_fixed: bool,
}

/// Bodies, and their parts in a spatial index that serves all casts.
#[derive(Default)]
pub struct CollisionWorld {
    pub(crate) bodies: SlotMap<BodyId, CollisionBody>,
    parts: Vec<Option<PartInstance>>,
    free_parts: Vec<u32>,
    index: Bvh,
    moving: Vec<BodyId>,
    slice: usize,
    pub(crate) changes: Vec<Change>,
    casts: Cell<u64>,
    /// How often a body has been given parts.
    pub(crate) reshapings: u64,
    /// The bodies that overrule the height maps near them.
    terrains: Vec<BodyId>,
}

/// Whether it is finite, within reach, and not scaled to nothing.
pub fn is_usable_transform(transform: &DAffine3) -> bool {
    let largest = transform.to_cols_array().into_iter().fold(0.0, |largest, entry| entry.abs().max(largest));
    transform.is_finite() && largest < MAX_COORDINATE && transform.matrix3.determinant().abs() > 1e-15
}

/// A box round what differs between a still body's old parts and its new ones, so that a dug cell disturbs little.
fn edited_bounds<'a>(old: impl Iterator<Item = &'a PartInstance>, new: &[Part], body: &CollisionBody) -> Option<Aabb> {
    let old: Vec<&Part> = old.map(|placed| &placed.part).collect();
    if old.is_empty()
        || body.slices_until_still == SLICES_TO_REST
        || body.motion.is_some()
        || !is_usable_transform(&body.transform)
    {
        return None;
    }
    if let ([old], [new]) = (&old[..], new)
        && old.transform == new.transform
        && let Some(bounds) = old.shape.difference(&new.shape)
    {
        return Some(bounds.transform_by_affine(&(body.transform * new.transform)));
    }
    let key = |part: &Part| (part.shape.address(), part.transform.to_cols_array().map(f64::to_bits));
    let (before, after): (FxHashSet<_>, FxHashSet<_>) =
        (old.iter().map(|it| key(it)).collect(), new.iter().map(key).collect());
    let differing = old.into_iter().chain(new).filter(|part| before.contains(&key(part)) != after.contains(&key(part)));
    let boxes = differing.map(|part| part.shape.bounds().transform_by_affine(&(body.transform * part.transform)));
    Some(boxes.fold(Aabb::new_invalid(), |bounds, part| bounds.merged(&part)))
}

impl CollisionBody {
    /// That of its point which is at `point` in the world.
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.motion.map_or(DVec3::ZERO, |motion| (motion.transform_point3(point) - point) / FIXED_DT)
    }

    /// Whether water that lands on it joins a field. On any other body it runs as parcels, and stands in pools.
    pub fn is_ground(&self) -> bool {
        self.surface.is_fixed() && !self.surface.is_animated && self.slices_until_still == 0
    }

    /// The longest side of its box.
    pub fn extent(&self) -> f64 {
        self.bounds.extents().max_element()
    }

    fn change(&self, id: BodyId) -> Change {
        Change {
            bounds: self.bounds,
            layers: self.layers,
            wader: self.surface.wades.then_some(id),
            is_fixed: self.surface.is_fixed(),
        }
    }
}

impl CollisionWorld {
    /// Has casts pass through other bodies' height maps where this one is near, as two copies of one terrain.
    pub fn set_overrules_height_maps(&mut self, body: BodyId) {
        self.terrains.retain(|known| self.bodies.contains_key(*known));
        self.terrains.push(body);
    }

    /// Adds a body with no parts.
    pub fn add_body(&mut self, transform: DAffine3) -> BodyId {
        self.bodies.insert(CollisionBody {
            surface: SurfaceProperties::default(),
            transform,
            layers: 1,
            parts: Vec::new(),
            radius: 0.0,
            past: [transform; TIME_SLICES],
            motion: None,
            slices_until_still: 0,
            bounds: Aabb::new_invalid(),
        })
    }

    /// Removes a body with its parts.
    pub fn remove_body(&mut self, id: BodyId) {
        self.set_parts(id, &[]);
        self.bodies.remove(id);
    }

    /// Sets what a body does to water, and the physics layers that it is on.
    pub fn set_surface(&mut self, id: BodyId, surface: SurfaceProperties, layers: u32) {
        if let Some(body) = self.bodies.get_mut(id).filter(|body| (body.surface, body.layers) != (surface, layers)) {
            self.changes.push(Change {
                bounds: body.bounds,
                layers: body.layers | layers,
                wader: None,
                is_fixed: true,
            });
            (body.surface, body.layers) = (surface, layers);
        }
    }

    /// Replaces a body's parts. Returns whether they differ from those that it had.
    pub fn set_parts(&mut self, id: BodyId, parts: &[Part]) -> bool {
        let Some(body) = self.bodies.get_mut(id) else { return false };
        if body.parts.iter().flat_map(|&slot| &self.parts[slot as usize]).map(|placed| &placed.part).eq(parts) {
            return false;
        }
        let edited = edited_bounds(body.parts.iter().flat_map(|&slot| &self.parts[slot as usize]), parts, body);
        for slot in body.parts.drain(..) {
            self.index.remove(slot);
            self.parts[slot as usize] = None;
            self.free_parts.push(slot);
        }
        self.reshapings += u64::from(!parts.is_empty());
        body.radius = 1.0;
        for part in parts {
            let slot = self.free_parts.pop().unwrap_or_else(|| {
                self.parts.push(None);
                self.parts.len() as u32 - 1
            });
            let Aabb { mins: min, maxs: max } = part.shape.bounds().transform_by_affine(&part.transform);
            body.radius = body.radius.max(min.abs().max(max.abs()).length());
            let (part, inverse, bounds) = (part.clone(), DAffine3::IDENTITY, Aabb::new_invalid());
            self.parts[slot as usize] = Some(PartInstance { part, body: id, inverse, bounds });
            body.parts.push(slot);
        }
        let known = self.changes.len();
        self.update_parts(id);
        if let Some(bounds) = edited {
            self.changes.truncate(known);
            self.changes.push(Change { bounds, ..self.bodies[id].change(id) });
        }
        true
    }

    /// Moves a body. Returns whether it has moved enough to matter.
    pub fn set_transform(&mut self, id: BodyId, transform: DAffine3) -> bool {
        let Some(body) = self.bodies.get_mut(id) else { return false };
        let is_near = transform.translation.abs_diff_eq(body.transform.translation, MIN_MOVE)
            && transform.matrix3.abs_diff_eq(body.transform.matrix3, MIN_MOVE / body.radius.max(1.0));
        if is_near || !(is_usable_transform(&transform) || is_usable_transform(&body.transform)) {
            return false;
        }
        body.transform = transform;
        if std::mem::replace(&mut body.slices_until_still, SLICES_TO_REST) == 0 {
            self.moving.push(id);
        }
        true
    }

    /// How many segments have been cast.
    pub fn casts(&self) -> u64 {
        self.casts.get()
    }

    /// Leaves the casts of `action` out of that count, which is of those that steer water.
    pub(crate) fn without_counting(&self, action: impl FnOnce()) {
        let casts = self.casts.get();
        action();
        self.casts.set(casts);
    }

    /// Takes in the moves since the last time slice.
    pub(crate) fn begin_slice(&mut self) {
        self.slice = (self.slice + 1) % TIME_SLICES;
        let mut moving = std::mem::take(&mut self.moving);
        moving.retain(|&id| {
            let Some(body) = self.bodies.get_mut(id) else { return false };
            let before = std::mem::replace(&mut body.past[self.slice], body.transform);
            let sweeps = before != body.transform
                && is_usable_transform(&before)
                && is_usable_transform(&body.transform)
                && before.translation.distance(body.transform.translation) < MAX_SWEEP;
            body.motion = sweeps.then(|| body.transform * before.inverse());
            body.slices_until_still -= 1;
            let is_moving = body.slices_until_still > 0;
            if !is_moving || body.slices_until_still >= SLICES_TO_REST - 2 * TIME_SLICES {
                self.update_parts(id);
            }
            is_moving
        });
        self.moving = moving;
    }

    /// Moves every body, for a shift of the origin. To the water, that is no motion and no change.
    pub(crate) fn translate(&mut self, offset: DVec3) {
        let (mut changes, shift) = (std::mem::take(&mut self.changes), DAffine3::from_translation(offset));
        for id in self.bodies.keys().collect::<Vec<_>>() {
            let body = &mut self.bodies[id];
            body.past.iter_mut().chain([&mut body.transform]).for_each(|transform| transform.translation += offset);
            body.motion = body.motion.map(|motion| shift * motion * shift.inverse());
            self.update_parts(id);
        }
        changes.iter_mut().for_each(|change| change.bounds = change.bounds.translated(offset));
        self.changes = changes;
    }

    fn update_parts(&mut self, id: BodyId) {
        let body = &mut self.bodies[id];
        let (before, undo) = (body.change(id), body.motion.map(|motion| motion.inverse()));
        body.bounds = Aabb::new_invalid();
        for &slot in &body.parts {
            let Some(placed) = &mut self.parts[slot as usize] else { continue };
            let (transform, own) = (body.transform * placed.part.transform, placed.part.shape.bounds());
            if !is_usable_transform(&transform) {
                placed.bounds = Aabb::new_invalid();
                self.index.remove(slot);
                continue;
            }
            let swept = undo.map_or(Aabb::new_invalid(), |undo| own.transform_by_affine(&(undo * transform)));
            (placed.inverse, placed.bounds) =
                (transform.inverse(), own.transform_by_affine(&transform).merged(&swept).loosened(1e-6));
            self.index.reinsert_or_update_with_change_detection(placed.bounds, slot, AABB_MARGIN);
            body.bounds = body.bounds.merged(&placed.bounds);
        }
        if before.bounds.intersects(&body.bounds) {
            self.changes.push(Change { bounds: before.bounds.merged(&body.bounds), ..before });
        } else {
            self.changes.extend([before, body.change(id)].into_iter().filter(|change| !change.bounds.is_empty()));
        }
    }
}
