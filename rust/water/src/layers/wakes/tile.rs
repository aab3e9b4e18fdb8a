//! A square of nodes on one grid of a wake, and the arithmetic on it.

use std::ops::Range;

use glam::{IVec2, Vec2};
use setpiece_shaders::WAKE_TILE_SIDE;

/// The nodes along a side that are the tile's own.
pub(super) const SIDE: i32 = WAKE_TILE_SIDE;
/// The neighbours' nodes that it keeps a copy of on each side: one for each power in [`DISPERSION`].
pub(super) const HALO: i32 = 4;
pub(super) const ROW: usize = (SIDE + 2 * HALO) as usize;
const NODES: usize = ROW * ROW;

/// The polynomial in the Laplacian that stands for the wavenumber, in cells. It is a least-squares fit, within 5% for
/// waves of 3 to 20 cells, and positive for every eigenvalue.
const DISPERSION: [f32; 5] = [0.182_463_56, 1.355_375_5, -0.651_473_4, 0.194_428_35, -0.019_036_65];
/// The weights of the nine-point Laplacian, which is nearly the same in every direction.
const EDGE: f32 = 2.0 / 3.0;
const CORNER: f32 = 1.0 / 6.0;
const DEGREE: f32 = 4.0 * (EDGE + CORNER);
/// Adding it and taking it away rounds the slow, subnormal numbers to zero.
const FLUSH: f32 = 1e-9;

/// A value for each node, with the halo, in rows along x.
pub(super) type Nodes = [f32; NODES];

#[derive(Debug)]
pub(super) struct Tile {
    pub key: IVec2,
    pub heights: Nodes,
    /// The rise of each node, in m/s.
    pub rates: Nodes,
    pub foam: Option<Box<Nodes>>,
    pub walls: Option<Box<Walls>>,
    /// The greatest amplitude on it, as of its last kick. It is infinite once it has been stirred since.
    pub amplitude: f32,
}

/// Where the land is, on a tile that has some.
#[derive(Debug)]
pub(super) struct Walls {
    /// 1 for water and 0 for a wall.
    open: Nodes,
    /// The sum of the weights of each node's open neighbours.
    degree: Nodes,
    /// From 0 in open water to 1 on a beach.
    absorption: Nodes,
}

/// The index of a node, counted from the tile's first own one.
#[inline]
pub(super) fn index(node: IVec2) -> usize {
    (node.y + HALO) as usize * ROW + (node.x + HALO) as usize
}

impl Walls {
    pub fn new(is_wall: impl Fn(IVec2) -> bool, absorption: impl Fn(IVec2) -> f32) -> Box<Self> {
        let node = |at: usize| IVec2::new((at % ROW) as i32, (at / ROW) as i32) - HALO;
        let open: Nodes = std::array::from_fn(|at| f32::from(!is_wall(node(at))));
        let mut degree = [0.0; NODES];
        let inner = rows(1);
        degree[inner.clone()].iter_mut().zip(neighbor_sums(&open, inner)).for_each(|(degree, sum)| *degree = sum);
        Box::new(Self { open, degree, absorption: std::array::from_fn(|at| absorption(node(at))) })
    }
}

impl Tile {
    pub fn new(key: IVec2, walls: Option<Box<Walls>>) -> Box<Self> {
        Box::new(Self { key, heights: [0.0; NODES], rates: [0.0; NODES], foam: None, walls, amplitude: f32::INFINITY })
    }

    pub fn foam_mut(&mut self) -> &mut Nodes {
        self.foam.get_or_insert_with(|| Box::new([0.0; NODES]))
    }

    /// Moves the heights on by their rates.
    pub fn drift(&mut self, dt: f32) {
        self.heights.iter_mut().zip(&self.rates).for_each(|(height, rate)| *height += rate * dt);
    }

    /// Takes `pull` times the wavenumber times the height from each rate, which then loses the fraction `loss`, and on
    /// a beach `beach_loss`. No height stays over `max_height`.
    pub fn kick(&mut self, pull: f32, [loss, beach_loss]: [f32; 2], max_height: f32, scratch: &mut [Nodes; 2]) {
        self.heights.iter_mut().for_each(|height| *height = (height.clamp(-max_height, max_height) + FLUSH) - FLUSH);
        if let Some(walls) = &self.walls {
            self.heights.iter_mut().zip(&walls.open).for_each(|(height, open)| *height *= open);
        }
        // Horner's rule. Each pass spoils one more ring of the halo.
        let [mut sum, mut next] = scratch.each_mut();
        sum.iter_mut().zip(&self.heights).for_each(|(sum, height)| *sum = DISPERSION[4] * height);
        for (pass, &coefficient) in DISPERSION[..4].iter().rev().enumerate() {
            let span = rows(pass + 1);
            let own = sum[span.clone()].iter().zip(&self.heights[span.clone()]);
            let terms = next[span.clone()].iter_mut().zip(own).zip(neighbor_sums(sum, span.clone()));
            match &self.walls {
                None => terms.for_each(|((next, (sum, height)), around)| {
                    *next = DEGREE * sum - around + coefficient * height;
                }),
                Some(walls) => terms.zip(walls.open[span.clone()].iter().zip(&walls.degree[span])).for_each(
                    |(((next, (sum, height)), around), (open, degree))| {
                        *next = open * (degree * sum - around) + coefficient * height;
                    },
                ),
            }
            std::mem::swap(&mut sum, &mut next);
        }
        let own = rows(HALO as usize);
        for (rate, sum) in self.rates[own.clone()].iter_mut().zip(&sum[own]) {
            *rate = ((*rate - pull * sum) * (1.0 - loss) + FLUSH) - FLUSH;
        }
        if let Some(walls) = &self.walls {
            for ((rate, open), absorption) in self.rates.iter_mut().zip(&walls.open).zip(&walls.absorption) {
                *rate *= open * (1.0 - beach_loss * absorption);
            }
        }
    }

    /// The greatest amplitude among these nodes, of waves with that angular frequency.
    pub fn amplitude_in(&self, first: IVec2, size: IVec2, frequency: f32) -> f32 {
        largest(&self.heights, first, size).max(largest(&self.rates, first, size) / frequency)
    }

    /// Spreads the foam by `spread` square cells, and leaves the fraction `kept` of it.
    pub fn age_foam(&mut self, spread: f32, kept: f32, scratch: &mut Nodes) {
        let Some(foam) = &mut self.foam else { return };
        let span = rows(HALO as usize);
        *scratch = **foam;
        for (foam, around) in foam[span.clone()].iter_mut().zip(neighbor_sums(scratch, span)) {
            *foam = ((*foam + spread * (around - DEGREE * *foam)) * kept + FLUSH) - FLUSH;
        }
    }

    /// Carries everything by `shift` cells, which is at most 1 along each axis. That spoils the halo.
    pub fn advect(&mut self, shift: Vec2, scratch: &mut Nodes) {
        for nodes in [&mut self.heights, &mut self.rates].into_iter().chain(self.foam.as_deref_mut()) {
            resample(nodes, scratch, 1, shift.x);
            resample(scratch, nodes, ROW, shift.y);
        }
    }

    /// Fills the halo on one side, or corner, from the neighbour there, or with still water.
    pub fn copy_halo(&mut self, side: IVec2, neighbor: Option<&Self>) {
        let span = |side: i32| [(-HALO, HALO), (0, SIDE), (SIDE, HALO)][(side + 1) as usize];
        let ((x, width), (z, length)) = (span(side.x), span(side.y));
        let (to, from) = (index(IVec2::new(x, z)), index(IVec2::new(x, z) - side * SIDE));
        let copy = |own: &mut Nodes, other: Option<&Nodes>| match width {
            HALO => copy_block::<{ HALO as usize }>(&mut own[to..], other.map(|other| &other[from..]), length),
            _ => copy_block::<{ SIDE as usize }>(&mut own[to..], other.map(|other| &other[from..]), length),
        };
        copy(&mut self.heights, neighbor.map(|tile| &tile.heights));
        copy(&mut self.rates, neighbor.map(|tile| &tile.rates));
        let foam = neighbor.and_then(|tile| tile.foam.as_deref());
        let arrives = |foam| largest(foam, IVec2::new(x, z) - side * SIDE, IVec2::new(width, length)) > Self::MIN_FOAM;
        if self.foam.is_some() || foam.is_some_and(arrives) {
            copy(self.foam_mut(), foam);
        }
    }

    /// Less foam is not seen.
    pub const MIN_FOAM: f32 = 0.04;
}

/// The greatest magnitude in a block of nodes, whose width is a multiple of 4.
pub(super) fn largest(nodes: &Nodes, first: IVec2, size: IVec2) -> f32 {
    let mut most = wide::f32x4::ZERO;
    for row in nodes[index(first)..].chunks(ROW).take(size.y as usize) {
        for four in row[..size.x as usize].as_chunks::<4>().0 {
            most = most.fast_max(wide::f32x4::from_array(*four).abs());
        }
    }
    most.to_array().into_iter().fold(0.0, f32::max)
}

/// The nodes from the first to the last that lie so many rings inside the halo's edge.
fn rows(rings: usize) -> Range<usize> {
    rings * (ROW + 1)..NODES - rings * (ROW + 1)
}

/// The weighted sum of the eight neighbours of each of these nodes.
#[inline(always)]
fn neighbor_sums(nodes: &Nodes, span: Range<usize>) -> impl Iterator<Item = f32> {
    let shifted = |by: isize| nodes[span.start.wrapping_add_signed(by)..][..span.len()].iter();
    let pairs = |by: isize| shifted(-by).zip(shifted(by)).map(|(before, after)| before + after);
    let row = ROW as isize;
    let (edges, corners) = (pairs(1).zip(pairs(row)), pairs(row - 1).zip(pairs(row + 1)));
    edges.zip(corners).map(|(edges, corners)| EDGE * (edges.0 + edges.1) + CORNER * (corners.0 + corners.1))
}

/// Lagrange's cubic through the four nodes about the place that each node's water comes from.
fn resample(from: &Nodes, to: &mut Nodes, stride: usize, shift: f32) {
    let (t, first) = if shift > 0.0 { (1.0 - shift, 0) } else { (-shift, stride) };
    let weights = [
        -t * (t - 1.0) * (t - 2.0) / 6.0,
        (t + 1.0) * (t - 1.0) * (t - 2.0) / 2.0,
        -(t + 1.0) * t * (t - 2.0) / 2.0,
        (t + 1.0) * t * (t - 1.0) / 6.0,
    ];
    let tap = |tap: usize| from[first + tap * stride..].iter().map(move |value| value * weights[tap]);
    let taps = tap(0).zip(tap(1)).zip(tap(2).zip(tap(3)));
    to[2 * stride..].iter_mut().zip(taps).for_each(|(to, ((a, b), (c, d)))| *to = (a + b) + (c + d));
}

#[inline(always)]
fn copy_block<const WIDTH: usize>(to: &mut [f32], from: Option<&[f32]>, length: i32) {
    for start in (0..length as usize).map(|row| row * ROW) {
        to[start..start + WIDTH].copy_from_slice(from.map_or(&[0.0; WIDTH], |from| &from[start..start + WIDTH]));
    }
}
