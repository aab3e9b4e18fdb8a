use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec2, vec3};
use setpiece_dismember::{Cut, CutSide, Influences, MeshSplit, Packing, Region, SkinnedMesh, Step, pick, split};

use crate::worm::*;

fn any_turn(random: &mut fastrand::Rng, most: f32) -> Quat {
    Quat::from_scaled_axis((vec3(random.f32(), random.f32(), random.f32()) - 0.5).normalize() * most * random.f32())
}

#[test]
fn any_cut_leaves_two_closed_sides_of_the_right_volume() {
    for seed in seeds(200) {
        let mut random = fastrand::Rng::with_seed(seed);
        let worm = Worm::new(4, Affine3A::from_scale(Vec3::splat([0.01, 1.0, 300.0][random.usize(0..3)])), seed);
        let cut = at(random.usize(1..3), if random.bool() { 0.0 } else { 0.05 + 0.9 * random.f32() });
        let [body, limb] = worm.halves(&worm.mesh, &cut, None);
        let height = cut.location.bone as f32 + cut.location.along;
        assert!(is_solid(&body) && is_solid(&limb), "seed {seed}");
        assert!((volume(&body) / SECTION_AREA - height).abs() < 2e-3, "seed {seed}");
        assert!((volume(&limb) / SECTION_AREA - (4.0 - height)).abs() < 2e-3, "seed {seed}");
        let skin_area = |mesh: &SkinnedMesh| area(&corners(&mesh.surfaces[0]));
        assert!((skin_area(&body) + skin_area(&limb) - skin_area(&worm.mesh)).abs() < 1e-3, "seed {seed}");
        for vertex in limb.surfaces[0].triangles(0).flatten() {
            let (vertices, index) = limb.surfaces[0].locate(vertex);
            let error = f32::from_bits(vertices.attributes(index)[0]) - 10.0 * vertices.position(0, index).y;
            assert!(error.abs() < 1e-4, "seed {seed}: an attribute was not interpolated");
        }
        // On the octahedron, +y is at (0.5, 1) and -y at (0.5, 0).
        let normal_v = |mesh: &SkinnedMesh| {
            let packing = Packing::new(mesh.cap());
            let bytes: Vec<u8> = packing.vertex_data().flatten().copied().collect();
            u16::from_ne_bytes([2, 3].map(|byte| bytes[12 * packing.vertex_count() + byte]))
        };
        assert!(normal_v(&limb) < 300 && normal_v(&body) > 65200, "seed {seed}: a cap faces inward");

        let [middle, _] = worm.halves(&limb, &at(3, 0.25), None);
        assert!(is_solid(&middle) && (volume(&middle) / SECTION_AREA - (3.25 - height)).abs() < 2e-3, "seed {seed}");
    }
}

#[test]
fn a_coarse_bent_limb_keeps_its_skin_at_the_cut_and_stays_closed_as_it_moves_on() {
    for seed in seeds(100) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mesh = mesh_of(&[closed_tube(&circle(RADIUS), 4.0, 7)], soft_weights(4));
        let worm = Worm::rigged(mesh, &Worm::chain(4), Affine3A::IDENTITY, seed);
        let pose = worm.bent(2, any_turn(&mut random, 1.5));
        let halves = worm.halves(&worm.mesh, &at(2, [0.0, 0.1][random.usize(0..2)]), Some(&pose));
        let skin = |mesh: &SkinnedMesh| area(&worm.posed(&mesh.surfaces[0], &pose));
        assert!((skin(&halves[0]) + skin(&halves[1]) - skin(&worm.mesh)).abs() < 1e-4, "seed {seed}");
        let later = worm.bent(2, any_turn(&mut random, 2.0));
        for half in halves {
            assert!(is_closed(half.surfaces.iter().flat_map(|surface| worm.posed(surface, &later))), "seed {seed}");
        }
    }
}

#[test]
fn a_plane_cuts_a_posed_limb_exactly_there_and_can_cross_an_earlier_cut() {
    for seed in seeds(100) {
        let mut random = fastrand::Rng::with_seed(seed);
        let worm = Worm::new(5, Affine3A::IDENTITY, seed);
        let bend = any_turn(&mut random, 0.6);
        let pose = worm.bent(2, bend);
        let point = Vec3::Y * 2.0 + bend * Vec3::Y * (0.1 + 0.8 * random.f32());
        let normal = any_turn(&mut random, 0.7) * bend * Vec3::Y;
        let plane = normal.extend(-normal.dot(point));
        let cut = Cut::by_plane(&worm.anatomy, &pose, 1, if random.bool() { plane } else { -plane }).unwrap();
        assert_eq!(cut.location.bone, 2, "seed {seed}");
        let halves = worm.halves(&worm.mesh, &cut, Some(&pose));
        for (half, sign) in halves.iter().zip([-1.0, 1.0]) {
            let heights = |surface| worm.posed(surface, &pose).into_iter().flatten().map(|p| plane.dot(p.extend(1.0)));
            assert!(is_solid(half) && heights(&half.surfaces[0]).all(|height| sign * height > -1e-3), "seed {seed}");
            assert!(heights(&half.surfaces[0]).any(|height| height.abs() < 1e-3), "seed {seed}");
        }
        let other = any_turn(&mut random, 0.7) * bend * Vec3::Y;
        let cut = Cut::by_plane(&worm.anatomy, &pose, 2, other.extend(0.02 - other.dot(point))).unwrap();
        assert!(worm.halves(&halves[0], &cut, Some(&pose)).iter().all(is_solid), "seed {seed}");
    }
}

#[test]
fn a_slanted_plane_halves_a_tube_as_a_square_one_does_and_a_plane_beside_it_cuts_nothing() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 1);
    let by_plane = |plane: Vec4| Cut::by_plane(&worm.anatomy, &worm.anatomy.rig.rest, 2, plane);
    let [body, limb] = worm.halves(&worm.mesh, &by_plane(Vec4::new(0.8, 0.6, 0.0, -0.6 * 2.1)).unwrap(), None);
    assert!((volume(&body) / SECTION_AREA - 2.1).abs() < 2e-3);
    assert!((area(&corners(limb.cap())) - SECTION_AREA / 0.6).abs() < 1e-3);
    assert!(by_plane(Vec4::new(1.0, 0.0, 0.0, -0.5)).is_none() && by_plane(Vec4::new(0.0, 1.0, 0.0, -0.3)).is_none());
}

#[test]
fn a_hollow_section_gets_a_cap_that_stays_inside_it() {
    let letter_u = [(-3, -3), (3, -3), (3, 3), (2, 3), (2, -2), (-2, -2), (-2, 3), (-3, 3)];
    let outline = letter_u.map(|(x, y)| vec2(x as f32, y as f32) * 0.1);
    let mesh = mesh_of(&[closed_tube(&outline, 3.0, 9)], soft_weights(3));
    let worm = Worm::rigged(mesh, &Worm::chain(3), Affine3A::IDENTITY, 0);
    for half in worm.halves(&worm.mesh, &at(1, 0.4), None) {
        assert!(is_solid(&half) && (area(&corners(half.cap())) - (0.36 - 0.2)).abs() < 1e-4);
    }
}

#[test]
fn a_sleeves_cap_and_the_arms_show_the_same_texel_at_each_point() {
    let worm = Worm::new(3, Affine3A::IDENTITY, 0);
    let oval: Vec<Vec2> = circle(0.3).iter().map(|point| point * vec2(1.5, 1.0) + vec2(0.05, 0.0)).collect();
    let sleeve = mesh_of(&[tube(&oval, [0.2, 2.8], 5)], soft_weights(3));
    let (mesh_splits, _) = split(&[worm.wearing(&worm.mesh), worm.wearing(&sleeve)], &at(1, 0.45), &worm.anatomy, None);
    for mesh_split in mesh_splits {
        let MeshSplit::Halves([body, _]) = mesh_split else { panic!("both are cut") };
        for vertex in body.cap().triangles(0).flatten() {
            let (vertices, index) = body.cap().locate(vertex);
            let uv = Vec2::from_array([1, 2].map(|word| f32::from_bits(vertices.attributes(index)[word])));
            let point = vertices.position(0, index);
            let in_oval = vec2((point.x - 0.05) / 0.45, point.z / 0.3).length();
            assert!((2.0 * uv.distance(Vec2::splat(0.5)) - in_oval).abs() < 0.12, "{uv} at {point}");
        }
    }
}

#[test]
fn a_split_sleeve_is_capped_and_a_cape_is_not() {
    let worm = Worm::new(3, Affine3A::IDENTITY, 0);
    let cap_area = |sides: usize| {
        let strip = tube(&circle(RADIUS), [0.0, 3.0], 6)[..sides * 6 * 6].to_vec();
        area(&corners(worm.halves(&mesh_of(&[strip], soft_weights(3)), &at(1, 0.3), None)[0].cap()))
    };
    assert!((cap_area(11) - SECTION_AREA).abs() < 1e-4);
    assert_eq!(cap_area(3), 0.0);
}

#[test]
fn parts_that_were_modelled_apart_are_closed_where_they_met() {
    let bone_of = |bone: usize| move |_| Influences::new([(bone, 1.0)], 4);
    let parts =
        [0, 1, 2].map(|bone| mesh_of(&[tube(&circle(RADIUS), [bone as f32, bone as f32 + 1.0], 2)], bone_of(bone)));
    let worm = Worm::new(3, Affine3A::IDENTITY, 0);
    let (mesh_splits, [rim, _]) =
        split(&parts.each_ref().map(|part| worm.wearing(part)), &at(2, 0.0), &worm.anatomy, None);
    let caps = mesh_splits.iter().map(|mesh_split| match mesh_split {
        MeshSplit::Halves(halves) => halves.each_ref().map(|half| (area(&corners(half.cap())) / SECTION_AREA).round()),
        MeshSplit::Whole(_) => [0.0; 2],
    });
    assert_eq!(caps.collect::<Vec<_>>(), [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    assert!(rim.center.distance(Vec3::Y * 2.0) < 1e-4);
}

#[test]
fn a_level_of_detail_is_cut_too_and_ends_on_the_same_rim() {
    let lods = [60, 3].map(|rings| closed_tube(&circle(RADIUS), 4.0, rings));
    let sharp = |point: Vec3| Influences::new([((point.y as usize).min(3), 1.0)], 4);
    let worm = Worm::rigged(mesh_of(&lods, sharp), &Worm::chain(4), Affine3A::IDENTITY, 0);
    let [body, _] = worm.halves(&worm.mesh, &at(1, 0.0), None);
    let top =
        |lod| body.surfaces[0].triangles(lod).flatten().map(|v| body.surfaces[0].position(v).y).fold(0.0, f32::max);
    assert!((top(0) - 1.0).abs() < 4.0 / 60.0 && top(1) == top(0));
}

#[test]
fn a_packed_half_holds_the_same_triangles() {
    for (bone, rings) in [(1, 8), (3, 200), (3, 1000)] {
        let mesh = mesh_of(&[closed_tube(&circle(RADIUS), 4.0, rings)], soft_weights(4));
        let worm = Worm::rigged(mesh, &Worm::chain(4), Affine3A::IDENTITY, 0);
        for half in worm.halves(&worm.mesh, &at(bone, 0.7), None) {
            let packing = Packing::new(&half.surfaces[0]);
            let bytes: Vec<u8> = packing.vertex_data().flatten().copied().collect();
            let mut indices = vec![0; packing.index_size() * packing.lods().next().unwrap().2];
            packing.write_indices(0, &mut indices);
            let unpacked = indices.chunks(packing.index_size()).map(|index| {
                let vertex = index.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
                Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[3 * vertex + axis])))
            });
            assert!(unpacked.eq(corners(&half.surfaces[0]).into_iter().flatten()));
        }
    }
}

#[test]
fn random_triangles_weights_and_planes_give_finite_halves_of_the_same_area() {
    for seed in seeds(300) {
        let mut random = fastrand::Rng::with_seed(seed);
        let points: Vec<Vec3> = (0..12).map(|_| vec3(random.f32(), 4.0 * random.f32(), random.f32()).round()).collect();
        let soup: Vec<Vec3> = (0..3 * random.usize(1..40)).map(|_| points[random.usize(0..12)]).collect();
        let weights = |point: Vec3| {
            let mut random = fastrand::Rng::with_seed(seed + point.dot(vec3(1.0, 2.0, 16.0)) as u64);
            Influences::new([0; 4].map(|_| (random.usize(0..4), random.f32().round())), 4)
        };
        let worm = Worm::rigged(mesh_of(&[soup], weights), &Worm::chain(4), Affine3A::IDENTITY, seed);
        let plane = (any_turn(&mut random, 6.0) * Vec3::Y).extend(-3.0 * random.f32());
        let cut =
            Cut::by_plane(&worm.anatomy, &worm.anatomy.rig.rest, 1, plane).unwrap_or(at(2, random.f32().round() / 2.0));
        let halves = worm.halves(&worm.mesh, &cut, None);
        let skin = |mesh: &SkinnedMesh| area(&corners(&mesh.surfaces[0]));
        assert!((skin(&halves[0]) + skin(&halves[1]) - skin(&worm.mesh)).abs() < 1e-3, "seed {seed}");
        assert!(halves.iter().all(|half| area(&corners(half.cap())).is_finite()), "seed {seed}");
    }
}

#[test]
fn regions_hand_over_their_stumps_and_heal() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 0);
    let mut body = Region::default();
    let mut cut = |cut: Cut| body.split(&cut, worm.rims(&cut), &worm.anatomy);
    cut(at(3, 0.0));
    let limb = cut(at(1, 0.5));
    let bones = |region: &Region| (0..4).filter(|&bone| region.has_bone(bone, &worm.anatomy)).collect::<Vec<_>>();
    assert_eq!((bones(&body), bones(&limb)), (vec![0, 1], vec![1, 2]));
    let healed = body.healed(&limb, &body.faces[0], &worm.anatomy);
    assert_eq!(healed, Some(vec![Step::Sever(at(3, 0.0), CutSide::Body)]));
}

#[test]
fn a_ray_finds_the_bone_where_it_is_posed() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 3);
    let pose = worm.bent(2, Quat::from_rotation_z(-FRAC_PI_2));
    let ray_at = |x: f32, y: f32| {
        pick([worm.wearing(&worm.mesh)], &worm.anatomy, &Region::default(), &pose, [vec3(x, y, 1.0), vec3(x, y, -1.0)])
    };
    let hit = ray_at(1.75, 2.0).unwrap();
    assert_eq!(hit.location.bone, 3);
    assert!((hit.location.along - 0.75).abs() < 1e-3 && (hit.fraction - 0.4).abs() < 1e-3 && hit.normal.z > 0.9);
    assert!(ray_at(0.0, 3.5).is_none());
}
