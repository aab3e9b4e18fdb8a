//! Seeded garbage for the cutter and the save loader. `SETPIECE_SEEDS` sets how much.

use fastrand::Rng;
use glam::{Affine3A, Vec3, vec3};
use serde_json::{Value, json};
use setpiece_dismember::save::Save;
use setpiece_dismember::{Cut, Influences, Packing, Region, SkinnedMesh, Step, pick};

use crate::saving::saved;
use crate::worm::*;

pub fn odd_number(random: &mut Rng) -> f32 {
    random.choice([0.0, -0.0, 1.0, 2.0, 1e-30, 1e-7, 1e4, -1e12, 1e30, f32::INFINITY, f32::NAN]).unwrap()
}

pub fn any_point(random: &mut Rng) -> Vec3 {
    vec3(random.f32() - 0.5, 4.0 * random.f32(), random.f32() - 0.5)
}

/// A tube with holes, flipped and doubled faces, slivers, stray triangles and corners that are nowhere.
fn mangled_corners(random: &mut Rng) -> Vec<Vec3> {
    let mut corners = closed_tube(&circle(RADIUS), 4.0, random.usize(1..12));
    for _ in 0..random.usize(0..40) {
        let (at, other) = (random.usize(..corners.len()), random.usize(..corners.len()));
        let face = at - at % 3..at - at % 3 + 3;
        match random.u8(0..20) {
            0..4 => drop(corners.drain(face)),
            4..7 => corners[face].reverse(),
            7..10 => corners.extend_from_within(face),
            10..13 => corners[at] = corners[other],
            13..16 => corners.extend([(); 3].map(|()| any_point(random))),
            16..19 => corners[at] = any_point(random),
            _ => corners[at][other % 3] = odd_number(random),
        }
    }
    corners
}

fn skin_area(mesh: &SkinnedMesh) -> f32 {
    area(&corners(&mesh.surfaces[0]))
}

/// A mangled mesh with noisy weights, on a rig with stray joints.
pub fn mangled_worm(random: &mut Rng, seed: u64) -> Worm {
    let bones = random.usize(2..7);
    let mut joints = Worm::chain(bones);
    for (bone, joint) in joints.iter_mut().enumerate().skip(1) {
        let stray = (random.bool().then(|| random.usize(..bone)), any_point(random) * random.u8(0..2) as f32);
        *joint = if random.u8(0..4) == 0 { stray } else { *joint };
    }
    let (noise, soft) = (random.choice([0, 0, 3, 10]).unwrap(), soft_weights(bones));
    let weights = |point: Vec3| {
        let mut random = Rng::with_seed(seed + u64::from((point.x + point.y).to_bits()));
        let any = [(); 3].map(|()| (random.usize(..bones), random.f32() - 0.3));
        if random.u8(0..10) < noise { Influences::new(any, 4) } else { soft(point) }
    };
    let lods = [mangled_corners(random), mangled_corners(random)];
    Worm::rigged(mesh_of(&lods, weights), &joints, Affine3A::IDENTITY, seed)
}

#[test]
fn any_mesh_on_any_rig_is_cut_into_finite_parts_that_keep_its_skin() {
    let mut parted = 0;
    for seed in seeds(400) {
        let mut random = Rng::with_seed(seed);
        let worm = mangled_worm(&mut random, seed);
        let bones = worm.anatomy.bones.len();
        let (mut mesh, pose) = (worm.mesh.clone(), worm.bent(1, glam::Quat::from_rotation_z(random.f32())));
        for _ in 0..3 {
            let bone = random.usize(..bones);
            let plane = (any_point(&mut random) - Vec3::Y * 2.0).normalize().extend(4.0 * random.f32() - 2.0);
            let square = at(bone, random.f32() * 0.98 * random.u8(0..2) as f32);
            let slice = || Cut::by_plane(&worm.anatomy, &pose, bone, plane);
            if worm.anatomy.bones[bone].is_root {
                continue;
            }
            let cut = random.bool().then(slice).flatten().unwrap_or(square);
            let halves = worm.halves(&mesh, &cut, None);
            let (whole, parts) = (skin_area(&mesh), halves.each_ref().map(skin_area));
            // Rounding gives a very long sliver any area.
            let has_sliver = corners(&mesh.surfaces[0]).iter().flatten().any(|corner| corner.length() > 100.0);
            assert!(
                has_sliver || (parts[0] + parts[1] - whole).abs() <= 1e-3 * whole + 1e-4,
                "seed {seed}: {whole} became {parts:?}"
            );
            for surface in halves.iter().flat_map(|half| &half.surfaces).filter(|surface| !surface.is_empty()) {
                assert!(corners(surface).iter().flatten().all(|corner| corner.is_finite()), "seed {seed}");
                assert!(Packing::new(surface).vertex_count() > 0, "seed {seed}");
            }
            parted += usize::from(halves.iter().all(|half| !half.is_empty()));
            mesh = halves[random.usize(0..2)].clone();
            let ray = [any_point(&mut random), any_point(&mut random)];
            let hit = pick([worm.wearing(&mesh)], &worm.anatomy, &Region::default(), &pose, ray);
            assert!(hit.is_none_or(|hit| hit.location.along.is_finite() && hit.normal.is_finite()), "seed {seed}");
        }
    }
    assert!(parted > 100);
}

/// Changes, drops or repeats one value somewhere in it.
pub fn mutate(value: &mut Value, random: &mut Rng) {
    let goes_deeper = random.u8(0..12) > 0;
    match value {
        Value::Object(fields) if goes_deeper && !fields.is_empty() => {
            let index = random.usize(..fields.len());
            mutate(fields.values_mut().nth(index).unwrap(), random);
        }
        Value::Array(items) if !items.is_empty() => match (random.usize(..items.len()), random.u8(0..8)) {
            (index, 0) => drop(items.remove(index)),
            (index, 1) => items.push(items[index].clone()),
            (index, _) => mutate(&mut items[index], random),
        },
        Value::Number(_) if goes_deeper => {
            *value = json!(if random.bool() { odd_number(random) } else { 2.0 * random.f32() - 1.0 });
        }
        Value::String(_) if goes_deeper => *value = json!(format!("1-{}", random.u8(0..5))),
        _ => *value = random.choice([json!(null), json!([]), json!({}), json!("limb"), json!(-1)]).unwrap(),
    }
}

#[test]
fn a_damaged_text_is_refused_or_cuts_soundly() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 1);
    let sound: Value = serde_json::from_str(&saved(&worm).1).unwrap();
    let mut accepted = 0;
    for seed in seeds(1500) {
        let (mut random, mut value) = (Rng::with_seed(seed), sound.clone());
        let part = if random.u8(0..4) == 0 { &mut value } else { &mut value["character"]["cuts"] };
        (0..random.u8(0..5)).for_each(|_| mutate(part, &mut random));
        let mut bad = value.to_string();
        if random.u8(0..3) == 0 {
            let location = random.usize(..bad.len());
            bad.replace_range(
                location..=location,
                random.choice(["", "0", "9", "-", "e30", "e99", "\"", "[", "null"]).unwrap(),
            );
        }
        for step in Save::read(&bad).and_then(|save| save.character.cuts(&worm.anatomy)).unwrap_or_default() {
            let Step::Sever(cut, _) = step else { continue };
            assert!(worm.halves(&worm.mesh, &cut, None).iter().all(is_solid), "{bad}");
            accepted += 1;
        }
    }
    assert!(accepted > 50);
}
