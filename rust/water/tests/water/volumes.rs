use std::collections::BTreeSet;

use glam::{DVec3, Vec3, Vec3A};
use setpiece_water::{ActiveSet, Activity, FoamOffset, Tank, VolumeMotion, VolumeSettings, WaterBody};

use crate::assert_within;

/// It is 100 m square and 2 m deep, with its top at 0, and half full.
fn reservoir() -> VolumeSettings {
    VolumeSettings {
        tank: Tank::new(Vec3A::ZERO, Vec3A::new(100.0, 2.0, 100.0)),
        river: None,
        fill: 0.5,
        fills: true,
        spillway: None,
        density: 1000.0,
        current: Vec3A::ZERO,
        waves: None,
        has_external_heights: false,
        ripple_strength: None,
        wakes: None,
    }
}

#[test]
fn a_trickle_that_is_too_small_for_fill_to_show_raises_the_level_by_its_volume_over_the_area() {
    let (mut settings, mut motion, mut water) = (reservoir(), VolumeMotion::default(), WaterBody::empty(0));
    (0..1_000_000).for_each(|_| settings.fill = motion.pour(&settings, 1e-4));
    assert!((motion.reservoir(&settings).expect("it fills").room - 9900.0).abs() < 1e-3);
    motion.apply(settings.clone(), &mut water);
    assert_within(water.sample(Vec3A::ZERO).height + 1.0, 100.0 / 1e4, 1e-3);
    assert_eq!(motion.pour(&settings, 1e6), 1.0);
}

#[test]
fn only_a_long_move_at_once_is_a_teleport() {
    let (mut settings, motion, mut water) = (reservoir(), VolumeMotion::default(), WaterBody::empty(0));
    motion.apply(settings.clone(), &mut water);
    let jumps = [0.0, 0.5, 500.0].map(|x| {
        settings.tank.center.x = x;
        motion.apply(settings.clone(), &mut water)
    });
    assert_eq!(jumps, [false, false, true]);
}

#[test]
fn of_many_volumes_the_moving_step_each_tick_the_polled_within_eight_and_the_idle_never() {
    let mut set = ActiveSet::default();
    let activity = |id| [Activity::Moving, Activity::Polled, Activity::Idle][(id > 0) as usize + (id > 200) as usize];
    (0..1000).for_each(|id| set.insert(id, ()));
    let mut tick = || {
        let ids: BTreeSet<u64> = set.take_steps().into_iter().map(|(id, ())| id).collect();
        ids.iter().for_each(|&id| set.set_activity(id, activity(id)));
        (set.take_draws(false).len(), ids)
    };
    assert_eq!(tick().0, 1000);
    let round: Vec<_> = (0..8).map(|_| tick()).collect();
    assert!(round.iter().all(|(drawn, ids)| ids.contains(&0) && ids.len() == 1 + 200 / 8 && *drawn <= ids.len() + 4));
    assert_eq!(BTreeSet::from_iter(round.into_iter().flat_map(|(_, ids)| ids)), BTreeSet::from_iter(0..=200));
}

#[test]
fn foam_is_carried_by_the_current_and_a_shift_but_not_by_a_clock_that_is_set() {
    let mut foam = FoamOffset::default();
    (1..=8).for_each(|step| _ = foam.advance(f64::from(step) / 4.0, Vec3::X * 3.0, DVec3::ZERO));
    assert_eq!(foam.advance(5007.0, Vec3::X * 3.0, DVec3::Y * 2040.0), (Vec3::new(6.0, 40.0, 0.0), 7.0));
}
