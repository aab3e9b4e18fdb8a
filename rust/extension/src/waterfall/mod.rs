//! 2D waterfalls.

mod ballast;
mod catcher;
mod drawing;
mod forces;
pub mod ponds;
mod presets;
mod root;
mod roots;
mod scene;
mod solver;
mod style;
mod wetting;
