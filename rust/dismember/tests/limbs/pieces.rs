//! The tree of pieces, on worms whose bones are each a unit long.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4, vec3};
use setpiece_dismember::GraftOffset;
use setpiece_dismember::piece::*;
use setpiece_dismember::save::{Donor, Save, SaveError};

use crate::view::*;
use crate::worm::*;

/// The first worm, with the last three bones of the second in place of its own.
fn chimera() -> Piece<View> {
    let mut host = character(1);
    sever(&mut host, "1-2", 0.0);
    attach(&mut host, sever(&mut character(2), "2-2", 0.0), "1-2");
    host
}

#[track_caller]
fn assert_length(piece: &Piece<View>, expected: f32) {
    let length = volume(&piece.view.current) / SECTION_AREA;
    assert!((length - expected).abs() < 0.01, "{length}");
}

fn stumps(piece: &Piece<View>) -> Vec<String> {
    piece.open_stumps().into_iter().map(|stump| stump.name).collect()
}

#[test]
fn a_plan_changes_nothing_and_its_cut_divides_the_volume() {
    let mut worm = character(1);
    let plan = worm.plan("1-3", CutRequest::Plane(Vec4::new(0.0, 2.0, 0.0, -6.5))).unwrap();
    assert_length(&worm, 5.0);
    assert!((area(&worm.preview(&plan).cap) - SECTION_AREA).abs() < 1e-4);
    let severed = worm.apply_cut(plan, &AT_REST);
    assert_length(&worm, 3.25);
    assert_length(&severed.limb, 1.75);
    let state = |name| worm.find(name).map(|bone| (worm.is_severed(&bone), worm.is_gone(&bone))).unwrap();
    assert_eq!(["1-2", "1-3", "1-4"].map(state), [(false, false), (true, false), (true, true)]);
}

#[test]
fn each_impossible_cut_has_its_own_error() {
    let mut worm = character(1);
    let limb = sever(&mut worm, "1-3", 0.5);
    let refusal = |piece: &Piece<View>, name, request| piece.plan(name, request).err().unwrap();
    let (joint, beside) = (CutRequest::Along(0.0), CutRequest::Plane(Vec4::new(1.0, 0.0, 0.0, -3.0)));
    assert_eq!(refusal(&worm, "1-0", joint), PieceError::RootBone("1-0".into()));
    assert_eq!(refusal(&worm, "1-4", joint), PieceError::AlreadySevered("1-4".into()));
    assert_eq!(refusal(&limb, "1-3", joint), PieceError::TakesWholeLimb("1-3".into()));
    assert_eq!(refusal(&worm, "1-2", beside), PieceError::PlaneMisses("1-2".into()));
    assert_eq!(refusal(&worm, "1-2", CutRequest::Plane(Vec4::W)), PieceError::BadPlane);
    assert!(matches!(refusal(&worm, "1-2", CutRequest::Along(f32::NAN)), PieceError::BadAlong { .. }));
    worm.pose[1] = Affine3A::NAN;
    assert_eq!(refusal(&worm, "1-2", joint), PieceError::BadPose);
}

#[test]
fn a_misspelt_name_suggests_the_one_with_most_letter_pairs_in_common() {
    let names = ["Head", "Hand_L", "Forearm_L", "UpperArm_L"].map(String::from).into();
    let PieceError::UnknownBone { nearest, .. } = unknown_bone("forarm.l", names) else { panic!() };
    assert_eq!(nearest[..2], ["Forearm_L", "UpperArm_L"]);
}

#[test]
fn its_own_limb_heals_in_with_the_cuts_made_since() {
    let mut worm = character(1);
    let mut limb = sever(&mut worm, "1-2", 0.5);
    sever(&mut limb, "1-4", 0.25);
    attach(&mut worm, limb, "1-2");
    assert_length(&worm, 4.25);
    assert_eq!((worm.grafts.len(), stumps(&worm)), (0, vec!["1-4".to_string()]));
}

#[test]
fn a_graft_is_named_posed_picked_and_cut_through_its_host() {
    let mut worm = chimera();
    assert!(stumps(&worm).is_empty() && !worm.is_severed(&worm.find("1-4").unwrap()));

    worm.pose = worm.view.worm.bent(3, Quat::from_rotation_z(-FRAC_PI_2));
    worm.pose_grafts();
    let PieceHit { path, hit } = worm.pick([vec3(1.5, 3.0, 1.0), vec3(1.5, 3.0, -1.0)]).unwrap();
    assert_eq!(worm.name_of(&path, hit.location.bone), "1-2/2-4");

    sever(&mut worm, "1-3", 0.5);
    assert_eq!(stumps(&worm), ["1-2/2-3"]);
    let rest = sever(&mut worm, "1-2", 0.0);
    assert_eq!((stumps(&worm), rest.view.has_host), (vec!["1-2".to_string()], false));
    assert_length(&rest, 1.5);
}

#[test]
fn a_graft_leaves_with_the_limb_that_it_is_on() {
    let mut worm = chimera();
    let limb = sever(&mut worm, "1-1", 0.5);
    assert!(worm.grafts.is_empty() && limb.grafts[0].piece.view.has_host);
    assert!(limb.find("1-2/2-4").is_ok() && worm.find("1-2/2-4").is_err());
}

/// Cuts it so that the last bone stays the character.
fn sever_below(piece: &mut Piece<View>, name: &str, along: f32) -> Piece<View> {
    let mut plan = piece.plan(name, CutRequest::Along(along)).unwrap();
    piece.keep(&mut plan, 4);
    piece.apply_cut(plan, &AT_REST).limb
}

#[test]
fn the_side_of_the_kept_bone_stays_and_takes_back_only_its_own_parts() {
    let mut worm = character(1);
    let (hips, middle) = (sever_below(&mut worm, "1-1", 0.5), sever_below(&mut worm, "1-3", 0.0));
    for (piece, length, root) in [(&hips, 1.5, 0), (&middle, 1.5, 1), (&worm, 2.0, 3)] {
        assert_length(piece, length);
        assert_eq!(piece.root_bone(), root);
    }
    let stump = worm.find_open_stump("1-3").unwrap();
    assert_eq!(worm.check_attach(&hips, &stump), Err(PieceError::NeedsOwnBody("1-3".into())));
    let mut other = character(2);
    sever(&mut other, "2-3", 0.0);
    assert_eq!(other.check_attach(&hips, &other.find_open_stump("2-3").unwrap()), Err(PieceError::HasHips));

    attach(&mut worm, middle, "1-3");
    assert_length(&worm, 3.5);
    attach(&mut worm, hips, "1-1");
    assert!(worm.region.faces.is_empty() && Arc::ptr_eq(&worm.view.current, &worm.view.whole));
}

#[test]
fn a_graft_stays_with_the_kept_bone_that_it_replaces() {
    let mut worm = chimera();
    let hips = sever_below(&mut worm, "1-1", 0.0);
    assert_eq!((worm.grafts.len(), hips.grafts.len(), stumps(&worm)), (1, 0, vec!["1-1".to_string()]));
}

#[test]
fn a_limb_is_fitted_from_its_own_shape_however_often_it_is_grafted() {
    let mut worm = chimera();
    let first = corners(&worm.grafts[0].piece.view.current.surfaces[0]);
    worm.set_graft_offset("1-2", GraftOffset::new(Affine3A::from_scale(Vec3::splat(3.0))).unwrap()).unwrap();
    assert_ne!(corners(&worm.grafts[0].piece.view.current.surfaces[0]), first);
    let limb = sever(&mut worm, "1-2", 0.0);
    assert!(matches!(worm.graft_offset("1-2"), Err(PieceError::NoGraft { .. })));
    attach(&mut worm, limb, "1-2");
    let again = corners(&worm.grafts[0].piece.view.current.surfaces[0]);
    assert!(again.as_flattened().iter().zip(first.as_flattened()).all(|(a, b)| a.distance(*b) < 1e-4));
}

#[test]
fn blows_add_up_on_the_nearest_limb_that_has_health() {
    let (mut worm, mut damage) = (chimera(), Damage::default());
    let mut health = Health { limbs: [("1-2".into(), Ok(50.0))].into(), default: 0.0 };
    assert_eq!(health.hurt(&worm, &mut damage, "1-2/2-4", 30.0), Ok(None));
    assert_eq!(health.hurt(&worm, &mut damage, "1-3", -5.0), Ok(None));
    assert_eq!(["1-1", "1-2"].map(|bone| health.left(&worm, &damage, bone).unwrap()), [f32::INFINITY, 25.0]);
    assert_eq!(health.hurt(&worm, &mut damage, "1-4", 25.0), Ok(Some("1-2".into())));

    sever(&mut worm, "1-2", 0.0);
    damage.forget_severed(&worm);
    assert_eq!((health.left(&worm, &damage, "1-2"), damage.0.len()), (Ok(0.0), 0));
    assert_eq!(health.hurt(&worm, &mut damage, "1-4", 1.0), Err(PieceError::CannotBeHurt("1-4".into())));
    health.default = 7.0;
    assert_eq!(health.left(&worm, &damage, "1-1"), Ok(7.0));
    health.limbs.insert("1-0".into(), Ok(1.0));
    assert_eq!(health.left(&worm, &damage, "1-1"), Err(PieceError::HealthOnRoot("1-0".into())));
}

#[test]
fn a_tree_is_loaded_whole_or_not_at_all() {
    let mut original = chimera();
    sever(&mut original, "1-4", 0.5);
    let text = Save {
        character: original.save(&|_| Some(Donor::default())),
        damage: [].into(),
        corpse: None,
        asleep: false,
        loose: None,
    }
    .write()
    .unwrap();
    let saved = Save::read(&text).unwrap().character;

    let mut copy = character(1);
    assert!(matches!(copy.load(&saved, &mut OneDonor(3)), Err(SaveError::InGraft { .. })));
    assert_length(&copy, 5.0);
    copy.load(&saved, &mut OneDonor(2)).unwrap();
    assert_length(&copy, 2.0);
    assert_length(&copy.grafts[0].piece, 2.5);
    assert_eq!(stumps(&copy), ["1-2/2-4"]);
    copy.restore();
    assert!(copy.grafts.is_empty() && copy.pick([Vec3::new(0.0, 4.9, 1.0), Vec3::new(0.0, 4.9, -1.0)]).is_some());
}

#[test]
fn a_ragdoll_weighs_its_volume_and_copies_what_is_left_of_an_authored_body() {
    let mut worm = character(1);
    let mass = |layout: &RagdollLayout| layout.bodies.iter().map(|body| body.mass.mass).sum::<f32>();
    let layout = worm.ragdoll_layout(1000.0, &[]);
    assert!((mass(&layout) / (1000.0 * worm.whole_volume()) - 1.0).abs() < 1e-4 && !layout.is_too_light);
    assert!(layout.pose.at(1.0).iter().zip(&worm.pose).all(|(got, posed)| got.abs_diff_eq(*posed, 1e-4)));
    assert!(worm.ragdoll_layout(0.01, &[]).is_too_light);

    let own = |bone| AuthoredLayout {
        bone,
        offset: Affine3A::IDENTITY,
        joint_offset: None,
        cone: None,
        mass: 8.0,
        scale: 1.0,
    };
    let layout = sever(&mut worm, "1-3", 0.75).ragdoll_layout(1000.0, &[own(3), own(4)]);
    let bodies: Vec<_> = layout.bodies.iter().map(|it| (it.mass.mass, it.authored_shapes.is_some())).collect();
    assert_eq!(bodies, [(2.0, false), (8.0, true)]);
}
