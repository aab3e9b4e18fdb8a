//! Quick bounds of a posed piece, for a ray among many.

use glam::{Affine3A, Vec3, Vec3A};

use super::{Piece, PieceView};

/// An animation may stretch a body by this factor.
const STRETCH: f32 = 1.2;

/// The box of what each bone of a piece moves, in that bone's space. It holds until the piece's meshes change.
pub struct Extents {
    /// Each bone with the middle and the half size of its box.
    boxes: Vec<(usize, Vec3A, Vec3A)>,
    /// The bone that the piece hangs from.
    pub root: usize,
    /// In that bone's space: the distance from its joint within which all stays, however the joints bend.
    pub reach: f32,
}

impl Extents {
    /// Those of all its meshes, shown or hidden.
    pub fn new<V: PieceView>(piece: &Piece<V>) -> Self {
        let (anatomy, root) = (piece.anatomy(), piece.root_bone());
        let mut bounds = vec![[Vec3A::MAX, Vec3A::MIN]; anatomy.bones.len()];
        for mesh in piece.view.meshes().list {
            for meshlet in mesh.current.meshlets() {
                for &(bone, to_bone) in meshlet.weight_ranges.iter().map(|range| &mesh.binding.0[range.bind]) {
                    bounds[bone] = merged(bounds[bone], to_bone, meshlet.center.into(), meshlet.half_size.into());
                }
            }
        }
        let used = bounds.into_iter().enumerate().filter(|(_, [min, max])| min.x <= max.x);
        let boxes: Vec<_> = used.map(|(bone, [min, max])| (bone, min.midpoint(max), (max - min) / 2.0)).collect();
        let reach = |&(bone, center, half_size): &(usize, Vec3A, Vec3A)| {
            let chain = anatomy.lineage(bone).take_while(|&above| above != root).chain([root]);
            let joints = chain.map(|bone| anatomy.bones[bone].joint);
            let to_joint: f32 = joints.clone().zip(joints.skip(1)).map(|(below, above)| below.distance(above)).sum();
            to_joint + (center.abs() + half_size).length() * crate::scale_of(anatomy.rig.rest[bone])
        };
        let reach = boxes.iter().map(reach).fold(0.0, f32::max) * STRETCH / crate::scale_of(anatomy.rig.rest[root]);
        Self { boxes, root, reach: if piece.grafts.is_empty() { reach } else { f32::INFINITY } }
    }

    /// The corners of a box round the piece as it is posed. It is endless for one that has grafts.
    pub fn posed<V>(&self, piece: &Piece<V>) -> [Vec3A; 2] {
        if !piece.grafts.is_empty() {
            return [Vec3A::splat(-1e18), Vec3A::splat(1e18)];
        }
        let add = |bounds, &(bone, center, half_size): &(usize, Vec3A, Vec3A)| {
            merged(bounds, piece.pose[bone], center, half_size)
        };
        self.boxes.iter().fold([Vec3A::MAX, Vec3A::MIN], add)
    }
}

fn merged([min, max]: [Vec3A; 2], transform: Affine3A, center: Vec3A, half_size: Vec3A) -> [Vec3A; 2] {
    let (center, half_size) = (transform.transform_point3a(center), transform.matrix3.abs() * half_size);
    [min.min(center - half_size), max.max(center + half_size)]
}

impl<V: PieceView> Piece<V> {
    /// The middle of its flesh in world space, and the volume of that.
    pub fn center_and_volume(&self) -> (Vec3, f32) {
        let (volumes, root) = (self.volumes(), self.root_bone());
        let center = |bone: usize| self.model_to_world(bone).transform_point3(self.anatomy().bones[bone].hull.center);
        let moment: Vec3 =
            volumes.iter().enumerate().filter(|it| *it.1 > 0.0).map(|(bone, volume)| center(bone) * volume).sum();
        let volume: f32 = volumes.iter().sum();
        (if volume > 0.0 { moment / volume } else { self.pose[root].translation.into() }, volume)
    }
}
