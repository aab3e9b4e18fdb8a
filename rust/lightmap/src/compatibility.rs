//! Checks that the states' bakes fit the scene and each other.

use glam::Vec2;

use crate::error::BakeError;
use crate::layout::AtlasLayout;
use crate::state::{MAX_STATES, StateInfo};

/// How one state's bake of a mesh differs from the other states'.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChartMismatch {
    /// It has no chart for the mesh.
    Missing,
    /// Its chart has other proportions, so the mesh was unwrapped again in between.
    Reshaped,
}

/// Fails unless the states' bakes are all of this scene, and all of one kind.
/// `is_directional` takes a place in `states`, and `is_in_scene` the number of a mesh.
pub fn check_bakes(
    states: &[StateInfo],
    layouts: &[&AtlasLayout],
    is_directional: impl Fn(usize) -> bool,
    is_in_scene: impl Fn(usize) -> bool,
) -> Result<(), BakeError> {
    let fraction_in_scene = |layout: &&AtlasLayout| {
        layout.charts.keys().filter(|mesh| is_in_scene(**mesh)).count() as f32 / layout.charts.len() as f32
    };
    let best = layouts.iter().map(fraction_in_scene).fold(0.0, f32::max);
    for (place, (state, layout)) in states.iter().zip(layouts).enumerate() {
        // Two levels often have a few names in common.
        if fraction_in_scene(layout) <= best / 3.0 {
            return Err(BakeError::OtherScene(state.clone()));
        }
        if is_directional(place) != is_directional(0) {
            return Err(BakeError::MixedDirectional { state: state.clone(), first: states[0].clone() });
        }
    }
    Ok(())
}

/// Fails unless a blend can have this many states.
pub fn check_state_count(count: usize) -> Result<(), BakeError> {
    match count {
        0 => Err(BakeError::NoStates),
        1..=MAX_STATES => Ok(()),
        _ => Err(BakeError::TooManyStates(count)),
    }
}

/// Compares the chart of `mesh` in the layout of `state` with the first that any state has.
pub fn chart_mismatch(layouts: &[&AtlasLayout], state: usize, mesh: usize) -> Option<ChartMismatch> {
    let texels = |layout: &&AtlasLayout| Some(layout.texels_of(layout.charts.get(&mesh)?));
    let Some(own) = texels(&layouts[state]) else { return Some(ChartMismatch::Missing) };
    let first: Vec2 = layouts.iter().find_map(texels)?;
    is_reshaped(first, own).then_some(ChartMismatch::Reshaped)
}

/// Whether two sizes of a mesh's chart, in texels, have other proportions.
pub fn is_reshaped(one: Vec2, other: Vec2) -> bool {
    // Sizes are rounded to whole texels, and halved after supersampling.
    one.perp_dot(other).abs() > 1.5 * (one + other).element_sum()
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::layout::Chart;

    fn layout(meshes: std::ops::Range<usize>, texels: [f32; 2]) -> AtlasLayout {
        let chart = Chart { position: Vec2::ZERO, size: Vec2::from(texels) / 256.0, slice: 0 };
        AtlasLayout { size: UVec2::splat(256), slices: 1, charts: meshes.map(|mesh| (mesh, chart)).collect() }
    }

    #[test]
    fn a_finer_chart_fits_and_one_of_other_proportions_does_not() {
        let layouts = [
            layout(1..2, [9.0, 9.0]),
            layout(0..1, [40.0, 21.0]),
            layout(0..1, [81.0, 41.0]),
            layout(0..1, [21.0, 40.0]),
        ];
        let found = [0, 1, 2, 3].map(|state| chart_mismatch(&layouts.each_ref(), state, 0));
        assert_eq!(found, [Some(ChartMismatch::Missing), None, None, Some(ChartMismatch::Reshaped)]);
    }

    #[test]
    fn a_bake_of_another_scene_or_kind_is_refused() {
        let states = [0, 1].map(|index| StateInfo { index, name: String::new(), is_additive: false, is_door: false });
        let check = |meshes, directional: usize| {
            let layouts = [layout(0..10, [8.0; 2]), layout(meshes, [8.0; 2])];
            check_bakes(&states, &layouts.each_ref(), |state| state == directional, |mesh| mesh < 10)
        };
        assert_eq!(check(5..15, 2), Ok(()));
        assert_eq!(check(8..18, 2), Err(BakeError::OtherScene(states[1].clone())));
        assert!(check(0..10, 1).unwrap_err().to_string().starts_with("State 1 does not fit state 0"));
        assert_eq!([0, 1, 1024, 1025].map(|count| check_state_count(count).is_ok()), [false, true, true, false]);
    }
}
