//! Waterfalls. Those in 3D are in `three`, which shares the styles, the catchers' rules and the way of drawing.

mod audit;
mod ballast;
mod catcher;
mod catchers;
mod drawing;
mod forces;
pub mod ponds;
mod presets;
mod records;
mod root;
mod roots;
mod scene;
mod solver;
mod style;
mod three;
mod waking;
