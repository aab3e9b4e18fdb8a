use crate::{Anatomy, BonePoint, Cut, CutSide, Rim};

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

/// Which part of a character a piece is. Its meshes are the whole ones, cut by each face in turn.
///
/// A face that a later one took away stays listed if either is slanted, since the two may cross.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// Its cuts, in the order in which they were made.
    pub faces: Vec<CutFace>,
}

impl Region {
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
        self.faces.iter().any(|face| face.side == CutSide::Body && face.cut.detaches(location, anatomy))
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
        let mut limb = Self { faces: self.faces.iter().filter(shapes_limb).cloned().collect() };
        self.faces.retain(|face| !leaves(face) || may_cross(face));
        self.faces.push(CutFace { cut: cut.clone(), side: CutSide::Body, rim: stump });
        limb.faces.push(CutFace { cut: cut.clone(), side: CutSide::Limb, rim: end });
        limb
    }

    /// Takes back a region that [`Self::split`] returned, with the cuts made in it since.
    pub fn heal(&mut self, limb: &Self, anatomy: &Anatomy) {
        let Some(root) = limb.root() else { return };
        self.faces.retain(|face| face.side == CutSide::Limb || !root.cut.detaches(face.cut.location, anatomy));
        self.faces.extend(limb.faces.iter().filter(|face| face.side == CutSide::Body).cloned());
    }
}
