//! Finds arms and legs, and the ball, hinge and end of each.

use std::iter::successors;

use glam::Vec3;

use super::{BodyPlan, Limb, Side};
use crate::{Anatomy, rotation_of};

/// The shortest limb, as a fraction of the character's size.
const MIN_LENGTH: f32 = 0.08;

/// Two limbs that mirror each other. If they come from names, the left is first.
pub(super) type Pair = [Limb; 2];

impl Limb {
    /// Its ball joint, its hinge, and its ankle or wrist. A limb of one bone has the hinge at its middle.
    pub fn points(&self, anatomy: &Anatomy) -> [Vec3; 3] {
        let (root, joint) = (&anatomy.bones[self.root], |bone: usize| anatomy.bones[bone].joint);
        let end = self.end.map_or_else(|| anatomy.bones[self.hinge.unwrap_or(self.root)].end(), joint);
        [root.joint, self.hinge.map_or(root.joint.midpoint(end), joint), end]
    }

    /// The way that its hinge moves the lower bone, square to the upper: as the animations do, or else as the rest
    /// pose has begun to. `None` if neither shows it.
    pub(super) fn shown_bend(&self, anatomy: &Anatomy) -> Option<Vec3> {
        let (hinge, rig) = (self.hinge?, &anatomy.rig);
        let [start, middle, end] = self.points(anatomy);
        let (upper, lower) = ((middle - start).try_normalize()?, (end - middle).try_normalize()?);
        let (parent, own) = (rotation_of(rig.rest[rig.parents[hinge]?]), rotation_of(rig.rest[hinge]));
        let samples = rig.motion.get(hinge).map_or(&[][..], Vec::as_slice);
        let animated: Vec3 = samples.iter().map(|&local| parent * local * own.inverse() * lower).sum();
        let bends = [animated / samples.len() as f32, lower].map(|bent| bent.reject_from_normalized(upper));
        bends.into_iter().find(|bend| bend.length() > 0.2).map(Vec3::normalize)
    }

    /// How far its flesh reaches along a direction.
    pub(super) fn extent(&self, anatomy: &Anatomy, direction: Vec3) -> f32 {
        anatomy.extent(anatomy.limb(self.root), direction)
    }

    /// The limb that begins with `branch`. `across` is the line between it and its mirror image.
    fn along(anatomy: &Anatomy, branch: usize, across: Vec3) -> Self {
        let chain = chain_of(anatomy, branch);
        let bone = |index: usize| &anatomy.bones[chain[index]];
        let is_girdle = chain.len() > 3
            && bone(0).axis.dot(across.normalize_or_zero()).abs() > 0.8
            && bone(0).axis.dot(bone(1).axis) < 0.6
            && bone(0).length < bone(1).length;
        let length = |from: usize, count: usize| (from..from + count).map(|index| bone(index).length).sum::<f32>();
        // The hinge lies between the first two long runs. A run is two bones where twist bones are in the chain.
        let find = |run: usize| {
            let places = usize::from(is_girdle) + run..(chain.len() + 1).saturating_sub(run);
            // The last bone is more often a long foot than a shin.
            let score = |at: usize| {
                length(at - run, run).min(length(at, run)) * if at + run == chain.len() { 0.6 } else { 1.0 }
            };
            let best = places.clone().map(score).fold(0.0, f32::max);
            let at = places.clone().find(|&at| score(at) >= if run == 1 { 0.75 * best } else { best })?;
            Some((at, run))
        };
        let is_most = |&(at, run): &(usize, usize)| length(at - run, 2 * run) > 0.45 * length(0, chain.len());
        match find(1).filter(is_most).or_else(|| find(2)).or_else(|| find(1)) {
            Some((at, run)) => {
                Self { branch, root: chain[at - run], hinge: Some(chain[at]), end: chain.get(at + run).copied() }
            }
            None => Self { branch, root: branch, hinge: None, end: None },
        }
    }
}

/// The bone, and each main child after it.
pub(super) fn chain_of(anatomy: &Anatomy, first: usize) -> Vec<usize> {
    successors(Some(first), |&bone| anatomy.main_child(bone)).collect()
}

/// The legs and arms of a rig that has the names of Godot's `SkeletonProfileHumanoid`.
pub(super) fn humanoid_pairs(anatomy: &Anatomy) -> Option<Vec<Pair>> {
    let limb = |side: &str, [root, hinge, end]: [&str; 3]| {
        let find = |part: &str| anatomy.rig.find(&format!("{side}{part}"));
        let (root, hinge) = (find(root)?, find(hinge)?);
        let above = |bone: Option<usize>| bone.filter(|&bone| anatomy.is_in_limb(root, bone));
        let branch = above(find("Shoulder")).unwrap_or(root);
        let end = find(end).filter(|&end| anatomy.is_in_limb(end, hinge));
        (anatomy.bones[root].carries_flesh && anatomy.is_in_limb(hinge, root)).then_some(Limb {
            branch,
            root,
            hinge: Some(hinge),
            end,
        })
    };
    let pair = |parts: [&str; 3]| Some([limb("Left", parts)?, limb("Right", parts)?]);
    anatomy.rig.find("Hips")?;
    let legs = pair(["UpperLeg", "LowerLeg", "Foot"])?;
    Some([legs].into_iter().chain(pair(["UpperArm", "LowerArm", "Hand"])).collect())
}

/// The branches of the trunk that come in twos, the largest first.
pub(super) fn mirrored_pairs(anatomy: &Anatomy) -> Vec<Pair> {
    let bones = &anatomy.bones;
    let mut pairs: Vec<Pair> = Vec::new();
    let mut pending: Vec<usize> = anatomy.order.iter().copied().filter(|&bone| bones[bone].parent.is_none()).collect();
    while let Some(parent) = pending.pop() {
        let mut children: Vec<usize> = anatomy.fleshed_children(parent).collect();
        let mut matches: Vec<(f32, usize, usize)> = (children.iter().enumerate())
            .flat_map(|(index, &a)| children[..index].iter().map(move |&b| (a, b)))
            .filter_map(|(a, b)| Some((mismatch(anatomy, a, b)?, a, b)))
            .collect();
        matches.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, a, b) in matches {
            let across = bones[a].end() - bones[b].end();
            // Of six like legs on one bone, two of the same side are no pair.
            let [out_a, out_b] = [a, b].map(|bone| (bones[bone].end() - bones[parent].joint).dot(across));
            if children.contains(&a) && children.contains(&b) && (out_a + out_b).abs() < 0.3 * across.length_squared() {
                children.retain(|&child| child != a && child != b);
                pairs.push([a, b].map(|branch| Limb::along(anatomy, branch, across)));
            }
        }
        pending.extend(children);
    }
    pairs.sort_by(|a, b| bones[b[0].branch].limb_volume.total_cmp(&bones[a[0].branch].limb_volume));
    let across = |pair: &Pair| (pair[0].points(anatomy)[1] - pair[1].points(anatomy)[1]).normalize_or_zero();
    let lateral = pairs.first().map(across).unwrap_or_default();
    pairs.retain(|pair| across(pair).dot(lateral).abs() > 0.7);
    pairs
}

/// How unlike two branches are; `None` if they cannot be a pair of limbs.
fn mismatch(anatomy: &Anatomy, a: usize, b: usize) -> Option<f32> {
    let lengths = |bone: usize| chain_of(anatomy, bone).iter().map(|&it| anatomy.bones[it].length).collect::<Vec<_>>();
    let (first, second) = (lengths(a), lengths(b));
    let length = first.iter().sum::<f32>().min(second.iter().sum());
    // The last bone's length is only a guess, and fingers differ.
    let compared = first.len().min(second.len()).saturating_sub(1).clamp(1, 3);
    let difference = first.iter().zip(&second).take(compared).map(|(a, b)| (a - b).abs()).sum::<f32>() / length;
    let volumes = (anatomy.bones[a].limb_volume / anatomy.bones[b].limb_volume).ln().abs();
    let is_like = difference < 0.15 && volumes < 1.0 && first.len().abs_diff(second.len()) <= first.len() / 3;
    (is_like && length > MIN_LENGTH * anatomy.size).then_some(difference + 0.1 * volumes)
}

/// Sorts the limbs into legs and arms, and gives each bone its side.
pub(super) fn assign(plan: &mut BodyPlan, anatomy: &Anatomy, pairs: &[Pair]) {
    let (left, up, bones) = (plan.left(), plan.up(), &anatomy.bones);
    let middle =
        pairs.first().map_or(0.0, |pair| bones[pair[0].root].joint.midpoint(bones[pair[1].root].joint).dot(left));
    let offset = |limb: &Limb| limb.points(anatomy)[1].dot(left) - middle;
    let mut limbs: Vec<Limb> = pairs.iter().flatten().copied().collect();
    for &bone in anatomy.order.iter().filter(|_| !pairs.is_empty()) {
        // A limb with no twin, as on a character that was modelled with one arm.
        let is_taken = |limb: &Limb| anatomy.is_in_limb(bone, limb.branch) || anatomy.is_in_limb(limb.branch, bone);
        let is_branch = bones[bone].parent.is_some_and(|parent| anatomy.fleshed_children(parent).count() > 1);
        if is_branch && bones[bone].carries_flesh && !limbs.iter().any(is_taken) {
            let limb = Limb::along(anatomy, bone, left);
            let [start, _, end] = limb.points(anatomy);
            let is_long = start.distance(end) > 1.5 * MIN_LENGTH * anatomy.size;
            limbs.extend((is_long && limb.end.is_some() && offset(&limb).abs() > 0.08 * anatomy.size).then_some(limb));
        }
    }
    let all = || 0..bones.len();
    let (depth, height) = (anatomy.extent(all(), -up), anatomy.extent(all(), up));
    let stands = |limb: &Limb| limb.extent(anatomy, -up) > depth - 0.12 * (depth + height);
    let root_height = |limb: &Limb| bones[limb.root].joint.dot(up) + depth;
    let lowest = limbs.iter().filter(|limb| stands(limb)).min_by(|a, b| root_height(a).total_cmp(&root_height(b)));
    let (hip, forward) = (lowest.map_or(Vec3::ZERO, |leg| bones[leg.root].joint), plan.forward());
    for (index, limb) in limbs.into_iter().enumerate() {
        let side = if offset(&limb) > 0.0 { Side::Left } else { Side::Right };
        anatomy.limb(limb.branch).for_each(|bone| plan.sides[bone] = side);
        // An ape's hands reach the ground too, but from far above its hips.
        let from_hip = bones[limb.root].joint - hip;
        let is_level = from_hip.dot(up) < from_hip.dot(forward).abs() + 0.03 * anatomy.size;
        let is_leg = if plan.is_from_names { index < 2 } else { stands(&limb) && is_level };
        if is_leg { &mut plan.legs } else { &mut plan.arms }.push(limb);
    }
}
