//! Lets bones swing from an impulse, and pulls them back to the animation.
//!
//! The joints from the hit up to the trunk are ball joints of one jointed body, linearised about the
//! pose at the hit: `H q'' + D q' + K q = 0`. `H` is the body's inertia as the joints feel it, and
//! passes motion along the chain. Each joint's muscle is as stiff as its own load needs.
//!
//! A body on legs is free to move, so `H` is taken about its centre of mass, and its head and arms lag behind a blow.

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::kdop::outer;
use crate::transforms::rotation_about;
use crate::{Anatomy, JointKind, SpatialVelocity, rotation_of, scale_of};

/// A little under critical, so that a limb overshoots once.
const DAMPING_RATIO: f32 = 0.6;
/// No joint swings farther, in radians.
const MAX_SWING: f32 = 1.2;
/// Muscle braces a joint as if the whole body's mass lay this fraction of its size away.
/// Without it, a finger would take all of a hit.
const BRACING: f32 = 0.012;
/// Steps of one length make the motion the same at any frame rate.
const STEP: f32 = 1.0 / 240.0;
/// In rad/s. A faster swing would only take longer to die away.
const MAX_SPEED: f32 = 200.0;
const MAX_JOINTS: usize = 32;
/// How far a knee, an elbow or the neck swings past its range, in radians.
const RANGE_MARGIN: f32 = 0.08;

/// Vectors are in the bone's own axes.
#[derive(Clone, Copy, Default)]
struct Joint {
    bone: usize,
    angle: Vec3,
    speed: Vec3,
    stiffness: f32,
}

/// A blow on a bone.
#[derive(Clone, Copy, Debug)]
pub struct BoneImpulse {
    /// The bone that is struck.
    pub bone: usize,
    /// Where.
    pub point: Vec3,
    /// The impulse, in N·s.
    pub impulse: Vec3,
}

/// A mass, with its first and second moments.
type Load = (f32, Vec3, Mat3);
/// A symmetric matrix, in blocks of three by three.
type Blocks = Vec<Vec<Mat3>>;

/// The swing of the joints that hits have reached.
#[derive(Default)]
pub struct JointSprings {
    joints: Vec<Joint>,
    inertia: Blocks,
    /// The inverse of the matrix that a step solves.
    stepper: Blocks,
    /// Seconds since the last step.
    remainder: f32,
}

impl JointSprings {
    /// Adds a blow, in the space of `pose`. `masses` has each bone's, and `frequency` is that of the springs, in hertz.
    pub fn hit(&mut self, anatomy: &Anatomy, pose: &[Affine3A], masses: &[f32], frequency: f32, impact: BoneImpulse) {
        let BoneImpulse { bone, point, impulse } = impact;
        let (plan, is_free) = (&anatomy.plan, !anatomy.plan.legs.is_empty());
        // Turning the root would slide the feet, so only a hit on the root of a body with none does.
        let turns = |&above: &usize| (above == bone && !is_free) || !anatomy.bones[above].is_root;
        let chain: Vec<usize> = anatomy.lineage(bone).filter(turns).take(MAX_JOINTS).collect();
        let arms = plan.arms.iter().flat_map(|arm| [Some(arm.root), arm.hinge]).flatten();
        let trunk =
            (0..pose.len()).filter(|&bone| matches!(plan.joints[bone].kind, JointKind::Spine | JointKind::Neck));
        let lagging = trunk.chain(arms).filter(|_| is_free);
        let mut joints: Vec<Joint> = Vec::new();
        for bone in chain.iter().copied().chain(self.joints.iter().map(|joint| joint.bone)).chain(lagging) {
            if joints.len() < MAX_JOINTS && joints.iter().all(|joint| joint.bone != bone) {
                let known = self.joints.iter().find(|joint| joint.bone == bone);
                joints.push(known.copied().unwrap_or(Joint { bone, ..Joint::default() }));
            }
        }

        let loads = loads(anatomy, pose, masses, point);
        let mut inertia = inertia(&joints, anatomy, pose, &loads, point);
        // The momentum that each joint's speed gives the body, and so takes from its free motion.
        let carried = |joint: &Joint| {
            let (mass, first, _) = loads[joint.bone];
            let lever = first - (Vec3::from(pose[joint.bone].translation) - point) * mass;
            let axes = Mat3::from_quat(rotation_of(pose[joint.bone]));
            Mat3::from_cols(axes.x_axis.cross(lever), axes.y_axis.cross(lever), axes.z_axis.cross(lever))
        };
        let carried: Vec<Mat3> = joints.iter().map(carried).collect();
        let freedom = if is_free { masses.iter().sum::<f32>().recip() } else { 0.0 };
        for (row, from) in inertia.iter_mut().zip(&carried) {
            row.iter_mut().zip(&carried).for_each(|(block, &to)| *block -= from.transpose() * to * freedom);
        }
        let moment = |(joint, carried): (&Joint, &Mat3)| {
            let moment = (point - Vec3::from(pose[joint.bone].translation)).cross(impulse);
            let own =
                if chain.contains(&joint.bone) { rotation_of(pose[joint.bone]).inverse() * moment } else { Vec3::ZERO };
            own - carried.transpose() * impulse * freedom
        };
        let delta_v = multiply(&invert(inertia.clone()), &joints.iter().zip(&carried).map(moment).collect::<Vec<_>>());

        // Half the damping goes with mass and half with stiffness, so that slow and fast sways both die away.
        let natural = std::f32::consts::TAU * frequency;
        let mass_factor = 1.0 + DAMPING_RATIO * natural * STEP / 2.0;
        let mut stepped: Blocks =
            inertia.iter().map(|row| row.iter().map(|&block| block * mass_factor).collect()).collect();
        for (index, joint) in joints.iter_mut().enumerate() {
            joint.speed = (joint.speed + delta_v[index]).clamp_length_max(MAX_SPEED);
            joint.stiffness = natural * natural * trace(inertia[index][index]) / 2.0;
            stepped[index][index] +=
                Mat3::IDENTITY * joint.stiffness * (DAMPING_RATIO / natural + STEP / 2.0) * STEP / 2.0;
        }
        let stepper = invert(stepped);
        if joints.iter().all(|joint| joint.speed.length().is_finite()) && stepper.iter().flatten().all(Mat3::is_finite)
        {
            *self = Self { joints, inertia, stepper, remainder: self.remainder };
        }
    }

    /// Whether any joint still swings.
    pub fn is_moving(&self) -> bool {
        !self.joints.is_empty()
    }

    /// Moves on by `dt` seconds, by the implicit midpoint rule.
    pub fn advance(&mut self, dt: f32) {
        self.remainder += dt.min(10.0);
        while self.remainder >= STEP && self.is_moving() {
            self.remainder -= STEP;
            let mut momentum =
                multiply(&self.inertia, &self.joints.iter().map(|joint| joint.speed).collect::<Vec<_>>());
            momentum
                .iter_mut()
                .zip(&self.joints)
                .for_each(|(momentum, joint)| *momentum -= joint.angle * joint.stiffness * STEP / 2.0);
            for (joint, middle) in self.joints.iter_mut().zip(multiply(&self.stepper, &momentum)) {
                joint.angle += middle * STEP;
                joint.speed = 2.0 * middle - joint.speed;
            }
            if !self.joints.iter().any(|joint| joint.angle.length() + 0.1 * joint.speed.length() > 1e-4) {
                *self = Self::default();
            }
        }
        if !self.is_moving() {
            self.remainder = 0.0;
        }
    }

    /// How the swing moves a bone of `pose` just now.
    pub fn velocity_of(&self, anatomy: &Anatomy, pose: &[Affine3A], bone: usize) -> SpatialVelocity {
        let above = self.joints.iter().filter(|joint| anatomy.is_in_limb(bone, joint.bone));
        above.fold(
            SpatialVelocity { point: pose[bone].translation.into(), ..SpatialVelocity::default() },
            |velocity, joint| {
                let pivot = pose[joint.bone];
                velocity.plus(SpatialVelocity {
                    point: pivot.translation.into(),
                    linear: Vec3::ZERO,
                    angular: rotation_of(pivot) * joint.speed,
                })
            },
        )
    }

    /// Adds the swing to a pose.
    pub fn apply(&self, anatomy: &Anatomy, pose: &mut [Affine3A]) {
        let mut shifts: Vec<Option<Affine3A>> = vec![None; pose.len()];
        for &bone in &anatomy.order {
            let mut shift = anatomy.bones[bone].parent.and_then(|parent| shifts[parent]);
            if let Some(joint) = self.joints.iter().find(|joint| joint.bone == bone) {
                let (axis, angle) =
                    (rotation_of(pose[bone]) * (joint.angle + joint.speed * self.remainder)).normalize_and_length();
                let swing = Quat::from_axis_angle(axis, MAX_SWING * (angle / MAX_SWING).tanh());
                let swing = keep_to_range(anatomy, pose, shift, bone, swing);
                shift = Some(shift.unwrap_or_default() * rotation_about(pose[bone].translation.into(), swing));
            }
            shifts[bone] = shift;
            pose[bone] = shift.map_or(pose[bone], |shift| shift * pose[bone]);
        }
    }
}

/// As much of `swing` as a knee, an elbow or the neck allows. `shift` has already moved the bone's parent in `pose`.
fn keep_to_range(anatomy: &Anatomy, pose: &[Affine3A], shift: Option<Affine3A>, bone: usize, swing: Quat) -> Quat {
    let joints = &anatomy.plan.joints;
    let is_kept = |&first: &usize| {
        matches!(joints[first].kind, JointKind::Hinge | JointKind::Neck)
            && anatomy.is_in_limb(joints[first].last_bone, bone)
    };
    let Some(first) = anatomy.lineage(bone).filter(is_kept).last() else { return swing };
    let (joint, Some(parent)) = (&joints[first], anatomy.bones[first].parent) else { return swing };
    let frame = rotation_of(shift.unwrap_or_default().inverse() * anatomy.skinning_matrix(pose, parent)) * joint.frame;
    let own = rotation_of(anatomy.skinning_matrix(pose, bone)) * joint.own_frame;
    let range = joint.range.including(joint.range.angles_of(frame.inverse() * own)).widened(RANGE_MARGIN);
    frame * range.clamp(frame.inverse() * swing * own) * own.inverse()
}

/// For each bone, the mass of all that it carries, and its first and second moments about `origin`.
fn loads(anatomy: &Anatomy, pose: &[Affine3A], masses: &[f32], origin: Vec3) -> Vec<Load> {
    let mut loads: Vec<Load> = (0..pose.len())
        .map(|bone| {
            let (skinning_matrix, hull, mass) =
                (anatomy.skinning_matrix(pose, bone), &anatomy.bones[bone].hull, masses[bone]);
            let (center, basis) =
                (skinning_matrix.transform_point3(hull.center) - origin, Mat3::from(skinning_matrix.matrix3));
            let second = (outer(center, center) + basis * hull.covariance * basis.transpose()) * mass;
            if mass > 0.0 { (mass, center * mass, second) } else { (0.0, Vec3::ZERO, Mat3::ZERO) }
        })
        .collect();
    for &bone in anatomy.order.iter().rev() {
        if let Some(parent) = anatomy.bones[bone].parent {
            loads[parent] =
                (loads[parent].0 + loads[bone].0, loads[parent].1 + loads[bone].1, loads[parent].2 + loads[bone].2);
        }
    }
    loads
}

/// Two joints are coupled by the inertia of what they both carry. Sums are taken about `origin`, for precision.
fn inertia(joints: &[Joint], anatomy: &Anatomy, pose: &[Affine3A], loads: &[Load], origin: Vec3) -> Blocks {
    let size = anatomy.size * scale_of(anatomy.skinning_matrix(pose, anatomy.trunk()));
    let bracing = loads.iter().map(|load| load.0).fold(0.0, f32::max) * (BRACING * size).powi(2);
    let block = |row: usize, column: usize| {
        let mut nested = [(row, column), (column, row)].into_iter();
        let Some((lower, _)) = nested.find(|&(lower, upper)| anatomy.is_in_limb(lower, upper)) else {
            return Mat3::ZERO;
        };
        let (mass, first, second) = loads[lower];
        let [a, b] = [row, column].map(|bone| Vec3::from(pose[bone].translation) - origin);
        let products = second - outer(first, a) - outer(b, first) + outer(b, a) * mass;
        let [into, from] = [row, column].map(|bone| Mat3::from_quat(rotation_of(pose[bone])));
        let own = if row == column { bracing + 1e-4 * trace(products) } else { 0.0 };
        into.transpose() * (Mat3::IDENTITY * (trace(products) + own) - products) * from
    };
    joints.iter().map(|row| joints.iter().map(|column| block(row.bone, column.bone)).collect()).collect()
}

fn trace(matrix: Mat3) -> f32 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

fn multiply(matrix: &Blocks, vector: &[Vec3]) -> Vec<Vec3> {
    matrix.iter().map(|row| row.iter().zip(vector).map(|(&block, &part)| block * part).sum()).collect()
}

/// Gauss and Jordan's method, in place. A positive definite matrix needs no pivoting.
fn invert(mut matrix: Blocks) -> Blocks {
    for pivot in 0..matrix.len() {
        let inverse = std::mem::replace(&mut matrix[pivot][pivot], Mat3::IDENTITY).inverse();
        matrix[pivot].iter_mut().for_each(|block| *block = inverse * *block);
        let pivot_row = matrix[pivot].clone();
        for (_, row) in matrix.iter_mut().enumerate().filter(|(index, _)| *index != pivot) {
            let factor = std::mem::replace(&mut row[pivot], Mat3::ZERO);
            row.iter_mut().zip(&pivot_row).for_each(|(block, &above)| *block -= factor * above);
        }
    }
    matrix
}
