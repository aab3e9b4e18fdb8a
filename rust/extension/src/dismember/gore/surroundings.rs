//! The colliders and the water that blood meets.

use std::rc::Rc;

use glam::Vec3;
use godot::classes::{PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;
use setpiece_dismember::blood::{Landing, Surroundings};

use crate::dismember::physics::PART;
use crate::util::convert::{ToEngine, ToGlam, field};
use crate::world::waters::Waters;

/// A ray passes through at most so many characters and limbs.
const MAX_PASSED: usize = 6;

pub(super) struct Level {
    space: Gd<PhysicsDirectSpaceState3D>,
    query: Gd<PhysicsRayQueryParameters3D>,
    passed: Array<Rid>,
    waters: Option<Rc<Waters>>,
}

impl Level {
    /// For one physics tick.
    pub fn new(space: Gd<PhysicsDirectSpaceState3D>, waters: Option<Rc<Waters>>) -> Self {
        Self { space, query: PhysicsRayQueryParameters3D::new_gd(), passed: Array::new(), waters }
    }
}

impl Surroundings for Level {
    /// The shapes of characters and limbs are not where their skin is, so blood passes through them.
    fn cast(&mut self, [from, to]: [Vec3; 2], mask: u32) -> Option<Landing> {
        self.query.set_from(from.to_engine());
        self.query.set_to(to.to_engine());
        self.query.set_collision_mask(mask);
        for _ in 0..MAX_PASSED {
            let hit = Some(self.space.intersect_ray(&self.query)).filter(|hit| !hit.is_empty())?;
            let collider = hit.get("collider").and_then(|collider| collider.try_to::<Gd<Node3D>>().ok());
            if collider
                .as_ref()
                .is_some_and(|it| it.has_meta(PART) || it.is_class("CharacterBody3D") || it.is_class("PhysicalBone3D"))
            {
                self.passed.push(hit.get("rid")?.try_to::<Rid>().ok()?);
                self.query.set_exclude(&self.passed);
                continue;
            }
            let normal = field::<Vector3>(&hit, "normal").to_glam().try_normalize()?;
            let (point, surface) =
                (field::<Vector3>(&hit, "position").to_glam(), collider.map_or(0, |it| it.instance_id().to_i64()));
            return Some(Landing { point, normal: -normal * normal.dot(to - from).signum(), surface });
        }
        None
    }

    fn water_at(&self, point: Vec3) -> Option<Vec3> {
        let waters = self.waters.as_ref()?.lock();
        let mut near = waters.near(point.into(), 0.0).into_iter().filter_map(|slot| Some(waters.at(slot)?.0));
        near.find(|water| water.contains_point(point.into())).map(|water| water.current_at(point.into()).into())
    }
}
