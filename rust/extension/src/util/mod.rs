//! Plumbing that knows no effect: handles, connections, reports and conversions.

pub mod background;
pub mod blended_probes;
pub mod cameras;
pub mod connections;
pub mod convert;
pub mod drawn;
pub mod lock;
pub mod meshes;
pub mod monitor;
pub mod nodes;
pub mod probe_light;
pub mod report;
pub mod setters;
pub mod shaders;
pub mod shared;
pub mod units;
