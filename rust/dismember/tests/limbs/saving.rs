use glam::{Affine3A, Vec4};
use setpiece_dismember::save::{Save, SavedPiece, is_scene_in_project};
use setpiece_dismember::{Cut, Region, Side};

use crate::worm::*;

/// The worm's cuts, and their text.
fn saved(worm: &Worm) -> (Vec<(Cut, Side)>, String) {
    let slice = Cut::by_plane(&worm.anatomy, &worm.anatomy.rig.rest, 2, Vec4::new(0.31, 1.0, 0.17, -2.43)).unwrap();
    let mut region = Region::default();
    for cut in [at(3, 0.1), slice] {
        region.split(&cut, worm.wound(cut.clone()).rim, &worm.anatomy);
    }
    let save =
        Save { character: SavedPiece::new(&region, &worm.anatomy, Vec::new()), damage: [("a".into(), 2.5)].into() };
    (region.wounds.into_iter().map(|wound| (wound.cut, wound.side)).collect(), save.write().unwrap())
}

#[test]
fn cuts_come_back_exactly_and_only_on_their_own_rig() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 1);
    let (cuts, text) = saved(&worm);
    let save = Save::read(&text).unwrap();
    assert_eq!((save.character.cuts(&worm.anatomy).unwrap(), save.damage["a"]), (cuts, 2.5));
    assert!(save.character.cuts(&Worm::new(4, Affine3A::IDENTITY, 2).anatomy).unwrap_err().contains("another rig"));
}

#[test]
fn a_short_huge_newer_or_foreign_text_is_refused_with_its_cause() {
    let (_, text) = saved(&Worm::new(4, Affine3A::IDENTITY, 1));
    let nested = format!("{{\"format\":\"setpiece.dismemberment\",\"version\":1,\"character\":{}", "[".repeat(100_000));
    for (bad, cause) in [
        (text[..text.len() / 2].to_string(), "cut short"),
        (format!("{text}{}", " ".repeat(1 << 20)), "bytes long"),
        (text.replace("\"version\":1", "\"version\":2"), "newer"),
        (text.replace("setpiece.", "other."), "no saved state"),
        (text.replace("2.5", "-1"), "negative"),
        ("[gd_scene format=3]".into(), "no saved state"),
        (nested, "cut short"),
    ] {
        assert!(Save::read(&bad).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn a_damaged_text_is_refused_or_cuts_soundly() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 1);
    let (_, text) = saved(&worm);
    let mut accepted = 0;
    for seed in seeds(1500) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut bad, place) = (text.clone(), random.usize(0..text.len()));
        bad.replace_range(place..=place, ["", "0", "9", "-", "e30", "e99", "\"", "[", "null"][random.usize(0..9)]);
        for (cut, _) in Save::read(&bad).and_then(|save| save.character.cuts(&worm.anatomy)).unwrap_or_default() {
            assert!(worm.halves(&worm.mesh, &cut, None).iter().all(is_solid), "{bad}");
            accepted += 1;
        }
    }
    assert!(accepted > 50);
}

#[test]
fn only_scenes_under_the_projects_root_may_be_named() {
    assert!(["res://ogre.glb", "res://a b/.hidden/Orc.TSCN"].into_iter().all(is_scene_in_project));
    let outside =
        ["/tmp/a.tscn", "user://a.tscn", "uid://b1", "res://../a.tscn", "res://a/../../b.tscn", "res:///a.tscn"];
    let tricks = ["res://..\\a.tscn", "res://c:/a.tscn", "res://a.gd", "res://a.gd::b.tscn", "res://a.gd\0.tscn"];
    assert_eq!(outside.into_iter().chain(tricks).find(|path| is_scene_in_project(path)), None);
}
