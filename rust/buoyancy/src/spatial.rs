//! Vectors and matrices over a rigid body's six degrees of freedom.

use std::ops::{Add, Mul, Sub};

use glam::{DMat3, DVec3};

/// A velocity with its spin, or a force with its torque, about the centre of mass in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spatial {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Spatial {
    /// `force` acting at `arm` from the centre of mass.
    pub(crate) fn at(arm: DVec3, force: DVec3) -> Self {
        Self { linear: force, angular: arm.cross(force) }
    }

    pub(crate) fn dot(self, other: Self) -> f64 {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    pub(crate) fn is_finite(self) -> bool {
        self.linear.is_finite() && self.angular.is_finite()
    }
}

impl Add for Spatial {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Sub for Spatial {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Spatial {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

/// A symmetric 6 × 6 matrix from motion to force.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resistance {
    pub linear: DMat3,
    /// From spin to force. Its transpose leads from velocity to torque.
    pub coupling: DMat3,
    pub angular: DMat3,
}

impl Default for Resistance {
    fn default() -> Self {
        Self { linear: DMat3::ZERO, coupling: DMat3::ZERO, angular: DMat3::ZERO }
    }
}

impl Resistance {
    /// Adds `strength`, shared evenly among the points at `arms`, against their motion along the
    /// unit vector `direction`.
    #[inline]
    pub fn add_points<const N: usize>(&mut self, arms: [DVec3; N], direction: DVec3, strength: f64) {
        let outer = |a: DVec3, b: DVec3| DMat3::from_cols(a * b.x, a * b.y, a * b.z);
        let (levers, each) = (arms.map(|arm| arm.cross(direction)), strength / N as f64);
        self.linear += outer(direction * strength, direction);
        self.coupling += outer(direction * each, levers.iter().sum());
        levers.iter().for_each(|&lever| self.angular += outer(lever * each, lever));
    }

    /// As [`Self::add_points`] along y, where all but a few terms are zero.
    #[inline]
    pub fn add_vertical(&mut self, arm: DVec3, strength: f64) {
        let (about_x, about_z) = (-arm.z * strength, arm.x * strength);
        self.linear.y_axis.y += strength;
        self.coupling.x_axis.y += about_x;
        self.coupling.z_axis.y += about_z;
        self.angular.x_axis.x -= about_x * arm.z;
        self.angular.z_axis.z += about_z * arm.x;
        self.angular.x_axis.z += about_x * arm.x;
        self.angular.z_axis.x += about_x * arm.x;
    }

    pub fn apply(&self, motion: Spatial) -> Spatial {
        Spatial {
            linear: self.linear * motion.linear + self.coupling * motion.angular,
            angular: self.coupling.transpose() * motion.linear + self.angular * motion.angular,
        }
    }

    /// Solves `motion + inverse_mass · self · motion = unresisted`. It is written with the inverse
    /// mass, because that is zero, not infinite, on a locked axis.
    pub fn solve(&self, inverse_mass: f64, inverse_inertia: DMat3, unresisted: Spatial) -> Spatial {
        let linear_inverse = (DMat3::IDENTITY + self.linear * inverse_mass).inverse();
        let spin_to_velocity = linear_inverse * self.coupling * inverse_mass;
        let velocity_to_spin = inverse_inertia * self.coupling.transpose();
        let without_spin = linear_inverse * unresisted.linear;
        let schur = DMat3::IDENTITY + inverse_inertia * self.angular - velocity_to_spin * spin_to_velocity;
        let angular = schur.inverse() * (unresisted.angular - velocity_to_spin * without_spin);
        Spatial { linear: without_spin - spin_to_velocity * angular, angular }
    }
}

impl Add for Resistance {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            linear: self.linear + other.linear,
            coupling: self.coupling + other.coupling,
            angular: self.angular + other.angular,
        }
    }
}

impl Mul<f64> for Resistance {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { linear: self.linear * factor, coupling: self.coupling * factor, angular: self.angular * factor }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_resists_with_its_own_speed_along_the_direction() {
        let arm = DVec3::new(2.0, -1.0, 3.0);
        let motion = Spatial { linear: DVec3::new(1.0, 2.0, 3.0), angular: DVec3::new(-2.0, 0.5, 4.0) };
        let (mut general, mut vertical) = (Resistance::default(), Resistance::default());
        general.add_points([arm], DVec3::Y, 5.0);
        vertical.add_vertical(arm, 5.0);
        let expected = Spatial::at(arm, DVec3::Y * 5.0 * (motion.linear + motion.angular.cross(arm)).y);
        assert_eq!([general.apply(motion), vertical.apply(motion)], [expected; 2]);
    }
}
