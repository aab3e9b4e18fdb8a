use std::ops::RangeInclusive;

use glam::{Affine2, Vec2};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use slab::Slab;

use crate::outline::{Edge, Outline, Way};
use crate::{Bounds, Shape, Trajectory, shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColliderId(usize);

/// What a collider does to water.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surface {
    pub layers: u32,
    /// Whether water runs along it. `None` leaves that to the source's `catch_all`.
    pub catches: Option<bool>,
    /// The share of landing water that it soaks up.
    pub absorption: f32,
}

#[derive(Default)]
struct Collider {
    outlines: Vec<Outline>,
    local_bounds: Bounds,
    transform: Affine2,
    inverse: Affine2,
    surface: Surface,
    /// Its box in the index. `None` while it has no outline or no usable transform.
    indexed: Option<Bounds>,
}

/// Where a trajectory enters a collider.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub collider: ColliderId,
    pub outline: usize,
    pub edge: usize,
    pub time: f32,
}

type IndexEntry = GeomWithData<Rectangle<[f32; 2]>, ColliderId>;

/// The colliders of one world, in a spatial index that does all casts.
#[derive(Default)]
pub struct Level {
    colliders: Slab<Collider>,
    index: RTree<IndexEntry>,
    changed: Vec<Bounds>,
}

impl Level {
    /// Adds a collider that has no shapes yet.
    pub fn add(&mut self) -> ColliderId {
        ColliderId(self.colliders.insert(Collider::default()))
    }

    pub fn remove(&mut self, id: ColliderId) {
        self.set_shapes(id, &[]);
        self.colliders.remove(id.0);
    }

    pub fn set_shapes(&mut self, id: ColliderId, shapes: &[Shape]) {
        self.change(id, |collider| {
            collider.outlines = shape::boundary(shapes).into_iter().map(Outline::new).collect();
            collider.local_bounds =
                collider.outlines.iter().map(Outline::bounds).fold(Bounds::default(), Bounds::union);
        });
    }

    pub fn set_transform(&mut self, id: ColliderId, transform: Affine2) {
        if self.colliders[id.0].transform != transform {
            self.change(id, |collider| (collider.transform, collider.inverse) = (transform, transform.inverse()));
        }
    }

    pub fn set_surface(&mut self, id: ColliderId, surface: Surface) {
        if self.surface(id) != surface {
            self.change(id, |collider| collider.surface = surface);
        }
    }

    pub fn surface(&self, id: ColliderId) -> Surface {
        self.colliders[id.0].surface
    }

    /// The regions that changed since the last call. A route that touches none is still right.
    pub fn take_changes(&mut self) -> std::vec::Drain<'_, Bounds> {
        self.changed.drain(..)
    }

    fn change(&mut self, id: ColliderId, edit: impl FnOnce(&mut Collider)) {
        let collider = &mut self.colliders[id.0];
        let before = collider.world_bounds();
        edit(collider);
        let after = collider.world_bounds();
        self.changed.extend([before, after].into_iter().flatten());

        if collider.indexed.zip(after).is_some_and(|(indexed, after)| indexed.holds(after)) {
            return;
        }
        let entry = |bounds: Bounds| IndexEntry::new(Rectangle::from_aabb(envelope(bounds)), id);
        let has_moved = collider.indexed.is_some_and(|old| self.index.remove(&entry(old)).is_some());
        // What moved once will move again: leave it room to turn without touching the index.
        let room = |bounds: Bounds| if has_moved { 0.25 * (bounds.max - bounds.min).max_element() } else { 0.0 };
        collider.indexed = after.map(|bounds| bounds.grown(room(bounds)));
        if let Some(bounds) = collider.indexed {
            self.index.insert(entry(bounds));
        }
    }

    /// The first entry of `path` into an outline on the layers of `mask`, except `ignored`'s.
    pub(crate) fn cast(
        &self,
        path: &Trajectory,
        times: RangeInclusive<f32>,
        mask: u32,
        ignored: Option<Hit>,
    ) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        for entry in self.index.locate_in_envelope_intersecting(envelope(path.bounds(*times.start(), *times.end()))) {
            let collider = &self.colliders[entry.data.0];
            if collider.surface.layers & mask == 0 {
                continue;
            }
            let local_path = path.transformed(collider.inverse);
            for (index, outline) in collider.outlines.iter().enumerate() {
                if ignored.is_some_and(|hit| (hit.collider, hit.outline) == (entry.data, index)) {
                    continue;
                }
                let end = first.map_or(*times.end(), |hit| hit.time);
                if let Some((time, edge)) = outline.cast(&local_path, *times.start()..=end) {
                    first = Some(Hit { collider: entry.data, outline: index, edge, time });
                }
            }
        }
        first
    }

    pub(crate) fn edge(&self, hit: Hit, way: Way) -> Edge<'_> {
        let collider = &self.colliders[hit.collider.0];
        Edge::new(&collider.outlines[hit.outline], collider.transform, hit.edge, way)
    }
}

impl Collider {
    fn world_bounds(&self) -> Option<Bounds> {
        if self.outlines.is_empty() || !self.transform.is_finite() || !self.inverse.is_finite() {
            return None;
        }
        let bounds = self.local_bounds.transformed(self.transform);
        // The index multiplies widths by heights, which must stay finite.
        Bounds::around([Vec2::splat(-1e9), Vec2::splat(1e9)]).holds(bounds).then_some(bounds)
    }
}

fn envelope(bounds: Bounds) -> AABB<[f32; 2]> {
    AABB::from_corners(bounds.min.to_array(), bounds.max.to_array())
}
