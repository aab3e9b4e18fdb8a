//! Routes falling water over 2D outlines.
//!
//! Units are pixels and seconds, and y points down, as in Godot. A [`Level`] holds the colliders;
//! [`Route::trace`] follows the water of one [`Source`] through it.

mod bounds;
mod landing;
mod level;
mod outline;
mod route;
mod run;
mod shape;
mod trajectory;

pub use bounds::Bounds;
pub use level::{ColliderId, Level, Surface};
pub use route::{Fall, MOST_FALLS, Route, Source, Stream, StreamPoint, film_thickness};
pub use shape::Shape;
pub use trajectory::Trajectory;
