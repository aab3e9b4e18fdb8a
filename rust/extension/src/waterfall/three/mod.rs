//! Waterfalls in 3D.

mod catcher;
mod drawing;
mod forces;
mod lakes;
mod root;
mod roots;
mod scene;
mod simulation;
