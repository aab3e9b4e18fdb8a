//! Light that is stored only where it is: a lamp's, and what a door changes of any state's.

mod format;
mod local_probes;
mod texels;
mod tiles;

pub use format::{FormatError, MAX_ORDER, Patch, SparseBake, SparseMesh, SparseTerm, Switch};
pub use local_probes::LocalProbes;
pub use texels::{Atlas, BakedAtlas};
pub use tiles::{Owners, TiledLight, inclusion_factors};
