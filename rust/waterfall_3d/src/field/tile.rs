//! A square of cells in one layer, and what is known of each cell.

use glam::{DVec2, IVec2, Vec2};
use smallvec::SmallVec;

use super::cell::{Cell, TileId, Way, indices, place_of};
use super::froth::Summary;
use super::kernel::{SIDE, STRIDE, State, Stepped};
use super::link::{Drain, Link, Spill};
use super::rest::Rest;
use crate::patch::PatchWater;
use crate::stream::StreamId;
use crate::{BodyId, EmitterId};

/// A side of a cell at which water stands against another body.
#[derive(Clone, Copy)]
pub struct WallContact {
    pub index: usize,
    pub way: Way,
    pub top: f32,
    pub body: BodyId,
}

/// An emitter whose water has come to a tile.
#[derive(Clone, Copy, PartialEq)]
pub struct Feeder {
    pub emitter: EmitterId,
    /// Where that water last landed, in the field's own x and z.
    pub anchor: DVec2,
    pub reach: f64,
}

/// How far a tile's latest water has come on its way to the screen.
#[derive(Clone, Copy, PartialEq)]
pub enum Upload {
    Unpacked,
    Packed,
    Done,
}

/// The small fields are first, so that a pass over them reads few cache lines.
#[repr(C)]
pub struct Tile {
    pub stepped: Stepped,
    pub summary: Summary,
    /// As it was when the streams were last told of it.
    pub announced: Summary,
    /// Its place, in tiles.
    pub key: IVec2,
    pub layer: u8,
    /// Those of its own layer.
    pub neighbours: [Option<TileId>; 4],
    /// The lowest and the highest of its floors and its water.
    pub heights: [f32; 2],
    pub feeders: SmallVec<[Feeder; 1]>,
    pub links: Vec<Link>,
    pub drains: Vec<Drain>,
    pub walls: Vec<WallContact>,
    /// What has left over each brink since its stream last stepped.
    pub spills: Vec<Spill>,
    pub stream: Option<StreamId>,
    /// The bodies that its cells stand on, and those that its water touches.
    pub floors: SmallVec<[BodyId; 1]>,
    pub wetted: SmallVec<[BodyId; 2]>,
    pub rest: Rest,
    pub may_be_damp: bool,
    /// By row, a bit for each cell that a fall or a link has fed since the tile was last dried.
    pub poured_into: [u32; STRIDE],
    pub is_edited: bool,
    pub has_stale_covers: bool,
    /// Where it is drawn from, and whether that has its water and its shape as they are now.
    pub patch: Option<u32>,
    pub upload: Upload,
    pub has_new_shape: bool,
    pub packed: PatchWater,
    pub state: State,
    cells: [Option<Cell>; SIDE * SIDE],
}

impl Tile {
    pub fn new(key: IVec2, layer: u8) -> Box<Self> {
        Box::new(Self {
            state: State::default(),
            stepped: Stepped::default(),
            summary: Summary::default(),
            announced: Summary::default(),
            key,
            layer,
            neighbours: [None; 4],
            cells: [None; _],
            heights: [f32::MAX, f32::MIN],
            feeders: SmallVec::new(),
            links: Vec::new(),
            drains: Vec::new(),
            walls: Vec::new(),
            spills: Vec::new(),
            stream: None,
            floors: SmallVec::new(),
            wetted: SmallVec::new(),
            rest: Rest::default(),
            may_be_damp: false,
            poured_into: [0; _],
            is_edited: false,
            has_stale_covers: false,
            patch: None,
            upload: Upload::Unpacked,
            has_new_shape: true,
            packed: [[0; _]; _],
        })
    }

    pub fn cell(&self, index: usize) -> Option<&Cell> {
        self.cells[place_of(index)].as_ref()
    }

    pub fn slot(&mut self, index: usize) -> &mut Option<Cell> {
        &mut self.cells[place_of(index)]
    }

    pub fn cells(&self) -> impl Iterator<Item = (usize, &Cell)> {
        indices().zip(&self.cells).filter_map(|(index, cell)| Some((index, cell.as_ref()?)))
    }

    pub fn column(&self, index: usize) -> IVec2 {
        self.key * SIDE as i32 + IVec2::new((index % STRIDE) as i32, (index / STRIDE) as i32) - 1
    }

    /// The velocity in the middle of a cell.
    pub fn velocity(&self, index: usize) -> Vec2 {
        let [u, v] = &self.state.velocity;
        Vec2::new(u[index] + u[index + 1], v[index] + v[index + STRIDE]) / 2.0
    }

    /// The height of a cell's surface, which a ceiling holds down.
    pub fn surface(&self, index: usize) -> f32 {
        self.state.level[index].min(self.state.floor[index] + self.state.room[index])
    }

    pub fn volume(&self) -> f64 {
        indices().map(|index| f64::from(self.state.volume[index])).sum()
    }

    /// With what it is owed at that time, and what has left its cells but has not been handed on.
    pub fn all_water(&self, time: f64) -> f64 {
        let left = self.spills.iter().map(|spill| spill.volume).chain(self.drains.iter().map(|drain| drain.taken));
        self.volume() + self.rest.owed_at(time) + left.sum::<f64>()
    }

    pub fn is_fed_by(&self, emitter: EmitterId) -> bool {
        self.feeders.iter().any(|feeder| feeder.emitter == emitter)
    }
}
