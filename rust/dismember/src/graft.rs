//! Fits a limb to a stump of another rig, and retargets the host's pose to it.

use std::iter::successors;

use glam::{Affine3A, Quat, Vec3};

use crate::{Anatomy, Wound};

/// One of the two ends that a graft joins.
#[derive(Clone, Copy)]
pub struct GraftEnd<'a> {
    pub anatomy: &'a Anatomy,
    pub wound: Wound,
}

/// How one of the limb's bones follows the host. Offsets lead from its space to the followed bone's.
#[derive(Clone, Copy, Debug)]
enum Follow {
    /// Fixed to a host bone.
    Host { bone: usize, offset: Affine3A },
    /// Turned like a host bone, but at the end of its own parent, so that the limb keeps its shape.
    Turn { bone: usize, offset: Affine3A },
    /// At rest on its own parent.
    Parent,
}

#[derive(Debug)]
pub struct Graft {
    follows: Vec<Follow>,
    root: usize,
}

impl Graft {
    /// `present_scale` is the factor that would leave the limb as large in the world as it is now.
    pub fn new(limb: GraftEnd, stump: GraftEnd, present_scale: f32) -> Self {
        let (donor, host) = (limb.anatomy, stump.anatomy);
        let (root, socket) = (limb.wound.cut.bone, stump.wound.cut.bone);
        if limb.wound.cut == stump.wound.cut && are_alike(donor, host) {
            let follows = (0..donor.bones.len()).map(|bone| Follow::Host { bone, offset: Affine3A::IDENTITY });
            return Self { follows: follows.collect(), root };
        }

        let (donor_chain, host_chain) = (Chain::new(limb), Chain::new(stump));
        let by_length = reach(stump) / reach(limb);
        let by_width = stump.wound.rim.radius.zip(limb.wound.rim.radius).map_or(by_length, |(to, from)| to / from);
        let mut scales = [by_length, by_width, present_scale].map(|scale| if scale.is_normal() { scale } else { 1.0 });
        // A whole limb for a whole limb must be as long, or a leg would miss the ground. Otherwise
        // the median: each measure alone is absurd somewhere, as length is for a head on an elbow.
        let scale = if donor_chain.bones.len().min(host_chain.bones.len()) >= 3 {
            scales[0]
        } else {
            scales.sort_by(f32::total_cmp);
            scales[1]
        };
        let offset = |from: usize, to: usize, turn: Quat| {
            let fit = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, stump.wound.rim.center)
                * Affine3A::from_translation(-limb.wound.rim.center);
            host.rig.rest[to].inverse() * fit * donor.rig.rest[from]
        };

        // A head faces the same way on any neck, upright or level.
        let (from, to) = (donor.bones[root].axis, host.bones[socket].axis);
        let keeps_facing = is_on_midline(limb) && is_on_midline(stump) && from.dot(to) > -0.6;
        let mut turn = if keeps_facing { Quat::IDENTITY } else { swing(from, to) };

        // The skin at the cut is partly moved by the donor's body, for which the host's stands in.
        let holder = host.bones[socket].parent.filter(|_| stump.wound.cut.along == 0.0).unwrap_or(socket);
        let mut follows: Vec<Follow> = (0..donor.bones.len())
            .map(|bone| match donor.is_in_limb(bone, root) {
                true => Follow::Parent,
                false => Follow::Host { bone: holder, offset: offset(bone, holder, turn) },
            })
            .collect();
        follows[root] = Follow::Host { bone: socket, offset: offset(root, socket, turn) };

        for (index, &(bone, middle)) in donor_chain.bones.iter().enumerate().skip(1) {
            let leader = host_chain.bone_at(middle);
            // An ankle keeps its angle, and so does a last bone, whose axis is only a guess.
            let is_last = index + 1 == donor_chain.bones.len() || host.fleshed_children(leader).next().is_none();
            if !(keeps_facing || is_last || is_bent(donor, bone) || (leader != socket && is_bent(host, leader))) {
                turn = swing(turn * donor.bones[bone].axis, host.bones[leader].axis) * turn;
            }
            follows[bone] = Follow::Turn { bone: leader, offset: offset(bone, leader, turn) };
        }
        Self { follows, root }
    }

    /// Writes the pose of the limb's skeleton, in the space of `host_pose`.
    pub fn pose(&self, donor: &Anatomy, host_pose: &[Affine3A], pose: &mut [Affine3A]) {
        for &index in &donor.order {
            let on_parent = |pose: &[Affine3A]| {
                let parent = donor.bones[index].parent.unwrap_or(index);
                pose[parent] * donor.rig.rest[parent].inverse() * donor.rig.rest[index]
            };
            pose[index] = match self.follows[index] {
                Follow::Host { bone, offset } => host_pose[bone] * offset,
                Follow::Turn { bone, offset } => {
                    Affine3A { translation: on_parent(pose).translation, ..host_pose[bone] * offset }
                }
                Follow::Parent => on_parent(pose),
            };
        }
    }

    /// The host bone that moves the limb's `bone`.
    pub fn leader(&self, bone: usize, donor: &Anatomy) -> Option<usize> {
        donor.lineage(bone).find_map(|bone| self.follows[bone].leader())
    }

    /// The limb's bone that stands in for the host's `bone`.
    pub fn counterpart(&self, bone: usize, donor: &Anatomy) -> Option<usize> {
        let stands_in =
            |&index: &usize| self.follows[index].leader() == Some(bone) && donor.is_in_limb(index, self.root);
        donor.order.iter().copied().find(stands_in)
    }
}

impl Follow {
    fn leader(self) -> Option<usize> {
        match self {
            Self::Host { bone, .. } | Self::Turn { bone, .. } => Some(bone),
            Self::Parent => None,
        }
    }
}

/// How far the limb's farthest point is from the cut.
fn reach(GraftEnd { anatomy, wound }: GraftEnd) -> f32 {
    let bones = (0..anatomy.bones.len()).filter(|&bone| anatomy.is_in_limb(bone, wound.cut.bone));
    bones.flat_map(|bone| anatomy.rest_points(bone)).map(|point| point.distance(wound.rim.center)).fold(0.0, f32::max)
}

/// Whether the limb lies in the model's plane of symmetry, as a head or a tail does.
fn is_on_midline(end: GraftEnd) -> bool {
    let bones = &end.anatomy.bones;
    let middle = end.anatomy.lineage(end.wound.cut.bone).last().map_or(0.0, |root| bones[root].joint.x);
    let bone = &bones[end.wound.cut.bone];
    (bone.joint.x - middle).abs() < 0.1 * reach(end) && bone.axis.x.abs() < 0.3
}

/// Whether the bone stands at more than 45° to the one before it, at rest.
fn is_bent(anatomy: &Anatomy, bone: usize) -> bool {
    let bone = &anatomy.bones[bone];
    bone.parent.is_some_and(|parent| anatomy.bones[parent].axis.dot(bone.axis) < std::f32::consts::FRAC_1_SQRT_2)
}

fn are_alike(a: &Anatomy, b: &Anatomy) -> bool {
    a.rig.names == b.rig.names && a.rig.rest.iter().zip(&b.rig.rest).all(|(a, b)| a.abs_diff_eq(*b, 1e-3))
}

/// The rotation from one direction to another that rolls least. Between directions that point to
/// opposite sides it turns about the vertical first, so that a left arm on the right stays palm down.
fn swing(from: Vec3, to: Vec3) -> Quat {
    let is_sideways = |axis: Vec3| axis.y.abs() < 0.9;
    let about_face = from.with_y(0.0).dot(to) < 0.0 && is_sideways(from) && is_sideways(to) && from.dot(to) < -0.5;
    let first = if about_face { Quat::from_rotation_y(std::f32::consts::PI) } else { Quat::IDENTITY };
    Quat::from_rotation_arc((first * from).normalize(), to) * first
}

/// A limb's main line of bones, from the cut to the tip.
struct Chain {
    /// Each bone, with the place of its middle as a share of the length.
    bones: Vec<(usize, f32)>,
}

impl Chain {
    fn new(GraftEnd { anatomy, wound }: GraftEnd) -> Self {
        let volume = |bone: &usize| anatomy.bones[*bone].limb_volume;
        let main_child = |bone: &usize| anatomy.fleshed_children(*bone).max_by(|a, b| volume(a).total_cmp(&volume(b)));
        let mut length = -wound.cut.along * anatomy.bones[wound.cut.bone].length;
        let middles: Vec<(usize, f32)> = successors(Some(wound.cut.bone), main_child)
            .map(|bone| {
                let start = length.max(0.0);
                length += anatomy.bones[bone].length;
                (bone, start.midpoint(length))
            })
            .collect();
        Self { bones: middles.into_iter().map(|(bone, middle)| (bone, middle / length)).collect() }
    }

    fn bone_at(&self, place: f32) -> usize {
        let nearest = self.bones.iter().min_by(|a, b| (a.1 - place).abs().total_cmp(&(b.1 - place).abs()));
        nearest.map_or(0, |(bone, _)| *bone)
    }
}
