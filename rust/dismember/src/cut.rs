use glam::Vec3;

use crate::Anatomy;

/// Where a limb is parted: at `bone`'s joint if `along` is 0, at its far end if 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub bone: usize,
    pub along: f32,
}

impl Cut {
    /// Whether the place `other` leaves with the limb that this cut frees.
    pub fn takes(&self, other: Self, anatomy: &Anatomy) -> bool {
        if other.bone == self.bone { other.along >= self.along } else { anatomy.is_in_limb(other.bone, self.bone) }
    }
}

/// The ring where a cut goes through the skin, in model space.
#[derive(Clone, Copy, Debug)]
pub struct Rim {
    pub center: Vec3,
    /// `None` if the cut passes between separate parts, and so through no skin.
    pub radius: Option<f32>,
}

impl Rim {
    /// `edges` are those of [`crate::Carving::rim`].
    pub fn new(edges: &[[Vec3; 2]], cut: Cut, anatomy: &Anatomy) -> Self {
        let weighted = || edges.iter().map(|[a, b]| (a.midpoint(*b), a.distance(*b)));
        let perimeter: f32 = weighted().map(|(_, length)| length).sum();
        if perimeter <= 0.0 {
            return Self { center: anatomy.point_along(cut.bone, cut.along), radius: None };
        }
        let center = weighted().map(|(middle, length)| middle * length).sum::<Vec3>() / perimeter;
        let radius = weighted().map(|(middle, length)| middle.distance(center) * length).sum::<f32>() / perimeter;
        Self { center, radius: Some(radius) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Wound {
    pub cut: Cut,
    pub rim: Rim,
}

/// Which part of a character a piece is. Its meshes follow from this alone.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// The cut that freed it; `None` for the character itself.
    pub root: Option<Wound>,
    /// The cuts that took something from it. None lies beyond another.
    pub stumps: Vec<Wound>,
}

impl Region {
    /// The bone at the cut that freed it; for a character, its first bone.
    pub fn root_bone(&self) -> usize {
        self.root.map_or(0, |root| root.cut.bone)
    }

    /// How far down `bone` this piece begins: 0 unless the cut that freed it went through that bone.
    pub fn start_of(&self, bone: usize) -> f32 {
        self.root.filter(|root| root.cut.bone == bone).map_or(0.0, |root| root.cut.along)
    }

    /// Whether the place is still on this piece, and so can be cut.
    pub fn holds(&self, place: Cut, anatomy: &Anatomy) -> bool {
        self.root.is_none_or(|root| root.cut.takes(place, anatomy)) && self.stump_over(place, anatomy).is_none()
    }

    /// Whether any of the bone is on this piece.
    pub fn has_bone(&self, bone: usize, anatomy: &Anatomy) -> bool {
        self.holds(Cut { bone, along: self.start_of(bone) }, anatomy)
    }

    /// The stump whose cut took the place away.
    pub fn stump_over(&self, place: Cut, anatomy: &Anatomy) -> Option<&Wound> {
        self.stumps.iter().find(|stump| stump.cut.takes(place, anatomy))
    }

    /// Makes the wound, and returns the region that it frees.
    pub fn split(&mut self, wound: Wound, anatomy: &Anatomy) -> Self {
        let stumps = self.stumps.extract_if(.., |stump| wound.cut.takes(stump.cut, anatomy)).collect();
        self.stumps.push(wound);
        Self { root: Some(wound), stumps }
    }

    /// Takes back a region that [`Self::split`] returned, with the cuts made in it since.
    pub fn heal(&mut self, limb: &Self) {
        self.stumps.retain(|stump| Some(stump.cut) != limb.root.map(|root| root.cut));
        self.stumps.extend(&limb.stumps);
    }
}
