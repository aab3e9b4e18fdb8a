//! Blood on floors and walls. Drops that land on a splat feed it, so a pool is a splat that has grown.

use std::f32::consts::TAU;

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::{Drop, Landing, Liquid, MAX_SPLATS, Surroundings};

/// A splat's radius over its drop's.
const SPREAD: f32 = 4.2;
const MAX_RADIUS: f32 = 0.7;
/// A surface is a wall if its normal has a lower cosine with up.
const MIN_FLOOR_COSINE: f32 = 0.7;
const MAX_WALL_RADIUS: f32 = 0.14;
/// A splat of up to this radius is not checked against the edges of its surface.
const UNCHECKED_RADIUS: f32 = 0.02;
/// So many of the oldest splats fade, within so many seconds, when the budget is nearly used.
const FADING_SPLATS: usize = 32;
const FADING_SECONDS: f32 = 1.0;

/// A flat patch of blood.
#[derive(Clone, Copy, Debug)]
pub struct Splat {
    /// Its z is the surface's normal. Its y is down a wall, or the way that its drop flew over a floor.
    pub frame: Affine3A,
    /// In metres.
    pub radius: f32,
    /// How much longer than wide it is.
    pub stretch: f32,
    /// Whether it runs down.
    pub is_on_wall: bool,
    /// The seconds since it was made.
    pub age: f32,
    /// The seconds that it has left.
    pub time_left: f32,
    /// A number from 0 to 1, for its shape.
    pub seed: f32,
    /// What it is of.
    pub liquid: Liquid,
    /// The thing that it lies on.
    pub surface: i64,
    /// The radius that it is spreading to.
    target: f32,
    /// The radius up to which its surface is known to be flat, and whether it ends there.
    room: (f32, bool),
}

#[derive(Default)]
pub(super) struct Splats(pub Vec<Splat>);

impl Splats {
    pub fn add(&mut self, drop: &Drop, landing: Landing, gravity: Vec3, seed: f32, level: &mut impl Surroundings) {
        let (Landing { point, normal, surface }, radius) = (landing, SPREAD * drop.radius);
        let takes_it = |splat: &&mut Splat| {
            (splat.surface, splat.liquid.color) == (surface, drop.liquid.color)
                && splat.time_left > FADING_SECONDS
                && normal.dot(splat.frame.z_axis.into()) > 0.9
                && point.distance(splat.frame.translation.into()) < 0.85 * splat.target
        };
        if let Some(splat) = self.0.iter_mut().filter(takes_it).max_by(|a, b| a.target.total_cmp(&b.target)) {
            splat.time_left = drop.liquid.seconds;
            return splat.grow_to(splat.target.hypot(radius), level);
        }
        let down = gravity.normalize_or(Vec3::NEG_Y);
        let (is_on_wall, sliding) =
            (normal.dot(-down) < MIN_FLOOR_COSINE, drop.velocity.reject_from_normalized(normal));
        let along = if is_on_wall { down.reject_from_normalized(normal) } else { sliding };
        let along = along.try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        let mut splat = Splat {
            frame: Affine3A::from_mat3_translation(Mat3::from_cols(along.cross(normal), along, normal), point),
            radius: 0.0,
            // A drop that lands at a slant leaves an ellipse, whose width over its length is the sine of the angle.
            stretch: if is_on_wall {
                1.0
            } else {
                (drop.velocity.length() / drop.velocity.dot(normal).abs().max(1e-3)).clamp(1.0, 2.5)
            },
            is_on_wall,
            age: 0.0,
            time_left: drop.liquid.seconds,
            seed,
            liquid: drop.liquid,
            surface,
            target: 0.0,
            room: (UNCHECKED_RADIUS, false),
        };
        splat.grow_to(radius, level);
        splat.radius = 0.7 * splat.target;
        if self.0.len() == MAX_SPLATS {
            self.0.remove(self.least_missed());
        }
        self.0.push(splat);
    }

    pub fn step(&mut self, dt: f32) {
        let fading = self.0.iter().filter(|splat| splat.time_left <= FADING_SECONDS).count();
        if self.0.len() - fading > MAX_SPLATS - FADING_SPLATS {
            let index = self.least_missed();
            self.0[index].time_left = self.0[index].time_left.min(FADING_SECONDS);
        }
        self.0.retain_mut(|splat| {
            // A wide pool spreads slowly, and becomes round.
            splat.radius += (splat.target - splat.radius) * (dt / (0.05 + 5.0 * splat.radius)).min(1.0);
            splat.stretch = splat.stretch.min(1.0 + 0.03 / splat.radius);
            splat.age += dt;
            splat.time_left -= dt;
            splat.time_left > 0.0
        });
    }

    /// A small, old one that is not yet fading.
    fn least_missed(&self) -> usize {
        let worth =
            |splat: &Splat| if splat.time_left > FADING_SECONDS { splat.target / (1.0 + splat.age) } else { f32::MAX };
        (0..self.0.len()).min_by(|&a, &b| worth(&self.0[a]).total_cmp(&worth(&self.0[b]))).unwrap_or(0)
    }
}

impl Splat {
    /// It stops short of an edge, a step or a hump.
    fn grow_to(&mut self, radius: f32, level: &mut impl Surroundings) {
        let radius = radius.min(if self.is_on_wall { MAX_WALL_RADIUS } else { MAX_RADIUS });
        if radius > self.room.0 && !self.room.1 {
            let (tried, normal) = (1.3 * radius, Vec3::from(self.frame.z_axis));
            let is_held = |ray: usize| {
                let point = self.frame.transform_point3((Vec2::from_angle(TAU * ray as f32 / 6.0) * tried).extend(0.0));
                let slack = normal * (0.004 + 0.06 * tried);
                level.cast([point + slack, point - slack], self.liquid.mask).is_some()
            };
            self.room = if (0..6).all(is_held) { (tried, false) } else { (self.room.0, true) };
        }
        self.target = radius.min(self.room.0);
    }
}
