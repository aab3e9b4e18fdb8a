//! Joins islands into *groups*, each of which is one solid thing on one side of the cut.
//!
//! A model is many shells: eyes lie in a head, and a robot's parts do not even touch. So islands that the skeleton runs
//! through are joined as their bones are. The others are joined by touch.

use glam::{Vec3, Vec4};

use super::planes::{crossing, side_of};
use crate::mesh::Shell;
use crate::sets::DisjointSets;
use crate::{Anatomy, BonePoint, Kdop, Region};

/// The most groups. The smaller ones go with their neighbours.
pub const MAX_GROUPS: usize = 64;
/// An island is tested for touch against only so many of the largest.
const MAX_NEIGHBORS: usize = 384;
/// Islands touch if they are nearer than this fraction of the body's size.
const TOUCH: f32 = 0.002;

/// An island or a group, in model space.
#[derive(Clone, Default)]
pub(super) struct Lump {
    pub side: usize,
    /// For each bone, the vertices that it moves most.
    pub cells: Vec<Cell>,
    pub bounds: Kdop,
    /// Whether it reaches far enough from the plane to be a piece.
    pub is_thick: bool,
    /// The bones that run through it.
    pub cores: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub bone: usize,
    pub is_prop: bool,
    pub points: Kdop,
}

pub(super) struct Island {
    pub lump: Lump,
    pub shell: Shell,
    /// Whether the cut goes through it.
    pub is_cut: bool,
    /// One that the game hides holds nothing together.
    pub is_visible: bool,
}

/// Where two islands or groups met before the cut.
#[derive(Clone, Copy)]
pub(super) struct Section {
    pub ends: [usize; 2],
    /// Of its rim. It is 0 where the plane passes through a gap.
    pub length: f32,
    /// In the pose's space.
    pub center: Vec3,
}

impl Lump {
    pub fn add(&mut self, cell: &Cell) {
        self.bounds.merge(&cell.points);
        match self.cells.iter_mut().find(|own| (own.bone, own.is_prop) == (cell.bone, cell.is_prop)) {
            Some(own) => own.points.merge(&cell.points),
            None => self.cells.push(cell.clone()),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.cells.iter().for_each(|cell| self.add(cell));
        self.is_thick |= other.is_thick;
        self.cores.extend(&other.cores);
    }

    pub fn size(&self) -> f32 {
        self.bounds.center_and_size().1.length()
    }

    pub fn largest_cell(&self) -> Option<&Cell> {
        self.cells.iter().max_by(|a, b| f32::total_cmp(&a.size(), &b.size()))
    }

    /// The two cells that are nearest, and their gap, which is negative if they overlap.
    /// Bones of different limbs count as far apart, however they lie at rest.
    fn nearest<'a>(&'a self, other: &'a Self, anatomy: &Anatomy) -> Option<(f32, [&'a Cell; 2])> {
        let pairs = self.cells.iter().flat_map(|a| other.cells.iter().map(move |b| [a, b]));
        let gap = |[a, b]: [&Cell; 2]| {
            let is_in_line = anatomy.are_in_line(a.bone, b.bone);
            a.points.gap_to(&b.points) + if is_in_line { 0.0 } else { anatomy.size }
        };
        pairs.map(|pair| (gap(pair), pair)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn gap_to(&self, other: &Self, anatomy: &Anatomy) -> f32 {
        self.nearest(other, anatomy).map_or(f32::MAX, |(gap, _)| gap)
    }
}

impl Cell {
    fn size(&self) -> f32 {
        self.points.center_and_size().1.length()
    }
}

/// Joins the islands that one part of the skeleton runs through, and notes their cores.
pub(super) fn join_by_bones(
    islands: &mut [Island],
    sets: &mut DisjointSets,
    anatomy: &Anatomy,
    region: &Region,
    planes: &[Vec4],
) {
    let bones = &anatomy.bones;
    // A lone bone is no skeleton.
    let is_there = |bone: usize| bones.len() > 1 && bones[bone].carries_flesh && region.has_bone(bone, anatomy);
    let segment = |bone: usize, side: usize| {
        let (joint, end) = (bones[bone].joint, bones[bone].end());
        let middle = crossing(anatomy, planes, bone).map(|along| joint.lerp(end, along));
        let ends = if side_of(planes[bone], joint) == side {
            Some([joint, middle.unwrap_or(end)])
        } else {
            middle.map(|it| [it, end])
        };
        ends.filter(|_| is_there(bone))
    };
    let mut cores = DisjointSets::new(2 * bones.len());
    let mut is_held = vec![false; 2 * bones.len()];
    for Island { lump, is_cut, .. } in islands.iter_mut().filter(|island| island.is_visible) {
        let main = lump.largest_cell().map(|cell| cell.bone).filter(|_| !*is_cut);
        for cell in &lump.cells {
            let is_inside =
                |ends| main == Some(cell.bone) || cell.points.intersects_segment(ends, TOUCH * anatomy.size);
            if segment(cell.bone, lump.side).is_some_and(is_inside) {
                lump.cores.push(cell.bone);
                is_held[2 * cell.bone + lump.side] = true;
                cores.join(2 * lump.cores[0] + lump.side, 2 * cell.bone + lump.side);
            }
        }
    }
    for (bone, own) in bones.iter().enumerate().filter(|(_, own)| !own.is_helper) {
        let Some(parent) = own.parent else { continue };
        let (side, socket) = (side_of(planes[bone], own.joint), BonePoint { bone: parent, along: own.branch_at });
        let is_solid = |bone: usize| {
            let is_bare = !bones[bone].has_flesh() && (!bones[bone].is_root || bone == anatomy.trunk());
            is_held[2 * bone + side] || (is_bare && is_there(bone))
        };
        if is_solid(bone) && is_solid(parent) && side_of(planes[parent], anatomy.position_of(socket)) == side {
            cores.join(2 * bone + side, 2 * parent + side);
        }
    }
    let mut firsts = vec![None; is_held.len()];
    for (index, Island { lump, .. }) in islands.iter().enumerate() {
        if let Some(bone) = lump.cores.first() {
            sets.join(*firsts[cores.find(2 * bone + lump.side)].get_or_insert(index), index);
        }
    }
}

/// Joins the islands that no bone runs through to those that they touch, but to only one that has a bone.
pub(super) fn join_by_touch(islands: &[Island], sets: &mut DisjointSets, anatomy: &Anatomy) {
    let mut has_bone = vec![false; islands.len()];
    (0..islands.len()).filter(|&it| !islands[it].lump.cores.is_empty()).for_each(|it| has_bone[sets.find(it)] = true);
    let mut visible: Vec<usize> = (0..islands.len()).filter(|&it| islands[it].is_visible).collect();
    visible.sort_by(|&a, &b| islands[b].lump.size().total_cmp(&islands[a].lump.size()));
    let (reach, mut contacts) = (TOUCH * anatomy.size, Vec::new());
    for (rank, &a) in visible.iter().enumerate() {
        for &b in &visible[..rank.min(MAX_NEIGHBORS)] {
            let (own, other) = (&islands[a], &islands[b]);
            // Two parts of one shell do not touch, even if one lies in a hollow of the other.
            let are_parted = own.shell == other.shell && own.is_cut && other.is_cut;
            if own.lump.side == other.lump.side
                && !are_parted
                && !(has_bone[sets.find(a)] && has_bone[sets.find(b)])
                && own.lump.bounds.intersects_loosened(reach, &other.lump.bounds)
            {
                contacts.extend(Some((own.lump.gap_to(&other.lump, anatomy), a, b)).filter(|it| it.0 < reach));
            }
        }
    }
    contacts.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, a, b) in contacts {
        let boned = [a, b].map(|island| has_bone[sets.find(island)]);
        if boned != [true, true] {
            has_bone[sets.join(a, b)] = boned[0] || boned[1];
        }
    }
}

/// The groups, largest first, with what lies between them.
pub(super) struct Groups {
    pub list: Vec<Lump>,
    /// Each island's group.
    pub of_island: Vec<usize>,
    /// The longest between each two groups that met. Together they connect all groups.
    pub sections: Vec<Section>,
}

impl Groups {
    /// `sections` are between islands. `place` poses a point of model space that a bone moves.
    pub fn new(
        islands: &[Island],
        mut sets: DisjointSets,
        mut sections: Vec<Section>,
        anatomy: &Anatomy,
        place: impl Fn(usize, Vec3) -> Vec3,
    ) -> Self {
        sections.retain(|section| islands[section.ends[0]].is_visible);
        let lumps = gather(islands, &mut sets);
        let largest = &lumps[..lumps.len().min(MAX_GROUPS)];
        let nearest_of = |own: &Lump| {
            let cost = |other: &Lump| {
                own.gap_to(other, anatomy) + if own.side == other.side { 0.0 } else { 4.0 * anatomy.size }
            };
            largest.iter().map(|(set, other)| (cost(other), *set)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
        };
        let hidden = islands.iter().enumerate().filter(|(_, it)| !it.is_visible).map(|(index, it)| (index, &it.lump));
        for (set, lump) in lumps[largest.len()..].iter().map(|(set, lump)| (*set, lump)).chain(hidden) {
            nearest_of(lump).into_iter().for_each(|other| _ = sets.join(set, other));
        }

        // What hung on nothing before the cut stays with what is nearest, unless the plane passes between the two.
        let mut linked = sets.clone();
        sections.iter().for_each(|section| _ = linked.join(section.ends[0], section.ends[1]));
        for (set, _) in largest.iter().rev() {
            let labels: Vec<usize> = largest.iter().map(|it| linked.find(it.0)).collect();
            let own = linked.find(*set);
            let members =
                |is_in: bool| largest.iter().zip(&labels).filter(move |it| (*it.1 == own) == is_in).map(|it| it.0);
            let pairs = members(true).flat_map(|a| members(false).map(move |b| (a, b)));
            let pairs = pairs.filter_map(|(a, b)| Some((a.1.nearest(&b.1, anatomy)?, a, b)));
            let Some(((_, cells), a, b)) = pairs.min_by(|a, b| a.0.0.total_cmp(&b.0.0)) else { break };
            linked.join(a.0, b.0);
            if a.1.side == b.1.side {
                sets.join(a.0, b.0);
            } else {
                let [from, to] = cells.map(|cell| place(cell.bone, cell.points.center_and_size().0));
                sections.push(Section { ends: [a.0, b.0], length: 0.0, center: from.midpoint(to) });
            }
        }

        let (firsts, list): (Vec<usize>, Vec<Lump>) = gather(islands, &mut sets).into_iter().unzip();
        let group_of = |island: usize| firsts.iter().position(|&first| first == island).unwrap_or(0);
        let of_island: Vec<usize> = (0..islands.len()).map(|island| group_of(sets.find(island))).collect();
        for section in &mut sections {
            let [a, b] = section.ends.map(|island| of_island[island]);
            section.ends = [a.min(b), a.max(b)];
        }
        sections.sort_by(|a, b| a.ends.cmp(&b.ends).then(b.length.total_cmp(&a.length)));
        sections.dedup_by_key(|section| section.ends);
        Self { list, of_island, sections }
    }
}

/// The visible islands of each set as one lump, with the set's number, largest first.
fn gather(islands: &[Island], sets: &mut DisjointSets) -> Vec<(usize, Lump)> {
    let mut lumps: Vec<Option<Box<Lump>>> = vec![None; islands.len()];
    for (index, island) in islands.iter().enumerate().filter(|(_, island)| island.is_visible) {
        let blank = || Box::new(Lump { side: island.lump.side, ..Lump::default() });
        lumps[sets.find(index)].get_or_insert_with(blank).merge(&island.lump);
    }
    let mut lumps: Vec<(usize, Lump)> =
        lumps.into_iter().enumerate().filter_map(|(set, it)| Some((set, *it?))).collect();
    lumps.sort_by(|a, b| b.1.size().total_cmp(&a.1.size()));
    lumps
}
