use crate::{Anatomy, BonePoint, Cut, CutSide, Rim, Step};

/// A cut that a piece has been through, and the side of it that the piece is.
#[derive(Clone, Debug)]
pub struct CutFace {
    /// The cut.
    pub cut: Cut,
    /// The side that the piece is on.
    pub side: CutSide,
    /// Where it went through the skin.
    pub rim: Rim,
}

impl CutFace {
    /// The unit vector out of the flesh, in model space.
    pub fn outward(&self) -> glam::Vec3 {
        if self.side == CutSide::Body { self.rim.normal } else { -self.rim.normal }
    }
}

/// Which part of a character a piece is. Its meshes are the whole ones, cut by each step in turn, and its faces say
/// which bones it has.
///
/// A face that a later one took away stays listed if either is slanted, since the two may cross.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// Where its bones end, in the order of the cuts.
    pub faces: Vec<CutFace>,
    /// The cuts that made it, in order.
    pub steps: Vec<Step>,
    /// For each bone, its volume over that of the length that is left. Empty until a plane has divided it.
    shares: Vec<f32>,
}

impl Region {
    /// Whether no cut has been made in it.
    pub fn is_whole(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether nothing is left of it.
    pub fn is_empty(&self) -> bool {
        self.steps.last() == Some(&Step::Vanish)
    }

    /// Whether a plane has gone through all of it. Its meshes may then reach past its faces.
    pub fn is_divided(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Divide(..)))
    }

    /// The region that is left when all of a piece has come off.
    pub fn nothing() -> Self {
        Self { steps: vec![Step::Vanish], ..Self::default() }
    }

    /// The volume of what it has of a bone's flesh, in model space.
    pub fn volume_of(&self, bone: usize, anatomy: &Anatomy) -> f32 {
        anatomy.bones[bone].hull.volume * self.fraction_of(bone, anatomy) * self.shares.get(bone).unwrap_or(&1.0)
    }

    /// Sets what [`Self::volume_of`] gives for each bone.
    pub(super) fn set_volumes(&mut self, volumes: &[f32], anatomy: &Anatomy) {
        self.shares.clear();
        let share = |bone: usize| Some(volumes[bone] / self.volume_of(bone, anatomy)).filter(|it| it.is_finite());
        self.shares = (0..volumes.len()).map(|bone| share(bone).unwrap_or(1.0)).collect();
    }

    /// The cut that freed it; `None` for the piece that has the hips.
    pub fn root(&self) -> Option<&CutFace> {
        self.faces.iter().rfind(|face| face.side == CutSide::Limb)
    }

    /// The cuts that took something from it, and that it still ends in.
    pub fn stumps(&self, anatomy: &Anatomy) -> impl Iterator<Item = &CutFace> {
        let is_open = move |(index, face): &(usize, &CutFace)| {
            let took_it =
                |later: &CutFace| later.side == CutSide::Body && later.cut.detaches(face.cut.location, anatomy);
            face.side == CutSide::Body && !self.faces[index + 1..].iter().any(took_it)
        };
        self.faces.iter().enumerate().filter(is_open).map(|(_, face)| face)
    }

    /// The bone at the cut that freed it; with no such cut, the one that it all hangs from.
    pub fn root_bone(&self, anatomy: &Anatomy) -> usize {
        self.root().map_or_else(|| anatomy.trunk(), |root| root.cut.location.bone)
    }

    /// Where this piece's part of `bone` begins: at its joint, unless the cut that freed it went through that bone.
    pub fn start_of(&self, bone: usize) -> BonePoint {
        self.root()
            .map(|root| root.cut.location)
            .filter(|root| root.bone == bone)
            .unwrap_or(BonePoint { bone, along: 0.0 })
    }

    /// Whether the point is still on this piece, and so can be cut.
    pub fn contains(&self, location: BonePoint, anatomy: &Anatomy) -> bool {
        self.root().is_none_or(|root| root.cut.detaches(location, anatomy)) && !self.has_lost(location, anatomy)
    }

    /// Whether a cut has taken the point off this piece.
    pub fn has_lost(&self, location: BonePoint, anatomy: &Anatomy) -> bool {
        self.is_empty()
            || self.faces.iter().any(|face| face.side == CutSide::Body && face.cut.detaches(location, anatomy))
    }

    /// Whether any of the bone is on this piece.
    pub fn has_bone(&self, bone: usize, anatomy: &Anatomy) -> bool {
        self.contains(self.start_of(anatomy.owner(bone)), anatomy)
    }

    /// How much of the bone's length is on this piece.
    pub fn fraction_of(&self, bone: usize, anatomy: &Anatomy) -> f32 {
        let ends = self.faces.iter().filter(|face| face.side == CutSide::Body && face.cut.location.bone == bone);
        let end = ends.map(|face| face.cut.location.along).fold(1.0, f32::min);
        if self.has_bone(bone, anatomy) { end - self.start_of(bone).along } else { 0.0 }
    }

    /// The stump whose cut took the point away.
    pub fn stump_over(&self, location: BonePoint, anatomy: &Anatomy) -> Option<&CutFace> {
        self.stumps(anatomy).find(|stump| stump.cut.detaches(location, anatomy))
    }

    /// Adds a cut, and returns the region that this frees.
    pub fn split(&mut self, cut: &Cut, [stump, end]: [Rim; 2], anatomy: &Anatomy) -> Self {
        let may_cross = |face: &CutFace| face.cut.skinned_plane.is_some() || cut.skinned_plane.is_some();
        let leaves = |face: &CutFace| face.side == CutSide::Body && cut.detaches(face.cut.location, anatomy);
        let shapes_limb = |face: &&CutFace| leaves(face) || (face.side == CutSide::Limb && may_cross(face));
        let faces = self.faces.iter().filter(shapes_limb).cloned().collect();
        let mut limb = Self { faces, steps: self.steps.clone(), shares: self.shares.clone() };
        self.faces.retain(|face| !leaves(face) || may_cross(face));
        self.faces.push(CutFace { cut: cut.clone(), side: CutSide::Body, rim: stump });
        limb.faces.push(CutFace { cut: cut.clone(), side: CutSide::Limb, rim: end });
        for (region, side) in [(&mut *self, CutSide::Body), (&mut limb, CutSide::Limb)] {
            region.steps.push(Step::Sever(cut.clone(), side));
            // What a plane makes depends on all that it meets, so no step before one can be left out.
            if !region.is_divided() {
                region.steps = region.faces.iter().map(|face| Step::Sever(face.cut.clone(), face.side)).collect();
            }
        }
        limb
    }

    /// The steps of the region that it makes with a `limb` that was cut off it at `stump`, with the cuts made in either
    /// since. `None` if the limb is not the other side of that face.
    pub fn healed(&self, limb: &Self, stump: &CutFace, anatomy: &Anatomy) -> Option<Vec<Step>> {
        let took = |cut: &Cut, step: &Step| matches!(step, Step::Sever(other, CutSide::Body) if cut.detaches(other.location, anatomy));
        let is_own = |step: &Step| !matches!(step, Step::Sever(_, CutSide::Body));
        let last = limb.steps.iter().rposition(is_own)?;
        match &limb.steps[last] {
            Step::Sever(cut, _)
                if *cut == stump.cut && self.steps.contains(&Step::Sever(cut.clone(), CutSide::Body)) =>
            {
                let (own, limbs) =
                    (self.steps.iter().filter(|it| !took(cut, it)), limb.steps.iter().filter(|it| took(cut, it)));
                Some(own.chain(limbs).cloned().collect())
            }
            Step::Divide(cut, others) => {
                let [end, socket] =
                    [limb.root().unwrap_or(stump), stump].map(|it| anatomy.position_of(it.cut.location));
                if end.distance(socket) > 0.25 * anatomy.bones[stump.cut.location.bone].length {
                    return None;
                }
                let mut steps = self.steps.clone();
                let index = steps.iter().position(|step| matches!(step, Step::Divide(own, _) if own == cut))?;
                if let Step::Divide(_, kept) = &mut steps[index] {
                    kept.iter_mut().zip(others).for_each(|(own, other)| *own |= other);
                    if !kept.contains(&false) {
                        steps.remove(index);
                    }
                }
                steps.extend_from_slice(&limb.steps[last + 1..]);
                Some(steps)
            }
            _ => None,
        }
    }
}
