//! Cuts at joints, on turned shapes whose narrowest place is known.

use glam::{Affine3A, Vec2, Vec3, vec3};
use setpiece_dismember::{BonePoint, Cut, Influences, SkinnedMesh};

use crate::worm::*;

const JOINT: f32 = 2.0;

fn natural(worm: &Worm, along: f32) -> Cut {
    Cut::natural(BonePoint { bone: 2, along }, &worm.anatomy)
}

fn halves(corners: Vec<Vec3>, weights: impl Fn(Vec3) -> Influences) -> [SkinnedMesh; 2] {
    let worm = Worm::rigged(mesh_of(&[corners], weights), &Worm::chain(4), Affine3A::IDENTITY, 0);
    worm.halves(&worm.mesh, &natural(&worm, 0.0), None)
}

/// The lowest and the highest point of a mesh's cap.
fn cap_heights(mesh: &SkinnedMesh) -> [f32; 2] {
    let heights = corners(mesh.cap()).into_iter().flatten().map(|point| point.y);
    heights.fold([f32::MAX, f32::MIN], |[low, high], height| [low.min(height), high.max(height)])
}

fn moved(corners: Vec<Vec3>, offset: Vec3) -> impl Iterator<Item = Vec3> {
    corners.into_iter().map(move |point| point + offset)
}

fn has_point(mesh: &SkinnedMesh, is_wanted: impl Fn(Vec3) -> bool) -> bool {
    corners(&mesh.surfaces[0]).into_iter().flatten().any(is_wanted)
}

#[test]
fn a_ragged_weight_line_gives_a_flat_cut_and_an_old_cut_still_follows_it() {
    let ragged =
        |point: Vec3| soft_weights(4)(point + Vec3::Y * 0.2 * (3.0 * Vec2::new(point.x, point.z).to_angle()).cos());
    let mesh = mesh_of(&[closed_tube(&circle(RADIUS), 4.0, 80)], ragged);
    let worm = Worm::rigged(mesh, &Worm::chain(4), Affine3A::IDENTITY, 0);
    let [body, limb] = worm.halves(&worm.mesh, &natural(&worm, 0.0), None);
    assert!(is_solid(&body) && is_solid(&limb) && (volume(&body) / SECTION_AREA - JOINT).abs() < 1e-3);
    assert!(cap_heights(&limb).iter().all(|height| (height - JOINT).abs() < 1e-3));
    let [low, high] = cap_heights(&worm.halves(&worm.mesh, &at(2, 0.0), None)[0]);
    assert!((high - low - 0.4).abs() < 0.01, "{low} to {high}");
}

#[test]
fn a_cut_finds_the_waist_beside_its_joint() {
    let waist = JOINT + 0.15;
    let pinch = |point: Vec3| point * Vec3::splat((0.5 + 2.0 * (point.y - waist).abs()).min(1.0)).with_y(1.0);
    let [body, _] = halves(closed_tube(&circle(RADIUS), 4.0, 80).into_iter().map(pinch).collect(), soft_weights(4));
    assert!(cap_heights(&body).iter().all(|height| (height - waist).abs() < 0.03), "{:?}", cap_heights(&body));
}

#[test]
fn a_collar_stays_and_a_pad_leaves_in_one_piece() {
    let collar = tube(&circle(0.3), [1.7, 2.2], 5);
    let pad = moved(closed_tube(&circle(0.04), 0.4, 4), vec3(0.45, 1.9, 0.0));
    let corners = closed_tube(&circle(RADIUS), 4.0, 40).into_iter().chain(collar).chain(pad).collect();
    let is_collar = |point: Vec3| (point.x.hypot(point.z) - 0.3).abs() < 0.01;
    let (soft, on_body) = (soft_weights(4), Influences::new([(1, 1.0)], 4));
    let [body, limb] = halves(corners, |point| if is_collar(point) { on_body } else { soft(point) });
    assert!(!has_point(&limb, is_collar), "the collar stays");
    assert!(!has_point(&body, |point| point.x > 0.4), "the pad leaves");
    for half in [body, limb] {
        assert!((area(&crate::worm::corners(half.cap())) - SECTION_AREA).abs() < 1e-4, "only the skin is capped");
    }
}

#[test]
fn closed_parts_that_overlap_are_cut_through_the_thinner_where_it_shows() {
    let ball = moved(closed_tube(&circle(2.0 * RADIUS), 2.05, 8), Vec3::Y * 1.95);
    let corners = closed_tube(&circle(RADIUS), 2.2, 11).into_iter().chain(ball).collect();
    let is_ball = |point: Vec3| point.x.hypot(point.z) > 1.5 * RADIUS || point.y > 2.3 || point == Vec3::Y * 1.95;
    let bone = |it: Vec3| if is_ball(it) { (it.y as usize).clamp(2, 3) } else { (it.y as usize).min(1) };
    for half in halves(corners, |point| Influences::new([(bone(point), 1.0)], 4)) {
        assert!(is_solid(&half) && (area(&crate::worm::corners(half.cap())) - SECTION_AREA).abs() < 1e-4);
        assert!(cap_heights(&half).iter().all(|height| (1.8..1.95).contains(height)), "{:?}", cap_heights(&half));
    }
}

#[test]
fn a_cut_well_down_the_bone_is_square_to_it() {
    assert_eq!(natural(&Worm::new(4, Affine3A::IDENTITY, 0), 0.5), at(2, 0.5));
}
