//! Describes a posed piece to the ragdoll planner.

use super::{Piece, PieceView};
use crate::RagdollBone;

/// The bones of a piece that a ragdoll is planned from. A graft has none: its flesh goes to the bones that drive it.
pub(super) struct RagdollBones {
    /// The input of [`RagdollPlan::new`](crate::RagdollPlan::new).
    pub list: Vec<RagdollBone>,
    /// For each of those, its index in the rig.
    pub rig_bones: Vec<usize>,
    /// For each bone of the rig, the index of the one in the list that it moves with.
    pub of_rig_bone: Vec<usize>,
}

impl RagdollBones {
    /// `has_authored_body` says which bones have a body, if the rig comes with its own.
    pub fn new<V: PieceView>(piece: &Piece<V>, has_authored_body: Option<impl Fn(usize) -> bool>) -> Self {
        let (anatomy, region, root) = (piece.anatomy(), &piece.region, piece.root_bone());
        let mut list = Vec::new();
        let mut rig_bones = Vec::new();
        let mut of_rig_bone = vec![0; anatomy.bones.len()];
        let others = anatomy.order.iter().copied().filter(|&bone| !anatomy.is_in_limb(root, bone));
        for bone in [root].into_iter().chain(others) {
            let parent = anatomy.bones[bone].parent.map_or(0, |parent| of_rig_bone[parent]);
            let is_present = region.has_bone(bone, anatomy);
            if bone != root && (anatomy.bones[bone].is_helper || !(is_present || piece.is_grafted(bone))) {
                of_rig_bone[bone] = parent;
                continue;
            }
            let to_world = piece.model_to_world(bone);
            let start = match region.root() {
                Some(face) if bone == root => face.rim.center,
                _ => anatomy.bones[bone].joint,
            };
            let fraction = if piece.is_grafted(bone) { 1.0 } else { region.fraction_of(bone, anatomy) };
            of_rig_bone[bone] = list.len();
            rig_bones.push(bone);
            list.push(RagdollBone {
                parent: (bone != root).then_some(parent),
                joint: to_world.transform_point3(start),
                span: to_world.transform_vector3(anatomy.bones[bone].axis * (anatomy.bones[bone].length * fraction)),
                kind: anatomy.plan.joints[bone].kind,
                starts_body: has_authored_body.as_ref().and_then(|has_body| is_present.then(|| has_body(bone))),
                ..RagdollBone::default()
            });
        }
        for (path, part) in piece.all() {
            for mesh in part.view.meshes().shown() {
                for (bind, kdop) in mesh.current.flesh() {
                    let (bone, to_bone) = mesh.binding.0[bind];
                    let points = kdop.transformed_points(part.pose[bone] * to_bone);
                    let driver = &mut list[of_rig_bone[piece.driver(&path, bone)]];
                    if mesh.prop.is_some() { &mut driver.props } else { &mut driver.flesh }.extend(points);
                }
            }
        }
        for (prop, place) in piece.view.grafted_props() {
            for (bind, kdop) in prop.mesh.flesh() {
                let (bone, to_bone) = prop.binding.0[bind];
                list[of_rig_bone[bone]].props.extend(kdop.transformed_points(place * to_bone));
            }
        }
        Self { list, rig_bones, of_rig_bone }
    }
}
