//! Rigid things whose volumes and sections have closed forms.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4, vec2, vec3};
use setpiece_dismember::save::PieceId;
use setpiece_dismember::solid::{Solid, SolidChange, SolidPiece, SolidSave};
use setpiece_dismember::{Blade, Influences};

use crate::fuzzing::{mangled_worm, mutate};
use crate::worm::*;

fn solid(corners: Vec<Vec3>) -> Solid {
    Solid { meshes: vec![(Arc::new(mesh_of(&[corners], |_| Influences::RIGID)), Affine3A::IDENTITY)] }
}

/// What an outline of radii and heights sweeps round y, with twelve sides.
fn lathe(profile: &[Vec2]) -> Vec<Vec3> {
    let point = |at: Vec2, side: usize| vec3(circle(at.x)[side % 12].x, at.y, circle(at.x)[side % 12].y) + 0.0;
    let quads = profile.windows(2).flat_map(|ends| (0..12).map(move |side| (ends, side)));
    quads
        .flat_map(|(ends, side)| {
            [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)].map(|(up, on)| point(ends[up], side + on))
        })
        .collect()
}

/// Of radius 1 and height 2, with walls and a floor of 0.2.
fn cup() -> Solid {
    solid(lathe(&[(0.0, 0.0), (1.0, 0.0), (1.0, 2.0), (0.8, 2.0), (0.8, 0.2), (0.0, 0.2)].map(Vec2::from)))
}

fn cut(solid: &Solid, plane: Vec4) -> Vec<SolidPiece> {
    solid.cut(&Blade::from_plane(plane).unwrap(), Vec3::NEG_Y).map_or(Vec::new(), |(pieces, ..)| pieces)
}

#[test]
fn a_cup_is_cut_into_a_cup_and_a_ring_with_rings_for_caps() {
    let (pieces, section) = (cut(&cup(), Vec4::new(0.0, 1.0, 0.0, -0.5)), 3.0 * (1.0 - 0.64));
    assert_eq!(pieces.len(), 2);
    for (piece, volume) in pieces.iter().zip([0.6 + 0.3 * section, 1.5 * section]) {
        let mesh = &piece.solid.meshes[0].0;
        assert!(
            (piece.volume / volume - 1.0).abs() < 1e-3 && (area(&corners(mesh.cap())) / section - 1.0).abs() < 1e-3
        );
    }
    assert!(pieces[1].center.distance(Vec3::Y * 1.25) < 1e-3);
}

#[test]
fn a_hollow_piece_has_shapes_that_leave_its_hollow_free_and_a_convex_one_has_one() {
    let ring = cut(&cup(), Vec4::new(0.0, 1.0, 0.0, -0.5)).remove(1).convex_shapes();
    let lies_to_one_side = |shape: &Vec<Vec3>| {
        let ways = (0..72).map(|step| Vec2::from_angle(step as f32 * 5_f32.to_radians()));
        ways.into_iter().any(|way| shape.iter().all(|corner| vec2(corner.x, corner.z).dot(way) > 0.6))
    };
    assert!(ring.len() > 3 && ring.iter().all(lies_to_one_side));
    assert_eq!(
        cut(&solid(closed_tube(&circle(1.0), 2.0, 3)), Vec4::new(0.3, 1.0, 0.0, -1.0))[0].convex_shapes().len(),
        1
    );
}

#[test]
fn a_table_of_separate_parts_falls_into_its_top_and_each_leg() {
    let moved = |corners: Vec<Vec3>, by: Vec3| corners.into_iter().map(move |corner| corner + by);
    let legs = [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z].map(|way| moved(closed_tube(&circle(0.1), 1.02, 1), 0.7 * way));
    let table = solid(legs.into_iter().flatten().chain(moved(closed_tube(&circle(1.0), 0.1, 1), Vec3::Y)).collect());
    let mut volumes: Vec<f32> = cut(&table, Vec4::new(0.0, 1.0, 0.0, -0.5)).iter().map(|piece| piece.volume).collect();
    assert!((volumes[0] - 0.015).abs() < 1e-4, "a leg holds it up");
    volumes.sort_by(f32::total_cmp);
    assert!(
        volumes.len() == 5 && (volumes[3] - 0.015).abs() < 1e-4 && (volumes[4] - 0.3624).abs() < 1e-3,
        "{volumes:?}"
    );
}

#[test]
fn fuzzing_any_mesh_and_any_saved_text_give_finite_pieces() {
    let (mut parted, mut loaded) = (0, 0);
    for seed in seeds(300) {
        let mut random = fastrand::Rng::with_seed(seed);
        let whole = Solid { meshes: vec![(Arc::new(mangled_worm(&mut random, seed).mesh), Affine3A::IDENTITY)] };
        let blade = Blade::from_plane(Vec4::new(random.f32(), 1.0, random.f32(), -4.0 * random.f32())).unwrap();
        let Some((made, cut, pieces)) = whole.cut(&blade, Vec3::ZERO) else { continue };
        let id = PieceId::random();
        let bodies = [None, Some(id.nth(1))].map(|id| (id, Affine3A::IDENTITY));
        let save = SolidSave::new(vec![SolidChange { piece: None, id, cut, pieces }], bodies.into_iter());
        let mut value: serde_json::Value = serde_json::from_str(&save.write().unwrap()).unwrap();
        (0..random.u8(0..3)).for_each(|_| mutate(&mut value["cuts"], &mut random));
        let replayed = SolidSave::read(&value.to_string()).and_then(|save| save.replay(whole)).unwrap_or_default();
        (parted, loaded) = (parted + 1, loaded + usize::from(!replayed.is_empty()));
        for piece in made.iter().chain(replayed.iter().map(|(_, piece, _)| piece)) {
            let shapes = piece.convex_shapes();
            assert!(
                piece.volume.is_normal() && piece.center.is_finite() && (1..=16).contains(&shapes.len()),
                "seed {seed}"
            );
            assert!(shapes.iter().flatten().all(|corner| corner.is_finite()), "seed {seed}");
        }
    }
    assert!(parted > 150 && loaded > 50);
}

#[test]
fn a_round_hole_stays_open() {
    let round =
        |step: usize, count: usize| Vec2::from_angle(std::f32::consts::TAU * (step % count) as f32 / count as f32);
    let point = |ring: usize, side: usize| {
        let (across, at) = (round(side, 64), vec2(0.7, 0.0) + 0.2 * round(ring, 32));
        vec3(across.x * at.x, at.y, across.y * at.x)
    };
    let quads = (0..32).flat_map(|ring| (0..64).map(move |side| (ring, side)));
    let corners = quads.flat_map(|(ring, side)| {
        [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)].map(|(up, on)| point(ring + up, side + on))
    });
    for piece in cut(&solid(corners.collect()), Vec4::Y) {
        let is_clear =
            |shape: &Vec<Vec3>| (0..72).any(|way| shape.iter().all(|it| vec2(it.x, it.z).dot(round(way, 72)) > 0.35));
        assert!(piece.convex_shapes().iter().all(is_clear));
    }
}
