//! Propellers and rudders. All vectors are in the world.

use std::f32::consts::PI;

use glam::Vec3A;

/// The wash reaches this many radii behind a propeller.
const WASH_LENGTH: f32 = 16.0;
/// The force on a flat plate over ½ρAv², for each radian of attack while the flow is attached, and when square on.
const LIFT_SLOPE: f32 = 3.0;
const PLATE_DRAG: f32 = 1.2;
/// The sines of the angles between which a blade stalls: 35° and 55°.
const STALL: [f32; 2] = [0.57, 0.82];

/// The water at a propeller or a blade.
#[derive(Clone, Copy, Debug)]
pub struct LocalWater {
    /// How far the middle of the part is under the surface.
    pub depth: f32,
    /// In kg/m³.
    pub density: f32,
    /// The part's velocity through it.
    pub slip: Vec3A,
}

/// A propeller, as an actuator disc.
#[derive(Clone, Copy, Debug)]
pub struct Propeller {
    /// Its hub.
    pub center: Vec3A,
    /// Its force when it is wholly wet, in newtons.
    pub thrust: Vec3A,
    /// In metres.
    pub radius: f32,
}

/// The jet behind a propeller.
#[derive(Clone, Copy, Debug)]
pub struct Wash {
    /// The propeller, with the thrust that it now has.
    pub source: Propeller,
    /// What the water has gained, in m/s.
    pub velocity: Vec3A,
}

/// A rudder's blade, as a flat plate that is half as high again as it is long.
#[derive(Clone, Copy, Debug)]
pub struct Blade {
    /// Its middle.
    pub center: Vec3A,
    /// A unit vector across it.
    pub normal: Vec3A,
    /// In m².
    pub area: f32,
}

impl Propeller {
    /// The thrust of the part of its disc that is wet, and the jet that by Rankine's momentum theory goes with it.
    pub fn wash(&self, water: LocalWater) -> Wash {
        let level = (water.depth / self.radius).clamp(-1.0, 1.0);
        let wet = 0.5 + (level.asin() + level * (1.0 - level * level).sqrt()) / PI;
        let (ahead, thrust) = self.thrust.normalize_and_length();
        let inflow = water.slip.dot(ahead).max(0.0);
        let jet = (inflow * inflow + 2.0 * thrust / (water.density * PI * self.radius * self.radius)).sqrt();
        let velocity = if wet > 0.0 && thrust > 0.0 { -ahead * (jet - inflow) } else { Vec3A::ZERO };
        Wash { source: Self { thrust: self.thrust * wet, ..*self }, velocity }
    }
}

impl Blade {
    /// The water's force on it over a step of `dt` seconds. `inverse_mass` is how the boat yields to a push along its
    /// normal, so that a large blade on a light boat stops it and does not throw it back.
    pub fn force(&self, water: LocalWater, washes: &[Wash], inverse_mass: f32, dt: f32) -> Vec3A {
        let height = (1.5 * self.area).sqrt();
        let wet = (0.5 + water.depth / height).clamp(0.0, 1.0);
        let force_at = |slip: Vec3A, area: f32| {
            let (across, speed) = (slip.dot(self.normal), slip.length().max(1e-6));
            let attached = 1.0 - ((across.abs() / speed - STALL[0]) / (STALL[1] - STALL[0])).clamp(0.0, 1.0);
            let coefficient =
                PLATE_DRAG + attached * (LIFT_SLOPE * (1.0 - (across / speed).powi(2)).max(0.0).sqrt() - PLATE_DRAG);
            let resistance = 0.5 * water.density * area * wet * coefficient * speed;
            (resistance * across, resistance)
        };
        let (mut free, mut force, mut resistance) = (self.area, 0.0, 0.0);
        let mut add = |(more, stiffness): (f32, f32)| (force, resistance) = (force + more, resistance + stiffness);
        for Wash { source, velocity } in washes {
            let (aft, offset) = (velocity.normalize_or_zero(), self.center - source.center);
            let (behind, aside) = (offset.dot(aft) / source.radius, offset.reject_from_normalized(aft).length());
            if behind > 0.0 && behind < WASH_LENGTH {
                let overlap = (source.radius + height / 2.0 - aside).clamp(0.0, height.min(1.4 * source.radius));
                let area = (self.area * overlap / height * (1.0 - behind / WASH_LENGTH)).min(free);
                free -= area;
                add(force_at(water.slip - *velocity, area));
            }
        }
        add(force_at(water.slip, free));
        -self.normal * force / (1.0 + resistance * inverse_mass * dt)
    }
}
