use glam::{Vec3, Vec4};

/// A probe is second-order spherical harmonics, one colour per coefficient.
pub const COEFFICIENTS_PER_PROBE: usize = 9;

/// A bake's coefficients at the points of another, each taken from its nearest probe.
/// Bakes place their probes apart when geometry moved between them.
pub fn resample_probes(points: &[Vec3], coefficients: &[Vec4], onto: &[Vec3]) -> Vec<Vec4> {
    if points == onto {
        return coefficients.to_vec();
    }
    let probes = || points.iter().zip(coefficients.chunks_exact(COEFFICIENTS_PER_PROBE));
    let nearest = |target: &Vec3| {
        probes()
            .min_by(|a, b| a.0.distance_squared(*target).total_cmp(&b.0.distance_squared(*target)))
            .map_or(&[Vec4::ZERO; COEFFICIENTS_PER_PROBE][..], |(_, probe)| probe)
    };
    onto.iter().flat_map(nearest).copied().collect()
}

/// The sum of states' coefficients, each weighted by colour, which is the sum of their light.
pub fn sum_probes<'a>(states: impl IntoIterator<Item = (&'a [Vec4], Vec3)>, length: usize) -> Vec<Vec4> {
    let mut total = vec![Vec4::ZERO; length];
    for (coefficients, weight) in states {
        total
            .iter_mut()
            .zip(coefficients)
            .for_each(|(sum, coefficient)| *sum += *coefficient * weight.extend(weight.max_element()));
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probes(values: &[f32]) -> Vec<Vec4> {
        values.iter().flat_map(|&value| [Vec4::splat(value); COEFFICIENTS_PER_PROBE]).collect()
    }

    #[test]
    fn moved_probes_take_the_nearest_and_then_add() {
        let moved = resample_probes(&[Vec3::X * 9.0, Vec3::X], &probes(&[8.0, 4.0]), &[Vec3::ZERO, Vec3::X * 10.0]);
        assert_eq!(moved, probes(&[4.0, 8.0]));
        let whole =
            sum_probes([(&moved[..], Vec3::splat(0.5)), (&probes(&[1.0, 2.0])[..], Vec3::splat(2.0))], moved.len());
        assert_eq!(whole, probes(&[4.0, 8.0]));
        let sum = sum_probes([(&moved[..], Vec3::splat(0.5)), (&probes(&[1.0, 2.0])[..], 2.0 * Vec3::X)], moved.len());
        assert_eq!(
            [sum[0], sum[COEFFICIENTS_PER_PROBE]].map(Vec4::truncate),
            [[4.0, 2.0, 2.0], [8.0, 4.0, 4.0]].map(Vec3::from)
        );
    }
}
