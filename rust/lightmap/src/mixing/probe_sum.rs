//! Adds up the light probes, touching only those that a changed term lights.

use glam::{DVec3, Vec3, Vec4};

use super::terms::PatchedState;
use crate::probes::{COEFFICIENTS_PER_PROBE, LightProbes};

/// Changed boxes are joined until there are at most so many.
const MAX_BOXES: usize = 4;

type Bounds = [Vec3; 2];

struct ProbeTerm {
    probes: Vec<u32>,
    light: Vec<[Vec3; COEFFICIENTS_PER_PROBE]>,
    /// Round the tetrahedra of its probes.
    bounds: Bounds,
    weight: Vec3,
}

/// The sum of the terms' probes, at one set of points.
pub struct ProbeSum {
    terms: Vec<ProbeTerm>,
    /// In double precision, so that no error gathers as changes are added.
    totals: Vec<[DVec3; COEFFICIENTS_PER_PROBE]>,
    updates: u32,
    /// For each probe, the update in which it last changed.
    changed_at: Vec<u32>,
    /// The probes that changed in the last update, and in the one before.
    changed: [Vec<u32>; 2],
}

fn join(one: Bounds, other: Bounds) -> Bounds {
    [one[0].min(other[0]), one[1].max(other[1])]
}

impl ProbeSum {
    /// Its terms are those of `patched`, and then one for each of `whole`. They are read at the points of `layout`.
    pub fn new(layout: &LightProbes, whole: &[LightProbes], patched: &[PatchedState]) -> Self {
        let mut around: Vec<Bounds> = layout.points.iter().map(|point| [*point; 2]).collect();
        for corners in layout.tetrahedra.as_chunks::<4>().0 {
            let points = corners.iter().filter_map(|corner| layout.points.get(*corner as usize));
            let bounds = points.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |bounds, point| join(bounds, [*point; 2]));
            for corner in corners {
                around.get_mut(*corner as usize).into_iter().for_each(|around| *around = join(*around, bounds));
            }
        }
        let of_whole = whole.iter().map(|probes| {
            let colors = probes.resample(&layout.points);
            colors.as_chunks().0.iter().map(|probe| probe.map(Vec4::truncate)).enumerate().collect()
        });
        let of_patches =
            patched.iter().flat_map(|state| &state.bake.terms).map(|term| term.probes.resample(&layout.points));
        let term = |mut lit: Vec<(usize, [Vec3; COEFFICIENTS_PER_PROBE])>| {
            lit.retain(|(_, light)| light[0] != Vec3::ZERO && light.iter().all(|color| color.is_finite()));
            let bounds = lit.iter().map(|(probe, _)| around[*probe]).reduce(join).unwrap_or_default();
            let (probes, light) = lit.into_iter().map(|(probe, light)| (probe as u32, light)).unzip();
            ProbeTerm { probes, light, bounds, weight: Vec3::ZERO }
        };
        Self {
            terms: of_patches.chain(of_whole).map(term).collect(),
            totals: vec![Default::default(); layout.points.len()],
            updates: 0,
            changed_at: vec![0; layout.points.len()],
            changed: Default::default(),
        }
    }

    /// Takes a weight for each term. Returns the corners of a few boxes round all that has changed.
    pub fn update(&mut self, weights: impl Iterator<Item = Vec3>) -> Vec<Bounds> {
        let mut boxes: Vec<Bounds> = Vec::new();
        for (term, weight) in self
            .terms
            .iter_mut()
            .zip(weights)
            .filter(|(term, weight)| term.weight != *weight && !term.probes.is_empty())
        {
            if boxes.is_empty() {
                self.updates = self.updates.wrapping_add(1);
                self.changed.reverse();
                self.changed[0].clear();
            }
            let change = weight.as_dvec3() - std::mem::replace(&mut term.weight, weight).as_dvec3();
            for (&probe, light) in term.probes.iter().zip(&term.light) {
                self.totals[probe as usize]
                    .iter_mut()
                    .zip(light)
                    .for_each(|(total, light)| *total += light.as_dvec3() * change);
                if std::mem::replace(&mut self.changed_at[probe as usize], self.updates) != self.updates {
                    self.changed[0].push(probe);
                }
            }
            add_box(&mut boxes, term.bounds);
        }
        boxes
    }

    /// Brings up to date a copy of the coefficients that has missed the last two changes.
    pub fn write<T>(&self, coefficients: &mut [T], convert: impl Fn(Vec4) -> T) {
        let earlier = self.changed[1].iter().filter(|probe| self.changed_at[**probe as usize] != self.updates);
        for &probe in self.changed[0].iter().chain(earlier) {
            let colors = &mut coefficients[probe as usize * COEFFICIENTS_PER_PROBE..][..COEFFICIENTS_PER_PROBE];
            colors
                .iter_mut()
                .zip(&self.totals[probe as usize])
                .for_each(|(color, total)| *color = convert(total.as_vec3().extend(1.0)));
        }
    }
}

/// Joins `bounds` to the box that it grows least, if that costs no more than a box of its own or there are too many.
fn add_box(boxes: &mut Vec<Bounds>, bounds: Bounds) {
    let volume = |[min, max]: Bounds| (max - min).element_product();
    let growth = |other: &Bounds| volume(join(*other, bounds)) - volume(*other);
    let is_full = boxes.len() == MAX_BOXES;
    let nearest = boxes.iter_mut().min_by(|a, b| growth(a).total_cmp(&growth(b)));
    match nearest.filter(|nearest| is_full || growth(nearest) <= volume(bounds)) {
        Some(nearest) => *nearest = join(*nearest, bounds),
        None => boxes.push(bounds),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Term `n` lights probe `n` alone, with `n + 1`.
    fn row_of_lamps() -> ProbeSum {
        let layout = LightProbes { points: (0..6).map(|x| Vec3::X * x as f32).collect(), ..LightProbes::default() };
        let lamp = |lit: usize| {
            let coefficients = (0..54).map(|index| Vec4::splat(if index / 9 == lit { lit as f32 + 1.0 } else { 0.0 }));
            LightProbes { coefficients: coefficients.collect(), ..layout.clone() }
        };
        ProbeSum::new(&layout, &(0..6).map(lamp).collect::<Vec<_>>(), &[])
    }

    #[test]
    fn two_copies_that_are_written_in_turn_hold_the_exact_sum_after_any_changes() {
        let (mut sum, mut random) = (row_of_lamps(), fastrand::Rng::with_seed(1));
        let (mut weights, mut copies) = ([0.0; 6], [[0.0; 54]; 2]);
        for _ in 0..5000 {
            let lamp = random.usize(0..6);
            weights[lamp] = [0.0, 1000.0, random.f32()][random.usize(0..3)];
            let boxes = sum.update(weights.into_iter().map(Vec3::splat));
            if !boxes.is_empty() {
                assert_eq!(boxes, [[Vec3::X * lamp as f32; 2]]);
                copies.reverse();
                sum.write(&mut copies[0], |color| color.x);
            }
            for (index, value) in copies[0].iter().enumerate() {
                let expected = weights[index / 9] * (index / 9 + 1) as f32;
                assert!((value - expected).abs() <= 1e-6 * expected + 1e-8, "{value} for {expected}");
            }
        }
    }
}
