//! A vehicle's wheels in water. They are no shapes, so its hull knows nothing of them.

use glam::{Vec2, Vec3A, Vec3Swizzles};
use godot::classes::VehicleWheel3D;
use godot::prelude::*;
use setpiece_buoyancy::Splash;
use setpiece_physics::{BodyState, Wrench};
use setpiece_water::Stir;
use setpiece_waterfall_3d::Displacer;

use crate::util::nodes::{self, Handle};
use crate::util::units::to_vec3a;
use crate::world::bodies::BodyHandle;
use crate::world::waters::Waters;

/// A tyre's width, in radii, and its drag coefficient.
const WIDTH: f32 = 0.7;
const DRAG_COEFFICIENT: f32 = 0.8;
/// A wheel throws spray once in so many ticks, if it runs faster than this, in m/s.
const TICKS_BETWEEN_SPRAYS: u64 = 10;
const MIN_SPEED: f32 = 0.5;

/// Gives each wet wheel of a vehicle its drag, its bow wave and its spray.
pub fn ford(vehicle: Handle<Node>, drag_scale: f32, waters: &Waters, tick: setpiece_physics::Tick) {
    let Some((node, body)) = vehicle.get().and_then(|node| Some((node.clone(), BodyHandle::new(&node)?))) else {
        return;
    };
    let Some(pose) = body.pose().filter(|pose| !pose.is_sleeping) else { return };
    let mut state = BodyState { pose: pose.pose, ..BodyState::default() };
    let (is_dynamic, mut wrench) = (body.read(&mut state), Wrench::default());
    let describe = |wheel: &Gd<VehicleWheel3D>| {
        (Handle::new(wheel).key(), to_vec3a(wheel.get_global_position()), wheel.get_radius())
    };
    let wheels: Vec<_> = nodes::children(&node).iter().map(describe).filter(|wheel| wheel.2 > 0.0).collect();
    for (turn, &(id, hub, radius)) in (0..).zip(&wheels) {
        let Some(water) = waters.at_part((vehicle, pose.layers), hub, radius, state.velocity_at(hub)) else { continue };
        let (wet, slip) = ((water.local.depth + radius).min(2.0 * radius), water.local.slip.with_y(0.0));
        let (heading, speed) = slip.xz().normalize_and_length();
        let (surface, half_size) = (hub + Vec3A::Y * water.local.depth, Vec2::new(0.8, WIDTH / 2.0) * radius);
        let resistance = 0.5 * water.local.density * DRAG_COEFFICIENT * drag_scale * WIDTH * radius * wet * speed;
        let resistance = resistance / (1.0 + 4.0 * resistance * state.inverse_mass * tick.dt * wheels.len() as f32);
        wrench += state.force_at(-slip * resistance, hub - Vec3A::Y * (radius - wet / 2.0));
        if speed < MIN_SPEED || water.local.depth > radius {
            continue;
        }
        if water.is_pool {
            let (center, velocity) = ((surface - Vec3A::Y * wet / 2.0).as_dvec3(), state.velocity_at(hub).as_dvec3());
            let half_axes = [heading * half_size.x, heading.perp() * half_size.y];
            let volume = f64::from(4.0 * half_size.element_product() * wet);
            waters.displaced.lock().push((water.id, Displacer { id, center, half_axes, volume, velocity }));
        }
        let (source, center, travel, foam) = (vehicle.key(), hub.xz(), slip.xz() * tick.dt, (speed / 4.0).min(1.0));
        let stir = Stir {
            source,
            center,
            heading,
            half_size,
            draft: wet,
            travel,
            speed,
            strength: 1.0,
            foam,
            ..Stir::default()
        };
        water.owner.edit_wakes(&mut |wakes| wakes.stir(&mut [stir]));
        if (tick.index + 3 * turn).is_multiple_of(TICKS_BETWEEN_SPRAYS) {
            let splash =
                Splash { position: surface, radius: 0.6 * radius, ahead: half_size.x, velocity: slip, is_wake: true };
            water.owner.splash(vehicle, &splash);
        }
    }
    if is_dynamic && wrench != Wrench::default() && (wrench.force + wrench.torque).is_finite() {
        body.apply(wrench);
    }
}
