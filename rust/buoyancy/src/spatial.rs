//! Vectors and matrices over a rigid body's six degrees of freedom.

use std::ops::{Add, AddAssign, Mul, Sub};

use glam::{DMat3, Mat3A, Vec3A};

/// A velocity with its spin, or a force with its torque, about the centre of mass.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpatialVector {
    /// The velocity or the force.
    pub linear: Vec3A,
    /// The spin or the torque.
    pub angular: Vec3A,
}

impl SpatialVector {
    /// One with no angular part.
    pub fn from_linear(linear: Vec3A) -> Self {
        Self { linear, angular: Vec3A::ZERO }
    }

    /// `force` acting at `arm` from the centre of mass.
    pub(crate) fn at(arm: Vec3A, force: Vec3A) -> Self {
        Self { linear: force, angular: arm.cross(force) }
    }

    pub(crate) fn velocity_at(self, arm: Vec3A) -> Vec3A {
        self.linear + self.angular.cross(arm)
    }

    pub(crate) fn rotated(self, rotation: &Mat3A) -> Self {
        Self { linear: *rotation * self.linear, angular: *rotation * self.angular }
    }

    pub(crate) fn dot(self, other: Self) -> f32 {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    /// Whether none of its six numbers is NaN or infinite.
    pub fn is_finite(self) -> bool {
        self.linear.is_finite() && self.angular.is_finite()
    }
}

impl Add for SpatialVector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl AddAssign for SpatialVector {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for SpatialVector {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { linear: self.linear - other.linear, angular: self.angular - other.angular }
    }
}

impl Mul<f32> for SpatialVector {
    type Output = Self;
    fn mul(self, factor: f32) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

pub(crate) fn outer(a: Vec3A, b: Vec3A) -> Mat3A {
    Mat3A::from_cols(a * b.x, a * b.y, a * b.z)
}

/// A symmetric 6 × 6 matrix from motion to force.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SpatialMatrix {
    pub linear: Mat3A,
    /// From spin to force. Its transpose leads from velocity to torque.
    pub coupling: Mat3A,
    pub angular: Mat3A,
}

impl Default for SpatialMatrix {
    fn default() -> Self {
        Self { linear: Mat3A::ZERO, coupling: Mat3A::ZERO, angular: Mat3A::ZERO }
    }
}

impl SpatialMatrix {
    /// The same in every direction.
    pub fn isotropic(linear: f32, angular: f32) -> Self {
        Self { linear: Mat3A::IDENTITY * linear, coupling: Mat3A::ZERO, angular: Mat3A::IDENTITY * angular }
    }

    /// As if all that resists were moved by `offset`.
    pub fn translated(&self, offset: Vec3A) -> Self {
        let cross = Mat3A::from_cols(offset.cross(Vec3A::X), offset.cross(Vec3A::Y), offset.cross(Vec3A::Z));
        let coupling = self.coupling - self.linear * cross;
        Self {
            linear: self.linear,
            coupling,
            angular: self.angular + cross * coupling - self.coupling.transpose() * cross,
        }
    }

    /// As if `fraction` of the motion along a unit vector, and of the force along it, were not there.
    pub fn narrowed(&self, direction: Vec3A, fraction: f32) -> Self {
        let scale = Mat3A::IDENTITY - outer(direction * fraction, direction);
        Self { linear: scale * self.linear * scale, coupling: scale * self.coupling, angular: self.angular }
    }

    #[inline]
    pub fn apply(&self, motion: SpatialVector) -> SpatialVector {
        SpatialVector {
            linear: self.linear * motion.linear + self.coupling * motion.angular,
            angular: self.coupling.transpose() * motion.linear + self.angular * motion.angular,
        }
    }

    /// What is left of `impulse` once the motion that it causes has been resisted: it solves
    /// `left + self · inverse mass · left = impulse`. The inverse mass is zero, not infinite, on a locked axis.
    pub fn solve_implicit(&self, inverse_mass: f32, inverse_inertia: &Mat3A, impulse: SpatialVector) -> SpatialVector {
        // A light plate is resisted 100,000 times more one way than another, which is too much for an f32 determinant.
        let [linear, coupling, angular, inverse_inertia] =
            [&self.linear, &self.coupling, &self.angular, inverse_inertia].map(|matrix| matrix.as_dmat3());
        let inverse_mass = f64::from(inverse_mass);
        let linear_inverse = (DMat3::IDENTITY + linear * inverse_mass).inverse();
        let spin_to_force = linear_inverse * coupling;
        let force_to_torque = coupling.transpose() * inverse_mass;
        let without_spin = linear_inverse * impulse.linear.as_dvec3();
        let schur = DMat3::IDENTITY + (angular - force_to_torque * spin_to_force) * inverse_inertia;
        let torque = schur.inverse() * (impulse.angular.as_dvec3() - force_to_torque * without_spin);
        let force = without_spin - spin_to_force * (inverse_inertia * torque);
        SpatialVector { linear: force.as_vec3a(), angular: torque.as_vec3a() }
    }

    #[inline]
    pub fn add_scaled(&mut self, other: &Self, factor: f32) {
        self.linear += other.linear * factor;
        self.coupling += other.coupling * factor;
        self.angular += other.angular * factor;
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3a;

    use super::*;

    const MOTION: SpatialVector = SpatialVector { linear: vec3a(1.0, 2.0, 3.0), angular: vec3a(-2.0, 0.5, 4.0) };

    #[test]
    fn a_shifted_point_resists_with_its_own_velocity() {
        let (first, second) = (vec3a(2.0, -1.0, 3.0), vec3a(0.5, 1.0, -2.0));
        let expected = SpatialVector::at(first + second, 5.0 * MOTION.velocity_at(first + second));
        assert_eq!(SpatialMatrix::isotropic(5.0, 0.0).translated(first).translated(second).apply(MOTION), expected);
    }

    #[test]
    fn what_is_left_and_what_is_resisted_add_up_to_the_impulse() {
        let resistance = SpatialMatrix::isotropic(5.0, 2.0).translated(vec3a(2.0, -1.0, 3.0));
        let inverse_inertia = Mat3A::from_diagonal(glam::vec3(0.5, 0.0, 3.0));
        let left = resistance.solve_implicit(0.25, &inverse_inertia, MOTION);
        let motion = SpatialVector { linear: left.linear * 0.25, angular: inverse_inertia * left.angular };
        let error = left + resistance.apply(motion) - MOTION;
        assert!(error.dot(error) < 1e-9, "{error:?}");
    }
}
