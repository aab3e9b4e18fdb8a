//! Groups a piece's bones into a few rigid bodies, and works out their shapes and joints.

use std::iter::successors;

use glam::{Affine3A, Quat, Vec3};

use crate::{ConvexPart, JointKind, Kdop, MassProperties};

/// A part shorter than this fraction of the piece gets no body of its own.
const MIN_PART_FRACTION: f32 = 0.14;
/// That length is kept between these fractions of the whole character.
const MIN_PART_RANGE: [f32; 2] = [0.04, 0.075];
/// As a fraction of that length.
const MIN_THICKNESS: f32 = 0.16;
/// Joint solvers jitter between bodies of very unlike mass.
const MIN_MASS_RATIO: f32 = 0.25;
const MAX_PARTS: usize = 32;
/// A thin body that rotates as easily as it should makes joint solvers jitter, so no moment of inertia is a smaller
/// fraction of the greatest.
const MIN_MOMENT_RATIO: f32 = 0.6;
/// Parts that start deeper in each other than this fraction of that length pass through each other.
const MAX_OVERLAP: f32 = 0.12;

/// One posed bone, in world space.
#[derive(Clone, Default)]
pub struct RagdollBone {
    /// The index of an earlier bone; `None` only for the first.
    pub parent: Option<usize>,
    /// The point that it rotates about.
    pub joint: Vec3,
    /// From the joint to the bone's end.
    pub span: Vec3,
    /// The vertices that it moves most.
    pub flesh: Kdop,
    /// Those of the props that it holds or wears.
    pub props: Kdop,
    /// Whether it starts a body, if the rig says so itself.
    pub starts_body: Option<bool>,
    /// What its joint is.
    pub kind: JointKind,
}

/// One rigid body of a ragdoll, with the joint to its parent.
pub struct RagdollPart {
    /// The index of its first bone.
    pub bone: usize,
    /// The part that it is joined to; `None` only for the first.
    pub parent: Option<usize>,
    /// From its own space to the world's. Its origin is at the joint, with x along the bone.
    pub transform: Affine3A,
    /// Its shape, in its own space.
    pub hull: ConvexPart,
    /// Its fraction of the piece's mass.
    pub fraction: f32,
    /// Earlier parts that it touches from the start, and so must pass through.
    pub overlaps: Vec<usize>,
}

/// The rigid bodies and joints for a posed piece.
pub struct RagdollPlan {
    /// Its bodies, each after its parent.
    pub parts: Vec<RagdollPart>,
    /// For each bone, the part that carries it.
    pub carriers: Vec<usize>,
}

/// The bones of one body.
#[derive(Default)]
struct Group {
    bone: usize,
    parent: Option<usize>,
    flesh: Vec<Vec3>,
    props: Vec<Vec3>,
}

impl RagdollBone {
    fn points(&self) -> impl Iterator<Item = Vec3> {
        self.flesh.points().chain(self.props.points())
    }
}

impl RagdollPlan {
    /// Plans a ragdoll. `character_size` is that of the whole character that the bones are from.
    pub fn new(bones: &[RagdollBone], character_size: f32) -> Self {
        let whole: Kdop = bones.iter().flat_map(RagdollBone::points).collect();
        let [min, max] = MIN_PART_RANGE.map(|fraction| fraction * character_size.max(1e-2));
        let shortest = (MIN_PART_FRACTION * whole.center_and_size().1.length()).max(min).min(max);
        let (groups, carriers) = group(bones, shortest);

        let mut parts: Vec<RagdollPart> =
            groups.iter().map(|group| RagdollPart::new(group, bones, MIN_THICKNESS * shortest)).collect();
        let corners =
            |part: &RagdollPart| part.hull.corners.iter().map(|&it| part.transform.transform_point3(it)).collect();
        let corners: Vec<Vec<Vec3>> = parts.iter().map(corners).collect();
        let kdops: Vec<Kdop> = corners.iter().map(|corners| corners.iter().copied().collect()).collect();
        for index in 0..parts.len() {
            let parent = parts[index].parent;
            let touches = |&other: &usize| {
                // Parts that are joined to the same one would jam as those joints bend.
                let is_near = parent.is_some_and(|it| parts[it].parent == Some(other) || parts[other].parent == parent);
                let is_deep = |a: usize, b: usize| {
                    let to_part = parts[a].transform.inverse();
                    let seen: Kdop = corners[b].iter().map(|&corner| to_part.transform_point3(corner)).collect();
                    seen.intersects_loosened(-MAX_OVERLAP * shortest, &parts[a].hull.corners.iter().copied().collect())
                };
                parent == Some(other)
                    || kdops[index].intersects_loosened(0.1 * shortest, &kdops[other])
                        && (is_near || is_deep(index, other) && is_deep(other, index))
            };
            parts[index].overlaps = (0..index).filter(touches).collect();
        }
        balance_masses(&mut parts);
        Self { parts, carriers }
    }

    /// The distance from the first part's origin within which it all stays, however its joints bend.
    pub fn reach(&self) -> f32 {
        let stretched = |part: &RagdollPart| {
            let chain = successors(Some(part), |below| Some(&self.parts[below.parent?]));
            let joints = chain.map(|each| each.transform.translation);
            let to_joint: f32 = joints.clone().zip(joints.skip(1)).map(|(below, above)| below.distance(above)).sum();
            to_joint + part.hull.corners.iter().map(|corner| corner.length()).fold(0.0, f32::max)
        };
        self.parts.iter().map(stretched).fold(0.0, f32::max)
    }
}

fn group(bones: &[RagdollBone], shortest: f32) -> (Vec<Group>, Vec<usize>) {
    let farthest = |from: Vec3, points: &mut dyn Iterator<Item = Vec3>| {
        points.map(|point| point.distance(from)).fold(0.0, f32::max)
    };
    let mut reach = vec![0.0_f32; bones.len()];
    for (index, bone) in bones.iter().enumerate().filter(|(_, bone)| bone.points().next().is_some()) {
        for above in successors(Some(index), |&index| bones[index].parent) {
            reach[above] = reach[above].max(farthest(bones[above].joint, &mut bone.points()));
        }
    }
    let forks = |parent: usize| {
        (0..bones.len()).filter(|&other| bones[other].parent == Some(parent) && reach[other] >= shortest).count() > 1
    };

    let (mut groups, mut carriers): (Vec<Group>, Vec<usize>) = (Vec::new(), Vec::new());
    for (index, bone) in bones.iter().enumerate() {
        let starts_body = |parent: usize| {
            let group = &groups[carriers[parent]];
            let run = bones[group.bone].joint.distance(bone.joint);
            // A collarbone or a neck belongs to the chest, but a tail of short bones has to bend somewhere.
            let length = bone.span.length();
            let outdoes = |next: &RagdollBone| next.parent != Some(index) || length >= 0.9 * next.span.length();
            let is_short_leg = forks(parent) && length >= 0.5 * shortest && bones.iter().all(outdoes);
            let is_long = length >= shortest || is_short_leg || (!forks(parent) && run >= 1.3 * shortest);
            let has_room = forks(parent) || (run >= 0.6 * shortest && !group.flesh.is_empty());
            let is_needed = match bone.kind {
                JointKind::Fixed => false,
                JointKind::Tail | JointKind::Flexible => reach[index] >= shortest && is_long && has_room,
                // A stub that a cut has left on either side of a joint gets no body.
                _ => {
                    reach[index] >= 0.5 * shortest && (group.parent.is_some() || forks(parent) || run >= 0.3 * shortest)
                }
            };
            bone.starts_body.unwrap_or(is_needed && groups.len() < MAX_PARTS)
        };
        let carrier = bone.parent.filter(|&parent| !starts_body(parent)).map(|parent| carriers[parent]);
        let carrier = carrier.unwrap_or_else(|| {
            groups.push(Group { bone: index, parent: bone.parent.map(|parent| carriers[parent]), ..Group::default() });
            groups.len() - 1
        });
        groups[carrier].flesh.extend(bone.flesh.points());
        groups[carrier].props.extend(bone.props.points());
        carriers.push(carrier);
    }
    (groups, carriers)
}

/// Divides the mass by volume, but leaves no body much lighter than one that it is joined to.
fn balance_masses(parts: &mut [RagdollPart]) {
    let count = parts.len();
    for index in (0..count).rev().chain(0..count) {
        if let Some(parent) = parts[index].parent {
            let lightest = MIN_MASS_RATIO * parts[index].fraction.max(parts[parent].fraction);
            for each in [index, parent] {
                parts[each].fraction = parts[each].fraction.max(lightest);
            }
        }
    }
    let total: f32 = parts.iter().map(|part| part.fraction).sum();
    parts.iter_mut().for_each(|part| part.fraction /= total);
}

impl RagdollPart {
    /// The mass properties of a body for it that weighs `mass`.
    pub fn mass_properties(&self, mass: f32) -> MassProperties {
        let covariance = self.hull.covariance;
        let squares = Vec3::new(covariance.x_axis.x, covariance.y_axis.y, covariance.z_axis.z);
        let moments = mass * (squares.element_sum() - squares);
        let inertia = moments.max(Vec3::splat((MIN_MOMENT_RATIO * moments.max_element()).max(1e-6)));
        MassProperties { mass, center: self.hull.center, inertia }
    }

    fn new(group: &Group, bones: &[RagdollBone], thickness: f32) -> Self {
        let bone = &bones[group.bone];
        let axis = bone.span.normalize_or(Vec3::X);
        let transform = Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::X, axis), bone.joint);
        let to_part = transform.inverse();
        let [mut kdop, props]: [Kdop; 2] =
            [&group.flesh, &group.props].map(|all| all.iter().map(|&point| to_part.transform_point3(point)).collect());
        // The air between a hand and the tip of its sword is in the shape, but weighs nothing.
        let solid = (!props.is_empty()).then(|| kdop.hull().volume + props.hull().volume);
        kdop.merge(&props);
        let center = if kdop.is_empty() { Vec3::X * bone.span.length() / 2.0 } else { kdop.center_and_size().0 };
        kdop.extend(Vec3::AXES.iter().flat_map(|&axis| [center + axis * thickness, center - axis * thickness]));
        let mut corners: Vec<Vec3> = Vec::new();
        for point in kdop.points() {
            if corners.iter().all(|known| known.distance(point) > 0.2 * thickness) {
                corners.push(point);
            }
        }
        let hull = ConvexPart::from_points(corners.into_iter(), center);
        let fraction = hull.volume.min(solid.unwrap_or(f32::MAX)).max(1e-20);
        Self { bone: group.bone, parent: group.parent, transform, hull, fraction, overlaps: Vec::new() }
    }
}
