//! Cuts a piece and its grafts wherever a blade passes.

use std::sync::Arc;

use glam::Vec3;

use super::{GraftPath, Piece, PieceError, PieceView, Severed};
use crate::{Blade, BonePoint, Division, Fragment, MovingPart, PlaneCut, PosedPlane, SpatialVelocity, Step, Swing};

/// A part stays on if it is thinner or smaller than these fractions of the whole character's size.
pub(super) const MIN_DEPTH: f32 = 0.003;
const MIN_SIZE: f32 = 0.012;

/// Which sections a blade cuts.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    All,
    /// That of the piece at a path which is nearest to a point in world space.
    Nearest(&'a GraftPath, Vec3),
}

/// What a blade would do to one piece of a tree. It holds until that changes.
pub(super) struct DivisionPlan {
    pub(super) path: GraftPath,
    pub(super) cut: Arc<PlaneCut>,
    /// For each of the cut's anchors, its fragment. The first stays the piece.
    pub(super) pieces: Vec<usize>,
    fragments: Vec<Fragment>,
    /// For each of the piece's grafts, the fragment that has the middle of its stump.
    holders: Vec<usize>,
}

impl<V: PieceView> Piece<V> {
    /// What a swing has swept, allowing for how it and its grafts have moved since that edge's last.
    pub fn follow(&mut self, swing: Swing) -> Option<Blade> {
        let mut parts = Vec::new();
        for (_, piece) in self.all() {
            for (index, bone) in piece.anatomy().bones.iter().enumerate().filter(|(_, bone)| bone.has_flesh()) {
                let transform = piece.model_to_world(index);
                let is_there = piece.region.has_bone(index, piece.anatomy());
                parts.push(MovingPart {
                    transform,
                    center: is_there.then(|| transform.transform_point3(bone.hull.center)),
                });
            }
        }
        let size = self.size();
        self.swings.follow(swing, &parts, size)
    }

    /// Works out what a blade in world space would cut off it and its grafts, and changes nothing. The part that has
    /// `kept_bone` stays, or else the one at the hips or the cut end.
    pub(super) fn plan_division(
        &self,
        blade: &Blade,
        kept_bone: Option<usize>,
        scope: Scope,
    ) -> Result<Vec<DivisionPlan>, PieceError> {
        self.check_pose()?;
        let plan = |(path, piece): (GraftPath, &Self)| {
            let (meshes, anatomy) = (piece.view.meshes(), piece.anatomy());
            let geometry = meshes.current();
            let sources = meshes.divided(&geometry);
            let bound: Vec<_> = sources.iter().map(|source| source.bound).collect();
            let to_root = piece.model_to_world(piece.root_bone()).inverse();
            let (blade, pose) =
                (blade.transform_by(to_root)?, Vec::from_iter(piece.pose.iter().map(|&it| to_root * it)));
            let plane = PosedPlane::new(blade.plane(), anatomy, &bound, &pose)?;
            let pose = Some(&pose[..]);
            let division = Division::new(&sources, (anatomy, &piece.region), &plane, pose, MIN_DEPTH * anatomy.size);
            let only = match scope {
                Scope::All => None,
                Scope::Nearest(_, point) => Some(division.nearest_section(to_root.transform_point3(point))?),
            };
            let is_cut = |center: Vec3| only.map_or_else(|| blade.covers(center), |only| center == only);
            let mut pieces = division.partition(MIN_SIZE * anatomy.size, is_cut);
            let (bone, point) = piece.kept_point(kept_bone.filter(|_| path.is_empty()));
            let kept = pieces[division.group_at(bone, point)?];
            pieces.iter_mut().for_each(|it| *it = if *it == kept { 0 } else { *it + usize::from(*it < kept) });
            let cut = Arc::new(PlaneCut { plane, anchors: division.anchors() });
            piece.finish_plan(path, division, cut, pieces.clone(), &pieces)
        };
        let is_meant = |(path, _): &(GraftPath, &Self)| !matches!(scope, Scope::Nearest(only, _) if only != path);
        Ok(self.all().into_iter().filter(is_meant).filter_map(plan).collect())
    }

    /// Works out a division that a peer has made. `pieces` has each anchor's. `None` if nothing would come off.
    pub(super) fn replan_division(&self, path: GraftPath, cut: PlaneCut, pieces: Vec<usize>) -> Option<DivisionPlan> {
        let piece = self.at(&path);
        let (meshes, anatomy) = (piece.view.meshes(), piece.anatomy());
        let geometry = meshes.current();
        let sources = meshes.divided(&geometry);
        let division = Division::new(&sources, (anatomy, &piece.region), &cut.plane, None, MIN_DEPTH * anatomy.size);
        let of_groups: Vec<usize> = division.match_anchors(&cut.anchors).into_iter().map(|it| pieces[it]).collect();
        let is_sound = division.thick_groups().any(|group| of_groups[group] > 0) && of_groups.contains(&0);
        is_sound.then(|| piece.finish_plan(path, division, Arc::new(cut), pieces, &of_groups))?
    }

    fn finish_plan(
        &self,
        path: GraftPath,
        mut division: Division,
        cut: Arc<PlaneCut>,
        pieces: Vec<usize>,
        of_groups: &[usize],
    ) -> Option<DivisionPlan> {
        let count = Some(of_groups.iter().max()? + 1).filter(|&count| count > 1)?;
        let holder = |stump: BonePoint| {
            let center = self.region.stump_over(stump, self.anatomy())?.rim.center;
            Some(of_groups[division.group_at(stump.bone, center)?])
        };
        let holders = self.grafts.iter().map(|attached| holder(attached.stump).unwrap_or(0)).collect();
        Some(DivisionPlan { path, cut, pieces, fragments: division.assemble(of_groups, count), holders })
    }

    /// A bone and a point in model space, of the part that stays the piece.
    fn kept_point(&self, kept_bone: Option<usize>) -> (usize, Vec3) {
        let anatomy = self.anatomy();
        match (kept_bone.filter(|&bone| self.region.has_bone(bone, anatomy)), self.region.root()) {
            (None, Some(root)) => (root.cut.location.bone, root.rim.center),
            (kept_bone, _) => {
                let bone = anatomy.owner(kept_bone.unwrap_or_else(|| anatomy.trunk()));
                let own = &anatomy.bones[bone];
                (bone, if own.has_flesh() { own.hull.center } else { own.joint })
            }
        }
    }

    /// Makes the cuts that [`Self::plan_division`] has just returned. `velocities` has each of its own bones'.
    pub(super) fn apply_division(
        &mut self,
        plans: Vec<DivisionPlan>,
        velocities: &[SpatialVelocity],
    ) -> Vec<Severed<V>> {
        let mut severed = Vec::new();
        // Grafts come first, since a host hands them on.
        for DivisionPlan { path, cut, pieces, fragments, holders } in plans.into_iter().rev() {
            let host = self.at(&path);
            let (current, mut kept, mut limbs) = (host.view.meshes().current(), None, Vec::new());
            for (index, Fragment { meshes, mut region, openings }) in fragments.into_iter().enumerate() {
                region.steps.push(Step::Divide(Arc::clone(&cut), pieces.iter().map(|&it| it == index).collect()));
                let geometry = super::meshes::updated(&current, meshes);
                if index == 0 {
                    kept = Some((region, geometry, openings));
                } else if host.view.meshes().shows_any(&geometry) {
                    let mut limb = host.copy_limb(region, geometry);
                    limb.fresh_faces = openings;
                    limbs.push((index, limb));
                }
            }
            let Some((region, geometry, openings)) = kept else { continue };
            let mut fallen = Vec::new();
            for (index, holder) in holders.into_iter().enumerate().rev() {
                let (host, stump) = (self.at(&path), self.at(&path).grafts[index].stump);
                let ends_there = |it: &crate::Region| it.stumps(host.anatomy()).any(|face| face.cut.location == stump);
                let others = limbs.iter_mut().filter(|(_, limb)| ends_there(&limb.region));
                match others.max_by_key(|(piece, _)| *piece == holder) {
                    Some((piece, limb)) if *piece == holder || !ends_there(&region) => {
                        limb.adopt(self.at_mut(&path).grafts.remove(index));
                    }
                    _ if ends_there(&region) => {}
                    _ => fallen.push(self.take_graft([&path[..], &[index]].concat(), velocities)),
                }
            }
            let host = self.at_mut(&path);
            host.region = region;
            host.show(geometry);
            host.close_lost_faces();
            host.fresh_faces.extend(openings);
            for (_, limb) in limbs {
                let (host, root) = (self.at(&path), limb.root_bone());
                let stump = host.region.stump_over(limb.region.start_of(root), host.anatomy());
                let stump = stump.or(host.region.faces.last().filter(|_| limb.region.root().is_none()));
                let stump = stump.map_or(root, |face| face.cut.location.bone);
                severed.push(self.describe(limb, &path, stump, velocities));
            }
            severed.extend(fallen);
        }
        severed
    }
}
