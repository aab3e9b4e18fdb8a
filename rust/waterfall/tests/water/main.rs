//! Expected values are closed forms: free fall, areas of polygons, and the balance of volume.

mod falls;
mod films;
mod pools;
mod random_levels;
mod steadiness;
mod world;
