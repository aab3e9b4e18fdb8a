//! Expected values are closed forms, published coefficients, or the results of a search by brute force.

mod bodies;
mod clock;
mod ground;
mod mesh;
mod set;
mod volumes;
mod wakes;
mod waves;

use glam::Vec3A;
use setpiece_water::{Tank, WaterBody};

const GRAVITY: f32 = 9.8;

fn sea() -> WaterBody {
    WaterBody::new(0, Tank::new(Vec3A::ZERO, Vec3A::splat(1e5)), 1000.0)
}

#[track_caller]
fn assert_within(actual: f32, expected: f32, fraction: f32) {
    assert!((actual / expected - 1.0).abs() <= fraction, "{actual} is not within {fraction} of {expected}");
}
