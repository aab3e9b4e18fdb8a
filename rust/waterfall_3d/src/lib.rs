//! Water that falls, runs and stands on 3D colliders.
//!
//! Units are metres and seconds, and y points up. A [`CollisionWorld`] holds the colliders. A [`FlowNetwork`] holds the
//! emitters, and the water that they have poured over those colliders.
//!
//! # Method
//!
//! Every [`FIXED_DT`], an emitter sends out a row of parcels, and each row becomes what the row behind it is after one
//! step: a parabola through the air, or a run along a surface, found by casting segments. A parcel keeps its volume,
//! so volume is conserved; see [`VolumeBalance`]. A row is stepped only if the row behind it or a collider near it has
//! changed, so steady water casts nothing.
//!
//! Parcels that land on gentle ground join a field: a shallow-water grid on the CPU, in tiles that exist only where it
//! is wet and sleep while they are steady. Its ground is found by the same casts, a cell ahead of the water. At a brink
//! it leaves as parcels again (Chentanez and Müller, 2010). On a body that can move, parcels run on, and where they
//! circle they become a level pool. A full pool, or a full [`Lake`], spills on as a new stream.
//!
//! # Example
//!
//! A level sheet of speed *v* lands *v* √(2*h* / *g*) away, on a floor that is *h* below it.
//!
//! ```
//! use glam::{DAffine3, DVec3};
//! use setpiece_waterfall_3d::{CollisionWorld, EmitterSettings, FlowNetwork, FlowSettings, Part, Shape};
//!
//! let mut world = CollisionWorld::default();
//! let floor = world.add_body(DAffine3::from_translation(DVec3::new(0.0, -5.4, 0.0)));
//! let shape = Shape::cuboid(DVec3::new(20.0, 1.0, 20.0)).unwrap();
//! world.set_parts(floor, &[Part { shape, transform: DAffine3::IDENTITY }]);
//!
//! let mut water = FlowNetwork::default();
//! let settings = FlowSettings {
//!     strands: 12,
//!     mask: 1,
//!     catch_all: false,
//!     gravity: 9.8,
//!     run_speed: 1.5,
//!     reach: 60.0,
//!     density: 1000.0,
//!     cell_size: 0.0,
//! };
//! let (origin, span, velocity) = (DVec3::ZERO, DVec3::X, DVec3::new(0.0, 0.0, 2.0));
//! let emitter = water.add_emitter(EmitterSettings { origin, span, velocity, flow: 0.1, settings });
//! for _ in 0..120 {
//!     water.step(&mut world, 1.0 / 60.0);
//! }
//!
//! let range = 2.0 * (2.0 * 4.9 / 9.8_f64).sqrt();
//! assert!((water.falls_of(emitter)[0].to.z - range).abs() < 0.01);
//! ```

#![warn(missing_docs)]

mod aabb;
mod basin;
mod collision;
mod draw_list;
mod emitter;
mod field;
mod lagoons;
mod lake;
mod outlet;
mod patch;
mod plunge;
mod pool;
mod probe;
mod sleep;
mod stream;
mod water;

pub use aabb::AabbExt;
pub use collision::{CollisionWorld, Part, Shape, is_usable_transform};
pub use draw_list::{CrossSection, DrawVisitor, Ribbon, Splash, Strand};
pub use emitter::{EmitterSettings, FlowSettings};
pub use field::{Displacer, FieldShape, MAX_CELLS};
pub use lake::{Lake, Rim};
pub use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
pub use patch::{Patch, PatchShape, PatchStore, PatchWater};
pub use plunge::{EasedPlunges, Plunge, add_plunge};
pub use setpiece_waterfall::{BodyId, EmitterId, Limits, Loss, LossCause, LossSite, SurfaceProperties, VolumeBalance};
pub use stream::{FallReport, JetImpact, MAX_SPEED};
pub use water::pools::{FieldInfo, PoolInfo};
pub use water::saved_pool::SavedPool;
pub use water::scripts::Sounding;
pub use water::{FlowNetwork, MAX_DT, Wetness};

/// The seconds in which each parcel takes one step.
pub const FIXED_DT: f64 = setpiece_shaders::FIXED_DT;
/// Streams take turns, so that each tick does a part of a step's work.
pub const TIME_SLICES: usize = 4;
/// The layer in which water is drawn once it has long looked the same. Other water is drawn in that of its time slice.
pub const SLEEPING_LAYER: usize = TIME_SLICES;
/// How many layers the water is drawn in.
pub const DRAW_LAYERS: usize = TIME_SLICES + 1;
/// How far above a surface the water on it is kept. It also passes over steps as low as this.
const SKIN: f64 = 0.02;
