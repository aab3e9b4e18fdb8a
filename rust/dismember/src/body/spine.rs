//! Finds the spine, the neck and the head.

use std::iter::successors;

use super::{BodyPlan, Side};
use crate::Anatomy;

/// For a plan that has its limbs. One with none gets no spine.
pub(super) fn assign(plan: &mut BodyPlan, anatomy: &Anatomy) {
    let (bones, trunk) = (&anatomy.bones, anatomy.trunk());
    let limbs: Vec<_> = plan.legs.iter().chain(&plan.arms).copied().collect();
    if limbs.is_empty() {
        return;
    }
    let axial = |parent: usize| anatomy.fleshed_children(parent).filter(|&bone| plan.sides[bone] == Side::Middle);
    let onward = |&bone: &usize| axial(bone).max_by(|&a, &b| bones[a].limb_volume.total_cmp(&bones[b].limb_volume));
    let lead = |&bone: &usize| anatomy.extent(anatomy.limb(bone), plan.up() + plan.forward());
    let named_head = anatomy.rig.find("Head").filter(|_| plan.is_from_names);
    let mut chain: Vec<usize> = match named_head {
        Some(head) => anatomy.lineage(head).take_while(|&bone| bone != trunk && !bones[bone].is_root).collect(),
        None => successors(axial(trunk).max_by(|a, b| lead(a).total_cmp(&lead(b))), onward).collect(),
    };
    if named_head.is_some() {
        chain.reverse();
    }
    let Some(&last) = chain.last() else { return };
    let direction = (bones[last].end() - bones[trunk].joint).normalize_or(plan.up());
    plan.is_upright = plan.legs.len() == 2 && direction.dot(plan.up()) > 0.75;

    // The neck begins after the shoulders. Ears and horns are pairs too, but the head that they are on ends the chain.
    let carries_limb =
        |bone: usize| limbs.iter().any(|limb| limb.hinge.is_some() && anatomy.is_in_limb(limb.root, bone));
    let by_tree = chain[..chain.len() - 1].iter().rposition(|&bone| carries_limb(bone) && !carries_limb(last));
    let foremost = limbs.iter().map(|limb| bones[limb.root].joint.dot(direction)).fold(f32::MIN, f32::max);
    let by_place = chain.iter().position(|&bone| bones[bone].joint.dot(direction) > foremost).unwrap_or(usize::MAX);
    let neck = by_tree.map_or(by_place.max(chain.len() / 2), |chest| chest + 1).min(chain.len() - 1);
    let volume = |&index: &usize| bones[chain[index]].hull.volume;
    let largest = (neck..chain.len()).max_by(|a, b| volume(a).total_cmp(&volume(b))).unwrap_or(neck);
    // A thick neck can outweigh its skull, but a jaw or a tuft of hair is far smaller than both.
    let is_skull = |index: &usize| volume(index) > 0.5 * volume(&largest);
    let head =
        if named_head.is_some() { chain.len() - 1 } else { (largest..chain.len()).rfind(is_skull).unwrap_or(largest) };
    let is_head = |limb: &super::Limb| anatomy.is_in_limb(limb.branch, chain[head]);
    plan.arms.retain(|limb| !is_head(limb));
    (plan.spine, plan.neck, plan.head) = (chain[..neck].to_vec(), chain[neck..head].to_vec(), Some(chain[head]));
}
