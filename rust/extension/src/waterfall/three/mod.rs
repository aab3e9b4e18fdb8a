//! Waterfalls in 3D.

mod catcher;
mod drawing;
mod ground;
mod lakes;
mod pools;
mod root;
mod scene;
mod simulation;
