//! The water volumes of a 3D world, as the solver's lakes.

use glam::{DVec3, Vec3Swizzles};
use setpiece_shaders::MAX_PLUNGES;
use setpiece_water::WaterBody;
use setpiece_waterfall_3d::{Aabb, CollisionWorld, FlowNetwork, Lake, Rim};

use crate::waterfall::lakes::{LakeNetwork, LakeTracker};
use crate::world::waters::Reservoir;

struct StillWater(WaterBody);

impl Lake for StillWater {
    fn bounds(&self) -> Aabb {
        self.0.aabb()
    }

    fn surface_over(&self, point: DVec3) -> Option<f64> {
        let point = point.as_vec3a();
        self.0.surrounds(point).then(|| self.0.sample(point).height.into())
    }
}

impl LakeNetwork for (&mut FlowNetwork, &mut CollisionWorld) {
    fn set_lake(&mut self, key: u64, still: WaterBody, reservoir: Option<Reservoir>) {
        let rim = reservoir.map(|Reservoir { tank, spillway, .. }| Rim {
            center: tank.center.as_dvec3(),
            heading: tank.heading.extend(0.0).xzy().as_dvec3(),
            size: tank.size.xz().as_dvec2(),
            depth: tank.size.y.into(),
            spillway: spillway.map(|spillway| (spillway.point.as_dvec3(), spillway.direction.as_dvec3())),
        });
        self.0.set_lake(key, Box::new(StillWater(still)), rim, self.1);
    }

    fn remove_lake(&mut self, key: u64) {
        self.0.remove_lake(key, self.1);
    }

    fn take_gain(&mut self, key: u64) -> f64 {
        self.0.take_gain(key)
    }

    fn set_room(&mut self, key: u64, room: f64) {
        self.0.set_room(key, room);
    }
}

/// Moves the volumes' foam and currents toward those of the falls that now enter them.
pub fn stir(lakes: &mut LakeTracker, water: &FlowNetwork, dt: f64) {
    lakes.stir(water.revision(), MAX_PLUNGES, dt, |plunges| {
        water.entered_lakes().for_each(|key| _ = plunges.entry(key).or_default());
        plunges.iter_mut().for_each(|(&key, plunges)| plunges.goals = water.plunges(key));
    });
}
