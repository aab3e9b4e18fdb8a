//! Cuts all of a piece's meshes wherever a plane crosses them, and sorts the result into separate pieces.
//!
//! Every triangle on the plane is split. The connected parts of each side are its islands, and those that are one solid
//! thing form a group. A piece is one group, or several where the blade did not pass or a speck would be left.
//! All of that is worked out at rest, so any pose gives the same groups.

mod groups;
mod islands;
mod partition;
mod planes;
mod regions;

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashMap;

pub use groups::MAX_GROUPS;
use groups::{Cell, Groups, Island, Lump, Section};
use islands::Islands;
pub use partition::MAX_PIECES;
pub(crate) use planes::Placement;
pub use planes::PosedPlane;
use regions::Portion;

use super::cap::Cap;
use super::classifier::CutClassifier;
use super::rings::{self, RimEdge};
use super::splitter::OpenHalves;
use crate::sets::DisjointSets;
use crate::{Anatomy, Anchor, BonePoint, BoundMesh, Cut, CutFace, CutSide, Kdop, Region, Rim, SkinnedMesh};

/// How many of a piece's widest new caps count as its openings.
const MAX_OPENINGS: usize = 3;

/// One of the meshes that are divided together.
#[derive(Clone, Copy)]
pub struct DividedMesh<'a> {
    /// The mesh.
    pub bound: BoundMesh<'a>,
    /// Whether it is a thing, and no part of a body.
    pub is_prop: bool,
    /// Whether the game shows it.
    pub is_visible: bool,
}

/// Meshes that have been split along a plane, and not yet sorted into pieces.
pub struct Division<'a> {
    anatomy: &'a Anatomy,
    region: &'a Region,
    planes: Vec<Vec4>,
    meshes: Vec<SplitMesh<'a>>,
    /// Each with the islands on its two sides.
    caps: Vec<(Cap, [usize; 2])>,
    groups: Groups,
}

struct SplitMesh<'a> {
    source: DividedMesh<'a>,
    classifier: CutClassifier,
    halves: [SkinnedMesh; 2],
    islands: Islands,
    /// The number of its first island among those of all meshes.
    first: usize,
}

/// One piece of a [`Division`].
pub struct Fragment {
    /// What it has of each mesh. `None` if that is all of it.
    pub meshes: Vec<Option<SkinnedMesh>>,
    /// Its bones. The division is not yet among its steps.
    pub region: Region,
    /// Its widest new faces of flesh.
    pub openings: Vec<CutFace>,
}

impl<'a> Division<'a> {
    /// Splits the meshes of `region`. `pose`, in the plane's space, places the gaps that a blade may pass through. A part
    /// is thin if it reaches less than `min_depth` from the plane.
    pub fn new(
        sources: &[DividedMesh<'a>],
        (anatomy, region): (&'a Anatomy, &'a Region),
        plane: &PosedPlane,
        pose: Option<&[Affine3A]>,
        min_depth: f32,
    ) -> Self {
        let (planes, held_pose) = plane.resolve(anatomy);
        let (mut meshes, mut islands, mut sections, mut rings) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &source in sources {
            let classifier = CutClassifier::everywhere(&planes, anatomy, source.bound, Some(&held_pose));
            let OpenHalves { halves, rims: [rim, _], .. } = OpenHalves::new(source.bound.mesh, &classifier);
            let found = Islands::new(&halves, source.bound.mesh.surfaces.iter().all(|it| it.added.count() == 0));
            let mut mesh = SplitMesh { source, classifier, halves, islands: found, first: islands.len() };
            islands.extend(mesh.describe_islands(anatomy, min_depth));
            sections.extend(mesh.sections(&rim));
            rings.push(rings::join(&rim));
            meshes.push(mesh);
        }
        sections.iter().flat_map(|section: &Section| section.ends).for_each(|island| islands[island].is_cut = true);

        let mut sets = DisjointSets::new(islands.len());
        let mut caps = Vec::new();
        for cap in
            Cap::for_rings(rings, |mesh, ring| !sources[mesh].is_prop && anatomy.tissues.is_flesh(ring.0[0].shell))
        {
            let mesh = &mut meshes[cap.mesh];
            let points = cap.rings.iter().flat_map(|ring| &ring.0);
            let mut ends =
                points.filter_map(|point| Some(mesh.islands.at_rim(point.shape[0])?.map(|it| mesh.first + it)));
            let Some(first) = ends.next() else { continue };
            ends.for_each(|other| (0..2).for_each(|side| _ = sets.join(first[side], other[side])));
            caps.push((cap, first));
        }
        groups::join_by_bones(&mut islands, &mut sets, anatomy, region, &planes);
        groups::join_by_touch(&islands, &mut sets, anatomy);
        let place = |bone: usize, point: Vec3| {
            pose.map_or(point, |it| anatomy.skinning_matrix(it, bone).transform_point3(point))
        };
        let groups = Groups::new(&islands, sets, sections, anatomy, place);
        Self { anatomy, region, planes, meshes, caps, groups }
    }

    /// What each group is known by when the cut is replayed.
    pub fn anchors(&self) -> Vec<Anchor> {
        self.groups.list.iter().map(Lump::anchor).collect()
    }

    /// Each group's piece, from 0 for the largest. A section is cut if its middle, in the plane's space, `is_swept`.
    /// A piece that would be thin, or less than `min_size` across, stays on its neighbour.
    pub fn partition(&self, min_size: f32, is_swept: impl Fn(Vec3) -> bool) -> Vec<usize> {
        self.groups.pieces(min_size, is_swept)
    }

    /// The middle of the section that lies nearest to a point. A long section counts as nearer by its radius.
    pub fn nearest_section(&self, point: Vec3) -> Option<Vec3> {
        let distance = |section: &&Section| section.center.distance(point) - section.length / std::f32::consts::TAU;
        self.groups.sections.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|section| section.center)
    }

    /// For each group, the index of the anchor that stands for it.
    pub fn match_anchors(&self, anchors: &[Anchor]) -> Vec<usize> {
        self.groups.match_anchors(anchors)
    }

    /// The groups that are not thin.
    pub fn thick_groups(&self) -> impl Iterator<Item = usize> {
        (0..self.groups.list.len()).filter(|&group| self.groups.list[group].is_thick)
    }

    /// The group whose flesh lies nearest to a point of a bone, in model space.
    pub fn group_at(&self, bone: usize, point: Vec3) -> Option<usize> {
        let anatomy = self.anatomy;
        let distance = |cell: &Cell| {
            let is_in_line = anatomy.are_in_line(bone, cell.bone);
            cell.points.distance_to(point) + if is_in_line && !cell.is_prop { 0.0 } else { anatomy.size }
        };
        let cells =
            self.groups.list.iter().enumerate().flat_map(|(group, it)| it.cells.iter().map(move |cell| (group, cell)));
        cells.map(|(group, cell)| (distance(cell), group)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, group)| group)
    }

    /// Makes the first `count` pieces. `pieces` has each group's.
    pub fn assemble(&mut self, pieces: &[usize], count: usize) -> Vec<Fragment> {
        let anatomy = self.anatomy;
        let all = pieces.iter().map(|piece| piece + 1).fold(count, usize::max);
        let holdings = regions::holdings(&self.groups.list, pieces, all, anatomy);
        let had_flesh: Vec<bool> =
            (0..anatomy.bones.len()).map(|bone| holdings.iter().any(|it| it[bone].share > 0.0)).collect();
        let of_island: Vec<usize> =
            self.groups.of_island.iter().map(|&group| pieces.get(group).copied().unwrap_or(0)).collect();
        let mut fragments = Vec::new();
        for (piece, holdings) in holdings.iter().enumerate().take(count) {
            let mut meshes: Vec<_> =
                self.meshes.iter_mut().map(|mesh| mesh.part(|island| of_island[island] == piece)).collect();
            let mut closed = Vec::new();
            for (cap, ends) in &self.caps {
                let ([below, above], mesh) = (ends.map(|island| of_island[island] == piece), &self.meshes[cap.mesh]);
                if let Some(surface) =
                    meshes[cap.mesh].as_mut().filter(|_| below != above).and_then(|it| it.surfaces.last_mut())
                {
                    cap.close(surface, above, (mesh.source.bound, &mesh.classifier), anatomy);
                    closed.extend((cap.is_flesh && mesh.source.is_visible).then_some((cap, above)));
                }
            }
            let own = self.groups.list.iter().zip(pieces).find(|it| *it.1 == piece);
            let main_bone = own.and_then(|(group, _)| group.largest_cell()).map_or(0, |cell| cell.bone);
            let portion = Portion {
                anatomy,
                before: self.region,
                planes: &self.planes,
                holdings,
                had_flesh: &had_flesh,
                main_bone,
            };
            let region = portion.region(|location, side| self.rim_at(&closed, location, side));
            let openings = closed.iter().take(MAX_OPENINGS).filter_map(|&it| self.opening(it, &region)).collect();
            fragments.push(Fragment { meshes, region, openings });
        }
        fragments
    }

    /// With its normal pointing out of the flesh.
    fn rim_of(&self, (cap, is_reversed): (&Cap, bool)) -> Option<Rim> {
        let mesh = &self.meshes[cap.mesh];
        let rim = Rim::of(&cap.rings[0], mesh.source.bound.binding, &mesh.classifier.at_rest)?;
        Some(if is_reversed { rim.reversed() } else { rim })
    }

    /// The widest of the closed rings that go round a point of a bone.
    fn rim_at(&self, closed: &[(&Cap, bool)], location: BonePoint, side: CutSide) -> Rim {
        let (point, bone) = (self.anatomy.position_of(location), &self.anatomy.bones[location.bone]);
        let width = bone.flesh.center_and_size().1.length();
        let is_round =
            |(cap, _): &&(&Cap, bool)| cap.radius() < width && cap.center().distance(point) < 1.2 * cap.radius();
        match closed.iter().filter(is_round).find_map(|&cap| self.rim_of(cap)) {
            Some(rim) if side == CutSide::Limb => Rim { normal: -rim.normal, ..rim },
            Some(rim) => rim,
            None => Rim::bare(location, self.anatomy),
        }
    }

    /// The region's own face at a ring, or else one on the bone that moves that most.
    fn opening(&self, cap: (&Cap, bool), region: &Region) -> Option<CutFace> {
        let rim = self.rim_of(cap)?;
        let own = region.faces.iter().rfind(|face| face.rim.center == rim.center).cloned();
        let weights = crate::Influences::new(rim.outline.iter().flat_map(|vertex| vertex.weights.iter()), 1);
        let location = self.anatomy.bone_point(weights.iter().next()?.0, rim.center);
        Some(own.unwrap_or(CutFace { cut: Cut::square(location), side: CutSide::Body, rim }))
    }
}

impl SplitMesh<'_> {
    fn describe_islands(&self, anatomy: &Anatomy, min_depth: f32) -> Vec<Island> {
        let DividedMesh { bound, is_prop, is_visible } = self.source;
        let blank =
            |&(side, shell)| Island { lump: Lump { side, ..Lump::default() }, shell, is_cut: false, is_visible };
        let mut islands: Vec<Island> = self.islands.list.iter().map(blank).collect();
        let mut by_bind: Vec<Vec<(usize, Kdop)>> = vec![Vec::new(); islands.len()];
        for patch in self.islands.patches.iter().filter(|patch| patch.lod == 0) {
            let (surface, cells) = (&self.halves[0].surfaces[patch.surface], &mut by_bind[patch.island]);
            let depth =
                |&vertex: &u32| self.classifier.sample(surface.position(vertex), surface.influences(vertex)).z.abs();
            let lump = &mut islands[patch.island].lump;
            lump.is_thick = lump.is_thick || patch.meshlet.vertices.iter().any(|vertex| depth(vertex) > min_depth);
            for (bind, points) in &patch.meshlet.flesh {
                match cells.iter_mut().find(|cell| cell.0 == *bind) {
                    Some(cell) => cell.1.merge(points),
                    None => cells.push((*bind, points.clone())),
                }
            }
        }
        for (island, cells) in islands.iter_mut().zip(by_bind) {
            for (bind, points) in cells {
                let own = anatomy.owner(bound.binding.bone(bind));
                let bone = anatomy.lineage(own).find(|&bone| anatomy.bones[bone].has_flesh()).unwrap_or(own);
                island.lump.add(&Cell {
                    bone,
                    is_prop,
                    points: points.transformed_points(self.classifier.at_rest[bind]).collect(),
                });
            }
        }
        islands
    }

    /// One for each two islands that its rim lies between.
    fn sections(&mut self, rim: &[RimEdge]) -> Vec<Section> {
        let mut sums: FxHashMap<[usize; 2], Vec4> = FxHashMap::default();
        for [from, to] in rim {
            if let Some(ends) = self.islands.at_rim(from.shape[0]) {
                let length = from.at_rest.distance(to.at_rest).max(1e-12);
                *sums.entry(ends.map(|island| self.first + island)).or_default() +=
                    from.posed.midpoint(to.posed).extend(1.0) * length;
            }
        }
        sums.into_iter().map(|(ends, sum)| Section { ends, length: sum.w, center: sum.truncate() / sum.w }).collect()
    }

    /// The triangles of some islands, with no new caps. `None` if those are all.
    fn part(&mut self, has: impl Fn(usize) -> bool) -> Option<SkinnedMesh> {
        let own = || (0..self.islands.list.len()).map(|island| has(self.first + island));
        if own().all(|has| has) {
            return None;
        }
        if own().all(|has| !has) {
            return Some(self.source.bound.mesh.without_triangles());
        }
        let mut part = self.halves[0].without_triangles();
        for patch in self.islands.patches.iter().filter(|patch| has(self.first + patch.island)) {
            part.surfaces[patch.surface].lods[patch.lod].meshlets.push(Arc::clone(&patch.meshlet));
        }
        for (side, half) in self.halves.iter().enumerate() {
            for boundary in &half.boundaries {
                let (index, [vertex, _]) = boundary.edges[0];
                let island = self.islands.of_vertex(side, (index, &half.surfaces[index]), vertex);
                let island = island.or_else(|| self.islands.list.iter().position(|it| *it == (side, boundary.shell)));
                part.boundaries.extend(island.filter(|&it| has(self.first + it)).map(|_| Arc::clone(boundary)));
            }
        }
        Some(part)
    }
}
