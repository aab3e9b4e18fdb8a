//! Keeps a staggering character off walls, ledges and other characters, and looks round one that gets up.

use glam::Vec3;
use godot::classes::{CharacterBody3D, PhysicsRayQueryParameters3D, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::Balance;

use super::ground;
use super::obstacles::is_fixed;
use crate::util::convert::{ToEngine, ToGlam, field};

/// How far the knees are under the hips, as a fraction of the character's size.
const KNEE_DEPTH: f32 = 0.22;

/// Casts rays round a character. For use in a physics tick only.
#[derive(Clone, Copy, Default)]
pub struct Footing {
    pub mask: u32,
    /// Where the animation has the hips, in the skeleton's space.
    pub hips: Vec3,
    /// The character's size, in metres.
    pub size: f32,
}

impl Footing {
    /// The point and the normal of the first floor, wall or loose thing on a ray.
    pub fn cast(&self, skeleton: &Gd<Skeleton3D>, ray: [Vec3; 2]) -> Option<[Vec3; 2]> {
        self.cast_for(skeleton, ray, |it| ground::is_support(it, skeleton))
    }

    pub fn restrain(&self, skeleton: &Gd<Skeleton3D>, balance: &mut Balance) -> Option<()> {
        let (to_world, clearance) = (skeleton.get_global_transform().to_glam(), 0.1 * self.size);
        let [offset, goal, up] =
            [balance.offset(), balance.capture_point(), balance.up()].map(|it| to_world.transform_vector3(it));
        let (hips, way) =
            (to_world.transform_point3(self.hips), Some(goal - offset).filter(|it| it.length() > 0.01)?.normalize());
        let mut stop = |normal: Vec3, room: f32| {
            let normal = to_world.inverse().transform_vector3(normal);
            balance.stop_at(normal, room.max(0.0) * normal.length());
        };
        let is_in_way = |collider: Gd<Object>| match collider.clone().try_cast::<CharacterBody3D>() {
            Ok(other) => !other.is_ancestor_of(skeleton),
            Err(_) => is_fixed(collider),
        };
        for from in [hips, hips - up.normalize() * KNEE_DEPTH * self.size] {
            let met = self.cast_for(skeleton, [from, from + goal + way * 2.0 * clearance], is_in_way);
            if let Some([point, normal]) = met.filter(|met| from == hips || met[1].dot(up.normalize()) < 0.5) {
                stop(normal, (from - point).dot(normal) - clearance);
            }
        }
        let has_ground = |from: Vec3| self.cast(skeleton, [from, from - up.normalize() * 0.8 * self.size]).is_some();
        if !has_ground(hips + offset + way * clearance) && has_ground(hips) {
            stop(-way, offset.dot(way));
        }
        Some(())
    }

    fn cast_for(
        &self,
        skeleton: &Gd<Skeleton3D>,
        ray: [Vec3; 2],
        is_met: impl Fn(Gd<Object>) -> bool,
    ) -> Option<[Vec3; 2]> {
        let [from, to] = Some(ray).filter(|ray| ray[0].is_finite() && ray[1].is_finite())?.map(ToEngine::to_engine);
        let mut ray = PhysicsRayQueryParameters3D::create(from, to)?;
        ray.set_collision_mask(self.mask);
        let hit = ground::first_met(skeleton, ray, is_met)?;
        Some(["position", "normal"].map(|key| field::<Vector3>(&hit, key).to_glam()))
    }
}
