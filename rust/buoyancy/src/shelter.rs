//! Keeps the water from what stands in an open boat.

use glam::Vec3A;

use crate::Float;

#[derive(Default)]
pub struct Shelters {
    /// The middle of each boat that keeps water out, its radius and its index, in order of x.
    boats: Vec<(Vec3A, f32, usize)>,
}

impl Shelters {
    /// Takes all waters away from the active floats that are in a dry hold of a larger one.
    pub fn keep_dry(&mut self, floats: &mut [Float], boats: impl Iterator<Item = usize>) {
        let is_afloat = |&index: &usize| !floats[index].waters.is_empty() && floats[index].dry_holds().next().is_some();
        self.boats.clear();
        self.boats.extend(
            boats.filter(is_afloat).map(|index| (floats[index].center(), floats[index].hull().radius(), index)),
        );
        self.boats.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let Some(reach) = self.boats.iter().map(|boat| boat.1).reduce(f32::max) else { return };
        for index in 0..floats.len() {
            let float = &floats[index];
            if !float.is_active || float.waters.is_empty() {
                continue;
            }
            let center = float.center();
            let first = self.boats.partition_point(|boat| boat.0.x < center.x - reach);
            let mut near = self.boats[first..].iter().take_while(|boat| boat.0.x <= center.x + reach);
            let is_within =
                |middle: Vec3A, radius: f32| middle.distance_squared(center) < (radius + float.hull().radius()).powi(2);
            if near.any(|&(middle, radius, boat)| is_within(middle, radius) && shelters(&floats[boat], float)) {
                floats[index].waters.clear();
            }
        }
    }
}

/// A passenger's middle is often over the gunwale, and a crate's foot may be in the planks.
fn shelters(boat: &Float, cargo: &Float) -> bool {
    cargo.hull().volume() < boat.hull().volume() && {
        let (to_boat, center, foot) = (boat.body.pose.inverse(), cargo.center(), cargo.foot());
        let points = [center, center.midpoint(foot), foot].map(|point| to_boat.transform_point3a(point).into());
        boat.dry_holds().any(|(hold, _)| points.iter().any(|&point| boat.hull().holds()[hold].contains(point)))
    }
}
