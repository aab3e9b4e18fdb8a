//! Water that falls, runs and pools over 2D outlines.
//!
//! Units are pixels and seconds, y points down, as in Godot, and a volume is an area. A [`Level`] holds the
//! colliders. [`Water`] holds what [`Source`]s have poured over it, as falls, films and pools that hand volume to
//! each other once a tick.

mod bounds;
mod course;
mod fall;
mod film;
mod index;
mod landing;
mod level;
mod losses;
mod picture;
mod pool;
mod source;
mod trajectory;
mod water;

pub use bounds::Bounds;
pub use level::{BodyId, Level, Part, PartId, Shape, Streamer, Surface, is_usable_place};
pub use losses::{Cause, Loss, Losses, Site};
pub use picture::{End, FallPiece, FilmPiece, Painter, PoolPiece, Splash};
pub use source::{Source, SourceId, is_usable_origin};
pub use trajectory::Trajectory;
pub use water::{FallReport, Ledger, MOST_PIECES, Pond, Push, Water, Wetness};
