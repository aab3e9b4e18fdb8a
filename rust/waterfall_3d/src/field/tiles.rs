//! The tiles of a field, by id and by place.

use std::ops::{Index, IndexMut};

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cell::{Cell, CellId, TileId, Way, index_of, key_of};
use super::kernel::{HighEdges, LowEdges};
use super::tile::Tile;

/// The tiles by their ids.
#[derive(Default)]
pub struct Tiles {
    pub all: Vec<Option<Box<Tile>>>,
    pub low_edges: Vec<LowEdges>,
    pub high_edges: Vec<HighEdges>,
    pub free: Vec<TileId>,
    /// The layers at each key.
    pub by_key: FxHashMap<IVec2, SmallVec<[TileId; 2]>>,
}

impl Index<TileId> for Tiles {
    type Output = Tile;

    #[inline]
    fn index(&self, id: TileId) -> &Tile {
        self.all[id].as_ref().expect("a tile's id is forgotten with it")
    }
}

impl IndexMut<TileId> for Tiles {
    #[inline]
    fn index_mut(&mut self, id: TileId) -> &mut Tile {
        self.all[id].as_mut().expect("a tile's id is forgotten with it")
    }
}

impl Tiles {
    pub fn get(&self, id: TileId) -> Option<&Tile> {
        self.all.get(id)?.as_deref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (TileId, &Tile)> {
        self.all.iter().enumerate().filter_map(|(id, tile)| Some((id, tile.as_deref()?)))
    }

    pub fn ids(&self) -> Vec<TileId> {
        self.iter().map(|(id, _)| id).collect()
    }

    #[inline]
    pub fn at(&self, key: IVec2) -> &[TileId] {
        self.by_key.get(&key).map_or(&[], |layers| layers)
    }

    pub fn in_layer(&self, key: IVec2, layer: u8) -> Option<TileId> {
        self.at(key).iter().copied().find(|&id| self[id].layer == layer)
    }

    /// Those of all layers at a key and at its four sides.
    pub fn around(&self, key: IVec2) -> SmallVec<[TileId; 8]> {
        let keys = Way::ALL.iter().map(|way| key + way.offset()).chain([key]);
        keys.flat_map(|key| self.at(key)).copied().collect()
    }

    /// The cells of a column.
    #[inline]
    pub fn spans(&self, column: IVec2) -> impl Iterator<Item = (CellId, &Cell)> {
        let index = index_of(column);
        self.at(key_of(column)).iter().filter_map(move |&tile| Some((CellId { tile, index }, self[tile].cell(index)?)))
    }

    /// The place beside a cell in its own layer, which may have no cell.
    #[inline]
    pub fn beside(&self, id: CellId, way: Way) -> Option<CellId> {
        let tile = &self[id.tile];
        let column = tile.column(id.index) + way.offset();
        let other = if key_of(column) == tile.key { id.tile } else { tile.neighbours[way.slot()]? };
        Some(CellId { tile: other, index: index_of(column) })
    }

    /// The cell that an open face leads to.
    #[inline]
    pub fn through(&self, id: CellId, way: Way) -> Option<CellId> {
        (self[id.tile].state.width[way.axis()][way.face(id.index)] > 0.0).then(|| self.beside(id, way))?
    }

    pub fn cell(&self, id: CellId) -> Option<&Cell> {
        self.get(id.tile)?.cell(id.index)
    }
}
