//! Water on small levels, against what geometry and mechanics say of it.

mod lakes;
mod pools;
mod random_levels;
mod streams;
mod world;
