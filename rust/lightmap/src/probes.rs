//! Light probes: moving them to another bake's points.

use glam::{Mat3, Vec3, Vec4};

/// The number of coefficients in second-order spherical harmonics. Each is a colour.
pub const COEFFICIENTS_PER_PROBE: usize = 9;
/// The constant harmonic, times π.
const MEAN_FACTOR: f32 = 0.886227;

/// The probes that a point lies between, each with its weight.
pub type Corners = [(usize, f32); 4];

/// What a white matte surface with this normal shows under a probe's light, as Godot's shaders work it out.
pub fn irradiance(probe: &[Vec4; COEFFICIENTS_PER_PROBE], normal: Vec3) -> Vec3 {
    let Vec3 { x, y, z } = normal;
    let [linear, mixed] = [1.023327, 0.858086];
    let factors = [
        MEAN_FACTOR,
        linear * y,
        linear * z,
        linear * x,
        mixed * x * y,
        mixed * y * z,
        0.247708 * (3.0 * z * z - 1.0),
        mixed * x * z,
        0.429043 * (x * x - y * y),
    ];
    probe.iter().zip(factors).map(|(coefficient, factor)| *coefficient * factor).sum::<Vec4>().truncate()
}

/// The mean of [`irradiance`] over all normals.
pub fn mean_irradiance(probe: &[Vec4; COEFFICIENTS_PER_PROBE]) -> Vec3 {
    probe[0].truncate() * MEAN_FACTOR
}

/// A bake's probes, as Godot stores them.
#[derive(Clone, Default)]
pub struct LightProbes {
    /// The probes' positions, in the space of the LightmapGI.
    pub points: Vec<Vec3>,
    /// Each probe's [`COEFFICIENTS_PER_PROBE`] linear colours, one probe after the other.
    pub coefficients: Vec<Vec4>,
    /// The tetrahedra between the probes, as four indices into `points` each.
    pub tetrahedra: Vec<i32>,
    /// The BSP tree, at six words a node: a plane's four floats, then the nodes over and under it.
    /// `!n` is tetrahedron `n`.
    pub tree: Vec<i32>,
}

impl LightProbes {
    /// The coefficients at other points. Bakes place their probes apart when geometry moved between them.
    pub fn resample(&self, points: &[Vec3]) -> Vec<Vec4> {
        let mut resampled = vec![Vec4::ZERO; points.len() * COEFFICIENTS_PER_PROBE];
        let probes = self.coefficients.chunks_exact(COEFFICIENTS_PER_PROBE).collect::<Vec<_>>();
        for (index, (point, sum)) in points.iter().zip(resampled.chunks_exact_mut(COEFFICIENTS_PER_PROBE)).enumerate() {
            let corners = if self.points.get(index) == Some(point) {
                only(index)
            } else {
                self.corners_around(*point).or_else(|| self.nearest(*point)).unwrap_or_default()
            };
            for (corner, weight) in corners.into_iter().filter(|(_, weight)| *weight != 0.0) {
                let probe = probes.get(corner).copied().unwrap_or_default();
                sum.iter_mut().zip(probe).for_each(|(sum, coefficient)| *sum += coefficient * weight);
            }
        }
        resampled
    }

    /// The corners round `point`, with no negative weight. The tetrahedra do not fill a bake's box, so a point outside
    /// them is moved toward `middle` until it is inside one.
    pub fn corners_near(&self, point: Vec3, middle: Vec3) -> Option<Corners> {
        let mut tries = [0.0, 0.002, 0.02, 0.06, 0.15, 0.3, 0.6].into_iter();
        let corners = tries.find_map(|t| self.corners_around(point.lerp(middle, t))).or_else(|| self.nearest(point))?;
        let total: f32 = corners.iter().map(|(_, weight)| weight.max(0.0)).sum();
        Some(corners.map(|(corner, weight)| (corner, weight.max(0.0) / total)))
    }

    /// A few of the probes at the top of the bake. Godot puts one at each corner of its box.
    pub fn highest(&self) -> Vec<usize> {
        let top = self.points.iter().map(|point| point.y).fold(f32::MIN, f32::max);
        let all: Vec<usize> = (0..self.points.len()).filter(|&probe| self.points[probe].y > top - 1e-3).collect();
        all.iter().copied().step_by(all.len() / 16 + 1).collect()
    }

    fn nearest(&self, point: Vec3) -> Option<Corners> {
        let distance = |index: &usize| self.points[*index].distance_squared(point);
        (0..self.points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).map(only)
    }

    /// The corners of the tetrahedron that holds `point`, with their weights.
    fn corners_around(&self, point: Vec3) -> Option<Corners> {
        let mut index = 0;
        while index >= 0 {
            let node = self.tree.chunks_exact(6).nth(index as usize)?;
            let plane = Vec4::from_array(std::array::from_fn(|part| f32::from_bits(node[part] as u32)));
            let next = if plane.truncate().dot(point) > plane.w { node[4] } else { node[5] };
            // Only a damaged tree leads backwards.
            index = Some(next).filter(|next| !(0..=index).contains(next))?;
        }
        let corners = self.tetrahedra.chunks_exact(4).nth(!index as usize)?;
        let at = |corner: usize| self.points.get(corners[corner] as usize).copied();
        let weights = barycentric([at(0)?, at(1)?, at(2)?, at(3)?], point)?;
        let is_inside = weights.iter().all(|weight| *weight > -0.01);
        is_inside.then(|| std::array::from_fn(|corner| (corners[corner] as usize, weights[corner])))
    }
}

/// The weights of a tetrahedron's corners at a point. `None` if it is flat.
pub fn barycentric([a, b, c, d]: [Vec3; 4], point: Vec3) -> Option<[f32; 4]> {
    let along = Mat3::from_cols(b - a, c - a, d - a).try_inverse()? * (point - a);
    Some([1.0 - along.element_sum(), along.x, along.y, along.z])
}

fn only(probe: usize) -> Corners {
    [1.0, 0.0, 0.0, 0.0].map(|weight| (probe, weight))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probes(values: &[f32]) -> Vec<Vec4> {
        values.iter().flat_map(|&value| [Vec4::splat(value); COEFFICIENTS_PER_PROBE]).collect()
    }

    #[test]
    fn moved_probes_take_the_nearest() {
        let bake = LightProbes {
            points: vec![Vec3::X * 9.0, Vec3::X],
            coefficients: probes(&[8.0, 4.0]),
            ..LightProbes::default()
        };
        let moved = bake.resample(&[Vec3::ZERO, Vec3::X * 10.0]);
        assert_eq!(moved, probes(&[4.0, 8.0]));
    }

    /// A sky of radiance `1 + d·a + (d·a)²` in direction `d`, projected as Godot's lightmapper does it.
    #[test]
    fn irradiance_is_the_cosine_weighted_mean_of_radiance() {
        const COUNT: usize = 20_000;
        let directions = (0..COUNT).map(|index| {
            let (y, angle) = (1.0 - (2 * index + 1) as f32 / COUNT as f32, (index as f64 * 2.399_963_23).sin_cos());
            (Vec3::new(angle.0 as f32, 0.0, angle.1 as f32) * (1.0 - y * y).sqrt()).with_y(y)
        });
        let axis = Vec3::new(0.6, 0.48, -0.64);
        let radiance = |direction: Vec3| 1.0 + direction.dot(axis) + direction.dot(axis).powi(2);
        let mut probe = [Vec4::ZERO; COEFFICIENTS_PER_PROBE];
        for direction @ Vec3 { x, y, z } in directions.clone() {
            let (a, b) = (0.488603, 1.092548);
            let zonal = 0.315392 * (3.0 * z * z - 1.0);
            let basis =
                [0.282095, a * y, a * z, a * x, b * x * y, b * y * z, zonal, b * x * z, b * (x * x - y * y) / 2.0];
            probe.iter_mut().zip(basis).for_each(|(sum, it)| *sum += radiance(direction) * it * 4.0 / COUNT as f32);
        }
        for normal in [Vec3::Y, Vec3::NEG_X, Vec3::new(0.48, -0.64, 0.6)] {
            let sum: f32 = directions.clone().map(|it| radiance(it) * it.dot(normal).max(0.0)).sum();
            assert!((irradiance(&probe, normal).x - 4.0 * sum / COUNT as f32).abs() < 2e-3);
        }
        assert!((mean_irradiance(&probe).x - 4.0 / 3.0).abs() < 2e-3);
    }

    #[test]
    fn light_that_is_linear_in_space_is_resampled_exactly() {
        let light = |point: Vec3| 5.0 + point.dot(Vec3::new(1.0, -2.0, 3.0));
        // Two tetrahedra, over and under the plane z = 0.
        let points = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_Z];
        let mut bake = LightProbes {
            coefficients: probes(&points.iter().copied().map(light).collect::<Vec<_>>()),
            points,
            tetrahedra: vec![0, 1, 2, 3, 0, 1, 2, 4],
            tree: vec![0, 0, 1f32.to_bits() as i32, 0, !0, !1],
        };
        for point in [Vec3::new(0.2, 0.3, 0.4), Vec3::new(0.1, 0.5, -0.25)] {
            assert!((bake.resample(&[point])[8].x - light(point)).abs() < 1e-5);
        }
        assert_eq!(bake.resample(&[Vec3::Z * 3.0])[0].x, light(Vec3::Z), "outside");
        bake.tree[4] = 0;
        assert_eq!(bake.resample(&[Vec3::Z * 0.9])[0].x, light(Vec3::Z), "a tree with a loop");
    }
}
