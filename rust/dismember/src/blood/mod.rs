//! Blood that has left a body: drops in flight, the splats and pools that they make, and clouds in water.
//! It is all in world space, and each kind has a budget.

mod bleeding;
mod splats;

use glam::{Affine3A, Vec3};

pub use bleeding::Bleeding;
pub use splats::Splat;
use splats::Splats;

/// The most drops in flight. No more are shed until some have landed.
pub const MAX_DROPS: usize = 384;
/// The most splats. The oldest fade early.
pub const MAX_SPLATS: usize = 256;
/// The most clouds.
pub const MAX_CLOUDS: usize = 48;
/// The life of a cloud, in seconds.
pub const CLOUD_SECONDS: f32 = 9.0;
/// A drop casts one ray for so many seconds of its flight.
const CAST_SECONDS: f32 = 0.08;
const MAX_FLIGHT_SECONDS: f32 = 3.0;

/// Blood or oil.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Liquid {
    /// In linear light.
    pub color: Vec3,
    /// How long a splat lasts.
    pub seconds: f32,
    /// The physics layers that it lands on.
    pub mask: u32,
}

/// Where a ray meets the level.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    /// The point.
    pub point: Vec3,
    /// The surface's unit normal.
    pub normal: Vec3,
    /// A number for the thing that was hit.
    pub surface: i64,
}

/// What blood meets.
pub trait Surroundings {
    /// The first surface on these layers between two points.
    fn cast(&mut self, ray: [Vec3; 2], mask: u32) -> Option<Landing>;

    /// The velocity of the water at a point. `None` in the air.
    fn water_at(&self, point: Vec3) -> Option<Vec3>;
}

/// A drop in flight.
#[derive(Clone, Copy, Debug)]
pub struct Drop {
    /// Where it is.
    pub position: Vec3,
    /// In m/s.
    pub velocity: Vec3,
    /// In metres.
    pub radius: f32,
    /// What it is of.
    pub liquid: Liquid,
    /// The number of its jet and its place in that, if it is part of one.
    pub jet: Option<(u32, u32)>,
    /// The seconds since it was shed.
    pub age: f32,
    /// The age up to which its path has been looked at, and what it meets then.
    clear_until: f32,
    landing: Option<Landing>,
}

/// Blood that spreads in water.
#[derive(Clone, Copy, Debug)]
pub struct Cloud {
    /// Its middle.
    pub position: Vec3,
    /// The radius that it spreads to.
    pub radius: f32,
    /// In seconds.
    pub age: f32,
    /// In linear light.
    pub color: Vec3,
    /// A number from 0 to 1, for its shape.
    pub seed: f32,
}

/// All the blood in one level.
pub struct Blood {
    /// In the order in which they were shed.
    pub drops: Vec<Drop>,
    /// Oldest first.
    pub clouds: Vec<Cloud>,
    splats: Splats,
    random: fastrand::Rng,
}

impl Default for Blood {
    fn default() -> Self {
        Self { drops: Vec::new(), clouds: Vec::new(), splats: Splats::default(), random: fastrand::Rng::with_seed(1) }
    }
}

impl Blood {
    /// Oldest first.
    pub fn splats(&self) -> &[Splat] {
        &self.splats.0
    }

    /// Whether it has all gone.
    pub fn is_empty(&self) -> bool {
        self.drops.is_empty() && self.clouds.is_empty() && self.splats.0.is_empty()
    }

    /// Removes all of the colours that a test accepts.
    pub fn remove(&mut self, is_removed: impl Fn(Vec3) -> bool) {
        self.drops.retain(|drop| !is_removed(drop.liquid.color));
        self.clouds.retain(|cloud| !is_removed(cloud.color));
        self.splats.0.retain(|splat| !is_removed(splat.liquid.color));
    }

    /// Moves the splats on a surface along with it, or with `None` removes them.
    pub fn move_surface(&mut self, surface: i64, motion: Option<Affine3A>) {
        self.splats.0.retain(|splat| splat.surface != surface || motion.is_some());
        for (splat, motion) in
            self.splats.0.iter_mut().filter(|it| it.surface == surface).zip(motion.into_iter().cycle())
        {
            splat.frame = crate::rigid(motion * splat.frame);
        }
    }

    /// Moves it all on by `dt` seconds.
    pub fn step(&mut self, dt: f32, gravity: Vec3, level: &mut impl Surroundings) {
        let mut drops = std::mem::take(&mut self.drops);
        drops.retain_mut(|drop| {
            if drop.landing.is_none() && drop.age + dt > drop.clear_until {
                let time = CAST_SECONDS.max(dt);
                let end = drop.position + (drop.velocity + gravity * time / 2.0) * time;
                // The chord lies under the arc, so the next ray starts a little back.
                let start = drop.position - drop.velocity * dt.min(drop.age);
                drop.landing = level.cast([start, end], drop.liquid.mask);
                let fraction =
                    drop.landing.map_or(1.0, |it| it.point.distance(drop.position) / end.distance(drop.position));
                drop.clear_until = drop.age + time * fraction.min(1.0);
                if level.water_at(drop.position).is_some() {
                    self.add_cloud(drop.position, 30.0 * drop.radius, drop.liquid.color);
                    return false;
                }
            }
            drop.position += (drop.velocity + gravity * dt / 2.0) * dt;
            drop.velocity += gravity * dt;
            drop.age += dt;
            let Some(landing) = drop.landing.filter(|_| drop.age >= drop.clear_until) else {
                return drop.age < MAX_FLIGHT_SECONDS;
            };
            match level.water_at(landing.point + 0.02 * landing.normal) {
                Some(_) => self.add_cloud(landing.point + 0.02 * landing.normal, 30.0 * drop.radius, drop.liquid.color),
                None => self.splats.add(drop, landing, gravity, self.random.f32(), level),
            }
            false
        });
        self.drops = drops;
        self.splats.step(dt);
        self.clouds.retain_mut(|cloud| {
            cloud.position += level.water_at(cloud.position).unwrap_or_default() * dt;
            cloud.age += dt;
            cloud.age < CLOUD_SECONDS
        });
    }

    fn shed(&mut self, position: Vec3, velocity: Vec3, radius: f32, liquid: Liquid, jet: Option<(u32, u32)>) {
        if self.drops.len() < MAX_DROPS && position.is_finite() && velocity.is_finite() {
            self.drops.push(Drop {
                position,
                velocity,
                radius,
                liquid,
                jet,
                age: 0.0,
                clear_until: 0.0,
                landing: None,
            });
        }
    }

    /// A fresh cloud nearby takes it in.
    fn add_cloud(&mut self, position: Vec3, radius: f32, color: Vec3) {
        let is_near = |cloud: &&mut Cloud| cloud.age < 0.7 && cloud.position.distance(position) < 0.5 * cloud.radius;
        if let Some(cloud) = self.clouds.iter_mut().find(is_near) {
            cloud.radius = cloud.radius.max(radius);
        } else if self.clouds.len() < MAX_CLOUDS {
            self.clouds.push(Cloud { position, radius, age: 0.0, color, seed: self.random.f32() });
        }
    }
}
