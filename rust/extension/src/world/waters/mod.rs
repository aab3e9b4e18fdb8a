//! All water of one world, whoever owns it: volumes, rivers and the waterfalls' pools. Effects meet here.
//!
//! In 2D it is in the units of [`crate::util::units`].

mod floating;
mod handle;
mod list;
mod local;

pub use floating::{Buoyancy, FloatRequest, Wetness, buoyancy_of, install_buoyancy};
pub use handle::WaterHandle;
pub use list::{WaterEntry, WaterList, WaterOwner, Waters};
pub use local::WaterAtPart;
pub use setpiece_water::Reservoir;
