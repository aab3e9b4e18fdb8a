//! Waterfalls in 2D.

mod ballast;
mod catcher;
mod drawing;
mod forces;
pub mod ponds;
mod root;
mod roots;
mod scene;
mod simulation;
