use std::f32::consts::PI;

use glam::{DVec3, Vec3, Vec3A, dvec3, vec3};
use setpiece_buoyancy::{Blade, Load, LocalWater, Propeller, Solid, Stirrer, Tuning};
use setpiece_water::{DrySpace, Wakes};

use crate::rig::{GRAVITY, Rig, assert_within, hull, sea};

/// A hull of 6 m by 2.2 m along x, with a shallow V and a transom, and 900 kg.
fn speedboat() -> Rig {
    let half = [
        (-3.0, -0.35, 0.0),
        (-3.0, -0.1, 1.0),
        (-3.0, 0.6, 1.1),
        (0.8, -0.35, 0.0),
        (0.8, -0.05, 1.0),
        (1.2, 0.65, 1.1),
        (2.3, -0.1, 0.0),
        (3.0, 0.75, 0.0),
    ];
    let points: Vec<DVec3> = half.into_iter().flat_map(|(x, y, z)| [dvec3(x, y, z), dvec3(x, y, -z)]).collect();
    let hull = hull([Solid::convex(&points)]);
    let mut rig = Rig::new(&hull, 900.0 / hull.volume(), vec3(6.0, 1.0, 2.2), Vec3A::Y * 0.1);
    rig.buoyant.state.center_of_mass = Vec3A::new(-0.9, 0.05, 0.0);
    rig
}

/// Its speed, how far it has risen, and the range of its pitch in degrees, when it has settled under that thrust.
fn driven(mut rig: Rig, newtons_per_kg: f32) -> (f32, f32, [f32; 2]) {
    rig.run(10.0, |_| {});
    let (at_rest, mut pitches) = (rig.position.y, [f32::MAX, f32::MIN]);
    let push = |rig: &mut Rig| rig.velocity.linear += rig.rotation * Vec3A::X * newtons_per_kg * rig.tick;
    rig.run(40.0, push);
    rig.run(5.0, |rig| {
        push(rig);
        let pitch = (rig.rotation * Vec3::X).y.asin().to_degrees();
        pitches = [pitches[0].min(pitch), pitches[1].max(pitch)];
    });
    assert!(rig.heel() < 5.0);
    (rig.velocity.linear.length(), rig.position.y - at_rest, pitches)
}

/// By Crouch's formula, a runabout of 900 kg with 180 hp makes 45 mph, or 20 m/s. With a propeller that is two thirds
/// efficient, that is 5 N/kg.
#[test]
fn a_light_hull_rises_and_planes_steadily() {
    for thrust in [0.3, 1.0, 2.0, 3.0, 5.0, 7.0, 10.0] {
        let (speed, rise, [least, most]) = driven(speedboat(), thrust);
        if thrust == 5.0 {
            assert_within(speed, 20.0, 0.2);
        }
        assert!(most - least < 0.5 && least > -1.0 && most < 8.0);
        assert!(if thrust < 0.5 {
            speed < 4.0 && rise.abs() < 0.02
        } else {
            thrust < 3.0 || (speed > 10.0 && rise > 0.08)
        });
    }
}

#[test]
fn a_blunt_body_does_not_plane() {
    let mut cube = Rig::cuboid(Vec3::ONE, 600.0, 0.0);
    cube.run(2.0, |rig| {
        rig.velocity.linear.x = 12.0;
        rig.velocity.angular = Vec3A::ZERO;
        assert_eq!(rig.buoyant.result.planing, 0.0);
    });
}

#[test]
fn a_buoyancy_scale_divides_the_draft_and_a_drag_scale_the_square_of_the_sinking_speed() {
    let mut raft = Rig::cuboid(vec3(4.0, 1.0, 4.0), 600.0, 0.0);
    raft.buoyant.tuning = Tuning { buoyancy: 2.0, drag: 1.0 };
    raft.run(30.0, |_| {});
    assert_within(0.5 - raft.position.y, 0.3, 0.002);
    let sinking = |drag: f32| {
        let mut stone = Rig::cuboid(Vec3::ONE, 3000.0, -5.0);
        stone.buoyant.tuning = Tuning { buoyancy: 1.0, drag };
        stone.run(20.0, |_| {});
        stone.velocity.linear.y
    };
    assert_within(sinking(1.0) / sinking(4.0), 2.0, 0.03);
}

#[test]
fn a_load_sinks_and_heels_a_barge_as_its_metacentre_says() {
    let mut barge = Rig::cuboid(vec3(8.0, 1.0, 4.0), 400.0, 0.0);
    barge.run(60.0, |rig| rig.buoyant.loads = vec![Load { mass: 200.0, point: rig.position + Vec3A::Z * 1.5 }]);
    let draft = 13_000.0 / 32_000.0;
    assert_within(0.5 - barge.position.y, draft, 0.003);
    let metacentric_height = draft / 2.0 + 16.0 / (12.0 * draft) - 0.5;
    assert_within(barge.heel().to_radians(), 200.0 * 1.5 / (13_000.0 * metacentric_height), 0.02);
}

#[test]
fn a_dry_space_takes_its_part_of_a_hull_unless_the_body_carries_it() {
    let corners: Vec<Vec3> = (0..8)
        .map(|at| glam::IVec3::new(at & 1, at >> 1 & 1, at >> 2).as_vec3() * 10.0 - vec3(-0.2, 9.0, 5.0))
        .collect();
    let mut waters = [sea()];
    for (carrier, volume) in [(0, 0.7), (8, 0.7), (7, 1.0)] {
        waters[0].set_dry_spaces(vec![DrySpace { carrier, ..DrySpace::hull_of(&corners).expect("a box") }]);
        let mut cube = Rig::cuboid(Vec3::ONE, 1000.0, -3.0);
        cube.buoyant.id = 7;
        cube.step_with(&waters, |_| {});
        assert_within(cube.buoyant.result.displaced_volume, volume, 1e-3);
    }
}

#[test]
fn crates_that_rock_each_other_come_to_rest_at_their_own_draft() {
    let mut waters = [sea()];
    waters[0].set_layer(Some(Wakes::default()));
    let mut crates: Vec<_> = (0..16_u8)
        .map(|at| {
            let mut rig = Rig::cuboid(vec3(1.0, 0.5, 1.0), 200.0 + 20.0 * f32::from(at), f32::from(at % 3));
            rig.position += Vec3A::new(f32::from(at % 4), 0.0, f32::from(at / 4)) * 1.05;
            rig.buoyant.id = 1 + u64::from(at);
            (rig, Stirrer::default())
        })
        .collect();
    let mut ticks_with_wakes = 0;
    for _ in 0..3600 {
        let mut stirs = Vec::new();
        for (rig, stirrer) in &mut crates {
            rig.step_with(&waters, |_| {});
            stirs.extend(stirrer.update(&rig.buoyant, rig.tick, || true));
        }
        waters[0].layer_mut::<Wakes>().expect("wakes").stir(&mut stirs);
        waters[0].step(1.0 / 60.0);
        ticks_with_wakes += u32::from(waters[0].has_wakes());
    }
    assert!((60..2400).contains(&ticks_with_wakes), "{ticks_with_wakes}");
    crates.iter().for_each(|(rig, _)| assert_within(0.25 - rig.position.y, rig.mass / 1000.0, 0.005));
}

#[test]
fn a_propeller_has_the_thrust_of_its_wet_part_and_rankines_jet() {
    let propeller = Propeller { center: Vec3A::ZERO, thrust: Vec3A::X * 2000.0, radius: 0.2 };
    let at = |depth: f32| propeller.wash(LocalWater { depth, density: 1000.0, slip: Vec3A::X * 3.0 });
    // A circle's segment that is half a radius deep is 0.1955 of it.
    for (depth, wet) in [(1.0, 1.0), (0.0, 0.5), (-0.1, 0.1955)] {
        assert_within(at(depth).source.thrust.x, 2000.0 * wet, 1e-3);
    }
    assert_eq!((at(-0.2).source.thrust.length().round(), at(-0.3).velocity), (0.0, Vec3A::ZERO));
    let gained = -at(1.0).velocity.x;
    assert_within(1000.0 * PI * 0.04 * (3.0 + gained / 2.0) * gained, 2000.0, 1e-3);
}

#[test]
fn a_blade_lifts_as_a_short_wing_and_never_throws_a_light_boat_back() {
    let force = |degrees: f32, inverse_mass: f32| {
        let normal = Vec3A::new(degrees.to_radians().sin(), 0.0, degrees.to_radians().cos());
        let water = LocalWater { depth: 5.0, density: 1000.0, slip: Vec3A::X * 4.0 };
        Blade { center: Vec3A::ZERO, normal, area: 0.5 }.force(water, &[], inverse_mass, 0.1).length()
    };
    // Helmbold's slope for an aspect ratio of 2.5, which the hull over it gives, and a plate's drag.
    assert_within(force(5.0, 0.0), 4000.0 * 2.0 * PI * 2.5 / (2.0 + 10.25_f32.sqrt()) * 5.0_f32.to_radians(), 0.05);
    assert_within(force(90.0, 0.0), 4000.0 * 1.17, 0.05);
    assert!(force(90.0, 1.0) * 0.1 < 4.0 && force(90.0, 1.0) > GRAVITY);
}
