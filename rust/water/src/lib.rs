//! Bodies of water that can be stepped, sampled and disturbed.
//!
//! Units are metres, kilograms and seconds, y points up, and every position is in world space. Water in 2D is a slice
//! of it at z = 0.
//!
//! # Method
//!
//! A [`WaterBody`] has one [`WaterShape`], which says where it lies at rest: a [`Tank`] or a [`River`]. Over that it has
//! any number of [`WaterLayer`]s, whose heights and velocities add up: [`Waves`], [`Wakes`], [`Ripples`] and
//! [`Plunges`]. A new kind of surface implements one of those two traits, and nothing that samples water has to know of
//! it. The [`Ground`] gives wakes a [`Shoreline`] to reflect from, and waves a [`ShoreMap`] to shoal on.
//!
//! A sample is a local, linear model of the water: the tangent plane of the surface, the planes of the sides and the
//! floor nearby, and the water's velocity and acceleration. That is all that a hull or a waterfall needs.
//!
//! A [`WaterSet`] holds the bodies of one world in a bounding volume hierarchy, and tells its subscribers which of them
//! have changed.
//!
//! # Example
//!
//! On deep water, a wave of length λ has a period of √(2πλ/g). Half a period after a crest comes a trough.
//!
//! ```
//! use glam::{Vec2, Vec3A};
//! use setpiece_water::{Tank, WaterBody, Wave, Waves};
//!
//! let mut sea = WaterBody::new(1, Tank::new(Vec3A::ZERO, Vec3A::splat(1000.0)), 1025.0);
//! let swell = Wave { length: 40.0, amplitude: 0.5, direction: Vec2::X, phase: 0.0 };
//! sea.set_layer(Some(Waves::new(&[swell], 1.0, 9.8, 0.0)));
//! assert!((sea.sample(Vec3A::ZERO).height - 0.5).abs() < 1e-3);
//!
//! let period = (std::f32::consts::TAU * 40.0 / 9.8).sqrt();
//! sea.step(period / 2.0);
//! assert!((sea.sample(Vec3A::ZERO).height + 0.5).abs() < 1e-3);
//! ```

#![warn(missing_docs)]

mod activity;
mod body;
mod changes;
mod clock;
mod dry;
mod foam;
mod ground;
mod layers;
mod mesh;
pub mod patterns;
mod sample;
mod sea_state;
mod set;
mod shapes;
mod traits;
mod velocity;
mod volume;
mod wave;
mod wind;
mod worker_pool;

pub use activity::{ActiveSet, Activity};
pub use body::WaterBody;
pub use changes::{Publisher, Subscription};
pub use clock::{SharedTime, WaveClock};
pub use dry::DrySpace;
pub use foam::FoamOffset;
pub use ground::{Ground, GroundPart, GroundShape, ShoreMap, Shoreline};
pub use layers::plunge::{PlungeJet, Plunges};
pub use layers::ripples::Ripples;
pub use layers::shallows::ShoreTerms;
pub use layers::wakes::{Stir, Surroundings, WakeAtlas, Wakes};
pub use layers::waves::Waves;
pub use mesh::SurfaceMesh;
pub use parry3d_f64::bounding_volume::Aabb;
pub use sample::{BoundaryPlanes, Disturbance, HalfSpace, SampleExtent, WaterSample};
pub use sea_state::SeaState;
pub use set::WaterSet;
#[doc(hidden)]
pub use shapes::river::{River, RiverCourse};
pub use shapes::tank::Tank;
pub use traits::{WaterLayer, WaterShape};
pub use velocity::VolumeVelocity;
pub use volume::{MIN_JUMP, Reservoir, Spillway, VolumeMotion, VolumeSettings, WakeSettings};
pub use wave::{MAX_WAVES, Wave};
pub use wind::{MAX_CHOSEN_WAVES, Swell, Wind};
pub use worker_pool::WorkerPool;

/// Tells one [`WaterBody`] from the others, for as long as it exists.
pub type WaterId = u64;
