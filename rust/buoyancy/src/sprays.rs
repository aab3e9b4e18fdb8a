//! The spray that bodies throw up.

use glam::{Vec3A, Vec4};
use setpiece_shaders::{MAX_SPRAYS, VECTORS_PER_SPRAY};

use crate::Splash;

const MAX_SPRAY_SPEED: f32 = 14.0;

#[derive(Clone, Copy)]
struct Spray {
    splash: Splash,
    flow: Vec3A,
    made_at: f64,
    /// The speed at which its fastest drops rise.
    speed: f32,
}

/// The sprays that are in the air over some water.
#[derive(Default)]
pub struct Sprays {
    /// The oldest first.
    live: Vec<Spray>,
}

impl Sprays {
    /// A height that no drop reaches, in metres.
    pub const MAX_HEIGHT: f32 = 12.0;

    /// Adds a splash that is made at `seconds`, in water that has that `flow`.
    pub fn add(&mut self, splash: &Splash, flow: Vec3A, seconds: f64) {
        let Splash { velocity, radius, is_wake, .. } = *splash;
        let speed = match is_wake {
            // A bow's sheet rises about as high as the hull is wide, unless the bow slams.
            true => (0.6 * velocity.length() - 0.8).min(1.5 + 1.6 * radius.sqrt()) - 1.5 * velocity.y.min(0.0),
            false => velocity.length() * (0.6 + 0.35 * radius.min(1.0)),
        };
        self.forget_landed(seconds);
        // In a crowd, a bow's spray is not worth one that vanishes in mid-air.
        if speed <= 0.0 || (is_wake && self.live.len() == MAX_SPRAYS) {
            return;
        }
        self.live.drain(..(self.live.len() + 1).saturating_sub(MAX_SPRAYS));
        self.live.push(Spray { splash: *splash, flow, made_at: seconds, speed: speed.min(MAX_SPRAY_SPEED) });
    }

    /// Moves them all, with water that was teleported.
    pub fn translate(&mut self, shift: Vec3A) {
        self.live.iter_mut().for_each(|spray| spray.splash.position += shift);
    }

    /// Forgets those that have landed by `seconds`. Each of the rest gives its position and radius; its velocity and
    /// age; and its seed, whether it is a bow's, and how far ahead that is.
    pub fn update(&mut self, seconds: f64) -> Vec<Vec4> {
        self.forget_landed(seconds);
        let describe = |spray: &Spray| -> [Vec4; VECTORS_PER_SPRAY] {
            let Splash { position, radius, ahead, velocity, is_wake } = spray.splash;
            // The seed must not change as the spray drifts.
            let seed = (velocity.x + 7.0 * velocity.y + 13.0 * position.z + 3.0 * position.x).abs().fract() * 1000.0;
            let age = ((seconds - spray.made_at) as f32).max(0.0);
            [
                (position + spray.flow * age).extend(radius),
                Vec4::new(velocity.x, spray.speed, velocity.z, age),
                Vec4::new(seed, f32::from(is_wake), ahead, 0.0),
            ]
        };
        self.live.iter().rev().flat_map(describe).collect()
    }

    /// A clock that was set back would show them again, so those go too.
    fn forget_landed(&mut self, seconds: f64) {
        self.live.retain(|spray| (-0.5..0.25 * spray.speed + 0.3).contains(&((seconds - spray.made_at) as f32)));
    }
}
