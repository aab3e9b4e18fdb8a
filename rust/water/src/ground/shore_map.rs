//! How much later and lower waves arrive for the ground, from any direction.
//!
//! For three wavelengths and eight directions, the eikonal equation `|∇S| = k(depth)` gives the phase `S`, by fast
//! sweeping. The map holds what that adds to a plane wave's phase. It depends on the ground alone, so the wind can
//! change freely, and every machine finds the same.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use setpiece_shaders::SHORE_DIRECTIONS;

use super::depths::{DEEP, lattice_over, sound};
use super::lattice::Lattice;
use super::mesh::Ground;
use super::shoreline::Shoreline;

/// The deep-water wavelengths that it is solved for, in metres.
pub(crate) const BAND_LENGTHS: [f32; 3] = [5.0, 25.0, 125.0];
/// In metres. Waves are no slower than at this depth.
const MIN_DEPTH: f32 = 0.25;
/// In metres. Behind land, the sea is back to its height after this much open water.
const FETCH: f32 = 400.0;
/// How much land beside the waves' way takes from them, against open water's weight of 1.
const LAND_WEIGHT: f32 = 0.25;
/// A half float holds no more.
const MAX_PHASE: Vec3A = Vec3A::splat(6e4);
const UNREACHED: f32 = 1e15;

const NEIGHBORS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// The shallows of a sea.
#[derive(Debug)]
pub struct ShoreMap {
    pub(crate) lattice: Lattice,
    /// The y of the surface that its depths are measured from.
    pub(crate) level: f32,
    texels: Vec<Vec4>,
}

impl ShoreMap {
    /// `None` if no wave would feel this ground.
    pub fn new(ground: &Ground, shoreline: &Shoreline) -> Option<Self> {
        let lattice = lattice_over(ground, shoreline)?;
        let depths = sound(ground, shoreline, &lattice);
        // A volume that lies wholly in a collider is no sea with a shore.
        if depths.iter().all(|&depth| depth >= DEEP) || depths.iter().all(|&depth| depth <= 0.0) {
            return None;
        }
        let solver = Solver::new(lattice, &depths, ground.bounds);
        let mut texels = Vec::with_capacity(lattice.len() * (SHORE_DIRECTIONS + 1));
        for direction in 0..SHORE_DIRECTIONS {
            texels.extend(solver.solve(Vec2::from_angle(TAU * direction as f32 / SHORE_DIRECTIONS as f32)));
        }
        texels.extend(depths.iter().map(|&depth| Vec4::X * depth));
        Some(Self { lattice, level: ground.level, texels })
    }

    /// The x and z of its first node, and the distance between nodes.
    pub fn placement(&self) -> (Vec2, f32) {
        (self.lattice.origin, self.lattice.cell)
    }

    /// The nodes along x and z.
    pub fn size(&self) -> IVec2 {
        self.lattice.size
    }

    /// The same map, moved as a level is in a shift of its origin.
    pub fn translated(&self, shift: Vec3) -> Self {
        let lattice = Lattice { origin: self.lattice.origin + shift.xz(), ..self.lattice };
        Self { lattice, level: self.level + shift.y, texels: self.texels.clone() }
    }

    /// Its layers for a texture, which some devices cannot have in full floats. Each direction has two: its values as
    /// half floats, and what those lack.
    pub fn half_float_layers(&self) -> impl Iterator<Item = Vec<u16>> {
        let split = |index: usize| {
            let values: &[f32] = bytemuck::cast_slice(self.layer(index));
            let rounded = Vec::<f16>::from_f32_slice(values);
            let lacking: Vec<f32> =
                values.iter().zip(rounded.to_f32_vec()).map(|(value, rounded)| value - rounded).collect();
            [rounded, Vec::from_f32_slice(&lacking)].map(HalfFloatVecExt::reinterpret_into)
        };
        (0..=SHORE_DIRECTIONS).flat_map(split).take(2 * SHORE_DIRECTIONS + 1)
    }

    /// For each direction in turn from +x toward +z, the added phase of each wavelength and the fraction of their
    /// height that waves have kept. The last layer's x is the depth.
    #[inline]
    pub(crate) fn layer(&self, index: usize) -> &[Vec4] {
        &self.texels[index * self.lattice.len()..][..self.lattice.len()]
    }
}

struct Solver {
    lattice: Lattice,
    is_wet: Vec<bool>,
    /// The phase that each wavelength takes to cross each node's cell.
    crossings: Vec<Vec3A>,
    /// The wavenumbers in the deepest water, with which waves start.
    deepest: Vec3A,
    /// The wet nodes within the water's sides, and how many more it would have beyond the lattice.
    water: Vec<usize>,
    beyond: f32,
}

impl Solver {
    fn new(lattice: Lattice, depths: &[f32], [min, max]: [Vec2; 2]) -> Self {
        let crossing = |depth: &f32| Vec3A::from(BAND_LENGTHS.map(|it| wavenumber(TAU / it, depth.max(MIN_DEPTH))));
        let is_wet: Vec<bool> = depths.iter().map(|&depth| depth > 0.0).collect();
        let crossings = depths.iter().map(|depth| crossing(depth) * lattice.cell).collect();
        let place = |node: IVec2| lattice.origin + node.as_vec2() * lattice.cell;
        let is_inside = |node: IVec2| (place(node).cmpgt(min) & place(node).cmplt(max)).all();
        let own: Vec<usize> = lattice.nodes().filter(|&node| is_inside(node)).map(|node| lattice.index(node)).collect();
        let beyond = ((max - min).element_product() / lattice.cell.powi(2) - own.len() as f32).max(0.0);
        let water: Vec<usize> = own.into_iter().filter(|&at| is_wet[at]).collect();
        let deepest = crossing(&water.iter().map(|&at| depths[at]).fold(0.0, f32::max));
        Self { lattice, is_wet, crossings, deepest, water, beyond }
    }

    fn solve(&self, direction: Vec2) -> Vec<Vec4> {
        let step = direction.round().as_ivec2();
        let mut exposures = self.exposures(step, FETCH);
        // Water that land would leave mostly calm has no sea to come from. It is a lake, and keeps the waves it was given.
        let area = self.water.len() as f32 + self.beyond;
        if self.water.iter().map(|&at| exposures[at]).sum::<f32>() + self.beyond < 0.5 * area {
            exposures = self.exposures(step, (area.sqrt() * self.lattice.cell / 5.0).min(FETCH));
        }
        let along = |node: IVec2| direction.dot((node - self.lattice.size / 2).as_vec2()) * self.lattice.cell;
        let plane = |node: IVec2| TAU / Vec3A::from(BAND_LENGTHS) * along(node);
        let phases = self.phases(step, |node| self.deepest * along(node));
        let texel = |node: IVec2| {
            let at = self.lattice.index(node);
            let is_reached = phases[at].x < UNREACHED / 2.0 && self.is_wet[at];
            let exposure = exposures[at].powi(2) * (3.0 - 2.0 * exposures[at]);
            is_reached.then(|| (phases[at] - plane(node)).clamp(-MAX_PHASE, MAX_PHASE).extend(exposure))
        };
        self.extended(self.lattice.nodes().map(texel).collect(), &exposures)
    }

    /// Marches with the waves. Each node takes the mean of the three before it, and land gives nothing.
    fn exposures(&self, step: IVec2, fetch: f32) -> Vec<f32> {
        let before = match step.x * step.y {
            0 => [step, step + step.perp(), step - step.perp()],
            _ => [step, step.with_x(0), step.with_y(0)],
        };
        let mut exposures = vec![0.0; self.lattice.len()];
        for node in self.in_order(step).filter(|&node| self.is_wet[self.lattice.index(node)]) {
            let (mut sum, mut weights) = (0.0, 0.0);
            for from in before.map(|back| node - back) {
                // Beside the lattice, all is as at its edge.
                let beside =
                    IVec2::select(step.cmpeq(IVec2::ZERO), from.clamp(IVec2::ZERO, self.lattice.size - 1), from);
                let is_land = |node| self.lattice.checked_index(node).is_some_and(|at| !self.is_wet[at]);
                match self.lattice.checked_index(beside) {
                    None => (sum, weights) = (sum + 1.0, weights + 1.0),
                    Some(_)
                        if is_land(beside) || (is_land(beside.with_x(node.x)) && is_land(beside.with_y(node.y))) =>
                    {
                        weights += LAND_WEIGHT;
                    }
                    Some(at) => (sum, weights) = (sum + exposures[at], weights + 1.0),
                }
            }
            exposures[self.lattice.index(node)] = (sum / weights + self.lattice.cell / fetch).min(1.0);
        }
        exposures
    }

    /// Waves start as plane ones where they enter the lattice, or leave the land that lies at its edge.
    fn phases(&self, step: IVec2, plane: impl Fn(IVec2) -> Vec3A) -> Vec<Vec3A> {
        // A border of nodes that are never reached spares the sweeps all tests.
        let padded = Lattice { size: self.lattice.size + 2, ..self.lattice };
        let mut phases = vec![Vec3A::splat(UNREACHED); padded.len()];
        let mut crossings = vec![Vec3A::ZERO; padded.len()];
        let mut is_outer_land = vec![false; self.lattice.len()];
        for node in self.in_order(step) {
            let at = self.lattice.index(node);
            let is_first = self.lattice.checked_index(node - step).is_none_or(|before| is_outer_land[before]);
            match (self.is_wet[at], is_first) {
                (true, true) => phases[padded.index(node + 1)] = plane(node),
                (true, false) => crossings[padded.index(node + 1)] = self.crossings[at],
                (false, _) => is_outer_land[at] = is_first,
            }
        }
        let (row, with) = (padded.size.x as usize, IVec2::select(step.cmplt(IVec2::ZERO), IVec2::NEG_ONE, IVec2::ONE));
        let turns = [IVec2::ONE, IVec2::new(1, -1), IVec2::new(-1, 1), IVec2::NEG_ONE];
        for signs in turns.iter().chain(&turns[..3]).map(|turn| turn * with) {
            self.lattice.nodes_toward(signs).for_each(|node| {
                let at = padded.index(node + 1);
                let crossing = crossings[at];
                if crossing.x > 0.0 {
                    let (a, b) = (phases[at - 1].min(phases[at + 1]), phases[at - row].min(phases[at + row]));
                    let gap = (a - b).abs().min(crossing);
                    let root =
                        wide::f32x4::from_array((2.0 * crossing * crossing - gap * gap).extend(0.0).to_array()).sqrt();
                    phases[at] = phases[at].min(a.min(b) + (gap + Vec3A::from_slice(root.as_array())) / 2.0);
                }
            });
        }
        self.lattice.nodes().map(|node| phases[padded.index(node + 1)]).collect()
    }

    /// Gives land, and water that no wave reaches, the phases beside it. The most exposed side goes first, so that the
    /// jump across a wall lies on its calm side.
    fn extended(&self, mut texels: Vec<Option<Vec4>>, exposures: &[f32]) -> Vec<Vec4> {
        let is_open =
            |texels: &[Option<Vec4>], node| self.lattice.checked_index(node).is_some_and(|at| texels[at].is_none());
        let mut front: Vec<IVec2> =
            self.lattice.nodes().filter(|&node| texels[self.lattice.index(node)].is_some()).collect();
        front.retain(|node| NEIGHBORS.iter().any(|to| is_open(&texels, node + to)));
        front.sort_by_key(|node| Reverse(exposures[self.lattice.index(*node)].to_bits()));
        let mut queue = VecDeque::from(front);
        while let Some(node) = queue.pop_front() {
            let texel = texels[self.lattice.index(node)].unwrap_or_default();
            for next in NEIGHBORS.map(|to| node + to) {
                if is_open(&texels, next) {
                    let at = self.lattice.index(next);
                    texels[at] = Some(if self.is_wet[at] { texel.with_w(exposures[at].powi(2)) } else { texel });
                    queue.push_back(next);
                }
            }
        }
        texels.into_iter().map(Option::unwrap_or_default).collect()
    }

    /// All nodes, each after those that waves going by `step` pass before it.
    fn in_order(&self, step: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        let signs = IVec2::select(step.cmplt(IVec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
        let swapped = move |it: IVec2| if step.y == 0 { IVec2::new(it.y, it.x) } else { it };
        Lattice { size: swapped(self.lattice.size), ..self.lattice }.nodes_toward(swapped(signs)).map(swapped)
    }
}

/// The root of `deep = k·tanh(k·depth)`, within 1%, by Guo's formula.
fn wavenumber(deep: f32, depth: f32) -> f32 {
    let power = (deep * depth).powf(1.245_4);
    if power > 12.0 { deep } else { deep * (1.0 - (-power).exp()).powf(-0.401_477) }
}
