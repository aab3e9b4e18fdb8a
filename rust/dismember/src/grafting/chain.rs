//! A limb's main line of bones, and how those of two limbs match.

use std::iter::successors;

use glam::Vec3;

use crate::{Anatomy, BonePoint, Limb};

/// The bones from a cut to the tip of its limb.
pub(super) struct Chain<'a> {
    anatomy: &'a Anatomy,
    /// Each with the length that the limb has of it.
    links: Vec<(usize, f32)>,
}

impl<'a> Chain<'a> {
    pub fn new(anatomy: &'a Anatomy, start: BonePoint) -> Self {
        let next = |&bone: &usize| anatomy.main_child(bone).filter(|&child| anatomy.bones[child].branch_at > 0.6);
        let mut links: Vec<_> = successors(Some(start.bone), next).map(|it| (it, anatomy.bones[it].length)).collect();
        links[0].1 *= 1.0 - start.along;
        Self { anatomy, links }
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// The first bone of each side branch, with that bone's middle. The finger that the chain ends in counts as one.
    pub fn branches(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let aside = self.links.iter().flat_map(move |&(bone, _)| {
            let is_hand = self.anatomy.plan.arms.iter().any(|arm| arm.end == Some(bone));
            let children = self.anatomy.fleshed_children(bone);
            children.filter(move |&child| is_hand || self.links.iter().all(|link| link.0 != child))
        });
        aside.map(|bone| (bone, self.anatomy.position_of(BonePoint { bone, along: 0.5 })))
    }

    /// Each of its bones, with the bone of `host` that it follows. An elbow follows an elbow and a hand a hand; those
    /// between go by their fraction of the length.
    pub fn drivers(&self, host: &Self) -> Vec<(usize, usize)> {
        let landmarks: [fn(&Limb) -> Option<usize>; 3] = [|limb| Some(limb.root), |limb| limb.hinge, |limb| limb.end];
        let mut starts = vec![(0, 0)];
        for both in landmarks.into_iter().filter_map(|landmark| self.find(landmark).zip(host.find(landmark))) {
            if starts.iter().all(|start| start.0 < both.0 && start.1 < both.1) {
                starts.push(both);
            }
        }
        starts.push((self.len(), host.len()));
        let mut drivers = Vec::new();
        for ends in starts.windows(2) {
            let (own, others) =
                (middles(&self.links[ends[0].0..ends[1].0]), middles(&host.links[ends[0].1..ends[1].1]));
            drivers.push((own[0].0, others[0].0));
            for &(bone, middle) in &own[1..] {
                let nearest = others.iter().min_by(|a, b| (a.1 - middle).abs().total_cmp(&(b.1 - middle).abs()));
                drivers.extend(nearest.map(|(driver, _)| (bone, *driver)));
            }
        }
        drivers
    }

    /// The index of the link that is a certain bone of an arm or a leg.
    fn find(&self, landmark: fn(&Limb) -> Option<usize>) -> Option<usize> {
        let limbs = || self.anatomy.plan.arms.iter().chain(&self.anatomy.plan.legs);
        self.links.iter().position(|(bone, _)| limbs().any(|limb| landmark(limb) == Some(*bone)))
    }
}

/// Each bone, with the position of its middle as a fraction of the length of them all.
fn middles(links: &[(usize, f32)]) -> Vec<(usize, f32)> {
    let (total, mut end) = (links.iter().map(|link| link.1).sum::<f32>(), 0.0);
    let middle = |&(bone, length): &(usize, f32)| {
        end += length;
        (bone, (end - length / 2.0) / total)
    };
    links.iter().map(middle).collect()
}

/// Pairs bones that are within `max_distance`, by their places. It lowers the sum of the squared distances, which keeps
/// fingers in order on a hand that is wider or lies to one side.
pub(super) fn pair_up(own: &[(usize, Vec3)], others: &[(usize, Vec3)], max_distance: f32) -> Vec<(usize, usize)> {
    let cost = |(a, b): (usize, usize)| own[a].1.distance_squared(others[b].1);
    let mut all: Vec<_> = (0..own.len()).flat_map(|a| (0..others.len()).map(move |b| (a, b))).collect();
    all.sort_by(|&a, &b| cost(a).total_cmp(&cost(b)));
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for pair in all.into_iter().take_while(|&pair| cost(pair) < max_distance * max_distance) {
        if pairs.iter().all(|it| it.0 != pair.0 && it.1 != pair.1) {
            pairs.push(pair);
        }
    }
    let count = pairs.len();
    for (a, b) in (0..count).flat_map(|_| (0..count).flat_map(|a| (0..a).map(move |b| (a, b)))) {
        let swapped = [(pairs[a].0, pairs[b].1), (pairs[b].0, pairs[a].1)];
        if cost(swapped[0]) + cost(swapped[1]) < cost(pairs[a]) + cost(pairs[b]) {
            [pairs[a], pairs[b]] = swapped;
        }
    }
    pairs.into_iter().map(|(a, b)| (own[a].0, others[b].0)).collect()
}
