//! What a field is told between its steps: the water that comes in, the bodies in it, and where the ground has changed.

use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cell::{CellId, TileId};
use crate::Aabb;

/// Water that enters a cell in the course of one step of the streams.
pub struct Inlet {
    pub cell: CellId,
    pub left: f64,
    /// Each second.
    pub rate: f64,
    pub velocity: Vec2,
    pub foam: f32,
}

impl Inlet {
    /// Still water that comes in the course of so many seconds.
    pub fn slow(cell: CellId, left: f64, seconds: f64) -> Self {
        Self { cell, left, rate: left / seconds, velocity: Vec2::ZERO, foam: 0.0 }
    }
}

/// A body that is in water.
#[derive(Clone, Copy, Debug)]
pub struct Displacer {
    /// Tells it from the others.
    pub id: u64,
    /// The centre of its submerged part.
    pub center: DVec3,
    /// From there to two sides of its footprint, along x and z. They are at right angles.
    pub half_axes: [Vec2; 2],
    /// The water that it displaces, in m³.
    pub volume: f64,
    /// In m/s.
    pub velocity: DVec3,
}

#[derive(Default)]
pub struct Displacers {
    pub bodies: FxHashMap<u64, Footprint>,
    pub stamp: u64,
    /// The seconds since they were last followed.
    pub waited: f64,
    /// The water round the bodies that are in each tile.
    pub ambients: FxHashMap<TileId, SmallVec<[Ambient; 1]>>,
}

/// The water round a body, as a plane. The body feels this, and not the waves that it is making.
#[derive(Clone, Copy)]
pub struct Ambient {
    /// The plane's point over the body's middle.
    pub center: DVec3,
    /// The x and z of an offset along each of these is from -1 to 1 within the footprint.
    pub inverse_axes: [Vec2; 2],
    pub slope: Vec2,
    pub velocity: Vec2,
}

pub struct Footprint {
    /// As it was when its cells were found, with the volume that they have.
    pub shown: Displacer,
    /// Its volume after the first and the second of two lags, and the seconds that it has been in the water.
    pub volumes: [f64; 2],
    pub age: f64,
    pub cells: Vec<(CellId, f32)>,
    pub stamp: u64,
}

/// The regions that have changed.
#[derive(Default)]
pub struct Changes {
    pub regions: Vec<Aabb>,
    /// The cells that have been found anew beyond the allowance.
    pub debt: f64,
    /// When ground was first missed.
    pub missed_at: Option<f64>,
}

impl Changes {
    pub fn translate(&mut self, offset: DVec3) {
        self.regions.iter_mut().for_each(|region| *region = region.translated(offset));
    }
}
