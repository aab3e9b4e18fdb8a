//! 2D waterfalls.

mod batch;
mod catcher;
mod colliders;
mod instances;
mod root;
mod shapes;
mod solver;
mod style;
mod watcher;
