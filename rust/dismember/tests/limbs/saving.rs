use glam::{Affine3A, Vec4};
use setpiece_dismember::save::{Save, SavedPiece, is_scene_in_project};
use setpiece_dismember::{Cut, Region, Step};

use crate::worm::*;

/// The worm's cuts, and their text.
pub fn saved(worm: &Worm) -> (Vec<Step>, String) {
    let slice = Cut::by_plane(&worm.anatomy, &worm.anatomy.rig.rest, 2, Vec4::new(0.31, 1.0, 0.17, -2.43)).unwrap();
    let mut region = Region::default();
    for cut in [at(3, 0.1), slice] {
        region.split(&cut, worm.rims(&cut), &worm.anatomy);
    }
    let save = Save {
        character: SavedPiece::new(&region, &[], &worm.anatomy, Vec::new()),
        damage: [("a".into(), 2.5)].into(),
        corpse: None,
        asleep: false,
        loose: None,
    };
    (region.steps, save.write().unwrap())
}

#[test]
fn cuts_come_back_exactly_and_only_on_their_own_rig() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 1);
    let (cuts, text) = saved(&worm);
    let save = Save::read(&text).unwrap();
    assert_eq!((save.character.cuts(&worm.anatomy).unwrap(), save.damage["a"]), (cuts, 2.5));
    assert!(
        save.character
            .cuts(&Worm::new(4, Affine3A::IDENTITY, 2).anatomy)
            .unwrap_err()
            .to_string()
            .contains("another rig")
    );
}

#[test]
fn a_short_huge_newer_or_foreign_text_is_refused_with_its_cause() {
    let (_, text) = saved(&Worm::new(4, Affine3A::IDENTITY, 1));
    let nested = format!("{{\"format\":\"setpiece.dismemberment\",\"version\":1,\"character\":{}", "[".repeat(100_000));
    for (bad, cause) in [
        (text[..text.len() / 2].to_string(), "cut short"),
        (format!("{text}{}", " ".repeat(1 << 20)), "bytes long"),
        (text.replace("\"version\":2", "\"version\":3"), "newer"),
        (text.replace("setpiece.", "other."), "no saved state"),
        (text.replace("2.5", "-1"), "negative"),
        ("[gd_scene format=3]".into(), "no saved state"),
        (nested, "cut short"),
    ] {
        assert!(Save::read(&bad).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn only_scenes_under_the_projects_root_may_be_named() {
    assert!(["res://ogre.glb", "res://a b/.hidden/Orc.TSCN"].into_iter().all(is_scene_in_project));
    let outside =
        ["/tmp/a.tscn", "user://a.tscn", "uid://b1", "res://../a.tscn", "res://a/../../b.tscn", "res:///a.tscn"];
    let tricks = ["res://..\\a.tscn", "res://c:/a.tscn", "res://a.gd", "res://a.gd::b.tscn", "res://a.gd\0.tscn"];
    assert_eq!(outside.into_iter().chain(tricks).find(|path| is_scene_in_project(path)), None);
}
