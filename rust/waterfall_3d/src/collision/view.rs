//! Casts against the parts in one region.

use glam::DVec3;
use smallvec::SmallVec;

use super::ray::RayIntersection;
use super::{CollisionBody, CollisionWorld, PartInstance};
use crate::{Aabb, BodyId, BoundingVolume, SKIN};

/// With more parts than this, it is quicker to ask the index about a smaller region than to sift them.
const MAX_SIFTED: usize = 24;
/// In metres. Two terrains that are this near above each other are one.
const MAX_TERRAIN_GAP: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct RayHit {
    pub body: BodyId,
    /// Of the segment.
    pub time_of_impact: f64,
    pub point: DVec3,
    pub normal: DVec3,
    /// A point on the segment that is clear of the surface.
    pub before: DVec3,
}

pub struct WorldQuery<'a> {
    pub world: &'a CollisionWorld,
    mask: u32,
    /// `None` if there are too many to list.
    parts: Option<SmallVec<[(&'a PartInstance, &'a CollisionBody); 8]>>,
}

impl CollisionWorld {
    pub(crate) fn view(&self, bounds: Aabb, mask: u32) -> WorldQuery<'_> {
        let everything = WorldQuery { world: self, mask, parts: None };
        let mut parts = SmallVec::new();
        everything.visit(bounds, |part, body| {
            parts.push((part, body));
            parts.len() <= MAX_SIFTED
        });
        WorldQuery { parts: (parts.len() <= MAX_SIFTED).then_some(parts), ..everything }
    }

    pub(crate) fn view_all(&self, mask: u32) -> WorldQuery<'_> {
        WorldQuery { world: self, mask, parts: None }
    }

    /// Of the parts that water with this mask passes through.
    pub(crate) fn view_outside_mask(&self, bounds: Aabb, mask: u32) -> WorldQuery<'_> {
        let region = bounds;
        let parts = (self.index.intersect_aabb(&region).flat_map(|slot| &self.parts[slot as usize]))
            .map(|part| (part, &self.bodies[part.body]))
            .filter(|(_, body)| body.layers & mask == 0);
        WorldQuery { world: self, mask: !mask, parts: Some(parts.collect()) }
    }
}

impl<'a> WorldQuery<'a> {
    /// Stops when `action` returns false.
    #[inline]
    fn visit(&self, bounds: Aabb, mut action: impl FnMut(&'a PartInstance, &'a CollisionBody) -> bool) {
        if let Some(parts) = &self.parts {
            parts.iter().filter(|(part, _)| part.bounds.intersects(&bounds)).all(|(part, body)| action(part, body));
            return;
        }
        let (world, region) = (self.world, bounds);
        (world.index.intersect_aabb(&region).flat_map(|slot| &world.parts[slot as usize]))
            .map(|part| (part, &world.bodies[part.body]))
            .filter(|(part, body)| body.layers & self.mask != 0 && part.bounds.intersects(&bounds))
            .all(|(part, body)| action(part, body));
    }

    pub fn is_empty(&self) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.is_empty())
    }

    /// Whether all that does not wade in it is upright height fields.
    pub fn is_terrain(&self) -> bool {
        let is_upright = |part: &PartInstance| part.inverse.matrix3.y_axis.with_y(0.0) == DVec3::ZERO;
        let is_plain = |(part, body): &(&PartInstance, &CollisionBody)| {
            body.surface.wades || (part.part.shape.is_heightfield() && is_upright(part))
        };
        self.parts.as_ref().is_some_and(|parts| parts.iter().all(is_plain))
    }

    pub fn has_waders(&self) -> bool {
        self.parts.as_ref().is_none_or(|parts| parts.iter().any(|(_, body)| body.surface.wades))
    }

    /// The first of the bodies that `is_solid` accepts between two points.
    pub fn cast(&self, from: DVec3, to: DVec3, is_solid: impl Fn(BodyId, &CollisionBody) -> bool) -> Option<RayHit> {
        self.sweep(from, to, false, is_solid)
    }

    /// With `is_from_past`, `from` is where something was a step ago, and a body that has moved into its way is hit.
    pub fn sweep(
        &self,
        from: DVec3,
        to: DVec3,
        is_from_past: bool,
        is_solid: impl Fn(BodyId, &CollisionBody) -> bool,
    ) -> Option<RayHit> {
        if self.is_empty() {
            return None;
        }
        self.world.casts.set(self.world.casts.get() + 1);
        let mut first: Option<(f64, DVec3, DVec3, &PartInstance)> = None;
        self.visit(Aabb { mins: from.min(to), maxs: from.max(to) }, |part, body| {
            if is_solid(part.body, body) {
                let from = body.motion.filter(|_| is_from_past).map_or(from, |motion| motion.transform_point3(from));
                let local = (part.inverse.transform_point3(from), part.inverse.transform_vector3(to - from));
                let crossing = part.part.shape.cast(local.0, local.1);
                if let Some(RayIntersection { time_of_impact, normal }) = crossing
                    && first.is_none_or(|old| time_of_impact < old.0)
                    && !self.is_overruled(part, from.lerp(to, time_of_impact))
                {
                    first = Some((time_of_impact, normal, from, part));
                }
            }
            true
        });
        let (time_of_impact, normal, from, part) = first?;
        let normal = (part.inverse.matrix3.transpose() * normal).try_normalize()?;
        let clear_time = (time_of_impact - SKIN / normal.dot(from - to).max(1e-12)).max(0.0);
        Some(RayHit {
            body: part.body,
            time_of_impact,
            point: from.lerp(to, time_of_impact),
            normal,
            before: from.lerp(to, clear_time),
        })
    }

    /// Whether a point on a part is on a second copy of a terrain.
    fn is_overruled(&self, part: &PartInstance, point: DVec3) -> bool {
        let terrains = &self.world.terrains;
        if terrains.is_empty() || !part.part.shape.is_heightfield() || terrains.contains(&part.body) {
            return false;
        }
        let (reach, everything) = (DVec3::Y * MAX_TERRAIN_GAP, self.world.view_all(u32::MAX));
        everything.cast(point + reach, point - reach, |id, _| terrains.contains(&id)).is_some()
    }

    /// One of the bodies that `is_solid` accepts, which has the point inside it.
    pub fn body_containing(&self, point: DVec3, is_solid: impl Fn(BodyId, &CollisionBody) -> bool) -> Option<BodyId> {
        let mut found = None;
        self.visit(Aabb { mins: point, maxs: point }, |part, body| {
            let is_inside =
                is_solid(part.body, body) && part.part.shape.contains_local_point(part.inverse.transform_point3(point));
            found = is_inside.then_some(part.body);
            !is_inside
        });
        found
    }
}
