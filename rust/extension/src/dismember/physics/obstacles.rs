//! Asks the physics space for the floors and walls in a body's way.

use std::cell::OnceCell;

use glam::{Affine3A, Vec3};
use godot::classes::rigid_body_3d::FreezeMode;
use godot::classes::{
    CharacterBody3D, PhysicalBone3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
    PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D, RigidBody3D, SoftBody3D,
};
use godot::prelude::*;
use setpiece_dismember::{ContactMaterial, SupportShape, SurfaceHit, SweepScene, SweptBody};

use super::parts::is_godot_physics;
use crate::dismember::shapes;
use crate::util::convert::{ToEngine, ToGlam, field};

/// In metres. Godot Physics misses small triangles with a shorter ray.
const MIN_RAY_LENGTH: f32 = 0.25;
/// Godot Physics can miss with a ray along the edge of a triangle or cell, so a second is cast this far beside it.
const SKEW: Vec3 = Vec3::new(0.0007, 0.0011, 0.0017);
/// A ray reaches this much past its end, in metres, so that the next one does not start on a surface.
const OVERLAP: f32 = 0.001;
/// The most colliders that one query passes over.
const MAX_SKIPPED: usize = 16;
/// A body is tried against a surface from this far off, in metres.
const RUN_UP: f32 = 0.02;
/// A body that ends farther than this from where it was sent has touched something, in metres.
const MIN_DEFLECTION: f32 = 1e-5;

/// A ragdoll's bodies, and the space that they are in. For use in a physics tick only.
pub struct Obstacles {
    bodies: Vec<Gd<RigidBody3D>>,
    /// Each body's shapes, once they have been asked for.
    shapes: Vec<OnceCell<Vec<SupportShape>>>,
    space: Gd<PhysicsDirectSpaceState3D>,
    ray: Gd<PhysicsRayQueryParameters3D>,
    /// The ragdoll's own bodies.
    own: Array<Rid>,
}

impl SweepScene for Obstacles {
    fn extent(&self, swept: &SweptBody, direction: Vec3) -> f32 {
        let local = swept.transform.matrix3.transpose() * direction;
        let shapes = self.shapes[swept.index].get_or_init(|| shapes::of_body(&self.bodies[swept.index]).collect());
        shapes.iter().map(|shape| shape.support(local) - swept.core.dot(local)).fold(0.0, f32::max)
    }

    fn velocity(&self, index: usize) -> Vec3 {
        self.bodies[index].get_linear_velocity().to_glam()
    }

    fn set_velocity(&mut self, index: usize, velocity: Vec3) {
        self.bodies[index].set_linear_velocity(velocity.to_engine());
    }

    fn set_transform(&mut self, swept: &SweptBody) {
        self.bodies[swept.index].set_global_transform(swept.transform.to_engine());
    }

    fn material(&self, index: usize) -> ContactMaterial {
        let material = self.bodies[index].get_physics_material_override();
        material
            .map(|it| ContactMaterial { friction: it.get_friction(), restitution: it.get_bounce() })
            .unwrap_or_default()
    }

    fn gravity(&self) -> f32 {
        self.bodies[0].get_gravity().length()
    }

    fn cast(&mut self, swept: &SweptBody, mut from: Vec3, to: Vec3, mut dt: f32) -> Option<SurfaceHit> {
        self.ray.set_collision_mask(self.bodies[swept.index].get_collision_mask());
        let mut skipped: Vec<Rid> = Vec::new();
        let mut found = None;
        while skipped.len() < MAX_SKIPPED {
            let mut hit = self.first_hit(from, to);
            if hit.is_none() && is_godot_physics() {
                // That ray may start behind a surface that the body is in front of.
                let is_ahead = |hit: &VarDictionary| {
                    (field::<Vector3>(hit, "position") - from.to_engine()).dot(field(hit, "normal")) <= 0.0
                };
                hit = self.first_hit(from + SKEW, to + SKEW).filter(is_ahead);
            }
            let Some(hit) = hit else { break };
            let Some(collider) = hit.get("rid").and_then(|rid| rid.try_to::<Rid>().ok()) else { break };
            let [point, normal] = ["position", "normal"].map(|key| field::<Vector3>(&hit, key).to_glam());
            let is_usable =
                normal.is_normalized() && field::<Option<Gd<Object>>>(&hit, "collider").is_none_or(is_fixed);
            match (is_usable && self.collides(swept, collider, point, normal)).then(|| velocity_at(collider, point)) {
                Some(velocity) if velocity.dot(normal).abs() * dt > OVERLAP => {
                    from += velocity * dt;
                    dt = 0.0;
                }
                Some(velocity) => {
                    found = Some(SurfaceHit { point, normal, velocity });
                    break;
                }
                None => {
                    skipped.push(collider);
                    self.ray.set_exclude(&self.own.iter_shared().chain(skipped.iter().copied()).collect());
                }
            }
        }
        if !skipped.is_empty() {
            self.ray.set_exclude(&self.own);
        }
        found
    }
}

impl Obstacles {
    /// `None` if they are in no world.
    pub fn new(bodies: Vec<Gd<RigidBody3D>>) -> Option<Self> {
        let space = bodies.first().filter(|first| first.is_inside_tree())?.get_world_3d()?.get_direct_space_state()?;
        let own: Array<Rid> = bodies.iter().map(|body| body.get_rid()).collect();
        let mut ray = PhysicsRayQueryParameters3D::new_gd();
        ray.set_exclude(&own);
        Some(Self { shapes: vec![OnceCell::new(); bodies.len()], bodies, space, ray, own })
    }

    /// What the engine tells of the first collider between two points.
    fn first_hit(&mut self, from: Vec3, to: Vec3) -> Option<VarDictionary> {
        self.ray.set_from(from.to_engine());
        // A hit costs far more than a miss, so the ray is no longer than it has to be.
        let beyond = if is_godot_physics() { MIN_RAY_LENGTH } else { 10.0 * OVERLAP };
        self.ray.set_to((to + (to - from).try_normalize()? * beyond).to_engine());
        let hit = Some(self.space.intersect_ray(&self.ray)).filter(|hit| !hit.is_empty())?;
        let point = hit.get("position")?.try_to::<Vector3>().ok()?.to_glam();
        (point.distance(from) <= from.distance(to) + OVERLAP).then_some(hit)
    }

    /// Whether the body collides with a collider at all. The engine judges exceptions and disabled shapes here,
    /// since listing a body's exceptions logs an error for each one that was freed.
    fn collides(&self, swept: &SweptBody, collider: Rid, point: Vec3, normal: Vec3) -> bool {
        // Godot Physics overlooks a mesh that a body starts in, as it may in a corner, so points nearby are tried too.
        let (u, v) = normal.any_orthonormal_pair();
        let nearby = [u, -u, v, -v].into_iter().map(|way| point + 2.0 * way * (self.extent(swept, -way) + RUN_UP));
        self.bodies[swept.index].can_process()
            && [point].into_iter().chain(nearby).any(|point| self.is_stopped_at(swept, collider, point, normal))
    }

    /// Tests a motion of the body into a point on a collider.
    fn is_stopped_at(&self, swept: &SweptBody, collider: Rid, point: Vec3, normal: Vec3) -> bool {
        let distance = self.extent(swept, -normal) + RUN_UP;
        let start = Affine3A::from_translation(point + normal * distance - swept.position()) * swept.transform;
        let approach = -normal * (distance + RUN_UP);
        let mut motion = PhysicsTestMotionParameters3D::new_gd();
        motion.set_from(start.to_engine());
        motion.set_motion(approach.to_engine());
        motion.set_recovery_as_collision_enabled(true);
        let result = PhysicsTestMotionResult3D::new_gd();
        let mut excluded = self.own.duplicate_shallow();
        for _ in 0..MAX_SKIPPED {
            motion.set_exclude_bodies(&excluded);
            if !PhysicsServer3D::singleton()
                .body_test_motion_ex(self.bodies[swept.index].get_rid(), &motion)
                .result(&result)
                .done()
            {
                // In a corner or a heap, the engine may deflect the body and report no collision.
                return !result.get_travel().to_glam().abs_diff_eq(approach, MIN_DEFLECTION);
            } else if result.get_collider_rid() == collider {
                return true;
            }
            excluded.push(result.get_collider_rid());
        }
        // In so great a heap it is safer to stop.
        true
    }
}

/// The velocity of a global point on a collider.
fn velocity_at(collider: Rid, point: Vec3) -> Vec3 {
    let Some(state) = PhysicsServer3D::singleton().body_get_direct_state(collider) else { return Vec3::ZERO };
    state.get_velocity_at_local_position(point.to_engine() - state.get_transform().origin).to_glam()
}

/// Whether a collider is part of the level, and no character or loose body.
pub fn is_fixed(collider: Gd<Object>) -> bool {
    match_class! { collider,
        body @ RigidBody3D => body.is_freeze_enabled() && body.get_freeze_mode() == FreezeMode::STATIC,
        _ @ CharacterBody3D => false,
        _ @ PhysicalBone3D => false,
        _ @ SoftBody3D => false,
        _ => true,
    }
}
