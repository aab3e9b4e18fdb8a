//! The force of the water on a body, for one tick.
//!
//! Drag, and the change of buoyancy with draft, are taken at the velocity that the body will have
//! after the tick. Taken at the present one, they would throw a light body out of the water.

use glam::{DMat3, DVec3};

use crate::spatial::Resistance;
use crate::{Spatial, Wetting};

/// Of a blunt body. Half of it acts on the faces in front and half on those behind.
const DRAG_COEFFICIENT: f64 = 1.0;
/// Slow motion is resisted as if it had this Froude number, or it would never quite stop.
const SLOWEST_FROUDE: f64 = 0.1;
/// The share of pressure drag that also acts along the faces, so that a ball stops spinning.
const SKIN_FRICTION: f64 = 0.02;
/// The share of critical damping that bobbing loses to the waves it makes.
const WAVE_DAMPING: f64 = 0.2;

/// A rigid body at the start of a tick, in world axes.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub velocity: Spatial,
    pub inverse_mass: f64,
    pub inverse_inertia: DMat3,
    pub gravity: DVec3,
    /// What contacts, joints and scripts added to its velocity in the last tick. They are taken to
    /// do so again, so that a body that is held still gets its full buoyancy and no drag.
    pub outside_kick: Spatial,
}

impl Body {
    /// Its velocity after `force` and gravity have acted for `seconds`, and nothing else.
    pub fn velocity_after(&self, force: Spatial, seconds: f64) -> Spatial {
        let acceleration = Spatial {
            linear: force.linear * self.inverse_mass + self.gravity,
            angular: self.inverse_inertia * force.angular,
        };
        self.velocity + acceleration * seconds
    }
}

/// The force and torque to apply for the next `seconds`. Zero when dry, and always finite.
pub fn push(body: &Body, wetting: &Wetting, seconds: f64) -> Spatial {
    if wetting.displaced_mass <= 0.0 {
        return Spatial::default();
    }
    let density = wetting.displaced_mass / wetting.volume;
    let gravity = body.gravity.length();
    let buoyancy = Spatial::at(wetting.arm(), -body.gravity * wetting.displaced_mass);
    let current = Spatial { linear: wetting.momentum / wetting.displaced_mass, angular: DVec3::ZERO };
    let unresisted = body.velocity_after(buoyancy, seconds) + body.outside_kick - current;

    let stiffness = wetting.waterplane * (density * gravity);
    let heave_frequency = (stiffness.linear.y_axis.y * body.inverse_mass).max(1e-6).sqrt();
    let at_waterline = stiffness * (seconds + 2.0 * WAVE_DAMPING / heave_frequency);

    let size = wetting.area.sqrt() / 2.0;
    let friction =
        Resistance { linear: DMat3::IDENTITY, coupling: DMat3::ZERO, angular: DMat3::IDENTITY * (size * size) };
    let drag_area = wetting.faces + friction * (SKIN_FRICTION * wetting.area);
    let slowest = SLOWEST_FROUDE * (gravity * size).sqrt();
    // The root mean square speed of the faces through the water. A cube shows a third of its area.
    let speed_of = |motion: Spatial| (3.0 * motion.dot(drag_area.apply(motion)) / wetting.area).max(0.0).sqrt();

    // Drag grows with the speed that it is about to decide. The geometric mean of a guess and its
    // result is exact where drag dominates, and converges fast where it does not.
    let mut speed = speed_of(unresisted);
    let mut force = buoyancy;
    for _ in 0..3 {
        let resistance = at_waterline + drag_area * (0.25 * DRAG_COEFFICIENT * density * (speed + slowest));
        let motion = (resistance * seconds).solve(body.inverse_mass, body.inverse_inertia, unresisted);
        force = buoyancy - resistance.apply(motion);
        speed = (speed * speed_of(motion)).sqrt();
    }
    if force.is_finite() { force } else { Spatial::default() }
}
