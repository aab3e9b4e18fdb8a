//! From a cork to a ship, and from air to lead.

use glam::{Quat, Vec3, Vec3A, vec3};
use setpiece_buoyancy::{BuoyantBody, Solid};
use setpiece_water::{WaterBody, WorkerPool};

use crate::rig::{GRAVITY, Rig, hull, sea, seeds, tank};
use crate::sea::windy;

const DENSITIES: [f32; 6] = [1.0, 30.0, 240.0, 600.0, 950.0, 11_340.0];

fn random_body(seed: u64) -> (Rig, f32, String) {
    let mut random = fastrand::Rng::with_seed(seed);
    let length = [0.01, 0.1, 1.0, 10.0, 300.0][random.usize(..5)];
    let shape = random.usize(..6);
    let size = length
        * [Vec3::ONE, vec3(1.0, 0.25, 1.0), vec3(0.15, 0.1, 1.0), Vec3::ONE, vec3(0.3, 1.0, 0.3), vec3(0.7, 1.0, 0.7)]
            [shape];
    let solid = match shape {
        0..3 => Solid::cuboid(size.as_dvec3()),
        3 | 4 => Solid::capsule(f64::from(size.x) / 2.0, size.y.into()),
        _ => Solid::cylinder(f64::from(size.x) / 2.0, size.y.into()),
    };
    let (density, rate) = (DENSITIES[random.usize(..6)], [30.0, 60.0, 120.0][random.usize(..3)]);
    let mut rig = Rig::new(&hull([solid]), density, size, Vec3A::Y * length * (1.0 + random.f32()));
    (rig.tick, rig.rotation) =
        (1.0 / rate, Quat::from_scaled_axis(vec3(random.f32(), random.f32(), random.f32()) * 3.0));
    (rig, length, format!("seed {seed}: shape {shape}, {length} m, {density} kg/m³, {rate} Hz"))
}

#[test]
fn whatever_is_dropped_comes_to_rest_at_its_draft_and_gains_no_height() {
    let faults = seeds(60).filter_map(|seed| {
        let (mut rig, length, case) = random_body(seed);
        let (start, mut highest, mut fastest) = (rig.position.y, f32::MIN, 0.0_f32);
        rig.run(20.0 + 40.0 * length.sqrt(), |rig| {
            highest = highest.max(rig.position.y + rig.velocity.linear.y * rig.tick)
        });
        rig.run(2.0, |rig| fastest = fastest.max(rig.velocity.linear.y.abs()));
        let fraction = rig.buoyant.result.displaced_volume * 1000.0 / rig.mass;
        let is_calm = (fraction - 1.0).abs() < 0.005 && fastest < 0.002 * (GRAVITY * length).sqrt();
        let sinks = rig.mass > 1000.0 * rig.buoyant.hull().volume();
        let is_right = highest < start && if sinks { rig.position.y < -length } else { is_calm };
        (!is_right).then(|| {
            format!("{case}: rose to {} of its start, displaces {fraction}, bobs at {fastest}", highest / start)
        })
    });
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn whatever_floats_stays_with_the_waves() {
    let faults = seeds(60).filter_map(|seed| {
        let (mut rig, _, case) = random_body(seed);
        let mut highest = f32::MIN;
        for tick in 0..(30.0 / rig.tick) as u32 {
            let sea = [windy(9.0, f64::from(tick) * f64::from(rig.tick))];
            if tick as f32 * rig.tick > 10.0 {
                highest = highest.max(rig.position.y - sea[0].sample(rig.position).height);
            }
            rig.step_with(&sea, |_| {});
        }
        (highest > rig.buoyant.hull().radius() + 0.05).then(|| format!("{case}: {highest} m over the water"))
    });
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn fleet(count: u64, waters: &[WaterBody]) -> Vec<BuoyantBody> {
    let kinds: Vec<Rig> = (0..20).map(|seed| random_body(seed).0).collect();
    let launch = |index: u64| {
        let mut rig = Rig::new(kinds[index as usize % 20].buoyant.hull(), 400.0, Vec3::ONE, Vec3A::X * index as f32);
        (rig.buoyant.waters, rig.buoyant.is_active) = ((0..waters.len() as u32).collect(), true);
        rig.step_with(waters, |_| {});
        rig.buoyant
    };
    (0..count).map(launch).collect()
}

#[test]
fn a_tick_allocates_nothing() {
    let waters = [tank(Vec3A::ZERO, Vec3A::splat(20.0), 1200.0), windy(6.0, 0.0)];
    let (mut buoyants, mut workers) = (fleet(40, &waters), WorkerPool::default());
    BuoyantBody::step_all(&mut buoyants, &waters, 0.01, &mut workers);
    assert_eq!(
        allocation_counter::measure(|| BuoyantBody::step_all(&mut buoyants, &waters, 0.01, &mut workers)).count_total,
        0
    );
}

#[test]
fn threads_give_the_same_forces_and_the_web_starts_none() {
    let waters = [sea()];
    let (mut threaded, mut plain) = (fleet(600, &waters), fleet(600, &waters));
    let (mut desktop, mut web) = (WorkerPool::for_machine("x86_64", 4), WorkerPool::for_machine("wasm32", 16));
    BuoyantBody::step_all(&mut threaded, &waters, 0.01, &mut desktop);
    BuoyantBody::step_all(&mut plain, &waters, 0.01, &mut web);
    assert_eq!([desktop.thread_count(), web.thread_count()], [3, 0]);
    assert!(threaded.iter().zip(&plain).all(|(one, other)| one.result.wrench == other.result.wrench));
}
