//! Searches the skin round a joint for the plane that makes the shortest rim. Positions are about the joint.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec3};

use super::layer::{Layer, Sectors};
use crate::mesh::Shell;

/// How many planes of each direction are tried on either side of the joint.
const STEPS: usize = 8;
/// The slants that are tried, in degrees, each toward eight sides.
const SLANTS: [f32; 4] = [12.0, 24.0, 36.0, 48.0];
/// The most of a limb's skin that a plane may leave on the body, as a fraction of what the weights give it.
const MAX_LEFT_BEHIND: f32 = 0.3;

/// The planes to try. Each passes through a point of the axis.
#[derive(Clone, Copy)]
pub(super) struct Search {
    pub axis: Vec3,
    /// A direction about which the slants are laid out, so that mirrored limbs get mirrored cuts.
    pub side: Vec3,
    /// The least and the greatest distance along the axis.
    pub range: [f32; 2],
    /// The fractions by which a unit of distance raises a rim's cost: back from the joint, and onward.
    pub distance_costs: [f32; 2],
    /// The same for a radian of slant.
    pub slant_cost: f32,
    /// The same for leaving all of the limb's skin behind.
    pub loss_cost: f32,
    /// Where closed parts overlap, how much the shorter rims count beside the longest.
    pub inner_cost: f32,
    /// The area of the skin that the weights give to the limb.
    pub limb_area: f32,
}

/// The plane that a [`Search`] has found.
pub(super) struct Section {
    pub normal: Vec3,
    /// Its distance along the axis.
    pub offset: f32,
    /// Whether its rim goes round the axis.
    pub is_ring: bool,
    /// The shells that have to be cut for that, although the weights leave them in one piece.
    pub parted: Vec<Shell>,
}

impl Search {
    /// The cheapest plane whose rim goes round the axis, or else the cheapest that meets the weight line's shells.
    pub fn shortest(&self, layers: &[&Layer]) -> Option<Section> {
        let (axis, [start, end]) = (self.axis, self.range);
        let middle = start.max(0.0);
        let steps = |end: f32| (1..=STEPS).map(move |step| middle + (end - middle) * step as f32 / STEPS as f32);
        let mut offsets: Vec<f32> = steps(start).rev().chain([middle]).chain(steps(end)).collect();
        offsets.dedup();
        let side = self.side.reject_from_normalized(axis);
        let side = if side.length() > 0.1 { side.normalize() } else { axis.any_orthonormal_vector() };
        let slanted = SLANTS.into_iter().flat_map(|slant| (0..8).map(move |turn| (slant.to_radians(), turn as f32)));
        let mut planes = Vec::new();
        for (slant, turn) in [(0.0, 0.0)].into_iter().chain(slanted) {
            let normal = Quat::from_axis_angle(axis, turn * FRAC_PI_4) * Quat::from_axis_angle(side, slant) * axis;
            let levels: Vec<f32> = offsets.iter().map(|offset| offset * slant.cos()).collect();
            let lengths = self.rim_lengths(layers, normal, &levels);
            let left_behind = self.left_behind(layers, normal, &levels);
            for ((length, left), &offset) in lengths.into_iter().zip(left_behind).zip(&offsets) {
                let distance_cost = self.distance_costs[usize::from(offset > 0.0)] * offset.abs();
                let cost = length * (1.0 + distance_cost + self.slant_cost * slant + self.loss_cost * left);
                planes.extend((cost.is_normal() && left < MAX_LEFT_BEHIND).then_some((cost, normal, offset)));
            }
        }
        planes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let open = planes.first().filter(|_| layers.iter().any(|layer| layer.whole_side.is_none()));
        (planes.iter().find_map(|&(_, normal, offset)| self.ring(layers, normal, offset)))
            .or(open.map(|&(_, normal, offset)| Section { normal, offset, is_ring: false, parted: Vec::new() }))
    }

    /// For each of some parallel planes, the length of its rim.
    fn rim_lengths(&self, layers: &[&Layer], normal: Vec3, levels: &[f32]) -> Vec<f32> {
        let mut outermost = vec![0.0; levels.len()];
        layers.iter().filter(|it| it.whole_side.is_none()).for_each(|it| it.measure(normal, levels, &mut outermost));
        let mut sums = outermost.clone();
        for sheath in layers.iter().filter(|layer| layer.whole_side.is_some()) {
            let mut lengths = vec![0.0; levels.len()];
            sheath.measure(normal, levels, &mut lengths);
            for (index, length) in lengths.into_iter().enumerate() {
                (outermost[index], sums[index]) = (length.max(outermost[index]), sums[index] + length);
            }
        }
        outermost.into_iter().zip(sums).map(|(outer, sum)| outer + self.inner_cost * (sum - outer)).collect()
    }

    /// For each of some parallel planes, the fraction of the limb's skin that is behind it.
    fn left_behind(&self, layers: &[&Layer], normal: Vec3, levels: &[f32]) -> Vec<f32> {
        let mut fractions = vec![0.0; levels.len()];
        for &(middle, area) in layers.iter().flat_map(|layer| &layer.patches) {
            let height = middle.dot(normal);
            let behind = fractions.iter_mut().zip(levels).rev().take_while(|(_, level)| **level > height);
            behind.for_each(|(fraction, _)| *fraction += area / self.limb_area);
        }
        fractions
    }

    /// `None` unless the plane's rim goes round the axis.
    fn ring(&self, layers: &[&Layer], normal: Vec3, offset: f32) -> Option<Section> {
        let level = offset * normal.dot(self.axis);
        let sectors_of = |layers: &mut dyn Iterator<Item = &&Layer>| {
            let mut sectors = Sectors::about(self.axis);
            let lines = layers.flat_map(|layer| layer.lines(normal, level).chain(layer.ragged_lines(normal, level)));
            lines.for_each(|line| sectors.add(line));
            Some(sectors).filter(Sectors::is_round)
        };
        let round = || layers.iter().filter_map(|it| Some((sectors_of(&mut [it].into_iter())?.radius(), *it)));
        let innermost = match sectors_of(&mut layers.iter().filter(|layer| layer.whole_side.is_none())) {
            Some(_) => None,
            None => Some(round().min_by(|a, b| a.0.total_cmp(&b.0))?.1),
        };
        // A solid round the cut would hide its cap.
        let solids = round().map(|(_, layer)| layer).filter(|layer| layer.encloses(self.axis, offset));
        let parted = solids.chain(innermost).map(|layer| layer.shell).collect();
        Some(Section { normal, offset, is_ring: true, parted })
    }
}
