//! Casts against the parts in one region.

use glam::DVec3;
use smallvec::SmallVec;

use super::{Body, Level, PlacedPart};
use crate::{BodyId, Bounds, SKIN};

/// With more parts than this, it is quicker to ask the index about a smaller region than to sift them.
const MOST_SIFTED: usize = 24;

#[derive(Clone, Copy)]
pub struct Hit {
    pub body: BodyId,
    /// Of the segment.
    pub share: f64,
    pub point: DVec3,
    pub normal: DVec3,
    /// A point on the segment that is clear of the surface.
    pub before: DVec3,
}

pub struct View<'a> {
    pub level: &'a Level,
    mask: u32,
    /// `None` if there are too many to list.
    parts: Option<SmallVec<[(&'a PlacedPart, &'a Body); 8]>>,
}

impl Level {
    pub(crate) fn view(&self, bounds: Bounds, mask: u32) -> View<'_> {
        let everything = View { level: self, mask, parts: None };
        let mut parts = SmallVec::new();
        everything.visit(bounds, |part, body| {
            parts.push((part, body));
            parts.len() <= MOST_SIFTED
        });
        View { parts: (parts.len() <= MOST_SIFTED).then_some(parts), ..everything }
    }

    pub(crate) fn view_all(&self, mask: u32) -> View<'_> {
        View { level: self, mask, parts: None }
    }

    /// Of the parts that water with this mask passes through.
    pub(crate) fn view_outside_mask(&self, bounds: Bounds, mask: u32) -> View<'_> {
        let region = bounds.to_parry();
        let parts = (self.index.intersect_aabb(&region).flat_map(|slot| &self.parts[slot as usize]))
            .map(|part| (part, &self.bodies[part.body]))
            .filter(|(_, body)| body.layers & mask == 0);
        View { level: self, mask: !mask, parts: Some(parts.collect()) }
    }
}

impl<'a> View<'a> {
    /// Stops when `action` returns false.
    #[inline]
    fn visit(&self, bounds: Bounds, mut action: impl FnMut(&'a PlacedPart, &'a Body) -> bool) {
        if let Some(parts) = &self.parts {
            parts.iter().filter(|(part, _)| part.bounds.meets(&bounds)).all(|(part, body)| action(part, body));
            return;
        }
        let (level, region) = (self.level, bounds.to_parry());
        (level.index.intersect_aabb(&region).flat_map(|slot| &level.parts[slot as usize]))
            .map(|part| (part, &level.bodies[part.body]))
            .filter(|(part, body)| body.layers & self.mask != 0 && part.bounds.meets(&bounds))
            .all(|(part, body)| action(part, body));
    }

    pub fn is_empty(&self) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.is_empty())
    }

    pub fn has_waders(&self) -> bool {
        self.parts.as_ref().is_none_or(|parts| parts.iter().any(|(_, body)| body.surface.wades))
    }

    /// The first of the bodies that `is_solid` accepts between two points.
    pub fn cast(&self, from: DVec3, to: DVec3, is_solid: impl Fn(BodyId, &Body) -> bool) -> Option<Hit> {
        self.sweep(from, to, false, is_solid)
    }

    /// With `is_from_past`, `from` is where something was a beat ago, and a body that has moved into its way is hit.
    pub fn sweep(
        &self,
        from: DVec3,
        to: DVec3,
        is_from_past: bool,
        is_solid: impl Fn(BodyId, &Body) -> bool,
    ) -> Option<Hit> {
        if self.is_empty() {
            return None;
        }
        self.level.casts.set(self.level.casts.get() + 1);
        let mut first: Option<(f64, DVec3, DVec3, &PlacedPart)> = None;
        self.visit(Bounds { min: from.min(to), max: from.max(to) }, |part, body| {
            if is_solid(part.body, body) {
                let from = body.motion.filter(|_| is_from_past).map_or(from, |motion| motion.transform_point3(from));
                let local = (part.inverse.transform_point3(from), part.inverse.transform_vector3(to - from));
                let crossing = part.part.shape.cast(local.0, local.1);
                if let Some((share, normal)) = crossing.filter(|new| first.is_none_or(|old| new.0 < old.0)) {
                    first = Some((share, normal, from, part));
                }
            }
            true
        });
        let (share, normal, from, part) = first?;
        let normal = (part.inverse.matrix3.transpose() * normal).try_normalize()?;
        let clear_share = (share - SKIN / normal.dot(from - to).max(1e-12)).max(0.0);
        Some(Hit { body: part.body, share, point: from.lerp(to, share), normal, before: from.lerp(to, clear_share) })
    }

    /// One of the bodies that `is_solid` accepts, which has the point inside it.
    pub fn body_around(&self, point: DVec3, is_solid: impl Fn(BodyId, &Body) -> bool) -> Option<BodyId> {
        let mut found = None;
        self.visit(Bounds { min: point, max: point }, |part, body| {
            let is_inside = is_solid(part.body, body) && part.part.shape.holds(part.inverse.transform_point3(point));
            found = is_inside.then_some(part.body);
            !is_inside
        });
        found
    }
}
