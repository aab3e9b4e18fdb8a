//! What a body is made of: which shells are flesh, and where its bones run in them.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mesh::{Shell, Tissue};
use crate::rays::intersect_triangle;
use crate::{Anatomy, BoundMesh, JointKind, segment_intersects_aabb};

/// How many rays are cast from each bone, and how many of them a shell has to be the first round.
const RAYS: usize = 8;
const MIN_RAYS: usize = 3;
/// How far a spine lies from the middle of the trunk toward the back, at least.
const SPINE_DEPTH: f32 = 0.55;

/// Worked out once for each rig.
#[derive(Debug, Default)]
pub(crate) struct Tissues {
    /// The innermost shells round the bones. The others are clothes, hair and the like.
    flesh: FxHashSet<Shell>,
    /// One for each bone of the rig that has flesh.
    bones: Vec<Option<BoneTissue>>,
}

#[derive(Clone, Copy, Debug)]
struct BoneTissue {
    /// A point of the bone, and one in the middle of its flesh.
    on_bone: Vec3,
    middle: Vec3,
    /// Zero for the skull, which is round.
    axis: Vec3,
    radius: f32,
    part: f32,
}

impl Tissues {
    pub fn new(anatomy: &Anatomy, bound_meshes: &[BoundMesh]) -> Self {
        let bones = (0..anatomy.bones.len()).map(|bone| BoneTissue::new(anatomy, anatomy.owner(bone))).collect();
        Self { flesh: innermost_shells(anatomy, bound_meshes), bones }
    }

    pub fn is_flesh(&self, shell: Shell) -> bool {
        self.flesh.contains(&shell)
    }

    /// The tissue at a point of the skin in model space, which bones move with these weights.
    pub fn at(&self, point: Vec3, weights: impl Iterator<Item = (usize, f32)>) -> Tissue {
        let (mut tissue, mut total) = (Tissue::default(), 0.0);
        for (bone, weight) in weights.filter_map(|(bone, weight)| Some((self.bones[bone]?, weight))) {
            let across = |offset: Vec3| offset - bone.axis * offset.dot(bone.axis);
            tissue.from_bone += across(point - bone.on_bone) * weight / bone.radius;
            tissue.from_middle += across(point - bone.middle).normalize_or_zero() * weight;
            tissue.part += bone.part * weight;
            total += weight;
        }
        let from_bone = if total > 0.0 { tissue.from_bone / total } else { Vec3::X };
        Tissue { from_bone, from_middle: tissue.from_middle.normalize_or_zero(), part: tissue.part / total.max(1e-6) }
    }
}

impl BoneTissue {
    fn new(anatomy: &Anatomy, bone: usize) -> Option<Self> {
        let plan = &anatomy.plan;
        let head = plan.head.filter(|&head| anatomy.is_in_limb(bone, head));
        let is_trunk = !plan.legs.is_empty() && (plan.spine.contains(&bone) || bone == anatomy.trunk());
        let own = Some(&anatomy.bones[head.unwrap_or(bone)]).filter(|own| own.hull.volume > 0.0)?;
        let reach =
            |direction: Vec3| own.flesh.points().map(|it| (it - own.hull.center).dot(direction)).fold(0.0, f32::max);
        let middle = own.hull.center;
        if head.is_some() {
            return Some(Self {
                on_bone: middle,
                middle,
                axis: Vec3::ZERO,
                radius: own.hull.volume.cbrt(),
                part: -1.0,
            });
        }
        if is_trunk {
            // Rigs put the spine anywhere, and the hips may point any way.
            let (axis, back) = if plan.is_upright { (plan.up(), -plan.forward()) } else { (plan.forward(), plan.up()) };
            let depth = (own.joint - middle).dot(back).clamp(SPINE_DEPTH * reach(back), 0.7 * reach(back));
            let radius = 0.8 * reach(back).max(0.5 * reach(plan.left()));
            return Some(Self { on_bone: middle + back * depth, middle, axis, radius, part: 1.0 });
        }
        let radius = (own.hull.volume / (PI * (reach(own.axis) + reach(-own.axis)))).sqrt();
        radius.is_normal().then_some(Self { on_bone: own.joint, middle, axis: own.axis, radius, part: 0.0 })
    }
}

/// Casts rays from the middle of each bone's flesh, and notes the shell that each leaves first.
fn innermost_shells(anatomy: &Anatomy, bound_meshes: &[BoundMesh]) -> FxHashSet<Shell> {
    let plan = &anatomy.plan;
    let body = bound_meshes
        .iter()
        .filter(|it| it.mesh.cap().format().weights > 0 || !anatomy.carries_props(it.binding.bone(0)));
    let body: Vec<_> = body.map(|bound| (bound.mesh, bound.binding.matrices(&anatomy.rig.rest))).collect();
    let mut meshlets = Vec::new();
    for (mesh, matrices) in &body {
        for surface in &mesh.surfaces {
            meshlets.extend(surface.meshlets().iter().map(|it| (it.skinned_bounds(matrices), it, surface, matrices)));
        }
    }
    let first_left = |from: Vec3, span: Vec3| {
        let mut first = (1.0, None);
        for (bounds, meshlet, surface, matrices) in &meshlets {
            if !segment_intersects_aabb(from, from + span * first.0, *bounds) {
                continue;
            }
            let handedness = matrices[meshlet.weight_ranges[0].bind].matrix3.determinant();
            for [a, b, c] in meshlet.triangles.iter().map(|it| it.map(|vertex| surface.skinned(vertex, matrices))) {
                if let Some((fraction, _)) = intersect_triangle(from, span, [a, b, c])
                    && fraction < first.0
                    && (c - a).cross(b - a).dot(span) * handedness > 0.0
                {
                    first = (fraction, Some(meshlet.shell));
                }
            }
        }
        first.1
    };
    let mut flesh = FxHashSet::default();
    for (index, bone) in anatomy.bones.iter().enumerate().filter(|(_, bone)| bone.hull.volume > 0.0) {
        // Hair and capes have bones too.
        let is_on_head = plan.head.is_some_and(|head| head != index && anatomy.is_in_limb(index, head));
        if is_on_head || (!plan.legs.is_empty() && !bone.is_root && plan.joints[index].kind == JointKind::Flexible) {
            continue;
        }
        let span = bone.axis.any_orthonormal_vector() * bone.flesh.center_and_size().1.length();
        let turned = |ray: usize| Quat::from_axis_angle(bone.axis, TAU * ray as f32 / RAYS as f32) * span;
        let mut counts: FxHashMap<Shell, usize> = FxHashMap::default();
        (0..RAYS)
            .filter_map(|ray| first_left(bone.hull.center, turned(ray)))
            .for_each(|it| *counts.entry(it).or_default() += 1);
        flesh.extend(counts.into_iter().filter(|&(_, count)| count >= MIN_RAYS).map(|(shell, _)| shell));
    }
    flesh
}
