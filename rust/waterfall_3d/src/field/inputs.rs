//! What a field is told between its steps: the water that comes in, the bodies in it, and where the ground has changed.

use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cell::{CellId, TileId};
use crate::{Aabb, FIXED_DT};

/// Water that is handed to a sink.
#[derive(Clone, Copy)]
pub struct Landing {
    /// Where it came down, and the place near that at which the sink takes it.
    pub point: DVec3,
    pub entry: DVec3,
    pub velocity: DVec3,
    /// In m³.
    pub volume: f64,
    /// The share of it that comes a step later. Without that, a fall that takes a little longer would skip a step.
    pub lateness: f64,
}

impl Landing {
    pub fn at(point: DVec3, velocity: DVec3, volume: f64) -> Self {
        Self { point, entry: point, velocity, volume, lateness: 0.0 }
    }
}

/// Water that enters a cell in the course of two steps of the streams.
pub struct Inlet {
    pub cell: CellId,
    /// What is left to pour in this step, and in the next.
    pub left: [f64; 2],
    /// The seconds that are left of this step.
    pub seconds: f64,
    pub velocity: Vec2,
    pub foam: f32,
}

impl Inlet {
    /// Still water that comes in the course of so many seconds.
    pub fn slow(cell: CellId, left: f64, seconds: f64) -> Self {
        Self { cell, left: [left, 0.0], seconds, velocity: Vec2::ZERO, foam: 0.0 }
    }

    pub fn volume(&self) -> f64 {
        self.left[0] + self.left[1]
    }

    /// Takes in another of the same cell and the same time.
    pub fn merge(&mut self, other: &Self) {
        self.left = [0, 1].map(|step| self.left[step] + other.left[step]);
        let share = (other.volume() / self.volume().max(f64::MIN_POSITIVE)) as f32;
        self.velocity = self.velocity.lerp(other.velocity, share);
        self.foam += (other.foam - self.foam) * share;
    }

    /// Takes what it pours in the next `dt` seconds.
    pub fn take(&mut self, dt: f64) -> f64 {
        if self.seconds < 1.001 * dt {
            self.seconds = FIXED_DT;
            let [volume, next] = self.left;
            self.left = [next, 0.0];
            return volume;
        }
        let volume = self.left[0] * dt / self.seconds;
        (self.left[0], self.seconds) = (self.left[0] - volume, self.seconds - dt);
        volume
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
