//! Buoyancy in 3D.

mod floater;
mod floating;
mod rest;
mod shapes;
mod solver;
mod volume;
