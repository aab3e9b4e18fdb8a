use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use setpiece_dismember::{
    Anatomy, Binding, Cut, Graft, GraftEnd, Influences, Knife, Link, Ragdoll, Region, Rig, Rim, Section, Side,
    SkinnedMesh, Springs, Vertices, Wound, pick,
};

const SIDES: u32 = 12;
const RADIUS: f32 = 0.2;
/// Of the regular polygon that the tube is in section.
const SECTION_AREA: f32 = 3.0 * RADIUS * RADIUS;

/// A closed tube along y, one unit to a bone, with no vertex shared between triangles.
struct Worm {
    mesh: SkinnedMesh,
    binding: Binding,
    anatomy: Anatomy,
}

impl Worm {
    /// `place` takes it to model space. Each bone has arbitrary axes, as on a real rig.
    fn new(bones: u16, place: Affine3A, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let rings = u32::from(bones) * random.u32(3..9);
        let point = |ring: u32, side: u32| {
            let across = Vec2::from_angle(TAU * (side % SIDES) as f32 / SIDES as f32) * RADIUS;
            vec3(across.x, f32::from(bones) * ring as f32 / rings as f32, across.y)
        };
        let mut corners = Vec::new();
        for side in 0..SIDES {
            corners.extend([Vec3::ZERO, point(0, side + 1), point(0, side)]);
            corners.extend([Vec3::Y * f32::from(bones), point(rings, side), point(rings, side + 1)]);
            for ring in 0..rings {
                corners.extend(
                    [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)].map(|(up, on)| point(ring + up, side + on)),
                );
            }
        }
        let weights = |y: f32| Influences::new((0..bones).map(|bone| (bone, 1.0 - (y - f32::from(bone) - 0.5).abs())));
        let vertices = Vertices {
            width: 4,
            rows: corners.iter().flat_map(|corner| [corner.x, corner.y, corner.z, 10.0 * corner.y]).collect(),
            influences: corners.iter().map(|corner| weights(corner.y)).collect(),
        };
        let triangles = (0..corners.len() as u32 / 3).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
        let mesh = SkinnedMesh::new(vec![Section::new(vertices, triangles)], 0);
        let mut any_axes = || Quat::from_scaled_axis(vec3(random.f32(), random.f32(), random.f32()) * 4.0);
        let rest: Vec<_> =
            (0..bones).map(|bone| Affine3A::from_rotation_translation(any_axes(), Vec3::Y * f32::from(bone))).collect();
        let binding = Binding(rest.iter().map(Affine3A::inverse).enumerate().collect());
        let rig = Rig {
            names: (0..bones).map(|bone| format!("{seed}-{bone}")).collect(),
            parents: (0..usize::from(bones)).map(|bone| bone.checked_sub(1)).collect(),
            rest: rest.iter().map(|&rest| place * rest).collect(),
        };
        Self { anatomy: Anatomy::new(rig, [(&mesh, &binding)]), mesh, binding }
    }

    fn carve(&self, mesh: &SkinnedMesh, cut: Cut, side: Side) -> SkinnedMesh {
        Knife::new(cut, &self.anatomy, &self.binding).carve(mesh, side).unwrap().mesh
    }

    fn end(&self, cut: Cut) -> GraftEnd<'_> {
        let rim = Knife::new(cut, &self.anatomy, &self.binding).carve(&self.mesh, Side::Limb).unwrap().rim;
        GraftEnd { anatomy: &self.anatomy, wound: Wound { cut, rim: Rim::new(&rim, cut, &self.anatomy) } }
    }

    /// The rest pose, with everything from `bone` on turned about its joint.
    fn bent(&self, bone: usize, turn: Quat) -> Vec<Affine3A> {
        let joint = Affine3A::from_translation(self.anatomy.bones[bone].joint);
        let bend = joint * Affine3A::from_quat(turn) * joint.inverse();
        self.anatomy
            .rig
            .rest
            .iter()
            .enumerate()
            .map(|(index, &rest)| if index >= bone { bend * rest } else { rest })
            .collect()
    }
}

fn corners(section: &Section) -> impl Iterator<Item = [Vec3; 3]> {
    section.triangles.iter().map(|triangle| triangle.map(|vertex| section.position(vertex)))
}

fn volume(mesh: &SkinnedMesh) -> f32 {
    mesh.sections().flat_map(corners).map(|[a, b, c]| a.dot(c.cross(b)) / 6.0).sum()
}

fn skin_area(mesh: &SkinnedMesh) -> f32 {
    corners(&mesh.surfaces[0]).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

fn is_closed(mesh: &SkinnedMesh) -> bool {
    let mut balance: HashMap<_, i32> = HashMap::new();
    for corners in mesh.sections().flat_map(corners) {
        let [a, b, c] = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from, to)).or_default() += 1;
            *balance.entry((to, from)).or_default() -= 1;
        }
    }
    balance.values().all(|&count| count == 0)
}

#[test]
fn any_cut_leaves_two_closed_sides_of_the_right_volume() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let worm = Worm::new(4, Affine3A::from_scale(Vec3::splat([0.01, 1.0, 300.0][random.usize(0..3)])), seed);
        let cut = Cut { bone: random.usize(1..3), along: if random.bool() { 0.0 } else { 0.05 + 0.9 * random.f32() } };
        let [body, limb] = [Side::Body, Side::Limb].map(|side| worm.carve(&worm.mesh, cut, side));
        let height = cut.bone as f32 + cut.along;
        assert!(is_closed(&body) && is_closed(&limb), "seed {seed}");
        assert!((volume(&body) / SECTION_AREA - height).abs() < 2e-3, "seed {seed}");
        assert!((volume(&limb) / SECTION_AREA - (4.0 - height)).abs() < 2e-3, "seed {seed}");
        assert!((skin_area(&body) + skin_area(&limb) - skin_area(&worm.mesh)).abs() < 1e-3, "seed {seed}");
        for vertex in limb.surfaces[0].compacted().0 {
            let row = limb.surfaces[0].row(vertex);
            assert!((row[3] - 10.0 * row[1]).abs() < 1e-4, "seed {seed}: an attribute was not interpolated");
        }
        assert!(limb.cap.row(0)[4] < -0.99 && body.cap.row(0)[4] > 0.99, "seed {seed}: a cap faces inward");

        let middle = worm.carve(&limb, Cut { bone: 3, along: 0.25 }, Side::Body);
        assert!(is_closed(&middle) && (volume(&middle) / SECTION_AREA - (3.25 - height)).abs() < 2e-3, "seed {seed}");
    }
}

#[test]
fn regions_hand_over_their_stumps_and_heal() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 0);
    let mut body = Region::default();
    body.split(worm.end(Cut { bone: 3, along: 0.0 }).wound, &worm.anatomy);
    let limb = body.split(worm.end(Cut { bone: 1, along: 0.5 }).wound, &worm.anatomy);
    let bones = |region: &Region| (0..4).filter(|&bone| region.has_bone(bone, &worm.anatomy)).collect::<Vec<_>>();
    assert_eq!((bones(&body), bones(&limb)), (vec![0, 1], vec![1, 2]));
    body.heal(&limb);
    assert_eq!(bones(&body), [0, 1, 2]);
}

#[test]
fn a_ray_finds_the_bone_where_it_is_posed() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 3);
    let pose = worm.bent(2, Quat::from_rotation_z(-FRAC_PI_2));
    let ray_at = |x: f32, y: f32| {
        pick(
            [(&worm.mesh, &worm.binding)],
            &worm.anatomy,
            &Region::default(),
            &pose,
            [vec3(x, y, 1.0), vec3(x, y, -1.0)],
        )
    };
    let hit = ray_at(1.75, 2.0).unwrap();
    assert_eq!(hit.place.bone, 3);
    assert!((hit.place.along - 0.75).abs() < 1e-3 && (hit.fraction - 0.4).abs() < 1e-3 && hit.normal.z > 0.9);
    assert!(ray_at(0.0, 3.5).is_none());
}

#[test]
fn a_graft_from_an_unlike_rig_is_sized_to_the_stump_and_bends_with_the_host() {
    let host = Worm::new(4, Affine3A::IDENTITY, 1);
    let lying_and_huge =
        Affine3A::from_scale_rotation_translation(Vec3::splat(50.0), Quat::from_rotation_z(1.2), Vec3::X * 7.0);
    let donor = Worm::new(6, lying_and_huge, 2);
    let graft = Graft::new(donor.end(Cut { bone: 3, along: 0.0 }), host.end(Cut { bone: 1, along: 0.0 }), 1.0);
    let mut pose = donor.anatomy.rig.rest.clone();
    graft.pose(&donor.anatomy, &host.bent(2, Quat::from_rotation_x(FRAC_PI_2)), &mut pose);
    for (bone, expected) in [(3, vec3(0.0, 1.0, 0.0)), (4, vec3(0.0, 2.0, 0.0)), (5, vec3(0.0, 2.0, 1.0))] {
        assert!(
            Vec3::from(pose[bone].translation).distance(expected) < 0.01,
            "bone {bone}: {}",
            pose[bone].translation
        );
    }
    assert_eq!((graft.counterpart(2, &donor.anatomy), graft.leader(5, &donor.anatomy)), (Some(4), Some(3)));
}

#[test]
fn a_head_from_a_level_neck_faces_the_same_way_on_an_upright_one() {
    let host = Worm::new(3, Affine3A::IDENTITY, 1);
    let donor = Worm::new(3, Affine3A::from_rotation_x(FRAC_PI_2), 2);
    let neck = Cut { bone: 2, along: 0.0 };
    let mut pose = donor.anatomy.rig.rest.clone();
    Graft::new(donor.end(neck), host.end(neck), 1.0).pose(&donor.anatomy, &host.anatomy.rig.rest, &mut pose);
    assert!((pose[2] * donor.anatomy.rig.rest[2].inverse()).transform_vector3(Vec3::Z).distance(Vec3::Z) < 0.01);
}

#[test]
fn a_foot_that_hangs_on_the_root_leaves_with_its_leg() {
    let worm = Worm::new(6, Affine3A::IDENTITY, 4);
    let mut rig = worm.anatomy.rig.clone();
    rig.parents[5] = Some(0);
    assert!(Anatomy::new(rig, [(&worm.mesh, &worm.binding)]).is_in_limb(5, 3));
}

#[test]
fn a_hit_swings_bones_its_way_in_proportion_at_any_frame_rate_and_dies_away() {
    let worm = Worm::new(3, Affine3A::IDENTITY, 5);
    let rest = &worm.anatomy.rig.rest;
    let swing_after = |impulse: f32, steps: u8| {
        let mut springs = Springs::default();
        springs.hit(&worm.anatomy, rest, 70.0, 2, Vec3::Y * 3.0, Vec3::X * impulse);
        (0..steps).for_each(|_| assert!(springs.advance(0.1 / f32::from(steps), 2.0)));
        let turn = springs.swings().find(|(bone, _)| *bone == 2).unwrap().1;
        assert!(!springs.advance(5.0, 2.0));
        (rest[2] * Affine3A::from_quat(turn) * rest[2].inverse()).transform_vector3(Vec3::Y).x
    };
    assert!(swing_after(5.0, 3) > 0.01);
    assert!((swing_after(10.0, 3) / swing_after(5.0, 3) - 2.0).abs() < 0.02);
    assert!((swing_after(5.0, 24) / swing_after(5.0, 3) - 1.0).abs() < 1e-3);
}

#[test]
fn an_arm_has_a_body_for_each_long_bone_and_none_for_fingers() {
    let link = |parent, start: f32, end: f32| Link {
        parent,
        joint: Vec3::X * start,
        axis: Vec3::X,
        flesh: vec![vec3(start, 0.03, 0.0), vec3(start, -0.03, 0.0), vec3(end, 0.0, 0.03), vec3(end, 0.0, -0.03)],
    };
    let arm = [
        link(None, 0.0, 0.3),
        link(Some(0), 0.3, 0.6),
        link(Some(1), 0.6, 0.7),
        link(Some(2), 0.7, 0.76),
        link(Some(2), 0.7, 0.75),
    ];
    assert_eq!(Ragdoll::new(&arm).carriers, [0, 1, 2, 2, 2]);
}
