//! Blends the values that are no light, such as a range, a sky's colour or a door's transform.

use glam::{Affine3A, Quat};

use crate::weights::Contribution;

/// The weighted mean of the base states' `values`, which each lamp then pulls toward its own value.
///
/// `lerp` returns `None` for values that can only switch. The dominant base state's then holds, or that of a lamp
/// which is more than half on. The result is `None` if no state that has weight has a value.
pub fn blend_values<'a, T: Clone + 'a>(
    values: impl Iterator<Item = (&'a T, Contribution)> + Clone,
    lerp: impl Fn(&T, &T, f32) -> Option<T>,
) -> Option<T> {
    let given = |is_additive: bool| {
        let shown = values.clone().filter(move |(_, state)| state.is_additive == is_additive && state.weight > 0.0);
        shown.map(|(value, state)| (value, state.weight))
    };
    let dominant = given(false).reduce(|a, b| if b.1 > a.1 { b } else { a });
    let mut result = dominant.or_else(|| given(true).next())?.0.clone();
    let mut total = 0.0;
    for (value, weight) in given(false) {
        total += weight;
        result = lerp(&result, value, weight / total).unwrap_or(result);
    }
    for (value, weight) in given(true) {
        result = lerp(&result, value, weight.min(1.0)).unwrap_or(if weight > 0.5 { value.clone() } else { result });
    }
    Some(result)
}

/// Interpolates scale and translation linearly, and rotation by slerp. `None` if either transform is singular.
pub fn lerp_transform(from: Affine3A, to: Affine3A, t: f32) -> Option<Affine3A> {
    if from.matrix3.determinant() == 0.0 || to.matrix3.determinant() == 0.0 {
        return None;
    }
    let (scale, rotation, translation) = from.to_scale_rotation_translation();
    let (to_scale, to_rotation, to_translation) = to.to_scale_rotation_translation();
    let rotation = rotation.normalize().slerp(to_rotation.normalize(), t);
    let translation = translation.lerp(to_translation, t);
    Some(Affine3A::from_scale_rotation_translation(scale.lerp(to_scale, t), rotation, translation))
        .filter(Affine3A::is_finite)
}

/// Interpolates as a screw motion: a turn about one fixed axis, and a slide along it. So a door swings about its hinge,
/// wherever its origin is. It turns the shorter way. `None` if either transform is singular.
pub fn screw_transform(from: Affine3A, to: Affine3A, t: f32) -> Option<Affine3A> {
    let mut result = lerp_transform(from, to, t)?;
    let rotation = |transform: Affine3A| transform.to_scale_rotation_translation().1.normalize();
    let turn = rotation(to) * rotation(from).inverse();
    let (axis, angle) = if turn.w < 0.0 { -turn } else { turn }.to_axis_angle();
    if angle > 1e-3 {
        let travel = glam::Vec3::from(to.translation - from.translation);
        let slide = travel.project_onto_normalized(axis);
        // The chord of a part of the arc is that of the whole, shortened and turned back by half of what is left.
        let scale = (t * angle / 2.0).sin() / (angle / 2.0).sin();
        let chord = Quat::from_axis_angle(axis, (t - 1.0) * angle / 2.0) * (travel - slide) * scale;
        result.translation = from.translation + glam::Vec3A::from(slide * t + chord);
    }
    Some(result)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    /// The last state is a lamp.
    fn blend(weights: [f32; 4], can_fade: bool) -> Option<f32> {
        let contributions =
            [0, 1, 2, 3].map(|state| Contribution { weight: weights[state], gain: Vec3::ONE, is_additive: state == 3 });
        let values = [Some(2.0), None, Some(10.0), Some(20.0)];
        let given = values.iter().zip(contributions).filter_map(|(value, state)| Some((value.as_ref()?, state)));
        blend_values(given, |from, to, t| can_fade.then(|| from + (to - from) * t))
    }

    #[test]
    fn base_states_are_averaged_and_a_lamp_pulls() {
        assert_eq!(blend([1.0, 5.0, 3.0, 0.0], true), Some((2.0 + 3.0 * 10.0) / 4.0));
        assert_eq!(blend([1.0, 5.0, 3.0, 0.25], true), Some(0.75 * 8.0 + 0.25 * 20.0));
        assert_eq!(blend([0.0, 1.0, 0.0, 0.0], true), None);
    }

    #[test]
    fn a_value_that_cannot_fade_switches() {
        assert_eq!([0.4, 0.6].map(|lamp| blend([1.0, 5.0, 3.0, lamp], false)), [Some(10.0), Some(20.0)]);
    }

    #[test]
    fn a_screw_motion_turns_about_the_hinge_and_slides_along_it() {
        let (hinge, axis) = (Vec3::new(3.0, 1.0, -2.0), Vec3::new(1.0, 2.0, 2.0) / 3.0);
        let shut =
            Affine3A::from_scale_rotation_translation(Vec3::new(-1.0, 2.0, 0.1), Quat::from_rotation_x(2.5), Vec3::X);
        for angle in [0.0, 0.01, 1.5, -3.0] {
            let at = |t: f32| {
                let turn = Affine3A::from_axis_angle(axis, angle * t) * Affine3A::from_translation(-hinge);
                Affine3A::from_translation(hinge + axis * 0.4 * t) * turn * shut
            };
            assert!(screw_transform(shut, at(1.0), 0.3).unwrap().abs_diff_eq(at(0.3), 1e-4), "{angle}");
        }
    }

    #[test]
    fn a_door_keeps_its_size_as_it_swings() {
        let halfway = lerp_transform(Affine3A::IDENTITY, Affine3A::from_rotation_y(2.0), 0.5).unwrap();
        assert!(halfway.abs_diff_eq(Affine3A::from_rotation_y(1.0), 1e-5));
        assert_eq!(lerp_transform(Affine3A::IDENTITY, Affine3A::from_scale(Vec3::X), 0.5), None);
    }
}
