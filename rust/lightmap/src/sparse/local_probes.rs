//! The probes that one term lights, with enough of their surroundings to be read at any other bake's points.

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::probes::{COEFFICIENTS_PER_PROBE, LightProbes, barycentric};

/// One probe's spherical harmonics.
pub type Harmonics = [Vec3; COEFFICIENTS_PER_PROBE];

/// Some probes of a bake. The light is 0 outside its tetrahedra.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LocalProbes {
    /// The lit ones come first, and then the other corners of their tetrahedra.
    points: Vec<[f32; 3]>,
    light: Vec<[[f32; 3]; COEFFICIENTS_PER_PROBE]>,
    tetrahedra: Vec<[u32; 4]>,
}

impl LocalProbes {
    /// Those of `probes` that `light` gives a value, by their index.
    pub fn new(probes: &LightProbes, light: impl Fn(usize) -> Option<Harmonics>) -> Self {
        let lit = (0..probes.points.len()).filter_map(|index| Some((index, light(index)?)));
        let (mut kept, light): (Vec<usize>, Vec<Harmonics>) =
            lit.filter(|(_, light)| light.iter().all(|color| color.is_finite())).unzip();
        let mut numbers: FxHashMap<usize, usize> = kept.iter().copied().zip(0..).collect();
        let mut tetrahedra = Vec::new();
        for corners in probes.tetrahedra.as_chunks::<4>().0.iter().map(|corners| corners.map(|corner| corner as usize))
        {
            let is_lit = corners.iter().any(|corner| numbers.get(corner).is_some_and(|number| *number < light.len()));
            if is_lit && corners.iter().all(|corner| *corner < probes.points.len()) {
                tetrahedra.push(corners.map(|corner| {
                    *numbers.entry(corner).or_insert_with(|| {
                        kept.push(corner);
                        kept.len() - 1
                    }) as u32
                }));
            }
        }
        Self {
            points: kept.iter().map(|index| probes.points[*index].into()).collect(),
            light: light.iter().map(|light| light.map(Vec3::into)).collect(),
            tetrahedra,
        }
    }

    /// The light at each of `points` that has any, by its index.
    pub fn resample(&self, points: &[Vec3]) -> Vec<(usize, Harmonics)> {
        let own = || self.points.iter().copied().map(Vec3::from);
        let (min, max) = (own().fold(Vec3::INFINITY, Vec3::min), own().fold(Vec3::NEG_INFINITY, Vec3::max));
        let numbers: FxHashMap<[u32; 3], usize> =
            self.points.iter().map(|point| point.map(f32::to_bits)).zip(0..).collect();
        let light_at = |point: Vec3| match numbers.get(&point.to_array().map(f32::to_bits)) {
            Some(number) => Some(self.light.get(*number)?.map(Vec3::from)),
            None => self.tetrahedra.iter().find_map(|corners| self.interpolate(*corners, point)),
        };
        let near = points.iter().enumerate().filter(|(_, point)| point.cmpge(min).all() && point.cmple(max).all());
        near.filter_map(|(index, point)| Some((index, light_at(*point)?))).collect()
    }

    fn interpolate(&self, corners: [u32; 4], point: Vec3) -> Option<Harmonics> {
        let weights = barycentric(corners.map(|corner| self.points[corner as usize].into()), point)?;
        let lit = || {
            corners.iter().zip(weights).filter_map(|(corner, weight)| Some((self.light.get(*corner as usize)?, weight)))
        };
        let coefficient = |order: usize| lit().map(|(light, weight)| Vec3::from(light[order]) * weight).sum();
        weights.iter().all(|weight| *weight > -1e-3).then(|| std::array::from_fn(coefficient))
    }

    pub(super) fn is_sound(&self) -> bool {
        let mut numbers = self.points.iter().chain(self.light.as_flattened()).flatten();
        numbers.all(|number| number.is_finite())
            && self.tetrahedra.as_flattened().iter().all(|corner| (*corner as usize) < self.points.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_lit_probe_falls_off_linearly_to_its_neighbours_and_the_rest_is_not_kept() {
        let points = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_Z];
        let probes = LightProbes { points, tetrahedra: vec![0, 1, 2, 3, 0, 1, 2, 4], ..LightProbes::default() };
        let local = LocalProbes::new(&probes, |index| (index == 3).then_some([Vec3::splat(8.0); 9]));
        assert_eq!((local.points.len(), local.tetrahedra.len()), (4, 1));
        let found =
            local.resample(&[Vec3::X, Vec3::Z, Vec3::new(0.1, 0.2, 0.25), Vec3::new(0.1, 0.2, -0.25), Vec3::ONE]);
        assert_eq!(found, [(1, [Vec3::splat(8.0); 9]), (2, [Vec3::splat(2.0); 9])]);
    }
}
