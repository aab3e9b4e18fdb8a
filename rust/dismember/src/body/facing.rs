//! Works out which way a rest pose stands and faces.

use glam::{Mat3, Quat, Vec3};

use super::Limb;
use super::limbs::Pair;
use crate::Anatomy;

/// From the character's left, up and forward to model space. With no limbs, it stands and faces as glTF asks.
pub(super) fn axes(anatomy: &Anatomy, pairs: &[Pair], is_from_names: bool) -> Quat {
    let hints = &anatomy.rig.hints;
    let across = |pair: &Pair| anatomy.bones[pair[0].root].joint - anatomy.bones[pair[1].root].joint;
    let spread = |pair: &Pair| across(pair) + 0.1 * (pair[0].points(anatomy)[1] - pair[1].points(anatomy)[1]);
    let lateral = snap(pairs.first().map_or(Vec3::X, spread).normalize_or(Vec3::X), 0.99);
    let up = hints.up.try_normalize().unwrap_or_else(|| find_up(anatomy, pairs, lateral, hints.forward));
    let level = |direction: Vec3| Some(direction.reject_from_normalized(up)).filter(|it| it.length() > 0.1);
    let forward = level(hints.forward.normalize_or_zero()).unwrap_or_else(|| {
        let forward = level(lateral.cross(up)).unwrap_or_else(|| up.any_orthonormal_vector()).normalize();
        if is_from_names { forward } else { forward * votes(anatomy, pairs, up, forward).signum() }
    });
    let forward = forward.normalize();
    Quat::from_mat3(&Mat3::from_cols(up.cross(forward), up, forward)).normalize()
}

/// The nearest axis, if the cosine to it is at least `min_cosine`.
fn snap(direction: Vec3, min_cosine: f32) -> Vec3 {
    let axis = Vec3::AXES[direction.abs().max_position()];
    if direction.dot(axis).abs() > min_cosine { axis * direction.dot(axis).signum() } else { direction }
}

/// +y, unless the rest pose lies: its largest limbs then lead straight away from the body and end it.
fn find_up(anatomy: &Anatomy, pairs: &[Pair], lateral: Vec3, forward: Vec3) -> Vec3 {
    let ends_body = |pair: &Pair, down: Vec3| {
        pair[0].extent(anatomy, down) > anatomy.extent(0..anatomy.bones.len(), down) - 0.05 * anatomy.size
    };
    let direction = |pair: &Pair| {
        let span = pair.iter().map(|limb| limb.points(anatomy)).map(|[start, _, end]| end - start).sum::<Vec3>();
        span.reject_from_normalized(lateral).normalize_or_zero()
    };
    let stands = pairs.iter().any(|pair| direction(pair).y < -0.6 && ends_body(pair, Vec3::NEG_Y));
    let lying = pairs.first().filter(|_| !stands).and_then(|pair| {
        let hips = anatomy.bones[pair[0].root].joint.midpoint(anatomy.bones[pair[1].root].joint);
        let center =
            anatomy.bones.iter().map(|bone| bone.hull.center * bone.hull.volume).sum::<Vec3>() / anatomy.volume;
        let down = direction(pair);
        (ends_body(pair, down) && (center - hips).reject_from(down).length() < 0.08 * anatomy.size)
            .then(|| snap(-down, 0.9))
    });
    let is_usable = |up: &Vec3| up.is_normalized() && up.dot(forward.normalize_or_zero()).abs() < 0.9;
    [lying.unwrap_or(Vec3::Y), Vec3::Y].into_iter().find(is_usable).unwrap_or(Vec3::Z)
}

/// Positive if more speaks for `forward` than for its opposite.
fn votes(anatomy: &Anatomy, pairs: &[Pair], up: Vec3, forward: Vec3) -> f32 {
    let bones = &anatomy.bones;
    let depth = |pair: &&Pair| pair[0].extent(anatomy, -up);
    let lowest = pairs.iter().map(|pair| depth(&pair)).fold(f32::MIN, f32::max);
    let legs: Vec<&Pair> = pairs.iter().filter(|pair| depth(pair) > lowest - 0.05 * anatomy.size).collect();
    // Toes reach farther from the ankle than heels do.
    let foot = |leg: &Limb| {
        let ankle = leg.points(anatomy)[2].dot(forward);
        let reach = |way: f32| anatomy.extent(anatomy.limb(leg.end.or(leg.hinge).unwrap_or(leg.root)), forward * way);
        let (toes, heel) = (reach(1.0) - ankle, reach(-1.0) + ankle);
        Some((toes - heel) / (toes.abs() + heel.abs())).filter(|vote| vote.is_finite()).unwrap_or(0.0)
    };
    let mut votes = 0.2 * forward.z + 0.01 * (forward.x - forward.y);
    for leg in legs.iter().copied().flatten() {
        let knee = leg.shown_bend(anatomy).filter(|_| legs.len() == 1).map_or(0.0, |bend| -bend.dot(forward));
        votes += (foot(leg) + 0.4 * knee) / legs.len() as f32;
    }
    for limb in pairs.iter().take(1).flatten() {
        let is_left = (limb.points(anatomy)[1] - bones[anatomy.trunk()].joint).dot(up.cross(forward)).signum();
        votes += 0.3 * is_left * named_side(&anatomy.rig.names[limb.root]);
    }
    // A level spine leads from the hips toward the head.
    let is_limb = |bone: &usize| pairs.iter().flatten().any(|limb| limb.branch == *bone);
    let spine = anatomy.fleshed_children(anatomy.trunk()).filter(|bone| !is_limb(bone));
    if let Some(first) = spine.max_by(|&a, &b| bones[a].limb_volume.total_cmp(&bones[b].limb_volume))
        && !pairs.is_empty()
    {
        let toward =
            anatomy.limb(first).map(|bone| (bones[bone].hull.center - bones[first].joint) * bones[bone].hull.volume);
        votes += 2.0 * toward.sum::<Vec3>().normalize_or_zero().dot(forward).powi(3);
    }
    votes
}

/// 1 for a name such as `LeftLeg` or `thigh.l`, -1 for a right one, and else 0.
fn named_side(name: &str) -> f32 {
    let name = name.to_lowercase();
    let has = |word: &str| name.contains(word) || name.split(|c: char| !c.is_alphabetic()).any(|it| it == &word[..1]);
    f32::from(has("left")) - f32::from(has("right"))
}
