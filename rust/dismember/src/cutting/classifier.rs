//! Says which side of a cut each part of one mesh is on.
//!
//! The skin weights say what belongs to the limb, so a cut never touches the torso or the other
//! leg, however they lie. With no plane it follows the line where the limb's weight is one half.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::mesh::{Meshlet, Shell};
use crate::{Anatomy, BonePoint, BoundMesh, Cut, CutSide, Influences};

/// Just under a half: artists weight whole rings at 0.5, and rounding must not scatter those.
const HALF: f32 = 0.499;
/// A new vertex keeps this fraction of its edge from either end, so that no triangle has no area.
const CLEARANCE: f32 = 1e-4;

/// One cut, as it applies to one mesh.
pub(super) struct CutClassifier {
    roles: Vec<Role>,
    /// A vertex is in the limb if the limb's bones have more than this weight.
    threshold: f32,
    /// For each bind, from the mesh to model space, and to the pose at the time of the cut.
    pub at_rest: Vec<Affine3A>,
    pub posed: Option<Vec<Affine3A>>,
    /// The cut's point on the bone, and the bone's direction, in model space.
    pub point: Vec3,
    pub axis: Vec3,
    /// The radius of the widest hole that the limb could end in.
    pub max_radius: f32,
    /// Whether the mesh's own holes near the cut get caps. A joint's plane leaves skin in them, as a neck in a collar.
    pub closes_holes: bool,
    /// The shells that a joint's plane leaves in one piece, with their sides.
    whole_shells: FxHashMap<Shell, CutSide>,
    is_everywhere: bool,
}

/// What one bind is to the cut.
#[derive(Clone, Copy)]
struct Role {
    /// 1 in x if its bone is in the limb, and 1 in y if it is also wholly past the cut.
    membership: Vec2,
    /// In the mesh's space, and positive on the limb's side.
    plane: Vec4,
    /// Whether its bone is in the limb or carries it.
    is_in_line: bool,
}

impl CutClassifier {
    pub fn new(cut: &Cut, anatomy: &Anatomy, bound: BoundMesh, pose: Option<&[Affine3A]>) -> Self {
        let binding = bound.binding;
        let (point, cut_bone) = (anatomy.position_of(cut.location), &anatomy.bones[cut.location.bone]);
        let is_at_joint = cut.location.along == 0.0 && cut.skinned_plane.is_none();
        let square = if is_at_joint { Vec4::NEG_W } else { cut_bone.axis.extend(-cut_bone.axis.dot(point)) };
        let plane_of =
            |bone: usize| cut.skinned_plane.as_ref()?.planes.iter().find(|plane| plane.0 == bone).map(|plane| plane.1);
        let at_rest = binding.matrices(&anatomy.rig.rest);
        let role = |(&(bone, _), &at_rest): (&(usize, Affine3A), &Affine3A)| {
            let owner = anatomy.owner(bone);
            let is_crossed = match &cut.skinned_plane {
                Some(skinned_plane) => skinned_plane.crossed.contains(&owner),
                None => owner == cut.location.bone && !is_at_joint,
            };
            let is_past = !is_crossed && cut.detaches(BonePoint { bone, along: 0.0 }, anatomy);
            let plane = plane_of(bone).or_else(|| plane_of(cut.location.bone)).unwrap_or(square);
            Role {
                membership: Vec2::new((is_crossed || is_past).into(), is_past.into()),
                plane: Mat4::from(at_rest).transpose() * plane,
                is_in_line: is_crossed || is_past || anatomy.is_in_limb(cut.location.bone, owner),
            }
        };
        let first_flesh =
            anatomy.limb(cut.location.bone).map(|bone| &anatomy.bones[bone]).find(|bone| bone.has_flesh());
        Self {
            roles: binding.0.iter().zip(&at_rest).map(role).collect(),
            // A softly weighted fingertip never has half.
            threshold: if cut_bone.carries_flesh { HALF.min(0.8 * cut_bone.max_weight) } else { HALF },
            at_rest,
            posed: pose.map(|pose| binding.matrices(pose)),
            point,
            axis: cut_bone.axis,
            max_radius: first_flesh.map_or(0.0, |bone| bone.flesh.center_and_size().1.length() / 2.0),
            closes_holes: !(cut.is_joint_plane()
                && anatomy.joint_cuts.at(cut.location.bone).is_some_and(|it| it.is_ring)),
            whole_shells: if cut.is_joint_plane() { whole_shells(cut, anatomy, bound) } else { FxHashMap::default() },
            is_everywhere: false,
        }
    }

    /// For a cut through everything. `planes` has one for each bone, in model space, and the limb's side is the positive.
    pub fn everywhere(planes: &[Vec4], anatomy: &Anatomy, bound: BoundMesh, pose: Option<&[Affine3A]>) -> Self {
        let at_rest = bound.binding.matrices(&anatomy.rig.rest);
        let role = |(&(bone, _), &at_rest): (&(usize, Affine3A), &Affine3A)| Role {
            membership: Vec2::X,
            plane: Mat4::from(at_rest).transpose() * planes[bone],
            is_in_line: true,
        };
        Self {
            roles: bound.binding.0.iter().zip(&at_rest).map(role).collect(),
            threshold: HALF,
            at_rest,
            posed: pose.map(|pose| bound.binding.matrices(pose)),
            point: Vec3::ZERO,
            axis: Vec3::Y,
            max_radius: 0.0,
            closes_holes: false,
            whole_shells: FxHashMap::default(),
            is_everywhere: true,
        }
    }

    /// The direction toward the limb's side in the mesh's space, if the cut follows its plane everywhere.
    pub fn normal(&self, influences: Influences) -> Option<Vec3> {
        let sum = || influences.iter().map(|(bind, weight)| self.roles[bind].plane.truncate() * weight).sum();
        self.is_everywhere.then(sum)
    }

    /// By how much a vertex's weight in the limb, and its weight past the cut, are over the threshold.
    pub fn margins(&self, influences: Influences) -> Vec2 {
        influences.iter().map(|(bind, weight)| self.roles[bind].membership * weight).sum::<Vec2>() - self.threshold
    }

    /// `None` unless the shell stays in one piece.
    pub fn side_of_shell(&self, shell: Shell) -> Option<CutSide> {
        self.whole_shells.get(&shell).copied()
    }

    /// False for a vertex of another limb, however near it lies.
    pub fn is_in_line(&self, influences: Influences) -> bool {
        influences.iter().any(|(bind, _)| self.roles[bind].is_in_line)
    }

    /// A vertex's weight in the limb, its weight past the cut, and its height over the plane.
    /// All three vary linearly along an edge, although the side does not.
    pub fn sample(&self, position: Vec3, influences: Influences) -> Vec3 {
        let of_bind = |role: Role| role.membership.extend(role.plane.dot(position.extend(1.0)));
        influences.iter().map(|(bind, weight)| of_bind(self.roles[bind]) * weight).sum()
    }

    pub fn side(&self, sample: Vec3) -> CutSide {
        if sample.x > self.threshold && (sample.y > self.threshold || sample.z >= 0.0) {
            CutSide::Limb
        } else {
            CutSide::Body
        }
    }

    /// `None` if its vertices have to be looked at.
    pub fn side_of_meshlet(&self, meshlet: &Meshlet) -> Option<CutSide> {
        if let Some(side) = self.side_of_shell(meshlet.shell) {
            return Some(side);
        }
        let (mut min, mut max) = (Vec2::ZERO, Vec2::ZERO);
        let (mut min_else, mut max_else) = (Vec2::ZERO, Vec2::ZERO);
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for range in &meshlet.weight_ranges {
            let Role { membership, plane, .. } = self.roles[range.bind];
            min += membership * range.min;
            max += membership * range.max;
            min_else += (1.0 - membership) * range.min;
            max_else += (1.0 - membership) * range.max;
            let (middle, spread) =
                (plane.dot(meshlet.center.extend(1.0)), plane.truncate().abs().dot(meshlet.half_size));
            // Rounding must not make this disagree with a vertex's own sample.
            let spread = spread + 1e-4 * (spread + plane.w.abs());
            lowest = lowest.min(middle - spread);
            highest = highest.max(middle + spread);
        }
        let min = (min.max(1.0 - max_else) - 1e-5).extend(lowest);
        let max = (max.min(1.0 - min_else) + 1e-5).extend(highest);
        Some(self.side(min)).filter(|&side| side == self.side(max))
    }

    /// How far from the body's end of an edge the side changes.
    pub fn crossing(&self, body: Vec3, limb: Vec3) -> f32 {
        let reaches =
            |from: f32, to: f32, threshold: f32| if from >= threshold { 0.0 } else { (threshold - from) / (to - from) };
        // Only a condition that holds at the limb's end holds all the way from where it is met.
        let past_bone = if limb.y > self.threshold { reaches(body.y, limb.y, self.threshold) } else { 1.0 };
        let past_plane = if limb.z >= 0.0 { reaches(body.z, limb.z, 0.0) } else { 1.0 };
        let fraction = reaches(body.x, limb.x, self.threshold).max(past_bone.min(past_plane));
        if fraction > CLEARANCE { fraction.min(1.0 - CLEARANCE) } else { CLEARANCE }
    }
}

/// Unless the joint's survey says otherwise, a shell that the weights give wholly to one side goes there in one piece.
fn whole_shells(cut: &Cut, anatomy: &Anatomy, bound: BoundMesh) -> FxHashMap<Shell, CutSide> {
    let by_weight = CutClassifier::new(&Cut::square(cut.location), anatomy, bound, None);
    let mut sides: FxHashMap<Shell, Option<CutSide>> = FxHashMap::default();
    for meshlet in bound.mesh.meshlets() {
        let side = by_weight.side_of_meshlet(meshlet);
        sides.entry(meshlet.shell).and_modify(|others| *others = others.filter(|_| *others == side)).or_insert(side);
    }
    let known = |shell: Shell| anatomy.joint_cuts.at(cut.location.bone)?.shells.get(&shell).copied();
    sides.into_iter().filter_map(|(shell, side)| Some((shell, known(shell).unwrap_or(side)?))).collect()
}
