use glam::Vec3;

use super::rings::Ring;
use crate::{Anatomy, Cut, Place, Side};

/// Where a cut goes through the skin, in model space.
#[derive(Clone, Copy, Debug)]
pub struct Rim {
    pub center: Vec3,
    /// Square to it, toward either side.
    pub normal: Vec3,
    /// `None` if the cut passes between closed parts, and so through no skin.
    pub radius: Option<f32>,
    /// How thick the piece is here, as a share of how it was modelled. It is 1 but on a slimmed graft.
    pub girth: f32,
}

impl Rim {
    /// Between closed parts a joint may lie anywhere, as in the middle of a head, so each side's
    /// centre is where its own flesh comes nearest to the other's.
    fn of_each_side(self, place: Place, anatomy: &Anatomy) -> [Self; 2] {
        let onto = |bone: Option<usize>, point: Vec3| match bone.map(|bone| &anatomy.bones[bone]) {
            Some(bone) => point.move_towards(bone.solid.center, bone.flesh.distance_to(point)),
            None => point,
        };
        if self.radius.is_some() || place.along > 0.0 {
            return [self; 2];
        }
        let has_flesh = |&bone: &usize| anatomy.bones[bone].has_flesh();
        let stump = onto(anatomy.lineage(place.bone).skip(1).find(has_flesh), self.center);
        [stump, onto(anatomy.limb(place.bone).find(has_flesh), stump)].map(|center| Self { center, ..self })
    }

    pub(super) fn of<'a>(rings: impl Iterator<Item = &'a Ring> + Clone) -> Option<Self> {
        let edges = || rings.clone().flat_map(Ring::edges).map(|[a, b]| (a.midpoint(b), a.distance(b)));
        let perimeter = Some(edges().map(|(_, length)| length).sum::<f32>()).filter(|sum| sum.is_normal())?;
        let center = edges().map(|(middle, length)| middle * length).sum::<Vec3>() / perimeter;
        let radius = edges().map(|(middle, length)| middle.distance(center) * length).sum::<f32>() / perimeter;
        let normal = rings.map(Ring::area).sum::<Vec3>().normalize_or(Vec3::Y);
        Some(Self { center, normal, radius: Some(radius), girth: 1.0 })
    }
}

/// A cut that a piece has been through, and the side of it that the piece is.
#[derive(Clone, Debug)]
pub struct Wound {
    pub cut: Cut,
    pub side: Side,
    pub rim: Rim,
}

/// Which part of a character a piece is. Its meshes are the whole ones, cut by each wound in turn.
///
/// A wound that a later one took away stays listed if either is slanted, since the two may cross.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub wounds: Vec<Wound>,
}

impl Region {
    /// The cut that freed it; `None` for the character itself.
    pub fn root(&self) -> Option<&Wound> {
        self.wounds.iter().rfind(|wound| wound.side == Side::Limb)
    }

    /// Notes that the end where it was freed has been given another shape.
    pub fn reshape_root(&mut self, rim: Rim) {
        self.wounds.iter_mut().rfind(|wound| wound.side == Side::Limb).into_iter().for_each(|root| root.rim = rim);
    }

    /// See [`Rim::girth`].
    pub fn girth(&self) -> f32 {
        self.root().map_or(1.0, |root| root.rim.girth)
    }

    /// The cuts that took something from it, and that it still ends in.
    pub fn stumps(&self, anatomy: &Anatomy) -> impl Iterator<Item = &Wound> {
        let is_open = move |(index, wound): &(usize, &Wound)| {
            let took_it = |later: &Wound| later.side == Side::Body && later.cut.takes(wound.cut.place, anatomy);
            wound.side == Side::Body && !self.wounds[index + 1..].iter().any(took_it)
        };
        self.wounds.iter().enumerate().filter(is_open).map(|(_, wound)| wound)
    }

    /// The bone at the cut that freed it; for a character, the one that it all hangs from.
    pub fn root_bone(&self, anatomy: &Anatomy) -> usize {
        self.root().map_or_else(|| anatomy.trunk(), |root| root.cut.place.bone)
    }

    /// Where this piece's share of `bone` begins: at its joint, unless the cut that freed it went through that bone.
    pub fn start_of(&self, bone: usize) -> Place {
        self.root().map(|root| root.cut.place).filter(|root| root.bone == bone).unwrap_or(Place { bone, along: 0.0 })
    }

    /// Whether the place is still on this piece, and so can be cut.
    pub fn holds(&self, place: Place, anatomy: &Anatomy) -> bool {
        self.root().is_none_or(|root| root.cut.takes(place, anatomy)) && !self.has_lost(place, anatomy)
    }

    pub fn has_lost(&self, place: Place, anatomy: &Anatomy) -> bool {
        self.wounds.iter().any(|wound| wound.side == Side::Body && wound.cut.takes(place, anatomy))
    }

    /// Whether any of the bone is on this piece.
    pub fn has_bone(&self, bone: usize, anatomy: &Anatomy) -> bool {
        self.holds(self.start_of(anatomy.owner(bone)), anatomy)
    }

    /// How much of the bone's length is on this piece.
    pub fn share_of(&self, bone: usize, anatomy: &Anatomy) -> f32 {
        let ends = self.wounds.iter().filter(|wound| wound.side == Side::Body && wound.cut.place.bone == bone);
        let end = ends.map(|wound| wound.cut.place.along).fold(1.0, f32::min);
        if self.has_bone(bone, anatomy) { end - self.start_of(bone).along } else { 0.0 }
    }

    /// The stump whose cut took the place away.
    pub fn stump_over(&self, place: Place, anatomy: &Anatomy) -> Option<&Wound> {
        self.stumps(anatomy).find(|stump| stump.cut.takes(place, anatomy))
    }

    /// Makes the wound, and returns the region that it frees.
    pub fn split(&mut self, cut: &Cut, rim: Rim, anatomy: &Anatomy) -> Self {
        let may_cross = |wound: &Wound| wound.cut.blade.is_some() || cut.blade.is_some();
        let leaves = |wound: &Wound| wound.side == Side::Body && cut.takes(wound.cut.place, anatomy);
        let shapes_limb = |wound: &&Wound| leaves(wound) || (wound.side == Side::Limb && may_cross(wound));
        let mut limb = Self { wounds: self.wounds.iter().filter(shapes_limb).cloned().collect() };
        self.wounds.retain(|wound| !leaves(wound) || may_cross(wound));
        let [stump, end] = Rim { girth: self.girth(), ..rim }.of_each_side(cut.place, anatomy);
        self.wounds.push(Wound { cut: cut.clone(), side: Side::Body, rim: stump });
        limb.wounds.push(Wound { cut: cut.clone(), side: Side::Limb, rim: end });
        limb
    }

    /// Takes back a region that [`Self::split`] returned, with the cuts made in it since.
    pub fn heal(&mut self, limb: &Self, anatomy: &Anatomy) {
        let Some(root) = limb.root() else { return };
        self.wounds.retain(|wound| wound.side == Side::Limb || !root.cut.takes(wound.cut.place, anatomy));
        self.wounds.extend(limb.wounds.iter().filter(|wound| wound.side == Side::Body).cloned());
        self.wounds.iter_mut().for_each(|wound| wound.rim.girth = 1.0);
    }
}
