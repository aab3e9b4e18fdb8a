//! The cuts that a game asks for, each with the record that has a peer make the very same.

use glam::Vec3;

use super::dividing::{DivisionPlan, Scope};
use super::severing::CutResult;
use super::slicing::LimbPlan;
use super::{CutPlan, CutRequest, GraftPath, Piece, PieceError, PieceView, Severed};
use crate::save::{SaveError, SavedDivision, SavedPlaneCut, SavedSever, SavedSevering, Severing};
use crate::{Blade, CutSide, Region, SpatialVelocity};

/// How a piece is to be cut, in world space.
pub enum CutOrder {
    /// Through one bone, by name.
    Limb(String, CutRequest),
    /// Wherever a blade passes.
    Blade(Blade),
    /// At the joints that a blast reaches.
    Burst {
        /// The middle of the blast.
        center: Vec3,
        /// How far it reaches.
        radius: f32,
    },
}

/// What a cut has done.
pub struct CutOutcome<V> {
    /// What has come off. It may be nothing.
    pub limbs: Vec<Severed<V>>,
    /// For [`Piece::repeat`] on a peer.
    pub record: Severing,
}

impl<V: PieceView> Piece<V> {
    /// Cuts it. The side with `kept_bone` stays, and `velocities` has each of its own bones'. On error nothing has changed.
    pub fn cut(
        &mut self,
        order: &CutOrder,
        kept_bone: Option<usize>,
        velocities: &[SpatialVelocity],
    ) -> Result<CutOutcome<V>, PieceError> {
        let mut record = Severing::default();
        let limbs = match order {
            CutOrder::Limb(name, request) => match self.plan_limb(name, *request, kept_bone)? {
                LimbPlan::ByWeights(plan) => {
                    record.limbs.push(self.record_of(&plan));
                    vec![self.apply_cut(plan, velocities)]
                }
                LimbPlan::ByPlane(plans) => self.divide(plans, velocities, &mut record),
            },
            CutOrder::Blade(blade) => {
                let limbs = self.divide(self.plan_division(blade, kept_bone, Scope::All)?, velocities, &mut record);
                if !limbs.is_empty() {
                    self.swings.note_cut();
                }
                record.drag = blade.drag().into();
                dragged(limbs, blade.drag())
            }
            CutOrder::Burst { center, radius } => {
                self.check_pose()?;
                let (burst, mut limbs) = (self.choose_burst(*center, *radius), Vec::new());
                self.view.set_deferred(true);
                for cut in &burst.cuts {
                    if let Some(plan) = self.plan_burst_cut(cut) {
                        record.limbs.push(self.record_of(&plan));
                        limbs.push(self.apply_cut(plan, velocities));
                    }
                }
                record.is_total = burst.is_total && !self.region.is_empty();
                limbs.extend(record.is_total.then(|| self.take_all(velocities)));
                self.view.set_deferred(false);
                limbs
            }
        };
        Ok(CutOutcome { limbs, record })
    }

    /// Makes the cut that a peer has made, whatever its own pose is. On error nothing has changed.
    pub fn repeat(&mut self, record: &Severing, velocities: &[SpatialVelocity]) -> Result<Vec<Severed<V>>, SaveError> {
        if self.check_pose().is_err() || self.region.is_empty() {
            return Err(SaveError::NothingToCut);
        }
        if !record.planes.is_empty() {
            let mut plans = Vec::new();
            for SavedDivision { graft, cut, pieces } in &record.planes {
                let path = self.path_of(graft)?;
                let cut = cut.read(self.at(&path).anatomy())?;
                plans.push(self.replan_division(path, cut, pieces.clone()).ok_or(SaveError::NothingToCut)?);
            }
            plans.sort_by(|a, b| a.path.cmp(&b.path));
            plans.dedup_by(|a, b| a.path == b.path);
            return Ok(dragged(self.apply_division(plans, velocities), record.drag.into()));
        }
        let mut limbs = Vec::new();
        let mut plans = record.limbs.iter();
        let first = plans.next().map(|saved| self.plan_of(saved)).transpose()?;
        self.view.set_deferred(true);
        limbs.extend(first.map(|plan| self.apply_cut(plan, velocities)));
        for saved in plans {
            limbs.extend(self.plan_of(saved).ok().map(|plan| self.apply_cut(plan, velocities)));
        }
        limbs.extend(record.is_total.then(|| self.take_all(velocities)));
        self.view.set_deferred(false);
        Ok(limbs)
    }

    /// The stumps that lead to a graft.
    pub(super) fn names_of(&self, path: &[usize]) -> Vec<String> {
        let name = |depth: usize| {
            let host = self.at(&path[..depth]);
            host.anatomy().rig.names[host.grafts[path[depth]].stump.bone].clone()
        };
        (0..path.len()).map(name).collect()
    }

    pub(super) fn path_of(&self, stumps: &[String]) -> Result<GraftPath, SaveError> {
        let mut path = Vec::new();
        for stump in stumps {
            let host = self.at(&path);
            let index = host.grafts.iter().position(|attached| host.anatomy().rig.names[attached.stump.bone] == *stump);
            path.push(index.ok_or_else(|| SaveError::NoGraft(stump.clone()))?);
        }
        Ok(path)
    }

    fn divide(
        &mut self,
        plans: Vec<DivisionPlan>,
        velocities: &[SpatialVelocity],
        record: &mut Severing,
    ) -> Vec<Severed<V>> {
        let describe = |plan: &DivisionPlan| SavedDivision {
            graft: self.names_of(&plan.path),
            cut: SavedPlaneCut::new(&plan.cut, self.at(&plan.path).anatomy()),
            pieces: plan.pieces.clone(),
        };
        record.planes = plans.iter().map(describe).collect();
        self.apply_division(plans, velocities)
    }

    fn record_of(&self, plan: &CutPlan) -> SavedSevering {
        let cut = plan.result.as_ref().map(|it| SavedSever::new(&it.cut, it.kept, self.at(&plan.path).anatomy()));
        SavedSevering { graft: self.names_of(&plan.path), cut }
    }

    fn plan_of(&self, saved: &SavedSevering) -> Result<CutPlan, SaveError> {
        let path = self.path_of(&saved.graft)?;
        let piece = self.at(&path);
        let Some(cut) = &saved.cut else {
            return if path.is_empty() { Err(SaveError::NothingToCut) } else { Ok(CutPlan { path, result: None }) };
        };
        let (meshes, (cut, kept)) = (piece.view.meshes(), cut.read(piece.anatomy())?);
        let halves = meshes.divide(&meshes.current(), &cut, Some(&piece.pose));
        let is_sound = piece.region.contains(cut.location, piece.anatomy())
            && piece.region.root().is_none_or(|root| root.cut.location != cut.location)
            && (kept == CutSide::Body || path.is_empty())
            && meshes.shows_any(&halves.limb)
            && meshes.shows_any(&halves.body);
        if is_sound {
            Ok(CutPlan { path, result: Some(CutResult { cut, halves, kept }) })
        } else {
            Err(SaveError::NothingToCut)
        }
    }

    /// Frees all that is left of it as one limb.
    fn take_all(&mut self, velocities: &[SpatialVelocity]) -> Severed<V> {
        let geometry = self.view.meshes().current();
        let nothing = geometry.iter().map(|mesh| mesh.without_triangles().into()).collect();
        let region = std::mem::replace(&mut self.region, Region::nothing());
        let mut limb = self.copy_limb(region, geometry);
        limb.fresh_faces = std::mem::take(&mut self.fresh_faces);
        self.grafts.drain(..).for_each(|attached| limb.adopt(attached));
        self.show(nothing);
        self.close_lost_faces();
        self.describe(limb, &[], self.root_bone(), velocities)
    }
}

fn dragged<V>(mut limbs: Vec<Severed<V>>, drag: Vec3) -> Vec<Severed<V>> {
    limbs.iter_mut().flat_map(|severed| &mut severed.velocities).for_each(|velocity| velocity.linear += drag);
    limbs
}
