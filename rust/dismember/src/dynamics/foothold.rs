//! Where a body that lies will stand.

use glam::Vec3;

/// These are in lengths of a leg. The ground is sampled at this spacing.
const SPACING: f32 = 0.15;
/// A drop between two samples that is within these is an edge that it steps down from.
const DROP: [f32; 2] = [0.3, 1.0];
/// It stands so many samples past the first beyond that.
const CLEARANCE: usize = 2;

/// The ground under a body's hips, or beside the thing that they lie on if its legs hang off that.
#[derive(Clone, Copy, Debug)]
pub struct Foothold {
    /// In world space.
    pub point: Vec3,
    is_past_edge: bool,
}

impl Foothold {
    /// `below` gives the first ground straight under a point.
    pub fn find(hips: Vec3, feet: Option<Vec3>, leg: f32, below: impl Fn(Vec3) -> Option<Vec3>) -> Option<Self> {
        let under = below(hips)?;
        let is_edge = |from: Vec3, to: Vec3| (DROP[0] * leg..DROP[1] * leg).contains(&(from.y - to.y));
        let past_edge = |feet: Vec3| {
            below(feet).filter(|&ground| hips.y - under.y < DROP[0] * leg && is_edge(under, ground))?;
            let (way, distance) = (feet - hips).with_y(0.0).normalize_and_length();
            let count = (distance / (SPACING * leg)) as usize + 2 + CLEARANCE;
            let samples: Vec<Vec3> = (0..count).map_while(|n| below(hips + way * SPACING * leg * n as f32)).collect();
            let run = samples.windows(2 + CLEARANCE).find(|run| is_edge(run[0], run[1]))?;
            Some(run[1 + CLEARANCE]).filter(|point| (point.y - run[1].y).abs() < DROP[0] * leg)
        };
        let beside = feet.and_then(past_edge);
        Some(Self { point: beside.unwrap_or(under), is_past_edge: beside.is_some() })
    }

    /// The point to stand on, for hips that have since moved a little. `None` if they are far above it.
    pub fn place(&self, hips: Vec3, leg: f32) -> Option<Vec3> {
        let beside = Some(self.point).filter(|_| self.is_past_edge);
        beside.or((hips.y - self.point.y < leg).then_some(hips.with_y(self.point.y)))
    }
}
