//! What a prop's piece needs in each tick: to float, and under Godot Physics to stay above the ground and come to rest.

use std::cell::RefCell;

use glam::Vec3;
use godot::classes::RigidBody3D;
use godot::prelude::*;
use setpiece_dismember::Sweep;
use setpiece_physics::RestTest;

use crate::dismember::physics::{Obstacles, is_godot_physics};
use crate::dismember::ticks::Subscription;
use crate::util::convert::ToGlam;
use crate::util::nodes::Handle;
use crate::world::World;
use crate::world::bodies::sleep;
use crate::world::schedule::{Stage, Time};
use crate::world::waters::{FloatRequest, Wetness};

/// A body that has moved this much farther than its speed explains was put there, in metres.
const MAX_DRIFT: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Needs {
    /// What it floats by, unless it has a floater or is not to float.
    pub density: Option<f32>,
    /// A point inside its shapes, in its own space, unless it is the user's body, whose motion is left alone.
    pub core: Option<Vec3>,
    /// No part of it is farther from its origin.
    pub reach: f32,
}

#[derive(Default)]
struct Motion {
    floating: Option<(Option<InstanceId>, FloatRequest)>,
    /// With the core's position and the body's speed in the last tick.
    sweep: Option<(Sweep, Vec3, f32)>,
    rest: RestTest,
}

/// Looks after a body until that is dropped.
pub fn follow(body: &Gd<RigidBody3D>, needs: Needs) -> Option<Subscription> {
    let needs = Needs { core: needs.core.filter(|_| is_godot_physics()), ..needs };
    let (handle, motion) = (Handle::new(body), RefCell::new(Motion::default()));
    let tick = move |_, time| match handle.get().filter(|body| body.is_inside_tree()) {
        Some(body) => motion.borrow_mut().tick(&body, needs, time),
        None => drop(motion.take()),
    };
    (needs.density.is_some() || needs.core.is_some()).then(|| Subscription::new(&[Stage::Advance], tick))?
}

impl Motion {
    fn tick(&mut self, body: &Gd<RigidBody3D>, Needs { density, core, reach }: Needs, time: Time) {
        if body.is_sleeping() && self.floating.is_some() == density.is_some() {
            return self.rest.reset();
        }
        let mut transforms = [body.get_global_transform().to_glam()];
        let world = World::id_of(body);
        self.floating.take_if(|(old, _)| *old != world);
        let wetness = density.map(|density| {
            let request =
                || FloatRequest::new(Handle::new(body).upcast(), std::slice::from_ref(body), Some(density), reach);
            self.floating.get_or_insert_with(|| (world, request())).1.update(transforms[0].translation)
        });
        let Some(core) = core.filter(|_| time.dt > 0.0 && !body.is_freeze_enabled() && body.can_process()) else {
            return self.sweep = None;
        };
        let (position, speed) = (transforms[0].transform_point3(core), body.get_linear_velocity().length());
        self.sweep
            .take_if(|(_, last, old)| last.distance(position) > 2.0 * old.max(speed) * time.dt as f32 + MAX_DRIFT);
        let mut sweep = self.sweep.take().map_or_else(|| Sweep::of_body(transforms[0], core, reach), |it| it.0);
        if let Some(mut obstacles) = sweep.is_due(&transforms).then(|| Obstacles::new(vec![body.clone()])).flatten() {
            sweep.run(&mut transforms, &mut obstacles, time.dt as f32);
        }
        self.sweep = Some((sweep, transforms[0].transform_point3(core), speed));
        if wetness != Some(Wetness::Dry) || !body.is_able_to_sleep() {
            self.rest.reset();
        } else if self.rest.update(&transforms, false, time.tick(), || speed) {
            sleep::set_group_asleep(std::iter::once(body.clone()));
        }
    }
}
