//! Cuts along any plane, and their records.

use std::rc::Rc;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec4, vec3};
use serde_json::Value;
use setpiece_dismember::piece::*;
use setpiece_dismember::save::{Change, PieceId, Record, Save, Severing};
use setpiece_dismember::{Blade, MAX_PIECES, Packing};

use crate::figure::*;
use crate::fuzzing::{any_point, mangled_worm, mutate, odd_number};
use crate::view::*;
use crate::worm::*;

fn plane(normal: Vec3, point: Vec3) -> Blade {
    Blade::from_plane(normal.extend(-normal.dot(point))).unwrap()
}

fn cut(piece: &mut Piece<View>, blade: Blade) -> (Vec<Piece<View>>, Severing) {
    let CutOutcome { limbs, record } = piece.cut(&CutOrder::Blade(blade), None, &AT_REST).unwrap();
    (limbs.into_iter().map(|severed| severed.limb).collect(), record)
}

fn text_of(cuts: Severing) -> String {
    Record { piece: None, change: Change::Cut { id: PieceId::random(), cuts, blast: None } }.write()
}

fn repeat(piece: &mut Piece<View>, text: &str) -> Option<Vec<Piece<View>>> {
    let Change::Cut { cuts, .. } = Record::read(text).ok()?.change else { return None };
    Some(piece.repeat(&cuts, &AT_REST).ok()?.into_iter().map(|severed| severed.limb).collect())
}

fn posed(piece: &Piece<View>) -> Vec<[Vec3; 3]> {
    piece.view.current.surfaces.iter().flat_map(|surface| piece.view.worm.posed(surface, &piece.pose)).collect()
}

fn posed_volume(piece: &Piece<View>) -> f32 {
    posed(piece).iter().map(|[a, b, c]| a.dot(c.cross(*b)) / 6.0).sum()
}

fn doll() -> Piece<View> {
    piece_of(Rc::new(figure(&person(), Affine3A::IDENTITY, 1)))
}

fn any_direction(random: &mut Rng) -> Vec3 {
    (vec3(random.f32(), random.f32(), random.f32()) - 0.5).normalize()
}

#[test]
fn pieces_are_closed_lie_on_one_side_and_add_up_in_any_pose() {
    for seed in seeds(150) {
        let (mut random, mut worm) = (Rng::with_seed(seed), character(seed));
        worm.pose = worm.view.worm.bent(3, Quat::from_rotation_z(1.5 * random.f32()));
        let (whole, before) = (posed_volume(&worm), worm.volumes().iter().sum::<f32>());
        let blade = plane(any_direction(&mut random), vec3(0.0, 0.5 + 2.0 * random.f32(), 0.0));
        let (mut pieces, _) = cut(&mut worm, blade.clone());
        assert!(!pieces.is_empty(), "seed {seed}");
        pieces.push(worm);
        for piece in &pieces {
            let heights = posed(piece).into_iter().flatten().map(|corner| blade.plane().dot(corner.extend(1.0)));
            let (low, high) = heights.fold((0.0_f32, 0.0_f32), |(low, high), it| (low.min(it), high.max(it)));
            assert!(high.min(-low) < 0.012 * 5.0 && is_solid(&piece.view.current), "seed {seed}: {low} to {high}");
        }
        let (sum, masses) =
            (pieces.iter().map(posed_volume).sum::<f32>(), pieces.iter().flat_map(Piece::volumes).sum::<f32>());
        assert!(
            (sum / whole - 1.0).abs() < 1e-3 && (masses / before - 1.0).abs() < 0.01,
            "seed {seed}: {sum}, {masses}"
        );
    }
}

#[test]
fn a_level_plane_frees_each_leg_and_an_upright_one_halves_the_body() {
    let mut body = doll();
    let (legs, _) = cut(&mut body, plane(Vec3::Y, Vec3::Y * 0.68));
    let mut roots: Vec<usize> = legs.iter().map(Piece::root_bone).collect();
    roots.sort();
    assert_eq!((roots, body.open_stumps().len(), body.legs().len()), (vec![THIGH, THIGH + 3], 2, 0));
    assert!(legs.iter().all(|leg| (leg.region.start_of(leg.root_bone()).along - 0.5).abs() < 0.01));

    let mut body = doll();
    let whole = volume(&body.view.current);
    let (halves, _) = cut(&mut body, plane(Vec3::X, Vec3::ZERO));
    assert_eq!((halves.len(), body.legs().len(), halves[0].legs().len()), (1, 1, 1));
    assert!((volume(&halves[0].view.current) / whole - 0.5).abs() < 0.005);
}

#[test]
fn a_sweep_takes_what_it_passes_the_middle_of_and_only_once() {
    let edge = |x: f32| [vec3(x, 0.3, -0.5), vec3(x, 0.3, 0.5)];
    let mut body = doll();
    let counts =
        [0.3, 0.21, 0.12, 0.03].map(|x| cut(&mut body, Blade::swept(edge(x), edge(x - 0.09)).unwrap()).0.len());
    assert_eq!((counts, body.legs().len()), ([0, 0, 1, 0], 1));
    assert!(is_solid(&body.view.current) && Blade::swept(edge(0.0), edge(0.0)).is_none());
}

#[test]
fn a_plane_that_misses_grazes_or_lies_in_a_face_changes_nothing() {
    let mut worm = character(1);
    let on_face = (circle(RADIUS)[0].midpoint(circle(RADIUS)[1]).extend(0.0), Vec3::Y * 5.0);
    let side = vec3(on_face.0.x, 0.0, on_face.0.y);
    for (normal, point) in
        [(Vec3::X, Vec3::X), (Vec3::X, Vec3::X * 0.195), (Vec3::Y, on_face.1), (side, side), (-side, side)]
    {
        assert!(cut(&mut worm, plane(normal, point)).0.is_empty() && worm.region.is_whole(), "{normal} {point}");
    }
    let slanted = plane(vec3(0.3, 1.0, 0.1), Vec3::Y * 2.2);
    assert_eq!([(); 2].map(|()| cut(&mut worm, slanted.clone()).0.len()), [1, 0]);
}

#[test]
fn what_a_plane_has_freed_heals_in_again_in_any_order() {
    let mut body = doll();
    let (legs, _) = cut(&mut body, plane(Vec3::Y, Vec3::Y * 0.68));
    let arm = sever(&mut body, "1-12", 0.5);
    for limb in legs.into_iter().chain([arm]) {
        let name = limb.name_of(&[], limb.root_bone());
        attach(&mut body, limb, &name);
    }
    assert!(body.region.is_whole() && body.grafts.is_empty());
}

#[test]
fn a_plane_cuts_a_graft_and_a_graft_goes_with_its_stump() {
    for (height, grafts) in [(3.5, 0), (1.5, 1)] {
        let mut host = character(1);
        sever(&mut host, "1-2", 0.0);
        attach(&mut host, sever(&mut character(2), "2-2", 0.0), "1-2");
        let (pieces, _) = cut(&mut host, plane(Vec3::Y, Vec3::Y * height));
        let length: f32 = pieces[0].all().iter().map(|(_, piece)| posed_volume(piece)).sum::<f32>() / SECTION_AREA;
        assert_eq!((pieces.len(), pieces[0].grafts.len(), host.grafts.len()), (1, grafts, 1 - grafts));
        assert!((length - (5.0 - height)).abs() < 0.03, "{length}");
    }
}

#[test]
fn a_peer_in_another_pose_and_a_save_get_the_very_same_triangles() {
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        let [mut own, mut peer, mut loaded] = [(); 3].map(|()| character(seed));
        peer.pose = peer.view.worm.bent(2, Quat::from_rotation_x(1.0));
        for _ in 0..3 {
            own.pose = own.view.worm.bent(random.usize(1..4), Quat::from_rotation_z(2.0 * random.f32()));
            let (pieces, record) = cut(&mut own, plane(any_direction(&mut random), Vec3::Y * (1.0 + random.f32())));
            let repeated = repeat(&mut peer, &text_of(record)).unwrap();
            let triangles = |all: &[Piece<View>]| {
                all.iter().flat_map(|it| &it.view.current.surfaces).map(corners).collect::<Vec<_>>()
            };
            assert!(triangles(&pieces) == triangles(&repeated), "seed {seed}");
        }
        let text = Save { character: own.save(&|_| None), damage: [].into(), corpse: None, asleep: false, loose: None }
            .write()
            .unwrap();
        loaded.load(&Save::read(&text).unwrap().character, &mut OneDonor(seed)).unwrap();
        let all = [&own, &peer, &loaded].map(|it| it.view.current.surfaces.iter().map(corners).collect::<Vec<_>>());
        assert!(all[0] == all[1] && all[0] == all[2], "seed {seed}");
    }
}

#[test]
fn a_hundred_cuts_of_one_piece_leave_no_speck_and_lose_nothing() {
    let (mut random, mut piece) = (Rng::with_seed(5), character(5));
    let (whole, mut gone) = (volume(&piece.view.current), 0.0);
    for _ in 0..100 {
        let all: Vec<Vec3> = posed(&piece).into_iter().flatten().collect();
        let normal = any_direction(&mut random);
        let top = all.iter().copied().max_by(|a, b| a.dot(normal).total_cmp(&b.dot(normal))).unwrap();
        for limb in cut(&mut piece, plane(normal, top - normal * 0.1 * random.f32())).0 {
            let points: Vec<Vec3> = posed(&limb).into_iter().flatten().collect();
            assert!(points.iter().any(|point| point.distance(points[0]) > 0.02));
            gone += volume(&limb.view.current);
        }
    }
    assert!(piece.region.steps.len() > 50 && ((gone + volume(&piece.view.current)) / whole - 1.0).abs() < 1e-3);
}

#[test]
fn a_burst_takes_what_it_reaches_and_all_if_that_is_the_hips() {
    for (center, radius, is_total) in [(vec3(0.1, 0.4, 0.0), 0.06, false), (Vec3::Y, f32::INFINITY, true)] {
        let mut body = doll();
        let whole = volume(&body.view.current);
        let limbs = body.cut(&CutOrder::Burst { center, radius }, None, &AT_REST).unwrap().limbs;
        let freed: f32 = limbs.iter().map(|it| volume(&it.limb.view.current)).sum();
        assert!(((freed + volume(&body.view.current)) / whole - 1.0).abs() < 1e-3);
        assert_eq!(
            (body.view.current.is_empty(), body.legs().len(), limbs.len() > 6),
            (is_total, usize::from(!is_total), is_total)
        );
    }
}

#[test]
fn fuzzing_any_mesh_is_divided_into_finite_pieces_that_keep_its_skin() {
    let mut parted = 0;
    for seed in seeds(400) {
        let mut random = Rng::with_seed(seed);
        let mut piece = piece_of(Rc::new(mangled_worm(&mut random, seed)));
        for _ in 0..3 {
            piece.pose = piece.view.worm.bent(1, Quat::from_rotation_z(random.f32()));
            let skin = |piece: &Piece<View>| area(&piece.view.worm.posed(&piece.view.current.surfaces[0], &piece.pose));
            let (whole, has_sliver) =
                (skin(&piece), posed(&piece).iter().flatten().any(|corner| corner.length() > 100.0));
            let [a, b, c, d] = [(); 4].map(|()| any_point(&mut random) * vec3(9.0, 1.0, 9.0));
            let blade = match random.u8(0..4) {
                0 => Blade::swept([a, b], [c, d]),
                1 => Blade::from_plane(Vec4::from_array([(); 4].map(|()| odd_number(&mut random)))),
                _ => Some(plane(any_direction(&mut random), any_point(&mut random))),
            };
            let Some(Ok(outcome)) = blade.map(|blade| piece.cut(&CutOrder::Blade(blade), None, &AT_REST)) else {
                continue;
            };
            let mut pieces: Vec<_> = outcome.limbs.into_iter().map(|it| it.limb).chain([piece]).collect();
            let parts: f32 = pieces.iter().map(skin).sum();
            assert!(
                pieces.len() <= MAX_PIECES && (has_sliver || (parts / whole - 1.0).abs() < 0.1),
                "seed {seed}: {whole} became {parts}"
            );
            for piece in &pieces {
                assert!(
                    piece.view.current.surfaces.iter().flat_map(corners).flatten().all(Vec3::is_finite),
                    "seed {seed}"
                );
                assert!(Packing::new(&piece.view.current.surfaces[0]).vertex_count() > 0, "seed {seed}");
                let masses = piece.ragdoll_layout(1000.0, &[]).bodies.into_iter().map(|body| body.mass.mass);
                assert!(has_sliver || masses.sum::<f32>().is_finite(), "seed {seed}");
            }
            parted += usize::from(pieces.len() > 1);
            piece = pieces.swap_remove(random.usize(..pieces.len()));
        }
    }
    assert!(parted > 200);
}

#[test]
fn fuzzing_a_damaged_record_is_refused_with_no_change_or_cuts_soundly() {
    let worm = Rc::new(Worm::new(5, Affine3A::IDENTITY, 1));
    let orders = [
        CutOrder::Blade(plane(vec3(1.0, 0.4, 0.0), Vec3::Y * 2.5)),
        CutOrder::Limb("1-2".into(), CutRequest::Plane(Vec4::new(0.2, 1.0, 0.0, -2.4))),
        CutOrder::Burst { center: Vec3::Y, radius: 9.0 },
    ];
    let records = orders.map(|order| {
        let mut piece = piece_of(Rc::clone(&worm));
        piece.pose = worm.bent(3, Quat::from_rotation_z(0.5));
        serde_json::from_str::<Value>(&text_of(piece.cut(&order, None, &AT_REST).unwrap().record)).unwrap()
    });
    let mut accepted = 0;
    for seed in seeds(1200) {
        let (mut random, mut piece) = (Rng::with_seed(seed), piece_of(Rc::clone(&worm)));
        let mut value = random.choice(&records).unwrap().clone();
        (0..random.u8(1..4)).for_each(|_| mutate(&mut value["change"], &mut random));
        let Some(pieces) = repeat(&mut piece, &value.to_string()) else {
            assert!(piece.region.is_whole(), "{value}");
            continue;
        };
        for piece in pieces.iter().chain([&piece]) {
            assert!(posed(piece).iter().flatten().all(|corner| corner.length() < 20.0), "{value}");
        }
        accepted += usize::from(!pieces.is_empty());
    }
    assert!(accepted > 50);
}
