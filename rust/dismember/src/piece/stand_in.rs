//! Where the bones that a host has lost are, now that a graft is in their place.

use glam::{Affine3A, Vec3};

use super::{BoneAddress, Piece, PieceView};
use crate::{BonePoint, rotation_of};

/// How a graft has moved one of its host's bones.
struct Displacement {
    /// A rigid transform in world space.
    transform: Affine3A,
    /// Whether the graft has such a part. A head on a shoulder has no hand.
    is_matched: bool,
}

impl<V: PieceView> Piece<V> {
    /// A bone's transform in world space. That of a bone which a graft has replaced keeps its own axes and scale,
    /// and lies at the graft's joint. `None` if the bone is gone.
    pub fn bone_transform(&self, address: &BoneAddress) -> Option<Affine3A> {
        let piece = self.at(&address.path);
        let start = piece.region.start_of(piece.anatomy().owner(address.bone));
        Some(self.displacement(address, start.along)?.transform * piece.pose[address.bone])
    }

    /// As [`Self::bone_transform`], for one of its own bones that carries something at a point that a graft has
    /// replaced. `None` unless the graft has that part of the body.
    pub fn grafted_transform(&self, bone: usize, point: BonePoint) -> Option<Affine3A> {
        let displacement = self.displacement(&BoneAddress { path: Vec::new(), bone }, point.along)?;
        displacement.is_matched.then(|| displacement.transform * self.pose[bone])
    }

    /// The bone of it or of a graft that lies nearest to a point in world space, after its distance.
    pub fn nearest_bone(&self, point: Vec3) -> Option<(f32, BoneAddress)> {
        let mut bones = Vec::new();
        for (path, piece) in self.all() {
            let anatomy = piece.anatomy();
            for bone in (0..piece.pose.len()).filter(|&bone| piece.region.has_bone(bone, anatomy)) {
                let distance = point.distance(piece.pose[bone].translation.into());
                bones.extend(
                    anatomy.bones[bone].has_flesh().then(|| (distance, BoneAddress { path: path.clone(), bone })),
                );
            }
        }
        bones.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn displacement(&self, address: &BoneAddress, along: f32) -> Option<Displacement> {
        let piece = self.at(&address.path);
        let anatomy = piece.anatomy();
        let owner = anatomy.owner(address.bone);
        if piece.region.contains(BonePoint { bone: owner, along }, anatomy) {
            return Some(Displacement { transform: Affine3A::IDENTITY, is_matched: true });
        }
        let (bone, substitute) = anatomy
            .lineage(owner)
            .find_map(|bone| Some((bone, self.substitute(&BoneAddress { bone, path: address.path.clone() }, 1.0)?)))?;
        let attached = &piece.grafts[*substitute.path.last()?];
        let inner = self.displacement(&substitute, attached.piece.region.start_of(substitute.bone).along)?;

        let mut limbs = anatomy.plan.arms.iter().chain(&anatomy.plan.legs);
        let skipped = anatomy.lineage(owner).take_while(|&below| below != bone);
        let lacks_it = limbs.any(|limb| skipped.clone().any(|it| [limb.hinge, limb.end].contains(&Some(it))));
        let to_world = rotation_of(piece.model_to_world(bone));
        let rotation = rotation_of(inner.transform) * to_world * attached.graft.offset.rotation() * to_world.inverse();
        let joint = inner.transform.transform_point3(attached.piece.pose[substitute.bone].translation.into());
        let (from, to) = match piece.region.stump_over(attached.stump, anatomy) {
            _ if lacks_it => (piece.pose[address.bone].translation.into(), joint),
            // The host still has the joint of a bone that is cut part way down.
            Some(face) if attached.stump.bone == bone && attached.stump.along > 0.0 => {
                let shift = attached.graft.offset.transform().translation.into();
                let center = piece.face_position(face);
                (center, center + piece.model_to_world(bone).transform_vector3(shift))
            }
            _ => (piece.pose[bone].translation.into(), joint),
        };
        let transform = Affine3A::from_rotation_translation(rotation, to - rotation * from);
        Some(Displacement { transform, is_matched: inner.is_matched && !lacks_it })
    }
}
