//! What a hull does to the surface in one tick.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use glam::Vec2;
use setpiece_shaders::{FINEST_WAKE_CELL, MAX_WAKE_LEVELS};
use wide::f32x4;

use super::grid::Grid;
use super::surroundings::Surroundings;

/// A step from 0 to 1 over so many cells to each side blurs as a Gaussian of one cell does.
const BLUR: f32 = 2.24;
/// The most octaves that one hull stirs.
const MAX_OCTAVES: u8 = 5;

/// A hull's motion through the surface in one tick. The water that it now displaces, and did not before, is added to
/// the surface, as in Michell's theory of thin ships. So a hull at rest leaves the surface level.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stir {
    /// The body, which does not feel these waves.
    pub source: u64,
    /// The middle of its waterplane, in the world's x and z.
    pub center: Vec2,
    /// The unit vector along its length.
    pub heading: Vec2,
    /// Half its length and half its beam.
    pub half_size: Vec2,
    /// From 0 for a rectangle to 1 for a waterplane that is pointed at both ends.
    pub taper: f32,
    /// The volume that it displaces, over the area of its waterplane.
    pub draft: f32,
    /// The depth of the water over it.
    pub cover: f32,
    /// How far it has come through the water in this tick, how far it has turned toward z, and how far it has sunk.
    pub travel: Vec2,
    #[expect(missing_docs, reason = "see `travel`")]
    pub turn: f32,
    #[expect(missing_docs, reason = "see `travel`")]
    pub sinking: f32,
    /// Its speed through the water, in m/s.
    pub speed: f32,
    /// A factor on its waves.
    pub strength: f32,
    /// How white it leaves the water, from 0 to about 1.
    pub foam: f32,
}

/// The level whose cells are nearest to that size.
pub(super) fn level_for(cell: f32) -> u8 {
    ((cell / FINEST_WAKE_CELL).log2().round() as u8).min(MAX_WAKE_LEVELS as u8 - 1)
}

impl Stir {
    /// How much it matters beside others.
    pub fn importance(&self) -> f32 {
        self.strength * self.half_size.y * self.draft.min(self.half_size.y) * self.speed
    }

    pub(super) fn is_finite(&self) -> bool {
        let vectors = (self.center + self.heading + self.half_size + self.travel).element_sum();
        (vectors + self.taper + self.draft + self.cover + self.turn + self.sinking + self.importance()).is_finite()
    }

    /// The levels from its beam to the waves along its track. Its length and speed bound the nodes that it touches.
    pub(super) fn levels(&self, gravity: f32) -> RangeInclusive<u8> {
        let Vec2 { x: length, y: beam } = 2.0 * self.half_size;
        let wavelength = TAU * self.speed * self.speed / gravity;
        let least = (length.max(beam) / 44.0).max(self.speed / 40.0).max(self.travel.length() / 16.0);
        let finest = level_for((beam / 8.0).max(least));
        let coarsest = level_for((wavelength / 5.0).min(length / 2.0)).clamp(finest + 2, finest + MAX_OCTAVES - 1);
        finest..=coarsest.min(MAX_WAKE_LEVELS as u8 - 1)
    }

    /// Adds the grid's octave of it: its shape blurred by one cell, less its shape blurred by two.
    pub(super) fn raise(&self, grid: &mut Grid, room: &mut usize, surroundings: &Surroundings) {
        let (cell, center) = (grid.cell, self.center - surroundings.origin);
        // What lies deeper than a wave reaches does not raise it.
        let felt =
            |draft: f32| cell * (1.0 - (-draft.max(0.0) / cell).exp()) * (-self.cover / cell).exp() * self.strength;
        let poses = [
            (center, self.heading, felt(self.draft)),
            (center - self.travel, Vec2::from_angle(-self.turn).rotate(self.heading), -felt(self.draft - self.sinking)),
        ];
        let extent = self.extent() + 2.0 * BLUR * cell * self.heading.abs().element_sum();
        let bounds = [center.min(poses[1].0) - extent, center.max(poses[1].0) + extent];
        grid.edit(bounds, (room, surroundings), |tile, first, place, count| {
            add_row(&mut tile.heights[first..first + count], cell, |x| {
                poses.iter().fold(f32x4::ZERO, |sum, &(center, heading, height)| {
                    let [along, across] = to_hull(place - center, x, heading);
                    let half_beam = self.half_beam_at(along);
                    let blurred =
                        |blur: f32| band(along, self.half_size.x.into(), blur) * band(across, half_beam, blur);
                    sum + (blurred(BLUR * cell) - blurred(2.0 * BLUR * cell)) * height
                })
            });
        });
    }

    /// Whitens the water along its sides, most at the bow, and less under it.
    pub(super) fn whiten(&self, grid: &mut Grid, room: &mut usize, surroundings: &Surroundings) {
        let (cell, center) = (grid.cell, self.center - surroundings.origin);
        let width = (0.22 * self.half_size.y).max(1.2 * cell);
        let extent = self.extent() + 3.0 * width;
        let course = self.travel.normalize_or_zero() / self.half_size.x;
        // A hull that stays long over a place does not make it whiter than one that passes.
        let rate = (self.speed / (60.0 * width)).clamp(0.1, 1.0);
        grid.edit([center - extent, center + extent], (room, surroundings), |tile, first, place, count| {
            let row = &mut tile.foam_mut()[first..first + count];
            for (node, foam) in row.iter_mut().enumerate() {
                let offset = place + Vec2::X * (node as f32 * cell) - center;
                let (along, across) = (self.heading.dot(offset).abs(), self.heading.perp_dot(offset).abs());
                let half_beam = self.half_size.y * (1.0 - self.taper * (along / self.half_size.x).min(1.0).powi(2));
                let outside = (along - self.half_size.x).max(across - half_beam) / width - 0.5;
                let edge = (1.0 - outside * outside / 4.0).max(0.0).powi(2).max(0.55 * f32::from(outside < 0.0));
                let wanted = self.foam * edge * (0.8 + 0.35 * course.dot(offset).clamp(-0.5, 1.0));
                *foam += (wanted - *foam).max(0.0) * rate;
            }
        });
    }

    /// Half the size of the box round it.
    fn extent(&self) -> Vec2 {
        self.heading.abs() * self.half_size.x + self.heading.perp().abs() * self.half_size.y
    }

    #[inline]
    fn half_beam_at(&self, along: f32x4) -> f32x4 {
        let fraction = along * self.half_size.x.recip();
        (1.0 - (fraction * fraction).fast_min(f32x4::ONE) * self.taper) * self.half_size.y
    }
}

/// Adds to a row four nodes at a time. `value` is given their distances from the first.
#[inline]
fn add_row(row: &mut [f32], cell: f32, value: impl Fn(f32x4) -> f32x4) {
    for (four, nodes) in row.chunks_mut(4).enumerate() {
        let values = value((f32x4::from_array([0.0, 1.0, 2.0, 3.0]) + 4.0 * four as f32) * cell);
        nodes.iter_mut().zip(values.to_array()).for_each(|(node, value)| *node += value);
    }
}

#[inline]
fn to_hull(offset: Vec2, x: f32x4, heading: Vec2) -> [f32x4; 2] {
    [heading, heading.perp()].map(|axis| x * axis.x + axis.dot(offset))
}

/// 1 within `half_width` of 0, blurred.
#[inline]
fn band(x: f32x4, half_width: f32x4, blur: f32) -> f32x4 {
    let step = |x: f32x4| {
        let t = (x * blur.recip()).fast_max(-f32x4::ONE).fast_min(f32x4::ONE);
        t * (0.75 - 0.25 * t * t)
    };
    step(x + half_width) - step(x - half_width)
}
