//! Describes a posed piece to the ragdoll planner. A graft has no bodies of its own: its flesh goes to
//! the bones that lead it.

use setpiece_dismember::{Link, rotation_of};

use crate::dismember::piece::Piece;

pub struct Links {
    pub links: Vec<Link>,
    /// Each link's bone.
    pub bones: Vec<usize>,
    /// For each bone of the rig, the link that it moves with.
    pub of_bone: Vec<usize>,
}

impl Links {
    /// `has_own_body` is `None` if the rig has no bodies of its own.
    pub fn new(piece: &Piece, has_own_body: Option<impl Fn(usize) -> bool>) -> Self {
        let (anatomy, region, root) = (&piece.anatomy, &piece.region, piece.root_bone());
        let is_grafted = |bone: usize| piece.mounts.iter().any(|mount| anatomy.is_in_limb(bone, mount.stump.bone));
        let (mut links, mut bones, mut of_bone) = (Vec::new(), Vec::new(), vec![0; anatomy.bones.len()]);
        let others = anatomy.order.iter().copied().filter(|&bone| !anatomy.is_in_limb(root, bone));
        for bone in [root].into_iter().chain(others) {
            let parent = anatomy.bones[bone].parent.map_or(0, |parent| of_bone[parent]);
            let is_present = region.has_bone(bone, anatomy);
            if bone != root && (anatomy.bones[bone].is_helper || !(is_present || is_grafted(bone))) {
                of_bone[bone] = parent;
                continue;
            }
            let to_world = piece.model_to_world(bone);
            let start =
                region.root().filter(|_| bone == root).map_or(anatomy.bones[bone].joint, |root| root.rim.center);
            let length =
                anatomy.bones[bone].length * if is_grafted(bone) { 1.0 } else { region.share_of(bone, anatomy) };
            of_bone[bone] = links.len();
            bones.push(bone);
            links.push(Link {
                parent: (bone != root).then_some(parent),
                joint: to_world.transform_point3(start),
                span: to_world.transform_vector3(anatomy.bones[bone].axis * length),
                turn: rotation_of(to_world),
                starts_body: has_own_body.as_ref().filter(|_| is_present).map(|has_own_body| has_own_body(bone)),
                ..Link::default()
            });
        }
        for (path, part) in piece.all() {
            for garment in part.outfit.garments() {
                for (bind, cloud) in garment.mesh.flesh() {
                    let (bone, to_bone) = garment.binding.0[bind];
                    links[of_bone[piece.leader(&path, bone)]].flesh.extend(cloud.points_in(part.pose[bone] * to_bone));
                }
            }
        }
        Self { links, bones, of_bone }
    }
}
