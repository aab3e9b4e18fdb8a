//! A cell of a field: its address, its sides and its shape.

use glam::{IVec2, Vec2};

use super::kernel::{SIDE, STRIDE};
use crate::BodyId;

pub type TileId = usize;

/// One of the four sides of a cell: west, east, south or north.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Way(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellId {
    pub tile: TileId,
    /// Its place in the tile's planes.
    pub index: usize,
}

/// How far a cell reaches on each side, in cells. It ends early or late at a wall or a brink.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    pub extents: [f32; 4],
    /// How much each extent grows for each cell to the side.
    pub tilts: [f32; 4],
}

/// A span of a column that water has come to, or next to.
#[derive(Clone, Copy)]
pub struct Cell {
    /// The height of the solid floor. The state's floor is higher where other water lies on it.
    pub ground: f32,
    pub ceiling: f32,
    pub body: BodyId,
    pub outline: Outline,
    /// The open share of each side that is an ordinary face of the grid.
    pub shares: [f32; 4],
    /// The height up to which its sides are known.
    pub scanned_to: Option<f32>,
    /// The level to which it stays full when no more water comes.
    pub spill: f32,
}

impl Way {
    pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    pub fn slot(self) -> usize {
        self.0.into()
    }

    pub fn axis(self) -> usize {
        self.slot() / 2
    }

    /// 1 toward east and north, and -1 otherwise.
    pub fn sign(self) -> f32 {
        f32::from(self.0 % 2) * 2.0 - 1.0
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn offset(self) -> IVec2 {
        [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y][self.slot()]
    }

    /// The index of the face on this side of a cell.
    pub fn face(self, index: usize) -> usize {
        index + [0, 1, 0, STRIDE][self.slot()]
    }
}

impl Default for Outline {
    fn default() -> Self {
        Self { extents: [0.5; 4], tilts: [0.0; 4] }
    }
}

impl Outline {
    /// In cells. A smaller one would need shorter steps.
    const MIN_AREA: f32 = 0.25;

    /// Its width along an axis.
    pub fn width(&self, axis: usize) -> f32 {
        self.extents[2 * axis] + self.extents[2 * axis + 1]
    }

    pub fn area(&self) -> f32 {
        (self.width(0) * self.width(1)).max(Self::MIN_AREA)
    }

    /// Whether it holds a point that is so many cells from its middle.
    pub fn contains(&self, offset: Vec2) -> bool {
        Way::ALL.iter().all(|way| {
            let outward = way.offset().as_vec2();
            offset.dot(outward) <= self.extents[way.slot()] + self.tilts[way.slot()] * offset.dot(outward.perp()) + 1e-4
        })
    }
}

/// The index in a tile's planes of a column of the field.
pub fn index_of(column: IVec2) -> usize {
    let local = (column & (SIDE as i32 - 1)).as_usizevec2();
    (local.y + 1) * STRIDE + local.x + 1
}

/// The number of a cell among its tile's own, by rows.
pub fn place_of(index: usize) -> usize {
    (index / STRIDE - 1) * SIDE + index % STRIDE - 1
}

/// The key of the tile that has a column.
pub fn key_of(column: IVec2) -> IVec2 {
    column >> SIDE.ilog2()
}

/// The indices of a tile's own cells.
pub fn indices() -> impl Iterator<Item = usize> {
    (1..=SIDE).flat_map(|z| z * STRIDE + 1..z * STRIDE + 1 + SIDE)
}
