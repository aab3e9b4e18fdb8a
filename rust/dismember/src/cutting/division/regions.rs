//! Says which bones a piece of a division has, as the faces that cuts of single bones would leave.

use glam::Vec4;

use super::groups::Lump;
use super::planes::{crossing, side_of};
use crate::{Anatomy, BonePoint, Cut, CutFace, CutSide, Region, Rim};

/// A piece has a bone that does not run through it if it has this fraction of that bone's flesh.
const MIN_SHARE: f32 = 0.25;
/// A plane crosses a bone, and does not run along it, if its normal has this cosine with it.
const MIN_COSINE: f32 = 0.25;
/// No face lies nearer to the end of a bone.
const MIN_END_DISTANCE: f32 = 0.02;

/// What one piece has of one bone.
#[derive(Clone, Copy, Default)]
pub(super) struct Holding {
    /// Its fraction of the flesh that was cut.
    pub share: f32,
    /// Whether the bone runs through it, on each side of the plane.
    pub cores: [bool; 2],
}

/// For each piece, what it has of each bone. `pieces` has each group's.
pub(super) fn holdings(groups: &[Lump], pieces: &[usize], count: usize, anatomy: &Anatomy) -> Vec<Vec<Holding>> {
    let mut holdings = vec![vec![Holding::default(); anatomy.bones.len()]; count];
    let mut cells = vec![Vec::new(); anatomy.bones.len()];
    for (group, &piece) in groups.iter().zip(pieces) {
        group.cores.iter().for_each(|&bone| holdings[piece][bone].cores[group.side] = true);
        group.cells.iter().filter(|cell| !cell.is_prop).for_each(|cell| cells[cell.bone].push((piece, &cell.points)));
    }
    for (bone, cells) in cells.iter().enumerate() {
        let is_shared = cells.iter().any(|cell| cell.0 != cells[0].0);
        let volumes: Vec<f32> =
            cells.iter().map(|it| if is_shared { it.1.hull().volume.max(1e-30) } else { 1.0 }).collect();
        for (cell, volume) in cells.iter().zip(&volumes) {
            holdings[cell.0][bone].share += volume / volumes.iter().sum::<f32>();
        }
    }
    holdings
}

/// One piece of a region that has been divided.
pub(super) struct Portion<'a> {
    pub anatomy: &'a Anatomy,
    pub before: &'a Region,
    pub planes: &'a [Vec4],
    pub holdings: &'a [Holding],
    /// Whether each bone had anything to cut.
    pub had_flesh: &'a [bool],
    /// The bone of its largest cell.
    pub main_bone: usize,
}

impl Portion<'_> {
    /// Its region, with the earlier steps only. `rim_at` gives the rim of a new face.
    pub fn region(&self, mut rim_at: impl FnMut(BonePoint, CutSide) -> Rim) -> Region {
        let (anatomy, bones, before) = (self.anatomy, &self.anatomy.bones, self.before);
        let present = self.present_bones();
        let top = anatomy.lineage(present[0]).find(|&top| present.iter().all(|&bone| anatomy.is_in_limb(bone, top)));
        let top = top.filter(|&top| !bones[top].is_root && top != anatomy.trunk());
        let mut is_needed = vec![false; bones.len()];
        let ancestors = present.iter().flat_map(|&bone| anatomy.lineage(bone));
        ancestors
            .filter(|&bone| top.is_none_or(|top| anatomy.is_in_limb(bone, top)))
            .for_each(|it| is_needed[it] = true);
        let branches =
            |bone: usize| bones[bone].children.iter().filter(|&&it| is_needed[it]).map(|&it| bones[it].branch_at);

        let mut region = before.clone();
        let mut add_face = |region: &mut Region, location: BonePoint, side: CutSide| {
            region.faces.push(CutFace { cut: Cut::square(location), side, rim: rim_at(location, side) });
        };
        if let Some(bone) = top {
            let own_start = if present.contains(&bone) { self.span(bone)[0] } else { 1.0 - MIN_END_DISTANCE };
            let start = BonePoint { bone, along: branches(bone).fold(own_start, f32::min) };
            let is_new = before
                .root()
                .is_none_or(|root| root.cut.location.bone != bone || root.cut.location.along < start.along);
            if is_new && before.contains(start, anatomy) {
                region.faces.retain(|face| {
                    face.side == CutSide::Body && Cut::square(start).detaches(face.cut.location, anatomy)
                });
                add_face(&mut region, start, CutSide::Limb);
            }
        }
        for &bone in anatomy.order.iter().filter(|&&bone| !bones[bone].is_root && !bones[bone].is_helper) {
            let along = match is_needed[bone] {
                true => Some(self.span(bone)[1]).filter(|&end| end < 1.0 && branches(bone).all(|branch| branch < end)),
                false if bones[bone].parent.map_or(top.is_none(), |parent| is_needed[parent]) => {
                    anatomy.limb(bone).any(|below| self.had_flesh[below]).then_some(0.0)
                }
                false => None,
            };
            let location = along
                .map(|along| BonePoint { bone, along })
                .filter(|&it| it != region.start_of(bone) || !is_needed[bone]);
            if let Some(location) = location.filter(|&it| region.contains(it, anatomy)) {
                add_face(&mut region, location, CutSide::Body);
            }
        }
        region.set_volumes(&self.volumes(&region), anatomy);
        region
    }

    /// At least one.
    fn present_bones(&self) -> Vec<usize> {
        let (anatomy, before) = (self.anatomy, self.before);
        let is_present = |&bone: &usize| {
            let Holding { share, cores } = self.holdings[bone];
            (share >= MIN_SHARE || (share > 0.0 && cores.contains(&true))) && before.has_bone(bone, anatomy)
        };
        let present: Vec<usize> = (0..anatomy.bones.len()).filter(is_present).collect();
        let nearest = || anatomy.lineage(self.main_bone).find(|&bone| before.has_bone(bone, anatomy));
        if present.is_empty() { vec![nearest().unwrap_or_else(|| before.root_bone(anatomy))] } else { present }
    }

    /// The part of a bone's length that it has.
    fn span(&self, bone: usize) -> [f32; 2] {
        let (own, plane, cores) = (&self.anatomy.bones[bone], self.planes[bone], self.holdings[bone].cores);
        let is_across = plane.truncate().normalize_or_zero().dot(own.axis).abs() > MIN_COSINE;
        let along = crossing(self.anatomy, self.planes, bone).filter(|_| is_across && cores[0] != cores[1]);
        match along.map(|along| along.clamp(MIN_END_DISTANCE, 1.0 - MIN_END_DISTANCE)) {
            Some(along) if cores[side_of(plane, own.joint)] => [0.0, along],
            Some(along) => [along, 1.0],
            None => [0.0, 1.0],
        }
    }

    /// The volume that each of its bones moves. Flesh of a bone that it lacks goes to the nearest that it has.
    fn volumes(&self, region: &Region) -> Vec<f32> {
        let anatomy = self.anatomy;
        let can_carry = |&bone: &usize| anatomy.bones[bone].hull.volume * region.fraction_of(bone, anatomy) > 0.0;
        let first = anatomy.order.iter().copied().find(can_carry);
        let mut volumes = vec![0.0; anatomy.bones.len()];
        for (bone, holding) in self.holdings.iter().enumerate().filter(|(_, holding)| holding.share > 0.0) {
            if let Some(carrier) = anatomy.lineage(bone).find(can_carry).or(first) {
                volumes[carrier] += holding.share * self.before.volume_of(bone, anatomy);
            }
        }
        volumes
    }
}
