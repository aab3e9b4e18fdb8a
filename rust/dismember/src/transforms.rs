//! Rotations, scales and blends of single transforms.

use glam::{Affine3A, Mat3, Quat, Vec3};

/// The rotation of a transform, whatever it scales or mirrors. The identity if it flattens space.
pub fn rotation_of(transform: Affine3A) -> Quat {
    let basis = Mat3::from(transform.matrix3) * transform.matrix3.determinant().signum();
    let x = basis.x_axis.normalize();
    let y = basis.y_axis.reject_from_normalized(x).normalize();
    if y.is_finite() { Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize() } else { Quat::IDENTITY }
}

/// A transform's rotation and translation alone.
pub fn rigid(transform: Affine3A) -> Affine3A {
    Affine3A::from_rotation_translation(rotation_of(transform), transform.translation.into())
}

/// The even scale that changes a volume as much.
pub fn scale_of(transform: Affine3A) -> f32 {
    transform.matrix3.determinant().abs().cbrt()
}

/// Whether it scales all directions about alike.
pub fn is_even(transform: Affine3A) -> bool {
    let basis = transform.matrix3 * scale_of(transform).recip();
    (basis.transpose() * basis).abs_diff_eq(glam::Mat3A::IDENTITY, 0.01)
}

/// A rotation about the point `pivot`.
pub fn rotation_about(pivot: Vec3, rotation: Quat) -> Affine3A {
    Affine3A::from_rotation_translation(rotation, pivot - rotation * pivot)
}

/// Eases from 0 at 0 to 1 at 1, and stays there.
pub fn smoothstep(fraction: f32) -> f32 {
    let fraction = fraction.clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}

/// The rigid transform `fraction` of the way from one to another.
pub fn interpolate(from: Affine3A, to: Affine3A, fraction: f32) -> Affine3A {
    let rotation = rotation_of(from).slerp(rotation_of(to), fraction);
    Affine3A::from_rotation_translation(rotation, from.translation.lerp(to.translation, fraction).into())
}
