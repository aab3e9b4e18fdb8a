//! Notices when a body breaks the surface, and when it ploughs through it.

use glam::Vec3A;
use setpiece_water::{Disturbance, Wakes};

use crate::{BuoyantBody, Dimensions};

/// A slower entry, in m/s, makes no splash.
const MIN_SPLASH_SPEED: f32 = 0.8;
/// A slower body leaves no wake.
const MIN_WAKE_SPEED: f32 = 0.9;
const SECONDS_BETWEEN_SPLASHES: f32 = 0.4;

/// A body's entry into the water, its exit, or one stretch of its wake.
#[derive(Clone, Copy, Debug)]
pub struct Splash {
    /// Its middle, near the surface.
    pub position: Vec3A,
    /// About half the body's width.
    pub radius: f32,
    /// For a wake, how far the bow is ahead of the middle.
    pub ahead: f32,
    /// The body's velocity through the water.
    pub velocity: Vec3A,
    /// Whether the body runs along the surface, and does not cross it.
    pub is_wake: bool,
}

/// Follows one body from step to step.
#[derive(Debug, Default)]
pub struct SplashDetector {
    /// `None` until the first tick, so that what starts afloat does not splash.
    was_at_surface: Option<bool>,
    was_wet: bool,
    last_rise: f32,
    /// The seconds until it may splash again.
    cooldown: f32,
    /// How far it has gone since its last wake.
    travel: f32,
}

impl Splash {
    /// The push that it gives the surface: down under a body that falls in, and up before a bow.
    pub fn disturbance(&self, strength: f32) -> Disturbance {
        let run = self.velocity.with_y(0.0);
        let speed = if self.is_wake { -0.15 * run.length() } else { -0.4 * self.velocity.y };
        Disturbance {
            position: self.position + run.normalize_or_zero() * self.ahead,
            radius: self.radius,
            // A pebble makes no higher wave than it is large.
            speed: speed.clamp(-8.0 * self.radius, 8.0 * self.radius) * strength,
        }
    }

    /// Sends out rings from where a body has broken the surface, and leaves a patch of foam.
    pub fn ring(&self, body: u64, wakes: &mut Wakes) {
        let whole = self.disturbance(wakes.strength);
        wakes.push(body, &Disturbance { radius: 1.3 * whole.radius, ..whole });
        wakes.push(body, &Disturbance { radius: 0.6 * whole.radius, speed: 0.6 * whole.speed, ..whole });
        let strength = (self.velocity.length() / 6.0).min(1.0);
        wakes.whiten(body, self.position, self.radius * (1.2 + strength), 1.4 * strength);
    }
}

impl SplashDetector {
    /// Counts a tick in which the body is nowhere near water, and so is not stepped.
    pub fn stay_dry(&mut self) {
        *self = Self { was_at_surface: Some(false), ..Self::default() };
    }

    /// Looks at a body that has just taken a step of `dt` seconds, at that `velocity`.
    #[inline]
    pub fn update(&mut self, body: &BuoyantBody, velocity: Vec3A, dt: f32) -> Option<Splash> {
        let result = &body.result;
        let mut velocity = velocity - result.flow.linear;
        let last_rise = std::mem::replace(&mut self.last_rise, velocity.y);
        let is_wet = !result.waters.is_empty();
        // A small, fast body goes from dry to submerged in one tick.
        let is_at_surface = result.waterplane_area > 0.0 || (is_wet && !self.was_wet);
        let is_new = self.was_at_surface.replace(is_at_surface) == Some(false);
        self.was_wet = is_wet;
        self.cooldown -= dt;
        if !is_at_surface {
            return None;
        }

        let hull = body.hull();
        let half_width = || 1.5 * hull.volume() / hull.area() + 0.25 * hull.radius();
        let position = result.center_of_buoyancy.midpoint(body.center());
        // A light body is slowed before it is wet.
        velocity.y = if last_rise.abs() > velocity.y.abs() { last_rise } else { velocity.y };
        if is_new && velocity.y.abs() > MIN_SPLASH_SPEED && self.cooldown <= 0.0 {
            self.cooldown = SECONDS_BETWEEN_SPLASHES;
            return Some(Splash { position, radius: half_width(), ahead: 0.0, velocity, is_wake: false });
        }
        let speed = velocity.with_y(0.0).length();
        self.travel = if speed > MIN_WAKE_SPEED { self.travel + speed * dt } else { 0.0 };
        if self.travel == 0.0 || self.travel <= half_width().min(0.2 * speed).max(0.08 * speed) {
            return None;
        }
        self.travel = 0.0;
        let heading = velocity.with_y(0.0) / speed;
        let half = |direction: Vec3A| hull.width(body.state.pose.matrix3.transpose() * direction) / 2.0;
        // A 2D hull has no beam.
        let radius = if hull.dimensions() == Dimensions::Two { half_width() } else { half(heading.cross(Vec3A::Y)) };
        Some(Splash { position, radius, ahead: half(heading), velocity, is_wake: true })
    }
}
