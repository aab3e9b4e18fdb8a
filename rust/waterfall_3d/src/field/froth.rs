//! The pass over a tile that is made once in each [`FIELD_DT`]: it moves the foam, and sums up how the water moves.

use multiversion::multiversion;
pub use setpiece_shaders::MAX_FOAM;

use super::kernel::{BULK_VISCOSITY, COURANT, Constants, MAX_OUTFLOW, MAX_STIFFNESS, Plane, Row, SIDE, STRIDE, State};
use super::kernel::{FIELD_DT, max, min, row, row_mut};

const DT: f32 = FIELD_DT as f32;
/// The share of its foam that water loses each second.
const DECAY: f32 = 0.55;
/// Thick foam is the air that boils up under a fall. It spreads at this rate each second, the faster the thicker it is.
const SPREADING: f32 = 1.2;
/// In m/s. Air gets in where water is slowed by more than this over a cell, as in a jump, and where it is very fast.
const MIN_SLOWING: f32 = 0.45;
const MIN_WHITE_SPEED: f32 = 1.8;
/// Less foam is none.
const MIN_FOAM: f32 = 2e-3;

/// How a tile's water moves.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// The sums over its cells, of [`State::volume`], of foam, and of the size of the fluxes.
    pub volume: f32,
    pub foam: f32,
    pub flux: f32,
    pub wet_cells: f32,
    /// The fastest rise or fall of the surface, less what fast water hides, in m/s.
    pub unrest: f32,
    /// The speed that limits the length of a step.
    pub signal_speed: f32,
}

/// What is summed up, or the most of it, for each column.
#[derive(Default)]
struct Totals {
    volume: Row,
    flux: Row,
    wet_cells: Row,
    unrest: Row,
    depth: Row,
    speed: Row,
    slowing: Row,
}

#[multiversion(targets("x86_64+avx2"))]
pub fn step_foam(state: &mut State, constants: &Constants) -> Summary {
    let mut totals = Totals::default();
    for z in 1..=SIDE {
        if state.wet_rows >> z & 1 == 1 {
            sum_row(state, z * STRIDE + 1, constants, &mut totals);
        }
    }
    let sum = |lanes: Row| lanes.into_iter().sum();
    let largest = |lanes: Row| lanes.into_iter().fold(0.0, max);
    let (speed, mut foam) = (largest(totals.speed), [0.0; SIDE]);
    let is_churned = largest(totals.slowing) > MIN_SLOWING || speed > MIN_WHITE_SPEED / 1.5;
    if is_churned || state.foam.iter().fold(false, |has_foam, foam| has_foam | (*foam > 0.0)) {
        let mut new = [[0.0; SIDE]; SIDE];
        for (z, new) in (1..=SIDE).zip(&mut new).filter(|(z, _)| state.wet_rows >> z & 1 == 1) {
            foam_row(state, z * STRIDE + 1, constants, new);
        }
        for (z, new) in (1..=SIDE).zip(new) {
            *row_mut(&mut state.foam, z * STRIDE + 1) = new;
            foam = std::array::from_fn(|x| foam[x] + new[x]);
        }
    }
    let wave_speed = (constants.gravity * min(largest(totals.depth), constants.max_depth)).sqrt();
    Summary {
        volume: sum(totals.volume),
        foam: sum(foam),
        flux: sum(totals.flux),
        wet_cells: sum(totals.wet_cells),
        unrest: largest(totals.unrest),
        signal_speed: max(0.4 * speed + wave_speed, 1.1 * speed * COURANT / MAX_OUTFLOW),
    }
}

/// The west, east, south and north faces of a row of cells.
#[inline(always)]
fn faces(planes: &[Plane; 2], start: usize) -> [&Row; 4] {
    [row(&planes[0], start), row(&planes[0], start + 1), row(&planes[1], start), row(&planes[1], start + STRIDE)]
}

#[inline(always)]
fn sum_row(state: &State, start: usize, constants: &Constants, totals: &mut Totals) {
    let (volume, level) = (row(&state.volume, start), row(&state.level, start));
    let (head, depth) = (row(&state.head, start), row(&state.depth, start));
    let ([west, _, south, _], velocity) = (faces(&state.flux, start), faces(&state.velocity, start));
    let (u, v) = ([velocity[0], velocity[1]], [velocity[2], velocity[3]]);
    let rate = (BULK_VISCOSITY * constants.dt).recip();
    for x in 0..SIDE {
        let speed = max(u[0][x].abs(), v[0][x].abs());
        totals.volume[x] += volume[x];
        totals.flux[x] += west[x].abs() + south[x].abs();
        totals.wet_cells[x] += if depth[x] > constants.dry_depth { 1.0 } else { 0.0 };
        totals.unrest[x] = max(totals.unrest[x], (head[x] - level[x]).abs() * rate - 0.02 * speed);
        totals.depth[x] = max(totals.depth[x], depth[x]);
        totals.speed[x] = max(totals.speed[x], speed);
        totals.slowing[x] = max(totals.slowing[x], (u[0][x] - u[1][x]) + (v[0][x] - v[1][x]));
    }
    if !state.is_plain {
        let (floor, room) = (row(&state.floor, start), row(&state.room, start));
        for x in 0..SIDE {
            let rise = level[x] - floor[x];
            totals.depth[x] =
                max(totals.depth[x], if rise > 0.9 * room[x] { (1.0 + MAX_STIFFNESS) * room[x] } else { rise });
        }
    }
}

#[inline(always)]
fn foam_row(state: &State, start: usize, constants: &Constants, new: &mut Row) {
    let ratio = DT / constants.size;
    let (flux, velocity, width) =
        (faces(&state.flux, start), faces(&state.velocity, start), faces(&state.width, start));
    let at = |start: usize| row(&state.foam, start);
    let foam = [at(start - 1), at(start + 1), at(start - STRIDE), at(start + STRIDE), at(start)];
    let depth = row(&state.depth, start);
    for x in 0..SIDE {
        let own = foam[4][x];
        let inflows = [max(flux[0][x], 0.0), max(-flux[1][x], 0.0), max(flux[2][x], 0.0), max(-flux[3][x], 0.0)];
        let carried = |side: usize| inflows[side] * (foam[side][x] - own);
        let inflow = (inflows[0] + inflows[1]) + (inflows[2] + inflows[3]);
        let mixed = own
            + ratio * ((carried(0) + carried(1)) + (carried(2) + carried(3))) / max(depth[x], ratio * inflow + 1e-9);

        let boil = |foam: f32| max(foam * foam, 0.1);
        let spread = |side: usize| min(width[side][x], 1.0) * (boil(foam[side][x]) - boil(own));
        let spreading = SPREADING * ((spread(0) + spread(1)) + (spread(2) + spread(3)));

        let (u, v) = (velocity[0][x] + velocity[1][x], velocity[2][x] + velocity[3][x]);
        let speed = 0.5 * (u * u + v * v).sqrt();
        let slowing = (velocity[0][x] - velocity[1][x]) + (velocity[2][x] - velocity[3][x]);
        let churn = 1.6 * max(slowing - MIN_SLOWING, 0.0) * min(max(speed - 0.4, 0.0), 1.0)
            + 0.09 * min(max(speed - MIN_WHITE_SPEED, 0.0), 4.0);
        let whipping = min(churn, 4.0) * min(12.0 * depth[x], 1.0) * max(1.0 - mixed, 0.0);
        let foam = mixed + DT * (spreading + whipping - DECAY * mixed);
        new[x] = if (depth[x] > constants.dry_depth) & (foam > MIN_FOAM) { min(foam, MAX_FOAM) } else { 0.0 };
    }
}
