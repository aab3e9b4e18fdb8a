//! What a ragdoll lies on or falls toward. For use in a physics tick only.

use glam::Vec3;
use godot::classes::{Engine, RigidBody3D};
use godot::prelude::*;
use setpiece_dismember::Foothold;

use super::Ragdoll;
use crate::dismember::physics::obstacles::is_fixed;
use crate::dismember::physics::{LevelAnchor, ground};
use crate::util::convert::ToGlam;

/// The foothold is looked for again after a move of this fraction of its reach.
const FOOTHOLD_SPACING: f32 = 0.15;
/// Once in so many ticks, this fraction will do: hips that come to rest may just have passed over an edge.
const TICKS_BETWEEN_CLOSE_LOOKS: u64 = 16;
const CLOSE_SPACING: f32 = 0.01;

impl Ragdoll {
    /// Tells the anchor what is under it.
    pub(super) fn find_ground(&mut self, anchor: &mut LevelAnchor) {
        let Some((first, center)) = self.first_body() else { return };
        anchor.set_ground(ground::below(&first, center, is_fixed).and_then(|(ground, _)| ground));
        (self.needs_ground, self.surveyed) = (false, None);
    }

    /// Keeps its foothold up to date, for a character that may get up at any time.
    pub fn track_foothold(&mut self) {
        let hips = Vec3::from(self.transform().translation);
        let looks_closely = Engine::singleton().get_physics_frames().is_multiple_of(TICKS_BETWEEN_CLOSE_LOOKS);
        let spacing = if looks_closely { CLOSE_SPACING } else { FOOTHOLD_SPACING };
        let has_left = |point: Vec3| point.distance(hips) > spacing * self.reach;
        if !(self.needs_ground || self.muscles.is_standing())
            && self.surveyed.is_none_or(has_left)
            && let Some((first, center)) = self.first_body()
        {
            let below = |from: Vec3| Some(ground::below(&first, from, |it| ground::is_support(it, &first))?.1);
            self.foothold = Foothold::find(center, self.pose.feet(), self.reach, below);
            self.surveyed = Some(hips);
        }
    }

    /// The point that it would stand on. In the air or in deep water there is none.
    pub fn foothold(&self) -> Option<Vec3> {
        self.foothold?.place(self.transform().translation.into(), self.reach)
    }

    /// The first body and its centre of mass, while it is in the tree.
    fn first_body(&self) -> Option<(Gd<RigidBody3D>, Vec3)> {
        let first = self.bodies[0].get().filter(|body| body.is_inside_tree())?;
        let center = self.transform().transform_point3(first.get_center_of_mass().to_glam());
        Some((first, center))
    }
}
