//! Whether a light or a probe can be seen from a place, by physics rays.

use std::cell::{Cell, RefCell};

use godot::classes::{
    PhysicsBody3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, SphereShape3D, StaticBody3D,
};
use godot::prelude::*;

use crate::util::convert::field;

/// In metres. Rays start so far over the place, which may lie on a floor.
const LIFT: f32 = 0.02;
/// In metres. A character or a rigid body this near the place is the one who asks.
const ASKER_RADIUS: f32 = 0.04;
/// In metres. A lamp's housing is looked for from so far off.
const HOUSING_RADIUS: f32 = 0.5;

/// A light, or one probe of a LightmapGI.
#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    pub node: InstanceId,
    pub probe: usize,
}

/// A body, and one of its shapes.
type ShapeId = (Rid, i32);

/// The small shape round a lamp's bulb, if it has one, and the mask that it was looked for on.
#[derive(Default)]
pub struct Housing(Cell<Option<(u32, Option<ShapeId>)>>);

/// The objects that all queries use in turn.
pub struct Queries {
    ray: Gd<PhysicsRayQueryParameters3D>,
    ball: Gd<PhysicsShapeQueryParameters3D>,
}

/// What can be seen from one place.
pub struct Shadows {
    /// With none, `reached` is all that is known.
    rays: Option<Rays>,
    pub reached: Vec<Target>,
}

struct Rays {
    space: Gd<PhysicsDirectSpaceState3D>,
    ray: Gd<PhysicsRayQueryParameters3D>,
    from: Vector3,
    mask: u32,
}

impl Default for Queries {
    fn default() -> Self {
        let (mut ball, mut shape) = (PhysicsShapeQueryParameters3D::new_gd(), SphereShape3D::new_gd());
        shape.set_radius(ASKER_RADIUS);
        // With physics on its own thread, the radius arrives only once something is read back.
        PhysicsServer3D::singleton().shape_get_data(shape.get_rid());
        ball.set_shape(&shape);
        Self { ray: PhysicsRayQueryParameters3D::new_gd(), ball }
    }
}

impl Shadows {
    pub fn cast(mut space: Gd<PhysicsDirectSpaceState3D>, queries: &Queries, position: Vector3, mask: u32) -> Self {
        let (mut ray, mut ball) = (queries.ray.clone(), queries.ball.clone());
        let from = position + Vector3::UP * LIFT;
        ball.set_transform(Transform3D::new(Basis::IDENTITY, from));
        ball.set_collision_mask(mask);
        let asker = |hit: VarDictionary| {
            let body = field::<Option<Gd<Object>>>(&hit, "collider")?.try_cast::<PhysicsBody3D>().ok()?;
            Some(body.try_cast::<StaticBody3D>().err()?.get_rid())
        };
        ray.set_exclude(&space.intersect_shape(&ball).iter_shared().filter_map(asker).collect());
        ray.set_collision_mask(mask);
        Self { rays: Some(Rays { space, ray, from, mask }), reached: Vec::new() }
    }

    pub fn known(reached: Vec<Target>) -> Self {
        Self { rays: None, reached }
    }

    /// Whether nothing lies between the place and `point`, but for a lamp's own `housing`.
    pub fn reaches(&mut self, target: Target, point: Vector3, housing: Option<&Housing>) -> bool {
        let Some(rays) = &mut self.rays else { return self.reached.contains(&target) };
        let is_reached = rays.first_hit(rays.from, point).is_none_or(|(shape, hit)| {
            hit.distance_to(point) < 2.0 * HOUSING_RADIUS
                && housing.is_some_and(|it| rays.housing(it, point) == Some(shape))
        });
        self.reached.extend(is_reached.then_some(target));
        is_reached
    }
}

impl Rays {
    fn first_hit(&mut self, from: Vector3, to: Vector3) -> Option<(ShapeId, Vector3)> {
        if from.distance_squared_to(to) < 1e-8 {
            return None;
        }
        self.ray.set_from(from);
        self.ray.set_to(to);
        let hit = Some(self.space.intersect_ray(&self.ray)).filter(|hit| !hit.is_empty())?;
        Some(((hit.get("rid")?.try_to().ok()?, field(&hit, "shape")), field(&hit, "position")))
    }

    /// A housing hides its bulb from at least four of six sides. A wall, a door or a room's corner does from three at most.
    fn housing(&mut self, known: &Housing, bulb: Vector3) -> Option<ShapeId> {
        if let Some((_, shape)) = known.0.get().filter(|(mask, _)| *mask == self.mask) {
            return shape;
        }
        let sides = [Vector3::RIGHT, Vector3::UP, Vector3::BACK].into_iter().flat_map(|axis| [axis, -axis]);
        let hits: Vec<ShapeId> =
            sides.filter_map(|side| Some(self.first_hit(bulb + side * HOUSING_RADIUS, bulb)?.0)).collect();
        let shape = hits.iter().copied().find(|shape| hits.iter().filter(|hit| *hit == shape).count() >= 4);
        known.0.set(Some((self.mask, shape)));
        shape
    }
}

/// Physics on its own thread takes rays only during a tick. Places that are asked about at other times are looked at in
/// the next tick, and later queries near them use what was seen.
#[derive(Default)]
pub struct DeferredShadows {
    pub asked: RefCell<Vec<(Vector3, u32)>>,
    seen: RefCell<Vec<Sighting>>,
}

pub struct Sighting {
    pub position: Vector3,
    pub mask: u32,
    pub reached: Vec<Target>,
}

impl DeferredShadows {
    const MAX_PLACES: usize = 512;
    /// In metres. What was seen from one place serves others so near.
    const RADIUS: f32 = 1.0;

    /// With nothing seen near the place yet, all is in shadow.
    pub fn ask(&self, position: Vector3, mask: u32) -> Shadows {
        let mut asked = self.asked.borrow_mut();
        if asked.len() < Self::MAX_PLACES && !asked.contains(&(position, mask)) {
            asked.push((position, mask));
        }
        let (seen, distance) = (self.seen.borrow(), |sighting: &Sighting| sighting.position.distance_to(position));
        let near = seen.iter().filter(|sighting| sighting.mask == mask && distance(sighting) < Self::RADIUS);
        let nearest = near.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        Shadows::known(nearest.map(|sighting| sighting.reached.clone()).unwrap_or_default())
    }

    /// One tick's sightings take the place of older ones near them.
    pub fn remember(&self, new: Vec<Sighting>) {
        let mut seen = self.seen.borrow_mut();
        seen.retain(|old| {
            !new.iter().any(|it| it.mask == old.mask && it.position.distance_to(old.position) < Self::RADIUS)
        });
        seen.extend(new);
        let excess = seen.len().saturating_sub(Self::MAX_PLACES);
        seen.drain(..excess);
    }
}
