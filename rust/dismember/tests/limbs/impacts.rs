//! Impulses, rebounds, launch velocities and the sweep, against school mechanics.

use glam::{Affine3A, Quat, Vec3, vec3};
use setpiece_dismember::*;

use crate::worm::*;

const DT: f32 = 1.0 / 60.0;

#[test]
fn a_rod_that_is_struck_at_its_end_pivots_about_its_centre_of_percussion() {
    // 2 m long along its own x, and stood upright.
    let moment = 3.0 * 2.0 * 2.0 / 12.0;
    let rod = MassProperties { mass: 3.0, center: Vec3::X, inertia: vec3(0.01, moment, moment) };
    let upright = Affine3A::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let response = rod.respond(upright, Vec3::Y * 2.0, Vec3::X * 1.5);
    assert!((response.linear + response.angular.cross(Vec3::NEG_Y / 3.0)).length() < 1e-5);
    assert_eq!((response.linear, response.remainder), (Vec3::X * 0.5, Vec3::ZERO));

    let huge = rod.respond(upright, Vec3::Y, Vec3::X * 900.0);
    assert!(huge.remainder.x > 0.0 && (huge.linear * 3.0 + huge.remainder).abs_diff_eq(Vec3::X * 900.0, 1e-3));
}

#[test]
fn a_rebound_follows_newton_and_coulomb_in_the_surfaces_frame() {
    let lift = SurfaceHit { point: Vec3::ZERO, normal: Vec3::Y, velocity: Vec3::Y };
    let sliding = ContactMaterial { friction: 0.5, restitution: 0.0 };
    assert_eq!(lift.rebound(vec3(10.0, -3.0, 0.0), sliding, 0.0), Some(vec3(8.0, 1.0, 0.0)));
    assert_eq!(lift.rebound(vec3(1.0, -3.0, 0.0), sliding, 0.0), Some(Vec3::Y));
    let bouncing = ContactMaterial { friction: 0.0, restitution: 0.25 };
    assert_eq!(lift.rebound(vec3(10.0, -3.0, 0.0), bouncing, 0.0), Some(vec3(10.0, 2.0, 0.0)));
    assert_eq!(lift.rebound(Vec3::Y * 2.0, bouncing, 0.0), None);
}

#[test]
fn a_swinging_bone_of_a_walking_character_has_both_velocities() {
    let worm = Worm::new(3, Affine3A::IDENTITY, 1);
    let mut estimator = VelocityEstimator::default();
    for time in [-0.003_f32, -0.002, -0.001, 0.0] {
        let pose = worm.bent(1, Quat::from_rotation_x(4.0 * time));
        estimator.record(time.into(), Affine3A::from_translation(Vec3::X * 2.0 * time), 3, |bone| pose[bone]);
    }
    let tip = estimator.velocities(&worm.anatomy, Affine3A::IDENTITY, None)[2].at(Vec3::Y * 3.0);
    assert!(tip.linear.distance(vec3(2.0, 0.0, 4.0 * 2.0)) < 0.05, "{}", tip.linear);
}

/// Two balls of radius 0.1 over an endless floor.
struct Floor {
    height: f32,
    velocities: [Vec3; 2],
}

impl SweepScene for Floor {
    fn cast(&mut self, _: &SweptBody, from: Vec3, to: Vec3, _: f32) -> Option<SurfaceHit> {
        let point = from.lerp(to, (from.y - self.height) / (from.y - to.y));
        (from.y > self.height && to.y <= self.height).then_some(SurfaceHit {
            point,
            normal: Vec3::Y,
            velocity: Vec3::ZERO,
        })
    }

    fn extent(&self, _: &SweptBody, _: Vec3) -> f32 {
        0.1
    }

    fn velocity(&self, index: usize) -> Vec3 {
        self.velocities[index]
    }

    fn set_velocity(&mut self, index: usize, velocity: Vec3) {
        self.velocities[index] = velocity;
    }

    fn set_transform(&mut self, _: &SweptBody) {}

    fn material(&self, _: usize) -> ContactMaterial {
        ContactMaterial::default()
    }

    fn gravity(&self) -> f32 {
        9.8
    }
}

/// A sweep that has seen its two bodies at heights of 0.5 and 0.2, over a floor at 0.
fn falling(speed: f32) -> (Sweep, [Affine3A; 2], Floor) {
    let bone = |parent, height: f32| {
        let joint = Vec3::Y * height;
        let flesh = SupportShape::cuboid(Vec3::splat(0.05)).centers.into_iter().map(|corner| corner + joint).collect();
        RagdollBone { parent, joint, span: Vec3::X, flesh, starts_body: Some(true), ..RagdollBone::default() }
    };
    let plan = RagdollPlan::new(&[bone(None, 0.5), bone(Some(0), 0.2)], 2.0);
    let mut sweep = Sweep::new(&plan, &[Vec3::ZERO; 2], SweepStart::Loose);
    let mut transforms = [0, 1].map(|index| plan.parts[index].transform);
    let mut floor = Floor { height: 0.0, velocities: [Vec3::NEG_Y * speed; 2] };
    assert!(!sweep.run(&mut transforms, &mut floor, DT) && !sweep.is_due(&transforms));
    (sweep, transforms, floor)
}

fn lowered(transforms: [Affine3A; 2], distance: f32) -> [Affine3A; 2] {
    transforms.map(|transform| Affine3A::from_translation(Vec3::NEG_Y * distance) * transform)
}

#[test]
fn bodies_that_step_through_a_floor_come_back_together_and_stop() {
    let (mut sweep, start, mut floor) = falling(60.0);
    let mut transforms = lowered(start, 60.0 * DT);
    assert!(sweep.run(&mut transforms, &mut floor, DT));
    assert!((transforms[1].translation.y - 0.1).abs() < 1e-5 && (transforms[0].translation.y - 0.4).abs() < 1e-5);
    assert_eq!(floor.velocities, [Vec3::ZERO; 2]);
}

#[test]
fn a_teleport_through_a_floor_stands() {
    let (mut sweep, start, mut floor) = falling(0.0);
    assert!(!sweep.run(&mut lowered(start, 10.0), &mut floor, DT));
}

#[test]
fn a_shift_of_the_floor_with_the_bodies_is_no_hit() {
    let (mut sweep, start, mut floor) = falling(0.0);
    floor.height = 1.0;
    sweep.shift(Affine3A::from_translation(Vec3::Y));
    assert!(!sweep.is_due(&lowered(start, -1.0)));
    assert!(sweep.run(&mut lowered(start, -0.7), &mut floor, DT), "the next step still counts");
}
