//! The ways by which water leaves a cell that are not ordinary faces. Each leads one way only.

use glam::Vec2;

use super::cell::{CellId, Way};
use super::kernel::{Constants, MAX_OUTFLOW, State};
use crate::stream::Sink;
use crate::{BodyId, EmitterId};

/// Of a broad weir: (2/3)^1.5.
const WEIR_COEFFICIENT: f32 = 0.5443;
/// Of a sharp-edged hole.
const ORIFICE_COEFFICIENT: f32 = 0.6;
/// The share of its velocity head that water loses in a link that is not a hole.
const MINOR_LOSS: f32 = 0.05;
/// In cells. Water falls freely over a brink when the water below is at least this far down.
pub const MIN_FALL: f32 = 1.2;

/// Where a link leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Cell(CellId),
    /// Over a brink, with no cell known below it.
    Air,
    /// Onto a body that soaks it all up.
    Soaked,
    /// Onto a body that does not catch it.
    Gone,
    /// To where the world has no cells left for it.
    NoCells,
    /// Nowhere, until its cell is scanned again.
    Shut,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub index: usize,
    pub way: Way,
    pub sill: f32,
    pub lintel: f32,
    pub share: f32,
    pub target: Target,
    /// Whether its cell is far below the sill.
    pub is_brink: bool,
    /// Whether it is an ordinary face while it is drowned and has a free surface, and whether that is so now.
    pub is_face: bool,
    pub is_in_kernel: bool,
    /// Whether its cell is the next of the same layer, and whether one surface goes on over both.
    pub is_beside: bool,
    pub is_joined: bool,
    /// Whether water from beyond fills it to the lintel, and comes out with a free surface.
    pub is_jet: bool,
    /// How far from the middle of the cell the ground ends, in cells.
    pub lip: f32,
    /// The way that this edge faces.
    pub outward: Vec2,
    /// The body that it leads onto, if that is another, and the share of the water that this does not soak up.
    pub onto: Option<BodyId>,
    pub kept: f32,
    pub speed: f32,
    /// In m²/s over a whole face.
    pub flow: f32,
}

/// A cell from which other water, or the end of its reach, takes a share each second.
#[derive(Clone, Copy)]
pub struct Drain {
    pub index: usize,
    pub rate: f32,
    pub outlet: Outlet,
    /// Since it was last handed on.
    pub taken: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlet {
    Water(Sink),
    Reach,
    /// A hollow of a body that does not pool.
    Hollow,
}

/// The water that has gone over one brink, and how it last did.
pub struct Spill {
    pub index: usize,
    pub way: Way,
    pub volume: f64,
    /// From the middle of the cell at the origin's height, in metres.
    pub offset: glam::Vec3,
    pub sill: f32,
    pub velocity: Vec2,
    pub outward: Vec2,
    pub width: f32,
}

/// The m³ that have left a field other than by falls and into other water.
#[derive(Default)]
pub struct Outflow {
    pub absorbed: f64,
    pub gone: f64,
    /// The part of `gone` that the world had no cells for, and an emitter of it.
    pub without_cells: Option<(EmitterId, f64)>,
}

impl Drain {
    /// The share of its cell's water that it takes in a step.
    pub fn share(&self, dt: f32) -> f32 {
        (self.rate * dt).min(0.2)
    }
}

impl Link {
    pub fn new(index: usize, way: Way, sill: f32, lintel: f32, share: f32) -> Self {
        Self {
            index,
            way,
            sill,
            lintel,
            share,
            target: Target::Air,
            is_brink: false,
            is_face: false,
            is_in_kernel: false,
            is_beside: false,
            is_joined: false,
            is_jet: false,
            lip: 0.5,
            outward: way.offset().as_vec2(),
            onto: None,
            kept: 1.0,
            speed: 0.0,
            flow: 0.0,
        }
    }

    pub fn cell(&self) -> Option<CellId> {
        if let Target::Cell(cell) = self.target { Some(cell) } else { None }
    }

    /// The share of its face's width that an edge at a slant has. The faces beside it have the rest.
    pub fn facing(&self) -> f32 {
        self.outward.dot(self.way.offset().as_vec2()).max(0.1)
    }

    /// The velocity of the water that comes to it.
    pub fn approach(&self, state: &State) -> Vec2 {
        let along = |axis: usize| {
            let faces = [0, 1].map(|side| Way(2 * axis as u8 + side).face(self.index));
            let open = faces.iter().filter(|face| state.width[axis][**face] > 0.0);
            open.clone().map(|face| state.velocity[axis][*face]).sum::<f32>() / open.count().max(1) as f32
        };
        Vec2::new(along(0), along(1))
    }

    /// Works out its speed and its flow. `tailwater` is the level beyond it, and `width` that of its cell.
    pub fn step(&mut self, state: &State, width: f32, tailwater: f32, constants: &Constants) {
        let Constants { dt, size, gravity, dry_depth, .. } = *constants;
        let index = self.index;
        let sill = self.sill.max(state.floor[index]);
        let (over, gap) = (state.level[index] - sill - dry_depth, self.lintel - sill);
        if over <= 0.0 || gap <= 0.0 {
            (self.speed, self.flow) = (0.0, 0.0);
            return;
        }
        let oncoming = self.approach(state).dot(self.outward);
        let approach = oncoming.max(0.0);
        let section = over.min(gap);
        let is_orifice = over > gap && gap < 0.7 * state.depth[index];
        let energy = over + (approach * approach / gravity).min(over) / 2.0;
        // Water that is faster than its waves does not feel the brink.
        let over_weir = (WEIR_COEFFICIENT * energy * (gravity * energy).sqrt()).max(over * approach);
        let contraction = if is_orifice { ORIFICE_COEFFICIENT } else { 1.0 };
        let free = over_weir.min(contraction * gap * (2.0 * gravity * (energy - section / 2.0)).sqrt()) / section;
        self.speed = match tailwater > sill {
            true => {
                let loss = if is_orifice { ORIFICE_COEFFICIENT.powi(-2) } else { MINOR_LOSS } / 2.0;
                let lag = if oncoming < 0.0 { oncoming - self.speed } else { (oncoming - self.speed).max(0.0) };
                let carried = (dt / size * oncoming.abs()).min(1.0) * lag;
                let pushed = self.speed + carried + dt / size * gravity * (state.head[index] - tailwater);
                (pushed / (1.0 + dt / size * loss * self.speed)).clamp(0.0, free)
            }
            false => free,
        };
        let supply = MAX_OUTFLOW * state.volume[index].max(0.0) * size / dt;
        self.flow = (self.speed * section.min(constants.max_depth) * self.share * width * self.facing()).min(supply);
    }
}
