//! The waves that bodies make, which disperse as deep water's do.
//!
//! A wake is split into octaves, each on a sparse grid whose cells suit it, as in Ottosson's pyramid. On each,
//! `∂²h/∂t² = −g·|k|·h`, where `|k|` is a polynomial in the grid's Laplacian. Walls take links out of that Laplacian,
//! so they reflect, let nothing through, and add no energy.
//!
//! Each body has a wake of its own, which it does not feel. So it cannot gain energy from it, and its draft stays exact.

mod atlas;
mod grid;
mod stir;
mod surroundings;
mod tile;

use glam::{Vec2, Vec3A, Vec3Swizzles};
use parry3d_f64::bounding_volume::Aabb;

pub use atlas::WakeAtlas;
use grid::{Grid, Step};
pub use stir::Stir;
use stir::level_for;
pub use surroundings::Surroundings;

use crate::sample::{Disturbance, SampleExtent, WaterSample};
use crate::traits::WaterLayer;

/// The most hulls that stir one water in a tick, and the most wakes on it.
const MAX_STIRS: usize = 16;
const MAX_WAKES: usize = 32;
/// In a crowd, a body that has no wake is looked at once in so many ticks.
const TURNS: u64 = 7;
/// As fractions of the tiles that there may be: faint waves are dropped sooner from a wake that has more than the first,
/// and from all if together they have more than the second. Over the third, they spread no farther.
const LARGE: f32 = 0.2;
const CROWDED: f32 = 0.6;
const FULL: f32 = 0.88;
/// The source of the waves that belong to no body, and that all feel.
const NO_SOURCE: u64 = u64::MAX;

/// The wakes and rings on one body of water.
#[derive(Debug)]
pub struct Wakes {
    /// A factor on the waves that bodies make.
    pub strength: f32,
    /// The most tiles of 32 × 32 nodes that it may have, which bounds its work.
    pub max_tiles: usize,
    surroundings: Surroundings,
    wakes: Vec<Wake>,
    revision: u64,
    steps: u64,
}

#[derive(Debug)]
struct Wake {
    source: u64,
    grids: Vec<Grid>,
    /// That of the hull's last stir. A fast one's is coarse, or its track would take too many tiles.
    finest_level: u8,
    /// The box round all its tiles.
    bounds: [Vec2; 2],
}

impl Default for Wakes {
    fn default() -> Self {
        let surroundings = Surroundings { gravity: 9.8, ..Surroundings::default() };
        Self { strength: 1.0, max_tiles: Self::USUAL_TILES, surroundings, wakes: Vec::new(), revision: 0, steps: 0 }
    }
}

impl Wakes {
    /// The default of [`Self::max_tiles`].
    pub const USUAL_TILES: usize = 176;

    /// Whether nothing is left of any wake.
    pub fn is_calm(&self) -> bool {
        self.wakes.is_empty()
    }

    /// How many tiles it now simulates.
    pub fn tile_count(&self) -> usize {
        self.wakes.iter().map(Wake::tile_count).sum()
    }

    /// A number that changes whenever the surface does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The world's x and z from which its tiles are counted. It moves with the water.
    pub fn origin(&self) -> Vec2 {
        self.surroundings.origin
    }

    /// Tells it what its waves meet.
    pub fn set_surroundings(&mut self, surroundings: Surroundings) {
        let Surroundings { origin, half_size, .. } = self.surroundings;
        let old = std::mem::replace(&mut self.surroundings, Surroundings { origin, half_size, ..surroundings });
        if self.surroundings.has_other_walls_than(&old) {
            self.wakes
                .iter_mut()
                .flat_map(|wake| &mut wake.grids)
                .for_each(|grid| grid.rebuild_walls(&self.surroundings));
        }
    }

    /// Whether it wants this tick's [`Stir`] of a body. In a crowd, those that have no wake take turns.
    #[inline]
    pub fn wants(&self, source: u64) -> bool {
        self.wakes.len() < MAX_STIRS
            || source.wrapping_add(self.steps).is_multiple_of(TURNS)
            || self.find(source).is_some()
    }

    /// Takes one tick's motion of the hulls in it. Of too many, the largest and fastest count.
    pub fn stir(&mut self, stirs: &mut [Stir]) {
        // One that has a wake keeps it, unless another matters much more.
        let rank = |stir: &Stir| stir.importance() * if self.find(stir.source).is_some() { 4.0 } else { 1.0 };
        stirs.sort_by_cached_key(|stir| std::cmp::Reverse(rank(stir).to_bits()));
        for stir in stirs.iter().filter(|stir| stir.is_finite() && stir.half_size.min_element() > 0.0).take(MAX_STIRS) {
            let stir = Stir { strength: stir.strength * self.strength, ..*stir };
            let levels = stir.levels(self.surroundings.gravity);
            if stir.strength <= 0.0 {
                continue;
            }
            if stir.foam > 0.0 {
                self.edit(stir.source, *levels.start(), stir.center, |grid, room, around| {
                    stir.whiten(grid, room, around)
                });
            }
            if let Some(wake) = self.find(stir.source) {
                self.wakes[wake].finest_level = *levels.start();
            }
            for level in levels.rev() {
                self.edit(stir.source, level, stir.center, |grid, room, around| stir.raise(grid, room, around));
            }
        }
    }

    /// Pushes the surface, for a body that is not to feel it.
    pub fn push(&mut self, source: u64, disturbance: &Disturbance) {
        let Disturbance { position, radius, speed } = *disturbance;
        if speed == 0.0 || !(position.element_sum() + radius + speed).is_finite() {
            return;
        }
        let level = level_for(radius / 2.0);
        self.paint(source, level, position.xz(), 2.8, radius, |tile, at, square| {
            tile.rates[at] -= speed * (1.0 - square) * (-square).exp();
        });
    }

    /// Whitens a disc of the water to at least `amount`, as part of a body's wake.
    pub fn whiten(&mut self, source: u64, center: Vec3A, radius: f32, amount: f32) {
        if !(center.element_sum() + radius + amount).is_finite() || self.strength <= 0.0 {
            return;
        }
        let own = self.find(source).map_or(0, |wake| self.wakes[wake].finest_level);
        let level = own.max(level_for(radius / 4.0));
        self.paint(source, level, center.xz(), 1.6, radius, |tile, at, square| {
            let foam = &mut tile.foam_mut()[at];
            *foam = foam.max(amount * (-square * square).exp());
        });
    }

    /// Whether a body of that size would feel any wake but its own.
    #[inline]
    pub fn is_felt(&self, center: Vec3A, radius: f32, observer: u64) -> bool {
        let place = center.xz() - self.surroundings.origin;
        let mut grids = self.near(place, radius, observer).flat_map(|wake| &wake.grids);
        grids.any(|grid| grid.is_felt(place, radius, self.surroundings.gravity))
    }

    /// A height that none of its waves reaches, in steps of a metre.
    pub fn headroom(&self) -> f32 {
        let height = |wake: &Wake| wake.grids.iter().map(Grid::max_height).sum::<f32>();
        self.wakes.iter().map(height).fold(0.0, f32::max).ceil()
    }

    #[inline]
    fn near(&self, place: Vec2, radius: f32, observer: u64) -> impl Iterator<Item = &Wake> {
        self.wakes.iter().filter(move |wake| {
            ((place + radius).cmpge(wake.bounds[0]) & (place - radius).cmple(wake.bounds[1])).all()
                && wake.source != observer
        })
    }

    fn find(&self, source: u64) -> Option<usize> {
        self.wakes.iter().position(|wake| wake.source == source)
    }

    /// Hands `paint` each node within `reach` radii of a place, with the square of its distance in radii.
    fn paint(
        &mut self,
        source: u64,
        level: u8,
        center: Vec2,
        reach: f32,
        radius: f32,
        paint: impl Fn(&mut tile::Tile, usize, f32),
    ) {
        self.edit(source, level, center, |grid, room, surroundings| {
            let (cell, center) = (grid.cell, center - surroundings.origin);
            let radius = radius.clamp(1.4 * cell, 12.0 * cell);
            grid.edit(
                [center - reach * radius, center + reach * radius],
                (room, surroundings),
                |tile, first, place, count| {
                    for node in 0..count {
                        let offset = (place + Vec2::X * (node as f32 * cell) - center) / radius;
                        paint(tile, first + node, offset.length_squared());
                    }
                },
            );
        });
    }

    /// Hands `edit` a source's grid of that level, unless `center` is far from the water, its waves would not fit
    /// into that, or there are too many wakes.
    fn edit(&mut self, source: u64, level: u8, center: Vec2, edit: impl FnOnce(&mut Grid, &mut usize, &Surroundings)) {
        let cell = grid::cell_of(level);
        let Surroundings { origin, half_size, .. } = self.surroundings;
        // Farther out, an `f32` cannot tell one node from the next.
        let reach = (half_size + 64.0 * cell).min(Vec2::splat(4e6 * cell));
        let found = self.find(source);
        let is_too_coarse = level > 0 && 2.0 * cell > half_size.max_element();
        if is_too_coarse
            || (center - origin).abs().cmpgt(reach).any()
            || (found.is_none() && self.wakes.len() >= MAX_WAKES)
        {
            return;
        }
        let mut room = self.max_tiles.saturating_sub(self.tile_count());
        let slot = found.unwrap_or(self.wakes.len());
        self.wakes.extend(found.is_none().then(|| Wake {
            source,
            grids: Vec::new(),
            finest_level: 0,
            bounds: [Vec2::ZERO; 2],
        }));
        let wake = &mut self.wakes[slot];
        let grid = wake.grids.iter().position(|grid| grid.level == level).unwrap_or_else(|| {
            wake.grids.push(Grid::new(level));
            wake.grids.len() - 1
        });
        let room_before = room;
        edit(&mut wake.grids[grid], &mut room, &self.surroundings);
        if (room < room_before || wake.grids[grid].tiles.is_empty()) && !wake.tidy() {
            self.wakes.remove(slot);
        }
        self.revision += 1;
    }
}

impl Wake {
    fn tile_count(&self) -> usize {
        self.grids.iter().map(|grid| grid.tiles.len()).sum()
    }

    /// Drops its empty grids, and measures the rest. Returns whether there are any.
    fn tidy(&mut self) -> bool {
        self.grids.retain(|grid| !grid.tiles.is_empty());
        let merged = |[min, max]: [Vec2; 2], [low, high]: [Vec2; 2]| [min.min(low), max.max(high)];
        self.bounds = self.grids.iter().map(Grid::bounds).fold([Vec2::MAX, Vec2::MIN], merged);
        !self.grids.is_empty()
    }
}

impl WaterLayer for Wakes {
    #[inline]
    fn add_to(&self, sample: &mut WaterSample, point: Vec3A, extent: SampleExtent) {
        let place = point.xz() - self.surroundings.origin;
        for wake in self.near(place, 0.0, extent.observer) {
            let depth = extent.wet_depth(sample.height - point.y);
            wake.grids.iter().for_each(|grid| grid.add_to(sample, place, depth, extent, self.surroundings.gravity));
        }
    }

    /// Wakes are local, so bodies elsewhere sleep on: see [`Wakes::is_felt`].
    fn is_moving(&self) -> bool {
        false
    }

    /// See [`Wakes::headroom`].
    fn max_height(&self) -> f32 {
        0.0
    }

    fn step(&mut self, dt: f32, _disturb: &mut dyn FnMut(Disturbance)) {
        if self.is_calm() || dt <= 0.0 {
            return;
        }
        let (count, most) = (self.tile_count(), self.max_tiles as f32);
        let crowding = (count as f32 / most - CROWDED).max(0.0).max(self.wakes.len() as f32 / MAX_WAKES as f32 - FULL);
        let mut step = Step {
            dt,
            haste: 1.0,
            room: ((FULL * most) as usize).saturating_sub(count),
            surroundings: &self.surroundings,
            scratch: &mut [[0.0; _]; 2],
        };
        let largest = self.wakes.iter().map(Wake::tile_count).max().unwrap_or(1) as f32;
        self.wakes.retain_mut(|wake| {
            // The largest wakes give way first.
            let own = wake.tile_count() as f32;
            let crowding = (crowding * own / largest).max(own / most - LARGE);
            step.haste = 1.0 + (150.0 * crowding + 8.0) * crowding;
            wake.grids.iter_mut().for_each(|grid| grid.step(&mut step));
            wake.tidy()
        });
        self.steps += 1;
        self.revision += 1;
    }

    fn disturb(&mut self, disturbance: &Disturbance) {
        self.push(NO_SOURCE, disturbance);
    }

    fn fit(&mut self, aabb: &Aabb) {
        self.surroundings.origin = aabb.center().xz().as_vec2();
        self.surroundings.half_size = aabb.half_extents().xz().as_vec2();
    }
}
