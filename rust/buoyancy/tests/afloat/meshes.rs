use std::f32::consts::PI;
use std::f64::consts::TAU;

use glam::{Affine3A, DVec2, DVec3, Vec3, dvec3};
use setpiece_buoyancy::{Solid, Triangle};

use crate::rig::{assert_within, at_height, held, hull, patch, sea, wigley};

/// The faces of a box, in the order −x, +x, −y, +y, −z, +z, wound anyhow.
pub fn box_faces(size: DVec3, center: DVec3, cells: u16) -> [Vec<Triangle>; 6] {
    std::array::from_fn(|face| {
        patch(cells, cells, |u, v| {
            let mut point = [(face % 2) as f64, u, v];
            point.rotate_right(face / 2);
            center + (DVec3::from(point) - 0.5) * size
        })
    })
}

fn ring(center: DVec3) -> Vec<Triangle> {
    patch(160, 80, |u, v| {
        let (around, tube) = (DVec2::from_angle(TAU * u), DVec2::from_angle(TAU * v) * 0.25);
        center + dvec3(around.x * (1.0 + tube.x), tube.y, around.y * (1.0 + tube.x))
    })
}

#[test]
fn a_wigley_hull_with_no_deck_and_flipped_faces_is_mended_and_simplified() {
    let (mut triangles, mut random) = (wigley(10.0, 2.0, 1.0), fastrand::Rng::with_seed(1));
    triangles.iter_mut().filter(|_| random.bool()).for_each(|triangle| triangle.swap(1, 2));
    let wigley = hull([Solid::mesh(&triangles)]);
    assert!(wigley.triangle_count() <= 1000, "{}", wigley.triangle_count());
    let full = held(&wigley, Affine3A::IDENTITY, &[sea()]);
    assert_within(full.displaced_volume, 4.0 / 9.0 * 20.0, 1e-3);
    assert_within(full.center_of_buoyancy.y, -3.0 / 8.0, 2e-3);
    // The lower half holds ∫(1 − z²) from ½ to 1, which is 5/24, of (2/3)·L·B.
    let light = held(&wigley, Affine3A::from_translation(Vec3::Y * 0.5), &[sea()]);
    assert_within(light.displaced_volume, 2.0 / 3.0 * 20.0 * 5.0 / 24.0, 3e-3);
}

#[test]
fn a_dense_ring_keeps_its_volume_and_has_no_hold() {
    let ring = hull([Solid::mesh(&ring(DVec3::ZERO))]);
    assert!(ring.triangle_count() <= 1000 && ring.holds().is_empty());
    assert_within(ring.volume(), 2.0 * PI * PI * 0.0625, 2e-3);
    assert_within(held(&ring, Affine3A::IDENTITY, &[sea()]).displaced_volume, PI * PI * 0.0625, 3e-3);
}

#[test]
fn parts_of_a_mesh_that_overlap_count_once() {
    let boxes = [DVec3::ZERO, dvec3(0.5, 0.25, 0.0)].map(|center| box_faces(DVec3::ONE, center, 3).concat());
    assert_within(hull([Solid::mesh(&boxes.concat())]).volume(), 2.0 - 0.5 * 0.75, 1e-5);
    // A slab takes in the ring's lower half, and a small box lies hidden in the slab.
    let slab = box_faces(dvec3(4.0, 1.0, 4.0), DVec3::NEG_Y * 0.5, 1).concat();
    let hidden = box_faces(DVec3::splat(0.5), DVec3::NEG_Y * 0.5, 1).concat();
    let volume = hull([Solid::mesh(&[ring(DVec3::ZERO), slab, hidden].concat())]).volume();
    assert_within(volume - 16.0, PI * PI * 0.0625, 3e-3);
}

#[test]
fn small_holes_and_a_missing_bottom_are_closed_for_good() {
    let mut faces = box_faces(DVec3::ONE, DVec3::ZERO, 5);
    faces[2].clear();
    for face in [0, 3, 5] {
        faces[face].drain(24..26);
    }
    let leaky = Solid::mesh(&faces.concat());
    assert!(hull([leaky.clone()]).holds().is_empty());
    assert_within(at_height(leaky, 0.2).displaced_volume, 0.3, 1e-5);
}

#[test]
fn surfaces_that_were_each_rounded_to_16_bits_are_joined() {
    let turn = glam::DQuat::from_scaled_axis(dvec3(0.1, 0.7, 0.05));
    let surfaces = box_faces(dvec3(1.0, 2.0, 3.0), DVec3::ZERO, 3).map(|face| {
        let face: Vec<Triangle> = face.into_iter().map(|triangle| triangle.map(|point| turn * point)).collect();
        let corners = || face.iter().flatten().copied();
        let (min, max) = (corners().fold(DVec3::MAX, DVec3::min), corners().fold(DVec3::MIN, DVec3::max));
        let step = (max - min) / 65535.0;
        face.iter()
            .map(|triangle| triangle.map(|point| min + ((point - min) / step).floor() * step))
            .collect::<Vec<_>>()
    });
    let joined = hull([Solid::mesh(&surfaces.concat())]);
    assert!(joined.holds().is_empty());
    assert_within(joined.volume(), 6.0, 1e-3);
}
