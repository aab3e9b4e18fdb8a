//! Finds the cut for each joint.
//!
//! The *weight line* is where a limb has half of the weight. It is often ragged, and may run over the jaw or down the
//! flank, so the cut is the plane nearby that has the shortest rim. Shells that only lie beside it stay in one piece.

use std::f32::consts::{FRAC_1_SQRT_2, PI};
use std::iter::successors;
use std::sync::Arc;

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::joint_cuts::{JointCut, JointCuts};
use super::layer::Layer;
use super::section::{Search, Section};
use super::survey::{RestMesh, ShellSurvey, Survey};
use crate::mesh::Shell;
use crate::{Anatomy, BonePoint, BoundMesh, Cut, CutSide, SkinnedPlane};

/// How far from a joint its plane may lie, in radii of the limb.
const MAX_DISTANCE: f32 = 1.5;

impl JointCuts {
    pub fn new(anatomy: &Anatomy, bound_meshes: &[BoundMesh]) -> Self {
        let skins = bound_meshes.iter().filter(|bound| bound.mesh.cap().format().weights > 0);
        let skins: Vec<RestMesh> = skins.map(|&bound| RestMesh::new(bound, &anatomy.rig.rest)).collect();
        let can_be_cut = |bone: usize| {
            let bone = &anatomy.bones[bone];
            bone.carries_flesh && !bone.is_root && !bone.is_helper
        };
        Self((0..anatomy.bones.len()).map(|bone| can_be_cut(bone).then(|| find(anatomy, &skins, bone))?).collect())
    }
}

impl Cut {
    /// The cut that a player expects at a point. At or near a joint it takes the shortest way through the skin, as
    /// through a neck below the jaw. Elsewhere it is square to the bone.
    pub fn natural(location: BonePoint, anatomy: &Anatomy) -> Self {
        match anatomy.joint_cuts.at(location.bone).filter(|joint| location.along <= joint.along.max(0.0)) {
            Some(joint) => Self::at_joint(location.bone, joint.plane, &joint.crossed),
            None => Self::square(location),
        }
    }

    fn at_joint(bone: usize, plane: Vec4, crossed: &[usize]) -> Self {
        let plane = SkinnedPlane { planes: vec![(bone, plane)], crossed: crossed.to_vec(), spared: Vec::new() };
        Self { location: BonePoint { bone, along: 0.0 }, skinned_plane: Some(Arc::new(plane)) }
    }
}

fn find(anatomy: &Anatomy, skins: &[RestMesh], bone: usize) -> Option<JointCut> {
    let (own, plan) = (&anatomy.bones[bone], &anatomy.plan);
    let parent = &anatomy.bones[own.parent?];
    let (is_head, is_in_line) = (plan.head == Some(bone), continues_parent(anatomy, bone));
    let (inward, back) = (own.joint - parent.joint).normalize_and_length();
    let axis = match inward.dot(own.axis) {
        _ if !is_in_line || !back.is_normal() => own.axis,
        cosine if is_head || cosine < FRAC_1_SQRT_2 => inward,
        _ => (own.axis + inward).normalize(),
    };

    let survey = Survey::new(anatomy, skins, bone, axis);
    let is_loose =
        !is_in_line && anatomy.main_child(bone).is_none() && !survey.shells.values().any(ShellSurvey::has_line);
    if is_loose {
        // It is a thing of its own, such as an eye.
        return None;
    }
    let round = survey.shells.values().filter(|shell| shell.has_round_line());
    let by_line = round.map(ShellSurvey::line_radius).reduce(f32::max);
    let flesh = anatomy.limb(bone).map(|bone| &anatomy.bones[bone]).find(|bone| bone.hull.volume > 0.0);
    let radius = by_line.or(flesh.map(|it| (it.hull.volume / (PI * it.length)).sqrt())).filter(|it| it.is_normal())?;
    let has_hair = by_line.is_some() && (is_head || plan.neck.contains(&bone));
    let side_of = |shell: Shell| survey.shells[&shell].whole_side(radius, has_hair);

    let crossed = crossed_bones(anatomy, bone, radius);
    let layers = survey.layers(&Cut::at_joint(bone, Vec4::W, &crossed), &crossed, side_of);
    let mut shells: FxHashMap<_, _> = layers.iter().map(|layer| (layer.shell, layer.whole_side)).collect();
    // What surrounds the bone may have to be cut after all, unless it is hair or a collar.
    let is_sheath = |layer: &Layer| {
        let is_hair = has_hair && survey.shells[&layer.shell].has_line();
        !is_hair && layer.surrounds(axis) && (layer.whole_side == Some(CutSide::Limb) || layer.is_solid(axis))
    };
    let layers: Vec<_> = layers.iter().filter(|layer| layer.whole_side.is_none() || is_sheath(layer)).collect();

    let Section { normal, offset, is_ring, parted } = match search(anatomy, &survey, &layers, radius) {
        Some(section) => section,
        // Nothing has to be cut, but a flap that the weights would tear stays in one piece.
        None if survey.shells.values().any(ShellSurvey::has_line) && shells.values().all(Option::is_some) => {
            Section { normal: axis, offset: 0.0, is_ring: false, parted: Vec::new() }
        }
        None => return None,
    };
    let missed = layers.iter().filter(|layer| is_ring && !layer.is_parted_by(normal, offset * normal.dot(axis)));
    shells.extend(missed.map(|layer| layer.shell).chain(parted).map(|shell| (shell, None)));
    let plane = normal.extend(-normal.dot(own.joint + axis * offset));
    Some(JointCut { plane, crossed, along: offset / own.length, shells, is_ring })
}

fn search(anatomy: &Anatomy, survey: &Survey, layers: &[&Layer], radius: f32) -> Option<Section> {
    let (bone, plan) = (survey.bone, &anatomy.plan);
    let own = &anatomy.bones[bone];
    let within = |distance: f32| distance.min(MAX_DISTANCE * radius);
    let back = own.joint.distance(anatomy.bones[own.parent?].joint);
    let onward = within(if plan.neck.contains(&bone) { 0.9 } else { 0.4 } * own.length);
    let usual = Search {
        axis: survey.axis,
        side: plan.left(),
        range: [-within(0.3 * back), onward],
        distance_costs: [0.25 / radius; 2],
        slant_cost: 0.4,
        loss_cost: 1.0,
        inner_cost: 0.1,
        limb_area: survey.limb_area,
    };
    if plan.head == Some(bone) {
        // A neck is cut wherever it is narrowest, short of the skull.
        let (range, distance_costs) = ([-within(0.8 * back), onward], [0.03 / radius, 0.4 / radius]);
        return Search { range, distance_costs, slant_cost: 0.03, loss_cost: 0.0, inner_cost: 1.0, ..usual }
            .shortest(layers);
    }
    if continues_parent(anatomy, bone) {
        return usual.shortest(layers);
    }
    // A limb that was modelled apart is cut where it comes out of the body.
    let distance_costs = [0.5 / radius; 2];
    let is_apart = !survey.shells.values().any(ShellSurvey::has_round_line);
    let depth = is_apart.then(|| survey.depth_in_body(0.4 * own.length)).flatten();
    let outside = depth.map(|depth| depth + 0.2 * radius).and_then(|start| {
        Search { range: [start, onward.max(start + 0.3 * radius)], distance_costs, ..usual }.shortest(layers)
    });
    outside.or_else(|| Search { range: [0.0, onward], distance_costs, slant_cost: 0.1, ..usual }.shortest(layers))
}

/// Whether the bone goes on where its parent ends, as a shin or a neck does, and is no side branch as a thigh is.
fn continues_parent(anatomy: &Anatomy, bone: usize) -> bool {
    let plan = &anatomy.plan;
    let is_limb_root = plan.arms.iter().chain(&plan.legs).any(|limb| limb.root == bone);
    (!is_limb_root && is_only_child(anatomy, bone))
        || plan.head == Some(bone)
        || plan.neck.contains(&bone)
        || plan.spine.contains(&bone)
}

fn is_only_child(anatomy: &Anatomy, bone: usize) -> bool {
    anatomy.bones[bone].parent.is_some_and(|parent| anatomy.fleshed_children(parent).count() == 1)
}

/// The bones in line with a joint whose flesh a plane near it may part.
fn crossed_bones(anatomy: &Anatomy, bone: usize, radius: f32) -> Vec<usize> {
    let is_crossed = |other: usize| {
        anatomy.bones[other].joint.distance(anatomy.bones[bone].joint) < MAX_DISTANCE * radius
            && (continues_parent(anatomy, other) || is_only_child(anatomy, other))
    };
    let up = |&below: &usize| anatomy.bones[below].parent.filter(|_| is_crossed(below));
    let down = |&above: &usize| anatomy.fleshed_children(above).find(|&child| is_crossed(child));
    successors(Some(bone), up).chain(successors(down(&bone), down)).collect()
}
