//! Where standing water runs over.

use glam::DVec3;

use crate::collision::WorldQuery;
use crate::{EmitterSettings, SKIN};

/// The most water that one metre of rim carries, in m³/s. More makes an overflow wider, where there is room.
const FLOW_PER_METER: f64 = 0.12;
const BACKWARD_LOOKS: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlet {
    /// Just above the sill.
    pub point: DVec3,
    /// Level, and of unit length.
    pub outward: DVec3,
    /// The most that there is room for.
    pub width: f64,
    /// Up to what is over it, if that is no further than it might be wide.
    pub height: f64,
    /// How far the nearest walls are.
    left: f64,
    right: f64,
}

impl Outlet {
    /// Measures the gap that `point` is in, up to `widest`.
    pub fn in_gap(view: &WorldQuery, point: DVec3, outward: DVec3, widest: f64) -> Self {
        let cast = |from: DVec3, to: DVec3| view.cast(from, to, |_, body| !body.surface.wades);
        let (side, above) = (outward.cross(DVec3::Y), point + DVec3::Y * SKIN);
        // The point may be on the inner face of a wall, just short of the gap in it.
        let eye = Some(above + outward * SKIN).filter(|eye| cast(above, *eye).is_none()).unwrap_or(above);
        // Or it may be on the outer face, just past the gap.
        let behind = (1..=BACKWARD_LOOKS).map(|look| eye - outward * 1.5 * SKIN * f64::from(look));
        let eyes: Vec<_> = [eye].into_iter().chain(behind.take_while(|back| cast(eye, *back).is_none())).collect();
        let room = |way: DVec3| {
            let walls = eyes.iter().filter_map(|eye| cast(*eye, eye + way * widest));
            walls.map(|wall| (wall.time_of_impact * widest - SKIN / 2.0).max(0.0)).fold(widest, f64::min)
        };
        let (left, right) = (room(-side), room(side));
        let height = cast(eye, eye + DVec3::Y * widest).map_or(widest, |roof| roof.point.y - point.y);
        Self { point: eye, outward, width: (left + right).min(widest).max(1e-3), height, left, right }
    }

    /// The overflow of water that came from `feeder`. It is moved aside only as far as it must be to fit.
    pub fn emitter(&self, flow: f64, feeder: &EmitterSettings) -> EmitterSettings {
        let width = feeder.span.length().max(flow / FLOW_PER_METER).min(self.width);
        let shift = (width / 2.0 - self.left).max(0.0) - (width / 2.0 - self.right).max(0.0);
        EmitterSettings {
            origin: self.point + self.outward.cross(DVec3::Y) * shift,
            span: self.outward.cross(DVec3::Y) * width,
            velocity: self.outward * feeder.settings.run_speed,
            flow,
            settings: feeder.settings,
        }
    }
}
