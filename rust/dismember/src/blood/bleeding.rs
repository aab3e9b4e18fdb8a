//! How an opening bleeds: a splash, then a jet that pulses and weakens, and last a drip.

use std::f32::consts::TAU;

use glam::Vec3;

use super::{Blood, Liquid, Surroundings};

/// The radius of the opening that the figures here are for, in metres.
const PLAIN_RADIUS: f32 = 0.06;
const HEARTBEATS_A_SECOND: f32 = 2.2;
const DRIPS_A_SECOND: f32 = 7.0;
const DRIP_SECONDS: f32 = 12.0;
/// In m/s.
const JET_SPEED: f32 = 3.0;
/// A smaller opening, such as a bullet hole, has no jet.
const MIN_JET_RADIUS: f32 = 0.025;

/// One opening.
pub struct Bleeding {
    /// What comes out.
    pub liquid: Liquid,
    radius: f32,
    jet_seconds: f32,
    age: f32,
    position: Option<Vec3>,
    /// The number of its jet, and how many drops that has had.
    jet: (u32, u32),
}

impl Bleeding {
    /// For an opening of a radius in metres, which spurts for at most `jet_seconds`.
    pub fn new(liquid: Liquid, radius: f32, jet_seconds: f32) -> Self {
        let jet_seconds = if radius < MIN_JET_RADIUS { 0.0 } else { jet_seconds.min(2.5) };
        Self { liquid, radius: radius.clamp(0.005, 1.0), jet_seconds, age: 0.0, position: None, jet: (0, 0) }
    }

    /// Sheds what it loses in `dt` seconds, from where it now is and faces. Returns whether it goes on.
    pub fn step(
        &mut self,
        dt: f32,
        [position, outward]: [Vec3; 2],
        blood: &mut Blood,
        level: &impl Surroundings,
    ) -> bool {
        let (before, size) = (self.position.replace(position), (self.radius / PLAIN_RADIUS).sqrt());
        // A faster move is a teleport.
        let carried = before.map(|before| (position - before) / dt).filter(|it| it.length() < 30.0).unwrap_or_default();
        let drips = ((self.age + dt) * DRIPS_A_SECOND) as u32 > (self.age * DRIPS_A_SECOND) as u32;
        let mut random = blood.random.fork();
        let mut scatter = || Vec3::from_array([(); 3].map(|()| 2.0 * random.f32() - 1.0));
        if level.water_at(position).is_some() {
            if drips || before.is_none() {
                let strength = 1.0 - 0.6 * self.age / DRIP_SECONDS;
                blood.add_cloud(position + scatter() * self.radius, 0.6 * size * strength, self.liquid.color);
            }
        } else if before.is_none() {
            self.jet.0 = blood.random.u32(..);
            for _ in 0..(22.0 * size).min(32.0) as usize {
                let (way, fraction) = (scatter().reject_from_normalized(outward), scatter().x.abs());
                let velocity = (outward * (0.3 + fraction) + 0.9 * way) * 2.2 * size.sqrt();
                blood.shed(
                    position + 0.7 * self.radius * way,
                    velocity,
                    size * (0.0075 - 0.005 * fraction),
                    self.liquid,
                    None,
                );
            }
        } else if self.age < self.jet_seconds {
            let beat = 0.5 + 0.5 * (TAU * HEARTBEATS_A_SECOND * self.age).cos();
            let pressure = (1.0 - self.age / self.jet_seconds).sqrt() * (0.3 + 0.7 * beat);
            let sway = Vec3::new((9.0 * self.age).sin(), (7.0 * self.age).cos(), (11.0 * self.age + 1.0).sin());
            let velocity = carried + (outward + 0.09 * sway + 0.015 * scatter()) * JET_SPEED * size.sqrt() * pressure;
            let radius = size * (0.004 + 0.007 * pressure) * (1.0 + 0.25 * scatter().x);
            self.jet.1 += 1;
            blood.shed(position, velocity, radius, self.liquid, Some(self.jet));
            if beat > 0.6 {
                blood.shed(position, velocity + 0.5 * pressure * scatter(), 0.4 * radius, self.liquid, None);
            }
        } else if drips {
            // It may be pressed into the floor.
            let start =
                position + 0.6 * self.radius * scatter().reject_from_normalized(outward).with_y(0.0) + 0.01 * Vec3::Y;
            blood.shed(start, carried + 0.1 * outward, 0.0085 * size.powf(0.7), self.liquid, None);
        }
        self.age += dt;
        self.age < DRIP_SECONDS
    }
}
