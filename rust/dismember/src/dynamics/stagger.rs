//! What hits add to a character's animation while it stays on its feet.

use glam::{Affine3A, Vec3};

use super::{Balance, BoneImpulse, JointSprings, SpatialVelocity};
use crate::{Anatomy, Limb, scale_of};

/// A character as a hit finds it.
#[derive(Clone, Copy)]
pub struct Stance<'a> {
    /// Its anatomy.
    pub anatomy: &'a Anatomy,
    /// Its pose, in world space.
    pub pose: &'a [Affine3A],
    /// Each bone's mass.
    pub masses: &'a [f32],
    /// The legs that it still has.
    pub legs: &'a [Limb],
    /// From its skeleton's space to the world.
    pub skeleton: Affine3A,
    /// From its model space to the world.
    pub model: Affine3A,
    /// Whether it is getting up. It then takes no steps, and falls more easily.
    pub is_rising: bool,
    /// That of its joints' springs, in hertz.
    pub frequency: f32,
}

/// The swing of its joints, and the sway and steps of its whole body. A rig with no legs is rooted, and only swings.
#[derive(Default)]
pub struct Stagger {
    springs: JointSprings,
    /// While its whole body moves.
    pub balance: Option<Balance>,
    masses: Vec<f32>,
}

impl Stagger {
    /// Adds a blow in world space.
    pub fn hit(&mut self, stance: Stance, impact: BoneImpulse) {
        self.springs.hit(stance.anatomy, stance.pose, stance.masses, stance.frequency, impact);
        if let Some(mut balance) = self.pushed(stance, impact.impulse).filter(|_| !stance.is_rising) {
            let mass = stance.masses.iter().sum::<f32>();
            self.masses = stance.masses.iter().map(|own| own / mass).collect();
            let [lever, delta_v] = [impact.point - self.center(stance.anatomy, stance.pose), impact.impulse / mass]
                .map(|vector| stance.skeleton.inverse().transform_vector3(vector));
            balance.turn(lever, delta_v);
            self.balance = Some(balance);
        }
    }

    /// Whether a blow would be more than the character can catch by stepping.
    pub fn would_topple(&self, stance: Stance, impulse: Vec3) -> bool {
        self.pushed(stance, impulse * if stance.is_rising { 2.0 } else { 1.0 }).is_some_and(|balance| balance.is_lost())
    }

    fn pushed(
        &self,
        Stance { anatomy, pose, masses, legs, skeleton, model, .. }: Stance,
        impulse: Vec3,
    ) -> Option<Balance> {
        let length = |leg: &Limb| {
            let [hip, knee, ankle] = leg.points(anatomy);
            hip.distance(knee) + knee.distance(ankle) + 0.03 * anatomy.size
        };
        let (to_skeleton, mass) = (skeleton.inverse(), masses.iter().sum::<f32>());
        let length = anatomy.plan.legs.iter().map(length).reduce(f32::max)?;
        let up = to_skeleton.transform_vector3(model.transform_vector3(anatomy.plan.up()));
        let (metres, units) = (length * scale_of(model), length * up.length());
        (metres.is_normal() && units.is_normal() && mass.is_normal()).then(|| {
            let side = |leg: &Limb| {
                to_skeleton.transform_vector3a(pose[leg.root].translation - pose[anatomy.trunk()].translation)
            };
            let legs = legs.iter().map(|leg| (*leg, side(leg).normalize_or_zero().into()));
            let mut balance = self.balance.clone().unwrap_or_else(|| Balance::new(legs, up.normalize(), units, metres));
            balance.push(to_skeleton.transform_vector3(impulse / mass));
            balance
        })
    }

    /// Whether it still adds anything.
    pub fn is_moving(&self) -> bool {
        self.springs.is_moving() || self.balance.is_some()
    }

    /// Moves on by `dt` seconds.
    pub fn advance(&mut self, dt: f32) {
        self.springs.advance(dt);
        self.balance.iter_mut().for_each(|balance| balance.advance(dt));
        self.balance.take_if(|balance| !balance.is_moving() && !self.springs.is_moving());
    }

    /// Adds it to a pose in the skeleton's space.
    pub fn apply(&self, anatomy: &Anatomy, pose: &mut [Affine3A]) {
        let Some(balance) = &self.balance else { return self.springs.apply(anatomy, pose) };
        let before = self.center(anatomy, pose);
        self.springs.apply(anatomy, pose);
        balance.brace(anatomy, pose);
        let center = self.center(anatomy, pose);
        if center.is_finite() {
            balance.apply(anatomy, pose, center, center - before);
        }
    }

    /// The centre of mass.
    fn center(&self, anatomy: &Anatomy, pose: &[Affine3A]) -> Vec3 {
        let of = |bone: usize| anatomy.skinning_matrix(pose, bone).transform_point3(anatomy.bones[bone].hull.center);
        self.masses.iter().enumerate().filter(|(_, mass)| **mass > 0.0).map(|(bone, mass)| of(bone) * *mass).sum()
    }

    /// How it moves each bone of a pose in world space. `skeleton` leads from the skeleton's space to that.
    pub fn velocities(&self, anatomy: &Anatomy, pose: &[Affine3A], skeleton: Affine3A) -> Vec<SpatialVelocity> {
        let mut all: Vec<_> = (0..pose.len()).map(|bone| self.springs.velocity_of(anatomy, pose, bone)).collect();
        if let Some(balance) = &self.balance {
            let center =
                |bone: usize| anatomy.skinning_matrix(pose, bone).transform_point3(anatomy.bones[bone].hull.center);
            let sway: Vec3 =
                self.masses.iter().enumerate().map(|(bone, mass)| all[bone].at(center(bone)).linear * *mass).sum();
            let whole = skeleton.transform_vector3(balance.velocity()) - sway;
            all.iter_mut().for_each(|velocity| velocity.linear += whole);
        }
        all
    }
}
