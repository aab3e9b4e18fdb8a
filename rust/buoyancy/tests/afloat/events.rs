use glam::{Vec3, Vec3A};
use setpiece_buoyancy::{ContactEvent, DebugDraw, Splash, SplashDetector, Sprays, WaterContacts};

use crate::rig::{GRAVITY, Rig, assert_within, sea};

fn splashes(rig: &mut Rig, seconds: f32, mut each_tick: impl FnMut(&mut Rig)) -> Vec<Splash> {
    let (mut detector, mut splashes) = (SplashDetector::default(), Vec::new());
    rig.run(seconds, |rig| {
        splashes.extend(detector.update(&rig.buoyant, rig.buoyant.state.velocity.linear, rig.tick));
        each_tick(rig);
    });
    splashes
}

#[test]
fn a_stone_of_any_size_splashes_once_at_the_speed_of_its_fall() {
    for side in [0.02, 1.0] {
        let splashes = splashes(&mut Rig::cuboid(Vec3::splat(side), 8000.0, 5.0 + side / 2.0), 3.0, |_| {});
        assert_eq!(splashes.len(), 1);
        assert!(!splashes[0].is_wake && splashes[0].disturbance(1.0).speed > 0.0);
        assert_within(-splashes[0].velocity.y, (2.0 * GRAVITY * 5.0).sqrt(), 0.03);
    }
}

#[test]
fn what_starts_afloat_or_is_let_in_gently_makes_no_splash() {
    let mut bobbing = Rig::cuboid(Vec3::ONE, 500.0, 0.0);
    bobbing.velocity.linear.y = -1.0;
    assert!(splashes(&mut bobbing, 3.0, |_| {}).is_empty());
    let mut lowered = Rig::cuboid(Vec3::ONE, 2000.0, 1.0);
    assert!(splashes(&mut lowered, 5.0, |rig| rig.velocity.linear = Vec3A::NEG_Y * 0.5).is_empty());
}

#[test]
fn a_towed_raft_leaves_a_wake_as_wide_as_its_beam_unless_it_is_slow() {
    let towed = |speed: f32| {
        splashes(&mut Rig::cuboid(Vec3::new(4.0, 0.4, 2.0), 500.0, 0.0), 5.0, |rig| {
            rig.velocity.linear = Vec3A::X * speed;
            rig.velocity.angular = Vec3A::ZERO;
        })
    };
    assert!(towed(0.5).is_empty());
    let wakes = towed(3.0);
    assert!(wakes.len() > 5);
    for wake in wakes {
        assert!(wake.is_wake && wake.disturbance(1.0).speed < 0.0);
        assert_within(wake.radius, 1.0, 1e-3);
        assert_within(wake.disturbance(1.0).position.x - wake.position.x, 2.0, 1e-3);
    }
}

#[test]
fn a_body_enters_each_owners_water_once_and_leaves_only_after_a_tenth_of_a_second() {
    let mut contacts = WaterContacts::default();
    let mut tick = |wet: &[u64]| {
        let mut events = Vec::new();
        contacts.update(wet, 0.04, |water| Some(water / 10), |event| events.push(event));
        events
    };
    assert_eq!(tick(&[10, 11]), [ContactEvent::Entered(1)]);
    for wet in [&[][..], &[], &[11], &[11], &[], &[]] {
        assert_eq!(tick(wet), []);
    }
    assert_eq!(tick(&[20]), [ContactEvent::Entered(2), ContactEvent::Exited(1)]);
}

#[test]
fn the_newest_sprays_drift_with_the_current_and_a_shift_until_they_land() {
    let mut sprays = Sprays::default();
    for index in 0..60_u8 {
        let position = Vec3A::Z * f32::from(index);
        let splash = Splash { position, radius: 0.5, ahead: 0.0, velocity: Vec3A::NEG_Y * 9.0, is_wake: false };
        sprays.add(&splash, Vec3A::X * 2.0, 10.0);
    }
    sprays.translate(Vec3A::X * 100.0);
    let vectors = sprays.update(11.0);
    assert_eq!(vectors.len() / 3, 32);
    assert_eq!(vectors[0].to_array(), [102.0, 0.0, 59.0, 0.5]);
    assert!(sprays.update(14.1).is_empty());
}

#[test]
fn the_debug_drawing_of_a_half_sunk_cube_has_half_its_skin() {
    let mut rig = Rig::cuboid(Vec3::ONE, 500.0, 0.0);
    rig.step_with(&[sea()], |_| {});
    let faces = DebugDraw::of(&rig.buoyant, &[sea()]).wet_faces;
    assert_within(faces.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum(), 3.0, 1e-5);
}
