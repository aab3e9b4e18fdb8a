use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec3Swizzles};
use setpiece_water::{RiverCourse, SurfaceMesh};

use crate::assert_within;

/// The signed area of its triangles, so those that are turned over count against it.
fn area(mesh: &SurfaceMesh, position: impl Fn(usize) -> Vec2) -> f64 {
    let corners = mesh.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| position(index as usize)));
    corners.map(|[a, b, c]| f64::from((b - a).perp_dot(c - a)) / 2.0).sum::<f64>().abs()
}

#[test]
fn the_rings_of_the_grid_tile_a_square_that_reaches_across_the_water() {
    for length in [1.0, 20.0, 20_000.0] {
        let mesh = SurfaceMesh::grid(SurfaceMesh::levels_for(length));
        let position = |index: usize| mesh.uvs[index] * 0.125 * mesh.kinds[index].y.floor().exp2();
        let reach = (0..mesh.uvs.len()).map(|index| position(index).x).fold(0.0, f32::max);
        assert!(reach > length);
        assert_eq!(area(&mesh, position), 4.0 * f64::from(reach).powi(2));
    }
}

#[test]
fn the_ribbon_of_a_ring_has_the_area_of_its_annulus() {
    let point = |step: u8| Vec2::from_angle(f32::from(step) * std::f32::consts::TAU / 200.0).extend(0.0).xzy() * 10.0;
    let ring = RiverCourse::new((0..=200).map(point).map(Vec3A::from).collect(), 3.0, 1.0).expect("a river");
    let mesh = SurfaceMesh::ribbon(&ring, Affine3A::from_translation(Vec3::X), true);
    assert_within(area(&mesh, |index| mesh.positions[index].xz()) as f32, std::f32::consts::TAU * 10.0 * 3.0, 1e-3);
}
