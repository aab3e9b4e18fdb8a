//! Standing water that is kept while its emitter is out of the world.

use glam::{DAffine3, DVec3};

use crate::field::Column;
use crate::pool::Pool;
use crate::{Aabb, AabbExt, BodyId};

/// The water of a pool or of a tile, from which [`crate::FlowNetwork::restore`] makes it again.
#[derive(Clone, Debug)]
pub struct SavedPool {
    /// The body that was under it. It comes back on whichever is under it then.
    pub holder: BodyId,
    /// The region whose colliders it needs.
    pub bounds: Aabb,
    pub(super) columns: Vec<Column>,
    /// Copies of it have the same number, and only one of them comes back.
    pub(super) number: usize,
}

impl SavedPool {
    pub(super) fn of(pool: &Pool) -> Self {
        let column = Column { foot: pool.hollow.basin.bottom(), volume: pool.volume, velocity: DVec3::ZERO };
        Self { holder: pool.holder, bounds: pool.bounds(), columns: vec![column], number: usize::MAX }
    }

    /// The same water after its holder has made this move.
    pub fn transformed(&self, motion: DAffine3) -> Self {
        let moved = |column: &Column| Column {
            foot: motion.transform_point3(column.foot),
            velocity: motion.transform_vector3(column.velocity),
            ..*column
        };
        let (columns, bounds) = (self.columns.iter().map(moved).collect(), self.bounds.transform_by_affine(&motion));
        Self { columns, bounds, ..*self }
    }
}
