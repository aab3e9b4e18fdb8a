//! The colliders near water, as the physics server has them.
//!
//! Nothing tracks the scene tree. The space is asked what lies in the regions round the water, and what it names is read
//! and then compared with the engine in turn. So what is far away costs nothing, and water meets what physics meets.

mod body;
mod set;
mod shape_cache;
mod space;
mod statics;
mod three;
mod tracker;
mod two;
mod watcher;

pub use set::Change;
pub use space::{Space, flush_scene};
pub use statics::StaticColliders;
pub use three::Space3D;
pub use tracker::Colliders;
pub use two::Space2D;
pub use watcher::ColliderId;
