//! How hard the water resists a body in one tick.
//!
//! All of it is taken at the velocity that the body will have after the tick. Taken at the present one, it would throw
//! a light body out of the water. The matrices are masses, in the body's axes, and each can only take energy away.

use glam::Vec3A;

use super::Tuning;
use super::planing::Planing;
use super::wetted::WettedHull;
use crate::Hull;
use crate::spatial::{SpatialMatrix, SpatialVector};

/// Of a blunt body. Half of it acts on the faces in front and half on those behind.
const DRAG_COEFFICIENT: f32 = 1.0;
/// Slow motion is resisted as if it had this Froude number, or it would never quite stop.
const MIN_FROUDE: f32 = 0.05;
/// Of a turbulent boundary layer. Blasius's laminar friction is added to it.
const SKIN_FRICTION: f32 = 0.003;
/// Kinematic, in m²/s.
const VISCOSITY: f32 = 1e-6;
/// The fraction of critical damping that a deep hull loses to the waves it makes. One that skims loses all of it.
const WAVE_DAMPING: f32 = 0.12;

pub(super) struct ImplicitTerms {
    /// The water that moves with the body.
    pub added_mass: SpatialMatrix,
    /// That, and drag, and the change of buoyancy, over one tick.
    pub total: SpatialMatrix,
}

impl ImplicitTerms {
    /// `slip` is the body's velocity through the water.
    pub fn new(
        hull: &Hull,
        wetted: &WettedHull,
        slip: SpatialVector,
        (inverse_mass, gravity): (f32, f32),
        (tuning, planing): (Tuning, Planing),
        dt: f32,
    ) -> Self {
        let (mut added_mass, mut total) = (SpatialMatrix::default(), SpatialMatrix::default());
        if wetted.volume == 0.0 {
            return Self { added_mass, total };
        }
        let (arm, wet_fraction) = (wetted.arm(), wetted.area / hull.area());
        // A face that only touches the water moves less of it than a whole hull would.
        let entrained_depth = hull.entrained_depth * (3.0 * wet_fraction).min(1.0).sqrt();
        added_mass.add_scaled(&wetted.faces, entrained_depth);

        let size = 0.4 * wetted.area.sqrt() + 1e-6;
        let velocity = slip.velocity_at(arm);
        let speed = (velocity.length_squared() + slip.angular.length_squared() * size * size).sqrt()
            + MIN_FROUDE * (gravity * size).max(1e-12).sqrt();
        // The pressure on a face is its normal speed times the whole speed: drag when square on, lift when aslant.
        let pressure = 0.25 * DRAG_COEFFICIENT * tuning.drag * speed * dt;
        // A dry transom is not sucked back.
        let ventilated = (planing.share > 0.0).then(|| wetted.faces.narrowed(planing.heading, 0.5 * planing.share));
        let faces = ventilated.as_ref().unwrap_or(&wetted.faces);
        total = added_mass;
        match hull.plate {
            Some((normal, lead)) => {
                // It acts toward a plate's leading edge, which is what makes a sinking one flutter.
                let ahead = velocity.reject_from_normalized(normal) / speed * lead * wet_fraction.powi(4);
                total.add_scaled(&faces.translated(ahead), pressure);
            }
            None => total.add_scaled(faces, pressure),
        }

        let rubbing = SKIN_FRICTION * speed + 1.33 * (VISCOSITY * speed / size).sqrt();
        let friction = 0.5 * wetted.density() * wetted.area * rubbing * tuning.drag * dt;
        let gravity = gravity * tuning.buoyancy * (1.0 + planing.gain);
        // A small body that hangs from its centre of buoyancy swings faster than the ticks come.
        let swing = wetted.mass * gravity * arm.length() * dt * dt;
        total.add_scaled(&SpatialMatrix::isotropic(friction, friction * size * size + swing).translated(arm), 1.0);

        let stiffness = wetted.density() * wetted.waterplane_area * gravity;
        if stiffness > 0.0 {
            let carried = wetted.density() * wetted.waterplane_area * entrained_depth;
            let heaving = inverse_mass.recip() + carried;
            let damping = WAVE_DAMPING + (1.0 - WAVE_DAMPING) * (carried / heaving).powi(4);
            let lag = 2.0 * damping * (heaving / stiffness).sqrt().min(10.0);
            total.add_scaled(&wetted.waterplane, gravity * dt * (dt + lag));
        }
        Self { added_mass, total }
    }

    /// Adds water that the body carries.
    pub fn load(&mut self, mass: f32, arm: Vec3A) {
        let load = SpatialMatrix::isotropic(mass, 0.0).translated(arm);
        self.added_mass.add_scaled(&load, 1.0);
        self.total.add_scaled(&load, 1.0);
    }
}
