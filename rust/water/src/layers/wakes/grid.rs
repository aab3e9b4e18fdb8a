//! One octave of one wake: tiles that are made where its waves arrive, and dropped where they have died.

use glam::{FloatExt, IVec2, Vec2, Vec3A, Vec3Swizzles};
use rustc_hash::FxHashMap;
use setpiece_shaders::FINEST_WAKE_CELL;

use super::surroundings::Surroundings;
use super::tile::{self, HALO, Nodes, ROW, SIDE, Tile};
use crate::sample::{SampleExtent, WaterSample};

/// The wavenumber that a grid carries most of, times its cell's size.
const WAVENUMBER: f32 = 0.9;
/// The rates are brought up to date after so many radians of that wave, and a step is split at so many.
const KICK_PHASE: f32 = 0.2;
const MAX_STEP_PHASE: f32 = 0.6;
const MAX_SUBSTEPS: f32 = 4.0;
/// The fraction of their height that waves lose in a radian: in open water, and on a beach.
const DAMPING: f32 = 0.022;
const BEACH_DAMPING: f32 = 0.6;
/// In cells. A lower wave is not seen, and a higher one would break.
const MIN_AMPLITUDE: f32 = 0.004;
const MAX_AMPLITUDE: f32 = 0.45;
/// In metres. A body sleeps through lower waves.
const MIN_FELT_AMPLITUDE: f32 = 0.002;
/// In cells. Nothing larger is stirred.
const MAX_EDIT: f32 = 160.0;
/// Foam lasts for so many radians, and spreads by so many square cells in one.
const FOAM_LIFE: f32 = 36.0;
const FOAM_SPREAD: f32 = 0.07;

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
const CORNERS: [IVec2; 4] = [IVec2::ONE, IVec2::NEG_ONE, IVec2::new(1, -1), IVec2::new(-1, 1)];

#[derive(Debug)]
pub(super) struct Grid {
    pub level: u8,
    /// The distance between its nodes, in metres.
    pub cell: f32,
    pub tiles: Vec<Box<Tile>>,
    slots: FxHashMap<IVec2, usize>,
    /// The seconds since the last kick.
    waited: f32,
}

/// What one step of all grids shares.
pub(super) struct Step<'a> {
    pub dt: f32,
    /// A factor on the least wave that is kept, which rises when there are too many tiles. The damping has its root.
    pub haste: f32,
    /// How many more tiles may be made.
    pub room: usize,
    pub surroundings: &'a Surroundings,
    pub scratch: &'a mut [Nodes; 2],
}

/// The size of the cells of a level, in metres.
pub(super) fn cell_of(level: u8) -> f32 {
    FINEST_WAKE_CELL * (1_u32 << level) as f32
}

impl Grid {
    pub fn new(level: u8) -> Self {
        Self { level, cell: cell_of(level), tiles: Vec::new(), slots: FxHashMap::default(), waited: 0.0 }
    }

    /// Makes the tiles under a box, if there is `room` for them all, and hands `edit` each row of nodes in the box: its
    /// tile, the index and the place of its first node, and its length.
    pub fn edit(
        &mut self,
        [min, max]: [Vec2; 2],
        (room, surroundings): (&mut usize, &Surroundings),
        mut edit: impl FnMut(&mut Tile, usize, Vec2, usize),
    ) {
        if !(max - min).cmplt(Vec2::splat(MAX_EDIT * self.cell)).all() {
            return;
        }
        let (first, last) = ((min / self.cell).ceil().as_ivec2(), (max / self.cell).floor().as_ivec2());
        let keys = |margin: i32| {
            let [low, high] = [first - margin, last + margin].map(|node| node.div_euclid(IVec2::splat(SIDE)));
            (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
        };
        if keys(0).filter(|key| !self.slots.contains_key(key)).count() > *room {
            return;
        }
        keys(0).for_each(|key| self.add(key, room, surroundings));
        for slot in keys(HALO).filter_map(|key| self.slots.get(&key)) {
            let tile = &mut self.tiles[*slot];
            let corner = tile.key * SIDE;
            let (low, high) =
                ((first - corner).max(IVec2::splat(-HALO)), (last - corner).min(IVec2::splat(SIDE + HALO - 1)));
            tile.amplitude = f32::INFINITY;
            for node in (low.y..=high.y).map(|z| IVec2::new(low.x, z)) {
                edit(
                    tile,
                    tile::index(node),
                    (corner + node).as_vec2() * self.cell,
                    (high.x - low.x + 1).max(0) as usize,
                );
            }
        }
    }

    /// Finds the walls anew.
    pub fn rebuild_walls(&mut self, surroundings: &Surroundings) {
        self.tiles.iter_mut().for_each(|tile| tile.walls = surroundings.walls(tile.key, self.cell));
    }

    /// The box round its tiles.
    pub fn bounds(&self) -> [Vec2; 2] {
        let keys = || self.tiles.iter().map(|tile| tile.key);
        let (low, high) = (keys().fold(IVec2::MAX, IVec2::min), keys().fold(IVec2::MIN, IVec2::max));
        [low.as_vec2(), high.as_vec2() + 1.0].map(|key| key * SIDE as f32 * self.cell)
    }

    /// Leapfrog. The heights drift in each step, so that they move smoothly, but long waves are kicked only seldom.
    pub fn step(&mut self, step: &mut Step) {
        let frequency = self.frequency(step.surroundings.gravity);
        let substeps = (step.dt * frequency / MAX_STEP_PHASE).ceil().clamp(1.0, MAX_SUBSTEPS);
        let dt = (step.dt / substeps).min(MAX_STEP_PHASE / frequency);
        for _ in 0..substeps as u8 {
            self.tiles.iter_mut().for_each(|tile| tile.drift(dt));
            self.waited += dt;
            if step.surroundings.flows() {
                self.advect(dt, step);
            }
            if self.waited * frequency >= KICK_PHASE {
                let waited = std::mem::take(&mut self.waited);
                self.kick(waited, frequency, step);
            }
        }
    }

    /// Whether a body of that `radius` at a place would feel its waves.
    pub fn is_felt(&self, place: Vec2, radius: f32, gravity: f32) -> bool {
        // A large body is felt in blocks.
        let footprint = (0.6 * radius).min(1.0 + 0.1 * radius);
        let (share, side) = (self.share_felt(footprint), SIDE as f32 * self.cell);
        let reach = radius + self.cell;
        let is_near =
            |tile: &Tile| ((tile.key.as_vec2() + 0.5) * side - place).abs().max_element() < side / 2.0 + reach;
        let within = |tile: &Tile| {
            let [low, high] = [place - reach, place + reach].map(|it| (it / self.cell).as_ivec2() - tile.key * SIDE);
            // In whole fours along x.
            let (low, high) =
                (low.clamp(IVec2::ZERO, IVec2::splat(SIDE - 1)), high.clamp(IVec2::ZERO, IVec2::splat(SIDE - 1)));
            tile.amplitude_in(low, IVec2::new((high.x - low.x + 4) & !3, high.y - low.y + 1), self.frequency(gravity))
        };
        let mut near = self.tiles.iter().take_while(|_| share > 0.0).filter(|tile| is_near(tile));
        near.any(|tile| share * tile.amplitude > MIN_FELT_AMPLITUDE && share * within(tile) > MIN_FELT_AMPLITUDE)
    }

    /// A height that none of its waves reaches.
    pub fn max_height(&self) -> f32 {
        MAX_AMPLITUDE * self.cell
    }

    /// Adds its waves at a place, whose water is `depth` under the surface.
    #[inline]
    pub fn add_to(&self, sample: &mut WaterSample, place: Vec2, depth: f32, extent: SampleExtent, gravity: f32) {
        let share = self.share_felt(extent.footprint);
        if share == 0.0 {
            return;
        }
        let cells = place / self.cell;
        let (node, fraction) = (cells.floor().as_ivec2(), cells - cells.floor());
        let Some(&slot) = self.slots.get(&node.div_euclid(IVec2::splat(SIDE))) else { return };
        let (tile, at) = (&self.tiles[slot], tile::index(node.rem_euclid(IVec2::splat(SIDE))));
        let bilinear = |nodes: &Nodes| {
            let [a, b, c, d] = [0, 1, ROW, ROW + 1].map(|offset| nodes[at + offset] * share);
            let (near, far) = (a.lerp(b, fraction.x), c.lerp(d, fraction.x));
            (near.lerp(far, fraction.y), Vec2::new((b - a).lerp(d - c, fraction.y), far - near) / self.cell)
        };
        let ((height, slope), (rate, tipping)) = (bilinear(&tile.heights), bilinear(&tile.rates));
        let wavenumber = WAVENUMBER / self.cell;
        let fading = (-wavenumber * depth).exp();
        sample.height += height;
        sample.slope += slope;
        // The velocity potential is the rate over the wavenumber.
        sample.velocity += Vec3A::from((tipping / wavenumber).extend(rate).xzy()) * fading;
        sample.acceleration -= Vec3A::from(slope.extend(wavenumber * height).xzy()) * (gravity * fading);
        sample.spin += Vec3A::new(-tipping.y, 0.0, tipping.x) * fading;
    }

    /// The mean of its waves over a disc, which is nothing once that is about a wavelength across.
    #[inline]
    fn share_felt(&self, footprint: f32) -> f32 {
        (1.0 - (WAVENUMBER * footprint / self.cell).powi(2) / 16.0).max(0.0).powi(2)
    }

    fn frequency(&self, gravity: f32) -> f32 {
        (gravity * WAVENUMBER / self.cell).sqrt()
    }

    fn advect(&mut self, dt: f32, step: &mut Step) {
        for tile in &mut self.tiles {
            let middle = (tile.key.as_vec2() + 0.5) * SIDE as f32 * self.cell;
            let shift = step.surroundings.current_at(middle) * dt / self.cell;
            tile.advect(shift.clamp(Vec2::NEG_ONE, Vec2::ONE), &mut step.scratch[0]);
        }
        self.exchange_halos();
    }

    fn kick(&mut self, dt: f32, frequency: f32, step: &mut Step) {
        let phase = frequency * dt;
        let losses = [DAMPING * step.haste.sqrt(), BEACH_DAMPING].map(|damping| 1.0 - (-2.0 * damping * phase).exp());
        let foam_kept = (-phase * step.haste.sqrt() / FOAM_LIFE).exp();
        let (least, mut wanted) = (MIN_AMPLITUDE * step.haste * self.cell, Vec::new());
        for tile in &mut self.tiles {
            if tile.amplitude > 0.0
                || tile.amplitude_in(IVec2::splat(-HALO), IVec2::splat(ROW as i32), frequency) > least
            {
                tile.kick(step.surroundings.gravity * dt / self.cell, losses, MAX_AMPLITUDE * self.cell, step.scratch);
                tile.amplitude = tile.amplitude_in(IVec2::ZERO, IVec2::splat(SIDE), frequency);
            }
            tile.age_foam((FOAM_SPREAD * phase).min(0.15), foam_kept, &mut step.scratch[0]);
            tile.foam.take_if(|foam| tile::largest(foam, IVec2::ZERO, IVec2::splat(SIDE)) < Tile::MIN_FOAM);
            for side in SIDES {
                let first = side.max(IVec2::ZERO) * (SIDE - HALO);
                let size = IVec2::splat(SIDE) - side.abs() * (SIDE - HALO);
                let has_foam = |foam: &Nodes| tile::largest(foam, first, size) > 2.0 * Tile::MIN_FOAM;
                if (tile.amplitude > least && tile.amplitude_in(first, size, frequency) > least)
                    || tile.foam.as_deref().is_some_and(has_foam)
                {
                    wanted.push(tile.key + side);
                }
            }
        }
        let count = self.tiles.len();
        self.tiles.retain_mut(|tile| {
            let (is_wanted, is_calm) = (wanted.contains(&tile.key), tile.amplitude < 0.6 * least);
            if is_calm && !is_wanted && tile.foam.is_some() && tile.amplitude > 0.0 {
                tile.heights.fill(0.0);
                tile.rates.fill(0.0);
                tile.amplitude = 0.0;
            }
            !is_calm || is_wanted || tile.foam.is_some()
        });
        if self.tiles.len() < count {
            self.slots.clear();
            self.slots.extend(self.tiles.iter().enumerate().map(|(slot, tile)| (tile.key, slot)));
        }
        wanted.into_iter().for_each(|key| self.add(key, &mut step.room, step.surroundings));
        self.exchange_halos();
    }

    fn add(&mut self, key: IVec2, room: &mut usize, surroundings: &Surroundings) {
        if *room > 0 && !self.slots.contains_key(&key) && surroundings.has_water_in(key, self.cell) {
            *room -= 1;
            self.slots.insert(key, self.tiles.len());
            self.tiles.push(Tile::new(key, surroundings.walls(key, self.cell)));
        }
    }

    fn exchange_halos(&mut self) {
        for slot in 0..self.tiles.len() {
            for side in SIDES.into_iter().chain(CORNERS) {
                let neighbor = self.slots.get(&(self.tiles[slot].key + side));
                match neighbor.and_then(|&other| self.tiles.get_disjoint_mut([slot, other]).ok()) {
                    Some([tile, other]) => tile.copy_halo(side, Some(other)),
                    None => self.tiles[slot].copy_halo(side, None),
                }
            }
        }
    }
}
