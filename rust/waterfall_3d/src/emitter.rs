use glam::DVec3;

use crate::SurfaceProperties;

/// In m³/s. An emitter with no flow has the cells of one with this flow.
const USUAL_FLOW: f64 = 0.1;
const MIN_CHOSEN_CELL_SIZE: f64 = 1.0 / 16.0;

/// Where water starts, and how much of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EmitterSettings {
    /// The middle of the line that it leaves from.
    pub origin: DVec3,
    /// From one end of that line to the other.
    pub span: DVec3,
    /// The water's velocity as it leaves, in m/s.
    pub velocity: DVec3,
    /// The water that leaves, in m³/s.
    pub flow: f64,
    /// What holds for its water downstream too.
    pub settings: FlowSettings,
}

/// The settings of an emitter that hold for all its water, downstream too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlowSettings {
    /// How many parcels lie side by side, from 1 to 64.
    pub strands: usize,
    /// The physics layers that stop the water.
    pub mask: u32,
    /// Whether water runs over the bodies that do not say if they catch it.
    pub catch_all: bool,
    /// The downward acceleration, in m/s² and above zero.
    pub gravity: f64,
    /// The speed of water on a flat, above zero.
    pub run_speed: f64,
    /// How far water falls or runs in one stretch before it counts as gone.
    pub reach: f64,
    /// The water's mass, in kg/m³.
    pub density: f64,
    /// The width of a cell of its water on the ground. At 0 it is chosen.
    pub cell_size: f64,
}

impl EmitterSettings {
    /// The width of a cell of its water on the ground: a power of two, so that the cells of two emitters nest.
    pub fn cell_size(&self) -> f64 {
        let natural = 0.5 * if self.flow > 0.0 { self.flow } else { USUAL_FLOW }.powf(0.25);
        let width = self.span.length();
        let chosen = natural.min((width / 3.0).max(natural / 2.0)).max(width / 64.0).max(MIN_CHOSEN_CELL_SIZE);
        match self.settings.cell_size {
            0.0 => chosen.log2().floor().exp2(),
            wanted => wanted.log2().round().exp2(),
        }
    }
}

impl FlowSettings {
    pub(crate) fn is_caught_by(&self, surface: SurfaceProperties) -> bool {
        surface.catches.unwrap_or(self.catch_all)
    }
}
