//! Hulls, and the forces that water gives them.
//!
//! Units are metres, kilograms and seconds, and y points up. A 2D body is a prism of unit depth along z.
//!
//! # Method
//!
//! [`Solid`]s are joined once into a [`Hull`]: one closed surface, with a lid over each [`Hold`] of an open boat. Each
//! tick a [`BuoyantBody`] clips its hull by the surface and the sides of each [`WaterBody`](setpiece_water::WaterBody)
//! near it. By the divergence theorem, a sum over the wet triangles gives the submerged volume V and its centre, where
//! the buoyancy ρV(a − g) acts; a is the water's own acceleration.
//!
//! The same sum gives added mass, drag and the waterplane's stiffness as 6 × 6 matrices. They are solved implicitly,
//! at the velocity that the body will have after the tick, so a very light body is as stable as a heavy one.
//!
//! # Example
//!
//! By Archimedes' principle, a cube of 2 m that is half under fresh water is lifted by the weight of 4 m³.
//!
//! ```
//! use std::sync::Arc;
//!
//! use glam::{DVec3, Vec3A};
//! use setpiece_buoyancy::{BuoyantBody, Dimensions, Hull, Solid};
//! use setpiece_water::{Tank, WaterBody};
//!
//! let waters = [WaterBody::new(1, Tank::new(Vec3A::ZERO, Vec3A::splat(100.0)), 1000.0)];
//! let mut cube = BuoyantBody::default();
//! cube.set_hull(Arc::new(Hull::new(vec![Solid::cuboid(DVec3::splat(2.0))], Dimensions::Three)));
//! cube.state.inverse_mass = 1.0 / 4000.0;
//! cube.state.gravity = Vec3A::NEG_Y * 9.8;
//! cube.waters.push(0);
//!
//! cube.step(&waters, 1.0 / 60.0);
//! assert!((cube.result.buoyancy.y - 1000.0 * 4.0 * 9.8).abs() < 1.0);
//! ```

#![warn(missing_docs)]

mod body;
mod contacts;
mod debug_draw;
mod drive;
mod equilibrium;
mod exclusion;
mod hull;
mod spatial;
mod splash;
mod sprays;
mod stirring;
mod submersion;
mod visible_hold;

pub use body::{BuoyancyResult, BuoyantBody, Flooding, Load, RigidBodyState, Tuning};
pub use contacts::{ContactEvent, WaterContacts};
pub use debug_draw::DebugDraw;
pub use drive::{Blade, LocalWater, Propeller, Wash};
pub use equilibrium::{EquilibriumPreview, SWIMMER};
pub use exclusion::WaterExclusion;
pub use hull::{Dimensions, Hold, Hull, Solid, Waterline};
pub use spatial::SpatialVector;
pub use splash::{Splash, SplashDetector};
pub use sprays::Sprays;
pub use stirring::Stirrer;
pub use visible_hold::VisibleHold;

/// Three corners, counter-clockwise when seen from outside.
pub type Triangle = [glam::DVec3; 3];
