//! Chooses where a blast takes a piece apart.

use glam::Vec3;

use super::{CutPlan, CutRequest, Piece, PieceView, Severed};
use crate::save::{MAX_BURST_CUTS, SavedBlast};
use crate::{BonePoint, JointKind, SpatialVelocity};

/// The least fraction of the whole character's volume that a part must have, unless it is the only one.
const MIN_FRACTION: f32 = 0.025;

/// Where a blast cuts, from the ends of the limbs inward.
pub(super) struct Burst {
    /// Each bone's name, and how far along it.
    pub cuts: Vec<(String, f32)>,
    /// Whether it takes the hips or the cut end too, which leaves nothing.
    pub is_total: bool,
}

impl<V: PieceView> Piece<V> {
    /// For a blast that reaches `radius` from a point in world space.
    pub(super) fn choose_burst(&self, center: Vec3, radius: f32) -> Burst {
        let (anatomy, root, volumes) = (self.anatomy(), self.root_bone(), self.volumes());
        // How far down a bone the blast begins.
        let entry = |bone: usize| {
            let (own, to_world) = (&anatomy.bones[bone], self.model_to_world(bone));
            let girth =
                if own.has_flesh() { (own.hull.volume / (4.0 * own.length)).sqrt() * self.scale() } else { 0.0 };
            let reaches = |&along: &f32| {
                to_world.transform_point3(anatomy.position_of(BonePoint { bone, along })).distance(center)
                    <= radius + girth
            };
            [0.0, 0.25, 0.5, 0.75, 1.0].into_iter().find(reaches).map(|along| if along > 0.25 { 0.5 } else { 0.0 })
        };
        let (least, mut carried) = (MIN_FRACTION * self.whole_volume(), volumes);
        let (mut cuts, mut largest) = (Vec::new(), None);
        for &bone in anatomy.order.iter().rev().filter(|&&bone| bone != root && anatomy.is_in_limb(bone, root)) {
            let own = &anatomy.bones[bone];
            let is_joint = !own.is_helper && anatomy.plan.joints[bone].kind != JointKind::Fixed;
            let cut = entry(bone).filter(|_| carried[bone] > 0.0).map(|along| (anatomy.rig.names[bone].clone(), along));
            match cut {
                // A trunk has many joints and much flesh, and would go in slices.
                Some(cut)
                    if is_joint
                        && carried[bone] >= least * if anatomy.plan.spine.contains(&bone) { 6.0 } else { 1.0 } =>
                {
                    cuts.push((carried[bone], cut));
                }
                cut => {
                    largest = cut.filter(|_| !own.is_helper).or(largest);
                    own.parent.into_iter().for_each(|parent| carried[parent] += carried[bone]);
                }
            }
        }
        while cuts.len() > MAX_BURST_CUTS {
            let smallest = (0..cuts.len()).min_by(|&a, &b| f32::total_cmp(&cuts[a].0, &cuts[b].0));
            cuts.remove(smallest.unwrap_or(0));
        }
        let is_total = entry(root).is_some();
        let only = largest.filter(|_| cuts.is_empty() && !is_total);
        Burst { cuts: cuts.into_iter().map(|(_, cut)| cut).chain(only).collect(), is_total }
    }

    /// `None` if an earlier cut has left nothing there.
    pub(super) fn plan_burst_cut(&self, (name, along): &(String, f32)) -> Option<CutPlan> {
        self.plan(name, CutRequest::Along(*along)).ok()
    }
}

/// The spin that a blast gives a piece, in radians for each metre that it flies, and at most in rad/s.
const TUMBLE: f32 = 1.5;
const MAX_TUMBLE: f32 = 12.0;

impl SavedBlast {
    /// Adds its push to the velocities of the pieces of a burst at `center`. `density` is in kg/m³.
    pub fn throw<V: PieceView>(&self, limbs: &mut [Severed<V>], center: Vec3, density: f32) {
        let parts: Vec<(Vec3, f32)> = limbs.iter().map(|severed| severed.limb.center_and_volume()).collect();
        let mass = (density * parts.iter().map(|(_, volume)| volume).sum::<f32>()).max(super::MIN_BODY_MASS);
        for (index, (severed, (point, _))) in limbs.iter_mut().zip(parts).enumerate() {
            // The same on every peer.
            let mut random = fastrand::Rng::with_seed(index as u64);
            let mut scatter = || Vec3::from_array([(); 3].map(|()| 2.0 * random.f32() - 1.0));
            let away = ((point - center).normalize_or_zero() + 0.6 * scatter()).normalize_or(Vec3::Y);
            let linear = (away * self.outward + Vec3::from(self.push)) / mass;
            let thrown =
                SpatialVelocity { point, linear, angular: scatter() * (TUMBLE * linear.length()).min(MAX_TUMBLE) };
            severed.velocities.iter_mut().for_each(|velocity| *velocity = thrown.plus(*velocity));
        }
    }
}
