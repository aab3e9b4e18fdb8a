//! The pose that a ragdoll's bodies give a rig.
//!
//! Physics engines let joints stretch and pass their limits in a hard blow. So the rig is posed from the first body
//! outward, with each joint closed and within its range, and each part turned toward where its body is.

use std::iter::successors;

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec4};

use super::link::{Link, local_rotations, quat_of};
use super::muscles::Muscles;
use crate::posing::translate;
use crate::{AngleRange, interpolate, rotation_about, rotation_of};

/// How far a joint is shown past its limits, in radians. Bodies that rest against a limit then show where they are.
const MARGIN: f32 = 0.05;
/// The same for a wrist, which a sword levers farther. Within its limits it would show the sword in the floor.
const WRIST_MARGIN: f32 = 0.35;
/// In long steps the body is lifted by no more than this, in lengths of the part that would end in the ground.
const MAX_LIFT: f32 = 0.12;

/// A ragdoll's bodies over one physics step, and the bones that they carry.
pub struct RagdollPose {
    /// Each body's world transform after the step.
    pub transforms: Vec<Affine3A>,
    /// Each body's bones and joint.
    pub links: Vec<Link>,
    /// Whether the step was longer than [`LONG_STEP`](crate::LONG_STEP).
    pub is_long_step: bool,
    previous: Vec<Affine3A>,
    /// For each bone, its body and its transform in that body.
    bone_offsets: Vec<(usize, Affine3A)>,
}

impl RagdollPose {
    /// For bodies at `transforms` that give `pose`. `carriers` has each bone's body.
    pub(crate) fn new(
        transforms: Vec<Affine3A>,
        mut links: Vec<Link>,
        carriers: impl Iterator<Item = usize>,
        pose: &[Affine3A],
    ) -> Self {
        let bone_offsets = carriers.zip(pose).map(|(body, &bone)| (body, transforms[body].inverse() * bone)).collect();
        for (local, link) in local_rotations(&links, &transforms).into_iter().zip(&mut links) {
            link.limits = link.range.unwrap_or_default().including(link.angles(local));
        }
        Self { previous: transforms.clone(), is_long_step: false, transforms, links, bone_offsets }
    }

    /// Each bone's body.
    pub fn carriers(&self) -> impl Iterator<Item = usize> {
        self.bone_offsets.iter().map(|&(body, _)| body)
    }

    /// The middle of its feet, or of what is left of its legs.
    pub fn feet(&self) -> Option<Vec3> {
        let is_last = |index: usize| self.links.iter().all(|link| link.parent != Some(index));
        let feet = (0..self.links.len()).filter(|&index| self.links[index].is_in_leg && is_last(index));
        let sum = feet.map(|index| self.transforms[index].translation.extend(1.0)).sum::<Vec4>();
        (sum.w > 0.0).then(|| sum.truncate() / sum.w)
    }

    /// Starts a step from where the bodies are.
    pub fn begin_step(&mut self) {
        self.previous.clone_from(&self.transforms);
    }

    /// Whether any body has moved in the step.
    pub fn has_moved(&self) -> bool {
        self.transforms != self.previous
    }

    /// The widest gap that the engine has left in a joint.
    pub fn widest_gap(&self) -> f32 {
        let gap = |(link, body): (&Link, &Affine3A)| {
            let parent = self.transforms[link.parent.filter(|_| link.range.is_some())?];
            Some(parent.transform_point3a(link.frame.translation).distance(body.translation))
        };
        self.links.iter().zip(&self.transforms).filter_map(gap).fold(0.0, f32::max)
    }

    /// Moves the whole step, as an origin shift does.
    pub fn shift(&mut self, shift: Affine3A) {
        self.previous.iter_mut().chain(&mut self.transforms).for_each(|it| *it = shift * *it);
    }

    /// Narrows the limits of the weak joints that started outside their range. A strong one's grow to hold its aim.
    /// Returns whether any may have changed.
    pub fn update_limits(&mut self, muscles: &Muscles, dt: f32) -> bool {
        let is_open = |link: &Link| link.range.is_some_and(|range| range != link.limits);
        if !muscles.is_active() && !self.links.iter().any(is_open) {
            return false;
        }
        let locals = local_rotations(&self.links, &self.transforms);
        for (index, (link, local)) in self.links.iter_mut().zip(locals).enumerate() {
            match muscles.aim_of(index) {
                Some(aim) if link.is_hinge() => link.limits = link.limits.including(link.angles(aim)),
                _ if is_open(link) && !muscles.is_strong(index) => link.close_limits(local, dt),
                _ => {}
            }
        }
        true
    }

    /// The bones' world transforms a fraction of the way through the step.
    pub fn at(&self, fraction: f32) -> Vec<Affine3A> {
        let simulated = self.bodies_at(fraction);
        let mut bodies = simulated.clone();
        for (index, link) in self.links.iter().enumerate().filter(|(_, link)| link.range.is_some()) {
            let (Some(parent), body) = (link.parent.map(|parent| bodies[parent]), simulated[index]) else { continue };
            let pivot = parent.transform_point3a(link.frame.translation);
            let toward = body.x_axis * link.frame.translation.length() + body.translation - pivot;
            let swing = Quat::from_rotation_arc(body.x_axis.into(), toward.normalize_or(body.x_axis).into());
            let local = link.clamp(quat_of(parent).inverse() * swing * quat_of(body), shown_range(link));
            bodies[index] = parent * Affine3A::from_rotation_translation(local, link.frame.translation.into());
        }
        self.keep_above(&simulated, &mut bodies);
        self.bone_offsets.iter().map(|&(body, offset)| bodies[body] * offset).collect()
    }

    /// The same for a body whose muscles follow `animated`, which is in world space.
    ///
    /// Bodies lag a tick or two behind the animation. So a strong joint shows the animation as it is now, turned by as
    /// much as its body has missed the target that it had.
    pub fn powered_at(&self, fraction: f32, muscles: &Muscles, animated: &[Affine3A]) -> Vec<Affine3A> {
        let targets: Vec<Affine3A> = self.links.iter().map(|link| link.transform_in(animated)).collect();
        let inverses: Vec<Affine3A> = targets.iter().map(Affine3A::inverse).collect();
        let simulated = self.bodies_at(fraction);
        let mut bodies = simulated.clone();
        let (locals, wanted) = (local_rotations(&self.links, &bodies), local_rotations(&self.links, &targets));
        for (index, link) in self.links.iter().enumerate() {
            let Some(parent) = link.parent else {
                if muscles.is_standing() {
                    let rotation = quat_of(targets[0]) * muscles.miss(0);
                    let position = targets[0].translation + muscles.root_miss();
                    bodies[0] = Affine3A::from_rotation_translation(rotation, position.into());
                }
                continue;
            };
            let mut local = locals[index].slerp(wanted[index] * muscles.miss(index), muscles.fidelity(index));
            if link.range.is_some() && !muscles.is_strong(index) {
                local = link.clamp(local, shown_range(link));
            }
            let pivot = inverses[parent].transform_point3a(targets[index].translation);
            let pivot = link.frame.translation.lerp(pivot, muscles.fidelity(parent));
            bodies[index] = bodies[parent] * Affine3A::from_rotation_translation(local, pivot.into());
        }
        if !muscles.is_standing() {
            self.keep_above(&simulated, &mut bodies);
        }
        let place = |(&(body, frozen), &bone): (&(usize, Affine3A), &Affine3A)| {
            bodies[body] * mix(frozen, inverses[body] * bone, muscles.fidelity(body))
        };
        self.bone_offsets.iter().zip(animated).map(place).collect()
    }

    fn bodies_at(&self, fraction: f32) -> Vec<Affine3A> {
        let between = |(&from, &to)| if fraction < 1.0 { interpolate(from, to, fraction) } else { to };
        self.previous.iter().zip(&self.transforms).map(between).collect()
    }

    /// Keeps the joints that are drawn no lower than the lowest simulated one, which the ground holds up.
    fn keep_above(&self, simulated: &[Affine3A], drawn: &mut [Affine3A]) {
        let lowest = |bodies: &[Affine3A]| bodies.iter().map(|body| body.translation.y).fold(f32::MAX, f32::min);
        let floor = lowest(simulated);
        if self.is_long_step {
            self.swing_up(drawn, floor);
        }
        translate(drawn, Vec3::Y * (floor - lowest(drawn)).max(0.0));
    }

    /// Swings the parts that reach far under `floor` past their limits. Long steps leave joints far out of range, and
    /// lifting alone would have the body hover.
    fn swing_up(&self, drawn: &mut [Affine3A], floor: f32) {
        for (index, link) in self.links.iter().enumerate() {
            let Some(parent) = link.parent else { continue };
            let pivot = Vec3::from(drawn[parent].translation);
            let (way, length) = (Vec3::from(drawn[index].translation) - pivot).normalize_and_length();
            let rise = ((floor - pivot.y) / length - MAX_LIFT).min(0.0);
            if way.y < rise {
                let raised = way.with_y(0.0).normalize_or(Vec3::X) * (1.0 - rise * rise).sqrt() + Vec3::Y * rise;
                let swing = rotation_about(pivot, Quat::from_rotation_arc(way, raised));
                let is_below = |body: usize| successors(Some(body), |&it| self.links[it].parent).any(|it| it == parent);
                (parent..drawn.len()).filter(|&body| is_below(body)).for_each(|body| drawn[body] = swing * drawn[body]);
            }
        }
    }
}

fn shown_range(link: &Link) -> AngleRange {
    link.limits.widened(if link.is_hand { WRIST_MARGIN } else { MARGIN })
}

/// Between two transforms of one bone, with the second's scale.
fn mix(from: Affine3A, to: Affine3A, fraction: f32) -> Affine3A {
    if fraction <= 0.0 || fraction >= 1.0 {
        return if fraction <= 0.0 { from } else { to };
    }
    let back = (rotation_of(from) * rotation_of(to).inverse()).slerp(Quat::IDENTITY, fraction);
    Affine3A {
        matrix3: Mat3A::from_quat(back) * to.matrix3,
        translation: from.translation.lerp(to.translation, fraction),
    }
}
