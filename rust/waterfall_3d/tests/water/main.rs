//! Water on small levels, against what geometry and mechanics say of it.

mod closed_forms;
mod ground;
mod lakes;
mod origin;
mod pools;
mod random_levels;
mod streams;
mod world;
