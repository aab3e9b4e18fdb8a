use crate::{Anatomy, CutFace};

/// One of the two ends that a graft joins: the limb's, or the host's stump.
#[derive(Clone, Copy)]
pub struct GraftEnd<'a> {
    /// The anatomy of its rig.
    pub anatomy: &'a Anatomy,
    /// The cut face that it ends in.
    pub face: &'a CutFace,
}

impl GraftEnd<'_> {
    /// The bone that was cut.
    pub(super) fn bone(self) -> usize {
        self.face.cut.location.bone
    }

    /// How far from the cut the farthest point is of the limb that it freed.
    pub(super) fn reach(self) -> f32 {
        let points = self.anatomy.limb(self.bone()).flat_map(|bone| self.anatomy.bones[bone].flesh.points());
        points.map(|point| point.distance(self.face.rim.center)).fold(0.0, f32::max)
    }

    /// Whether that limb lies in the body's plane of symmetry, as a head or a tail does.
    pub(super) fn is_on_midline(self) -> bool {
        let (bones, left) = (&self.anatomy.bones, self.anatomy.plan.left());
        let (bone, trunk) = (&bones[self.bone()], &bones[self.anatomy.trunk()]);
        (bone.joint - trunk.joint).dot(left).abs() < 0.1 * self.reach() && bone.axis.dot(left).abs() < 0.3
    }
}
